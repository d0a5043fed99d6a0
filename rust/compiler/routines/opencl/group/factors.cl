// Factorisations and triangular solves, a panel at a time. They give the bits of the loops in ir/algebra.rs.

#define PANEL 16

// It works on the transpose, in which the cells of a row lie side by side.
__attribute__((always_inline)) void begin_cholesky(Team team, __global const double *restrict a, __global double *root, int order) {
  long n = order;
  _Pragma("unroll 4") for (int at = team.lane; at < n * n; at += team.lanes) {
    root[at] = at % order >= at / order ? a[at / order + at % order * n] : 0;
  }
}

__attribute__((always_inline)) void cholesky_panel(__global double *root, __local double *work, int order, int start, int end) {
  long n = order;
  for (int k = start; k < end; k++) {
    MEET();
    double diagonal = root[k + k * n];
    for (int m = start; m < k; m++) diagonal -= root[k + m * n] * root[k + m * n];
    diagonal = sqrt(diagonal);
    if (LANE == 0) work[k - start] = diagonal;
    for (int i = k + 1 + LANE; i < n; i += GROUP) {
      double rest = root[i + k * n];
      _Pragma("unroll 4") for (int m = start; m < k; m++) rest -= root[k + m * n] * root[i + m * n];
      root[i + k * n] = rest / diagonal;
    }
  }
  MEET();
  if (LANE < end - start) root[(start + LANE) * (n + 1)] = work[LANE];
}

__attribute__((always_inline)) void update_cholesky(Team team, __global double *root, int order, int start, int end) {
  long n = order;
  Strided below = {root + end + start * n, 1, n}, beside = {below.start, n, 1};
  multiply_by_lanes(team, below, beside, root + end * (n + 1), n, order - end, end - start, order - end, true, true);
}

__attribute__((always_inline)) void end_cholesky(Team team, __global double *root, int order) {
  long n = order;
  for (int first = team.lane; first < n * n; first += 4 * team.lanes) {
    double cells[4];
    _Pragma("unroll") for (int i = 0, at = first; i < 4; i++, at += team.lanes) {
      cells[i] = at < n * n && at % order > at / order ? root[at] : 0;
    }
    _Pragma("unroll") for (int i = 0, at = first; i < 4; i++, at += team.lanes) {
      if (at >= n * n || at % order <= at / order) continue;
      root[at / order + at % order * n] = cells[i];
      root[at] = 0;
    }
  }
}

void group_cholesky(__global const double *restrict a, __global double *root, __local double *work, int order) {
  begin_cholesky(OWN_GROUP, a, root, order);
  for (int start = 0; start < order; start += PANEL) {
    cholesky_panel(root, work, order, start, min(start + PANEL, order));
    update_cholesky(OWN_GROUP, root, order, start, min(start + PANEL, order));
  }
  MEET();
  end_cholesky(OWN_GROUP, root, order);
}

// The first row from `k` on whose cell is largest. NaN neither takes the lead nor loses it.
int pivot_row(__global const double *column, __local double *work, int k, int order) {
  __local int *rows = (__local int *)(work + 32);
  int best = k;
  double largest = fabs(column[k]);
  for (int i = k + LANE; i < order && LANE < 32; i += 32) {
    best = fabs(column[i]) > largest ? i : best;
    largest = best == i ? fabs(column[i]) : largest;
  }
  if (LANE < 32) {
    work[LANE] = largest;
    rows[LANE] = best;
  }
  MEET();
  for (int lane = 0; lane < 32; lane++) {
    bool leads = work[lane] > largest || (work[lane] == largest && rows[lane] < best);
    best = leads ? rows[lane] : best;
    largest = leads ? work[lane] : largest;
  }
  return best;
}

