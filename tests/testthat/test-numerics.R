local_usual_seed()
local_quick_builds()

test_that("Bessel functions agree over their range, for any order", {
  set.seed(1)
  cases <- Map(c, 10^runif(200L, -3, 2.5), sample(c(0, 1, 0.5, -2, runif(10L, -3, 3), runif(5L, 0, 30)), 200L, TRUE))
  modified <- function(a) c(besselI(a[1L], a[2L]), besselK(a[1L], a[2L]), besselI(20 * a[1L], a[2L], TRUE))
  expect_same_as_base(lapply(cases, modified), rel = 1e-11, abs = 0)
  expect_same_as_base(lapply(cases, function(a) c(besselJ(a[1L], a[2L]), besselY(a[1L], a[2L]))), abs = 1e-14)
  expect_same_as_base(lapply(1:2, function(k) besselK(matrix(c(0, NA, k, 800), 2L), 0:1)))
  expect_same_as_base(sapply(c(1, -1), besselJ, nu = 0))
})

test_that("ptukey() follows R's quadrature", {
  set.seed(2)
  cases <- Map(c, rexp(60L, 0.4), sample(2:20, 60L, TRUE), sample(c(2:30, 200, 900, 6000, Inf), 60L, TRUE))
  expect_same_as_base(lapply(cases, function(a) ptukey(c(q = a[1L], 0, NA), a[2L], a[3L], lower.tail = FALSE)))
})

test_that("a partial sort at several places leaves R's order", {
  set.seed(3)
  samples <- lapply(1:30, function(k) c(round(rnorm(20L), 1) + 9, NA))
  expect_same_as_base(lapply(samples, function(x) sort(x, partial = sample(20L, sample(12L, 1L)))), random = TRUE)
  expect_same_as_base(lapply(samples, function(x) sort(x, partial = 4:5, na.last = TRUE)))
})

test_that("the type of a quantile may differ by item", {
  expect_same_as_base(lapply(1:9, function(type) quantile(sqrt(1:10), c(0.1, 0.25, 0.5), type = type)))
  expect_same_as_base(lapply(1:9, function(type) quantile(1:10, 0.25, type = type)))
})

test_that("uniroot() steps back from where its function is not defined", {
  root <- function(u) uniroot(function(t) t^0.5 - u, c(0.01, 10), extendInt = "yes")[c("root", "init.it")]
  expect_same_as_base(lapply(c(0.003, 0.05, 1, 9), root))
})

test_that("matrixStats' functions keep that package's types, names and missing values", {
  skip_if_not_installed("matrixStats")
  set.seed(4)
  tables <- lapply(0:3, function(k) replace(matrix(sample(9, 20L, TRUE) / 2, 4L), sample(20L, 3L * k), NA))
  tables <- lapply(tables, `dimnames<-`, list(letters[1:4], LETTERS[1:5]))
  for (name in c("Sds", "Medians", "Quantiles", "Ranges")) {
    by_row <- getExportedValue("matrixStats", paste0("row", name))
    by_column <- getExportedValue("matrixStats", paste0("col", name))
    expect_same_as_base(lapply(tables, function(x) list(by_row(x), by_column(x, -1L, 2:3, na.rm = TRUE))))
  }
  expect_same_as_base(lapply(tables, function(x) {
    list(
      matrixStats::colRanks(x, ties.method = "dense"), matrixStats::rowCumsums(x), matrixStats::logSumExp(x),
      matrixStats::rowQuantiles(x, useNames = FALSE)
    )
  }))
  expect_same_as_base(lapply(tables, function(x) matrixStats::rowVars(x, center = x[, 1L])), or_refuse = TRUE)
})
