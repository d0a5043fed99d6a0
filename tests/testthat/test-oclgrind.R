# Oclgrind runs a GPU's kernels in a simulator, and prints each bad access, race and use of an unset value.

skip_if(is.na(fuzz_driver$oclgrind_library()), "Oclgrind is not installed")

check_case <- function(file, lanes) run_fuzzer(engine = "oclgrind", case = file, lanes = lanes, shrink = 0)

for (lanes in c(1, 32, 128)) {
  test_that(paste("every operation is clean and right with", lanes, "lanes"), {
    printed <- check_case(file.path(dirname(fuzz_script), "primitives.R"), lanes)
    expect_identical(gsub(" [0-9.]+", "", printed), c("@ begun", "@ replayed NaNs produced"))
  })
}

test_that("the schedules that only large work gets are clean and right", {
  printed <- check_case(file.path(dirname(fuzz_script), "large-work.R"), "auto")
  expect_identical(gsub(" [0-9.]+", "", printed), c("@ begun", "@ same "))
})

test_that("a planted overrun, race and unset value are each reported", {
  planted <- c("out[4 + get_global_id(0)] = 1;", "out[0] = get_global_id(0);", "double unset; out[0] = unset;")
  file <- withr::local_tempfile(fileext = ".R")
  sources <- sprintf("kernel void fault(global double *out) { %s }", planted)
  code <- "gpuapply::.kernel('%s', 'fault', list(gpuapply::gpuEmptMatrix(4, 1)), .globalThreadNum = %d)"
  writeLines(sprintf(code, sources, c(1L, 2L, 1L)), file)
  printed <- check_case(file, 1)
  for (finding in c("Invalid write", "data race", "Uninitialized value")) expect_match(printed, finding, all = FALSE)
})

test_that("a generated kernel is reported once its barriers are taken out", {
  file <- withr::local_tempfile(fileext = ".R")
  writeLines(c("X <- matrix(1:80 / 2, 40)", "same_as_base(apply(X, 2, max))"), file)
  withr::local_envvar(OCLGRIND_BUILD_OPTIONS = "-Dbarrier(flags)=")
  expect_match(check_case(file, 32), "data race|[Uu]ninitialized", all = FALSE)
})
