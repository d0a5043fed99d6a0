# Analyses of variance and of deviance.

class_entry(c(anova, aov, summary.aov, listof), pure_methods)

# `heading` is a function that makes it.
.anova_table <- function(columns, row_names, has_heading = TRUE, heading = NULL) {
  table <- .frame_of(columns, row_names)
  if (has_heading) attr(table, "heading") <- if (is.null(heading)) .refused_field("heading") else .later(heading)
  .with_class(table, c("anova", "data.frame"))
}

# The text of a fit's formula, or of one `side` of it.
.text_of_formula <- function(fit, side = 0L) {
  text <- .static(.formula_text(.shared_formula(.plain_fit(fit)$frame), side))
  if (is.na(text)) .lacks("the text of so long a formula")
  text
}

.comparison_heading <- function(title, fits) {
  function() {
    models <- paste0("Model ", seq_along(fits), ": ", .of_each_fit(fits, .text_of_formula), collapse = "\n")
    c(paste0(title, "\n"), models)
  }
}

.deviance_heading <- function(object) {
  family <- unclass(unclass(object)$family)
  paste0(
    "Analysis of Deviance Table\n\nModel: ", family$family, ", link: ", family$link, "\n\nResponse: ",
    .text_of_formula(object, 2L), "\n\nTerms added sequentially (first to last)\n\n"
  )
}

