local_usual_seed()

test_that("a refusal quotes the code, and gives the reason and a way forward", {
  local_refusing_device()
  refused <- tryCatch(gpuSapply("a", nchar), error = identity)
  expect_s3_class(refused, c("gpuapply_unsupported", "gpuapply_error", "error", "condition"), exact = TRUE)
  expect_identical(conditionCall(refused), quote(gpuSapply("a", nchar)))
  expect_identical(strsplit(conditionMessage(refused), "\n")[[1]], c(
    "This call cannot run on a device.",
    "* `nchar(x)` (line 3 of job.R)",
    "  nchar() works on text.",
    "  Count before the call.",
    "To run it in base R instead, use `.fallback = TRUE`."
  ))
})

test_that("a fallback runs base R, side effects included, with a notice", {
  local_refusing_device()
  total <- 0
  expect_message(sums <- gpuSapply(1:3, function(i) total <<- total + i, .fallback = TRUE), class = "gpuapply_notice")
  expect_identical(c(sums, total), c(1, 3, 6, 6))
  expect_identical(gpuLastRun()[1:3], list(device = NA_character_, items = 3, replayed = 3))

  withr::local_options(gpuapply.fallback = TRUE)
  whole <- function(p, q) p * q / max(p)
  expect_identical(suppressMessages(gpuOuter(1:3, 1:2, whole)), outer(1:3, 1:2, whole))
  set.seed(1)
  want <- corpus$outcome_on_streams(quote(replicate(3, runif(1))), environment())$value
  expect_identical(suppressMessages(gpuReplicate(3, runif(1), .seed = corpus$stream_seed)), want)
})

test_that("our own arguments and options are checked", {
  expect_bad <- function(...) expect_error(gpuSapply(1:2, sqrt, ...), class = "gpuapply_bad_argument")
  for (device in list(0, 1.5, NA, c(1, 1), c("gpu", "cpu"), list(1), integer())) expect_bad(.device = device)
  state <- c(10407L, 1:6)
  seeds <- list("1", NA, 1:2, 2^40, list(state), list(state, 1:7), list(state, c(10407L, 0L, 0L, 0L, 1:3)))
  for (seed in seeds) expect_bad(.seed = seed)
  expect_identical(conditionCall(expect_bad(.fallback = NA)), quote(gpuSapply(1:2, sqrt, ...)))
  expect_bad(.keep = "yes")
  for (precision in list("half", NA, 1, c("double", "single"), NULL)) expect_bad(.precision = precision)
  for (option in list(list(gpuapply.memory = "1GB"), list(gpuapply.memory = -1), list(gpuapply.cache_dir = 1))) {
    withr::with_options(option, expect_bad())
  }
})

test_that("a device that is not there is named", {
  expect_error(gpuSapply(1:2, sqrt, .device = 99), "number 99", class = "gpuapply_no_device")
  expect_error(gpuSapply(1:2, sqrt, .device = "no %s such"), "no %s such", class = "gpuapply_no_device")
  expect_error(gpuSapply(1:2, sqrt, .device = "("), "regular expression", class = "gpuapply_no_device")
})

test_that("with no driver, calls run, but for one that asks for a GPU", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "drivers are hidden by a variable of the Linux loader")
  no_drivers <- withr::local_tempfile()
  dir.create(no_drivers)
  withr::local_envvar(OCL_ICD_VENDORS = no_drivers, OCL_ICD_FILENAMES = NA, OPENCL_DYLIB_PATH = NA)
  printed <- in_new_process({
    library(gpuapply)
    refusal <- tryCatch(gpuSapply(1, sqrt, .device = "gpu"), gpuapply_no_device = conditionMessage)
    cat(gpuDevices()$name, gpuSapply(4, sqrt), gpuMatrix(3)[1], refusal)
  })
  printed <- paste(printed, collapse = " ")
  expect_match(printed, "^built-in engine 2 3 There is no OpenCL device that is a GPU.*gpuSitrep")
})

test_that("with no loader that works, calls run, and one that asks for a GPU is told what to install", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux", "the loader is hidden by a variable of Linux's")
  folder <- withr::local_tempdir()
  file.create(file.path(folder, "libOpenCL.so.1"))
  path <- paste0(folder, ":", R.home("lib"))
  got <- value_in_new_process(envvars = c(R_LD_LIBRARY_PATH = path, LD_LIBRARY_PATH = path), {
    refusal <- tryCatch(gpuSapply(1, sqrt, .device = "gpu"), gpuapply_no_device = conditionMessage)
    list(refusal, gpuSitrep(), gpuSapply(4, sqrt))
  })
  expect_match(got[[1]], "loader is not installed.*ocl-icd-libopencl1")
  expect_output(print(got[[2]]), "not found.*built-in engine.*gave R's answer")
  expect_identical(got[[3]], 2)
})

test_that("code past the limits is refused", {
  with_body <- function(body) as.function(c(formals(function(x) NULL), body))
  deep <- with_body(Reduce(function(sum, i) call("+", sum, 1), 1:2100, quote(x)))
  expect_error(gpuSapply(1:2, deep), "2000 deep", class = "gpuapply_unsupported")
  long <- with_body(as.call(c(quote(c), as.list(1:200001))))
  expect_error(gpuSapply(1:2, long), "more than 200000", class = "gpuapply_unsupported")
})

test_that("the compiler's refusal names the user's line", {
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(c("total <- 0", "add <- function(x) {", "  y <- x %% 2", "  total <<- total + y", "}"), script)
  sys.source(script, environment(), keep.source = TRUE)
  place <- paste0("`total <<- total + y` (line 4 of ", basename(script), ")")
  expect_error(gpuSapply(1:3, add), place, fixed = TRUE, class = "gpuapply_unsupported")
})

test_that("a refusal lists every unsupported call, and their hint once", {
  f <- function(i) {
    readRDS("a")
    scan("a") + i + length(readLines("b"))
  }
  refused <- expect_error(gpuSapply(1:2, f), "readRDS.*scan.*readLines", class = "gpuapply_unsupported")
  expect_length(refused$diagnostics, 3)
  expect_length(grep("Read the files", strsplit(conditionMessage(refused), "\n")[[1]]), 1)
})

test_that("an argument's own conditions reach the caller, and it may use a device itself", {
  shift <- function(x, by) x + by
  expect_same_as_base(sapply(1:3 / 2, shift, by = as.numeric("a")))
  expect_same_as_base(sapply(1:3 / 2, shift, by = stop("no shift")), raises = TRUE)
  expect_identical(tryCatch(gpuSapply(1:3 / 2, shift, by = warning("leave")), warning = conditionMessage), "leave")
  expect_identical(gpuSapply(1:3 / 2, shift, by = sum(gpuSapply(1:3 / 2, shift, by = 1))), 1:3 / 2 + 6)
})

test_that("an item that never ends can be interrupted, and the next call works", {
  spin <- function(x) {
    while (x > 0) x <- x %% 7 + 1
    x
  }
  expect_identical(gpuSapply(c(0, -1), spin), c(0, -1))
  # R sees to time limits where it sees to Ctrl-C.
  withr::defer(setTimeLimit())
  setTimeLimit(elapsed = 1, transient = TRUE)
  expect_error(gpuSapply(c(0, 1), spin), "time limit")
  expect_identical(gpuSapply(c(0, -2), spin), c(0, -2))
})
