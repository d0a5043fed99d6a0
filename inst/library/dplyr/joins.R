# dplyr's verbs that put frames together.

# The names of the keys in x and in y.
.tidy_keys <- function(x, y, by) {
  if (is.null(by)) {
    by <- intersect(names(x), names(y))
    .informs(.message_of_join(by, .this_call()))
  }
  keys <- .join_keys(by)
  if (!all(keys$x %in% names(x), keys$y %in% names(y))) .left_to_r("a key is absent")
  keys
}

# The key `a` in the type that holds `b` too.
.common_key <- function(a, b) {
  if (is.factor(a) && is.character(b)) return(as.character(a))
  if (is.ordered(a) || is.ordered(b)) {
    if (!identical(attributes(a), attributes(b))) .lacks("ordered keys that differ")
  } else if (is.factor(a) && is.factor(b) && !.decided(identical(levels(a), levels(b)))) {
    return(.factor_of(.codes(a), union(levels(a), levels(b))))
  }
  if (.is_text(a)) a else .shaped_like(c(.bare(a), .bare(b)[0L]), a)
}

.tidy_join <- function(x, y, by, suffix, keeps_all, ..., .keeps_all_y = FALSE) {
  if (...length() > 0L) .lacks("arguments of a join besides `by` and `suffix`")
  left <- .tidy_columns(x)
  right <- .tidy_columns(y)
  keys <- .tidy_keys(left, right, by)
  codes <- .common_codes(left[keys$x], right[keys$y])
  pairs <- .joined_rows(codes, keeps_all)
  if (.static(.dplyr_mixes_types()) && anyDuplicated(pairs$left) > 0L) .left_to_r("a row has several matches")
  for (k in seq_along(keys$x)) left[[keys$x[[.static(k)]]]] <- .common_key(left[[keys$x[[k]]]], right[[keys$y[[k]]]])
  if (.keeps_all_y) {
    for (column in left) if (!is.null(.held_names(column))) .lacks("adding rows to columns that have names")
    # x gets a row for each of y's that has no match, with its keys and NA.
    alone <- which(tabulate(codes$left, codes$count)[codes$right] == 0L)
    extra <- .columns_at(left, rep_len(NA_integer_, length(alone)))
    extra[keys$x] <- .columns_at(right[keys$y], alone)
    left <- .stacked_blocks(list(left, extra))
    pairs <- list(left = c(pairs$left, nrow(x) + seq_along(alone)), right = c(pairs$right, alone))
  }
  right <- right[.static(setdiff(names(right), keys$y))]
  labels <- .static(c(
    ifelse(names(left) %in% setdiff(names(right), keys$x), paste0(names(left), suffix[[1L]]), names(left)),
    ifelse(names(right) %in% names(left), paste0(names(right), suffix[[2L]]), names(right))
  ))
  if (anyDuplicated(labels) > 0L || !all(.group_names(x) %in% labels)) .lacks("a join whose names clash")
  columns <- c(lapply(left, .tibble_column_rows, pairs$left), lapply(right, .tibble_column_rows, pairs$right))
  .regrouped(.frame_with(x, .named(columns, labels), .numbered_rows(length(pairs$left))), .group_names(x))
}

entry(`dplyr::left_join`,
  probe(picks, f(frame[c(x, 5L), ], frame[-(1:2), ], "u"), f(frame[x, ], data.frame(k = c(1, 2), u = 0), c(u = "k")))
)
`dplyr::left_join` <- function(x, y, by = NULL, copy = FALSE, suffix = c(".x", ".y"), ...) {
  .tidy_join(x, y, by, suffix, TRUE, ...)
}

entry(`dplyr::inner_join`, probe(picks, f(frame[c(x, 5L), ], frame[-(1:2), ], "u")))
`dplyr::inner_join` <- function(x, y, by = NULL, copy = FALSE, suffix = c(".x", ".y"), ...) {
  .tidy_join(x, y, by, suffix, FALSE, ...)
}

entry(`dplyr::full_join`, probe(picks, f(frame[x, ], frame[-(1:2), ], "u")))
`dplyr::full_join` <- function(x, y, by = NULL, copy = FALSE, suffix = c(".x", ".y"), ...) {
  .tidy_join(x, y, by, suffix, TRUE, ..., .keeps_all_y = TRUE)
}

entry(`dplyr::right_join`, probe(picks, f(frame[x, ], frame[-(1:2), ], "u")))
`dplyr::right_join` <- function(x, y, by = NULL, copy = FALSE, suffix = c(".x", ".y"), ...) {
  .tidy_join(x, y, by, suffix, FALSE, ..., .keeps_all_y = TRUE)
}

.has_partner <- function(x, y, by, ...) {
  if (...length() > 0L) .lacks("arguments of a join besides `by`")
  keys <- .tidy_keys(x, y, by)
  codes <- .common_codes(.tidy_columns(x)[keys$x], .tidy_columns(y)[keys$y])
  tabulate(codes$right, codes$count)[codes$left] > 0L
}

