# Steps for y' = slope(t, y), from Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I (1993) and II
# (1996). Each method of advancing is a function of a state, which holds `y`, and of the times to go from and to.

.euler_step <- function(slope, t, y, h) y + h * slope(t, y)

.runge_kutta_step <- function(slope, t, y, h) {
  k1 <- h * slope(t, y)
  k2 <- h * slope(t + 0.5 * h, y + 0.5 * k1)
  k3 <- h * slope(t + 0.5 * h, y + 0.5 * k2)
  k4 <- h * slope(t + h, y + k3)
  y + (k1 + 2 * k2 + 2 * k3 + k4) / 6
}

# Steps of `size`, of which the last is cut short. With `size` NULL, there is one.
.in_fixed_steps <- function(step, slope, size) {
  .in_order(step, slope, size)
  function(state, from, to) {
    y <- state$y
    if (is.null(size)) return(list(y = step(slope, from, y, to - from)))
    while (from < to) {
      h <- min(size, to - from)
      y <- step(slope, from, y, h)
      from <- from + h
    }
    list(y = y)
  }
}

.weighted_square <- function(x, weights) .dot(x * weights, x * weights)

# The pair of orders 5 and 4 by Dormand and Prince (1980). `stiffness` is the square of h times the largest eigenvalue,
# and `bend` is the last term of its dense output.
.dormand_prince_step <- function(slope, t, y, k1, h, weights) {
  k2 <- slope(t + 0.2 * h, y + h * 0.2 * k1)
  k3 <- slope(t + 0.3 * h, y + h * (3 / 40 * k1 + 9 / 40 * k2))
  k4 <- slope(t + 0.8 * h, y + h * (44 / 45 * k1 - 56 / 15 * k2 + 32 / 9 * k3))
  k5 <- slope(t + 8 / 9 * h, y + h * (19372 / 6561 * k1 - 25360 / 2187 * k2 + 64448 / 6561 * k3 - 212 / 729 * k4))
  near <- y + h * (9017 / 3168 * k1 - 355 / 33 * k2 + 46732 / 5247 * k3 + 49 / 176 * k4 - 5103 / 18656 * k5)
  k6 <- slope(t + h, near)
  ahead <- y + h * (35 / 384 * k1 + 500 / 1113 * k3 + 125 / 192 * k4 - 2187 / 6784 * k5 + 11 / 84 * k6)
  k7 <- slope(t + h, ahead)
  error <- 71 / 57600 * k1 - 71 / 16695 * k3 + 71 / 1920 * k4 - 17253 / 339200 * k5 + 22 / 525 * k6 - 1 / 40 * k7
  stiffness <- h^2 * .weighted_square(k7 - k6, weights) / .weighted_square(ahead - near, weights)
  bend <- -12715105075 / 11282082432 * k1 + 87487479700 / 32700410799 * k3 - 10690763975 / 1880347072 * k4 +
    701980252875 / 199316789632 * k5 - 1453857185 / 822651844 * k6 + 69997945 / 29380423 * k7
  list(y = ahead, slope = k7, error = h * error, stiffness = stiffness, bend = h * bend)
}

# Forward differences of the slope: a column for each state, and a last one for time.
.slope_derivatives <- function(slope, t, y, here, h, floor) {
  n <- length(y)
  derivatives <- .grid(n, n + 1L, function(i, j) 0)
  moves <- 2^-26 * c(pmax(abs(y), floor), max(abs(t), abs(h)))
  j <- 0L
  while (j <= n) {
    j <- j + 1L
    derivatives[, j] <- (slope(t + moves[j] * (j > n), y + moves[j] * (seq_len(n) == j)) - here) / moves[j]
  }
  derivatives
}

