// Routines for eight numbers at once. Where a lane's arguments are not ordinary, all take the routine for one.

#define IN_EACH_LANE(is_needed, result, call) \
  if (any_8(convert_int8(is_needed))) { \
    _Pragma("nounroll") for (int lane = 0; lane < 8; lane++) result[lane] = call; \
  }

double8 r_pnorm_8(double8 q, double8 mean, double8 sd, int8 lower_tail, int8 log_p) {
  double8 z = (q - mean) / sd, area = normal_upper_tail_8(convert_long8(lower_tail != 0) ? -z : z);
  long8 is_ordinary = (sd > 0.0) & (sd < (double)INFINITY) & convert_long8(log_p == 0);
  IN_EACH_LANE(~is_ordinary, area, r_pnorm(q[lane], mean[lane], sd[lane], lower_tail[lane], log_p[lane]))
  return area;
}

double8 r_dnorm_8(double8 x, double8 mean, double8 sd, int8 log_scale) {
  double8 z = (x - mean) / sd;
  double8 density = convert_long8(log_scale != 0) ? -(LOG_SQRT_TWO_PI + 0.5 * z * z + log_8(sd))
                                                  : (1 / SQRT_TWO_PI) * exp_8(-0.5 * z * z) / sd;
  long8 is_ordinary = (sd > 0.0) & (sd < (double)INFINITY) & (z == z);
  IN_EACH_LANE(~is_ordinary, density, r_dnorm(x[lane], mean[lane], sd[lane], log_scale[lane]))
  return density;
}

double8 r_plogis_8(double8 q, double8 location, double8 scale, int8 lower_tail, int8 log_p) {
  double8 area = 1.0 / (1.0 + exp_8((convert_long8(lower_tail != 0) ? location - q : q - location) / scale));
  long8 is_ordinary = (scale > 0.0) & convert_long8(log_p == 0);
  IN_EACH_LANE(~is_ordinary, area, r_plogis(q[lane], location[lane], scale[lane], lower_tail[lane], log_p[lane]))
  return area;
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
