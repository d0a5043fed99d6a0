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
  if (!is.finite(tol) || tol <= 0) stop("invalid 'tol' value")
}

.at_least <- function(move, least) .pick(abs(move) >= least, move, .pick(move > 0, least, -least))

# The move from `best` to the vertex of the parabola through three points, as a numerator over a denominator >= 0.
.parabola_move <- function(best, second, third) {
  r <- (best[1L] - second[1L]) * (best[2L] - third[2L])
  q <- (best[1L] - third[1L]) * (best[2L] - second[2L])
  p <- (best[1L] - third[1L]) * q - (best[1L] - second[1L]) * r
  c(.pick(q > r, -p, p), abs(2 * (q - r)))
}

# Gives the best place, the value of a call of its own there, and the place that the search tried last.
.brent_minimum <- function(f, low, high, tol, maximum = FALSE, eps = 2^-26, most = Inf) {
  golden <- (3 - sqrt(5)) / 2
  at <- low + golden * (high - low)
  # The three lowest points so far, each as c(x, f(x)).
  best <- second <- third <- c(at, 0)
  move <- earlier_move <- 0
  last <- at
  turns <- 0L
  finished <- FALSE
  repeat {
    value <- f(at)
    if (finished) break
    point <- c(at, .solver_value(if (maximum) -value else value))
    if (point[2L] == -.Machine$double.xmax) .unsupported("the function has an infinite optimum")
    last <- at
    turns <- turns + 1L
    if (turns == 1L) {
      best <- second <- third <- point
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
    least <- eps * abs(at) + tol / 3
    finished <- abs(at - middle) <= 2 * least - (high - low) / 2 || turns > most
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
  list(at = at, value = value, last = last)
}

entry(optimize, solver, forces_first_late,
  example(optimize(cos, c(p, 4))$minimum),
  probe(counts, optimize(function(t) exp(t) - x * t, c(0, 3)))
)
optimize <- function(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
                     tol = .Machine$double.eps^0.25) {
  maximum <- .static(maximum)
  low <- as.double(lower)
  high <- as.double(upper)
  tol <- as.double(tol)
  .check_bracket(low, high, tol)
  found <- .brent_minimum(function(at) f(at, ...), low, high, tol, maximum)
  if (maximum) list(maximum = found$at, objective = found$value) else list(minimum = found$at, objective = found$value)
}

entry(optimise, solver, forces_first_late,
  example(optimise(cos, c(p, 4))$minimum),
  probe(counts, optimise(function(t) x * t - exp(t), c(0, 3), maximum = TRUE))
)
optimise <- function(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,
                     tol = .Machine$double.eps^0.25) {
  optimize(f = f, ..., lower = lower, upper = upper, maximum = maximum, tol = tol)
}

# What follows is Brent's procedure `zero`, with his letters. A bracket holds three points, each c(x, f(x)): the root
# lies between the best one, `b`, and `c`, and `a` is the one that was best before.
.bracket_with <- function(bracket, point) {
  crosses <- sign(point[2L]) * sign(bracket$c[2L]) <= 0
  across <- if (crosses) bracket$c else bracket$b
  if (abs(across[2L]) < abs(point[2L])) return(list(a = point, b = across, c = point))
  list(a = bracket$b, b = point, c = across)
}

# The step from `b` to where a line, or a parabola in f, through the points meets zero, as c(p, q) for p / q.
.interpolated_step <- function(bracket, m) {
  s <- bracket$b[2L] / bracket$a[2L]
  if (bracket$a[1L] == bracket$c[1L]) return(c(2 * m * s, s - 1))
  q <- bracket$a[2L] / bracket$c[2L]
  r <- bracket$b[2L] / bracket$c[2L]
  c(s * (2 * m * q * (q - r) - (bracket$b[1L] - bracket$a[1L]) * (r - 1)), (1 - q) * (r - 1) * (s - 1))
}

# Interpolation is taken if it ends within three quarters of the bracket, and is less than half of the step `e`.
# Otherwise the step is `m`, to the middle. Brent's `e` is the step before the last, and R's iterates need the last.
.next_guess <- function(bracket, m, e, tol) {
  step <- m
  if (abs(e) >= tol && abs(bracket$a[2L]) > abs(bracket$b[2L])) {
    ratio <- .interpolated_step(bracket, m)
    p <- abs(ratio[1L])
    q <- .pick(ratio[1L] > 0, ratio[2L], -ratio[2L])
    step <- .pick(2 * p < 3 * m * q - abs(tol * q) & p < abs(0.5 * e * q), p / q, m)
  }
  bracket$b[1L] + .at_least(step, tol)
}

.value_at_end <- function(value) {
  if (is.na(value)) stop("f() is NA at an end of the interval")
  largest <- if (.static(.uniroot_bounds_its_ends())) .Machine$double.xmax else Inf
  .clamp(as.double(value), -largest, largest)
}

# The first two turns find the values at the `ends`, unless those are `given`. The last finds the value at the root.
.brent_zero <- function(f, ends, given, t, maxiter) {
  at <- ends[1L]
  bracket <- list(a = c(at, 0), b = c(at, 0), c = c(at, 0))
  steps <- -2L
  width <- 0
  finished <- FALSE
  repeat {
    value <- if (!is.null(given) && steps < 0L) given[steps + 3L] else f(at)
    if (finished) break
    point <- c(at, if (steps < 0L) .value_at_end(value) else .solver_value(value))
    steps <- steps + 1L
    if (steps < 0L) {
      bracket <- list(a = point, b = point, c = point)
      at <- ends[2L]
      next
    }
    if (steps == 0L && sign(point[2L]) * sign(bracket$c[2L]) > 0) stop("f() values at end points not of opposite sign")
    e <- at - bracket$b[1L]
    starts_at_root <- steps == 0L && (bracket$b[2L] == 0 || point[2L] == 0)
    if (!starts_at_root || bracket$b[2L] != 0) bracket <- .bracket_with(bracket, point)
    m <- 0.5 * (bracket$c[1L] - bracket$b[1L])
    tol <- 2^-51 * abs(bracket$b[1L]) + t
    width <- if (starts_at_root) 0 else abs(2 * m)
    finished <- steps > maxiter || abs(m) <= tol || bracket$b[2L] == 0
    if (steps <= maxiter) at <- if (finished) bracket$b[1L] else .next_guess(bracket, m, e, tol)
  }
  list(root = at, value = value, steps = steps, width = width)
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
      value <- f(ends[side] + steps[side])
      # A step out of the function's domain is taken back, and the next is shorter.
      is_taken <- !is.na(value) || direction != "yes"
      if (is_taken) {
        ends[side] <- ends[side] + steps[side]
        values[side] <- value
      }
      steps[side] <- steps[side] * .pick(is_taken, 2, 0.5)
    }
    if (anyNA(values) || !all(is.finite(ends))) .unsupported("the interval grew beyond the function's domain")
  }
  list(ends = ends, values = values, turns = turns)
}

