# Work along the margins of matrices and arrays.

# Summarises the rows (or columns) of x, seen as a matrix whose rows span its first `dims` dimensions.
.margin_summary <- function(x, dims, by_row, summarise) {
  .by_form(x, function(x) .margins_of_form(x, dims, by_row, summarise))
}

.margins_of_form <- function(x, dims, by_row, summarise) {
  if (is.data.frame(x)) x <- if (by_row) as.matrix.data.frame(x) else .frame_matrix(x)
  extents <- dim(x)
  if (length(extents) < 2L || !.is_number(x)) stop("'x' must be a numeric array")
  front <- seq_len(.static(dims))
  if (length(front) < 1L || length(front) >= length(extents)) stop("invalid 'dims'")
  rows <- .cell_count(extents[front])
  columns <- .cell_count(extents[-front])
  cells <- .with_dim(as.double(x), c(rows, columns))
  if (by_row) {
    values <- .tabulate(rows, function(i) summarise(cells[i, ]))
  } else {
    values <- .tabulate(columns, function(j) summarise(cells[, j]))
  }
  # With no turns, the values have no type.
  values <- as.double(values)
  kept <- if (by_row) front else seq_along(extents)[-front]
  if (length(kept) == 1L) return(.named(values, .axis_labels(x, kept)))
  .with_dim(values, extents[kept], dimnames(x)[kept])
}

.margin_mean <- function(v, na.rm) if (na.rm) .plain_mean(v[!is.na(v)]) else .plain_mean(v)

entry(c(rowSums, colSums, rowMeans), pure, probe(tables, f(x), f(x / (x > 7L) * (x > 7L), na.rm = TRUE)))
rowSums <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, dims, TRUE, function(v) sum(v, na.rm = na.rm))
colSums <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, dims, FALSE, function(v) sum(v, na.rm = na.rm))
rowMeans <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, dims, TRUE, function(v) .margin_mean(v, na.rm))

entry(colMeans, pure, example(colMeans(d)), probe(tables, colMeans(x), colMeans(x / (x > 7L) * (x > 7L), na.rm = TRUE)))
colMeans <- function(x, na.rm = FALSE, dims = 1L) .margin_summary(x, dims, FALSE, function(v) .margin_mean(v, na.rm))

.check_swept <- function(stats, extents) {
  size <- length(stats)
  cells <- .cell_count(extents)
  if (is.null(dim(stats))) {
    steps <- cumprod(c(1, extents))
    fits <- size <= cells && (size == 0L || (min(steps[steps >= size]) %% size == 0 &&
      size %% max(steps[steps <= size]) == 0))
  } else {
    fits <- size <= cells && identical(.bare(extents[extents > 1L]), .bare(dim(stats)[dim(stats) > 1L]))
  }
  if (!fits) warning("a misfit of ", size, extents)
}

entry(sweep, pure, takes_numbers, example(sweep(m, 1, 1:2)), probe(tables, sweep(x, 2L, 1:3)))
sweep <- function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- match.fun(FUN)
  force(MARGIN)
  if (is.factor(STATS)) STATS <- as.character(STATS)
  extents <- dim(x)
  axes <- .axes(x, MARGIN)
  if (is.matrix(x) && length(axes) == 1L && .usually(length(STATS) == extents[[axes]] || length(STATS) == 1L)) {
    if (check.margin && !is.null(dim(STATS))) .check_swept(STATS, extents[axes])
    spread <- .grid(nrow(x), ncol(x), function(i, j) .cycle(STATS, if (axes == 1L) i else j))
  } else {
    if (check.margin) .check_swept(STATS, extents[axes])
    moved <- c(axes, seq_along(extents)[-axes])
    spread <- aperm(array(STATS, extents[moved]), order(moved))
  }
  FUN(x, spread, ...)
}

entry(scale, pure, continuous, takes_numbers, probe(tables, scale(x)))
scale <- function(x, center = TRUE, scale = TRUE) {
  .check_no_times(center, scale)
  x <- as.matrix(x)
  centring <- !is.logical(center) || center
  scaling <- !is.logical(scale) || scale
  if (centring) {
    centres <- if (is.logical(center)) colMeans(x, na.rm = TRUE) else center
    if (length(centres) != ncol(x)) stop("length of 'center' must equal the number of columns of 'x'")
    x <- sweep(x, 2L, centres, `-`, check.margin = FALSE)
  }
  if (scaling) {
    root_mean_square <- function(v) sqrt(sum(v^2, na.rm = TRUE) / max(1L, sum(!is.na(v)) - 1L))
    spreads <- if (is.logical(scale)) .margin_summary(x, 1L, FALSE, root_mean_square) else scale
    if (length(spreads) != ncol(x)) stop("length of 'scale' must equal the number of columns of 'x'")
    x <- sweep(x, 2L, spreads, `/`, check.margin = FALSE)
  }
  if (centring) attr(x, "scaled:center") <- centres
  if (scaling) attr(x, "scaled:scale") <- spreads
  x
}

