# Simulated ARIMA series.

# How many values it takes for the start of an autoregression to fade by a factor of exp(6).
.burn_in <- function(ar) {
  roots <- .outlined(.reciprocal_roots, -ar)
  largest <- sqrt(max(roots$re^2 + roots$im^2))
  if (all(ar == 0)) {
    warning("no non-missing arguments to min; returning Inf")
    return(0)
  }
  if (largest > 1 + 1e-6 || length(ar) == 1L && largest >= 1) stop("'ar' part of model is not stationary")
  count <- -6 / log(largest)
  if (largest > 1 - 1e-6 || abs(count - round(count)) < 1e-7 * count) .left_to_r("a root is too near to a threshold")
  ceiling(count)
}

entry(.faded_start, solver)
.faded_start <- function(ar, ma) length(ar) + length(ma) + if (length(ar) > 0L) .burn_in(ar) else 0

entry(arima.sim, draws, options(ts.eps),
  example(arima.sim(list(ar = p), 4)),
  probe(counts, arima.sim(list(ar = 1 / x, ma = 0.3), 3, innov = 1:3, n.start = 2, start.innov = c(1, 2)))
)
arima.sim <- function(model, n, rand.gen = rnorm, innov = rand.gen(n, ...), n.start = NA,
                      start.innov = rand.gen(n.start, ...), ...) {
  if (!is.list(model)) stop("'model' must be list")
  if (n <= 0L) stop("'n' must be strictly positive")
  ar <- .tabulate(.decided(length(model$ar)), function(k) as.double(model$ar[[k]]))
  ma <- .tabulate(.decided(length(model$ma)), function(k) as.double(model$ma[[k]]))
  if (!all(is.finite(c(ar, ma)))) .left_to_r("a coefficient is not finite")
  faded <- .faded_start(ar, ma)
  if (is.na(n.start)) n.start <- faded
  if (n.start < length(ar) + length(ma)) stop("burn-in 'n.start' must be as long as 'ar + ma'")
  order <- model$order
  if (!is.null(order) && (length(order) != 3L || order[1L] != length(ar) || order[3L] != length(ma))) {
    stop("inconsistent specification of the order")
  }
  d <- if (is.null(order)) 0 else order[[2L]]
  if (d < 0 || d != round(d)) stop("number of differences must be a positive integer")
  if (length(start.innov) < n.start) stop("'start.innov' is too short")
  shocks <- c(start.innov[seq_len(n.start)], innov[seq_len(n)])
  if (!is.null(names(shocks)) || length(ar) + length(ma) == 0L && !is.double(shocks)) .lacks("these innovations")
  x <- as.double(shocks)
  if (length(ma) > 0L) {
    x <- .tabulate(length(x), function(t) {
      if (t <= length(ma)) 0 else .running_total(length(ma), function(j) ma[j] * x[t - j], x[t])
    })
  }
  if (length(ar) > 0L) x <- .autoregressed(x, ar, 0 * ar)
  x <- x[as.integer(n.start) + seq_len(n)]
  for (k in seq_len(.decided(d))) x <- .autoregressed(c(0, x), 1, 0)
  ts(x)
}
