# R itself runs this file's helpers, in set-up. They read the formulas of fits.

# It is NA where R might break it into lines.
.formula_text <- function(formula, side) .deparsed(list(if (side == 0L) formula else formula[[side]]), "")

# The terms as a model frame leaves them, or NULL if it may also have noted how to treat new data.
.terms_with_classes <- function(formula, classes) {
  terms <- stats::terms(formula)
  labels <- .formula_variables(formula)$labels
  if (any(startsWith(classes, "nmatrix")[seq_along(labels)] & !startsWith(labels, "cbind("))) return(NULL)
  names(classes)[seq_along(labels)] <- labels
  structure(terms, predvars = attr(terms, "variables"), dataClasses = classes)
}

# What is code in a fit of R's, as attributes of a `shape` that is the same for like fits, and its family's `theta`.
# The formula's scope is `home`, which lacks its `locals`. It is NULL if R would code new data in some other way.
.outline_of_fit <- function(fit, home = environment(fit$terms), locals = character()) {
  terms <- fit$terms
  is_kept <- function(k) {
    identical(attr(terms, "variables")[[k + 1L]], attr(terms, "predvars")[[k + 1L]]) ||
      .function_of_variable(terms, k) %in% c("poly", "scale", "ns", "bs")
  }
  if (is.null(fit[["model"]]) || !all(vapply(seq_len(length(attr(terms, "variables")) - 1L), is_kept, NA))) return(NULL)
  kind <- if (inherits(fit, "glm")) .kind_of_family(fit$family)
  formula <- structure(as.call(as.list(unclass(terms))), class = "formula", .Environment = home)
  list(theta = kind$theta, shape = structure(
    quote(shape()), formula = formula, labels = kind$labels, contrasts = fit$contrasts,
    has_offset_argument = !is.null(fit$call$offset), locals = intersect(all.names(formula[[3L]]), locals)
  ))
}

.part_of_shape <- function(shape, name) attr(shape, name)

# Fits that a function has made have a scope each, within one that they share.
.outlines_of_fits <- function(fits) {
  homes <- lapply(fits, function(fit) environment(fit$terms))
  locals <- character()
  while (length(unique(homes)) > 1L) {
    is_local <- !vapply(homes, function(home) is.null(home) || identical(home, topenv(home)), NA)
    if (!any(is_local) || any(vapply(homes, identical, NA, emptyenv()))) return(list(NULL)[rep(1L, length(fits))])
    locals <- union(locals, unlist(lapply(homes[is_local], names)))
    homes[is_local] <- lapply(homes[is_local], parent.env)
  }
  lapply(fits, .outline_of_fit, homes[[1L]], locals)
}

# The places among a formula's terms of those in `scope`, or else of those that no other term contains.
.terms_to_drop <- function(formula, scope) {
  labels <- function(formula) attr(stats::terms(formula), "term.labels")
  if (is.null(scope)) scope <- stats::drop.scope(formula)
  match(if (is.character(scope)) scope else labels(stats::update(formula, scope)), labels(formula))
}

# The `formula` with every term in reach, the numbers of those in the `first` model, and which `may_leave`. It is NULL
# unless each model on the way is some of that formula's columns, fitted by the same arguments.
.terms_in_scope <- function(formula, lower, upper, call) {
  labels <- function(formula) if (!is.null(formula)) attr(stats::terms(formula), "term.labels")
  own <- labels(formula)
  all <- union(own, labels(upper))
  widest <- stats::update.formula(formula, stats::reformulate(c(".", setdiff(all, own)), "."))
  usual <- c("formula", "data", "family", "weights", "subset", "offset", "na.action", "contrasts", "control")
  is_plain <- identical(labels(widest), all) && all(attr(stats::terms(widest), "order") == 1L) &&
    attr(stats::terms(formula), "intercept") == 1L && !is.null(call) && all(names(call)[-1L] %in% usual)
  if (!is_plain || length(all) == 0L || !all(labels(lower) %in% own) || !all(own %in% labels(upper))) return(NULL)
  list(formula = widest, first = seq_along(own), may_leave = !all %in% labels(lower))
}

.code_text <- function(code) {
  if (is.character(code)) code else deparse1(code, "\n", control = c("digits17", "keepInteger"))
}

.updated_formula <- function(old, text) stats::update.formula(old, str2lang(text))

# `changes` is a call of list().
.updated_call <- function(call, changes) {
  changes <- as.list(changes)[-1L]
  is_known <- names(changes) %in% names(call)[-1L]
  for (name in names(changes)[is_known]) call[[name]] <- changes[[name]]
  as.call(c(as.list(call), if (any(is_known)) changes[!is_known] else changes))
}

.holds_formula <- function(call) inherits(call$formula, "formula") || identical(call$formula, quote(.updated.formula))

.with_formula_variable <- function(call) `[[<-`(call, "formula", quote(.updated.formula))

.call_as_written <- function(call, formula) {
  if (identical(call$formula, quote(.updated.formula))) call$formula <- formula
  call
}

.call_matched_to <- function(call, fitter) if (!"..." %in% all.names(call)) match.call(eval(str2lang(fitter)), call)

# A formula in the scope of `formula`, whose one variable is an argument of a call, or NULL.
.formula_of_argument <- function(formula, call, name) {
  if (!is.null(call[[name]])) .formula_of_code(formula, call[[name]])
}
