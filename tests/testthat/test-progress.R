spin <- function(i, turns) {
  x <- i
  for (turn in seq_len(turns)) x <- (x * 31 + 7) %% 1009
  x
}

test_that("a long call shows its progress with an estimate, and leaves no bar behind", {
  skip_if_not_installed("cli")
  skip_if_not(any(gpuDevices()$type == "cpu"), "a GPU takes so few items in one step")
  environment(spin) <- globalenv()
  partway <- " [1-9][0-9]?%.*ETA: +[0-9]"
  # cli reads how often it may draw when it is loaded, and in a script that is every three seconds.
  got <- value_in_new_process(with = list(spin = spin, partway = partway), envvars = c(CLI_TICK_TIME = "20"), {
    options(gpuapply.progress = TRUE, gpuapply.cache_dir = FALSE, cli.progress_show_after = 0, cli.dynamic = FALSE)
    for (turns in 4^(7:12)) {
      shown <- testthat::capture_messages(values <- gpuSapply(1:2000, spin, turns, .device = "cpu"))
      if (any(grepl(partway, shown))) break
    }
    list(shown = shown, turns = turns, last = values[[2000]], bars = cli::cli_progress_num())
  })
  expect_match(got$shown, partway, all = FALSE)
  expect_identical(got$last, spin(2000L, got$turns))
  expect_identical(got$bars, 0L)
})

test_that("a call that ends before the bar is due is silent", {
  withr::local_options(gpuapply.progress = TRUE, cli.progress_show_after = 600)
  expect_silent(values <- gpuSapply(1:2000, spin, 256))
  expect_identical(values[1:9], sapply(1:9, spin, 256))
})

test_that("a handler that leaves while progress is shown ends the call, and the next one works", {
  skip_if_not_installed("cli")
  withr::local_options(gpuapply.progress = TRUE, cli.progress_show_after = 0)
  endless <- function(x) {
    while (x > 0) x <- x %% 7 + 1
    x
  }
  shown <- 0
  fail_once <- function(condition) if ((shown <<- shown + 1) == 1) stop("no terminal")
  expect_error(suppressMessages(withCallingHandlers(gpuSapply(1:9, endless), cliMessage = fail_once)), "no terminal")
  expect_identical(cli::cli_progress_num(), 0L)
  expect_identical(gpuSapply(1:9, spin, 256), sapply(1:9, spin, 256))
})
