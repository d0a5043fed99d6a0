# Filters, lags and interpolation.

.convolved <- function(x, weights, sides, circular) {
  n <- length(x)
  if (length(weights) > n) stop("'filter' is longer than time series")
  if (sides != 1L && sides != 2L) stop("argument 'sides' must be 1 or 2")
  lead <- if (sides == 2L) length(weights) %/% 2L else 0L
  .tabulate(n, function(i) {
    total <- 0
    for (j in seq_along(weights)) {
      at <- i + lead - j + 1L
      if (circular) at <- (at - 1L) %% n + 1L
      if (at < 1L || is.na(x[at])) return(NA_real_)
      total <- total + weights[j] * x[at]
    }
    total
  })
}

.autoregressed <- function(x, weights, init) {
  lags <- length(weights)
  if (length(init) != lags) stop("length of 'init' must equal length of 'filter'")
  y <- c(rev(init), x)
  for (i in lags + seq_along(x)) {
    total <- y[i]
    for (j in seq_len(lags)) total <- .pick(is.na(y[i - j]), NA_real_, total + y[i - j] * weights[j])
    y[i] <- total
  }
  y[lags + seq_along(x)]
}

entry(filter, pure, options(ts.eps),
  example(filter(x, 1:2)),
  probe(numbers, filter(x, c(0.5, 0.25)), filter(x, 0.5, "recursive"))
)
filter <- function(x, filter, method = c("convolution", "recursive"), sides = 2L, circular = FALSE, init = NULL) {
  method <- match.arg(method)
  if (!is.null(dim(x))) .lacks("filtering a matrix")
  weights <- as.double(filter)
  if (length(x) == 0L || anyNA(weights)) stop("no observations, or missing values in 'filter'")
  if (method == "convolution") {
    values <- .convolved(as.double(x), weights, sides, circular)
  } else {
    values <- .autoregressed(as.double(x), weights, if (is.null(init)) numeric(length(weights)) else as.double(init))
  }
  structure(values, tsp = .times_of_series(x), class = "ts")
}

# The complete points, sorted by x, with one y for each x.
.knots <- function(x, y, ties, warn) {
  if (length(x) != length(y)) stop("'x' and 'y' lengths differ")
  known <- which(!is.na(x) & !is.na(y))
  if (is.character(ties) && ties == "ordered") return(list(x = x[known], y = y[known]))
  positions <- known[order(x[known])]
  x <- x[positions]
  y <- y[positions]
  if (.usually(!is.unsorted(x, strictly = TRUE))) return(list(x = x, y = y))
  if (warn) warning("collapsing to unique 'x' values")
  runs <- unclass(rle(x))
  before <- cumsum(runs$lengths) - runs$lengths
  merged <- .tabulate(length(before), function(k) match.fun(ties)(y[before[k] + seq_len(runs$lengths[k])]))
  list(x = runs$values, y = as.double(merged))
}

.interpolator <- function(knots, method, left, right, f) {
  n <- length(knots$x)
  beyond <- as.double(c(left, right))
  if (n < (if (method == "linear") 2L else 1L)) stop("need more non-NA values to interpolate")
  if (method == "constant" && (!is.finite(f) || f < 0 || f > 1)) stop("invalid f value")
  at <- function(v) {
    if (is.na(v)) return(v)
    if (v < knots$x[1L]) return(beyond[1L])
    if (v > knots$x[n]) return(beyond[2L])
    i <- .bisect(n, function(k) knots$x[k] <= v)
    low <- knots$y[i]
    high <- knots$y[i + 1L]
    if (v == knots$x[i]) return(low)
    if (method == "linear") return(low + (high - low) * ((v - knots$x[i]) / (knots$x[i + 1L] - knots$x[i])))
    .pick(f < 1, low * (1 - f), 0) + .pick(f > 0, high * f, 0)
  }
  function(v) .tabulate(length(v), function(i) at(as.double(.cycle(v, i))))
}

