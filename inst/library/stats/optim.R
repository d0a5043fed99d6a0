# Optimisation. It is by the simplex and variable metric methods (Nash, Compact Numerical Methods for Computers, 1990).
# Both minimise `objective`, a function of the scaled parameters that gives one double.

# The first simplex: `start`, and a step from it along each axis.
.first_simplex <- function(start) {
  step <- if (all(start == 0)) 0.1 else 0.1 * max(abs(start))
  .grid(length(start), length(start) + 1L, function(i, j) .pick(j == i + 1L, start[i] + step, start[i]))
}

# Each turn of the loop tries one point, so that `objective` is inlined once. `phase` says what the point is for.
.nelder_mead <- function(objective, start, control) {
  n <- length(start)
  simplex <- .first_simplex(start)
  heights <- rep(0, n + 1L)
  # A shrink must leave the simplex smaller than the one before did. R allows the first ten times the initial size.
  size <- 10 * sum(abs(simplex - start))
  trial <- reflected <- centre <- start
  reflected_height <- tolerance <- 0
  lowest <- highest <- vertex <- 1L
  count <- convergence <- 0L
  phase <- "vertex"
  repeat {
    height <- objective(trial)
    count <- count + 1L
    if (count == 1L) {
      if (!is.finite(height)) stop("function cannot be evaluated at initial parameters")
      tolerance <- control$reltol * (abs(height) + control$reltol)
    }
    if (!is.finite(height)) height <- 1e35
    if (phase == "reflect") {
      reflected <- trial
      reflected_height <- height
      phase <- if (height < heights[lowest]) "expand" else if (height < heights[highest]) "outside" else "inside"
      if (phase == "outside") {
        simplex[, highest] <- trial
        heights[highest] <- height
      }
      trial <- if (phase == "expand") {
        control$gamma * trial + (1 - control$gamma) * centre
      } else {
        (1 - control$beta) * simplex[, highest] + control$beta * centre
      }
      next
    }
    if (phase == "vertex") {
      heights[vertex] <- height
    } else if (phase == "expand") {
      simplex[, highest] <- if (height < reflected_height) trial else reflected
      heights[highest] <- min(height, reflected_height)
    } else if (height < heights[highest]) {
      simplex[, highest] <- trial
      heights[highest] <- height
    } else if (phase == "inside") {
      simplex <- control$beta * (simplex - simplex[, lowest]) + simplex[, lowest]
      shrunk <- sum(abs(simplex - simplex[, lowest]))
      if (shrunk >= size) {
        convergence <- 10L
        break
      }
      size <- shrunk
      vertex <- 0L
      phase <- "vertex"
    }
    if ((phase != "vertex" || vertex == 0L) && count > control$maxit) break
    if (phase == "vertex") {
      vertex <- vertex + 1L + (vertex + 1L == lowest)
      if (vertex <= n + 1L) {
        trial <- simplex[, vertex]
        next
      }
    }
    if (min(heights) < heights[lowest]) lowest <- which.min(heights)
    highest <- which.max(heights)
    if (heights[highest] <= heights[lowest] + tolerance || heights[lowest] <= control$abstol) break
    centre <- -simplex[, highest]
    for (j in seq_len(n + 1L)) centre <- centre + simplex[, j]
    centre <- centre / n
    trial <- (1 + control$alpha) * centre - control$alpha * simplex[, highest]
    phase <- "reflect"
  }
  if (count > control$maxit) convergence <- 1L
  list(par = simplex[, lowest], value = heights[lowest], counts = c(count, NA), convergence = convergence)
}

# Central differences of `f`, which gives `size` numbers, as a matrix with a column for each parameter.
# They stay within the bounds of `box`.
.central_differences <- function(f, at, steps, size, box = NULL) {
  differences <- .grid(size, length(at), function(i, j) 0)
  ahead <- if (is.null(box)) steps else pmin(steps, box$upper - at)
  behind <- if (is.null(box)) steps else pmin(steps, at - box$lower)
  turn <- 0L
  while (turn < 2L * length(at)) {
    j <- turn %/% 2L + 1L
    side <- 1 - 2 * (turn %% 2L)
    point <- at + side * .pick(side > 0, ahead[j], behind[j]) * (seq_along(at) == j)
    differences[, j] <- differences[, j] + side * f(if (is.null(box)) point else .clamp(point, box$lower, box$upper))
    turn <- turn + 1L
  }
  differences / rep(ahead + behind, each = size)
}

