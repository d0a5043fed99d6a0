# What R does once the items have run: printing, making text from doubles, and leaving its generator.

local_usual_seed()

test_that("lines are printed in the items' order, with no item run again", {
  local_interpreter()
  expect_same_as_base(prints = TRUE, sapply(1:9, function(i) {
    for (k in seq_len(i %/% 8 * 20)) if (k %% 9 == 0) cat("turn", k, "of", i / 3, "\n")
    if (i == 2) print(c(a = i, b = 0.5))
    if (i == 4) writeLines(sprintf("%d gives %.2f", i, sqrt(i)))
    i
  }))
  expect_identical(gpuLastRun()$replayed, 0)
  expect_same_as_base(sapply(1:4, function(i) cat(i, "")), prints = TRUE, r_steps = TRUE)
  expect_identical(gpuLastRun()$r_steps, "cat(i, \"\")")
})

test_that("items that are replayed print in their turn, and none does after an error", {
  local_interpreter()
  printed <- function(twin, f) utils::capture.output(invisible(try(twin(1:5, f), silent = TRUE)))
  for (last in c(3, 9)) {
    f <- function(i) {
      cat(i, "\n")
      if (i == 2) Sys.sleep(0)
      if (i == last) stop("no more")
      i
    }
    expect_identical(printed(gpuSapply, f), printed(sapply, f))
  }
})

test_that("messages are sent, muffled and caught as in R", {
  local_interpreter()
  say <- function(i) if (i > 1) message("item ", i / 4)
  expect_each_as_base(
    list(1:3), say(x), suppressMessages(say(x)), tryCatch(say(x), message = function(m) x),
    withCallingHandlers(say(x), message = function(m) invokeRestart("muffleMessage"))
  )
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("doubles among strings become R's text, in vectors and in lists of any length", {
  local_interpreter()
  expect_same_as_base(r_steps = TRUE, lapply(1:3, function(k) {
    list(
      c(name = "a", mean = k / 3), c(k * 1e5, "t"), unlist(list(a = k / 7, b = "t")), append("t", k / 2),
      sapply(seq_len(k), function(j) sprintf("%.1f", j / k)), `names<-`(format(k / 3), NULL),
      setNames(format(k / 3), "p"), `names<-`(1:2, c(k / 3, 1)), cut(1:2, c(0, k / 2, 5)),
      `levels<-`(cut(1:2, c(0, k / 2, 5)), c("a", "b", "c")), names(attributes(cut(1, c(0, k / 2, 5))))
    )
  }))
  expect_refused(gpuLapply(1:2, function(k) `[<-`(c("a", "b"), 2, k / 3)), "only R can make")
})

test_that("text is made from doubles afterwards, and that is reported", {
  local_interpreter()
  expect_same_as_base(r_steps = TRUE, lapply(c(1.25, 10 / 3, NA), function(x) {
    label <- sprintf("%5.2f of %d", x, 3L)
    list(
      paste("at", c(x, 2), label), format(x, nsmall = 1), c(label, "end")[2:1], toString(x * 1:2), as.character(x),
      setNames(c(x, 1), paste0("p", c(x, 0.5))), data.frame(x, label), formatC(x, digits = 2, format = "e")
    )
  }))
  expect_true("sprintf(\"%5.2f of %d\", x, 3L)" %in% gpuLastRun()$r_steps)
  expect_same_as_base(sapply(c(2, 2.5), function(x) sprintf("%d", x)), raises = TRUE)
  expect_refused(gpuSapply(c(1.5, 2.5), function(x) nchar(format(x))), "text")
})

test_that("labels that R would not read are not made", {
  local_interpreter()
  shares <- function(k) table(cut(c(1, 2, 4, 8) * k, 3))
  expect_same_as_base(sapply(1:4, shares))
  expect_same_as_base(lapply(1:4, shares), r_steps = TRUE)
})

test_that("an item that calls set.seed() gets R's numbers, and R's generator goes on from the last", {
  withr::local_preserve_seed()
  draws <- function(i) {
    set.seed(100 - i)
    c(sum(runif(700)), rnorm(2), sample(50, 2), rexp(1), rgamma(1, 0.5), rbinom(1, 90, 0.4), rpois(1, 30))
  }
  for (kind in c("L'Ecuyer-CMRG", "Mersenne-Twister")) {
    set.seed(1, kind)
    expect_same_as_base(sapply(c(1:20, 200), draws))
  }
  expect_same_as_base(sapply(1:5, draws), random = TRUE)
  expect_same_as_base(sapply(1:5, function(i) c(draws(i), if (i == 2) Sys.sleep(0))), replay = TRUE)
})

test_that("text that comes to nothing keeps its place in a list", {
  labels <- function(n) list(unlist(lapply(seq_len(n), function(k) format(k / 3))), 1)
  expect_same_as_base(lapply(0:1, labels), r_steps = TRUE)
})
