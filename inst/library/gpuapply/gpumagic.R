# What programs written for gpuMagic call inside FUN. subRef() is a builtin, which calls the first two.

.sub_elements <- function(variable, i, j) if (missing(i)) variable[, j, drop = FALSE] else variable[i]

.sub_matrix <- function(variable, i, j) variable[i, j, drop = FALSE]

entry(t_nocpy)
t_nocpy <- function(x) t(x)

entry(Matrix, example(Matrix(n, n)))
Matrix <- function(nrow = 1, ncol = 1, ...) {
  is_extent <- function(n) is.numeric(n) && is.null(dim(n)) && length(n) == 1L
  labels <- if (is.null(...names())) character(...length()) else ...names()
  are_options <- all(labels %in% c("", "precision", "constDef", "shared", "location")) &&
    (...length() == 0L || labels[[1L]] != "" || is.character(..1))
  if (!are_options || !is_extent(nrow) || !is_extent(ncol)) {
    .unsupported("only gpuMagic's Matrix(), of two extents, runs on a device; use matrix()")
  }
  matrix(0, nrow, ncol)
}

entry(Scalar)
Scalar <- function(...) 0
