# Tests of a linear model's errors and of its form.

class_entry(bgtest, pure_methods, of_package)

# The model matrix `x`, the `response` and the `residuals` of a plain fit, or of a formula.
.diagnosed_model <- function(model, data, has_other_arguments) {
  fit <- if (inherits(model, "formula")) lm(model, data) else model
  if (!identical(class(fit), "lm")) .unsupported("this test takes a formula or a fit from lm()")
  plain <- .plain_fit(fit)
  if (has_other_arguments || !is.null(plain$frame$weights) || !is.null(plain$frame$offset)) {
    .unsupported("this test takes no weights, offset, order of rows or covariance")
  }
  x <- plain$frame$x
  if (plain$qr$rank < ncol(x) || nrow(x) <= ncol(x)) .left_to_r("a model to be tested is singular or saturated")
  list(x = x, response = plain$response, residuals = plain$residuals, fit = fit)
}

# The sum of squares of `y` that the columns of `x` explain, and the rest.
.split_squares <- function(x, y) {
  fit <- .least_squares(x, y, 1e-7)
  if (fit$qr$rank < ncol(x) || nrow(x) <= ncol(x)) .left_to_r("an auxiliary regression is singular or saturated")
  c(sum(fit$effects[seq_len(ncol(x))]^2), sum(fit$effects[-seq_len(ncol(x))]^2))
}

.f_test_fields <- function(name, squares, df) {
  statistic <- squares[1L] / df[1L] / (squares[2L] / df[2L])
  list(
    statistic = .with_names(statistic, name), parameter = c(df1 = df[[1L]], df2 = df[[2L]]),
    p.value = pf(statistic, df[1L], df[2L], lower.tail = FALSE)
  )
}

.diagnostic_test <- function(fields, method, code) {
  c(fields[1:2], list(method = method), fields[3L], list(data.name = .later_text(code)))
}

# Breusch and Pagan (1979), and Koenker (1981): the squared residuals are regressed on the predictors.
entry(`lmtest::bptest`, inexact, continuous, options(na.action, contrasts),
  probe(numbers, figures(f(line(x))), figures(f(response ~ x, studentize = FALSE)))
)
`lmtest::bptest` <- function(formula, varformula = NULL, studentize = TRUE, data = NULL, weights = NULL) {
  model <- .diagnosed_model(formula, data, !is.null(weights))
  z <- if (is.null(varformula)) model$x else .double_matrix(model.matrix(varformula, data))
  if (ncol(z) < 2L || nrow(z) != nrow(model$x)) .left_to_r("the predictors of the variance do not suit")
  squares <- model$residuals^2
  centred <- squares - mean(squares)
  statistic <- .split_squares(z, centred)[1L] / (if (studentize) mean(centred^2) else 2 * mean(squares)^2)
  fields <- list(
    statistic = c(BP = statistic), parameter = c(df = ncol(z) - 1),
    p.value = c(BP = pchisq(statistic, ncol(z) - 1, lower.tail = FALSE))
  )
  method <- if (studentize) "studentized Breusch-Pagan test" else "Breusch-Pagan test"
  .with_class(.diagnostic_test(fields, method, .code_of(formula)), "htest")
}

# Breusch (1978) and Godfrey (1978): the residuals are regressed on the predictors and on their own past.
entry(`lmtest::bgtest`, inexact, continuous, options(na.action, contrasts),
  probe(numbers, figures(f(line(x), 2)), figures(f(line(x), type = "F")))
)
`lmtest::bgtest` <- function(formula, order = 1, order.by = NULL, type = c("Chisq", "F"), data = NULL, fill = 0) {
  model <- .diagnosed_model(formula, data, !is.null(order.by) || !identical(fill, 0))
  order <- .static(as.integer(order))
  n <- nrow(model$x)
  if (order < 1L || order >= n) .left_to_r("a lag is beyond the series")
  past <- .grid(n, order, function(i, k) .pick(i > k, model$residuals[max(i - k, 1L)], 0))
  squares <- .split_squares(cbind(model$x, past, deparse.level = 0L), model$residuals)
  statistic <- n * squares[1L] / sum(squares)
  fields <- if (.static(match.arg(type)) == "F") {
    .f_test_fields("LM test", squares, c(order, n - ncol(model$x) - order))
  } else {
    list(
      statistic = c("LM test" = statistic), parameter = c(df = order),
      p.value = pchisq(statistic, order, lower.tail = FALSE)
    )
  }
  method <- paste("Breusch-Godfrey test for serial correlation of order up to", order)
  test <- c(.diagnostic_test(fields, method, .code_of(formula)), .refused_fields(c("coefficients", "vcov")))
  .with_class(test, c("bgtest", "htest"))
}

# Ramsey (1969): powers of the fitted values join the predictors.
entry(`lmtest::resettest`, inexact, continuous, options(na.action, contrasts), probe(numbers, figures(f(line(x)))))
`lmtest::resettest` <- function(formula, power = 2:3, type = "fitted", data = NULL, ...) {
  if (!identical(type, "fitted")) .unsupported("resettest() takes powers only of the fitted values")
  model <- .diagnosed_model(formula, data, ...length() > 0L)
  fitted <- model$response - model$residuals
  powers <- .grid(length(fitted), length(power), function(i, k) fitted[i]^power[k])
  squares <- .split_squares(cbind(model$x, powers, deparse.level = 0L), model$residuals)
  fields <- .f_test_fields("RESET", squares, c(length(power), length(fitted) - ncol(model$x) - length(power)))
  .with_class(.diagnostic_test(fields, "RESET test", .code_of(formula)), "htest")
}

# The normal deviate of Durbin and Watson's statistic, from its mean and variance under the null (1950, 1971).
.durbin_watson_deviate <- function(statistic, model) {
  n <- nrow(model$x)
  df <- n - ncol(model$x)
  steps <- diff(.reflect(.plain_fit(model$fit)$qr, .identity_columns(n, ncol(model$x)), FALSE))
  bends <- diff(rbind(0, steps, 0, deparse.level = 0L))
  first <- 2 * (n - 1) - sum(steps^2)
  second <- 2 * (3 * n - 4) - 2 * sum(bends^2) + sum(crossprod(steps)^2)
  (statistic - first / df) / sqrt(2 * (second - first^2 / df) / (df * (df + 2)))
}

entry(`lmtest::dwtest`, inexact, continuous, options(na.action, contrasts),
  probe(numbers, figures(f(line(x), exact = FALSE)))
)
`lmtest::dwtest` <- function(formula, order.by = NULL, alternative = c("greater", "two.sided", "less"),
                             iterations = 15, exact = NULL, tol = 1e-10, data = NULL) {
  model <- .diagnosed_model(formula, data, !is.null(order.by))
  alternative <- match.arg(alternative)
  statistic <- sum(diff(model$residuals)^2) / sum(model$residuals^2)
  p_value <- function() {
    if (if (is.null(exact)) nrow(model$x) < 100L else exact) .lacks("the exact p-value of dwtest()")
    .symmetric_p_value(-.durbin_watson_deviate(statistic, model), pnorm, alternative)
  }
  if (nrow(model$x) < max(5L, ncol(model$x))) .left_to_r("there are too few rows for dwtest()")
  relation <- switch(alternative, greater = "greater than", two.sided = "not", less = "less than")
  .with_class(list(
    statistic = c(DW = statistic), method = "Durbin-Watson test",
    alternative = paste("true autocorrelation is", relation, "0"), p.value = .later(p_value),
    data.name = .later_text(.code_of(formula))
  ), "htest")
}
