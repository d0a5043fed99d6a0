# The eigenvectors and singular vectors of a matrix that is too large for Jacobi's rotations. Each comes from its value
# alone, by a twisted factorisation of the three diagonals (Parlett and Dhillon, Linear Algebra Appl. 267, 1997).

# Which of the first `count` values lie apart from their neighbours, the last of which is `floor`. The others need no
# vectors, since `.open_vectors()` asks for wider gaps before it lets one reach a result.
.values_apart <- function(values, floor, count) {
  is_wide <- c(Inf, values) - c(values, floor) > 2^-30 * max(abs(values))
  which(.tabulate(length(values), function(j) j <= count & is_wide[[j]] & is_wide[[j + 1L]]))
}

# A row for each value, with the pivots of the three diagonals less that value. `place` gives the order of elimination,
# and `beside` the cell between each pivot and the one before it.
.pivots_for <- function(values, diagonal, beside, place) {
  pivots <- matrix(0, length(values), length(diagonal))
  latest <- rep(1, length(values))
  for (step in seq_along(diagonal)) {
    i <- place(step)
    pivots[, i] <- latest <- .tabulate(length(values), function(j) {
      pivot <- diagonal[[i]] - values[[j]] - beside[[i]]^2 / latest[[j]]
      .pick(abs(pivot) < 2^-60, 2^-60, pivot)
    })
  }
  pivots
}

# A row for each value, with a multiple of its vector. That has 1 at the twist, where the pivots from the two ends leave
# the least residual, and grows outwards from there.
.twisted_vectors <- function(values, diagonal, before) {
  n <- length(diagonal)
  count <- length(values)
  after <- .tabulate(n, function(i) before[[.pick(i < n, i + 1L, 1L)]])
  down <- .pivots_for(values, diagonal, before, function(step) step)
  up <- .pivots_for(values, diagonal, after, function(step) n + 1L - step)
  twists <- .tabulate(count, function(j) {
    twist <- 0L
    least <- Inf
    for (i in seq_len(n)) {
      residual <- abs(down[j, i] + up[j, i] - (diagonal[[i]] - values[[j]]))
      twist <- .pick(residual < least, i, twist)
      least <- .pick(residual < least, residual, least)
    }
    twist
  })
  # Each column of pivots is read once more, and then gives up its storage.
  vectors <- down
  latest <- numeric(count)
  for (step in seq_len(n)) {
    i <- n + 1L - step
    rising <- function(j) .pick(twists[[j]] == i, 1, -after[[i]] / vectors[j, i] * latest[[j]])
    vectors[, i] <- latest <- .tabulate(count, rising)
  }
  for (i in seq_len(n)) {
    falling <- function(j) .pick(twists[[j]] >= i, vectors[j, i], -before[[i]] / up[j, i] * latest[[j]])
    vectors[, i] <- latest <- .tabulate(count, falling)
  }
  vectors
}

# Vectors of near values lean towards each other, by up to about 2^-26. One step of Bjorck and Bowie's (SIAM J. Numer.
# Anal. 8, 1971) squares that, and adds only roundings to their residuals.
.orthonormal <- function(z) {
  factors <- .tabulate(ncol(z), function(j) 1 / sqrt(.dot(z[, j], z[, j])))
  z <- .grid(nrow(z), ncol(z), function(i, j) z[i, j] * factors[[j]])
  1.5 * z - 0.5 * (z %*% crossprod(z))
}

# A matrix of `count` columns, with the columns of z at their `places`, after all the reflections. The product of those
# is I - V solve(U) V', for the upper triangle U of V'V with ones on its diagonal (Puglisi, SIAM J. Sci. Stat. Comput.
# 13, 1992).
.reflected_back <- function(v, z, places, count) {
  # The other columns have no zeros, whose quotients would be NaN.
  vectors <- .grid(nrow(v), count, function(i, j) 1 / (i + 0.618034 * j))
  vectors[, places] <- z - v %*% .triangular_solve(crossprod(v), crossprod(v, z), TRUE, FALSE, TRUE)
  vectors
}

.symmetric_vectors <- function(parts) {
  n <- length(parts$values)
  .unchecked({
    apart <- .values_apart(parts$values, -Inf, n)
    z <- .twisted_vectors(parts$values[apart], parts$diagonal, parts$before)
    .reflected_back(parts$reflections, .orthonormal(t(z)), apart, n)
  })
}

# The short and the long side take turns in each vector of the three diagonals, from their ends.
.singular_vectors <- function(parts, long_count, short_count) {
  size <- length(parts$values)
  count <- max(long_count, short_count)
  .unchecked({
    apart <- .values_apart(parts$values, 0, count)
    z <- .twisted_vectors(parts$values[apart], numeric(length(parts$before)), parts$before)
    side <- function(v, own_count, lag) {
      own <- .orthonormal(.grid(size, nrow(z), function(i, j) z[j, 2L * (size + 1L - i) - lag]))
      whole <- .grid(nrow(v), ncol(own), function(i, j) if (i > nrow(v) - size) own[i - (nrow(v) - size), j] else 0)
      .reflected_back(v, whole, apart, count)[, seq_len(own_count), drop = FALSE]
    }
    list(long = side(parts$long, long_count, 0L), short = side(parts$short, short_count, 1L))
  })
}
