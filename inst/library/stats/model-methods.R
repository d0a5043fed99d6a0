# What can be read from a fitted model.

class_entry(c(summary.lm, summary.glm, logLik), pure_methods)

# The functions with no class in their name read a plain list, such as lm.fit() returns.
entry(coef, pure, probe(numbers, coef(line(x)), coef(curve(x))))
coef <- function(object, complete = TRUE, ...) {
  b <- object$coefficients
  if (.static(complete)) b else b[!is.na(b)]
}

coef.lm <- function(object, complete = TRUE, ...) coef(unclass(object), complete)
coef.summary.lm <- function(object, ...) {
  if (...length() > 0L) .lacks("`complete` for the coefficients of a summary")
  unclass(object)$coefficients
}
coef.summary.glm <- function(object, ...) coef.summary.lm(object, ...)

entry(c(residuals, fitted), pure, continuous, example(f(lm(y ~ x))), probe(numbers, f(line(x)), f(curve(x))))
residuals <- function(object, ...) .unpadded(object)$residuals
fitted <- function(object, ...) if (is.null(object[["fitted.values"]])) object$fitted else object$fitted.values

fitted.lm <- function(object, ...) .padded(object, unclass(object)$fitted.values)

entry(df.residual, pure, probe(numbers, df.residual(line(x)), df.residual(curve(x))))
df.residual <- function(object, ...) object$df.residual

df.residual.lm <- function(object, ...) unclass(object)$df.residual

entry(deviance, pure, continuous, probe(numbers, deviance(line(x)), deviance(curve(x))))
deviance <- function(object, ...) object$deviance

.needs_a_model <- function() .unsupported("this takes a fit from lm() or glm()")

entry(nobs, pure, probe(numbers, nobs(line(x)), nobs(curve(x))))
nobs <- function(object, ...) .needs_a_model()

entry(sigma, pure, continuous, probe(numbers, sigma(line(x)), sigma(curve(x))))
sigma <- function(object, ...) .needs_a_model()

entry(vcov, pure, inexact, continuous, probe(numbers, vcov(line(x)), vcov(curve(x))))
vcov <- function(object, ...) .needs_a_model()

entry(confint, inexact, continuous, options(OutDec), probe(numbers, confint(line(x))))
confint <- function(object, ...) .needs_a_model()

entry(logLik, pure, inexact, continuous,
  example(c(logLik(lm(y ~ x)))),
  probe(numbers, logLik(line(x)), logLik(curve(x)))
)
logLik <- function(object, ...) .needs_a_model()

entry(c(AIC, BIC), inexact, continuous, probe(numbers, f(line(x)), f(curve(x))))
AIC <- function(object, ...) .needs_a_model()
BIC <- function(object, ...) .needs_a_model()

entry(predict, inexact, continuous, example(predict(lm(y ~ x), d)), probe(numbers, predict(line(x)), predict(curve(x))))
predict <- function(object, ...) .needs_a_model()

entry(anova, inexact, continuous, example(anova(lm(y ~ x))$Df), probe(numbers, anova(line(x))$`Pr(>F)`))
anova <- function(object, ...) .needs_a_model()

entry(hatvalues, pure, inexact, continuous, probe(numbers, hatvalues(line(x))))
hatvalues <- function(model, ...) .needs_a_model()

entry(coefficients, pure, probe(numbers, coefficients(line(x)), coefficients(curve(x))))
coefficients <- function(object, ...) coef(object, ...)

coefficients.lm <- function(object, ...) coef.lm(object, ...)
coefficients.summary.lm <- function(object, ...) coef.summary.lm(object, ...)
coefficients.summary.glm <- function(object, ...) coef.summary.glm(object, ...)

entry(resid, pure, continuous, example(resid(lm(y ~ x))), probe(numbers, resid(line(x)), resid(curve(x))))
resid <- function(object, ...) residuals(object, ...)

resid.lm <- function(object, ...) residuals.lm(object, ...)
resid.glm <- function(object, ...) residuals.glm(object, ...)

entry(fitted.values, pure,
  example(fitted.values(lm(y ~ x))),
  probe(numbers, fitted.values(line(x)), fitted.values(curve(x)))
)
fitted.values <- function(object, ...) fitted(object)

fitted.values.lm <- function(object, ...) fitted.lm(object)

