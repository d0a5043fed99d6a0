# Making data frames, and binding them together.

# The arguments of data.frame() as named columns.
.spread_columns <- function(parts, labels, codes) {
  columns <- list()
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (.is_bytes(part)) part <- .as_late_text(part)
    tag <- if (is.null(names(parts))) "" else names(parts)[k]
    if (!.is_late_text(part) && is.language(part)) .lacks("code as a column")
    own <- if (!.is_late_text(part)) .own_columns(part)
    if (is.null(own)) {
      label <- if (labels[k] != "" || inherits(part, "AsIs")) labels[k] else .text_of(codes[k])
      own <- .named(list(if (.is_late_text(part)) part else .as_new_column(part)), label)
    } else if (tag != "" && length(own) > 1L) {
      names(own) <- paste(tag, .decided(names(own)), sep = ".")
    }
    columns <- c(columns, own)
  }
  .named(columns, .decided(.shared_if_usual(names(columns))))
}

.syntactic_names <- function(labels) {
  if (.is_shared(labels)) return(make.names(labels, unique = TRUE))
  mended <- .via_pool(labels, function(label) make.names(label))
  if (anyDuplicated(mended) > 0L) .lacks("repeated names that differ by item") else mended
}

# The named columns of a value that has several, or one with a name of its own. It is NULL for any other.
.own_columns <- function(part) {
  if (identical(oldClass(part), "table")) part <- as.data.frame(part)
  if (is.data.frame(part)) {
    return(if (length(part) == 0L) .lacks("a data frame with no columns as a column") else .plain_columns(part))
  }
  if (inherits(part, "deSolve")) part <- .solution_matrix(part)
  if (is.object(part)) return(NULL)
  if (is.list(part)) {
    if (is.null(names(part)) || !is.null(dim(part))) .lacks("a list with no names in a data frame; name its elements")
    for (column in part) if (is.list(column) || is.array(column)) .lacks("a list or a matrix within a list in a frame")
    return(lapply(.named(seq_along(names(part)), names(part)), function(j) part[[.static(j)]]))
  }
  if (!is.matrix(part) || is.null(colnames(part)) && !.usually(ncol(part) != 1L)) return(NULL)
  columns <- .columns_of_matrix(part)
  if (is.null(colnames(part))) .with_names(columns, as.character(seq_along(columns))) else columns
}

.columns_of_matrix <- function(x) {
  if (ncol(x) == 0L) .lacks("a data frame of a matrix with no columns")
  given <- if (!is.null(colnames(x))) .shared_if_usual(colnames(x))
  if (!.is_shared(given) || !.is_shared(ncol(x))) return(.own_columns_of_matrix(x, given))
  labels <- .filled_labels(given, "V", ncol(x))
  lapply(.named(seq_along(labels), labels), function(j) .bare(x[, .static(j)]))
}

# The same, where their number or their labels differ by item.
.own_columns_of_matrix <- function(x, labels) {
  if (is.null(labels)) labels <- paste0("V", seq_len(ncol(x)))
  if (anyNA(labels) || any(labels == "")) .lacks("empty names that differ by item")
  .named(lapply(seq_len(ncol(x)), function(j) .bare(x[, j])), labels)
}

# What data.frame() makes of a value that gives one column, such as one of tapply() or of scale().
.as_new_column <- function(value) {
  if (is.list(value) && !inherits(value, "AsIs")) .lacks("this list as a column; add it afterwards, with `$<-`")
  if (is.object(value) && !inherits(value, c("factor", "Date", "POSIXct", "difftime", "AsIs"))) {
    if (!inherits(value, c("ts", "logLik"))) .lacks("an object of this class as a column")
    if (inherits(value, "logLik")) return(as.vector(value))
  }
  if (inherits(value, "AsIs") && !is.list(value) && !is.null(names(value))) .lacks("a named vector in I() as a column")
  if (is.null(dim(value))) return(value)
  is_single <- length(dim(value)) == 1L || is.matrix(value) && ncol(value) == 1L && is.null(colnames(value))
  if (is_single && !is.object(value)) .bare(value) else .lacks("such a matrix as a column")
}

