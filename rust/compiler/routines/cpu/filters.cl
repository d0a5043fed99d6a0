void cpu_kept(__global const int *flags, __global int *places, __global const volatile int *interrupt, int count) {
  for (int at = 0, kept = 0; at < count; kept += flags[at++] != 0) places[kept] = at;
}