entry(`dplyr::semi_join`, probe(picks, f(frame, frame[x, ], "u")))
`dplyr::semi_join` <- function(x, y, by = NULL, copy = FALSE, ...) {
  .with_tidy_rows(x, which(.has_partner(x, y, by, ...)))
}

entry(`dplyr::anti_join`, probe(picks, f(frame, frame[x, ], "u")))
`dplyr::anti_join` <- function(x, y, by = NULL, copy = FALSE, ...) {
  .with_tidy_rows(x, which(!.has_partner(x, y, by, ...)))
}

# The columns of a data frame, or of a named vector or list that stands for some rows.
.block_columns <- function(part) {
  if (is.null(part)) return(NULL)
  if (is.data.frame(part)) return(.tidy_columns(part))
  if (!is.vector(part) || is.null(names(part))) .lacks("binding what is no data frame, named vector or named list")
  labels <- .static(.shared_if_usual(names(part)))
  columns <- lapply(.named(seq_along(labels), labels), function(j) part[[.static(j)]])
  for (column in columns) if (is.data.frame(column)) .lacks("binding a list of data frames among other values")
  .tidy_columns(.recycled_tibble(columns))
}

# A column of blocks, with NA where one has none such.
.bound_column <- function(blocks, heights, name, are_alike) {
  parts <- lapply(blocks, function(block) block[[name]])
  if (are_alike) return(.joined_values(parts))
  model <- .first_given(parts)
  .joined_values(lapply(seq_along(parts), function(k) {
    if (is.null(parts[[k]])) .take_rows(model, rep_len(NA_integer_, heights[[k]])) else parts[[k]]
  }))
}

# `id` names a first column, which has `tags(parts)` for the rows of each part.
.bound_rows <- function(parts, id, tags) {
  if (length(parts) == 0L) .left_to_r("there is nothing to bind")
  .by_form(.first_given(parts), function(first) {
    if (is.null(first)) .left_to_r("there is nothing to bind")
    blocks <- lapply(unname(parts), .block_columns)
    labels <- names(.block_columns(first))
    are_alike <- .usually(all(.flattened(lapply(blocks, function(block) identical(names(block), labels)))))
    if (!are_alike) labels <- .static(.shared_if_usual(unique(.flattened(lapply(blocks, names)))))
    heights <- .flattened(lapply(blocks, function(block) NROW(unclass(block[[1L]]))))
    columns <- lapply(.named(seq_along(labels), labels), function(j) {
      .bound_column(blocks, heights, labels[[.static(j)]], are_alike)
    })
    if (!is.null(id)) {
      if (id %in% labels || !are_alike) .lacks("a column of sources whose name is taken, or for unlike parts")
      columns <- c(.named(list(rep(tags(parts), heights)), .static(id)), columns)
    }
    if (!is.data.frame(first)) return(.tibble_of(columns, sum(heights)))
    .regrouped(.frame_with(first, columns, .bound_row_numbers(parts, sum(heights))), .group_names(first))
  })
}

.bound_row_numbers <- function(parts, height) {
  for (part in parts) {
    if (is.data.frame(part) && !.usually(.is_numbered(.held_row_names(part)))) {
      return(.later(function() {
        for (part in parts) if (is.character(attr(part, "row.names"))) .lacks("the names of bound rows")
        .numbered_rows(height)
      }))
    }
  }
  .numbered_rows(height)
}

.source_labels <- function(parts) {
  if (is.null(names(parts))) return(as.character(seq_along(parts)))
  if (any(names(parts) == "")) .lacks("parts of which only some have names")
  names(parts)
}

entry(`dplyr::bind_rows`, takes_any_class,
  probe(picks, f(frame[x, ], data.frame(v = 1L, w = "a")), f(lapply(x, function(k) c(a = k, b = 1)), .id = "i"))
)
`dplyr::bind_rows` <- function(..., .id = NULL) {
  is_list_of_parts <- ...length() == 1L && is.list(..1) && !is.data.frame(..1) && .usually(length(..1) > 0L) &&
    (is.null(names(..1)) || .usually(is.list(..1[[1L]]) || !is.null(names(..1[[1L]]))))
  .bound_rows(if (is_list_of_parts) ..1 else list(...), .id, .source_labels)
}

entry(`dplyr::bind_cols`, probe(picks, f(tibble::tibble(k = x), data.frame(w = 1), z = x)))
`dplyr::bind_cols` <- function(..., .name_repair) {
  parts <- list(...)
  if (!missing(.name_repair) || !is.data.frame(..1)) .lacks("`.name_repair`, or a first part that is no data frame")
  columns <- list()
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (is.data.frame(part) && !.is_numbered(.held_row_names(part))) .lacks("binding frames with row names")
    if (is.data.frame(part) == isTRUE(names(parts)[k] != "")) .lacks("a named frame or an unnamed vector as a part")
    columns <- c(columns, if (is.data.frame(part)) .tidy_columns(part) else parts[k])
  }
  bound <- .recycled_tibble(columns)
  .regrouped(.frame_with(..1, .frame_columns(bound), .held_row_names(bound)), .group_names(..1))
}
