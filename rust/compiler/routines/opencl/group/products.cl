// Products of one item's matrices.

// Cell (i, k) of a matrix lies at `start[i * down + k * across]`.
typedef struct {
  __global const double *start;
  long down, across;
} Strided;

// Sets `out` to a times b, or else takes the products from it one by one and unfused, as ir/algebra.rs does. A lane
// takes 8 cells of a row.
__attribute__((always_inline)) void multiply_by_lanes(
    Team team, Strided a, Strided b, __global double *out, long pitch, int rows, int inner, int columns, bool takes_away,
    bool is_lower_only) {
  for (int tile = team.lane; tile < rows * ((columns + 7) / 8); tile += team.lanes) {
    int row = tile % rows, first = tile / rows * 8, width = min(is_lower_only ? row + 1 - first : 8, columns - first);
    if (width <= 0) continue;
    double cells[8];
    _Pragma("unroll") for (int j = 0; j < 8; j++) cells[j] = takes_away && j < width ? out[row + (first + j) * pitch] : 0;
    _Pragma("unroll 4") for (int k = 0; k < inner; k++) {
      double left = a.start[row * a.down + k * a.across];
      _Pragma("unroll") for (int j = 0; j < 8; j++) {
        double right = b.start[k * b.down + min(first + j, columns - 1) * b.across];
        cells[j] = takes_away ? cells[j] - left * right : fma(left, right, cells[j]);
      }
    }
    _Pragma("unroll") for (int j = 0; j < 8; j++) if (j < width) out[row + (first + j) * pitch] = cells[j];
  }
}

// A warp makes 32 by 32 cells on the tensor cores, and with `mirrors` their mirror images too.
__attribute__((always_inline)) void multiply_tile(
    Strided a, __global const double *b, __global double *out, int rows, int inner, int columns, int first_row,
    int first_column, bool mirrors) {
  int quad = LANE % 32 / 4, term = LANE % 4;
  __global const double *lefts[4], *rights[4];
  double4 sums[2][4];
  _Pragma("unroll") for (int i = 0; i < 4; i++) {
    lefts[i] = a.start + min(first_row + 8 * i + quad, rows - 1) * a.down;
    rights[i] = b + (long)min(first_column + 8 * i + quad, columns - 1) * inner;
    sums[0][i] = sums[1][i] = 0;
  }
  // All the loads of 16 terms are on their way at once.
  _Pragma("unroll 1") for (int first = term; first - term < inner; first += 16) {
    double left[4][4], right[4][4];
    _Pragma("unroll") for (int at = 0; at < 16; at++) {
      int k = first + at / 4 * 4;
      left[at / 4][at % 4] = k < inner ? lefts[at % 4][k * a.across] : 0;
      right[at / 4][at % 4] = k < inner ? rights[at % 4][k] : 0;
    }
    _Pragma("unroll") for (int at = 0; at < 32; at++) {
      int step = at / 8, half_of = at / 4 % 2;
      double2 pair = (double2)(left[step][2 * half_of], left[step][2 * half_of + 1]);
      sums[half_of][at % 4] = multiply_in_warp(pair, right[step][at % 4], sums[half_of][at % 4]);
    }
  }
  _Pragma("unroll") for (int at = 0; at < 32; at++) {
    long row = first_row + at / 16 * 16 + at % 4 / 2 * 8 + quad, column = first_column + at / 4 % 4 * 8 + 2 * term + at % 2;
    double4 four = sums[at / 16][at / 4 % 4];
    double sum = at % 4 == 0 ? four.s0 : at % 4 == 1 ? four.s1 : at % 4 == 2 ? four.s2 : four.s3;
    if (row < rows && column < columns) out[row + column * rows] = sum;
    if (row < rows && column < columns && mirrors) out[column + row * rows] = sum;
  }
}

__attribute__((always_inline)) void multiply_by_team(
    Team team, __global const double *left, __global const double *right, __global double *out, int rows, int inner,
    int columns, int transposed) {
  Strided a = {left, transposed ? inner : 1, transposed ? 1 : rows}, b = {right, 1, inner};
  #if NVIDIA_CAPABILITY >= 80
  bool is_symmetric = transposed && left == right && rows == columns;
  for (int column = 0, tile = 0; column < columns; column += 32) {
    for (int row = 0; row < (is_symmetric ? column + 1 : rows); row += 32, tile++) {
      if (tile % (team.lanes / 32) != team.lane / 32) continue;
      multiply_tile(a, right, out, rows, inner, columns, row, column, is_symmetric && row < column);
    }
  }
  #else
  multiply_by_lanes(team, a, b, out, rows, rows, inner, columns, false, false);
  #endif
}

void group_product(__global const double *left, __global const double *right, __global double *out, __local double *work,
                   int rows, int inner, int columns, int transposed) {
  multiply_by_team(OWN_GROUP, left, right, out, rows, inner, columns, transposed);
}
