# Model frames as code with a formula interface makes and reads them.

entry(model.frame, options(na.action),
  example(model.frame(lm(y ~ x))[[1L]], model.frame(~ x, d, y > 3, weights = y)[[2L]]),
  probe(numbers, model.frame(line(x))$x, model.frame(~ x, subset = x > 1, weights = response)[[2L]])
)
model.frame <- function(formula, data = NULL, subset, na.action, drop.unused.levels = FALSE, xlev = NULL, ...,
                        weights) {
  if (...length() > 0L || !inherits(formula, "formula")) {
    .unsupported("model.frame() takes a formula, and no further variable but `weights`")
  }
  has_response <- .static(length(formula)) == 3L
  if (!has_response && !.is_shared(formula)) .lacks("the model frame of such a formula with no response")
  if (.is_shared(formula) && .static(.has_adapted_variables(formula))) .lacks("terms that have adapted to other data")
  keeps_gaps <- !missing(na.action) && .is_shared(na.action) && .static(is.null(na.action) || .is_na_pass(na.action))
  if (!has_response && .static(.has_dot(formula))) formula <- .expand_dot(formula, names(data))
  frame <- .unhandled(.model_frame(
    if (has_response) formula else .with_response(formula), data,
    if (!missing(weights)) .model_argument(weights, data, formula), NULL,
    if (!missing(subset)) .within(data, subset, formula),
    if (keeps_gaps || missing(na.action)) "na.omit" else na.action, keeps_levels = !.static(drop.unused.levels)
  ))
  if (keeps_gaps && frame$omits) .lacks("a model frame with missing values")
  if (.usually(length(xlev) > 0L)) .check_expected_levels(frame, xlev)
  .model_field(frame, if (!has_response) formula, !.static(drop.unused.levels))
}

.check_expected_levels <- function(frame, xlev) {
  for (name in .static(names(xlev))) {
    k <- .static(match(name, frame$labels, 0L))
    if (k == 0L || !identical(levels(frame$given[[k]]), xlev[[name]])) .lacks("`xlev` other than a factor's own levels")
  }
}

# A fit keeps the class of its response, for the functions that read it.
entry(model.response, dispatches_on(mean, median, na.omit, is.infinite),
  example(model.response(model.frame(y ~ x, d))),
  probe(picks, f(model.frame(factor(u) ~ v, frame[x, ])), f(model.frame(u ~ v, frame[x, ]), "numeric"))
)
model.response <- function(data, type = "any") {
  if (.static(attr(attr(data, "terms"), "response")) == 0L) return(NULL)
  response <- .frame_columns(data)[[1L]]
  is_usual <- if (is.object(response)) is.factor(response) && type == "any" else type %in% c("any", "numeric", "double")
  if (!is_usual) .lacks("a response of this class or `type`")
  if (type != "any") storage.mode(response) <- "double"
  rows <- .later(function() as.character(attr(data, "row.names")))
  if (!is.matrix(response)) return(.with_names(response, rows))
  if (.decided(ncol(response) == 1L) || !is.null(.axis_labels(response, 1L))) .lacks("such a matrix as a response")
  .with_dim(response, dim(response), list(rows, colnames(response)))
}

entry(model.frame.lm, method, probe(numbers, model.frame(line(x))$x))
model.frame.lm <- function(formula, ...) {
  if (...length() > 0L || is.null(unclass(formula)[["model"]])) .unsupported("the fit must keep its model frame")
  unclass(formula)$model
}

entry(model.frame.glm, method, probe(numbers, model.frame(curve(x))$x))
model.frame.glm <- function(formula, ...) model.frame.lm(formula, ...)
