double r_runif(uint8 *stream, double low, double high) {
  if (!isfinite(low) || !isfinite(high) || high < low) return NAN;
  return low == high ? low : low + (high - low) * stream_uniform(stream);
}

// Inversion. One uniform is too coarse for the tails, so it gives the leading 27 bits and a second one the rest.
double draw_normal(uint8 *stream) {
  double leading = floor(0x1p27 * stream_uniform(stream));
  return normal_quantile((leading + stream_uniform(stream)) * 0x1p-27);
}

double r_rnorm(uint8 *stream, double mean, double sd) {
  if (isnan(mean) || !isfinite(sd) || sd < 0) return NAN;
  return sd == 0 || isinf(mean) ? mean : mean + sd * draw_normal(stream);
}

double r_rlnorm(uint8 *stream, double meanlog, double sdlog) {
  return exp(r_rnorm(stream, meanlog, sdlog));
}

// Algorithm SA of Ahrens and Dieter (Communications of the ACM 15, 1972).
double draw_exponential(uint8 *stream) {
  double whole = 0;
  double fraction = 2 * stream_uniform(stream);
  for (; fraction <= 1; fraction *= 2) whole += M_LN2;
  fraction -= 1;
  if (fraction <= M_LN2) return whole + fraction;
  // The least of k uniforms, where k has probability log(2)^k / k!. These sum to 1 by k = 16.
  double least = stream_uniform(stream);
  double term = M_LN2, cumulative = M_LN2;
  for (int k = 2; k <= 16 && fraction > cumulative; k++) {
    least = fmin(least, stream_uniform(stream));
    term *= M_LN2 / k;
    cumulative += term;
  }
  return whole + least * M_LN2;
}

double r_rexp(uint8 *stream, double scale) {
  if (!isfinite(scale) || scale < 0) return NAN;
  return scale == 0 ? 0 : scale * draw_exponential(stream);
}

double r_rweibull(uint8 *stream, double shape, double scale) {
  if (scale == 0) return 0;
  if (!isfinite(shape) || !isfinite(scale) || shape <= 0 || scale < 0) return NAN;
  return scale * r_power(-log(stream_uniform(stream)), 1 / shape);
}

double r_rlogis(uint8 *stream, double location, double scale) {
  if (isnan(location) || !isfinite(scale)) return NAN;
  if (scale == 0 || isinf(location)) return location;
  double u = stream_uniform(stream);
  return location + scale * log(u / (1 - u));
}

double r_rcauchy(uint8 *stream, double location, double scale) {
  if (isnan(location) || !isfinite(scale) || scale < 0) return NAN;
  return scale == 0 || isinf(location) ? location : location + scale * tan(M_PI * stream_uniform(stream));
}

double draw_chi_square(uint8 *stream, int *doubt, double df) {
  return isfinite(df) && df >= 0 ? draw_gamma(stream, doubt, df / 2, 2) : NAN;
}

double r_rchisq(uint8 *stream, double df) {
  int doubt = 0;
  double value = draw_chi_square(stream, &doubt, df);
  return doubt ? LEFT_TO_R : value;
}

// A Poisson mixture of central chi-squares.
double r_rchisq_noncentral(uint8 *stream, double df, double ncp) {
  if (!(df >= 0) || !isfinite(ncp) || ncp < 0) return NAN;
  int doubt = 0;
  double mixed = draw_chi_square(stream, &doubt, 2 * draw_poisson(stream, &doubt, ncp / 2, 0));
  double value = mixed + draw_gamma(stream, &doubt, df / 2, 2);
  return doubt ? LEFT_TO_R : value;
}

// A chi-square over its degrees of freedom, which is 1 in the limit.
double draw_mean_square(uint8 *stream, int *doubt, double df) {
  return isinf(df) ? 1 : draw_chi_square(stream, doubt, df) / df;
}

double r_rt(uint8 *stream, double df) {
  if (!(df > 0)) return NAN;
  double numerator = draw_normal(stream);
  int doubt = 0;
  double value = numerator / sqrt(draw_mean_square(stream, &doubt, df));
  return doubt ? LEFT_TO_R : value;
}

double r_rf(uint8 *stream, double df1, double df2) {
  if (!(df1 > 0 && df2 > 0)) return NAN;
  int doubt = 0;
  double numerator = draw_mean_square(stream, &doubt, df1);
  double value = numerator / draw_mean_square(stream, &doubt, df2);
  return doubt ? LEFT_TO_R : value;
}
