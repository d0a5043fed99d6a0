# Compiled routines of stats, around which its own R code compiles.

.internal.C_logit_link <- function(mu) {
  if (!isTRUE(all(mu >= 0 & mu <= 1)) || length(mu) == 0L) .left_to_r("a chance is out of range")
  log(mu / (1 - mu))
}

.by_logit <- function(eta, part) {
  if (!is.double(eta) || length(eta) == 0L || anyNA(eta)) .left_to_r("a linear predictor is not all numbers")
  .shaped_like(.glm_link("logit")[[part]](.bare(eta)), eta)
}

.internal.C_logit_linkinv <- function(eta) .by_logit(eta, "mean")

.internal.C_logit_mu_eta <- function(eta) .by_logit(eta, "slope")

# Less the mean of each row, and then of each column.
.internal.C_DoubleCentre <- function(x) {
  n <- nrow(x)
  across <- .tabulate(n, function(i) .running_total(n, function(j) x[i, j]) / n)
  down <- .tabulate(n, function(j) .running_total(n, function(i) x[i, j] - across[[i]]) / n)
  .shaped_like(.grid(n, n, function(i, j) x[i, j] - across[[i]] - down[[j]]), x)
}

# The slopes of the greatest convex minorant of the cumulative sums (Barlow and others, 1972).
.internal.C_isoreg <- function(y) {
  n <- length(y)
  if (n == 0L || !all(is.finite(y))) .left_to_r("the values are not all finite")
  sums <- numeric(n + 1L)
  for (i in seq_len(n)) sums[[i + 1L]] <- sums[[i]] + y[[i]]
  fitted <- numeric(n)
  is_knot <- logical(n)
  done <- 0L
  while (done < n) {
    slopes <- (sums[done + 1L + seq_len(n - done)] - sums[[done + 1L]]) / seq_len(n - done)
    run <- which.min(slopes)
    fitted[done + seq_len(run)] <- slopes[[run]]
    done <- done + run
    is_knot[[done]] <- TRUE
  }
  list(y = y, yc = sums, yf = fitted, iKnots = which(is_knot))
}

# Nadaraya and Watson's means. A kernel's quartiles are a quarter of `bandwidth` from its middle.
.internal.C_ksmooth <- function(x, y, points, kernel, bandwidth) {
  if (!all(is.finite(c(x, y, points, bandwidth))) || bandwidth <= 0) .left_to_r("the values are not all finite")
  scale <- bandwidth * if (kernel == 1L) 0.5 else 0.3706506
  reach <- if (kernel == 1L) scale else 4 * scale
  list(x = as.double(points), y = .tabulate(length(points), function(k) {
    weight <- function(i) {
      if (x[[i]] < points[[k]] - reach || x[[i]] > points[[k]] + reach) return(0)
      if (kernel == 1L) 1 else exp(-0.5 * ((x[[i]] - points[[k]]) / scale)^2)
    }
    total <- .running_total(length(x), weight)
    if (total > 0) .running_total(length(x), function(i) weight(i) * y[[i]]) / total else NA_real_
  }))
}

# Running medians of `k` values. The ends keep their values, or take the nearest median.
.internal.C_runmed <- function(x, algorithm, k, are_ends_constant, na_action, print_level) {
  n <- length(x)
  half <- as.integer(k) %/% 2L
  if (anyNA(x) || print_level != 0 || 2L * half + 1L > n) .left_to_r("a value is missing, or a trace is wanted")
  .tabulate(n, function(i) {
    middle <- min(max(i, half + 1L), n - half)
    if (middle != i && are_ends_constant == 0L) x[[i]] else median(x[middle - half - 1L + seq_len(2L * half + 1L)])
  })
}

# Sums of values that are `lag` apart, from the starting values `xi`.
.internal.C_intgrt_vec <- function(x, xi, lag) {
  sums <- c(as.double(xi), as.double(x))
  for (i in lag + seq_along(x)) sums[[i]] <- sums[[i]] + sums[[i - lag]]
  sums
}

.internal.C_Cdqrls <- function(x, y, tol, checks_lengths) {
  if (is.object(x) || is.object(y)) .lacks("least squares on objects with a class")
  .lm.fit(x, y, tol)
}

# `use` is a place among the ways with missing values.
.pearson_by <- function(measure, x, y, use, is_kendall) {
  if (is_kendall || is.list(x) || is.list(y) || is.factor(x) || is.factor(y)) .lacks("this measure of such an object")
  measure(unclass(x), unclass(y), use = .ways_with_missing()[[use]])
}

.internal.C_cov <- function(x, y, use, is_kendall) .pearson_by(var, x, y, use, is_kendall)

.internal.C_cor <- function(x, y, use, is_kendall) .pearson_by(cor, x, y, use, is_kendall)
