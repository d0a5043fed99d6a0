// From here up, the asymptotic series below are good to the last bit.
#define STIRLING_FROM 10.0

// B(2n) / (2n (2n - 1)), where B are the Bernoulli numbers.
__constant double STIRLING_SERIES[8] = {
  1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360, 1.0 / 156, -3617.0 / 122400};

// B(2n) / 2n.
__constant double DIGAMMA_SERIES[8] = {
  1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240, 1.0 / 132, -691.0 / 32760, 1.0 / 12, -3617.0 / 8160};

// B(2n).
__constant double TRIGAMMA_SERIES[8] = {
  1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6, -3617.0 / 510};

// The polynomial through lgamma(2 + t) / t at 18 Chebyshev points of [-1/2, 1/2]; it is within 5e-18.
__constant double LOG_GAMMA_NEAR_TWO[18] = {
  0.42278433509846713, 0.3224670334241132, -0.06735230105319563, 0.02058080842778338, -0.007385551028935545,
  0.002890510330865901, -0.0011927539009983087, 0.0005096695196526673, -0.00022315497746292723,
  9.945761692157133e-05, -4.4923727564247656e-05, 2.050601970174762e-05, -9.45628851510172e-06,
  4.3828545383846665e-06, -1.9743106888421067e-06, 9.242852225162277e-07, -5.811277768921246e-07,
  2.7475390051909663e-07};

// lgamma(x) less Stirling's formula, for x >= STIRLING_FROM.
double stirling_error(double x) {
  double inverse = 1 / x;
  return inverse * fused_polynomial(inverse * inverse, STIRLING_SERIES, 8);
}

// lgamma(2 + t) for |t| <= 1/2.
double log_gamma_near_two(double t) {
  return t * fused_polynomial(t, LOG_GAMMA_NEAR_TWO, 18);
}

// gamma(x) / gamma(2 + t) for 1/2 < x <= 50, where t = x - rint(x).
double gamma_recurrence(double x) {
  double whole = rint(x), product = 1;
  if (whole < 2) return 1 / x;
  for (int i = 2; i < (int)whole; i++) product *= (x - whole) + i;
  return product;
}

// lgamma(x) for x >= 0. Devices' own are slow, and up to 2e-12 off.
__attribute__((noinline)) double log_gamma(double x) {
  if (x >= STIRLING_FROM) return (x - 0.5) * (log(x) - 1) + (LOG_SQRT_TWO_PI - 0.5) + stirling_error(x);
  double log_rest = log(x <= 0.5 ? x * (1 + x) : x < 1.5 ? x : gamma_recurrence(x));
  return log_gamma_near_two(x - rint(x)) + (x < 1.5 ? -log_rest : log_rest);
}

// gamma(x) for x > 0.
__attribute__((noinline)) double positive_gamma(double x) {
  if (x <= 50) return exp(log_gamma_near_two(x - rint(x))) * (x <= 0.5 ? 1 / (x * (1 + x)) : gamma_recurrence(x));
  if (x > 172) return INFINITY;
  wide_double exponent = wide_multiply(wide_of(x - 0.5, 0), wide_log(x));
  return wide_exp(wide_add(exponent, wide_sum(-x, LOG_SQRT_TWO_PI + stirling_error(x))));
}

// lgamma(x + step) - lgamma(x), for x > 0 and 0 <= step <= STIRLING_FROM. It keeps its digits as the step shrinks.
__attribute__((noinline)) double log_gamma_increase(double x, double step) {
  double growth = 0;
  for (int i = 0; i < STIRLING_FROM && x < STIRLING_FROM; i++, x += 1) growth += step / x * (1 + growth);
  // Horner's rule on the divided difference of the Stirling series, in u = 1 / x and v = 1 / (x + step).
  double u = 1 / x, v = 1 / (x + step), value = 0, slope = 0;
  for (int i = 7; i >= 0; i--) {
    slope = slope * v * v + value;
    value = value * u * u + STIRLING_SERIES[i];
  }
  double error_change = -step * u * v * (value + v * (u + v) * slope);
  return (x - 0.5) * log1p(step * u) + step * (log(x + step) - 1) + error_change - log1p(growth);
}

// sin(pi x), which keeps its digits next to whole x. By Taylor's series it has the same bits on every device.
double reflection_sine(double x) {
  double whole = rint(x), angle = M_PI * (x - whole), sine = 1;
  for (int n = 22; n > 0; n -= 2) sine = fma(-angle * angle / (n * (n + 1)), sine, 1.0);
  sine *= angle;
  return 0.5 * whole == floor(0.5 * whole) ? sine : -sine;
}

int is_gamma_pole(double x) {
  return x <= 0 && x == floor(x);
}

// R's reflection multiplies x by pi before it reduces it. It also warns next to a pole.
int is_next_to_gamma_pole(double x) {
  return x < 1e-100 && fabs(x - rint(x)) < fmax(-1e-5 * x, 1e-100) && x != floor(x);
}

double r_gamma(double x) {
  if (is_gamma_pole(x)) return NAN;
  if (is_next_to_gamma_pole(x) || x < -170) return LEFT_TO_R;
  double value = positive_gamma(fabs(x));
  return x > 0 ? value : -M_PI / reflection_sine(x) / (x * value);
}

double r_lgamma(double x) {
  if (is_gamma_pole(x) || isinf(x)) return INFINITY;
  if (x < 1e-300 && is_next_to_gamma_pole(x)) return LEFT_TO_R;
  double value = log_gamma(fabs(x));
  return x > 0 ? value : -log(fabs(reflection_sine(x)) / M_PI) - log(-x) - value;
}

double r_digamma(double x) {
  if (is_gamma_pole(x)) return NAN;
  if (is_next_to_gamma_pole(x)) return LEFT_TO_R;
  double shift = 0;
  if (x < 0) {
    shift = M_PI / tan(M_PI * (x - rint(x)));
    x = 1 - x;
  }
  for (int i = 0; i < STIRLING_FROM && x < STIRLING_FROM; i++, x += 1) shift += 1 / x;
  double inverse = 1 / x, square = inverse * inverse;
  return log(x) - 0.5 * inverse - square * fused_polynomial(square, DIGAMMA_SERIES, 8) - shift;
}

double r_trigamma(double x) {
  if (is_gamma_pole(x)) return INFINITY;
  if (is_next_to_gamma_pole(x)) return LEFT_TO_R;
  double y = x < 0 ? 1 - x : x, shift = 0;
  for (int i = 0; i < STIRLING_FROM && y < STIRLING_FROM; i++, y += 1) shift += 1 / (y * y);
  double inverse = 1 / y, square = inverse * inverse;
  double value = shift + inverse * (1 + 0.5 * inverse + square * fused_polynomial(square, TRIGAMMA_SERIES, 8));
  if (x > 0) return value;
  double cosecant = M_PI / reflection_sine(x);
  return cosecant * cosecant - value;
}
