# Making matrices and arrays, and reading and changing their shape.

class_entry(c(matrix, array), pure_methods)

.with_dim <- function(x, extents, labels = NULL) {
  dim(x) <- extents
  if (!is.null(labels)) dimnames(x) <- labels
  x
}

.with_dimnames <- function(x, rows, columns) {
  if (!is.null(rows) || !is.null(columns)) dimnames(x) <- list(rows, columns)
  x
}

.without_layout <- function(x) `attr<-`(`attr<-`(x, "dim", NULL), "names", NULL)

# A vector or matrix as a matrix of doubles with no other attributes.
.double_matrix <- function(x) .with_dim(as.double(x), if (is.matrix(x)) dim(x) else c(length(x), 1L))

# prod() for extents: an integer that keeps its formula.
.cell_count <- function(extents) {
  count <- 1L
  for (k in seq_along(extents)) count <- count * extents[[k]]
  count
}

.other_extent <- function(size, extent) {
  if (extent == 0L && size > 0L) stop("data is too long")
  if (.usually(extent != 1L)) (size + max(extent, 1L) - 1L) %/% max(extent, 1L) else size
}

entry(matrix, pure, patterned, probe(tables, matrix(x, 3L, byrow = TRUE)))
matrix <- function(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL) {
  if (is.null(data)) stop("'data' must be of a vector type")
  if (!.is_number(nrow) || !.is_number(ncol)) .left_to_r("an extent is not a number")
  if (is.factor(data)) data <- as.character(data)
  size <- length(data)
  if (missing(nrow)) {
    columns <- .as_extent(ncol[1L])
    rows <- .other_extent(size, columns)
  } else {
    rows <- .as_extent(nrow[1L])
    columns <- if (missing(ncol)) .other_extent(size, rows) else .as_extent(ncol[1L])
  }
  cells <- rows * columns
  if (size > 1L && (cells == 0L || cells %% size != 0L)) warning("a misfit of ", size, rows, columns)
  if (byrow) {
    values <- .gather(data, cells, function(k) (k - 1L) %% rows * columns + (k - 1L) %/% rows + 1L)
  } else {
    values <- .recycled_to(data, cells)
  }
  .with_dim(values, c(rows, columns), dimnames)
}

entry(array, pure, patterned, probe(tables, array(x, c(1L, 2L, 3L))))
array <- function(data = NA, dim = length(data), dimnames = NULL) {
  if (is.null(data) || length(dim) == 0L || anyNA(dim) || any(dim < 0)) stop("invalid 'data' or 'dim'")
  if (is.factor(data)) data <- as.character(data)
  if (!is.null(attributes(dim))) .lacks("extents that have names or other attributes; pass them through as.vector()")
  if (is.list(data) && is.object(data)) .lacks("an array of a list with a class")
  extents <- as.integer(dim)
  .with_dim(.recycled_to(data, .cell_count(extents)), extents, dimnames)
}

entry(as.matrix, pure, view, example(as.matrix(d)), probe(tables, as.matrix(x)))
as.matrix <- function(x, ...) {
  if (is.data.frame(x)) return(as.matrix.data.frame(x, ...))
  if (is.matrix(x)) return(x)
  if (is.null(x)) stop("'data' must be of a vector type")
  if (is.list(x) && is.object(x)) .lacks("a matrix of a list with a class")
  .with_dimnames(.with_dim(if (is.factor(x)) as.character(x) else .bare(x), c(length(x), 1L)), names(x), NULL)
}

entry(t, pure, view, probe(tables, t(x)))
t <- function(x) .transposed(x)

.transposed <- function(x) {
  if (is.null(x) || length(dim(x)) > 2L) stop("argument is not a matrix")
  others <- .without_layout(x)
  if (!is.matrix(x)) {
    labels <- if (!is.null(dimnames(x))) c(list(NULL), dimnames(x)) else if (!is.null(names(x))) list(NULL, names(x))
    return(.with_dim(others, c(1L, length(x)), labels))
  }
  if (is.list(x)) .lacks("t() of a list matrix")
  plain <- .with_dim(.bare(x), dim(x))
  cells <- .like(.grid(ncol(x), nrow(x), function(i, j) plain[j, i]), x)
  .with_dim(.shaped_like(cells, others), dim(cells), attr(x, "dimnames")[2:1])
}

