# Eigenvalues of a symmetric matrix, and singular values. Householder's reflections leave three diagonals or two (Golub
# and Kahan, SIAM J. Numer. Anal. B 2, 1965). Each value then has a bisection of its own on Sturm's count (Barth, Martin
# and Wilkinson, Numerische Mathematik 9, 1967). No cell is above 1, so no square overflows.

# The reflection I - weight * v v' that leaves only the `first` element of x, with the sum of the squares of x.
.reflection_of <- function(x) {
  square <- .dot(x, x)
  size <- .pick(x[[1L]] < 0, -1, 1) * sqrt(square)
  v <- .tabulate(length(x), function(i) x[[i]] + .pick(i == 1L, size, 0))
  list(v = v, weight = if (square > 2^-600) 1 / (size * v[[1L]]) else 0, first = -size, square = square)
}

# The diagonal, the cells before it with their squares, and the reflections. Sizes come from `n`, so that the storage
# has a bound.
.three_diagonals <- function(a, n) {
  diagonal <- before <- squares <- weights <- numeric(n)
  reflections <- matrix(0, n, n)
  for (k in seq_len(n - 1L)) {
    m <- n - k
    cell <- function(i, j) a[[i + 1L + j * (m + 1L)]]
    below <- function(j) .tabulate(m, function(i) cell(i, j))
    turn <- .reflection_of(below(0L))
    diagonal[k] <- a[[1L]]
    before[k + 1L] <- turn$first
    squares[k + 1L] <- turn$square
    weights[[k]] <- turn$weight
    reflections[k + seq_len(m), k] <- turn$v
    p <- .tabulate(m, function(j) turn$weight * .dot(below(j), turn$v))
    w <- p - turn$weight * .dot(p, turn$v) / 2 * turn$v
    a <- .bare(.grid(m, m, function(i, j) cell(i, j) - (turn$v[[i]] * w[[j]] + w[[i]] * turn$v[[j]])))
  }
  diagonal[n] <- a[[1L]]
  list(diagonal = diagonal, before = before, squares = squares, weights = weights, reflections = reflections)
}

# Reflects the first column away. The `rest` of the columns come transposed.
.without_first_column <- function(a, rows, others) {
  column <- function(j) .tabulate(rows, function(i) a[[i + j * rows]])
  turn <- .reflection_of(column(0L))
  p <- .tabulate(others, function(j) turn$weight * .dot(column(j), turn$v))
  list(square = turn$square, rest = .bare(.grid(others, rows, function(j, i) a[[i + j * rows]] - p[[j]] * turn$v[[i]])))
}

# After a 0, the squares of the two diagonals of a tall matrix, in turns.
.two_diagonals <- function(a, rows, columns) {
  squares <- numeric(2L * columns)
  for (k in seq_len(columns - 1L)) {
    down <- .without_first_column(a, rows - k + 1L, columns - k)
    across <- .without_first_column(down$rest, columns - k, rows - k)
    squares[2L * k] <- down$square
    squares[2L * k + 1L] <- across$square
    a <- across$rest
  }
  squares[2L * columns] <- .dot(a, a)
  squares
}

# The largest `count` eigenvalues, from the largest down.
.bisected_values <- function(diagonal, squares, count) {
  bound <- max(abs(diagonal)) + 2 * sqrt(max(squares))
  .tabulate(count, function(rank) {
    middle <- 0
    reach <- bound
    for (halving in seq_len(56L)) {
      pivot <- 1
      above <- 0
      for (i in seq_along(diagonal)) {
        pivot <- diagonal[[i]] - middle - squares[[i]] / pivot
        pivot <- .pick(abs(pivot) < 2^-500, 2^-500, pivot)
        above <- above + .pick(pivot > 0, 1, 0)
      }
      reach <- reach / 2
      middle <- middle + .pick(above >= rank, reach, -reach)
    }
    middle
  })
}

.symmetric_values <- function(a) {
  scale <- max(abs(a), 2^-1022)
  .unchecked({
    parts <- .three_diagonals(.bare(a) / scale, nrow(a))
    scale * .bisected_values(parts$diagonal, parts$squares, nrow(a))
  })
}

.singular_values <- function(tall) {
  scale <- max(abs(tall), 2^-1022)
  .unchecked({
    squares <- .two_diagonals(.bare(tall) / scale, nrow(tall), ncol(tall))
    scale * abs(.bisected_values(numeric(length(squares)), squares, ncol(tall)))
  })
}
