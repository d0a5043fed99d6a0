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
