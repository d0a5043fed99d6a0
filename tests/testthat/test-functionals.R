test_that("apply calls over vectors simplify and name as in R", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        sapply(x, function(e) e * 2L), sapply(x, function(e) c(lo = e, hi = e + 1L)), sapply(seq_along(x), seq_len),
        vapply(x, is.na, 0), vapply(x, function(e) c(e, 1L), c(a = 0, b = 0)), mapply(function(a, b) a - b, x, rev(x)),
        Map(`+`, x, seq_along(x)), Reduce(`+`, x, 0), Reduce(`-`, x, 1, right = TRUE, accumulate = TRUE),
        Filter(Negate(is.na), x), Position(is.na, x), Find(is.na, x)
      )
    }))
  }
})

test_that("vapply holds results to its template", {
  expect_same_as_base(lapply(1:2, function(n) vapply(1:2, function(i) seq_len(n), 0L)), raises = TRUE)
})

test_that("apply works on any margins", {
  for (inputs in awkward_matrices) {
    expect_same_as_base(lapply(inputs, function(m) {
      list(
        apply(m, 1, max), apply(m, 2, range), apply(m, 1, function(r) r * 2L), apply(m, c(1, 2), abs),
        apply(m, 2, function(v) c(total = sum(v), n = length(v))), apply(m, 1, function(r) which(r > 4)),
        apply(array(m, c(2, 3, 2)), 3, colSums), apply(m, 2, sum, simplify = FALSE),
        sapply(1:2, function(k) m * k, simplify = "array")
      )
    }))
  }
})
