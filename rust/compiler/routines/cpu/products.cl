// The product of a matrix with many vectors: those of many items, or the columns of one item's matrix.
// Each sum takes its terms in order.

#define MATRIX_AT(row, k) (transposed ? matrix[(k) + (long)(row) * inner] : matrix[(row) + (long)(k) * outer])

// With three vectors of rows for each, their sums fill three quarters of the registers.
#define PANEL_ITEMS (LANES == 8 ? 8 : 4)

#define PANEL_COLUMNS 128

// Three vectors of rows for up to `PANEL_COLUMNS` items, from a packed panel of the matrix that stays in the cache.
void product_by_panels(__global const double *restrict matrix, __global const double *restrict vectors,
                       __global double *restrict out, int outer, int inner, int count, int first_row, int transposed) {
  double8 panel[128][3], totals[PANEL_COLUMNS][3];
  for (int at = 0; at < min(count + PANEL_ITEMS, PANEL_COLUMNS) * 3; at++) totals[at / 3][at % 3] = (double8)(0);
  for (int start = 0; start < inner; start += 128) {
    int depth = min(inner - start, 128);
    for (int k = 0; k < depth; k++) {
      if (!transposed && first_row + 3 * LANES <= outer) {
        for (int i = 0; i < 3; i++) panel[k][i] = vload8(i, matrix + first_row + (long)(start + k) * outer);
      } else {
        for (int i = 0; i < 3 * LANES; i++) ((double *)panel[k])[i] = MATRIX_AT(min(first_row + i, outer - 1), start + k);
      }
    }
    for (int item = 0; item < count; item += PANEL_ITEMS) {
      __global const double *columns[PANEL_ITEMS];
      double8 sums[PANEL_ITEMS][3];
      _Pragma("unroll") for (int j = 0; j < PANEL_ITEMS; j++) {
        columns[j] = vectors + start + (long)min(item + j, count - 1) * inner;
        _Pragma("unroll") for (int i = 0; i < 3; i++) sums[j][i] = totals[item + j][i];
      }
      // The next panel's columns lie too far apart for the processor to foresee, so each pass asks for a share of them.
      ulong next = (ulong)matrix + 8 * (first_row + (long)(start + 128) * outer + 8 * (item / PANEL_ITEMS));
      bool fetches = !transposed && item < 4 * PANEL_ITEMS && start + 128 < inner;
      for (int k = 0; k < depth; k++) {
        #ifdef __x86_64__
        if (fetches) __builtin_prefetch((const char *)(next + 8 * (long)k * outer), 0, 2);
        #endif
        _Pragma("unroll") for (int j = 0; j < PANEL_ITEMS; j++) {
          _Pragma("unroll") for (int i = 0; i < 3; i++) sums[j][i] = fma(panel[k][i], (double8)(columns[j][k]), sums[j][i]);
        }
      }
      _Pragma("unroll") for (int at = 0; at < 3 * PANEL_ITEMS; at++) totals[item + at / 3][at % 3] = sums[at / 3][at % 3];
    }
  }
  for (int item = 0; item < count; item++)
    for (int i = 0; i < min(outer - first_row, 3 * LANES); i++)
      out[first_row + i + (long)item * outer] = ((double *)totals[item])[i];
}

// Of a matrix's product with itself only the upper half is worked out.
void cpu_product(__global const double *left, __global const double *right, __global double *out,
                 __global const volatile int *interrupt, int rows, int inner, int columns, int transposed) {
  bool is_symmetric = transposed && left == right && rows == columns;
  for (int row = 0; row < rows; row += 3 * LANES) {
    for (long column = is_symmetric ? row : 0; column < columns && !*interrupt; column += PANEL_COLUMNS) {
      int count = min(columns - (int)column, PANEL_COLUMNS);
      product_by_panels(left, right + column * inner, out + column * rows, rows, inner, count, row, transposed);
    }
  }
  for (long column = 0; column < columns && is_symmetric; column++)
    for (long row = column + 1; row < rows; row++) out[row + column * rows] = out[column + row * rows];
}
