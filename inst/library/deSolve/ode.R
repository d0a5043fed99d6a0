# Initial value problems: the solvers of deSolve and their arguments.

.adaptive_solution <- function(y, times, func, parms, ..., rtol = 1e-6, atol = 1e-6, jacfunc = NULL,
                               jactype = "fullint", verbose = FALSE, tcrit = NULL, hmin = 0, hmax = NULL, hini = 0,
                               ynames = TRUE, maxsteps = 5000, events = NULL, rootfunc = NULL, .type) {
  .check_ode_extras(...names())
  if (.static(verbose) || .static(hmin != 0)) .lacks("`verbose` or `hmin`")
  if (!is.null(tcrit) && tcrit < max(times)) .left_to_r("`tcrit` comes before the last time")
  # A Jacobian and a first step change only how the solution is come by.
  if (!.static(jactype %in% c("fullint", if (!is.null(jacfunc)) "fullusr"))) .lacks("this `jactype`")
  if (hini < 0) stop("`hini' must be a non-negative value")
  model <- .ode_model(y, times, func, parms, ynames, ...)
  n <- length(model$start)
  gaps <- diff(model$times)
  if (!length(rtol) %in% c(1L, n) || !length(atol) %in% c(1L, n)) stop("tolerances must be scalars, or as long as `y'")
  if (gaps[1L] == 0 || any(gaps * gaps[1L] < 0) || any(rtol < 0, atol < 0) || any(rtol < 1e-14 & atol < 1e-14)) {
    .left_to_r("the times or the tolerances of a differential equation are unusual")
  }
  if (!is.null(hmax) && hmax < 0) stop("`hmax' must be a non-negative value")
  each_state <- function(tolerance) .tabulate(n, function(i) as.double(.cycle(tolerance, i)))
  limits <- list(
    rtol = each_state(rtol), atol = each_state(atol), maxsteps = maxsteps / 2,
    hmax = min(if (!is.null(hmax) && hmax > 0) hmax else Inf, max(abs(gaps)))
  )
  state <- .adaptive_start(model$slope, model$times[1L], model$start, limits)
  .check_effects(model, list(func, rootfunc, jacfunc, events$func), parms, ...)
  jump <- if (!is.null(events)) {
    events <- .ode_events(events, model, parms, ...)
    is_within <- events$times >= model$times[1L] & events$times <= max(model$times)
    if (gaps[1L] < 0 || !all(events$times[is_within] %in% model$times)) .lacks("events that are not at one of `times`")
    function(state, k) {
      t <- model$times[k]
      if (any(events$times == t)) .adaptive_start(model$slope, t, events$apply(t, state$y), limits) else state
    }
  }
  if (is.null(rootfunc) && .type %in% c("ode23", "ode45")) {
    if (!missing(hini)) .lacks("`hini` with this method; leave it out")
    if (any(gaps <= 0) || !is.null(hmax) && (hmax == 0 || hmax > max(gaps))) .lacks("these times or this `hmax`")
    path <- .embedded_path(.type, model, c(limits, list(is_given_hmax = !is.null(hmax))), jump)
    return(.ode_result(model, path, .outputs_along(model, path), "rk"))
  }
  if (is.null(rootfunc)) {
    path <- .solved_path(model, state, limits, jump)
    return(.ode_result(model, path, .outputs_along(model, path), .type, TRUE))
  }
  if (!is.null(events) || .type != "lsoda") .lacks("`rootfunc` with `events`, or with another method than \"lsoda\"")
  .solution_up_to_root(model, state, limits, function(t, y) as.double(rootfunc(t, .named(y, model$labels), parms, ...)))
}

