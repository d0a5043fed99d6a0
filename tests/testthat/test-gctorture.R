test_that("the bridge holds on to its objects when R collects at every allocation", {
  # A collection costs less in a process that holds little, and that compiles no R code.
  found <- value_in_new_process({
    compiler::enableJIT(0L)
    options(gpuapply.cache_dir = FALSE)
    labels <- c("low", "high")
    regular <- function(x) c(total = sum(x), top = x[[1L]])
    irregular <- function(x) list(kept = x * x, label = labels[[1L + (x > 1)]], root = sqrt(x - 2))
    X <- cbind(a = c(1, 2), b = 3)
    want <- list(apply(X, 2, regular), suppressWarnings(lapply(c(1, 3), irregular)))
    twins <- function() list(gpuApply(X, 2, regular), suppressWarnings(gpuLapply(c(1, 3), irregular)))
    # The library is read at full speed.
    gpuSapply(1:2, function(x) mean(x))

    # Only the bridge is tortured, with all that it asks of R, since the package's own R code would take minutes.
    run_on_device <- asNamespace("gpuapply")$run_on_device
    utils::assignInNamespace("run_on_device", ns = "gpuapply", function(...) {
      list(...)
      gctorture2(step)
      on.exit(gctorture(FALSE))
      run_on_device(...)
    })
    # A compilation asks each kind of question hundreds of times, so a prime step comes to every allocation of one.
    step <- 17L
    compiled <- twins()
    refusal <- tryCatch(gpuSapply(1:2, function(x) readline()), gpuapply_unsupported = class)
    step <- 1L
    list(want = want, compiled = compiled, cached = twins(), refusal = refusal)
  })
  expect_identical(found$compiled, found$want)
  expect_identical(found$cached, found$want)
  expect_true("gpuapply_unsupported" %in% found$refusal)
})
