local_usual_seed()

test_that("the gamma function and its kin agree with R", {
  f <- function(x) c(gamma(x), lgamma(x), digamma(x), trigamma(x), factorial(x), lfactorial(x))
  ordinary <- c(0.1, 0.5, 0.99, 1.25, 2.01, 3.7, 9.99, 10, 49.5, 50.5, 169, -0.5, -2.3, -40.7)
  expect_same_as_base(sapply(ordinary, f), rel = 1e-12, abs = 0)
  expect_same_as_base(sapply(c(1e-9, 1e-100), f), rel = 1e-12, abs = 1e-15)
  expect_same_as_base(sapply(c(1, 2, 172, 1e6, 1e300, Inf, NA, NaN), f), rel = 1e-12, abs = 0)
  expect_same_as_base(sapply(c(3, 0, -1, -7), f), rel = 1e-12, abs = 0)
})

test_that("the gamma function takes integers, logicals, names and nothing", {
  f <- function(x) lgamma(x)
  expect_same_as_base(sapply(c(5L, NA, 30L), f), rel = 1e-12, abs = 0)
  expect_same_as_base(sapply(c(TRUE, FALSE, NA), f), rel = 1e-12, abs = 0)
  expect_same_as_base(lapply(list(c(a = 3, b = 4), c(c = 0.5, d = 6)), f), rel = 1e-12, abs = 0)
  expect_same_as_base(lapply(1:2, function(i) beta(numeric(0), i)))
})

test_that("beta and lbeta agree with R", {
  f <- function(a, b) c(beta(a, b), lbeta(a, b))
  expect_same_as_base(mapply(f, c(0.5, 1, 3, 1e-8, 25, 200, 0.5), c(0.5, 1, 40, 2, 30, 300, 1e9)), rel = 1e-12, abs = 0)
  expect_same_as_base(mapply(f, c(0, 0, Inf, NA, 1, -1), c(1, Inf, 2, 1, NaN, 1)), rel = 1e-12, abs = 0)
})

test_that("choose and lchoose agree with R", {
  f <- function(n, k) c(choose(n, k), lchoose(n, k))
  n <- c(5, 100, 1000, 1e7, 0.5, 0.5, 45.5, -2.5, -3, -3)
  expect_same_as_base(mapply(f, n, c(2, 50, 990, 31, 3, 40, 31, 4, 2, 33)), rel = 1e-12, abs = 0)
  expect_same_as_base(mapply(f, c(4, 4, 4, 0, 50, NA, 5), c(0, 7, -1, 0, 60, 2, NaN)), rel = 0, abs = 0)
  expect_same_as_base(mapply(f, c(6, 6), c(2, 2.6)), rel = 1e-12, abs = 0)
})

test_that("whole results are exact", {
  at <- expand.grid(n = 0:50, k = 0:22)
  expect_same_as_base(mapply(function(n, k) c(choose(n, k), factorial(k)), at$n, at$k), rel = 0, abs = 0)
})

test_that("remainders, rounding and exact powers are R's to the bit", {
  set.seed(1)
  f <- function(x, y, digits) c(x %% y, x %/% y, round(x, digits), signif(x, digits))
  x <- c(rnorm(200) * 10^runif(200, -3, 3), (1:100 + 0.5) / 100, 0, Inf, -Inf, 1, -1)
  y <- rep_len(c(3, -7, 0.25, 1000, 0, Inf), length(x))
  expect_same_as_base(mapply(f, x, y, rep_len(-2:8, length(x))), rel = 0, abs = 0)
  power <- function(x, y) x^y
  base <- c(10, 3, -2, 16, 81, 2, 2, 1, NA, 0, -8, -Inf, -Inf, 0.5, -1)
  exponent <- c(22, 33, -7, 0.75, 0.5, -1074, 1024, NA, 0, -1, 1 / 3, 3, -3, Inf, Inf)
  expect_same_as_base(mapply(power, base, exponent), rel = 0, abs = 0)
  base <- rexp(300)
  exponent <- rnorm(300, sd = 30)
  expect_same_as_base(mapply(power, base, exponent), rel = 3e-16, abs = 0)
})

test_that("cospi, sinpi and tanpi are exact at quarter turns", {
  f <- function(x) c(cospi(x), sinpi(x), tanpi(x))
  expect_same_as_base(sapply(c(-8:8 / 2, 1e300, Inf, NA), f), rel = 0, abs = 0)
  expect_same_as_base(sapply(c(0.1, 0.25, -0.75, 12345.678), f), rel = 1e-14, abs = 0)
})
