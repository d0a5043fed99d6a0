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
  if (a == 0 && b == 0) return point_mass_density(x == 0 || x == 1, log_scale);
  if (is_collapsed_beta(a, b)) return point_mass_density(x == collapsed_beta_point(a, b), log_scale);
  unit_split split = split_at(x);
  if (fmin(a, b) <= 2) return from_log_scale(log_split_powers(a - 1, b - 1, split) - log_beta(a, b), log_scale);
  return from_log_scale(log_beta_term(a - 1, b - 1, split) + log((a + b - 1) / (a - 1) * ((a + b - 2) / (b - 1))),
                        log_scale);
}

// A tail of the beta distribution, at any split and for any a, b >= 0.
double beta_probability(unit_split split, double a, double b, int lower_tail, int log_p) {
  if (split.x <= 0 || split.y <= 0) return certain_tail(split.x > 0, lower_tail, log_p);
  if ((a == 0 && b == 0) || (a == b && split.x == split.y && !isinf(a))) return log_p ? -M_LN2 : 0.5;
  if (is_collapsed_beta(a, b)) return certain_tail(a == b ? split.x >= 0.5 : a < b, lower_tail, log_p);
  return from_log_scale(incomplete_beta(a, b, split, lower_tail).log_area, log_p);
}

double r_pbeta(double q, double a, double b, int lower_tail, int log_p) {
  return a < 0 || b < 0 ? NAN : beta_probability(split_at(q), a, b, lower_tail, log_p);
}

double r_qbeta(double p, double a, double b, int lower_tail, int log_p) {
  if (a < 0 || b < 0) return NAN;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, 1);
  if (a == b && p == (log_p ? -M_LN2 : 0.5)) return 0.5;
  if (a == 0 && b == 0) return exceeds_half(p, log_p);
  if (is_collapsed_beta(a, b)) return collapsed_beta_point(a, b);
  return split_in_ratio(beta_quantile_odds(a, b, smaller_tail(p, lower_tail, log_p)), 1).x;
}

double r_df(double x, double df1, double df2, int log_scale) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (x < 0) return zero_or_one(0, log_scale);
  if (x == 0) return df1 == 2 ? zero_or_one(1, log_scale) : point_mass_density(df1 < 2, log_scale);
  if (isinf(df1) && isinf(df2)) return point_mass_density(x == 1, log_scale);
  if (isinf(x)) return zero_or_one(0, log_scale);
  double a = 0.5 * df1, b = 0.5 * df2, finite = fmin(a, b);
  double log_term = isinf(a + b) ? log_poisson_term(finite, isinf(a) ? b / x : a * x) + log(finite)
                                 : log_beta_term(a, b, split_in_ratio(a * x, b));
  return from_log_scale(log_term - log(x), log_scale);
}

double r_pf(double q, double df1, double df2, int lower_tail, int log_p) {
  if (df1 <= 0 || df2 <= 0) return NAN;
  if (q <= 0 || isinf(q)) return certain_tail(q > 0, lower_tail, log_p);
  if (isinf(df1) && isinf(df2)) return q == 1 ? (log_p ? -M_LN2 : 0.5) : certain_tail(q > 1, lower_tail, log_p);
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
  if (fmax(df1, df2) <= F_QUANTILE_INFINITE_DF) return beta_quantile_odds(a, b, target) * (b / a);
  if (a <= b) return gamma_quantile(a, target) / a;
  target.lower_tail = !target.lower_tail;
  return b / gamma_quantile(b, target);
}
