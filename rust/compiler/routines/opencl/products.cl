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

// Of twelve terms for a tile: cells up to 1536 are the matrix's, and the other 768 the vectors'.
typedef struct {
  __global const double *source;
  int term, place;
} tile_cell;

tile_cell cell_of_tile(int at, __global const double *matrix, __global const double *vectors, int outer, int inner, int items,
                       bool transposed) {
  bool is_along_terms = at >= 1536 || transposed;
  int line = is_along_terms ? at % 1536 / 12 : at % 128, term = is_along_terms ? at % 12 : at / 128;
  long row = min((int)get_group_id(0) * 128 + line, outer - 1), item = min((int)get_group_id(1) * 64 + line, items - 1);
  tile_cell cell = {vectors + term + item * inner, term, 48 + at};
  if (at < 1536) cell.source = transposed ? matrix + term + row * inner : matrix + row + (long)term * outer;
  if (at < 1536) cell.place = transposed ? at : line + 132 * term;
  return cell;
}

// Reads a member's cells where `left` terms remain, and moves them on.
__attribute__((always_inline)) void fetch_cells(double *fetched, tile_cell *cells, int left, long step) {
  if (left >= 12) {
    _Pragma("unroll") for (int i = 0; i < 9; i++) fetched[i] = *cells[i].source;
  } else {
    _Pragma("unroll") for (int i = 0; i < 9; i++) fetched[i] = cells[i].term < left ? *cells[i].source : 0;
  }
  _Pragma("unroll") for (int i = 0; i < 9; i++) cells[i].source += i < 6 ? step : 12L;
}

// A lane's share of four terms: four of the matrix's cells, and four of the vectors'.
double8 share_of_terms(__local double *a, __local double *b, int row_pitch) {
  return (double8)(a[0], a[8 * row_pitch], a[16 * row_pitch], a[24 * row_pitch], b[0], b[96], b[192], b[288]);
}

__attribute__((always_inline)) void add_terms(double4 sums[2][4], double8 share) {
  double of_vectors[4] = {share.s4, share.s5, share.s6, share.s7};
  _Pragma("unroll") for (int j = 0; j < 4; j++) {
    sums[0][j] = multiply_in_warp(share.s01, of_vectors[j], sums[0][j]);
    sums[1][j] = multiply_in_warp(share.s23, of_vectors[j], sums[1][j]);
  }
}

// For NVIDIA's GPUs. A group of 256 makes a tile of 128 by 64, and each warp 32 by 32 of it, 12 terms at a time. All is
// read a step before it is used: into the cache, into registers, into a half of `tiles`, and from there as shares.
// Pitches of 132 and 12 keep the memory's banks apart.
__attribute__((always_inline)) void product_by_warps(
    __global const double *restrict matrix, __global const double *restrict vectors, __global double *restrict out,
    int outer, int inner, int items, bool transposed, __local double *tiles) {
  int member = get_local_id(0), first_row = get_group_id(0) * 128, first_item = get_group_id(1) * 64;
  int quad = member % 32 / 4, term = member % 4, own_row = member / 32 % 4 * 32, own_item = member / 128 * 32;
  int row_pitch = transposed ? 12 : 1, term_pitch = transposed ? 1 : 132;
  long step = transposed ? 12L : 12L * outer, far_step = member < 192 ? step : 12L;
  tile_cell cells[9];
  _Pragma("unroll") for (int i = 0; i < 9; i++) {
    cells[i] = cell_of_tile(member % 256 + 256 * i, matrix, vectors, outer, inner, items, transposed);
  }
  int far_cell = member < 192 ? 8 * member : 1536 + 12 * (member - 192);
  __global const double *far = cell_of_tile(far_cell, matrix, vectors, outer, inner, items, transposed).source + 4 * far_step;
  __local double *a = tiles + (own_row + quad) * row_pitch + term * term_pitch;
  __local double *b = tiles + 1584 + (own_item + quad) * 12 + term;
  double fetched[9];
  double4 sums[2][4];
  double8 last = 0;
  _Pragma("unroll") for (int at = 0; at < 8; at++) sums[at / 4][at % 4] = 0;
  fetch_cells(fetched, cells, inner, step);
  for (int left = inner, side = 0; left > 0; left -= 12, side = 2352 - side, far += far_step) {
    _Pragma("unroll") for (int i = 0; i < 9; i++) tiles[side + cells[i].place] = fetched[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    double8 first = share_of_terms(a + side, b + side, row_pitch);
    fetch_cells(fetched, cells, left - 12, step);
    add_terms(sums, last);
    if (left >= 60) asm volatile("prefetch.global.L2 [%0];" : : "l"(far));
    double8 second = share_of_terms(a + side + 4 * term_pitch, b + side + 4, row_pitch);
    add_terms(sums, first);
    last = share_of_terms(a + side + 8 * term_pitch, b + side + 8, row_pitch);
    add_terms(sums, second);
  }
  add_terms(sums, last);
  _Pragma("unroll") for (int at = 0; at < 8; at++) {
    int row = first_row + own_row + at / 4 * 16 + quad, item = first_item + own_item + at % 4 * 8 + 2 * term;
    double4 sum = sums[at / 4][at % 4];
    __global double *place = out + row + (long)item * outer;
    if (row < outer && item < items) place[0] = sum.s0;
    if (row < outer && item + 1 < items) place[outer] = sum.s1;
    if (row + 8 < outer && item < items) place[8] = sum.s2;
    if (row + 8 < outer && item + 1 < items) place[outer + 8] = sum.s3;
  }
}