# The last row is at the first time that one of the `heights` changes its sign, if one does.
entry(.solution_up_to_root, solver)
.solution_up_to_root <- function(model, state, limits, heights) {
  times <- model$times
  signs <- sign(heights(times[1L], model$start))
  if (!isTRUE(all(signs != 0))) .left_to_r("a differential equation starts at a root")
  crossed <- function(t, y) heights(t, y) * signs <= 0
  advance <- .in_adaptive_steps(model$slope, limits, function(t, y) any(crossed(t, y)))
  path <- matrix(0, length(times), length(model$start))
  path[1L, ] <- model$start
  rows <- 1L
  while (rows < length(times) && is.na(state$root)) {
    state <- advance(state, times[rows], times[rows + 1L])
    rows <- rows + 1L
    path[rows, ] <- state$y
  }
  root <- .off_by(state$root, 1e-10 * abs(state$root))
  if (!is.na(root) && min(abs(root - times)) < 1e-6 * abs(root - times[1L])) .left_to_r("a root is at one of `times`")
  model$times <- c(times[seq_len(rows - 1L)], if (is.na(root)) times[rows] else root)
  path <- .stated_path(path[seq_len(rows), , drop = FALSE])
  result <- .ode_result(model, path, .outputs_along(model, path), "lsodar", TRUE)
  attr(result, "iroot") <- .later(function() if (!is.na(root)) as.integer(crossed(root, state$y)))
  attr(result, "troot") <- .later(function() if (!is.na(root)) root)
  result
}

# A bound that followed the steps would grow with each, though their errors are held in check.
.stated_path <- function(path) .off_by(path, 1e-10 * abs(path) * (row(path) > 1L))

entry(.solved_path, solver)
.solved_path <- function(model, state, limits, jump) {
  .stated_path(.ode_path(model, state, .in_adaptive_steps(model$slope, limits), jump))
}

# What is left in `...` goes to the model, so it must not be an argument of a solver.
.check_ode_extras <- function(given) {
  known <- c(
    "rootfunc", "nroot", "maxordn", "maxords", "maxord", "bandup", "banddown", "dllname", "initfunc", "initpar", "rpar",
    "ipar", "nout", "outnames", "forcings", "initforc", "fcontrol", "events", "lags", "mf", "mass", "nind", "jacvec",
    "sparsetype", "nnz", "inz", "lrw", "liw", "tcrit", "hmin", "hmax", "hini", "maxsteps", "rtol", "atol", "method"
  )
  for (name in .static(given)) {
    is_known <- .static(nzchar(name) && any(startsWith(known, name)))
    if (is_known) .lacks(.static(paste0("the solver's argument `", name, "`")))
  }
}

.fixed_step_solution <- function(y, times, func, parms, ..., hini = NULL, verbose = FALSE, ynames = TRUE, .step) {
  .check_ode_extras(...names())
  if (.static(verbose)) .lacks("`verbose`")
  model <- .ode_model(y, times, func, parms, ynames, ...)
  if (is.unsorted(model$times, strictly = TRUE)) .left_to_r("the times of fixed steps do not rise")
  if (!is.null(hini) && hini <= 0) .lacks("a `hini` that is not positive")
  path <- .ode_path(model, list(y = model$start), .in_fixed_steps(.step, model$slope, hini))
  if (anyNA(path)) .left_to_r("a solution is not a number")
  .ode_result(model, path, .outputs_along(model, path), "rk")
}

# A difference equation: the model gives the next state itself.
.iterated_solution <- function(y, times, func, parms, ..., verbose = FALSE, ynames = TRUE) {
  .check_ode_extras(...names())
  if (.static(verbose)) .lacks("`verbose`")
  model <- .ode_model(y, times, func, parms, ynames, ...)
  gaps <- diff(model$times)
  if (any(gaps != gaps[1L]) || gaps[1L] <= 0) .left_to_r("the times of a difference equation are uneven")
  state <- model$start
  path <- matrix(0, length(times), length(state))
  outputs <- matrix(0, length(times), .decided(length(.ode_outputs(model$first))))
  for (k in seq_along(times)) {
    value <- model$call(model$times[k], state)
    path[k, ] <- state
    if (ncol(outputs) > 0L) outputs[k, ] <- as.double(.ode_outputs(value))
    state <- .leading_numbers(value[[1L]], length(state))
  }
  .ode_result(model, path, outputs, "iteration")
}

