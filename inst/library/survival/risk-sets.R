# Who is at risk when. The rows stay in their order, and each has a slot: 2k - 1 if it has an event at the k-th
# moment, and 2k if it is censored then. A moment is a distinct time within a stratum. A sum over a risk set is then
# a running sum over slots, and set-up does the sorting where all items share the times.

# The distinct `values` in order, and each element's rank among them. Neighbours within `tolerance` of each other, as
# all.equal() has it, become the smaller one.
.time_ranks <- function(time, tolerance) {
  places <- if (.is_shared(time)) order(time) else .order(time)
  sorted <- time[places]
  gaps <- c(Inf, diff(sorted))
  is_new <- gaps > if (tolerance > 0) tolerance * max(1, mean(abs(sorted[gaps > 0]))) else 0
  list(ranks = replace(places, places, cumsum(is_new)), values = sorted[is_new])
}

# `ends` is each stratum's last moment. A row with a start is not at risk up to its slot in `entries`.
.risk_sets <- function(frame, strata, timefix) {
  times <- c(frame$time, frame$start)
  if (!all(is.finite(times))) .left_to_r("a time is infinite")
  ranked <- .time_ranks(times, if (.static(timefix)) 2^-26 else 0)
  moments <- ranked$ranks
  times <- ranked$values
  ends <- length(times)
  if (!is.null(strata)) {
    crossed <- .time_ranks((strata$codes - 1) * ends + moments - 1, 0)
    moments <- crossed$ranks
    times <- times[crossed$values %% ends + 1]
    ends <- cumsum(tabulate(crossed$values %/% ends + 1, strata$count))
  }
  exits <- if (is.null(frame$start)) moments else moments[seq_len(frame$n)]
  entries <- if (!is.null(frame$start)) 2L * moments[frame$n + seq_len(frame$n)]
  if (!is.null(entries) && any(entries == 2L * exits)) .left_to_r("an interval has no length")
  list(slots = 2L * exits - as.integer(frame$status), entries = entries, ends = ends, times = times)
}

# The risk sets with their events in order of time. Each has its moment, how many events share that, and the share of
# those that Efron's rule takes to be gone.
.with_events <- function(sets, is_efron) {
  moments <- seq_along(sets$times)
  counts <- tabulate(sets$slots, 2L * length(moments))[2L * moments - 1L]
  events <- rep(moments, counts)
  ties <- counts[events]
  gone <- if (is_efron) (seq_along(events) - 1L - cumsum(counts)[events]) / ties + 1
  c(sets, list(events = events, ties = ties, gone = gone))
}

# The sum of `value(i)` over the rows of each slot.
.slot_sums <- function(sets, value) {
  sums <- numeric(2L * length(sets$times))
  for (i in seq_along(sets$slots)) sums[sets$slots[i]] <- sums[sets$slots[i]] + value(i)
  sums
}

# The same over the rows that are still at risk at each slot.
.sums_at_risk <- function(sets, value) {
  sums <- .slot_sums(sets, value)
  for (i in seq_along(sets$entries)) sums[sets$entries[i]] <- sums[sets$entries[i]] - value(i)
  before <- 0L
  for (end in 2L * sets$ends) {
    running <- 0
    for (back in seq_len(end - before)) {
      running <- running + sums[end + 1L - back]
      sums[end + 1L - back] <- running
    }
    before <- end
  }
  sums
}

# Running totals of `values` by `combine`, which begin anew after each of `ends`.
.running_within <- function(values, ends, combine = `+`, start = 0) {
  before <- 0L
  for (end in ends) {
    running <- start
    for (step in seq_len(end - before)) {
      running <- combine(running, values[before + step])
      values[before + step] <- running
    }
    before <- end
  }
  values
}

# For each event, the sum of `value(i)` over its risk set.
.event_sums <- function(sets, value) {
  sums <- .sums_at_risk(sets, value)
  .tabulate(length(sets$events), function(e) {
    slot <- 2L * sets$events[e]
    if (is.null(sets$gone)) sums[slot - 1L] else sums[slot - 1L] * (1 - sets$gone[e]) + sums[slot] * sets$gone[e]
  })
}

# A column of those for each `value(i, j)`.
.event_sum_columns <- function(sets, count, value) {
  .matrix_of_columns(length(sets$events), count, function(j) {
    sums <- .event_sums(sets, function(i) value(i, j))
    function(e) sums[e]
  })
}

# The transpose of `.event_sums()`: for each row, the sum of `value(e)` over the events that it was at risk of.
.exposures <- function(sets, value) {
  sums <- numeric(2L * length(sets$times))
  for (e in seq_along(sets$events)) {
    slot <- 2L * sets$events[e]
    sums[slot - 1L] <- sums[slot - 1L] + if (is.null(sets$gone)) value(e) else value(e) * (1 - sets$gone[e])
    if (!is.null(sets$gone)) sums[slot] <- sums[slot] + value(e) * sets$gone[e]
  }
  sums <- .running_within(sums, 2L * sets$ends)
  .tabulate(length(sets$slots), function(i) {
    if (is.null(sets$entries)) sums[sets$slots[i]] else sums[sets$slots[i]] - sums[sets$entries[i]]
  })
}

# x[i, j], with no check of the bounds, which would be a way out of a loop if FUN handles errors.
.unchecked_cell <- function(x, i, j) x[i + (j - 1L) * nrow(x)]

# The matrix whose column j has the elements that the function `column(j)` gives.
.matrix_of_columns <- function(rows, count, column) {
  cells <- numeric(rows * count)
  for (j in seq_len(count)) {
    element <- column(j)
    for (i in seq_len(rows)) cells[i + (j - 1L) * rows] <- element(i)
  }
  .grid(rows, count, function(i, j) cells[i + (j - 1L) * rows])
}

# The sums of `values` in each of `count` bins.
.sums_in_bins <- function(values, bins, count) {
  sums <- numeric(count)
  for (i in seq_along(bins)) sums[bins[i]] <- sums[bins[i]] + values[i]
  sums
}

# sum() without its extended precision, which takes much code.
.plain_sum <- function(values) .running_total(length(values), function(i) values[i])

# The inverse of a symmetric matrix by sweeps, with zeros for each column whose pivot is not above its `floor`.
.inverse_by_sweeps <- function(a, floor) {
  size <- nrow(a)
  pivots <- numeric(size)
  k <- 0L
  # A `for` would be unrolled.
  while (k < size) {
    k <- k + 1L
    pivots[k] <- a[k, k]
    inverse <- .pick(pivots[k] > floor[k], 1 / pivots[k], 0)
    column <- .tabulate(size, function(i) .pick(i == k, -1, a[i, k]))
    a <- .grid(size, size, function(i, j) .pick(i == k | j == k, 0, a[i, j]) - column[i] * column[j] * inverse)
  }
  list(inverse = 0 - a, pivots = pivots)
}

.times_vector <- function(a, v) .tabulate(nrow(a), function(i) .dot(a[i, ], v))

.main_diagonal <- function(a) .tabulate(nrow(a), function(j) a[j, j])

# v' solve(a) v over the columns that are `used`.
.inverse_form <- function(a, v, used) {
  sizes <- .main_diagonal(a)
  swept <- .inverse_by_sweeps(a, ifelse(used, 0, Inf))
  if (any(used & !(swept$pivots > 1e-7 * sizes & swept$pivots > 1e-11 * max(sizes)))) {
    .left_to_r("a test's variance is singular")
  }
  .dot(v, .times_vector(swept$inverse, v))
}