.lm_weights <- function(object) {
  weights <- unclass(object)[["weights"]]
  if (is.null(weights)) rep(1, length(.plain_fit(object)$response)) else weights
}

entry(residuals.lm, method, probe(numbers, residuals(line(x))))
residuals.lm <- function(object, type = c("working", "response", "deviance", "pearson", "partial"), ...) {
  type <- match.arg(type)
  if (type == "partial") .unsupported("partial residuals are not supported")
  values <- unclass(object)$residuals
  .padded(object, if (type == "working" || type == "response") values else values * sqrt(.lm_weights(object)))
}

.kind_of_glm <- function(object) {
  if (.is_shared(object) || !is.null(attr(object, "gpuapply.plain"))) return(.family_kind(unclass(object)$family))
  outline <- .outline(object)
  list(labels = .static(.part_of_shape(outline$shape, "labels")), theta = outline$theta)
}

.is_dispersion_known <- function(object) {
  inherits(object, "negbin") || .static(.kind_of_glm(object)$labels[1L] %in% c("binomial", "poisson"))
}

.glm_residuals <- function(object, type) {
  plain <- .plain_fit(object)
  family <- .glm_family(.kind_of_glm(object))
  mu <- family$mean(plain$eta)
  excess <- plain$y - mu
  # Reading the deviance leaves a perfect fit to R.
  force(unclass(object)$deviance)
  signed_roots <- function() {
    deviances <- family$deviances(plain$y, mu)
    # The root of a rounding error has half of the digits.
    if (any(plain$weights > 0 & family$is_exact(plain$y, excess))) .left_to_r("a row is fitted exactly")
    (2 * (excess > 0) - 1) * sqrt(pmax(plain$weights * deviances, 0))
  }
  switch(type,
    deviance = if (unclass(object)$df.residual > 0L) signed_roots() else 0 * excess,
    pearson = excess * sqrt(plain$weights / family$variance(mu)),
    working = excess / family$slope(plain$eta),
    response = excess,
    partial = .unsupported("partial residuals are not supported")
  )
}

.like_residuals <- function(object, values) .with_attributes_of(values, unclass(object)$residuals)

.named_glm_residuals <- function(object, type) {
  values <- .glm_residuals(object, type)
  if (type != "deviance") return(.like_residuals(object, values))
  .with_names(values, .later(function() names(unclass(object)$y)))
}

entry(residuals.glm, method, probe(numbers, residuals(curve(x), "pearson")))
residuals.glm <- function(object, type = c("deviance", "pearson", "working", "response", "partial"), ...) {
  type <- match.arg(type)
  .padded(object, .named_glm_residuals(object, type))
}

entry(deviance.lm, method, probe(numbers, deviance(line(x))))
deviance.lm <- function(object, ...) sum(.lm_weights(object) * .plain_fit(object)$residuals^2)

entry(nobs.lm, method, probe(numbers, nobs(line(x))))
nobs.lm <- function(object, ...) {
  plain <- .plain_fit(object)
  if (inherits(object, "rlm")) length(plain$response) else nrow(plain$qr$qr)
}

sigma.lm <- function(object, ...) sqrt(deviance.lm(object) / (nobs.lm(object) - unclass(object)$rank))

entry(sigma.glm, method, probe(numbers, sigma(curve(x)), sigma(glm(response ~ x, quasipoisson))))
sigma.glm <- function(object, ...) {
  if (.static(.has_function("sigma.glm"))) return(sqrt(summary.glm(object)$dispersion))
  sqrt(unclass(object)$deviance / unclass(object)$df.residual)
}

entry(logLik.lm, method, probe(numbers, logLik(line(x))))
logLik.lm <- function(object, REML = FALSE, ...) {
  if (.static(REML)) .unsupported("logLik() does not take `REML`")
  weights <- .lm_weights(object)
  n <- nobs.lm(object)
  value <- (sum(log(weights + (weights == 0))) - n * (log(2 * pi * deviance.lm(object) / n) + 1)) / 2
  attributes(value) <- list(nall = n, nobs = n, df = unclass(object)$rank + 1, class = "logLik")
  value
}

