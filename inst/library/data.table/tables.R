# Making data.tables, and the methods that read them.

class_entry(data.table, pure_methods, of_package, quotes_indices)

# A change by reference asks for the table's pointer, and that marks it as out of date. See changes.R.
.data_table_of <- function(columns, key = NULL) {
  labels <- .static(.shared_if_usual(names(columns)))
  if (length(labels) == 0L) .lacks("a data.table with no columns")
  is_current <- TRUE
  table <- .frame_of(.bare(columns), .numbered_rows(length(unclass(columns[[1L]]))))
  class(table) <- c("data.table", "data.frame")
  attr(table, "names") <- .later(function() {
    if (!is_current) .lacks("reading a data.table that was changed under another name")
    labels
  })
  attr(table, "sorted") <- key
  attr(table, ".internal.selfref") <- .later(function() {
    is_current <<- FALSE
    .table_pointer()
  })
  table
}

.table_columns <- function(x) {
  columns <- .one_by_one(.frame_columns(x))
  for (column in columns) if (!is.factor(column)) .check_no_further_attributes(column)
  .named(columns, .static(.shared_if_usual(names(columns))))
}

# What is left of a key is not followed.
.lost_key <- function(x) if (!is.null(.held_attribute(x, "sorted"))) .refused_field("sorted")

.table_rows <- function(x, rows) .data_table_of(.columns_at(.table_columns(x), rows), .lost_key(x))

# Columns of one length, with a name for each and none for their elements.
.table_block <- function(values) {
  labels <- .shared_if_usual(names(values))
  labels <- .filled_labels(labels, "V", length(if (is.null(labels)) values else labels))
  values <- lapply(seq_along(labels), function(j) values[[.static(j)]])
  height <- .joint_length(values)
  .named(lapply(values, function(value) {
    if (is.null(value) || is.list(value) || !is.null(dim(value))) .lacks("NULL, a list or an array as a column")
    if (length(value) != height && (length(value) != 1L || height == 0L)) .left_to_r("columns differ in length")
    .tidy_recycled(unname(value), height)
  }), labels)
}

entry(`data.table::data.table`, reads_symbols,
  probe(numbers, f(x, a = c(k = 1), x > 2), f(frame[1:2, ], b = x[1:2]))
)
`data.table::data.table` <- function(..., keep.rownames = FALSE, check.names = FALSE, key = NULL,
                                     stringsAsFactors = FALSE) {
  if (keep.rownames || check.names || !is.null(key) || stringsAsFactors) .lacks("options of data.table()")
  parts <- list(...)
  labels <- .filled_labels(.labels(...), "V", length(parts))
  columns <- list()
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (is.data.frame(part) && isTRUE(names(parts)[k] != "")) .lacks("a named data frame as a column")
    columns <- c(columns, if (is.data.frame(part)) .table_columns(part) else .named(list(part), labels[[k]]))
  }
  .data_table_of(.table_block(columns), .lost_key(..1))
}

entry(`data.table::as.data.table`, probe(picks, f(frame[x, ]), f(list(a = x, b = 1)), f(cbind(x, 1))))
`data.table::as.data.table` <- function(x, ...) {
  if (...length() > 0L || !is.data.frame(x) && (!is.null(oldClass(x)) || !is.list(x) && !is.matrix(x))) {
    .lacks("as.data.table() with options, or of anything but a data frame, a list or a matrix")
  }
  if (!inherits(x, "data.table") && is.list(x)) .check_no_attributes(x)
  .data_table_of(.table_block(if (is.matrix(x)) .matrix_columns(x) else .frame_columns(x)), .lost_key(x))
}

entry(`data.table::copy`, probe(picks, f(data.table::data.table(x)), f(x)))
`data.table::copy` <- function(x) {
  if (inherits(x, "data.table")) return(.data_table_of(.table_columns(x), .held_attribute(x, "sorted")))
  if (is.list(x)) .lacks("copy() of a list")
  x
}

.block_heights <- function(blocks) .flattened(lapply(blocks, function(block) length(unclass(block[[1L]]))))

