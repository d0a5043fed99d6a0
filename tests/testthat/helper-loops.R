# The loop must leave what the plain loop does, and run as this many items.
expect_loop <- function(loop, items, ...) {
  expect_agreement(substitute(loop), parent.frame(), corpus_case(...))
  testthat::expect_identical(gpuLastRun()$items, items, label = deparse(substitute(loop), 120L, nlines = 1L))
}
