# Polynomials in the lag. Each is given by its coefficients after the leading 1, with the signs of a moving average.

# A coefficient, or 0 beyond either end.
.lag_weight <- function(weights, k) if (k >= 1L && k <= length(weights)) weights[k] else 0

# The product of a polynomial in the lag and one in its power `period`.
.lag_product <- function(plain, seasonal, period) {
  .in_order(plain, seasonal)
  .tabulate(length(plain) + period * length(seasonal), function(k) {
    .running_total(length(seasonal), function(j) {
      seasonal[j] * (.lag_weight(plain, k - j * period) + (k == j * period))
    }, .lag_weight(plain, k))
  })
}

# One step of Durbin's recursion (1960) on an autoregression, up to order k or down from it.
.order_raised <- function(ar, k) {
  .tabulate(length(ar), function(j) if (j < k) ar[j] - ar[k] * ar[k - j] else ar[j])
}

.order_lowered <- function(ar, k) {
  .tabulate(length(ar), function(j) if (j < k) (ar[j] + ar[k] * ar[k - j]) / (1 - ar[k]^2) else ar[j])
}

.autoregression_of <- function(partials) {
  for (k in seq_along(partials)) partials <- .order_raised(partials, k)
  partials
}

.partials_of <- function(ar) {
  for (k in seq_along(ar)) ar <- .order_lowered(ar, length(ar) + 1L - k)
  ar
}

.is_stationary <- function(ar) isTRUE(all(abs(.partials_of(ar)) < 1))

# The reciprocals of the roots, as `re` and `im`, by the simultaneous iteration of Durand (1960) and Kerner (1966).
.reciprocal_roots <- function(weights) {
  n <- length(weights)
  if (n == 1L) return(list(re = -weights, im = 0 * weights))
  re <- .tabulate(n, function(k) cos(0.4 + 2 * pi * k / n))
  im <- .tabulate(n, function(k) sin(0.4 + 2 * pi * k / n))
  times <- function(a, b) c(a[1L] * b[1L] - a[2L] * b[2L], a[1L] * b[2L] + a[2L] * b[1L])
  moved <- 1
  turns <- 0L
  while (moved > 1e-26 && turns < 200L) {
    turns <- turns + 1L
    moved <- 0
    k <- 0L
    while (k < n) {
      k <- k + 1L
      root <- c(re[k], im[k])
      value <- gaps <- c(1, 0)
      for (j in seq_len(n)) {
        value <- times(value, root) + c(weights[j], 0)
        if (j != k) gaps <- times(gaps, root - c(re[j], im[j]))
      }
      move <- times(value, gaps * c(1, -1)) / .dot(gaps, gaps)
      re[k] <- re[k] - move[1L]
      im[k] <- im[k] - move[2L]
      moved <- moved + .dot(move, move)
    }
  }
  if (moved > 1e-14) .left_to_r("the roots of a polynomial are not found")
  list(re = re, im = im)
}

# The moving average with the same correlations that has no root within the unit circle.
.invertible_average <- function(ma) {
  if (.is_stationary(-ma)) return(ma)
  roots <- .reciprocal_roots(ma)
  shrink <- 1 / pmax(roots$re^2 + roots$im^2, 1)
  re <- im <- 0 * ma
  for (k in seq_along(ma)) {
    a <- roots$re[k] * shrink[k]
    b <- roots$im[k] * shrink[k]
    lower_re <- .tabulate(length(ma), function(j) .lag_weight(re, j - 1L) + (j == 1L))
    lower_im <- .tabulate(length(ma), function(j) .lag_weight(im, j - 1L))
    re <- re - (a * lower_re - b * lower_im)
    im <- im - (a * lower_im + b * lower_re)
  }
  re
}

# The weights of the last `count` shocks in a value, from the present one back.
.shock_weights <- function(ar, ma, count) {
  psi <- .tabulate(count, function(k) .lag_weight(ma, k - 1L) + (k == 1L))
  for (k in seq_len(count)) psi[k] <- .running_total(min(k - 1L, length(ar)), function(j) ar[j] * psi[k - j], psi[k])
  psi
}

# At lags 0 to `count` - 1, for shocks of variance 1: those of the autoregression, passed through the moving average.
.arma_covariances <- function(ar, ma, count) {
  p <- length(ar)
  q <- length(ma)
  weights <- .partials_of(ar)
  variance <- 1
  for (k in seq_len(p)) variance <- variance / .pick(abs(weights[k]) < 1, 1 - weights[k]^2, NaN)
  pure <- .tabulate(count + q, function(k) variance)
  for (k in seq_len(count + q - 1L)) {
    if (k <= p) weights <- .order_raised(weights, k)
    pure[k + 1L] <- .running_total(min(k, p), function(j) weights[j] * pure[k + 1L - j])
  }
  own <- .tabulate(q + 1L, function(h) {
    .running_total(q + 1L - h, function(j) ma[j] * ma[j + h - 1L], .lag_weight(ma, h - 1L) + (h == 1L))
  })
  .tabulate(count, function(k) {
    .running_total(q, function(h) own[h + 1L] * (pure[k + h] + pure[abs(k - 1L - h) + 1L]), own[1L] * pure[k])
  })
}
