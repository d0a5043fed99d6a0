// Routines for eight numbers at once, or for the built-in engine as many `LANES` as a register has. They give the bits
// of those for one. Where a lane's arguments are not ordinary, all take the routine for one.

bool is_any_8(long8 truths) {
  return any_8(convert_int8(truths));
}

#define IN_EACH_LANE(is_needed, result, call) \
  if (is_any_8(is_needed)) { \
    _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++) result[lane] = call; \
  }

// Apart, so that the usual case stays short enough to be put in place.
__attribute__((noinline, cold)) double8 with_far_tails_8(double8 area, double8 z) {
  long8 is_far = z > NORMAL_SUBNORMAL_FROM, is_subnormal = is_far & (z < NORMAL_TAIL_UP_TO);
  area = is_far ? (double8)(0.0) : area;
  return is_any_8(is_subnormal) ? (is_subnormal ? far_normal_tail_8(z) : area) : area;
}

__attribute__((noinline, cold)) double8 with_far_densities_8(double8 density, double8 z, double8 sd) {
  long8 is_far = z > NORMAL_SUBNORMAL_FROM, is_subnormal = is_far & (z <= NORMAL_DENSITY_UP_TO);
  density = is_far ? (double8)(0.0) : density;
  return is_any_8(is_subnormal) ? (is_subnormal ? far_normal_density_8(z, sd) : density) : density;
}

double8 r_pnorm_8(double8 q, double8 mean, double8 sd, int8 lower_tail, int8 log_p) {
  double8 z = is_any_8(sd != 1.0) ? (q - mean) / sd : q - mean;
  double8 above = convert_long8(lower_tail != 0) ? -z : z, area = normal_upper_tail_8(above);
  if (is_any_8(above > NORMAL_SUBNORMAL_FROM)) area = with_far_tails_8(area, above);
  long8 is_ordinary = (sd > 0.0) & (sd < (double)INFINITY) & convert_long8(log_p == 0);
  IN_EACH_LANE(~is_ordinary, area, r_pnorm(q[lane], mean[lane], sd[lane], lower_tail[lane], log_p[lane]))
  return area;
}

double8 r_dnorm_8(double8 x, double8 mean, double8 sd, int8 log_scale) {
  double8 z = (x - mean) / sd;
  double8 density = convert_long8(log_scale != 0) ? -(LOG_SQRT_TWO_PI + 0.5 * z * z + plain_log_8(sd))
                                                  : (1 / SQRT_TWO_PI) * plain_exp_8(-0.5 * z * z) / sd;
  long8 is_spread = (sd >= DBL_MIN) & (sd < (double)INFINITY);
  double8 size = convert_long8(log_scale == 0) ? fabs(z) : (double8)(0.0);
  if (is_any_8(size > NORMAL_SUBNORMAL_FROM)) density = with_far_densities_8(density, size, sd);
  IN_EACH_LANE(~(is_spread & (z == z)), density, r_dnorm(x[lane], mean[lane], sd[lane], log_scale[lane]))
  return density;
}

double8 r_plogis_8(double8 q, double8 location, double8 scale, int8 lower_tail, int8 log_p) {
  double8 area = 1.0 / (1.0 + plain_exp_8((convert_long8(lower_tail != 0) ? location - q : q - location) / scale));
  long8 is_ordinary = (scale > 0.0) & convert_long8(log_p == 0);
  IN_EACH_LANE(~is_ordinary, area, r_plogis(q[lane], location[lane], scale[lane], lower_tail[lane], log_p[lane]))
  return area;
}

double8 whole_power_8(double8 x, long8 n) {
  long8 bits = n < 0L ? -n : n;
  wide_double8 value = wide_of_8((bits & 1L) != 0L ? x : (double8)(1.0), (double8)(0.0)), square = wide_of_8(x, (double8)(0.0));
  for (bits >>= 1; is_any_8(bits > 0L); bits >>= 1) {
    square = wide_multiply_8(square, square);
    wide_double8 more = wide_multiply_8(value, square);
    value = wide_of_8((bits & 1L) != 0L ? more.head : value.head, (bits & 1L) != 0L ? more.rest : value.rest);
  }
  if (!is_any_8(n < 0L)) return value.head + value.rest;
  wide_double8 inverse = wide_divide_8((double8)(1.0), value);
  return n < 0L ? inverse.head + inverse.rest : value.head + value.rest;
}

__attribute__((noinline)) double8 r_power_8(double8 x, double8 y) {
  long8 is_whole = (fabs(y) <= 32.0) & (y == floor(y)) & (fabs(x) > 0x1p-28) & (fabs(x) < 0x1p28) & (y != 2.0);
  long8 is_root = (y == 0.5) & (x > 0.0), is_simple = is_whole | is_root | (y == 2.0);
  long8 is_general = ~is_simple & (x > 0.0) & (x < (double)INFINITY) & (fabs(y) < (double)INFINITY) & (y != 0.0);
  double8 power = x * x;
  if (is_any_8(is_root)) power = is_root ? sqrt(x) : power;
  if (is_any_8(is_whole)) power = is_whole ? whole_power_8(x, convert_long8(is_whole ? y : (double8)(0.0))) : power;
  if (is_any_8(is_general)) {
    power = is_general ? wide_exp_8(wide_multiply_8(wide_of_8(y, (double8)(0.0)), wide_log_8(x))) : power;
  }
  IN_EACH_LANE(~(is_simple | is_general), power, r_power(x[lane], y[lane]))
  return power;
}

double8 r_lgamma_8(double8 x) {
  double8 whole = rint(x), product = (double8)(1.0), inverse = 1.0 / x;
  long8 is_large = x >= STIRLING_FROM;
  for (int i = 2; i < STIRLING_FROM; i++) product *= (double8)((double)i) < whole ? (x - whole) + (double)i : (double8)(1.0);
  double8 logged = plain_log_8(x <= 0.5 ? x * (1.0 + x) : (x < 1.5) | is_large ? x : product);
  double8 near_two = (x - whole) * fused_polynomial_8(x - whole, LOG_GAMMA_NEAR_TWO, 18);
  double8 error = inverse * fused_polynomial_8(inverse * inverse, STIRLING_SERIES, 8);
  double8 value = is_large ? (x - 0.5) * (logged - 1.0) + (LOG_SQRT_TWO_PI - 0.5) + error
                           : near_two + (x < 1.5 ? -logged : logged);
  IN_EACH_LANE(~((x >= 1e-300) & (x < (double)INFINITY)), value, r_lgamma(x[lane]))
  return value;
}

// Whole numbers of this size have an exact remainder, and a quotient that rounding leaves on its side of any other.
long8 are_small_wholes_8(double8 x, double8 y) {
  return (x == floor(x)) & (y == floor(y)) & (x >= 0.0) & (x < 0x1p52) & (y > 0.0) & (y < 0x1p52);
}

double8 r_modulo_8(double8 x, double8 y) {
  double8 remainder = fma(-floor(x / y), y, x);
  IN_EACH_LANE(~are_small_wholes_8(x, y), remainder, r_modulo(x[lane], y[lane]))
  return remainder;
}

double8 r_floor_divide_8(double8 x, double8 y) {
  double8 quotient = floor(x / y) + 0.0;
  IN_EACH_LANE(~are_small_wholes_8(x, y), quotient, r_floor_divide(x[lane], y[lane]))
  return quotient;
}
