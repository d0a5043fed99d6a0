# Tests of a fit's coefficients, and of nested fits.

class_entry(coeftest, pure_methods, of_package)

# `covariance` is NULL, a matrix, or a function of the fit.
.chosen_covariance <- function(fit, covariance, ...) {
  if (is.null(covariance)) vcov(fit) else if (is.function(covariance)) covariance(fit, ...) else covariance
}

# The coefficients that have a variance, with their standard errors.
.estimates_and_errors <- function(fit, covariance, ...) {
  estimates <- coef(fit)
  errors <- sqrt(diag(.chosen_covariance(fit, covariance, ...)))
  if (is.null(names(errors))) {
    if (length(errors) != length(estimates)) .left_to_r("a covariance matrix does not match the coefficients")
  } else if (!.usually(length(errors) == length(estimates) && all(names(errors) == names(estimates)))) {
    if (anyDuplicated(names(estimates)) > 0L) .left_to_r("the names of coefficients repeat")
    estimates <- estimates[names(estimates) %in% names(errors)]
    errors <- errors[names(estimates)]
  }
  list(labels = names(estimates), estimates = .bare(estimates), errors = .bare(errors))
}

.tested_df <- function(fit, df) {
  if (!inherits(fit, c("lm", "nls", "coxph", "Arima"))) .unsupported("lmtest's functions do not take such a fit")
  if (!is.null(df)) return(df)
  if (inherits(fit, c("lm", "nls"))) df.residual(fit) else 0
}

entry(`lmtest::coeftest`, inexact, continuous, probe(numbers, f(line(x))[, ], f(line(x), diag(3L), df = Inf)[, ]))
`lmtest::coeftest` <- function(x, vcov. = NULL, df = NULL, ..., save = FALSE) {
  coeftest.glm(x, vcov., df, ..., save = save)
}

entry(coeftest.glm, method, probe(numbers, lmtest::coeftest(curve(x))[, ]))
coeftest.glm <- function(x, vcov. = NULL, df = Inf, ..., save = FALSE) {
  if (.static(save)) .unsupported("coeftest() cannot keep the fit")
  df <- .tested_df(x, df)
  found <- .estimates_and_errors(x, vcov., ...)
  ratios <- found$estimates / found$errors
  is_t <- is.finite(df) && df > 0
  is_t <- if (.is_shared(is_t)) .static(is_t) else .usually(is_t)
  tails <- if (is_t) pt(-abs(ratios), df) else pnorm(-abs(ratios))
  tests <- if (is_t) c("t value", "Pr(>|t|)") else c("z value", "Pr(>|z|)")
  table <- .with_dim(
    c(found$estimates, found$errors, ratios, 2 * tails), c(length(ratios), 4L),
    list(found$labels, c("Estimate", "Std. Error", tests))
  )
  attr(table, "method") <- if (is_t) "t test of coefficients" else "z test of coefficients"
  attr(table, "df") <- df
  attr(table, "nobs") <- .later(function() nobs(x))
  attr(table, "logLik") <- .later(function() logLik(x))
  .with_class(table, "coeftest")
}

.limits_of_estimates <- function(found, parm, level, df) {
  tails <- c(1 - level, 1 + level) / 2
  quantiles <- if (is.finite(df) && df > 0) qt(tails, df) else qnorm(tails)
  limits <- .grid(length(found$errors), 2L, function(i, j) found$estimates[i] + found$errors[i] * quantiles[j])
  dimnames(limits) <- list(found$labels, .percent_labels(tails))
  if (is.null(parm)) limits else limits[if (is.character(parm)) which(found$labels %in% parm) else parm, , drop = FALSE]
}

entry(`lmtest::coefci`, inexact, continuous, options(OutDec), probe(numbers, f(line(x)), f(line(x), "x", 0.9)))
`lmtest::coefci` <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  coefci.glm(x, parm, level, vcov., df, ...)
}

entry(coefci.glm, method, probe(numbers, lmtest::coefci(curve(x))))
coefci.glm <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = Inf, ...) {
  .limits_of_estimates(.estimates_and_errors(x, vcov., ...), parm, level, .tested_df(x, df))
}

