# Linear models.

class_entry(lm, pure_methods)

# Least squares for plain matrices. Residuals cost a second pass, so they are a function, as is the check that they
# are more than rounding errors.
.least_squares <- function(x, y, tol) {
  if (nrow(x) == 0L) stop("0 (non-NA) cases")
  if (ncol(x) == 0L) .unsupported("a model needs at least one column")
  decomposition <- .decomposed(x, tol)
  effects <- .reflect(decomposition, .right_hand_sides(y), TRUE)
  list(
    qr = decomposition,
    effects = effects,
    coefficients = .unpivoted_coefficients(decomposition, effects),
    residuals = function() .projection(decomposition, effects, FALSE),
    check = function() .check_unexplained(effects, decomposition$rank)
  )
}

# `value`, which rests on the residuals of `fit`.
.unless_perfect <- function(fit, value) {
  fit$check()
  value
}

# Where residuals are found by subtraction, those of a fit with none to spare are rounding errors too.
.unless_saturated <- function(fit, value) {
  if (nrow(fit$effects) == fit$qr$rank) .left_to_r("a fit is perfect")
  .unless_perfect(fit, value)
}

# Rows with no weight take no part.
.weighted_least_squares <- function(x, y, weights, tol) {
  used <- weights > 0
  if (!.usually(all(used))) x <- x[used, , drop = FALSE]
  scale <- sqrt(.rows_kept(weights, used))
  scaled <- .grid(nrow(x), ncol(x), function(i, j) x[i, j] * scale[i])
  .least_squares(.shaped_like(scaled, x), .rows_kept(y, used) * scale, tol)
}

.linear_predictor <- function(x, coefficients) {
  as.vector(x %*% .tabulate(ncol(x), function(j) .pick(is.na(coefficients[j]), 0, coefficients[j])))
}

.effect_names <- function(qr, labels) {
  .tabulate(nrow(qr$qr), function(i) if (i <= qr$rank) labels[qr$pivot[i]] else "")
}

.model_qr <- function(qr, tol) {
  .public_qr(list(qr = qr$qr, qraux = qr$qraux, pivot = qr$pivot, tol = tol, rank = qr$rank))
}

.check_rank <- function(qr, singular.ok) if (!singular.ok && qr$rank < ncol(qr$qr)) stop("singular fit encountered")

.check_fit_method <- function(method, expected, extra_arguments) {
  if (!.static(identical(method, expected)) || extra_arguments > 0L) {
    .unsupported("a model is fitted only by its default method, with no further arguments")
  }
}

entry(.lm.fit, pure, inexact, continuous,
  example(.lm.fit(cbind(1, x), y)$rank),
  probe(numbers, .lm.fit(cbind(1, x), response)$coefficients)
)
.lm.fit <- function(x, y, tol = 1e-07) {
  if (!is.matrix(x)) stop("'x' is not a matrix")
  fit <- .least_squares(.double_matrix(x), y, tol)
  pivoted <- .back_substitute(fit$qr, fit$effects, 0)
  list(
    qr = .later(function() .unless_deficient(fit$qr, .with_attributes_of(fit$qr$qr, x))),
    coefficients = if (is.matrix(y) && .decided(ncol(y) > 1L)) pivoted else as.vector(pivoted),
    residuals = .later(function() .unless_perfect(fit, .with_attributes_of(fit$residuals(), y))),
    effects = .later(function() .unless_perfect(fit, .with_attributes_of(fit$effects, y))),
    rank = fit$qr$rank,
    pivot = fit$qr$pivot,
    qraux = .later(function() .unless_deficient(fit$qr, fit$qr$qraux)),
    tol = tol,
    pivoted = any(fit$qr$pivot != seq_len(ncol(x)))
  )
}

.column_labels <- function(x) if (is.null(colnames(x))) paste0("x", seq_len(.decided(ncol(x)))) else colnames(x)

