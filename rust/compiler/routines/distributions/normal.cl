// Wichura's algorithm AS 241: eight coefficients of a numerator, then eight of a denominator.
__constant double NORMAL_QUANTILE_CENTRE[16] = {
  3.3871328727963666080, 1.3314166789178437745e2, 1.9715909503065514427e3, 1.3731693765509461125e4,
  4.5921953931549871457e4, 6.7265770927008700853e4, 3.3430575583588128105e4, 2.5090809287301226727e3,
  1.0, 4.2313330701600911252e1, 6.8718700749205790830e2, 5.3941960214247511077e3,
  2.1213794301586595867e4, 3.9307895800092710610e4, 2.8729085735721942674e4, 5.2264952788528545610e3};

__constant double NORMAL_QUANTILE_NEAR_TAIL[16] = {
  1.42343711074968357734, 4.63033784615654529590, 5.76949722146069140550, 3.64784832476320460504,
  1.27045825245236838258, 2.41780725177450611770e-1, 2.27238449892691845833e-2, 7.74545014278341407640e-4,
  1.0, 2.05319162663775882187, 1.67638483018380384940, 6.89767334985100004550e-1,
  1.48103976427480074590e-1, 1.51986665636164571966e-2, 5.47593808499534494600e-4, 1.05075007164441684324e-9};

__constant double NORMAL_QUANTILE_FAR_TAIL[16] = {
  6.65790464350110377720, 5.46378491116411436990, 1.78482653991729133580, 2.96560571828504891230e-1,
  2.65321895265761230930e-2, 1.24266094738807843860e-3, 2.71155556874348757815e-5, 2.01033439929228813265e-7,
  1.0, 5.99832206555887937690e-1, 1.36929880922735805310e-1, 1.48753612908506148525e-2,
  7.86869131145613259100e-4, 1.84631831751005468180e-5, 1.42151175831644588870e-7, 2.04426310338993978564e-15};

// The quantile of 0.5 + offset, for |offset| <= 0.425.
double normal_centre_quantile(double offset) {
  double r = 0.180625 - offset * offset;
  return offset * polynomial_at(r, NORMAL_QUANTILE_CENTRE, 8) / polynomial_at(r, NORMAL_QUANTILE_CENTRE + 8, 8);
}

// The z that has exp(log_area) above it, for areas from 0.075 down to the smallest double.
double normal_tail_quantile(double log_area) {
  double r = sqrt(-log_area);
  __constant double *table = r <= 5 ? NORMAL_QUANTILE_NEAR_TAIL : NORMAL_QUANTILE_FAR_TAIL;
  r -= r <= 5 ? 1.6 : 5.0;
  return polynomial_at(r, table, 8) / polynomial_at(r, table + 8, 8);
}

// The standard normal quantile of a lower tail 0 < p < 1.
double normal_quantile(double p) {
  double offset = p - 0.5;
  if (fabs(offset) <= 0.425) return normal_centre_quantile(offset);
  return copysign(normal_tail_quantile(log(offset < 0 ? p : 1 - p)), offset);
}

// Mills' ratio, the upper tail over the density, for z >= 0. Far out it is Laplace's continued fraction.
__attribute__((noinline)) double normal_mills_ratio(double z) {
  if (z < 10) return SQRT_TWO_PI * normal_tail_ratio(z);
  double fraction = z;
  for (int n = 14; n > 0; n--) fraction = z + n / fraction;
  return 1 / fraction;
}

// The logarithm of the area above z.
__attribute__((noinline)) double normal_log_upper_tail(double z) {
  if (z > 10) return log(normal_mills_ratio(z)) - 0.5 * z * z - LOG_SQRT_TWO_PI;
  double smaller = normal_upper_tail(fabs(z));
  return z > 0 ? log(smaller) : log1p(-smaller);
}

// The standard normal quantile of a lower tail exp(log_area), strictly between 0 and 1. Next to the median the last
// bit of exp() shows, and beyond the range of AS 241 versions of R differ.
__attribute__((noinline)) double normal_quantile_of_log(double log_area) {
  double offset = exp(log_area) - 0.5;
  if (log_area < -729 || (offset != 0 && fabs(offset) * R_ERROR_LIMIT < DBL_EPSILON)) return LEFT_TO_R;
  if (fabs(offset) <= 0.425) return normal_centre_quantile(offset);
  return copysign(normal_tail_quantile(offset < 0 ? log_area : log(-expm1(log_area))), offset);
}

