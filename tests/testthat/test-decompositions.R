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

test_that("a matrix that is not symmetric has R's eigenvalues, real or complex", {
  local_interpreter()
  set.seed(3)
  matrices <- c(replicate(5, matrix(runif(16), 4), simplify = FALSE), list(matrix(c(2, 0, 1, 3), 2), diag(2:1)))
  expect_same_as_base(lapply(matrices, function(a) {
    parts <- eigen(a)
    list(Re(parts$values), Im(parts$values), is.complex(parts$values), Mod(parts$vectors))
  }), abs = 1e-10)
})
