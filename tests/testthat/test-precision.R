local_usual_seed()

for (precision in c("single", "fast")) {
  test_that(paste(precision, "precision keeps about six digits, and NA"), {
    set.seed(1)
    x <- matrix(runif(30 * 50), 30)
    summarise <- function(v, scale) c(mean(v) * scale, sd(v), median(v), log(v[1]) + 1, v[2]^scale, is.nan(v[1] + 1))
    expect_close <- function(x) {
      got <- gpuApply(x, 1, summarise, scale = 1.5, .precision = precision)
      want <- apply(x, 1, summarise, scale = 1.5)
      expect_equal(got, want, tolerance = if (precision == "fast") 1e-3 else 1e-6)
      expect_false(identical(got, want))
      expect_identical(is.nan(got), is.nan(want))
      expect_identical(gpuLastRun()$replayed, 0)
    }
    expect_close(x)
    x[2:3, 1] <- c(NA, NaN)
    expect_close(x)
  })
}

test_that("single precision leaves integers, sizes and draws of places exact", {
  share <- 0.7
  pick <- function(i) list(seq_len(floor(share * 10)), 123456789L + i, sample(100000000L, 2))
  expect_identical(gpuLapply(1:3, pick, .seed = 1, .precision = "single"), gpuLapply(1:3, pick, .seed = 1))
})

test_that("a kernel of plain arithmetic in single precision has no double in it", {
  local_pocl()
  source <- gpuExplain(gpuSapply(c(1.5, 2), function(x) sum(sort(exp(x * 1:40))), .precision = "single"))$source
  expect_false(grepl("\\bdouble\\b", gsub("//[^\n]*", "", source)))
})

test_that("a device with no doubles runs single precision, and leaves other calls to the built-in engine", {
  drivers <- Sys.glob("/etc/OpenCL/vendors/rusticl.icd")
  skip_if(length(drivers) == 0L, "Mesa's rusticl is not installed")
  f <- function(x) c(runif(1), round(x, 1), x^1.5, x %% 0.75, pnorm(x))
  environment(f) <- globalenv()
  got <- value_in_new_process(with = list(f = f), c(OCL_ICD_VENDORS = drivers, RUSTICL_ENABLE = "llvmpipe"), code = {
    x <- c(0.33, 1.27, 2.81)
    single <- gpuSapply(x, f, .seed = 1, .precision = "single", .device = "rusticl")
    list(single, gpuSapply(x, f, .seed = 1), gpuDevices())
  })
  expect_identical(got[[3]]$doubles, c(FALSE, TRUE))
  expect_equal(got[[1]], got[[2]], tolerance = 1e-5)
})
