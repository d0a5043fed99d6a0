// A stable sort for the built-in engine, where consecutive elements lie `stride` apart. It deals the keys into buckets
// of equal width, and large buckets again. Then no key is far from its place, and insertion ends it.

#define MOST_BUCKETS 2048

#define LARGEST_INSERTED 12

// Whole numbers in the order of the keys, in which both zeros are one.
ulong key_bits(double key) {
  long bits = as_long(key + 0.0);
  return (ulong)(bits ^ (bits >> 63 | LONG_MIN));
}

// Buckets go by value at first, which spreads most data evenly, and then by bits, which bounds the depth.
#define BUCKET_OF(key) \
  (by_value ? (int)fmax(0.0, fmin(((key) - low) * scale, buckets - 1.0)) : (int)min((key_bits(key) - least) >> shift, (ulong)buckets - 1))

// `places` may be null. With NaN, which only a failed item has, the order is any.
__attribute__((noinline))
void deal(__global real *keys, __global real *spare, __global int *places, __global int *spare_places, long stride,
          int length, int depth) {
  double low = INFINITY, high = -INFINITY;
  for (long at = 0; at < length; at++) {
    double key = keys[at * stride];
    low = key < low ? key : low;
    high = key > high ? key : high;
  }
  if (!(low < high) || depth > 24) return;
  int bits = 32 - clz((uint)min(length, MOST_BUCKETS - 1)), buckets = 1 << bits;
  ulong least = key_bits(low);
  int shift = max(64 - clz(key_bits(high) - least) - bits, 0);
  double scale = buckets / (high - low);
  bool by_value = depth < 2 && isnormal(scale);
  int ends[MOST_BUCKETS];
  for (int bucket = 0; bucket < buckets; bucket++) ends[bucket] = 0;
  for (long at = 0; at < length; at++) {
    real key = spare[at * stride] = keys[at * stride];
    ends[BUCKET_OF(key)]++;
  }
  if (places) for (long at = 0; at < length; at++) spare_places[at * stride] = places[at * stride];
  int fullest = 0;
  for (int bucket = 0, start = 0; bucket < buckets; bucket++) {
    int count = ends[bucket];
    fullest = max(fullest, count);
    ends[bucket] = start;
    start += count;
  }
  for (long at = 0; at < length; at++) {
    real key = spare[at * stride];
    long to = ends[BUCKET_OF(key)]++ * stride;
    keys[to] = key;
    if (places) places[to] = spare_places[at * stride];
  }
  for (int bucket = 0, start = 0; bucket < buckets && fullest > LARGEST_INSERTED; start = ends[bucket++]) {
    if (ends[bucket] - start <= LARGEST_INSERTED) continue;
    __global int *own_places = places ? places + start * stride : places;
    deal(keys + start * stride, spare, own_places, spare_places, stride, ends[bucket] - start, depth + 1);
  }
}

void insert_each(__global real *keys, __global int *places, long stride, int length) {
  for (long at = stride; at < length * stride; at += stride) {
    real key = keys[at];
    if (!(key < keys[at - stride])) continue;
    int place = places ? places[at] : 0;
    long to = at, furthest = max(at - LARGEST_INSERTED * stride, (long)0);
    for (; to > furthest && key < keys[to - stride]; to -= stride) {
      keys[to] = keys[to - stride];
      if (places) places[to] = places[to - stride];
    }
    keys[to] = key;
    if (places) places[to] = place;
  }
}

void deal_values(__global real *keys, __global real *spare, int stride, int length) {
  if (length > LARGEST_INSERTED) deal(keys, spare, 0, 0, stride, length, 0);
  insert_each(keys, 0, stride, length);
}

void deal_places(__global int *places, __global int *spare_places, __global real *keys, __global real *spare, int stride,
                 int length) {
  if (length > LARGEST_INSERTED) deal(keys, spare, places, spare_places, stride, length, 0);
  insert_each(keys, places, stride, length);
}
