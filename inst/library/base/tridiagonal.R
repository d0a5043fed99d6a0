# Eigenvalues of a symmetric matrix, and singular values. Householder's reflections leave three diagonals or two (Golub
# and Kahan, SIAM J. Numer. Anal. B 2, 1965). Each value then has a bisection of its own on Sturm's count (Barth, Martin
# and Wilkinson, Numerische Mathematik 9, 1967). No cell is above 1, so no square overflows.

# The reflection I - weight * v v' that leaves only the `last` element of x.
.reflection_of <- function(x) {
  end <- length(x)
  square <- .dot(x, x)
  size <- .pick(x[[end]] < 0, -1, 1) * sqrt(square)
  x[[end]] <- lead <- x[[end]] + size
  list(v = x, weight = .pick(square > 2^-120, 1 / (size * lead), 0), last = -size)
}

# The diagonal, the cells before it, and for each reflection I - v v' a column v. The matrix shrinks from its end, which
# keeps the indices plain. Sizes come from `n`, so that the storage has a bound.
.three_diagonals <- function(a, n) {
  diagonal <- before <- numeric(n)
  reflections <- matrix(0, n, n)
  for (k in seq_len(n - 1L)) {
    cells <- .with_dim(a, c(n - k + 1L, n - k + 1L))
    # This is n - k, in a form that spares most tests of the indices. No square matrix is larger than the last bound.
    m <- min(nrow(cells), n - k, 46335L)
    column <- function(j) .tabulate(m, function(i) cells[i, j])
    turn <- .reflection_of(column(m + 1L))
    v <- turn$v
    diagonal[[m + 1L]] <- cells[m + 1L, m + 1L]
    before[[m + 1L]] <- turn$last
    reflections[seq_len(m), k] <- sqrt(turn$weight) * v
    p <- .tabulate(m, function(j) turn$weight * .dot(column(j), v))
    w <- p - turn$weight * .dot(p, v) / 2 * v
    a <- .bare(.grid(m, m, function(i, j) cells[i, j] - (v[[i]] * w[[j]] + w[[i]] * v[[j]])))
  }
  diagonal[[1L]] <- a[[1L]]
  list(diagonal = diagonal, before = before, reflections = reflections)
}

# After a 0, the two diagonals of a tall matrix in turns, from its end, and the reflections of its two sides.
.two_diagonals <- function(a, rows, columns) {
  before <- numeric(2L * columns)
  long <- matrix(0, rows, columns)
  short <- matrix(0, columns, columns)
  for (k in seq_len(columns)) {
    m <- rows - k
    n <- columns - k
    cells <- .with_dim(a, c(m + 1L, n + 1L))
    column <- function(j) .tabulate(m + 1L, function(i) cells[i, j])
    down <- .reflection_of(column(n + 1L))
    before[[2L * k]] <- down$last
    long[seq_len(m + 1L), k] <- sqrt(down$weight) * down$v
    if (n == 0L) break
    row <- function(i) .tabulate(n, function(j) cells[i, j])
    p <- .tabulate(n, function(j) down$weight * .dot(column(j), down$v))
    across <- .reflection_of(row(m + 1L) - down$v[[m + 1L]] * p)
    before[[2L * k + 1L]] <- across$last
    short[seq_len(n), k] <- sqrt(across$weight) * across$v
    # One pass over the cells then serves both reflections.
    overlap <- .dot(p, across$v)
    q <- .tabulate(m, function(i) across$weight * (.dot(row(i), across$v) - overlap * down$v[[i]]))
    a <- .bare(.grid(m, n, function(i, j) cells[i, j] - (down$v[[i]] * p[[j]] + q[[i]] * across$v[[j]])))
  }
  list(before = before, long = long, short = short)
}

# The largest `count` eigenvalues, from the largest down. The count runs from both ends to the centre, so that two
# divisions are under way at once. It is right through a pivot of 0, since no square is 0 and no pivot is -0.
.bisected_values <- function(diagonal, before, count) {
  bound <- max(abs(diagonal)) + 2 * max(abs(before))
  half <- length(diagonal) %/% 2L
  # An even length gets one more cell, which lies below every value.
  cells <- rep(-2 * bound - 1, length(diagonal) + 1L)
  cells[seq_along(diagonal)] <- diagonal + 0
  squares <- numeric(length(cells))
  squares[seq_along(diagonal)] <- before^2 + 2^-120
  .tabulate(count, function(rank) {
    middle <- 0
    reach <- bound
    for (halving in seq_len(56L)) {
      from_top <- from_bottom <- above <- 0
      for (i in seq_len(half)) {
        top <- cells[[i]] - middle - from_top
        bottom <- cells[[2L * half + 2L - i]] - middle - from_bottom
        from_top <- squares[[i + 1L]] / top
        from_bottom <- squares[[2L * half + 2L - i]] / bottom
        above <- above + (.pick(top < 0, 0, 1) + .pick(bottom < 0, 0, 1))
      }
      above <- above + .pick(cells[[half + 1L]] - middle - from_top < from_bottom, 0, 1)
      reach <- reach / 2
      middle <- middle + .pick(above >= rank, reach, -reach)
    }
    middle
  })
}

# The reduction of a / scale, with its `scale` and its `values`.
.symmetric_values <- function(a) {
  scale <- max(abs(a), 2^-1022)
  .unchecked({
    parts <- .three_diagonals(.bare(a) / scale, nrow(a))
    c(parts, list(scale = scale, values = .bisected_values(parts$diagonal, parts$before, nrow(a))))
  })
}

.singular_values <- function(tall) {
  scale <- max(abs(tall), 2^-1022)
  .unchecked({
    parts <- .two_diagonals(.bare(tall) / scale, nrow(tall), ncol(tall))
    values <- .bisected_values(numeric(length(parts$before)), parts$before, ncol(tall))
    c(parts, list(scale = scale, values = abs(values)))
  })
}
