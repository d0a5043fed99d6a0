# Data frames. Row names are made only if they are read, as those of repeated rows cannot be made on the device.

.frame_columns <- function(x) .named(.bare(unclass(x)), attr(x, "names"))

.frame_height <- function(x) {
  columns <- .frame_columns(x)
  if (length(columns) == 0L) length(attr(x, "row.names")) else NROW(unclass(columns[[1L]]))
}

.frame_of <- function(columns, row_names) {
  attr(columns, "row.names") <- .later(row_names)
  class(columns) <- "data.frame"
  columns
}

.check_plain_frame <- function(x) if (length(class(x)) != 1L) .unsupported("a subclass of data.frame")

.take_rows <- function(column, rows) {
  if (is.factor(column)) return(`[.factor`(column, rows))
  if (inherits(column, "Date")) return(`[.Date`(column, rows))
  if (!is.null(attr(column, "class"))) .unsupported("a column of this class")
  if (is.matrix(column)) column[rows, , drop = FALSE] else column[rows]
}

.frame_row_numbers <- function(x, i) {
  if (is.matrix(i)) .unsupported("a matrix as the rows of a data frame")
  if (!is.character(i)) return(seq_len(.frame_height(x))[unclass(i)])
  rows <- match(i, as.character(attr(x, "row.names")))
  if (anyNA(rows)) .unsupported("a row name that does not match exactly")
  rows
}

.frame_select <- function(x, j) {
  columns <- .frame_columns(x)
  places <- .bare(.named(seq_along(columns), names(columns))[unclass(j)])
  if (anyNA(places)) stop("undefined columns selected")
  if (length(places) > 1L && anyDuplicated(places) > 0L) .unsupported("a column taken twice")
  columns[places]
}

.frame_cells <- function(x, i, j, drop) {
  rows <- if (!missing(i)) .frame_row_numbers(x, i)
  cut <- function(column) if (is.null(rows)) column else .take_rows(column, rows)
  if (!missing(j) && !isFALSE(drop) && !is.logical(j) && length(j) == 1L && .usually(is.character(j) || j > 0)) {
    column <- .frame_columns(x)[[unclass(j)]]
    if (is.null(column)) .unsupported("a column that does not exist")
    return(cut(column))
  }
  columns <- lapply(if (missing(j)) .frame_columns(x) else .frame_select(x, j), cut)
  if (!isFALSE(drop) && length(columns) == 1L) return(columns[[1L]])
  if (isTRUE(drop)) .unsupported("`drop = TRUE` on several columns")
  .frame_of(columns, function() {
    if (is.null(rows)) return(attr(x, "row.names"))
    if (anyNA(rows) || anyDuplicated(rows) > 0L) .unsupported("the names of repeated or missing rows")
    attr(x, "row.names")[rows]
  })
}

`[.data.frame` <- function(x, ..., drop = NULL) {
  .check_plain_frame(x)
  if (...length() == 2L) return(.frame_cells(x, ..., drop = drop))
  if (!is.null(drop)) warning("'drop' argument will be ignored")
  select <- function(j) {
    if (missing(j)) return(x)
    if (is.matrix(j)) return(.frame_matrix(x)[j])
    .frame_of(.frame_select(x, j), function() attr(x, "row.names"))
  }
  select(...)
}

`[[.data.frame` <- function(x, i, j) {
  if (missing(j)) return(.frame_columns(x)[[i]])
  row <- .frame_row_numbers(x, i)
  if (length(row) != 1L || is.na(row)) stop("subscript out of bounds")
  .take_rows(.frame_columns(x)[[j]], row)
}

`$.data.frame` <- function(x, name) {
  columns <- .frame_columns(x)
  place <- .static(pmatch(name, names(columns)))
  if (!is.na(place)) columns[[place]]
}

.as_column <- function(value, height) {
  if (is.list(value)) .unsupported("a list as a column")
  size <- NROW(unclass(value))
  if (is.null(value) || .usually(size == height)) return(if (is.null(dim(value))) unname(value) else value)
  if (size == 0L || size > height || height %% size != 0L || is.matrix(value)) stop("differing number of rows")
  unname(.take_rows(value, .recycled_to(seq_len(size), height)))
}

`[[<-.data.frame` <- function(x, i, value) {
  .check_plain_frame(x)
  columns <- .frame_columns(x)
  if (!is.character(i) && i > length(columns)) .unsupported("a new column without a name")
  columns[[i]] <- .as_column(value, .frame_height(x))
  .frame_of(columns, function() attr(x, "row.names"))
}

