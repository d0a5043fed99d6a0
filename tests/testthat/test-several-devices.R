local_usual_seed()

test_that("several devices give the result of one, random draws included", {
  skip_without_pocl()
  got <- value_in_new_process(envvars = two_devices, {
    both <- grep("Portable", gpuDevices()$platform)
    x <- c(2.5, 9, 4, 1, 7, 3, 8)
    boot <- function(i) if (i == 4321) nchar(paste(runif(1))) else mean(sample(x, replace = TRUE))
    run <- function(...) list(gpuSapply(1:5000, boot, .seed = 1, ...), gpuLastRun()$device)
    runs <- list(
      run(.device = both[1]), run(.device = both), run(.device = both, loading = c(1, 3)), run(.device = "all")
    )
    setDevice(both)
    list(runs = runs, ragged = gpuLapply(1:600, seq_len), kept = gpuSapply(1:5000, boot, .seed = 1, .keep = TRUE))
  })
  for (run in got$runs[-1]) {
    expect_identical(run[[1]], got$runs[[1]][[1]])
    expect_gte(length(run[[2]]), 2)
  }
  expect_identical(got$ragged, lapply(1:600, seq_len))
  expect_identical(as.vector(got$kept), got$runs[[1]][[1]])
})

test_that("a call follows its resident operands, which must be on one device", {
  skip_without_pocl()
  got <- value_in_new_process(envvars = two_devices, {
    both <- grep("Portable", gpuDevices()$platform)
    here <- gpuMatrix(c(1, 2), device = both[1])
    there <- gpuMatrix(c(3, 4), device = both[2])
    refusal <- function(call) tryCatch(call, gpuapply_unsupported = conditionMessage)
    setDevice(both[1])
    list(
      both = both,
      followed = capture.output(print(gpuSapply(there, sqrt, .keep = TRUE)))[1],
      moved = gpuSapply(here, function(v, w) v + w[1], gpuMatrix(there, device = both[1])),
      refusals = c(
        refusal(gpuSapply(here, function(v) v + there[1])),
        refusal(gpuSapply(here, function(v, w) v + w[1], w = there)),
        refusal(gpuMapply(`+`, here, there)),
        refusal(.kernel("kernel void f(gAuto1 *a, gAuto2 *b) {}", "f", list(here, there)))
      ),
      elsewhere = refusal(gpuSapply(there, sqrt, .device = both[1])),
      shared = refusal(gpuSapply(there, sqrt, .device = both))
    )
  })
  expect_match(got$followed, paste("on device", got$both[2]))
  expect_identical(got$moved, c(4, 5))
  expect_match(got$refusals, paste("`here` is on device", got$both[1]))
  expect_match(got$refusals, paste("`there` is on device", got$both[2]))
  expect_match(c(got$elsewhere, got$shared), paste0("`there` is on device .* asks for device ", got$both[1]))
})
