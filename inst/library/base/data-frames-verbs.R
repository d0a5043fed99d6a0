# Working on whole data frames: picking rows, adding columns, operators and summaries.

head.data.frame <- function(x, n = 6L, ...) .frame_cells(x, head(seq_len(.frame_height(x)), n), drop = FALSE)
tail.data.frame <- function(x, n = 6L, ...) .frame_cells(x, tail(seq_len(.frame_height(x)), n), drop = FALSE)

entry(split.data.frame, method, probe(picks, split(frame[x, ], c(1L, 2L, 1L))))
split.data.frame <- function(x, f, drop = FALSE) {
  if (inherits(f, "formula")) f <- .formula_frame(f, x)
  .split_by(.frame_height(x), f, drop, function(rows) .frame_cells(x, rows, drop = FALSE))
}

entry(subset, example(subset(d, x > 3), subset(x, y > 3)), probe(gappy, subset(x, x > 0)))
subset <- function(x, subset, ...) {
  if (!is.logical(subset)) stop("'subset' must be logical")
  if (...length() > 0L || length(dim(x)) > 2L) .lacks("this subset of an array")
  is_kept <- subset & !is.na(subset)
  if (is.matrix(x) && !.hides_dim(x)) x[is_kept, , drop = FALSE] else x[is_kept]
}

entry(subset.data.frame, method, probe(picks, subset(frame[x, ], v > 2, u)))
subset.data.frame <- function(x, subset, select, drop = FALSE, ...) {
  if (!inherits(x, "tbl_df")) .check_frame_of_base(x)
  if (...length() > 0L && .static(.subset_warns_of_extras())) .lacks("extra arguments to subset()")
  places <- as.list(.named(seq_along(x), names(x)))
  columns <- if (missing(select)) seq_along(x) else .within(places, select)
  if (missing(subset)) return(.frame_cells(x, seq_len(.frame_height(x)), columns, drop))
  keep <- .within(x, subset)
  if (!is.logical(keep)) stop("'subset' must be logical")
  .frame_cells(x, keep & !is.na(keep), columns, drop)
}

entry(transform, example(transform(d, z = x)), probe(picks, transform(frame[x, ], w = u)))
transform <- function(`_data`, ...) .unsupported("transform() takes a data frame")

entry(transform.data.frame, method, probe(picks, transform(frame[x, ], `a b` = u)))
transform.data.frame <- function(`_data`, ...) {
  if (inherits(`_data`, "data.table")) .lacks("transform() of a data.table")
  values <- .each_within(`_data`, ...)
  if (length(names(values)) != length(values) || any(names(values) == "")) .lacks("a column without a name")
  added <- values[.static(!names(values) %in% names(`_data`))]
  result <- if (length(added) > 0L) .frame_like(.plain_columns(`_data`), `_data`) else `_data`
  for (name in names(values)) {
    result[[name]] <- if (.static(name %in% names(added))) .as_new_column(values[[name]]) else values[[name]]
  }
  if (.has_row_names(added)) attr(result, "row.names") <- .inherited_row_names(c(list(`_data`), added), nrow(result))
  if (...length() > 0L && .static(.transform_mends_names())) names(result) <- make.names(names(result), unique = TRUE)
  result
}

entry(within, example(within(d, z <- x)), probe(picks, within(frame[x, ], w <- u)))
within <- function(data, expr, ...) .unsupported("within() takes a data frame")

entry(within.data.frame, method,
  probe(picks,
    within(frame[x, ], {
      a <- b <- c(k = 1)
      u <- NULL
      v[1L] <- 0
      w <- setNames(x, words)
    })
  )
)
within.data.frame <- function(data, expr, ...) {
  .check_plain_frame(data)
  made <- .static(.made_within(substitute(expr), .shared_if_usual(names(data))))
  if (anyNA(made)) .lacks("a variable that within() makes in a branch or a loop")
  scope <- list2env(.frame_columns(data), parent = parent.frame())
  eval(substitute(expr), scope)
  for (name in made) data[[name]] <- if (exists(name, envir = scope, inherits = FALSE)) get(name, envir = scope)
  data
}

entry(is.na.data.frame, method, probe(picks, is.na(frame[x, ])))
is.na.data.frame <- function(x) {
  for (column in .frame_columns(x)) if (!is.null(.held_names(column))) .lacks("is.na() of columns that have names")
  as.matrix.data.frame(.frame_like(lapply(.frame_columns(x), is.na), x))
}

entry(Ops.data.frame, method, probe(picks, frame[x, ] * 2))
Ops.data.frame <- function(e1, e2) {
  if (missing(e2)) .lacks("a unary operator on a data frame")
  model <- if (is.data.frame(e1)) e1 else e2
  .check_plain_frame(model)
  if (length(model) == 0L) .left_to_r("a frame has no columns")
  side <- function(e, j) {
    if (!is.data.frame(e)) {
      if (is.matrix(e) && !is.object(e) && !is.list(e) && all(dim(e) == dim(model))) return(.bare(e[, j]))
      is_odd <- is.list(e) || is.object(e) || if (is.array(e)) length(e) == 1L else !is.null(attributes(unname(e)))
      if (is_odd || length(e) != 1L && length(e) != nrow(model)) {
        .lacks("this operand of a data frame; take as.matrix() of the frame first")
      }
      return(if (is.array(e)) .bare(e) else unname(e))
    }
    if (any(dim(e) != dim(model))) stop("only defined for equally-sized data frames")
    if (!is.null(dim(e[[j]]))) .lacks("an operator on a data frame with a matrix as a column")
    unname(e[[j]])
  }
  operator <- .Generic
  columns <- lapply(.named(seq_along(model), names(model)), function(j) {
    do.call(operator, list(side(e1, if (.is_shared(length(model))) .static(j) else j), side(e2, j)))
  })
  result <- .frame_like(columns, model)
  if (.is_comparison(operator) || operator %in% c("&", "|")) as.matrix.data.frame(result) else result
}

entry(Math.data.frame, method, probe(picks, sqrt(frame[x, ])))
Math.data.frame <- function(x, ...) {
  .check_plain_frame(x)
  for (column in .frame_columns(x)) if (!.is_number(column)) stop("non-numeric variable in data frame")
  for (part in list(...)) if (length(part) != 1L || is.array(part)) .lacks("more than one number beside a data frame")
  .frame_with(x, lapply(.frame_columns(x), .Generic, ...), .held_row_names(x))
}

entry(Summary.data.frame, method, probe(picks, max(frame[x, ])))
Summary.data.frame <- function(x, ..., na.rm = FALSE) {
  for (part in list(...)) if (!.is_number(part) || is.object(part)) .lacks("what is no number beside a data frame")
  do.call(.Generic, list(.frame_matrix(x), ..., na.rm = na.rm))
}
