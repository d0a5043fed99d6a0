local_quick_builds()

local_usual_seed()
trial <- data.frame(
  x = rnorm(30), dose = runif(30, 1, 3), arm = factor(rep(c("a", "b", "c"), 10)), smoker = rep(c(TRUE, FALSE), 15)
)
responses <- replicate(4, trial$x + rnorm(30), simplify = FALSE)

test_that("lm.fit() and .lm.fit() return all of R's fields", {
  design <- cbind(one = 1, x = trial$x)
  expect_same_as_base(lapply(responses, function(y) {
    list(lm.fit(cbind(design, y^2), y), .lm.fit(design, y), coef(lm.fit(unname(design), cbind(y, z = -y))))
  }))
})

test_that("lm() codes terms as R does", {
  powers <- cbind(trial$dose, trial$dose^2)
  expect_same_as_base(lapply(responses, function(y) {
    list(
      coef(lm(y ~ x * arm + smoker, trial)), coef(lm(y ~ 0 + arm + log(dose):smoker, trial)),
      coef(lm(y ~ powers + offset(x), trial)), coef(lm(x ~ y + I(2 * y), trial)), coef(lm(y ~ 1))
    )
  }))
})

test_that("a linear model's methods agree with R, with missing rows and weights", {
  gappy <- responses
  gappy[[2]][c(3, 7)] <- NA
  x <- trial$x
  w <- c(0, trial$dose[-1])
  read <- function(fit) {
    s <- summary(fit)
    list(
      resid(fit), fitted(fit), deviance(fit), vcov(fit), AIC(fit), BIC(fit), nobs(fit), confint(fit),
      coef(s), s$sigma, s$r.squared, s$adj.r.squared, s$fstatistic
    )
  }
  expect_same_as_base(lapply(gappy, function(y) read(lm(y ~ x + dose, trial))))
  expect_same_as_base(lapply(responses, function(y) read(lm(y ~ x, weights = w))))
})

test_that("a level that an item's rows lack has no coefficient", {
  subsets <- list(1:30, which(trial$arm != "a"), which(trial$arm != "c"))
  expect_same_as_base(lapply(subsets, function(rows) coef(lm(x ~ ., data = trial[rows, ]))))
})

test_that("glm() takes R's steps, so all that is read from it agrees", {
  read <- function(fit) {
    list(
      coef(summary(fit)), fit$iter, deviance(fit), fit$null.deviance, AIC(fit), fitted(fit), residuals(fit, "pearson")
    )
  }
  expect_same_as_base(lapply(responses, function(y) read(glm(y > 0 ~ x + arm, binomial, trial))))
  expect_same_as_base(lapply(responses, function(y) read(glm(round(y^2) ~ x + offset(log(dose)), poisson(), trial))))
  expect_same_as_base(lapply(responses, function(y) {
    list(vcov(glm(y ~ x, data = trial)), coef(glm(cbind(round(y^2), 2) ~ x, binomial("probit"), trial)))
  }))
})

test_that("glm() warns of separation, and fails on a bad response", {
  x <- trial$x
  outcomes <- list(as.double(responses[[1]] > 0), as.double(x > 0))
  expect_same_as_base(sapply(outcomes, function(y) glm(y ~ x, family = "binomial")$converged))
  expect_same_as_base(sapply(responses, function(y) glm(y ~ x, family = "binomial")$converged), raises = TRUE)
})

test_that("what a model cannot honour is refused", {
  refused <- function(f) expect_error(gpuLapply(responses, f), class = "gpuapply_unsupported")
  refused(function(y) lm(y ~ x, trial))
  refused(function(y) coef(lm(y ~ x, trial, na.action = na.pass)))
  refused(function(y) coef(lm(y ~ x, trial, contrasts = list(x = "contr.sum"))))
  refused(function(y) coef(glm(y^2 ~ x, Gamma(power(0.3)), trial)))
})

test_that("`weights`, `offset` and `subset` are found in the data, and then where the formula was written", {
  w <- trial$dose
  fit_with <- function(formula, w) coef(lm(formula, weights = w))
  expect_same_as_base(lapply(responses, function(y) {
    list(coef(lm(y ~ x, trial, weights = dose, offset = x / 2, subset = smoker)), fit_with(y ~ trial$x, rev(w)))
  }))
})

test_that("predictions, leverages and analyses of variance agree with R", {
  new <- data.frame(x = c(0, 1), arm = c("c", "a"))
  expect_same_as_base(lapply(responses, function(y) {
    fit <- lm(y ~ x + arm, trial)
    list(
      predict(fit, new), hatvalues(fit), anova(fit)$`Pr(>F)`, anova(fit)["x", "F value"],
      anova(lm(y ~ x, trial), fit)$F, predict(glm(y > 0 ~ x, binomial, trial), new, type = "response"),
      model.matrix(~ y + I(y^2)), prcomp(cbind(y, trial$x), scale. = TRUE)$sdev
    )
  }))
})