entry(lm.fit, pure, inexact, continuous, takes_numbers,
  example(lm.fit(cbind(1, x), y)$rank),
  probe(numbers, lm.fit(cbind(1, x), response)$residuals)
)
lm.fit <- function(x, y, offset = NULL, method = "qr", tol = 1e-07, singular.ok = TRUE, ...) {
  .check_fit_method(method, "qr", ...length())
  if (!is.matrix(x)) stop("'x' must be a matrix")
  if (!is.null(attr(y, "class"))) .unsupported("lm.fit() takes a response with no class")
  several <- is.matrix(y) && .decided(ncol(y) > 1L)
  if (!several) y <- drop(y)
  if (!is.null(offset)) y <- y - offset
  fit <- .least_squares(x, y, tol)
  .check_rank(fit$qr, singular.ok)
  labels <- .column_labels(x)
  by_row <- function(values, labels) {
    if (!several) return(.with_names(as.vector(values), labels))
    dimnames(values) <- list(labels, colnames(y))
    values
  }
  residuals <- function() .with_attributes_of(fit$residuals(), y)
  list(
    coefficients = by_row(fit$coefficients, labels),
    residuals = .later(function() .unless_perfect(fit, residuals())),
    effects = .later(function() .unless_perfect(fit, by_row(fit$effects, .effect_names(fit$qr, labels)))),
    rank = fit$qr$rank,
    fitted.values = .later(function() if (is.null(offset)) y - residuals() else y - residuals() + offset),
    assign = attr(x, "assign"),
    qr = .later(function() .model_qr(fit$qr, tol)),
    df.residual = nrow(x) - fit$qr$rank
  )
}

entry(lm.wfit, inexact, continuous, takes_numbers,
  example(lm.wfit(cbind(1, x), y, x)$rank),
  probe(numbers, lm.wfit(cbind(1, x), response, 1:8)$coefficients)
)
lm.wfit <- function(x, y, w, ..., tol = 1e-07) {
  if (...length() > 0L || !is.matrix(x) || is.matrix(y)) .unsupported("lm.wfit() takes one response, and `tol`")
  if (length(w) != nrow(x) || length(y) != nrow(x) || anyNA(w) || any(w < 0)) stop("invalid weights or response")
  if (!any(w > 0)) .unsupported("a model needs a row with some weight")
  fit <- .weighted_least_squares(.double_matrix(x), y, .bare(w), tol)
  fitted <- function() .with_names(.linear_predictor(x, fit$coefficients), names(y) %||% names(w))
  c(
    list(
      coefficients = .with_names(as.vector(fit$coefficients), .column_labels(x)),
      residuals = .later(function() .unless_saturated(fit, y - fitted())), fitted.values = .later(fitted),
      effects = .refused_field("effects"), weights = w, rank = fit$qr$rank
    ),
    .refused_fields(c("assign", "qr")), list(df.residual = nrow(fit$qr$qr) - fit$qr$rank)
  )
}

.lm_qr <- function(qr, frame) {
  if (!is.null(frame$weights)) .unsupported("the field `qr` of a weighted fit cannot be made on the device")
  labelled <- .shaped_like(qr$qr, .labelled_model_matrix(frame))
  attr(labelled, "dimnames") <- list(.axis_labels(labelled, 1L), frame$names[qr$pivot])
  qr$qr <- labelled
  .model_qr(qr, 1e-7)
}

# The call with all its arguments named, or NULL where that is not known.
.full_call <- function(call, fitter) if (.is_shared(call)) .call_matched_to(call, fitter)

# `plain` is what the methods need beyond the fields: the decomposition, and the rows' values without their names.
.fitted_model <- function(fields, plain, class, frame) {
  attr(fields, "gpuapply.plain") <- c(plain, list(excludes = isTRUE(frame$excludes)))
  .with_field_if(frame$omits, .with_class(fields, class), "na.action")
}

entry(lm, takes_text, inexact, continuous, options(na.action, contrasts),
  example(coef(lm(y ~ x + g, d))),
  probe(numbers, lm(response ~ x * halves, weights = 1:8)$coefficients)
)
lm <- function(formula, data = NULL, subset, weights, na.action, method = "qr", model = TRUE, x = FALSE, y = FALSE,
               qr = TRUE, singular.ok = TRUE, contrasts = NULL, offset, ...) {
  .check_fit_method(method, "qr", ...length())
  if (!.static(qr)) .unsupported("lm() always keeps its decomposition")
  .model_frame(
    formula, data,
    if (!missing(weights)) .model_argument(weights, data, formula),
    if (!missing(offset)) .model_argument(offset, data, formula),
    if (!missing(subset)) .within(data, subset, formula), na.action, contrasts,
    call = .full_call(sys.call(), "stats::lm"), then = function(frame) .lm_of_frame(frame, singular.ok, model, x, y)
  )
}

