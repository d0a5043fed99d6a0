set.seed(1)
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
  skip_without_device()
  refused <- function(f) expect_error(gpuLapply(responses, f), class = "gpuapply_unsupported")
  refused(function(y) lm(y ~ x, trial))
  refused(function(y) coef(lm(y ~ x, trial, na.action = na.exclude)))
  refused(function(y) coef(lm(y ~ ordered(arm), trial)))
  refused(function(y) coef(glm(y^2 ~ x, Gamma, trial)))
})