entry(aperm, pure, ignores_class, probe(tables, aperm(x)))
aperm <- function(a, perm = NULL, resize = TRUE, ...) {
  extents <- dim(a)
  if (is.null(extents)) stop("invalid first argument, must be an array")
  if (!resize) .lacks("`resize = FALSE`")
  axes <- if (is.null(perm)) rev(seq_along(extents)) else .axes(a, perm)
  if (length(axes) != length(extents) || anyDuplicated(axes) > 0L) stop("invalid 'perm' argument")
  values <- .gather(a, length(a), function(i) {
    rest <- i - 1L
    at <- 1L
    for (axis in axes) {
      at <- at + rest %% extents[[axis]] * .cell_count(extents[seq_len(axis - 1L)])
      rest <- rest %/% extents[[axis]]
    }
    at
  })
  .with_dim(values, extents[axes], dimnames(a)[axes])
}

# Dimensions of x, given by number or by name, as constant integers.
.axes <- function(x, which) {
  axes <- .static(if (is.character(which)) match(which, names(dimnames(x))) else as.integer(which))
  if (anyNA(axes) || any(axes > length(dim(x)))) stop("no such dimension")
  if (any(axes < 1L)) .static(seq_along(dim(x))[axes]) else axes
}

entry(drop, pure, structural, probe(tables, drop(x[1L, , drop = FALSE])))
drop <- function(x) {
  extents <- attr(x, "dim")
  if (is.null(extents)) return(x)
  kept <- integer(0L)
  for (k in seq_along(extents)) if (.usually(extents[[k]] != 1L)) kept <- c(kept, k)
  if (length(kept) == length(extents)) return(x)
  labels <- dimnames(x)
  x <- .without_layout(x)
  if (length(kept) > 1L) return(.with_dim(x, extents[kept], .kept_labels(labels, kept)))
  .named(x, if (length(kept) == 1L) labels[[kept]] else .kept_labels(labels, kept))
}

.diagonal_of <- function(x, named) {
  n <- min(dim(x))
  rows <- nrow(x)
  values <- .gather_named(x, n, function(i) i + (i - 1L) * rows)
  if (is.null(dimnames(x)) || !named || is.null(rownames(x)) || is.null(colnames(x))) return(values)
  labels <- rownames(x)[seq_len(n)]
  if (n > 0L && identical(labels, colnames(x)[seq_len(n)])) .named(values, labels) else values
}

