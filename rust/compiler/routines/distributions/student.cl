// Once t^2 / df passes the square of this, the tails follow a power law to the last bit; t^2 may overflow.
#define STUDENT_POWER_LAW_FROM 1e50

// There, log P(|T| > t) is this less df * log(t / sqrt(df)).
double student_power_law_offset(double df) {
  return -log(0.5 * df) - log_beta(0.5 * df, 0.5);
}

double r_dt(double x, double df, int log_scale) {
  if (df <= 0) return NAN;
  if (isinf(df)) return r_dnorm(x, 0, 1, log_scale);
  if (!is_moderate(df)) return LEFT_TO_R;
  double log_spread = fabs(x) > STUDENT_POWER_LAW_FROM * sqrt(df) ? 2 * log(fabs(x)) - log(df) : log1p(x / df * x);
  return from_log_scale(-0.5 * (df + 1) * log_spread - 0.5 * log(df) - log_beta(0.5 * df, 0.5), log_scale);
}

double r_pt(double q, double df, int lower_tail, int log_p) {
  if (df <= 0) return NAN;
  if (isinf(df) || isinf(q) || q == 0) return normal_tail_or_r(q, 0, 1, lower_tail, log_p);
  if (!is_moderate(df)) return LEFT_TO_R;
  double log_both_tails = fabs(q) > STUDENT_POWER_LAW_FROM * sqrt(df)
    ? student_power_law_offset(df) - df * (log(fabs(q)) - 0.5 * log(df))
    : incomplete_beta(0.5, 0.5 * df, split_in_ratio(q / df * q, 1), 0).log_area;
  double smaller = 0.5 * exp(log_both_tails);
  if ((q < 0) == !!lower_tail) return log_p ? log_both_tails - M_LN2 : smaller;
  return log_p ? log1p(-smaller) : 1 - smaller;
}

double r_qt(double p, double df, int lower_tail, int log_p) {
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, -INFINITY, INFINITY);
  if (df <= 0) return NAN;
  // From here on, the t quantile of any area that a double holds rounds to the normal one.
  if (df > 1e20) return r_qnorm(p, 0, 1, lower_tail, log_p);
  int same_tail = !exceeds_half(p, log_p);
  double sign = same_tail == !!lower_tail ? -1 : 1;
  double log_both_tails = log_p && same_tail ? p + M_LN2 : log(2 * plain_probability(p, same_tail, log_p));
  if (df >= 1 && p == (log_p ? -M_LN2 : 0.5)) return 0;
  // R has no relative accuracy about the median, nor in far tails. Below 1 it bisects on the lower tail.
  if (log_both_tails > -1e-5 || log_both_tails < (df < 1 ? -9 : -340) || df < 0.1) return LEFT_TO_R;
  double far_out = exp((student_power_law_offset(df) - log_both_tails) / df);
  if (far_out > STUDENT_POWER_LAW_FROM) return sign * sqrt(df) * far_out;
  return sign * sqrt(df * beta_quantile_odds(0.5, 0.5 * df, smaller_tail(log_both_tails, 0, 1)));
}
