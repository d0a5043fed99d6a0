local_quick_builds()

test_that("matches, sets and runs agree with R", {
  long <- list(as.double((1:300 * 37L) %% 101L), c(NA, NaN, 1:100 %% 7, NA))
  for (inputs in c(awkward_vectors, list(long))) {
    expect_same_as_base(lapply(inputs, function(x) {
      list(
        match(x, c(2, NA, 9, 2)), match(c(2, NaN), x, 0L), x %in% rev(x)[-1], unique(x), duplicated(x, fromLast = TRUE),
        anyDuplicated(x), union(x, 2L), intersect(x, c(2, 5)), setdiff(x, 2), tabulate(pmax(x, 0L), 5), rle(x),
        inverse.rle(rle(x)), findInterval(x, c(1, 2, 5), TRUE), na.omit(x), complete.cases(x, rev(x))
      )
    }))
  }
})

test_that("very many values are found in a long table that all items share", {
  table <- c(NaN, (1:12000 * 37) %% 9001 / 2, NA, -0)
  expect_same_as_base(lapply(c(0, 0.5), function(shift) match(rev(table) + shift, table)))
})

test_that("filters and interpolation agree with R", {
  expect_same_as_base(lapply(list(c(3, 1, 4, 1, 5), c(2, NA, 7, 8, 0, 1)), function(x) {
    list(
      filter(x, c(1, 2, 3)), filter(x, c(0.5, 0.5), sides = 1, circular = TRUE), filter(x, 0.9, "recursive", init = 1),
      approx(seq_along(x), x, c(0, 1.5, 2, 9)), approx(x, seq_along(x), 2.5, "constant", rule = 2, ties = max),
      approxfun(x)(3.25)
    )
  }))
})

test_that("a class hides that its object is a matrix, as it does from R's methods", {
  local_interpreter()
  tables <- list(as.table(matrix(c(1, 1, 2, 2, 1, 1), 2)), as.table(matrix(1:6, 2)))
  expect_each_as_base(
    list(tables, lapply(tables, margin.table, 2)), unique(x), duplicated(x), anyDuplicated(x), diff(x)
  )
})