# Lists of columns with the same names, one below the other. Some may be NULL.
.stacked_blocks <- function(blocks) {
  .by_form(.first_given(blocks), function(first) {
    if (is.null(first)) .left_to_r("there is nothing to bind")
    labels <- .static(.shared_if_usual(names(first)))
    lapply(.named(seq_along(labels), labels), function(j) {
      model <- first[[.static(j)]]
      .joined_vectors(lapply(blocks, .by_form, function(block) {
        if (is.null(block)) return(.take_rows(model, integer()))
        if (!identical(names(block), labels)) .lacks("binding parts whose columns differ")
        block[[j]]
      }))
    })
  })
}

entry(`data.table::rbindlist`,
  probe(picks, f(lapply(x, function(k) list(a = k, b = 1:2)), idcol = "i"), f(list(frame, frame[x, ])))
)
`data.table::rbindlist` <- function(l, use.names = TRUE, fill = FALSE, idcol = NULL) {
  if (length(l) == 0L) .left_to_r("there is nothing to bind")
  blocks <- lapply(unname(l), function(part) {
    if (!is.null(part) && (!is.list(part) || is.null(names(part)))) .lacks("binding what is no list with names")
    if (!is.null(part)) .table_block(.frame_columns(part))
  })
  columns <- .stacked_blocks(blocks)
  if (!is.null(idcol) && !isFALSE(idcol)) {
    sources <- rep(if (is.null(names(l))) seq_along(l) else names(l), .block_heights(blocks))
    columns <- c(.named(list(sources), if (isTRUE(idcol)) ".id" else .static(idcol)), columns)
  }
  .data_table_of(columns)
}

entry(dim.data.table, method, probe(picks, dim(data.table::data.table(x))))
dim.data.table <- function(x) dim.data.frame(x)

entry(as.data.frame.data.table, method, probe(picks, as.data.frame(data.table::data.table(x))))
as.data.frame.data.table <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
  .frame_of(.table_columns(x), .numbered_rows(nrow(x)))
}

entry(as.list.data.table, method, probe(picks, as.list(data.table::data.table(x))))
as.list.data.table <- function(x, ...) .table_columns(x)

entry(as.matrix.data.table, method, probe(picks, as.matrix(data.table::data.table(x, b = 1))))
as.matrix.data.table <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to as.matrix()")
  .frame_matrix(x)
}

entry(head.data.table, method, probe(picks, head(data.table::data.table(x), 2L)))
head.data.table <- function(x, n = 6L, ...) .table_rows(x, head(seq_len(nrow(x)), n))

entry(tail.data.table, method, probe(picks, tail(data.table::data.table(x), 2L)))
tail.data.table <- function(x, n = 6L, ...) .table_rows(x, tail(seq_len(nrow(x)), n))

entry(unique.data.table, method, probe(picks, unique(data.table::data.table(a = x > 2L, x), by = "a")))
unique.data.table <- function(x, ..., by = seq_along(x)) {
  if (...length() > 0L) .lacks("arguments of unique() besides `by`")
  .table_rows(x, .distinct_rows(.table_columns(x)[.static(by)]))
}

entry(merge.data.table, method,
  probe(picks, merge(data.table::data.table(v = 0, u = c(x, NA)), data.table::as.data.table(frame), "u", all.x = TRUE))
)
merge.data.table <- function(x, y, by = NULL, ..., all.x = FALSE) {
  if (...length() > 0L || is.null(by) || !is.data.frame(y)) .lacks("merge() of a data.table, but for `by` and `all.x`")
  left <- .table_columns(x)
  right <- .table_columns(y)
  keys <- .join_keys(by)$y
  if (!all(keys %in% names(left), keys %in% names(right))) stop("a key is absent")
  for (key in keys) if (!.takes_type_of(left[[key]], right[[key]])) .lacks("keys that differ in type")
  pairs <- .joined_rows(.common_codes(left[keys], right[keys]), all.x)
  if (length(pairs$left) > nrow(x) + nrow(y)) .left_to_r("a join has many rows")
  sorted <- .table_order(.columns_at(left[keys], pairs$left))
  others <- lapply(list(left, right), function(columns) .static(setdiff(names(columns), keys)))
  columns <- c(
    .columns_at(left[c(keys, others[[1L]])], pairs$left[sorted]), .columns_at(right[others[[2L]]], pairs$right[sorted])
  )
  .data_table_of(.named(columns, .merged_names(keys, others[[1L]], others[[2L]], c(".x", ".y"), FALSE)), keys)
}

