# arima(), ar(), arima.sim(), and the parts of a series by time.

local_usual_seed()
data_sets <- as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))
levels <- lapply(1:3, function(i) 5 + as.vector(arima.sim(list(ar = 0.6, ma = 0.3), 80)))
readings <- function(fit, ...) {
  list(coef(fit), vcov(fit), fit$sigma2, fit$aic, fit$arma, fit$nobs, residuals(fit), predict(fit, n.ahead = 3, ...))
}

test_that("a fit is read in the usual ways", {
  expect_same_as_base(rel = 1e-5, abs = 1e-7, lapply(levels, function(y) {
    fit <- arima(y, c(1, 0, 1))
    list(readings(fit), logLik(fit), BIC(fit), confint(fit))
  }))
})

test_that("regressors, fixed coefficients, missing values and seasons are taken", {
  trend <- cbind(time = 1:80, noise = rnorm(80))
  expect_same_as_base(rel = 1e-5, abs = 1e-7, lapply(levels, function(y) {
    fit <- arima(y, c(2, 0, 0), xreg = trend, method = "ML")
    list(coef(fit), vcov(fit), predict(fit, 3, cbind(81:83, 0)))
  }))
  expect_same_as_base(rel = 1e-5, abs = 1e-7, lapply(levels, function(y) {
    arima(y, c(2, 0, 1), fixed = c(NA, 0, NA, NA), method = "CSS")[c("coef", "sigma2", "residuals")]
  }))
  expect_same_as_base(rel = 1e-5, lapply(levels, function(y) coef(arima(replace(y, c(3, 50), NA), c(1, 0, 1)))))
  traffic <- lapply(1:2, function(i) log(AirPassengers) + rnorm(144, sd = 0.01))
  expect_same_as_base(rel = 1e-4, lapply(traffic, function(y) predict(arima(y, c(0, 1, 1), c(0, 1, 1)), 3)))
})

test_that("orders may differ by item", {
  expect_same_as_base(rel = 1e-5, mapply(function(p, q) coef(arima(levels[[1L]], c(p, 0, q))), 0:2, c(2, 1, 0)))
})

test_that("fits of drawn series agree with R's, and end with its warnings and errors", {
  outcome <- function(y) {
    tryCatch(
      with(arima(y, c(1, 0, 1)), c(aic, coef[[1L]], coef[[2L]])),
      warning = function(condition) rep(Inf, 3L), error = function(condition) rep(NA_real_, 3L)
    )
  }
  expect_same_outcomes <- function(series, tolerance) {
    want <- sapply(series, outcome)
    got <- gpuSapply(series, outcome)
    expect_identical(got[!is.finite(want)], want[!is.finite(want)])
    expect_lt(max(abs(got - want)[is.finite(want)]), tolerance)
  }
  draw <- function(model, n) replicate(data_sets, 3 + as.vector(arima.sim(model(), n)), simplify = FALSE)
  expect_same_outcomes(draw(function() list(ar = runif(1, 0.2, 0.8), ma = runif(1, 0.1, 0.6)), 100), 1e-5)
  expect_lte(gpuLastRun()$replayed, data_sets / 100)
  hard <- list(list(), list(order = c(0, 1, 0)), list(ma = -0.95), list(ar = -0.97))
  expect_same_outcomes(c(draw(function() sample(hard, 1L)[[1L]], 40), list(rep(1, 40), 1.1^(1:40))), 2e-2)
})

test_that("autoregressions are fitted by each method, and forecast", {
  parts <- function(fit, y) {
    c(fit[c("order", "ar", "var.pred", "x.mean", "aic", "partialacf", "resid")], predict(fit, y, n.ahead = 3))
  }
  expect_same_as_base(lapply(levels, function(y) list(parts(ar(y), y), ar(y, FALSE, 2)$asy.var.coef)))
  expect_same_as_base(lapply(levels, function(y) parts(ar(ts(y), method = "burg"), y)))
  expect_same_as_base(lapply(levels, function(y) parts(ar.ols(y, order.max = 4), y)))
  expect_same_as_base(lapply(levels, function(y) predict(ar(y[1:60]), n.ahead = 2)))
  drawn <- replicate(data_sets, as.vector(arima.sim(list(ar = runif(2, -0.45, 0.45)), 50)), simplify = FALSE)
  expect_same_as_base(lapply(drawn, function(y) ar(y)[c("order", "ar", "var.pred")]))
})

test_that("simulated series have R's draws", {
  expect_same_as_base(random = TRUE, replicate(3, arima.sim(list(ar = c(0.5, -0.3), ma = 0.3), n = 20, sd = 2)))
  expect_same_as_base(random = TRUE, lapply(c(0, 0.5, -0.9), function(phi) {
    arima.sim(list(order = c(1, 1, 0), ar = phi), 10, rand.gen = function(n, ...) rt(n, 5))
  }))
  expect_same_as_base(random = TRUE, raises = TRUE, lapply(c(0.5, 1), function(phi) arima.sim(list(ar = phi), 5)))
})

test_that("a series has its times, and its parts by time", {
  monthly <- ts(levels[[1L]], start = c(2010, 3), frequency = 12)
  expect_same_as_base(lapply(1:30, function(k) {
    part <- window(monthly + k, start = 2010 + k / 7, end = c(2015, k))
    list(part, time(part), cycle(part), start(part), end(part), lag(part, -1), as.ts(part[1:3]), ts(k:1, end = 5))
  }))
})

test_that("predict() looks for `xreg` again, as R's does", {
  fit_with <- function(y, ...) arima(y, c(1, 0, 0), ...)
  expect_same_as_base(sapply(1:2, function(k) {
    tryCatch(predict(fit_with(lh * k, xreg = seq_along(lh)), 1L, 49)$pred[1L], error = function(condition) -1)
  }), replay = TRUE)
  fit_to <- function(y, regressor) arima(y, c(1, 0, 0), xreg = regressor)
  expect_same_as_base(raises = TRUE, sapply(1:2, function(k) predict(fit_to(lh * k, seq_along(lh)), 1L, 49)$pred[1L]))
})

test_that("conditional squares end as R's do where the moving average is not invertible", {
  series <- replicate(data_sets, as.vector(arima.sim(list(ar = runif(1, 0, 0.98)), 40)), simplify = FALSE)
  expect_same_as_base(replay = TRUE, rel = 1e-3, abs = 1e-3, lapply(series, function(y) {
    tryCatch(coef(arima(y, c(1, 0, 2), method = "CSS")), warning = function(condition) NULL)
  }))
  expect_gt(gpuLastRun()$replayed, 0)
})

test_that("the seasons of a series serve as groups", {
  series <- lapply(c(9, 14), function(n) ts(sqrt(seq_len(n)), start = c(2000, n %% 4), frequency = 4))
  expect_same_as_base(lapply(series, function(x) list(tapply(x, cycle(x), mean), split(as.vector(x), cycle(x)))))
})
