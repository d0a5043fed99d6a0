# Minima and roots of a function of one number (Brent, Algorithms for Minimization without Derivatives, 1973).
# Each call of the user's function is inlined, so each solver is one loop around one call.

# The value of the user's function as a finite double. R replaces others, with a warning.
.solver_value <- function(value) {
  if (!is.numeric(value) || length(value) != 1L) stop("invalid function value")
  value <- as.double(value)
  if (is.finite(value)) return(value)
  if (is.na(value) || value > 0) {
    warning("NA/Inf replaced by maximum positive value")
    return(.Machine$double.xmax)
  }
  warning("-Inf replaced by maximally negative value")
  -.Machine$double.xmax
}

.check_bracket <- function(lower, upper, tol) {
  if (!is.finite(lower) || !is.finite(upper) || lower >= upper) stop("lower < upper is not fulfilled")
  if (!is.finite(tol)) stop("invalid 'tol' value")
}

.at_least <- function(move, least) .pick(abs(move) >= least, move, .pick(move > 0, least, -least))

# The move from `best` to the vertex of the parabola through three points, as a numerator over a denominator >= 0.
.parabola_move <- function(best, second, third) {
  r <- (best[1L] - second[1L]) * (best[2L] - third[2L])
  q <- (best[1L] - third[1L]) * (best[2L] - second[2L])
  p <- (best[1L] - third[1L]) * q - (best[1L] - second[1L]) * r
  c(.pick(q > r, -p, p), abs(2 * (q - r)))
}

optimize <- function(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
                     tol = .Machine$double.eps^0.25) {
  maximum <- .static(maximum)
  low <- as.double(lower)
  high <- as.double(upper)
  tol <- as.double(tol)
  .check_bracket(low, high, tol)
  golden <- (3 - sqrt(5)) / 2
  at <- low + golden * (high - low)
  # The three lowest points so far, each as c(x, f(x)).
  best <- second <- third <- c(at, 0)
  move <- earlier_move <- 0
  started <- finished <- FALSE
  repeat {
    value <- f(at, ...)
    if (finished) break
    point <- c(at, .solver_value(if (maximum) -value else value))
    if (point[2L] == -.Machine$double.xmax) .unsupported("the function has an infinite optimum")
    if (!started) {
      best <- second <- third <- point
      started <- TRUE
    } else if (point[2L] <= best[2L]) {
      if (at < best[1L]) high <- best[1L] else low <- best[1L]
      third <- second
      second <- best
      best <- point
    } else {
      if (at < best[1L]) low <- at else high <- at
      if (point[2L] <= second[2L] || second[1L] == best[1L]) {
        third <- second
        second <- point
      } else if (point[2L] <= third[2L] || third[1L] == best[1L] || third[1L] == second[1L]) {
        third <- point
      }
    }
    at <- best[1L]
    middle <- (low + high) / 2
    least <- 2^-26 * abs(at) + tol / 3
    finished <- abs(at - middle) <= 2 * least - (high - low) / 2
    if (finished) next
    vertex <- if (isTRUE(abs(earlier_move) > least)) .parabola_move(best, second, third) else c(0, 0)
    # Huge values make the vertex NaN, which leads, as in R, to the least move downwards.
    rejected <- abs(vertex[1L]) >= abs(vertex[2L] / 2 * earlier_move) |
      vertex[1L] <= vertex[2L] * (low - at) | vertex[1L] >= vertex[2L] * (high - at)
    if (!isTRUE(rejected)) {
      earlier_move <- move
      move <- vertex[1L] / vertex[2L]
      move <- .pick(min(at + move - low, high - (at + move)) < 2 * least, .pick(at < middle, least, -least), move)
    } else {
      earlier_move <- (if (at < middle) high else low) - at
      move <- golden * earlier_move
    }
    at <- at + .at_least(move, least)
  }
  if (maximum) list(maximum = at, objective = value) else list(minimum = at, objective = value)
}

optimise <- function(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
                     tol = .Machine$double.eps^0.25) {
  optimize(f = f, ..., lower = lower, upper = upper, maximum = maximum, tol = tol)
}

# The move from `best` towards the root, which lies between it and `opposite`. Points are c(x, f(x)).
# It is by secant or inverse quadratic interpolation where that shrinks the bracket fast enough, else by bisection.
.root_move <- function(previous, best, opposite, last_move, least) {
  span <- opposite[1L] - best[1L]
  move <- span / 2
  if (abs(last_move) >= least && abs(previous[2L]) > abs(best[2L])) {
    s <- best[2L] / previous[2L]
    if (previous[1L] == opposite[1L]) {
      p <- span * s
      q <- 1 - s
    } else {
      t <- previous[2L] / opposite[2L]
      r <- best[2L] / opposite[2L]
      p <- s * (span * t * (t - r) - (best[1L] - previous[1L]) * (r - 1))
      q <- (t - 1) * (r - 1) * (s - 1)
    }
    q <- .pick(p > 0, -q, q)
    move <- .pick(abs(p) < 0.75 * span * q - abs(least * q) / 2 & abs(p) < abs(last_move * q / 2), abs(p) / q, move)
  }
  .at_least(move, least)
}

