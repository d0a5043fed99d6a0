# Confidence intervals of a glm from profiles of its likelihood, after Venables and Ripley (2002, section 8.4).

# The signed roots of the rise in deviance, as coefficient j moves from its estimate in even steps until they pass
# `reach` on each side.
.deviance_profile <- function(object, j, error, dispersion, reach) {
  plain <- .plain_fit(object)
  fit <- unclass(object)
  x <- plain$frame$x
  estimate <- fit$coefficients[[j]]
  values <- rep(estimate, 19L)
  roots <- rep(0, 19L)
  is_taken <- seq_len(19L) == 10L
  eta <- plain$eta
  direction <- -1L
  step <- 1L
  while (direction <= 1L) {
    at <- 10L + direction * step
    values[at] <- estimate + direction * step * reach / 5 * error
    offset <- .frame_offset(plain$frame) + x[, j] * values[at]
    held <- .glm_iterations(x[, -j, drop = FALSE], plain, offset, eta, .kind_of_glm(object), fit$control)
    rise <- (held$deviance - fit$deviance) / dispersion
    if (!(rise > 1e-6)) .left_to_r("a profile does not rise")
    roots[at] <- direction * sqrt(rise)
    is_taken[at] <- TRUE
    goes_on <- step < 9L && sqrt(rise) < reach
    eta <- if (goes_on) held$eta else plain$eta
    step <- if (goes_on) step + 1L else 1L
    if (!goes_on) direction <- direction + 2L
  }
  list(values = values[is_taken], roots = roots[is_taken])
}

entry(confint.glm, method, solver, probe(numbers, signif(confint(glm(response ~ x, poisson)), 6L)))
confint.glm <- function(object, parm, level = 0.95, ...) {
  if (...length() > 0L) .unsupported("confint() of a glm takes `parm` and `level`")
  labels <- names(unclass(object)$coefficients)
  places <- if (missing(parm)) seq_along(labels) else if (is.character(parm)) match(parm, labels) else parm
  if (anyNA(unclass(object)$coefficients) || length(labels) < 2L || !all(places %in% seq_along(labels))) {
    .lacks("the profile of an aliased, a missing or the only coefficient")
  }
  message("Waiting for profiling to be done...")
  summary <- unclass(summary(object))
  tails <- c(1 - level, 1 + level) / 2
  is_fixed <- .static(.kind_of_glm(object)$labels[1L] %in% c("binomial", "poisson", "negative.binomial"))
  reach <- sqrt(if (is_fixed) qchisq(1 - (1 - level) / 4, 1) else qf(1 - (1 - level) / 4, 1, summary$df.residual))
  limits <- matrix(0, length(places), 2L, dimnames = list(labels[places], .percent_labels(tails)))
  for (k in seq_along(places)) {
    j <- places[[k]]
    error <- sqrt(summary$cov.scaled[j, j])
    profile <- .deviance_profile(object, j, error, summary$dispersion, reach)
    curve <- spline(profile$values, profile$roots)
    if (any(diff(curve$y) <= 0)) .left_to_r("a profile is not monotone")
    limits[k, ] <- approx(curve$y, curve$x, qnorm(tails))$y
  }
  if (.decided(length(places) == 1L)) limits[1L, ] else limits
}
