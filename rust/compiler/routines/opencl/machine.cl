// What depends on the device.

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

// Brings 128 doubles into the cache, with one load by each of 32 neighbours. A compiler would drop a load that nothing
// reads, so the caller hands the word back at its next call, when it has long arrived, and a harmless fence depends on it.
int fetch_ahead(__global const double *from, long start, long limit, int last_word) {
  if (last_word == 0x5EED1E55) mem_fence(CLK_LOCAL_MEM_FENCE);
  return (int)as_long(from[min(start + 4 * (long)(get_local_id(0) & 31), limit)]);
}

// A sum that is rounded towards 0 keeps the exponent of the exact one.
double binade_of_sum(double a, double b) {
  #ifdef NVIDIA_CAPABILITY
  double cut;
  asm("add.rz.f64 %0, %1, %2;" : "=d"(cut) : "d"(a), "d"(b));
  return as_double(as_long(cut) & EXPONENT_BITS);
  #else
  return binade_by_bits(a, b);
  #endif
}

double2 binade_of_sum_2(double2 a, double2 b) {
  return (double2)(binade_of_sum(a.s0, b.s0), binade_of_sum(a.s1, b.s1));
}
