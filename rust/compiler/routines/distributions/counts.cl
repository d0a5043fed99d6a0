// Whether x is a whole number from 0 up, as near as R asks.
int is_count(double x) {
  return x >= 0 && isfinite(x) && is_near_whole(x);
}

// The largest count that does not exceed q, with R's allowance for a q that was rounded down.
double count_at_most(double q) {
  return floor(q + 1e-7);
}

double r_dbinom(double x, double size, double prob, int log_scale) {
  if (is_whole_in_doubt(x) || is_whole_in_doubt(size)) return LEFT_TO_R;
  if (!is_probability(prob, 0) || size < 0 || !is_near_whole(size)) return NAN;
  double successes = rint(x), failures = rint(size) - successes;
  if (!is_count(x) || failures < 0) return zero_or_one(0, log_scale);
  if (prob == 0 || prob == 1) return zero_or_one((prob == 0 ? successes : failures) == 0, log_scale);
  if (size > 1e15 || prob < 1e-300) return LEFT_TO_R;
  unit_split split = split_at(prob);
  double roundings = successes == 0 || failures == 0 ? 0 : binomial_roundings(successes, failures, split);
  return density_or_r(log_binomial_term(successes, failures, split), roundings, log_scale);
}

double r_pbinom(double q, double size, double prob, int lower_tail, int log_p) {
  if (is_whole_in_doubt(size)) return LEFT_TO_R;
  if (!is_probability(prob, 0) || !is_count(size)) return NAN;
  double count = count_at_most(q), rest = rint(size) - count;
  if (q < 0 || rest <= 0) return certain_tail(q >= 0, lower_tail, log_p);
  return beta_probability(split_at(prob), count + 1, rest, !lower_tail, log_p);
}

double r_qbinom(double p, double size, double prob, int lower_tail, int log_p) {
  if (size != rint(size)) return LEFT_TO_R;
  if (!is_probability(prob, 0) || !is_count(size)) return NAN;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, size);
  if (prob == 0 || prob == 1 || size == 0) return prob * size;
  count_search search = count_search_start(p, lower_tail, log_p, size * prob, sqrt(size * prob * (1 - prob)), 0, size);
  for (int turn = 0; turn < COUNT_SEARCH_TURNS; turn++) {
    tail_area tail = incomplete_beta(search.probe + 1, size - search.probe, split_at(prob), !search.target.lower_tail);
    if (count_search_advance(&search, tail.log_area)) break;
  }
  // R 4.2's long strides can end at the size itself.
  return size > 4000 && search.reached > 0.98 * size ? LEFT_TO_R : search.reached;
}

double r_dpois(double x, double lambda, int log_scale) {
  if (lambda < 0) return NAN;
  if (is_whole_in_doubt(x)) return LEFT_TO_R;
  if (!is_count(x) || isinf(lambda)) return zero_or_one(0, log_scale);
  if (lambda == 0) return zero_or_one(rint(x) == 0, log_scale);
  if (lambda < 1e-300 || x > 1e100) return LEFT_TO_R;
  return density_or_r(log_poisson_term(rint(x), lambda), 2 * x, log_scale);
}

double r_ppois(double q, double lambda, int lower_tail, int log_p) {
  if (lambda < 0) return NAN;
  if (q < 0 || isinf(q) || lambda == 0) return certain_tail(q >= 0, lower_tail, log_p);
  return r_pgamma(lambda, count_at_most(q) + 1, 1, !lower_tail, log_p);
}

double r_qpois(double p, double lambda, int lower_tail, int log_p) {
  if (lambda < 0 || isinf(lambda) || !is_probability(p, log_p)) return NAN;
  if (lambda == 0) return 0;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, 0, INFINITY);
  count_search search = count_search_start(p, lower_tail, log_p, lambda, sqrt(lambda), 0, INFINITY);
  for (int turn = 0; turn < COUNT_SEARCH_TURNS; turn++) {
    tail_area tail = incomplete_gamma(search.probe + 1, lambda, !search.target.lower_tail);
    if (count_search_advance(&search, tail.log_area)) break;
  }
  return search.reached;
}

double r_dgeom(double x, double prob, int log_scale) {
  if (prob <= 0 || prob > 1) return NAN;
  if (is_whole_in_doubt(x)) return LEFT_TO_R;
  if (!is_count(x)) return zero_or_one(0, log_scale);
  double log_failures = rint(x) == 0 ? 0.0 : rint(x) * log1p(-prob);
  return log_scale ? log(prob) + log_failures : prob * exp(log_failures);
}

double r_pgeom(double q, double prob, int lower_tail, int log_p) {
  if (prob <= 0 || prob > 1) return NAN;
  if (q < 0) return certain_tail(0, lower_tail, log_p);
  return tail_from_hazard(-log1p(-prob) * (count_at_most(q) + 1), lower_tail, log_p);
}

double r_qgeom(double p, double prob, int lower_tail, int log_p) {
  if (prob <= 0 || prob > 1 || !is_probability(p, log_p)) return NAN;
  if (prob == 1) return 0;
  double count = log_probability(p, !lower_tail, log_p) / log1p(-prob) - 1 - 1e-12;
  return fabs(count - rint(count)) < 8 * DBL_EPSILON * fabs(count + 2) ? LEFT_TO_R : fmax(0.0, ceil(count));
}
