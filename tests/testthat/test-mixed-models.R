# lmer() and lme() with one grouping factor.

skip_if_not_installed("lme4")
skip_if_not_installed("nlme")
local_usual_seed()
suppressPackageStartupMessages({
  withr::local_package("Matrix")
  withr::local_package("lme4")
  withr::local_package("nlme")
})

data_sets <- as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))

# Many designs have unequal groups. The variances run from none, which makes singular fits, to a very large one.
drawn_trial <- function(slope_sd = 0) {
  count <- sample(6:25, 1L)
  sizes <- if (runif(1L) < 0.5) rep(sample(4:8, 1L), count) else c(4L, 4L, sample(8L, count - 2L, replace = TRUE))
  g <- rep(seq_len(count), sizes)
  x <- sequence(sizes) - 1
  y <- 10 + 0.3 * x + rnorm(count, sd = sample(c(0, 0.2, 1, 8), 1L))[g] + rnorm(count, sd = slope_sd)[g] * x
  data.frame(g, x, arm = g %% 2, y = y + rnorm(length(g)))
}

visits <- data.frame(g = gl(16L, 5L), x = 0:4, arm = gl(2L, 40L), stage = gl(4L, 1L, 80L), w = runif(80L, 1, 2))
responses <- replicate(4L, with(visits, rnorm(16L, sd = 2)[g] + rnorm(16L)[g] * x + rnorm(80L)))
with_response <- function(y) cbind(visits, y)

test_that("lmer() fits a random intercept to drawn data, and says that a fit is singular with no replay", {
  trials <- replicate(data_sets, drawn_trial(), simplify = FALSE)
  expect_same_as_base(sapply(trials, function(d) {
    fit <- lmer(y ~ x + arm + (1 | g), d)
    c(coef(summary(fit)), as.data.frame(VarCorr(fit))$vcov, logLik(fit), isSingular(fit))
  }), rel = 1e-5, abs = 1e-6, replay = TRUE)
  expect_lte(gpuLastRun()$replayed, data_sets / 100)
})

test_that("lmer() warns where lme4's search along one parameter stops short", {
  withr::local_seed(41)
  trials <- replicate(2590L, drawn_trial(), simplify = FALSE)[2587:2590]
  expect_same_as_base(sapply(trials, function(d) sigma(lmer(y ~ x + arm + (1 | g), d))), rel = 1e-5, replay = TRUE)
})

test_that("lme() fits a random intercept to drawn data", {
  trials <- replicate(data_sets, drawn_trial(), simplify = FALSE)
  expect_same_as_base(sapply(trials, function(d) {
    fit <- lme(y ~ x * arm, d, ~ 1 | g, method = "ML")
    c(summary(fit)$tTable, getVarCov(fit)[1L, 1L], logLik(fit), anova(fit)[["F-value"]])
  }), rel = 1e-4, abs = 1e-5, replay = TRUE)
  expect_lte(gpuLastRun()$replayed, data_sets / 100)
})

test_that("lmer() fits slopes to drawn data", {
  ys <- replicate(data_sets, with(visits, rnorm(16L, sd = 1.5)[g] + rnorm(16L, sd = runif(1L))[g] * x + rnorm(80L)))
  expect_same_as_base(apply(ys, 2L, function(y) {
    fit <- suppressWarnings(lmer(y ~ x + arm + (x | g), visits))
    c(fixef(fit), sqrt(Matrix::diag(vcov(fit))), VarCorr(fit)$g, sigma(fit), REMLcrit(fit))
  }), rel = 2e-3, abs = 2e-3, replay = TRUE)
  expect_lte(gpuLastRun()$replayed, data_sets / 20)
})

test_that("with slopes, lmer() says what lme4 says of each fit, though its search turns on rounding", {
  ys <- replicate(data_sets, with(visits, rnorm(16L, sd = 0.3)[g] + rnorm(16L, sd = 0.1)[g] * x + rnorm(80L)))
  expect_same_as_base(apply(ys, 2L, function(y) {
    tryCatch(sign(sigma(lmer(y ~ x + arm + (x | g), visits))), message = function(m) 2, warning = function(w) 3)
  }), replay = TRUE)
  expect_lte(gpuLastRun()$replayed, data_sets / 5)
})

