# A refusal names the user's code with its line, what about it is the trouble, and what would run.

squeezed <- function(text) gsub("[[:space:];]", "", paste(text, collapse = ""))

expect_blames_user <- function(refused, path) {
  lines <- strsplit(conditionMessage(refused), "\n")[[1L]]
  label <- paste(lines, collapse = "\n")
  places <- regmatches(lines, regexec("^[*] `(.*?)([.]{3})?` [(]line ([0-9]+) of (.*)[)]$", lines, perl = TRUE))
  is_place <- lengths(places) > 0L
  testthat::expect_identical(is_place, startsWith(lines, "*"), label = label)
  for (place in places[is_place]) {
    from_that_line <- utils::tail(c("", readLines(path)), -as.integer(place[[4L]]))
    testthat::expect_match(squeezed(utils::head(from_that_line, 3L)), squeezed(place[[2L]]), fixed = TRUE, info = label)
    testthat::expect_identical(place[[5L]], basename(path))
  }
  # The last place has a reason and a hint, and then comes the fallback.
  testthat::expect_identical(length(lines) - max(which(is_place)), 3L, label = label)
  testthat::expect_no_match(label, "[.]gpuize|FUN[(]|slice_of|This must be the same for all items")
  testthat::expect_no_match(label, "(logical|integer|double|character|list)\\[")
}

test_that("each refusal of the corpus blames the user's code", {
  paths <- list.files(file.path("..", "corpus"), "-.*[.]R$", recursive = TRUE, full.names = TRUE)
  count <- 0L
  for (path in Filter(function(path) any(grepl("or_refuse = TRUE", readLines(path))), paths)) {
    env <- new.env(parent = globalenv())
    env$same_as_base <- function(name, call, ..., or_refuse = FALSE) {
      if (!or_refuse) return()
      twin <- corpus$twin_of(substitute(call))
      frame <- parent.frame()
      refused <- tryCatch(eval(twin, frame), gpuapply_unsupported = identity)
      if (!inherits(refused, "gpuapply_unsupported")) return()
      count <<- count + 1L
      expect_blames_user(refused, path)
    }
    sys.source(path, env, keep.source = TRUE)
  }
  expect_gte(count, 4L)
})

test_that("what a new user tries is refused with the nearest thing that runs", {
  path <- test_path("fixtures", "refusals.R")
  env <- new.env()
  env$refused_with <- function(advice, code) {
    refused <- expect_error(code, advice, fixed = TRUE, class = "gpuapply_unsupported")
    expect_blames_user(refused, path)
  }
  sys.source(path, env, keep.source = TRUE)
})

test_that("a `while` loop is told what to be", {
  expect_error(gpuize(while (TRUE) break), "`for (step in 1:most)`", fixed = TRUE, class = "gpuapply_bad_argument")
})
