// Inversion, for a mean below 10. No uniform is within 2e-10 of 1, so the search ends by 35.
double draw_poisson_small_mean(uint8 *stream, int *doubt, double mean) {
  double u = stream_uniform(stream);
  double mass = exp(-mean);
  double below = 0, cumulative = mass;
  int count = 0;
  for (; cumulative < u; cumulative += mass) {
    below = cumulative;
    count++;
    mass *= mean / count;
  }
  *doubt |= fmin(u - below, cumulative - u) <= 4 * DRAW_ERROR;
  return count;
}

// A probability as factor * exp(exponent).
typedef struct {
  double factor, exponent;
} DrawPoissonMass;

// The first half of algorithm PD's procedure F: the Poisson probability of `count`.
DrawPoissonMass draw_poisson_exact_mass(double mean, double count) {
  DrawPoissonMass mass = {1, -mean};
  if (count < 10) {
    double power = 1, factorial = 1;
    for (int k = 1; k <= count; k++) {
      power *= mean;
      factorial *= k;
    }
    mass.factor = power / factorial;
    return mass;
  }
  double delta = 1 / (12 * count);
  delta -= 4.8 * delta * delta * delta;
  double v = (mean - count) / count;
  double series = -0.5 + v * (0.3333333 + v * (-0.2500068 + v * (0.2000118 + v * (-0.1661269 + v * (0.1421878
    + v * (-0.1384794 + v * 0.1250060))))));
  mass.exponent = (fabs(v) <= 0.25 ? count * v * v * series : count * log(1 + v) - (mean - count)) - delta;
  mass.factor = 0.3989422804014327 / sqrt(count);
  return mass;
}

// The second half: the probability that a normal variate with the same mean and variance has the floor `count`.
DrawPoissonMass draw_poisson_normal_mass(double mean, double sd, double count) {
  double b1 = 1 / (24 * mean);
  double b2 = 0.3 * b1 * b1;
  double c3 = b1 * b2 / 7;
  double c2 = b2 - 15 * c3;
  double c1 = b1 - 6 * b2 + 45 * c3;
  double c0 = 1 - b1 + 3 * b2 - 15 * c3;
  double x = (count - mean + 0.5) / sd;
  double square = x * x;
  DrawPoissonMass mass = {0.3989422804014327 / sd * (((c3 * square + c2) * square + c1) * square + c0), -square / 2};
  return mass;
}

// Algorithm PD's steps E and H: a count from the excess of the Poisson over the normal, under a Laplace hat.
double draw_poisson_excess(uint8 *stream, int *doubt, double mean, double sd, double blur) {
  for (;;) {
    double e = draw_exponential(stream);
    double u = 2 * stream_uniform(stream) - 1;
    double t = 1.8 + copysign(e, u);
    if (t <= -0.6744) continue;
    double count = draw_floor(doubt, mean, sd * t, blur);
    DrawPoissonMass exact = draw_poisson_exact_mass(mean, count);
    DrawPoissonMass normal = draw_poisson_normal_mass(mean, sd, count);
    double above = exact.factor * exp(exact.exponent + e), excess = above - normal.factor * exp(normal.exponent + e);
    if (draw_is_at_most(doubt, 0.1069 / mean * fabs(u), excess, above * (16 + blur / sd))) return count;
  }
}

// Algorithm PD of Ahrens and Dieter (ACM Transactions on Mathematical Software 8, 1982), for a mean of 10 or more.
double draw_poisson_large_mean(uint8 *stream, int *doubt, double mean, double blur) {
  double sd = sqrt(mean);
  double reach = sd * draw_normal(stream), count = draw_floor(doubt, mean, reach, blur + fabs(reach));
  if (count >= floor(mean - 1.1484)) return count;
  if (count >= 0) {
    double u = stream_uniform(stream);
    double shortfall = mean - count;
    if (6 * mean * mean * u >= shortfall * shortfall * shortfall) return count;
    DrawPoissonMass exact = draw_poisson_exact_mass(mean, count);
    DrawPoissonMass normal = draw_poisson_normal_mass(mean, sd, count);
    double ratio = exact.factor * exp(exact.exponent - normal.exponent);
    if (draw_is_at_most(doubt, normal.factor * (1 - u), ratio, ratio * (16 + blur / sd))) return count;
  }
  return draw_poisson_excess(stream, doubt, mean, sd, blur);
}

// `blur` is the mean itself if that is inexact, and else 0.
double draw_poisson(uint8 *stream, int *doubt, double mean, double blur) {
  if (!isfinite(mean) || mean < 0) return NAN;
  if (mean == 0) return 0;
  if (mean < 10) return draw_poisson_small_mean(stream, doubt, mean);
  return draw_poisson_large_mean(stream, doubt, mean, blur);
}

double r_rpois(uint8 *stream, double mean) {
  int doubt = 0;
  double value = draw_poisson(stream, &doubt, mean, 0);
  return doubt ? LEFT_TO_R : value;
}

double draw_gamma_mixture(uint8 *stream, double shape, double scale) {
  int doubt = 0;
  double mean = draw_gamma(stream, &doubt, shape, scale);
  double value = draw_poisson(stream, &doubt, mean, mean);
  return doubt ? LEFT_TO_R : value;
}

// An exponential mixture of Poissons (Devroye, Non-Uniform Random Variate Generation, 1986).
double r_rgeom(uint8 *stream, double prob) {
  if (!(prob > 0 && prob <= 1)) return NAN;
  return r_rpois(stream, draw_exponential(stream) * ((1 - prob) / prob));
}

// A gamma mixture of Poissons. An infinite size stands for the largest that leaves room to compute.
double r_rnbinom(uint8 *stream, double size, double prob) {
  if (!(size > 0 && prob > 0 && prob <= 1)) return NAN;
  return draw_gamma_mixture(stream, isinf(size) ? DBL_MAX / 2 : size, (1 - prob) / prob);
}

double r_rnbinom_mu(uint8 *stream, double size, double mu) {
  if (!(size > 0 && mu >= 0) || isinf(mu)) return NAN;
  double shape = isinf(size) ? DBL_MAX / 2 : size;
  return draw_gamma_mixture(stream, shape, mu / shape);
}
