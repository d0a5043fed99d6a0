# The two kinds of step in search.R (Powell, The BOBYQA algorithm for bound constrained optimization without
# derivatives, 2009, section 3). Each starts from the best point, and may go down by no more than `room`.

.inner <- function(x, y) .running_total(length(x), function(i) x[i] * y[i])

.applied_to <- function(a, x) .tabulate(length(x), function(i) .running_total(length(x), function(j) a[i, j] * x[j]))

# The first points are symmetric, so choices among them tie but for rounding. Of equals, the first is taken.
.clearly_above <- function(x, y) x > y * (1 + 1e-10)

# Conjugate gradients on the quadratic, until they stall or meet the edge of the trust region. A variable that meets
# its bound stays there. `curvature` is the least that was met.
.conjugate_step <- function(gradient, hessian, room, radius) {
  .in_order(gradient, hessian, room, radius)
  is_free <- room > 0 | gradient < 0
  step <- direction <- 0 * gradient
  limit <- radius^2
  gain <- memory <- 0
  curvature <- Inf
  turns_left <- sum(is_free)
  at_edge <- FALSE
  repeat {
    slope <- .inner(gradient * is_free, gradient)
    direction <- (memory * direction - gradient) * is_free
    size <- .inner(direction, direction)
    if (size == 0 || slope * limit <= 1e-4 * gain^2) break
    spare <- limit - .inner(step * is_free, step)
    at_edge <- spare <= 0
    if (at_edge) break
    bent <- .applied_to(hessian, direction)
    bend <- .inner(direction, bent)
    along <- .inner(direction, step)
    to_edge <- spare / (.quiet_sqrt(size * spare + along^2) + along)
    stride <- if (bend > 0) min(to_edge, slope / bend) else to_edge
    blocked <- 0L
    for (i in seq_along(step)) {
      if (direction[i] < 0 && -(room[i] + step[i]) / direction[i] < stride) {
        stride <- max(-(room[i] + step[i]) / direction[i], 0)
        blocked <- i
      }
    }
    if (blocked == 0L && bend > 0) curvature <- min(curvature, bend / size)
    gradient <- gradient + stride * bent
    step <- step + stride * direction
    fall <- max(stride * (slope - stride * bend / 2), 0)
    gain <- gain + fall
    if (blocked > 0L) {
      is_free <- is_free & seq_along(step) != blocked
      limit <- limit - step[blocked]^2
      turns_left <- sum(is_free)
      memory <- 0
      at_edge <- limit <= 0
      if (at_edge) break
      next
    }
    at_edge <- stride >= to_edge
    turns_left <- turns_left - 1L
    if (at_edge || turns_left == 0L || !(fall > 0.01 * gain)) break
    memory <- .inner(gradient * is_free, gradient) / slope
  }
  if (at_edge || curvature == Inf) curvature <- 0
  list(step = step, gradient = gradient, is_free = is_free, gain = gain, at_edge = at_edge, curvature = curvature)
}

# Where `fall` is greatest up to `most`, from a grid and a parabola. It is 0 if nothing falls.
.best_tangent <- function(fall, most) {
  .in_order(fall, most)
  count <- floor(17 * most + 3.1)
  best <- highest <- 0
  for (i in seq_len(count)) {
    value <- fall(most * i / count)
    if (value > highest) {
      highest <- value
      best <- i
    }
  }
  if (best == 0 || best == count) return(most * (best > 0))
  before <- fall(most * (best - 1) / count)
  after <- fall(most * (best + 1) / count)
  most * (best + (after - before) / (2 * highest - before - after) / 2) / count
}