test_that("models give intervals, influence and tables of deviance", {
  local_interpreter()
  new <- data.frame(x = c(0, 1))
  expect_same_as_base(lapply(responses, function(y) {
    fit <- lm(y ~ x, trial)
    null <- glm(y > 0 ~ 1, binomial, trial)
    list(
      predict(fit, new, se.fit = TRUE, interval = "prediction"), rstudent(fit), cooks.distance(fit), model.matrix(fit),
      summary(aov(y ~ arm, trial)), anova(null, glm(y > 0 ~ x, binomial, trial), test = "Chisq")[2, "Pr(>Chi)"]
    )
  }))
  counts <- list(rpois(30, 2), rpois(30, 3))
  expect_same_as_base(lapply(counts, function(k) glm.fit(cbind(1, trial$x), k, family = poisson())$coefficients))
  expect_same_as_base(lapply(counts, function(k) coef(lm(dose ~ factor(k), trial))))
})

test_that("predictions code new data as the fit did, wherever it was made", {
  local_interpreter()
  outside <- lm(dose ~ poly(x, 2) + arm, trial)
  expect_same_as_base(sapply(c(0, 1), function(at) predict(outside, data.frame(x = at, arm = "b"))))
  expect_same_as_base(sapply(1:3, function(p) predict(lm(dose ~ poly(x, p), trial), data.frame(x = 1:4))))
  expect_refused(gpuLapply(responses, function(y) predict(lm(y ~ scale(x), trial), data.frame(x = 1:2))), "adapts")
})

test_that("a fit within a handler keeps its structure, whichever rows are left out", {
  local_interpreter()
  gappy <- list(replace(responses[[1]], 2, NA), responses[[2]], rep(NA_real_, 30))
  expect_same_as_base(sapply(gappy, function(y) {
    fit <- try(lm(y ~ x, trial, na.action = na.omit), silent = TRUE)
    if (inherits(fit, "try-error")) c(NA, NA) else summary(fit)$coef[2, c(1, 4)]
  }))
})

test_that("`subset` picks rows by number, and weighted fits and decompositions are as R's", {
  local_interpreter()
  expect_same_as_base(replicate(2, coef(lm(dose ~ x, trial, subset = sample(30, replace = TRUE)))), random = TRUE)
  expect_same_as_base(lapply(responses, function(y) {
    list(
      lm.wfit(cbind(1, trial$x), y, pmax(trial$dose - 1.5, 0))[1:3], lm(y ~ I(y^2), subset = -2)$qr,
      t.test(y ~ smoker, trial, subset = x > -1)
    )
  }))
})

test_that("residuals keep the other attributes of a response, as R's do", {
  local_interpreter()
  x <- c(1:5, 9)
  responses <- list(scale(c(2, 4, 3, 8, 9, 1)), scale(c(5, 1, 4, 4, 7, 9)))
  parts <- function(fit) list(resid(fit), fitted(fit), resid(fit, "pearson"), rstandard(fit), predict(fit), fit$y)
  expect_same_as_base(lapply(responses, function(y) parts(lm(y ~ x))))
  expect_same_as_base(lapply(responses, function(y) parts(lm(y ~ x, subset = x > 1))))
  expect_same_as_base(lapply(responses, function(y) parts(glm(y ~ x))))
  expect_refused(gpuLapply(1:2, function(i) resid(lm(as.difftime(x^i, units = "days") ~ sqrt(x)))), "with a class")
})

test_that("three fits of one family share their code", {
  x <- rnorm(200)
  z <- rnorm(200)
  outcomes <- matrix(rbinom(2000, 1, 0.5), 200)
  tests <- function(formula) summary(glm(formula, binomial))$coefficients[, 4L]
  size <- function(FUN) sum(nchar(gpuExplain(gpuApply(outcomes, 2, FUN, .device = interpreter()))$source))
  one <- size(function(y) tests(y ~ x))
  expect_lt(size(function(y) c(tests(y ~ x), tests(y ~ z), tests(rev(y) ~ x))), 1.3 * one)
  slope <- function(formula) coef(glm(formula, binomial))[[2L]]
  fit <- function(formula) AIC(glm(formula, binomial))
  expect_lt(size(function(y) c(fit(y ~ x), fit(y ~ 1), fit(y ~ x * z))), 1.3 * size(function(y) fit(y ~ x)))
  one <- size(function(y) slope(y ~ x))
  expect_lt(size(function(y) c(slope(y ~ x), slope(y ~ z), slope(y ~ x + z))), 1.3 * one)
})
