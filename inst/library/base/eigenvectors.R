# The eigenvectors of a symmetric matrix that is too large for Jacobi's rotations: implicit QR steps with Wilkinson's
# shift on its three diagonals (Golub and Van Loan, Matrix Computations, section 8.3). No cell is above 1.

# The product of the reflections that made the three diagonals.
.basis_of <- function(parts, n) {
  basis <- .identity_columns(n, n)
  for (m in seq_len(n - 1L)) {
    rows <- n - m + seq_len(m)
    v <- parts$reflections[rows, n - m]
    for (j in rows) basis[rows, j] <- basis[rows, j] - parts$weights[[n - m]] * .dot(v, basis[rows, j]) * v
  }
  basis
}

# The eigenvalue of rbind(c(first, off), c(off, second)) that is nearer to `second`.
.wilkinson_shift <- function(first, off, second) {
  half <- (first - second) / 2
  second - off^2 / (half + .pick(half < 0, -1, 1) * sqrt(half^2 + off^2))
}

.largest_first <- function(vectors, values) vectors[, .order(-values), drop = FALSE]

.symmetric_vectors <- function(a) {
  n <- nrow(a)
  .unchecked({
    parts <- .three_diagonals(.bare(a) / max(abs(a), 2^-1022), n)
    vectors <- .basis_of(parts, n)
    diagonal <- parts$diagonal
    before <- c(parts$before, 0)
    last <- n
    while (last > 1L) {
      first <- last
      while (abs(before[[first]]) > 2^-53) first <- first - 1L
      if (first == last) {
        last <- last - 1L
        next
      }
      kept <- diagonal[[first]] - .wilkinson_shift(diagonal[[last - 1L]], before[[last]], diagonal[[last]])
      bulge <- before[[first + 1L]]
      for (k in first - 1L + seq_len(last - first)) {
        size <- sqrt(kept^2 + bulge^2)
        turn <- c(.pick(size > 2^-500, kept / size, 1), .pick(size > 2^-500, -bulge / size, 0))
        before[[k]] <- .pick(k > first, turn[1L] * kept - turn[2L] * bulge, 0)
        moved <- (diagonal[[k]] - diagonal[[k + 1L]]) * turn[2L] + 2 * turn[1L] * before[[k + 1L]]
        diagonal[[k]] <- diagonal[[k]] - turn[2L] * moved
        diagonal[[k + 1L]] <- diagonal[[k + 1L]] + turn[2L] * moved
        before[[k + 1L]] <- kept <- turn[1L] * moved - before[[k + 1L]]
        bulge <- -turn[2L] * before[[k + 2L]]
        before[[k + 2L]] <- turn[1L] * before[[k + 2L]]
        vectors <- .turn_columns(vectors, k, k + 1L, turn)
      }
    }
    .largest_first(vectors, diagonal)
  })
}