# Each term's sum of squares, after the terms before it.
.sequential_anova <- function(object) {
  fit <- unclass(object)
  plain <- .plain_fit(object)
  kept <- seq_len(fit$rank)
  terms <- fit$assign[plain$qr$pivot[kept]]
  effects <- .bare(fit$effects)[kept]
  count <- .decided(length(plain$frame$term_labels))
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

# The F or chi-squared test of each change in deviance, as columns of a table.
.deviance_tests <- function(test, changes, df, dispersion, residual_df) {
  if (test == "none") return(NULL)
  statistics <- changes / dispersion / (if (test == "F") df else sign(df))
  statistics[is.na(statistics) | df == 0 | statistics < 0] <- NA_real_
  if (test != "F") return(list("Pr(>Chi)" = pchisq(statistics, abs(df), lower.tail = FALSE)))
  list(F = statistics, "Pr(>F)" = pf(statistics, abs(df), residual_df, lower.tail = FALSE))
}

.of_each_fit <- function(fits, f) unlist(lapply(fits, f), use.names = FALSE)

.check_comparable <- function(fits, response) {
  for (other in fits[-1L]) {
    if (!identical(class(other), class(fits[[1L]]))) .unsupported("the models to compare must be of one class")
    is_same <- .plain_fit(other)$frame$labels[1L] == .plain_fit(fits[[1L]])$frame$labels[1L] &&
      length(.plain_fit(other)[[response]]) == length(.plain_fit(fits[[1L]])[[response]])
    if (!is_same) .lacks("models of different responses")
  }
}

.chosen_deviance_test <- function(test, usual) {
  test <- .static(if (is.null(test)) usual else test)
  if (!.static(test %in% c("none", "F", "Chisq", "LRT"))) .unsupported("`test` must be \"F\", \"Chisq\" or \"LRT\"")
  test
}

entry(anova.lm, method, probe(numbers, anova(line(x))$`Pr(>F)`, anova(lm(response ~ x), line(x))$F))
anova.lm <- function(object, ..., test = "F") {
  if (inherits(object, "rlm")) .lacks("an analysis of variance of a robust fit")
  if (...length() == 0L) {
    heading <- function() c("Analysis of Variance Table\n", paste("Response:", .text_of_formula(object, 2L)))
    return(.anova_table(.sequential_anova(object), .anova_rows(object), heading = heading))
  }
  fits <- list(object, ...)
  .check_comparable(fits, "response")
  residual_df <- as.double(.of_each_fit(fits, df.residual))
  squares <- .of_each_fit(fits, deviance)
  columns <- list(Res.Df = residual_df, RSS = squares, Df = c(NA, -diff(residual_df)))
  changes <- c(NA, -diff(squares))
  largest <- which.min(residual_df)
  tests <- .deviance_tests(
    .chosen_deviance_test(test, "none"), changes, columns$Df, squares[largest] / residual_df[largest],
    residual_df[largest]
  )
  .anova_table(
    c(columns, list("Sum of Sq" = changes), tests), as.character(seq_along(fits)),
    heading = .comparison_heading("Analysis of Variance Table", fits)
  )
}

# The fit of a glm to some of its columns, from the family's first guess.
.glm_of_columns <- function(object, kept) {
  plain <- .plain_fit(object)
  kind <- .kind_of_glm(object)
  data <- .glm_family(kind)$observe(.model_variable(plain$y), plain$weights)
  x <- plain$frame$x[, kept, drop = FALSE]
  .glm_iterations(x, data, .frame_offset(plain$frame), NULL, kind, unclass(object)$control)
}

# The deviance as each term joins those before it.
.sequential_deviances <- function(object) {
  fit <- unclass(object)
  frame <- .plain_fit(object)$frame
  count <- .decided(length(frame$term_labels))
  deviances <- c(fit$null.deviance, rep(fit$deviance, count))
  residual_df <- c(fit$df.null, rep(fit$df.residual, count))
  for (k in seq_len(max(count - 1L, 0L))) {
    part <- .glm_of_columns(object, frame$assign <= k)
    deviances[k + 1L] <- part$deviance
    residual_df[k + 1L] <- nobs.lm(object) - part$qr$rank
  }
  list(
    Df = c(NA, -diff(residual_df)), Deviance = c(NA, pmax(0, -diff(deviances))), "Resid. Df" = residual_df,
    "Resid. Dev" = deviances
  )
}

entry(anova.glm, method,
  probe(numbers, anova(glm(outcome ~ 1, family = binomial), curve(x), test = "Chisq")$Deviance),
  probe(numbers, anova(glm(response ~ x + halves, quasipoisson), test = "F")$F)
)
anova.glm <- function(object, ..., dispersion = NULL, test = NULL) {
  fits <- list(object, ...)
  is_known <- .is_dispersion_known(object) || !is.null(dispersion)
  test <- .chosen_deviance_test(test, .default_deviance_test(is_known))
  if (...length() == 0L) {
    columns <- .sequential_deviances(object)
    rows <- c("NULL", .plain_fit(object)$frame$term_labels)
    heading <- function() .deviance_heading(object)
  } else {
    .check_comparable(fits, "y")
    residual_df <- as.double(.of_each_fit(fits, df.residual))
    deviances <- .of_each_fit(fits, deviance)
    columns <- list(
      "Resid. Df" = residual_df, "Resid. Dev" = deviances, Df = c(NA, -diff(residual_df)),
      Deviance = c(NA, -diff(deviances))
    )
    rows <- as.character(seq_along(fits))
    heading <- .comparison_heading("Analysis of Deviance Table", fits)
  }
  if (test == "none") return(.anova_table(columns, rows, heading = heading))
  if (test == "F" && !is.null(dispersion)) .lacks("an F test with a given dispersion")
  if (test == "F" && is_known) warning("using F test with this family is inappropriate")
  residual_df <- .of_each_fit(fits, df.residual)
  largest <- which.min(residual_df)
  scale <- .of_each_fit(fits, function(fit) summary.glm(fit, dispersion)$dispersion)[largest]
  tests <- .deviance_tests(test, columns$Deviance, columns$Df, scale, if (is_known) Inf else residual_df[largest])
  .anova_table(c(columns, tests), rows, heading = heading)
}

entry(aov, inexact, continuous, options(na.action, contrasts),
  example(coef(aov(y ~ g))),
  probe(numbers, aov(x ~ halves)$residuals)
)
aov <- function(formula, data = NULL, ...) {
  if (.is_shared(formula) && .static("Error" %in% all.names(formula))) {
    .lacks("Error() in a formula; make the subjects a term, as in aov(y ~ subject + treatment)")
  }
  fit <- lm(formula, data, ...)
  if (inherits(fit, "mlm")) .lacks("aov() of several responses; fit each response apart")
  fit$call <- .refused_field("call")
  .with_class(fit, c("aov", "lm"))
}

entry(coef.aov, method, probe(numbers, coef(aov(x ~ halves))))
coef.aov <- function(object, complete = FALSE, ...) coef.lm(object, complete)

entry(summary.aov, method, probe(numbers, summary(aov(x ~ halves))[[1L]][["F value"]]))
summary.aov <- function(object, ...) {
  if (...length() > 0L) .unsupported("summary() of an aov fit takes no further arguments")
  columns <- .sequential_anova(object)
  columns$Df <- as.double(columns$Df)
  padded <- format(c(if (.plain_fit(object)$intercept) "(Intercept)" else "", .anova_rows(object)))[-1L]
  tables <- .with_class(list(.anova_table(columns, padded, has_heading = FALSE)), c("summary.aov", "listof"))
  if (.static("na.action" %in% names(unclass(object)))) attr(tables, "na.action") <- .later(function() object$na.action)
  tables
}

# Rows keep the heading, and columns do not.
`[.anova` <- function(x, ..., drop = NULL) {
  plain <- .frame_like(.frame_columns(x), x)
  attr(plain, "heading") <- NULL
  part <- .frame_part(plain, ..., drop = drop)
  if (!is.data.frame(part)) return(part)
  keeps_columns <- function(i, j) missing(j)
  if (...length() == 2L && keeps_columns(...)) attr(part, "heading") <- .held_attribute(x, "heading")
  .with_class(part, oldClass(x))
}
