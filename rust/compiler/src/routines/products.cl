// Matrix products for a chunk of items: out (outer by items) = op(matrix) (outer by inner) times vectors (inner by items).

#define MATRIX_AT(row, k) (transposed ? matrix[(k) + (long)(row) * inner] : matrix[(row) + (long)(k) * outer])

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

// For a CPU. A work-item makes 24 rows for 64 items, from a packed panel of the matrix that stays in the cache.
void product_by_panels(__global const double *restrict matrix, __global const double *restrict vectors,
                       __global double *restrict out, int outer, int inner, int items, bool transposed) {
  int first_row = get_group_id(0) * 24, first_item = get_group_id(1) * 64, count = min(items - first_item, 64);
  double8 panel[128][3], totals[64][3];
  for (int at = 0; at < 64 * 3; at++) totals[at / 3][at % 3] = 0;
  for (int start = 0; start < inner; start += 128) {
    int depth = min(inner - start, 128);
    for (int k = 0; k < depth; k++) {
      if (!transposed && first_row + 24 <= outer) {
        for (int i = 0; i < 3; i++) panel[k][i] = vload8(i, matrix + first_row + (long)(start + k) * outer);
      } else {
        for (int i = 0; i < 24; i++) ((double *)panel[k])[i] = MATRIX_AT(min(first_row + i, outer - 1), start + k);
      }
    }
    for (int item = 0; item < count; item += 8) {
      __global const double *columns[8];
      double8 sums[8][3];
      _Pragma("unroll") for (int j = 0; j < 8; j++) {
        columns[j] = vectors + start + (long)(first_item + min(item + j, count - 1)) * inner;
        _Pragma("unroll") for (int i = 0; i < 3; i++) sums[j][i] = totals[item + j][i];
      }
      for (int k = 0; k < depth; k++) {
        _Pragma("unroll") for (int j = 0; j < 8; j++) {
          _Pragma("unroll") for (int i = 0; i < 3; i++) sums[j][i] = fma(panel[k][i], (double8)(columns[j][k]), sums[j][i]);
        }
      }
      _Pragma("unroll") for (int at = 0; at < 24; at++) totals[item + at / 3][at % 3] = sums[at / 3][at % 3];
    }
  }
  for (int item = 0; item < count; item++)
    for (int i = 0; i < min(outer - first_row, 24); i++)
      out[first_row + i + (long)(first_item + item) * outer] = ((double *)totals[item])[i];
}