# Shortens the step until the objective falls by a fair share of what `slope` promises, or the point stops moving.
.backtrack <- function(objective, from, direction, slope, lowest, height) {
  step <- 1
  count <- 0L
  repeat {
    to <- from + step * direction
    moved <- any(10 + to != 10 + from)
    if (!moved) break
    height <- objective(to)
    count <- count + 1L
    if (is.finite(height) && height <= lowest + slope * step * 1e-4) break
    step <- step * 0.2
  }
  list(to = to, move = step * direction, height = height, moved = moved, count = count)
}

.bfgs_update <- function(inverse, move, change, curvature) {
  bent <- as.vector(inverse %*% change)
  weight <- 1 + .dot(bent, change) / curvature
  inverse + .grid(length(move), length(move), function(i, j) {
    (weight * move[min(i, j)] * move[max(i, j)] - (move[i] * bent[j] + bent[i] * move[j])) / curvature
  })
}

.variable_metric <- function(objective, gradient, at, control) {
  n <- length(at)
  lowest <- height <- objective(at)
  if (!is.finite(lowest)) stop("initial value in 'vmmin' is not finite")
  inverse <- .identity_columns(n, n)
  slopes <- move <- rep(0, n)
  counts <- c(1L, 0L)
  # The count of gradients at which the inverse Hessian was last set to the identity.
  restarted <- 0L
  progressed <- TRUE
  repeat {
    if (progressed) {
      before <- slopes
      slopes <- gradient(at)
      counts[2L] <- counts[2L] + 1L
      curvature <- .dot(move, slopes - before)
      if (!is.finite(curvature)) .unsupported("the gradient is not finite")
      if (curvature > 0) inverse <- .bfgs_update(inverse, move, slopes - before, curvature) else restarted <- counts[2L]
      if (counts[2L] > 1L && counts[2L] >= control$maxit) break
      if (counts[2L] - restarted > 2L * n) restarted <- counts[2L]
    } else {
      if (restarted == counts[2L]) break
      restarted <- counts[2L]
    }
    if (restarted == counts[2L]) inverse <- .identity_columns(n, n)
    direction <- -as.vector(inverse %*% slopes)
    slope <- .dot(direction, slopes)
    progressed <- FALSE
    if (slope < 0) {
      search <- .backtrack(objective, at, direction, slope, lowest, height)
      at <- search$to
      move <- search$move
      height <- search$height
      counts[1L] <- counts[1L] + search$count
      worthwhile <- !is.na(height) && height > control$abstol &&
        abs(height - lowest) > control$reltol * (abs(lowest) + control$reltol)
      progressed <- worthwhile && search$moved
      if (progressed || !worthwhile) lowest <- height
    }
  }
  list(par = at, value = lowest, counts = counts, convergence = as.integer(counts[2L] >= control$maxit))
}