entry(proportions, pure, probe(tables, proportions(x), proportions(x, 2L)))
proportions <- function(x, margin = NULL) {
  if (length(margin) == 0L) x / sum(x) else sweep(x, margin, marginSums(x, margin), `/`, check.margin = FALSE)
}

entry(prop.table, pure, probe(tables, prop.table(x), prop.table(x, 2L)))
prop.table <- function(x, margin = NULL) proportions(x, margin)

.extents_of <- function(x) if (is.null(dim(x))) length(x) else dim(x)

.dimnames_of <- function(x) {
  if (is.null(dim(x))) return(list(.held_names(x)))
  if (is.null(dimnames(x))) vector("list", length(dim(x))) else dimnames(x)
}

entry(outer, pure, forces_first_late, functional,
  example(outer(x, y)),
  probe(squares, outer(x, x), outer(x[, 1L], 1:3))
)
outer <- function(X, Y, FUN = "*", ...) {
  rows <- length(X)
  columns <- length(Y)
  if (is.character(FUN) && FUN == "*") {
    if (...length() > 0L || !.is_number(X) || !.is_number(Y)) .left_to_r("an argument is not a number")
    values <- .grid(rows, columns, function(i, j) as.double(.cycle(X, i)) * .cycle(Y, j))
  } else {
    if (!is.null(attr(X, "class")) || !is.null(attr(Y, "class"))) .lacks("outer() of objects with a class")
    values <- match.fun(FUN)(rep(X, times = columns), rep(Y, each = rows), ...)
  }
  labelled <- .any_given(list(.held_names(X), .held_names(Y), dimnames(X), dimnames(Y)))
  .with_dim(values, c(.extents_of(X), .extents_of(Y)), if (labelled) c(.dimnames_of(X), .dimnames_of(Y)))
}

entry(`%o%`, pure, probe(squares, `%o%`(x, x), `%o%`(x[, 1L], 1:3)))
`%o%` <- function(X, Y) outer(X, Y)

entry(kronecker, pure, takes_numbers, probe(squares, kronecker(x, x), kronecker(x[, 1L], 1:3)))
kronecker <- function(X, Y, FUN = "*", make.dimnames = FALSE, ...) {
  if (make.dimnames || length(dim(X)) > 2L || length(dim(Y)) > 2L) .lacks("arrays or `make.dimnames = TRUE`")
  height <- NROW(Y)
  width <- NCOL(Y)
  cells <- outer(.bare(X), .bare(Y), FUN, ...)
  result <- .grid(NROW(X) * height, NCOL(X) * width, function(i, j) {
    cells[(i - 1L) %/% height + (j - 1L) %/% width * NROW(X) + 1L, (i - 1L) %% height + (j - 1L) %% width * height + 1L]
  })
  if (is.matrix(X) || is.matrix(Y)) result else .with_dim(.bare(result), length(result))
}

entry(`%x%`, pure, takes_numbers, probe(squares, `%x%`(x, x), `%x%`(x[, 1L], 1:3)))
`%x%` <- function(X, Y) kronecker(X, Y)

entry(marginSums, pure, example(marginSums(m, 1)), probe(tables, marginSums(x), marginSums(x, 2L)))
marginSums <- function(x, margin = NULL) {
  if (!is.array(x)) stop("'x' is not an array")
  if (length(margin) == 0L) return(sum(x))
  axes <- .axes(x, margin)
  sums <- .with_dim(.bare(apply(unclass(x), axes, sum)), dim(x)[axes], dimnames(x)[axes])
  if (inherits(x, "table")) .with_class(sums, oldClass(x)) else sums
}

entry(margin.table, pure, example(margin.table(m, 1)), probe(tables, margin.table(x), margin.table(x, 2L)))
margin.table <- function(x, margin = NULL) marginSums(x, margin)

.as_cells <- function(x, m, n) {
  force(x)
  .with_dim(.bare(x), c(.as_extent(m), .as_extent(n)))
}

entry(c(.rowSums, .colSums, .rowMeans, .colMeans), pure, example(f(m, 2, 2)), probe(tables, f(x, 2L, 3L)))
.rowSums <- function(x, m, n, na.rm = FALSE) rowSums(.as_cells(x, m, n), na.rm)
.colSums <- function(x, m, n, na.rm = FALSE) colSums(.as_cells(x, m, n), na.rm)
.rowMeans <- function(x, m, n, na.rm = FALSE) rowMeans(.as_cells(x, m, n), na.rm)
.colMeans <- function(x, m, n, na.rm = FALSE) colMeans(.as_cells(x, m, n), na.rm)
