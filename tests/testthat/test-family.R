# The twins on a real device. test-assembly.R covers the forms of their results, and the corpus much else.

local_usual_seed()

test_that("gpuDevices() has one default, and .device chooses", {
  devices <- gpuDevices()
  expect_identical(sum(devices$default), 1L)
  ran_on <- function(device) {
    expect_identical(gpuSapply(c(1, 4), function(x) x / 2, .device = device), c(0.5, 2))
    gpuLastRun()$device
  }
  withr::local_options(gpuapply.device = NULL)
  chosen <- devices[devices$default, ]
  for (device in list(chosen$index, substr(chosen$name, 1, 3), "all")) expect_true(chosen$name %in% ran_on(device))
  for (device in list(NULL, "cpu", "built-in", nrow(devices))) expect_identical(ran_on(device), "built-in engine")
  expect_named(gpuLastRun(), c(
    "device", "items", "replayed", "r_steps", "cache", "compile_seconds", "transfer_seconds", "bytes_sent",
    "kernel_seconds", "step_seconds", "replay_seconds", "other_seconds", "why"
  ))
  expect_gt(gpuLastRun()$kernel_seconds, 0)
})

test_that("R's functions are known under any name, and the user's under none of R's", {
  middle <- median
  sd <- function(v) -1
  expect_same_as_base(apply(matrix(c(1, 5, 2, 8, 3, 4), 2), 1, function(v) c(middle(v), sd(v), stats::sd(v))))
})

test_that("a function made by Vectorize() works as FUN and as a helper", {
  gap <- Vectorize(function(a, b = 2, scale = 1) if (a > b) (a - b) * scale else 0, c("a", "b"))
  expect_same_as_base(sapply(list(c(1, 3), c(4, 5)), gap))
  expect_same_as_base(sapply(1:3, function(i) gap(1:4, i, scale = 0.5) + gap(i)))
  expect_same_as_base(outer(1:3, c(0.5, 2), gap, scale = 3))
})

test_that("the stand-in for a Vectorize()d function does what it does", {
  f <- Vectorize(function(a, b = 2, k = 1, ...) c(a * b + k + sum(...), missing(b)), c("a", "b"))
  plain <- plain_vectorized(f)
  for (arguments in list(list(c(x = 1, y = 2)), list(1:2, 3:4), list(b = 1:2, 5, k = 1:2), list(1:2, 1, 1, 7, z = 8))) {
    expect_identical(do.call(plain, arguments), do.call(f, arguments))
  }
  expect_null(plain_vectorized(Negate(is.na)))
})

test_that("a compact sequence is not sent to the device", {
  expect_identical(gpuSapply(11:100010, function(i) i - 10L), 1:100000)
  expect_lt(gpuLastRun()$bytes_sent, 1000)
  expect_same_as_base(sapply(9:1, function(i) i - 10L))
})

test_that("an active binding is never read as if it were constant", {
  count <- local({
    calls <- 0
    function() calls <<- calls + 1
  })
  holder <- new.env()
  makeActiveBinding("tick", count, holder)
  expect_error(gpuSapply(1:3, local(function(i) i + tick, holder)), class = "gpuapply_unsupported")
})

test_that("without .seed, set.seed() reproduces a FUN that draws", {
  draw <- function() gpuReplicate(4, runif(1))
  first <- withr::with_seed(1, list(draw(), draw()))
  expect_identical(withr::with_seed(1, draw()), first[[1]])
  expect_false(any(first[[1]] == first[[2]]))

  states <- lapply(1:4, first_state)
  want <- vapply(1:4, function(seed) withr::with_seed(seed, runif(1), .rng_kind = "L'Ecuyer-CMRG"), 0)
  expect_identical(gpuReplicate(4, runif(1), .seed = states), want)

  withr::defer(RNGkind(normal.kind = "default"))
  RNGkind(normal.kind = "Box-Muller")
  expect_error(draw(), "normal.kind", class = "gpuapply_unsupported")
})

test_that("gpuExplain() compiles without running", {
  x <- matrix(1:6 / 2, 2)
  f <- function(row) if (row[1] > 0) stop("ran") else sum(row)
  before <- gpuLastRun()
  explanation <- gpuExplain(gpuApply(x, 1, f))
  expect_identical(gpuLastRun(), before)
  expect_match(explanation$source, "kernel")
  expect_output(print(explanation), "May be replayed in R:\n.*stop")
  expect_match(explanation$variables, "^row: double", all = FALSE)
  expect_true(all(c("items <= dim(X)[1]", "!is.na(MARGIN)") %in% explanation$rules))
  expect_identical(gpuExplain(apply(x, 1, f))$source, explanation$source)
  expect_error(gpuExplain(sum(x)), class = "gpuapply_bad_argument")
  expect_error(gpuExplain(gpuSapply(NULL, f)), "no items")
})
