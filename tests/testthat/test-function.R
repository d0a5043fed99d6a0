local_usual_seed()

expect_on_device <- function(f, ...) {
  expect_equal(gpuFunction(f)(...), f(...), tolerance = 1e-12)
  expect_identical(gpuLastRun()[c("items", "replayed")], list(items = 1, replayed = 0))
}

test_that("the value is that of the function", {
  x <- sin(1:500)
  smooth <- function(x, steps = 3) {
    for (step in seq_len(steps)) x <- (c(x[-1], 0) + x + c(0, x[-length(x)])) / 3
    x
  }
  expect_on_device(smooth, x)
  expect_on_device(smooth, x, steps = 5)
  expect_on_device(function(m, w) t(m %*% w) * 2, w = x[1:20], matrix(x, 25, dimnames = list(letters[1:25], NULL)))
  group <- rep(c("a", "b"), 250)
  expect_on_device(function() list(spread = sd(x[group == "a"]), large = x[x > 0.99], n = length(x)))
})

test_that("the device does the work, on arguments and captured variables alike", {
  x <- runif(500)
  y <- runif(500)
  # R computes set-up by calling this.
  asked <- NULL
  original <- attempt_set_up
  utils::assignInNamespace("attempt_set_up", ns = "gpuapply", function(call) {
    asked <<- c(asked, call[[1L]])
    original(call)
  })
  withr::defer(utils::assignInNamespace("attempt_set_up", original, "gpuapply"))
  was_asked <- function() any(vapply(asked, function(f) identical(f, exp) || identical(f, tanh), NA))
  f <- function(x) sum(exp(x)) + mean(tanh(y))
  expect_on_device(f, x)
  expect_false(was_asked())
  gpuSapply(1, function(i) f(x))
  expect_true(was_asked())
})

test_that("errors, refusals and our own arguments are as for the twins", {
  checked_sum <- gpuFunction(function(x) if (any(x < 0)) stop("negative") else sum(x))
  failure <- expect_error(checked_sum(-(1:100)), "negative")
  expect_identical(conditionCall(failure), quote(checked_sum(-(1:100))))
  draw <- gpuFunction(function(n) runif(n), .seed = 4)
  expect_identical(draw(100), gpuReplicate(1, runif(100), .seed = 4)[, 1])
  expect_s3_class(draw(100, .keep = TRUE), "gpuMatrix")
  shout <- gpuFunction(function(x) dput(x))
  expect_error(shout(1), class = "gpuapply_unsupported")
  expect_output(expect_message(shout(1, .fallback = TRUE), class = "gpuapply_fallback"), "1")
  nested <- expect_error(gpuSapply(1:2, checked_sum), "gpuFunction", class = "gpuapply_unsupported")
  expect_length(nested$diagnostics, 1)
  expect_error(gpuFunction(sum, na.rm = TRUE), class = "gpuapply_bad_argument")
})

test_that("such a function prints its own code, and can be explained and verified", {
  energy <- gpuFunction(function(x) sum(x * x))
  expect_output(print(energy), "sum(x * x)", fixed = TRUE)
  x <- sin(1:500)
  expect_length(gpuExplain(energy(x))$setup, 0)
  expect_lt(gpuVerify(energy(x))$largest_relative_difference, 1e-15)
  expect_error(gpuExplain(gpuFunction(sum, .device = 99)(x)), "number 99")
})
