// Many draws from one stream. Each lane jumps ahead to its own run of them.

// If a run does not end where the next begins, some draw took other `steps` than most, and all are drawn again in turn.
#define DRAW_IN_RUNS(generator, steps) \
  int start = start_of_run(LANE, GROUP, count), end = start_of_run(LANE + 1, GROUP, count), strays = 1; \
  if (count > 8) { \
    uint8 own = stream_after(*stream, jumps, (long)start * steps); \
    for (int at = start; at < end; at++) out[at] = generator(&own, first[at * first_step], second[at * second_step]); \
    strays = sum_of_lanes(!is_same_stream(own, stream_after(*stream, jumps, (long)end * steps)), (__local int *)work); \
  } \
  if (strays == 0) *stream = stream_after(*stream, jumps, (long)count * steps); \
  for (int at = 0; at < count && strays > 0; at++) { \
    double value = generator(stream, first[at * first_step], second[at * second_step]); \
    if (LANE == 0) out[at] = value; \
  }

void group_uniforms(uint8 *stream, __global const uint *jumps, __global const double *first, __global const double *second,
                    __global double *out, __local double *work, int count, int first_step, int second_step) {
  DRAW_IN_RUNS(r_runif, 1)
}

void group_normals(uint8 *stream, __global const uint *jumps, __global const double *first, __global const double *second,
                   __global double *out, __local double *work, int count, int first_step, int second_step) {
  DRAW_IN_RUNS(r_rnorm, 2)
}

void group_coins(uint8 *stream, __global const uint *jumps, __global const double *first, __global const double *second,
                 __global double *out, __local double *work, int count, int first_step, int second_step) {
  DRAW_IN_RUNS(r_rbinom, 1)
}

// Lanes make runs of attempts, in rounds that each keep to one mask. Where the limit shrinks, whether an attempt holds
// depends on how many held before it: that is guessed, and counted again until no lane's count moves.
void group_places(uint8 *stream, __global const uint *jumps, __global int *out, __local double *work, int count, int limit,
                  int shrinks) {
  __local int *words = (__local int *)work, *attempts = words + FIRST_FREE_WORD + LANE;
  long used = 0;
  for (int at = places_drawn(count, limit, shrinks) + LANE; at < count; at += GROUP) out[at] = 1;
  count = places_drawn(count, limit, shrinks);
  for (int done = 0, total; done < count;) {
    int n = limit - shrinks * done, steps = n > 0x8000 ? 2 : 1, mask = place_mask(n);
    int wanted = min(min(count - done, 16 * GROUP), shrinks ? n - (mask - mask / 2) : count);
    float rate = (n - 0.5f * shrinks * wanted) / (mask + 1.0f);
    int run = min((int)((wanted + 3 * sqrt((float)wanted)) / rate) / GROUP + 1, 16);
    uint8 own = stream_after(*stream, jumps, used + LANE * run * steps);
    for (int at = 0; at < run; at++) attempts[at * GROUP] = stream_place_bits(&own, n) & mask;
    int before = shrinks ? min((int)(LANE * run * rate), wanted) : 0;
    for (bool has_moved = true; has_moved;) {
      int held = 0;
      for (int at = 0; at < run; at++) held += attempts[at * GROUP] < n - shrinks * (before + held);
      int counted = min(sum_of_earlier_lanes(held, &total, words), wanted);
      has_moved = shrinks && sum_of_lanes(counted != before, words) > 0;
      before = counted;
    }
    int made = 0;
    for (; made < run && before < wanted; made++) {
      if (attempts[made * GROUP] < n - shrinks * before) out[done + before++] = attempts[made * GROUP] + 1;
    }
    used += steps * sum_of_lanes(made, words);
    done += min(total, wanted);
  }
  *stream = stream_after(*stream, jumps, used);
}

// 32 turns at a time. Each finds where its two values lay before them all, by undoing the earlier turns' moves.
void group_pool(__global const int *places, __global int *out, __global int *pool, __local double *work, int n, int size) {
  __local int *picks = (__local int *)work;
  for (int at = LANE; at < n; at += GROUP) pool[at] = at + 1;
  for (int done = 0; done < size; done += 32) {
    int turns = min(size - done, 32), last = n - 1 - done, place = 0, moved = last - LANE;
    bool stays = LANE < turns;
    if (stays) place = picks[LANE] = clamp(places[done + LANE], 1, moved + 1) - 1;
    MEET();
    if (stays) {
      int taken = place;
      for (int turn = turns - 1; turn >= 0; turn--) {
        stays &= turn <= LANE || picks[turn] != place;
        taken = turn < LANE && picks[turn] == taken ? last - turn : taken;
        moved = turn < LANE && picks[turn] == moved ? last - turn : moved;
      }
      out[done + LANE] = pool[taken];
      moved = pool[moved];
    }
    MEET();
    if (stays) pool[place] = moved;
  }
}
