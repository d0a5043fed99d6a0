// 2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 * (this polynomial in s^2).
__constant double POWER_LOG_SERIES[11] = {
  2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};

// exp(r) = 1 + r + r^2 / 2 + r^3 * (this polynomial in r).
__constant double POWER_EXP_SERIES[12] = {
  1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800,
  1.0 / 479001600, 1.0 / 6227020800, 1.0 / 87178291200};

// x^n by squaring, rounded once. The result must be far from overflow and underflow.
double whole_power(double x, int n) {
  wide_double value = wide_of(n & 1 ? x : 1.0, 0), square = wide_of(x, 0);
  for (int bits = (n < 0 ? -n : n) >> 1; bits > 0; bits >>= 1) {
    square = wide_multiply(square, square);
    if (bits & 1) value = wide_multiply(value, square);
  }
  if (n < 0) value = wide_divide(1, value);
  return value.head + value.rest;
}

// x^y for any operands. The device's pow may be 16 ulp off, and would miss exact results such as 16^0.75.
__attribute__((noinline)) double general_power(double x, double y) {
  if (x == 1 || y == 0) return 1;
  if (isnan(x) || isnan(y)) return isnan(y) ? y : x;
  if (x == 0) return y > 0 ? 0.0 : INFINITY;
  if (x < 0 && (isinf(y) || y != floor(y))) return NAN;
  if (isinf(x) && y < 0) return 0;
  double sign = x < 0 && 0.5 * y != floor(0.5 * y) ? -1 : 1;
  if (isinf(x)) return sign * INFINITY;
  return sign * wide_exp(wide_multiply(wide_of(y, 0), wide_log(fabs(x))));
}

// R's x^y. Unlike other routines it takes NA and NaN, as 1^NA and NA^0 are 1.
double r_power(double x, double y) {
  if (y == 2) return x * x;
  if (y == 0.5 && x > 0) return sqrt(x);
  if (fabs(y) <= 32 && y == floor(y) && fabs(x) > 0x1p-28 && fabs(x) < 0x1p28) return whole_power(x, (int)y);
  return general_power(x, y);
}
