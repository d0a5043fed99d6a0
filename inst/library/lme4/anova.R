# anova() of one fit of lmer(), and of several.

.lmer_term_table <- function(model) {
  frame <- model$design$frame
  count <- .static(length(frame$term_labels))
  if (count == 0L) .lacks("an analysis of variance with no term")
  df <- tabulate(frame$assign, count)
  squares <- .tabulate(count, function(k) sum(model$effects[frame$assign == k]^2))
  columns <- list(npar = df, "Sum Sq" = squares, "Mean Sq" = squares / df, "F value" = squares / df / model$sigma^2)
  .anova_table(columns, frame$term_labels, heading = function() "Analysis of Variance Table")
}

.likelihood_ratio_table <- function(fits, labels) {
  likelihoods <- .likelihoods_of(fits)
  if (any(likelihoods$rows != likelihoods$rows[1L])) stop("models were not all fitted to the same size of dataset")
  rising <- order(likelihoods$df)
  df <- likelihoods$df[rising]
  values <- likelihoods$values[rising]
  statistics <- c(NA, pmax(2 * diff(values), 0))
  added <- c(NA, diff(df))
  columns <- list(
    npar = df, AIC = 2 * df - 2 * values, BIC = log(likelihoods$rows[1L]) * df - 2 * values, logLik = values,
    deviance = -2 * values, Chisq = statistics, Df = added,
    "Pr(>Chisq)" = pchisq(statistics, replace(added, which(added == 0), NA), lower.tail = FALSE)
  )
  names(columns)[5L] <- .static(.lmer_deviance_label())
  .anova_table(columns, .later(function() labels()[rising]))
}

entry(anova.merMod, method, solver,
  probe(clusters, round(anova(by_lmer(x))[["F value"]], 1L)),
  probe(clusters, round(unlist(anova(by_lmer(x, REML = FALSE), lm(x ~ visit))), 2L))
)
anova.merMod <- function(object, ..., refit = TRUE, test = NULL) {
  if (...length() == 0L) return(.lmer_term_table(.lmer_model(object)))
  fits <- list(object, ...)
  is_restricted <- function(fit) inherits(fit, "lmerMod") && .static(.lmer_model(fit)$restricted)
  restricted <- unlist(lapply(fits, is_restricted))
  if (any(restricted) && .static(refit)) {
    message("refitting model(s) with ML (instead of REML)")
    fits <- lapply(fits, function(fit) if (is_restricted(fit)) .refitted_by_ml(fit) else fit)
  } else if (any(restricted) && !all(restricted)) {
    .lacks("a comparison of fits by REML and by ML")
  }
  codes <- .code_of(object, ...)
  .likelihood_ratio_table(fits, function() .fit_labels(codes))
}

.least_deviance <- function(object) .lmer_model(.refitted_by_ml(object))$criterion(FALSE)

# That of the model that has only the fixed effects' columns `kept`.
.deviance_without <- function(object, kept) {
  model <- .lmer_model(object)
  design <- model$design
  design$frame$x <- design$frame$x[, kept, drop = FALSE]
  .least_deviance(.fitted_lmer(design, model$restricted, .inside_lmer(object)$settings))
}

entry(drop1.merMod, method, solver, probe(clusters, round(drop1(by_lmer(x, REML = FALSE), test = "Chisq")$LRT, 2L)))
drop1.merMod <- function(object, ..., test = c("none", "Chisq"), k = 2) {
  .check_no_more(...length(), "drop1")
  model <- .lmer_model(object)
  frame <- model$design$frame
  if (!frame$intercept) .unsupported("drop1() takes a mixed model that has an intercept")
  if (frame$omits) .left_to_r("the fits of drop1() may differ in their rows")
  terms <- .terms_to_drop(frame$formula, NULL)
  df <- c(NA, as.double(tabulate(frame$assign, length(frame$term_labels))[terms]))
  deviances <- rep(.least_deviance(object), length(df))
  for (j in seq_len(.rolled(length(terms)))) deviances[j + 1L] <- .deviance_without(object, frame$assign != terms[j])
  ratios <- c(NA, deviances[-1L] - deviances[1L])
  columns <- c(
    list(npar = df, AIC = deviances + k * (.mixed_parameter_count(model) - c(0, df[-1L]))),
    if (.static(match.arg(test)) == "Chisq") list(LRT = ratios, "Pr(Chi)" = pchisq(ratios, df, lower.tail = FALSE))
  )
  .anova_table(columns, c("<none>", frame$term_labels[terms]))
}
