# nls() and the self-starting models.

local_usual_seed()
data_sets <- as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))
x <- 1:12
decays <- lapply(1:3, function(i) {
  data.frame(x, y = 10 * exp(-0.3 * x) + 1 + rnorm(12, sd = 0.2), w = runif(12), g = factor(rep(1:2, 6)))
})
decay <- y ~ a * exp(-k * x) + floor
guess <- c(a = 8, k = 0.2, floor = 0)

test_that("a fit is read in the usual ways", {
  expect_same_as_base(rel = 1e-5, abs = 1e-7, lapply(decays, function(d) {
    fit <- nls(decay, d, guess)
    list(
      coef(fit), vcov(fit), summary(fit)$coefficients, sigma(fit), deviance(fit), logLik(fit), BIC(fit), fitted(fit),
      resid(fit), residuals(fit, "pearson"), predict(fit, data.frame(x = c(1.5, 20))), confint.default(fit),
      df.residual(fit), fit$convInfo$finIter
    )
  }))
})

test_that("weights, subsets, missing values, named starts and vectors of parameters are taken", {
  decays[[2L]]$y[4L] <- NA
  expect_same_as_base(rel = 1e-5, lapply(decays, function(d) {
    start <- list(a = c(top = 9), k = 0.2, floor = min(d$y, na.rm = TRUE))
    fit <- nls(decay, d, start, weights = w, subset = x > 1, control = nls.control(maxiter = 100))
    c(coef(fit), AIC(fit), nobs(fit))
  }))
  expect_same_as_base(rel = 1e-5, lapply(decays[-2L], function(d) {
    apart <- nls(y ~ a[g] * exp(-k * x) + floor, d, list(a = c(8, 8), k = 0.2, floor = 0))
    together <- nls(decay, d, guess)
    list(coef(apart), anova(together, apart)[2L, "Pr(>F)"], AIC(together, apart))
  }))
})

test_that("a fit is updated, whether it was made within FUN or outside", {
  outside <- nls(decay, decays[[1L]], guess)
  expect_same_as_base(rel = 1e-5, lapply(decays, function(d) {
    c(coef(update(outside, data = d)), coef(update(nls(decay, d, guess), subset = x > 1)))
  }))
})

test_that("what rests on more than the fit is refused", {
  expect_same_as_base(or_refuse = TRUE, lapply(decays, function(d) nls(decay, d, guess)$m$gradient()))
  expect_same_as_base(or_refuse = TRUE, lapply(decays, function(d) confint(nls(decay, d, guess))))
  expect_same_as_base(or_refuse = TRUE, lapply(decays, function(d) coef(nls(decay, d, guess, algorithm = "port"))))
})

# Estimates may differ by a small share of their standard errors, which follow them in each column. A failure is NA.
expect_same_fits <- function(responses, FUN, most_replayed) {
  want <- suppressWarnings(sapply(responses, FUN))
  got <- suppressWarnings(gpuSapply(responses, FUN))
  expect_identical(is.na(got), is.na(want))
  errors <- want[rep(nrow(want) / 2 + seq_len(nrow(want) / 2), 2L), ]
  expect_lt(max(abs(got - want) / errors, na.rm = TRUE), 2e-3)
  expect_lte(gpuLastRun()$replayed, sum(is.na(want[1L, ])) + ceiling(most_replayed * length(responses)))
}

estimates_or_na <- function(call, count) {
  eval.parent(bquote(function(y) {
    fit <- tryCatch(.(call), error = function(condition) NULL)
    if (is.null(fit)) rep(NA_real_, .(2L * count)) else unname(c(coef(fit), sqrt(diag(vcov(fit)))))
  }))
}

test_that("fits of drawn data agree with R's, and fail where R's do", {
  draw <- function(rate, sd) replicate(data_sets, 10 * exp(-rate() * x) + 1 + rnorm(12, sd = sd), simplify = FALSE)
  fit <- estimates_or_na(quote(nls(y ~ a * exp(-k * x) + floor, start = guess)), 3L)
  expect_same_fits(draw(function() runif(1, 0.15, 0.6), 0.3), fit, 0.01)
  expect_same_fits(c(draw(function() rlnorm(1, -1, 1.5), 2), list(0 * x, x + NA, x + 0)), fit, 0.1)
  # R fails on some of these by the noise of its differences, as the floor is all but 0.
  misses <- residuals(nls(decay, decays[[1L]], guess))
  floors <- lapply(10^seq(-5, -1, length.out = 20L), function(floor) 10 * exp(-0.3 * x) + floor + as.vector(misses))
  expect_same_fits(floors, fit, 1)
  # R fails on these at a step that it would not have taken.
  overshot <- list(
    c(3.5, 1.3, 0.1, -2.4, 0.9, 3.6, 1.1, -0.5, 0.1, 0.7, -0.2, 3.2),
    c(8.6, 10.8, 5.5, 5.8, 8.7, 9.1, 8, 6.6, 5.4, 6.2, 7.9, 10.1), decays[[1L]]$y
  )
  expect_same_fits(overshot, fit, 0)
})

test_that("self-starting models agree with R's, and fail where R's do", {
  models <- list(
    list(quote(SSmicmen(x, a, b)), rep(c(0.02, 0.06, 0.11, 0.22, 0.56, 1.1), 2L), c(200, 0.1), 10),
    list(quote(SSlogis(x, a, b, c)), 1:15, c(100, 8, 2), 5),
    list(quote(SSfpl(x, a, b, c, d)), rep(-4:4, 3L), c(100, 5, 0.5, 0.8), 6),
    list(quote(SSasympOff(x, a, b, c)), 1:12, c(50, -1.2, 0.4), 2),
    list(quote(SSgompertz(x, a, b, c)), 0:15, c(50, 2.5, 0.7), 1),
    list(quote(SSbiexp(x, a, b, c, d)), c(1:5 / 4, 2:6, 8), c(2.8, 0.8, 0.6, -1.3), 0.01)
  )
  # Each is a program of its own, so a short run takes three.
  for (model in if (data_sets > 40L) models else models[1:3]) {
    x <- model[[2L]]
    curve <- do.call(as.character(model[[1L]][[1L]]), c(list(x), as.list(model[[3L]])))
    responses <- replicate(data_sets, curve + rnorm(length(x), sd = model[[4L]]), simplify = FALSE)
    fit <- estimates_or_na(bquote(nls(y ~ .(model[[1L]]))), length(model[[3L]]))
    expect_same_fits(c(responses, list(0 * x)), fit, 0.01)
  }
})

test_that("the forecast of a self-starting model has its gradient", {
  expect_same_as_base(rel = 1e-4, lapply(decays, function(d) predict(nls(y ~ SSasymp(x, a, b, c), d), list(x = 3:4))))
})

test_that("a compartment model ends where R's does", {
  time <- c(0, 0.25, 0.5, 1, 2, 4, 5, 7, 9, 12, 24)
  draw <- function() list(time = time, dose = rep(4, 11), y = c(SSfol(4, time, -2.5, 0.4, -3.2)) + rnorm(11, sd = 0.3))
  sets <- replicate(data_sets, draw(), simplify = FALSE)
  expect_same_as_base(rel = 1e-4, abs = 1e-5, replay = TRUE, lapply(sets, function(d) {
    tryCatch(coef(nls(y ~ SSfol(dose, time, lKe, lKa, lCl), d)), error = function(condition) NULL)
  }))
  expect_lte(gpuLastRun()$replayed, 1 + data_sets / 50)
})
