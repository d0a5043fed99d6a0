// Kachitvichyanukul and Schmeiser's algorithm BINV (Communications of the ACM 31, 1988), for a mean below 30.
// A search that passes 110 starts again.
double draw_binomial_small_mean(uint8 *stream, double n, double p) {
  double odds = p / (1 - p);
  double scaled_odds = odds * (n + 1);
  double at_zero = 1, square = 1 - p;
  for (uint exponent = (uint)n; exponent != 0; exponent >>= 1, square *= square) {
    if (exponent & 1) at_zero *= square;
  }
  for (;;) {
    double u = stream_uniform(stream);
    double mass = at_zero;
    for (int count = 0; count <= 110; count++) {
      if (u < mass) return count;
      u -= mass;
      mass *= scaled_odds / (count + 1) - odds;
    }
  }
}

// The error of Stirling's formula for log(gamma(x)).
double draw_binomial_stirling_error(double x) {
  double square = x * x;
  return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320;
}

// Algorithm BTPE's step 5: whether v is at most the probability of y over that of the mode.
bool draw_binomial_accepts(int *doubt, double n, double p, double mode, double y, double v) {
  double q = 1 - p;
  double variance = n * p * q;
  double k = fabs(y - mode);
  if (k <= 20 || k >= variance / 2 - 1) {
    double odds = p / q;
    double scaled_odds = odds * (n + 1);
    double ratio = 1;
    for (double i = mode + 1; i <= y; i++) ratio *= scaled_odds / i - odds;
    for (double i = y + 1; i <= mode; i++) ratio /= scaled_odds / i - odds;
    return v <= ratio;
  }
  double log_v = log(v);
  // R squares k in 32-bit integers, which wrap from k = 46341 on; only a variance above 1e8 gets that far.
  double normal = (int)(0u - (uint)k * (uint)k) / (2 * variance);
  double margin = k / variance * ((k * (k / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
  if (draw_is_at_most(doubt, log_v, normal - margin, -log_v)) return true;
  if (draw_is_at_most(doubt, normal + margin, log_v, -log_v)) return false;
  double x1 = y + 1, f1 = mode + 1, z = n + 1 - mode, w = n - y + 1;
  double log_ratio = (mode + 0.5) * log(f1 / x1) + (n - mode + 0.5) * log(z / w) + (y - mode) * log(w * p / (x1 * q))
    + draw_binomial_stirling_error(f1) + draw_binomial_stirling_error(z)
    + draw_binomial_stirling_error(x1) + draw_binomial_stirling_error(w);
  return draw_is_at_most(doubt, log_v, log_ratio, k - log_v);
}

// Algorithm BTPE of the same paper, for a mean of 30 or more. The hat is a triangle, two parallelograms and two
// exponential tails, whose cumulative areas are p1 to p4.
double draw_binomial_large_mean(uint8 *stream, int *doubt, double n, double p) {
  double q = 1 - p;
  double peak = n * p + p;
  double mode = floor(peak);
  double p1 = floor(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5;
  double middle = mode + 0.5, left = middle - p1, right = middle + p1;
  double c = 0.134 + 20.5 / (15.3 + mode);
  double left_slope = (peak - left) / (peak - left * p), right_slope = (right - peak) / (right * q);
  double left_rate = left_slope * (1 + left_slope / 2), right_rate = right_slope * (1 + right_slope / 2);
  double p2 = p1 * (1 + c + c);
  double p3 = p2 + c / left_rate;
  double p4 = p3 + c / right_rate;
  for (;;) {
    double u = stream_uniform(stream) * p4;
    double v = stream_uniform(stream);
    if (u <= p1) return floor(middle - p1 * v + u);
    double y;
    if (u <= p2) {
      double x = left + (u - p1) / c;
      v = v * c + 1 - fabs(middle - x) / p1;
      if (v > 1 || v <= 0) continue;
      y = floor(x);
    } else if (u <= p3) {
      // R rounds towards zero, so that a point just below it counts.
      double reach = log(v) / left_rate;
      y = draw_floor(doubt, left, reach, -reach);
      y += y == -1;
      v = v * (u - p2) * left_rate;
    } else {
      double reach = -log(v) / right_rate;
      y = draw_floor(doubt, right, reach, reach);
      v = v * (u - p3) * right_rate;
    }
    if (y >= 0 && y <= n && draw_binomial_accepts(doubt, n, p, mode, y, v)) return y;
  }
}

double r_rbinom(uint8 *stream, double size, double prob) {
  if (!(size >= 0 && isfinite(size) && size == floor(size) && prob >= 0 && prob <= 1)) return NAN;
  if (size == 0 || prob == 0) return 0;
  if (prob == 1) return size;
  // The library inverts the distribution function for these.
  if (size >= INT_MAX) return NAN;
  double p = fmin(prob, 1 - prob);
  int doubt = 0;
  double count = size * p < 30 ? draw_binomial_small_mean(stream, size, p)
                               : draw_binomial_large_mean(stream, &doubt, size, p);
  return doubt ? LEFT_TO_R : prob > 0.5 ? size - count : count;
}
