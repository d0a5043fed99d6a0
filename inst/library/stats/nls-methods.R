# What can be read from a nonlinear fit.

entry(coef.nls, method, probe(numbers, signif(coef(power_law(x)), 3)))
coef.nls <- function(object, ...) .plain_fit(object)$coefficients

coefficients.nls <- function(object, ...) coef.nls(object)
coef.summary.nls <- function(object, ...) unclass(object)$coefficients
coefficients.summary.nls <- function(object, ...) unclass(object)$coefficients

entry(deviance.nls, method, probe(numbers, signif(deviance(power_law(x)), 6)))
deviance.nls <- function(object, ...) .plain_fit(object)$squares

entry(nobs.nls, method, probe(numbers, nobs(power_law(x))))
nobs.nls <- function(object, ...) {
  weights <- unclass(object)[["weights"]]
  if (is.null(weights)) length(.plain_fit(object)$response) else sum(weights != 0)
}

entry(df.residual.nls, method, probe(numbers, df.residual(power_law(x))))
df.residual.nls <- function(object, ...) nobs.nls(object) - length(coef.nls(object))

sigma.nls <- function(object, ...) sqrt(deviance.nls(object) / df.residual.nls(object))

entry(fitted.nls, method, probe(numbers, signif(fitted(power_law(x)), 3)))
fitted.nls <- function(object, ...) structure(.plain_fit(object)$fitted, label = "Fitted values")

fitted.values.nls <- function(object, ...) fitted.nls(object)

.weighted_nls_residuals <- function(object) {
  weights <- unclass(object)[["weights"]]
  residuals <- .plain_fit(object)$response - .plain_fit(object)$fitted
  if (is.null(weights)) residuals else sqrt(as.vector(weights)) * residuals
}

entry(residuals.nls, method, probe(numbers, round(residuals(power_law(x)), 2)))
residuals.nls <- function(object, type = c("response", "pearson"), ...) {
  if (match.arg(type) == "pearson") {
    return(structure(.weighted_nls_residuals(object) / sigma.nls(object), label = "Standardized residuals"))
  }
  structure(.plain_fit(object)$response - .plain_fit(object)$fitted, label = "Residuals")
}

resid.nls <- function(object, ...) residuals.nls(object, ...)

entry(predict.nls, method, probe(numbers, signif(predict(power_law(x), list(x = 2)), 3)))
predict.nls <- function(object, newdata, ...) {
  if (missing(newdata)) return(.plain_fit(object)$fitted)
  if (!is.list(newdata)) .unsupported("`newdata` must be a list or a data frame")
  scope <- if (.is_shared(object)) .one_by_one(.scope_of_nls(object)) else .plain_fit(object)$scope
  .variable(.formula_side(formula(object), "right"), 1L, c(as.list(newdata), scope))
}

entry(formula.nls, method, probe(numbers, all.vars(formula(power_law(x)))))
formula.nls <- function(x, ...) .plain_fit(x)$formula

entry(weights.nls, method, probe(numbers, weights(nls(response ~ a * x, start = c(a = 1), weights = x))))
weights.nls <- function(object, ...) unclass(object)[["weights"]]

entry(vcov.nls, method, probe(numbers, signif(vcov(power_law(x)), 3)))
vcov.nls <- function(object, ...) .plain_fit(object)$unscaled * sigma.nls(object)^2

entry(summary.nls, method, probe(numbers, signif(summary(power_law(x))$coefficients, 3)))
summary.nls <- function(object, correlation = FALSE, symbolic.cor = FALSE, ...) {
  plain <- .plain_fit(object)
  fit <- unclass(object)
  df <- df.residual.nls(object)
  table <- function() {
    .coefficient_table(list(estimates = plain$coefficients, unscaled = plain$unscaled), plain$squares / df, df)
  }
  .with_class(c(
    .refused_fields("formula"),
    list(
      residuals = .later(function() .weighted_nls_residuals(object)), sigma = sigma.nls(object),
      df = c(length(plain$coefficients), df), cov.unscaled = plain$unscaled, call = .refused_field("call"),
      convInfo = fit$convInfo, control = fit$control, na.action = .later(function() fit[["na.action"]]),
      coefficients = .later(table), parameters = .later(table)
    ),
    if (.static(correlation)) list(correlation = cov2cor(plain$unscaled), symbolic.cor = symbolic.cor)
  ), "summary.nls")
}

entry(logLik.nls, method, probe(numbers, signif(logLik(power_law(x)), 6)))
logLik.nls <- function(object, REML = FALSE, ...) {
  if (REML) stop("cannot calculate REML log-likelihood for \"nls\" objects")
  weights <- unclass(object)[["weights"]]
  n <- nobs.nls(object)
  value <- (sum(log(weights + (weights == 0))) - n * (log(2 * pi * deviance.nls(object) / n) + 1)) / 2
  attributes(value) <- list(df = length(coef.nls(object)) + 1L, nall = n, nobs = n, class = "logLik")
  value
}

AIC.nls <- function(object, ..., k = 2) {
  .information_criterion(list(object, ...), "AIC", function(n) k, .code_of(object, ...))
}
BIC.nls <- function(object, ...) .information_criterion(list(object, ...), "BIC", log, .code_of(object, ...))

entry(anova.nls, method, probe(numbers, signif(anova(nls(response ~ a * x, start = c(a = 1)), power_law(x))$Df, 3)))
anova.nls <- function(object, ...) {
  fits <- list(object, ...)
  if (length(fits) < 2L) stop("anova is only defined for sequences of \"nls\" objects")
  for (fit in fits) {
    if (!inherits(fit, "nls")) .unsupported("anova() compares nonlinear fits with each other")
    if (!identical(.plain_fit(fit)$response, .plain_fit(object)$response)) .lacks("models of different responses")
  }
  residual_df <- unlist(lapply(fits, df.residual.nls))
  squares <- unlist(lapply(fits, deviance.nls))
  df <- -diff(residual_df)
  larger <- seq_along(df) + (df > 0L)
  ratios <- ifelse(df == 0L, NA_real_, -diff(squares) / df / (squares[larger] / residual_df[larger]))
  .anova_table(
    list(
      Res.Df = residual_df, "Res.Sum Sq" = squares, Df = c(NA, df), "Sum Sq" = c(NA, -diff(squares)),
      "F value" = c(NA, ratios), "Pr(>F)" = c(NA, pf(ratios, abs(df), residual_df[larger], lower.tail = FALSE))
    ),
    as.character(seq_along(fits))
  )
}

# For a fit that has its coefficients elsewhere than in a field of that name.
.normal_intervals <- function(object, parm, level) {
  object[["coefficients"]] <- coef(object)
  .wald_intervals(object, parm, level, qnorm)
}

confint.default.nls <- function(object, parm, level = 0.95, ...) .normal_intervals(object, parm, level)

update.nls <- function(object, formula., ..., evaluate = TRUE) {
  if (!missing(formula.)) .lacks("an update of the formula of a nonlinear model")
  call <- if (.is_shared(object)) unclass(object)$call else .plain_fit(object)$call
  .fit_again(list(call = call), NULL, substitute(list(...)), evaluate, parent.frame())
}
