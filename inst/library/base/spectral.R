# Eigenvalues and singular values. Jacobi rotations suit small matrices and need little code.
# Where the vectors' signs reach the result, a second plan has R's LAPACK do the work instead, by `.in_r()`.

class_entry(eigen, pure_methods)

# Columns p and q of `a`, turned through the angle whose cosine and sine are `turn`.
.turn_columns <- function(a, p, q, turn) {
  first <- a[, p]
  a[, p] <- turn[1L] * first - turn[2L] * a[, q]
  a[, q] <- turn[2L] * first + turn[1L] * a[, q]
  a
}

.turn_rows <- function(a, p, q, turn) {
  first <- a[p, ]
  a[p, ] <- turn[1L] * first - turn[2L] * a[q, ]
  a[q, ] <- turn[2L] * first + turn[1L] * a[q, ]
  a
}

.turn_with_tangent <- function(tangent) c(1, tangent) / sqrt(1 + tangent^2)

# The smaller turn that makes the symmetric block rbind(c(first, off), c(off, second)) diagonal.
.diagonalising_turn <- function(first, off, second) {
  cotangent <- (second - first) / (2 * off)
  .turn_with_tangent(if (off == 0) 0 else .pick(cotangent < 0, -1, 1) / (abs(cotangent) + sqrt(1 + cotangent^2)))
}

# Orthogonal `left` and `right` with t(left) %*% a %*% right diagonal. Where `a` is not symmetric, a turn of the rows
# first makes each 2 x 2 block so (Kogbetliantz's method).
.jacobi <- function(a, symmetric) {
  n <- nrow(a)
  scale <- max(abs(a), 2^-1022)
  a <- a / scale
  left <- .identity_columns(n, n)
  right <- left
  turned <- TRUE
  while (turned) {
    turned <- FALSE
    for (p in seq_len(n - 1L)) {
      for (q in p + seq_len(n - p)) {
        if (max(abs(a[p, q]), abs(a[q, p])) <= max(2^-53 * sqrt(abs(a[p, p] * a[q, q])), 2^-200)) next
        turned <- TRUE
        if (!symmetric) {
          angle <- atan2(a[p, q] - a[q, p], a[p, p] + a[q, q])
          a <- .turn_rows(a, p, q, c(cos(angle), sin(angle)))
          left <- .turn_columns(left, p, q, c(cos(angle), sin(angle)))
        }
        turn <- .diagonalising_turn(a[p, p], a[p, q], a[q, q])
        a <- .turn_columns(.turn_rows(a, p, q, turn), p, q, turn)
        a[p, q] <- 0
        a[q, p] <- 0
        if (!symmetric) left <- .turn_columns(left, p, q, turn)
        right <- .turn_columns(right, p, q, turn)
      }
    }
  }
  list(diagonal = scale * .tabulate(n, function(i) a[i, i]), left = left, right = right)
}

# Column j belongs to `values[j]`, which is off by `error`, or else to no value. Its sign is LAPACK's choice. Where
# another of the `neighbours` is near, more than that is.
.open_vectors <- function(vectors, values, error, neighbours = values) {
  gaps <- .tabulate(ncol(vectors), function(j) {
    distances <- .tabulate(length(neighbours), function(k) .pick(k == j, Inf, abs(neighbours[k] - values[j])))
    .pick(j > length(values), 0, min(distances))
  })
  by_column <- function(f) .grid(nrow(vectors), ncol(vectors), function(i, j) f(j))
  keys <- by_column(function(j) .pick(gaps[j] > 2^22 * (error + 2^-1074), values[j] + j * error, NaN))
  .either_sign(.off_by(vectors, by_column(function(j) error / gaps[j])), keys)
}

.spectral_input <- function(x) {
  if (is.list(x) || is.character(x)) .unsupported("only a numeric matrix can be decomposed")
  if (length(x) == 0L) stop("a dimension is zero")
  .check_finite_matrix(x)
  .double_matrix(x)
}

