local_usual_seed()
local_quick_builds()

# Curves with noise, some with outliers or with many ties in x.
scatters <- function(sizes = 20:120) {
  lapply(seq_len(as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))), function(k) {
    x <- runif(sample(sizes, 1L))
    if (k %% 3L == 0L) x <- round(x * 30) / 30
    list(x = x, y = sin(6 * x) + 0.3 * rt(length(x), if (k %% 2L == 0L) 2 else 50))
  })
}

test_that("lowess() takes its points in each form", {
  set.seed(1)
  sets <- scatters()
  expect_same_as_base(lapply(sets, lowess), rel = 1e-8)
  expect_same_as_base(lapply(sets, function(d) lowess(d$y ~ d$x, f = 0.4, iter = 1, delta = 0.1)), rel = 1e-8)
  expect_same_as_base(lapply(sets, function(d) approx(lowess(d$y, iter = 0), xout = 2.5)$y))
})

test_that("lowess() leaves to R the weights that rounding errors decide", {
  expect_same_as_base(lapply(c(0, 1), function(noise) lowess(1:9 / 7, 1:9 / 3 + noise * sin(1:9))), replay = TRUE)
})

test_that("smooth.spline() has R's fields for a given smoothness", {
  set.seed(2)
  fields <- function(d) smooth.spline(d$x, d$y, 1 + d$x, spar = 0.7)[-c(18L, 21L)]
  expect_same_as_base(lapply(scatters(), fields), replay = TRUE, rel = 1e-4, abs = 1e-5)
  curves <- function(d) {
    fit <- smooth.spline(d, lambda = 1e-3, nknots = 8)
    list(residuals(fit), fit$crit, lapply(0:2, function(k) predict(fit, c(a = -1, b = 0.5, c = 2), k)))
  }
  expect_same_as_base(lapply(scatters(), curves), rel = 1e-7, abs = 1e-9)
  at_frame <- function(d, at) lapply(0:2, function(k) predict(smooth.spline(d, lambda = 1e-3, nknots = 8), at, k))
  for (at in list(data.frame(u = c(0.4, 0.5), row.names = c("a", "b")), data.frame(x = -1:2))) {
    expect_same_as_base(lapply(scatters(), at_frame, at), rel = 1e-7, abs = 1e-9)
  }
})

test_that("smooth.spline() finds R's smoothness within R's tolerance", {
  set.seed(3)
  sets <- scatters(60:120)
  expect_same_as_base(lapply(sets, function(d) smooth.spline(d, df = 5)$y), replay = TRUE, abs = 1e-3)
  expect_same_as_base(lapply(sets, function(d) smooth.spline(d)$y), replay = TRUE, abs = 2e-3)
  expect_same_as_base(lapply(sets, function(d) smooth.spline(d, cv = TRUE)$y), replay = TRUE, abs = 2e-3)
})

test_that("smooth.spline() pools points at the least of them, and cross-validates a few", {
  expect_same_as_base(lapply(c(1e-9, -1e-9), function(gap) {
    smooth.spline(c(0.3 + gap, 0.3, 1:8 / 7), sin(1:10), spar = 0.5)$x
  }), rel = 1e-14)
  set.seed(7)
  sets <- scatters(21:49)
  chosen <- function(d) suppressWarnings(smooth.spline(d, cv = TRUE))$y
  utils::capture.output(type = "message", expect_same_as_base(lapply(sets, chosen), replay = TRUE, abs = 5e-3))
  expect_lt(gpuLastRun()$replayed, length(sets) / 4)
  rough <- function(spar) smooth.spline(1:13, sin(1:13 * 5), spar = spar, cv = TRUE)$cv.crit
  expect_same_as_base(sapply(c(0.5, -0.8), rough), replay = TRUE, rel = 1e-5)
})

