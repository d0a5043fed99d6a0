// What Stirling's formula leaves out of lbeta(a, b), for a and b from STIRLING_FROM up.
double beta_stirling_error(double a, double b) {
  return stirling_error(a) + stirling_error(b) - stirling_error(a + b);
}

// lbeta(a, b) for finite a, b > 0.
__attribute__((noinline)) double log_beta(double a, double b) {
  double small = fmin(a, b), large = fmax(a, b);
  if (large < STIRLING_FROM) return log_gamma(small) + (log_gamma(large) - log_gamma(a + b));
  if (small < STIRLING_FROM) return log_gamma(small) - log_gamma_increase(large, small);
  double share = small / (a + b);
  return (small - 0.5) * log(share) + large * log1p(-share) - 0.5 * log(large) + LOG_SQRT_TWO_PI +
         beta_stirling_error(a, b);
}

double r_lbeta(double a, double b) {
  if (a < 0 || b < 0) return NAN;
  if (a == 0 || b == 0) return INFINITY;
  if (isinf(a) || isinf(b)) return -INFINITY;
  return fmin(a, b) < 1e-300 || fmax(a, b) > 1e300 ? LEFT_TO_R : log_beta(a, b);
}

double r_beta(double a, double b) {
  if (!is_plain(a) || !is_plain(b)) return LEFT_TO_R;
  if (a > 0 && b > 0 && a + b <= 50) return positive_gamma(a) / positive_gamma(a + b) * positive_gamma(b);
  return exp(r_lbeta(a, b));
}

// R takes a count that is this near to a whole number for that number.
int is_near_whole(double x) {
  return !(fabs(x - rint(x)) > 1e-7 * fmax(1.0, fabs(x)));
}

// Where some versions of R do, and others do not.
int is_whole_in_doubt(double x) {
  return is_near_whole(x) && fabs(x - rint(x)) > 1e-13 * fabs(x);
}

// log |choose(n, k)| for n >= 0 and whole k >= 1.
__attribute__((noinline)) double log_choose(double n, double k) {
  if (n > k - 1) return -log1p(n) - r_lbeta(n - k + 1, k + 1);
  return log(fabs(reflection_sine(n)) / M_PI) + r_lbeta(n + 1, k - n);
}

// R rounds n - k, and so loses the digits of a fraction n that is small beside k.
int is_blurred_choice(double n, double k) {
  if (!is_plain(n) || isinf(n) || k > 1e15) return 1;
  return k > 1 && n != rint(n) && n < k && fabs(n - rint(n)) < 1e-5 * (k + fabs(n));
}

double r_lchoose(double n, double k) {
  k = rint(k);
  if (is_blurred_choice(n, k) || is_whole_in_doubt(n)) return LEFT_TO_R;
  if (k <= 0) return k == 0 ? 0.0 : -INFINITY;
  if (k == 1) return log(fabs(n));
  if (n < 0) n = k - n - 1;
  if (is_near_whole(n)) {
    n = rint(n);
    if (n < k) return -INFINITY;
    if (n - k < 2) return n == k ? 0.0 : log(n);
  }
  return log_choose(n, k);
}

// Every result that a double holds exactly has fewer factors than this.
#define CHOOSE_PRODUCT_BELOW 30

double r_choose(double n, double k) {
  k = rint(k);
  if ((k >= CHOOSE_PRODUCT_BELOW && is_blurred_choice(n, k)) || is_whole_in_doubt(n)) return LEFT_TO_R;
  double sign = 1, odd_sign = 0.5 * k == floor(0.5 * k) ? 1 : -1;
  if (n < 0 && k >= CHOOSE_PRODUCT_BELOW) {
    n = k - n - 1;
    sign = odd_sign;
  }
  int is_whole = is_near_whole(n);
  if (is_whole && n >= 0 && n - k < k) k = rint(n - k);
  if (k < 0) return 0;
  double value = 1;
  if (k < CHOOSE_PRODUCT_BELOW) {
    for (int i = 1; i <= (int)k; i++) value *= (n - i + 1) / i;
  } else {
    value = exp(log_choose(is_whole ? rint(n) : n, k));
    if (n < k - 1) sign *= reflection_sine(n) > 0 ? -odd_sign : odd_sign;
  }
  return sign * (is_whole ? rint(value) : value);
}
