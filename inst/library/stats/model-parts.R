# What a fit keeps of its formula and its data, and the same for a fit that R has made outside FUN.

class_entry(c(terms, exclude), pure_methods)

.labelled_model_matrix <- function(frame) {
  x <- .with_dim(frame$x, dim(frame$x), list(.held_names(frame$by_row(frame$x[, 1L])), frame$names))
  attr(x, "assign") <- frame$assign
  if (frame$has_factors) attr(x, "contrasts") <- .later(function() .contrasts_field(frame))
  x
}

.check_all_levels_occur <- function(frame) {
  for (variable in frame$variables[-1L]) {
    if (variable$drops_levels && any(tabulate(variable$values, length(variable$suffixes)) == 0L)) {
      .lacks("a model matrix with a level that no row has")
    }
  }
}

# A model frame has a column for each variable, such as `log(x)`, which is then not worked out again.
.as_stored_variables <- function(data, formula) {
  if (!.is_shared(formula) || .static(.has_dot(formula))) .lacks("this formula with a model frame; pass its terms")
  if (!.static(all(.variable_titles(formula) %in% names(data)))) .left_to_r("a model frame lacks a variable")
  if (!all(complete.cases(data))) .lacks("a model frame with missing values")
  `attr<-`(data, "gpuapply.is_stored", TRUE)
}

# Variable k of a formula. A model frame lacks only the response that `.with_response()` has made up.
.variable_among <- function(formula, k, data) {
  if (is.null(attr(data, "gpuapply.is_stored"))) return(.variable(formula, k, data))
  title <- .static(.variable_titles(formula)[[k]])
  if (.static(title %in% names(data))) .frame_columns(data)[[title]] else numeric(nrow(data))
}

entry(model.matrix, options(na.action, contrasts), probe(numbers, model.matrix(~ x + halves)))
model.matrix <- function(object, data = NULL, contrasts.arg = NULL, ...) {
  if (...length() > 0L || !inherits(object, "formula")) .unsupported("model.matrix() takes a formula and `data`")
  if (!is.null(.held_attribute(data, "terms"))) data <- .as_stored_variables(data, object)
  if (.is_shared(object)) object <- .with_response(object)
  frame <- .unhandled(.model_frame(object, data, NULL, NULL, NULL, contrasts = contrasts.arg, keeps_levels = TRUE))
  .labelled_model_matrix(frame)
}

entry(model.matrix.lm, method, probe(numbers, c(model.matrix(line(x)))))
model.matrix.lm <- function(object, ...) {
  if (...length() > 0L) .unsupported("model.matrix() of a fit takes no further arguments")
  if (.is_shared(object)) .shared_model_matrix(object) else .labelled_model_matrix(.plain_fit(object)$frame)
}

# f() of each predictor that `is_wanted`, under its name.
.of_predictors <- function(frame, is_wanted, f) {
  places <- .static(which(c(FALSE, unlist(lapply(frame$variables[-1L], is_wanted)))))
  .with_names(lapply(places, function(k) f(frame$variables[[k]])), frame$labels[places])
}

.contrasts_field <- function(frame) {
  .of_predictors(frame, function(variable) variable$is_factor, function(variable) {
    if (!is.null(variable$contrasts) && !is.character(variable$contrasts)) .lacks("a matrix in the field `contrasts`")
    if (is.null(variable$contrasts)) .usual_contrasts(variable$is_ordered, frame$formula) else variable$contrasts
  })
}

.levels_field <- function(frame) {
  .of_predictors(frame, function(variable) variable$has_levels, function(variable) {
    variable$suffixes[tabulate(variable$values, length(variable$suffixes)) > 0L]
  })
}

# With a `one_sided` formula, the frame's response has been made up.
.terms_field <- function(frame, one_sided = NULL) {
  classes <- c(
    unlist(lapply(frame$given, .class_in_model)), if (!is.null(frame$weights)) c("(weights)" = "numeric"),
    if (frame$has_offset_argument) c("(offset)" = "numeric")
  )
  if (!is.null(one_sided)) classes <- classes[-1L]
  terms <- .terms_with_classes(one_sided %||% .shared_formula(frame), .static(classes))
  if (is.null(terms)) .lacks("the terms of a model whose variables may adapt to the data")
  terms
}

