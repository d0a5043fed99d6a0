# Stepwise selection by AIC. Each model on the way is some of the columns of the widest, which is fitted once.

entry(step, inexact, continuous, options(na.action, contrasts),
  example(coef(step(lm(y ~ x + g), trace = 0))),
  probe(numbers,
    coef(step(lm(response ~ x + halves + outcome), trace = 0)),
    coef(step(glm(response ~ 1, poisson), ~ halves + x + outcome, trace = 0, k = 0.5))
  )
)
step <- function(object, scope, scale = 0, direction = c("both", "backward", "forward"), trace = 1, keep = NULL,
                 steps = 1000, k = 2, ...) {
  direction <- if (missing(direction) && missing(scope)) "backward" else match.arg(direction)
  .check_stepwise_arguments(trace, scale != 0 || !is.null(keep) || ...length() > 0L)
  .stepwise(object, if (!missing(scope)) scope, direction, steps, k, parent.frame())
}

.check_stepwise_arguments <- function(trace, has_others) {
  if (trace != 0) .unsupported("a device cannot print the steps; pass `trace = 0`")
  if (has_others) .unsupported("stepwise selection takes only `scope`, `direction`, `steps` and `k`")
}

.stepwise <- function(object, scope, direction, steps, k, caller) {
  if (is.null(attr(object, "gpuapply.plain")) || !.static(class(object)[1L] %in% c("lm", "glm"))) {
    .unsupported("stepwise selection takes a fit that FUN has made with lm() or glm()")
  }
  first <- .plain_fit(object)$frame
  limit <- function(given) if (!is.null(given)) .updated(.shared_formula(first), formula(given))
  if (is.null(scope)) scope <- .shared_formula(first)
  if (inherits(scope, "formula")) scope <- list(upper = scope)
  if (is.object(scope) || is.null(scope$upper)) .lacks("this `scope`; give it an `upper` formula")
  terms <- .terms_in_scope(.shared_formula(first), limit(scope$lower), limit(scope$upper), first$call)
  if (is.null(terms)) .lacks("stepwise selection with interactions, no intercept or unusual arguments to the fitter")
  widest <- .fitted_again(object, terms$formula, quote(list()), caller)
  .check_same_cases(first, .plain_fit(widest)$frame)
  may_leave <- terms$may_leave & direction != "forward"
  may_join <- direction != "backward"
  criterion <- .stepwise_criterion(widest, k)
  chosen <- .chosen_terms(criterion, terms$first, may_leave, may_join, steps)
  fit <- .with_terms(widest, chosen)
  if (inherits(widest, "glm")) fit else .with_fields_of_terms(fit, first, .plain_fit(widest)$frame, chosen)
}

# R fits each step from the call, which may by now mean other data.
.check_same_cases <- function(first, widest) {
  if (first$omits || widest$omits) .lacks("stepwise selection with missing values; leave those rows out first")
  values <- function(frame) {
    c(frame$response$values, frame$weights, frame$offset, frame$x[seq_len(min(length(first$x), length(frame$x)))])
  }
  if (!identical(values(first), values(widest))) .lacks("a fit whose call gives other data when it is evaluated again")
}

# A function of which terms are in the model, that gives its AIC but for a constant.
.stepwise_criterion <- function(widest, k) {
  plain <- .plain_fit(widest)
  frame <- plain$frame
  is_glm <- inherits(widest, "glm")
  family <- if (is_glm) .static(.kind_of_glm(widest)$labels[1L]) else "gaussian"
  if (!.static(family %in% c("gaussian", "binomial", "poisson"))) .lacks("stepwise selection in this family")
  root <- sqrt(if (is_glm) plain$weights else .lm_weights(widest))
  if (any(root == 0)) .lacks("stepwise selection with weights of zero")
  target <- ((if (is_glm) plain$y else plain$response) - .frame_offset(frame)) * root
  function(is_in) {
    kept <- c(TRUE, is_in)[frame$assign + 1L]
    columns <- function() frame$x[, kept, drop = FALSE] * root
    fit <- if (is_glm) .glm_of_columns(widest, kept) else .least_squares(columns(), target, 1e-7)
    deviance <- if (is_glm) fit$deviance else sum(fit$effects[-seq_len(fit$qr$rank)]^2)
    if (fit$qr$rank < sum(kept)) .left_to_r("a term is aliased")
    if (deviance < 1e-9 * sum(target^2)) .left_to_r("a fit is perfect")
    k * fit$qr$rank + if (family == "gaussian") length(root) * log(deviance) else deviance
  }
}

# The numbers of the terms of the last model, in the order in which they joined it.
.chosen_terms <- function(criterion, first, may_leave, may_join, steps) {
  terms <- seq_along(may_leave)
  places <- match(terms, first, 0L)
  taken <- 0L
  while (taken < steps) {
    is_in <- places > 0L
    # The first is for no change.
    is_open <- c(TRUE, is_in & may_leave | !is_in & may_join)
    values <- rep(Inf, length(is_open))
    for (move in which(is_open)) values[move] <- criterion(is_in != (terms == move - 1L))
    best <- which.min(values)
    if (sum(values - values[best] < 1e-7 * (1 + abs(values[best]))) > 1L) .left_to_r("two steps are as good")
    if (best == 1L) break
    places[best - 1L] <- if (is_in[best - 1L]) 0L else max(places) + 1L
    taken <- taken + 1L
  }
  order(places)[seq_len(sum(places > 0L)) + sum(places == 0L)]
}

# The fit to the terms `chosen`, which differ by item, and so make no formula.
.with_terms <- function(widest, chosen) {
  frame <- whole <- .plain_fit(widest)$frame
  assign <- match(whole$assign, c(0L, chosen), length(chosen) + 2L) - 1L
  columns <- order(assign)[seq_len(sum(assign <= length(chosen)))]
  frame$x <- whole$x[, columns, drop = FALSE]
  frame$names <- whole$names[columns]
  frame$assign <- assign[columns]
  frame$term_labels <- whole$term_labels[chosen]
  frame$selection <- list(from = whole, columns = columns)
  frame$formula <- frame$call <- frame$variables <- frame$given <- .later(function() {
    .lacks("the formula that stepwise selection comes to; take names(coef(fit)) for its terms")
  })
  fields <- unclass(widest)
  if (inherits(widest, "glm")) {
    fit <- .glm_object(frame, .glm_of_frame(frame, fields$family, NULL, fields$control, TRUE), fields$control, TRUE)
  } else {
    fit <- .lm_of_frame(frame, TRUE, TRUE, FALSE, FALSE)
    fit$formula <- .refused_field("formula")
  }
  fit$anova <- .refused_field("anova")
  fit
}

# Which fields an lm has depends on its terms, and on whether any step was taken.
.with_fields_of_terms <- function(fit, first, whole, chosen) {
  keeping <- function(has_factors, has_predictors, is_first = FALSE) {
    fit <- .with_field_if(has_predictors, .with_field_if(has_factors, fit, "contrasts"), "xlevels")
    .with_field_if(is_first, fit, "formula")
  }
  if (identical(chosen, seq_along(first$term_labels))) return(keeping(first$has_factors, first$has_predictors, TRUE))
  if (length(chosen) == 0L) return(keeping(FALSE, FALSE))
  is_factor <- .flattened(lapply(whole$variables, function(variable) variable$is_factor))
  is_factor <- is_factor[match(whole$term_labels, whole$labels)]
  if (.static(whole$has_factors) && any(is_factor[chosen])) keeping(TRUE, TRUE) else keeping(FALSE, TRUE)
}
