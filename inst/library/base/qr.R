# The QR decomposition. Storage is as in LINPACK: R in the upper triangle, the reflections below it and in `qraux`.

class_entry(qr, pure_methods)

.euclidean_norm <- function(x) {
  squares <- .dot(x, x)
  if (.usually(squares > 1e-280 && squares < 1e280)) return(sqrt(squares))
  scale <- max(abs(x))
  if (scale == 0) 0 else scale * sqrt(sum((x / scale)^2))
}

.check_finite_matrix <- function(x) if (!all(is.finite(x))) stop("NA/NaN/Inf in a matrix to be decomposed")

# A column is negligible once all but `tol` of its norm is explained by those before it. It then moves to the end.
.householder <- function(a, tol) {
  n <- nrow(a)
  p <- ncol(a)
  norms <- .tabulate(p, function(j) if (n == 0L) 0 else .euclidean_norm(a[, j]))
  negligible <- tol * (norms + (norms == 0))
  errors <- .unchecked(.tabulate(p, function(j) .backward_error(a[, j])))
  pivot <- seq_len(p)
  rank <- p
  qraux <- .tabulate(p, function(j) 0)
  for (l in seq_len(min(n, p))) {
    rows <- l:n
    norm <- .euclidean_norm(a[rows, l])
    while (!.usually(norm >= negligible[pivot[l]] || l > rank)) {
      moved <- .tabulate(p, function(j) if (j < l) j else if (j < p) j + 1L else l)
      a <- a[, moved, drop = FALSE]
      pivot <- pivot[moved]
      rank <- rank - 1L
      norm <- .euclidean_norm(a[rows, l])
    }
    if (l < n && norm > 0) {
      if (a[l, l] < 0) norm <- -norm
      reflection <- a[rows, l] * (1 / norm) + (rows == l)
      for (j in l + seq_len(p - l)) {
        a[rows, j] <- a[rows, j] - .dot(reflection, a[rows, j]) / reflection[1L] * reflection
      }
      qraux[l] <- reflection[1L]
      a[rows, l] <- reflection
      a[l, l] <- -norm
    }
  }
  qraux <- .tabulate(p, function(j) if (j >= n && n > 0L) abs(a[n, j]) else qraux[j])
  a <- .off_by(a, .unchecked(.grid(n, p, function(i, j) errors[pivot[j]])))
  list(qr = a, rank = if (.usually(rank <= n)) rank else n, qraux = .off_by(qraux, 2^-40), pivot = pivot)
}

.decomposed <- function(x, tol) {
  if (is.list(x) || is.character(x)) .unsupported("qr() takes a numeric matrix")
  x <- as.matrix(x)
  .check_finite_matrix(x)
  result <- .outlined(.householder, .double_matrix(x), tol)
  attributes(result$qr) <- attributes(x)
  if (!is.null(colnames(x))) colnames(result$qr) <- colnames(x)[result$pivot]
  result
}

# `value`, which shows the columns beyond the rank. Those are made of rounding errors.
.unless_deficient <- function(qr, value) {
  if (qr$rank < min(dim(qr$qr))) .left_to_r("a decomposition is read beyond its rank")
  value
}

# The decomposition as FUN sees it. The library reads only up to the rank, and does so through `.qr_parts()`.
.public_qr <- function(parts) {
  is_full <- .usually(parts$rank == min(dim(parts$qr)))
  fields <- parts
  if (!.is_shared(is_full) || !.static(is_full)) {
    fields$qr <- .later(function() .unless_deficient(parts, parts$qr))
    fields$qraux <- .later(function() .unless_deficient(parts, parts$qraux))
  }
  .with_class(fields, "qr")
}

entry(qr, pure, inexact, continuous, takes_numbers, example(qr(m)$rank), probe(squares, qr(x)$qr))
qr <- function(x, tol = 1e-07, LAPACK = FALSE, ...) {
  if (.static(LAPACK)) .unsupported("qr() has only LINPACK's pivoting")
  if (length(tol) != 1L || !is.finite(tol)) .left_to_r("`tol` is not one number")
  .public_qr(.decomposed(x, tol))
}

