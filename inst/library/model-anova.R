# Analyses of variance and of deviance.

.anova_table <- function(columns, row_names, has_heading = TRUE) {
  table <- .frame_of(columns, row_names)
  if (has_heading) attr(table, "heading") <- .refused_field("heading")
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
  if (any(df == 0L)) .lacks("an analysis of variance with an aliased term, or with no residual")
  squares <- c(.tabulate(count, function(k) sum(effects[terms == k]^2)), deviance.lm(object))
  if (squares[count + 1L] < 1e-10 * sum(effects^2)) .lacks("an analysis of variance of a perfect fit")
  means <- squares / df
  ratios <- c(means[seq_len(count)] / means[count + 1L], NA)
  list(
    Df = df, "Sum Sq" = squares, "Mean Sq" = means, "F value" = ratios,
    "Pr(>F)" = pf(ratios, df, fit$df.residual, lower.tail = FALSE)
  )
}

.anova_rows <- function(object) c(.plain_fit(object)$frame$term_labels, "Residuals")

anova.lm <- function(object, other, ...) {
  if (missing(other) && ...length() == 0L) return(.anova_table(.sequential_anova(object), .anova_rows(object)))
  if (...length() > 0L || !identical(class(other), "lm")) .unsupported("anova() compares two linear models")
  if (!identical(.plain_fit(object)$response, .plain_fit(other)$response)) .lacks("models of different responses")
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
    c("1", "2")
  )
}

anova.glm <- function(object, other, ..., test) {
  is_pair <- !missing(other) && ...length() == 0L && inherits(other, "glm")
  if (!is_pair || missing(test) || !(test %in% c("Chisq", "LRT"))) {
    .unsupported("anova() compares two glm fits, with `test = \"Chisq\"`")
  }
  if (!identical(.plain_fit(object)$y, .plain_fit(other)$y)) .lacks("models of different responses")
  residual_df <- as.double(c(df.residual(object), df.residual(other)))
  deviances <- c(deviance(object), deviance(other))
  df <- -diff(residual_df)
  dispersion <- if (df < 0) summary(object)$dispersion else summary(other)$dispersion
  statistic <- -diff(deviances) * sign(df) / dispersion
  if (df == 0 || statistic < 0) statistic <- NA_real_
  .anova_table(
    list(
      "Resid. Df" = residual_df, "Resid. Dev" = deviances, Df = c(NA, df), Deviance = c(NA, -diff(deviances)),
      "Pr(>Chi)" = c(NA, pchisq(statistic, abs(df), lower.tail = FALSE))
    ),
    c("1", "2")
  )
}

aov <- function(formula, data = NULL, ...) .with_class(lm(formula, data, ...), c("aov", "lm"))

coef.aov <- function(object, complete = FALSE, ...) coef.lm(object, complete)

summary.aov <- function(object, ...) {
  if (...length() > 0L) .unsupported("summary() of an aov fit takes no further arguments")
  columns <- .sequential_anova(object)
  columns$Df <- as.double(columns$Df)
  padded <- format(c(if (.plain_fit(object)$intercept) "(Intercept)" else "", .anova_rows(object)))[-1L]
  .with_class(list(.anova_table(columns, padded, has_heading = FALSE)), c("summary.aov", "listof"))
}

`[.anova` <- function(x, i, j) {
  if (missing(j) || length(j) != 1L) .lacks("several columns of an analysis of variance")
  .frame_cells(x, i, j, NULL)
}
