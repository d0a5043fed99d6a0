# Likelihoods of a series under a `process`, which has the expanded polynomials `ar` and `ma`. Each gives the mean of
# the squared innovations as `variance`, and the mean logarithm of their relative variances as `spread`.

# The state of Harvey's form (Forecasting, Structural Time Series Models and the Kalman Filter, 1989, section 3.4.2).
.state_size <- function(process) max(length(process$ar), length(process$ma) + 1L)

.padded_weights <- function(weights, size) .tabulate(size, function(k) .lag_weight(weights, k))

# The variance of a value, and its covariances with the next state.
.stationary_moments <- function(process) {
  ar <- process$ar
  ma <- process$ma
  covariances <- .arma_covariances(ar, ma, max(length(ar), 1L))
  psi <- .shock_weights(ar, ma, length(ma))
  ahead <- .tabulate(.state_size(process), function(i) {
    .running_total(max(length(ar) + 1L - i, 0L), function(k) ar[i + k - 1L] * covariances[k]) +
      .running_total(max(length(ma) + 1L - i, 0L), function(k) ma[i + k - 1L] * psi[k])
  })
  list(variance = covariances[1L], ahead = ahead)
}

# The exact likelihood of a complete stationary series, by the fast recursions of Melard (1984, algorithm AS 197).
.stationary_likelihood <- function(z, process) {
  size <- .state_size(process)
  ar <- .padded_weights(process$ar, size)
  advanced <- function(v) .tabulate(size, function(i) ar[i] * v[1L] + .lag_weight(v, i + 1L))
  moments <- .stationary_moments(process)
  variance <- moments$variance
  gain <- change <- moments$ahead
  state <- .tabulate(size, function(i) 0)
  squares <- logs <- 0
  product <- 1
  t <- 0L
  # R leaves out the values whose forecasts are this unsure, as it does those of a series that is to be differenced.
  is_vague <- function() isTRUE(variance >= 1e4)
  used <- as.double(length(z))
  while (t < length(z) && isTRUE(.dot(change, change) > 1e-15 * variance^2)) {
    t <- t + 1L
    innovation <- z[t] - state[1L]
    precision <- 1 / variance
    state <- advanced(state) + gain * (innovation * precision)
    squares <- squares + .pick(is_vague(), 0, innovation^2 * precision)
    product <- product * .pick(is_vague(), 1, variance)
    used <- used - is_vague()
    if (isTRUE(product > 1e100)) {
      logs <- logs + log(product)
      product <- 1
    }
    share <- change[1L] * precision
    variance <- variance - change[1L] * share
    moved <- advanced(change)
    change <- moved - share * gain
    gain <- gain - share * moved
  }
  # From here on the filter is steady, and is one multiplication and one addition long.
  gain <- gain / variance
  feedback <- ar - gain
  steady <- 0
  for (u in t + seq_len(length(z) - t)) {
    steady <- steady + (z[u] - state[1L])^2
    state <- .tabulate(size, function(i) gain[i] * z[u] + .lag_weight(state, i + 1L) + feedback[i] * state[1L])
  }
  if (!isTRUE(variance > 0.5 & product > 0)) .left_to_r("a process is not stationary")
  logs <- logs + log(product) + (length(z) - t) * log(variance)
  list(variance = (squares + steady / variance) / used, spread = logs / used)
}

# The sum of squares given the first `given` values, and no earlier shocks.
.conditional_likelihood <- function(z, process, given) {
  ar <- process$ar
  ma <- process$ma
  shocks <- 0 * ma
  squares <- 0
  residuals <- numeric(length(z))
  for (t in given + seq_len(length(z) - given)) {
    shock <- .running_total(length(ar), function(j) -ar[j] * z[t - j], z[t])
    shock <- .running_total(length(ma), function(j) -ma[length(ma) + 1L - j] * shocks[length(ma) + 1L - j], shock)
    shocks <- .tabulate(length(ma), function(j) if (j == 1L) shock else shocks[j - 1L])
    squares <- squares + shock^2
    residuals[t] <- shock
  }
  list(variance = squares / (length(z) - given), spread = 0, residuals = residuals)
}

# The state is Harvey's, and then the past values that the `differences` need, of which next to nothing is known.
.state_space <- function(process, differences, kappa) {
  r <- .state_size(process)
  size <- r + length(differences)
  ar <- .padded_weights(process$ar, size)
  shock <- .tabulate(size, function(i) .lag_weight(process$ma, i - 1L) + (i == 1L))
  moments <- .stationary_moments(process)
  with_value <- function(i) moments$ahead[i] - ar[i] * moments$variance
  stationary <- function(i, j) {
    .running_total(r + 1L - max(i, j), function(k) {
      a <- i + k - 1L
      b <- j + k - 1L
      ar[a] * moments$ahead[b] + ar[b] * with_value(a) + shock[a] * shock[b]
    })
  }
  # Each is given a vector as a function of the place.
  observed <- function(v) .running_total(length(differences), function(k) differences[k] * v(r + k), v(1L))
  advanced <- function(v, i) {
    if (i > r + 1L) v(i - 1L) else if (i > r) observed(v) else ar[i] * v(1L) + (if (i < r) v(i + 1L) else 0)
  }
  list(
    start = list(
      mean = .tabulate(size, function(i) 0),
      spread = .grid(size, size, function(i, j) if (max(i, j) <= r) stationary(i, j) else kappa * (i == j))
    ),
    forecast = function(state) {
      gain <- .tabulate(size, function(i) observed(function(k) state$spread[i, k]))
      list(value = observed(function(k) state$mean[k]), variance = observed(function(k) gain[k]), gain = gain)
    },
    advance = function(state) {
      half <- .grid(size, size, function(i, j) advanced(function(k) state$spread[k, j], i))
      list(
        mean = .tabulate(size, function(i) advanced(function(k) state$mean[k], i)),
        spread = .grid(size, size, function(i, j) advanced(function(k) half[i, k], j) + shock[i] * shock[j])
      )
    }
  )
}

# Kalman's filter, which passes over missing values and so also forecasts. As in R, a value whose forecast rests on
# unknown ones takes no part in the likelihood.
.kalman_filtered <- function(z, process, differences, kappa) {
  space <- .state_space(process, differences, kappa)
  state <- space$start
  size <- length(state$mean)
  values <- variances <- numeric(length(z))
  squares <- logs <- used <- 0
  for (t in seq_along(z)) {
    forecast <- space$forecast(state)
    values[t] <- forecast$value
    variances[t] <- forecast$variance
    if (!is.na(z[t])) {
      if (!isTRUE(forecast$variance > 0.5)) .left_to_r("a process is not stationary")
      innovation <- z[t] - forecast$value
      weights <- forecast$gain / forecast$variance
      state <- list(
        mean = state$mean + weights * innovation,
        spread = .grid(size, size, function(i, j) state$spread[i, j] - weights[i] * forecast$gain[j])
      )
      if (forecast$variance < 1e4) {
        squares <- squares + innovation^2 / forecast$variance
        logs <- logs + log(forecast$variance)
        used <- used + 1
      }
    }
    state <- space$advance(state)
  }
  list(variance = squares / used, spread = logs / used, values = values, variances = variances)
}
