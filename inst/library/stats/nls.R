# Nonlinear regression: from the arguments of nls() to a search, and from there to the fit.

class_entry(c(nls, summary.nls, nlsModel), pure_methods)

entry(nls.control, pure)

# The variables of a formula, without the rows that are incomplete or are not in `subset`. As in R, one whose length is
# a multiple of the response's has rows, and any other is a constant.
.nonlinear_frame <- function(formula, data, parameters, weights, subset) {
  layout <- .nonlinear_variables(formula, parameters)
  if (!.static(layout$is_usual)) .unsupported("a nonlinear model needs a response, and all parameters on its right")
  labels <- .one_by_one(layout$names)
  variables <- lapply(labels, function(name) .variable(.formula_of_name(formula, name), 1L, data))
  names(variables) <- .static(as.character(unlist(layout$names)))
  for (variable in variables) {
    if (is.list(variable) || is.function(variable)) .unsupported("a nonlinear model's variables must be vectors")
  }
  response_of <- function(variables) .variable(.formula_side(formula, "left"), 1L, variables)
  n <- length(response_of(variables))
  if (n == 0L) .left_to_r("a model has no rows")
  has_rows <- function(variable) length(variable) %% n == 0L
  has_gaps <- function(variable) {
    if (has_rows(variable) && NROW(variable) != n) .left_to_r("the lengths of a model's variables differ")
    anyNA(variable)
  }
  is_complete <- .usually_complete(!any(unlist(lapply(c(variables, if (!is.null(weights)) list(weights)), has_gaps))))
  omits <- FALSE
  if (!is_complete || !is.null(subset)) {
    if (!is.data.frame(data) && !is.null(data) && length(unique(lengths(data))) > 1L) {
      .left_to_r("rows are left out of a list of unlike lengths")
    }
    complete_in <- function(variable) if (has_rows(variable)) .complete_rows(variable, n) else rep(TRUE, n)
    complete <- Reduce(`&`, lapply(variables, complete_in)) & .complete_rows(weights, n)
    rows <- if (is.null(subset)) which(complete) else .chosen_rows(subset, complete)
    omits <- length(rows) < (if (is.null(subset)) n else length(complete[subset]))
    variables <- lapply(variables, function(variable) if (has_rows(variable)) .rows_of(variable, rows) else variable)
    if (!is.null(weights)) weights <- weights[rows]
  }
  response <- response_of(variables)
  if (!is.numeric(response)) .unsupported("the response of a nonlinear model must be numeric")
  if (!is.null(weights) && any(weights < 0)) stop("missing or negative weights not allowed")
  list(variables = variables, response = .modest_column(as.double(response)), weights = weights, omits = omits)
}

# A function that turns a plain vector into a list shaped like `start`.
.parameter_list <- function(start) {
  sizes <- .static(unname(lengths(start)))
  before <- cumsum(sizes) - sizes
  places <- .with_names(seq_along(sizes), .static(names(start)))
  function(at) lapply(places, function(k) .tabulate(sizes[k], function(i) at[before[k] + i]))
}

.given_start <- function(start) {
  if (is.null(names(start))) .unsupported("`start` must have names")
  start <- .one_by_one(as.list(start))
  for (value in start) {
    if (!is.numeric(value) || !is.null(dim(value))) .unsupported("`start` must hold vectors of numbers")
  }
  start
}

.nls_search <- function(model, frame, start, control, has_gradient) {
  n <- length(frame$response)
  if (sum(if (is.null(frame$weights)) n else frame$weights > 0) <= length(start) || !all(is.finite(frame$response))) {
    .left_to_r("a nonlinear model has too few rows, or an infinite response")
  }
  roots <- if (!is.null(frame$weights)) sqrt(as.double(frame$weights))
  weighted <- function(values) if (is.null(roots)) values else roots * values
  found <- .gauss_newton(function(at) weighted(model(at)), weighted(frame$response), start, control, has_gradient)
  if (found$end != .search_end("converged")) {
    if (found$end == .search_end("unsure")) .left_to_r("a nonlinear fit does not converge")
    if (found$end == .search_end("too long") && control$warnOnly) .left_to_r("a nonlinear fit does not converge")
    stop("the model is not finite, its gradient is singular, or the iterations are too many")
  }
  # A bound that followed the differences would grow, though the search corrects itself.
  for (part in c("at", "unscaled", "squares")) found[[part]] <- .off_by(found[[part]], 1e-9 * abs(found[[part]]))
  found
}

.nls_control <- function(control) {
  if (!.is_shared(control) && length(control) > 0L) .unsupported("all items must share nls()'s `control`")
  settings <- .nls_settings(if (length(control) > 0L) as.list(control))
  if (.static(length(settings) != length(nls.control()))) .lacks("these entries of `control`")
  if (.static(settings$printEval || settings$nDcentral)) .lacks("`printEval` or `nDcentral`")
  if (.static(settings$tol < 1e-7)) .unsupported("whether nls() meets a `tol` below 1e-7 rests on rounding")
  settings
}

