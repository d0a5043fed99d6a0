local_usual_seed()

extremes <- list(
  double = c(pi, -0, NA, NaN, -Inf, 5e-324, .Machine$double.xmax),
  float = c(0.15625, -0, NA, NaN, -Inf, 2^-149, (2 - 2^-23) * 2^127),
  half = c(0.15625, -0, NA, NaN, Inf, -2^-24, 65504),
  int = c(0L, NA, -.Machine$integer.max, .Machine$integer.max, 7L),
  uint = c(0, 2^31, 2^32 - 1, 1, 7),
  long = c(0, -2^63, 2^63 - 1024, -1, 2^53 - 1),
  ulong = c(0, 2^63, 2^64 - 2048, 1, 2^53 - 1),
  char = c(-128L, 0L, 127L, -1L, 7L),
  bool = c(-128L, 0L, 127L, 1L, 7L)
)

test_that("every type gives its values back, to R and to FUN", {
  expect_identical(names(extremes), gpuMagic.getAvailableType())
  for (type in names(extremes)) {
    values <- extremes[[type]]
    x <- gpuMatrix(values, type)
    expect_true(identical(as.vector(x), values, num.eq = FALSE, single.NA = TRUE), label = type)
    expect_true(identical(gpuSapply(x, identity), values, num.eq = FALSE, single.NA = TRUE), label = type)
    expect_identical(gpuLastRun()$bytes_sent, 0)
    expect_identical(as.vector(unserialize(serialize(x, NULL))), values)
  }
  expect_identical(as.vector(gpuMatrix(c(TRUE, FALSE), "bool")), c(TRUE, FALSE))
  expect_identical(gpuSapply(gpuMatrix(c(TRUE, NA, FALSE)), `!`), c(FALSE, NA, TRUE))
  expect_identical(as.vector(gpuMatrix(0.1, "half")), 1638 / 2^14)
  sizes <- vapply(names(extremes), function(type) getSize(gpuMatrix(1:3, type)), 0, USE.NAMES = FALSE)
  expect_identical(sizes, 3 * c(8, 4, 2, 4, 4, 8, 8, 1, 1))
})

test_that("a value that the type cannot hold is an error", {
  misfits <- list(
    float = 1e39, half = 65520, int = c(2^31, -2^31, 0.5, NaN, Inf), uint = c(-1, 2^32, NA), long = c(2^63, NA),
    ulong = c(-1, 2^64), char = c(128, -129, NA), bool = c(200, 0.5)
  )
  for (type in names(misfits)) {
    x <- gpuMatrix(1:2, type)
    for (value in misfits[[type]]) {
      expect_error(gpuMatrix(c(1, value), type), "cannot hold .* element 2", class = "gpuapply_bad_argument")
      expect_error(x[1] <- value, "cannot hold", class = "gpuapply_bad_argument")
    }
  }
  for (data in list("a", list(1), factor(1), 1i, NULL)) expect_error(gpuMatrix(data), class = "gpuapply_bad_argument")
  expect_error(gpuMatrix(1, "quad"), "\"double\"", class = "gpuapply_bad_argument")
})

test_that("long values go in pieces", {
  values <- as.double(seq_len(2^22 + 3) %% 1000)
  for (type in c("double", "long")) {
    x <- gpuMatrix(values, type)
    expect_identical(fetched_bytes(expect_identical(x[c(7, 2^22 + 3)], values[c(7, 2^22 + 3)])), 0)
    expect_true(identical(as.vector(x), values))
  }
})