double r_dnorm(double x, double mean, double sd, int log_scale) {
  if (sd < 0) return NAN;
  if (isinf(sd)) return zero_or_one(0, log_scale);
  if (isinf(x) && x == mean) return NAN;
  if (sd == 0) return point_mass_density(x == mean, log_scale);
  double z = (x - mean) / sd;
  if (log_scale) return -(LOG_SQRT_TWO_PI + 0.5 * z * z + log(sd));
  if (fabs(z) > (sd < DBL_MIN ? 5 : NORMAL_SUBNORMAL_FROM)) return far_normal_density(fabs(z), sd);
  return (1 / SQRT_TWO_PI) * exp(-0.5 * z * z) / sd;
}

__attribute__((noinline)) double any_normal_tail(double q, double mean, double sd, int lower_tail, int log_p) {
  double z = (q - mean) / sd;
  if (sd <= 0 || isinf(sd)) {
    if (sd < 0 || (isinf(q) && q == mean)) return NAN;
    if (sd == 0 || isnan(z)) z = q < mean ? -INFINITY : INFINITY;
  }
  if (lower_tail) z = -z;
  if (log_p && !(z < -NORMAL_SUBNORMAL_FROM)) return normal_log_upper_tail(z);
  if (log_p) return -far_normal_tail(-z);
  return z >= NORMAL_TAIL_UP_TO ? 0.0 : z > NORMAL_SUBNORMAL_FROM ? far_normal_tail(z) : normal_upper_tail(z);
}

// One test of its bits shows that |z| is from 2^-1022 to 37, and so needs no other.
double r_pnorm(double q, double mean, double sd, int lower_tail, int log_p) {
  double z = (q - mean) / sd;
  int upper_word = (int)(as_long(z) >> 32);
  bool is_moderate = (uint)(upper_word & 0x7FFFFFFF) - 0x00100000u < 0x40328000u;
  if (log_p || !(sd > 0) || !is_moderate) return any_normal_tail(q, mean, sd, lower_tail, log_p);
  double area = normal_smaller_tail(fabs(z));
  return (upper_word < 0) == (lower_tail != 0) ? area : 1.0 - area;
}

// The same, but for subnormal tails, which some versions of R give and others do not.
double normal_tail_or_r(double q, double mean, double sd, int lower_tail, int log_p) {
  double area = r_pnorm(q, mean, sd, lower_tail, log_p);
  return area > 0 && area < 2 * DBL_MIN ? LEFT_TO_R : area;
}

double r_qnorm(double p, double mean, double sd, int lower_tail, int log_p) {
  if (!is_inner_probability(p, log_p)) return quantile_at_edge(p, lower_tail, log_p, -INFINITY, INFINITY);
  if (sd < 0) return NAN;
  if (sd == 0) return mean;
  // About the median, R rounds an upper tail to the lower one.
  if (!log_p && !lower_tail && fabs(p - 0.5) <= 0.425) return mean + sd * normal_centre_quantile((0.5 - p + 0.5) - 0.5);
  double z = log_p ? normal_quantile_of_log(p) : normal_quantile(p);
  return isnan(z) ? z : mean + sd * (lower_tail ? z : -z);
}

double r_dlnorm(double x, double meanlog, double sdlog, int log_scale) {
  if (sdlog < 0 || (x == INFINITY && meanlog == INFINITY)) return NAN;
  if (sdlog == 0) return point_mass_density(log(x) == meanlog, log_scale);
  if (x <= 0) return zero_or_one(0, log_scale);
  double z = (log(x) - meanlog) / sdlog;
  if (log_scale) return -(LOG_SQRT_TWO_PI + 0.5 * z * z + log(x * sdlog));
  return (1 / SQRT_TWO_PI) * exp(-0.5 * z * z) / (x * sdlog);
}

double r_plnorm(double q, double meanlog, double sdlog, int lower_tail, int log_p) {
  if (sdlog < 0) return NAN;
  return q > 0 ? normal_tail_or_r(log(q), meanlog, sdlog, lower_tail, log_p) : certain_tail(0, lower_tail, log_p);
}

double r_qlnorm(double p, double meanlog, double sdlog, int lower_tail, int log_p) {
  double z = r_qnorm(p, meanlog, sdlog, lower_tail, log_p);
  return isnan(z) ? z : exp(z);
}
