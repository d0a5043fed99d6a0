# A result's names are R's for each item, also where the device cannot make a field or only some items have it.

local_usual_seed()
trial <- data.frame(x = rnorm(20), arm = gl(2, 10), w = runif(20), smoker = rnorm(20) > 0)
responses <- replicate(3, rnorm(20), simplify = FALSE)
responses[[2]][3] <- NA

expect_fields_as_base <- function(results) {
  local_interpreter()
  for (result in results) {
    call <- bquote(lapply(responses, function(y) {
      result <- .(result)
      count <- 0L
      for (name in names(result)) count <- count + nchar(name)
      list(names(result), length(result), names(attributes(result)), count)
    }))
    expect_agreement(call, parent.frame(), corpus_case(), deparse1(result))
  }
}

test_that("fits and their summaries have R's fields", {
  fits <- expression(
    lm(y ~ x, trial), lm(y ~ 1), lm(y ~ arm, trial, weights = w, offset = w), lm(y ~ x, trial, model = FALSE),
    lm(y ~ x, trial, subset = 5:20), lm(y ~ x, trial, subset = 1:15), lm(y ~ x, trial, subset = smoker),
    lm(trial$x ~ I(0 * y + is.na(y[3]) * trial$w)), glm(y ~ 1), glm(y > 0 ~ arm, binomial, trial)
  )
  expect_fields_as_base(c(fits, lapply(fits, function(fit) call("summary", fit))))
  expect_fields_as_base(expression(
    aov(y ~ arm, trial), glm(y ~ x, data = trial)$family, glm(y > 0 ~ x, quasibinomial, trial)$family,
    glm(round(y^2) ~ x, poisson, trial)$family, lm.fit(cbind(1, trial$x[-3]), y[-3]), glm.fit(cbind(trial$x[-3]), y[-3])
  ))
})

test_that("tests have R's fields", {
  expect_fields_as_base(expression(
    t.test(y ~ arm, trial), var.test(y, trial$x), wilcox.test(y), cor.test(y[1:4], trial$x[1:4]),
    cor.test(y, trial$x, method = "kendall"), kruskal.test(y, trial$arm), oneway.test(y ~ arm, trial),
    prop.test(c(sum(y[-3] > 0), 9), c(20, 20)), fisher.test(y > 0, trial$arm, conf.int = FALSE)
  ))
})

test_that("a field that only some items have is read as in R", {
  local_interpreter()
  expect_same_as_base(lapply(responses, function(y) {
    fit <- lm(y ~ x, trial)
    list(fit$na.action, summary(fit)$na.action, coef(fit), cor.test(y[1:4], trial$x[1:4]))
  }))
})