# Residuals this small beside the response have lost most of their digits to rounding.
.check_unexplained <- function(effects, rank) {
  spare <- nrow(effects) - rank
  for (j in seq_len(ncol(effects))) {
    explained <- effects[seq_len(rank), j]
    rest <- effects[rank + seq_len(spare), j]
    if (spare > 0L && .dot(rest, rest) < 1e-14 * .dot(explained, explained)) .left_to_r("a fit is perfect")
  }
}

# Q %*% y, or t(Q) %*% y, where Q is the product of the first `rank` reflections and y is a plain matrix.
.reflect <- function(qr, y, transposed, rank = qr$rank) {
  n <- nrow(qr$qr)
  if (nrow(y) != n) stop("'qr' and 'y' must have the same number of rows")
  steps <- max(min(rank, n - 1L), 0L)
  # A column that the earlier ones nearly explain has a direction that is so much less sure.
  growth <- function(l) sum(abs(qr$qr[seq_len(l), l])) / abs(qr$qr[l, l])
  errors <- .unchecked({
    max(1, .tabulate(steps, growth), na.rm = TRUE) * .tabulate(ncol(y), function(j) .backward_error(y[, j]))
  })
  for (step in seq_len(steps)) {
    l <- if (transposed) step else steps + 1L - step
    rows <- l:n
    if (qr$qraux[l] != 0) {
      reflection <- .tabulate(n - l + 1L, function(i) .pick(i == 1L, qr$qraux[l], qr$qr[l + i - 1L, l]))
      for (j in seq_len(ncol(y))) {
        y[rows, j] <- y[rows, j] - .dot(reflection, y[rows, j]) / qr$qraux[l] * reflection
      }
    }
  }
  .off_by(y, .grid(n, ncol(y), function(i, j) errors[j]))
}

# Solves R b = effects in the first `rank` rows, in pivoted order. The other rows of b are `aliased`.
.back_substitute <- function(qr, effects, aliased) {
  b <- .grid(ncol(qr$qr), ncol(effects), function(i, j) aliased)
  for (j in seq_len(ncol(effects))) {
    for (step in seq_len(qr$rank)) {
      l <- qr$rank + 1L - step
      if (qr$qr[l, l] == 0) stop("exact singularity in 'qr.coef'")
      rest <- effects[l, j]
      for (k in l + seq_len(step - 1L)) rest <- rest - qr$qr[l, k] * b[k, j]
      b[l, j] <- rest / qr$qr[l, l]
    }
  }
  b
}

.unpivoted_coefficients <- function(qr, effects) {
  pivoted <- .back_substitute(qr, effects, NA_real_)
  b <- pivoted
  b[qr$pivot, ] <- pivoted
  b
}

# The part of y that lies in the span of the first `rank` columns, or else the part at right angles to it.
.projection <- function(qr, effects, inside, rank = qr$rank) {
  kept <- .grid(nrow(effects), ncol(effects), function(i, j) .pick((i <= rank) == inside, effects[i, j], 0))
  .reflect(qr, kept, FALSE, rank)
}

.with_attributes_of <- function(values, model) .shaped_like(as.double(values), model)

.qr_parts <- function(qr) {
  if (!inherits(qr, "qr")) stop("argument is not a QR decomposition")
  if (!is.null(attr(qr, "useLAPACK"))) .unsupported("only LINPACK's form of the QR decomposition is supported")
  fields <- unclass(qr)
  list(qr = .unchecked(fields$qr), rank = fields$rank, qraux = .unchecked(fields$qraux), pivot = fields$pivot)
}

.right_hand_sides <- function(y) {
  .check_finite_matrix(y)
  .double_matrix(y)
}

