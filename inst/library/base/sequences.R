# Regular sequences. Whether R gives integers or doubles depends on the form of the call.

.finite_end <- function(end) {
  if (is.character(end) || inherits(end, "difftime")) .lacks("a string or a time difference as the end of a sequence")
  if (length(end) != 1L || !is.finite(end)) stop("must be a finite number")
  .cycle(end, 1L)
}

.seq_by <- function(from, to, by) {
  span <- as.double(to) - from
  if (typeof(from) != typeof(to + by) || typeof(to) != typeof(from)) {
    # A sequence of one keeps the type of the end that it is made from.
    if (!.usually(span != 0)) return(if (to == 0) to else if (is.na(by)) stop("invalid 'by'") else from)
  }
  steps <- .pick(span == 0 && (to == 0 || !is.na(by)), 0, span / by)
  if (!is.finite(steps) || steps < 0 || steps > 2147483647) stop("wrong 'by' argument")
  if (!is.double(from) && !is.double(to) && !is.double(by)) {
    return(.tabulate(as.integer(steps) + 1L, function(i) as.integer(from + (i - 1) * by)))
  }
  negligible <- abs(span) < 100 * 2^-52 * max(abs(to), abs(from))
  # The slack lets seq(0, 0.3, by = 0.1) reach its end, which the last value may then not pass.
  .tabulate(.pick(negligible, 1L, as.integer(steps + 1e-10) + 1L), function(i) {
    value <- .pick(i == 1L, from, from + (i - 1) * by)
    .pick(i > 1L & .pick(by > 0, value > to, value < to), to, value)
  })
}

.seq_between <- function(from, to, n, integer_count) {
  by <- (as.double(to) - from) / (n - 1L)
  values <- .tabulate(n, function(i) .pick(i == 1L, from, .pick(i == n, to, from + (i - 1L) * by)))
  if (is.double(from)) return(values)
  whole <- (n > 2L && by == 0) || (!is.double(to) && (n <= 2L || (integer_count && by == trunc(by))))
  if (.usually(!whole)) values else as.integer(values)
}

entry(seq, pure,
  example(seq(p, 2, by = 0.5)),
  probe(picks, seq(days[x[[1L]]], by = 1, length.out = 2L)),
  probe(list(4, 7),
    seq(x), seq(1, x, by = 1), seq(x, 1.5, by = -1), seq(1L, x, by = 2L), seq(0, x, by = 0.7),
    seq(1, x, length.out = 4L), seq(x, by = 2, length.out = 3), seq(to = x, length.out = 3),
    seq(1L, 9L, length.out = x), seq(x, x, by = 1)
  )
)
seq <- function(from, to, by, length.out, along.with, ...) {
  if (...length() > 0L) .lacks("extra arguments to seq()")
  if (!missing(along.with)) force(along.with)
  if (!missing(from) && is.factor(from)) .lacks("seq() of a factor")
  counted <- !missing(along.with) || (!missing(length.out) && !is.null(length.out))
  if (!missing(from) && missing(to) && missing(by) && !counted) {
    return(if (.usually(length(from) != 1L) || !is.numeric(from)) seq_along(from) else 1L:.finite_end(from))
  }
  start <- if (missing(from)) 1 else .finite_end(from)
  end <- if (missing(to)) 1 else .finite_end(to)
  if (!missing(by) && inherits(by, "difftime")) .lacks("a time difference as the step between numbers")
  if (!missing(by) && length(by) != 1L) stop("'by' must be of length 1")
  is_named <- !missing(by) && !missing(from) && !is.null(names(from))
  check_name <- function(is_single) if (is_named && is_single) .left_to_r("a sequence of one keeps a name")
  if (!missing(to)) check_name(!isTRUE(abs(end - start) >= abs(by)))
  if (!counted) return(if (missing(by)) start:end else .seq_by(start, end, .cycle(by, 1L)))
  n <- if (missing(along.with)) .as_extent(ceiling(length.out)) else length(along.with)
  check_name(n == 1L)
  if ((missing(from) && missing(to) && missing(by)) || !.usually(n > 0L)) return(seq_len(n))
  integer_count <- !missing(along.with) || is.integer(length.out)
  if (!missing(from) && !missing(to)) {
    if (!missing(by)) stop("too many arguments")
    return(.seq_between(start, end, n, integer_count))
  }
  step <- if (!missing(by)) .cycle(by, 1L) else if (integer_count) 1L else 1
  if (missing(to)) .tabulate(n, function(i) start + (i - 1L) * step) else .tabulate(n, function(i) end - (n - i) * step)
}

# Unlike seq(), it gives integers for any counted sequence of whole numbers.
entry(seq.int, pure, dispatches_on(seq),
  probe(list(4, 7),
    seq.int(x), seq.int(1, x, by = 1), seq.int(x, 1.5, by = -1), seq.int(1L, x, by = 2L), seq.int(0, x, by = 0.7),
    seq.int(1, x, length.out = 4L), seq.int(x, by = 2, length.out = 3), seq.int(to = x, length.out = 3),
    seq.int(1L, 9L, length.out = x), seq.int(x, x, by = 1)
  )
)
seq.int <- function(from, to, by, length.out, along.with, ...) {
  values <- seq(from, to, by, length.out, along.with, ...)
  if (missing(along.with) && (missing(length.out) || is.null(length.out))) {
    if (missing(by) || !.static(.unit_steps_are_ranges()) || .usually(abs(by) != 1)) return(values)
    start <- if (missing(from)) 1 else from
    end <- if (missing(to)) 1 else to
    return(if (.usually(start != end)) start:end else values)
  }
  if (!missing(by) && !isTRUE(by == trunc(by))) return(values)
  if (isTRUE(all(values == trunc(values) & abs(values) <= 2147483647))) as.integer(values) else values
}

entry(sequence, pure, probe(wholes, sequence(x, 2L, 3L)))
sequence <- function(nvec, from = 1L, by = 1L, recycle = FALSE, ...) {
  if (length(from) != 1L || length(by) != 1L) .lacks("`from` or `by` of a length other than one")
  counts <- as.integer(nvec)
  as.integer(from) + (seq_len(sum(counts)) - rep(cumsum(counts) - counts, counts) - 1L) * as.integer(by)
}
