// log(1 - exp(x)) for x <= 0, accurate at both ends.
__attribute__((noinline)) double log_complement(double x) {
  return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x));
}

// A probability or density that is exactly 0 or 1, on the scale asked for.
double zero_or_one(int is_one, int log_scale) {
  return log_scale ? (is_one ? 0.0 : -INFINITY) : (is_one ? 1.0 : 0.0);
}

// A tail at a point that has all of the mass at or below it, or none.
double certain_tail(int all_below, int lower_tail, int log_p) {
  return zero_or_one(!all_below == !lower_tail, log_p);
}

// The density of a distribution that has collapsed onto one point.
double point_mass_density(int at_point, int log_scale) {
  return at_point ? INFINITY : zero_or_one(0, log_scale);
}

double from_log_scale(double log_value, int log_scale) {
  return log_scale ? log_value : exp(log_value);
}

int is_probability(double p, int log_p) {
  return log_p ? p <= 0 : p >= 0 && p <= 1;
}

int is_inner_probability(double p, int log_p) {
  return log_p ? p < 0 && p > -INFINITY : p > 0 && p < 1;
}

// The quantile for a p that is not strictly between 0 and 1: an end of the support, or NaN.
double quantile_at_edge(double p, int lower_tail, int log_p, double lowest, double highest) {
  if (p == certain_tail(0, lower_tail, log_p)) return lowest;
  return p == certain_tail(1, lower_tail, log_p) ? highest : NAN;
}

// The probability that p stands for or, unless `same_tail`, its complement.
double plain_probability(double p, int same_tail, int log_p) {
  if (log_p) return same_tail ? exp(p) : -expm1(p);
  return same_tail ? p : 1 - p;
}

// The logarithm of plain_probability().
double log_probability(double p, int same_tail, int log_p) {
  if (log_p) return same_tail ? p : log_complement(p);
  return same_tail ? log(p) : log1p(-p);
}

int exceeds_half(double p, int log_p) {
  return p > (log_p ? -M_LN2 : 0.5);
}
