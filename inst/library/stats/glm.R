# Generalised linear models, by iteratively reweighted least squares.

class_entry(glm, pure_methods)

# Only what shapes the code is passed to a routine, so that fits of the same kind share it.
.bare_kind <- function(kind) list(labels = c(kind$labels[1L], kind$labels[2L], kind$labels[3L]), theta = kind$theta)
.bare_limits <- function(control) list(epsilon = control$epsilon, maxit = control$maxit)

# Fits from the coefficients `start`, or else from `eta`, or else from the family's first guess.
.glm_iterations <- function(x, data, offset, eta, kind, control, start = NULL) {
  if (is.null(eta) && !is.null(start)) eta <- offset + x %*% start
  if (is.null(eta)) eta <- .glm_link(.static(kind$labels[2L]))$link(as.double(data$start))
  data <- list(y = as.double(data$y), weights = as.double(data$weights), offset = as.double(offset))
  .outlined(
    .reweighted_least_squares, .double_matrix(x), data, as.double(eta), if (!is.null(start)) as.double(start),
    .bare_kind(kind), .bare_limits(control)
  )
}

.glm_point <- function(x, data, family, coefficients) {
  eta <- .linear_predictor(x, coefficients) + data$offset
  mu <- family$mean(eta)
  list(coefficients = coefficients, eta = eta, mu = mu, deviance = sum(data$weights * family$deviances(data$y, mu)))
}

# The point that a step towards `aim` reaches. One that leaves the family's range goes halfway back to `last` until it
# is within it. There is no `last`, but NaN, before the first step.
.glm_step <- function(x, data, family, aim, last, most_halvings) {
  point <- .glm_point(x, data, family, aim)
  if (family$is_safe) return(c(point, list(is_cut = FALSE)))
  is_within <- function(point) {
    # A predictor that is 0 but for rounding errors is on either side of the end of the range.
    if (isTRUE(min(abs(point$eta)) < 1e-11 * max(abs(point$eta)))) .left_to_r("a glm is at the end of its range")
    is.finite(point$deviance) && family$is_valid(point$eta, point$mu)
  }
  diverged <- 0L
  strayed <- 0L
  while (!is_within(point)) {
    if (any(is.nan(last))) stop("no valid set of coefficients has been found: please supply starting values")
    if (is.finite(point$deviance) || strayed > 0L) strayed <- strayed + 1L else diverged <- diverged + 1L
    if (strayed > 0L) warning("step size truncated: out of bounds") else warning("step size truncated: divergence")
    if (max(diverged, strayed) > most_halvings) stop("cannot correct step size")
    if (anyNA(point$coefficients + last)) .left_to_r("a step of a rank-deficient glm is halved")
    point <- .glm_point(x, data, family, (point$coefficients + last) / 2)
  }
  c(point, list(is_cut = diverged + strayed > 0L))
}

.working_fit <- function(x, y, weights, tolerance) {
  .weighted_least_squares(x, y, weights, tolerance)[c("qr", "effects", "coefficients")]
}

# Stops once the deviance changes by less than `epsilon`, relative to itself plus 0.1.
.reweighted_least_squares <- function(x, data, eta, start, kind, control) {
  family <- .glm_family(kind)
  mu <- family$mean(eta)
  if (!family$is_valid(eta, mu)) stop("cannot find valid starting values: please specify some")
  deviance <- sum(data$weights * family$deviances(data$y, mu))
  last <- if (is.null(start)) rep(NaN, ncol(x)) else start
  tolerance <- min(1e-7, control$epsilon / 1000)
  iter <- 0L
  # These have their sizes from the start, which then stay known.
  coefficients <- last
  weights <- effects <- eta
  qr <- list(qr = x, rank = ncol(x), qraux = last, pivot = seq_len(ncol(x)))
  converged <- boundary <- FALSE
  repeat {
    iter <- iter + 1L
    slope <- family$slope(eta)
    weights <- data$weights * slope^2 / family$variance(mu)
    if (!family$is_safe && !all(is.finite(weights) & (weights > 0 | data$weights == 0))) {
      .left_to_r("a working weight of a glm is not positive")
    }
    working <- eta - data$offset + (data$y - mu) / slope
    step <- .outlined(.working_fit, x, working, weights, tolerance)
    point <- .glm_step(x, data, family, as.vector(step$coefficients), last, control$maxit)
    if (!is.finite(point$deviance)) .unsupported("the fit diverged")
    converged <- abs(point$deviance - deviance) / (abs(point$deviance) + 0.1) < control$epsilon
    eta <- point$eta
    mu <- point$mu
    deviance <- point$deviance
    if (!family$is_safe) last <- point$coefficients
    coefficients <- point$coefficients
    boundary <- point$is_cut
    qr <- step$qr
    effects <- as.vector(step$effects)
    if (converged || iter >= control$maxit) break
  }
  # With separation the means run off to an end, and the last steps rest on rounding errors.
  if (iter > 12L && family$room(mu) < 1e-12) .left_to_r("the data of a glm are separated")
  if (!converged) warning("glm.fit: algorithm did not converge")
  if (boundary) warning("glm.fit: algorithm stopped at boundary value")
  if (family$on_boundary(mu)) warning("glm.fit: fitted means numerically at their limit occurred")
  list(
    qr = qr, effects = effects, coefficients = coefficients, eta = eta, mu = mu, weights = weights, deviance = deviance,
    iter = iter, converged = converged, boundary = boundary
  )
}