entry(c(qr.qy, qr.qty), pure, inexact, continuous, probe(squares, f(qr(x), 1:3)))
qr.qy <- function(qr, y) .with_attributes_of(.reflect(.qr_parts(qr), .right_hand_sides(y), FALSE), y)
qr.qty <- function(qr, y) .with_attributes_of(.reflect(.qr_parts(qr), .right_hand_sides(y), TRUE), y)

entry(qr.resid, pure, inexact, continuous, probe(squares, qr.resid(qr(x[, 1:2]), 1:3)))
qr.resid <- function(qr, y) {
  qr <- .qr_parts(qr)
  effects <- .reflect(qr, .right_hand_sides(y), TRUE)
  .check_unexplained(effects, qr$rank)
  .with_attributes_of(.projection(qr, effects, FALSE), y)
}

entry(qr.fitted, pure, inexact, continuous, probe(squares, qr.fitted(qr(x[, 1:2]), 1:3)))
qr.fitted <- function(qr, y, k = qr$rank) {
  qr <- .qr_parts(qr)
  if (k > qr$rank) stop("'k' is too large")
  if (k < 1L) .unsupported("qr.fitted() needs a rank of at least 1")
  .with_attributes_of(.projection(qr, .reflect(qr, .right_hand_sides(y), TRUE, k), TRUE, k), y)
}

entry(qr.coef, pure, inexact, continuous, probe(squares, qr.coef(qr(x), 1:3)))
qr.coef <- function(qr, y) {
  qr <- .qr_parts(qr)
  b <- .unpivoted_coefficients(qr, .reflect(qr, .right_hand_sides(y), TRUE))
  labels <- if (!is.null(colnames(qr$qr))) colnames(qr$qr)[.order(qr$pivot)]
  if (!is.matrix(y)) return(.with_names(as.vector(b), labels))
  if (!is.null(labels) || !is.null(colnames(y))) dimnames(b) <- list(labels, colnames(y))
  b
}

entry(qr.solve, pure, inexact, continuous, takes_numbers, probe(squares, qr.solve(x, 1:3)))
qr.solve <- function(a, b, tol = 1e-7) {
  if (!inherits(a, "qr")) a <- qr(a, tol = tol)
  packed <- .qr_parts(a)$qr
  if (.qr_parts(a)$rank != min(dim(packed))) stop("singular matrix 'a' in solve")
  if (missing(b)) {
    if (nrow(packed) != ncol(packed)) stop("only square matrices can be inverted")
    b <- .identity_columns(nrow(packed), nrow(packed))
  }
  solution <- qr.coef(a, b)
  solution[is.na(solution)] <- 0
  solution
}

.identity_columns <- function(rows, columns) .grid(rows, columns, function(i, j) as.double(i == j))

entry(qr.R, pure, continuous, probe(squares, qr.R(qr(x))))
qr.R <- function(qr, complete = FALSE) {
  qr <- .qr_parts(qr)
  packed <- .unless_deficient(qr, qr$qr)
  if (!.static(complete)) packed <- packed[seq_len(min(dim(packed))), , drop = FALSE]
  .with_attributes_of(.grid(nrow(packed), ncol(packed), function(i, j) .pick(i <= j, packed[i, j], 0)), packed)
}

entry(qr.Q, pure, inexact, continuous, probe(squares, qr.Q(qr(x))))
qr.Q <- function(qr, complete = FALSE, Dvec) {
  if (!missing(Dvec)) .unsupported("qr.Q() does not take `Dvec`")
  qr <- .qr_parts(qr)
  .reflect(qr, .identity_columns(nrow(qr$qr), if (complete) nrow(qr$qr) else min(dim(qr$qr))), FALSE)
}

entry(solve.qr, method, probe(squares, solve(qr(x), 1:3)))
solve.qr <- function(a, b, ...) {
  packed <- .qr_parts(a)
  if (packed$rank != min(dim(packed$qr))) stop("singular matrix 'a' in 'solve'")
  if (missing(b)) qr.solve(a) else qr.solve(a, b)
}