test_that("R evaluates the fits that lme4 ends in two ways, by a close decision or by a tie", {
  set.seed(21)
  ys <- replicate(971L, with(visits, rnorm(16L, sd = 0.3)[g] + rnorm(16L, sd = 0.1)[g] * x + rnorm(80L)))
  theta <- function(y, control) suppressMessages(lmer(y ~ x + (x | g), visits, control = control))@theta
  expect_same_as_base(apply(ys[, c(2:4, 219L, 254L, 432L)], 2L, theta, lmerControl()), replay = TRUE, abs = 2e-3)
  expect_gte(gpuLastRun()$replayed, 3)
  by_minqa <- lmerControl("bobyqa")
  expect_same_as_base(apply(ys[, c(2:4, 218L, 520L, 971L)], 2L, theta, by_minqa), replay = TRUE, abs = 2e-3)
  expect_gte(gpuLastRun()$replayed, 3)
})

test_that("a warning that lme4 is sure to give is caught with no replay, unless its text is read", {
  set.seed(22)
  days <- data.frame(g = gl(18L, 10L), x = 0:9)
  ys <- replicate(150L, with(days, rnorm(18L)[g] + rnorm(18L, sd = 0.25)[g] * x + rnorm(180L)))
  outcome <- function(y, caught) tryCatch(length(fixef(lmer(y ~ x + (x | g), days))), warning = caught)
  warned <- ys[, suppressMessages(apply(ys, 2L, outcome, function(w) 0L)) == 0L]
  expect_same_as_base(apply(warned, 2L, outcome, function(w) 0L), replay = TRUE)
  expect_lt(gpuLastRun()$replayed, ncol(warned))
  expect_same_as_base(apply(ys, 2L, outcome, function(w) nchar(conditionMessage(w))), replay = TRUE)
})

test_that("R makes a singular fit again, since its optimizer may warn, unless warnings are suppressed", {
  ys <- cbind(responses, responses[, 1L] - ave(responses[, 1L], visits$g))
  refitted <- function(y) sigma(refitML(suppressMessages(lmer(y ~ (1 | g), visits))))
  caught <- function(y) tryCatch(refitted(y), warning = function(w) NA)
  expect_same_as_base(apply(ys, 2L, caught), rel = 1e-6, replay = TRUE)
  expect_equal(gpuLastRun()$replayed, 1)
  expect_same_as_base(apply(ys, 2L, function(y) suppressWarnings(refitted(y))), rel = 1e-6)
})

test_that("the parts of a fit of lmer() are R's, with weights and missing values", {
  gappy <- replace(responses, c(3L, 90L), NA)
  expect_same_as_base(apply(gappy, 2L, function(y) {
    fit <- lmer(y ~ x + stage + (1 | g), visits, weights = w)
    list(
      ranef(fit), coef(fit), VarCorr(fit), vcov(fit)[2L, 2L], as.matrix(vcov(fit)), nobs(fit), AIC(fit), BIC(fit),
      anova(fit), confint(fit, method = "Wald"), residuals(fit, "pearson"), predict(fit, visits[4:7, ]),
      predict(fit, re.form = NA), summary(fit)$AICtab, fit@theta, fit@optinfo$conv$lme4$messages,
      names(fit), is.list(fit), class(fit), inherits(fit, "merMod"), names(summary(fit)), diag(VarCorr(fit)$g)
    )
  }), rel = 1e-4, abs = 1e-4)
})

test_that("the leverages and Cook's distances of a fit of lmer() are R's", {
  gappy <- replace(responses, c(3L, 90L), NA)
  expect_same_as_base(apply(gappy, 2L, function(y) {
    fits <- list(lmer(y ~ x + stage + (x | g), visits), lmer(y ~ arm + (1 | g), visits))
    list(hatvalues(fits[[1L]]), cooks.distance(fits[[1L]]), hatvalues(fits[[2L]]), cooks.distance(fits[[2L]]))
  }), rel = 1e-4, abs = 1e-6)
})

