# Changing a data.table by reference.
#
# A device has values and no references. A change gives the variable a new table, and marks the old one as out of date.
# Any other variable that holds the old one is then refused when it is read.

# `code` is how the `old` table was written.
.changed_table <- function(old, columns, code, scope, key = .lost_key(old)) {
  if (.is_shared(.held_attribute(old, ".internal.selfref"))) {
    .unsupported("a data.table that others may hold is changed by reference; change a copy() of it")
  }
  if (!.is_shared(code)) .lacks("changing by reference a data.table that a branch or a long loop has made")
  table <- .data_table_of(columns, key)
  .now(.held_attribute(old, ".internal.selfref"))
  variable <- .static(.table_variable(code))
  if (variable != "") assign(variable, table, envir = scope)
  table
}

# The value in the type of the column, where nothing is lost.
.fitted_to_column <- function(value, column) {
  if (.takes_type_of(value, column)) return(value)
  fits <- is.logical(value) && all(is.na(value)) || .are_plain_numbers(value, column) &&
    (is.double(column) || is.integer(column) && all(value == trunc(value) & abs(value) < 2^31, na.rm = TRUE))
  if (!fits) .left_to_r("a value does not fit its column")
  .shaped_like(as.vector(value, typeof(column)), unname(column))
}

# The columns, with `value` in the `rows` of one, or in its place.
.with_values <- function(columns, name, rows, value, height) {
  is_new <- !name %in% names(columns)
  if (is.null(value)) {
    if (!is.null(rows) || is_new) .left_to_r("a column cannot be removed")
    return(columns[.static(setdiff(names(columns), name))])
  }
  if (is.list(value) || !is.null(dim(value))) .lacks("a list or an array as a column")
  count <- if (is.null(rows)) height else length(rows)
  if (length(value) != 1L && length(value) != count || height == 0L) .left_to_r("a value does not fit its rows")
  if (is.null(rows) && (is_new || .usually(length(value) == height))) {
    columns[[name]] <- .tidy_recycled(unname(value), height)
    return(columns)
  }
  if (anyNA(rows)) .left_to_r("a row to assign to is absent")
  column <- if (is_new) .take_rows(unname(value), rep_len(NA_integer_, height)) else columns[[name]]
  cells <- .bare(column)
  cells[if (is.null(rows)) seq_len(height) else rows] <- .bare(.fitted_to_column(value, column))
  columns[[name]] <- .shaped_like(cells, column)
  columns
}

# The columns after the `:=` of `query`.
.assigned_columns <- function(query, columns, rows, keys, subset, scope) {
  height <- length(unclass(columns[[1L]]))
  targets <- .static(if (is.character(query$targets)) query$targets else eval(query$targets, scope))
  if (!is.character(targets) || any(targets == "")) .lacks("columns to assign that have no names")
  share <- function(value, k) {
    if (!is.list(value)) return(value)
    if (length(value) != length(targets) || !is.null(oldClass(value))) .lacks("a list that does not fit its columns")
    value[[k]]
  }
  if (is.null(keys)) {
    value <- .table_value(query$code, columns, rows, subset, list(), scope)
    for (k in seq_along(targets)) columns <- .with_values(columns, targets[[.static(k)]], rows, share(value, k), height)
    return(columns)
  }
  grouped <- .values_by_group(query, columns, rows, keys, FALSE, subset, scope)
  places <- if (is.null(rows)) order(grouped$codes) else rows[order(grouped$codes)]
  for (k in seq_along(targets)) {
    parts <- lapply(seq_along(grouped$values), function(g) {
      .tidy_recycled(unname(share(grouped$values[[g]], .static(k))), length(grouped$members(g)))
    })
    value <- .joined_vectors(parts)
    .check_same_types(parts, value)
    columns <- .with_values(columns, targets[[.static(k)]], places, value, height)
  }
  columns
}

entry(`$<-.data.table`, method, probe(picks, `$<-`(data.table::data.table(x), "w", value = c(a = 1))))
`$<-.data.table` <- function(x, name, value) {
  .data_table_of(.with_values(.table_columns(x), name, NULL, value, nrow(x)), .lost_key(x))
}

# The order of the rows by `keys`, with strings by their bytes and missing values first.
.table_order <- function(keys, descending = FALSE) {
  for (key in keys) if (is.double(key) && any(is.nan(.bare(key)))) .left_to_r("a key is NaN")
  do.call(order, c(lapply(.bare(keys), .sort_key, "radix"), list(decreasing = descending, na.last = FALSE)))
}

.sorted_table <- function(x, call, code, scope, is_key) {
  wanted <- .sort_query(call)
  labels <- .static(wanted$labels)
  if (!inherits(x, "data.table") || length(labels) == 0L || !is.null(names(labels)) || !all(labels %in% names(x))) {
    .lacks("sorting by reference, except a data.table by the names of its columns")
  }
  columns <- .table_columns(x)
  sorted <- .columns_at(columns, .table_order(columns[labels], .static(wanted$descending)))
  .changed_table(x, sorted, code, scope, if (is_key) labels else .lost_key(x))
}

entry(`data.table::setorder`, probe(picks, f(data.table::as.data.table(frame[c(x, 5L), ]), -u, v)))
`data.table::setorder` <- function(x, ...) .sorted_table(x, substitute(list(...)), substitute(x), parent.frame(), FALSE)

entry(`data.table::setkey`, probe(picks, f(data.table::as.data.table(frame[c(x, 5L), ]), u, v)))
`data.table::setkey` <- function(x, ...) .sorted_table(x, substitute(list(...)), substitute(x), parent.frame(), TRUE)
