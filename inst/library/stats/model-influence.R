# The influence of a fit's rows, after Belsley, Kuh and Welsch (1980) and, for a glm, Williams (1987).

.leverages <- function(model) {
  plain <- .plain_fit(model)
  if (nrow(plain$qr$qr) != length(plain[[if (inherits(model, "glm")) "y" else "response"]])) {
    .lacks("leverages with weights of zero")
  }
  basis <- .reflect(plain$qr, .identity_columns(nrow(plain$qr$qr), plain$qr$rank), FALSE)
  pmin(rowSums(basis^2), 1)
}

.by_fitted_row <- function(model, values, filler = NA) {
  .padded(model, .with_names(values, .later(function() names(unclass(model)$fitted.values))), filler)
}

# R picks the rows that have some weight, which leaves only their names.
.by_residual <- function(model, values) {
  is_weighted <- inherits(model, "glm") || !is.null(unclass(model)[["weights"]])
  if (is_weighted) .by_fitted_row(model, values) else .padded(model, .like_residuals(model, values))
}

entry(hatvalues.lm, method, probe(numbers, hatvalues(line(x))))
hatvalues.lm <- function(model, ...) .by_fitted_row(model, .leverages(model), 0)

entry(c(rstandard, rstudent, cooks.distance), inexact, continuous, probe(numbers, f(line(x))))
rstandard <- function(model, ...) .needs_a_model()
rstudent <- function(model, ...) .needs_a_model()
cooks.distance <- function(model, ...) .needs_a_model()

# The leverages, the Pearson residuals and the scale, from which each measure is made.
.influence_parts <- function(model, further_arguments) {
  if (further_arguments > 0L || inherits(model, "rlm")) .lacks("this measure of influence")
  leverages <- .leverages(model)
  if (any(leverages > 1 - 1e-10)) .lacks("a row that its own coefficient fits")
  is_glm <- inherits(model, "glm")
  weighted <- function() .plain_fit(model)$residuals * sqrt(.lm_weights(model))
  list(
    leverages = leverages, residuals = if (is_glm) .glm_residuals(model, "pearson") else weighted(),
    scale = if (is_glm) sqrt(summary(model)$dispersion) else sigma.lm(model)
  )
}

.standardised <- function(parts, residuals = parts$residuals) residuals / (parts$scale * sqrt(1 - parts$leverages))

entry(rstandard.lm, method, probe(numbers, rstandard(line(x))))
rstandard.lm <- function(model, ...) .by_residual(model, .standardised(.influence_parts(model, ...length())))

entry(rstandard.glm, method, probe(numbers, rstandard(curve(x))))
rstandard.glm <- function(model, ..., type = .static(.usual_standardised_type())) {
  type <- match.arg(type, c("deviance", "pearson"))
  .by_fitted_row(model, .standardised(.influence_parts(model, ...length()), .glm_residuals(model, type)))
}

entry(rstudent.lm, method, probe(numbers, rstudent(line(x))))
rstudent.lm <- function(model, ...) {
  standardised <- .standardised(.influence_parts(model, ...length()))
  if (model$df.residual < 2L) .lacks("a model with no residual to spare")
  .by_residual(model, standardised * sqrt((model$df.residual - 1) / (model$df.residual - standardised^2)))
}

entry(cooks.distance.lm, method, probe(numbers, cooks.distance(line(x))))
cooks.distance.lm <- function(model, ...) {
  parts <- .influence_parts(model, ...length())
  .by_residual(model, .standardised(parts)^2 * parts$leverages / (1 - parts$leverages) / model$rank)
}

entry(cooks.distance.glm, method, probe(numbers, cooks.distance(curve(x))))
cooks.distance.glm <- function(model, ...) cooks.distance.lm(model, ...)
