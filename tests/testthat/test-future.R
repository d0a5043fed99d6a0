local_usual_seed()

# Two real worker processes, which the tests of this file share.
if (requireNamespace("future", quietly = TRUE)) {
  withr::local_options(parallelly.makeNodePSOCK.setup_strategy = "sequential")
  future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(future::sequential))
}

skip_without_workers <- function() skip_if_not_installed("future")

# The value, the conditions with their calls, and the state of R's generator afterwards.
outcome_with <- function(call, env) {
  set.seed(7)
  seen <- list()
  note <- function(condition) {
    seen[[length(seen) + 1L]] <<- list(conditionMessage(condition), class(condition))
    if (!inherits(condition, c("gpuapply_error", "gpuapply_notice"))) seen <<- c(seen, conditionCall(condition))
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  value <- try(withCallingHandlers(eval(call, env), warning = note, message = note, error = note), silent = TRUE)
  list(if (!inherits(value, "try-error")) value, seen, globalenv()$.Random.seed)
}

expect_as_local <- function(call, replayed = 0, fails = FALSE) {
  skip_without_workers()
  call <- substitute(call)
  call$.future <- quote(on_workers)
  env <- list2env(list(on_workers = FALSE), parent = parent.frame())
  local <- outcome_with(call, env)
  expect_identical(is.null(local[[1L]]), fails)
  env$on_workers <- TRUE
  expect_identical(outcome_with(call, env), local)
  if (!is.null(replayed)) expect_identical(gpuLastRun()$replayed, replayed)
}

test_that("an item's error stops a worker whose later item would never end", {
  skip_without_workers()
  setTimeLimit(elapsed = 600)
  withr::defer(setTimeLimit())
  countdown <- function(n) {
    if (n == 3) stop("three")
    while (n != 0) n <- n - 1
    n
  }
  expect_error(gpuSapply(c(1, 3, -1, 2), countdown, .future = TRUE), "three")
  expect_as_local(gpuSapply(c(1, 2), countdown))
})

test_that("workers take steps in R, and the call reports them", {
  vectors <- function(r) eigen(matrix(c(1, r, r, 2), 2))$vectors * runif(1)
  expect_as_local(gpuSapply(1:9 / 10, vectors))
  expect_identical(gpuLastRun()$r_steps, "eigen(matrix(c(1, r, r, 2), 2))")
})

test_that("workers leave text and printing to this process, and seed as it would", {
  expect_as_local(gpuLapply(1:4, function(i) sprintf("%.2f", i / 3)))
  expect_output(gpuSapply(1:4, function(i) cat(i, ""), .future = TRUE), "1 2 3 4")
  seeded <- function(i) {
    set.seed(i)
    runif(1)
  }
  expect_identical(gpuSapply(1:4, seeded, .future = TRUE), sapply(1:4, seeded))
  expect_as_local(gpuSapply(1:4, seeded, .seed = 3))
})

test_that("a bootstrap on two workers is identical to a local one, however it is seeded", {
  x <- c(2.5, 1, 7, 4, 4.25, 9)
  expect_as_local(gpuReplicate(101, mean(sample(x, replace = TRUE)), .seed = 3))
  expect_length(gpuLastRun()$device, 2L)
  expect_as_local(gpuReplicate(101, mean(sample(x, replace = TRUE))))
  states <- lapply(5:1, first_state)
  expect_as_local(gpuReplicate(5, mean(sample(x, replace = TRUE)), .seed = states))
})

test_that("each twin's items are cut and joined again", {
  cube <- array(as.double(1:30), c(2, 3, 5), list(a = c("p", "q"), b = NULL, c = letters[1:5]))
  expect_as_local(gpuApply(cube, c(3, 2), function(x, w) x * w, w = 2))
  expect_as_local(gpuSapply(c(a = 1, b = 2, c = 3), function(x) if (x > 1) x else NA))
  expect_as_local(gpuLapply(1:5, seq_len))
  expect_as_local(gpuMapply(function(x, y, z, w) x * y + z + w, 1:9, c(2, 3), 5, MoreArgs = list(w = 1)))
  expect_as_local(gpuOuter(c(a = 1, b = 2), 1:5))
  expect_as_local(gpuVapply(9, sqrt, 0))
})

test_that("replays, errors and refusals are those of a local run", {
  picky <- function(x, limit) if (x > limit) stop("too large: ", x) else sqrt(4 - x)
  expect_as_local(gpuSapply(c(1, 2, 3, 5), picky, 9), replayed = 1)
  expect_as_local(gpuSapply(c(1, 2, 3, 4), picky, 2), replayed = 1, fails = TRUE)
  expect_as_local(gpuSapply(c(1, 3, 1, 4), picky, 2), replayed = 1, fails = TRUE)
  total <- 0
  expect_as_local(gpuSapply(1:4, function(i) total <<- i), replayed = NULL, fails = TRUE)
  expect_as_local(gpuSapply(1:4, function(i) strsplit(format(i), "")[[1]], .fallback = TRUE), replayed = 4)
  expect_error(gpuSapply(1:4, sqrt, .future = TRUE, .keep = TRUE), class = "gpuapply_bad_argument")
  expect_error(gpuSapply(1:4, sqrt, .future = NA), class = "gpuapply_bad_argument")
})

test_that("workers get the workspace's variables and helpers", {
  skip_without_workers()
  withr::defer(rm("shift_", "shifted_", envir = globalenv()))
  evalq(envir = globalenv(), {
    shift_ <- 10
    shifted_ <- function(x) x + shift_
  })
  expect_as_local(gpuSapply(1:4, function(i) sum(sapply(c(i, 1), "shifted_"))))
})

test_that("a variable is sent unless it is surely the function's own", {
  code <- quote(function(a, b = c1) {
    d <- a + e$f
    if (b) g <- 1
    for (h in i) size(j)[k] <- d * g * h
    function(l) a(l, m)
  })
  found <- setdiff(outer_names(code), ls(baseenv()))
  expect_setequal(found, c("c1", "e", "g", "i", "size", "size<-", "j", "k", "a", "m"))
})

test_that("a method that the user registered counts on a worker too", {
  .S3method("sqrt", "furlongs", function(x) -1)
  withr::defer(rm("sqrt.furlongs", envir = .BaseNamespaceEnv$.__S3MethodsTable__.))
  distances <- list(structure(4, class = "furlongs"), structure(9, class = "furlongs"))
  expect_as_local(gpuSapply(distances, function(x) sqrt(x)))
})

test_that("a parcel has its own slice, what FUN uses once, and nothing else", {
  twin <- function(X, FUN, ...) function(i) FUN(X[[i]], ...)
  environment(twin) <- environment(pack_job)
  job <- local(envir = new.env(parent = globalenv()), {
    x <- runif(1e6)
    used <- runif(1e5)
    length.kept <- function(x) 0L
    function(twin) twin(x, function(x, w) x + used[[1]] + w[[1]], w = runif(1e5))
  })(twin)
  parcel <- pack_job(job, environment(job)$FUN, list(X = environment(job)$X[5:6]))
  bytes <- serialize(parcel$job, NULL)
  expect_identical(length(bytes) %/% 8e5, 2)
  expect_identical(unserialize(bytes)(1), job(5))
  expect_true(exists("length.kept", environment(parcel$FUN)))
})

test_that("workers on one host take different GPUs", {
  call_id <- basename(tempfile())
  seats <- replicate(3, take_seat(call_id), simplify = FALSE)
  withr::defer(unlink(vapply(seats, `[[`, "", "path"), recursive = TRUE))
  devices <- data.frame(index = 1:4, type = c("cpu", "gpu", "gpu", "gpu"), doubles = c(TRUE, TRUE, FALSE, TRUE))
  expect_identical(vapply(seats, function(seat) device_for_seat(seat$number, devices, NULL), 0L), c(2L, 4L, 2L))
  expect_null(device_for_seat(2, devices[1, ], NULL))
})

test_that("`.fallback` has the workers evaluate a refused call, each item on its stream", {
  skip_without_workers()
  falling_back <- function(call) suppressMessages(call, classes = "gpuapply_fallback")
  where <- function(i) c(Sys.getpid(), runif(1))
  got <- falling_back(gpuSapply(1:6, where, .seed = 5, .fallback = TRUE, .future = TRUE))
  expect_length(setdiff(got[1L, ], Sys.getpid()), 2L)
  expect_identical(got[2L, ], gpuSapply(1:6, function(i) runif(1), .seed = 5))

  unseeded <- function(call) withr::with_seed(1, c(call, runif(1)))
  expect_identical(
    unseeded(falling_back(gpuize(tapply(1:4, 1:4, function(i) where(i)[[2L]]), .fallback = TRUE, .future = TRUE))),
    unseeded(gpuSapply(c(`1` = 1, `2` = 2, `3` = 3, `4` = 4), function(i) runif(1)))
  )
  zero <- function(i) Sys.getpid() * 0
  expect_identical(unseeded(falling_back(gpuSapply(1:2, zero, .fallback = TRUE, .future = TRUE))), unseeded(c(0, 0)))
  expect_identical(gpuLastRun()$replayed, 2)
})

test_that("a fallback on the workers has the conditions and the effects of a local one", {
  troubled <- function(i) if (Sys.getpid() < 0 || i == 5) stop("five") else if (i == 2) warning("two") else i
  expect_as_local(gpuLapply(1:4, troubled, .fallback = TRUE), replayed = 4)
  expect_as_local(gpuLapply(1:6, troubled, .fallback = TRUE), replayed = NULL, fails = TRUE)
  expect_as_local(gpuVapply(1:4, troubled, 0, .fallback = TRUE), replayed = NULL, fails = TRUE)
  count <- 0
  suppressMessages(gpuSapply(1:4, function(i) count <<- count + Sys.getpid() * 0 + 1, .fallback = TRUE, .future = TRUE))
  expect_identical(count, 4)
})

test_that("gpuize()'s jobs are cut and joined again", {
  expect_as_local(gpuize(by(mtcars, mtcars$cyl, function(d, k) k * cor(d$mpg, d$wt), k = 2)))
  expect_as_local(gpuize(aggregate(mpg ~ cyl + am, mtcars, function(x, k) max(x) - k, k = 1)))
  expect_as_local(gpuize(combn(5, 2, function(i) runif(1) + sum(i))))
  expect_as_local(gpuize(tapply(mtcars$mpg, mtcars$cyl, quantile, probs = 0.1)))
  skip_if_not_installed("zoo")
  expect_as_local(gpuize(zoo::rollapply(mtcars$mpg, 5, quantile, probs = 0.1)))
})

test_that("an argument with an effect is evaluated once, and only if an item reads it", {
  skip_without_workers()
  pick <- function(i, late, never) if (i > 9L) never else if (i > 5L) late else i
  study <- function(n, late, never) gpuSapply(seq_len(n), function(i) pick(i, late, never), .future = TRUE)
  by_dots <- function(n, ...) gpuSapply(seq_len(n), pick, ..., .future = TRUE)
  for (run in c(study, by_dots)) {
    expect_silent(expect_identical(run(4L, c(cat("read\n"), 1L), cat("never\n")), 1:4))
    expect_output(expect_identical(run(6L, c(cat("read\n"), 1L), cat("never\n")), c(1:5, 1L)), "^read$")
    expect_identical(gpuLastRun()$replayed, 0)
  }
})

test_that("workers see the variables, options and environment that FUN comes to by a string", {
  skip_without_workers()
  workspace <- globalenv()
  list2env(list(pi = 3, mode = function(v) v[[1L]]), workspace)
  withr::defer(rm("pi", "mode", envir = workspace))
  withr::local_options(my.factor = 3)
  withr::local_envvar(MY_FACTOR = "5")
  in_workspace <- function(f) `environment<-`(f, workspace)
  expect_as_local(gpuSapply(1:4, in_workspace(function(i) get("pi") * i)))
  expect_as_local(gpuSapply(1:4, in_workspace(function(i, stat) do.call(stat, list(c(i, 2)))), stat = "mode"))
  expect_as_local(gpuSapply(1:4, function(i) getOption("my.factor", 1) * i))
  expect_as_local(gpuSapply(1:4, function(i) as.numeric(Sys.getenv("MY_FACTOR", "1")) * i))
})

test_that("workers take on the time zone and the order of text", {
  skip_without_workers()
  withr::local_timezone("Asia/Tokyo")
  times <- .POSIXct(1.6e9 + 0:3 * 3e4)
  expect_as_local(gpuSapply(1:4, function(i) as.POSIXlt(times[i])$hour))
  for (order in c("C", "C.UTF-8")) {
    suppressWarnings(withr::local_collate(order))
    expect_as_local(gpuSapply(1:4, function(i) tapply(1:4 * i, c("b", "A", "a", "B"), sum)))
  }
})

test_that("a worker that dies gives an error that names its items", {
  skip_without_workers()
  # It dies during the call, since future may replace a worker that died before.
  doom <- function(k) {
    die <- function(...) tools::pskill(Sys.getpid(), tools::SIGKILL)
    if (k == 2L) utils::assignInNamespace("run_on_device", die, asNamespace("gpuapply"))
    Sys.sleep(0.2)
  }
  future::value(lapply(1:2, function(k) future::future(doom(k))))
  failure <- expect_error(gpuSapply(1:10, sqrt, .future = TRUE), "Items 6 to 10", class = "gpuapply_worker_error")
  expect_identical(failure$items, list(6:10))
})