entry(data.frame, pure, takes_text, reads_symbols, deparses,
  example(data.frame(x = x, y = y)),
  probe(picks, data.frame(a = x, b = 1.5))
)
data.frame <- function(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, fix.empty.names = TRUE,
                       stringsAsFactors = FALSE) {
  given <- list(...)
  if (stringsAsFactors) for (part in given) .check_no_strings_in_frame(part)
  spread <- .spread_columns(given, .labels(...), .code_of(...))
  columns <- lapply(spread, function(column) if (.is_late_text(column)) character(length(column)) else column)
  labels <- names(columns)
  if (length(columns) == 0L || any(labels == "")) .lacks("a column without a name")
  if (check.rows || !fix.empty.names) .lacks("`check.rows` or `fix.empty.names`")
  for (column in columns) if (is.null(column) || is.array(column) && !is.matrix(column)) .lacks("such a column")
  height <- max(unlist(lapply(columns, function(column) NROW(unclass(column)))))
  built <- lapply(columns, function(column) {
    is_recycled <- is.factor(column) || inherits(column, c("AsIs", "Date")) || is.null(attributes(unname(column)))
    if (!is_recycled && NROW(column) != height) .left_to_r("a column with attributes is short")
    .as_column(if (is.character(column) && stringsAsFactors) factor(column) else column, height)
  })
  for (k in seq_along(spread)) {
    if (.is_late_text(spread[[k]])) built[[k]] <- .late_column(spread[[k]], height, stringsAsFactors)
  }
  names(built) <- if (check.names) .syntactic_names(labels) else labels
  if (missing(row.names)) return(.frame_of(built, .inherited_row_names(given, height)))
  if (!is.null(row.names) && (height == 1L && any(row.names %in% labels) || !is.character(row.names))) {
    .lacks("`row.names` that are not strings, or that name a column")
  }
  `rownames<-.data.frame`(.frame_of(built, .numbered_rows(height)), row.names)
}

# R leaves them as they are.
.check_no_strings_in_frame <- function(part) {
  if (!is.data.frame(part)) return(NULL)
  for (column in .frame_columns(part)) if (is.character(column)) .lacks("`stringsAsFactors` beside a frame's strings")
}

.own_row_names <- function(part) {
  if (.stands_in(part) || inherits(part, "table")) return(NULL)
  if (is.list(part) && !is.object(part)) {
    for (column in part) if (!is.null(.held_names(column))) .lacks("row names from a vector within a list")
    return(NULL)
  }
  if (!is.data.frame(part)) return(if (is.array(part)) .axis_labels(part, 1L) else .held_names(part))
  if (!.is_numbered(.held_row_names(part))) .held_row_names(part)
}

.has_row_names <- function(parts) {
  labelled <- FALSE
  for (part in parts) labelled <- labelled || !is.null(.own_row_names(part))
  labelled
}

# Those of the first part that has distinct labels of its own.
.inherited_row_names <- function(parts, height) {
  if (!.has_row_names(parts)) return(.numbered_rows(height))
  .later(function() {
    for (part in parts) {
      own <- .now(.own_row_names(part))
      if (is.null(own) || .is_numbered(own)) next
      if (anyNA(own) || is.matrix(part) && anyDuplicated(own) > 0L) .lacks("missing or repeated row names")
      if (anyDuplicated(own) > 0L) next
      if (is.character(own) && all(own == "")) next
      if (length(own) != height) .lacks("row names from a short column")
      return(own)
    }
    .numbered_rows(height)
  })
}

