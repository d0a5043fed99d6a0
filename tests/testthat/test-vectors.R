local_quick_builds()

test_that("vectors are repeated, reversed, cut and relabelled as in R", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        rep(x, 2), rep(x, each = 2), rep(x, times = 2, each = 3), rep(x, seq_along(x) %% 3L), rep.int(x, 2),
        rep_len(c(x, 1L), 5), rep(c(x, 1L), length.out = 4), rev(x), diff(x), diff(x, 2), diff(x, differences = 2),
        head(x, 2), head(x, -1), tail(x, 2), tail(x, -2), append(x, 0L, 1), `length<-`(x, 3), unname(x),
        replace(x, 1, 0L), as.vector(x), numeric(length(x)), structure(x, unit = 2), lengths(list(a = x, b = 1))
      )
    }))
  }
})

test_that("a bad count is an error", {
  expect_same_as_base(lapply(c(2, -1), function(n) rep(1, n)), raises = TRUE)
  expect_same_as_base(lapply(c(2, -1), function(by) seq(1, 5, by)), raises = TRUE)
})

test_that("sequences have R's lengths and types", {
  for (inputs in list(c(1, 0.3, 4, 7.5), c(1L, 4L, 10L))) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        seq(x), seq(2, x), seq(0, x, by = 0.1), seq(x, -3L, by = -2L), seq(1L, x, length.out = 4L),
        seq(0, 1, length.out = x), seq(x, by = 2L, length.out = 3), seq(to = x, length.out = 3),
        seq(x, along.with = 1:2), seq.int(1, x, length.out = 4), sequence(c(x, 2))
      )
    }))
  }
})

test_that("elementwise functions keep types, names and missing values", {
  for (inputs in c(awkward_vectors, list(awkward_logicals))) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        ifelse(x > 2, x, 0L), ifelse(x[1] > 2, 1L, 0.5), ifelse(x > 0, "up", "down"), pmin(x, 2), pmax(1L, x, rev(x)),
        pmax(x, 3L, na.rm = TRUE), is.finite(x), is.infinite(x), xor(x > 1, TRUE), anyNA(x), isTRUE(x), isFALSE(x),
        is.numeric(x), is.vector(x), is.atomic(x), identical(x, rev(x)), identical(list(x), list(x))
      )
    }))
  }
})

test_that("ifelse leaves alone a branch that nothing takes", {
  expect_same_as_base(lapply(list(c(1, 2), c(3, 4)), function(x) ifelse(x > 0, x, stop("not needed"))))
})

test_that("moments agree with R", {
  for (inputs in c(awkward_vectors, list(awkward_logicals))) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        mean(x), mean(x, na.rm = TRUE), mean(x, trim = 0.25), var(x), sd(x, na.rm = TRUE), range(x, 1L),
        range(x, 1L, finite = TRUE), weighted.mean(x, seq_along(x) - 1), weighted.mean(x, seq_along(x), na.rm = TRUE)
      )
    }))
  }
})

test_that("an operand that is never empty is recycled against one whose length differs by item", {
  local_interpreter()
  expect_same_as_base(sapply(c(1L, 2L, 4L), function(n) c(1, 5, 2, 3) * 1:n))
})
