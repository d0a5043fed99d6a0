# Regular time series: values with a `tsp` of start, end and frequency.

class_entry(c(ts, mts), pure_methods, finds_value_by_position)
class_entry(acf, pure_methods)

.untimed <- function(x) {
  if (!inherits(x, "ts")) return(x)
  attr(x, "tsp") <- NULL
  unclass(x)
}

.timed_like <- function(values, series) structure(values, tsp = attr(series, "tsp"), class = class(series))

entry(is.ts, pure, probe(gappy, each_form))
is.ts <- function(x) inherits(x, "ts") && length(x) > 0L

entry(ts, pure, options(ts.eps), probe(numbers, ts(x, c(2000, 2), frequency = 4)))
ts <- function(data = NA, start = 1, end, frequency = 1, ...) {
  if (...length() > 0L || !is.null(dim(data)) || is.list(data)) {
    .unsupported("ts() takes a vector, its `start`, its `end` and its `frequency`")
  }
  if (length(data) == 0L) stop("'ts' object must have one or more observations")
  gap <- abs(frequency - round(frequency))
  if (frequency > 1 && gap > 0 && gap < .static(.tolerance_of_times(.this_call()))) {
    .lacks("a `frequency` that is nearly whole")
  }
  if (anyNA(start) || is.factor(start)) .left_to_r("a series has no start")
  as_time <- function(given) as.double(if (length(given) > 1L) given[1L] + (given[2L] - 1) / frequency else given)
  span <- (length(data) - 1L) / frequency
  first <- if (missing(start) && !missing(end)) as_time(end) - span else as_time(start)
  last <- if (missing(end)) first + span else as_time(end)
  if (!missing(end) && abs(last - first - span) * frequency > 1e-8) .lacks("an `end` that cuts or recycles a series")
  structure(data, tsp = c(first, last, frequency), class = "ts")
}

entry(frequency, pure, probe(numbers, frequency(series(x))))
frequency <- function(x, ...) if (is.null(attr(x, "tsp"))) 1 else attr(x, "tsp")[3L]

entry(`[.ts`, method, probe(numbers, series(x)[2:3]))
`[.ts` <- function(x, i, ...) {
  if (!missing(i)) return(.untimed(x)[i, ...])
  if (...length() == 0L) return(if (is.matrix(x)) x else .with_class(x, "ts"))
  column <- .untimed(x)[, ...]
  if (is.matrix(column) || length(column) != nrow(x)) .lacks("several whole columns of a time series")
  structure(column, tsp = attr(x, "tsp"), class = "ts")
}

entry(`[<-.ts`, method, probe(numbers, `[<-`(series(x), 1L, value = 0)))
`[<-.ts` <- function(x, ..., value) {
  if (is.list(value)) .lacks("a list within a time series")
  values <- .untimed(x)
  values[...] <- .untimed(value)
  if (length(values) != length(x)) stop("only replacement of elements is allowed")
  .timed_like(values, x)
}

# The part of `x` at the times that `other` has too.
.overlap_of_series <- function(x, other) {
  own <- attr(x, "tsp")
  others <- attr(other, "tsp")
  shift <- (others[1L] - own[1L]) * own[3L]
  slack <- min(.static(.tolerance_of_times(.this_call())) / 10, 1e-6)
  skipped <- as.integer(round(max(shift, 0)))
  count <- min(length(x), round(shift) + length(other)) - skipped
  if (own[3L] != others[3L] || abs(shift - round(shift)) > slack || count < 1L) .left_to_r("series do not line up")
  ts(.bare(x)[skipped + seq_len(count)], max(own[1L], others[1L]), frequency = own[3L])
}

