// Sorting in an arena, where consecutive elements lie `stride` apart. No key is NaN.

// One pass of a merge sort, from runs of `run` elements to runs of twice that. Each lane writes a stretch of `to`, and
// finds where its stretch begins by bisection. With `places`, the elements are positions and `keys` is read through them.
#define MERGE_PASS(KEY) \
  int share = (length - 1) / lanes + 1, next = (int)min((long)lane * share, (long)length); \
  int stop = (int)min((long)next + share, (long)length); \
  while (next < stop) { \
    int start = (int)(next / (2L * run) * (2L * run)); \
    int middle = (int)min((long)start + run, (long)length), end = (int)min((long)middle + run, (long)length); \
    int left = max(start, next - (end - middle)), highest = min(next, middle); \
    while (left < highest) { \
      int probe = left + (highest - left) / 2; \
      if (KEY(probe) <= KEY(middle + (next - probe) - 1)) left = probe + 1; else highest = probe; \
    } \
    int right = middle + (next - left); \
    for (int last = min(end, stop); next < last; next++) { \
      bool takes_left = right >= end || (left < middle && KEY(left) <= KEY(right)); \
      to[(long)next * stride] = from[(long)(takes_left ? left : right) * stride]; \
      left += takes_left; \
      right += !takes_left; \
    } \
  }

#define OWN_KEY(at) from[(long)(at) * stride]

#define KEY_OF_PLACE(at) keys[(long)from[(long)(at) * stride] * stride]

void merge_values(__global const real *from, __global real *to, int stride, int length, int run, int lane, int lanes) {
  MERGE_PASS(OWN_KEY)
}

void merge_places(__global const int *from, __global int *to, int stride, int length, int run, int lane, int lanes,
                  __global const real *keys) {
  MERGE_PASS(KEY_OF_PLACE)
}

// Puts at `place` the value that sorting would. Partitions have no branch on the data, and the pivot's position is
// hashed so that no ordinary pattern makes them lopsided.
void select_place(__global real *values, int stride, int length, int place) {
  int low = 0, high = length;
  uint hash = 2463534242u;
  while (high - low > 1) {
    hash = hash * 1664525u + 1013904223u;
    real a = values[(long)(low + mul_hi(hash, (uint)(high - low))) * stride];
    real b = values[(long)(low + (high - low) / 2) * stride], c = values[(long)(high - 1) * stride];
    real pivot = max(min(a, b), min(max(a, b), c));
    int below = low;
    for (int at = low; at < high; at++) {
      real value = values[(long)at * stride];
      values[(long)at * stride] = values[(long)below * stride];
      values[(long)below * stride] = value;
      below += value < pivot;
    }
    if (place < below) {
      high = below;
    } else if (below > low) {
      low = below;
    } else {
      // The pivot is the least, so the values equal to it are split off instead.
      for (int at = low; at < high; at++) {
        real value = values[(long)at * stride];
        values[(long)at * stride] = values[(long)below * stride];
        values[(long)below * stride] = value;
        below += !(pivot < value);
      }
      if (place < below) return;
      low = below;
    }
  }
}
