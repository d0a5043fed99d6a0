# Robust regression by M-estimation, after Huber (1981, chapter 7) and Hampel and others (1986).

class_entry(c(rlm, summary.rlm), pure_methods, of_package)

# Each gives psi(u) / u, which is a weight, or else the derivative of psi.
entry(c(`MASS::psi.huber`, `MASS::psi.bisquare`, `MASS::psi.hampel`), pure, inexact, continuous,
  probe(numbers, f(x - 4.5), f(x + 0.5, deriv = 1) + 0)
)
`MASS::psi.huber` <- function(u, k = 1.345, deriv = 0) if (.static(deriv)) abs(u) <= k else pmin(1, k / abs(u))

`MASS::psi.bisquare` <- function(u, c = 4.685, deriv = 0) {
  square <- (u / c)^2
  if (.static(deriv)) ifelse(square < 1, (1 - square) * (1 - 5 * square), 0) else (1 - pmin(1, square))^2
}

`MASS::psi.hampel` <- function(u, a = 2, b = 4, c = 8, deriv = 0) {
  size <- abs(u)
  if (.static(deriv)) return(ifelse(size <= a, 1, ifelse(size > b & size <= c, -a / (c - b), 0)))
  ifelse(size <= a, 1, a / size * pmin(1, pmax(c - size, 0) / (c - b)))
}

.psi_named <- function(psi) {
  if (!is.character(psi)) return(psi)
  switch(.static(psi),
    psi.huber = MASS::psi.huber, psi.bisquare = MASS::psi.bisquare, psi.hampel = MASS::psi.hampel,
    .unsupported("`psi` must be a function, or the name of one of MASS's")
  )
}

# The function that gives the next scale from the residuals and the last. Huber's proposal 2 is consistent for the
# normal distribution.
.scale_updater <- function(method, k, df) {
  if (method == "MAD") return(function(residuals, scale) median(abs(residuals)) / 0.6745)
  inside <- 2 * pnorm(k) - 1
  expected <- inside + k^2 * (1 - inside) - 2 * k * dnorm(k)
  function(residuals, scale) sqrt(sum(pmin(residuals^2, (k * scale)^2)) / (df * expected))
}

# Reweights until the residuals change by no more than `acc`, relative to their norm.
.m_estimate <- function(x, y, residuals, psi, next_scale, scale, maxit, acc) {
  # A promise that is first forced in a loop would have the first turn compiled apart.
  list(psi, next_scale, scale, acc)
  changes <- numeric(maxit)
  iter <- 0L
  repeat {
    iter <- iter + 1L
    scale <- next_scale(residuals, scale)
    if (!(scale > 1e-9 * max(abs(y)))) .left_to_r("half of the rows are fitted exactly")
    weights <- as.double(psi(residuals / scale))
    if (!all(is.finite(weights) & weights >= 0)) .left_to_r("a robust weight is negative or missing")
    root <- sqrt(weights)
    step <- .least_squares(x * root, y * root, 1e-7)[c("qr", "coefficients")]
    if (step$qr$rank < ncol(x)) .left_to_r("the rows that keep a weight do not fix all coefficients")
    before <- residuals
    residuals <- y - as.vector(x %*% step$coefficients)
    changes[iter] <- sqrt(sum((residuals - before)^2) / max(1e-20, sum(before^2)))
    converged <- changes[iter] <= acc
    if (!converged && iter < maxit) next
    if (!converged) warning("'rlm' failed to converge")
    return(list(
      coefficients = as.vector(step$coefficients), qr = step$qr, residuals = residuals, weights = weights,
      scale = scale, changes = changes[seq_len(iter)], converged = converged
    ))
  }
}