# The stiffly accurate Rosenbrock pair of orders 4 and 3 in volume II, section VI.4.
.rosenbrock_step <- function(slope, t, y, k1, h, floor) {
  n <- length(y)
  derivatives <- .slope_derivatives(slope, t, y, k1, h, floor)
  drift <- h * derivatives[, n + 1L]
  inverse <- .small_inverse(.grid(n, n, function(i, j) (i == j) * 4 / h - derivatives[i, j]))
  solved <- function(side) .tabulate(n, function(i) .dot(inverse[i, ], side))
  u1 <- solved(k1 + 0.25 * drift)
  u2 <- solved(slope(t + 0.386 * h, y + 1.544 * u1) - 0.1043 * drift - 5.6688 * u1 / h)
  u3 <- solved(
    slope(t + 0.21 * h, y + 0.9466785280815826 * u1 + 0.2557011698983284 * u2) + 0.1035 * drift -
      (2.430093356833875 * u1 + 0.2063599157091915 * u2) / h
  )
  u4 <- solved(
    slope(t + 0.63 * h, y + 3.314825187068521 * u1 + 2.896124015972201 * u2 + 0.9986419139977817 * u3) -
      0.0362 * drift - (0.1073529058151375 * u1 + 9.594562251023355 * u2 + 20.47028614809616 * u3) / h
  )
  near <- y + 1.221224509226641 * u1 + 6.019134481288629 * u2 + 12.53708332932087 * u3 - 0.6878860361058950 * u4
  u5 <- solved(
    slope(t + h, near) +
      (7.496443313967647 * u1 - 10.24680431464352 * u2 - 33.99990352819905 * u3 + 11.70890893206160 * u4) / h
  )
  bend <- 8.083246795921522 * u1 - 7.981132988064893 * u2 - 31.52159432874371 * u3 + 16.31930543123136 * u4
  u6 <- solved(slope(t + h, near + u5) + (bend - 6.058818238834054 * u5) / h)
  ahead <- near + u5 + u6
  # The last stage is the error of the lower order, which on stiff problems is far above that of the step.
  list(y = ahead, slope = slope(t + h, ahead), error = u6 / 30, stiffness = 0, bend = 0 * y)
}

.smaller_step <- function(a, b) .pick(a < b, a, b)
.larger_step <- function(a, b) .pick(a > b, a, b)

# Steps are explicit until this many have been held back by stability rather than by accuracy.
.is_stiff <- function(held_back) held_back > 200L

# Steps with a hundredth of the error that `limits` allow, so the result differs from deSolve's by deSolve's own error.
# A step that ends where `is_past` holds is shortened until it is too short to matter, and then gives the `root`.
.in_adaptive_steps <- function(slope, limits, is_past = function(t, y) FALSE) {
  .in_order(slope, is_past)
  rtol <- pmax(limits$rtol / 100, 1e-14)
  atol <- limits$atol / 100
  function(state, from, to) {
    y <- state$y
    here <- state$slope
    size <- state$size
    held_back <- state$held_back
    root <- NA_real_
    tries <- 0L
    while (from != to && is.na(root)) {
      tries <- tries + 1L
      if (tries > limits$maxsteps) .left_to_r("a differential equation needs very many steps")
      is_last <- 1.01 * size >= abs(to - from)
      h <- .pick(is_last, to - from, .pick(to > from, size, -size))
      weights <- 1 / (atol + rtol * abs(y))
      step <- if (.usually(!.is_stiff(held_back))) {
        .dormand_prince_step(slope, from, y, here, h, weights)
      } else {
        .rosenbrock_step(slope, from, y, here, h, limits$atol)
      }
      excess <- .weighted_square(step$error, weights)
      excess <- .pick(is.finite(excess), excess, 1e10)
      # The power -1/8 of a square is near enough to the best for either order, and takes only roots.
      proposed <- abs(h) * .larger_step(.smaller_step(0.85 / sqrt(sqrt(sqrt(excess))), 5), 0.1)
      has_passed <- excess <= 1 && is_past(from + h, step$y)
      if (has_passed && abs(h) > 1e-11 * (abs(from) + abs(to))) {
        proposed <- abs(h) / 4
      } else if (excess <= 1) {
        from <- .pick(is_last, to, from + h)
        if (has_passed) root <- from
        y <- step$y
        here <- step$slope
        held_back <- held_back + isTRUE(step$stiffness > 1 & !is_last)
        if (is_last) proposed <- .larger_step(proposed, size)
      }
      size <- .smaller_step(proposed, limits$hmax)
      if (from + size == from) .left_to_r("the steps of a differential equation shrink to nothing")
    }
    list(y = y, slope = here, size = size, held_back = held_back, root = root)
  }
}

# The state that adaptive steps start from, at the first time and after an event.
.adaptive_start <- function(slope, t, y, limits) {
  here <- slope(t, y)
  if (!all(is.finite(here)) || !all(is.finite(y)) || any(limits$atol + limits$rtol * abs(y) <= 0)) {
    .left_to_r("a differential equation cannot be started")
  }
  pace <- max(abs(here) / (abs(y) + limits$atol / (limits$rtol + 1e-14)))
  list(y = y, slope = here, size = min(max(0.01 / pace, 1e-9 * abs(t)), limits$hmax), held_back = 0L, root = NA_real_)
}