.given_knots <- function(x, y, ties, warn, na.rm) {
  if (!na.rm || is.list(ties)) .lacks("`na.rm = FALSE` or a list as `ties`")
  if (!is.function(ties) && !is.character(ties)) .left_to_r("`ties` is no function and no name")
  if (!is.null(y)) return(.knots(as.double(x), as.double(y), ties, warn))
  points <- .smoothed_points(x, NULL)
  .knots(points$x, points$y, ties, warn)
}

.interpolator_by_rule <- function(knots, method, yleft, yright, rule, f) {
  left <- if (missing(yleft)) .pick(rule[1L] == 1, NA_real_, knots$y[1L]) else yleft
  right <- if (missing(yright)) .pick(.cycle(rule, 2L) == 1, NA_real_, rev(knots$y)[1L]) else yright
  .interpolator(knots, match.arg(method, c("linear", "constant")), left, right, f)
}

entry(approxfun, example(approxfun(x, y)(4)), probe(numbers, approxfun(1:8, x)(2.5)))
approxfun <- function(x, y = NULL, method = "linear", yleft, yright, rule = 1, f = 0, ties = mean, na.rm = TRUE) {
  .interpolator_by_rule(.given_knots(x, y, ties, missing(ties), na.rm), method, yleft, yright, rule, f)
}

entry(approx, pure, forces_first_late, example(approx(x, y, 4)), probe(numbers, approx(1:8, x, c(0, 2.5))))
approx <- function(x, y = NULL, xout, method = "linear", n = 50, yleft, yright, rule = 1, f = 0, ties = mean,
                   na.rm = TRUE) {
  .in_order(y, x)
  knots <- .given_knots(x, y, ties, missing(ties), na.rm)
  force(f)
  interpolate <- .interpolator_by_rule(knots, method, yleft, yright, rule, f)
  if (missing(xout) && n <= 0) stop("'approx' requires n >= 1")
  points <- if (missing(xout)) seq.int(knots$x[1L], rev(knots$x)[1L], length.out = n) else xout
  list(x = points, y = interpolate(points))
}

entry(stepfun, example(stepfun(sort(x), c(0, y))(4)), probe(numbers, stepfun(1:7, x)(c(2, 2.5))))
stepfun <- function(x, y, f = as.numeric(right), ties = "ordered", right = FALSE) {
  if (is.unsorted(x) || length(x) < 1L || length(y) != length(x) + 1L) stop("'x' must be sorted, and 'y' one longer")
  steps <- if (right) y[-length(y)] else y[-1L]
  approxfun(x, steps, "constant", y[[1L]], y[[length(y)]], f = f, ties = ties)
}

entry(toeplitz, pure, probe(tables, toeplitz(c(x))))
toeplitz <- function(x, r = NULL, symmetric = is.null(r)) {
  if (!is.vector(x)) stop("'x' is not a vector")
  if (.static(symmetric)) return(.grid(length(x), length(x), function(i, j) .cycle(x, abs(i - j) + 1L)))
  if (!is.vector(r)) stop("'r' is not a vector")
  if (min(length(x), length(r)) < 2L || !isTRUE(x[[1L]] == r[[1L]])) .left_to_r("`x` and `r` do not share a corner")
  .grid(length(x), length(r), function(i, j) .pick(i >= j, .cycle(x, abs(i - j) + 1L), .cycle(r, abs(i - j) + 1L)))
}

entry(embed, pure, takes_numbers, example(embed(x, n)), probe(tables, embed(c(x), 2L)))
embed <- function(x, dimension = 1) {
  if (!is.matrix(x) && !is.vector(x) && !is.ts(x)) stop("'x' is not a vector or matrix")
  n <- NROW(x)
  width <- NCOL(x)
  if (dimension < 1 || dimension > n) stop("wrong embedding dimension")
  lags <- as.integer(dimension)
  if (lags != dimension) .left_to_r("a dimension is not whole")
  values <- if (is.matrix(x)) as.double(x) else x
  .grid(n - lags + 1L, lags * width, function(i, j) {
    .cycle(values, i + lags - 1L - (j - 1L) %/% width + (j - 1L) %% width * n)
  })
}
