local_quick_builds()

test_that("systems are solved as in R", {
  labels <- list(c("r1", "r2", "r3"), c("a", "b", "c"))
  cells <- list(c(0, 2, 1, 3, -1, 4, 2, 2, 7), c(4, 1, 0.5, 1, 3, -1, 0.5, -1, 5))
  expect_same_as_base(lapply(lapply(cells, matrix, 3, dimnames = labels), function(a) {
    list(
      solve(a), solve(a, 1:3), solve(a, t(a)), det(a), determinant(a), determinant(-a, FALSE), chol(crossprod(a)),
      chol2inv(chol(crossprod(a))), backsolve(a + 9, 1:3), forwardsolve(a + 9, a, transpose = TRUE), norm(a),
      norm(a, "I"), norm(a, "F"), norm(a, "M"), mahalanobis(a, 1:3, crossprod(a)), cov2cor(crossprod(a)),
      qr.solve(a, 1:3), qr.solve(a), norm(a, "2"), as.matrix(dist(a)), as.vector(dist(unname(a), "manhattan"))
    )
  }))
})

test_that("singular input is an error", {
  expect_same_as_base(lapply(c(5, 4), function(d) solve(matrix(c(1, 2, 2, d), 2))), raises = TRUE)
  expect_same_as_base(lapply(c(1, 1e-20), function(d) solve(diag(c(1, d)), 1:2)), raises = TRUE)
  expect_same_as_base(lapply(c(1, -1), function(d) chol(diag(c(1, d)))), raises = TRUE)
  expect_same_as_base(lapply(c(1, 0), function(d) backsolve(diag(c(1, d)), 1:2)), raises = TRUE)
})

test_that("a badly conditioned system within the tolerance is solved", {
  expect_same_as_base(lapply(c(1, 3e-16), function(d) solve(diag(c(1, d)), 1:2)))
})
