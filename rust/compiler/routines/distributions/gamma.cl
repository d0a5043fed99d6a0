double r_dgamma(double x, double shape, double scale, int log_scale) {
  if (shape < 0 || scale <= 0) return NAN;
  if (x < 0) return zero_or_one(0, log_scale);
  if (shape == 0 || (x == 0 && shape != 1)) return point_mass_density(x == 0 && shape < 1, log_scale);
  if (x == 0) return log_scale ? -log(scale) : 1 / scale;
  double z = x / scale;
  if (!is_plain(scale) || !is_moderate(shape) || !(z > 1e-300 && x > 1e-300)) return LEFT_TO_R;
  if (isinf(z)) return zero_or_one(0, log_scale);
  if (shape < 1 && x > 1e200) return LEFT_TO_R;
  double log_density = shape < 2 ? (shape - 1) * log(z) - z - log_gamma(shape) : log_poisson_term(shape - 1, z);
  return density_or_r(log_density - log(scale), 2 * shape, log_scale);
}

double r_pgamma(double q, double shape, double scale, int lower_tail, int log_p) {
  double z = q / scale;
  if (shape < 0 || scale <= 0 || isnan(z)) return NAN;
  if (z <= 0 || isinf(z) || shape == 0) return certain_tail(z > 0, lower_tail, log_p);
  if (!(shape > 1e-100 && shape < 1e12) || z < 1e-300) return LEFT_TO_R;
  return from_log_scale(incomplete_gamma(shape, z, lower_tail).log_area, log_p);
}

double r_qgamma(double p, double shape, double scale, int lower_tail, int log_p) {
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  if (shape < 0 || scale <= 0) return NAN;
  if (shape == 0) return 0;
  tail_target target = smaller_tail(p, lower_tail, log_p);
  // R starts from the lower tail, whose rounding it cannot always make up for.
  int is_rounded = !target.lower_tail && target.log_area < -26 && target.log_area > -35;
  int is_complement = log_p && p > -1e-14;
  if (is_rounded || is_complement || !(shape > 1e-4 && shape < 1e12) || !is_moderate(scale)) return LEFT_TO_R;
  double x = target.log_area < -1e5 ? 0 : gamma_quantile(shape, target);
  return x < 1e-200 ? LEFT_TO_R : scale * x;
}