.class_in_model <- function(x) {
  if (is.matrix(x)) return(paste0("nmatrix.", .static(ncol(x))))
  if (is.factor(x)) return(if (is.ordered(x)) "ordered" else "factor")
  if (is.logical(x)) "logical" else if (is.character(x)) "character" else if (is.numeric(x)) "numeric" else "other"
}

.shared_formula <- function(frame) {
  if (!is.null(frame$renaming)) .lacks("the formula of a fit, where items differ in it")
  frame$formula
}

.call_field <- function(frame) {
  if (is.null(frame$call)) .now(.refused_field("call"))
  if (.static(.holds_formula(frame$call))) .call_as_written(frame$call, .shared_formula(frame)) else frame$call
}

# The value of an argument of a fit's call, which is worked out again among `data` and in the formula's scope.
.argument_again <- function(frame, name, data) {
  if (is.null(frame$call) || !.is_shared(frame$call)) .lacks("the arguments of this fit's call")
  formula <- .formula_of_argument(.shared_formula(frame), frame$call, name)
  if (is.null(formula)) return(NULL)
  if (!is.null(data) && !all(all.vars(formula) %in% names(data))) .lacks("an argument that `newdata` does not give")
  .variable(formula, 1L, data)
}

.model_field <- function(frame, one_sided = NULL, keeps_levels = FALSE) {
  if (frame$has_offset_argument) .lacks("the model frame of a fit with an argument `offset`")
  columns <- lapply(frame$given, function(variable) {
    loses_level <- !keeps_levels && is.factor(variable) && any(tabulate(variable, nlevels(variable)) == 0L)
    if (loses_level) .lacks("a level that no row has")
    variable
  })
  labels <- c(frame$labels, if (!is.null(frame$weights)) "(weights)")
  columns <- c(columns, if (!is.null(frame$weights)) list(frame$column_of_weights))
  if (!is.null(one_sided)) {
    columns[[1L]] <- NULL
    labels <- .static(labels)[-1L]
  }
  model <- .frame_of(.with_names(columns, labels), .later(frame$row_labels))
  attr(model, "terms") <- .later(function() .terms_field(frame, one_sided))
  if (frame$omits) attr(model, "na.action") <- frame$na_action
  model
}

.frame_fields <- function(frame, names) {
  .with_names(lapply(names, function(name) {
    .later(function() {
      switch(name,
        na.action = frame$na_action, contrasts = if (frame$has_factors) .contrasts_field(frame),
        xlevels = if (frame$has_predictors) .levels_field(frame), terms = .terms_field(frame),
        model = .model_field(frame), formula = .shared_formula(frame), call = .call_field(frame),
        data = if (is.null(frame$data)) .now(.refused_field(name)) else frame$data
      )
    })
  }), names)
}

# Under na.exclude, the rows that a fit left out get their places back.
.padded <- function(object, values, filler = NA) {
  fit <- unclass(object)
  if (!.static("na.action" %in% names(fit)) || !.plain_fit(object)$excludes) return(values)
  omitted <- unclass(fit$na.action)
  if (is.matrix(values)) .lacks("a matrix of predictions under na.exclude")
  places <- order(c(seq_len(length(values) + length(omitted))[-omitted], .bare(omitted)))
  labels <- function() c(names(values), names(omitted))[places]
  .with_names(c(.bare(values), rep(filler, length(omitted)))[places], .later(labels))
}

.unpadded <- function(object) {
  if (inherits(object[["na.action"]], "exclude")) .lacks("this part of a summary under na.exclude")
  object
}

.plain_fit <- function(object) {
  plain <- attr(object, "gpuapply.plain")
  if (is.null(plain)) .plain_of_fields(object) else plain
}

# What set-up has found of a fit of R's: see `.outline_of_fit()`. Packing leaves it in an attribute.
.outline <- function(object) {
  outline <- if (.is_shared(object)) .outline_of_fit(object) else attr(object, "gpuapply.outline")
  if (is.null(outline)) .unsupported("this model, which was fitted outside FUN, cannot be used item by item")
  outline
}