test_that("it keeps its shape, and R's functions see its values", {
  m <- matrix(c(4, 1, 4, 2, 5, 2), 3, dimnames = list(row = c("a", "b", "c"), col = NULL))
  uses <- function(x) {
    list(
      dim(x), length(x), dimnames(x), x[2, ], x[-1], x[], x[[2]], x["a", , drop = FALSE], as.matrix(x), as.vector(x),
      x * x, -x, x > 2, sqrt(x), cumsum(x), sum(x), mean(x), t(x), crossprod(x), x %*% 1:2, unique(x), head(x, 2),
      diff(x), rev(x), sort(x), as.data.frame(x), apply(x, 1, sum), rowSums(x), cbind(x, 1), as.numeric(x)
    )
  }
  expect_identical(uses(gpuMatrix(m)), uses(m))
  for (data in list(c(a = 1, b = 2), array(1:24, 2:4), numeric(0), matrix(0L, 0, 3), table(c(1, 1, 2)))) {
    expect_identical(gpuMatrix(data)[], unclass(data))
  }
  expect_identical(gpuMatrix(data.frame(a = 1:2, b = c(0.5, 1)))[], cbind(a = 1:2, b = c(0.5, 1)))
  expect_output(print(gpuMatrix(m, "float")), "<gpuMatrix: 3 x 2 float, on device [0-9]+>.*a +4 +2")
  expect_output(print(gpuEmptMatrix(300, 400)), "[6,].*and 119964 more values")
})

test_that("an edit shows at once, reaches the device with its next use, and can be discarded", {
  x <- gpuMatrix(c(1, 2, 3, 4, 5), "float")
  other <- x
  x[2] <- 20L
  x[[3]] <- 30
  expect_identical(list(x[], other[]), list(c(1, 20, 30, 4, 5), c(1, 2, 3, 4, 5)))
  expect_identical(unserialize(serialize(x, NULL))[], c(1, 20, 30, 4, 5))
  expect_identical(gpuSapply(x, identity), c(1, 20, 30, 4, 5))
  expect_identical(gpuLastRun()$bytes_sent, 20)
  x[] <- 0
  expect_identical(download(x)[], c(1, 20, 30, 4, 5))
  x[1] <- 7
  expect_identical(download(upload(x))[], c(7, 20, 30, 4, 5))
  expect_identical(gpuSapply(other, identity), c(1, 2, 3, 4, 5))
  expect_error(x[9] <- 1, "cannot grow", class = "gpuapply_bad_argument")
})

test_that("it serves as X, as an argument and as a variable, whole or in chunks, and is never fetched", {
  set.seed(1)
  m <- matrix(sample(100, 700 * 200, TRUE) / 4, 700, dimnames = list(paste0("r", 1:700), NULL))
  w <- sample(9, 200, TRUE) + 0
  run <- function(m, w, by_margin = gpuApply) {
    list(by_margin(m, 1, function(v, by) sum(v * by) + w[3], by = w), by_margin(m, 2, max))
  }
  for (type in c("double", "half")) {
    for (memory in list(NULL, 1e5)) {
      operands <- list(gpuMatrix(m, type), gpuMatrix(w, type))
      withr::with_options(list(gpuapply.memory = memory), {
        expect_identical(fetched_bytes(expect_identical(do.call(run, operands), run(m, w, apply))), 0)
      })
      expect_identical(gpuLastRun()$bytes_sent, 0)
    }
  }
  x <- gpuMatrix(w)
  expect_identical(gpuMapply(function(a, b) a * b, x, x), w * w)
  expect_identical(gpuOuter(x, x), outer(w, w))
})

test_that("what is the same for all items is computed on the device", {
  values <- seq_len(5000) / 8
  standardise <- function(x, over = gpuSapply) over(x, function(v) (v - mean(x)) / sum(x * 2) + x[length(x)])
  x <- gpuMatrix(values)
  fetched <- fetched_bytes(expect_equal(standardise(x), standardise(values, sapply)))
  expect_lt(fetched, 100)
  expect_identical(gpuSapply(1:2, function(i) i + nchar(paste(x, collapse = ""))), 1:2 + sum(nchar(values)))
})

