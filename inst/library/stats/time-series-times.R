# The times of a regular series, and its parts by time.

.times_of_series <- function(x) if (is.null(attr(x, "tsp"))) c(1, NROW(x), 1) else attr(x, "tsp")

.one_series <- function(x) {
  if (!is.null(dim(x)) || !is.atomic(x)) .lacks("the times of a matrix or of what is no vector")
  if (length(x) == 0L) stop("'ts' object must have one or more observations")
  .times_of_series(x)
}

.each_time <- function(x) as.double(seq.int(.one_series(x)[1L], .one_series(x)[2L], length.out = length(x)))

.check_no_time_arguments <- function(...) if (...length() > 0L) .lacks("further arguments to a function of times")

# Values at the times of `x`, as a series if it is one.
.at_times_of <- function(values, x, times = .one_series(x)) {
  attr(values, "tsp") <- times
  if (is.ts(x)) .with_class(values, "ts") else values
}

entry(as.ts, pure, options(ts.eps), probe(numbers, as.ts(x)))
as.ts <- function(x, ...) if (is.ts(x)) x else structure(x, tsp = .one_series(x), class = "ts")

entry(time, pure, options(ts.eps), probe(numbers, time(series(x))))
time <- function(x, ...) {
  .check_no_time_arguments(...)
  .at_times_of(.each_time(x), x)
}

entry(cycle, pure, options(ts.eps), probe(numbers, cycle(series(x))))
cycle <- function(x, ...) {
  times <- .one_series(x)
  .at_times_of((seq_along(x) + round((times[1L] %% 1) * times[3L]) - 1) %% times[3L] + 1, x)
}

entry(cycle.ts, method, probe(numbers, cycle(series(x))))
cycle.ts <- function(x, ...) .at_times_of(cycle(`attr<-`(.untimed(x), "tsp", .one_series(x))), x)

# A time as a period and a place within it, where it is one.
.natural_time <- function(time, frequency) {
  eps <- .static(.tolerance_of_times(.this_call()))
  if (eps > 0.01) .lacks("so large an option `ts.eps`")
  if (abs(time * frequency - round(time * frequency)) >= eps * frequency || abs(frequency - round(frequency)) >= eps) {
    return(time)
  }
  period <- floor(time + eps)
  c(period, floor(frequency * (time - period) + 1 + eps))
}

entry(c(start, end), pure, options(ts.eps), probe(numbers, f(series(x))))
start <- function(x, ...) .natural_time(.one_series(x)[1L], .one_series(x)[3L])
end <- function(x, ...) .natural_time(.one_series(x)[2L], .one_series(x)[3L])

entry(lag, pure, options(ts.eps), probe(numbers, lag(series(x), -1)))
lag <- function(x, k = 1, ...) {
  if (k != round(k)) .left_to_r("a lag is not whole")
  times <- .one_series(x)
  .at_times_of(x, x, times - k / times[3L] * c(1, 1, 0))
}

entry(window, pure, options(ts.eps), example(window(ts(x), 2, 4)), probe(numbers, window(series(x), 2001)))
window <- function(x, ...) .lacks("window() of anything but a time series")

entry(window.ts, method, probe(numbers, window(series(x), c(2001, 1), 2001.6)))
window.ts <- function(x, start = NULL, end = NULL, ...) {
  .check_no_time_arguments(...)
  times <- .one_series(x)
  slack <- .static(.tolerance_of_times(.this_call()))
  # How many steps after the first value a time is.
  place <- function(given, otherwise) {
    if (is.null(given)) return(otherwise)
    if (length(given) != 1L && length(given) != 2L) stop("bad value for 'start' or 'end'")
    given <- as.double(given)
    (given[1L] + (if (length(given) == 2L) (given[2L] - 1) / times[3L] else 0) - times[1L]) * times[3L]
  }
  last <- length(x) - 1
  from <- place(start, 0)
  to <- place(end, last)
  if (from < -slack) warning("'start' value not changed")
  if (to > last + slack) warning("'end' value not changed")
  first <- as.integer(ceiling(max(from, 0) - slack))
  count <- as.integer(floor(min(to, last) + slack)) - first + 1L
  if (count < 1L) .left_to_r("a window is empty")
  structure(.untimed(x)[first + seq_len(count)], tsp = c(.each_time(x)[first + c(1L, count)], times[3L]), class = "ts")
}
