test_that("subRef and its kin work in R and on a device", {
  A <- matrix(c(5, 3, 8, 1, 9, 2, 7, 4, 6, 0, 2, 2), 3)
  expect_identical(
    list(subRef(A, 2, ), subRef(A, , 2), subRef(A, j = 2), subRef(A, 1:2, 3), subRef(A, 4:5), t_nocpy(A)),
    list(A[2, , drop = FALSE], A[, 2, drop = FALSE], A[, 2, drop = FALSE], A[1:2, 3, drop = FALSE], A[4:5], t(A))
  )
  f <- function(ind, A, n) {
    total <- Scalar(precision = "double")
    out <- Matrix(2, 3)
    column <- subRef(A, , ind)
    for (k in seq_len(n)) {
      if (column[k] == 9) return_nocpy(out - 1)
      total <- total + column[k]
    }
    out[1, ] <- c(total, sum(subRef(A, 1:n, ind)), subRef(A, ind))
    out[2, ] <- t_nocpy(subRef(A, j = ind)) + ncol(subRef(A, 1, ))
    return_nocpy(out)
    0
  }
  expect_identical(f(2, A, 2), matrix(-1, 2, 3))
  options <- gpuSapply.getOption()
  options$sapplyOptimization$thread.number <- FALSE
  got <- gpuSapply(1:4, f, A, 2, .macroParms = "n", .device = "auto", loading = "auto", .options = options)
  expect_identical(got, sapply(1:4, f, A, 2))
  expect_identical(gpuLastRun()$replayed, 0)
  expect_match(compileGPUCode(1:4, f, A, 2)$gpu_code, "__kernel")
})

test_that("a write through a subRef variable is refused", {
  f <- function(ind, A) {
    column <- subRef(A, , ind)
    column[1] <- 0
    sum(A)
  }
  expect_error(gpuSapply(1:2, f, diag(2)), "`column[1] <- 0`", fixed = TRUE, class = "gpuapply_unsupported")
})

test_that("a row of a data frame is a row of numbers", {
  grid <- expand.grid(a = 1:101 / 2, b = 1:101)
  x <- matrix(1:6, 3)
  f <- function(i) c(x %*% t_nocpy(grid[i, ]), sum(unlist(grid[i, ])), as.numeric(grid[i, ]), grid[i, ]$b)
  expect_same_as_base(sapply(seq_len(nrow(grid)), f))
})

test_that("FUN's own `loading` is FUN's", {
  expect_same_as_base(sapply(1:3, function(x, loading = 1) x * loading, loading = 2.5))
  expect_error(gpuSapply(1:3, sqrt, loading = c(1, 2)), "each of the 1 devices", class = "gpuapply_bad_argument")
})

test_that("devices can be listed and chosen", {
  withr::local_options(gpuapply.device = NULL)
  best <- which(gpuDevices()$default)
  expect_identical(getDeviceIndex(), best)
  expect_identical(getDeviceList()$deviceName, gpuDevices()$name)
  expect_identical(getCurDevice(), getDeviceInfo(best))
  setDevice(best)
  expect_identical(getOption("gpuapply.device"), best)
  expect_error(setDevice(99), class = "gpuapply_no_device")
})

test_that("options choose the default types", {
  before <- gpuMagic.getOptions()
  withr::defer(gpuMagic.setOptions(before))
  gpuMagic.setOptions(default.float = "float", default.int = "char", default.index.type = "uint")
  expect_identical(gpuMagic.getOptions("default.float"), "float")
  expect_identical(c(getSize(gpuMatrix(0.5)), getSize(gpuMatrix(1L)), getSize(gpuEmptMatrix(2, 3))), c(4, 1, 24))
  expect_error(gpuMagic.setOptions(default.float = "quad"), class = "gpuapply_bad_argument")
})
