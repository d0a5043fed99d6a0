#define LOG_SQRT_TWO_PI 0.91893853320467274178

#define SQRT_TWO_PI 2.5066282746310005024

// Horner's rule, from the constant term up in `coefficients`. It rounds each product, as R does.
double polynomial_at(double x, __constant double *coefficients, int count) {
  double value = coefficients[count - 1];
  for (int i = count - 2; i >= 0; i--) value = value * x + coefficients[i];
  return value;
}
