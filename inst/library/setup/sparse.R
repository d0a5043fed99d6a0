# Sparse matrices of the Matrix package.

# The compressed columns of the matrix, or of its transpose. Rows count from 1.
.compressed <- function(x, is_transposed) {
  if (is_transposed) x <- Matrix::t(x)
  list(starts = x@p, rows = x@i + 1L, values = x@x)
}

.is_masked_by_matrix <- function(name, call) isS4(get(name, globalenv(), mode = "function"))
