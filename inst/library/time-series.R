# Regular time series: values with a `tsp` of start, end and frequency.

.untimed <- function(x) {
  if (!inherits(x, "ts")) return(x)
  attr(x, "tsp") <- NULL
  unclass(x)
}

.timed_like <- function(values, series) structure(values, tsp = attr(series, "tsp"), class = class(series))

is.ts <- function(x) inherits(x, "ts") && length(x) > 0L

ts <- function(data = NA, start = 1, end, frequency = 1, ...) {
  if (!missing(end) || ...length() > 0L || !is.null(dim(data)) || is.list(data)) {
    .unsupported("ts() takes a vector, its `start` and its `frequency`")
  }
  if (length(data) == 0L) stop("'ts' object must have one or more observations")
  first <- as.double(if (length(start) > 1L) start[1L] + (start[2L] - 1) / frequency else start)
  structure(data, tsp = c(first, first + (length(data) - 1L) / frequency, frequency), class = "ts")
}

frequency <- function(x, ...) if (is.null(attr(x, "tsp"))) 1 else attr(x, "tsp")[3L]

`[.ts` <- function(x, i, ...) {
  if (!missing(i)) return(.untimed(x)[i, ...])
  if (...length() == 0L) return(x)
  column <- .untimed(x)[, ...]
  if (is.matrix(column) || length(column) != nrow(x)) .unsupported("several whole columns of a time series")
  structure(column, tsp = attr(x, "tsp"), class = "ts")
}

`[<-.ts` <- function(x, ..., value) {
  values <- .untimed(x)
  values[...] <- .untimed(value)
  if (length(values) != length(x)) stop("only replacement of elements is allowed")
  .timed_like(values, x)
}

Ops.ts <- function(e1, e2) {
  if (missing(e2)) return(.timed_like(do.call(.Generic, list(.untimed(e1))), e1))
  series <- if (inherits(e1, "ts")) e1 else e2
  if (inherits(e1, "ts") && inherits(e2, "ts")) {
    if (is.matrix(e1) || is.matrix(e2)) .unsupported("arithmetic between matrices of time series")
    if (any(attr(e1, "tsp") != attr(e2, "tsp"))) .unsupported("arithmetic between series of different times")
  }
  values <- do.call(.Generic, list(.untimed(e1), .untimed(e2)))
  if (length(values) != length(series)) stop("time-series/vector length mismatch")
  .timed_like(values, series)
}

Math.ts <- function(x, ...) {
  values <- do.call(.Generic, list(.untimed(x), ...))
  if (startsWith(.Generic, "cum")) values else .timed_like(values, x)
}

diff.ts <- function(x, lag = 1, differences = 1, ...) {
  if (is.matrix(x)) .unsupported("differences of a matrix of time series")
  if (lag * differences >= length(x)) .unsupported("differences of a series that is too short")
  times <- attr(x, "tsp")
  times[1L] <- times[1L] + lag * differences / times[3L]
  structure(diff(.untimed(x), lag, differences), tsp = times, class = "ts")
}

na.omit.ts <- function(object, ...) {
  if (is.matrix(object)) .unsupported("na.omit() of a matrix of time series")
  values <- .untimed(object)
  known <- which(!is.na(values))
  if (length(known) == length(values)) return(object)
  if (length(known) == 0L || max(known) - min(known) >= length(known)) stop("time series contains internal NAs")
  times <- attr(object, "tsp")
  times[1:2] <- times[1:2] + (range(known) - c(1L, length(values))) / times[3L]
  structure(.with_omitted(values[known], which(is.na(.bare(values)))), tsp = times, class = "ts")
}

acf <- function(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE, na.action,
                demean = TRUE, ...) {
  type <- match.arg(type)
  if (.static(plot)) .unsupported("a device cannot plot; pass `plot = FALSE`")
  if (type == "partial" || is.matrix(x) || !missing(na.action)) {
    .unsupported("acf() gives the correlations or covariances of one complete series")
  }
  if (!is.numeric(x) || anyNA(x) || length(x) == 0L) stop("missing values in object")
  n <- length(x)
  lags <- as.integer(min(if (is.null(lag.max)) floor(10 * log10(n)) else lag.max, n - 1L))
  if (lags < 0L) stop("'lag.max' must be at least 0")
  values <- if (demean) as.double(x) - .mean(x) else as.double(x)
  sums <- .tabulate(lags + 1L, function(k) {
    .dot(values[seq_len(n - k + 1L)], values[k - 1L + seq_len(n - k + 1L)]) / n
  })
  if (type == "correlation") sums <- if (n == 1L) 1 else .clamp(sums / sqrt(sums[1L])^2, -1, 1)
  as_cube <- function(v) .with_dim(v, c(lags + 1L, 1L, 1L))
  .with_class(list(
    acf = as_cube(sums), type = type, n.used = n, lag = as_cube((0:lags) * (1 / frequency(x))),
    series = .refused_field("series"), snames = NULL
  ), "acf")
}
