# Data frames. Row names are made only if they are read, as those of repeated rows cannot be made on the device.

.frame_columns <- function(x) .named(.bare(unclass(x)), attr(x, "names"))

.frame_height <- function(x) {
  columns <- .frame_columns(x)
  if (length(columns) == 0L) length(attr(x, "row.names")) else NROW(unclass(columns[[1L]]))
}

# Automatic row names, in the short form that R gives them. Any others are put off with `.later()`.
.numbered_rows <- function(n) if (.usually(n > 0L)) c(NA, -n) else integer(0L)

.is_numbered <- function(row_names) is.integer(row_names) && .decided(length(row_names) == 2L && is.na(row_names[1L]))

.spelled_out_row_names <- function(stored) {
  spell_out <- function(labels) if (.is_numbered(labels)) seq_len(-labels[2L]) else labels
  .later(function() spell_out(.now(stored)))
}

.held_row_names <- function(x) .held_attribute(x, "row.names")

.frame_of <- function(columns, row_names) {
  attr(columns, "row.names") <- row_names
  class(columns) <- "data.frame"
  columns
}

.frame_like <- function(columns, model) .frame_of(columns, .held_row_names(model))

.check_plain_frame <- function(x) {
  if (length(class(x)) != 1L) .lacks("this use of a subclass of data.frame; convert it with as.data.frame()")
}

.take_rows <- function(column, rows) {
  if (is.factor(column)) return(`[.factor`(column, rows))
  if (inherits(column, "Date")) return(`[.Date`(column, rows))
  if (!is.null(attr(column, "class"))) .lacks("a column of this class")
  if (is.matrix(column)) column[rows, , drop = FALSE] else column[rows]
}

.frame_row_numbers <- function(x, i) {
  if (is.matrix(i)) .lacks("a matrix as the rows of a data frame")
  if (!is.character(i)) return(seq_len(.frame_height(x))[unclass(i)])
  rows <- match(i, as.character(attr(x, "row.names")))
  if (anyNA(rows)) .lacks("a row name that does not match exactly")
  rows
}

.frame_select <- function(x, j) {
  columns <- .frame_columns(x)
  places <- .bare(.named(seq_along(columns), names(columns))[unclass(j)])
  if (anyNA(places)) stop("undefined columns selected")
  if (length(places) > 1L && anyDuplicated(places) > 0L) .lacks("a column taken twice")
  columns[places]
}

.frame_cells <- function(x, i, j, drop) {
  rows <- if (!missing(i)) .frame_row_numbers(x, i)
  cut <- function(column) if (is.null(rows)) column else .take_rows(column, rows)
  if (!missing(j) && !isFALSE(drop) && !is.logical(j) && length(j) == 1L && .usually(is.character(j) || j > 0)) {
    column <- .frame_columns(x)[[unclass(j)]]
    if (is.null(column)) .lacks("a column that does not exist")
    return(cut(column))
  }
  columns <- lapply(if (missing(j)) .frame_columns(x) else .frame_select(x, j), cut)
  if (!isFALSE(drop) && length(columns) == 1L) return(columns[[1L]])
  if (isTRUE(drop)) .lacks("`drop = TRUE` on several columns")
  if (is.null(rows)) return(.frame_like(columns, x))
  .frame_of(columns, .later(function() {
    if (anyNA(rows)) .lacks("the names of missing rows")
    labels <- attr(x, "row.names")
    if (.usually(all(tabulate(rows, length(labels)) <= 1L))) labels[rows] else .repeated_labels(labels, rows)
  }))
}

# The labels of `rows`, as make.unique() would give them.
.repeated_labels <- function(labels, rows) {
  if (!.is_shared(labels)) .lacks("the names of repeated rows of a data frame that differs by item")
  numbered <- .numbered_labels(labels)
  seen <- integer(length(labels))
  occurrence <- integer(length(rows))
  for (k in seq_along(rows)) occurrence[k] <- seen[rows[k]] <- seen[rows[k]] + 1L
  if (any(seen > ncol(numbered))) .lacks("the names of a row that is repeated this often")
  numbered[(occurrence - 1L) * length(labels) + rows]
}

