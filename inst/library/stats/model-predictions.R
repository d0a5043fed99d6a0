# Predictions from a fitted model.

.unscaled_covariance <- function(object) {
  if (.is_shared(object)) summary(object)$cov.unscaled else .estimable(object)$unscaled
}

# Variable k for other data. Functions such as poly() must treat them as they did the data of the fit.
.new_variable <- function(formula, k, data, old) {
  maker <- .static(.function_of_variable(formula, k))
  if (maker %in% c("scale", "polym", "ns", "bs")) .lacks("predictions from a term that adapts to the data")
  if (maker != "poly" || is.null(old$recurrence)) return(.variable(formula, k, data))
  poly(.variable(.argument_of_variable(formula, k), 1L, data), degree = ncol(old$values), coefs = old$recurrence)
}

# The model matrix of a fit for other data, whose factors are coded by the fit's levels, and the offset there.
.new_model_frame <- function(frame, data) {
  if (!is.null(frame$selection)) {
    new <- .new_model_frame(frame$selection$from, data)
    return(list(x = new$x[, frame$selection$columns, drop = FALSE], offset = new$offset))
  }
  roles <- .formula_variables(frame$formula)
  if (!all(frame$locals %in% names(data))) .unsupported("`newdata` lacks a variable of the model")
  if (!is.null(frame$renaming)) data <- frame$renaming$columns(data)
  count <- .static(length(roles$labels))
  if (count < 2L && !is.data.frame(data)) .lacks("predictions from a model with no predictor")
  predictors <- lapply(seq_len(count)[-1L], function(k) {
    old <- frame$variables[[k]]
    value <- .new_variable(frame$formula, k, data, old)
    if (old$drops_levels) {
      if (!is.null(attr(value, "contrasts"))) warning("contrasts dropped from a factor")
      codes <- match(value, old$suffixes)
      if (anyNA(codes) || !all(codes %in% old$values)) .lacks("a new or missing level in `newdata`")
      value <- .factor_of(codes, old$suffixes)
    }
    new <- .model_variable(value)
    if (new$is_factor != old$is_factor || ncol(new$values) != ncol(old$values)) stop("variable of another type")
    new
  })
  n <- if (count < 2L) nrow(data) else nrow(predictors[[1L]]$values)
  if (is.data.frame(data) && nrow(data) != n) .unsupported("`newdata` lacks a variable of the model")
  for (variable in predictors) if (nrow(variable$values) != n) stop("variable lengths differ")
  variables <- c(frame$variables[1L], predictors)
  offsets <- c(
    lapply(.static(roles$offsets), function(k) as.vector(variables[[k]]$values)),
    if (isTRUE(frame$has_offset_argument)) list(as.vector(.argument_again(frame, "offset", data)))
  )
  list(x = .model_matrix(frame$formula, variables, n, frame$variables)$x, offset = Reduce(`+`, offsets))
}

.new_model_matrix <- function(frame, data) {
  new <- .new_model_frame(frame, data)
  if (!is.null(new$offset) || !is.null(frame[["offset"]])) .lacks("predictions with an offset")
  new$x
}

# The linear predictor at `newdata`, or else at the fit's own, its variance in units of the dispersion, and a function
# that names its rows.
.predicted <- function(object, newdata) {
  coefficients <- as.vector(object$coefficients)
  if (is.null(newdata) && inherits(object[["na.action"]], "exclude")) .lacks("errors of predictions under na.exclude")
  if (anyNA(coefficients)) .lacks("predictions from a rank-deficient fit")
  frame <- .plain_fit(object)$frame
  if (!is.null(newdata)) frame <- .by_form(frame, function(frame) .new_model_frame(frame, newdata))
  x <- frame$x
  if (nrow(x) == 0L) .left_to_r("`newdata` has no rows")
  labels <- function() as.character(if (is.data.frame(newdata)) attr(newdata, "row.names") else seq_len(nrow(x)))
  list(
    values = as.vector(x %*% coefficients) + (if (is.null(frame$offset)) 0 else frame$offset),
    variances = .later(function() as.vector(rowSums(x %*% .unscaled_covariance(object) * x))),
    by_row = function(values) if (is.null(newdata)) frame$by_row(values) else .with_names(values, .later(labels))
  )
}

# R drops the name of a single error.
.prediction_errors <- function(predicted, scale) {
  errors <- scale * sqrt(predicted$variances)
  if (.usually(length(errors) > 1L)) predicted$by_row(errors) else errors
}

entry(predict.lm, method, probe(numbers, predict(lm(response ~ x), data.frame(x = 1:2), interval = "prediction")))
predict.lm <- function(object, newdata = NULL, se.fit = FALSE, ..., interval = "none", level = 0.95,
                       type = "response") {
  interval <- match.arg(interval, c("none", "confidence", "prediction"))
  if (...length() > 0L || type != "response") .unsupported("predict() takes `se.fit`, `interval` and `level`")
  if (is.null(newdata) && !se.fit && interval == "none") {
    values <- fitted.lm(object)
    return(.with_names(.bare(values), .later(function() names(values))))
  }
  if (is.null(newdata) && interval == "prediction") warning("predictions on current data refer to _future_ responses")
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
  errors <- .prediction_errors(predicted, sigma(object))
  if (is.null(newdata) && is.null(object[["weights"]])) errors <- .bare(errors)
  list(fit = fit, se.fit = errors, df = object$df.residual, residual.scale = sigma(object))
}

entry(predict.glm, method, probe(numbers, predict(curve(x), data.frame(x = 1:2), type = "response")))
predict.glm <- function(object, newdata = NULL, type = c("link", "response", "terms"), se.fit = FALSE,
                        dispersion = NULL, ...) {
  type <- match.arg(type)
  if (...length() > 0L || type == "terms") .unsupported("predict() of a glm takes `type`, `se.fit` and `dispersion`")
  if (is.null(newdata) && !.static(se.fit)) {
    return(.padded(object, if (type == "link") object$linear.predictors else object$fitted.values))
  }
  predicted <- .predicted(object, newdata)
  link <- .glm_link(if (type == "link") "identity" else .static(.kind_of_glm(object)$labels[2L]))
  fit <- predicted$by_row(.now(.link_function(link$mean))(predicted$values))
  if (!.static(se.fit)) return(fit)
  scale <- sqrt(if (is.null(dispersion)) summary(object)$dispersion else dispersion)
  errors <- .prediction_errors(predicted, scale)
  if (type == "response") {
    errors <- predicted$by_row(errors * abs(.now(.link_function(link$slope))(predicted$values)))
  }
  list(fit = fit, se.fit = errors, residual.scale = scale)
}
