local_quick_builds()

test_that("sorting, ordering and ranking treat ties and missing values as R does", {
  for (inputs in c(awkward_vectors, list(list(c("b", "a", NA, "b"), "c")))) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        sort(x), sort(x, decreasing = TRUE, na.last = TRUE), order(x), order(x, decreasing = TRUE, na.last = NA),
        order(seq_along(x) %% 2L, x, na.last = FALSE), rank(x), rank(x, "keep", "min"), rank(x, FALSE, "max"),
        rank(x, NA, "first"), rank(x, ties.method = "last"), is.unsorted(x)
      )
    }))
  }
})

test_that("order statistics agree with R", {
  for (inputs in awkward_vectors) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        median(x), median(x, na.rm = TRUE), mad(x), mad(x, na.rm = TRUE), IQR(x, na.rm = TRUE), fivenum(x),
        quantile(x, na.rm = TRUE), ecdf(c(x, 1))(c(0, 2, NA))
      )
    }))
  }
  expect_same_as_base(lapply(awkward_doubles, function(x) quantile(x)), raises = TRUE)
})

test_that("all nine types of quantile agree with R", {
  probs <- c(0, 0.1, 0.25, 0.5, 0.975, 1)
  for (inputs in list(awkward_doubles, awkward_integers)) {
    expect_same_as_base(lapply(inputs, function(x) {
      of <- function(type) quantile(x, probs, na.rm = TRUE, type = type)
      list(of(1), of(2), of(3), of(4), of(5), of(6), of(7), of(8), of(9))
    }))
  }
})

test_that("correlations and covariances agree with R", {
  for (inputs in awkward_matrices) {
    expect_same_as_base(lapply(inputs, function(m) {
      list(
        cor(m), cov(m), var(m, na.rm = TRUE), cor(m[, 1], m[, 2]), cor(m[, 1], m, method = "spearman"),
        cor(m, use = "pairwise"), cor(m[, 1], m[, 3], "complete.obs", "kendall"), max.col(m, "first")
      )
    }))
  }
  expect_same_as_base(lapply(list(c(1, 2, 4), c(2, 2, 2)), function(x) cor(x, 1:3)))
})

test_that("quantiles at an item's own probabilities are named, where the names are wanted", {
  local_interpreter()
  x <- c(3, 1, 4, 1, 5, 9)
  expect_same_as_base(sapply(c(0, 0.025, 0.1 * 3, 0.999), function(p) quantile(x, c(p, 1 - p)), simplify = FALSE))
  expect_same_as_base(sapply(1:2 / 3, function(p) mean(x[x > quantile(x, p)])))
})

test_that("a network sorts rows of any length", {
  withr::local_options(gpuapply.lanes = 1)
  set.seed(8)
  for (n in c(2:9, 31, 50, 101, 128)) {
    x <- matrix(sample(40, 64 * n, replace = TRUE) / 4, 64)
    expect_same_as_base(apply(x, 1, sort), rel = 0, abs = 0)
  }
})

test_that("a partial sort moves no element where only its own place is read", {
  rows <- rbind(c(5, 2, 9, 4, 0.5), c(3, 8, 1, 7, 6))[, rep(1:5, 4L)]
  third <- function(v) sort(v, partial = 3L)[3L]
  expect_same_as_base(apply(rows, 1L, third))
  expect_false(grepl("= update", gpuExplain(gpuApply(rows, 1L, third))$array_ir, fixed = TRUE))
})

test_that("mad() of no named values has R's name", {
  expect_same_as_base(lapply(list(c(a = 1, b = 4), c(a = NA_real_), c(a = 1)[0L]), mad, na.rm = TRUE), replay = TRUE)
})
