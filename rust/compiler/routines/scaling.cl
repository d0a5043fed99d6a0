// A number's power of two.

int exponent_of(real x) {
  return x != 0 && isfinite(x) ? ilogb(x) + 1 : 0;
}

// ldexp(), which on some devices loses NA.
real scale_by_two(real x, int exponent) {
  return x != x ? x : ldexp(x, clamp(exponent, -4000, 4000));
}
