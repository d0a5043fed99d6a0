# Data frames. Row names are made only if they are read, as those of repeated rows cannot be made on the device.

class_entry(data.frame, pure_methods)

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

# Other columns and rows, under the class and the further attributes of x.
.frame_with <- function(x, columns, row_names) {
  attr(x, "names") <- attr(x, "row.names") <- NULL
  frame <- `attr<-`(.shaped_like(.bare(columns), x), "names", .held_names(columns))
  `attr<-`(frame, "row.names", row_names)
}

.check_plain_frame <- function(x) {
  if (length(class(x)) != 1L) .lacks("this use of a subclass of data.frame; convert it with as.data.frame()")
}

# A subclass with no methods is indexed as any data frame is.
.check_frame_of_base <- function(x) if (inherits(x, c("tbl_df", "data.table"))) .check_plain_frame(x)

# The columns of as.data.frame(x).
.plain_columns <- function(x) .frame_columns(if (inherits(x, "tbl_df")) as.data.frame(x) else x)

.check_no_attributes <- function(x) {
  if (!all(names(attributes(x)) %in% c("names", "row.names", "class"))) .lacks("a frame with groups or attributes")
}

# Each package has its own ways with a label or contrasts, which `[` would drop or keep.
.check_no_further_attributes <- function(column) {
  usual <- c("names", "levels", "class", "dim", "dimnames", if (!is.null(oldClass(column))) c("tzone", "units"))
  if (!all(names(attributes(column)) %in% usual)) .lacks("a column with attributes")
}

.take_rows <- function(column, rows) {
  if (is.factor(column)) return(`[.factor`(column, rows))
  if (inherits(column, "Date")) return(`[.Date`(column, rows))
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
  if (anyNA(places) && length(columns) == 0L) .left_to_r("a data frame has no columns")
  if (anyNA(places)) stop("undefined columns selected")
  if (length(places) > 1L && anyDuplicated(places) > 0L) .lacks("a column taken twice")
  columns[places]
}

