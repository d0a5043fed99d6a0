// Quicker forms for NVIDIA's GPUs, where no other engine has to give the same bits. Tests are made on a double's upper
// word, which leaves the units for doubles to the arithmetic.

// The head has 21 bits, so that an instruction can hold it.
#define LN2_HEAD 0x1.62e43p-1

#define LN2_REST -0x1.05c610ca86c39p-29

// Within 0.51 ulp, for a number whose reciprocal is normal too.
double moderate_reciprocal_for_nvidia(double x) {
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  double lack = fma(-x, rough, 1.0);
  return fma(rough, fma(lack, lack, lack), rough);
}

// exp(x) over 2^power, for |x| up to 2^30.
double exp_fraction_for_gpu(double x, int *power) {
  double shifted = fma(x, M_LOG2E, WHOLE_BITS), doublings = shifted - WHOLE_BITS;
  double r = fma(doublings, -LN2_REST, fma(doublings, -LN2_HEAD, x));
  *power = as_int2(shifted).x;
  return fma(fma(fused_polynomial(r, EXP_REMAINDER, 11), r, 1.0), r, 1.0);
}

double with_exponent_raised(double x, int power) {
  return as_double((int2)(as_int2(x).x, as_int((uint)as_int2(x).y + ((uint)power << 20))));
}

uint upper_word_of_size(double x) {
  return (uint)as_int2(x).y & 0x7FFFFFFFu;
}

// Within 0.9 ulp, for |x| up to 708.
double moderate_exp_for_nvidia(double x) {
  int power;
  double fraction = exp_fraction_for_gpu(x, &power);
  return with_exponent_raised(fraction, power);
}

// A hasty function has no branch. It gives the bits of the usual one, or sets `doubt`.
double hasty_exp(double x, int *doubt) {
  int power;
  double fraction = exp_fraction_for_gpu(x, &power);
  int first = clamp(power, -1000, 1000);
  *doubt |= upper_word_of_size(x) >= 0x41D00000u;
  return with_exponent_raised(fraction, first) * with_exponent_raised(1.0, clamp(power - first, -100, 100));
}

__attribute__((noinline)) double extreme_exp_for_gpu(double x) {
  int is_far = 0;
  double power = hasty_exp(x, &is_far);
  return !is_far ? power : x < 0.0 ? 0.0 : x * (double)INFINITY;
}

double exp_for_nvidia(double x) {
  return upper_word_of_size(x) < 0x40862000u ? moderate_exp_for_nvidia(x) : extreme_exp_for_gpu(x);
}

// Within 1 ulp. With x = 2^k (1 + f) and s = f / (2 + f), it is k log(2) + f - s f + s^3 (2/3 + ...).
double hasty_log(double x, int *doubt) {
  *doubt |= (uint)as_int2(x).y - 0x00100000u >= 0x7FE00000u;
  int exponent = as_int((uint)as_int2(x).y - 0x3FE6A09Eu) >> 20;
  double k = exponent, fraction = with_exponent_raised(x, -exponent), f = fraction - 1.0;
  double s = f * moderate_reciprocal_for_nvidia(fraction + 1.0), square = s * s;
  double head = fma(k, LN2_HEAD, f), lost = fma(k, LN2_HEAD, -head) + f;
  double series = fma(square, fused_polynomial(square, ATANH_REMAINDER, 7), -f);
  return head + fma(s, series, fma(k, LN2_REST, lost));
}

double log_for_nvidia(double x) {
  int is_extreme = 0;
  double logged = hasty_log(x, &is_extreme);
  return is_extreme ? log_of_any(x) : logged;
}

// The quotient is rough + rest / b. It is corrected with numbers on either side of 1 / b, so where both give one double,
// that is the nearest. It takes only 33 good bits of the reciprocal, and no underflow.
double hasty_quotient(double a, double b, int *doubt) {
  double inverse = moderate_reciprocal_for_nvidia(b), rough = a * inverse, rest = fma(-b, rough, a);
  double one = fma(rest, as_double(as_ulong(inverse) - 0x400000), rough);
  double other = fma(rest, as_double(as_ulong(inverse) + 0x400000), rough);
  uint size = upper_word_of_size(one);
  bool is_tiny = ((size < 0x00200000u) | (upper_word_of_size(a) < 0x03800000u)) & (as_long(a) != 0);
  *doubt |= (as_int2(one).x != as_int2(other).x) | (size >= 0x7FE00000u) | is_tiny;
  return one;
}