# The fields that both forms of rlm() share. `frame$weights` are inverse variances.
.robust_fit <- function(frame, y, ..., w = NULL, init = "ls", psi = MASS::psi.huber,
                        scale.est = c("MAD", "Huber", "proposal 2"), k2 = 1.345, method = "M", wt.method = "inv.var",
                        maxit = 20, acc = 1e-04, test.vec = "resid") {
  if (!identical(method, "M") || identical(init, "lts")) .unsupported("rlm() cannot start from a resampled fit")
  if (!is.null(w) || !identical(test.vec, "resid")) .unsupported("rlm() takes neither `w` nor `test.vec`")
  if (!is.null(frame$weights) && !identical(wt.method, "inv.var")) .unsupported("rlm() takes no case weights")
  if (!is.null(frame$offset)) .unsupported("rlm() takes no offset")
  for (name in .static(names(list(...)))) {
    if (!.static(name %in% c("k", "a", "b", "c"))) .unsupported("rlm() hands only `k`, `a`, `b` and `c` to `psi`")
  }
  if (maxit < 1L || any(frame$weights <= 0)) .left_to_r("`maxit` or a weight is not positive")
  given_psi <- .psi_named(psi)
  tuned_psi <- function(u, deriv = 0) .tuned_psi(given_psi, u, deriv, ...)
  root <- if (is.null(frame$weights)) 1 else sqrt(as.double(frame$weights))
  x <- frame$x * root
  plain_fit <- .least_squares(x, y * root, 1e-7)
  if (plain_fit$qr$rank < ncol(x)) stop("'x' is singular: singular fits are not implemented in 'rlm'")
  if (is.list(init)) init <- init$coef
  if (!identical(init, "ls") && (!is.numeric(init) || length(init) != ncol(x))) .left_to_r("`init` is invalid")
  residuals <- y * root - as.vector(x %*% (if (is.character(init)) plain_fit$coefficients else init))
  scale.est <- match.arg(scale.est)
  found <- .m_estimate(
    x, y * root, residuals, tuned_psi, .scale_updater(scale.est, k2, nrow(x) - ncol(x)),
    if (scale.est == "MAD") 0 else 1.4826 * median(abs(residuals)), maxit, acc
  )
  fitted <- function() as.vector(frame$x %*% found$coefficients)
  by_row <- function(values) .later(function() frame$by_row(values()))
  fields <- c(
    list(
      coefficients = .with_names(found$coefficients, frame$names), residuals = by_row(function() y - fitted()),
      wresid = by_row(function() found$residuals), effects = .refused_field("effects"), rank = ncol(x),
      fitted.values = by_row(fitted), assign = frame$assign, qr = .refused_field("qr"), df.residual = NA,
      w = .later(function() .shaped_like(found$weights, tuned_psi(frame$by_row(found$residuals)))),
      s = found$scale, psi = .refused_field("psi"), k2 = k2, weights = frame$weights, conv = found$changes,
      converged = found$converged
    ),
    .refused_fields(c("x", "call"))
  )
  list(fields = fields, plain = list(
    qr = found$qr, intercept = frame$intercept, response = y, residuals = .later(function() y - fitted()),
    frame = .later(function() frame), design_qr = plain_fit$qr, scaled_residuals = found$residuals / found$scale,
    robust_weights = found$weights, psi = .later(function() tuned_psi)
  ))
}

# R ignores a constant that `psi` does not have, with a warning, and so it is not simply passed on.
.tuned_psi <- function(psi, u, deriv, ...) {
  if (...length() == 0L) return(psi(u, deriv = deriv))
  tryCatch(psi(u, ..., deriv = deriv), error = function(condition) .left_to_r("`psi` lacks an argument"))
}

entry(`MASS::rlm`, inexact, solver, options(na.action, contrasts),
  probe(numbers, signif(f(cbind(1, x = x), response, psi = MASS::psi.hampel)$s, 6L))
)
`MASS::rlm` <- function(x, ...) {
  if (missing(x)) return(.rlm_of_formula(..., call = NULL))
  .rlm_of_matrix(x, ...)
}

entry(rlm.formula, method, inexact, solver, options(na.action, contrasts),
  probe(numbers, signif(MASS::rlm(response ~ x, weights = 1:8)$coefficients, 6L))
)
rlm.formula <- function(formula, data = NULL, weights = NULL, ...) {
  .rlm_of_formula(
    formula, data, weights, ..., call = substitute(MASS::rlm(formula = formula, data = data, weights = weights, ...))
  )
}