entry(Ops.ts, method, example(ts(x) + ts(y)), probe(numbers, series(x) * series(x), series(x) - lag(series(x), -2)))
Ops.ts <- function(e1, e2) {
  if (missing(e2) && .Generic == "!" && !is.logical(e1)) return(!.untimed(e1))
  if (missing(e2)) return(.timed_like(do.call(.Generic, list(.untimed(e1))), e1))
  series <- if (inherits(e1, "ts")) e1 else e2
  if (inherits(e1, "ts") && inherits(e2, "ts")) {
    if (is.matrix(e1) || is.matrix(e2)) .lacks("arithmetic between matrices of time series")
    if (length(class(e1)) + length(class(e2)) > 2L) .lacks("arithmetic between series of this class")
    held <- c(names(attributes(e1)), names(attributes(e2)))
    if (!all(held %in% c("names", "dim", "dimnames", "tsp", "class"))) .lacks("two series with further attributes")
    names(e1) <- names(e2) <- NULL
    if (!.usually(all(attr(e1, "tsp") == attr(e2, "tsp")))) {
      series <- .overlap_of_series(e1, e2)
      return(.timed_like(do.call(.Generic, list(.untimed(series), .untimed(.overlap_of_series(e2, e1)))), series))
    }
  }
  if (max(length(e1), length(e2)) > length(series)) stop("time-series/vector length mismatch")
  if (!is.matrix(series) && (is.array(e1) || is.array(e2))) .left_to_r("a series meets an array")
  values <- do.call(.Generic, list(.untimed(e1), .untimed(e2)))
  if (length(values) != length(series)) stop("time-series/vector length mismatch")
  .timed_like(values, series)
}

entry(Math.ts, method, probe(numbers, log(series(x))))
Math.ts <- function(x, ...) {
  values <- do.call(.Generic, list(.untimed(x), ...))
  if (length(values) != length(x)) .lacks("a time series that is recycled")
  if (startsWith(.Generic, "cum")) values else .timed_like(values, x)
}

entry(diff.ts, method, probe(numbers, diff(series(x))))
diff.ts <- function(x, lag = 1, differences = 1, ...) {
  if (is.matrix(x)) .lacks("differences of a matrix of time series")
  if (lag * differences >= length(x)) .lacks("differences of a series that is too short")
  if (lag * differences == length(x) - 1L) .left_to_r("one difference is left, to which R gives a name of its own")
  times <- attr(x, "tsp")
  times[1L] <- times[1L] + lag * differences / times[3L]
  structure(diff(unname(.untimed(x)), lag, differences), tsp = times, class = "ts")
}

# The `values` that head() or tail() took from the series, of which the first was its element `first`.
.part_of_series <- function(x, values, first) {
  if (!.static(.parts_of_series_are_series())) return(values)
  if (is.matrix(x)) .lacks("the first or last rows of a matrix of time series")
  if (length(values) == 0L) .left_to_r("no part of a series is kept")
  times <- attr(x, "tsp")
  ends <- seq.int(times[1L], times[2L], length.out = length(x))[first + c(0L, length(values) - 1L)]
  structure(values, tsp = c(ends, times[3L]), class = "ts")
}

entry(head.ts, method, probe(numbers, head(series(x), 3L)))
head.ts <- function(x, n = 6L, ...) .part_of_series(x, head(.untimed(x), n, ...), 1L)

entry(tail.ts, method, probe(numbers, tail(series(x), 3L)))
tail.ts <- function(x, n = 6L, ...) {
  values <- tail(.untimed(x), n, ...)
  .part_of_series(x, values, length(x) - length(values) + 1L)
}

entry(na.omit.ts, method, probe(numbers, na.omit(series(c(NA, x)))))
na.omit.ts <- function(object, ...) {
  if (is.matrix(object)) .lacks("na.omit() of a matrix of time series")
  values <- .untimed(object)
  known <- which(!is.na(values))
  if (length(known) == length(values)) return(object)
  if (length(known) == 0L || max(known) - min(known) >= length(known)) stop("time series contains internal NAs")
  times <- attr(object, "tsp")
  times[1:2] <- times[1:2] + (range(known) - c(1L, length(values))) / times[3L]
  structure(.with_omitted(values[known], which(is.na(.bare(values)))), tsp = times, class = "ts")
}

entry(acf, inexact, continuous, options(ts.eps),
  example(acf(x, plot = FALSE)$acf),
  probe(numbers, acf(x, plot = FALSE)$acf)
)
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
  values <- if (demean) as.double(x) - .plain_mean(as.double(x)) else as.double(x)
  sums <- .lagged_covariances(values, lags + 1L)
  if (is.na(sums[[1L]])) .left_to_r("a value is infinite")
  if (type == "correlation") sums <- if (n == 1L) 1 else .clamp(sums / sqrt(sums[1L])^2, -1, 1)
  as_cube <- function(v) .with_dim(v, c(lags + 1L, 1L, 1L))
  .with_class(list(
    acf = as_cube(sums), type = type, n.used = n, lag = as_cube((0:lags) * (1 / frequency(x))),
    series = .later_text(.code_of(x)), snames = NULL
  ), "acf")
}

