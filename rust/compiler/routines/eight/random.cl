// Eight streams at once, which give the very numbers of `random/`. Doubles hold the generator's sums exactly.

typedef struct {
  double8 s0, s1, s2, s3, s4, s5;
} stream8;

stream8 select_stream_8(stream8 off, stream8 on, long8 mask) {
  stream8 all = {mask ? on.s0 : off.s0, mask ? on.s1 : off.s1, mask ? on.s2 : off.s2,
                 mask ? on.s3 : off.s3, mask ? on.s4 : off.s4, mask ? on.s5 : off.s5};
  return all;
}

double8 stream_reduce_8(double8 value, double modulus) {
  double8 quotient = fma(value, (double8)(1 / modulus), (double8)(WHOLE_BITS)) - WHOLE_BITS;
  double8 remainder = fma(quotient, (double8)(-modulus), value);
  return remainder < 0.0 ? remainder + modulus : remainder;
}

double8 stream_uniform_8(stream8 *stream) {
  stream8 old = *stream;
  double8 first = stream_reduce_8(fma(old.s1, (double8)(1403580.0), old.s0 * -810728.0), STREAM_FIRST_MODULUS);
  double8 second = stream_reduce_8(fma(old.s5, (double8)(527612.0), old.s3 * -1370589.0), STREAM_SECOND_MODULUS);
  stream8 moved = {old.s1, old.s2, first, old.s4, old.s5, second};
  *stream = moved;
  double8 gap = first - second;
  return (gap > 0.0 ? gap : gap + (double)STREAM_FIRST_MODULUS) * (1.0 / 4294967088.0);
}

double8 r_runif_8(stream8 *stream, double8 low, double8 high) {
  stream8 moved = *stream;
  double8 value = low + (high - low) * stream_uniform_8(&moved);
  long8 is_valid = (fabs(low) < (double)INFINITY) & (fabs(high) < (double)INFINITY) & (low <= high);
  *stream = select_stream_8(*stream, moved, is_valid & (low != high));
  return is_valid ? (low == high ? low : value) : (double8)(NAN);
}

double8 polynomial_8(double8 x, __constant double *coefficients) {
  double8 value = (double8)(coefficients[7]);
  _Pragma("unroll") for (int i = 6; i >= 0; i--) value = value * x + coefficients[i];
  return value;
}

// For a probability that is `offset` from a half, and no more than 0.425.
double8 central_quantile_8(double8 offset) {
  double8 centre = 0.180625 - offset * offset;
  return offset * polynomial_8(centre, NORMAL_QUANTILE_CENTRE) / polynomial_8(centre, NORMAL_QUANTILE_CENTRE + 8);
}

double8 outer_quantile_8(double8 p) {
  double8 tail = sqrt(-plain_log_8(p < 0.5 ? p : 1.0 - p));
  double8 z = polynomial_8(tail - 1.6, NORMAL_QUANTILE_NEAR_TAIL) / polynomial_8(tail - 1.6, NORMAL_QUANTILE_NEAR_TAIL + 8);
  z = p < 0.5 ? -z : z;
  if (is_any_8(tail > 5.0)) {
    _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++) z[lane] = normal_quantile(p[lane]);
  }
  return z;
}

double8 normal_quantile_8(double8 p) {
  long8 is_outer = fabs(p - 0.5) > 0.425;
  double8 z = central_quantile_8(p - 0.5);
  if (is_any_8(is_outer)) z = is_outer ? outer_quantile_8(p) : z;
  return z;
}

double8 fine_uniform_8(stream8 *stream) {
  double8 leading = floor(0x1p27 * stream_uniform_8(stream));
  return (leading + stream_uniform_8(stream)) * 0x1p-27;
}

double8 r_rnorm_8(stream8 *stream, double8 mean, double8 sd) {
  stream8 moved = *stream;
  double8 value = mean + sd * normal_quantile_8(fine_uniform_8(&moved));
  long8 is_valid = (mean == mean) & (sd >= 0.0) & (sd < (double)INFINITY);
  long8 is_spread = (sd > 0.0) & (fabs(mean) < (double)INFINITY);
  *stream = select_stream_8(*stream, moved, is_valid & is_spread);
  return is_valid ? (is_spread ? value : mean) : (double8)(NAN);
}

int8 stream_sixteen_bits_8(stream8 *stream) {
  return convert_int8(65536.0 * stream_uniform_8(stream));
}

int8 try_place_8(stream8 *stream, int8 n) {
  int8 mask = n - 1, index = stream_sixteen_bits_8(stream);
  _Pragma("unroll") for (int shift = 1; shift < 32; shift *= 2) mask |= mask >> shift;
  if (any_8(n > 0x8000)) {
    stream8 moved = *stream;
    index = n > 0x8000 ? index << 16 | stream_sixteen_bits_8(&moved) : index;
    *stream = select_stream_8(*stream, moved, convert_long8(n > 0x8000));
  }
  return (index & mask) < n ? (index & mask) + 1 : (int8)(0);
}

int8 r_place_8(stream8 *stream, int8 n) {
  int8 place = n < 1 ? (int8)(1) : (int8)(0);
  while (any_8(place == 0)) {
    stream8 moved = *stream;
    int8 drawn = try_place_8(&moved, n);
    *stream = select_stream_8(*stream, moved, convert_long8(place == 0));
    place = place == 0 ? drawn : place;
  }
  return place;
}
