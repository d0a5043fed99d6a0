local_usual_seed()

test_that("a sample of the items is compared, each on its own stream", {
  set.seed(1)
  report <- gpuVerify(replicate(500, runif(2)), n = 7)
  set.seed(1)
  expect_identical(report$value, gpuReplicate(500, runif(2)))
  expect_identical(report$checked, c(1, 84, 167, 250, 334, 417, 500))
  expect_identical(report$largest_difference, 0)
  expect_identical(report$speed_up, report$base_seconds / report$seconds)
  expect_output(print(report), "7 of 500 items.*identical.*speed-up")
})

# A device that gives `wrong(value)` for item 3.
verified_with <- function(wrong, FUN) {
  local_bridge(function(job, FUN, items, settings, results) {
    results$values <- lapply(seq_len(items), job)
    results$values[[3L]] <- wrong(results$values[[3L]])
    make_regular(results, seq_len(items))
    NULL
  })
  gpuVerify(gpuLapply(c(1, 2, 4, 8), FUN))
}

test_that("a wrong answer is measured", {
  report <- verified_with(function(value) value + c(0, 1), function(x) c(NA, x))
  expect_identical(unlist(report[c("largest_difference", "largest_relative_difference", "worst_item")]),
                   c(largest_difference = 1, largest_relative_difference = 0.2, worst_item = 3))
  expect_output(print(report), "1, and 0.2 relative \\(item 3\\)")
  nested <- verified_with(function(value) within(value, b <- b / 2), function(x) list(a = "text", b = x))
  expect_identical(nested$largest_difference, 2)
})

test_that("a difference in more than digits is infinite", {
  for (wrong in list(as.integer, unname, function(x) x * NA, function(x) x / 0, function(x) c(x, x))) {
    expect_identical(verified_with(wrong, function(x) c(a = x))$largest_difference, Inf)
  }
})

test_that("there must be something to verify", {
  expect_error(gpuVerify(sum(1)), "gpuVerify\\(gpuSapply", class = "gpuapply_bad_argument")
  expect_error(gpuVerify(sapply(NULL, sqrt)), "no items", class = "gpuapply_bad_argument")
  expect_error(gpuVerify(sapply(1:3, sqrt), n = 0), "`n`", class = "gpuapply_bad_argument")
  local_refusing_device()
  refusal <- expect_error(gpuVerify(gpuSapply(1:3, sqrt, .fallback = TRUE)), class = "gpuapply_unsupported")
  expect_identical(conditionCall(refusal), quote(gpuSapply(1:3, sqrt, .fallback = TRUE)))
})