entry(as.data.frame,
  example(as.data.frame(m)),
  probe(picks, as.data.frame(cbind(x, b = 1)), as.data.frame(list(a = x)), as.data.frame(x))
)
as.data.frame <- function(x, ...) {
  # A vector's column is named by its code, which set-up would not see.
  is_vector <- !is.list(x) && length(dim(x)) < 2L
  if (!is_vector && .is_shared(list(x, ...))) return(.frame_made_by_r(x, ...))
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
  if (is.object(x) && !inherits(x, c("list", "matrix", "ts"))) .lacks("as.data.frame() of an object that has no method")
  if (is.list(x)) return(do.call(data.frame, x))
  if (is_vector && !is.null(x) && !is.object(x)) return(.with_names(data.frame(column = x), .text_of(.code_of(x))))
  if (!is.matrix(x)) .lacks("as.data.frame() of this value; use data.frame(), with a name for each column")
  columns <- .columns_of_matrix(x)
  if (is.null(.axis_labels(x, 1L))) return(.frame_of(columns, .numbered_rows(nrow(x))))
  .frame_of(columns, .later(function() {
    if (anyDuplicated(rownames(x)) > 0L || any(rownames(x) == "")) .lacks("repeated or empty row names")
    rownames(x)
  }))
}

entry(as.data.frame.data.frame, method, probe(picks, as.data.frame(frame[x, ])))
as.data.frame.data.frame <- function(x, ...) {
  .check_frame_of_base(x)
  if (...length() > 0L) .lacks("further arguments to as.data.frame()")
  .with_class(x, "data.frame")
}

entry(rbind.data.frame, method, probe(picks, rbind(frame, data.frame(u = x, v = 1))))
rbind.data.frame <- function(...) {
  frames <- list(...)
  if (any(c("make.row.names", "stringsAsFactors", "factor.exclude") %in% names(frames))) .lacks("options of rbind()")
  if (length(frames) > 1L && .decided(length(..1) == 0L)) frames <- frames[-1L]
  has_rows <- FALSE
  for (part in frames) has_rows <- has_rows || !is.null(part) && !is.data.frame(part)
  if (!.decided(has_rows) || !is.data.frame(frames[[1L]])) return(.stacked_frames(frames))
  if (!is.null(names(frames))) .lacks("rbind() of a data frame and a row with a tag")
  .stacked_frames(first = frames[[1L]], lapply(seq_along(frames), function(k) {
    part <- frames[[.static(k)]]
    if (is.null(part) || is.data.frame(part)) part else .row_as_frame(part, frames[[1L]])
  }))
}

# A vector gives its elements by their places, and a list by their names if it has any.
.row_as_frame <- function(row, model) {
  .check_plain_frame(model)
  if (nrow(model) == 0L) .lacks("rbind() of an empty frame and a vector; make the vector a data frame")
  if (is.object(row) || !is.null(dim(row)) || length(row) != length(model)) .lacks("rbind() of a row of another shape")
  labels <- .static(.shared_if_usual(names(if (is.list(row) && !is.null(names(row))) row else model)))
  cells <- lapply(.named(seq_along(labels), labels), function(j) row[[.static(j)]])
  for (cell in cells) if (length(cell) != 1L || !is.null(attributes(cell))) .lacks("rbind() of such a list")
  .frame_of(cells, .numbered_rows(1L))
}

# Labels that an item has picked from a list are mostly the same for all, and are then all the strings of their pool.
.shared_if_usual <- function(labels) {
  if (.is_shared(labels)) return(labels)
  usual <- .pool(labels)[-(1:2)]
  # Lengths are tested apart, since a later check of them may be made ahead of the loop that compares the labels.
  if (.usually(length(labels) == length(usual)) && .usually(identical(labels, usual))) usual else labels
}

# Names that are constants are still known to be shared after a turn of a loop.
.with_constant_names <- function(x) {
  .by_form(x, function(x) {
    if (is.object(x) || !is.null(dim(x)) || is.null(names(x)) || !.is_shared(names(x))) return(x)
    places <- seq_along(.static(names(x)))
    .with_names(if (is.list(x)) lapply(places, function(j) x[[.static(j)]]) else .bare(x)[places], .static(names(x)))
  })
}

