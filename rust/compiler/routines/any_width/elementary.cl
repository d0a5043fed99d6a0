// Functions for one number or for eight.

// Horner's rule with fused products, where no value has to match R's to the bit.
doubleN fused_polynomial_N(doubleN x, __constant double *coefficients, int count) {
  doubleN value = (doubleN)(coefficients[count - 1]);
  _Pragma("unroll") for (int i = count - 2; i >= 0; i--) value = fma(value, x, (doubleN)(coefficients[i]));
  return value;
}

// The same with half the wait: all but the `largest` terms, an even number, go in two chains.
doubleN long_polynomial_N(doubleN x, __constant double *coefficients, int count, int largest) {
  doubleN square = x * x, upper = (doubleN)(coefficients[count - 1]), lower = (doubleN)(coefficients[count - 2]);
  _Pragma("unroll") for (int i = count - 3; i > largest; i -= 2) {
    upper = fma(upper, square, (doubleN)(coefficients[i]));
    lower = fma(lower, square, (doubleN)(coefficients[i - 1]));
  }
  doubleN value = fma(upper, x, lower);
  _Pragma("unroll") for (int i = largest - 1; i >= 0; i--) value = fma(value, x, (doubleN)(coefficients[i]));
  return value;
}

// exp(x) over 2^power. Adding WHOLE_BITS rounds to a whole number, which the low bits then hold.
doubleN exp_fraction_N(doubleN x, longN *power) {
  doubleN shifted = fma(x, (doubleN)(ROUGH_LOG2E), (doubleN)(WHOLE_BITS)), doublings = shifted - WHOLE_BITS;
  doubleN near = fma(doublings, (doubleN)(-M_LN2), x), rest = doublings * -0x1.abc9e3b39803fp-56, r = near + rest;
  doubleN head = 1.0 + near;
  rest = ((1.0 - head) + near) + fma(r * r, long_polynomial_N(r, EXP_REMAINDER, 11, 1), rest);
  *power = as_longN(shifted) - as_long(WHOLE_BITS);
  return head + rest;
}

// For |x| up to 708, where 2^power is in range.
doubleN moderate_exp_N(doubleN x) {
  longN power;
  doubleN fraction = exp_fraction_N(x, &power);
  return fraction * as_doubleN((power + 1023L) << 52);
}

__attribute__((noinline)) doubleN exp_of_any_N(doubleN x) {
  x = x < -746.0 ? (doubleN)(-746.0) : x;
  x = x > 710.0 ? (doubleN)(710.0) : x;
  longN power;
  doubleN fraction = exp_fraction_N(x, &power);
  longN first = power >> 1;
  return fraction * as_doubleN((first + 1023L) << 52) * as_doubleN((power - first + 1023L) << 52);
}

// Within 0.6 ulp, and NA stays NA.
doubleN plain_exp_N(doubleN x) {
  return is_any_N(fabs(x) > 708.0) ? exp_of_any_N(x) : moderate_exp_N(x);
}

// The log of a normal number over 2^`doublings`. With 2^k (1 + f) for that and s = f / (2 + f), it is k log(2) + 2 atanh(s).
doubleN moderate_log_N(doubleN x, doubleN doublings) {
  longN bits = as_longN(x), exponent = (bits - as_long(M_SQRT1_2)) >> 52;
  doubleN f = as_doubleN(bits - (exponent << 52)) - 1.0;
  doubleN k = as_doubleN(exponent + as_long(WHOLE_BITS)) - (WHOLE_BITS + doublings);
  doubleN inverse = 2.0 / (2.0 + f), twice = f * inverse, s = 0.5 * twice, square = s * s;
  doubleN whole = k * 0x1.62e42fefa38p-1, head = whole + twice;
  doubleN rest = fma(k, (doubleN)(0x1.ef35793c7673p-45), fma(-s, f, f - twice) * inverse);
  return head + (fma(s * square, long_polynomial_N(square, ATANH_REMAINDER, 7, 1), rest) + ((whole - head) + twice));
}

