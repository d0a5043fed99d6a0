# The search that lmer() makes: Powell's BOBYQA (2009), which interpolates a few points with a quadratic. It may stop
# short of the minimum, so lme4's estimates, and whether it warns or finds a fit singular, depend on its very path.
# The systems are so small that each is solved anew, about the best point, and none is updated.

# A count that the compiler cannot foresee, so that it does not unroll a long body.
.rolled <- function(count) count + max(min(.unforeseen_zero(.this_call()), 1L), 0L)

# The inverse of the system (2.7) that gives the quadratic of least curvature through the points at `offsets`.
.interpolation_inverse <- function(offsets) {
  count <- nrow(offsets)
  size <- count + ncol(offsets) + 1L
  system <- matrix(0, size, size)
  for (k in seq_len(count)) {
    for (l in seq_len(count)) system[k, l] <- .inner(offsets[k, ], offsets[l, ])^2 / 2
    system[k, size] <- system[size, k] <- 1
    for (i in seq_len(ncol(offsets))) system[k, count + i] <- system[count + i, k] <- offsets[k, i]
  }
  .lu_inverse(.lu(system))
}

# The slope at the best point, and the Hessian, of the quadratic of least curvature that has these values.
.least_quadratic <- function(offsets, inverse, values) {
  .in_order(offsets, inverse, values)
  n <- ncol(offsets)
  count <- nrow(offsets)
  coefficient <- function(k) .running_total(count, function(l) inverse[k, l] * values(l))
  hessian <- matrix(0, n, n)
  for (k in seq_len(count)) {
    weight <- coefficient(k)
    hessian <- .grid(n, n, function(i, j) hessian[i, j] + weight * offsets[k, i] * offsets[k, j])
  }
  list(slope = .tabulate(n, function(i) coefficient(count + i)), hessian = hessian)
}

# For each point, the square of its Lagrange function after `step`, and the denominator (4.9) if the step replaces it.
.replacement_merits <- function(offsets, inverse, best, step) {
  count <- nrow(offsets)
  terms <- c(.tabulate(count, function(k) .inner(offsets[k, ], step)^2 / 2), step, 0)
  solved <- .applied_to(inverse, terms)
  beta <- .inner(step, step)^2 / 2 - .inner(terms, solved)
  squares <- .tabulate(count, function(k) (solved[k] + (k == best))^2)
  list(squares = squares, denominators = .tabulate(count, function(k) inverse[k, k] * beta + squares[k]))
}

# The point but `kept` that a step best replaces, with a preference for those far from `centre`. 0 if rounding rules.
.point_to_replace <- function(merits, offsets, centre, radius, kept) {
  .in_order(merits, offsets, centre, radius, kept)
  chosen <- 0L
  highest <- largest <- 0
  for (k in seq_along(merits$squares)) {
    apart <- offsets[k, ] - centre
    weight <- max(1, (.inner(apart, apart) / radius^2)^2) * (k != kept)
    if (.clearly_above(weight * merits$denominators[k], highest)) {
      highest <- weight * merits$denominators[k]
      chosen <- k
    }
    largest <- max(largest, weight * merits$squares[k])
  }
  chosen * (highest > largest / 2)
}

# The point that is farthest from the best, if any is beyond `reach`, or 0. Steps have round lengths, so points are
# often as far as each other, or as `reach`, and `choose(count)` picks one. The first points tie with no rounding error.
.farthest_point <- function(offsets, reach, choose) {
  squares <- c(reach^2, .tabulate(nrow(offsets), function(k) .inner(offsets[k, ], offsets[k, ])))
  most <- max(squares)
  is_tied <- function(k) !.clearly_above(most, squares[k])
  is_off_grid <- function(k) any(abs(offsets[k, ] - round(offsets[k, ])) > 1e-10)
  is_exact <- most == round(most) && .running_total(nrow(offsets), function(k) is_tied(k + 1L) & is_off_grid(k)) == 0
  passed <- if (is_exact) 1 else choose(.running_total(length(squares), is_tied))
  farthest <- 0L
  for (k in seq_along(squares)) {
    passed <- passed - is_tied(k)
    if (is_tied(k) && passed == 0) farthest <- k - 1L
  }
  farthest
}

