# What a call does besides giving its value: which arguments it evaluates, what it raises and prints, and what it draws.

local_usual_seed()

test_that("an argument that FUN does not read is not evaluated", {
  local_interpreter()
  expect_same_as_base(sapply(1:3, function(i, a, b) i + b, a = stop("read"), b = 2))
  expect_same_as_base(sapply(1:3, function(i, ...) i + ...length() + ..2, warning("read"), 4))
  expect_same_as_base(sapply(1:3, function(i) tryCatch(toString(1:3, unused = stop()), error = function(e) "read")))
  day <- as.Date("2020-02-28")
  expect_same_as_base(sapply(1:3, function(i) tryCatch(format(day + i, unused = stop()), error = function(e) "read")))
  expect_same_as_base(sapply(1:3, function(i) c(binomial(probit)$link, poisson(log)$link)))
})

test_that("arguments draw in the order that R evaluates them", {
  local_interpreter()
  d <- data.frame(a = 1:4, b = 5:8)
  expect_each_as_base(
    list(2:3), replace(runif(4), sample(4, 1), rnorm(x)[1]), findInterval(runif(x), sort(runif(4))),
    ave(runif(4), factor(sample(c(1L, 1L, 2L, 2L)), 1:2)), approx(runif(4), runif(4), 0.5)$y,
    d[[sample(4, 1), sample(2, 1)]], .rowSums(runif(4), sample(c(2, 2), 1), 2), rep(NULL, sample(x, 1)), runif(1),
    .case = corpus_case(random = TRUE)
  )
})

test_that("code among arguments is evaluated as R does, or refused", {
  local_interpreter()
  withr::defer(rm("state", envir = globalenv()))
  assign("state", 1000, globalenv())
  expect_same_as_base(mapply(function(k, e) k + e, 1:2, MoreArgs = list(e = quote(state * length(dots)))))
  code <- quote(i)
  expect_same_as_base(sapply(1:2, function(i) do.call(is.numeric, list(code))))
  expect_refused(gpuSapply(1:2, function(i) setNames(i, code)), "symbol")
})

test_that("the generator moves only if some item draws", {
  late <- function(i, from) if (i >= from) runif(1) else 0
  expect_same_as_base(sapply(1:200, late, 500))
  expect_same_as_base(sapply(1:3, function(i) sum(rnorm(i %/% 4L))))
  for (from in c(1, 150)) {
    withr::local_seed(1)
    first <- gpuSapply(1:200, late, from)
    expect_false(identical(gpuSapply(1:200, late, from), first))
  }
})

test_that("each distinct warning is heard", {
  local_interpreter()
  say <- function(text) warning(text)
  expect_same_as_base(sapply(1:3, function(i) is.null(if (i == 1L) say("one") else say("other"))))
  expect_same_as_base(sapply(1:3, function(i) (if (i == 1L) min else max)(numeric(i %/% 4L))))
})

test_that("the text of a handled condition has its own effects", {
  local_interpreter()
  handled <- function(code) tryCatch(code, error = function(e) 1, warning = function(w) 2)
  expect_same_as_base(sapply(1:3, function(i) handled(stop(paste("at", sqrt(i / 3 - 0.5), format(i / 7, digits = 2))))))
  expect_same_as_base(sapply(1:3, function(i) handled(stop(sprintf("%d of %f", i + 0, i / 7)))))
  expect_same_as_base(sapply(c(1, 1.5, 2), function(x) handled(warning(sprintf("%d", x)))), replay = TRUE)
  expect_same_as_base(sapply(1:3, function(i) handled(stop("at ", paste(kept <- i / 3))) + kept))
})

