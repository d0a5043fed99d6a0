# Tibbles. Until their package is loaded, R indexes them as any data frame.

class_entry(c(tbl_df, tbl), pure_methods, of_package)

.has_tibble_methods <- function(x) inherits(x, "tbl_df") && .static(.is_loaded("tibble", .this_call()))

# R has the words for any other index, which is an error, or a warning and NULL.
.tibble_places <- function(index, n, labels) {
  if (!is.null(attributes(unname(index))) || is.null(index)) .lacks("this index into a tibble")
  if (is.character(index)) {
    places <- .places_of_names(index, labels)
    if (anyNA(places)) .left_to_r("a tibble has no such name")
    return(places)
  }
  fits <- if (is.logical(index)) {
    !anyNA(index) && (length(index) == n || length(index) == 1L)
  } else {
    isTRUE(all(index == trunc(index) & abs(index) <= n)) && (all(index >= 0) || all(index <= 0))
  }
  if (!fits) .left_to_r("an index does not fit a tibble")
  seq_len(n)[.bare(index)]
}

.tibble_column_rows <- function(column, rows) {
  .check_no_further_attributes(column)
  .take_rows(column, rows)
}

.tibble_rows <- function(x, rows) {
  .frame_with(x, lapply(.frame_columns(x), .tibble_column_rows, rows), .numbered_rows(length(rows)))
}

`[.tbl_df` <- function(x, ..., drop = NULL) {
  if (!.has_tibble_methods(x)) return(.frame_part(x, ..., drop = drop))
  select <- function(j) {
    if (missing(j)) return(x)
    places <- .tibble_places(j, length(x), names(x))
    .frame_with(x, .frame_select(x, if (.is_shared(j)) j else places), .numbered_rows(nrow(x)))
  }
  # Versions of tibble differ on whether row names last when no rows are picked.
  check_numbered <- function() if (!.is_numbered(.held_row_names(x))) .lacks("whole columns of a tibble with row names")
  cells <- function(i, j) {
    if (missing(i)) check_numbered()
    part <- select(j)
    if (!missing(i)) part <- .tibble_rows(part, .tibble_places(i, nrow(x), NULL))
    if (isTRUE(drop) && length(part) == 1L) .frame_columns(part)[[1L]] else part
  }
  if (...length() == 2L) return(cells(...))
  if (!is.null(drop)) .lacks("`drop` with one index into a tibble")
  check_numbered()
  select(...)
}

`[[.tbl_df` <- function(x, i, j) {
  if (!.has_tibble_methods(x)) return(`[[.data.frame`(x, i, j))
  if (!missing(j)) return(.one_cell(.frame_columns(x[.one_place(i), .one_place(j)])[[1L]]))
  .frame_columns(x)[[.one_place(i)]]
}

.one_cell <- function(value) if (is.null(.held_names(value))) value else .lacks("a cell of a column that has names")

.one_place <- function(index) {
  is_one <- length(index) == 1L && is.null(oldClass(index)) && !is.logical(index) && !is.na(index)
  if (!is_one || (is.numeric(index) && (index < 1 || index != trunc(index)))) .left_to_r("an index is not one place")
  index
}

`$.tbl_df` <- function(x, name) {
  if (.has_tibble_methods(x) && !.static(name %in% names(x))) .left_to_r("a tibble has no such column")
  `$.data.frame`(x, name)
}

`[[<-.tbl_df` <- function(x, i, value) {
  if (!is.null(value) && (!is.null(attributes(value)) && !is.factor(value) || !length(value) %in% c(1L, nrow(x)))) {
    .lacks("this column for a tibble")
  }
  .with_column(x, .one_place(i), value)
}

as.data.frame.tbl_df <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
  has_names <- FALSE
  for (column in .frame_columns(x)) has_names <- has_names || !is.object(column) && !is.null(.held_names(column))
  if (has_names && .has_tibble_methods(x) && .static(.tibbles_lose_inner_names(.this_call()))) {
    columns <- lapply(.frame_columns(x), function(column) if (is.object(column)) column else `names<-`(column, NULL))
    x <- .frame_with(x, columns, .held_row_names(x))
  }
  .with_class(x, "data.frame")
}

`$<-.tbl_df` <- function(x, name, value) `[[<-.tbl_df`(x, name, value)
