# Arrays that are large enough for an engine's own routines, in sizes that leave every kind of remainder.

local_usual_seed()
random_matrices <- function(rows, columns) replicate(3, matrix(rnorm(rows * columns), rows), simplify = FALSE)

test_that("products of large matrices are R's", {
  shared <- matrix(rnorm(37 * 70), 37)
  for (extents in list(c(131, 37), c(29, 37))) {
    expect_same_as_base(lapply(random_matrices(extents[1], extents[2]), function(a) {
      list(a %*% shared, crossprod(a), tcrossprod(a), crossprod(a[a[, 1] > 0, ]), crossprod(a[a[, 1] > 9, ]))
    }), abs = 1e-11)
  }
})

test_that("factors and solutions of large matrices are R's", {
  for (n in c(24, 45)) {
    expect_same_as_base(lapply(random_matrices(n, n), function(a) {
      root <- chol(crossprod(a) + diag(nrow(a)))
      sides <- a[, 1:3]
      list(
        root, solve(a + diag(9, nrow(a))), solve(a, sides[, 1] + 1), det(a), backsolve(root, sides),
        backsolve(root, sides, transpose = TRUE), forwardsolve(t(root), sides), backsolve(root, sides, k = 20),
        forwardsolve(t(root), sides, transpose = TRUE)
      )
    }), rel = 1e-8, abs = 1e-10)
  }
  flat <- list(diag(30), matrix(1, 30, 30))
  expect_same_as_base(lapply(flat, function(a) chol(a)), raises = TRUE)
  expect_same_as_base(lapply(flat, function(a) solve(a)), raises = TRUE)
})

test_that("eigenvalues of larger matrices are R's, also repeated ones and at the ends of the range", {
  symmetric <- lapply(random_matrices(20, 20), function(a) a + t(a))
  special <- list(diag(20), matrix(1, 20, 20), diag(1:20) * 1, matrix(0, 20, 20), toeplitz(c(2, -1, numeric(18))))
  for (scale in c(1, 1e-290, 1e290)) {
    expect_same_as_base(sapply(c(symmetric, special), function(a) eigen(a * scale, TRUE)$values / scale))
  }
  expect_same_as_base(sapply(symmetric, function(a) eigen(a)$vectors^2), abs = 1e-10)
})

test_that("singular values of larger matrices are R's, whichever side is longer", {
  matrices <- c(random_matrices(30, 12), random_matrices(9, 25), list(matrix(1, 12, 10), diag(11), matrix(0, 9, 9)))
  expect_same_as_base(lapply(matrices, function(a) svd(a, 0, 0)$d), abs = 1e-12)
  expect_same_as_base(lapply(matrices[1:6], function(a) svd(a)$v^2), abs = 1e-10)
})

test_that("a large system that is nearly singular is R's error", {
  a <- crossprod(matrix(rnorm(40 * 30), 40))
  nearly <- function(gap) cbind(a[, -1], a[, 2] + gap * a[, 1])
  expect_same_as_base(lapply(c(1, 1e-3), function(gap) solve(nearly(gap), a[, 3] + 1)), rel = 1e-6)
  expect_same_as_base(lapply(c(1, 1e-17), function(gap) solve(nearly(gap), a[, 3] + 1)), raises = TRUE)
})

test_that("a large system keeps its routine where its solution is listed or compared", {
  a <- matrix(rnorm(40 * 40), 40)
  y <- rnorm(40)
  for (f in list(function(k) list(solve(a * k, y)), function(k) c(which.max(solve(a + k, y)), det(a + k) > 0))) {
    expect_same_as_base(lapply(1:3, f))
    if (getOption("gpuapply.device") == "built-in") expect_match(gpuExplain(gpuLapply(1:3, f))$array_ir, "bulk lu")
  }
})

test_that("R decides between a large system's unknowns that are equal but for rounding", {
  mirrored <- toeplitz(exp(-(0:39) / 7))
  winners <- function(k) {
    x <- solve(mirrored * exp(k / 500) + diag(40), rep(1, 40))
    if (k %% 100 == 0) x[1:20] > x[40:21] else x[1:20] > x[2:21] / 2
  }
  expect_same_as_base(sapply(1:200, winners), replay = TRUE)
  expect_identical(gpuLastRun()$replayed, 2)
})

