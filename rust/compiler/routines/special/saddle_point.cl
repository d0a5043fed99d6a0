// A number x in [0, 1] and y = 1 - x. The smaller one carries the digits.
typedef struct { double x, y; } unit_split;

unit_split split_at(double x) {
  unit_split split = {x, 1 - x};
  return split;
}

// The split with x : y = first : second.
unit_split split_in_ratio(double first, double second) {
  double odds = fmin(first, second) / fmax(first, second), larger = 1 / (1 + odds), smaller = odds / (1 + odds);
  unit_split split = {first < second ? smaller : larger, first < second ? larger : smaller};
  return split;
}

unit_split split_mirrored(unit_split split) {
  unit_split mirrored = {split.y, split.x};
  return mirrored;
}

// log(x^a y^b), with 0^0 = 1.
__attribute__((noinline)) double log_split_powers(double a, double b, unit_split split) {
  int x_smaller = split.x < split.y;
  double smaller = fmin(split.x, split.y), of_smaller = x_smaller ? a : b, of_larger = x_smaller ? b : a;
  return (of_smaller == 0 ? 0.0 : of_smaller * log(smaller)) + of_larger * log1p(-smaller);
}

// a - (a + b) x: positive where x is below the mean of the beta distribution.
double beta_shortfall(double a, double b, unit_split split) {
  wide_double total = wide_sum(a, b);
  if (split.x < split.y) return fma(-total.head, split.x, a) - total.rest * split.x;
  return fma(total.head, split.y, -b) + total.rest * split.y;
}

// count * log(count / mean) - excess, where excess = count - mean is given with all its digits. In Loader's
// saddle-point form, densities are this and Stirling errors, and nothing large cancels.
__attribute__((noinline)) double poisson_deviance(double count, double mean, double excess) {
  double v = 0.5 * excess / (0.5 * count + 0.5 * mean), ratio = count / mean;
  if (fabs(v) > 0.25) return count * (isnormal(ratio) ? log(ratio) : log(count) - log(mean)) - excess;
  double series = 0;
  for (int odd = 27; odd > 1; odd -= 2) series = (series + 2.0 / odd) * (v * v);
  return v * (excess + count * series);
}

double binomial_deviance(double a, double b, unit_split split) {
  double shortfall = beta_shortfall(a, b, split);
  return poisson_deviance(a, (a + b) * split.x, shortfall) + poisson_deviance(b, (a + b) * split.y, -shortfall);
}

// log(mean^count exp(-mean) / gamma(count + 1)), for finite count >= 0 and mean > 0.
__attribute__((noinline)) double log_poisson_term(double count, double mean) {
  if (count < STIRLING_FROM) return count * log(mean) - mean - log_gamma(count + 1);
  return -poisson_deviance(count, mean, count - mean) - stirling_error(count) - 0.5 * log(count) - LOG_SQRT_TWO_PI;
}

// log(x^a y^b / beta(a, b)), for finite a, b > 0.
__attribute__((noinline)) double log_beta_term(double a, double b, unit_split split) {
  if (fmin(a, b) < STIRLING_FROM) return log_split_powers(a, b, split) - log_beta(a, b);
  return 0.5 * log(a / (a + b) * b) - LOG_SQRT_TWO_PI - beta_stirling_error(a, b) - binomial_deviance(a, b, split);
}

// The log probability of so many successes and failures, when a success has the probability x.
__attribute__((noinline)) double log_binomial_term(double successes, double failures, unit_split split) {
  if (successes == 0 || failures == 0) return log_split_powers(successes, failures, split);
  return log_beta_term(successes, failures, split) + log(1 / successes + 1 / failures);
}
