# Criteria for the choice of a model, and what a model loses with each term that it can do without.

# One number, or for several fits a table whose rows are named by their `codes`.
.information_criterion <- function(fits, name, penalty, codes) {
  likelihoods <- lapply(fits, logLik)
  counts <- .of_each_fit(likelihoods, function(likelihood) attr(likelihood, "nobs"))
  df <- .of_each_fit(likelihoods, function(likelihood) attr(likelihood, "df"))
  values <- -2 * .of_each_fit(likelihoods, function(likelihood) as.vector(unclass(likelihood))) + penalty(counts) * df
  if (length(fits) == 1L) return(values)
  if (any(counts != counts[1L])) warning("models are not all fitted to the same number of observations")
  rows <- .of_each_fit(codes, function(code) .text_of(list(code)))
  if (anyDuplicated(rows) > 0L) .left_to_r("a model is given twice")
  .frame_of(.with_names(list(as.double(df), values), c("df", name)), rows)
}

AIC.lm <- function(object, ..., k = 2) {
  .information_criterion(list(object, ...), "AIC", function(n) k, .code_of(object, ...))
}
BIC.lm <- function(object, ...) .information_criterion(list(object, ...), "BIC", log, .code_of(object, ...))

entry(extractAIC, inexact, continuous, probe(numbers, extractAIC(line(x)), extractAIC(curve(x))))
extractAIC <- function(fit, ...) .needs_a_model()

entry(extractAIC.lm, method, probe(numbers, extractAIC(line(x), k = 3)))
extractAIC.lm <- function(fit, scale = 0, k = 2, ...) {
  if (scale != 0 || inherits(fit, "rlm")) .lacks("this criterion")
  n <- length(.plain_fit(fit)$response)
  size <- n - unclass(fit)$df.residual
  c(size, n * log(deviance.lm(fit) / n) + k * size)
}

entry(extractAIC.glm, method, probe(numbers, extractAIC(curve(x), k = 3)))
extractAIC.glm <- function(fit, scale = 0, k = 2, ...) {
  size <- length(.plain_fit(fit)$y) - unclass(fit)$df.residual
  c(size, unclass(fit)$aic + (k - 2) * size)
}

entry(drop1, inexact, continuous, example(drop1(lm(y ~ x))$RSS), probe(numbers, drop1(line(x))$AIC))
drop1 <- function(object, ...) .needs_a_model()

# The `deviances` of a fit and of those without each term of `scope`, the `df` that each term has, and the `rows`.
.single_deletions <- function(object, scope, refit) {
  frame <- .plain_fit(object)$frame
  if (!.is_shared(scope)) .unsupported("all items must share `scope`")
  terms <- .terms_to_drop(if (is.null(scope)) frame$formula else .shared_formula(frame), scope)
  if (anyNA(terms)) stop("scope is not a subset of term labels")
  deviances <- rep(deviance(object), length(terms) + 1L)
  df <- rep(NA_real_, length(terms) + 1L)
  for (k in seq_along(terms)) {
    kept <- frame$assign != terms[[k]]
    if (!any(kept)) .lacks("a model with no column")
    part <- refit(kept)
    deviances[k + 1L] <- part$deviance
    df[k + 1L] <- unclass(object)$rank - part$qr$rank
  }
  if (any(df[-1L] == 0)) .lacks("the deletion of an aliased term")
  heading <- function() c("Single term deletions", "\nModel:", .text_of_formula(object))
  list(deviances = deviances, df = df, rows = c("<none>", frame$term_labels[terms]), heading = heading)
}

.deletion_f_test <- function(deletions, residual_df) {
  full <- deletions$deviances[1L]
  ratios <- pmax(deletions$deviances - full, 0) / deletions$df / (full / residual_df)
  list("F value" = ratios, "Pr(>F)" = pf(ratios, deletions$df, residual_df, lower.tail = FALSE))
}

entry(drop1.lm, method, probe(numbers, drop1(line(x), test = "F")$`Pr(>F)`))
drop1.lm <- function(object, scope = NULL, ..., test = c("none", "Chisq", "F"), k = 2) {
  test <- .static(match.arg(test))
  if (...length() > 0L || inherits(object, "rlm")) .unsupported("drop1() takes `scope`, `test` and `k`")
  plain <- .plain_fit(object)
  root <- sqrt(.lm_weights(object))
  if (any(root == 0)) .lacks("deletions with weights of zero")
  deletions <- .single_deletions(object, scope, function(kept) {
    target <- plain$response - .frame_offset(plain$frame)
    fit <- .least_squares(plain$frame$x[, kept, drop = FALSE] * root, target * root, 1e-7)
    list(qr = fit$qr, deviance = sum(fit$effects[-seq_len(fit$qr$rank)]^2))
  })
  n <- length(root)
  squares <- deletions$deviances
  columns <- list(
    Df = deletions$df, "Sum of Sq" = c(NA, squares[-1L] - squares[1L]), RSS = squares,
    AIC = n * log(squares / n) + k * (unclass(object)$rank - c(0, deletions$df[-1L]))
  )
  tests <- switch(test,
    F = .deletion_f_test(deletions, unclass(object)$df.residual),
    Chisq = list("Pr(>Chi)" = pchisq(n * log(squares / squares[1L]), deletions$df, lower.tail = FALSE))
  )
  .anova_table(c(columns, tests), deletions$rows, heading = deletions$heading)
}

entry(drop1.glm, method, probe(numbers, drop1(glm(response ~ x + halves, poisson), test = "Chisq")$LRT))
drop1.glm <- function(object, scope = NULL, ..., test = c("none", "Rao", "LRT", "Chisq", "F"), k = 2) {
  test <- .static(match.arg(test))
  if (...length() > 0L || test == "Rao") .unsupported("drop1() takes `scope`, `k`, and a `test` other than Rao's")
  fit <- unclass(object)
  name <- .static(.kind_of_glm(object)$labels[1L])
  deletions <- .single_deletions(object, scope, function(kept) .glm_of_columns(object, kept))
  deviances <- deletions$deviances
  losses <- if (name == "gaussian") {
    length(.plain_fit(object)$y) * log(deviances / deviances[1L])
  } else {
    (deviances - deviances[1L]) / summary(object)$dispersion
  }
  columns <- list(Df = deletions$df, Deviance = deviances)
  if (!.static(startsWith(name, "quasi"))) {
    columns$AIC <- extractAIC(object, k = k)[2L] + losses - k * c(0, deletions$df[-1L])
  }
  if (test == "F") {
    if (.static(name %in% c("binomial", "poisson"))) warning("F test assumes a quasi family")
    columns <- c(columns, .deletion_f_test(deletions, fit$df.residual))
  } else if (test != "none") {
    statistics <- c(NA, pmax(losses[-1L], 0))
    columns[[if (.is_dispersion_known(object)) "LRT" else "scaled dev."]] <- statistics
    columns[["Pr(>Chi)"]] <- pchisq(statistics, deletions$df, lower.tail = FALSE)
  }
  .anova_table(columns, deletions$rows, heading = deletions$heading)
}
