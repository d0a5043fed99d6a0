# Binding columns and rows. Rows are bound as the columns of the transpose.

# The height of the result: that of the matrices, or else the greatest length.
.bound_height <- function(parts, models) {
  for (model in models) if (is.matrix(model)) return(nrow(model))
  max(unlist(lapply(parts, length)))
}

.bound_row_names <- function(parts, models, height) {
  for (k in seq_along(models)) {
    if (is.matrix(models[[k]]) && !is.null(rownames(models[[k]]))) return(rownames(models[[k]]))
    if (!is.matrix(models[[k]]) && !is.null(names(models[[k]]))) {
      if (.usually(length(models[[k]]) == height)) return(names(models[[k]]))
      if (length(models) != length(parts)) .lacks("binding many named vectors of unequal lengths")
    }
  }
  NULL
}

# `models` holds one of each kind of part: all of them, or the first where their number is known only at run time.
.bind <- function(parts, labels, models) {
  if (!.any_given(models)) return(NULL)
  for (model in models) if (is.list(model)) .lacks("binding lists or data frames to vectors or matrices")
  for (model in models) if (!is.null(model) && !is.atomic(model)) .lacks("binding what is no vector")
  height <- .bound_height(parts, models)
  flat <- !.usually(height > 0L)
  width <- function(part) {
    if (is.matrix(part)) ncol(part) else if (flat || .usually(length(part) > 0L)) 1L else 0L
  }
  values <- lapply(parts, function(part) {
    size <- length(part)
    if (is.matrix(part)) {
      if (nrow(part) != height) stop("number of rows of matrices must match")
      .bare(part)
    } else if (!is.null(part)) {
      if (size > 0L && (size > height || height %% size != 0L)) warning("a misfit of ", size, height)
      .recycled_to(part, height * width(part))
    }
  })
  result <- .with_dim(unlist(values, use.names = FALSE), c(height, sum(unlist(lapply(parts, width)))))
  labelled <- !is.null(labels) && length(models) != length(parts) && !is.matrix(models[[1L]])
  for (k in seq_along(models)) {
    model <- models[[k]]
    if (is.matrix(model)) {
      labelled <- labelled || !is.null(colnames(model))
    } else {
      labelled <- labelled || (!is.null(labels) && labels[k] != "" && width(model) > 0L)
    }
  }
  column_names <- if (labelled) {
    unlist(lapply(seq_along(parts), function(k) {
      part <- parts[[k]]
      if (is.matrix(part) && !is.null(colnames(part))) return(colnames(part))
      .recycled_to(if (is.matrix(part) || is.null(labels)) "" else labels[k], width(part))
    }))
  }
  if (flat && is.null(column_names) && !any(unlist(lapply(models, is.matrix)))) .lacks("binding only empty vectors")
  if (flat && any(lengths(parts) > 0L)) .left_to_r("a vector is bound to a matrix with no rows")
  if (flat) return(.with_dim(result, dim(result), list(NULL, column_names)))
  .with_dimnames(result, .bound_row_names(parts, models, height), column_names)
}

.bind_labels <- function(level, ...) {
  if (level == 1) .labels(...) else if (level == 0) names(list(...)) else .lacks("`deparse.level = 2`")
}

.turned <- function(part) if (is.matrix(part)) t(part) else part

entry(cbind, pure, internal_generic, takes_any_class, reads_symbols, deparses_beside_frames,
  example(cbind(x, y), cbind(d, y)),
  probe(wholes, cbind(x, a = 1.5), cbind(x, NULL), cbind(matrix(x, 2L, 3L)[, 1:2], 1:2))
)
cbind <- function(..., deparse.level = 1) {
  for (part in list(...)) {
    if (inherits(part, "ts")) .unsupported("cbind() of a time series; take its values with as.vector()")
    if (is.data.frame(part) && length(part) == 0L) .unsupported("cbind() of a data frame with no columns")
  }
  for (part in list(...)) {
    if (inherits(part, "grouped_df")) .lacks("cbind() of a grouped frame")
    if (inherits(part, "data.table")) return(data.table::data.table(...))
    if (is.data.frame(part)) return(cbind.data.frame(...))
  }
  parts <- unname(list(...))
  .bind(parts, .bind_labels(.static(deparse.level), ...), parts)
}

entry(rbind, pure, internal_generic, takes_any_class, reads_symbols,
  example(rbind(x, y), rbind(d, d)),
  probe(wholes, rbind(x, a = 1.5), rbind(x, NULL), rbind(matrix(x, 2L, 3L)[, 1:2], 1:2))
)
rbind <- function(..., deparse.level = 1) {
  for (part in list(...)) if (is.data.frame(part)) return(rbind.data.frame(...))
  parts <- lapply(unname(list(...)), .turned)
  .turned(.bind(parts, .bind_labels(.static(deparse.level), ...), parts))
}

# Whether `model` has the extents and the kinds of labels that `part` would give the result.
.can_stand_for <- function(model, part, is_tagged) {
  names_rows <- function(x) !is.null(if (is.matrix(x)) .axis_labels(x, 1L) else .held_names(x))
  names_columns <- function(x) if (is.matrix(x)) !is.null(.axis_labels(x, 2L)) else is_tagged
  is.null(part) || !is.list(part) && is.matrix(part) <= is.matrix(model) &&
    names_rows(part) <= names_rows(model) && names_columns(part) <= names_columns(model)
}

.bind_columns <- function(parts) {
  if (!.usually(length(parts) > 0L)) return(NULL)
  first <- .first_given(parts)
  for (part in parts) {
    if (!.can_stand_for(first, part, !is.null(names(parts)))) .lacks("binding many parts that are unlike the first")
  }
  .bind(unname(parts), names(parts), list(first))
}

.bind_rows <- function(parts) {
  if (!.usually(length(parts) > 0L)) return(NULL)
  first <- .first_given(parts)
  if (!.usually(!is.null(first))) return(NULL)
  .by_form(first, function(first) {
    if (is.null(first)) .left_to_r("all parts are NULL")
    if (is.data.frame(first)) .stacked_frames(parts, first) else .turned(.bind_columns(lapply(parts, .turned)))
  })
}

.first_given <- function(parts) {
  parts[[if (.usually(!is.null(parts[[1L]]))) 1L else which.min(.flattened(lapply(parts, is.null)))]]
}
