double r_dgamma(double x, double shape, double scale, int log_scale) {
  if (shape < 0 || scale <= 0) return NAN;
  if (x < 0) return zero_or_one(0, log_scale);
  if (shape == 0 || (x == 0 && shape != 1)) return point_mass_density(x == 0 && shape < 1, log_scale);
  if (x == 0) return log_scale ? -log(scale) : 1 / scale;
  double z = x / scale;
  if (!isfinite(z) || isinf(shape) || z == 0) return zero_or_one(0, log_scale);
  double log_density = shape < 2 ? (shape - 1) * log(z) - z - log_gamma(shape) : log_poisson_term(shape - 1, z);
  return from_log_scale(log_density - log(scale), log_scale);
}

double r_pgamma(double q, double shape, double scale, int lower_tail, int log_p) {
  double z = q / scale;
  if (shape < 0 || scale <= 0 || isnan(z)) return NAN;
  if (z <= 0 || isinf(z) || shape == 0) return certain_tail(z > 0, lower_tail, log_p);
  if (isinf(shape)) return certain_tail(0, lower_tail, log_p);
  return from_log_scale(incomplete_gamma(shape, z, lower_tail).log_area, log_p);
}

double r_qgamma(double p, double shape, double scale, int lower_tail, int log_p) {
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  if (shape < 0 || scale <= 0) return NAN;
  if (shape == 0) return 0;
  return scale * (isinf(shape) ? shape : gamma_quantile(shape, smaller_tail(p, lower_tail, log_p)));
}
