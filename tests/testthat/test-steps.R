# Steps in R, by way of LAPACK's signs.

local_usual_seed()

correlated <- function(r) matrix(c(1, r, r^2, r, 1.5, r, r^2, r, 2), 3)
loadings <- function(r) eigen(correlated(r))$vectors
flowers <- as.matrix(iris[, 1:4])
rs <- seq(-0.8, 0.8, length.out = 12)

expect_stepped <- function(call, steps, replayed = 0, ...) {
  expect_agreement(substitute(call), parent.frame(), corpus_case(r_steps = TRUE, replay = replayed > 0, ...))
  expect_identical(gpuLastRun()[c("replayed", "r_steps")], list(replayed = replayed, r_steps = steps))
}

# Counts the items that are handed to R's steps. `before` may spoil one.
local_step_watch <- function(before = function(arguments) NULL, frame = parent.frame()) {
  watch <- list2env(list(items = 0))
  original <- asNamespace("gpuapply")$take_step
  utils::assignInNamespace("take_step", ns = "gpuapply", function(step, arguments) {
    watch$items <- watch$items + length(arguments)
    original(function(...) {
      before(list(...))
      step(...)
    }, arguments)
  })
  withr::defer(utils::assignInNamespace("take_step", original, "gpuapply"), frame)
  watch
}

test_that("R decomposes each item's matrix, and the call says so", {
  watch <- local_step_watch()
  expect_identical(gpuSapply(rs, loadings), sapply(rs, loadings))
  expect_identical(gpuLastRun()[c("replayed", "r_steps")], list(replayed = 0, r_steps = "eigen(correlated(r))"))
  expect_gt(gpuLastRun()$step_seconds, 0)
  expect_identical(watch$items, 12)
  explained <- gpuExplain(sapply(rs, loadings))
  expect_match(explained$steps[[2]], "a step in R for each item: `eigen(correlated(r))`", fixed = TRUE)
  expect_output(print(explained), "run again in stages")
  expect_length(gpuExplain(sapply(rs, function(r) eigen(correlated(r))$values))$steps, 0)
})

test_that("every form of a decomposition is R's", {
  local_interpreter()
  wide <- function(i) t(flowers[i + 0:5, ])
  expect_stepped(lapply(rs, function(r) eigen(correlated(r), TRUE)), "eigen(correlated(r), TRUE)", rel = 0, abs = 0)
  expect_stepped(lapply(1:4, function(i) svd(wide(i))), "svd(wide(i))", rel = 0, abs = 0)
  expect_stepped(lapply(1:4, function(i) svd(wide(i), 0, 6)), "svd(wide(i), 0, 6)", rel = 0, abs = 0)
  expect_stepped(sapply(1:4, function(i) svd(matrix(i * 1:6, 3), 1, 0)$u), "svd(matrix(i * 1:6, 3), 1, 0)")
  expect_stepped(
    lapply(1:4, function(i) prcomp(flowers[-i, ], scale. = TRUE)$x), "prcomp(flowers[-i, ], scale. = TRUE)"
  )
  expect_stepped(sapply(1:6, function(i) Re(eigen(wide(i)[, 1:4] - i)$vectors)), "eigen(wide(i)[, 1:4] - i)")
  matrices <- lapply(rs, correlated)
  expect_stepped(lapply(matrices, function(s) eigen(s)$vectors), "eigen(s)")
})

test_that("long sums on the way to a step are R's to the bit", {
  resampled <- function() eigen(cov(flowers[sample(150, replace = TRUE), ]))$vectors
  step <- "eigen(cov(flowers[sample(150, replace = TRUE), ]))"
  expect_stepped(replicate(300, resampled()), step, random = TRUE, rel = 0, abs = 0)
})

test_that("a matrix that may not be R's to the bit has its item replayed", {
  local_interpreter()
  decaying <- function(i) eigen(if (i > 2) exp(-correlated(i / 10)) else correlated(i / 10))$vectors
  step <- "eigen(if (i > 2) exp(-correlated(i/10)) else correlated(i/10))"
  expect_stepped(sapply(1:5, decaying), step, replayed = 3)
  noisy <- function(i) if (i > 1) svd(matrix(rnorm(6), 3))$v else diag(2)
  expect_stepped(sapply(1:4, noisy), character(), replayed = 3, random = TRUE)
  expect_identical(gpuSapply(rs, loadings, .precision = "single", .device = NULL), sapply(rs, loadings))
  expect_identical(gpuLastRun()[c("replayed", "r_steps")], list(replayed = 12, r_steps = character()))
})

