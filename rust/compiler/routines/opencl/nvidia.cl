// Quicker forms for NVIDIA's GPUs, where no other engine has to give the same bits. Tests are made on a double's upper
// word, which leaves the units for doubles to the arithmetic.

// The head has 21 bits, so that an instruction can hold it.
#define LN2_HEAD 0x1.62e43p-1

#define LN2_REST -0x1.05c610ca86c39p-29

// Within 0.51 ulp, for a number whose reciprocal is normal too.
double moderate_reciprocal_for_nvidia(double x) {
  double rough;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(x));
  double lack = fma(-x, rough, 1.0);
  return fma(rough, fma(lack, lack, lack), rough);
}

// Within 1 ulp. With x = 2^k (1 + f) and s = f / (2 + f), it is k log(2) + f - s f + s^3 (2/3 + ...).
double log_for_nvidia(double x) {
  int2 words = as_int2(x);
  if ((uint)words.y - 0x00100000u >= 0x7FE00000u) return log_of_any(x);
  int exponent = (words.y - 0x3FE6A09E) >> 20;
  double k = exponent, fraction = as_double((int2)(words.x, words.y - exponent * 0x100000)), f = fraction - 1.0;
  double s = f * moderate_reciprocal_for_nvidia(fraction + 1.0), square = s * s;
  double head = fma(k, LN2_HEAD, f), lost = fma(k, LN2_HEAD, -head) + f;
  double series = fma(square, fused_polynomial(square, ATANH_REMAINDER, 7), -f);
  return head + fma(s, series, fma(k, LN2_REST, lost));
}
