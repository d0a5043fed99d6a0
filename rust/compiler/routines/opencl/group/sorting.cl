// A stable sort, which gives `values` or else `places`. With NaN, which only a failed item has, the order is any.

// Each `key` from `start` to `end`, with its place `at`. Eight are loaded together, as no load may pass a store.
#define FOR_KEYS_OF_RUN(statements) \
  for (int batch = start; batch < end; batch += 8) { \
    double eight[8]; \
    _Pragma("unroll") for (int i = 0; i < 8; i++) eight[i] = keys[min(batch + i, end - 1)]; \
    _Pragma("unroll") for (int i = 0; i < 8; i++) { \
      int at = batch + i; \
      double key = eight[i]; \
      if (at < end) { statements; } \
    } \
  }

// For whole numbers in a narrow range. Each lane counts one run of the keys, and deals it out.
bool sort_by_counting(__global const double *keys, __global double *values, __global int *places, __local int *words,
                      int length) {
  int low = INT_MAX, high = -INT_MAX, not_whole = 1 << 30, total;
  for (int at = LANE; at < length && high < not_whole; at += 4 * GROUP) {
    _Pragma("unroll") for (int i = 0; i < 4; i++) {
      double key = keys[min(at + i * GROUP, length - 1)];
      int whole = fabs(key) < 0x1p29 && key == rint(key) ? (int)key : not_whole;
      low = min(low, whole);
      high = max(high, whole);
    }
  }
  if (LANE < 2) words[LANE] = INT_MAX;
  MEET();
  atomic_min(words, low);
  atomic_min(words + 1, -high);
  MEET();
  low = words[0];
  high = -words[1];
  int takers = min((WORK_WORDS - FIRST_FREE_WORD) / (high - low + 1), GROUP), cells = takers * (high - low + 1);
  if (high == not_whole || takers < 8) return false;
  __local int *counts = words + FIRST_FREE_WORD;
  for (int at = LANE; at < cells; at += GROUP) counts[at] = 0;
  MEET();
  int start = start_of_run(LANE, takers, length), end = start_of_run(LANE + 1, takers, length);
  FOR_KEYS_OF_RUN(counts[((int)key - low) * takers + LANE]++)
  MEET();
  int first = start_of_run(LANE, GROUP, cells), last = start_of_run(LANE + 1, GROUP, cells), own = 0;
  for (int at = first; at < last; at++) own += counts[at];
  for (int at = first, before = sum_of_earlier_lanes(own, &total, words); at < last; at++) {
    before += counts[at];
    counts[at] = before - counts[at];
  }
  MEET();
  FOR_KEYS_OF_RUN(int to = counts[((int)key - low) * takers + LANE]++; if (places) places[to] = at; else values[to] = key)
  return true;
}

// Batcher's bitonic network on each `tile` of the keys, in local memory.
void sort_tiles(__global const double *keys, __global double *values, __global int *places, __local double *work,
                int length, int tile) {
  __local ushort *order = (__local ushort *)(work + tile);
  for (int start = 0; start < length; start += tile) {
    MEET();
    for (int at = LANE; at < tile; at += GROUP) {
      work[at] = start + at < length ? keys[start + at] : INFINITY;
      order[at] = at;
    }
    for (int size = 2; size <= tile; size *= 2) {
      for (int gap = size / 2; gap > 0; gap /= 2) {
        MEET();
        for (int pair = LANE; pair < tile / 2; pair += GROUP) {
          int a = 2 * pair - (pair & (gap - 1)), b = gap == size / 2 ? a ^ (size - 1) : a + gap;
          double x = work[a], y = work[b];
          if (!(y < x || (places && y == x && order[b] < order[a]))) continue;
          work[a] = y;
          work[b] = x;
          if (!places) continue;
          ushort earlier = order[b];
          order[b] = order[a];
          order[a] = earlier;
        }
      }
    }
    MEET();
    for (int at = LANE; at < min(tile, length - start); at += GROUP) {
      if (places) places[start + at] = min(start + order[at], length - 1); else values[start + at] = work[at];
    }
  }
}

// The tiles are merged back and forth, and start on the side from which the last pass ends in `out`.
#define SORT_IN_TILES(Element, values, places, merge) \
  if (length == 0 || sort_by_counting(keys, values(out), places(out), (__local int *)work, length)) return; \
  int bits = 32 - clz(length - 1), tile_bits = min(bits, 31 - clz(WORK_WORDS * 2 / 5)); \
  __global Element *from = (bits - tile_bits) % 2 ? spare : out, *to = from == out ? spare : out; \
  sort_tiles(keys, values(from), places(from), work, length, 1 << tile_bits); \
  for (int pass = tile_bits; pass < bits; pass++) { \
    MEET(); \
    merge; \
    __global Element *merged = to; \
    to = from; \
    from = merged; \
  }

#define GIVEN(memory) memory

#define NOT_GIVEN(memory) 0

void group_values(__global const double *keys, __global double *out, __global double *spare, __local double *work,
                  int length) {
  SORT_IN_TILES(double, GIVEN, NOT_GIVEN, merge_values(from, to, 1, length, 1 << pass, LANE, GROUP))
}

void group_order(__global const double *keys, __global int *out, __global int *spare, __local double *work, int length) {
  SORT_IN_TILES(int, NOT_GIVEN, GIVEN, merge_places(from, to, 1, length, 1 << pass, LANE, GROUP, keys))
}
