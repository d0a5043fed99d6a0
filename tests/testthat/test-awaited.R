# Arguments with side effects are evaluated if, and when, R would evaluate them.

test_that("an argument that only an untaken branch reads is not evaluated", {
  pick <- function(i, late) if (i > 5L) late else i
  expect_same_as_base(sapply(1:3, pick, late = stats::setNames(rnorm(1L), cat("read\n"))), prints = TRUE)
  expect_output(drawn <- gpuSapply(1:7, pick, late = c(cat("read\n"), 0.5)), "^read$")
  expect_identical(drawn, c(1:5, 0.5, 0.5))
  expect_identical(gpuLastRun()$replayed, 0)
  expect_silent(gpuSapply(1:3, pick, late = c(cat("read\n"), 0.5)))
})

test_that("so it is where the effect lies within a package's function", {
  pick <- function(i, late) if (i > 5L) late else i
  expect_silent(gpuSapply(1:3, pick, late = length(str(1))))
  set.seed(1)
  before <- .Random.seed
  gpuSapply(1:3, pick, late = jitter(1))
  expect_identical(.Random.seed, before)
  expect_output(expect_identical(gpuSapply(5:6, pick, late = length(str(1))), c(5L, 0L)), "num 1")
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("so it is with an argument of the function that loops", {
  study <- function(n, late, never) gpuSapply(seq_len(n), function(i) if (i > 9L) never else if (i > 5L) late else i)
  for (round in 1:2) {
    expect_silent(study(3L, c(cat("read\n"), 1L), cat("never\n")))
    expect_output(expect_identical(study(6L, c(cat("read\n"), 1L), cat("never\n")), c(1:5, 1L)), "^read$")
  }
})

test_that("a function that labels by its argument's code is not misled by a value that is code", {
  held <- quote(power(0.5))
  expect_same_as_base(sapply(1:2, function(i) quasi(held)$link))
})

test_that("R's functions take their arguments in R's order", {
  expect_each_agrees(expression(
    c(k <- 1, seq(1, along.with = c(k <- k + 1, x), by = k <- k * 3), k),
    c(k <- 1, do.call(list(k <- k + 1, sum)[[2L]], list(k <- k * 3, i)), k)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(c(k <- 1, which(x > 2, useNames = k <- TRUE), k + 1L)))
})

test_that("nothing is printed after a warning whose handler ends the call", {
  noisy <- function(i) {
    cat("before", i, "\n")
    if (i == 2L) warning("the second")
    cat("after", i, "\n")
  }
  lines_of <- function(map, handle) capture.output(invisible(handle(map(1:4, noisy))))
  leaving <- function(code) tryCatch(code, warning = function(w) cat("left\n"))
  going_on <- function(code) {
    withCallingHandlers(code, warning = function(w) tryInvokeRestart(c(cat("handled\n"), "muffleWarning")))
  }
  for (handle in list(leaving, going_on)) expect_identical(lines_of(gpuLapply, handle), lines_of(lapply, handle))
})
