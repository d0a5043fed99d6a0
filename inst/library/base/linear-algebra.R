# Linear algebra. The systems are small and dense, one for each item.

class_entry(det, pure_methods)

# Gaussian elimination with partial pivoting. `factors` holds L below its diagonal and U on and above it, for
# the rows of `a` in the order `rows`.
.lu <- function(a) {
  parts <- .lu_parts(.inexact(a))
  list(factors = parts[[1L]], rows = parts[[2L]], parity = parts[[3L]])
}

# Solves a triangular system for each column of x.
.substitute <- function(triangle, x, upper, transposed = FALSE, unit = FALSE) {
  .triangular_solve(triangle, .inexact(x), upper, transposed, unit)
}

.lu_solve <- function(lu, columns, right_side) {
  permuted <- .grid(length(lu$rows), columns, function(i, j) right_side(lu$rows[i], j))
  .substitute(lu$factors, .substitute(lu$factors, permuted, upper = FALSE, unit = TRUE), upper = TRUE)
}

.lu_inverse <- function(lu) .lu_solve(lu, length(lu$rows), function(i, j) .pick(i == j, 1, 0))

# A few roundings of the size of x, in last digits that depend on the order of its elements.
.backward_error <- function(x) 2^-48 * .dot(abs(x), .tabulate(length(x), function(i) 1 + i / 2^30))

.one_norm <- function(a) max(0, .tabulate(ncol(a), function(j) .dot(abs(a[, j]), 1)))

# What the inverse makes of two irregular vectors.
.probed_inverse <- function(lu) .lu_solve(lu, 2L, function(i, j) (i * (i + j) * 0.618034) %% 2 - 1)

# Errors are followed through each step for a small system. For a large one that takes many times as long, so `x` is off
# by at most the inverse's largest cell, times the errors of all the cells of `a`, times `scale`, and those of `sides`.
.off_as_solved <- function(x, a, lu, scale, sides) {
  if (.usually(nrow(a) <= 32L)) return(x)
  errors <- .unchecked({
    largest <- 16 * .off_by(max(abs(.probed_inverse(lu))), 0)
    largest * (.off_by(scale, 0) * sum(.inexact(a)) + sum(.inexact(sides)))
  })
  .off_like(x, .tabulate(length(x), function(i) errors * (1 + i / 2^30)))
}

# A bound on the 1-norm of the inverse for the price of one solve: that of L's is at most 2^(n - 1), and that of U's at
# most that of the triangle with U's magnitudes and negative cells off the diagonal. For a large matrix that says too
# little. There it is a million times what two irregular vectors grow to (Dixon, SIAM J. Numer. Anal. 20, 1983).
.inverse_norm_bound <- function(lu) {
  n <- length(lu$rows)
  if (!.usually(n <= 16L)) return(2^20 * .one_norm(.probed_inverse(lu)))
  comparison <- .grid(n, n, function(i, j) .pick(i == j, 1, -1) * abs(lu$factors[j, i]))
  2^(n - 1L) * max(0, .substitute(comparison, .grid(n, 1L, function(i, j) 1), upper = FALSE))
}

.square_matrix <- function(a) {
  if (!.is_number(a) || length(dim(a)) > 2L || NROW(a) != NCOL(a)) stop("'a' must be a square numeric matrix")
  .double_matrix(a)
}

entry(solve, pure, inexact, continuous, probe(squares, solve(x), solve(x, 1:3), fails(solve(x * 0))))
solve <- function(a, b, tol = 2^-52, ...) {
  square <- .square_matrix(a)
  n <- nrow(square)
  if (n == 0L) stop("'a' is 0-diml")
  lu <- .lu(square)
  if (any(.diagonal_of(lu$factors, FALSE) == 0, na.rm = TRUE)) stop("system is exactly singular")
  if (missing(b)) {
    sides <- 1
    result <- .lu_inverse(lu)
    well_conditioned <- .one_norm(square) * .one_norm(result) * tol <= 1
  } else {
    if (!.is_number(b) || NROW(b) != n || NCOL(b) == 0L) stop("'b' must be compatible with 'a'")
    sides <- .double_matrix(b)
    result <- .lu_solve(lu, ncol(sides), function(i, j) sides[i, j])
    within <- function(inverse_norm) isTRUE(.one_norm(square) * inverse_norm * tol <= 1)
    well_conditioned <- .usually(within(.inverse_norm_bound(lu))) || within(.one_norm(.lu_inverse(lu)))
  }
  if (tol > 0 && !isTRUE(well_conditioned)) stop("system is computationally singular")
  result <- .off_as_solved(result, square, lu, max(abs(result)), sides)
  unknowns <- if (is.matrix(a)) colnames(a)
  if (missing(b)) return(.with_dimnames(result, unknowns, if (is.matrix(a)) rownames(a) else names(a)))
  if (is.matrix(b)) .with_dimnames(result, unknowns, colnames(b)) else .named(.bare(result), unknowns)
}

