# Non-central distribution functions, as Poisson mixtures of central ones. The series for beta and t end where R's do.

# `tail` at each element of the arguments, which are recycled. Unusual arguments are left to R.
.noncentral <- function(tail, log.p, q, first, second, ncp, largest = 1e5) {
  model <- suppressWarnings(q + first + second + ncp)
  values <- .tabulate(length(model), function(i) {
    at <- as.double(c(.cycle(q, i), .cycle(first, i), .cycle(second, i), .cycle(ncp, i)))
    if (!all(is.finite(at)) || min(at[2:3]) < 1e-3 || max(abs(at[2:4])) > largest) .left_to_r("a parameter is extreme")
    tail(at[1L], at[2L], at[3L], at[4L])
  })
  if (log.p && any(values < 1e-3 | values > 1 - 1e-3)) .left_to_r("it takes the logarithm of a far tail")
  .shaped_like(as.double(if (log.p) log(values) else values), model)
}

.tail_down_to <- function(p, least) if (p < least) .left_to_r("a non-central tail is far out") else min(p, 1)

.noncentral_chisq <- function(q, df, ncp, lower.tail, log.p) {
  .noncentral(function(q, df, unused, ncp) {
    if (ncp < 0 || ncp > 1e3) .left_to_r("a parameter is extreme")
    if (q <= 0) return(as.double(!lower.tail))
    mean <- ncp / 2
    reach <- 9 * sqrt(mean) + 25
    first <- as.integer(max(mean - reach, 0))
    p <- 0
    for (j in first:as.integer(mean + reach)) p <- p + dpois(j, mean) * pchisq(q, df + 2 * j, lower.tail = lower.tail)
    # From 80 on, R takes an upper tail from the lower.
    .tail_down_to(p, if (lower.tail) .pick(first > 0L, 1e-9, 1e-280) else .pick(ncp >= 80, 1e-3, 3e-8))
  }, log.p, q, df, 1, ncp)
}

# The tails I(x; a, b), I(x; a + 1, b), ... each come from the one before by taking away `drop`.
.beta_ladder <- function(x, y, a, b) {
  list(a = a, tail = if (x < y) pbeta(x, a, b) else pbeta(y, b, a, lower.tail = FALSE),
       drop = exp(a * log(x) + b * .pick(x < y, log1p(-x), log(y)) - lbeta(a, b) - log(a)))
}

.next_rung <- function(rung, x, b) {
  list(a = rung$a + 1, tail = rung$tail - rung$drop, drop = rung$drop * (x * (rung$a + b) / (rung$a + 1)))
}

# Lenth (1987), from the first term that counts as in Frick (1990). `y` is 1 - x.
.beta_mixture <- function(x, y, a, b, ncp, lower.tail) {
  if (ncp < 0 || ncp > 1e4) .left_to_r("a parameter is extreme")
  if (x <= 0 || y <= 0) return(as.double((x > 0) == lower.tail))
  mean <- ncp / 2
  j <- floor(max(mean - 7 * sqrt(mean), 0))
  rung <- .beta_ladder(x, y, a + j, b)
  weight <- dpois(j, mean)
  unused <- 1 - weight
  p <- weight * rung$tail
  repeat {
    j <- j + 1
    rung <- .next_rung(rung, x, b)
    weight <- weight * (mean / j)
    unused <- unused - weight
    p <- p + weight * rung$tail
    rest <- (rung$tail - rung$drop) * unused
    if (abs(rest - 1e-9) < 1e-14) .left_to_r("a series could end a term later")
    if (!isTRUE(rest > 1e-9)) break
  }
  if (lower.tail) .tail_down_to(p, 1e-280) else .tail_down_to(1 - p, 1e-6 * (10 + a + b + ncp))
}

.noncentral_beta <- function(q, shape1, shape2, ncp, lower.tail, log.p) {
  .noncentral(function(q, a, b, ncp) .beta_mixture(q, 1 - q, a, b, ncp, lower.tail), log.p, q, shape1, shape2, ncp)
}

.noncentral_f <- function(q, df1, df2, ncp, lower.tail, log.p) {
  .noncentral(function(q, df1, df2, ncp) {
    odds <- df1 / df2 * max(q, 0)
    .beta_mixture(odds / (1 + odds), 1 / (1 + odds), df1 / 2, df2 / 2, ncp, lower.tail)
  }, log.p, q, df1, df2, ncp)
}

# P(0 < T <= t) for t > 0, by the series of Lenth (1989): one ladder of half and one of whole shapes.
.noncentral_t_inner <- function(t, df, ncp) {
  x <- t^2 / (t^2 + df)
  y <- df / (t^2 + df)
  if (x == 0) return(0)
  halves <- .beta_ladder(x, y, 0.5, df / 2)
  wholes <- .beta_ladder(x, y, 1, df / 2)
  weights <- exp(-ncp^2 / 2) / 2 * c(1, sqrt(2 / pi) * ncp)
  unused <- -expm1(-ncp^2 / 2) / 2
  p <- weights[1L] * halves$tail + weights[2L] * wholes$tail
  for (j in 1:1000) {
    halves <- .next_rung(halves, x, df / 2)
    wholes <- .next_rung(wholes, x, df / 2)
    weights <- weights * (ncp^2 / (2 * j + 0:1))
    unused <- unused - weights[1L]
    p <- p + (weights[1L] * halves$tail + weights[2L] * wholes$tail)
    if (unused <= 0 && j > 1L || abs(2 * unused * (halves$tail - halves$drop)) < 1e-12) break
  }
  p
}

.noncentral_t <- function(q, df, ncp, lower.tail, log.p) {
  .noncentral(function(q, df, unused, ncp) {
    if (abs(q) > 1e6) .left_to_r("a parameter is extreme")
    if (q < 0 && ncp > 40) return(as.double(!lower.tail))
    # Where its series would underflow or be long, R takes formula 26.7.10 of Abramowitz and Stegun (1964).
    if (abs(ncp) > 37.63 || df > 4e5) return(pnorm(q * (1 - 1 / (4 * df)), ncp, sqrt(1 + q^2 / (2 * df)), lower.tail))
    if (abs(ncp) > 37.61) .left_to_r("a parameter is extreme")
    shift <- if (q < 0) -ncp else ncp
    within <- pnorm(-shift) + .noncentral_t_inner(abs(q), df, shift)
    is_rest <- lower.tail == (q < 0)
    if (!is_rest && within > 1 - 1e-9) .left_to_r("R warns of a probability this close to 1")
    # R's own error grows with `df`, and would show in a small tail.
    .tail_down_to(if (is_rest) max(1 - within, 0) else within, .pick(df > 5e3, 2e-7 * df, -Inf))
  }, log.p, q, df, 1, ncp, largest = 1e10)
}
