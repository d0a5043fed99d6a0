// Factorisations and triangular solves for the built-in engine. Each cell has its products taken away one by one, in
// order and unfused, so these give the bits of the loops in ir/algebra.rs.

// line[at] -= lines[at + k * pitch] * factors[k * step], for each k below `count`
void take_away(__global double *line, int length, __global const double *lines, long pitch,
               __global const double *factors, long step, int count) {
  int at = 0;
  for (; at + 4 * LANES <= length; at += 4 * LANES) {
    double8 rests[4];
    _Pragma("unroll") for (int i = 0; i < 4; i++) rests[i] = vload8(i, line + at);
    for (int k = 0; k < count; k++) {
      _Pragma("unroll") for (int i = 0; i < 4; i++) rests[i] -= vload8(i, lines + at + k * pitch) * factors[k * step];
    }
    _Pragma("unroll") for (int i = 0; i < 4; i++) vstore8(rests[i], i, line + at);
  }
  for (; at + LANES <= length; at += LANES) {
    double8 rest = vload8(0, line + at);
    for (int k = 0; k < count; k++) rest -= vload8(0, lines + at + k * pitch) * factors[k * step];
    vstore8(rest, 0, line + at);
  }
  for (int k = 0; k < count; k++)
    for (int i = at; i < length; i++) line[i] -= lines[i + k * pitch] * factors[k * step];
}

// The same for four lines that lie `pitch` apart, whose factors are the first four cells of `lines`. Gives how many cells
// of each it has taken, in whole pairs of vectors.
int take_from_four(__global double *line, int length, __global const double *lines, long pitch, int count) {
  int at = 0;
  for (; at + 2 * LANES <= length; at += 2 * LANES) {
    double8 rests[8];
    _Pragma("unroll") for (int i = 0; i < 8; i++) rests[i] = vload8(i % 2, line + at + i / 2 * pitch);
    for (__global const double *own = lines; own < lines + count * pitch; own += pitch) {
      _Pragma("unroll") for (int i = 0; i < 8; i++) rests[i] -= vload8(i % 2, own + at) * own[i / 2];
    }
    _Pragma("unroll") for (int i = 0; i < 8; i++) vstore8(rests[i], i % 2, line + at + i / 2 * pitch);
  }
  return at;
}

// It works on the transpose, in which the cells of a row lie side by side.
void cpu_cholesky(__global const double *a, __global double *root, __global const volatile int *interrupt, int order) {
  long n = order;
  for (long first = 0; first < n && !*interrupt; first += 4) {
    long end = min(first + 4, n);
    for (long j = first; j < n; j++)
      for (long i = first; i < end; i++) root[j + i * n] = a[i + j * n];
    long rest = first + take_from_four(root + first * (n + 1), n - first, root + first, n, first);
    for (long i = first; i < end; i++) {
      __global double *line = root + i + i * n;
      take_away(root + rest + i * n, n - rest, root + rest, n, root + i, n, first);
      take_away(line, n - i, root + i + first * n, n, root + i + first * n, n, i - first);
      double diagonal = line[0] = sqrt(line[0]);
      long j = 1;
      for (; j + LANES <= n - i; j += LANES) vstore8(vload8(0, line + j) / diagonal, 0, line + j);
      for (; j < n - i; j++) line[j] /= diagonal;
    }
  }
  for (long i = 0; i < n; i++) {
    for (long j = i + 1; j < n; j++) {
      root[i + j * n] = root[j + i * n];
      root[j + i * n] = 0;
    }
  }
}

// Gives the parity of the exchanges.
int cpu_lu(__global const double *given, __global double *a, __global int *rows, __global const volatile int *interrupt,
             int order) {
  long n = order;
  int parity = 1;
  for (int i = 0; i < n; i++) rows[i] = i;
  for (long k = 0; k < n && !*interrupt; k++) {
    __global double *column = a + k * n;
    for (long i = 0; i < n; i++) column[i] = given[rows[i] + k * n];
    for (long m = 0; m + 1 < k; m++) take_away(column + m + 1, k - m - 1, a + m + 1 + m * n, 0, column + m, 0, 1);
    take_away(column + k, n - k, a + k, n, column, 1, k);
    long best = k;
    for (long i = k + 1; i < n; i++) best = fabs(column[i]) > fabs(column[best]) ? i : best;
    if (best != k) {
      for (long j = 0; j <= k; j++) {
        double cell = a[k + j * n];
        a[k + j * n] = a[best + j * n];
        a[best + j * n] = cell;
      }
      int row = rows[k];
      rows[k] = rows[best];
      rows[best] = row;
      parity = -parity;
    }
    double reciprocal = column[k] == 0 ? 1 : 1 / column[k];
    for (long i = k + 1; i < n; i++) column[i] *= reciprocal;
  }
  return parity;
}

void cpu_solve(__global const double *triangle, __global const double *sides, __global double *found,
               __global const volatile int *interrupt, int order, int rows, int columns, int is_upper, int is_transposed,
               int is_unit) {
  long n = order, pitch = rows, way = is_upper ? -1 : 1, first = is_upper ? n - 1 : 0;
  for (long column = 0; column < columns && !*interrupt; column++) {
    __global double *x = found + column * n;
    for (long i = 0; i < n; i++) x[i] = sides[i + column * n];
    for (long done = 0, k = first; done < n; done++, k += way) {
      __global const double *line = triangle + k * pitch;
      double rest = x[k];
      if (is_transposed) for (long m = first; m != k; m += way) rest -= line[m] * x[m];
      x[k] = is_unit ? rest : rest / line[k];
      long start = is_upper ? 0 : k + 1;
      if (!is_transposed) take_away(x + start, n - 1 - done, line + start, 0, x + k, 0, 1);
    }
  }
}