entry(eigen, pure, inexact, continuous, takes_numbers, example(eigen(m)$values), probe(squares, eigen(x)$values))
eigen <- function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  a <- .spectral_input(x)
  n <- nrow(a)
  if (n != ncol(a)) stop("non-square matrix in 'eigen'")
  as_told <- if (missing(symmetric)) NA_real_ else if (symmetric) 1 else 0
  if (missing(symmetric)) {
    # R calls a matrix symmetric if its entries that differ from their mirror images do so only by rounding.
    gaps <- abs(a - t(a))
    symmetric <- sum(gaps) <= 100 * 2^-52 * sum(abs(a) * (gaps > 0))
    if (!symmetric && max(gaps) < 1e-12) .left_to_r("R may take so small a matrix for a symmetric one")
  }
  if (!.usually(symmetric)) return(.general_eigen(a, only.values, as_told))
  of_r <- if (!.static(only.values)) .in_r(".eigen_in_r", list(values = n, vectors = n * n), a, as_told)
  if (!is.null(of_r)) return(.with_class(list(values = of_r$values, vectors = matrix(of_r$vectors, n, n)), "eigen"))
  mirrored <- .grid(n, n, function(i, j) a[max(i, j), min(i, j)])
  small <- if (.ruled(n <= 8L)) .outlined(.jacobi, mirrored, TRUE)
  large <- if (is.null(small)) .symmetric_values(mirrored)
  values <- if (is.null(small)) large$scale * large$values else small$diagonal[.order(-small$diagonal)]
  values <- .off_by(values, .backward_error(a))
  if (.static(only.values)) return(list(values = values, vectors = NULL))
  vectors <- .later(function() {
    found <- if (is.null(small)) {
      .outlined(.symmetric_vectors, large)
    } else {
      small$right[, .order(-small$diagonal), drop = FALSE]
    }
    .open_vectors(found, values, .backward_error(a))
  })
  .with_class(list(values = values, vectors = vectors), "eigen")
}

entry(svd, pure, inexact, continuous, takes_numbers, example(svd(m)$d), probe(squares, svd(x)$d))
svd <- function(x, nu = min(n, p), nv = min(n, p), LINPACK = FALSE) {
  a <- .spectral_input(x)
  n <- nrow(a)
  p <- ncol(a)
  if (nu < 0 || nv < 0 || nu > n || nv > p) .unsupported("svd() gives at most `nrow(x)` and `ncol(x)` vectors")
  has_u <- missing(nu) || .static(nu > 0)
  has_v <- missing(nv) || .static(nv > 0)
  of_r <- if (has_u || has_v) {
    .in_r(".svd_in_r", list(d = min(n, p), u = n * as.integer(nu), v = p * as.integer(nv)), a, n, nu, nv)
  }
  if (!is.null(of_r)) {
    return(c(list(d = of_r$d), if (has_u) list(u = matrix(of_r$u, n, nu)), if (has_v) list(v = matrix(of_r$v, p, nv))))
  }
  is_tall <- .ruled(n >= p)
  tall <- .double_matrix(if (is_tall) a else t(a))
  counts <- as.integer(if (is_tall) c(nu, nv) else c(nv, nu))
  small <- if (.ruled(min(n, p) <= 8L)) .outlined(.rotated_svd, tall, counts[[1L]], counts[[2L]])
  large <- if (is.null(small)) .outlined(.singular_values, tall)
  d <- .off_by(if (is.null(small)) large$scale * large$values else small$d, .backward_error(a))
  # Where a singular value is 0, its two vectors have their signs apart.
  side <- function(vectors) .open_vectors(vectors, d, .backward_error(a), c(d, 0))
  sides <- function(parts) {
    c(
      if (has_u) list(u = .later(function() side(if (is_tall) parts$long else parts$short))),
      if (has_v) list(v = .later(function() side(if (is_tall) parts$short else parts$long)))
    )
  }
  c(list(d = d), sides(if (is.null(small)) .outlined(.singular_vectors, large, counts[[1L]], counts[[2L]]) else small))
}

# The values, and the first few vectors of either side. The matrix is Q R, and the rotations work on R.
.rotated_svd <- function(tall, long_count, short_count) {
  size <- ncol(tall)
  triangular <- .householder(tall, 0)
  turned <- .jacobi(.grid(size, size, function(i, j) .pick(i <= j, triangular$qr[i, j], 0)), FALSE)
  largest_first <- .order(-abs(turned$diagonal))
  long <- .grid(nrow(tall), long_count, function(i, j) {
    if (i <= size && j <= size) turned$left[i, largest_first[j]] else as.double(i == j)
  })
  short <- .grid(size, short_count, function(i, j) {
    turned$right[i, largest_first[j]] * .pick(turned$diagonal[largest_first[j]] < 0, -1, 1)
  })
  list(d = abs(turned$diagonal)[largest_first], long = .unchecked(.reflect(triangular, long, FALSE)), short = short)
}