test_that("where R's search ends at interpolation by chance, the curve stays on the device and the rest goes to R", {
  set.seed(8)
  ys <- replicate(as.integer(Sys.getenv("FITTER_DATA_SETS", "40")), sin(1:15 / 2) + rnorm(15L, sd = 0.3))
  curve <- function(y) with(list(fit = smooth.spline(y)), c(fitted(fit), predict(fit, 2:29 / 2)$y))
  expect_same_as_base(apply(ys, 2L, curve), replay = TRUE, abs = 1e-3)
  expect_lt(gpuLastRun()$replayed, ncol(ys) / 10)
  for (part in list(function(fit) fit$lambda, function(fit) fit$cv.crit, function(fit) sd(residuals(fit)))) {
    expect_same_as_base(apply(ys, 2L, function(y) log(part(smooth.spline(y)))), replay = TRUE, abs = 0.02)
  }
})

test_that("smooth.spline() leaves to R a stiff fit whose level swamps its spread, and a resample's `spar`", {
  set.seed(9)
  sets <- lapply(scatters(10:49), function(d) list(x = qnorm(0.01 + 0.98 * d$x), y = 1e4 + d$x + rnorm(length(d$x))))
  fitted_or_not <- function(d) tryCatch(smooth.spline(d)$y, condition = function(condition) NULL)
  expect_same_as_base(lapply(sets, fitted_or_not), replay = TRUE, abs = 2e-3)
  resamples <- lapply(scatters(10:49), function(d) lapply(d, `[`, sample(length(d$x), replace = TRUE)))
  expect_same_as_base(sapply(resamples, function(d) smooth.spline(d)$spar), replay = TRUE, abs = 2e-3)
})

test_that("smooth.spline() refuses the fields that it lacks, and fails as R does", {
  expect_same_as_base(sapply(1:2, function(k) smooth.spline(sin(1:9 * k))$iparms), or_refuse = TRUE)
  expect_same_as_base(sapply(3:4, function(k) smooth.spline(1:9 %% k, 1:9, spar = 0.5)$df), raises = TRUE)
})

test_that("density() has R's grid, rules and kernels", {
  set.seed(4)
  samples <- lapply(scatters(), `[[`, "y")
  expect_same_as_base(lapply(samples, function(x) density(c(x, NA, Inf), na.rm = TRUE)[1:4]))
  expect_same_as_base(lapply(samples, function(x) density(x, weights = abs(x), n = 600, from = 0, cut = 1)$y))
  for (kernel in c("epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine")) {
    expect_same_as_base(lapply(samples, function(x) density(x, kernel = kernel, width = 2, n = 20)$y))
  }
  rules <- function(x) c(bw.nrd(x), bw.SJ(x), bw.SJ(x, method = "dpi"), bw.ucv(x), bw.bcv(x))
  expect_same_as_base(lapply(samples, rules), rel = 1e-7)
})

test_that("splines through points follow each method", {
  set.seed(5)
  sets <- scatters(8:20)
  expect_same_as_base(lapply(sets, spline), rel = 1e-7, abs = 1e-9)
  for (method in c("periodic", "natural", "monoH.FC", "hyman")) {
    through <- function(d) splinefun(sort(d$y), method = method)
    expect_same_as_base(lapply(sets, function(d) lapply(0:2, function(k) through(d)(c(-1.5, 2.5, 30.2), k))))
  }
})

test_that("ks.test() is exact or not as R's is, with ties and without", {
  set.seed(6)
  sets <- scatters(5:130)
  for (side in c("two.sided", "less", "greater")) {
    expect_same_as_base(lapply(sets, function(d) ks.test(d$x, d$y[-1L], alternative = side)[1:4]))
    expect_same_as_base(lapply(sets, function(d) ks.test(d$x, "pnorm", 0.5, sd = 0.3, alternative = side)[1:4]))
  }
  expect_same_as_base(lapply(sets, function(d) ks.test(d$y ~ seq_along(d$y) > 2)$p.value))
})
