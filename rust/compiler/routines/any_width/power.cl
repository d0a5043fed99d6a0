// The parts of x^y, with about twice the usual digits.

wide_doubleN wide_times_log_two_N(doubleN x) {
  return wide_multiply_N(wide_of_N(x, (doubleN)(0.0)), wide_constant_N(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56));
}

// log(x) to about 64 bits, for finite x > 0.
wide_doubleN wide_log_N(doubleN x) {
  longN bits = as_longN(x < DBL_MIN ? x * 0x1p54 : x), exponent = (bits - as_long(M_SQRT1_2)) >> 52;
  doubleN near_one = as_doubleN(bits - exponent * 0x10000000000000L);
  wide_doubleN s = wide_divide_N(near_one - 1.0, wide_sum_N(near_one, (doubleN)(1.0))), square = wide_multiply_N(s, s);
  doubleN higher = square.head * fused_polynomial_N(square.head, POWER_LOG_SERIES, 11);
  wide_doubleN series = wide_add_N(wide_constant_N(2.0 / 3, 0x1p-53 / 3), wide_of_N(higher, (doubleN)(0.0)));
  series = wide_multiply_N(s, wide_add_N(wide_constant_N(2.0, 0.0), wide_multiply_N(square, series)));
  doubleN doublings = convert_doubleN(exponent) - (x < DBL_MIN ? (doubleN)(54.0) : (doubleN)(0.0));
  return wide_add_N(wide_times_log_two_N(doublings), series);
}

// exp(x) to about 0.52 ulp.
doubleN wide_exp_N(wide_doubleN x) {
  doubleN doublings = rint((fabs(x.head) <= 750.0 ? x.head : (doubleN)(0.0)) * M_LOG2E);
  wide_doubleN r = wide_add_N(x, wide_times_log_two_N(-doublings));
  r = wide_sum_N(r.head, r.rest);
  wide_doubleN half_square = wide_product_N(0.5 * r.head, r.head);
  wide_doubleN value = wide_add_N(wide_sum_N((doubleN)(1.0), r.head), half_square);
  doubleN higher = 2.0 * half_square.head * r.head * fused_polynomial_N(r.head, POWER_EXP_SERIES, 12);
  doubleN near_one = value.head + (fma(r.rest, value.head, value.rest) + higher);
  // Two factors, as 2^doublings itself may be out of range.
  longN both = convert_longN(doublings), first = both >> 1;
  doubleN scaled = near_one * as_doubleN((first + 1023L) << 52) * as_doubleN((both - first + 1023L) << 52);
  return x.head > 750.0 ? (doubleN)(INFINITY) : x.head < -750.0 ? (doubleN)(0.0) : scaled;
}
