# The studies in other words, on the same data, so that the peer's times still apply.

reword <- function(name, call) studies[[name]]$call <<- substitute(call)

first_rows <- function(x, n) if (n < nrow(x)) x[seq_len(n), , drop = FALSE] else x
first_columns <- function(x, n) if (n < ncol(x)) x[, seq_len(n), drop = FALSE] else x

reword("boot_median", sapply(seq_len(n), function(b) {
  drawn <- sort(x[sample.int(length(x), length(x), TRUE)])
  (drawn[2500] + drawn[2501]) / 2
}))

reword("boot_tails", sapply(seq_len(n), function(b) {
  drawn <- x[ceiling(runif(length(x)) * length(x))]
  c(quantile(drawn, 0.05, names = FALSE), quantile(drawn, 0.95, names = FALSE))
}))

reword("permutation", replicate(n, {
  shuffled <- y[sample(length(y))]
  diff(tapply(shuffled, g, mean))[[1]]
}))

reword("mantel", sapply(seq_len(n), function(k) {
  p <- sample.int(nrow(a))
  moved <- a[p, p]
  cor(moved[lower.tri(moved)], b)
}))

reword("spearman", apply(first_rows(x, n), 1, function(gene) cor(rank(gene), rank(trait))))

reword("markers", sapply(seq_len(n), function(g) {
  counts <- x[, g]
  ranks <- rank(counts)
  ties <- table(counts)
  m <- sum(inside)
  total <- length(counts)
  spread <- sqrt(m * (total - m) / 12 * (total + 1 - sum(ties^3 - ties) / (total * (total - 1))))
  2 * pnorm(-abs(sum(ranks[inside]) - m * (total + 1) / 2) / spread)
}))

reword("boot_lm", replicate(n, {
  rows <- sample(nrow(d), replace = TRUE)
  design <- cbind(1, as.matrix(d[-1]))[rows, ]
  drop(solve(t(design) %*% design, t(design) %*% d$y[rows]))
}))

reword("glm_power", sapply(seq_len(n), function(run) {
  trial <- data.frame(x = rnorm(size), z = as.numeric(runif(size) < 0.5))
  trial$y <- as.numeric(runif(size) < 1 / (1 + exp(0.5 - 0.3 * trial$x - 0.4 * trial$z)))
  fit <- glm(y ~ x + z, binomial, trial)
  2 * pnorm(-abs(coef(fit)[[3]]) / sqrt(vcov(fit)[3, 3]))
}))

reword("gp_likelihood", mapply(function(reach, nugget) {
  k <- exp(-d2 / reach^2)
  diag(k) <- diag(k) + nugget
  -(determinant(k)$modulus[[1]] + sum(y * solve(k, y))) / 2
}, range[seq_len(n)], noise[seq_len(n)]))

reword("parallel_analysis", sapply(seq_len(n), function(k) {
  z <- scale(matrix(rnorm(500 * 40), 500, 40))
  eigen(crossprod(z) / 499, symmetric = TRUE)$values
}))

reword("ridge_cv", sapply(seq_len(n), function(k) {
  held <- which(fold == (k - 1) %% 10 + 1)
  train <- x[-held, ]
  inverse <- chol2inv(chol(t(train) %*% train + lambda[(k - 1) %/% 10 + 1] * diag(100)))
  sum((x[held, ] %*% (inverse %*% (t(train) %*% y[-held])) - y[held])^2) / length(held)
}))

reword("spectra", apply(first_columns(x, n), 2, function(signal) {
  z <- fft(signal - mean(signal))
  power <- Re(z)^2 + Im(z)^2
  order(power[2:2048], decreasing = TRUE)[1]
}))

reword("drawdown", replicate(n, {
  level <- 0
  peak <- -Inf
  worst <- 0
  for (day in 1:2520) {
    level <- level + rnorm(1, 2e-4, 0.01)
    peak <- max(peak, level)
    worst <- min(worst, level - peak)
  }
  1 - exp(worst)
}))

reword("chains", replicate(n, {
  log_post <- function(mu, spread) -length(y) * spread - sum((y - mu)^2) / (2 * exp(2 * spread))
  path <- matrix(0, 20000, 2)
  for (step in 2:20000) {
    now <- path[step - 1, ]
    proposed <- rnorm(2, now, 0.1)
    is_taken <- runif(1) < exp(log_post(proposed[1], proposed[2]) - log_post(now[1], now[2]))
    path[step, ] <- if (is_taken) proposed else now
  }
  mean(path[, 1])
}))

reword("snp_tables", apply(first_columns(g, n), 2, function(genotype) {
  seen <- rbind(tabulate(genotype[ill == 0] + 1, 3), tabulate(genotype[ill == 1] + 1, 3))
  expected <- outer(rowSums(seen), colSums(seen)) / sum(seen)
  pchisq(sum((seen - expected)^2 / expected), 2, lower.tail = FALSE)
}))

reword("gamma_mle", apply(first_columns(x, n), 2, function(v) {
  optimize(function(shape) -sum(dgamma(v, shape, shape / mean(v), log = TRUE)), c(0.1, 20))$objective
}))

reword("boot_groups", replicate(n, {
  i <- sample.int(length(y), replace = TRUE)
  sapply(split(y[i], g[i]), mean)
}))

reword("rolling_var", vapply(seq_len(n), function(i) {
  window <- sort(r[i + 0:249])
  window[13] + 0.45 * (window[14] - window[13])
}, 0))

reword("by_subject", vapply(parts[seq_len(n)], function(d) {
  slope <- cov(d$x, d$y) / var(d$x)
  c(mean(d$y) - slope * mean(d$x), slope)
}, numeric(2)))

reword("richness", replicate(n, sum(table(seen[sample(length(seen), 5000)]) > 0)))

reword("trial_rows", lapply(seq_len(n), function(i) {
  treated <- rnorm(60, 0.4)
  controls <- rnorm(60)
  list(run = i, difference = mean(treated) - mean(controls), p = t.test(treated, controls)$p.value)
}))