# Moves the `ends` outwards, by steps that double, until `values` at them change sign in the way that `direction` asks.
.extend_bracket <- function(f, ends, values, direction, maxiter) {
  steps <- c(-0.01, 0.01) * pmax(abs(ends), 1e-4)
  wrong_sign <- c(1, -1) * switch(direction, upX = 1, downX = -1, yes = 0)
  turns <- 0L
  repeat {
    moving <- if (direction == "yes") rep(values[1L] * values[2L] > 0, 2L) else wrong_sign * values > 0
    if (!any(moving)) break
    if (direction != "yes") moving[2L] <- !moving[1L]
    turns <- turns + 1L
    if (turns > maxiter) stop("no sign change found")
    for (side in which(moving)) {
      ends[side] <- ends[side] + steps[side]
      values[side] <- f(ends[side])
      steps[side] <- 2 * steps[side]
    }
    if (anyNA(values) || !all(is.finite(ends))) .unsupported("the interval grew beyond the function's domain")
  }
  list(ends = ends, values = values, turns = turns)
}

uniroot <- function(f, interval, ..., lower = min(interval), upper = max(interval), f.lower = f(lower, ...),
                    f.upper = f(upper, ...), extendInt = c("no", "yes", "downX", "upX"), check.conv = FALSE,
                    tol = .Machine$double.eps^0.25, maxiter = 1000, trace = 0) {
  extendInt <- match.arg(extendInt)
  if (.static(trace > 0)) .unsupported("uniroot() cannot print a trace")
  if (!missing(interval) && length(interval) != 2L) stop("'interval' must be a vector of length 2")
  if (!is.null(names(lower)) || !is.null(names(upper))) .unsupported("`lower` and `upper` must have no names")
  ends <- as.double(c(lower, upper))
  tol <- as.double(tol)
  .check_bracket(ends[1L], ends[2L], tol)
  if (maxiter < 1) stop("'maxiter' must be positive")
  # The loop's first two turns find the values at the ends, unless they are needed before it.
  ends_known <- !missing(f.lower) || !missing(f.upper) || extendInt != "no"
  values <- if (ends_known) as.double(c(f.lower, f.upper)) else c(0, 0)
  if (anyNA(values)) stop("f() is NA at an end of the interval")
  extended <- 0L
  if (extendInt != "no") {
    bracket <- .extend_bracket(function(x) f(x, ...), ends, values, extendInt, maxiter)
    ends <- bracket$ends
    values <- bracket$values
    extended <- bracket$turns
  }
  previous <- opposite <- best <- c(ends[1L], 0)
  iter <- -2L
  precision <- 0
  finished <- FALSE
  repeat {
    if (ends_known && iter < 0L) {
      height <- values[iter + 3L]
    } else {
      value <- f(best[1L], ...)
      if (finished) break
      if (iter < 0L && is.na(value)) stop("f() is NA at an end of the interval")
      height <- if (iter < 0L) as.double(value) else .solver_value(value)
    }
    best[2L] <- height
    iter <- iter + 1L
    if (iter < 0L) {
      previous <- opposite <- best
      best[1L] <- ends[2L]
      next
    }
    if (sign(best[2L]) * sign(opposite[2L]) > 0) {
      if (iter == 0L) stop("f() values at end points not of opposite sign")
      opposite <- previous
    }
    if (iter > maxiter) {
      if (check.conv) stop("_NOT_ converged")
      warning("_NOT_ converged")
      precision <- abs(opposite[1L] - best[1L])
      finished <- TRUE
      next
    }
    last_move <- best[1L] - previous[1L]
    if (abs(opposite[2L]) < abs(best[2L]) || iter == 0L && opposite[2L] == 0) {
      previous <- best
      best <- opposite
      opposite <- previous
    }
    least <- 2^-51 * abs(best[1L]) + tol / 2
    precision <- if (iter == 0L && best[2L] == 0) 0 else abs(opposite[1L] - best[1L])
    finished <- precision / 2 <= least || best[2L] == 0
    if (finished) next
    move <- .root_move(previous, best, opposite, last_move, least)
    previous <- best
    best[1L] <- best[1L] + move
  }
  init <- if (extended > 0L) extended else NA_integer_
  turns <- if (iter > maxiter) maxiter + extended else iter + extended
  list(root = best[1L], f.root = value, iter = turns, init.it = init, estim.prec = precision)
}