`$<-.data.frame` <- function(x, name, value) `[[<-.data.frame`(x, name, value)

`[<-.data.frame` <- function(x, i, j, value) {
  if (missing(j) || length(j) != 1L || is.list(value)) .unsupported("assigning to several columns of a data frame")
  if (missing(i)) return(`[[<-.data.frame`(x, j, value))
  column <- .frame_columns(x)[[j]]
  rows <- .frame_row_numbers(x, i)
  if (is.null(column) || anyNA(rows)) .unsupported("assigning to cells outside a data frame")
  if (length(value) == 0L || length(rows) %% length(value) != 0L) stop("replacement has the wrong number of rows")
  if (is.factor(column)) column <- `[<-.factor`(column, rows, value = value) else column[rows] <- value
  `[[<-.data.frame`(x, j, column)
}

data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  columns <- list(...)
  labels <- .labels(...)
  if (length(columns) == 0L || any(labels == "")) .unsupported("a column without a name")
  if (!is.null(row.names) || check.rows) .unsupported("`row.names` or `check.rows`")
  for (column in columns) {
    if (is.null(column) || !is.null(dim(column))) .unsupported("NULL, a matrix or a table as a column")
  }
  height <- max(unlist(lapply(columns, function(column) length(unclass(column)))))
  built <- lapply(columns, function(column) {
    .as_column(if (stringsAsFactors && is.character(column)) factor(column) else column, height)
  })
  names(built) <- if (check.names) make.names(labels, unique = TRUE) else labels
  numbered <- !missing(row.names)
  .frame_of(built, function() {
    if (numbered) return(seq_len(height))
    for (column in columns) {
      given <- names(unclass(column))
      if (is.null(given) || anyDuplicated(given) > 0L || all(given == "")) next
      if (length(given) != height) .unsupported("row names from a short column")
      return(given)
    }
    seq_len(height)
  })
}

.frame_matrix <- function(x) {
  columns <- .frame_columns(x)
  for (column in columns) {
    if (!.is_number(column) || !is.null(dim(column))) .unsupported("a matrix made of columns that are not numbers")
  }
  .with_dim(.flattened(columns), c(.frame_height(x), length(columns)), list(NULL, names(columns)))
}

as.matrix.data.frame <- function(x, ...) {
  if (...length() > 0L) .unsupported("`rownames.force`")
  result <- .frame_matrix(x)
  row_names <- function() {
    labels <- attr(x, "row.names")
    # R keeps 1, ..., n if they were picked and drops them if they are automatic, which cannot be told apart here.
    if (is.integer(labels) && all(labels == seq_along(labels))) .unsupported("the matrix of a frame's first rows")
    as.character(labels)
  }
  .with_dim(result, dim(result), list(.later(row_names), colnames(result)))
}

dim.data.frame <- function(x) c(.frame_height(x), length(.frame_columns(x)))
nrow.data.frame <- function(x) .frame_height(x)
NROW.data.frame <- function(x) .frame_height(x)
ncol.data.frame <- function(x) length(.frame_columns(x))
length.data.frame <- function(x) length(.frame_columns(x))
names.data.frame <- function(x) attr(x, "names")
colnames.data.frame <- function(x) attr(x, "names")
rownames.data.frame <- function(x) as.character(attr(x, "row.names"))
as.list.data.frame <- function(x, ...) .frame_columns(x)
unlist.data.frame <- function(x, ...) unlist(.frame_columns(x), ...)
t.data.frame <- function(x) t(as.matrix.data.frame(x))

as.double.data.frame <- function(x, ...) {
  if (.frame_height(x) != 1L) stop("'list' object cannot be coerced to type 'double'")
  .flattened(lapply(.frame_columns(x), function(column) as.double(unclass(column))))
}

as.numeric.data.frame <- function(x, ...) as.double.data.frame(x)

head.data.frame <- function(x, n = 6L, ...) .frame_cells(x, head(seq_len(.frame_height(x)), n), drop = FALSE)
tail.data.frame <- function(x, n = 6L, ...) .frame_cells(x, tail(seq_len(.frame_height(x)), n), drop = FALSE)

split.data.frame <- function(x, f, drop = FALSE) {
  .split_by(.frame_height(x), f, drop, function(rows) .frame_cells(x, rows, drop = FALSE))
}