.spreading_step <- function(offsets, inverse, best, leaving, room, radius, may_stall, choose) {
  .in_order(offsets, inverse, best, leaving, room, radius, may_stall, choose)
  lagrange <- .least_quadratic(offsets, inverse, function(k) k == leaving)
  step <- .step_along_a_line(offsets, leaving, lagrange$slope, inverse[leaving, leaving], room, radius)
  along_a_line <- step
  highest <- .replacement_merits(offsets, inverse, best, step)$denominators[leaving]
  for (turn in seq_len(.rolled(2L))) {
    sign <- 3 - 2 * turn
    downhill <- .step_downhill(sign * lagrange$slope, sign * lagrange$hessian, room, radius)
    if (.clearly_above(downhill$promise, highest)) {
      highest <- downhill$promise
      step <- downhill$step
    }
  }
  # Where the slope along an axis is 0 but for rounding, a search that `may_stall` finds no step downhill.
  is_level <- any(room > 0 & lagrange$slope^2 < 1e-24 * .inner(lagrange$slope, lagrange$slope))
  if (choose(1 + (may_stall & is_level & radius < 1 & any(step != along_a_line))) == 2) along_a_line else step
}

# Whether the quadratic's recent `error` is too small to hide a better point at this resolution (6.8 to 6.11).
.is_resolved <- function(trial, hessian, room, error, resolution) {
  is_held <- function(i) {
    trial$step[i] > -room[i] | trial$gradient[i] + max(hessian[i, i], 0) * resolution / 2 >= error / resolution
  }
  (trial$curvature <= 0 || error <= resolution^2 / 8 * trial$curvature) && all(.tabulate(length(room), is_held))
}

.next_resolution <- function(resolution, finest) {
  if (resolution > 250 * finest) return(resolution / 10)
  if (resolution > 16 * finest) .quiet_sqrt(resolution * finest) else finest
}

.next_radius <- function(radius, stride, ratio) {
  if (ratio <= 0.1) min(radius / 2, stride) else max(radius / 2, .pick(ratio <= 0.7, stride, 2 * stride))
}

.projected_size <- function(slope, room) {
  .running_total(length(slope), function(i) slope[i]^2 * (room[i] > 0 | slope[i] < 0))
}

# The start, a step along each axis, and steps back. Where an axis has both, the better comes first.
.first_points <- function(f, start, count) {
  n <- length(start)
  shift <- function(k, i) (k == i + 1L) - (k == i + n + 1L)
  values <- .tabulate(count, function(k) f(.tabulate(n, function(i) start[i] + shift(k, i))))
  signs <- .tabulate(n, function(i) .pick(i + n < count & values[min(i + n + 1L, count)] < values[i + 1L], -1L, 1L))
  source <- function(k) k + n * .running_total(n, function(i) shift(k, i) * (signs[i] < 0L))
  list(
    points = .grid(count, n, function(k, i) start[i] + shift(k, i) * signs[i]),
    values = .tabulate(count, function(k) values[source(k)])
  )
}

