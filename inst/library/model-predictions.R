# Predictions from a fitted model, and the influence of its rows.

# What predictions need of a fit that was made by the item, or outside FUN by R.
.fitted_frame <- function(object) {
  if (!.is_shared(object)) return(.plain_fit(object)$frame)
  given <- .frame_of_fit(object)
  if (is.null(given)) .lacks("predictions from this model, which was fitted outside FUN")
  list(formula = given$formula, variables = lapply(given$variables, .model_variable))
}

.unscaled_covariance <- function(object) {
  if (.is_shared(object)) summary(object)$cov.unscaled else .estimable(object)$unscaled
}

# The linear predictor at `newdata`, its variance in units of the dispersion, and a function that names its rows.
.predicted <- function(object, newdata) {
  coefficients <- as.vector(object$coefficients)
  if (anyNA(coefficients)) .lacks("predictions from a rank-deficient fit")
  x <- .new_model_matrix(.fitted_frame(object), newdata)
  labels <- function() as.character(if (is.data.frame(newdata)) attr(newdata, "row.names") else seq_len(nrow(x)))
  list(
    values = as.vector(x %*% coefficients),
    variances = .later(function() as.vector(rowSums(x %*% .unscaled_covariance(object) * x))),
    by_row = function(values) .with_names(values, .later(labels))
  )
}

predict.lm <- function(object, newdata = NULL, se.fit = FALSE, ..., interval = "none", level = 0.95,
                       type = "response") {
  interval <- match.arg(interval, c("none", "confidence", "prediction"))
  if (...length() > 0L || type != "response") .unsupported("predict() takes `se.fit`, `interval` and `level`")
  if (is.null(newdata)) {
    if (se.fit || interval != "none") .unsupported("errors and intervals need `newdata`")
    return(object$fitted.values)
  }
  predicted <- .predicted(object, newdata)
  fit <- predicted$by_row(predicted$values)
  if (interval != "none") {
    if (interval == "prediction" && !is.null(object[["weights"]])) .lacks("a prediction interval with weights")
    variances <- predicted$variances + (interval == "prediction")
    reach <- qt((1 + level) / 2, object$df.residual) * sigma(object) * sqrt(variances)
    limits <- c(predicted$values, predicted$values - reach, predicted$values + reach)
    fit <- .with_dim(limits, c(length(reach), 3L), list(.held_names(fit), c("fit", "lwr", "upr")))
  }
  if (!.static(se.fit)) return(fit)
  errors <- sigma(object) * sqrt(predicted$variances)
  # R drops the name of a single error.
  if (.usually(length(errors) > 1L)) errors <- predicted$by_row(errors)
  list(fit = fit, se.fit = errors, df = object$df.residual, residual.scale = sigma(object))
}

predict.glm <- function(object, newdata = NULL, type = c("link", "response", "terms"), ...) {
  type <- match.arg(type)
  if (...length() > 0L || type == "terms") .unsupported("predict() gives only the predicted values of a glm")
  if (is.null(newdata)) return(if (type == "link") object$linear.predictors else object$fitted.values)
  predicted <- .predicted(object, newdata)
  link <- if (type == "link") "identity" else .static(object$family$link)
  predicted$by_row(.glm_link(link)$mean(predicted$values))
}

hatvalues.lm <- function(model, ...) {
  plain <- .plain_fit(model)
  if (nrow(plain$qr$qr) != nrow(plain$frame$x)) .lacks("leverages with weights of zero")
  basis <- .reflect(plain$qr, .identity_columns(nrow(plain$qr$qr), plain$qr$rank), FALSE)
  plain$frame$by_row(pmin(rowSums(basis^2), 1))
}

rstandard <- function(model, ...) .needs_a_model()
rstudent <- function(model, ...) .needs_a_model()
cooks.distance <- function(model, ...) .needs_a_model()

rstandard.lm <- function(model, ...) {
  if (...length() > 0L) .lacks("further arguments to a measure of influence")
  leverages <- .bare(hatvalues.lm(model))
  if (any(leverages > 1 - 1e-10)) .lacks("a row that its own coefficient fits")
  residuals.lm(model, "pearson") / (sigma.lm(model) * sqrt(1 - leverages))
}

rstudent.lm <- function(model, ...) {
  standardised <- rstandard.lm(model, ...)
  if (model$df.residual < 2L) .lacks("a model with no residual to spare")
  standardised * sqrt((model$df.residual - 1) / (model$df.residual - standardised^2))
}

cooks.distance.lm <- function(model, ...) {
  leverages <- .bare(hatvalues.lm(model))
  rstandard.lm(model, ...)^2 * leverages / (1 - leverages) / model$rank
}
