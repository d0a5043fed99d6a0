# The methods "ode45" and "ode23", step for step. Their errors can be a thousand times their tolerances, so no other
# steps would give their numbers. The control of steps is that of Press et al. (2007), section 17.2.

# The pair of orders 3 and 2 by Bogacki and Shampine (1989).
.bogacki_shampine_step <- function(slope, t, y, k1, h) {
  k2 <- slope(t + 0.5 * h, y + h * 0.5 * k1)
  k3 <- slope(t + 0.75 * h, y + h * 0.75 * k2)
  ahead <- y + h * (2 / 9 * k1 + 1 / 3 * k2 + 4 / 9 * k3)
  k4 <- slope(t + h, ahead)
  list(y = ahead, slope = k4, error = h * (-5 / 72 * k1 + 1 / 12 * k2 + 1 / 9 * k3 - 1 / 8 * k4), bend = 0 * y)
}

# A state is `at` a time with the values `ahead`, after a step of `h` from the values `behind`.
.embedded_start <- function(slope, t, y, size) {
  here <- slope(t, y)
  list(y = y, at = t, ahead = y, slope = here, size = size, h = 0, behind = y, slope_behind = here, bend = 0 * y)
}

# Steps until `to` is reached or passed, but never past `end`.
.embedded_steps <- function(method, slope, state, to, end, limits) {
  tries <- 0L
  was_rejected <- FALSE
  while (state$at < to - 100 * 2^-52 * state$size) {
    tries <- tries + 1L
    h <- .smaller_step(state$size, end - state$at)
    y <- state$ahead
    step <- if (method == "ode45") {
      .dormand_prince_step(slope, state$at, y, state$slope, h, 1 + 0 * y)
    } else {
      .bogacki_shampine_step(slope, state$at, y, state$slope, h)
    }
    weights <- 1 / (limits$atol + limits$rtol * pmax(abs(y), abs(step$y)))
    excess <- sqrt(.weighted_square(step$error, weights) / length(y))
    if (!is.finite(excess) || tries > limits$maxsteps) .left_to_r("a differential equation is not solved")
    factor <- 0.9 / if (method == "ode45") sqrt(sqrt(excess)) else sqrt(excess)
    if (excess < 1) {
      growth <- .pick(was_rejected & excess > 0, 1, .smaller_step(factor, 10))
      state <- list(
        y = step$y, at = state$at + h, ahead = step$y, slope = step$slope,
        size = .smaller_step(h * growth, limits$hmax), h = h, behind = y, slope_behind = state$slope, bend = step$bend
      )
    } else {
      state$size <- h * .larger_step(factor, 0.2)
    }
    was_rejected <- excess >= 1
  }
  state
}

# The dense output of Dormand and Prince's pair, in Hairer, Norsett and Wanner (1993), section II.6.
.within_last_step <- function(state, t) {
  share <- 1 - (state$at - t) / state$h
  rise <- state$ahead - state$behind
  lead <- state$h * state$slope_behind - rise
  lag <- rise - state$h * state$slope - lead
  state$behind + share * (rise + (1 - share) * (lead + share * (lag + (1 - share) * state$bend)))
}

# "ode45" steps over the times and interpolates, unless there are events. Otherwise each time makes a fresh start.
.path_of_pair <- function(method, model, limits, jump) {
  slope <- model$slope
  end <- max(model$times)
  advance <- function(state, from, to) {
    if (method != "ode45" || !is.null(jump)) {
      return(.embedded_steps(method, slope, .embedded_start(slope, from, state$y, to - from), to, to, limits))
    }
    state <- .embedded_steps(method, slope, state, to, end, limits)
    state$y <- .within_last_step(state, to)
    state
  }
  restart <- if (!is.null(jump)) function(state, k) replace(state, "y", list(jump(state, k)$y))
  .ode_path(model, .embedded_start(slope, model$times[1L], model$start, limits$hmax), advance, restart)
}

# At a kink the choice of steps can magnify rounding errors. A second run, with a nudge far above those, shows that.
entry(.embedded_path, solver)
.embedded_path <- function(method, model, limits, jump) {
  if (.static(limits$is_given_hmax) && (method != "ode45" || !is.null(jump))) .lacks("`hmax` with ode23 or events")
  tolerances <- if (.static(.rk_exchanges_tolerances())) list(limits$atol, limits$rtol) else limits[c("rtol", "atol")]
  path <- nudged <- matrix(0, length(model$times), length(model$start))
  for (nudge in c(1e-7, 0)) {
    nudged <- path
    limits[c("rtol", "atol")] <- lapply(tolerances, function(tolerance) tolerance * (1 + nudge))
    path <- .path_of_pair(method, model, limits, jump)
  }
  allowed <- limits$atol[col(path)] + limits$rtol[col(path)] * abs(path)
  if (any(abs(path - nudged) > 3 * allowed)) .left_to_r("the steps of a differential equation rest on rounding errors")
  .stated_path(path)
}
