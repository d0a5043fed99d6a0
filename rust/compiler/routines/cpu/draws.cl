// Many draws from one stream. Each lane of a vector jumps ahead to its own run of them.

// The starts of runs of so many `steps`. The stream moves past them all.
stream8 starts_of_runs(uint8 *stream, __global const uint *jumps, long steps) {
  stream8 all;
  for (int lane = 0; lane < LANES; lane++, *stream = stream_after(*stream, jumps, steps)) {
    all.s0[lane] = stream->s0, all.s1[lane] = stream->s1, all.s2[lane] = stream->s2;
    all.s3[lane] = stream->s3, all.s4[lane] = stream->s4, all.s5[lane] = stream->s5;
  }
  return all;
}

// Fills the first `drawn` of `out` with uniforms. A draw with no spread takes no step, so it fills none if there is any.
#define FILL_IN_RUNS(uniform, steps, is_spread) \
  int run = count < 16 * LANES ? 0 : count / (2 * LANES); \
  for (int at = 0; at < (first_step || second_step ? run * 2 * LANES : min(run, 1)); at++) { \
    double a = first[at * first_step], b = second[at * second_step]; \
    if (!(isfinite(a) && isfinite(b) && is_spread)) run = 0; \
  } \
  int drawn = run * 2 * LANES; \
  if (run > 0) { \
    stream8 early = starts_of_runs(stream, jumps, (long)run * steps), late = starts_of_runs(stream, jumps, (long)run * steps); \
    for (int at = 0; at < run; at++) { \
      double8 x = uniform(&early), y = uniform(&late); \
      _Pragma("unroll") for (int lane = 0; lane < LANES; lane++) { \
        out[at + lane * run] = x[lane], out[at + (LANES + lane) * run] = y[lane]; \
      } \
    } \
  }

void cpu_uniforms(uint8 *stream, __global const uint *jumps, __global const double *first, __global const double *second,
                  __global double *out, __global const volatile int *interrupt, int count, int first_step, int second_step) {
  FILL_IN_RUNS(stream_uniform_8, 1, a < b)
  for (int at = 0; at < count; at++) {
    double low = first[at * first_step], high = second[at * second_step];
    out[at] = at < drawn ? low + (high - low) * out[at] : r_runif(stream, low, high);
  }
}

// In place, for whole vectors. The few that lie in a tail are put together, as theirs take far longer.
void normal_quantiles(__global double *p, int count) {
  for (int start = 0; start < count; start += 512) {
    double outer[512 + LANES];
    int places[512], found = 0, end = min(count - start, 512);
    for (int at = 0; at < end; found += fabs(p[start + at++] - 0.5) > 0.425) places[found] = at, outer[found] = p[start + at];
    vstore8((double8)(0.01), 0, outer + found);
    for (int at = start; at < start + end; at += LANES) vstore8(central_quantile_8(vload8(0, p + at) - 0.5), 0, p + at);
    for (int at = 0; at < found; at += LANES) vstore8(outer_quantile_8(vload8(0, outer + at)), 0, outer + at);
    for (int at = 0; at < found; at++) p[start + places[at]] = outer[at];
  }
}

void cpu_normals(uint8 *stream, __global const uint *jumps, __global const double *first, __global const double *second,
                 __global double *out, __global const volatile int *interrupt, int count, int first_step, int second_step) {
  FILL_IN_RUNS(fine_uniform_8, 2, b > 0)
  normal_quantiles(out, drawn);
  for (int at = 0; at < count; at++) {
    double mean = first[at * first_step], sd = second[at * second_step];
    out[at] = at < drawn ? mean + sd * out[at] : r_rnorm(stream, mean, sd);
  }
}

// Makes the attempts of one run of sixteen-bit numbers, which lie two vectors apart, and gives how many draws are then done.
int take_places(const long *bits, int run, __global int *out, int done, int limit, bool shrinks) {
  uint n = limit - shrinks * done, mask = place_mask(n);
  if (!shrinks && mask < 0x8000) {
    __global int *to = out + done;
    _Pragma("unroll") for (int step = 0; step < run; step++) {
      uint index = bits[step * 2 * LANES] & mask;
      *to = index + 1, to += index < n;
    }
    return to - out;
  }
  for (int step = 0; step < run; step++) {
    uint index = bits[step * 2 * LANES];
    if (mask >= 0x8000) index = index << 16 | bits[++step * 2 * LANES];
    out[done] = (index & mask) + 1;
    bool holds = (index & mask) < n;
    done += holds;
    n -= holds && shrinks;
    if (shrinks && __builtin_expect(n - 1 == mask / 2, 0)) mask /= 2;
  }
  return done;
}

// A batch has no more steps than there are draws to come, so none is left over.
void cpu_places(uint8 *stream, __global const uint *jumps, __global int *out, __global const volatile int *interrupt,
                int count, int limit, int shrinks) {
  int done = 0, drawn = places_drawn(count, limit, shrinks);
  long8 bits[128][2];
  while (drawn - done >= 16 * LANES) {
    int run = min((drawn - done) / (2 * LANES), 128) & ~1;
    stream8 early = starts_of_runs(stream, jumps, run), late = starts_of_runs(stream, jumps, run);
    for (int step = 0; step < run; step++) {
      bits[step][0] = as_long8(floor(65536.0 * stream_uniform_8(&early)) + 0x1p52) & 0xFFFF;
      bits[step][1] = as_long8(floor(65536.0 * stream_uniform_8(&late)) + 0x1p52) & 0xFFFF;
    }
    for (const long *own = (long *)bits; own < (long *)bits + 2 * LANES; own++) {
      done = shrinks ? take_places(own, run, out, done, limit, true) : take_places(own, run, out, done, limit, false);
    }
  }
  uint8 own = *stream;
  while (drawn - done >= 2) {
    int run = (drawn - done) & ~1;
    for (int step = 0; step < run; step++) bits[step][0][0] = stream_sixteen_bits_untwisted(&own);
    done = take_places((long *)bits, run, out, done, limit, shrinks);
  }
  *stream = own;
  for (; done < count; done++) out[done] = r_place(stream, limit - shrinks * done);
}