.optim_control <- function(given, n, method) {
  control <- list(
    trace = 0, fnscale = 1, parscale = rep(1, n), ndeps = rep(1e-3, n), lmm = 5L, factr = 1e7, pgtol = 0,
    maxit = if (method == "Nelder-Mead") 500L else 100L,
    abstol = -Inf, reltol = 2^-26, alpha = 1, beta = 0.5, gamma = 2, REPORT = 10, warn.1d.NelderMead = TRUE
  )
  if (!.static(length(names(given)) == length(given) && all(names(given) %in% names(control)))) {
    .unsupported("optim() was given a `control` entry that it does not have")
  }
  if (method == "L-BFGS-B" && any(c("reltol", "abstol") %in% names(given))) {
    warning("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
  }
  if (.static(length(given) > 0L)) control[.static(names(given))] <- lapply(given, as.vector)
  if (.static(control$trace > 0)) .unsupported("optim() cannot print a trace")
  if (control$maxit < 1) .unsupported("optim() needs a `maxit` of at least 1")
  if (length(control$parscale) != n) stop("'parscale' is of the wrong length")
  control
}

# The objective and its gradient, as functions of the scaled parameters.
.scaled_problem <- function(par, fn, gr, control) {
  n <- length(par)
  unscaled <- function(scaled) {
    if (!all(is.finite(scaled))) stop("non-finite value supplied by optim")
    .with_names(scaled * control$parscale, names(par))
  }
  objective <- function(scaled) {
    value <- fn(unscaled(scaled))
    if (length(value) != 1L) stop("objective function in optim must have length 1")
    as.double(value) / control$fnscale
  }
  gradient <- function(scaled, box = NULL) {
    if (is.null(gr)) {
      if (length(control$ndeps) != n) stop("'ndeps' is of the wrong length")
      slopes <- as.vector(.central_differences(objective, scaled, control$ndeps, 1L, box))
      if (!all(is.finite(slopes))) stop("non-finite finite-difference value")
      return(slopes)
    }
    slopes <- as.double(gr(unscaled(scaled)))
    if (length(slopes) != n) stop("gradient in optim has the wrong length")
    slopes[seq_len(n)] * control$parscale / control$fnscale
  }
  list(objective = objective, gradient = gradient)
}

entry(optim, solver, forces_first_late,
  example(optim(p, cos, method = "BFGS")$value),
  probe(counts,
    optim(c(1, 1), function(p) sum((p - c(x, 0.5))^2) + 1), optim(1, function(p) cosh(p - x), method = "BFGS")$counts
  )
)
optim <- function(par, fn, gr = NULL, ..., method = c("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent"),
                  lower = -Inf, upper = Inf, control = list(), hessian = FALSE) {
  method <- match.arg(method)
  force(par)
  if (method != "L-BFGS-B" && method != "Brent" && .static(any(lower > -Inf) || any(upper < Inf))) {
    warning("bounds can only be used with method L-BFGS-B (or Brent)")
    method <- "L-BFGS-B"
  }
  if (method == "CG" || method == "SANN") .lacks("the methods CG and SANN")
  if (is.list(par)) par <- .named(as.double(par), names(par))
  n <- length(par)
  if (n == 0L) .unsupported("optim() needs a parameter")
  control <- .optim_control(control, n, method)
  if (n == 1L && method == "Nelder-Mead" && control$warn.1d.NelderMead) {
    warning("one-dimensional optimization by Nelder-Mead is unreliable")
  }
  problem <- .scaled_problem(par, function(at) fn(at, ...), if (!is.null(gr)) function(at) gr(at, ...), control)
  objective <- problem$objective
  gradient <- problem$gradient
  start <- as.double(par) / control$parscale
  found <- if (method == "Brent") {
    if (n > 1L || !is.null(names(par)) || control$parscale != 1) .unsupported("Brent's method takes one plain number")
    line <- optimize(function(at) fn(at, ...) / control$fnscale, lower = lower, upper = upper, tol = control$reltol)
    list(par = line$minimum, value = line$objective, counts = c(NA, NA), convergence = 0L)
  } else if (method == "L-BFGS-B") {
    box <- lapply(list(lower = lower, upper = upper), function(bound) rep_len(as.double(bound), n) / control$parscale)
    .with_stated_errors(.bounded_metric(objective, function(scaled) gradient(scaled, box), start, box, control), box)
  } else if (method == "BFGS") {
    .with_stated_errors(.variable_metric(objective, gradient, start, control), list(lower = -Inf, upper = Inf))
  } else {
    .nelder_mead(objective, start, control)
  }
  result <- list(
    par = .with_attributes_of(found$par * control$parscale, par),
    value = found$value * control$fnscale,
    counts = .with_names(found$counts, c("function", "gradient")),
    convergence = found$convergence,
    message = found$message
  )
  if (.static(hessian)) {
    second <- .optim_hessian(gradient, found$par, control, names(par))
    result$hessian <- .off_by(second, 1e-7 * (abs(second) + abs(result$value) / max(control$parscale)^2))
  }
  result
}

# A gradient near a minimum is mostly rounding, so a bound that follows it grows, though the search corrects itself.
.with_stated_errors <- function(found, box) {
  is_inside <- found$par != box$lower & found$par != box$upper
  found$par <- .off_by(found$par, 1e-9 * (abs(found$par) + 1) * is_inside)
  found$value <- .off_by(found$value, 1e-11 * (abs(found$value) + 1))
  found
}

.optim_hessian <- function(gradient, at, control, labels) {
  scale <- control$parscale
  second <- .central_differences(gradient, at, control$ndeps / scale, length(at))
  hessian <- .grid(length(at), length(at), function(i, j) {
    control$fnscale * (second[i, j] + second[j, i]) / (2 * scale[i] * scale[j])
  })
  if (!is.null(labels)) dimnames(hessian) <- list(labels, labels)
  hessian
}

entry(optimHess, solver, forces_first_late,
  example(optimHess(p, cos)),
  probe(counts, optimHess(c(a = 1, b = x), function(p) sum(p^4) + prod(p), control = list(parscale = 1:2)))
)
optimHess <- function(par, fn, gr = NULL, ..., control = list()) {
  if (!is.numeric(par) || length(par) == 0L) .lacks("parameters that are not numbers")
  control <- .optim_control(control, length(par), "BFGS")
  problem <- .scaled_problem(par, function(at) fn(at, ...), if (!is.null(gr)) function(at) gr(at, ...), control)
  .optim_hessian(problem$gradient, as.double(par) / control$parscale, control, names(par))
}
