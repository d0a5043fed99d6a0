// Where R loses digits, warns of that, or has ways of its own with a limit, a routine gives this NA, and R replays the
// item. The regions cover those of R 4.2 and R 4.6, as found by comparing them with the routines at random arguments.
#define LEFT_TO_R as_double(0x7FF80000000007A2L)

// The relative error of R's own beyond which its value is not taken to be the true one.
#define R_ERROR_LIMIT 2e-10

// Whether products and ratios of a few such numbers stay far from the ends of the range.
int is_moderate(double x) {
  return fabs(x) > 1e-100 && fabs(x) < 1e100;
}

// The same, or a limit.
int is_plain(double x) {
  return is_moderate(x) || x == 0 || isinf(x);
}

// A density from its logarithm, which R finds to within `roundings` of its last bit.
double density_or_r(double log_density, double roundings, int log_scale) {
  double error = roundings * (0.5 * DBL_EPSILON);
  if (log_scale) return error > R_ERROR_LIMIT * fmax(1.0, fabs(log_density)) ? LEFT_TO_R : log_density;
  return error > R_ERROR_LIMIT && log_density + error > -750 ? LEFT_TO_R : exp(log_density);
}

// Those roundings for a binomial term. R rounds the share of successes and each count's mean.
double binomial_roundings(double successes, double failures, unit_split split) {
  double trials = successes + failures;
  return trials / fmax(failures, 1e-100) * (failures > 0) + 4 * fabs(beta_shortfall(successes, failures, split));
}

// The same where the counts need not be whole, so that R rounds the failures too.
double beta_roundings(double a, double b, unit_split split) {
  return binomial_roundings(a, b, split) + (a > 1e3 ? a * (2 + fabs(log(b / (a + b) / split.y))) : 0.0);
}

// A quantile, unless it is at an end of the range.
double quantile_or_r(double x) {
  return fabs(x) > 1e-280 && fabs(x) < 1e280 ? x : LEFT_TO_R;
}