.frame_cells <- function(x, i, j, drop) {
  if (.has_tibble_methods(x) || .has_nlme_methods(x)) return(x[i, j, drop = drop])
  rows <- if (!missing(i)) .frame_row_numbers(x, i)
  cut <- function(column) if (is.null(rows)) column else .take_rows(column, rows)
  if (!missing(j) && !isFALSE(drop) && !is.logical(j) && length(j) == 1L && .usually(is.character(j) || j > 0)) {
    column <- .frame_columns(x)[[unclass(j)]]
    if (is.null(column)) .lacks("a column that does not exist")
    return(cut(.usually_found(column)))
  }
  columns <- lapply(.one_by_one(if (missing(j)) .frame_columns(x) else .frame_select(x, j)), cut)
  if (!isFALSE(drop) && !.usually(length(columns) != 1L)) return(columns[[1L]])
  if (!is.null(drop) && !isFALSE(drop)) .lacks("`drop = TRUE` on several columns")
  model <- if (missing(j)) x else .with_class(list(), oldClass(x))
  if (is.null(rows)) return(.frame_with(model, columns, .held_row_names(x)))
  .frame_with(model, columns, .later(function() {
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

entry(`[.data.frame`, method, probe(picks, frame[x, ], frame[x, "v"]))
`[.data.frame` <- function(x, ..., drop = NULL) {
  .check_frame_of_base(x)
  .frame_part(x, ..., drop = drop)
}

.frame_part <- function(x, ..., drop) {
  if (...length() == 2L) return(.frame_cells(x, ..., drop = drop))
  if (!is.null(drop)) warning("'drop' argument will be ignored")
  select <- function(j) {
    if (missing(j)) return(x)
    if (is.matrix(j)) return(.frame_matrix(x)[j])
    .with_class(.frame_like(.frame_select(x, j), x), oldClass(x))
  }
  select(...)
}

entry(`[[.data.frame`, method, probe(picks, frame[x, ][["v"]]))
`[[.data.frame` <- function(x, i, j) {
  if (missing(j) && is.matrix(i)) .lacks("a matrix as the index of a data frame's `[[`")
  if (missing(j)) return(.usually_found(.frame_columns(x)[[i]]))
  row <- .frame_row_numbers(x, i)
  if (length(row) != 1L || is.na(row)) stop("subscript out of bounds")
  .frame_columns(x)[[j]][[row]]
}

# A column that an item has picked by name, in a form that cannot be NULL unless it is for some item.
.usually_found <- function(column) {
  if (.is_shared(column) || !.always(!is.null(column))) return(column)
  .by_form(column, function(column) if (is.null(column)) .left_to_r("a column does not exist") else column)
}

`$.data.frame` <- function(x, name) do.call(`$`, list(.frame_columns(x), name))

.as_column <- function(value, height) {
  if (is.list(value) && (!is.null(dim(value)) || is.object(value) && !identical(oldClass(value), "AsIs"))) {
    .lacks("a data frame or a list with a class as a column")
  }
  size <- NROW(unclass(value))
  plain <- function(column) if (is.list(column) || length(dim(column)) > 1L) column else unname(column)
  if (is.null(value) || .usually(size == height)) return(plain(value))
  if (size == 0L || size > height || height %% size != 0L || is.array(value)) stop("differing number of rows")
  plain(.take_rows(value, .recycled_to(seq_len(size), height)))
}

entry(`[[<-.data.frame`, method, probe(picks, `[[<-`(frame[x, ], "w", value = x)))
`[[<-.data.frame` <- function(x, i, value) {
  .check_frame_of_base(x)
  .with_column(x, i, value)
}

.with_column <- function(x, i, value) {
  if (inherits(x, "grouped_df")) .lacks("this assignment to a grouped frame")
  columns <- .frame_columns(x)
  if (!is.character(i) && i > length(columns)) .lacks("a new column without a name")
  value <- .as_column(value, .frame_height(x))
  if (.is_among_few_columns(i, columns) && !is.null(value)) {
    # The names stay shared, so that a model can find its variables.
    picked <- .static(names(columns) %in% .pool(i))
    columns <- .with_names(names = names(columns), lapply(.one_by_one(as.list(seq_along(picked))), function(k) {
      if (.static(picked[[k]]) && i == names(columns)[[k]]) value else columns[[.static(k)]]
    }))
  } else {
    columns[[i]] <- value
  }
  .frame_with(x, columns, .held_row_names(x))
}

.is_among_few_columns <- function(name, columns) {
  is.character(name) && !.is_shared(name) && .is_shared(names(columns)) && .is_shared(length(name)) &&
    .static(length(name) == 1L && length(columns) <= 32L && all(.pool(name)[-(1:2)] %in% names(columns))) &&
    .always(name %in% names(columns))
}

entry(`$<-.data.frame`, method,
  probe(picks,
    local({
      frame$w <- c(x, x)
      frame
    })
  )
)
`$<-.data.frame` <- function(x, name, value) `[[<-.data.frame`(x, name, value)

.with_cells <- function(x, rows, j, value) {
  if (is.null(rows)) return(`[[<-.data.frame`(x, j, value))
  column <- .frame_columns(x)[[j]]
  if (is.null(column)) .lacks("assigning to some cells of a new column; make the whole column first")
  if (anyNA(rows) || is.matrix(column)) .lacks("assigning to a missing row, or to a matrix, in a data frame")
  if (!is.null(value) && !.usually(length(rows) > 0L)) return(x)
  if (length(value) > length(rows)) .left_to_r("a replacement has too many rows")
  if (length(value) == 0L || length(rows) %% length(value) != 0L) stop("replacement has the wrong number of rows")
  column[rows] <- if (is.factor(value) && !is.factor(column)) .lacks("putting a factor among numbers") else value
  `[[<-.data.frame`(x, j, column)
}

# The part of `value` that goes to the k-th of `count` columns.
.column_share <- function(value, k, count, height) {
  if (is.list(value) && (length(value) == count || length(value) == 1L)) return(value[[min(k, length(value))]])
  if (!is.list(value) && count == 1L && NCOL(value) <= 1L) return(value)
  if (is.factor(value)) value <- as.character(value)
  if (!is.list(value) && is.object(value)) .lacks("putting an object into several columns; wrap it in list()")
  if (!is.list(value) && .usually(length(value) == 1L)) return(value)
  if (is.list(value) || length(value) != count * height || (is.matrix(value) && ncol(value) != count)) {
    .lacks("a replacement of another size than the cells")
  }
  value[(k - 1L) * height + seq_len(height)]
}

# x with at least the rows that `i` numbers.
.with_rows_up_to <- function(x, i) {
  if (!is.numeric(i)) return(x)
  is_within <- !any(i > nrow(x), na.rm = TRUE)
  is_empty <- .is_shared(nrow(x)) && .static(nrow(x) == 0L)
  if (if (is_empty) is_within else .usually(is_within)) return(x)
  .check_plain_frame(x)
  if (anyNA(i) || any(i < 1 | i != trunc(i))) .left_to_r("a new row has no proper number")
  if (!identical(attr(x, "row.names"), seq_len(nrow(x)))) .lacks("adding rows to named ones; use rbind()")
  rows <- seq_len(max(i))
  .frame_with(x, lapply(.frame_columns(x), function(column) {
    if (is.list(column) || !is.null(dim(column)) || !is.null(names(column))) .lacks("adding rows to such a column")
    .check_no_further_attributes(column)
    .take_rows(column, rows)
  }), rows)
}

# As in `x[is.na(x)] <- 0`. A column with no such cell keeps its type.
.with_marked_cells <- function(x, marks, value) {
  is_simple <- is.logical(marks) && length(value) == 1L && is.atomic(value) && is.null(attributes(unname(value)))
  if (!is_simple || any(dim(marks) != dim(x))) .lacks("this matrix as an index; assign to each column in turn")
  for (j in seq_along(x)) x <- .with_cells(x, which(.bare(marks[, j])), .static(j), value)
  x
}

entry(`[<-.data.frame`, method,
  probe(picks, `[<-`(frame, x, "v", value = 0), `[<-`(frame, x + 3L, , value = 1L)),
  probe(counts, `[<-`(frame, frame > x, value = 0))
)
`[<-.data.frame` <- function(x, ..., value) {
  replace_cells <- function(i, j) {
    if ((!missing(i) && is.factor(i)) || (!missing(j) && is.factor(j))) .left_to_r("an index is a factor")
    if (length(x) == 0L && !missing(i)) .left_to_r("rows are assigned in a frame with no columns")
    if (!missing(j) && is.matrix(j)) {
      return(if (...length() == 1L) .with_marked_cells(x, j, value) else .lacks("a matrix as the columns of a frame"))
    }
    columns <- if (missing(j)) seq_along(x) else if (is.character(j)) j else seq_along(x)[j]
    count <- .static(length(columns))
    if (!missing(i)) x <- .with_rows_up_to(x, i)
    rows <- if (!missing(i)) .frame_row_numbers(x, i)
    if (is.null(value) && (count > 1L || !is.null(rows))) .lacks("taking several columns out at once")
    height <- if (is.null(rows)) nrow(x) else length(rows)
    for (k in seq_len(count)) x <- .with_cells(x, rows, columns[[.static(k)]], .column_share(value, k, count, height))
    x
  }
  if (...length() == 2L) replace_cells(...) else replace_cells(, ...)
}

`rownames<-.data.frame` <- function(x, value) {
  if (is.null(value)) return(`attr<-`(x, "row.names", .numbered_rows(nrow(x))))
  if (!is.character(value) && !is.integer(value)) .lacks("row names that are not strings or integers")
  if (length(value) != nrow(x) || anyNA(value) || anyDuplicated(value) > 0L) .lacks("invalid row names")
  `attr<-`(x, "row.names", .bare(value))
}

entry(`row.names<-`, example(`row.names<-`(d, 1:6)), probe(picks, `row.names<-`(matrix(x), c("a", "b", "c"))))
`row.names<-` <- function(x, value) `rownames<-`(x, value)

entry(`row.names<-.data.frame`, method, probe(picks, `row.names<-`(frame[x, ], NULL)))
`row.names<-.data.frame` <- function(x, value) `rownames<-.data.frame`(x, value)

.frame_matrix <- function(x) {
  columns <- .frame_columns(x)
  if (length(columns) == 0L) .left_to_r("a data frame has no columns")
  for (column in columns) {
    if (!.is_number(column) || !is.null(dim(column))) .lacks("a matrix made of columns that are not numbers")
  }
  .with_dim(.flattened(columns), c(.frame_height(x), length(columns)), list(NULL, names(columns)))
}

entry(as.matrix.data.frame, method, probe(picks, as.matrix(frame[x, ])))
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

entry(data.matrix, pure, example(data.matrix(d)), probe(picks, data.matrix(frame[x, ])))
data.matrix <- function(frame) {
  if (!is.data.frame(frame)) return(as.matrix(frame))
  as_numbers <- function(column) {
    if (is.character(column)) column <- factor(column)
    if (is.factor(column) || is.logical(column)) as.integer(column) else column
  }
  as.matrix.data.frame(.frame_like(lapply(.frame_columns(frame), as_numbers), frame))
}

entry(dim.data.frame, method, probe(picks, dim(frame[x, ])))
dim.data.frame <- function(x) c(.frame_height(x), length(.frame_columns(x)))

nrow.data.frame <- function(x) .frame_height(x)
NROW.data.frame <- function(x) .frame_height(x)
ncol.data.frame <- function(x) length(.frame_columns(x))
length.data.frame <- function(x) length(.frame_columns(x))
names.data.frame <- function(x) attr(x, "names")
colnames.data.frame <- function(x) attr(x, "names")
rownames.data.frame <- function(x) as.character(attr(x, "row.names"))

rev.data.frame <- function(x) if (inherits(x, "data.table")) .lacks("rev() of a data.table") else x[rev(seq_along(x))]

unlist.data.frame <- function(x, ...) unlist(.frame_columns(x), ...)

as.double.data.frame <- function(x, ...) {
  if (length(x) == 0L) .left_to_r("a data frame has no columns")
  if (.frame_height(x) != 1L) stop("'list' object cannot be coerced to type 'double'")
  .flattened(lapply(.frame_columns(x), function(column) as.double(unclass(column))))
}

as.numeric.data.frame <- function(x, ...) as.double.data.frame(x)

`names<-.data.frame` <- function(x, value) {
  if (inherits(x, "grouped_df")) .lacks("new names for a grouped frame")
  if (inherits(x, "data.table")) return(.data_table_of(.with_names(.table_columns(x), value), .lost_key(x)))
  `attr<-`(x, "names", value)
}

`colnames<-.data.frame` <- function(x, value) `names<-.data.frame`(x, value)

entry(`[.AsIs`, method, probe(picks, I(x)[2:1]))
`[.AsIs` <- function(x, ...) {
  if (length(oldClass(x)) > 1L) .lacks("a part of an object in I()")
  .with_class(unclass(x)[...], "AsIs")
}
