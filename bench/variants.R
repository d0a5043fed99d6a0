# The jobs of jobs.R in other words. Each has the data and the peer of its original, and should be about as fast.
variant <- function(of, call) modifyList(jobs[[of]], list(call = substitute(call)))

escape_by_break <- function(re, im) {
  z <- c(0, 0)
  for (step in 1:2000) {
    if (sum(z[1]^2 + z[2]^2) > 4) return(step - 1L)
    z <- c(z[1] * z[1] - z[2] * z[2] + re, 2 * z[1] * z[2] + im)
  }
  2000L
}

bisect <- function(f, low, high) {
  repeat {
    if (high - low <= 1e-11) break
    mid <- (low + high) / 2
    if (f(mid) > 0) high <- mid else low <- mid
  }
  (low + high) / 2
}

is_first <- rep(c(TRUE, FALSE), each = 50)

welch_by_mask <- function(v) {
  (mean(v[is_first]) - mean(v[!is_first])) / sqrt(sd(v[is_first])^2 / 50 + sd(v[!is_first])^2 / 50)
}

welch_by_loops <- function(v) {
  sums <- squares <- c(0, 0)
  for (j in 1:50) sums <- sums + c(v[j], v[50 + j])
  for (j in 1:50) squares <- squares + (c(v[j], v[50 + j]) - sums / 50)^2
  (sums[1] - sums[2]) / 50 / sqrt(sum(squares) / 49 / 50)
}

skewness_by_sums <- function(v) {
  n <- length(v)
  centre <- sum(v) / n
  (sum((v - centre)^3) / n) / (sum((v - centre)^2) / n)^1.5
}

l1_by_loop <- function(b, x, y) {
  total <- 0
  for (j in seq_along(y)) total <- total + abs(y[j] - (x[j, 1] * b[1] + x[j, 2] * b[2]))
  total
}

nearest_by_loop <- function(q, train) {
  best <- Inf
  found <- 0L
  for (p in seq_len(ncol(train))) {
    distance <- sum((train[, p] - q)^2)
    if (distance < best) {
      best <- distance
      found <- p
    }
  }
  found
}

garch_by_scalars <- function(alpha, beta, returns) {
  variance <- 1
  total <- 0
  for (r in returns) {
    total <- total + log(variance) + r^2 / variance
    variance <- 0.05 + alpha * r^2 + beta * variance
  }
  -total / 2
}

garch_by_growing <- function(alpha, beta, returns) {
  variance <- 1
  for (t in 2:length(returns)) variance <- c(variance, 0.05 + alpha * returns[t - 1]^2 + beta * variance[t - 1])
  -0.5 * sum(log(variance) + returns^2 / variance)
}

logistic_by_transposes <- function(genotype, age, y) {
  design <- cbind(1, age, genotype)
  beta <- rep(0, 3)
  for (step in seq_len(6)) {
    p <- plogis(as.vector(design %*% beta))
    beta <- beta + drop(solve(t(design) %*% (p * (1 - p) * design)) %*% (t(design) %*% (y - p)))
  }
  beta[[3]]
}

variants <- list(
  mandelbrot_for = variant("mandelbrot", mapply(escape_by_break, re, im)),
  implied_vol_helper = variant("implied_vol", sapply(seq_along(price), function(i) {
    bisect(function(vol) call_price(strike[i], years[i], vol) - price[i], 0.01, 2)
  })),
  row_t_test_mask = variant("row_t_test", sapply(seq_len(nrow(x)), function(i) welch_by_mask(x[i, ]))),
  row_t_test_for = variant("row_t_test", apply(x, 1, welch_by_loops)),
  column_skew_mask = variant("column_skew", apply(x, 2, function(v) skewness(v[!is.na(v)]))),
  column_skew_sums = variant("column_skew", sapply(seq_len(ncol(x)), function(j) skewness_by_sums(x[, j]))),
  l1_grid_for = variant("l1_grid", apply(grid, 1, l1_by_loop, x = x, y = y)),
  nearest_for = variant("nearest", apply(query, 1, nearest_by_loop, train = train)),
  nearest_apply = variant("nearest", apply(query, 1, function(q) {
    which.min(apply(train, 2, function(point) sqrt(sum((point - q)^2))))
  })),
  nearest_which = variant("nearest", apply(query, 1, function(q) {
    distances <- colSums((train - q)^2)
    which(distances == min(distances))[1]
  })),
  garch_scalars = variant("garch", mapply(garch_by_scalars, alpha, beta, MoreArgs = list(returns = returns))),
  garch_growing = variant("garch", mapply(garch_by_growing, alpha, beta, MoreArgs = list(returns = returns))),
  matrix_vector_apply = variant("matrix_vector", apply(b, 2, function(v) drop(a %*% v))),
  row_median_sort = variant("row_median", apply(x, 1, function(v) sort(v)[51])),
  row_median_partial = variant("row_median", apply(x, 1, function(v) sort(v, partial = 51)[51])),
  row_median_order = variant("row_median", apply(x, 1, function(v) v[order(v)[51]])),
  row_median_quantile = variant("row_median", apply(x, 1, quantile, probs = 0.5, names = FALSE)),
  bootstrap_indices = variant("bootstrap", replicate(draws, {
    picked <- sample.int(length(x), replace = TRUE)
    sum(x[picked]) / length(x)
  })),
  logistic_transposes = variant("logistic", apply(snps, 2, logistic_by_transposes, age = age, y = y))
)