test_that("what R rejects, or warns of first, is left to R", {
  local_interpreter()
  grades <- factor(c("a", "b", "a"))
  expect_same_as_base(sapply(1:3, function(i) TRUE && grades[i]), raises = TRUE)
  expect_same_as_base(sapply(1:3, function(i) svd(grades[i:3])$d), raises = TRUE)
  m <- diag(2)
  handled <- function(code) tryCatch(code, error = function(e) -1, warning = function(w) -2)
  expect_same_as_base(sapply(c(1, 1e10), function(k) handled(m[k, 1])), replay = TRUE)
  expect_same_as_base(sapply(1:2, function(i) if (i > 1L) handled(t.test(NULL, m * i)$p.value) else 0), replay = TRUE)
})

test_that("under options(warn = 2), a warning that the caller does not take is an error within FUN", {
  local_interpreter()
  f <- function(x) tryCatch(sqrt(x), error = function(e) -1)
  expect_same_as_base(sapply(c(4, -1, 9), f))
  withr::with_options(list(warn = 2), expect_same_as_base(sapply(c(4, -1, 9), f)))
  printed <- in_new_process({
    options(warn = 2, gpuapply.device = asNamespace("gpuapply")$interpreter())
    writeLines(toString(gpuapply::gpuSapply(c(4, -1, 9), function(x) tryCatch(sqrt(x), error = function(e) -1))))
  })
  expect_identical(printed, "2, -1, 3")
})

test_that("a partial match warns if an option says so", {
  local_interpreter()
  d <- data.frame(value = 1:3)
  for (on in c(FALSE, TRUE)) {
    withr::local_options(warnPartialMatchDollar = on, warnPartialMatchArgs = on, warnPartialMatchAttr = on)
    expect_each_as_base(list(1:2), list(abc = x)$a, head(d, x)$val, rep(x, len = 2), attr(structure(x, abc = 2), "a"))
  }
})

test_that("try() prints its error unless it is silent", {
  local_interpreter()
  f <- function(x, silent) inherits(try(if (x < 0) stop("below zero"), silent), "try-error")
  printed <- function(twin, silent) utils::capture.output(invisible(twin(c(1, -1, -2), f, silent)), type = "message")
  expect_length(printed(gpuSapply, FALSE), 2L)
  expect_identical(printed(gpuSapply, FALSE), printed(sapply, FALSE))
  expect_identical(printed(gpuSapply, TRUE), character())
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("a loop that never ends does not, even if nothing reads it", {
  spin <- function(i) {
    k <- i
    while (k > 0L) k <- k %% 7L + 1L
    i
  }
  expect_identical(gpuSapply(c(0L, -1L), spin), c(0L, -1L))
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 1, transient = TRUE)
  expect_error(gpuSapply(c(0L, 1L), spin), "time limit")
})

test_that("0 and -0 are sorted as in R", {
  withr::local_seed(1)
  zeros <- function(n) lapply(1:30, function(k) round(rnorm(n) / 2))
  expect_each_as_base(
    list(zeros(9), zeros(24), zeros(41)), 1 / sort(x), 1 / sort(x, TRUE), 1 / median(x), 1 / quantile(x),
    1 / quantile(x, c(0.3, 0.45), type = 6), 1 / fivenum(x), 1 / sort(x, partial = 3), 1 / range(x * 0),
    1 / cummax(x * 0), 1 / cummin(x * 0)
  )
})

test_that("Ctrl-C stops the work of the workers", {
  skip_if_not_installed("future")
  skip_on_os("windows")
  printed <- in_new_process({
    options(parallelly.makeNodePSOCK.setup_strategy = "sequential", gpuapply.cache_dir = FALSE)
    future::plan(future::multisession, workers = 2)
    spin <- function(x) {
      while (x > 0) x <- x %% 7 + 1
      x
    }
    run <- function(x) gpuapply::gpuSapply(x, spin, .future = TRUE)
    before <- run(c(0, -1))
    system(sprintf("(sleep 2; kill -INT %d)", Sys.getpid()), wait = FALSE)
    writeLines(c(tryCatch(run(c(1, 2)), interrupt = function(condition) "interrupted"), toString(run(c(0, -2)))))
    future::plan(future::sequential)
  })
  expect_identical(printed, c("interrupted", "0, -2"))
})