entry(uniroot, solver, forces_first_late,
  example(uniroot(cos, c(p, 2))$root),
  probe(counts, uniroot(function(t) exp(t) - x, c(0, 3)), uniroot(function(t) log(t * x), c(0, 3))$root)
)
uniroot <- function(f, interval, ..., lower = min(interval), upper = max(interval), f.lower = f(lower, ...),
                    f.upper = f(upper, ...), extendInt = c("no", "yes", "downX", "upX"), check.conv = FALSE,
                    tol = .Machine$double.eps^0.25, maxiter = 1000, trace = 0) {
  if (!missing(interval) && length(interval) != 2L) stop("'interval' must be a vector of length 2")
  .in_order(lower, upper, f)
  extendInt <- match.arg(extendInt)
  if (extendInt != "no" && .static(trace > 0)) .unsupported("uniroot() cannot print a trace")
  if (!is.null(names(lower)) || !is.null(names(upper))) .unsupported("`lower` and `upper` must have no names")
  ends <- as.double(c(lower, upper))
  tol <- as.double(tol)
  .check_bracket(ends[1L], ends[2L], tol)
  if (maxiter < 1) stop("'maxiter' must be positive")
  values <- if (!missing(f.lower) || !missing(f.upper) || extendInt != "no") as.double(c(f.lower, f.upper))
  if (anyNA(values)) stop("f() is NA at an end of the interval")
  height <- function(x) f(x, ...)
  extended <- 0L
  if (extendInt != "no") {
    wider <- .extend_bracket(height, ends, values, extendInt, maxiter)
    ends <- wider$ends
    values <- wider$values
    extended <- wider$turns
  }
  force(check.conv)
  found <- .brent_zero(height, ends, values, tol / 2, maxiter)
  if (found$steps > maxiter) {
    if (check.conv) stop("_NOT_ converged")
    warning("_NOT_ converged in ", maxiter)
  }
  list(
    root = found$root, f.root = found$value, iter = extended + if (found$steps > maxiter) maxiter else found$steps,
    init.it = if (extended > 0L) extended else NA_integer_, estim.prec = found$width
  )
}
