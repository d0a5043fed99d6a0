// What depends on the processor, for vectors of eight.
// A mask has -1 for each lane that is on. Those that are off touch no memory.

#define LANES 8

bool any_8(int8 mask) {
  #if __clang_major__ >= 14
  return __builtin_reduce_or(mask) != 0;
  #else
  return any(mask);
  #endif
}

// Dekker's form needs the terms in order of magnitude. Where one instruction picks each, it is shorter than Knuth's.
double8 sum_error_8(double8 a, double8 b, double8 sum) {
  #ifdef __AVX512DQ__
  enum { SMALLER = 6, LARGER = 7, ALL_LANES = 255, USUAL_ROUNDING = 4 };
  double8 smaller = __builtin_ia32_rangepd512_mask(a, b, SMALLER, a, ALL_LANES, USUAL_ROUNDING);
  double8 larger = __builtin_ia32_rangepd512_mask(a, b, LARGER, a, ALL_LANES, USUAL_ROUNDING);
  return smaller - (sum - larger);
  #else
  return (a - (sum - (sum - a))) + (b - (sum - a));
  #endif
}

double8 binade_of_sum_8(double8 a, double8 b) {
  #ifdef __AVX512F__
  enum { TOWARDS_ZERO = 11 };
  return as_double8(as_long8(__builtin_ia32_addpd512(a, b, TOWARDS_ZERO)) & EXPONENT_BITS);
  #else
  return binade_by_bits_8(a, b);
  #endif
}

// A processor's own fetching stops at the end of each page.
void fetch_next_page(__global const void *from) {
  #ifdef __x86_64__
  __builtin_prefetch((const char *)((size_t)from + 4096));
  #endif
}

double8 load_all_double_8(__global const double *from) {
  fetch_next_page(from);
  return vload8(0, from);
}

int8 load_all_int_8(__global const int *from) {
  fetch_next_page(from);
  return vload8(0, from);
}

// AMD's processors do not fetch ahead of masked loads by themselves.
double8 load_double_8(__global const double *from, int8 mask) {
  #ifdef __AVX512VL__
  __builtin_prefetch((const char *)((size_t)from + 1024), 0, 2);
  return __builtin_ia32_loadupd512_mask((const double *)(size_t)from, (double8)0, __builtin_ia32_cvtd2mask256(mask));
  #else
  return any_8(~mask) ? load_some_double(from, mask) : vload8(0, from);
  #endif
}

int8 load_int_8(__global const int *from, int8 mask) {
  #ifdef __AVX512VL__
  __builtin_prefetch((const char *)((size_t)from + 1024));
  return __builtin_ia32_loaddqusi256_mask((const int8 *)(size_t)from, (int8)0, __builtin_ia32_cvtd2mask256(mask));
  #else
  return any_8(~mask) ? load_some_int(from, mask) : vload8(0, from);
  #endif
}

void store_double_8(__global double *to, double8 values, int8 mask) {
  #ifdef __AVX512VL__
  __builtin_ia32_storeupd512_mask((double *)(size_t)to, values, __builtin_ia32_cvtd2mask256(mask));
  #else
  if (!any_8(~mask)) vstore8(values, 0, to);
  else for (int lane = 0; lane < 8; lane++) if (mask[lane]) to[lane] = values[lane];
  #endif
}

void store_int_8(__global int *to, int8 values, int8 mask) {
  #ifdef __AVX512VL__
  __builtin_ia32_storedqusi256_mask((int8 *)(size_t)to, values, __builtin_ia32_cvtd2mask256(mask));
  #else
  if (!any_8(~mask)) vstore8(values, 0, to);
  else for (int lane = 0; lane < 8; lane++) if (mask[lane]) to[lane] = values[lane];
  #endif
}

__attribute__((noinline, cold)) double8 load_some_double(__global const double *from, int8 mask) {
  double8 values = 0;
  for (int lane = 0; lane < 8; lane++) if (mask[lane]) values[lane] = from[lane];
  return values;
}

__attribute__((noinline, cold)) int8 load_some_int(__global const int *from, int8 mask) {
  int8 values = 0;
  for (int lane = 0; lane < 8; lane++) if (mask[lane]) values[lane] = from[lane];
  return values;
}

stream8 stream_8(uint8 it) {
  stream8 all = {(double8)((double)it.s0), (double8)((double)it.s1), (double8)((double)it.s2),
                 (double8)((double)it.s3), (double8)((double)it.s4), (double8)((double)it.s5)};
  return all;
}

uint8 stream_in_lane(stream8 all, int at) {
  return (uint8)((uint)all.s0[at], (uint)all.s1[at], (uint)all.s2[at], (uint)all.s3[at], (uint)all.s4[at],
                 (uint)all.s5[at], 0, 0);
}