.nls_convergence <- function(found, is_self_started) {
  list(
    isConv = TRUE, finIter = if (is_self_started) .refused_field("finIter") else found$steps,
    finTol = .refused_field("finTol"), stopCode = 0L, stopMessage = "converged"
  )
}

entry(nls, inexact, solver, options(na.action),
  example(coef(nls(y ~ a * x^b, start = list(a = 1, b = 1)))),
  probe(numbers, signif(coef(nls(response ~ a * x^b, start = list(a = 3, b = 0.5))), 3))
)
nls <- function(formula, data = NULL, start, control = list(), algorithm = c("default", "plinear", "port"),
                trace = FALSE, subset, weights, na.action, model = FALSE, lower = -Inf, upper = Inf, ...) {
  algorithm <- match.arg(algorithm)
  # It reports "false convergence" on sound data, from starts that nothing but its own steps can tell apart.
  if (algorithm == "port") {
    .unsupported("only R can tell where the algorithm \"port\" fails; keep bounds by a transform, such as exp(log_k)")
  }
  if (algorithm == "plinear") .lacks("the algorithm \"plinear\"")
  if (.static(trace) || ...length() > 0L) .unsupported("nls() cannot print a trace, and takes no further arguments")
  if (!.is_shared(formula) || !inherits(formula, "formula")) .unsupported("all items must share one formula")
  if (!is.null(data) && !is.list(data)) .unsupported("`data` must be a list or a data frame")
  if (missing(na.action)) .check_na_omit_is_default()
  .check_na_action(na.action)
  if (any(lower != -Inf) || any(upper != Inf)) warning("upper and lower bounds ignored unless port")
  control <- .nls_control(control)
  starter <- .self_start_of(formula)
  if (missing(start) && .static(starter$name == "")) .unsupported("nls() needs `start`, or R's self-starting models")
  if (!missing(start)) start <- .given_start(start)
  frame <- .nonlinear_frame(
    formula, data, .static(if (missing(start)) starter$parameters else names(start)),
    if (!missing(weights)) .model_argument(weights, data, .formula_side(formula, "left")),
    if (!missing(subset)) .within(data, subset, .formula_side(formula, "left"))
  )
  .nls_fit(
    formula, frame, if (missing(start)) .unhandled(.self_start(formula, starter, frame)) else start, control,
    missing(start), .static(model), .full_call(sys.call(), "stats::nls")
  )
}

.nls_fit <- function(formula, frame, start, control, is_self_started, keeps_frame, call) {
  has_inner_names <- .static(any(unlist(lapply(start, function(part) !is.null(.held_names(part))))))
  if (has_inner_names && !.static(.nls_keeps_inner_names())) start <- lapply(start, as.vector)
  labels <- .static(names(unlist(start)))
  p <- length(labels)
  as_list <- .parameter_list(start)
  right <- .formula_side(formula, "right")
  n <- length(frame$response)
  model <- function(at) {
    values <- .variable(right, 1L, c(as_list(at), frame$variables))
    if (!is.numeric(values) || length(values) != n) .left_to_r("a model does not give a number for each row")
    .tabulate(n, function(i) as.double(.cycle(values, i)))
  }
  first <- as.double(unlist(start))
  has_gradient <- .static(.self_start_of(formula)$name != "")
  found <- .nls_search(model, frame, .tabulate(p, function(j) .cycle(first, j)), control, has_gradient)
  plain <- list(
    coefficients = .with_names(found$at, labels), squares = found$squares, response = frame$response,
    unscaled = .with_dim(found$unscaled, c(p, p), list(labels, labels)), fitted = .later(function() model(found$at)),
    formula = formula, scope = .later(function() c(as_list(found$at), frame$variables)), call = .later(function() call)
  )
  fields <- c(
    list(m = .later(function() .nls_model_field(plain)), convInfo = .nls_convergence(found, is_self_started)),
    .refused_fields(c("data", "call", "na.action", "dataClasses", if (keeps_frame) "model")),
    if (!is.null(frame$weights)) list(weights = frame$weights), list(control = control)
  )
  .fitted_model(fields, plain, "nls", frame)
}

# Of the functions in a fit's field `m`, those that only read it.
.nls_model_field <- function(plain) {
  parameters <- function() plain$coefficients
  readers <- list(deviance = function() plain$squares, getPars = parameters, getAllPars = parameters)
  others <- c(
    "resid", "fitted", "formula", "lhs", "gradient", "conv", "incr", "setVarying", "setPars", "getEnv", "trace", "Rmat",
    "predict"
  )
  .with_class(c(readers, .refused_fields(others)), "nlsModel")
}
