// A tail of a distribution whose upper tail is exp(-hazard).
double tail_from_hazard(double hazard, int lower_tail, int log_p) {
  if (!lower_tail) return from_log_scale(-hazard, log_p);
  return log_p ? log_complement(-hazard) : -expm1(-hazard);
}

double r_dexp(double x, double scale, int log_scale) {
  if (scale <= 0) return NAN;
  if (x < 0) return zero_or_one(0, log_scale);
  return log_scale ? -x / scale - log(scale) : exp(-x / scale) / scale;
}

double r_pexp(double q, double scale, int lower_tail, int log_p) {
  if (scale < 0) return NAN;
  return q <= 0 ? certain_tail(0, lower_tail, log_p) : tail_from_hazard(q / scale, lower_tail, log_p);
}

double r_qexp(double p, double scale, int lower_tail, int log_p) {
  if (scale < 0 || !is_probability(p, log_p)) return NAN;
  return p == certain_tail(0, lower_tail, log_p) ? 0.0 : -scale * log_probability(p, !lower_tail, log_p);
}

double r_dweibull(double x, double shape, double scale, int log_scale) {
  if (shape <= 0 || scale <= 0) return NAN;
  if (x < 0 || isinf(x) || (x == 0 && shape < 1)) return point_mass_density(x == 0, log_scale);
  double z = x / scale, power = r_power(z, shape - 1), hazard = power * z;
  return log_scale ? log(shape * power / scale) - hazard : shape * power * exp(-hazard) / scale;
}

double r_pweibull(double q, double shape, double scale, int lower_tail, int log_p) {
  if (shape <= 0 || scale <= 0) return NAN;
  return q <= 0 ? certain_tail(0, lower_tail, log_p) : tail_from_hazard(r_power(q / scale, shape), lower_tail, log_p);
}

double r_qweibull(double p, double shape, double scale, int lower_tail, int log_p) {
  if (shape <= 0 || scale <= 0) return NAN;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  return scale * r_power(-log_probability(p, !lower_tail, log_p), 1 / shape);
}

double r_dlogis(double x, double location, double scale, int log_scale) {
  if (scale <= 0) return NAN;
  double distance = fabs((x - location) / scale), odds = exp(-distance), divisor = scale * (1 + odds) * (1 + odds);
  return log_scale ? -(distance + log(divisor)) : odds / divisor;
}

double r_plogis(double q, double location, double scale, int lower_tail, int log_p) {
  if (scale <= 0) return NAN;
  double z = (lower_tail ? q - location : location - q) / scale;
  return log_p ? fmin(z, 0.0) - log1p(exp(-fabs(z))) : 1 / (1 + exp(-z));
}

double r_qlogis(double p, double location, double scale, int lower_tail, int log_p) {
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, -INFINITY, INFINITY);
  if (scale < 0) return NAN;
  if (scale == 0) return location;
  if (log_p) return location + (lower_tail ? scale : -scale) * (p - log_complement(p));
  return location + scale * log(lower_tail ? p / (1 - p) : (1 - p) / p);
}

double r_dcauchy(double x, double location, double scale, int log_scale) {
  if (scale <= 0) return NAN;
  double z = (x - location) / scale, divisor = M_PI * scale * (1 + z * z);
  return log_scale ? -log(divisor) : 1 / divisor;
}

double r_pcauchy(double q, double location, double scale, int lower_tail, int log_p) {
  if (scale <= 0) return NAN;
  double z = (lower_tail ? q - location : location - q) / scale, smaller = atan(1 / fabs(z)) / M_PI;
  if (z <= 0) return log_p ? log(smaller) : smaller;
  return log_p ? log1p(-smaller) : 1 - smaller;
}

double r_qcauchy(double p, double location, double scale, int lower_tail, int log_p) {
  if (scale < 0 || isinf(scale) || !is_probability(p, log_p)) return NAN;
  if (scale == 0) return location;
  int same_tail = !exceeds_half(p, log_p);
  double smaller = fabs(plain_probability(p, same_tail, log_p));
  if (smaller == 0.5) return location;
  if (log_p && (0.5 - smaller) * R_ERROR_LIMIT < DBL_EPSILON) return LEFT_TO_R;
  return location + (same_tail == !!lower_tail ? -scale : scale) / r_tanpi(smaller);
}

double r_dunif(double x, double lowest, double highest, int log_scale) {
  if (highest <= lowest) return NAN;
  if (x < lowest || x > highest) return zero_or_one(0, log_scale);
  return log_scale ? -log(highest - lowest) : 1 / (highest - lowest);
}

double r_punif(double q, double lowest, double highest, int lower_tail, int log_p) {
  if (highest < lowest || isinf(lowest) || isinf(highest)) return NAN;
  if (q >= highest || q <= lowest) return certain_tail(q >= highest, lower_tail, log_p);
  double area = (lower_tail ? q - lowest : highest - q) / (highest - lowest);
  return log_p ? log(area) : area;
}

double r_qunif(double p, double lowest, double highest, int lower_tail, int log_p) {
  if (highest < lowest || isinf(lowest) || isinf(highest) || !is_probability(p, log_p)) return NAN;
  return lowest + (log_p || lower_tail ? plain_probability(p, lower_tail, log_p) : 0.5 - p + 0.5) * (highest - lowest);
}
