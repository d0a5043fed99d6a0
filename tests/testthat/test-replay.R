local_usual_seed()

test_that("the first failing item raises R's own error, after the warnings before it", {
  local_mock_device(stopped = c(2, 3, 4))
  f <- function(i) if (i == 2) as.numeric("two") else if (i %in% 3:4) stop("item ", i) else i
  expect_warning(failure <- tryCatch(gpuSapply(1:5, f), error = identity), "NAs introduced")
  expect_identical(conditionMessage(failure), "item 3")
  expect_identical(conditionCall(failure), quote(FUN(X[[3]])))
  expect_identical(gpuLastRun()[c("items", "replayed")], list(items = 5, replayed = 2))
})

test_that("a condition keeps its class, and its call names the item", {
  local_mock_device(stopped = 4)
  fail_at <- function(x, ...) if (x[1] == 4) stop(errorCondition("no", class = "mine")) else x
  call_of <- function(code) deparse(tryCatch(code, mine = conditionCall))
  expect_identical(call_of(gpuApply(array(1:8, c(2, 2, 2)), 1:2, fail_at)), "FUN(X[2, 2, ])")
  expect_identical(call_of(gpuMapply(fail_at, 1:4, k = 1:2)), "FUN(dots[[1]][[4]], k = dots[[2]][[2]])")
  expect_identical(call_of(gpuOuter(1:4, 1, fail_at)), "FUN(X[4], Y[1])")
})

test_that("a value that does not fit vapply()'s template comes before a later item's error", {
  local_mock_device(stopped = 3)
  f <- function(i) if (i == 3) stop("late") else if (i == 2) 0.5 else i
  expect_error(gpuVapply(1:4, f, 0L), "FUN(X[[2]]) result is type 'double'", fixed = TRUE)
  local_mock_device(stopped = 2:3)
  expect_error(gpuVapply(1:4, f, 0L), "FUN(X[[2]]) result is type 'double'", fixed = TRUE)
  expect_error(gpuVapply(1:4, f, 0), "late")
})

test_that("a replayed item draws from its own stream, and R's generator is left alone", {
  local_mock_device(stopped = 1:3)
  set.seed(5, kind = "Mersenne-Twister")
  before <- .Random.seed
  want <- corpus$outcome_on_streams(quote(replicate(3, rnorm(2))), environment())$value
  expect_identical(gpuReplicate(3, rnorm(2), .seed = corpus$stream_seed), want)
  states <- list(first_state(corpus$stream_seed))
  for (i in 2:3) states[[i]] <- parallel::nextRNGStream(states[[i - 1]])
  expect_identical(gpuReplicate(3, rnorm(2), .seed = rev(states)), want[, 3:1])
  expect_identical(.Random.seed, before)

  rm(".Random.seed", envir = globalenv())
  expect_identical(gpuReplicate(3, rnorm(2), .seed = corpus$stream_seed), want)
  expect_false(exists(".Random.seed", globalenv()))
  expect_identical(RNGkind()[1], "Mersenne-Twister")
})

test_that("a replayed item that changes a variable outside FUN is refused", {
  local_mock_device(stopped = 2)
  total <- 0
  ledger <- new.env()
  here <- environment()
  expect_error(
    gpuSapply(1:3, function(i) if (i == 2) assign("total", 5, here) else i), "`total`", class = "gpuapply_unsupported"
  )
  expect_error(
    gpuSapply(1:3, function(i) if (i == 2) ledger$entry <- 1 else i), "`entry`", class = "gpuapply_unsupported"
  )
})

test_that("the caller's own handlers may change variables", {
  local_mock_device(stopped = 2)
  heard <- 0
  count <- function(condition) {
    heard <<- heard + 1
    invokeRestart("muffleMessage")
  }
  f <- function(i) if (i == 2) message("rare") else i
  expect_identical(withCallingHandlers(gpuSapply(1:2, f), message = count), list(1L, NULL))
  expect_identical(heard, 1)
})

test_that("a jump out of a replayed item passes through the bridge, and the next call works", {
  local_mock_device(stopped = 2)
  expect_identical(callCC(function(leave) gpuSapply(1:3, function(i) if (i == 2) leave("left") else i)), "left")
  expect_identical(gpuSapply(1:3, identity), 1:3)
})

test_that("heavy replay gets a notice that names the line", {
  local_mock_device(stopped = 1:150)
  expect_message(gpuSapply(1:200, sqrt), "150 of 200.*`rare\\(x\\)` \\(line 7 of job.R\\)", class = "gpuapply_notice")
  expect_silent(gpuSapply(1:50, sqrt))
})

test_that("a message that comes before the first replayed item is kept", {
  expect_same_as_base(replay = TRUE, apply(matrix(1:8, 2L), 2L, function(x) {
    if (x[1L] == 1L) message("first")
    if (x[1L] == 5L) warning("at ", x[2L])
    sum(x)
  }))
})