entry(ccf, inexact, continuous, dispatches_on(na.fail), options(ts.eps),
  example(ccf(x, y, plot = FALSE)$acf),
  probe(numbers, unclass(ccf(x, response, 3L, plot = FALSE))[1:5])
)
ccf <- function(x, y, lag.max = NULL, type = c("correlation", "covariance"), plot = TRUE) {
  type <- match.arg(type)
  if (.static(plot)) .unsupported("a device cannot plot; pass `plot = FALSE`")
  if (is.matrix(x) || is.matrix(y) || !identical(attr(x, "tsp"), attr(y, "tsp"))) .lacks("series with different times")
  n <- min(length(x), length(y))
  lags <- as.integer(min(if (is.null(lag.max)) floor(10 * (log10(n) - log10(2))) else lag.max, n - 1L))
  if (!is.numeric(x) || !is.numeric(y) || anyNA(x) || anyNA(y) || lags < 1L) .left_to_r("a value is missing")
  centred <- function(series) as.double(series)[seq_len(n)] - .plain_mean(as.double(series)[seq_len(n)])
  first <- centred(x)
  second <- centred(y)
  product <- function(a, b, lag) {
    .running_total(n - abs(lag), function(i) a[[i + max(lag, 0L)]] * b[[i - min(lag, 0L)]]) / n
  }
  sums <- .tabulate(2L * lags + 1L, function(k) product(first, second, k - lags - 1L))
  if (type == "correlation") {
    sums <- .clamp(sums / (sqrt(product(first, first, 0L)) * sqrt(product(second, second, 0L))), -1, 1)
  }
  as_cube <- function(v) .with_dim(v, c(2L * lags + 1L, 1L, 1L))
  .with_class(list(
    acf = as_cube(sums), type = type, n.used = n, lag = as_cube((-lags:lags) * (1 / frequency(x))), series = "X",
    snames = .refused_field("snames")
  ), "acf")
}

# The last coefficient of each autoregression, by the recursion of Durbin (1960).
.partial_correlations <- function(correlations) {
  partial <- weights <- numeric(length(correlations))
  for (k in seq_along(correlations)) {
    earlier <- seq_len(k - 1L)
    partial[k] <- .running_total(k - 1L, function(i) -weights[i] * correlations[k - i], correlations[k]) /
      .running_total(k - 1L, function(i) -weights[i] * correlations[i], 1)
    weights[earlier] <- weights[earlier] - partial[k] * weights[k - earlier]
    weights[k] <- partial[k]
  }
  partial
}

entry(pacf, inexact, continuous, options(ts.eps),
  example(pacf(x, plot = FALSE)$acf),
  probe(numbers, pacf(x, 3L, plot = FALSE)$acf)
)
pacf <- function(x, lag.max = NULL, plot = TRUE, ...) {
  if (...length() > 0L) .unsupported("pacf() takes `lag.max` and `plot = FALSE`")
  # R centres the series twice.
  full <- unclass(acf(x - .plain_mean(as.double(x)), lag.max, plot = plot))
  lags <- length(full$acf) - 1L
  if (lags < 1L) stop("'lag.max' must be at least 1")
  .with_class(list(
    acf = .with_dim(.partial_correlations(full$acf[-1L]), c(lags, 1L, 1L)), type = "partial", n.used = full$n.used,
    lag = .with_dim(full$lag[-1L], c(lags, 1L, 1L)), series = .later_text(.code_of(x)), snames = NULL
  ), "acf")
}

entry(Box.test, inexact, continuous, options(ts.eps),
  example(Box.test(x)$p.value),
  probe(numbers, Box.test(x, 2L, "Ljung-Box"))
)
Box.test <- function(x, lag = 1, type = c("Box-Pierce", "Ljung-Box"), fitdf = 0) {
  type <- match.arg(type)
  n <- length(x)
  if (anyNA(x) || lag < 1 || lag >= n) .lacks("a series with missing values, or with no such lag")
  squares <- acf(x, lag, plot = FALSE)$acf[-1L]^2
  statistic <- if (type == "Box-Pierce") n * sum(squares) else n * (n + 2) * sum(1 / (n - seq_len(lag)) * squares)
  .with_class(list(
    statistic = c("X-squared" = statistic), parameter = c(df = lag - fitdf),
    p.value = 1 - pchisq(statistic, lag - fitdf),
    method = if (type == "Box-Pierce") "Box-Pierce test" else "Box-Ljung test",
    data.name = .later_text(.code_of(x))
  ), "htest")
}
