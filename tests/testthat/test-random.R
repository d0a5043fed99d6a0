# Each item is one regime of the parameters. The closing runif(1) shows that the stream was left where R leaves it.

local_usual_seed()

expect_same_draws <- function(fun, ...) {
  call <- as.call(c(quote(mapply), quote(fun), list(...), SIMPLIFY = FALSE))
  eval(bquote(expect_same_as_base(.(call), random = TRUE, rel = 1e-12, abs = 0)))
}

test_that("generators by inversion, and rexp(), draw what R draws", {
  draw <- function(n, location, scale) {
    list(
      runif(n, location, location + scale), rnorm(n, location, scale), rlnorm(n, location, scale),
      rlogis(n, location, scale), rcauchy(n, 0, scale), rweibull(n, location + 0.5, scale), rexp(n, 1 / scale),
      runif(1)
    )
  }
  expect_same_draws(draw, 10000, location = c(0, 0, 100), scale = c(1, 20, 0.5))
  expect_same_draws(draw, 3, location = 2, scale = 0)
  expect_same_draws(draw, 3, location = c(NA, NaN, Inf, 1, 1, 1), scale = c(1, 1, 1, -1, Inf, NA))
})

test_that("the gamma family draws what R draws", {
  draw <- function(n, shape) {
    list(
      rgamma(n, shape), rgamma(n, shape, rate = 3), rgamma(n, shape, scale = 3),
      rchisq(n, 2 * shape), rt(n, 2 * shape), rf(n, 2 * shape, 5), runif(1)
    )
  }
  expect_same_draws(draw, 10000, shape = c(0.1, 0.999, 1, 2, 3.686, 3.7, 13.022, 13.1, 500, 1e9))
  expect_same_draws(draw, 3, shape = c(0, -1, Inf, NA))
})

test_that("rbeta() draws what R draws", {
  draw <- function(n, a, b) list(rbeta(n, a, b), runif(1))
  expect_same_draws(draw, 10000, a = c(0.5, 0.1, 0.8, 1, 1, 4, 0.3, 2, 7, 3), b = c(0.5, 0.8, 0.1, 1, 4, 1, 9, 7, 2, 3))
  expect_same_draws(draw, 20, a = c(0, 0, 1, Inf, Inf, 1, 1e-300), b = c(0, 1, 0, Inf, 1, Inf, 1e-300))
  expect_same_draws(draw, 3, a = c(-1, NA, 1), b = c(1, 1, NaN))
})

test_that("the non-central families draw what R draws", {
  draw <- function(df, ncp) {
    list(rchisq(10000, df, ncp), rt(10000, df, 10 * ncp), rf(10000, df, 6, ncp), rbeta(10000, df, 2, ncp), runif(1))
  }
  expect_same_draws(draw, df = c(3, 0.5, 4), ncp = c(0, 1.5, 60))
})

test_that("rbinom() draws what R draws", {
  draw <- function(n, size, prob) list(rbinom(n, size, prob), runif(1))
  expect_same_draws(draw, 10000, size = c(1, 20, 20, 59, 1e9), prob = c(0.5, 0.3, 0.9, 0.5, 1e-8))
  expect_same_draws(draw, 10000, size = c(60, 200, 200, 1e4, 1e6, 2e9), prob = c(0.5, 0.2, 0.8, 0.4, 1e-4, 0.5))
  expect_same_draws(draw, 3, size = c(0, 5, 5), prob = c(0.5, 0, 1))
  expect_same_draws(draw, 3, size = c(-1, 2.5, NA, 5, 5), prob = c(0.5, 0.5, 0.5, 1.5, NA))
})

test_that("rbinom() inverts for sizes beyond the integers", {
  draw <- function(size, prob) list(rbinom(10000, size, prob), runif(1))
  expect_same_draws(draw, size = c(2^33, 2^33, 10), prob = c(1e-9, 1, 0.5))
  expect_same_draws(draw, size = 2^33, prob = 0.3)
})

test_that("rpois() draws what R draws", {
  draw <- function(n, lambda) list(rpois(n, lambda), runif(1))
  expect_same_draws(draw, 10000, lambda = c(0, 0.01, 1, 9.99, 10, 14.5, 300, 1e8))
  expect_same_draws(draw, 10000, lambda = c(5, 1e10))
  expect_same_draws(draw, 3, lambda = c(-1, Inf, NA))
})

test_that("mixtures of Poissons draw what R draws", {
  draw <- function(n, size, prob) {
    list(rgeom(n, prob), rnbinom(n, size, prob), rnbinom(n, size, mu = 1 / prob - 1), runif(1))
  }
  expect_same_draws(draw, 10000, size = c(0.3, 1, 5, 40, 2), prob = c(0.5, 0.9, 0.01, 0.3, 1))
  expect_same_draws(draw, 3, size = c(0, -1, NA, 2, 2), prob = c(0.5, 0.5, 0.5, 0, 2))
})

