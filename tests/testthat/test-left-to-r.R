# Where R's numbers rest on its own rounding errors or on its version, R replays the item. The first item of each call
# is ordinary, and stays on the device.

local_quick_builds()

# `f` at each row of arguments.
expect_rows_as_base <- function(f, ..., rel = 1e-9) {
  expect_same_as_base(lapply(list(...), f), replay = TRUE, rel = rel, abs = 0)
}

test_that("the normal's subnormal tails are those of the running R, with no replay", {
  z <- c(seq(37, 39, by = 0.03), 37.5192, 37.5194, 38.4673, 38.4675, 38.5680, 38.5681)
  expect_same_as_base(abs = 0, sapply(z, function(z) {
    c(pnorm(-z), pnorm(z, lower.tail = FALSE), pnorm(z, log.p = TRUE), dnorm(z), dnorm(z / 64, sd = 1 / 64))
  }))
})

test_that("quantiles are R's where R loses digits", {
  expect_rows_as_base(function(a) qf(a[1], a[2], a[3]), c(0.3, 3, 9), c(1e-12, 1, 50), c(1e-130, 13, 2))
  expect_rows_as_base(function(a) qt(a[1], a[2]), c(0.3, 3), c(1e-250, 1.2), c(1e-12, 0.5), c(0.5 + 1e-12, 1.5))
  expect_rows_as_base(function(a) qgamma(a[1], a[2], lower.tail = FALSE), c(0.3, 3), c(2e-14, 0.5), c(3e-14, 28))
  expect_rows_as_base(function(a) qbeta(a[1], a[2], a[3]), c(0.3, 3, 4), c(0.64, 6e-4, 239), c(1e-290, 5e4, 7))
  expect_rows_as_base(function(p) qnorm(p, log.p = TRUE), -3, -1e5, log(0.5) + 1e-12)
  expect_rows_as_base(function(p) qhyper(p, 295, 557901, 66005, lower.tail = FALSE), 0.3, 1e-17, 1e-100)
  expect_rows_as_base(function(a) qbinom(a[1], a[2], a[3]), c(0.3, 30, 0.4), c(0.015, 6040, 0.995))
})

test_that("a discrete quantile next to a step is R's", {
  nudges <- 1 + c(0, -1e-15, 1e-15, 4e-15, 2e-14, 1e-13, 1e-12)
  at <- c(0.3, outer(pbinom(0:24, 25, 0.5), nudges), outer(ppois(0:25, 9), nudges), outer(pgeom(0:9, 0.2), nudges))
  f <- function(p) c(qbinom(p, 25, 0.5), qpois(p, 9), qgeom(p, 0.2), qnbinom(p, 1, 0.2))
  expect_same_as_base(sapply(pmin(at, 1), f), replay = TRUE, rel = 0, abs = 0)
})

test_that("tails and densities are R's where R underflows or loses digits", {
  tails <- function(a) c(pbeta(a[1], a[2], a[3]), pbeta(a[1], a[2], a[3], log.p = TRUE))
  expect_rows_as_base(tails, c(0.3, 2, 3), c(0.9893, 72877, 12.6), c(0.62, 4554810, 27), c(1, 2, 0), c(1, Inf, 2))
  expect_rows_as_base(function(a) pbinom(a[1], a[2], 0.5, log.p = TRUE), c(3, 10), c(38, 1669))
  expect_rows_as_base(function(a) dgamma(a[1], a[2]), c(2, 3), c(148184853, 148627611))
  expect_rows_as_base(function(a) dnbinom(a[1], a[2], mu = 2.6), c(1, 3), c(1, 297542624.7), c(0, 0), c(1, 0))
  expect_rows_as_base(function(a) df(a[1], a[2], a[3]), c(1, 3, 4), c(Inf, 0.5, 1), c(24, 339556126, 0.5))
  expect_rows_as_base(function(a) pgamma(a[1], a[2]), c(1, 3), c(0.5, Inf), c(2, Inf))
  expect_rows_as_base(function(a) dhyper(1, a[1], 3, 2), 5, Inf)
  expect_rows_as_base(function(x) suppressWarnings(dpois(x, 2)), 3, 3 + 1e-8, 3 + 1e-10)
})

test_that("R's warnings of lost precision are raised", {
  expect_rows_as_base(function(x) c(gamma(x), lgamma(x), digamma(x), trigamma(x)), 2.5, -3 + 1e-9, 1e-310, -180.5)
  expect_rows_as_base(function(x) c(x %% 0.3, signif(x, 3)), 2.5, -4.5e-21, 1e20, 1e25, 1e308, rel = 0)
})

test_that("a draw that turns on the last bit of exp() is R's", {
  set.seed(1, kind = "L'Ecuyer-CMRG")
  withr::defer(RNGkind("default"))
  states <- Reduce(function(state, item) parallel::nextRNGStream(state), 2:200, .Random.seed, accumulate = TRUE)
  in_r <- function(state, code) {
    assign(".Random.seed", state, globalenv())
    code
  }
  means <- -log(vapply(states, function(state) in_r(state, runif(1)), 0)) * rep(c(1, 1.5), c(50, 150))
  draw <- function(mean) c(rpois(1, mean), runif(1))
  expect_identical(
    gpuMapply(draw, means, .seed = states), mapply(function(state, mean) in_r(state, draw(mean)), states, means)
  )
  expect_equal(gpuLastRun()$replayed, 50)
})

local_usual_seed()
x <- round(rnorm(12), 1)
noisy <- x + rnorm(12)

test_that("a perfect fit has R's residuals, statistics and warning", {
  local_interpreter()
  responses <- list(noisy, 2 * x + 1, rep(0.3, 12), x / 3 + 1e-12 * noisy)
  expect_perfect <- function(f) expect_same_as_base(lapply(responses, f), replay = TRUE, abs = 0)
  expect_perfect(function(y) coef(summary(lm(y ~ x)))[2, 2:4])
  expect_perfect(function(y) resid(lm(y ~ x, weights = 1:12)))
  expect_perfect(function(y) AIC(lm(y ~ x)))
  expect_perfect(function(y) .lm.fit(cbind(1, x), y)$residuals)
  expect_perfect(function(y) qr.resid(qr(cbind(1, x)), y))
  expect_perfect(function(y) AIC(glm(y ~ x)))
  expect_same_as_base(lapply(responses, function(y) list(coef(lm(y ~ x)), fitted(lm(y ~ x)))))
})

test_that("a glm with separation is R's", {
  local_interpreter()
  outcomes <- list(noisy > 0, x > 0, x > 0.5)
  fit <- function(y) suppressWarnings(glm(y ~ x, binomial))
  expect_same_as_base(lapply(outcomes, function(y) coef(summary(fit(y)))), replay = TRUE, rel = 1e-12, abs = 0)
})

test_that("a decomposition is R's beyond its rank, and only a reader of that part replays", {
  local_interpreter()
  columns <- list(noisy, x / 3, 0.7 * x + 0.1)
  expect_same_as_base(lapply(columns, function(y) qr(cbind(1, x, y))), replay = TRUE, abs = 0)
  expect_same_as_base(lapply(columns, function(y) qr.R(qr(cbind(1, x, y)))[3, 3]), replay = TRUE, abs = 0)
  expect_same_as_base(lapply(columns, function(y) {
    decomposition <- qr(cbind(1, x, y))
    list(decomposition$rank, decomposition$pivot, qr.coef(decomposition, x^2), qr.Q(decomposition)[, 1:2])
  }))
})