entry(dimnames.data.table, method, probe(picks, dimnames(data.table::data.table(x))))
dimnames.data.table <- function(x) list(NULL, names(x))

entry(na.omit.data.table, method, probe(picks, na.omit(data.table::data.table(x, b = c(1, NA, 2)))))
na.omit.data.table <- function(object, ...) {
  if (...length() > 0L) .lacks("`cols` or `invert`")
  .table_rows(object, which(complete.cases(.table_columns(object))))
}

entry(subset.data.table, method, probe(picks, subset(data.table::data.table(x), x > 1L)))
subset.data.table <- function(x, subset, ...) {
  if (...length() > 0L) .lacks("`select` for a data.table")
  is_kept <- .within(x, subset)
  .table_rows(x, which(.rows_in_subset(is_kept, nrow(x))))
}

entry(split.data.table, method, probe(picks, split(data.table::data.table(x), c(1L, 2L, 1L))))
split.data.table <- function(x, f, drop = FALSE, ...) {
  if (...length() > 0L) .lacks("`by` and its kin in split()")
  .split_by(nrow(x), f, drop, function(rows) .table_rows(x, rows))
}

entry(`data.table::uniqueN`, probe(gappy, f(x), f(x, na.rm = TRUE)))
`data.table::uniqueN` <- function(x, by, na.rm = FALSE) {
  if (!missing(by)) .lacks("`by`")
  .check_key(x)
  .combined_codes(list(if (na.rm) x[!is.na(x)] else x))$count
}

entry(`data.table::fifelse`, probe(numbers, f(c(NA, x > 2), c(1, x), 0L), f(x > 2, "a", "b")))
`data.table::fifelse` <- function(test, yes, no, na = NA) {
  .check_condition(test)
  if (!missing(na) || !is.null(attributes(test))) .lacks("`na`, or a `test` with names")
  .check_no_further_attributes(yes)
  if (.are_plain_numbers(yes, no) && !is.logical(yes) && !is.logical(no)) {
    yes <- c(yes, .bare(no)[0L])
    no <- c(no, .bare(yes)[0L])
  }
  if (!.takes_type_of(yes, no)) .left_to_r("the values differ in type")
  .chosen_values(list(yes, no), 2L - test, length(test))
}

entry(`data.table::between`, probe(gappy, f(x, 0.5, 2), f(x, 0.5, 2, FALSE)))
`data.table::between` <- function(x, lower, upper, incbounds = TRUE) {
  for (part in list(x, lower, upper)) if (!is.numeric(part) || is.object(part)) .lacks("between() of no numbers")
  if (length(lower) != 1L || length(upper) != 1L || anyNA(c(lower, upper))) .lacks("bounds that are no single numbers")
  .bare(if (incbounds) x >= lower & x <= upper else x > lower & x < upper)
}

entry(`data.table::%between%`, probe(gappy, f(x, c(0.5, 2))))
`data.table::%between%` <- function(x, y) {
  if (length(y) != 2L) stop("there are not two bounds")
  data.table::between(x, y[[1L]], y[[2L]])
}

entry(`data.table::shift`, probe(numbers, f(x), f(x, 2L, 0, "lead"), f(x, -1)))
`data.table::shift` <- function(x, n = 1L, fill = NA, type = c("lag", "lead"), give.names = FALSE) {
  .check_tidy_vector(x)
  if (length(n) != 1L || !is.null(attributes(fill))) .lacks("several shifts, or a `fill` with attributes")
  places <- seq_along(x) - as.integer(if (match.arg(type) == "lag") n else -n)
  .shifted_values(x, places, .fitted_to_column(fill, x))
}
