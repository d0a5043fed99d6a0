// Rounds to the 64 bits of x86's long double, in which R keeps some intermediate results.
wide_double wide_to_long_double(wide_double a) {
  // Just below a power of two, the last place is half as large.
  double size = a.head * a.rest < 0 ? a.head * (1 - 0x1p-53) : a.head;
  double shifter = as_double(as_long(size) & 0x7ff0000000000000L) * 0x1.8p-11;
  return wide_of(a.head, (a.rest + shifter) - shifter);
}

// x - multiple * y, with the roundings of long double.
wide_double remainder_after(double x, double multiple, double y) {
  wide_double product = wide_to_long_double(wide_product(-multiple, y));
  wide_double difference = wide_add(wide_of(x, 0), product);
  return wide_to_long_double(wide_sum(difference.head, difference.rest));
}

// floor(remainder / y) for a remainder within one y of its range: -1, 0 or 1.
double remainder_excess(wide_double remainder, double y) {
  double sign = copysign(1.0, y);
  if (sign * remainder.head < 0) return -1;
  return sign * ((remainder.head - y) + remainder.rest) >= 0 ? 1 : 0;
}

int signs_differ(double x, double y) {
  return (x < 0 && y > 0) || (x > 0 && y < 0);
}

// x %% y where the operands or their quotient are too large for the ordinary path, or not finite.
__attribute__((noinline)) double extreme_modulo(double x, double y) {
  if (y == 0 || isinf(x)) return NAN;
  double quotient = x / y;
  // From 2^63 on, R warns that all accuracy is lost.
  if (fabs(quotient) >= 0x1p63 || (fabs(x) >= 0x1p1023 && fabs(quotient) > 1)) return LEFT_TO_R;
  if (fabs(quotient) >= 0x1p53) {
    wide_double nearer = remainder_after(x, quotient, y);
    if (nearer.rest != 0) return LEFT_TO_R;
    x = nearer.head;
  }
  double remainder = fabs(x) < fabs(y) ? x : fmod(x, y) + 0.0;
  return signs_differ(remainder, y) ? remainder + y : remainder;
}

double r_modulo(double x, double y) {
  double quotient = x / y;
  if (!(fabs(quotient) < 0x1p53 && fabs(x) < 0x1p1023) || (fabs(y) > 0x1p63 && fabs(quotient) <= 1)) {
    return extreme_modulo(x, y);
  }
  wide_double remainder = remainder_after(x, floor(quotient), y);
  double excess = remainder_excess(remainder, y);
  return excess == 0 ? remainder.head + remainder.rest : (remainder.head - excess * y) + remainder.rest;
}

double r_floor_divide(double x, double y) {
  double quotient = x / y, whole = floor(quotient);
  if (fabs(quotient) < 1) return signs_differ(x, y) ? -1 : 0;
  if (!(fabs(quotient) <= 0x1p63 && fabs(x) < 0x1p1023)) return whole;
  wide_double remainder = remainder_after(x, whole, y);
  return whole + (fabs(whole) < 0x1p53 ? remainder_excess(remainder, y) : floor(remainder.head / y));
}

// 10^n for |n| <= 308, by squaring. Beyond 10^22 the rounding errors are the ones that show in R's results.
double power_of_ten(int n) {
  double value = 1, square = 10;
  for (int bits = n < 0 ? -n : n; bits > 0; bits >>= 1) {
    if (bits & 1) value *= square;
    square *= square;
  }
  return n < 0 ? 1 / value : value;
}

// Of the two candidates on either side of x, takes the one that is nearer as a double, and the even one in a tie.
double r_round(double x, double digits) {
  double places = floor(digits + 0.5), size = fabs(x);
  if (places == 0) return rint(x);
  if (isinf(x) || x == 0 || places > 323) return x;
  if (places < -308) return 0;
  if (places + (ilogb(x) + 0.5) * (M_LN2 / M_LN10) > 15) return x;
  double scale = power_of_ten((int)fmin(places, 308.0)), extra = power_of_ten((int)fmax(places - 308, 0.0));
  double scaled = size * scale * extra, units = floor(scaled);
  double down = units / scale / extra, up = ceil(scaled) / scale / extra;
  int is_even = 0.5 * units == floor(0.5 * units);
  return copysign(size - down < up - size || (size - down == up - size && is_even) ? down : up, x);
}

double r_signif(double x, double digits) {
  double kept = fmax(round(digits), 1.0);
  if (isinf(x) || x == 0 || kept > 22) return x;
  if (fabs(x) > 1e305 || fabs(x) < 1e-305) return LEFT_TO_R;
  int places = (int)(kept - 1 - floor(log10(fabs(x))));
  double scale = power_of_ten(places < 0 ? -places : places > 308 ? 308 : places);
  if (places <= 0) return rint(x / scale) * scale;
  double extra = power_of_ten(places > 308 ? places - 308 : 0);
  return rint(x * scale * extra) / scale / extra;
}

// x less a multiple of the period, a power of two, in (-period / 2, period / 2]. NaN for an infinite x.
double centred_phase(double x, double period) {
  double phase = x - period * rint(x / period);
  return phase == -0.5 * period ? -phase : phase;
}

double r_cospi(double x) {
  double phase = fabs(x) - 2 * floor(0.5 * fabs(x));
  if (phase == 0.5 || phase == 1.5) return 0;
  return phase == 0 ? 1 : phase == 1 ? -1 : cos(M_PI * phase);
}

double r_sinpi(double x) {
  double phase = centred_phase(x, 2);
  if (phase == 0 || phase == 1) return 0;
  return fabs(phase) == 0.5 ? 2 * phase : sin(M_PI * phase);
}

double r_tanpi(double x) {
  double phase = centred_phase(x, 1);
  if (phase == 0.5) return NAN;
  return phase == 0 || fabs(phase) == 0.25 ? 4 * phase : tan(M_PI * phase);
}

// For code that serves any width.
bool is_any(long truth) {
  return truth != 0;
}