`[.data.frame` <- function(x, ..., drop = NULL) {
  .check_plain_frame(x)
  if (...length() == 2L) return(.frame_cells(x, ..., drop = drop))
  if (!is.null(drop)) warning("'drop' argument will be ignored")
  select <- function(j) {
    if (missing(j)) return(x)
    if (is.matrix(j)) return(.frame_matrix(x)[j])
    .frame_like(.frame_select(x, j), x)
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
  if (is.list(value)) .lacks("a list as a column")
  size <- NROW(unclass(value))
  if (is.null(value) || .usually(size == height)) return(if (is.null(dim(value))) unname(value) else value)
  if (size == 0L || size > height || height %% size != 0L || is.matrix(value)) stop("differing number of rows")
  unname(.take_rows(value, .recycled_to(seq_len(size), height)))
}

`[[<-.data.frame` <- function(x, i, value) {
  .check_plain_frame(x)
  columns <- .frame_columns(x)
  if (!is.character(i) && i > length(columns)) .lacks("a new column without a name")
  columns[[i]] <- .as_column(value, .frame_height(x))
  .frame_like(columns, x)
}

`$<-.data.frame` <- function(x, name, value) `[[<-.data.frame`(x, name, value)

.with_cells <- function(x, rows, j, value) {
  if (is.null(rows)) return(`[[<-.data.frame`(x, j, value))
  column <- .frame_columns(x)[[j]]
  if (is.null(column) || anyNA(rows) || is.matrix(column)) .lacks("assigning to cells outside a data frame")
  if (length(value) == 0L || length(rows) %% length(value) != 0L) stop("replacement has the wrong number of rows")
  column[rows] <- if (is.factor(value) && !is.factor(column)) .lacks("putting a factor among numbers") else value
  `[[<-.data.frame`(x, j, column)
}

# The part of `value` that goes to the k-th of `count` columns.
.column_share <- function(value, k, count, height) {
  if (is.list(value) && (length(value) == count || length(value) == 1L)) return(value[[min(k, length(value))]])
  if (!is.list(value) && count == 1L && is.null(dim(value))) return(value)
  if (!is.list(value) && .usually(length(value) == 1L)) return(value)
  if (is.list(value) || length(value) != count * height || (is.matrix(value) && ncol(value) != count)) {
    .lacks("a replacement of another size than the cells")
  }
  value[(k - 1L) * height + seq_len(height)]
}

`[<-.data.frame` <- function(x, ..., value) {
  replace_cells <- function(i, j) {
    rows <- if (!missing(i)) .frame_row_numbers(x, i)
    if (!missing(j) && is.matrix(j)) .lacks("a matrix as an index in an assignment to a data frame")
    columns <- if (missing(j)) seq_along(x) else if (is.character(j)) j else seq_along(x)[j]
    count <- .static(length(columns))
    if (is.null(value) && (count > 1L || !is.null(rows))) .lacks("taking several columns out at once")
    height <- if (is.null(rows)) nrow(x) else length(rows)
    for (k in seq_len(count)) x <- .with_cells(x, rows, columns[[.static(k)]], .column_share(value, k, count, height))
    x
  }
  if (...length() == 2L) replace_cells(...) else replace_cells(, ...)
}

# The arguments of data.frame() as named columns. A data frame or a matrix with no tag gives its own.
.spread_columns <- function(parts, labels, codes) {
  columns <- list()
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (is.data.frame(part) || (is.matrix(part) && !is.null(colnames(part)) && is.null(oldClass(part)))) {
      if (!is.null(names(parts)) && names(parts)[k] != "") .lacks("a named data frame or matrix as a column")
      columns <- c(columns, .frame_columns(if (is.matrix(part)) as.data.frame(part) else part))
    } else {
      label <- if (labels[k] != "" || inherits(part, "AsIs")) labels[k] else .text_of(codes[k])
      columns <- c(columns, .named(list(part), label))
    }
  }
  .named(columns, .static(names(columns)))
}