# `start` is the predictor from which an intercept is fitted beside an offset, or NULL.
.null_deviance <- function(frame, data, offset, start, kind, control) {
  n <- length(data$y)
  if (frame$intercept && !is.null(frame$offset)) {
    return(.glm_iterations(matrix(1, n, 1L), data, offset, start, kind, control)$deviance)
  }
  family <- .glm_family(kind)
  mu <- if (frame$intercept) rep(sum(data$weights * data$y) / sum(data$weights), n) else family$mean(offset)
  sum(data$weights * family$deviances(data$y, mu))
}

.glm_control <- function(control) {
  if (!.is_shared(control)) .unsupported("all items must share glm()'s `control`")
  control <- do.call(glm.control, control)
  if (.static(control$trace)) .unsupported("glm() cannot print a trace")
  control
}

# `given` is a model's frame, or its `x`, `response` and `weights`.
.glm_observations <- function(given, kind) {
  if (!is.null(given$weights) && any(given$weights < 0)) stop("negative weights not allowed")
  weights <- if (is.null(given$weights)) rep(1, nrow(given$x)) else given$weights
  observed <- .glm_family(kind)$observe(given$response, weights)
  if (!any(observed$weights > 0)) .unsupported("a model needs a row with some weight")
  if (kind$labels[1L] == "poisson" && any(abs(observed$y - round(observed$y)) > 1e-7 * pmax(observed$y, 1))) {
    warning("non-integer x near ", max(observed$y))
  }
  observed
}

.frame_offset <- function(frame) if (is.null(frame$offset)) rep(0, nrow(frame$x)) else frame$offset

.check_glm_start <- function(start, x) {
  if (!is.null(start) && length(start) != ncol(x)) stop("'start' needs one value for each coefficient")
}

.has_scale_in_likelihood <- function(kind) .static(kind$labels[1L] %in% c("gaussian", "Gamma", "inverse.gaussian"))

.observed_and_fitted <- function(given, start, kind, control) {
  observed <- .glm_observations(given, kind)
  .check_glm_start(start, given$x)
  if (is.null(start) && kind$labels[1L] == "gaussian" && kind$labels[2L] == "log" && any(observed$y <= 0)) {
    stop("cannot find valid starting values: please specify some")
  }
  fit <- .glm_iterations(given$x, observed, .frame_offset(given), NULL, kind, control, start)
  list(observed = observed, fit = fit)
}

.glm_of_frame <- function(frame, family, start, control, singular.ok) {
  kind <- .family_kind(family)
  if (frame$response$is_text) .unsupported("a response cannot be strings; make it a factor")
  response <- frame$response[c("values", "is_factor", "drops_levels")]
  given <- list(x = .double_matrix(frame$x), response = response, weights = frame$weights, offset = frame$offset)
  found <- .outlined(.observed_and_fitted, given, start, .bare_kind(kind), .bare_limits(control))
  .check_rank(found$fit$qr, singular.ok)
  .glm_parts(frame, found$observed, found$fit, kind, control, function() .glm_family(kind)$link(found$fit$mu))
}

.glm_aic <- function(observed, mu, deviance, kind) .glm_family(kind)$aic(observed, mu, deviance)

