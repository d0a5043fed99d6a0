# Making tibbles.

.as_tibble_class <- function(x) {
  if (!.is_numbered(.held_row_names(x))) attr(x, "row.names") <- .numbered_rows(.frame_height(x))
  .with_class(x, c("tbl_df", "tbl", "data.frame"))
}

.tibble_of <- function(columns, height) .as_tibble_class(.frame_of(columns, .numbered_rows(height)))

# A value for each of `height` rows, or a single one for all.
.tidy_recycled <- function(value, height) {
  if (is.null(value) || is.data.frame(value) || !is.list(value) && !is.atomic(value) || length(dim(value)) == 1L) {
    .lacks("NULL, a table or a data frame as a column")
  }
  if (is.list(value) && !is.null(oldClass(value))) .left_to_r("a column is no vector")
  size <- NROW(unclass(value))
  if (.is_shared(size) && .static(size == 1L)) return(.tibble_column_rows(value, rep_len(1L, height)))
  if (.usually(size == height)) return(value)
  if (size != 1L) stop("a column has another size")
  .tibble_column_rows(value, rep_len(1L, height))
}

.recycled_tibble <- function(columns) {
  labels <- names(columns)
  if (length(columns) == 0L || is.null(labels) || any(labels == "") || anyDuplicated(labels) > 0L) {
    .lacks("a tibble with no columns, or with names that are empty or repeated")
  }
  height <- .joint_length(lapply(columns, function(column) seq_len(NROW(unclass(column)))))
  .tibble_of(lapply(columns, .tidy_recycled, height), height)
}

entry(`tibble::tibble`,
  probe(numbers, f(a = x, b = a * 2, 3, c = c(k = 1)), f(n = 2L, k = seq_len(n), m = sum(n) + x[[1L]]))
)
`tibble::tibble` <- function(..., .rows = NULL, .name_repair) {
  if (!is.null(.rows) || !missing(.name_repair)) .lacks("`.rows` or `.name_repair`")
  .check_arguments(substitute(list(...)), sys.call(), NULL)
  scope <- parent.frame()
  columns <- list()
  for (term in .terms_of(substitute(list(...)))) {
    value <- eval(term$code, columns[.static(.columns_read(term$code, names(columns)))], scope)
    if (is.null(value)) next
    is_spread <- is.data.frame(value) && !.static(term$is_named)
    if (is_spread) .check_no_attributes(value)
    fresh <- if (is_spread) .tidy_columns(value) else .named(list(value), .static(term$label))
    columns <- .frame_columns(.recycled_tibble(c(columns, fresh)))
  }
  .recycled_tibble(columns)
}

entry(`tibble::as_tibble`, probe(picks, f(frame[x, ]), f(list(a = 1, b = x)), f(cbind(a = x, b = 1))))
`tibble::as_tibble` <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to as_tibble()")
  if (is.data.frame(x)) return(.as_tibble_class(.with_tidy_columns(x, .tidy_columns(x), character())))
  if (!is.null(oldClass(x)) || !is.list(x) && (!is.matrix(x) || is.null(colnames(x)) || any(colnames(x) == ""))) {
    .lacks("as_tibble() of anything but a data frame, a list or a matrix with names for its columns")
  }
  .recycled_tibble(if (is.matrix(x)) .matrix_columns(x) else .one_by_one(x))
}

entry(`tibble::deframe`, probe(picks, f(data.frame(k = sizes[1:3], x))))
`tibble::deframe` <- function(x) {
  if (!is.data.frame(x) || length(x) != 2L) .lacks("deframe() of anything but two columns")
  .with_names(x[[2L]], as.character(x[[1L]]))
}