data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  given <- list(...)
  columns <- .spread_columns(given, .labels(...), .code_of(...))
  labels <- names(columns)
  if (length(columns) == 0L || any(labels == "")) .lacks("a column without a name")
  if (check.rows) .lacks("`check.rows`")
  for (column in columns) {
    if (is.null(column) || !is.null(dim(column))) .lacks("NULL, a matrix or a table as a column")
  }
  height <- max(unlist(lapply(columns, function(column) length(unclass(column)))))
  built <- lapply(columns, function(column) {
    .as_column(if (stringsAsFactors && is.character(column)) factor(column) else column, height)
  })
  names(built) <- if (check.names) make.names(labels, unique = TRUE) else labels
  if (missing(row.names)) return(.frame_of(built, .inherited_row_names(given, height)))
  if (!is.null(row.names) && (height == 1L && any(row.names %in% labels) || !is.character(row.names))) {
    .lacks("`row.names` that are not strings, or that name a column")
  }
  `rownames<-.data.frame`(.frame_of(built, .numbered_rows(height)), row.names)
}

# Those of the first part that has distinct labels of its own.
.inherited_row_names <- function(parts, height) {
  held <- function(part) {
    if (!is.data.frame(part)) return(if (is.matrix(part)) .axis_labels(part, 1L) else .held_names(part))
    if (!.is_numbered(.held_row_names(part))) .held_row_names(part)
  }
  labelled <- FALSE
  for (part in parts) labelled <- labelled || !is.null(held(part))
  if (!labelled) return(.numbered_rows(height))
  .later(function() {
    for (part in parts) {
      own <- .now(held(part))
      if (is.null(own) || .is_numbered(own) || anyDuplicated(own) > 0L) next
      if (if (is.character(own)) all(own == "") else all(own == seq_along(own))) next
      if (length(own) != height) .lacks("row names from a short column")
      return(own)
    }
    .numbered_rows(height)
  })
}

`rownames<-.data.frame` <- function(x, value) {
  if (is.null(value)) return(`attr<-`(x, "row.names", .numbered_rows(nrow(x))))
  if (!is.character(value) && !is.integer(value)) .lacks("row names that are not strings or integers")
  if (length(value) != nrow(x) || anyNA(value) || anyDuplicated(value) > 0L) .lacks("invalid row names")
  `attr<-`(x, "row.names", .bare(value))
}

`row.names<-` <- function(x, value) `rownames<-`(x, value)

`row.names<-.data.frame` <- function(x, value) `rownames<-.data.frame`(x, value)

.frame_matrix <- function(x) {
  columns <- .frame_columns(x)
  for (column in columns) {
    if (!.is_number(column) || !is.null(dim(column))) .lacks("a matrix made of columns that are not numbers")
  }
  .with_dim(.flattened(columns), c(.frame_height(x), length(columns)), list(NULL, names(columns)))
}

