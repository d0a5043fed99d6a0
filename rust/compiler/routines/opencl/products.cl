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

// For NVIDIA's GPUs. A group of 256 makes a tile of 128 by 64, and each warp 32 by 32 of it, 12 terms at a time. The
// next 12 are fetched meanwhile, for the other half of `tiles`. Pitches of 132 and 12 keep the memory's banks apart.
__attribute__((always_inline)) void product_by_warps(
    __global const double *restrict matrix, __global const double *restrict vectors, __global double *restrict out,
    int outer, int inner, int items, bool transposed, __local double *tiles) {
  int member = get_local_id(0), first_row = get_group_id(0) * 128, first_item = get_group_id(1) * 64;
  int quad = member % 32 / 4, term = member % 4, own_row = member / 32 % 4 * 32, own_item = member / 128 * 32;
  int row_pitch = transposed ? 12 : 1, term_pitch = transposed ? 1 : 132;
  __global const double *sources[9];
  int terms[9], places[9];
  _Pragma("unroll") for (int i = 0; i < 9; i++) {
    int at = member + 256 * (i % 6), is_along_terms = i >= 6 || transposed;
    int line = is_along_terms ? at / 12 : at % 128, k = terms[i] = is_along_terms ? at % 12 : at / 128;
    sources[i] = i < 6 ? (transposed ? matrix + k + (long)min(first_row + line, outer - 1) * inner
                                     : matrix + min(first_row + line, outer - 1) + (long)k * outer)
                       : vectors + k + (long)min(first_item + line, items - 1) * inner;
    places[i] = i < 6 ? line * row_pitch + k * term_pitch : 1584 + at;
  }
  double fetched[9];
  double4 sums[2][4];
  _Pragma("unroll") for (int at = 0; at < 8; at++) sums[at / 4][at % 4] = 0;
  _Pragma("unroll") for (int i = 0; i < 9; i++) fetched[i] = terms[i] < inner ? *sources[i] : 0;
  for (int left = inner, side = 0; left > 0; left -= 12, side = 2352 - side) {
    __local double *tile = tiles + side;
    _Pragma("unroll") for (int i = 0; i < 9; i++) tile[places[i]] = fetched[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll") for (int i = 0; i < 9; i++) {
      long step = i < 6 && !transposed ? 12L * outer : 12L;
      sources[i] += step;
      fetched[i] = terms[i] < left - 12 ? *sources[i] : 0;
      if (terms[i] < left - 36) asm volatile("prefetch.global.L2 [%0];" : : "l"(sources[i] + 2 * step));
    }
    _Pragma("unroll") for (int k = 0; k < 12; k += 4) {
      __local double *a = tile + (own_row + quad) * row_pitch + (k + term) * term_pitch;
      __local double *b = tile + 1584 + (own_item + quad) * 12 + k + term;
      double2 rows[2] = {(double2)(a[0], a[8 * row_pitch]), (double2)(a[16 * row_pitch], a[24 * row_pitch])};
      _Pragma("unroll") for (int j = 0; j < 4; j++) {
        _Pragma("unroll") for (int i = 0; i < 2; i++) sums[i][j] = multiply_in_warp(rows[i], b[96 * j], sums[i][j]);
      }
    }
  }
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
