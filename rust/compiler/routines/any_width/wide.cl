// An unevaluated sum of two doubles, the second far smaller: about 106 bits.
typedef struct { doubleN head, rest; } wide_doubleN;

wide_doubleN wide_of_N(doubleN head, doubleN rest) {
  wide_doubleN value = {head, rest};
  return value;
}

wide_doubleN wide_constant_N(double head, double rest) {
  return wide_of_N((doubleN)(head), (doubleN)(rest));
}

// a + b exactly.
wide_doubleN wide_sum_N(doubleN a, doubleN b) {
  doubleN head = a + b, from_b = head - a;
  return wide_of_N(head, (a - (head - from_b)) + (b - from_b));
}

// a * b exactly.
wide_doubleN wide_product_N(doubleN a, doubleN b) {
  doubleN head = a * b;
  return wide_of_N(head, fma(a, b, -head));
}

wide_doubleN wide_add_N(wide_doubleN a, wide_doubleN b) {
  wide_doubleN sum = wide_sum_N(a.head, b.head);
  return wide_of_N(sum.head, sum.rest + (a.rest + b.rest));
}

wide_doubleN wide_multiply_N(wide_doubleN a, wide_doubleN b) {
  wide_doubleN product = wide_product_N(a.head, b.head);
  return wide_of_N(product.head, fma(a.head, b.rest, fma(a.rest, b.head, product.rest)));
}

wide_doubleN wide_divide_N(doubleN a, wide_doubleN b) {
  doubleN inverse = 1.0 / b.head, head = a * inverse;
  return wide_of_N(head, fma(-head, b.rest, fma(-head, b.head, a)) * inverse);
}

// The greatest power of two up to |a + b|. Where the sum was rounded away from 0, the double before it has that exponent.
doubleN binade_by_bits_N(doubleN a, doubleN b) {
  doubleN head = a + b, rest = b - (head - a);
  longN bits = (as_longN(head) & LONG_MAX) + (rest == 0.0 ? (longN)(0) : (as_longN(head) ^ as_longN(rest)) >> 63);
  return as_doubleN(bits & EXPONENT_BITS);
}
