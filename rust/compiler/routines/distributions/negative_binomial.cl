// The routines ending in _mu take the mean instead of the probability of a success. Both lead to a unit_split,
// which keeps the digits of 1 - prob when the size is far above the mean.
double negative_binomial_density(double x, double size, unit_split prob, int log_scale) {
  double count = rint(x);
  if (!is_moderate(size) || is_whole_in_doubt(x) || (x > 1e15 && isfinite(x))) return LEFT_TO_R;
  if (prob.x < 1e-300 || (prob.y > 0 && prob.y < 1e-300)) return LEFT_TO_R;
  if (!is_count(x)) return zero_or_one(0, log_scale);
  if (prob.y == 0) return zero_or_one(count == 0, log_scale);
  if (count == 0) return from_log_scale(log_split_powers(size, 0, prob), log_scale);
  return density_or_r(log_beta_term(size, count, prob) - log(count), binomial_roundings(size, count, prob), log_scale);
}

double negative_binomial_tail(double q, double size, unit_split prob, int lower_tail, int log_p) {
  if (q < 0 || size == 0 || isinf(q)) return certain_tail(q >= 0, lower_tail, log_p);
  return beta_probability(prob, size, count_at_most(q) + 1, lower_tail, log_p);
}

double negative_binomial_quantile(double p, double size, unit_split prob, int lower_tail, int log_p) {
  if (size == 0 || prob.y == 0) return 0;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  double mean = size * prob.y / prob.x;
  if (!(mean < 1e7) || size < 0.01 || size > 1e10) return LEFT_TO_R;
  count_search search = count_search_start(p, lower_tail, log_p, mean, sqrt(size * prob.y) / prob.x, 0, INFINITY);
  for (int turn = 0; turn < COUNT_SEARCH_TURNS; turn++) {
    tail_area tail = incomplete_beta(size, search.probe + 1, prob, search.target.lower_tail);
    if (count_search_advance(&search, tail.log_area)) break;
  }
  return search.reached;
}

double r_dnbinom(double x, double size, double prob, int log_scale) {
  if (size < 0 || prob <= 0 || prob > 1) return NAN;
  return negative_binomial_density(x, size, split_at(prob), log_scale);
}

double r_pnbinom(double q, double size, double prob, int lower_tail, int log_p) {
  if (size < 0 || isinf(size) || prob <= 0 || prob > 1) return NAN;
  return negative_binomial_tail(q, size, split_at(prob), lower_tail, log_p);
}

double r_qnbinom(double p, double size, double prob, int lower_tail, int log_p) {
  if (size == 0 && prob == 0) return 0;
  if (size < 0 || prob <= 0 || prob > 1) return NAN;
  return negative_binomial_quantile(p, size, split_at(prob), lower_tail, log_p);
}

double r_dnbinom_mu(double x, double size, double mu, int log_scale) {
  if (size < 0 || mu < 0) return NAN;
  if (isinf(size)) return r_dpois(x, mu, log_scale);
  // For a count that is tiny beside the size, R takes the mean to be so too.
  if (!is_plain(mu) || (size > 1e10 && fmax(mu, x) > fmin(1e-10 * size, 1e4))) return LEFT_TO_R;
  return negative_binomial_density(x, size, split_in_ratio(size, mu), log_scale);
}

double r_pnbinom_mu(double q, double size, double mu, int lower_tail, int log_p) {
  if (size < 0 || mu < 0 || isinf(mu)) return NAN;
  if (isinf(size)) return r_ppois(q, mu, lower_tail, log_p);
  return negative_binomial_tail(q, size, split_in_ratio(size, mu), lower_tail, log_p);
}

double r_qnbinom_mu(double p, double size, double mu, int lower_tail, int log_p) {
  if (size == INFINITY) return r_qpois(p, mu, lower_tail, log_p);
  if (size == 0 || mu == 0) return 0;
  if (size < 0 || mu < 0) return NAN;
  if (!is_moderate(size) || !is_moderate(mu)) return LEFT_TO_R;
  return negative_binomial_quantile(p, size, split_in_ratio(size, mu), lower_tail, log_p);
}
