// The log probability of x white balls among `drawn`, for an x within the support. Any success probability would
// do for the three binomial terms; this one puts the divisor at its mode.
__attribute__((noinline)) double log_hypergeometric_term(double x, double white, double black, double drawn) {
  if (fmax(0.0, drawn - black) == fmin(drawn, white)) return 0;
  double left = white + black - drawn;
  unit_split split = split_in_ratio(drawn, left);
  return log_binomial_term(x, white - x, split) + log_binomial_term(drawn - x, black - (drawn - x), split) -
         log_binomial_term(drawn, left, split);
}

// A tail takes at most nine standard deviations' worth of terms. The library refuses urns that could need more.
#define HYPERGEOMETRIC_TERMS 5000000

// The log of a tail, for an x within the support but for its top. Sums the tail that lies away from the mean.
__attribute__((noinline)) double log_hypergeometric_tail(double x, double white, double black, double drawn,
                                                         int lower_tail) {
  int from_below = (x + 0.5) * (white + black) <= drawn * white;
  double count = from_below ? x : drawn - x - 1, own = from_below ? white : black, other = from_below ? black : white;
  double log_area = log_hypergeometric_term(count, own, other, drawn), term = 1, sum = 0;
  for (int i = 0; i < HYPERGEOMETRIC_TERMS && term > 0.1 * DBL_EPSILON * sum; i++, count -= 1) {
    term *= count * (other - drawn + count) / ((own - count + 1) * (drawn - count + 1));
    sum += term;
  }
  log_area += log1p(sum);
  return from_below == !!lower_tail ? log_area : log_complement(log_area);
}

int is_urn(double white, double black, double drawn) {
  return white >= 0 && black >= 0 && isfinite(white + black) && drawn >= 0 && drawn <= white + black;
}

double r_dhyper(double x, double white, double black, double drawn, int log_scale) {
  if (white + black > 1e15 || is_whole_in_doubt(x)) return LEFT_TO_R;
  if (is_whole_in_doubt(white) || is_whole_in_doubt(black) || is_whole_in_doubt(drawn)) return LEFT_TO_R;
  if (!is_count(white) || !is_count(black) || !is_count(drawn) || drawn > white + black) return NAN;
  if (!is_count(x)) return zero_or_one(0, log_scale);
  x = rint(x), white = rint(white), black = rint(black), drawn = rint(drawn);
  if (x < drawn - black || x > fmin(drawn, white)) return zero_or_one(0, log_scale);
  return from_log_scale(log_hypergeometric_term(x, white, black, drawn), log_scale);
}

double r_phyper(double q, double white, double black, double drawn, int lower_tail, int log_p) {
  q = count_at_most(q), white = rint(white), black = rint(black), drawn = rint(drawn);
  if (!is_urn(white, black, drawn)) return NAN;
  if (q < fmax(0.0, drawn - black)) return certain_tail(0, lower_tail, log_p);
  if (q >= fmin(drawn, white)) return certain_tail(1, lower_tail, log_p);
  // R takes the complement of the tail on the mean's lower side, however near to 1 that is.
  double total = white + black, left = total - drawn, least_mean = fmin(drawn, left) * fmin(white, black) / total;
  if (total > 1e15 || total / left * DBL_EPSILON > R_ERROR_LIMIT * fmin(least_mean, 1.0)) return LEFT_TO_R;
  double area = from_log_scale(log_hypergeometric_tail(q, white, black, drawn, lower_tail), log_p);
  return area != 0 && fabs(area) < DBL_MIN ? LEFT_TO_R : area;
}

double r_qhyper(double p, double white, double black, double drawn, int lower_tail, int log_p) {
  white = rint(white), black = rint(black), drawn = rint(drawn);
  if (!is_urn(white, black, drawn) || isinf(p)) return NAN;
  double lowest = fmax(0.0, drawn - black), highest = fmin(drawn, white), total = white + black;
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, lowest, highest);
  if (lowest == highest) return lowest;
  double mean = drawn * white / total, deviation = sqrt(mean * (black / total) * ((total - drawn) / total));
  count_search search = count_search_start(p, lower_tail, log_p, mean, deviation, lowest, highest);
  // R adds up the terms from below, each with the error of a log of factorials, and allows for 1000 roundings.
  double magnified = search.target.lower_tail && lower_tail ? 1 : exp(-search.target.log_area);
  search.blur += (2000 + 20 * total) * DBL_EPSILON * magnified;
  for (int turn = 0; turn < COUNT_SEARCH_TURNS; turn++) {
    double log_area = log_hypergeometric_tail(search.probe, white, black, drawn, search.target.lower_tail);
    if (count_search_advance(&search, log_area)) break;
  }
  return search.reached;
}
