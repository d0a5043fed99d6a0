test_that("the bridge holds on to its objects when R collects at every allocation", {
  # A collection costs less in a process that holds little, and that compiles no R code.
  found <- value_in_new_process({
    compiler::enableJIT(0L)
    options(gpuapply.cache_dir = FALSE)
    labels <- c("low", "high")
    regular <- function(x) c(total = sum(x), top = x[[1L]])
    irregular <- function(x) list(kept = x * x, label = labels[[1L + (x > 1)]], root = sqrt(x - 2))
    X <- cbind(a = c(1, 2), b = 3)
    want <- list(apply(X, 2, regular), suppressWarnings(lapply(c(1, 3), irregular)), "refused")
    # Each function is looked up in the same way, so all but `sqrt` are met first at full speed.
    gpuApply(X, 2, function(x) list(c(a = sum(x)), x * x, labels[[1L + (x[[1L]] - 2 > 1)]]))
    try(gpuLapply(1:2, function(x) readline(x)), silent = TRUE)

    # Only the bridge is tortured, with all that it asks of R, since the package's own R code would take minutes.
    run_on_device <- asNamespace("gpuapply")$run_on_device
    utils::assignInNamespace("run_on_device", ns = "gpuapply", function(...) {
      list(...)
      gctorture(TRUE)
      on.exit(gctorture(FALSE))
      run_on_device(...)
    })
    list(want = want, got = list(
      gpuApply(X, 2, regular), suppressWarnings(gpuLapply(c(1, 3), irregular)),
      tryCatch(gpuSapply(1:2, function(x) readline()), gpuapply_unsupported = function(refusal) "refused")
    ))
  })
  expect_identical(found$got, found$want)
})
