// The routines of this folder are called by all the lanes of an item together, and give each the same result. Their
// group has a multiple of 32 lanes, and `work` is local memory of `Mapping::work_doubles`.

#define LANE ((int)get_local_id(0))

#define GROUP ((int)get_local_size(0))

// The lanes that share work in which none waits for another.
typedef struct {
  int lane, lanes;
} Team;

#define OWN_GROUP ((Team){LANE, GROUP})

#define WORK_WORDS (40 * min(GROUP, 128))

// `sum_of_earlier_lanes` takes the first words.
#define FIRST_FREE_WORD (GROUP + 8)

#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

int sum_of_earlier_lanes(int value, int *total, __local int *words) {
  int sum = value;
  #if NVIDIA_CAPABILITY >= 70
  _Pragma("unroll") for (int gap = 1; gap < 32; gap *= 2) {
    int other;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(other) : "r"(sum), "r"(gap));
    sum += LANE % 32 >= gap ? other : 0;
  }
  MEET();
  if (LANE % 32 == 31) words[LANE / 32] = sum;
  MEET();
  *total = 0;
  for (int warp = 0; warp < GROUP / 32; warp++) {
    sum += warp < LANE / 32 ? words[warp] : 0;
    *total += words[warp];
  }
  #else
  for (int gap = 1; gap < 2 * GROUP; gap *= 2) {
    MEET();
    words[LANE] = sum;
    MEET();
    sum += LANE >= gap ? words[LANE - gap] : 0;
  }
  *total = words[GROUP - 1];
  #endif
  return sum - value;
}

int sum_of_lanes(int value, __local int *words) {
  int total;
  sum_of_earlier_lanes(value, &total, words);
  return total;
}

// Where a lane's run begins, if `takers` lanes share `count` places. It ends where the next lane's begins.
int start_of_run(int lane, int takers, int count) {
  return (int)min((long)lane * (count / takers + 1), (long)count);
}

void group_kept(__global const int *flags, __global int *places, __local double *work, int count) {
  for (int start = 0, kept = 0, total; start < count; start += 4 * GROUP, kept += total) {
    int first = start + 4 * LANE, own = 0;
    _Pragma("unroll") for (int at = 0; at < 4; at++) own |= (first + at < count && flags[first + at]) << at;
    int to = kept + sum_of_earlier_lanes(popcount(own), &total, (__local int *)work);
    _Pragma("unroll") for (int at = 0; at < 4; at++) if (own >> at & 1) places[to++] = first + at;
  }
}