test_that("draws go on from the item's stream, through several steps and a batched product, on any schedule", {
  mixing <- matrix(1:900 %% 7, 30)
  chained <- function(r) {
    first <- loadings(r * runif(1))
    second <- svd(first + runif(9))$v
    c(mixing %*% c(second, rnorm(21)), runif(1))
  }
  for (lanes in list(NULL, 1, 8, 32)) {
    withr::local_options(gpuapply.lanes = lanes)
    expect_stepped(sapply(rs, chained), c("eigen(correlated(r))", "svd(first + runif(9))"), random = TRUE)
  }
})

test_that("R takes a step only for items that get there, have not failed, and show a sign", {
  watch <- local_step_watch()
  mixed <- function(i) {
    if (i %% 4 == 0) return(i)
    if (i == 5) Sys.sleep(0)
    vectors <- loadings(i / 30)
    if (i %% 4 == 1) list(vectors, sqrt(3 - i)) else vectors^2
  }
  expect_stepped(lapply(1:20, mixed), "eigen(correlated(r))", replayed = 2)
  expect_identical(watch$items, 4)
  expect_stepped(sapply(1:9, function(i) if (i > 5) loadings(i / 10)[, 1] else 1:3), "eigen(correlated(r))")
  expect_stepped(sapply(1:200, function(i) if (i == 7) loadings(i / 10)[[1]] else 0), character(), replayed = 1)
})

test_that("an error or a warning in a step has that item replayed", {
  local_step_watch(function(arguments) {
    if (arguments[[1]][[2]] == rs[[3]]) stop("no") else if (arguments[[1]][[2]] == rs[[4]]) warning("hardly")
  })
  expect_stepped(sapply(rs, loadings), "eigen(correlated(r))", replayed = 2)
})

test_that("a step within a long loop, or on sizes that differ, is left to replay", {
  local_interpreter()
  looped <- function(i) {
    total <- 0
    for (k in seq_len(i)) total <- total + loadings(k / 10)[[1]]
    total
  }
  expect_stepped(sapply(0:3, looped), character(), replayed = 3)
  expect_stepped(lapply(1:4, function(i) if (i > 1) svd(flowers[1:(4 + i), ])$v), character(), replayed = 3)
})

test_that("steps hold in many chunks, with growing scratch, on several devices and with `.keep`", {
  skip_without_pocl()
  many <- seq(-0.8, 0.8, length.out = 1500)
  growing <- function(r) sort(seq_len(500 + 600 * r) %% 7)[[9]] * loadings(r + median(seq_len(900 + 900 * r)) / 1e5)
  environment(growing) <- environment(loadings) <- list2env(list(correlated = correlated), parent = globalenv())
  environment(growing)$loadings <- loadings
  environment(environment(growing)$correlated) <- globalenv()
  got <- value_in_new_process(envvars = two_devices, with = list(many = many, growing = growing), {
    both <- grep("Portable", gpuDevices()$platform)
    run <- function(...) list(as.vector(gpuSapply(many, growing, ...)), gpuLastRun()$replayed)
    options(gpuapply.memory = 2e5)
    unkept <- list(run(.device = both[1]), run(.device = both))
    # The results of both plans are on the device at once.
    options(gpuapply.memory = 5e5)
    c(unkept, list(run(.device = both[1], .keep = TRUE)))
  })
  expect_identical(got, rep(list(list(as.vector(sapply(many, growing)), 0)), 3))
})

test_that("Ctrl-C in a step ends the call, and the next one works", {
  skip_on_os("windows")
  local({
    local_step_watch(function(arguments) {
      tools::pskill(Sys.getpid(), tools::SIGINT)
      Sys.sleep(5)
    })
    expect_identical(tryCatch(gpuSapply(rs, loadings), interrupt = function(condition) "stopped"), "stopped")
  })
  expect_stepped(sapply(rs, loadings), "eigen(correlated(r))")
})
