# anova() of one fit of lme(), and of two.

# Wald's statistic for the coefficients `columns`, given all others.
.marginal_squares <- function(model, columns) {
  root <- .cholesky_root(tcrossprod(model$inverse[columns, , drop = FALSE]))
  sum(.substitute(root, matrix(model$beta[columns]), upper = FALSE, transposed = TRUE)^2)
}

.lme_term_table <- function(model, is_marginal, adjusts) {
  terms <- .lme_terms(model$design$frame)
  count <- .static(length(terms$labels))
  squares <- .tabulate(count, function(k) {
    columns <- which(terms$of_columns == k)
    if (is_marginal) .marginal_squares(model, columns) else sum(model$effects[columns]^2)
  })
  numerator <- tabulate(terms$of_columns, count)
  denominator <- .positive_df(.lme_df(model$design)$terms)
  ratios <- squares / numerator / (model$sigma^2 * .variance_adjustment(model, adjusts))
  columns <- list(
    numDF = numerator, denDF = denominator, "F-value" = ratios, "p-value" = 1 - pf(ratios, numerator, denominator)
  )
  structure(.frame_of(columns, terms$labels), rt = 1L, class = c("anova.lme", "data.frame"))
}

# What a comparison needs of a fit of lme() or lm().
.compared_fit <- function(fit) {
  if (inherits(fit, "lme")) {
    model <- .lme_model(fit)
    return(list(frame = model$design$frame, restricted = model$restricted))
  }
  if (!identical(class(fit), "lm")) .unsupported("anova() compares a fit of lme() with another, or with one of lm()")
  list(frame = .plain_fit(fit)$frame, restricted = FALSE)
}

.check_same_data <- function(first, second) {
  roles <- lapply(list(first, second), function(fit) .formula_variables(fit$frame$formula))
  if (first$restricted != second$restricted) .lacks("a comparison of a fit by REML with one that is not")
  if (!identical(first$frame$response$values, second$frame$response$values) ||
        !.static(identical(roles[[1L]]$labels[1L], roles[[2L]]$labels[1L]))) {
    .left_to_r("the fits cannot be compared")
  }
  is_alike <- .static(setequal(roles[[1L]]$terms, roles[[2L]]$terms)) && first$frame$intercept == second$frame$intercept
  if (first$restricted && !is_alike) {
    warning("fitted objects with different fixed effects. REML comparisons are not meaningful.")
  }
}

.lme_comparison <- function(fits, codes) {
  .check_same_data(.compared_fit(fits[[1L]]), .compared_fit(fits[[2L]]))
  likelihoods <- .likelihoods_of(fits)
  df <- likelihoods$df
  values <- likelihoods$values
  ratio <- 2 * abs(diff(values))
  columns <- c(
    list(
      call = .refused_field("call"), Model = 1:2, df = df, AIC = 2 * df - 2 * values,
      BIC = log(likelihoods$counts) * df - 2 * values, logLik = values
    ),
    if (.usually(df[1L] != df[2L])) {
      list(
        Test = .factor_of(1:2, c("", "1 vs 2")), L.Ratio = c(NA, ratio),
        "p-value" = c(NA, pchisq(ratio, abs(diff(df)), lower.tail = FALSE))
      )
    }
  )
  table <- .frame_of(.record(columns), .later(function() .fit_labels(codes)))
  structure(table, rt = 2L, verbose = FALSE, class = c("anova.lme", "data.frame"))
}

entry(anova.lme, method,
  probe(clusters, round(anova(by_lme(x, method = "ML"), type = "marginal")[["F-value"]], 1L))
)
anova.lme <- function(object, ..., type = c("sequential", "marginal"), adjustSigma = TRUE) {
  if (...length() == 0L) return(.lme_term_table(.lme_model(object), match.arg(type) == "marginal", adjustSigma))
  if (...length() > 1L) .unsupported("anova() takes a fit of lme() and `type`, or one other fit")
  .lme_comparison(list(object, ...), .code_of(object, ...))
}

`[.anova.lme` <- function(x, i, j) .one_column_of(x, i, j)
as.data.frame.anova.lme <- function(x) .as_plain_frame(x)
