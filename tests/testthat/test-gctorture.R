test_that("the bridge holds on to its objects when R collects at every allocation", {
  skip_without_device()
  labels <- c("low", "high")
  regular <- function(x) c(total = sum(x), top = x[[1L]])
  irregular <- function(x) list(kept = x[x > 1], label = labels[[1L + (x[[1L]] > 1)]], root = sqrt(x[[1L]] - 2))
  refused <- function(x) readline()
  X <- list(a = c(1, 2), b = 3)
  # The library is read, and the driver is loaded, at full speed.
  gpuSapply(X, function(x) mean(x))

  # Only the bridge is tortured, with all that it asks of R, since the package's own R code would take minutes.
  run_on_device <- asNamespace("gpuapply")$run_on_device
  tortured <- function(...) {
    list(...)
    gctorture(TRUE)
    on.exit(gctorture(FALSE))
    run_on_device(...)
  }
  utils::assignInNamespace("run_on_device", tortured, "gpuapply")
  withr::defer(utils::assignInNamespace("run_on_device", run_on_device, "gpuapply"))

  expect_same_as_base(sapply(X, regular))
  expect_same_as_base(lapply(X, irregular))
  expect_error(gpuSapply(X, refused), "readline", class = "gpuapply_unsupported")
})