# Minimises f from `start`, above `lower`, with a `count` of points. It starts with steps of 1, and ends with steps of
# `finest`, or at a gain below `least_gain`. `choose` settles ties, down to steps of `last_choice`. The
# `trail` is a sum of the points tried, which tells one path from another.
.bobyqa <- function(f, start, lower, settings, choose) {
  .in_order(f, start, lower, settings, choose)
  n <- length(start)
  count <- .rolled(settings$count)
  finest <- settings$finest
  first <- .first_points(f, start, count)
  points <- first$points
  values <- first$values
  best <- which.min(values)
  about <- function(centre) .grid(count, n, function(k, i) points[k, i] - centre[i])
  slope <- 0 * start
  hessian <- matrix(0, n, n)
  centre <- points[best, ]
  resolution <- radius <- stride <- 1
  errors <- c(0, 0, 0)
  leaving <- quiet_turns <- poor_models <- turns <- 0L
  ratio <- trail <- 0
  is_new <- TRUE
  was_trusted <- is_last <- FALSE
  # A search that has closed in on the corner of its bounds stays there, whichever way it looks about.
  was_cornered <- FALSE
  choose_early <- function(count) {
    is_cornered <- resolution < 0.05 & all(room == 0)
    was_cornered <<- was_cornered | is_cornered & count > 1
    if (resolution > settings$last_choice && !is_cornered) choose(count) else 1
  }
  farthest <- function(reach) .farthest_point(offsets, reach, choose_early)
  repeat {
    room <- centre - lower
    offsets <- about(centre)
    turns <- turns + 1L
    if (turns > 1000L) .left_to_r("lme4's search does not end")
    inverse <- .interpolation_inverse(offsets)
    if (is_new) {
      modelled <- function(step) .inner(step, slope + .applied_to(hessian, step) / 2)
      misses <- .tabulate(count, function(k) values[k] - values[best] - modelled(offsets[k, ]))
      change <- .least_quadratic(offsets, inverse, function(k) misses[k])
      slope <- slope + change$slope
      hessian <- hessian + change$hessian
      if (was_trusted) {
        plainest <- .least_quadratic(offsets, inverse, function(k) values[k] - values[best])
        poor_models <- (poor_models + 1L) * (.projected_size(slope, room) >= 10 * .projected_size(plainest$slope, room))
        if (poor_models == 3L) {
          slope <- plainest$slope
          hessian <- plainest$hessian
          poor_models <- 0L
        }
      }
      is_new <- FALSE
    }
    refines <- FALSE
    leaving <- 0L
    if (was_trusted && ratio < 0.1) {
      leaving <- farthest(max(2 * radius, 10 * resolution))
      refines <- leaving == 0L && ratio <= 0 && max(radius, stride) <= resolution
      if (refines && resolution <= finest) break
    }
    was_trusted <- FALSE
    step <- 0 * start
    if (leaving == 0L && !refines) {
      trial <- .trust_region_step(slope, hessian, room, radius)
      step <- trial$step
      stride <- min(radius, .quiet_sqrt(.inner(step, step)))
      was_trusted <- stride >= resolution / 2
      if (!was_trusted) {
        if (quiet_turns <= 2L || !.is_resolved(trial, hessian, room, max(errors), resolution)) {
          leaving <- farthest(10 * resolution)
        }
        refines <- leaving == 0L
        is_last <- refines && resolution <= finest
        if (!refines) radius <- min(radius / 10, .quiet_sqrt(.inner(offsets[leaving, ], offsets[leaving, ])) / 2)
        if (radius <= 1.5 * resolution) radius <- resolution
      }
    }
    if (refines && !is_last) {
      radius <- resolution / 2
      resolution <- .next_resolution(resolution, finest)
      radius <- max(radius, resolution)
      quiet_turns <- 0L
      next
    }
    if (leaving > 0L) {
      reach <- max(min(.quiet_sqrt(.inner(offsets[leaving, ], offsets[leaving, ])) / 10, radius), resolution)
      step <- .spreading_step(offsets, inverse, best, leaving, room, reach, settings$may_stall, choose_early)
    }
    point <- .tabulate(n, function(i) .pick(step[i] <= -room[i], lower[i], centre[i] + step[i]))
    value <- f(point)
    trail <- trail + sum(point)
    change <- value - values[best]
    if (is_last || change < 0 && change > -settings$least_gain) {
      if (change < 0) centre <- point
      break
    }
    expected <- .inner(step, slope + .applied_to(hessian, step) / 2)
    errors <- c(abs(change - expected), errors[1:2])
    quiet_turns <- (quiet_turns + 1L) * (stride <= resolution)
    if (was_trusted) {
      merits <- .replacement_merits(offsets, inverse, best, step)
      leaving <- .point_to_replace(merits, offsets, 0 * step, radius, best)
      if (leaving == 0L || !(expected < 0)) {
        if (resolution >= 1e-4) .left_to_r("rounding errors rule lme4's search")
        break
      }
      ratio <- change / expected
      radius <- .next_radius(radius, stride, ratio)
      if (radius <= 1.5 * resolution) radius <- resolution
      other <- if (change < 0) .point_to_replace(merits, offsets, step, radius, 0L) else 0L
      if (other > 0L) leaving <- other
    }
    for (i in seq_len(n)) points[leaving, i] <- point[i]
    values[leaving] <- value
    if (change < 0) {
      slope <- slope + .applied_to(hessian, step)
      centre <- point
      best <- leaving
    }
    is_new <- TRUE
  }
  if (was_cornered && any(centre - lower > finest / 100)) .left_to_r("lme4's search may end elsewhere")
  list(minimum = centre, trail = trail)
}
