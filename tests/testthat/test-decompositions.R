local_usual_seed()
local_quick_builds()

test_that("qr() and its readers agree with R, in full rank and not", {
  set.seed(1)
  designs <- replicate(4, matrix(rnorm(24), 6, dimnames = list(NULL, letters[1:4])), simplify = FALSE)
  y <- setNames(rnorm(6), LETTERS[1:6])
  expect_same_as_base(lapply(designs, qr))
  designs[[2]][, 2] <- 2 * designs[[2]][, 1]
  designs[[3]][, 1] <- 0
  expect_same_as_base(lapply(designs, function(x) {
    q <- qr(x)
    list(q$rank, q$pivot, qr.coef(q, y), qr.resid(q, cbind(y, 1)), qr.fitted(q, y), qr.qy(q, qr.qty(q, y)))
  }))
})

test_that("qr.Q() and qr.R() have R's signs, for tall and wide matrices", {
  set.seed(2)
  shapes <- list(matrix(rnorm(15), 5), matrix(rnorm(8), 2), matrix(rnorm(9), 3), matrix(2), matrix(1e200 * 1:3))
  expect_same_as_base(lapply(shapes, function(x) list(qr.Q(qr(x)), qr.R(qr(x), complete = TRUE))))
  expect_same_as_base(lapply(list(diag(2), matrix(c(1, NA, 0, 1), 2)), function(x) qr(x)$rank), raises = TRUE)
})

test_that("eigen() gives R's values, and its vectors up to sign", {
  set.seed(3)
  covariances <- lapply(c(1, 2, 3, 6), function(p) crossprod(matrix(rnorm(8 * p), 8)) - 1)
  expect_same_as_base(lapply(covariances, function(s) {
    e <- eigen(s)
    list(e$values, abs(e$vectors), eigen(s * lower.tri(s, TRUE), symmetric = TRUE, only.values = TRUE))
  }))
})

test_that("svd() gives R's values, and R decides the vectors where the rank is low", {
  set.seed(4)
  parts <- function(x) {
    s <- svd(x)
    list(s$d, s$u %*% (s$d * t(s$v)), abs(crossprod(s$u)), abs(crossprod(s$v)))
  }
  full <- list(matrix(rnorm(15), 5), matrix(rnorm(8), 2), matrix(-3))
  low <- list(outer(1:4, c(1, 2, 0)), matrix(0, 2, 2))
  expect_same_as_base(lapply(full, parts))
  expect_same_as_base(lapply(c(full, low), parts), replay = TRUE)
  expect_identical(gpuLastRun()$replayed, 2)
  expect_same_as_base(lapply(low, function(x) svd(x)$d))
})

test_that("larger matrices have R's vectors too, whatever their scale and structure", {
  set.seed(5)
  random <- matrix(rnorm(144), 12)
  banded <- toeplitz(c(2, -1, numeric(10))) + diag(1:12)
  squares <- list(random + t(random), 1e-200 * crossprod(random), 1e200 * banded, diag(12:1 %% 5 + 1:12 / 20))
  expect_same_as_base(lapply(squares, function(s) abs(eigen(s)$vectors)))
  graded <- random %*% diag(2^-(1:12))
  expect_same_as_base(lapply(list(rbind(random, 1), graded[1:10, ], 1e200 * banded), function(x) {
    s <- svd(x)
    list(abs(s$u), abs(s$v), s$u %*% (s$d * t(s$v)) / s$d[1L])
  }))
})

# A matrix with these singular values. With no more rows than values it is symmetric, and they are its eigenvalues.
with_spectrum <- function(values, rows = length(values)) {
  basis <- function(rows) qr.Q(qr(matrix(rnorm(rows * length(values)), rows)))
  right <- basis(length(values))
  (if (rows == length(values)) right else basis(rows)) %*% (values * t(right))
}

test_that("large matrices have orthogonal vectors that make them again, also for near values and at any scale", {
  set.seed(6)
  values <- c(3, 2 + 1e-4, 2, seq(1.5, 0.1, length.out = 58))
  square <- with_spectrum(values - 1)
  expect_same_as_base(lapply(c(1, 1e-290, 1e290), function(scale) {
    e <- eigen(square * scale, TRUE)
    list(e$values / scale, e$vectors %*% (e$values / scale * t(e$vectors)), abs(crossprod(e$vectors)))
  }), rel = 0, abs = 5e-14)
  tall <- with_spectrum(values, 90)
  expect_same_as_base(lapply(list(tall, t(tall), 1e-290 * tall, 1e290 * t(tall)), function(x) {
    s <- svd(x)
    list(s$d / s$d[1], s$u %*% (s$d / s$d[1] * t(s$v)), abs(crossprod(s$u)), abs(crossprod(s$v)))
  }), rel = 0, abs = 5e-14)
})

test_that("repeated values and a low rank leave the other vectors on the device", {
  set.seed(7)
  spectra <- list(c(5, 4, 3, rep(1, 37)), c(5, 4, 3, numeric(37)), c(5, 4, 3, 1 + 1e-9 * 1:37))
  squares <- c(lapply(spectra, with_spectrum), list(diag(spectra[[1]])))
  talls <- lapply(spectra, with_spectrum, 55)
  expect_same_as_base(lapply(squares, function(s) {
    e <- eigen(s, TRUE)
    list(e$values, e$vectors[, 1:3]^2)
  }), abs = 1e-13)
  expect_same_as_base(lapply(c(squares, talls), function(x) {
    s <- svd(x, nu = 3, nv = 2)
    list(s$d, s$u^2, s$u[, 1:2] %*% t(s$v))
  }), abs = 1e-13)
  expect_same_as_base(lapply(talls, function(x) svd(x, nu = 55, nv = 0)$u[, 1:3]^2), abs = 1e-13)
})

test_that("R decides the vectors of repeated values in a large matrix, however they are read", {
  set.seed(8)
  squares <- list(with_spectrum(c(3:1, numeric(17))), diag(20), matrix(0, 20, 20))
  uses <- list(
    function(s) eigen(s, TRUE)$vectors^2, function(s) svd(s)$u^2,
    function(s) {
      squares <- eigen(s, TRUE)$vectors[, 20]^2
      sum(squares / sum(squares), na.rm = TRUE)
    }
  )
  for (use in uses) expect_same_as_base(lapply(squares, use), r_steps = TRUE)
})

test_that("a pivot of 0 spoils neither values nor vectors", {
  paths <- lapply(7:12, function(n) toeplitz(c(0, 1, numeric(n - 2))))
  expect_same_as_base(lapply(c(paths, list(-diag(-5:5))), function(s) {
    e <- eigen(s)
    list(e$values, e$vectors^2, svd(s, 0, 0)$d)
  }), abs = 1e-13)
})

test_that("a matrix that is not symmetric has R's eigenvalues, real or complex", {
  local_interpreter()
  set.seed(3)
  matrices <- c(replicate(5, matrix(runif(16), 4), simplify = FALSE), list(matrix(c(2, 0, 1, 3), 2), diag(2:1)))
  expect_same_as_base(lapply(matrices, function(a) {
    parts <- eigen(a)
    list(Re(parts$values), Im(parts$values), is.complex(parts$values), Mod(parts$vectors))
  }), abs = 1e-10)
})
