# What the built-in engine and a driver do between them: where a call runs, and that its bits do not show it.

local_usual_seed()
local_testing <- function(..., frame = parent.frame()) {
  withr::local_options(gpuapply.testing = list(...), .local_envir = frame)
}

spread <- c(-800, -3.5, -1e-300, 0, 1e-9, 0.25, 1, 2.5, 30, 709, 1e300, Inf, -Inf, NaN, NA)
elementary <- function(x) {
  c(exp(x), log(abs(x)), log1p(abs(x)), expm1(x), abs(x)^0.3, min(abs(x), 1e9) %% 0.7, pnorm(x), round(x, 2))
}

test_that("a call with no device starts on the built-in engine, and says why", {
  withr::local_options(gpuapply.device = NULL)
  gpuSapply(1:3, sqrt)
  expect_identical(gpuLastRun()$device, "built-in engine")
  expect_match(gpuLastRun()$why, "starts at once")
  expect_output(print(gpuExplain(sapply(1:3, sqrt))), "built-in engine.*starts at once")
  gpuSapply(1:3, sqrt, .device = "built-in")
  expect_match(gpuLastRun()$why, "asks for it")
})

test_that("the times of a call add up to its own", {
  elapsed <- system.time(gpuSapply(1:50, function(i) if (i == 7) stop("no") else i) |> try(silent = TRUE))[["elapsed"]]
  times <- unlist(Filter(is.double, gpuLastRun()[endsWith(names(gpuLastRun()), "_seconds")]))
  expect_true(all(times >= 0))
  expect_equal(sum(times), state$last_run$elapsed)
  expect_lte(sum(times), elapsed + 0.01)
})

test_that("the number of threads and the width of vectors do not show in the bits", {
  x <- c(spread, seq(-9, 9, length.out = 1001))
  m <- matrix(sin(1:6000), 300)
  all_bits <- function() {
    list(
      gpuSapply(x, elementary, .device = "built-in"), gpuApply(m, 1, var, .device = "built-in"),
      gpuApply(m, 2, function(column) sum(exp(column)), .device = "built-in"),
      gpuReplicate(99, rnorm(3), .seed = 1, .device = "built-in")
    )
  }
  want <- all_bits()
  for (width in c(1, 2, 4)) {
    local_testing(vector_width = width)
    withr::local_options(gpuapply.threads = 1)
    expect_identical(all_bits(), want)
  }
})

test_that("a driver that joins a call gives the built-in engine's bits", {
  skip_without_pocl()
  withr::local_options(gpuapply.device = NULL, gpuapply.threads = 1)
  x <- seq(0.1, 3, length.out = 2e5)
  walk <- function(x) {
    for (k in 1:100) x <- log1p(exp(-x)) + x^0.3
    x
  }
  want <- gpuSapply(x, walk, .device = "built-in")
  local_testing(helper = "Portable")
  deadline <- Sys.time() + 120
  repeat {
    expect_identical(gpuSapply(x, walk), want)
    if (length(gpuLastRun()$device) > 1L || Sys.time() > deadline) break
  }
  expect_match(gpuLastRun()$why, "joined it")
})

chain <- function(i, steps) {
  visits <- numeric(5 + i)
  at <- 1
  while (sum(visits) < steps) {
    for (k in 1:3) at <- (at * 7 + k + (runif(1) < 0.5)) %% length(visits) + 1
    visits[at] <- visits[at] + 1
  }
  visits
}

