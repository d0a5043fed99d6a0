// L'Ecuyer's MRG32k3a (Operations Research 47, 1999). Words s0..s2 of a stream are its first component, oldest first,
// and s3..s5 its second. Each modulus is 2^32 less a small gap, so reducing needs no division.
#define STREAM_FIRST_GAP 209u

#define STREAM_SECOND_GAP 22853u

#define STREAM_FIRST_MODULUS 4294967087u

#define STREAM_SECOND_MODULUS 4294944443u

// A smaller number with the same remainder.
ulong stream_fold(ulong value, uint gap) {
  return (ulong)(uint)(value >> 32) * gap + (uint)value;
}

// The remainder, provided that the high word times the gap is below 2^31.
uint stream_reduce(ulong value, uint gap) {
  uint low = (uint)value;
  uint raised = (uint)(value >> 32) * gap + gap + low;
  // With one gap too many, the sum carries exactly when the modulus must come off.
  return raised < low ? raised : raised - gap;
}

// One step, as a whole number from 1 to the first modulus.
uint stream_step(uint8 *stream) {
  uint8 old = *stream;
  ulong first_sum = (ulong)1403580u * old.s1 + (ulong)810728u * (STREAM_FIRST_MODULUS - old.s0);
  ulong second_sum = (ulong)527612u * old.s5 + (ulong)1370589u * (STREAM_SECOND_MODULUS - old.s3);
  uint first = stream_reduce(first_sum, STREAM_FIRST_GAP);
  uint second = stream_reduce(stream_fold(second_sum, STREAM_SECOND_GAP), STREAM_SECOND_GAP);
  uint8 moved = old.s12045367;
  moved.s2 = first;
  moved.s5 = second;
  *stream = moved;
  return first > second ? first - second : first - second + STREAM_FIRST_MODULUS;
}

// Strictly between 0 and 1.
double stream_uniform(uint8 *stream) {
  return stream_step(stream) * (1.0 / 4294967088.0);
}

// floor(65536 * stream_uniform(stream)) in integers: the correction stretches the step's range to 2^32.
uint stream_sixteen_bits(uint8 *stream) {
  uint step = stream_step(stream);
  return (step + mul_hi(step + 208u, 208u)) >> 16;
}

// Uniform on 0..n-1, for n from 1 to 2^15: the low bits of one step, drawn again until they are below n.
uint stream_narrow_index(uint8 *stream, uint n) {
  uint mask = 0x7FFFFFFFu >> clz(2 * n - 1);
  uint index;
  do {
    index = stream_sixteen_bits(stream) & mask;
  } while (index >= n);
  return index;
}

// The same for n up to 2^52, from several steps.
ulong stream_wide_index(uint8 *stream, ulong n) {
  // R takes ceiling(log2(n)) bits, and from 2^49 on log2() rounds the first few numbers past a power of two down.
  ulong rounded_away = (ulong)(n * (M_LN2 * 0x1p-48));
  int bits = 64 - (int)clz(n - 1 - rounded_away);
  ulong index;
  do {
    index = 0;
    for (int taken = 0; taken <= bits; taken += 16) index = index << 16 | stream_sixteen_bits(stream);
    index &= ((ulong)1 << bits) - 1;
  } while (index >= n);
  return index;
}

// What sample() draws under sample.kind = "Rejection", counted from 0. `n` is a whole number.
double r_index(uint8 *stream, double n) {
  if (n >= 1 && n <= 0x1p15) return stream_narrow_index(stream, (uint)n);
  return n >= 1 && n <= 0x1p52 ? (double)stream_wide_index(stream, (ulong)n) : NAN;
}

// A row of a jump matrix times one component of a stream.
uint stream_jump_word(__global const uint *row, ulong oldest, ulong middle, ulong newest, uint gap) {
  ulong sum = stream_fold(row[0] * oldest, gap) + stream_fold(row[1] * middle, gap);
  return stream_reduce(sum + stream_fold(row[2] * newest, gap), gap);
}

// The state that an item starts from, counting items from 0. `streams` is the host's `streams::table`.
uint8 stream_of_item(__global const uint *streams, int item) {
  uint8 state = 0;
  state.s0 = streams[0];
  state.s1 = streams[1];
  state.s2 = streams[2];
  state.s3 = streams[3];
  state.s4 = streams[4];
  state.s5 = streams[5];
  for (__global const uint *place = streams + 6; item > 0; item >>= 5, place += 32 * 18) {
    __global const uint *jump = place + (item & 31) * 18;
    uint8 old = state;
    state.s0 = stream_jump_word(jump, old.s0, old.s1, old.s2, STREAM_FIRST_GAP);
    state.s1 = stream_jump_word(jump + 3, old.s0, old.s1, old.s2, STREAM_FIRST_GAP);
    state.s2 = stream_jump_word(jump + 6, old.s0, old.s1, old.s2, STREAM_FIRST_GAP);
    state.s3 = stream_jump_word(jump + 9, old.s3, old.s4, old.s5, STREAM_SECOND_GAP);
    state.s4 = stream_jump_word(jump + 12, old.s3, old.s4, old.s5, STREAM_SECOND_GAP);
    state.s5 = stream_jump_word(jump + 15, old.s3, old.s4, old.s5, STREAM_SECOND_GAP);
  }
  return state;
}

// The same where the user may have listed a state for each item.
uint8 first_stream(__global const uint *streams, int item, int is_listed) {
  if (!is_listed) return stream_of_item(streams, item);
  __global const uint *state = streams + 6 * (long)item;
  return (uint8)(state[0], state[1], state[2], state[3], state[4], state[5], 0, 0);
}

// One attempt at a place from 1 to n, or 0 if it is rejected.
int try_place(uint8 *stream, int n) {
  uint index = stream_sixteen_bits(stream);
  if (n > 0x8000) index = index << 16 | stream_sixteen_bits(stream);
  index &= 0x7FFFFFFFu >> clz(2 * (uint)n - 1);
  return index < (uint)n ? index + 1 : 0;
}

// A place from 1 to n, as sample.int() draws it.
int r_place(uint8 *stream, int n) {
  int place = n < 1;
  while (place == 0) place = try_place(stream, n);
  return place;
}
