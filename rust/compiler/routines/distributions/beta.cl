// With a shape of 0 or Inf, all the mass lies at this point or, if both are 0, half at either end.
double collapsed_beta_point(double a, double b) {
  return a == b ? 0.5 : a < b ? 0.0 : 1.0;
}

int is_collapsed_beta(double a, double b) {
  return a == 0 || b == 0 || isinf(a) || isinf(b);
}

double r_dbeta(double x, double a, double b, int log_scale) {
  if (a < 0 || b < 0) return NAN;
  if (x < 0 || x > 1) return zero_or_one(0, log_scale);
  if (!is_plain(a) || !is_plain(b) || (x > 0 && x < 1e-300)) return LEFT_TO_R;
  if (a == 0 && b == 0) return point_mass_density(x == 0 || x == 1, log_scale);
  if (is_collapsed_beta(a, b)) return point_mass_density(x == collapsed_beta_point(a, b), log_scale);
  unit_split split = split_at(x);
  if (fmin(a, b) <= 2) return from_log_scale(log_split_powers(a - 1, b - 1, split) - log_beta(a, b), log_scale);
  double log_density = log_beta_term(a - 1, b - 1, split) + log((a + b - 1) / (a - 1) * ((a + b - 2) / (b - 1)));
  return density_or_r(log_density, beta_roundings(a - 1, b - 1, split), log_scale);
}

#define BETA_UNDERFLOW -500.0

int is_beta_shape(double a) {
  return a > 1e-15 && a < 1e12;
}

// Whether R's search for a quantile of the beta distribution is sure to end well.
int is_within_beta_search(double a, double b, tail_target target) {
  return fmin(a, b) >= 0.02 && fmax(a, b) < 1e10 && target.log_area > (fmax(a, b) < 1e5 ? -200 : -40);
}

// A tail of the beta distribution, at any split and for any a, b >= 0.
double beta_probability(unit_split split, double a, double b, int lower_tail, int log_p) {
  if (split.x <= 0 || split.y <= 0) return certain_tail(split.x > 0, lower_tail, log_p);
  if (!is_beta_shape(a) || !is_beta_shape(b) || fmin(split.x, split.y) < 1e-300) return LEFT_TO_R;
  if (a == b && split.x == split.y) return log_p ? -M_LN2 : 0.5;
  double log_area = incomplete_beta(a, b, split, lower_tail).log_area;
  // With one small shape, R's factors underflow long before their product does.
  int is_far = log_p ? log_area < BETA_UNDERFLOW || log_area > -exp(BETA_UNDERFLOW)
                     : log_area < BETA_UNDERFLOW && log_area > -1000;
  return is_far && fmin(a, b) < 41 && fmax(a, b) > 100 ? LEFT_TO_R : from_log_scale(log_area, log_p);
}

double r_pbeta(double q, double a, double b, int lower_tail, int log_p) {
  if (a < 0 || b < 0) return NAN;
  return is_collapsed_beta(a, b) ? LEFT_TO_R : beta_probability(split_at(q), a, b, lower_tail, log_p);
}

double r_qbeta(double p, double a, double b, int lower_tail, int log_p) {
  if (a < 0 || b < 0) return NAN;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, 1);
  if (a == 0 && b > 0) return 0;
  if (b == 0 && a > 0) return 1;
  tail_target target = smaller_tail(p, lower_tail, log_p);
  if (!is_within_beta_search(a, b, target)) return LEFT_TO_R;
  if (a == b && p == (log_p ? -M_LN2 : 0.5)) return 0.5;
  double odds = beta_quantile_odds(a, b, target);
  return odds > 1e13 ? LEFT_TO_R : quantile_or_r(split_in_ratio(odds, 1).x);
}

double r_df(double x, double df1, double df2, int log_scale) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x < 0) return zero_or_one(0, log_scale);
  if (x == 0) return df1 == 2 ? zero_or_one(1, log_scale) : point_mass_density(df1 < 2, log_scale);
  if (isinf(df1) && isinf(df2)) return point_mass_density(x == 1, log_scale);
  // R's limit is NaN for few degrees of freedom.
  if (isinf(x) && df1 >= 2 && df2 >= 2 && is_moderate(df1 + df2)) return zero_or_one(0, log_scale);
  if (!is_moderate(x) || !is_plain(df1) || !is_plain(df2)) return LEFT_TO_R;
  if (isfinite(df1 + df2) && df1 + df2 > 1e14) return LEFT_TO_R;
  double a = 0.5 * df1, b = 0.5 * df2, finite = fmin(a, b);
  if (isinf(a + b)) {
    double log_term = log_poisson_term(finite, isinf(a) ? b / x : a * x) + log(finite);
    return density_or_r(log_term - log(x), 4 * finite, log_scale);
  }
  unit_split split = split_in_ratio(a * x, b);
  return density_or_r(log_beta_term(a, b, split) - log(x), beta_roundings(a, b, split) + 2 / finite, log_scale);
}

double r_pf(double q, double df1, double df2, int lower_tail, int log_p) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (q <= 0 || isinf(q)) return certain_tail(q > 0, lower_tail, log_p);
  if (isinf(df1) && isinf(df2)) return q == 1 ? (log_p ? -M_LN2 : 0.5) : certain_tail(q > 1, lower_tail, log_p);
  if (!is_moderate(q) || !is_plain(df1) || !is_plain(df2)) return LEFT_TO_R;
  if (isinf(df2)) return r_pgamma(q * df1, 0.5 * df1, 2, lower_tail, log_p);
  if (isinf(df1)) return r_pgamma(df2 / q, 0.5 * df2, 2, !lower_tail, log_p);
  return beta_probability(split_in_ratio(df1 * q, df2), 0.5 * df1, 0.5 * df2, lower_tail, log_p);
}

// R's qf takes more degrees of freedom than this for infinitely many.
#define F_QUANTILE_INFINITE_DF 4e5

double r_qf(double p, double df1, double df2, int lower_tail, int log_p) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  if (isinf(df1) && isinf(df2)) return 1;
  double a = 0.5 * df1, b = 0.5 * df2;
  tail_target target = smaller_tail(p, lower_tail, log_p);
  if (fmax(df1, df2) > F_QUANTILE_INFINITE_DF) {
    double finite = fmin(a, b), x = r_qgamma(p, finite, 1, (a <= b) == !!lower_tail, log_p);
    return isnan(x) ? x : a <= b ? x / a : b / x;
  }
  if (!is_within_beta_search(a, b, target)) return LEFT_TO_R;
  // R takes 1 from the odds plus 1.
  double odds = beta_quantile_odds(a, b, target);
  return odds * R_ERROR_LIMIT < DBL_EPSILON ? LEFT_TO_R : quantile_or_r(odds * (b / a));
}