# The fields that all fitters of a glm share, and what the methods need beside them.
.glm_parts <- function(frame, observed, fit, kind, control, null_start) {
  family <- .glm_family(kind)
  by_row <- function(values) .later(function() frame$by_row(values()))
  like_response <- function(values) .later(function() frame$like_response(frame$by_row(values())))
  cases <- sum(observed$weights > 0)
  # With no residual to spare, only a family with a scale divides by its deviance or takes the logarithm.
  checked <- function(deviance, df) {
    is_blurred <- deviance < .dot(observed$weights, family$blur(observed$y))
    if (is_blurred && (df > 0L || .has_scale_in_likelihood(kind))) .left_to_r("a fit is perfect")
    deviance
  }
  deviance <- function() checked(fit$deviance, cases - fit$qr$rank)
  null_deviance <- function() .null_deviance(frame, observed, .frame_offset(frame), null_start(), kind, control)
  # R works out every field, and these may warn or fail.
  if (kind$labels[1L] == "Gamma") deviance()
  if (!family$is_safe && (!frame$intercept || !is.null(frame$offset))) null_deviance()
  fields <- list(
    coefficients = .with_names(fit$coefficients, frame$names),
    residuals = like_response(function() {
      deviance()
      (observed$y - fit$mu) / family$slope(fit$eta)
    }),
    fitted.values = by_row(function() fit$mu),
    effects = .later(function() .with_names(fit$effects, .effect_names(fit$qr, frame$names))),
    R = .refused_field("R"),
    rank = fit$qr$rank,
    qr = .refused_field("qr"),
    family = .family_field(kind),
    linear.predictors = by_row(function() fit$eta),
    deviance = .later(deviance),
    aic = .later(function() {
      spread <- if (.has_scale_in_likelihood(kind)) deviance()
      .outlined(.glm_aic, observed, fit$mu, spread, .bare_kind(kind)) + 2 * fit$qr$rank
    }),
    null.deviance = .later(function() checked(null_deviance(), 1L)),
    iter = fit$iter,
    weights = by_row(function() fit$weights),
    prior.weights = by_row(function() observed$weights),
    df.residual = cases - fit$qr$rank,
    df.null = cases - frame$intercept,
    y = like_response(function() observed$y),
    converged = fit$converged,
    boundary = fit$boundary
  )
  list(fields = fields, plain = list(
    qr = fit$qr, y = observed$y, weights = observed$weights, eta = fit$eta, working_weights = fit$weights,
    frame = .later(function() frame)
  ))
}

.check_glm_arguments <- function(keeps_matrix, keeps_response, method, has_starting_rows) {
  .check_fit_method(method, "glm.fit", 0L)
  if (has_starting_rows) .unsupported("a glm takes starting values only as `start`")
  if (.static(keeps_matrix) || !.static(keeps_response)) .unsupported("a glm keeps its response, and not its matrix")
}

entry(glm, takes_text, inexact, continuous, options(na.action, contrasts),
  example(coef(glm(y ~ x))),
  probe(numbers, glm(response ~ x, poisson)$coefficients, glm(response ~ x, Gamma)$aic)
)
glm <- function(formula, family = "gaussian", data = NULL, weights, subset, na.action, start = NULL, etastart, mustart,
                offset, control = list(...), model = TRUE, method = "glm.fit", x = FALSE, y = TRUE,
                singular.ok = TRUE, contrasts = NULL, ...) {
  .check_glm_arguments(x, y, method, !missing(etastart) || !missing(mustart))
  control <- .glm_control(control)
  .model_frame(
    formula, data,
    if (!missing(weights)) .model_argument(weights, data, formula),
    if (!missing(offset)) .model_argument(offset, data, formula),
    if (!missing(subset)) .within(data, subset, formula), na.action, contrasts,
    call = .full_call(sys.call(), "stats::glm"),
    then = function(frame) .glm_object(frame, .glm_of_frame(frame, family, start, control, singular.ok), control, model)
  )
}

.glm_object <- function(frame, fit, control, model) {
  fields <- c(
    fit$fields, .frame_fields(frame, c(if (.static(model)) "model", "na.action", "call", "formula", "terms", "data")),
    list(offset = frame$offset, control = control, method = "glm.fit"), .frame_fields(frame, c("contrasts", "xlevels"))
  )
  .fitted_model(fields, fit$plain, c("glm", "lm"), frame)
}

entry(glm.fit, inexact, continuous, takes_numbers,
  example(glm.fit(cbind(1, x), y)$rank),
  probe(numbers, glm.fit(cbind(1, x), outcome, family = binomial())$coefficients)
)
glm.fit <- function(x, y, weights = NULL, start = NULL, ..., offset = NULL, family = gaussian(), control = list(),
                    intercept = TRUE, singular.ok = TRUE) {
  if (...length() > 0L) .unsupported("glm.fit() takes starting values only as `start`")
  if (!inherits(family, "family")) stop("'family' argument seems not to be a valid family object")
  if (anyNA(y) || NROW(y) != NROW(x)) .lacks("a response with missing values, or of another length")
  labels <- if (is.matrix(y)) rownames(y) else names(y)
  frame <- list(
    x = .double_matrix(x), names = colnames(x), response = .model_variable(y), weights = weights, offset = offset,
    intercept = intercept, by_row = function(values) .with_names(values, labels),
    like_response = function(values) .with_remarks_of(y, values, TRUE)
  )
  fields <- .glm_of_frame(frame, family, start, .glm_control(control), singular.ok)$fields
  fields$effects <- .refused_field("effects")
  if (!is.null(offset)) fields$null.deviance <- .refused_field("null.deviance")
  fields
}
