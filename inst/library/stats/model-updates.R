# Fits that are made again from their calls, with another formula or other arguments.

entry(update, example(coef(update(lm(y ~ x), . ~ 1))), probe(numbers, coef(lm(update(response ~ 1, ~ x)))))
update <- function(object, ...) .needs_a_model()

# The new formula has the scope of the old. Only the text of `new` is read, so that it brings no scope of its own.
.updated <- function(old, new) {
  if (!.is_shared(old) || !.is_shared(new)) .unsupported("all items must share the formulas of an update")
  .updated_formula(old, .static(.code_text(new)))
}

entry(update.formula, method, probe(numbers, coef(lm(update(response ~ x, log(.) ~ . + halves)))))
update.formula <- function(object, new, ...) .updated(object, new)

update.lm <- function(object, formula., ..., evaluate = TRUE) {
  if (!.static(evaluate)) .unsupported("update() always fits the model")
  .fitted_again(object, formula., substitute(list(...)), parent.frame())
}

# `changes` is a call of list(), with the arguments that are new.
.fitted_again <- function(object, formula., changes, scope) {
  is_own <- !is.null(attr(object, "gpuapply.plain"))
  call <- if (is_own) .plain_fit(object)$frame$call else unclass(object)$call
  if (is_own && inherits(object, "aov")) .lacks("an update of this model")
  old <- function() if (is_own) .shared_formula(.plain_fit(object)$frame) else formula(object)
  .fit_again(list(call = call, formula = .later(old)), if (!missing(formula.)) formula., changes, TRUE, scope)
}

# For a fit whose `origin` has its `call` and its `formula`. As in R, the formula is evaluated again unless it is `new`.
.fit_again <- function(origin, new, changes, evaluate, scope) {
  call <- origin$call
  if (!.static(evaluate) || is.null(call) || !.is_shared(call) || !.is_shared(changes)) {
    .lacks("an update of this model")
  }
  call <- .updated_call(call, changes)
  if (is.null(new) && !.static(.holds_formula(call))) return(eval(call, scope))
  formula <- if (is.null(new)) origin$formula else .updated(origin$formula, new)
  eval(.with_formula_variable(call), list2env(list(.updated.formula = formula), parent = scope))
}
