local_quick_builds()

data_sets <- as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))

# Each data set is small enough for some to be hard. `draw` takes the predictor and the set's number.
drawn_sets <- function(draw) {
  set.seed(17)
  lapply(seq_len(data_sets), function(k) {
    x <- runif(if (k %% 4L == 0L) 12L else 40L)
    list(x = x, y = as.double(draw(x, k)))
  })
}

# The value, or a code for the first condition.
outcome_of <- function(code) tryCatch(code, warning = function(condition) -1, error = function(condition) -2)

local_usual_seed()
trial <- data.frame(x = runif(40), z = rnorm(40), arm = gl(4, 10, labels = letters[1:4]), time = runif(40, 1, 2))
counts <- replicate(2, rnbinom(40, mu = exp(2 + trial$x), size = 3), simplify = FALSE)
new <- data.frame(x = c(0.2, 0.7), arm = c("b", "d"), time = 1:2)

test_that("glm() halves its steps, warns and fails as R does where a link leaves the family's range", {
  sizes <- drawn_sets(function(x, k) rgamma(length(x), 1 + k %% 5L) * (0.1 + x))
  expect_same_as_base(sapply(sizes, function(d) outcome_of(deviance(glm(y ~ x, Gamma, d)))))
  risks <- drawn_sets(function(x, k) rbinom(length(x), 1L, 0.2 + 0.6 * x))
  expect_same_as_base(sapply(risks, function(d) {
    fit <- suppressWarnings(glm(y ~ x, binomial("log"), d, start = c(-1, 0)))
    c(coef(fit), fit$iter, fit$converged, fit$boundary, AIC(fit))
  }), replay = TRUE, rel = 1e-6)
})

test_that("the other families give R's tables, tests and predictions", {
  expect_same_as_base(lapply(counts, function(y) {
    fit <- glm(y ~ x + arm + offset(log(time)), quasi(link = log, variance = mu), trial)
    list(anova(fit, test = "F"), drop1(fit, test = "LRT"), predict(fit, new, "response", TRUE))
  }))
})

test_that("a family whose functions were changed is refused", {
  family <- poisson()
  family$variance <- function(mu) mu^1.5
  expect_refused(gpuLapply(counts, function(y) coef(glm(y ~ x, family, trial))), "unchanged")
})

test_that("glm.nb() agrees with MASS, and warns where theta has no bound", {
  skip_if_not_installed("MASS")
  sets <- drawn_sets(function(x, k) rnbinom(length(x), mu = (1 + k %% 7L) * exp(x), size = c(0.5, 2, 20)[1L + k %% 3L]))
  expect_same_as_base(lapply(sets, function(d) {
    outcome_of({
      fit <- MASS::glm.nb(y ~ x, d)
      c(coef(summary(fit)), fit$theta, fit$SE.theta, AIC(fit))
    })
  }), replay = TRUE, rel = 1e-5)
  expect_same_as_base(sapply(1:2, function(theta) AIC(glm(counts[[theta]] ~ x, MASS::negative.binomial(theta), trial))))
})

test_that("rlm() takes MASS's steps with each psi", {
  skip_if_not_installed("MASS")
  sets <- drawn_sets(function(x, k) round(x + rt(length(x), 1 + k %% 3L), if (k %% 5L == 0L) 0L else 6L))
  read <- function(fit) c(coef(summary(fit)), fit$s, fit$w, length(fit$conv))
  expect_same_as_base(lapply(sets, function(d) outcome_of(read(MASS::rlm(y ~ x, d)))), replay = TRUE, rel = 1e-7)
  expect_same_as_base(sapply(counts, function(y) {
    c(
      MASS::rlm(cbind(1, trial$x), y, psi = MASS::psi.bisquare, c = 4, maxit = 99)$s,
      MASS::rlm(y ~ x, trial, weights = time, psi = "psi.hampel", scale.est = "Huber", maxit = 99)$s
    )
  }), rel = 1e-7)
})

test_that("a dot in a formula goes with weights and subsets, and is no error to catch", {
  skip_if_not_installed("MASS")
  expect_same_as_base(rel = 1e-7, sapply(1:2, function(i) {
    d <- stackloss[-i, ]
    tryCatch(
      c(MASS::rlm(stack.loss ~ ., d, maxit = 99)$s, sigma(lm(stack.loss ~ ., d, Air.Flow > 50, Acid.Conc.))),
      error = function(condition) c(NA, NA)
    )
  }))
})

test_that("sandwich covariances and lmtest's tests agree with the packages", {
  skip_if_not_installed("sandwich")
  skip_if_not_installed("lmtest")
  expect_same_as_base(lapply(counts, function(y) {
    fit <- lm(y ~ x, trial, weights = time)
    list(
      lapply(c("const", "HC1", "HC3", "HC4", "HC5"), function(type) sandwich::vcovHC(fit, type)),
      sandwich::vcovCL(fit, trial$arm), lmtest::coeftest(fit, sandwich::NeweyWest)
    )
  }))
  expect_same_as_base(lapply(counts, function(y) {
    fit <- lm(y ~ x + z, trial)
    less <- lm(y ~ x, trial)
    list(
      lmtest::bptest(fit), lmtest::lrtest(less, fit), lmtest::waldtest(fit, less, vcov = sandwich::sandwich)$F,
      lmtest::coefci(less, vcov. = sandwich::sandwich), lmtest::dwtest(fit, exact = FALSE)
    )
  }))
})

test_that("a table of coeftest() makes no data frame, as in R", {
  skip_if_not_installed("lmtest")
  expect_same_as_base(or_refuse = TRUE, lapply(counts, function(y) as.data.frame(lmtest::coeftest(lm(y ~ x, trial)))))
})

test_that("responses are drawn from a linear fit as in R, whether it was made within FUN or outside", {
  outside <- lm(z ~ x, trial[-3L, ])
  expect_same_as_base(random = TRUE, replicate(2L, simplify = FALSE, {
    y <- simulate(outside)$sim_1
    as.matrix(simulate(lm(y ~ x, trial[-3L, ]), 2L))
  }))
})

test_that("studies of differing sizes, with missing values and a column of strings, are fitted", {
  skip_if_not_installed("MASS")
  studies <- lapply(c(30, 40), function(n) {
    data.frame(x = c(NA, trial$x[2:n]), sex = c("F", "M"), k = counts[[1]][1:n], misses = counts[[2]][1:n])
  })
  expect_same_as_base(lapply(studies, function(d) coef(summary(glm(cbind(k, misses) ~ x + sex, binomial, d)))))
  expect_same_as_base(sapply(studies, function(d) MASS::glm.nb(k ~ x + sex, d)$theta), rel = 1e-6)
})