test_that("data that are drawn in the call of lmer() are drawn as often as in R", {
  drawn <- function() with_response(rnorm(16L, sd = 2)[visits$g] + rnorm(80L))
  expect_same_as_base(replicate(3L, c(fixef(lmer(y ~ x + (1 | g), drawn())), runif(1L))), random = TRUE, rel = 1e-5)
})

test_that("fits of lmer() are updated and compared, after a message on refitting", {
  expect_same_as_base(apply(responses, 2L, function(y) {
    full <- lmer(y ~ x + arm + (1 | g), visits)
    table <- anova(full, update(full, . ~ . - arm))
    c(unlist(table), table[2L, "Pr(>Chisq)"])
  }), rel = 1e-5, abs = 1e-6)
})

test_that("the parts of a fit of lme() with slopes are R's", {
  expect_same_as_base(apply(responses, 2L, function(y) {
    fit <- lme(y ~ x + stage + arm, with_response(y), ~ x | g)
    simpler <- update(fit, random = ~ 1 | g)
    list(
      ranef(fit), coef(fit), getVarCov(fit), as.numeric(VarCorr(fit)[, "StdDev"]), anova(fit, type = "marginal"),
      intervals(fit)$fixed, resid(fit), predict(fit, visits[4:7, ]), anova(simpler, fit)[2L, "L.Ratio"]
    )
  }), rel = 1e-3, abs = 1e-4)
})

test_that("lme() takes a form of covariance that is written in its call", {
  expect_same_as_base(apply(responses, 2L, function(y) {
    getVarCov(lme(y ~ x, with_response(y), list(g = pdDiag(~x))))[, ]
  }), rel = 1e-3, abs = 1e-4)
})

test_that("responses are drawn from a fit of lmer() as in R, whether it was made within FUN or outside", {
  outside <- lmer(y ~ x + (x || g), with_response(responses[, 1L]))
  expect_same_as_base(replicate(3L, simplify = FALSE, {
    y <- simulate(outside)[[1L]]
    fit <- lmer(y ~ x + (1 | g), visits)
    list(as.matrix(simulate(fit, 2L)), model.matrix(fit) %*% fixef(fit))
  }), random = TRUE, rel = 1e-5, abs = 1e-5)
})

test_that("data that lmer() objects to end as they do in R", {
  hard <- list(
    collinear = transform(with_response(responses[, 1L]), w = 2 * x),
    lone_rows = with_response(responses[, 1L])[seq(1L, 80L, 5L), ],
    far_apart = transform(with_response(responses[, 1L]), w = 1e5 * w),
    sound = with_response(responses[, 1L])
  )
  expect_same_as_base(lapply(hard, function(d) {
    tryCatch(fixef(lmer(y ~ x + w + (1 | g), d)), error = function(condition) NULL)
  }), rel = 1e-5, replay = TRUE)
})

test_that("other models, and the fits themselves, are refused", {
  refuses <- function(FUN, why) expect_error(gpuApply(responses, 2L, FUN), why, class = "gpuapply_unsupported")
  refuses(function(y) sigma(lmer(y ~ x + (1 | g) + (1 | stage), visits)), "same one variable")
  refuses(function(y) sigma(lmer(y ~ x + (1 | g), visits, control = lmerControl("Nelder_Mead"))), "optimizer")
  refuses(function(y) lmer(y ~ x + (1 | g), visits), "cannot return a whole lmer fit")
  refuses(function(y) typeof(lmer(y ~ x + (1 | g), visits)), "of type S4")
  refuses(function(y) lme(y ~ x, with_response(y), ~ 1 | arm / g)$sigma, "one variable for its groups")
  refuses(function(y) lme(y ~ x, visits, ~ 1 | g)$sigma, "columns of a data frame")
})
