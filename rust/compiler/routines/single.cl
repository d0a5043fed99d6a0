// Between floats and the bits of doubles, with integers alone. A float is NA if its low bits are 1954, as a double is.

real float_of_bits(long bits) {
  int exponent = (int)(bits >> 52) & 0x7FF;
  long fraction = bits & 0xFFFFFFFFFFFFFL;
  if (exponent == 0x7FF && fraction != 0) return as_float((int)bits == 1954 ? 0x7FC007A2 : 0x7FC00000);
  // One more bit than a float keeps, and a last one that says whether any below it is set.
  int digits = (int)(fraction >> 27) | 0x2000000 | ((fraction & 0x7FFFFFF) != 0);
  float size = exponent > 1023 + 127 ? INFINITY : exponent < 1023 - 126 ? 0.0f
               : (float)digits * 0x1p-25f * as_float((exponent - 1023 + 127) << 23);
  return bits < 0 ? -size : size;
}

long bits_of_float(real number) {
  int bits = as_int(number), exponent = bits >> 23 & 0xFF;
  if (number != number) return (bits & 0x3FFFFF) == 1954 ? 0x7FF80000000007A2L : 0x7FF8000000000000L;
  long size = exponent == 0 ? 0 : (long)(exponent == 0xFF ? 0x7FF : exponent - 127 + 1023) << 52 | (long)(bits & 0x7FFFFF) << 29;
  return bits < 0 ? size | LONG_MIN : size;
}

// Exact below 2^53.
long bits_of_whole(long whole) {
  ulong size = abs(whole);
  int zeros = (int)clz(size);
  long bits = (long)(1023 + 62 - zeros) << 52;
  return whole == 0 ? 0 : (bits + (long)(size << zeros >> 11)) | (whole < 0 ? LONG_MIN : 0L);
}

// For routines, which work in double precision.
double double_of_float(real number) {
  return number != number ? as_double(bits_of_float(number)) : (double)number;
}

real float_of_double(double number) {
  return number != number ? float_of_bits(as_long(number)) : (float)number;
}
