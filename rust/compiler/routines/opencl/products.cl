// Matrix products for a chunk of items: out (outer by items) = op(matrix) (outer by inner) times vectors (inner by items).

// For any GPU. A group of 256 makes a tile of 64 by 64, and each work-item 4 by 4 of it. `tiles` holds 2 * 16 * 64.
void product_by_tiles(__global const double *restrict matrix, __global const double *restrict vectors,
                      __global double *restrict out, int outer, int inner, int items, bool transposed,
                      __local double *tiles) {
  int member = get_local_id(0), first_row = get_group_id(0) * 64, first_item = get_group_id(1) * 64;
  double sums[4][4] = {{0}};
  for (int start = 0; start < inner; start += 16) {
    for (int at = member; at < 1024; at += 256) {
      int row = first_row + at % 64, k = start + at / 64, item = first_item + at / 16, step = start + at % 16;
      tiles[at] = row < outer && k < inner ? MATRIX_AT(row, k) : 0;
      tiles[1024 + at % 16 * 64 + at / 16] = item < items && step < inner ? vectors[step + (long)item * inner] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sums[i][j] = fma(tiles[k * 64 + member % 16 + 16 * i], tiles[1024 + k * 64 + member / 16 + 16 * j], sums[i][j]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      int row = first_row + member % 16 + 16 * i, item = first_item + member / 16 + 16 * j;
      if (row < outer && item < items) out[row + (long)item * outer] = sums[i][j];
    }
}

// For a CPU, with one work-item to a tile of 24 rows for 64 items.
void product_by_work_items(__global const double *restrict matrix, __global const double *restrict vectors,
                           __global double *restrict out, int outer, int inner, int items, bool transposed) {
  int first = get_group_id(1) * 64;
  product_by_panels(matrix, vectors + (long)first * inner, out + (long)first * outer, outer, inner,
                    min(items - first, 64), get_group_id(0) * 24, transposed);
}

// sums += a (16 by 4) times b (4 by 8) on NVIDIA's tensor cores, each matrix spread over a warp.
double4 multiply_in_warp(double2 a, double b, double4 sums) {
  double s0 = sums.s0, s1 = sums.s1, s2 = sums.s2, s3 = sums.s3, upper = a.s0, lower = a.s1;
  #if NVIDIA_CAPABILITY >= 90
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3) : "d"(upper), "d"(lower), "d"(b));
  #elif NVIDIA_CAPABILITY >= 80
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(s0), "+d"(s1) : "d"(upper), "d"(b));
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(s2), "+d"(s3) : "d"(lower), "d"(b));
  #endif
  return (double4)(s0, s1, s2, s3);
}

// One of the 8 terms of a tile's 192 lines: cells up to 1024 are in the matrix's rows, and the others in the vectors.
typedef struct {
  __global const double *source;
  int term, place;
} tile_cell;

// It keeps the local memory's banks apart, for neighbours along the lines and along the terms.
int place_in_tile(int line, int term) {
  return line + 196 * term + term / 4 * 2;
}

tile_cell cell_of_tile(int at, __global const double *matrix, __global const double *vectors, int outer, int inner, int items,
                       bool transposed) {
  bool is_along_terms = at >= 1024 || transposed;
  int line = is_along_terms ? at / 8 : at % 128, term = is_along_terms ? at % 8 : at / 128;
  long row = min((int)get_group_id(0) * 128 + line, outer - 1), item = min((int)get_group_id(1) * 64 + line % 64, items - 1);
  tile_cell cell = {vectors + term + item * inner, term, place_in_tile(line, term)};
  if (at < 1024) cell.source = transposed ? matrix + term + row * inner : matrix + row + (long)term * outer;
  return cell;
}

// Starts to copy a member's cells where `left` terms remain, with 0 for the others, and moves them on.
__attribute__((always_inline)) void start_copying(tile_cell *cells, __local double *tile, int left, long step) {
  _Pragma("unroll") for (int i = 0; i < 6; i++) {
    uint to = (uint)(size_t)(tile + cells[i].place), bytes = cells[i].term < left ? 8 : 0;
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" : : "r"(to), "l"(cells[i].source), "r"(bytes) : "memory");
    cells[i].source += i < 4 ? step : 8L;
  }
  asm volatile("cp.async.commit_group;" : : : "memory");
}

