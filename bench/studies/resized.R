# The studies in a third wording, and at other sizes. These have no peer.

studies <- list(
  boot_median_long = study(400, function() list(x = rexp(100000)), random = TRUE,
    replicate(n, quantile(sample(x, length(x), TRUE), 0.5, names = FALSE))),

  boot_tails_short = study(100000, function() list(x = rt(300, 4)), random = TRUE,
    replicate(n, fivenum(sample(x, replace = TRUE))[c(2, 4)])),

  permutation_long = study(999, function() list(y = rnorm(50000)), random = TRUE,
    replicate(n, {
      treated <- sample(50000, 20000)
      mean(y[treated]) - mean(y[-treated])
    })),

  mantel_short = study(99999, function() list(a = as.matrix(dist(rnorm(40))), b = as.matrix(dist(rnorm(40)))),
    random = TRUE,
    replicate(n, {
      p <- order(runif(40))
      sum(a[p, p] * b)
    })),

  spearman_long = study(400, function() list(x = matrix(rnorm(400 * 20000), 20000), trait = rnorm(20000)),
    sapply(seq_len(n), function(g) 1 - 6 * sum((rank(x[, g]) - rank(trait))^2) / (20000 * (20000^2 - 1)))),

  markers_short = study(50000, function() list(x = matrix(rpois(200 * 50000, 2), 200), inside = runif(200) < 0.4),
    sapply(seq_len(n), function(g) kruskal.test(x[, g], inside)$p.value)),

  boot_lm_short = study(10000, function() list(x = cbind(1, matrix(rnorm(300 * 5), 300)), y = rnorm(300)),
    random = TRUE,
    replicate(n, {
      i <- sample(300, replace = TRUE)
      qr.coef(qr(x[i, ]), y[i])
    })),

  glm_power_long = study(400, function() list(size = 10000), random = TRUE,
    replicate(n, {
      x <- rnorm(size)
      coef(glm(rpois(size, exp(0.2 * x)) ~ x, family = poisson))[[2]]
    })),

  gp_likelihood_long = study(100, function() list(at = runif(600), y = rnorm(600), range = runif(100, 0.05, 1)),
    sapply(range[seq_len(n)], function(reach) {
      lower <- t(chol(exp(-abs(outer(at, at, "-")) / reach) + diag(600)))
      sum(forwardsolve(lower, y)^2) + 2 * sum(log(diag(lower)))
    })),

  parallel_analysis_short = study(20000, function() list(), random = TRUE,
    replicate(n, max(eigen(cov(matrix(runif(100 * 10), 100)))$values))),

  ridge_cv_wide = study(200, function() list(x = matrix(rnorm(300 * 1000), 300), y = rnorm(300)),
    sapply(seq_len(n), function(k) {
      others <- x[-k, ]
      y[k] - drop(x[k, ] %*% crossprod(others, solve(tcrossprod(others) + diag(10, 299), y[-k])))
    })),

  spectra_odd = study(20000, function() list(x = matrix(rnorm(600 * 20000), 20000)),
    sapply(seq_len(n), function(i) sum(abs(fft(x[i, ])[2:30])^2))),

  drawdown_long = study(500, function() list(), random = TRUE,
    replicate(n, {
      price <- cumprod(1 + rnorm(100000, 0, 0.001))
      min(price / cummax(price))
    })),

  chains_many = study(400, function() list(y = rnorm(30, 1, 2)), random = TRUE,
    replicate(n, {
      mu <- 0
      total <- 0
      for (step in 1:5000) {
        precision <- rgamma(1, 15, sum((y - mu)^2) / 2)
        mu <- rnorm(1, mean(y), 1 / sqrt(30 * precision))
        total <- total + mu
      }
      total / 5000
    })),

  snp_tables_long = study(1000, function() {
    list(g = matrix(rbinom(40000 * 1000, 2, 0.3), 40000), ill = rbinom(40000, 1, 0.5))
  }, sapply(seq_len(n), function(j) chisq.test(g[, j], ill)$statistic[[1]])),

  gamma_mle_long = study(100, function() list(x = matrix(rgamma(5000 * 100, 3, 2), 5000)),
    sapply(seq_len(n), function(j) {
      gap <- log(mean(x[, j])) - mean(log(x[, j]))
      uniroot(function(shape) log(shape) - digamma(shape) - gap, c(0.1, 50), tol = 1e-10)$root
    })),

  boot_groups_many = study(500, function() list(y = rnorm(40000), g = sample(2000, 40000, TRUE)), random = TRUE,
    replicate(n, {
      i <- sample(40000, replace = TRUE)
      var(rowsum(y[i], g[i])[, 1])
    })),

  rolling_var_long = study(10000, function() list(r = rt(13000, 4)),
    sapply(seq_len(n), function(i) {
      window <- r[seq(i, length.out = 2500)]
      mean(window[window <= quantile(window, 0.05)])
    })),

  by_subject_long = study(1000, function() {
    list(parts = split(data.frame(x = rnorm(6e5), y = rnorm(6e5)), sample(1000, 6e5, TRUE)))
  }, sapply(parts[seq_len(n)], function(d) summary(lm(y ~ x, data = d))$r.squared)),

  richness_short = study(50000, function() list(seen = sample(300, 2000, TRUE, prob = 1 / (1:300))), random = TRUE,
    replicate(n, sum(!duplicated(sample(seen, 200))))),

  trial_rows_long = study(1000, function() list(), random = TRUE,
    lapply(seq_len(n), function(i) {
      d <- data.frame(arm = rep(c("a", "b"), 2000), y = rnorm(4000))
      c(run = i, p = t.test(y ~ arm, d)$p.value)
    }))
)
