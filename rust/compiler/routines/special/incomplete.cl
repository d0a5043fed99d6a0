// One tail of a gamma or beta distribution. `slope` is |d log_area / d log t|, where t is the gamma's x or the
// beta's odds x / y. Quantile searches steer by it.
typedef struct { double log_area, slope; } tail_area;

tail_area tail_of(double log_area, double slope) {
  tail_area tail = {log_area, slope};
  return tail;
}

// The given tail if `same`, else the other one.
tail_area tail_or_complement(tail_area tail, int same) {
  if (same) return tail;
  double log_area = log_complement(fmin(tail.log_area, 0.0));
  return tail_of(log_area, tail.slope * exp(tail.log_area - log_area));
}

// Lentz's evaluation of b0 + a1 / (b1 + a2 / (b2 + ...)), from the front.
typedef struct { double value, numerator_ratio, denominator_ratio; } continued_fraction;

// Takes in a / b, and says whether the value has settled.
int fraction_extend(continued_fraction *fraction, double a, double b) {
  fraction->numerator_ratio = b + a / fraction->numerator_ratio;
  fraction->denominator_ratio = b + a / fraction->denominator_ratio;
  double change = fraction->numerator_ratio / fraction->denominator_ratio;
  fraction->value *= change;
  return !(fabs(change - 1) > DBL_EPSILON);
}

// Next to the mean, the fractions take up to 14 shape^(1/3) terms. Beyond this shape saddle_point_tail() takes over.
#define SADDLE_POINT_SHAPE 1e8

#define FRACTION_TERMS 10000

// A series in x^n / n! for x <= 1, or in x^n for x <= 1/2, has ended by then.
#define TAIL_SERIES_TERMS 60

// The tail that lies away from the mean, by the Lugannani-Rice formula, with an error of order shape^(-3/2).
// `distance` is from the mean, in standard deviations; `skewness` is positive if that tail is the heavier one.
tail_area saddle_point_tail(double deviance, double distance, double skewness, double deviation) {
  double root = sqrt(2 * deviance);
  double ratio = normal_mills_ratio(root) + (root < 1e-3 ? -skewness / 6 : 1 / distance - 1 / root);
  return tail_of(log(ratio) - deviance - LOG_SQRT_TWO_PI, deviation / ratio);
}

// The lower tail for x < 1. Its logarithm keeps its digits as a goes to 0, and so does the other tail.
tail_area gamma_series_tail(double a, double x) {
  double term = 1, sum = 0;
  for (int n = 1; n < TAIL_SERIES_TERMS && fabs(term) > DBL_EPSILON * fabs(sum); n++) {
    term *= -x / n;
    sum += term / (a + n);
  }
  return tail_of(a * log(x) - log_gamma_increase(1, a) + log1p(a * sum), a * exp(-x) / (1 + a * sum));
}

// The tail that lies away from the mean, by Legendre's continued fraction or its counterpart for the lower tail.
tail_area gamma_fraction_tail(double a, double x) {
  double start = x < a ? a - x : x - a + 1;
  continued_fraction fraction = {start, start, INFINITY};
  for (int n = 1; n < FRACTION_TERMS; n++) {
    if (fraction_extend(&fraction, n * (x < a ? x : a - n), start + (x < a ? n : 2 * n))) break;
  }
  return tail_of(log_poisson_term(a, x) + (log(a) - log(fraction.value)), fraction.value);
}

// A tail of the gamma distribution with shape a, for finite a, x > 0.
__attribute__((noinline)) tail_area incomplete_gamma(double a, double x, int lower_tail) {
  if (x < 1 && a <= 1) return tail_or_complement(gamma_series_tail(a, x), lower_tail);
  double deviation = sqrt(a), distance = fabs(x - a) / deviation;
  tail_area outer = a > SADDLE_POINT_SHAPE && distance < 10
    ? saddle_point_tail(poisson_deviance(a, x, a - x), distance, (x < a ? -2 : 2) / deviation, deviation)
    : gamma_fraction_tail(a, x);
  return tail_or_complement(outer, (x < a) == !!lower_tail);
}

// The lower tail for a <= 1, x <= 1/2 and b x <= 1, with the virtue of gamma_series_tail().
tail_area beta_series_tail(double a, double b, double x) {
  double term = 1, sum = 0;
  for (int n = 1; n < TAIL_SERIES_TERMS && fabs(term) > DBL_EPSILON * fabs(sum); n++) {
    term *= (n - b) * x / n;
    sum += term / (a + n);
  }
  double log_area = a * log(x) + log_gamma_increase(b, a) - log_gamma_increase(1, a) + log1p(a * sum);
  return tail_of(log_area, a * exp(b * log1p(-x)) / (1 + a * sum));
}

// The lower tail at or below the mean, by the continued fraction of DiDonato and Morris.
tail_area beta_fraction_tail(double a, double b, unit_split split, double shortfall) {
  double start = a / (a + 1) * (shortfall + 1);
  continued_fraction fraction = {start, start, INFINITY};
  for (int n = 1; n < FRACTION_TERMS; n++) {
    double inverse = 1 / (a + (2 * n - 1)), shared = n * ((b - n) * split.x);
    double numerator = (a + (n - 1)) * inverse * ((a + b + (n - 1)) * split.x * inverse) * shared;
    double denominator = n + shared * inverse + (a + n) / (a + (2 * n + 1)) * (shortfall + 1 + n * (1 + split.y));
    if (fraction_extend(&fraction, numerator, denominator)) break;
  }
  return tail_of(log_beta_term(a, b, split) - log(fraction.value), fraction.value);
}

// A tail of the beta distribution, for finite a, b > 0.
__attribute__((noinline)) tail_area incomplete_beta(double a, double b, unit_split split, int lower_tail) {
  double shortfall = beta_shortfall(a, b, split);
  int x_smaller = split.x <= split.y;
  int by_series = x_smaller ? a <= 1 && b * split.x <= 1 : b <= 1 && a * split.y <= 1;
  int from_below = by_series ? x_smaller : shortfall >= 0;
  double near = from_below ? a : b, far = from_below ? b : a;
  if (!from_below) split = split_mirrored(split);
  double deviation = sqrt(a / (a + b) * b), distance = fabs(shortfall) / deviation;
  tail_area tail;
  if (by_series) {
    tail = beta_series_tail(near, far, split.x);
  } else if (fmin(a, b) > SADDLE_POINT_SHAPE && distance < 10) {
    double skewness = 2 * (near - far) / (a + b) / deviation;
    tail = saddle_point_tail(binomial_deviance(near, far, split), distance, skewness, deviation);
  } else {
    tail = beta_fraction_tail(near, far, split, fabs(shortfall));
  }
  return tail_or_complement(tail, from_below == !!lower_tail);
}
