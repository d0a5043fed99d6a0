# How many vectors of 4 MB or more R allocates while it evaluates `code`.
large_allocations <- function(code) {
  log <- withr::local_tempfile()
  utils::Rprofmem(log, threshold = 4e6)
  on.exit(utils::Rprofmem(NULL))
  sum(code)
  utils::Rprofmem(NULL)
  sum(grepl("^[0-9]+ :", readLines(log)))
}

test_that("R allocates the result once, and neither copies an input nor expands a sequence", {
  skip_without_device()
  skip_if_not(capabilities("profmem"), "R cannot report its allocations")
  n <- 1200000L
  x <- matrix(0.5, n / 4, 4)
  series <- ts(x)
  side <- seq_len(1100) / 2
  calls <- alist(
    gpuSapply(1:n, function(i) i / 2), gpuSapply(n:1, function(i) i / 2), gpuVapply(as.double(1:n), sqrt, 0),
    gpuApply(x, 1, rev), gpuApply(series, 1, sqrt), gpuOuter(side, side, "-"), gpuMapply(`/`, x, 1:n)
  )
  for (call in calls) {
    eval(call)
    expect_identical(large_allocations(eval(call)), 1L, label = deparse(call))
  }
})

test_that("falling sequences have their values", {
  expect_same_as_base(sapply(20:-5, function(i) i * 2L))
  expect_same_as_base(sapply(as.double(20:-5), function(i) i * 2L))
  expect_same_as_base(sapply(3000000020:3000000000, identity))
})