test_that("rmultinom() draws what R draws, also where a share is a rounding away from 1/2 or 1", {
  draw <- function(size, prob) list(rmultinom(2000, size, prob), runif(1))
  weights <- list(c(0.2, 0.5, 0.3), rep(1, 6), c(0.1, 0, 0.7, 0.2, 0), c(1, 1e-4, 1e-4), c(1, 1e-4, 0), 4)
  expect_same_draws(draw, 12, weights)
  expect_same_draws(draw, 1e5, weights)
  expect_same_draws(draw, 0:1, list(c(a = 1, b = 2), c(a = 5, b = 1)))
})

test_that("`n` may be a fraction or a vector, and parameters recycle", {
  draw <- function(n, mean) list(rnorm(n, mean, 1:3), rpois(n, mean), runif(1))
  expect_same_draws(draw, n = list(0, 2.9, c(7, 7, 7), numeric(), 7), mean = list(100, 100, 200, 100, c(100, 200)))
  expect_same_draws(draw, n = list(2, 2), mean = list(numeric(), c(100, NA)))
  expect_same_as_base(mapply(draw, list(2, -1), list(1, 1)), random = TRUE, raises = TRUE)
})

test_that("sample.int() draws what R draws", {
  draw <- function(n, size, replace) list(sample.int(n, size, replace), runif(1))
  expect_same_draws(draw, n = c(1, 2, 5.5, 2000, 2^15, 2^15 + 1, 2^16 + 1, 2^31 - 1), size = 10000, replace = TRUE)
  expect_same_draws(draw, n = c(0, 1, 10, 1e4, 4e4, 1e5), size = c(0, 1, 3, 1e4, 1e4, 300), replace = FALSE)
  expect_same_draws(draw, n = c(1e7 + 1, 2^31, 1e12, 2^50 + 1), size = 10000, replace = FALSE)
  expect_same_draws(draw, n = c(2^31, 2^32 + 1, 4.5e15), size = 10000, replace = TRUE)
  expect_same_as_base(mapply(draw, c(5, 5), c(5, 6), FALSE), random = TRUE, raises = TRUE)
})

test_that("weighted samples are R's, with ties and by the alias method", {
  draw <- function(prob, size, replace) list(sample(length(prob), size, replace, prob), runif(1))
  few <- list(c(0.2, 0.5, 0.3), rep(1, 6), c(2, 0, 1, 2, 1, 0, 2, 1), 1:200, c(1:150, rep(0, 150)))
  many <- list(1:220, rep(1, 201), rep(c(0, 1, 3, 3, 10), 200))
  expect_same_draws(draw, few, 10000, TRUE)
  expect_same_draws(draw, many, 10000, TRUE)
  expect_same_draws(draw, c(few, many), c(3, 6, 6, 200, 150, 1, 100, 800), FALSE)
  expect_same_as_base(mapply(draw, list(c(1, 1), c(1, 0)), 2, FALSE), random = TRUE, raises = TRUE)
  expect_same_as_base(mapply(draw, list(c(1, 1), c(1, NA)), 2, TRUE), random = TRUE, raises = TRUE)
})

test_that("sample() takes one number from 1 on as a count, and anything else as the population", {
  draw <- function(x) list(sample(x), sample(x, 1), sample(x, replace = TRUE), runif(1))
  expect_same_draws(draw, list(c(2.5, 7, NA, -1), 6, 3.5, 0.5, NA_real_))
})

test_that("sample() keeps names and strings", {
  pool <- c(a = 1.5, b = 2.5, c = 3.5)
  expect_same_draws(function(size) list(sample(pool, size), sample(c("heads", "tails"), 5, TRUE)), 1:3)
})

test_that("`.seed` takes one state per item", {
  # .Random.seed after set.seed(1, kind = "L'Ecuyer-CMRG").
  first <- c(10407L, 1280795612L, -169270483L, -442010614L, -603558397L, -222347416L, 1489374793L)
  states <- Reduce(function(state, item) parallel::nextRNGStream(state), 2:40, first, accumulate = TRUE)
  draw <- function(high) runif(1, 0, high)
  expect_identical(gpuMapply(draw, rep(1, 40), .seed = rev(states)), rev(gpuMapply(draw, rep(1, 40), .seed = 1)))
})

test_that("rWishart() has R's draws", {
  scale <- 0.5^abs(outer(1:3, 1:3, `-`))
  expect_same_as_base(lapply(c(3, 4.5, 40), function(df) list(rWishart(2L, df, scale), runif(1L))), random = TRUE)
  expect_same_as_base(lapply(c(3, 2), function(df) rWishart(1L, df, scale)), random = TRUE, raises = TRUE)
})
