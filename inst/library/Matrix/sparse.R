# Sparse matrices that all items share. An item's own part of one is held dense.

class_entry(dgCMatrix, pure_methods, of_package)
class_entry(.sparse, pure_methods, stand_in)

.sparse <- function(block) .with_class(list(block = block), ".sparse")

.block <- function(x) if (.stands_in(x)) .parts(x)$block else x

.sparse_places <- function(index, extent, labels) {
  if (missing(index)) return(seq_len(extent))
  if (!is.null(dim(index)) || is.object(index) || is.null(index)) .lacks("this index into a sparse matrix")
  places <- if (is.character(index)) match(index, labels) else seq_len(extent)[.bare(index)]
  if (anyNA(places)) .left_to_r("an index does not fit a sparse matrix")
  places
}

# Some of the columns of a compressed matrix, with all their rows.
.expanded_columns <- function(stored, height, columns) {
  cells <- numeric(height * length(columns))
  for (k in seq_along(columns)) {
    first <- stored$starts[[columns[[k]]]]
    for (at in first + seq_len(stored$starts[[columns[[k]] + 1L]] - first)) {
      cells[[(k - 1L) * height + stored$rows[[at]]]] <- stored$values[[at]]
    }
  }
  .with_dim(cells, c(height, length(columns)))
}

`[.dgCMatrix` <- function(x, ..., drop = TRUE) {
  if (...length() != 2L || !.is_shared(x)) .lacks("one index into a sparse matrix, or such a matrix as an item")
  extents <- x@Dim
  labels <- x@Dimnames
  cells <- function(i, j) {
    rows <- .sparse_places(i, extents[[1L]], labels[[1L]])
    columns <- .sparse_places(j, extents[[2L]], labels[[2L]])
    block <- if (missing(j)) {
      t(.expanded_columns(.compressed(x, TRUE), extents[[2L]], rows))
    } else {
      whole <- .expanded_columns(.compressed(x, FALSE), extents[[1L]], columns)
      if (missing(i)) whole else whole[rows, , drop = FALSE]
    }
    if (!is.null(labels[[1L]]) || !is.null(labels[[2L]])) {
      picked <- list(
        if (missing(i)) labels[[1L]] else labels[[1L]][rows], if (missing(j)) labels[[2L]] else labels[[2L]][columns]
      )
      dimnames(block) <- .named(picked, names(labels))
    }
    .dropped_block(block, drop)
  }
  cells(...)
}

.dropped_block <- function(block, drop) {
  if (!drop || !.usually(any(dim(block) == 1L))) return(.sparse(block))
  if (.decided(length(block) == 1L)) return(as.vector(block))
  if (.decided(nrow(block) == 1L)) block[1L, ] else block[, 1L]
}

`[..sparse` <- function(x, ..., drop = TRUE) {
  if (...length() != 2L) .lacks("one index into a sparse matrix")
  .dropped_block(.block(x)[..., drop = FALSE], drop)
}

as.matrix..sparse <- function(x) .block(x)
as.vector..sparse <- function(x) as.vector(.block(x))
as.numeric..sparse <- function(x) as.vector(.block(x))
dim..sparse <- function(x) dim(.block(x))
nrow..sparse <- function(x) nrow(.block(x))
ncol..sparse <- function(x) ncol(.block(x))
rownames..sparse <- function(x) rownames(.block(x))
colnames..sparse <- function(x) colnames(.block(x))
sum..sparse <- function(x, na.rm = FALSE) sum(.block(x), na.rm = na.rm)

# Matrix's own, which R's functions of these names are not.
.of_matrix_package <- function(name) {
  if (!.static(.is_masked_by_matrix(name, .this_call()))) .left_to_r("R's own function takes no sparse matrix")
}

t..sparse <- function(x) {
  .of_matrix_package("t")
  .sparse(t(.block(x)))
}

# Matrix adds in doubles, in the order of the cells.
.sparse_sums <- function(name, x, by_row) {
  .of_matrix_package(name)
  block <- if (by_row) t(.block(x)) else .block(x)
  .named(.tabulate(ncol(block), function(j) Reduce(`+`, .bare(block[, j]), 0)), colnames(block))
}

rowSums..sparse <- function(x) .sparse_sums("rowSums", x, TRUE)
colSums..sparse <- function(x) .sparse_sums("colSums", x, FALSE)
rowMeans..sparse <- function(x) .sparse_sums("rowMeans", x, TRUE) / ncol(x)
colMeans..sparse <- function(x) .sparse_sums("colMeans", x, FALSE) / nrow(x)
