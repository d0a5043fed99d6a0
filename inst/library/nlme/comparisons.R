# Several fits side by side, and fits that are made again, for lme() and lmer().

.likelihoods_of <- function(fits) {
  likelihoods <- lapply(fits, function(fit) {
    if (!inherits(fit, c("lme", "lmerMod")) && !identical(class(fit), "lm")) {
      .unsupported("a mixed model is compared only with others, and with fits of lm()")
    }
    logLik(fit)
  })
  each <- function(read) unlist(lapply(likelihoods, function(one) as.double(read(one))), use.names = FALSE)
  list(
    values = each(unclass), df = each(function(one) attr(one, "df")),
    counts = each(function(one) attr(one, "nobs")), rows = each(function(one) attr(one, "nall"))
  )
}

# How the fits were written, given their `.code_of()`.
.fit_labels <- function(codes) {
  labels <- .static(unlist(lapply(seq_along(codes), function(k) .text_of(codes[.static(k)]))))
  if (anyDuplicated(labels) > 0L || any(nchar(labels) > 50L)) .lacks("the names of fits that are alike, or long")
  labels
}

# With no `penalty`, that of BIC.
.mixed_information <- function(fits, codes, name, penalty) {
  likelihoods <- .likelihoods_of(fits)
  values <- -2 * likelihoods$values + likelihoods$df * if (is.null(penalty)) log(likelihoods$counts) else penalty
  if (length(fits) == 1L) return(values)
  if (any(likelihoods$counts != likelihoods$counts[1L])) {
    warning("models are not all fitted to the same number of observations")
  }
  .frame_of(.with_names(list(likelihoods$df, values), c("df", name)), .later(function() .fit_labels(codes)))
}

# `origin` has the `call` of a fit and its `formula`, which is the argument `name` there.
.updated_mixed_fit <- function(origin, name, new, changes, scope) {
  if (is.null(origin$call) || !.is_shared(origin$formula) || !.is_shared(changes)) .lacks("an update of this model")
  formula <- if (is.null(new)) origin$formula else .updated(origin$formula, new)
  call <- .with_updated_argument(.updated_call(origin$call, changes), name)
  eval(call, list2env(list(.updated.formula = formula), parent = scope))
}
