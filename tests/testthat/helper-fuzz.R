# The differential fuzzer, which ../fuzz/README.md describes.

fuzz_script <- file.path("..", "fuzz", "run.R")
fuzz_driver <- new.env(parent = globalenv())
sys.source(fuzz_script, fuzz_driver)

# All that the fuzzer prints with these options.
run_fuzzer <- function(...) {
  testthat::skip_on_os("windows")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = NA)
  options <- paste0("--", names(c(...)), "=", c(...))
  rscript <- file.path(R.home("bin"), "Rscript")
  suppressWarnings(system2(rscript, shQuote(c(fuzz_script, options)), stdout = TRUE, stderr = TRUE))
}

expect_no_program_differs <- function(printed) {
  testthat::expect(any(grepl("^fuzz: .* 0 stuck, 0 differs", printed)), paste(printed, collapse = "\n"))
}
