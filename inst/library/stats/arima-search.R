# The search for an ARIMA model's coefficients. One by conditional squares gives the start for one by the exact
# likelihood, in which partial correlations keep the autoregressions stationary (Jones, 1980).

# The likelihood at a point of a search. It is by conditional squares unless `is_exact`.
.arima_likelihood <- function(at, problem, is_exact, transforms) {
  coefficients <- .natural_coefficients(at, problem$form, transforms)
  process <- .arima_process(coefficients, problem$form)
  found <- if (is_exact && problem$needs_filter) {
    .kalman_filtered(.less_regression(problem$table, coefficients), process, problem$differences, problem$kappa)
  } else {
    z <- .less_regression(problem$differenced, coefficients)
    if (is_exact) .stationary_likelihood(z, process) else .conditional_likelihood(z, process, problem$given)
  }
  # A search steps back from conditional squares that overflow.
  is_sound <- if (is_exact) found$variance > 0 & is.finite(found$spread) else !isTRUE(found$variance == 0)
  if (!isTRUE(is_sound)) .left_to_r("a likelihood is not a number")
  list(variance = found$variance, height = 0.5 * (log(found$variance) + found$spread))
}

# What a search over the `free` coefficients makes small, as a function of those.
.arima_objective <- function(start, problem, plan, is_exact) {
  transforms <- is_exact & plan$transforms
  .in_order(start, problem)
  function(values) {
    at <- if (.static(plan$is_all_free)) values else `[<-`(start, plan$free, values)
    .outlined(.arima_likelihood, at, problem, is_exact, transforms)$height
  }
}

.free_part <- function(values, plan) if (.static(plan$is_all_free)) values else values[plan$free]

.arima_control <- function(plan) c(plan$control, list(parscale = .free_part(plan$scale, plan)))

.invertible_coefficients <- function(at, form, is_free) {
  for (kind in c(2L, 4L)) {
    if (all(.arima_block(is_free, form, kind))) at <- .with_arima_blocks(at, form, kind, .invertible_average)
  }
  at
}

.exact_start <- function(rough, form, transforms) {
  partials <- .with_arima_blocks(rough, form, c(1L, 3L), .partials_of)
  for (kind in c(1L, 3L)) {
    if (!all(abs(.arima_block(partials, form, kind)) < 1)) stop("non-stationary AR part from CSS")
  }
  if (transforms) .with_arima_blocks(partials, form, c(1L, 3L), atanh) else rough
}

# A search that crawls along a ridge ends where rounding errors take it, so it `is_long`.
.arima_search <- function(at, problem, plan, is_exact) {
  if (length(plan$free) == 0L) return(list(at = at, height = 0, has_converged = TRUE, is_long = FALSE))
  control <- .arima_control(plan)
  objective <- .arima_objective(at, problem, plan, is_exact)
  found <- optim(.free_part(at, plan), objective, method = "BFGS", control = control)
  places <- if (plan$is_all_free) seq_along(at) else cumsum(plan$is_free)
  list(
    at = .tabulate(length(at), function(j) .pick(plan$is_free[j], .cycle(found$par, max(places[j], 1L)), at[j])),
    height = found$value, has_converged = found$convergence == 0L,
    is_long = found$counts[[2L]] > 0.8 * (if (is.null(control$maxit)) 100 else control$maxit)
  )
}

# What is not a number on the way is dealt with there, and is no warning of R's.
.quiet_search <- function(at, problem, plan, is_exact) {
  .in_order(at, problem, plan)
  .unhandled(suppressWarnings(.outlined(.arima_search, at, problem, plan, is_exact)))
}

.last_search <- function(at, problem, plan, is_exact) {
  found <- .quiet_search(at, problem, plan, is_exact)
  if (found$is_long) .left_to_r("a search is slow to converge")
  found
}

.exact_estimates <- function(rough, problem, plan) {
  at <- .exact_start(rough, problem$form, plan$transforms)
  if (plan$transforms) at <- .outlined(.invertible_coefficients, at, problem$form, plan$is_free)
  found <- .last_search(at, problem, plan, TRUE)
  # At a unit root the likelihood is flat, and R may find it to have no curvature, or no value nearby.
  autoregressive <- c(.arima_block(found$at, problem$form, 1L), .arima_block(found$at, problem$form, 3L))
  if (plan$transforms && any(abs(autoregressive) > 5)) .left_to_r("an autoregression has a unit root")
  if (plan$transforms) found$at <- .outlined(.invertible_coefficients, found$at, problem$form, plan$is_free)
  found
}

.has_stationary_blocks <- function(at, form, kinds) {
  .is_stationary(.arima_block(at, form, kinds[1L])) && .is_stationary(.arima_block(at, form, kinds[2L]))
}

# Beyond invertibility the squares have narrow valleys, in which rounding errors end the search.
.conditional_estimates <- function(start, problem, plan) {
  at <- .last_search(start, problem, plan, FALSE)$at
  if (!.has_stationary_blocks(-at, problem$form, c(2L, 4L))) .left_to_r("a moving average is not invertible")
  at
}

# R starts the exact search where the conditional one converges, and otherwise from `start`. Where the moving average is
# not invertible, rounding errors decide which, so both must lead to the same fit.
.arima_estimates <- function(start, problem, plan, method) {
  if (method == "CSS") return(.conditional_estimates(start, problem, plan))
  if (method == "ML") return(.exact_estimates(start, problem, plan)$at)
  rough <- .quiet_search(start, problem, plan, FALSE)
  is_chancy <- !.has_stationary_blocks(-rough$at, problem$form, c(2L, 4L)) || rough$is_long && rough$has_converged
  if (is_chancy && !.has_stationary_blocks(rough$at, problem$form, c(1L, 3L))) .left_to_r("a start is in doubt")
  is_rough <- rough$has_converged != is_chancy
  other_height <- NA_real_
  repeat {
    from <- if (is_rough) rough$at else start
    found <- .exact_estimates(from, problem, plan)
    if (is_rough == rough$has_converged) {
      if (is_chancy && abs(found$height - other_height) > 1e-5) .left_to_r("a start is in doubt")
      return(found$at)
    }
    other_height <- found$height
    is_rough <- rough$has_converged
  }
}
