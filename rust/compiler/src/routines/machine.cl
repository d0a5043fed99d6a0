// Operations of the IR that are no single function of OpenCL's.

int exponent_of(real x) {
  return x != 0 && isfinite(x) ? ilogb(x) + 1 : 0;
}

// ldexp(), which on some devices loses NA.
real scale_by_two(real x, int exponent) {
  return x != x ? x : ldexp(x, clamp(exponent, -4000, 4000));
}

// NVIDIA's warp shuffles, which its OpenCL offers only as PTX.
int warp_across(int value, int bits) {
  int other;
  asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(value), "r"(bits));
  return other;
}

int warp_from(int value, int lane) {
  int other;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(value), "r"(lane));
  return other;
}
