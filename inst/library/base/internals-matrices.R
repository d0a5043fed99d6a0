# R's internal functions of matrices, where its own source comes to them with one that has a class.

.internal.matrix <- function(data, nrow, ncol, byrow, dimnames, lacks_nrow, lacks_ncol) {
  data <- unclass(data)
  if (lacks_nrow) return(matrix(data, ncol = ncol, byrow = byrow, dimnames = dimnames))
  if (lacks_ncol) matrix(data, nrow, byrow = byrow, dimnames = dimnames) else matrix(data, nrow, ncol, byrow, dimnames)
}

.internal.array <- function(data, dim, dimnames) array(unclass(data), dim, dimnames)

.internal.t.default <- function(x) .with_class(.transposed(unclass(x)), oldClass(x))

.internal.drop <- function(x) .with_class(drop(unclass(x)), oldClass(x))

.index_grid_of <- function(extents, cell) {
  if (!is.numeric(extents) || length(extents) != 2L) .left_to_r("there are not two extents")
  .grid(.as_extent(extents[[1L]]), .as_extent(extents[[2L]]), cell)
}

.internal.row <- function(extents) .index_grid_of(extents, function(i, j) i)

.internal.col <- function(extents) .index_grid_of(extents, function(i, j) j)

.internal.diag <- function(x, nrow, ncol) diag(.bare(x), nrow, ncol)

.internal.rowSums <- function(x, nrow, ncol, na.rm) .rowSums(.bare(x), nrow, ncol, na.rm)

.internal.colSums <- function(x, nrow, ncol, na.rm) .colSums(.bare(x), nrow, ncol, na.rm)

.internal.rowMeans <- function(x, nrow, ncol, na.rm) .rowMeans(.bare(x), nrow, ncol, na.rm)

.internal.colMeans <- function(x, nrow, ncol, na.rm) .colMeans(.bare(x), nrow, ncol, na.rm)