.plain_of_fields <- function(object) {
  if (inherits(object, "mlm")) .lacks("this use of a fit with several responses; fit each response apart")
  fit <- unclass(object)
  if (!.static(class(object)[1L] %in% c("lm", "aov", "glm", "negbin")) || is.null(fit[["qr"]])) {
    .unsupported("this model, which was fitted outside FUN, cannot be used item by item")
  }
  parts <- unclass(fit$qr)
  shared <- list(
    qr = list(qr = .double_matrix(parts$qr), rank = parts$rank, qraux = parts$qraux, pivot = parts$pivot),
    excludes = inherits(fit[["na.action"]], "exclude"), frame = .later(function() .frame_of_fields(object))
  )
  if (inherits(object, "glm")) {
    if (is.null(fit[["y"]])) .lacks("a glm that has not kept its response")
    return(c(shared, list(
      y = as.double(fit$y), weights = as.double(fit$prior.weights), eta = .bare(fit$linear.predictors),
      working_weights = .bare(fit$weights)
    )))
  }
  residuals <- function() {
    .check_unexplained(.double_matrix(fit$effects), fit$rank)
    .bare(fit$residuals)
  }
  c(shared, list(
    intercept = fit$assign[[1L]] == 0L, response = .bare(fit$fitted.values) + .bare(fit$residuals),
    residuals = .later(residuals)
  ))
}

.frame_of_fields <- function(object) {
  fit <- unclass(object)
  outline <- .outline(object)
  formula <- .part_of_shape(outline$shape, "formula")
  roles <- .formula_variables(formula)
  given <- lapply(.one_by_one(roles$places), function(k) unclass(fit[["model"]])[[.static(k)]])
  variables <- .with_contrasts(lapply(given, .model_variable), roles$labels, .part_of_shape(outline$shape, "contrasts"))
  c(.model_matrix(formula, variables, length(fit$residuals)), list(
    formula = formula, variables = variables, labels = roles$labels, term_labels = roles$terms,
    has_factors = any(unlist(lapply(variables[-1L], function(variable) variable$is_factor))),
    weights = if (!inherits(object, "glm")) fit[["weights"]], offset = fit[["offset"]],
    has_offset_argument = .static(.part_of_shape(outline$shape, "has_offset_argument")),
    call = .later(function() fit$call),
    locals = .part_of_shape(outline$shape, "locals"),
    by_row = function(values) .with_names(values, .later(function() names(fit$residuals)))
  ))
}

entry(c(formula, terms), pure, example(all.vars(f(lm(y ~ x)))), probe(numbers, all.vars(f(line(x)))))
formula <- function(x, ...) if (inherits(x, "formula")) x else .needs_a_model()
terms <- function(x, ...) if (is.data.frame(x) && !is.null(attr(x, "terms"))) attr(x, "terms") else .needs_a_model()

entry(formula.lm, method, probe(numbers, all.vars(formula(line(x)))))
formula.lm <- function(x, ...) {
  if (is.null(attr(x, "gpuapply.plain"))) formula(unclass(x)$terms) else .shared_formula(.plain_fit(x)$frame)
}

entry(formula.glm, method, probe(numbers, all.vars(formula(curve(x)))))
formula.glm <- function(x, ...) formula.lm(x)

terms.lm <- function(x, ...) unclass(x)$terms

entry(c(weights, family), pure, example(f(glm(y ~ x))[[1L]]), probe(numbers, f(curve(x))[[1L]]))
weights <- function(object, ...) .unpadded(object)$weights
family <- function(object, ...) .needs_a_model()

weights.lm <- function(object, ...) {
  if (!is.null(unclass(object)[["weights"]])) .bare(.padded(object, unclass(object)$weights))
}

entry(weights.glm, method, probe(numbers, weights(curve(x), "working")))
weights.glm <- function(object, type = c("prior", "working"), ...) {
  .padded(object, if (match.arg(type) == "prior") unclass(object)$prior.weights else unclass(object)$weights)
}