.rlm_of_formula <- function(formula, data = NULL, weights = NULL, ..., subset, na.action, model = TRUE,
                            contrasts = NULL, call) {
  .model_frame(
    formula, data, .model_argument(weights, data, formula), NULL,
    if (!missing(subset)) .within(data, subset, formula), na.action, contrasts,
    call = call, then = function(frame) .rlm_of_frame(frame, model, ...)
  )
}

.rlm_of_frame <- function(frame, model, ...) {
  # rlm() keeps a level that no row has, and so finds the model singular.
  .check_all_levels_occur(frame)
  fit <- .robust_fit(frame, as.double(.glm_vector_response(frame$response)), ...)
  fields <- fit$fields
  if (is.null(frame$weights)) fields$weights <- rep(1, nrow(frame$x))
  more <- c("terms", if (frame$has_factors) "contrasts", "xlevels", "na.action", if (.static(model)) "model")
  .fitted_model(c(fields, .frame_fields(frame, more)), fit$plain, c("rlm", "lm"), frame)
}

.rlm_of_matrix <- function(x, y, weights = NULL, ...) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (!is.numeric(x) || !is.numeric(y) || is.matrix(y)) .unsupported("rlm() takes a numeric matrix and a vector")
  if (NROW(x) != length(y) || (!is.null(weights) && length(weights) != length(y))) .left_to_r("lengths differ")
  if (!is.matrix(x)) .lacks("a vector as `x`")
  by_row <- function(values) if (is.null(rownames(x)) && is.null(names(y))) values else .lacks("these rows' names")
  names <- colnames(x)
  frame <- list(
    x = .double_matrix(x), names = if (is.null(names)) paste0("X", seq_len(.decided(ncol(x)))) else names,
    weights = weights, assign = attr(x, "assign"), by_row = by_row
  )
  fit <- .robust_fit(frame, as.double(y), ...)
  fields <- fit$fields
  attr(fields, "gpuapply.plain") <- fit$plain
  .with_class(fields, c("rlm", "lm"))
}

# Huber's covariance, with his correction for small samples.
entry(summary.rlm, method, probe(numbers, signif(summary(MASS::rlm(response ~ x))$coefficients, 6L)))
summary.rlm <- function(object, method = "XtX", correlation = FALSE, ...) {
  if (!identical(method, "XtX") || .static(correlation)) .unsupported("summary() of rlm() takes no options")
  fit <- unclass(object)
  plain <- .plain_fit(object)
  n <- length(plain$response)
  df <- n - fit$rank
  slopes <- as.double(plain$psi(plain$scaled_residuals, 1))
  correction <- 1 + fit$rank * var(slopes) / (n * mean(slopes)^2)
  influences <- fit$s * plain$scaled_residuals * plain$psi(plain$scaled_residuals)
  deviation <- sqrt(sum(influences^2) / df) * correction / mean(slopes)
  unscaled <- .estimable(object, plain$design_qr)$unscaled
  errors <- deviation * sqrt(.bare(diag(unscaled)))
  estimates <- .bare(fit$coefficients)
  labels <- list(names(fit$coefficients), c("Value", "Std. Error", "t value"))
  fields <- c(
    .refused_fields("call"), .with_names(list(NULL), NA_character_),
    list(
      residuals = .later(function() fit$wresid),
      coefficients = .with_dim(c(estimates, errors, estimates / errors), c(fit$rank, 3L), labels),
      sigma = fit$s, stddev = deviation, df = c(fit$rank, df, fit$rank), r.squared = NA, cov.unscaled = unscaled,
      terms = NA
    )
  )
  .with_class(fields, "summary.rlm")
}

entry(vcov.rlm, method, probe(numbers, signif(vcov(MASS::rlm(response ~ x)), 6L)))
vcov.rlm <- function(object, ...) {
  summary <- unclass(summary.rlm(object))
  summary$stddev^2 * summary$cov.unscaled
}

entry(predict.rlm, method, probe(numbers, signif(predict(MASS::rlm(response ~ x), data.frame(x = 1:2)), 6L)))
predict.rlm <- function(object, newdata = NULL, ...) {
  if (...length() > 0L) .unsupported("predict() of rlm() takes only `newdata`")
  predict.lm(object, newdata)
}
