local_usual_seed()

# How the cache served the call, whose value must be right.
cache_of <- function(x, f) {
  expect_equal(gpuApply(x, 1, f), apply(x, 1, f))
  gpuLastRun()$cache
}

test_that("new sizes and numbers reuse a plan, and new code and types do not", {
  gain <- 2.5
  helper <- function(v) sum(v)
  score <- function(v) helper(v) * gain
  x <- matrix(runif(3000 * 200), 3000)
  expect_identical(cache_of(x[1:1000, ], score), "miss")
  expect_identical(cache_of(x, score), "memory")
  expect_identical(gpuLastRun()$compile_seconds, 0)
  gain <- 7.25
  expect_identical(cache_of(x, score), "memory")
  helper <- function(v) max(v)
  expect_identical(cache_of(x, score), "miss")
  expect_identical(cache_of(x > 0.5, score), "miss")
})

test_that("each precision has its own plan", {
  cache_in <- function(precision) {
    expect_identical(gpuSapply(c(1, 2), function(x) x / 4 - 3, .precision = precision), c(-2.75, -2.5))
    gpuLastRun()$cache
  }
  caches <- vapply(c("double", "single", "double", "single"), cache_in, "", USE.NAMES = FALSE)
  expect_identical(caches, c("miss", "miss", "memory", "memory"))
})

test_that("30 row lengths compile at most 4 times", {
  spread <- function(v) max(v) - min(v) + length(v)
  caches <- vapply(2:31, function(width) cache_of(matrix(runif(5 * width), 5), spread), "")
  expect_lte(sum(caches == "miss"), 4)
})

test_that("the first large call gets a plan for its own row length", {
  ends <- function(v) v[1] - v[length(v)]
  expect_identical(cache_of(matrix(runif(600), 3), ends), "miss")
  expect_identical(cache_of(matrix(runif(30), 3), ends), "memory")
  expect_identical(cache_of(matrix(runif(2e5), 2e4), ends), "miss")
  expect_identical(cache_of(matrix(runif(22e4), 2e4), ends), "memory")
})

test_that("a byte-compiled copy of a function is the same function", {
  f <- function(v) v[1] - 3 * v[2]
  cache_of(diag(2), f)
  expect_identical(cache_of(diag(2), compiler::cmpfun(unserialize(serialize(f, NULL)))), "memory")
})

test_that("a new process finds its plan on disk, until the cache is cleared", {
  folder <- withr::local_tempfile()
  withr::local_options(gpuapply.cache_dir = folder)
  withr::local_envvar(CACHE_UNDER_TEST = folder)
  run <- function() {
    in_new_process({
      options(gpuapply.cache_dir = Sys.getenv("CACHE_UNDER_TEST"))
      cat(gpuapply::gpuSapply(c(1, 2), function(x) x * x + 1), gpuapply::gpuLastRun()$cache, fill = TRUE)
    })
  }
  expect_identical(c(run(), run()), c("2 5 miss", "2 5 disk"))
  expect_identical(gpuCache()$kind, "plan")
  gpuCache(clear = TRUE)
  expect_identical(nrow(gpuCache()), 0L)
})