as.matrix.data.frame <- function(x, ...) {
  if (...length() > 0L) .lacks("`rownames.force`")
  result <- .frame_matrix(x)
  if (.is_numbered(.held_row_names(x))) return(result)
  row_names <- function() {
    labels <- .now(.held_row_names(x))
    if (.is_numbered(labels) || length(labels) == 0L) .lacks("the row names of the matrix of this data frame")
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
  if (...length() > 0L || length(dim(x)) > 2L) .lacks("this subset of an array")
  if (is.matrix(x)) x[subset & !is.na(subset), , drop = FALSE] else x[subset & !is.na(subset)]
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
  if (length(names(values)) != length(values) || any(names(values) == "")) .lacks("a column without a name")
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
  as.matrix.data.frame(.frame_like(lapply(.frame_columns(x), is.na), x))
}

as.data.frame <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
  if (is.list(x)) return(do.call(data.frame, x))
  if (!is.matrix(x)) .lacks("as.data.frame() of a vector")
  width <- .static(ncol(x))
  labels <- if (is.null(colnames(x))) paste0("V", seq_len(width)) else .static(colnames(x))
  if (any(labels == "")) .lacks("a column without a name")
  columns <- lapply(.named(seq_len(width), labels), function(j) .bare(x[, .static(j)]))
  if (is.null(.axis_labels(x, 1L))) return(.frame_of(columns, .numbered_rows(nrow(x))))
  .frame_of(columns, .later(function() {
    if (anyDuplicated(rownames(x)) > 0L || any(rownames(x) == "")) .lacks("repeated or empty row names")
    rownames(x)
  }))
}

as.data.frame.data.frame <- function(x, ...) {
  .check_plain_frame(x)
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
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
  first <- frames[[1L]]
  columns <- lapply(.named(seq_along(first), names(first)), function(j) {
    model <- first[[j]]
    .stacked_column(model, lapply(unname(frames), function(frame) {
      if (!is.data.frame(frame) || !identical(names(frame), names(first))) .lacks("rbind() of unlike data frames")
      if (!identical(attributes(frame[[j]]), attributes(model))) .lacks("rbind() of unlike columns")
      .bare(frame[[j]])
    }))
  })
  height <- length(unclass(columns[[1L]]))
  numbered <- is.null(names(frames)) && .is_numbered(.held_row_names(first))
  for (frame in frames) numbered <- numbered && .usually(.is_numbered(.held_row_names(frame)))
  .frame_of(columns, if (numbered) .numbered_rows(height) else .later(function() .stacked_row_names(frames, height)))
}

.stacked_row_names <- function(frames, height) {
  tags <- names(frames)
  for (frame in frames) {
    labels <- attr(frame, "row.names")
    is_plain <- if (is.null(tags)) is.integer(labels) && all(labels == seq_along(labels)) else length(labels) == 1L
    if (!is_plain) .lacks("the names of rows that were picked and stacked")
  }
  if (is.null(tags)) return(.numbered_rows(height))
  if (any(tags == "") || anyDuplicated(tags) > 0L) .lacks("empty or repeated names for rows")
  tags
}

.stacked_column <- function(model, parts) {
  if (!is.null(dim(model)) || is.list(model)) .lacks("rbind() of columns that are not vectors")
  .shaped_like(.flattened(parts), model)
}

Ops.data.frame <- function(e1, e2) {
  if (missing(e2)) .lacks("a unary operator on a data frame")
  model <- if (is.data.frame(e1)) e1 else e2
  .check_plain_frame(model)
  side <- function(e, j) {
    if (!is.data.frame(e)) {
      if (is.list(e) || (length(e) != 1L && length(e) != nrow(model))) .lacks("this operand of a data frame")
      return(unname(e))
    }
    if (any(dim(e) != dim(model))) stop("only defined for equally-sized data frames")
    e[[j]]
  }
  operator <- .Generic
  columns <- lapply(.named(seq_along(model), names(model)), function(j) {
    do.call(operator, list(side(e1, .static(j)), side(e2, j)))
  })
  if (is.data.frame(e1) && is.data.frame(e2) && .is_numbered(.held_row_names(e1))) model <- e2
  result <- .frame_like(columns, model)
  if (.is_comparison(operator) || operator %in% c("&", "|")) as.matrix.data.frame(result) else result
}

Math.data.frame <- function(x, ...) {
  .check_plain_frame(x)
  for (column in .frame_columns(x)) if (!.is_number(column)) stop("non-numeric variable in data frame")
  .frame_like(lapply(.frame_columns(x), .Generic, ...), x)
}

Summary.data.frame <- function(x, ..., na.rm = FALSE) do.call(.Generic, list(.frame_matrix(x), ..., na.rm = na.rm))