entry(diag, pure, knows_named_matrices, patterned, probe(tables, diag(x), diag(x[1L, ])))
diag <- function(x = 1, nrow, ncol, names = TRUE) {
  if (is.null(x)) .lacks("diag() of NULL")
  sized <- !missing(nrow) || !missing(ncol)
  if (is.matrix(x)) {
    if (sized) stop("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
    return(.diagonal_of(x, names))
  }
  if (length(dim(x)) > 2L) stop("'x' is an array, but not one-dimensional")
  if (!sized && missing(names) && !.usually(length(x) != 1L)) {
    n <- .as_extent(x)
    return(.grid(n, n, function(i, j) .pick(i == j, 1, 0)))
  }
  if (is.character(x) || is.list(x)) .lacks("diag() of strings or a list")
  rows <- if (missing(nrow)) length(x) else .as_extent(nrow)
  columns <- if (missing(ncol)) rows else .as_extent(ncol)
  if (length(x) == 0L && min(rows, columns) > 0L) stop("'x' must have positive length")
  result <- .grid(rows, columns, function(i, j) .pick(i == j, .cycle(x, i), FALSE))
  labels <- attr(x, "names")
  # Whether names become dimnames depends on the version of R, so R is asked.
  if (is.null(labels) || !names || is.null(dimnames(diag(c(a = 1, b = 2))))) return(result)
  if (rows != length(x) || columns != rows) .lacks("a named diagonal of another length")
  .with_dimnames(result, labels, labels)
}

entry(`diag<-`, pure, example(`diag<-`(m, p)), probe(tables, `diag<-`(x, 0L)))
`diag<-` <- function(x, value) {
  if (is.data.frame(x)) .lacks("replacing the diagonal of a data frame")
  if (!is.matrix(x)) stop("only matrix diagonals can be replaced")
  n <- min(dim(x))
  if (length(value) != 1L && length(value) != n) stop("replacement diagonal has wrong length")
  if (!.usually(n > 0L)) return(x)
  x[(seq_len(n) - 1L) * (nrow(x) + 1L) + 1L] <- value
  x
}

entry(c(nrow, ncol, NROW, NCOL), pure, structural, probe(gappy, each_form))
nrow <- function(x) dim(x)[1L]
ncol <- function(x) dim(x)[2L]
NROW <- function(x) if (is.null(dim(x))) length(x) else dim(x)[1L]
NCOL <- function(x) if (length(dim(x)) > 1L) dim(x)[2L] else if (is.null(x)) NCOL(NULL) else 1L

.axis_names <- function(x, axis, allow_null) {
  labels <- dimnames(x)[[axis]]
  if (is.null(labels) && !allow_null) .lacks("`do.NULL = FALSE`")
  labels
}

.with_axis_names <- function(x, axis, value) {
  labels <- dimnames(x)
  if (is.null(labels) && is.null(value)) return(x)
  if (length(dim(x)) < axis) stop("attempt to set names on an object with too few dimensions")
  renamed <- lapply(seq_along(dim(x)), function(k) if (k == axis) value else labels[[k]])
  dimnames(x) <- .named(renamed, names(labels))
  x
}

entry(c(rownames, colnames), pure, structural, probe(tables, f(x)))
rownames <- function(x, do.NULL = TRUE, prefix = "row") .axis_names(x, 1L, do.NULL)
colnames <- function(x, do.NULL = TRUE, prefix = "col") .axis_names(x, 2L, do.NULL)

entry(`rownames<-`, pure, example(`rownames<-`(m, 1:2)), probe(tables, `rownames<-`(x, c("y", "z"))))
`rownames<-` <- function(x, value) .with_axis_names(x, 1L, value)

entry(`colnames<-`, pure, example(`colnames<-`(m, 1:2)), probe(tables, `colnames<-`(x, NULL)))
`colnames<-` <- function(x, value) .with_axis_names(x, 2L, value)

.index_grid <- function(x, as_factor, cell) {
  if (length(dim(x)) != 2L) stop("a matrix-like object is required")
  if (as_factor) .lacks("`as.factor = TRUE`")
  .grid(nrow(x), ncol(x), cell)
}

entry(c(row, col), pure, probe(tables, f(x)))
row <- function(x, as.factor = FALSE) .index_grid(x, as.factor, function(i, j) i)
col <- function(x, as.factor = FALSE) .index_grid(x, as.factor, function(i, j) j)

entry(arrayInd, pure, takes_numbers, example(arrayInd(n, dim(m))), probe(tables, arrayInd(x[[1L]] %/% 7L, dim(x))))
arrayInd <- function(ind, .dim, .dimnames = NULL, useNames = FALSE) {
  if (useNames) .lacks("`useNames = TRUE`")
  for (given in list(ind, .dim)) {
    if (!.is_number(given) || is.object(given)) .lacks("places or extents that are no plain numbers")
    if (!isTRUE(all(given == trunc(given)))) .left_to_r("a place or an extent is not whole")
  }
  extents <- as.integer(.dim)
  strides <- as.integer(cumprod(c(1L, extents)))
  .grid(length(ind), length(extents), function(i, k) (as.integer(ind[[i]]) - 1L) %/% strides[k] %% extents[k] + 1L)
}
