# Predictions from a fitted model, and its analysis of variance.

.new_linear_predictor <- function(object, newdata) {
  coefficients <- unclass(object)$coefficients
  if (anyNA(coefficients)) .unsupported("predictions from a rank-deficient fit")
  x <- .new_model_matrix(.plain_fit(object)$frame, newdata)
  labels <- function() as.character(if (is.data.frame(newdata)) attr(newdata, "row.names") else seq_len(nrow(x)))
  .with_names(as.vector(x %*% as.vector(coefficients)), .later(labels))
}

predict.lm <- function(object, newdata = NULL, ..., type = "response") {
  if (...length() > 0L || type != "response") .unsupported("predict() gives only the predicted values")
  if (is.null(newdata)) unclass(object)$fitted.values else .new_linear_predictor(object, newdata)
}

predict.glm <- function(object, newdata = NULL, type = c("link", "response", "terms"), ...) {
  type <- match.arg(type)
  if (...length() > 0L || type == "terms") .unsupported("predict() gives only the predicted values")
  fit <- unclass(object)
  if (is.null(newdata)) return(if (type == "link") fit$linear.predictors else fit$fitted.values)
  eta <- .new_linear_predictor(object, newdata)
  if (type == "link") eta else .shaped_like(.glm_link(unclass(fit$family)$link)$mean(as.vector(eta)), eta)
}

hatvalues.lm <- function(model, ...) {
  plain <- .plain_fit(model)
  if (nrow(plain$qr$qr) != nrow(plain$frame$x)) .unsupported("leverages with weights of zero")
  basis <- .reflect(plain$qr, .identity_columns(nrow(plain$qr$qr), plain$qr$rank), FALSE)
  plain$frame$by_row(pmin(rowSums(basis^2), 1))
}

.anova_table <- function(columns, row_names) {
  table <- .frame_of(columns, row_names)
  attr(table, "heading") <- .refused_field("heading")
  .with_class(table, c("anova", "data.frame"))
}

# Each term's sum of squares, after the terms before it.
.sequential_anova <- function(object) {
  fit <- unclass(object)
  plain <- .plain_fit(object)
  kept <- seq_len(fit$rank)
  terms <- fit$assign[plain$qr$pivot[kept]]
  effects <- .bare(fit$effects)[kept]
  count <- .static(length(plain$frame$term_labels))
  df <- c(tabulate(terms, count), fit$df.residual)
  if (any(df == 0L)) .unsupported("an analysis of variance with an aliased term, or with no residual")
  squares <- c(.tabulate(count, function(k) sum(effects[terms == k]^2)), deviance.lm(object))
  if (squares[count + 1L] < 1e-10 * sum(effects^2)) .unsupported("an analysis of variance of a perfect fit")
  means <- squares / df
  ratios <- c(means[seq_len(count)] / means[count + 1L], NA)
  .anova_table(
    list(
      Df = df, "Sum Sq" = squares, "Mean Sq" = means, "F value" = ratios,
      "Pr(>F)" = pf(ratios, df, fit$df.residual, lower.tail = FALSE)
    ),
    function() c(plain$frame$term_labels, "Residuals")
  )
}

anova.lm <- function(object, other, ...) {
  if (missing(other) && ...length() == 0L) return(.sequential_anova(object))
  if (...length() > 0L || !identical(class(other), "lm")) .unsupported("anova() compares two linear models")
  if (!identical(.plain_fit(object)$response, .plain_fit(other)$response)) .unsupported("models of different responses")
  residual_df <- as.double(c(df.residual(object), df.residual(other)))
  squares <- c(deviance(object), deviance(other))
  df <- -diff(residual_df)
  larger <- which.min(residual_df)
  ratio <- -diff(squares) / df / (squares[larger] / residual_df[larger])
  if (df == 0 || is.na(ratio) || ratio < 0) ratio <- NA_real_
  .anova_table(
    list(
      Res.Df = residual_df, RSS = squares, Df = c(NA, df), "Sum of Sq" = c(NA, -diff(squares)), F = c(NA, ratio),
      "Pr(>F)" = c(NA, pf(ratio, abs(df), residual_df[larger], lower.tail = FALSE))
    ),
    function() c("1", "2")
  )
}

`[.anova` <- function(x, i, j) {
  if (missing(j) || length(j) != 1L) .unsupported("several columns of an analysis of variance")
  .frame_cells(x, i, j, NULL)
}
