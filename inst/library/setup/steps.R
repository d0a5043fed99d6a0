# Steps in R, for `.in_r()`. Each takes one item's vectors of doubles, and gives its results in the order asked for.

# `symmetric` is NA where the user left it to eigen().
.eigen_in_r <- function(a, symmetric) {
  a <- matrix(a, sqrt(length(a)))
  if (is.na(symmetric)) eigen(a) else eigen(a, symmetric = symmetric != 0)
}

.general_eigen_in_r <- function(a, symmetric) {
  parts <- .eigen_in_r(a, symmetric)
  list(Re(parts$values), Im(parts$values), Re(parts$vectors), Im(parts$vectors))
}

# LAPACK takes another way for other numbers of vectors.
.svd_in_r <- function(a, rows, nu, nv) svd(matrix(a, rows), nu, nv)