// A lane's share of four terms: eight of the matrix's cells, and four of the vectors'.
typedef struct {
  double of_matrix[8], of_vectors[4];
} lane_share;

__attribute__((always_inline)) void add_terms(double4 *sums, lane_share *share) {
  _Pragma("unroll") for (int at = 0; at < 16; at++) {
    double2 rows = (double2)(share->of_matrix[at / 4 * 2], share->of_matrix[at / 4 * 2 + 1]);
    sums[at] = multiply_in_warp(rows, share->of_vectors[at % 4], sums[at]);
  }
}

// For NVIDIA's GPUs. A group of 256 makes a tile of 128 by 64, 8 terms at a time. Each warp takes 64 by 32 of it for
// four of those terms, which asks least of the local memory. All is read well before it is used: into the cache, into a
// third of `tiles`, and from there as shares.
__attribute__((always_inline)) void product_by_warps(
    __global const double *restrict matrix, __global const double *restrict vectors, __global double *restrict out,
    int outer, int inner, int items, bool transposed, __local double *tiles) {
  const int THIRD = 1568;
  int member = get_local_id(0) % 256, quad = member % 32 / 4, term = member % 4, team = member / 128;
  int own_row = member / 32 % 2 * 64 + quad, own_item = member / 64 % 2 * 32;
  long step = transposed ? 8L : 8L * outer, far_step = member < 128 ? step : 8L;
  tile_cell cells[6];
  _Pragma("unroll") for (int i = 0; i < 6; i++) {
    cells[i] = cell_of_tile(member + 256 * i, matrix, vectors, outer, inner, items, transposed);
  }
  __global const double *far = cell_of_tile(min(member, 191) * 8, matrix, vectors, outer, inner, items, transposed).source;
  __local double *a = tiles + place_in_tile(own_row, 4 * team + term);
  __local double *b = tiles + place_in_tile(128 + own_item + quad, 4 * team + term);
  double4 sums[16];
  _Pragma("unroll") for (int at = 0; at < 16; at++) sums[at] = 0;
  lane_share shares[2] = {{{0}, {0}}, {{0}, {0}}};
  start_copying(cells, tiles, inner, step);
  start_copying(cells, tiles + THIRD, inner - 8, step);
  for (int left = inner, now = 0, spent = 2 * THIRD; left > 0;) {
    _Pragma("unroll") for (int side = 0; side < 2; side++, left -= 8, far += far_step) {
      asm volatile("cp.async.wait_group 1;" : : : "memory");
      barrier(CLK_LOCAL_MEM_FENCE);
      _Pragma("unroll") for (int i = 0; i < 8; i++) shares[side].of_matrix[i] = a[now + 8 * i];
      _Pragma("unroll") for (int i = 0; i < 4; i++) shares[side].of_vectors[i] = b[now + 8 * i];
      start_copying(cells, tiles + spent, left - 16, step);
      if (left >= 72) asm volatile("prefetch.global.L2 [%0];" : : "l"(far + 8 * far_step));
      add_terms(sums, &shares[1 - side]);
      spent = now;
      now = now == 2 * THIRD ? 0 : now + THIRD;
    }
  }
  add_terms(sums, &shares[1]);
  asm volatile("cp.async.wait_all;" : : : "memory");
  int first_row = get_group_id(0) * 128 + own_row, first_item = get_group_id(1) * 64 + own_item + 2 * term;
  __local double2 *handed = (__local double2 *)tiles + member % 128;
  _Pragma("unroll") for (int from = 0; from < 16; from += 8) {
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll") for (int at = 0; at < 8; at++) {
      if (team == 1) handed[256 * at] = sums[from + at].lo, handed[256 * at + 128] = sums[from + at].hi;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll") for (int at = 0; at < 8; at++) {
      int row = first_row + (from + at) / 4 * 16, item = first_item + at % 4 * 8;
      if (team == 1 || row >= outer || item >= items) continue;
      double4 sum = sums[from + at] + (double4)(handed[256 * at], handed[256 * at + 128]);
      __global double *place = out + row + (long)item * outer;
      place[0] = sum.s0;
      if (item + 1 < items) place[outer] = sum.s1;
      if (row + 8 < outer) place[8] = sum.s2;
      if (row + 8 < outer && item + 1 < items) place[outer + 8] = sum.s3;
    }
  }
}
