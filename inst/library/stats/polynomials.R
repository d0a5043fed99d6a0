# Polynomials.

class_entry(poly, pure_methods)

# The columns of orthogonal polynomials at x, by their three-term recurrence. Without `coefs`, that is fitted to x.
.orthogonal_polynomials <- function(x, degree, coefs) {
  alpha <- if (is.null(coefs)) numeric(degree) else coefs$alpha
  norm2 <- if (is.null(coefs)) c(1, length(x), numeric(degree)) else coefs$norm2
  columns <- matrix(0, length(x), degree)
  before <- rep(0, length(x))
  last <- rep(1, length(x))
  for (k in seq_len(degree)) {
    if (is.null(coefs)) alpha[k] <- sum(x * last^2) / norm2[k + 1L]
    following <- (x - alpha[k]) * last - norm2[k + 1L] / norm2[k] * before
    if (is.null(coefs)) norm2[k + 2L] <- sum(following^2)
    columns[, k] <- following / sqrt(norm2[k + 2L])
    before <- last
    last <- following
  }
  structure(.with_dimnames(columns, NULL, seq_len(degree)), coefs = list(alpha = alpha, norm2 = norm2))
}

entry(poly, pure, inexact, example(poly(x, 2)[, 1]), probe(numbers, c(poly(x, 2L))))
poly <- function(x, ..., degree = 1, coefs = NULL, raw = FALSE) {
  if (...length() > 1L || !is.null(...names()) || is.matrix(x)) .unsupported("poly() takes one vector")
  if (is.factor(x)) .lacks("polynomials of a factor")
  if (...length() == 1L) degree <- ..1
  if (length(degree) != 1L) .unsupported("poly() takes one vector")
  if (degree < 1) stop("'degree' must be at least 1")
  degree <- .decided(as.integer(degree))
  if (raw) {
    columns <- .with_dimnames(outer(x, seq_len(degree), `^`), names(x), seq_len(degree))
  } else {
    if (is.null(coefs) && (anyNA(x) || degree >= length(unique(x)))) stop("'degree' must be less than the points")
    if (is.null(coefs) && any(is.infinite(x))) stop("a point is infinite")
    columns <- .orthogonal_polynomials(as.double(x), degree, coefs)
    if (is.null(coefs)) rownames(columns) <- names(x)
  }
  structure(columns, degree = seq_len(degree), class = c("poly", "matrix"))
}

# The polynomial with these coefficients, from the constant up.
.polynomial <- function(x, coefficients) {
  value <- 0
  for (coefficient in rev(coefficients)) value <- value * x + coefficient
  value
}
