// Copies runs of a resident value next to each other, as the integers or doubles that compiled kernels read.
// It computes with integers alone, so that it also runs on a device without doubles.

enum { DOUBLE, FLOAT, HALF, INT, UINT, LONG, ULONG, CHAR, BOOL };

#define NA_REAL 0x7ff00000000007a2UL
#define SIGN(is_negative) ((ulong)(is_negative) << 63)

// The double nearest to magnitude * 2^exponent, which is a normal number or 0.
ulong scaled(ulong magnitude, int exponent) {
  if (magnitude == 0) return 0;
  int shift = (int)clz(magnitude);
  ulong top = magnitude << shift, kept = top >> 11;
  return ((ulong)(1085 - shift + exponent) << 52) + kept + ((top & 0x7ff) + (kept & 1) > 0x400);
}

// A binary floating-point number with these widths. Its NA is a quiet NaN that ends in the bits of 1954.
ulong from_floating(uint bits, int exponent_bits, int fraction_bits) {
  uint highest = (1u << exponent_bits) - 1, one = 1u << fraction_bits;
  uint exponent = bits >> fraction_bits & highest, fraction = bits & (one - 1);
  ulong sign = SIGN(bits >> (exponent_bits + fraction_bits));
  if (bits == (highest << fraction_bits | one >> 1 | 1954)) return NA_REAL;
  if (exponent == highest) return sign | (fraction ? 0x7ff8000000000000UL : 0x7ff0000000000000UL);
  return sign | scaled(exponent ? one + fraction : fraction, (int)max(exponent, 1u) - (int)(highest / 2) - fraction_bits);
}

#define FROM(type) ((__global const type *)from)[at]

__kernel void gather(__global const void *from, int type, int is_logical, long first, long run, long stride, long count,
                     __global void *to) {
  long place = get_global_id(0);
  if (place >= count) return;
  long at = first + (run == count ? place : place / run * stride + place % run);
  if (type == INT || type == CHAR || type == BOOL) {
    int value = type == INT ? FROM(int) : FROM(char);
    ((__global int *)to)[place] = is_logical && value != INT_MIN ? value != 0 : value;
  } else {
    ((__global ulong *)to)[place] = type == DOUBLE  ? FROM(ulong)
                                    : type == FLOAT ? from_floating(FROM(uint), 8, 23)
                                    : type == HALF  ? from_floating(FROM(ushort), 5, 10)
                                    : type == UINT  ? scaled(FROM(uint), 0)
                                    : type == LONG  ? SIGN(FROM(long) < 0) | scaled(abs(FROM(long)), 0)
                                                    : scaled(FROM(ulong), 0);
  }
}
