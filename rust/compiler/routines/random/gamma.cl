// Algorithm GS of Ahrens and Dieter (Computing 12, 1974), for a shape below 1.
double draw_gamma_small_shape(uint8 *stream, int *doubt, double shape) {
  double bound = 1 + 0.36787944117144233 * shape;
  for (;;) {
    double p = bound * stream_uniform(stream);
    double x = p < 1 ? exp(log(p) / shape) : -log((bound - p) / shape);
    double penalty = p < 1 ? x : (1 - shape) * log(x);
    if (draw_is_at_most(doubt, penalty, draw_exponential(stream), 1 + penalty)) return x;
  }
}

// Algorithm GD's q(t): the log of the quotient of the transformed gamma density and the normal one.
double draw_gamma_log_quotient(double shape, double s, double t) {
  double r = 1 / shape;
  double q0 = r * (0.04166669 + r * (0.02083148 + r * (0.00801191 + r * (0.00144121 + r * (-0.00007388
    + r * (0.00024511 + r * 0.00024240))))));
  double v = t / (2 * s);
  if (fabs(v) > 0.25) return q0 - s * t + 0.25 * t * t + 2 * (shape - 0.5) * log(1 + v);
  double series = 0.3333333 + v * (-0.2500030 + v * (0.2000062 + v * (-0.1662921 + v * (0.1423657
    + v * (-0.1367177 + v * 0.1233795)))));
  return q0 + 0.5 * t * t * series * v;
}

// Algorithm GD's steps 8 to 11: t from the excess of the gamma density over the normal one, under a Laplace hat.
double draw_gamma_excess(uint8 *stream, int *doubt, double shape, double s) {
  double centre = 1.77, spread = 0.75, height = 0.1515 / s;
  if (shape <= 3.686) {
    centre = 0.463 + s + 0.178 * (shape - 0.5);
    spread = 1.235;
    height = 0.195 / s - 0.079 + 0.16 * s;
  } else if (shape <= 13.022) {
    centre = 1.654 + 0.0076 * (shape - 0.5);
    spread = 1.68 / s + 0.275;
    height = 0.062 / s + 0.024;
  }
  for (;;) {
    double e = draw_exponential(stream);
    double u = 2 * stream_uniform(stream) - 1;
    double t = centre + copysign(spread * e, u);
    if (t < -0.71874483771719) continue;
    double q = draw_gamma_log_quotient(shape, s, t);
    if (q < -1e-9) continue;
    double hat = exp(e - 0.5 * t * t), excess = expm1(q) * hat;
    if (draw_is_at_most(doubt, height * fabs(u), excess, (1 + t * t) * (hat + excess))) return t;
  }
}

// Algorithm GD of Ahrens and Dieter (Communications of the ACM 25, 1982), for a shape of 1 or more.
// The variate is (s + t / 2)^2, where t is nearly normal.
double draw_gamma_large_shape(uint8 *stream, int *doubt, double shape) {
  double s = sqrt(shape - 0.5);
  double t = draw_normal(stream);
  if (t < 0) {
    double u = stream_uniform(stream);
    double cube = t * t * t;
    bool accepted = draw_is_at_most(doubt, (5.656854 - 12 * s) * u, cube, -cube);
    if (!accepted && s + 0.5 * t > 0) {
      // The quotient has a pole where the variate is 0.
      double size = 16 * (1 + t * t) * s / (s + 0.5 * t);
      accepted = draw_is_at_most(doubt, log(1 - u), draw_gamma_log_quotient(shape, s, t), size);
    }
    if (!accepted) t = draw_gamma_excess(stream, doubt, shape, s);
  }
  double root = s + 0.5 * t;
  return root * root;
}

double draw_gamma(uint8 *stream, int *doubt, double shape, double scale) {
  if (isnan(shape) || isnan(scale)) return NAN;
  if (shape == 0 || scale == 0) return 0;
  if (shape < 0 || scale < 0) return NAN;
  if (isinf(shape) || isinf(scale)) return INFINITY;
  if (shape < 1) return scale * draw_gamma_small_shape(stream, doubt, shape);
  return scale * draw_gamma_large_shape(stream, doubt, shape);
}

double r_rgamma(uint8 *stream, double shape, double scale) {
  int doubt = 0;
  double value = draw_gamma(stream, &doubt, shape, scale);
  return doubt ? LEFT_TO_R : value;
}