.lm_of_frame <- function(frame, singular.ok, model, x, y) {
  if (frame$response$drops_levels) .unsupported("lm() takes a numeric response")
  if (.static(ncol(frame$response$values) != 1L)) return(.lm_of_several_responses(frame, singular.ok, model, x || y))
  response <- as.double(frame$response$values) - frame$response$is_factor
  target <- if (is.null(frame$offset)) response else response - frame$offset
  weighted <- !is.null(frame$weights)
  if (weighted && any(frame$weights < 0)) stop("missing or negative weights not allowed")
  if (weighted && !any(frame$weights > 0)) .unsupported("a model needs a row with some weight")
  fit <- if (weighted) {
    .weighted_least_squares(frame$x, target, frame$weights, 1e-7)
  } else {
    .least_squares(frame$x, target, 1e-7)
  }
  .check_rank(fit$qr, singular.ok)
  residuals <- function() {
    if (weighted) target - .linear_predictor(frame$x, fit$coefficients) else as.vector(fit$residuals())
  }
  checked_residuals <- function() (if (weighted) .unless_saturated else .unless_perfect)(fit, residuals())
  fields <- list(
    coefficients = .with_names(as.vector(fit$coefficients)[seq_along(frame$names)], frame$names),
    residuals = .later(function() frame$like_response(frame$by_row(checked_residuals()))),
    effects = .later(function() {
      frame$like_response(.unless_perfect(fit, .with_names(as.vector(fit$effects), .effect_names(fit$qr, frame$names))))
    }),
    rank = fit$qr$rank,
    fitted.values = .later(function() frame$like_response(frame$by_row(response - residuals()))),
    weights = frame$weights
  )
  fields <- c(
    if (weighted) fields[c(1L, 2L, 5L, 3L, 6L, 4L)] else fields[1:5],
    list(assign = frame$assign, qr = .later(function() .lm_qr(fit$qr, frame))),
    list(df.residual = nrow(fit$qr$qr) - fit$qr$rank),
    list(na.action = .later(function() frame$na_action)),
    if (!is.null(frame$offset)) list(offset = frame$offset),
    .frame_fields(frame, c(if (frame$has_factors) "contrasts", if (frame$has_predictors) "xlevels", "call", "terms")),
    .frame_fields(frame, if (.static(model)) "model"),
    if (.static(x)) list(x = .later(function() .labelled_model_matrix(frame))),
    if (.static(y)) list(y = .later(function() frame$by_row(response)))
  )
  plain <- list(
    qr = fit$qr, intercept = frame$intercept, response = response, residuals = .later(checked_residuals),
    frame = .later(function() frame)
  )
  .fitted_model(fields, plain, "lm", frame)
}

# It has nothing `plain`, so that no method takes it for a fit to one response.
.lm_of_several_responses <- function(frame, singular.ok, model, keeps_data) {
  given <- frame$given[[1L]]
  is_plain <- all(names(attributes(given)) %in% c("dim", "dimnames")) && is.null(frame$weights) && is.null(frame$offset)
  if (!is_plain || !is.null(names(dimnames(given))) || frame$omits || keeps_data) {
    .lacks("such a model of several responses; fit each response apart")
  }
  design <- .labelled_model_matrix(frame)
  labels <- list(.axis_labels(design, 1L), colnames(given))
  fields <- lm.fit(design, .with_dim(as.double(given), dim(given), labels), singular.ok = singular.ok)
  fields$qr <- .refused_field("qr")
  others <- c(if (frame$has_factors) "contrasts", if (frame$has_predictors) "xlevels", "call", "terms")
  .with_class(c(fields, .frame_fields(frame, c(others, if (.static(model)) "model"))), c("mlm", "lm"))
}