.log_determinant <- function(x) {
  if (!is.matrix(x)) stop("'x' must be a matrix")
  a <- .square_matrix(x)
  lu <- .lu(a)
  pivots <- .diagonal_of(lu$factors, FALSE)
  modulus <- 0
  sign <- lu$parity
  for (pivot in pivots) {
    modulus <- modulus + log(abs(pivot))
    sign <- .pick(pivot < 0, -sign, sign)
  }
  modulus <- .off_as_solved(modulus, a, lu, 1, 0)
  singular <- any(pivots == 0, na.rm = TRUE)
  list(modulus = .pick(singular, -Inf, modulus), sign = .pick(singular, 1L, sign), pivots = pivots)
}

entry(determinant, pure, inexact, continuous, probe(squares, determinant(x)))
determinant <- function(x, logarithm = TRUE, ...) {
  parts <- .log_determinant(x)
  modulus <- if (logarithm) parts$modulus else abs(prod(parts$pivots))
  structure(list(modulus = structure(modulus, logarithm = as.logical(logarithm)), sign = parts$sign), class = "det")
}

entry(chol, pure, inexact, continuous, takes_numbers, probe(squares, chol(x), fails(chol(-x))))
chol <- function(x, pivot = FALSE, ...) {
  if (pivot) .lacks("`pivot = TRUE`")
  a <- .square_matrix(x)
  if (nrow(a) == 0L) stop("'a' must have dims > 0")
  r <- .cholesky_root(.inexact(a))
  if (!isTRUE(all(.diagonal_of(r, FALSE) > 0))) stop("the leading minor is not positive definite")
  .shaped_like(r, as.matrix(x))
}

entry(backsolve, pure, inexact, continuous, takes_numbers, probe(squares, backsolve(chol(x), 1:3)))
backsolve <- function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  r <- .double_matrix(r)
  sides <- .double_matrix(x)
  n <- .as_extent(k)
  if (n == 0L || n > nrow(r) || n > ncol(r) || n > nrow(sides)) stop("invalid 'k' argument")
  if (any(.tabulate(n, function(i) r[i, i]) == 0, na.rm = TRUE)) stop("singular matrix in 'backsolve'")
  result <- .substitute(r, .grid(n, ncol(sides), function(i, j) sides[i, j]), upper.tri != transpose, transpose)
  if (is.matrix(x)) result else .bare(result)
}

entry(forwardsolve, pure, inexact, continuous, takes_numbers, probe(squares, forwardsolve(t(chol(x)), 1:3)))
forwardsolve <- function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) {
  l <- .double_matrix(l)
  backsolve(l, x, k, upper.tri, transpose)
}

entry(chol2inv, pure, inexact, continuous, takes_numbers, probe(squares, chol2inv(chol(x))))
chol2inv <- function(x, size = NCOL(x), ...) {
  if (is.array(x) && !is.matrix(x)) stop("'a' must be a numeric matrix")
  n <- .as_extent(size)
  tcrossprod(backsolve(x, .identity_columns(n, n), n))
}

entry(norm, pure, inexact, continuous, probe(squares, norm(x), norm(x, "F"), norm(x, "2")))
norm <- function(x, type = c("O", "I", "F", "M", "2")) {
  kind <- .static(toupper(type[1L]))
  if (kind == "2") return(if (anyNA(x)) NA_real_ else svd(x, nu = 0L, nv = 0L)$d[1L])
  if (!is.matrix(x) || !.is_number(x)) stop("'A' must be a numeric matrix")
  sizes <- abs(.double_matrix(x))
  largest <- max(0, sizes)
  switch(kind,
    O = ,
    "1" = max(0, .tabulate(ncol(x), function(j) .running_total(nrow(x), function(i) sizes[i, j]))),
    I = max(0, .tabulate(nrow(x), function(i) .running_total(ncol(x), function(j) sizes[i, j]))),
    M = largest,
    E = ,
    F = if (is.finite(largest) && largest > 0) largest * sqrt(sum((sizes / largest)^2)) else largest,
    stop("invalid 'type'")
  )
}
