# The method L-BFGS-B (Byrd, Lu, Nocedal and Zhu, 1995), with its small matrix written out.

# The Hessian's approximation from the remembered moves and changes of gradient, which are columns, oldest first.
.remembered_hessian <- function(moves, changes, count) {
  n <- nrow(moves)
  scale <- if (count > 0L) .dot(changes[, count], changes[, count]) / .dot(changes[, count], moves[, count]) else 1
  hessian <- .identity_columns(n, n) * scale
  for (k in seq_len(count)) {
    bent <- as.vector(hessian %*% moves[, k])
    hessian <- hessian - tcrossprod(bent) / .dot(bent, moves[, k]) +
      tcrossprod(changes[, k]) / .dot(changes[, k], moves[, k])
  }
  hessian
}

# How far each parameter can go along `direction`, and the point that a step reaches, exactly on the bounds it meets.
.room_along <- function(at, direction, box) {
  .tabulate(length(at), function(i) {
    .pick(direction[i] == 0, Inf, max((.pick(direction[i] > 0, box$upper[i], box$lower[i]) - at[i]) / direction[i], 0))
  })
}

.step_within <- function(at, direction, step, box) {
  room <- .room_along(at, direction, box)
  .tabulate(length(at), function(i) {
    .pick(room[i] <= step, .pick(direction[i] > 0, box$upper[i], box$lower[i]), at[i] + step * direction[i])
  })
}

# The first minimum of the quadratic model along the path of steepest descent, which bends at the bounds.
.cauchy_point <- function(at, slopes, hessian, box) {
  point <- at
  free <- !(at <= box$lower & slopes >= 0) & !(at >= box$upper & slopes <= 0)
  repeat {
    direction <- -slopes * free
    if (all(direction == 0)) break
    bent <- as.vector(hessian %*% direction)
    best <- max(-(.dot(slopes, direction) + .dot(point - at, bent)) / .dot(direction, bent), 0)
    room <- .room_along(point, direction, box)
    point <- .step_within(point, direction, min(best, room), box)
    if (best < min(room)) break
    free <- free & room > min(room)
  }
  list(point = point, free = free)
}

# From there, towards the model's minimum over the parameters that are still free.
.model_minimum <- function(at, slopes, hessian, cauchy, box) {
  n <- length(at)
  free <- cauchy$free
  pull <- -(slopes + as.vector(hessian %*% (cauchy$point - at))) * free
  reduced <- .grid(n, n, function(i, j) .pick(free[i] && free[j], hessian[i, j], as.double(i == j)))
  direction <- as.vector(.lu_solve(.lu(reduced), 1L, function(i, j) pull[i]))
  .step_within(cauchy$point, direction, min(1, .room_along(cauchy$point, direction, box)), box)
}

# Points on the line are c(step, height, slope). This is the minimum of the cubic through two, as a share of the way
# from `a` to `b`; it is 0 where the cubic has none.
.cubic_share <- function(a, b) {
  bend <- 3 * (a[2L] - b[2L]) / (b[1L] - a[1L]) + a[3L] + b[3L]
  root <- sqrt(max(0, bend^2 - a[3L] * b[3L])) * sign(b[1L] - a[1L])
  .pick(root == 0, 0, (root - a[3L] + bend) / (2 * root - a[3L] + b[3L]))
}

# The next step to try, by the four cases of More and Thuente (1994).
.next_trial <- function(best, other, new, bracketed, limits) {
  cubic <- function(a, b) a[1L] + .cubic_share(a, b) * (b[1L] - a[1L])
  nearer <- function(a, b, to) .pick(abs(a - to) < abs(b - to), a, b)
  farther <- function(a, b, to) .pick(abs(a - to) > abs(b - to), a, b)
  span <- new[1L] - best[1L]
  if (new[2L] > best[2L]) {
    quadratic <- best[1L] + best[3L] / ((best[2L] - new[2L]) / span + best[3L]) / 2 * span
    return((cubic(best, new) + nearer(cubic(best, new), quadratic, best[1L])) / 2)
  }
  secant <- new[1L] - new[3L] / (new[3L] - best[3L]) * span
  if (new[3L] * best[3L] < 0) return(farther(cubic(new, best), secant, new[1L]))
  end <- .pick(span > 0, limits[2L], limits[1L])
  if (abs(new[3L]) >= abs(best[3L])) return(if (bracketed) cubic(new, other) else end)
  beyond <- .pick(.cubic_share(new, best) < 0, cubic(new, best), end)
  if (!bracketed) return(.clamp(farther(beyond, secant, new[1L]), limits[1L], limits[2L]))
  most <- new[1L] + 0.66 * (other[1L] - new[1L])
  .pick(span > 0, min(most, nearer(beyond, secant, new[1L])), max(most, nearer(beyond, secant, new[1L])))
}