test_that("an item that is too long for one launch pauses and goes on", {
  local_pocl()
  want <- gpuLapply(1:9, chain, 3000, .seed = 1, .device = "built-in")
  local_testing(launch_seconds = 2e-5)
  expect_identical(gpuLapply(1:9, chain, 3000, .seed = 1), want)
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("a long FUN is cut into functions, which draw, fail and pause as the whole would", {
  local_pocl()
  steps <- lapply(1:300, function(k) bquote(if (x > .(k)) x <- x / 2 else x <- sqrt(x + kept[.(k %% 7 + 1)])))
  long <- as.function(c(formals(function(i) NULL), bquote(splice = TRUE, {
    set.seed(i)
    kept <- runif(7 + i)
    x <- 0
    for (k in 1:2000) x <- x / 2 + runif(1)
    ..(steps)
    if (i == 3) stop("the third")
    x + sum(kept) + runif(1)
  })))
  local_testing(launch_seconds = 2e-5)
  expect_match(gpuExplain(gpuSapply(1:2, long))$source, "if (items_b", fixed = TRUE)
  for (device in c("built-in", "Portable")) {
    expect_identical(gpuSapply(1:2, long, .device = device), sapply(1:2, long))
    expect_identical(gpuLastRun()$replayed, 0)
  }
  expect_error(gpuSapply(1:3, long, .device = "built-in"), "the third")
})

# Only a GPU's schedules have barriers, and PoCL 3.1 never finishes building these.
test_that("so does an item whose lanes work together", {
  skip_if(is.na(fuzz_driver$oclgrind_library()), "Oclgrind is not installed")
  got <- value_in_new_process({
    options(gpuapply.lanes = 4, gpuapply.testing = list(launch_seconds = 2e-5))
    list(gpuLapply(1:3, chain, 400, .seed = 1, .device = "Oclgrind"), gpuLastRun()$replayed)
  }, list(chain = `environment<-`(chain, globalenv())), c(OPENCL_DYLIB_PATH = fuzz_driver$oclgrind_library()))
  expect_identical(got, list(gpuLapply(1:3, chain, 400, .seed = 1, .device = "built-in"), 0))
})

test_that("a kernel with more parameters than a device takes gets them packed", {
  local_pocl()
  local_testing(parameter_bytes = 256)
  variables <- list2env(setNames(lapply(1:60, function(k) k * c(1, 0.5, 2)), paste0("v", 1:60)))
  terms <- lapply(1:60, function(k) bquote(.(as.name(paste0("v", k)))[i] * .(k + 0.5)))
  f <- as.function(c(formals(function(i) NULL), Reduce(function(a, b) call("+", a, b), terms)), variables)
  expect_same_as_base(sapply(1:3, f))
})

test_that("after a device is reset, the next call opens it anew", {
  skip_without_pocl()
  got <- value_in_new_process({
    options(gpuapply.device = "Portable")
    kept <- gpuMatrix(c(1, 4))
    gpuSapply(c(1, 4), sqrt)
    .Call(gpuapply:::C_reset_devices)
    during <- tryCatch(gpuSapply(c(1, 4), sqrt), gpuapply_error = function(condition) "failed")
    list(during, gpuSapply(c(1, 4), sqrt), gpuSapply(gpuMatrix(9), sqrt))
  })
  expect_identical(got, list("failed", c(1, 2), 3))
})

test_that("a changed number in FUN compiles nothing, unless it fixes a shape", {
  cache_with <- function(level, size) {
    f <- eval(bquote(function(x) sum(x * .(level) + seq_len(.(size)) > 4.5)))
    expect_same_as_base(sapply(1:5 / 2, f))
    gpuLastRun()$cache
  }
  cache_with(1.96, 3)
  expect_identical(cache_with(2.58, 3), "memory")
  expect_identical(cache_with(2.58, 4), "miss")
})

test_that("a new pattern of NA compiles nothing", {
  x <- sin(1:30)
  slope <- function(y) coef(lm(y ~ x))[[2]]
  cache_with <- function(gaps) {
    y <- replace(matrix(cos(1:150), 30), gaps, NA)
    expect_same_as_base(apply(y, 2, slope))
    gpuLastRun()$cache
  }
  cache_with(c(2, 40))
  expect_identical(vapply(list(7, c(1:4, 33, 99), integer(), 141:150), cache_with, ""), rep("memory", 4))
})