entry(`deSolve::ode`, inexact,
  probe(counts, round(deSolve::ode(c(a = 1), 0:2, function(t, y, p) list(-p * y), x / 8)[, "a"], 3)),
  probe(counts, round(f(1, 0:2, function(t, y, p) list(abs(t - 0.7) - p * y), x / 8, "ode45")[, 2L], 5)),
  probe(counts, round(f(1, 0:2, function(t, y, p) list(abs(t - 0.7) - p * y), x / 8, "ode23")[, 2L], 5))
)
`deSolve::ode` <- function(y, times, func, parms, method = "lsoda", ...) {
  if (is.null(method)) method <- "lsoda"
  if (missing(parms) && !.static(identical(method, "lsoda"))) .lacks("this `method` with no `parms`")
  if (!is.character(method)) .unsupported("`method` must be the name of a method")
  adaptive <- function(type) .adaptive_solution(y = y, times = times, func = func, parms = parms, ..., .type = type)
  fixed <- function(step) .fixed_step_solution(y = y, times = times, func = func, parms = parms, ..., .step = step)
  switch(.static(method),
    euler = fixed(.euler_step),
    rk4 = fixed(.runge_kutta_step),
    iteration = .iterated_solution(y = y, times = times, func = func, parms = parms, ...),
    lsoda = , lsode = , vode = , lsodes = adaptive(method),
    lsodar = adaptive(if ("rootfunc" %in% ...names()) "lsoda" else .lacks("\"lsodar\" with no `rootfunc`")),
    bdf = , adams = , impAdams = adaptive("lsode"),
    radau = adaptive("radau5"),
    ode23 = , ode45 = adaptive(method),
    .lacks("this `method`")
  )
}

entry(`deSolve::lsoda`, inexact,
  probe(counts, round(deSolve::lsoda(1, 0:2, function(t, y, p) list(-p * y), x / 8)[, 2L], 3))
)
`deSolve::lsoda` <- function(y, times, func, parms, rtol = 1e-6, atol = 1e-6, ...) {
  if (...length() > sum(nzchar(...names()))) .lacks("further arguments with no names")
  .adaptive_solution(y = y, times = times, func = func, parms = parms, ..., rtol = rtol, atol = atol, .type = "lsoda")
}

entry(`deSolve::lsode`, inexact,
  probe(counts, round(deSolve::lsode(1, 0:2, function(t, y, p) list(-p * y), x / 8)[, 2L], 2))
)
`deSolve::lsode` <- function(y, times, func, parms, rtol = 1e-6, atol = 1e-6, ...) {
  if (...length() > sum(nzchar(...names()))) .lacks("further arguments with no names")
  .adaptive_solution(y = y, times = times, func = func, parms = parms, ..., rtol = rtol, atol = atol, .type = "lsode")
}

entry(`deSolve::rk`, inexact,
  probe(counts, round(f(1, 0:2, function(t, y, p) list(abs(t - 0.7) - p * y), x / 8)[, 2L], 5))
)
`deSolve::rk` <- function(y, times, func, parms, rtol = 1e-6, atol = 1e-6, ..., method = "ode45") {
  if (...length() > sum(nzchar(...names()))) .lacks("further arguments with no names")
  if (!is.character(method) || !.static(method %in% c("ode23", "ode45", "rk4", "euler"))) .lacks("this `method`")
  solve <- function(...) deSolve::ode(y = y, times = times, func = func, parms = parms, method = method, ...)
  if (startsWith(method, "ode")) solve(..., rtol = rtol, atol = atol) else solve(...)
}

entry(`deSolve::rk4`, inexact,
  probe(counts, deSolve::rk4(1, 0:2, function(t, y, p) list(t - p * y, z = t), x / 8)[, 2:3])
)
`deSolve::rk4` <- function(y, times, func, parms, verbose = FALSE, ynames = TRUE, ...) {
  .check_ode_extras(...names())
  .fixed_step_solution(y, times, func, parms, ..., verbose = verbose, ynames = ynames, .step = .runge_kutta_step)
}

entry(`deSolve::euler`, inexact,
  probe(counts, deSolve::euler(1, 0:2, function(t, y, p) list(t - p * y, z = t), x / 8)[, 2:3])
)
`deSolve::euler` <- function(y, times, func, parms, verbose = FALSE, ynames = TRUE, ...) {
  .check_ode_extras(...names())
  .fixed_step_solution(y, times, func, parms, ..., verbose = verbose, ynames = ynames, .step = .euler_step)
}