# Whether one of 20 steps meets Wolfe's conditions, or can go no further. The last that `probe` was given is the one.
.wolfe_search <- function(probe, start, step, longest) {
  best <- other <- start
  promise <- 1e-3 * start[3L]
  bracketed <- has_risen <- FALSE
  widths <- c(longest, 2 * longest)
  limits <- c(0, 5 * step)
  is_stuck <- function() bracketed && (step <= limits[1L] || step >= limits[2L] || diff(limits) <= 0.1 * limits[2L])
  tries <- 0L
  while ((tries <- tries + 1L) <= 20L) {
    new <- probe(step)
    falls <- new[2L] <= start[2L] + step * promise
    is_level <- abs(new[3L]) <= -0.9 * start[3L] || (step == longest && new[3L] <= promise)
    if (is_stuck() || step == 0 || (falls && is_level)) return(TRUE)
    has_risen <- has_risen || (falls && new[3L] >= 0)
    tilt <- .pick(!has_risen && !falls && new[2L] <= best[2L], promise, 0)
    tilted <- function(point) point - tilt * c(0, point[1L], 1)
    step <- .next_trial(tilted(best), tilted(other), tilted(new), bracketed, limits)
    is_higher <- tilted(new)[2L] > tilted(best)[2L]
    has_turned <- tilted(new)[3L] * tilted(best)[3L] < 0
    bracketed <- bracketed || is_higher || has_turned
    if (is_higher) other <- new else if (has_turned) other <- best
    if (!is_higher) best <- new
    if (bracketed) {
      if (abs(other[1L] - best[1L]) >= 0.66 * widths[2L]) step <- best[1L] + (other[1L] - best[1L]) / 2
      widths <- c(abs(other[1L] - best[1L]), widths[1L])
    }
    limits <- if (bracketed) range(best[1L], other[1L]) else step + c(1.1, 4) * (step - best[1L])
    step <- .clamp(step, 0, longest)
    if (is_stuck()) step <- best[1L]
  }
  FALSE
}

.bounded_outcomes <- function() {
  c(
    flat = "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL", tired = "NEW_X",
    settled = "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH", lost = "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH"
  )
}

.bounded_metric <- function(objective, gradient, start, box, control) {
  if (!isTRUE(all(box$lower <= box$upper))) .lacks("bounds that leave no room")
  count <- iterations <- kept <- 0L
  visit <- function(at) {
    height <- objective(at)
    if (!is.finite(height)) stop("L-BFGS-B needs finite values of 'fn'")
    count <<- count + 1L
    list(at = at, height = height, slopes = gradient(at))
  }
  is_flat <- function(point) {
    max(abs(.clamp(point$slopes, point$at - box$upper, point$at - box$lower))) <= control$pgtol
  }
  here <- visit(.clamp(start, box$lower, box$upper))
  moves <- changes <- matrix(0, length(start), control$lmm)
  is_bounded <- is.finite(c(box$lower, box$upper))
  outcome <- if (is_flat(here)) "flat" else ""
  while (outcome == "") {
    hessian <- .remembered_hessian(moves, changes, kept)
    cauchy <- .cauchy_point(here$at, here$slopes, hessian, box)
    target <- if (kept == 0L) cauchy$point else .model_minimum(here$at, here$slopes, hessian, cauchy, box)
    direction <- target - here$at
    slope <- .dot(here$slopes, direction)
    if (!is.finite(slope)) .unsupported("the gradient is not finite")
    longest <- if (iterations == 0L && any(is_bounded)) 1 else min(1e10, .room_along(here$at, direction, box))
    first <- if (iterations == 0L && !all(is_bounded)) min(1 / sqrt(.dot(direction, direction)), longest) else 1
    there <- here
    probe <- function(step) {
      there <<- visit(if (step == 1) target else here$at + step * direction)
      c(step, there$height, .dot(there$slopes, direction))
    }
    if (slope >= 0 || !.wolfe_search(probe, c(0, here$height, slope), first, longest)) {
      if (kept == 0L) outcome <- "lost"
      kept <- 0L
      next
    }
    move <- there$at - here$at
    if (.dot(there$slopes - here$slopes, move) > -2^-52 * .dot(here$slopes, move)) {
      columns <- pmin(seq_len(ncol(moves)) + (kept == ncol(moves)), ncol(moves))
      kept <- min(kept + 1L, ncol(moves))
      moves <- `[<-`(moves[, columns, drop = FALSE], , kept, move)
      changes <- `[<-`(changes[, columns, drop = FALSE], , kept, there$slopes - here$slopes)
    }
    is_settled <- here$height - there$height <= control$factr * 2^-52 * max(abs(here$height), abs(there$height), 1)
    here <- there
    iterations <- iterations + 1L
    outcome <- if (is_flat(here)) "flat" else if (is_settled) "settled" else ""
    if (iterations > control$maxit) outcome <- "tired"
  }
  list(
    par = here$at, value = here$height, counts = c(count, count), message = .bounded_outcomes()[[outcome]],
    convergence = switch(outcome, tired = 1L, lost = 52L, 0L)
  )
}