test_that("a replayed item sees the values", {
  m <- rbind(c(4, 9), c(-1, 1), c(16, 0))
  w <- gpuMatrix(c(1, 2))
  f <- function(v) if (v[2] == 0) nchar(paste(v %*% w)) else sum(sqrt(v) * w)
  expect_warning(got <- gpuApply(gpuMatrix(m), 1, f), "NaN")
  expect_identical(got, c(8, NaN, 2))
})

test_that(".keep leaves a regular result on the device", {
  m <- matrix(seq_len(3000) / 2, 1000, dimnames = list(paste0("r", 1:1000), NULL))
  limits <- function(v) c(low = min(v), high = max(v))
  for (memory in list(NULL, 30000)) {
    before <- resident_bytes()
    withr::with_options(list(gpuapply.memory = if (!is.null(memory)) before + memory), {
      expect_identical(fetched_bytes(ranges <- gpuApply(m, 1, limits, .keep = TRUE)), 0)
    })
    expect_s3_class(ranges, "gpuMatrix")
    expect_identical(gpuApply(ranges, 2, sum), colSums(apply(m, 1, limits)))
    expect_identical(gpuLastRun()$bytes_sent, 0)
    expect_identical(unserialize(serialize(ranges, NULL))[], apply(m, 1, limits))
  }
  expect_identical(gpuVapply(1:3, function(i) i > 1, NA, .keep = TRUE)[], c(FALSE, TRUE, TRUE))
  replayed <- gpuSapply(1:3, function(i) if (i == 2) nchar(paste(i)) else i, .keep = TRUE)
  expect_identical(gpuSapply(replayed, identity), c(1L, 1L, 3L))
  expect_message(ragged <- gpuSapply(1:2, seq_len, .keep = TRUE), class = "gpuapply_not_kept")
  expect_identical(ragged, list(1L, 1:2))
})

test_that("garbage is freed, also when memory runs short", {
  before <- resident_bytes()
  withr::local_options(gpuapply.memory = before + 2.5e6)
  for (turn in 1:8) x <- gpuEmptMatrix(1e5, 1)
  expect_identical(resident_bytes(), before + 8e5)
  expect_error(gpuEmptMatrix(1e6, 1), "needs 8000000 bytes", class = "gpuapply_out_of_memory")
  gpuCache(clear = TRUE)
  expect_identical(sum(gpuSapply(x, identity)), 0)
  rm(x)
  expect_identical(resident_bytes(), before)
})

test_that("it comes back whole in another process", {
  m <- matrix(c(1.5, NA, 3, 4), 2, dimnames = list(c("a", "b"), NULL))
  got <- value_in_new_process(list(getSize(x), gpuApply(x, 1, sum), x), with = list(x = gpuMatrix(m, "half")))
  expect_identical(list(got[[1]], got[[2]], as.matrix(got[[3]])), list(8, rowSums(m), m))
})

test_that("version 1 of the stored format can be read with no device, and a later one is refused", {
  stored <- readRDS(test_path("fixtures", "gpuMatrix-1.rds"))
  expect_identical(lapply(stored[names(extremes)], as.vector), extremes)
  expect_identical(as.matrix(stored$logical), matrix(c(TRUE, FALSE), 1, dimnames = list("r", c("a", "b"))))
  expect_identical(getSize(stored$half), 14)
  restore <- asNamespace("gpuapply")$from_stored_form
  expect_error(restore(list(version = 2L)), "later version", class = "gpuapply_bad_format")
  expect_error(restore(list(version = 1L, type = "int", logical = FALSE, bytes = raw(3))), "damaged")
})

test_that("it survives a collection at every step", {
  x <- gpuMatrix(c(a = 1, b = 2), "float")
  gctorture2(25)
  withr::defer(gctorture(FALSE))
  x[2] <- 5
  copy <- unserialize(serialize(upload(x), NULL))
  values <- copy[]
  gctorture(FALSE)
  expect_identical(values, c(a = 1, b = 5))
})