# Frames with the same columns, one below the other. Any but the `first` may be NULL.
.stacked_frames <- function(frames, first = frames[[1L]]) {
  if (!is.data.frame(first)) .lacks("rbind() of data frames and other values")
  labels <- .static(.shared_if_usual(names(first)))
  if (anyDuplicated(labels) > 0L || length(labels) == 0L) .lacks("rbind() of frames with no or repeated names")
  column_of <- function(frame, j) {
    if (is.null(frame)) return(NULL)
    if (!is.data.frame(frame) || length(frame) != length(labels)) .lacks("rbind() of unlike data frames")
    if (.usually(identical(names(frame), labels))) return(.bare(unclass(frame))[[j]])
    if (!labels[[j]] %in% names(frame)) .lacks("rbind() of unlike data frames")
    .frame_columns(frame)[[labels[[j]]]]
  }
  columns <- lapply(.named(seq_along(labels), labels), function(j) {
    .stacked_column(column_of(first, .static(j)), lapply(unname(frames), column_of, j))
  })
  height <- length(unclass(columns[[1L]]))
  if (inherits(first, "data.table")) return(.data_table_of(columns))
  if (inherits(first, "grouped_df")) .lacks("rbind() of grouped frames")
  numbered <- is.null(names(frames)) && .is_numbered(.held_row_names(first))
  for (frame in frames) numbered <- numbered && .usually(is.null(frame) || .is_numbered(.held_row_names(frame)))
  row_names <- if (numbered) .numbered_rows(height) else .later(function() .stacked_row_names(frames, height))
  if (!numbered && inherits(first, "tbl_df")) row_names <- .refused_field("row.names")
  .frame_with(first, columns, row_names)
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
  if (!is.null(.held_names(model)) || is.ts(model)) .lacks("rbind() of columns that have names or times")
  is_alike <- TRUE
  for (part in parts) {
    is_alike <- is_alike && (is.null(part) || identical(attributes(part), attributes(model)) && !is.list(part))
  }
  if (is.factor(model)) attr(model, "levels") <- .shared_if_usual(levels(model))
  if (is.factor(model)) model <- .recoded(integer(), model)
  if (.usually(is_alike)) return(.shaped_like(.stacked_values(model, parts), model))
  for (part in parts) {
    if (!is.factor(model) || !identical(class(part), "factor") || length(part) == 0L) {
      .lacks("rbind() of unlike columns")
    }
  }
  known <- unique(.flattened(lapply(parts, levels)))
  .factor_of(match(.flattened(lapply(parts, as.character)), known), known)
}

# The type of a frame with no rows does not count.
.stacked_values <- function(model, parts) {
  is_one_type <- TRUE
  for (part in parts) is_one_type <- is_one_type && (is.null(part) || typeof(part) == typeof(model))
  if (is_one_type) return(.flattened(lapply(parts, .bare)))
  if (all(lengths(parts) == 0L)) .left_to_r("frames of unlike types have no rows")
  .flattened(lapply(parts, function(part) if (.usually(length(part) > 0L)) .bare(part)))
}

entry(as.data.frame.table, method, probe(numbers, as.data.frame(table(halves, x > 2))))
as.data.frame.table <- function(x, row.names = NULL, ..., responseName = "Freq", stringsAsFactors = TRUE) {
  if (!is.null(row.names) || ...length() > 0L) .lacks("`row.names` or further arguments for a table")
  extents <- dim(x)
  labels <- dimnames(x)
  if (length(labels) == 0L || length(x) == 0L) .lacks("a data frame of a table with no labels or no cells")
  margins <- lapply(seq_along(labels), function(k) {
    own <- labels[[.static(k)]]
    if (is.null(own) || anyNA(own) || anyDuplicated(own) > 0L) .lacks("a table with missing or repeated labels")
    codes <- (seq_along(x) - 1L) %/% as.integer(prod(extents[seq_len(k - 1L)])) %% extents[[k]] + 1L
    if (stringsAsFactors) .factor_of(codes, own) else own[codes]
  })
  titles <- make.names(c(.filled_labels(names(labels), "Var", length(labels)), responseName), unique = TRUE)
  .frame_of(.named(c(margins, list(.bare(x))), .static(titles)), .numbered_rows(length(x)))
}