# A step that has met the edge is turned along it, while that pays. Angles are given by the tangent of their half.
.trust_region_step <- function(gradient, hessian, room, radius) {
  straight <- .conjugate_step(gradient, hessian, room, radius)
  step <- straight$step
  gradient <- straight$gradient
  is_free <- straight$is_free
  gain <- straight$gain
  while (straight$at_edge && sum(is_free) > 1L) {
    free <- step * is_free
    along <- .inner(free, gradient)
    across <- .inner(gradient * is_free, gradient) * .inner(free, free) - along^2
    if (!(across > 1e-4 * gain^2)) break
    if (any(is_free & room + step <= 0)) {
      is_free <- is_free & room + step > 0
      next
    }
    across <- .quiet_sqrt(across)
    sideways <- (along * free - .inner(free, free) * gradient * is_free) / across
    most <- 1
    blocked <- 0L
    for (i in seq_along(step)) {
      excess <- free[i]^2 + sideways[i]^2 - room[i]^2
      if (is_free[i] && excess > 0 && most * (.quiet_sqrt(excess) - sideways[i]) > room[i] + step[i]) {
        most <- (room[i] + step[i]) / (.quiet_sqrt(excess) - sideways[i])
        blocked <- i
      }
    }
    bent_free <- .applied_to(hessian, free)
    bent_sideways <- .applied_to(hessian, sideways)
    bends <- c(.inner(sideways, bent_sideways), .inner(free, bent_sideways), .inner(free, bent_free))
    fall <- function(tangent) {
      sine <- 2 * tangent / (1 + tangent^2)
      sine * (tangent * along + across - sine * (bends[1L] + tangent * (tangent * bends[3L] - 2 * bends[2L])) / 2)
    }
    tangent <- .best_tangent(fall, most)
    fallen <- fall(tangent)
    if (!(fallen > 0)) break
    sine <- 2 * tangent / (1 + tangent^2)
    gradient <- gradient + sine * (bent_sideways - tangent * bent_free)
    step <- step + sine * (sideways - tangent * free)
    gain <- gain + fallen
    if (blocked > 0L && tangent == most) {
      is_free <- is_free & seq_along(step) != blocked
    } else if (fallen <= 0.01 * gain) {
      break
    }
  }
  step <- .tabulate(length(step), function(i) .pick(is_free[i], max(step[i], -room[i]), -room[i]))
  list(step = step, gradient = gradient, curvature = straight$curvature)
}

# The step towards or away from another point that promises the best spread of points, once point `leaving` is gone.
# `offsets` has a row for each point. `slope` and `weight` are those of the Lagrange function of the one that leaves.
.step_along_a_line <- function(offsets, leaving, slope, weight, room, radius) {
  .in_order(offsets, leaving, slope, weight, room, radius)
  best <- 0 * slope
  highest <- 0
  for (k in seq_len(nrow(offsets))) {
    line <- offsets[k, ]
    size <- .inner(line, line)
    if (size == 0) next
    forth <- radius / .quiet_sqrt(size)
    back <- -forth
    for (i in seq_along(line)) {
      if (line[i] > 0) back <- max(back, -room[i] / line[i])
      if (line[i] < 0) forth <- min(forth, -room[i] / line[i])
    }
    rise <- .inner(slope, line)
    # Along the line, the Lagrange function is 0 here, and at point k it is 0 or 1.
    drop <- rise - (k == leaving)
    height <- function(at) abs(at * (rise - at * drop))
    at <- .pick(.clearly_above(height(forth), height(back)), forth, back)
    peak <- rise / (2 * drop)
    if (drop != 0 && peak > back && peak < forth && height(peak) > height(at)) at <- peak
    promise <- height(at)^2 * (height(at)^2 + weight / 2 * (at * (1 - at) * size)^2)
    if (.clearly_above(promise, highest)) {
      highest <- promise
      best <- at * line
    }
  }
  .tabulate(length(best), function(i) .pick(best[i] < -room[i] * (1 - 1e-14), -room[i], best[i]))
}

# The step straight down a Lagrange function, within the bounds, with the square of its value there.
.step_downhill <- function(slope, hessian, room, radius) {
  .in_order(slope, hessian, room, radius)
  is_free <- slope < 0 | slope > 0 & room > 0
  fixed <- 0 * slope
  stride <- 0
  while (any(is_free)) {
    stride <- .quiet_sqrt(max(radius^2 - .inner(fixed, fixed), 0) / .inner(slope * is_free, slope))
    is_blocked <- is_free & stride * slope >= room
    if (!any(is_blocked)) break
    fixed <- .tabulate(length(fixed), function(i) .pick(is_blocked[i], -room[i], fixed[i]))
    is_free <- is_free & !is_blocked
  }
  step <- fixed - stride * slope * is_free
  fall <- -.inner(slope, step)
  bend <- .inner(step, .applied_to(hessian, step))
  share <- .pick(bend > fall & bend < (1 + sqrt(2)) * fall, fall / bend, 1)
  list(step = share * step, promise = (share * (share * bend / 2 - fall))^2)
}
