// An unevaluated sum of two doubles, the second far smaller: about 106 bits.
typedef struct { double head, rest; } wide_double;

wide_double wide_of(double head, double rest) {
  wide_double value = {head, rest};
  return value;
}

// a + b exactly.
wide_double wide_sum(double a, double b) {
  double head = a + b, from_b = head - a;
  return wide_of(head, (a - (head - from_b)) + (b - from_b));
}

// a * b exactly.
wide_double wide_product(double a, double b) {
  double head = a * b;
  return wide_of(head, fma(a, b, -head));
}

wide_double wide_add(wide_double a, wide_double b) {
  wide_double sum = wide_sum(a.head, b.head);
  return wide_of(sum.head, sum.rest + (a.rest + b.rest));
}

wide_double wide_multiply(wide_double a, wide_double b) {
  wide_double product = wide_product(a.head, b.head);
  return wide_of(product.head, fma(a.head, b.rest, fma(a.rest, b.head, product.rest)));
}

wide_double wide_divide(double a, wide_double b) {
  double inverse = 1 / b.head, head = a * inverse;
  return wide_of(head, fma(-head, b.rest, fma(-head, b.head, a)) * inverse);
}

// Rounds to the 64 bits of x86's long double, in which R keeps some intermediate results.
wide_double wide_to_long_double(wide_double a) {
  double shifter = as_double(as_long(a.head) & 0x7ff0000000000000L) * 0x1.8p-11;
  return wide_of(a.head, (a.rest + shifter) - shifter);
}
