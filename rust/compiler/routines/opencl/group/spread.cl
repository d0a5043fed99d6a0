// Dense algebra that all the groups of an item share, in the launches that stages/rounds.rs lists. Each is about the
// columns from `start` to `end`. `given` has the operands end to end, and `made` the results.

#define PHASE_BEGIN 0

#define PHASE_PANEL 1

#define PHASE_UPDATE 2

#define ALL_GROUPS ((Team){(int)get_global_id(0), (int)get_global_size(0)})

void spread_product(__global double *given, __global double *made, __local double *work, int phase, int start, int end,
                    int rows, int inner, int columns, int transposed) {
  __global const double *right = given + ((long)rows + start) * inner;
  multiply_by_team(ALL_GROUPS, given, right, made + (long)start * rows, rows, inner, end - start, transposed);
}

void spread_cholesky(__global double *given, __global double *made, __local double *work, int phase, int start, int end,
                     int order) {
  if (phase == PHASE_BEGIN) begin_cholesky(ALL_GROUPS, given, made, order);
  else if (phase == PHASE_PANEL) cholesky_panel(made, work, order, start, end);
  else if (phase == PHASE_UPDATE) update_cholesky(ALL_GROUPS, made, order, start, end);
  else end_cholesky(ALL_GROUPS, made, order);
}

// Once the matrix has been copied, its place holds the order of the rows.
void spread_lu(__global double *given, __global double *made, __local double *work, int phase, int start, int end, int order) {
  long cells = (long)order * order;
  __global int *rows = (__global int *)given;
  Team all = ALL_GROUPS;
  if (phase == PHASE_BEGIN) {
    for (long at = all.lane; at < cells; at += all.lanes) made[at] = given[at];
    if (all.lane == 0) made[cells + order] = 1;
  } else if (phase == PHASE_PANEL) {
    for (int at = LANE; at < order && start == 0; at += GROUP) rows[at] = at;
    int parity = lu_panel(made, rows, work, order, start, end);
    if (LANE == 0) made[cells + order] *= parity;
  } else if (phase == PHASE_UPDATE) {
    update_lu(all, made, order, start, end);
  } else {
    for (int at = all.lane; at < order; at += all.lanes) made[cells + at] = rows[at];
  }
}

void spread_solve(__global double *given, __global double *made, __local double *work, int phase, int start, int end,
                  int order, int rows, int columns, int is_upper, int is_transposed, int is_unit) {
  int groups = get_num_groups(0), each = (end - start + groups - 1) / groups, first = start + (int)get_group_id(0) * each;
  __global const double *sides = given + ((long)rows + first) * order;
  group_solve(given, sides, made + (long)first * order, work, order, rows, clamp(end - first, 0, each), is_upper,
              is_transposed, is_unit);
}
