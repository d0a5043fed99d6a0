// Cheng's algorithms (Communications of the ACM 21, 1978), in his notation. Each draws a w for which w / (b + w) is
// Beta(a, b). This is the candidate, kept finite so that the ratio has a value.
double draw_beta_candidate(double a, double v) {
  return fmin(a * exp(v), DBL_MAX);
}

// Algorithm BB, for 1 < a <= b.
double draw_beta_bb(uint8 *stream, int *doubt, double a, double b) {
  double alpha = a + b;
  double beta = sqrt((alpha - 2) / (2 * a * b - alpha));
  double gamma = a + 1 / beta;
  for (;;) {
    double u1 = stream_uniform(stream);
    double z = u1 * u1 * stream_uniform(stream);
    double v = beta * log(u1 / (1 - u1));
    double w = draw_beta_candidate(a, v);
    double r = gamma * v - 1.3862944;
    double s = a + r - w;
    double size = 4 + a + fabs(r) + w;
    if (draw_is_at_most(doubt, 5 * z, s + 2.609438, size)) return w;
    double t = log(z);
    if (draw_is_at_most(doubt, t, s, size - t)) return w;
    // Huge shapes make these terms NaN, which must end the loop.
    if (draw_is_at_most(doubt, t, r + alpha * log(alpha / (b + w)), size + alpha - t) || *doubt) return w;
  }
}

// Algorithm BC, for b <= a and b <= 1.
double draw_beta_bc(uint8 *stream, int *doubt, double a, double b) {
  double alpha = a + b;
  double beta = 1 / b;
  double delta = 1 + a - b;
  double k1 = delta * (0.0138889 + 0.0416667 * b) / (a * beta - 0.777778);
  double k2 = 0.25 + (0.5 + 0.25 / delta) * b;
  for (;;) {
    double u1 = stream_uniform(stream);
    double u2 = stream_uniform(stream);
    double z = u1 * u1 * u2;
    bool surely_inside = u1 >= 0.5 && z <= 0.25;
    bool surely_outside = u1 < 0.5 ? 0.25 * u2 + z - u1 * u2 >= k1 : z >= k2;
    if (surely_outside && !surely_inside) continue;
    double v = beta * log(u1 / (1 - u1));
    double w = draw_beta_candidate(a, v);
    if (surely_inside) return w;
    // A candidate that has overflowed or underflowed is the same in R.
    double t = log(z), size = alpha * (1 + fmin(fabs(v), 750.0)) - t;
    if (draw_is_at_most(doubt, t, alpha * (log(alpha / (b + w)) + v) - 1.3862944, size) || *doubt) return w;
  }
}

double r_rbeta(uint8 *stream, double shape1, double shape2) {
  if (!(shape1 >= 0 && shape2 >= 0)) return NAN;
  if (isinf(shape1) && isinf(shape2)) return 0.5;
  if (shape1 == 0 && shape2 == 0) return stream_uniform(stream) < 0.5 ? 0 : 1;
  if (isinf(shape1) || shape2 == 0) return 1;
  if (isinf(shape2) || shape1 == 0) return 0;
  double smaller = fmin(shape1, shape2), larger = fmax(shape1, shape2);
  int doubt = 0;
  if (smaller > 1) {
    double w = draw_beta_bb(stream, &doubt, smaller, larger);
    return doubt ? LEFT_TO_R : (shape1 == smaller ? w : larger) / (larger + w);
  }
  double w = draw_beta_bc(stream, &doubt, larger, smaller);
  return doubt ? LEFT_TO_R : (shape1 == smaller ? smaller : w) / (smaller + w);
}
