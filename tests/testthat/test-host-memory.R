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

test_that("types that differ by item take no vector as long as the result", {
  skip_if_not(capabilities("profmem"), "R cannot report its allocations")
  call <- quote(gpuSapply(1:1200001, function(i) if (i < 1200001L) NA else i / 2))
  expect_identical(eval(call), c(rep(NA, 1200000), 600000.5))
  expect_identical(large_allocations(eval(call)), 1L)
})

test_that("each item keeps its type across chunks and replays", {
  withr::local_options(gpuapply.memory = 3000)
  f <- function(i) if (i %% 97L == 0L) nchar(format(i / 7)) else switch(i %% 3L + 1L, NA, i, i / 2)
  expect_identical(suppressMessages(gpuLapply(1:1001, f)), lapply(1:1001, f))
})

test_that("a list is whole after the values that it came from gave back their memory", {
  f <- function(i) seq_len(1000L) / i
  expect_identical(gpuLapply(1:20000, f), lapply(1:20000, f))
})