entry(confint.coeftest, method, probe(numbers, confint(lmtest::coeftest(line(x)))))
confint.coeftest <- function(object, parm = NULL, level = 0.95, ...) {
  table <- unclass(object)
  found <- list(labels = rownames(table), estimates = .bare(table[, 1L]), errors = .bare(table[, 2L]))
  .limits_of_estimates(found, parm, level, attr(table, "df"))
}

entry(coef.coeftest, method, probe(numbers, coef(lmtest::coeftest(line(x)))))
coef.coeftest <- function(object, ...) .with_names(unclass(object)[, 1L], rownames(unclass(object)))

.check_nested_fits <- function(fits) {
  if (length(fits) < 2L) .unsupported("the fits to compare must all be given")
  for (fit in fits) if (!inherits(fit, "lm")) .unsupported("the fits to compare must all be given")
  counts <- .of_each_fit(fits, nobs)
  if (any(counts != counts[1L])) .left_to_r("the fits to compare have different rows")
  responses <- .of_each_fit(fits, function(fit) .plain_fit(fit)$frame$labels[1L])
  if (any(responses != responses[1L])) .lacks("models of different responses")
}

entry(`lmtest::lrtest`, inexact, continuous, probe(numbers, f(lm(response ~ x), line(x))$`Pr(>Chisq)`))
`lmtest::lrtest` <- function(object, ...) {
  fits <- list(object, ...)
  .check_nested_fits(fits)
  classes <- .of_each_fit(fits, function(fit) class(fit)[1L])
  if (any(classes[-1L] != classes[-length(classes)])) warning("original model was of another class than the updated")
  likelihoods <- .of_each_fit(fits, function(fit) as.vector(unclass(logLik(fit))))
  sizes <- as.double(.of_each_fit(fits, function(fit) attr(logLik(fit), "df")))
  df <- c(NA, diff(sizes))
  statistics <- c(NA, 2 * abs(diff(likelihoods)))
  .anova_table(list(
    "#Df" = sizes, LogLik = likelihoods, Df = df, Chisq = statistics,
    "Pr(>Chisq)" = pchisq(statistics, round(abs(df)), lower.tail = FALSE)
  ), as.character(seq_along(fits)), heading = .comparison_heading("Likelihood ratio test", fits))
}

entry(`lmtest::waldtest`, inexact, continuous, probe(numbers, f(lm(response ~ x), line(x))$F))
`lmtest::waldtest` <- function(object, ...) .needs_a_model()

entry(waldtest.lm, method, probe(numbers, lmtest::waldtest(line(x), lm(response ~ 1), test = "Chisq")$Chisq))
waldtest.lm <- function(object, ..., vcov = NULL, test = c("F", "Chisq")) {
  test <- .static(match.arg(test))
  fits <- list(object, ...)
  .check_nested_fits(fits)
  if (length(fits) > 2L || !identical(class(object), class(..1))) .unsupported("waldtest() compares two like fits")
  is_first_larger <- .decided(length(coef(object)) > length(coef(..1)))
  wald <- function(larger, smaller) {
    estimates <- coef(larger)
    is_tested <- !names(estimates) %in% names(coef(smaller))
    is_nested <- any(is_tested) && sum(!is_tested) == length(coef(smaller))
    if (anyNA(estimates) || anyNA(coef(smaller)) || !is_nested) .left_to_r("the fits are aliased or not nested")
    covariance <- .chosen_covariance(larger, vcov)[is_tested, is_tested, drop = FALSE]
    sum(estimates[is_tested] * solve(covariance, estimates[is_tested]))
  }
  statistic <- if (is_first_larger) wald(object, ..1) else wald(..1, object)
  residual_df <- as.double(.of_each_fit(fits, df.residual))
  if (anyNA(residual_df)) .lacks("a Wald test of robust fits")
  df <- -diff(residual_df)
  tests <- if (test == "F") {
    ratio <- statistic / abs(df)
    list(F = c(NA, ratio), "Pr(>F)" = c(NA, pf(ratio, abs(df), min(residual_df), lower.tail = FALSE)))
  } else {
    list(Chisq = c(NA, statistic), "Pr(>Chisq)" = c(NA, pchisq(statistic, abs(df), lower.tail = FALSE)))
  }
  columns <- c(list(Res.Df = residual_df, Df = c(NA, df)), tests)
  .anova_table(columns, c("1", "2"), heading = .comparison_heading("Wald test", fits))
}
