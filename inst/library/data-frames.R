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

.check_plain_frame <- function(x) {
  if (length(class(x)) != 1L) .unsupported("this use of a subclass of data.frame; convert it with as.data.frame()")
}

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
    if (anyNA(rows)) .unsupported("the names of missing rows")
    labels <- attr(x, "row.names")
    if (.usually(all(tabulate(rows, length(labels)) <= 1L))) labels[rows] else .repeated_labels(labels, rows)
  })
}

# The labels of `rows`, as make.unique() would give them.
.repeated_labels <- function(labels, rows) {
  if (!.is_shared(labels)) .unsupported("the names of repeated rows of a data frame that differs by item")
  numbered <- .numbered_labels(labels)
  seen <- integer(length(labels))
  occurrence <- integer(length(rows))
  for (k in seq_along(rows)) occurrence[k] <- seen[rows[k]] <- seen[rows[k]] + 1L
  if (any(seen > ncol(numbered))) .unsupported("the names of a row that is repeated this often")
  numbered[(occurrence - 1L) * length(labels) + rows]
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

# The arguments of data.frame() as named columns. A data frame or a matrix with no tag gives its own.
.spread_columns <- function(parts, labels) {
  columns <- list()
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (is.data.frame(part) || (is.matrix(part) && !is.null(colnames(part)) && is.null(oldClass(part)))) {
      if (!is.null(names(parts)) && names(parts)[k] != "") .unsupported("a named data frame or matrix as a column")
      columns <- c(columns, .frame_columns(if (is.matrix(part)) as.data.frame(part) else part))
    } else {
      columns <- c(columns, .named(list(part), labels[k]))
    }
  }
  .named(columns, .static(names(columns)))
}

data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  given <- list(...)
  columns <- .spread_columns(given, .labels(...))
  labels <- names(columns)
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
    for (part in given) {
      own <- if (is.data.frame(part)) attr(part, "row.names") else if (is.matrix(part)) rownames(part) else names(part)
      if (is.null(own) || anyDuplicated(own) > 0L) next
      if (if (is.character(own)) all(own == "") else all(own == seq_along(own))) next
      if (length(own) != height) .unsupported("row names from a short column")
      return(own)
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

subset <- function(x, subset, ...) {
  if (!is.logical(subset)) stop("'subset' must be logical")
  if (!is.null(dim(x))) .unsupported("a subset of a matrix")
  x[subset & !is.na(subset)]
}

subset.data.frame <- function(x, subset, select, drop = FALSE, ...) {
  .check_plain_frame(x)
  places <- as.list(.named(seq_along(x), names(x)))
  columns <- if (missing(select)) seq_along(x) else .within(places, select)
  if (missing(subset)) return(.frame_cells(x, seq_len(.frame_height(x)), columns, drop))
  keep <- .within(x, subset)
  if (!is.logical(keep)) stop("'subset' must be logical")
  .frame_cells(x, keep & !is.na(keep), columns, drop)
}

transform <- function(`_data`, ...) .unsupported("transform() takes a data frame")

transform.data.frame <- function(`_data`, ...) {
  values <- .each_within(`_data`, ...)
  if (length(names(values)) != length(values) || any(names(values) == "")) .unsupported("a column without a name")
  result <- `_data`
  for (name in names(values)) result[[name]] <- values[[name]]
  result
}

na.omit.data.frame <- function(object, ...) {
  complete <- complete.cases(object)
  kept <- .frame_cells(object, which(complete), drop = FALSE)
  if (.usually(all(complete))) return(kept)
  attr(kept, "na.action") <- .later(function() {
    structure(which(!complete), names = as.character(attr(object, "row.names"))[!complete], class = "omit")
  })
  kept
}

is.na.data.frame <- function(x) {
  as.matrix.data.frame(.frame_of(lapply(.frame_columns(x), is.na), function() attr(x, "row.names")))
}

as.data.frame <- function(x, ...) {
  if (...length() > 0L) .unsupported("further arguments to as.data.frame()")
  if (is.list(x)) return(do.call(data.frame, x))
  if (!is.matrix(x)) .unsupported("as.data.frame() of a vector")
  width <- .static(ncol(x))
  labels <- if (is.null(colnames(x))) paste0("V", seq_len(width)) else .static(colnames(x))
  if (any(labels == "")) .unsupported("a column without a name")
  columns <- lapply(.named(seq_len(width), labels), function(j) .bare(x[, .static(j)]))
  .frame_of(columns, function() {
    if (is.null(rownames(x))) return(seq_len(nrow(x)))
    if (anyDuplicated(rownames(x)) > 0L) .unsupported("repeated row names")
    rownames(x)
  })
}

as.data.frame.data.frame <- function(x, ...) {
  .check_plain_frame(x)
  if (...length() > 0L) .unsupported("further arguments to as.data.frame()")
  x
}

row.names <- function(x) rownames(x)

row.names.data.frame <- function(x) rownames.data.frame(x)

`names<-.data.frame` <- function(x, value) `attr<-`(x, "names", value)

`colnames<-.data.frame` <- function(x, value) `attr<-`(x, "names", value)

dimnames.data.frame <- function(x) list(rownames.data.frame(x), attr(x, "names"))

cbind.data.frame <- function(...) data.frame(..., check.names = FALSE)

rbind.data.frame <- function(...) {
  frames <- list(...)
  .stacked_frames(if (length(frames) > 1L && length(..1) == 0L) frames[-1L] else frames)
}

# Frames with the same columns, one below the other.
.stacked_frames <- function(frames) {
  if (!is.null(names(frames))) .unsupported("rbind() of named data frames")
  first <- frames[[1L]]
  columns <- lapply(.named(seq_along(first), names(first)), function(j) {
    model <- first[[j]]
    .stacked_column(model, lapply(frames, function(frame) {
      if (!is.data.frame(frame) || !identical(names(frame), names(first))) .unsupported("rbind() of unlike data frames")
      if (!identical(attributes(frame[[j]]), attributes(model))) .unsupported("rbind() of unlike columns")
      .bare(frame[[j]])
    }))
  })
  .frame_of(columns, function() {
    for (frame in frames) {
      labels <- attr(frame, "row.names")
      if (!is.integer(labels) || any(labels != seq_along(labels))) .unsupported("the names of rows that were picked")
    }
    seq_len(length(unclass(columns[[1L]])))
  })
}

.stacked_column <- function(model, parts) {
  if (!is.null(dim(model)) || is.list(model)) .unsupported("rbind() of columns that are not vectors")
  .shaped_like(.flattened(parts), model)
}