entry(logLik.glm, method, probe(numbers, logLik(curve(x))))
logLik.glm <- function(object, ...) {
  if (...length() > 0L) .unsupported("logLik() of a glm takes no further arguments")
  fit <- unclass(object)
  df <- if (.has_scale_in_likelihood(.kind_of_glm(object))) fit$rank + 1 else fit$rank
  value <- df - fit$aic / 2
  attributes(value) <- list(nobs = length(.plain_fit(object)$y), df = df, class = "logLik")
  value
}

.inverse_of_products <- function(qr) {
  tcrossprod(.back_substitute(qr, .identity_columns(qr$rank, qr$rank), 0)[seq_len(qr$rank), , drop = FALSE])
}

# The coefficients that are not aliased, in pivoted order, with the inverse of crossprod(R).
.estimable <- function(object, qr = .plain_fit(object)$qr) {
  if (qr$rank == 0L) .unsupported("a model of rank 0 has no summary")
  estimates <- unclass(object)$coefficients[qr$pivot[seq_len(qr$rank)]]
  unscaled <- .outlined(.inverse_of_products, list(qr = .double_matrix(qr$qr), rank = qr$rank))
  dimnames(unscaled) <- list(names(estimates), names(estimates))
  list(estimates = estimates, unscaled = unscaled)
}

# With `df` NULL the dispersion is known, and the statistics are normal.
.wald_tests <- function(estimates, unscaled, dispersion, df) {
  errors <- .tabulate(length(estimates), function(i) sqrt(unscaled[i, i] * dispersion))
  ratios <- estimates / errors
  tails <- if (is.null(df)) pnorm(-abs(ratios)) else pt(-abs(ratios), max(df, 1L))
  .grid(length(estimates), 4L, function(i, j) {
    .pick(j <= 2L, .pick(j == 1L, estimates[i], errors[i]), .pick(j == 3L, ratios[i], 2 * tails[i]))
  })
}

.coefficient_table <- function(estimable, dispersion, df) {
  table <- .outlined(.wald_tests, as.vector(estimable$estimates), .double_matrix(estimable$unscaled), dispersion, df)
  tests <- if (is.null(df)) c("z value", "Pr(>|z|)") else c("t value", "Pr(>|t|)")
  dimnames(table) <- list(names(estimable$estimates), c("Estimate", "Std. Error", tests))
  table
}

.na_action_field <- function(fit) {
  if (.static("na.action" %in% names(fit))) list(na.action = .later(function() fit$na.action))
}

entry(summary.lm, method, probe(numbers, summary(line(x))$coefficients, summary(line(x))$adj.r.squared))
summary.lm <- function(object, correlation = FALSE, symbolic.cor = FALSE, ...) {
  if (.static(correlation)) .unsupported("summary() cannot give the correlation of the coefficients")
  fit <- unclass(object)
  plain <- .plain_fit(object)
  weights <- .lm_weights(object)
  fitted <- plain$response - plain$residuals
  unexplained <- deviance.lm(object)
  variance <- unexplained / fit$df.residual
  explained <- function() {
    if (!is.null(fit[["offset"]])) .unsupported("summary() gives no R-squared for a model with an offset")
    sum(weights * (fitted - if (plain$intercept) sum(weights * fitted) / sum(weights) else 0)^2)
  }
  model_df <- fit$rank - plain$intercept
  has_terms <- .usually(.decided(model_df > 0L))
  r_squared <- function() if (has_terms) explained() / (explained() + unexplained) else 0
  adjusted <- function() {
    if (has_terms) 1 - (1 - r_squared()) * ((fit$df.residual + model_df) / fit$df.residual) else 0
  }
  shares <- list(r.squared = .later(r_squared), adj.r.squared = .later(adjusted), fstatistic = .later(function() {
    c(value = explained() / model_df / variance, numdf = model_df, dendf = fit$df.residual)
  }))
  estimable <- .estimable(object)
  front <- c(
    fit[c("call", "terms")],
    if (!is.null(fit[["weights"]])) list(weights = weights),
    list(
      residuals = .later(function() fit$residuals * sqrt(weights)),
      coefficients = .later(function() .coefficient_table(estimable, variance, fit$df.residual)),
      aliased = is.na(fit$coefficients),
      sigma = sqrt(variance),
      df = c(fit$rank, fit$df.residual, length(fit$coefficients))
    )
  )
  back <- c(list(cov.unscaled = estimable$unscaled), .na_action_field(fit))
  .with_class(if (has_terms) .record(c(front, shares, back)) else .record(c(front, shares[2:1], back)), "summary.lm")
}

