// For devices with no doubles. Each routine here takes the place of the one whose name it ends.

float double_of_float_in_floats(float number) {
  return number;
}

float float_of_double_in_floats(float number) {
  return number;
}

// R replays the item.
#define FLOAT_LEFT_TO_R as_float(0x7FC007A2)

float r_power_in_floats(float x, float y) {
  if (x == 1 || y == 0) return 1;
  if (x != x || y != y) return y != y ? y : x;
  if (x == 0) return y > 0 ? 0.0f : INFINITY;
  if (x < 0 && (isinf(y) || y != floor(y))) return NAN;
  if (y != floor(y) || fabs(y) > 32) return pow(x, y);
  // Whole powers of whole numbers are exact while they fit.
  float value = 1, square = x;
  for (int bits = (int)fabs(y); bits > 0; bits >>= 1, square *= square) value *= bits & 1 ? square : 1.0f;
  return y < 0 ? 1 / value : value;
}

float r_modulo_in_floats(float x, float y) {
  if (y == 0 || isinf(x)) return NAN;
  float remainder = fabs(x) < fabs(y) ? x : fmod(x, y) + 0.0f;
  return (remainder < 0 && y > 0) || (remainder > 0 && y < 0) ? remainder + y : remainder;
}

float r_floor_divide_in_floats(float x, float y) {
  float quotient = x / y;
  if (fabs(quotient) < 0.5f) return (x < 0 && y > 0) || (x > 0 && y < 0) ? -1.0f : 0.0f;
  return fabs(quotient) < 0x1p23f ? rint((x - r_modulo_in_floats(x, y)) / y) : floor(quotient);
}

float r_round_in_floats(float x, float digits) {
  float places = floor(digits + 0.5f), scale = r_power_in_floats(10, fabs(places));
  if (places <= 0) return isinf(x) ? x : isinf(scale) ? 0.0f : rint(x / scale) * scale;
  return fabs(x * scale) < 0x1p23f ? rint(x * scale) / scale : x;
}

float r_signif_in_floats(float x, float digits) {
  return isinf(x) || x == 0 ? x : r_round_in_floats(x, fmax(round(digits), 1.0f) - 1 - floor(log10(fabs(x))));
}

float r_lgamma_in_floats(float x) {
  return x > 0 ? lgamma(x) : FLOAT_LEFT_TO_R;
}

float r_gamma_in_floats(float x) {
  return x > 0 ? (x == floor(x) ? rint(tgamma(x)) : tgamma(x)) : FLOAT_LEFT_TO_R;
}

bool is_float_scale(float scale) {
  return scale > 0 && scale < INFINITY;
}

float r_dnorm_in_floats(float x, float mean, float sd, int log_scale) {
  float z = (x - mean) / sd, exponent = -0.5f * z * z - 0.918938533f;
  if (!is_float_scale(sd) || z != z) return FLOAT_LEFT_TO_R;
  return log_scale ? exponent - log(sd) : exp(exponent) / sd;
}

float r_pnorm_in_floats(float q, float mean, float sd, int lower_tail, int log_p) {
  float above = (lower_tail ? mean - q : q - mean) / sd, smaller = 0.5f * erfc(fabs(above) * M_SQRT1_2_F);
  if (!is_float_scale(sd) || above != above || (log_p && above > 12)) return FLOAT_LEFT_TO_R;
  if (log_p) return above > 0 ? log(smaller) : log1p(-smaller);
  return above > 0 ? smaller : 1 - smaller;
}

// The z that has this area above it, from Hastings's formula (Abramowitz and Stegun, 26.2.23) and Halley's method.
float float_tail_quantile(float area) {
  float t = sqrt(-2 * log(area));
  float z = t - (2.515517f + t * (0.802853f + t * 0.010328f)) / (1 + t * (1.432788f + t * (0.189269f + t * 0.001308f)));
  float excess = area > 0.25f ? (0.5f - area) - 0.5f * erf(z * M_SQRT1_2_F) : 0.5f * erfc(z * M_SQRT1_2_F) - area;
  float step = excess * 2.50662827f * exp(0.5f * z * z);
  return area == 0.5f ? 0.0f : z + step / (1 - 0.5f * z * step);
}

float r_qnorm_in_floats(float p, float mean, float sd, int lower_tail, int log_p) {
  if (!is_float_scale(sd) || log_p || !(p > 1e-30f && p < 1)) return FLOAT_LEFT_TO_R;
  float z = float_tail_quantile(fmin(p, 1 - p));
  return mean + sd * ((p < 0.5f) == !!lower_tail ? -z : z);
}

float r_plogis_in_floats(float q, float location, float scale, int lower_tail, int log_p) {
  float z = (lower_tail ? q - location : location - q) / scale;
  if (!(scale > 0)) return NAN;
  return log_p ? fmin(z, 0.0f) - log1p(exp(-fabs(z))) : 1 / (1 + exp(-z));
}

// Draws take the very steps of the stream that R's do.
float r_runif_in_floats(uint8 *stream, float low, float high) {
  if (!isfinite(low) || !isfinite(high) || high < low) return NAN;
  return low == high ? low : low + (high - low) * fmin(stream_step(stream) * 0x1p-32f, 1 - 0x1p-24f);
}

float r_rnorm_in_floats(uint8 *stream, float mean, float sd) {
  if (mean != mean || !isfinite(sd) || sd < 0) return NAN;
  if (sd == 0 || isinf(mean)) return mean;
  uint step = stream_step(stream), leading = (step + mul_hi(step + 208u, 208u)) >> 5, rest = stream_step(stream);
  bool is_upper = leading >= 1u << 26;
  float count = is_upper ? ((1u << 27) - 1 - leading) + (STREAM_FIRST_MODULUS + 1 - rest) * 0x1p-32f : leading + rest * 0x1p-32f;
  float z = float_tail_quantile(count * 0x1p-27f);
  return mean + sd * (is_upper ? z : -z);
}

float r_index_in_floats(uint8 *stream, float n) {
  return n >= 1 && n <= 0x1p24f ? r_place(stream, (int)n) - 1 : FLOAT_LEFT_TO_R;
}