test_that("long vectors match as in R, by bins and by hashing", {
  n <- 3000
  vectors <- list(
    c(round(rnorm(n), 2), NA, NaN, 0, -0, Inf, -Inf, NA, NaN), sample(1e9, n, TRUE) + 0, seq_len(n) / 2^40, rep(2.5, 99)
  )
  find <- function(x) list(unique(x), match(rev(x) * 2, x), duplicated(x, fromLast = TRUE), x[1:9] %in% x[-1])
  expect_same_as_base(lapply(vectors, find), rel = 0, abs = 0)
  expect_same_as_base(lapply(list(c(sample(50L, n, TRUE), NA), sample(2000000000L, n, TRUE)), find))
  counts <- list(rpois(200, 3) - 2, c(rpois(99, 1), NA_real_), c(rpois(70, 2), 0.5))
  expect_same_as_base(lapply(counts, function(x) list(as.vector(table(x)), as.integer(factor(x)), x[-(2:70)])))
})

test_that("R decides which of many inexact values are equal", {
  x <- seq(0.1, 5, length.out = 80)
  expect_same_as_base(sapply(c(1, 3), function(k) length(unique(c(exp(log(x * k)), x * 3)))), replay = TRUE)
})

test_that("long runs of draws are R's", {
  draws <- function(n) list(sample(n), sample(n, 5 * n, TRUE), sample(70000, n), rnorm(n, 1:2), runif(n, -1), rexp(1))
  expect_same_as_base(lapply(c(33, 1025, 33000), draws), random = TRUE)
})

test_that("sorts keep ties in order, however the values are spread", {
  n <- 5000
  spreads <- list(
    rnorm(n), rcauchy(n), 2^runif(n, -1070, 1020) * sample(c(-1, 1), n, TRUE), c(-Inf, Inf, round(rnorm(n), 1)),
    1 + sample(n) * 2^-52, rep(c(0, -0, 5e-324), 700), c(1e300, runif(n)), c(-1.7e308, 1.7e308, rexp(30)), 13:1 / 2
  )
  expect_same_as_base(lapply(spreads, function(x) list(order(x), 1 / sort(x))), rel = 0, abs = 0)
})

test_that("transforms of any length are R's", {
  series <- lapply(c(1, 2, 8, 24, 97, 210, 1024), rnorm)
  expect_same_as_base(lapply(series, function(x) c(Re(fft(x)), Im(fft(x, inverse = TRUE)))))
})

test_that("long transforms are R's, and a real series keeps its real terms", {
  for (series in list(lapply(c(4096, 4097, 10000), rnorm), list(rnorm(3 * 5^5 * 2)))) {
    expect_same_as_base(lapply(series, function(x) c(Re(fft(x)), Im(fft(x, inverse = TRUE)))), abs = 1e-10)
  }
  expect_identical(gpuSapply(list(rnorm(10000)), function(x) Im(fft(x))[c(1, 5001)]), matrix(0, 2))
})

test_that("algebra that many groups share is R's", {
  skip_if(getOption("gpuapply.device") == "built-in", "only a driver has groups")
  withr::local_options(gpuapply.lanes = 256)
  a <- matrix(rnorm(37 * 37), 37)
  systems <- function(k) list(solve(a + diag(k, 37)), det(a * k), crossprod(a * k, a[, 1:9] + k))
  roots <- function(k) {
    root <- chol(tcrossprod(a + k) + diag(k, 37))
    list(root, backsolve(root, a[, 1:11], k = 20), backsolve(root, a[, 1], transpose = TRUE))
  }
  for (f in list(systems, roots)) {
    expect_match(gpuExplain(gpuLapply(c(9, 11), f))$schedule, "many groups share", all = FALSE)
    expect_same_as_base(lapply(c(9, 11), f), abs = 1e-11)
  }
  expect_same_as_base(lapply(c(9, -1e3), roots), raises = TRUE)
})