entry(summary.glm, method, probe(numbers, summary(curve(x))$coefficients))
summary.glm <- function(object, dispersion = NULL, correlation = FALSE, symbolic.cor = FALSE, ...) {
  if (.static(correlation)) .unsupported("summary() cannot give the correlation of the coefficients")
  fit <- unclass(object)
  estimated <- is.null(dispersion) && !.static(.kind_of_glm(object)$labels[1L] %in% c("binomial", "poisson"))
  if (estimated) {
    weights <- .plain_fit(object)$working_weights
    if (fit$df.residual > 0L && any(weights == 0)) warning("observations with zero weight not used for dispersion")
    pearson <- sum(weights * .glm_residuals(object, "working")^2)
    dispersion <- if (fit$df.residual > 0L) pearson / fit$df.residual else NaN
  } else if (is.null(dispersion)) {
    dispersion <- 1
  }
  estimable <- .estimable(object)
  .with_class(c(
    fit[c("call", "terms", "family", "deviance", "aic")], .refused_fields("contrasts"),
    fit[c("df.residual", "null.deviance", "df.null", "iter")],
    .na_action_field(fit),
    list(
      deviance.resid = .later(function() residuals.glm(object)),
      coefficients = .later(function() .coefficient_table(estimable, dispersion, if (estimated) fit$df.residual)),
      aliased = is.na(fit$coefficients),
      dispersion = dispersion,
      df = c(fit$rank, fit$df.residual, length(fit$coefficients)),
      cov.unscaled = estimable$unscaled,
      cov.scaled = dispersion * estimable$unscaled
    )
  ), "summary.glm")
}

# With `complete`, aliased coefficients get rows and columns of NA.
.covariance_matrix <- function(scaled, aliased, complete) {
  if (!.static(complete)) return(scaled)
  place <- cumsum(!aliased)
  full <- .grid(length(aliased), length(aliased), function(i, j) {
    if (aliased[i] || aliased[j]) NA_real_ else scaled[place[i], place[j]]
  })
  dimnames(full) <- list(names(aliased), names(aliased))
  full
}

entry(vcov.lm, method, probe(numbers, vcov(line(x))))
vcov.lm <- function(object, complete = TRUE, ...) {
  summary <- unclass(summary.lm(object, ...))
  .covariance_matrix(summary$sigma^2 * summary$cov.unscaled, summary$aliased, complete)
}

entry(vcov.glm, method, probe(numbers, vcov(curve(x))))
vcov.glm <- function(object, complete = TRUE, ...) {
  summary <- unclass(summary.glm(object, ...))
  .covariance_matrix(summary$cov.scaled, summary$aliased, complete)
}

entry(confint.lm, method, probe(numbers, confint(line(x))))
confint.lm <- function(object, parm, level = 0.95, ...) {
  .wald_intervals(object, parm, level, function(p) qt(p, unclass(object)$df.residual))
}

entry(confint.default, inexact, continuous, options(OutDec),
  probe(numbers, confint.default(line(x)), confint.default(curve(x)))
)
confint.default <- function(object, parm, level = 0.95, ...) .wald_intervals(object, parm, level, qnorm)

.percent_labels <- function(tails) paste(format(100 * .static(tails), trim = TRUE, scientific = FALSE, digits = 3), "%")

.wald_intervals <- function(object, parm, level, quantile) {
  fit <- unclass(object)
  tails <- c(1 - level, 1 + level) / 2
  covariance <- vcov(object)
  quantiles <- quantile(tails)
  limits <- .grid(nrow(covariance), 2L, function(i, j) fit$coefficients[[i]] + sqrt(covariance[i, i]) * quantiles[j])
  dimnames(limits) <- list(names(fit$coefficients), .percent_labels(tails))
  if (missing(parm)) return(limits)
  rows <- match(if (is.character(parm)) parm else names(fit$coefficients)[parm], names(fit$coefficients))
  if (anyNA(rows)) .unsupported("confint() was asked for a coefficient that the model lacks")
  limits[rows, , drop = FALSE]
}

entry(nobs.glm, method, probe(numbers, nobs(curve(x))))
nobs.glm <- function(object, ...) nobs.lm(object)