// For each column of `x`, the `depth` unknowns from its start on, which lie `way` apart.
void solve_panel(Strided triangle, __global double *x, long pitch, int columns, int depth, int way, bool is_unit) {
  for (int column = LANE; column < columns; column += GROUP) {
    __global double *own = x + column * pitch;
    for (int k = 0; k != depth * way; k += way) {
      __global const double *row = triangle.start + k * triangle.down;
      double rest = own[k];
      _Pragma("unroll 4") for (int m = 0; m != k; m += way) rest -= row[m * triangle.across] * own[m];
      own[k] = is_unit ? rest : rest / row[k * triangle.across];
    }
  }
  MEET();
}

// Factorises a panel, and solves for the rows beside it. Gives the parity of its exchanges.
__attribute__((always_inline)) int lu_panel(__global double *a, __global int *rows, __local double *work, int order, int start,
                                            int end) {
  long n = order;
  int parity = 1;
  for (int k = start; k < end; k++) {
    MEET();
    int best = pivot_row(a + k * n, work, k, order);
    for (int j = LANE; j < n && best != k; j += GROUP) {
      double cell = a[k + j * n];
      a[k + j * n] = a[best + j * n];
      a[best + j * n] = cell;
    }
    if (LANE == 0) {
      int row = rows[k];
      rows[k] = rows[best];
      rows[best] = row;
    }
    parity = best == k ? parity : -parity;
    MEET();
    double reciprocal = a[k + k * n] == 0 ? 1 : 1 / a[k + k * n];
    for (int i = k + 1 + LANE; i < n; i += GROUP) {
      double factor = a[i + k * n] *= reciprocal, cells[PANEL];
      _Pragma("unroll") for (int j = 1; j < PANEL; j++) if (k + j < end) cells[j] = a[i + (k + j) * n] - factor * a[k + (k + j) * n];
      _Pragma("unroll") for (int j = 1; j < PANEL; j++) if (k + j < end) a[i + (k + j) * n] = cells[j];
    }
  }
  MEET();
  Strided corner = {a + start * (n + 1), 1, n};
  solve_panel(corner, a + start + end * n, n, order - end, end - start, 1, true);
  return parity;
}

__attribute__((always_inline)) void update_lu(Team team, __global double *a, int order, int start, int end) {
  long n = order;
  Strided below = {a + end + start * n, 1, n}, beside = {a + start + end * n, 1, n};
  multiply_by_lanes(team, below, beside, a + end * (n + 1), n, order - end, end - start, order - end, true, false);
}

int group_lu(__global const double *restrict given, __global double *a, __global int *rows, __local double *work, int order) {
  int parity = 1;
  _Pragma("unroll 4") for (int at = LANE; at < (long)order * order; at += GROUP) a[at] = given[at];
  for (int at = LANE; at < order; at += GROUP) rows[at] = at;
  for (int start = 0; start < order; start += PANEL) {
    parity *= lu_panel(a, rows, work, order, start, min(start + PANEL, order));
    update_lu(OWN_GROUP, a, order, start, min(start + PANEL, order));
  }
  return parity;
}

void group_solve(__global const double *triangle, __global const double *sides, __global double *found,
                 __local double *work, int order, int rows, int columns, int is_upper, int is_transposed, int is_unit) {
  long n = order, down = is_transposed ? rows : 1, across = is_transposed ? 1 : rows;
  for (int at = LANE; at < n * columns; at += GROUP) found[at] = sides[at];
  for (int done = 0, way = is_upper ? -1 : 1; done < n; done += PANEL) {
    int depth = min(order - done, PANEL), first = is_upper ? order - 1 - done : done, rest = is_upper ? 0 : done + depth;
    Strided corner = {triangle + first * (down + across), down, across}, unknowns = {found + first, way, n};
    Strided factors = {triangle + rest * down + first * across, down, way * across};
    MEET();
    solve_panel(corner, found + first, n, columns, depth, way, is_unit);
    multiply_by_lanes(OWN_GROUP, factors, unknowns, found + rest, n, order - done - depth, depth, columns, true, false);
  }
}
