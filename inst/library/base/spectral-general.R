# Eigenvalues of a matrix that is not symmetric, by QR steps with two shifts.

# The two eigenvalues of a 2 x 2 block, as c(real parts, imaginary parts).
.block_eigenvalues <- function(block) {
  middle <- (block[1L] + block[4L]) / 2
  square <- ((block[1L] - block[4L]) / 2)^2 + block[2L] * block[3L]
  gap <- sqrt(abs(square)) * c(1, -1)
  c(middle + gap * (square >= 0), gap * (square < 0))
}

# Steps turn the leading m rows and columns until the last one or two of those rows part from the rest.
.general_eigenvalues <- function(a) {
  m <- nrow(a)
  negligible <- 2^-51 * m * max(abs(a))
  re <- im <- numeric(m)
  steps <- 0L
  while (m > 0L) {
    last <- max(m - 1L, 1L):m
    if (all(abs(a[m, seq_len(m - 1L)]) <= negligible)) {
      re[m] <- a[m, m]
      m <- m - 1L
    } else if (all(abs(a[last, seq_len(m - 2L), drop = FALSE]) <= negligible)) {
      pair <- .block_eigenvalues(.bare(a[last, last, drop = FALSE]))
      re[last] <- pair[1:2]
      im[last] <- pair[3:4]
      m <- m - 2L
    } else {
      if ((steps <- steps + 1L) > 60L * nrow(a)) .unsupported("the eigenvalues do not settle")
      leading <- a[seq_len(m), seq_len(m), drop = FALSE]
      # Now and then the shifts are moved, to break a cycle.
      corner <- .bare(a[last, last, drop = FALSE]) + (steps %% 10L == 0L) * max(abs(leading)) * c(0.7, 0.4, -0.3, 0.1)
      shifted <- leading %*% leading - (corner[1L] + corner[4L]) * leading +
        (corner[1L] * corner[4L] - corner[2L] * corner[3L]) * .identity_columns(m, m)
      turn <- .reflect(.householder(shifted, 0), .identity_columns(m, m), FALSE)
      a[seq_len(m), seq_len(m)] <- crossprod(turn, leading %*% turn)
    }
  }
  list(re = re, im = im)
}

# By inverse iteration, as c(real parts, imaginary parts). It has norm 1, and its largest element is real.
.general_eigenvector <- function(a, re, im) {
  n <- nrow(a)
  shifted <- a - (re + 1e-12 * max(abs(a))) * .identity_columns(n, n)
  lu <- .lu(rbind(cbind(shifted, diag(im, n)), cbind(diag(-im, n), shifted)))
  v <- c(1 + sqrt(seq_len(n)), numeric(n))
  for (turn in seq_len(3L)) {
    v <- as.vector(.lu_solve(lu, 1L, function(i, j) v[i]))
    v <- v / sqrt(sum(v^2))
  }
  x <- v[seq_len(n)]
  y <- v[n + seq_len(n)]
  k <- which.max(x^2 + y^2)
  c(x * x[k] + y * y[k], y * x[k] - x * y[k]) / sqrt(x[k]^2 + y[k]^2)
}

.general_eigen <- function(a, only.values, as_told) {
  n <- nrow(a)
  of_r <- if (!.static(only.values)) {
    .in_r(".general_eigen_in_r", list(re = n, im = n, vectors_re = n * n, vectors_im = n * n), a, as_told)
  }
  if (!is.null(of_r)) {
    of_parts <- function(re, im) if (all(of_r$im == 0)) re else .complex(re, im)
    vectors <- function() of_parts(matrix(of_r$vectors_re, n, n), matrix(of_r$vectors_im, n, n))
    return(.with_class(list(values = of_parts(of_r$re, of_r$im), vectors = .later(vectors)), "eigen"))
  }
  found <- .general_eigenvalues(a)
  sizes <- sqrt(found$re^2 + found$im^2)
  largest_first <- .order(-sizes)
  re <- .off_by(found$re[largest_first], 2^6 * .backward_error(a))
  im <- found$im[largest_first]
  # Rounding would decide the order of such values, or whether they are real.
  is_close <- -diff(sizes[largest_first]) <= 1e-6 * max(sizes)
  if (any(is_close & im[-n] <= 1e-6 * max(sizes))) .lacks("eigenvalues of nearly the same size")
  number <- function(re, im) if (all(found$im == 0)) re else .complex(re, im)
  if (.static(only.values)) return(list(values = number(re, im), vectors = NULL))
  vectors <- function() {
    parts <- vapply(seq_len(n), function(k) .general_eigenvector(a, re[k], im[k]), numeric(2L * n))
    # The vectors of a pair of values are conjugates, and so change sign together.
    keys <- .grid(2L * n, n, function(i, k) re[k] + abs(im[k]) + .backward_error(a))
    parts <- .either_sign(.off_by(parts, 2^-36), keys)
    number(parts[seq_len(n), , drop = FALSE], parts[n + seq_len(n), , drop = FALSE])
  }
  .with_class(list(values = number(re, im), vectors = .later(vectors)), "eigen")
}
