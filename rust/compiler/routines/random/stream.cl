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

uint second_component(uint8 old) {
  ulong sum = (ulong)527612u * old.s5 + (ulong)1370589u * (STREAM_SECOND_MODULUS - old.s3);
  return stream_reduce(stream_fold(sum, STREAM_SECOND_GAP), STREAM_SECOND_GAP);
}

// A GPU that is quick at doubles works this out beside the first.
uint second_component_in_doubles(uint8 old) {
  double sum = fma((double)old.s5, 527612.0, old.s3 * -1370589.0), modulus = STREAM_SECOND_MODULUS;
  int remainder = (int)fma(fma(sum, 1 / modulus, WHOLE_BITS) - WHOLE_BITS, -modulus, sum);
  return remainder < 0 ? remainder + STREAM_SECOND_MODULUS : remainder;
}

// One step, as a whole number from 1 to the first modulus.
uint stream_step(uint8 *stream) {
  uint8 old = *stream;
  ulong first_sum = (ulong)1403580u * old.s1 + (ulong)810728u * (STREAM_FIRST_MODULUS - old.s0);
  uint first = stream_reduce(first_sum, STREAM_FIRST_GAP), second = second_component(old);
  *stream = (uint8)(old.s1, old.s2, first, old.s4, old.s5, second, 0u, 0u);
  return first > second ? first - second : first - second + STREAM_FIRST_MODULUS;
}

// Strictly between 0 and 1.
double stream_uniform_untwisted(uint8 *stream) {
  return stream_step(stream) * (1.0 / 4294967088.0);
}

// floor(65536 * stream_uniform(stream)) in integers: the correction stretches the step's range to 2^32.
uint stream_sixteen_bits_untwisted(uint8 *stream) {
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

uint8 listed_stream(__global const uint *words) {
  return (uint8)(words[0], words[1], words[2], words[3], words[4], words[5], 0u, 0u);
}

// The state after `count` jumps of one size. `jumps` has those of each digit, at each place of a number in base 32.
uint8 stream_after(uint8 state, __global const uint *jumps, long count) {
  for (__global const uint *place = jumps; count > 0; count >>= 5, place += 32 * 18) {
    if ((count & 31) == 0) continue;
    __global const uint *jump = place + (count & 31) * 18;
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

bool is_same_stream(uint8 a, uint8 b) {
  return a.s0 == b.s0 && a.s1 == b.s1 && a.s2 == b.s2 && a.s3 == b.s3 && a.s4 == b.s4 && a.s5 == b.s5;
}

// The state that an item starts from, counting items from 0. `table` is the host's `streams::table`.
void start_stream(uint8 *stream, __global const uint *table, int item, int is_listed) {
  __global const uint *of_streams = table + 7 * 32 * 18, *states = of_streams + 7 * 32 * 18;
  *stream = is_listed ? listed_stream(states + 6 * (long)item) : stream_after(listed_stream(states), of_streams, item);
}

// Goes to the start of the stream of another item, counting from 1.
double r_stream_of_item(uint8 *stream, __global const uint *table, double item) {
  start_stream(stream, table, (int)item - 1, 0);
  return 0;
}

uint place_mask(int n) {
  return 0x7FFFFFFFu >> clz(2 * (uint)n - 1);
}

uint stream_place_bits(uint8 *stream, int n) {
  uint bits = stream_sixteen_bits(stream);
  return n > 0x8000 ? bits << 16 | stream_sixteen_bits(stream) : bits;
}

// One attempt at a place from 1 to n, or 0 if it is rejected.
int try_place(uint8 *stream, int n) {
  uint index = stream_place_bits(stream, n) & place_mask(n);
  return index < (uint)n ? index + 1 : 0;
}

// How many of `count` places have a limit of 1 or more. The others are 1, and take no step.
int places_drawn(int count, int limit, int shrinks) {
  return limit < 1 ? 0 : shrinks ? min(count, limit) : count;
}

// A place from 1 to n, as sample.int() draws it.
int r_place(uint8 *stream, int n) {
  int place = n < 1;
  while (place == 0) place = try_place(stream, n);
  return place;
}