__attribute__((noinline)) doubleN log_of_any_N(doubleN x) {
  doubleN logged = moderate_log_N(x < DBL_MIN ? x * 0x1p54 : x, x < DBL_MIN ? (doubleN)(54.0) : (doubleN)(0.0));
  doubleN other = x == 0.0 ? (doubleN)(-INFINITY) : x < 0.0 ? (doubleN)(NAN) : x;
  return ((x > 0.0) & (x < (double)INFINITY)) ? logged : other;
}

// Within 0.6 ulp, and NA stays NA.
doubleN plain_log_N(doubleN x) {
  bool is_extreme = is_any_N((as_longN(x) < as_long(DBL_MIN)) | (as_longN(x) > as_long(DBL_MAX)));
  return is_extreme ? log_of_any_N(x) : moderate_log_N(x, (doubleN)(0.0));
}

// Within 1.2 ulp. The correction is what rounding took from 1 + x.
doubleN plain_log1p_N(doubleN x) {
  doubleN sum = 1.0 + x, lost = x < 1.0 ? x - (sum - 1.0) : 1.0 - (sum - x), logged = plain_log_N(sum);
  return sum == 1.0 ? x : ((sum > 0.0) & (sum < (double)INFINITY)) ? logged + lost / sum : logged;
}

// Within 2.5 ulp.
doubleN plain_expm1_N(doubleN x) {
  doubleN near_zero = fma(x * x, fused_polynomial_N(x, EXP_REMAINDER, 11), x);
  return x == 0.0 ? x : fabs(x) <= 0.5 * M_LN2 ? near_zero : plain_exp_N(x) - 1.0;
}

// For a number far from the ends of the range. A device may have a quicker form.
doubleN moderate_reciprocal_N(doubleN x) {
  return 1.0 / x;
}

// The standard normal area above z over exp(-z^2 / 2), for z from 0 to 38.6, after Shepherd and Laframboise
// (Mathematics of Computation 36, 1981).
doubleN normal_tail_ratio_N(doubleN z) {
  doubleN inverse = moderate_reciprocal_N(z + 5.0);
  return inverse * long_polynomial_N(fma((doubleN)(-10.0), inverse, (doubleN)(1.0)), NORMAL_TAIL_RATIO, 21, 3);
}

// The area itself, to a few ulp, for z from 0 to NORMAL_SUBNORMAL_FROM.
__attribute__((always_inline)) doubleN normal_smaller_tail_N(doubleN z) {
  doubleN square = z * z, ratio = normal_tail_ratio_N(z);
  return moderate_exp_N(-0.5 * square) * fma(-0.5 * ratio, fma(z, z, -square), ratio);
}

// The same for a z of either sign.
doubleN normal_upper_tail_N(doubleN z) {
  doubleN area = normal_smaller_tail_N(fabs(z) < NORMAL_SUBNORMAL_FROM ? fabs(z) : (doubleN)(NORMAL_SUBNORMAL_FROM));
  return z > 0.0 ? area : z < 0.0 ? 1.0 - area : z + 0.5;
}

// exp(-z^2 / 2) as Cody (1993) splits it, at a `head` of z whose square is exact. Subnormal factors have few digits, so
// only these roundings give R's.
doubleN split_bell_N(doubleN z, doubleN head) {
  return plain_exp_N(-0.5 * head * head) * plain_exp_N(-0.5 * (z - head) * (z + head));
}

doubleN far_normal_tail_N(doubleN z) {
  doubleN size = z < 38.6 ? z : (doubleN)(38.6);
  return split_bell_N(size, floor(16.0 * size) / 16.0) * normal_tail_ratio_N(size);
}

doubleN far_normal_density_N(doubleN z, doubleN sd) {
  doubleN size = z < 38.6 ? z : (doubleN)(38.6);
  doubleN density = (1 / SQRT_TWO_PI) / sd * split_bell_N(size, rint(0x1p16 * size) * 0x1p-16);
  return z > NORMAL_DENSITY_UP_TO ? (doubleN)(0.0) : density;
}
