# dplyr's verbs that make, pick and summarise columns.

.placing_options <- function() c(".by", ".keep", ".before", ".after")

.mutation <- function(x, call, scope, groups = .groups_of(x)) {
  .mutated(.tidy_columns(x), call, groups, .group_names(x), nrow(x), scope)
}

entry(`dplyr::mutate`,
  probe(picks, f(frame[x, ], w = u * 2, v = NULL, w + 1), f(dplyr::group_by(frame[c(x, x), ], u), q = quantile(v, 0.3)))
)
`dplyr::mutate` <- function(.data, ...) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, .placing_options())
  .with_tidy_columns(.data, .mutation(.data, arguments, parent.frame())$columns)
}

entry(`dplyr::transmute`, probe(picks, f(frame[x, ], w = u, v), f(dplyr::group_by(frame[x, ], u), w = v)))
`dplyr::transmute` <- function(.data, ...) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, .placing_options())
  result <- .mutation(.data, arguments, parent.frame())
  .with_tidy_columns(.data, result$columns[.static(c(setdiff(.group_names(.data), result$made), result$made))])
}

entry(`dplyr::group_by`, probe(picks, f(frame[x, ], v > 3, u), f(data.frame(a = c(words, "B", NA)[x - (x > 5L)]), a)))
`dplyr::group_by` <- function(.data, ..., .add = FALSE, .drop = TRUE) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, "add")
  if (!isTRUE(.drop)) .lacks("groups with `.drop = FALSE`")
  result <- .key_columns(.data, arguments, parent.frame())
  keys <- .static(union(if (.add) .group_names(.data), result$made))
  for (key in result$columns[keys]) .check_key(key)
  .with_tidy_columns(.as_tibble_class(.data), result$columns, keys)
}

# A bare name must be that of a column.
.key_columns <- function(x, call, scope, groups = NULL) {
  for (term in .terms_of(call)) {
    if (.static(term$is_name && !term$is_named) && !.static(term$label) %in% names(x)) .left_to_r("a key is no column")
    if (.static(!term$is_named && !term$is_name && ".data" %in% all.vars(term$code))) .lacks("`.data` in a key")
  }
  .mutated(.tidy_columns(x), call, groups, character(), nrow(x), scope)
}

entry(`dplyr::ungroup`, probe(picks, f(dplyr::group_by(frame[x, ], u)), f(frame[x, ])))
`dplyr::ungroup` <- function(x, ...) {
  if (...length() > 0L) .lacks("ungrouping some columns only")
  .with_tidy_columns(x, .tidy_columns(x), character())
}

entry(`[.grouped_df`, method, probe(picks, dplyr::group_by(frame, u)[x, ], dplyr::group_by(frame, u)[x, "v"]))
`[.grouped_df` <- function(x, ...) {
  part <- .regrouped(x, character())[...]
  if (is.data.frame(part)) .regrouped(part, .static(intersect(.group_names(x), names(part)))) else part
}

entry(`$<-.grouped_df`, method, probe(picks, `$<-`(dplyr::group_by(frame[x, ], u), "u", value = x)))
`$<-.grouped_df` <- function(x, name, value) {
  changed <- `$<-.tbl_df`(.regrouped(x, character()), name, value)
  .regrouped(changed, .static(intersect(.group_names(x), names(changed))))
}

entry(as.data.frame.grouped_df, method, probe(picks, as.data.frame(dplyr::group_by(frame[x, ], u))))
as.data.frame.grouped_df <- function(x, ...) as.data.frame.tbl_df(.regrouped(x, character()), ...)

# The keys, under the names that a selection gives them.
.renamed_keys <- function(x, labels, places) .static(labels[match(match(.group_names(x), names(x)), places)])

entry(`dplyr::select`, probe(picks, f(frame[x, ], b = v, dplyr::everything()), f(frame[x, ], -u)))
`dplyr::select` <- function(.data, ...) {
  columns <- .tidy_columns(.data)
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data)
  places <- .selection(arguments, columns, parent.frame())
  absent <- .static(setdiff(.group_names(.data), names(columns)[places]))
  if (length(absent) > 0L) {
    if (any(absent %in% names(places))) .lacks("a column that takes the name of a key")
    .informs(.message_of_select(absent, .this_call()))
    places <- .static(c(.named(match(absent, names(columns)), absent), places))
  }
  .with_tidy_columns(.data, .named(columns[places], names(places)), .renamed_keys(.data, names(places), places))
}

entry(`dplyr::rename`, probe(picks, f(frame[x, ], b = v), f(dplyr::group_by(frame[x, ], u), a = u)))
`dplyr::rename` <- function(.data, ...) {
  columns <- .tidy_columns(.data)
  .check_arguments(substitute(list(...)), sys.call(), .data)
  places <- .selection(substitute(list(...)), columns, parent.frame(), renames = TRUE)
  labels <- .static(replace(names(columns), places, names(places)))
  .with_tidy_columns(.data, .named(columns, labels), .renamed_keys(.data, labels, seq_along(labels)))
}

.pulled <- function(columns, code, scope) {
  index <- eval(code, as.list(.named(seq_along(columns), names(columns))), scope)
  fits <- length(index) == 1L &&
    (is.character(index) && index %in% names(columns) || is.numeric(index) && abs(index) %in% seq_along(columns))
  if (!fits) .left_to_r("there is no such column")
  columns[[if (is.numeric(index) && index < 0) length(columns) + 1L + index else index]]
}

entry(`dplyr::pull`, probe(picks, f(frame[x, ]), f(frame[x, ], u), f(frame[x, ], "v", u)))
`dplyr::pull` <- function(.data, var = -1, name = NULL, ...) {
  if (...length() > 0L) .lacks("further arguments to pull()")
  given <- .tidy_arguments(substitute(list(var, name)), sys.call(), parent.frame(), .data)
  columns <- .tidy_columns(.data)
  values <- .pulled(columns, given[[2L]], parent.frame())
  if (is.null(given[[3L]])) values else .with_names(values, as.character(.pulled(columns, given[[3L]], parent.frame())))
}

# For each new column, a list of the groups' values. Later terms see those in place of the rows.
.summary_parts <- function(x, call, groups, scope) {
  columns <- .tidy_columns(x)
  parts <- list()
  for (given in .terms_of(call)) {
    fresh <- list()
    for (term in .expanded_terms(given, columns, .group_names(x), scope)) {
      fresh <- c(fresh, .term_parts(term, .group_values(term$code, columns, groups, nrow(x), scope, parts)))
    }
    for (name in names(fresh)) {
      if (name %in% .group_names(x)) .lacks("a summary that takes the name of a key")
      parts[[name]] <- fresh[[name]]
      columns[name] <- list(fresh[[name]][[1L]])
    }
  }
  parts
}

.summary_frame <- function(x, columns, height, keys) {
  frame <- .frame_of(columns, .numbered_rows(height))
  .regrouped(if (inherits(x, "tbl_df")) .as_tibble_class(frame) else frame, keys)
}

entry(`dplyr::summarise`, options(dplyr.summarise.inform),
  probe(picks,
    f(frame[x, ], m = mean(v), m * 2, dplyr::across(c(u, v), list(a = min, b = ~ max(.x)))),
    f(dplyr::group_by(frame[c(x, 2:3), ], u, v > 3), q = quantile(v, 0.3), k = dplyr::n(), .groups = "drop_last")
  )
)
`dplyr::summarise` <- function(.data, ..., .groups = NULL) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, ".by")
  .summarised(.data, arguments, .groups, parent.frame())
}

.summarised <- function(x, call, grouping, scope) {
  keys <- .group_names(x)
  groups <- .groups_of(x)
  count <- if (is.null(groups)) 1L else groups$count
  parts <- .summary_parts(x, call, groups, scope)
  sizes <- rep_len(1L, count)
  for (values in parts) sizes <- ifelse(sizes == 1L, .flattened(lapply(values, length)), sizes)
  is_single <- .usually(all(sizes == 1L))
  if (!is_single && .static(.dplyr_mixes_types())) .left_to_r("a group has several rows of summaries")
  columns <- lapply(parts, function(values) {
    if (!is_single) values <- lapply(seq_len(count), function(k) .tidy_recycled(values[[k]], sizes[[k]]))
    .joined_values(values)
  })
  if (!is.null(groups)) {
    firsts <- .first_rows(groups)
    columns <- c(.columns_at(.frame_columns(x)[keys], if (is_single) firsts else rep(firsts, sizes)), columns)
  }
  kept <- .kept_keys(keys, if (!is.null(grouping)) grouping else if (is_single) "drop_last" else "keep")
  if (is.null(grouping) && length(kept) > 0L) .informs(.message_of_summarise(kept, .shared_home(scope), .this_call()))
  .summary_frame(x, columns, if (is_single) count else sum(sizes), kept)
}

.kept_keys <- function(keys, how) {
  switch(how, drop = character(), keep = keys, drop_last = keys[-length(keys)], .lacks("this `.groups`"))
}

.counted <- function(x, keys, weight, sort, name, kept) {
  label <- if (is.null(name)) "n" else .static(name)
  if (label %in% keys) .lacks("a count that takes the name of a key")
  groups <- .groups_of(x, keys)
  counts <- if (!is.null(weight)) .flattened(lapply(weight, sum, na.rm = TRUE))
  else if (is.null(groups)) nrow(x) else tabulate(groups$codes, groups$count)
  columns <- if (!is.null(groups)) .columns_at(.frame_columns(x)[keys], .first_rows(groups))
  result <- .regrouped(.frame_with(x, c(columns, .named(list(counts), label)), .numbered_rows(length(counts))), kept)
  if (sort) .with_tidy_rows(result, order(-counts)) else result
}

entry(`dplyr::count`,
  probe(picks, f(frame[c(x, 2:3), ], u, sort = TRUE), f(dplyr::group_by(frame[x, ], u), k = v > 3, wt = v, name = "m"))
)
`dplyr::count` <- function(x, ..., wt = NULL, sort = FALSE, name = NULL) {
  .check_arguments(substitute(list(..., wt)), sys.call(), x, ".drop")
  if (identical(substitute(wt), quote(n()))) .lacks("`wt = n()`, which dplyr has deprecated; leave `wt` out")
  result <- .key_columns(x, substitute(list(...)), parent.frame())
  keyed <- .with_tidy_columns(x, result$columns)
  keys <- .static(union(.group_names(x), result$made))
  weight <- if (!is.null(substitute(wt))) {
    .group_values(substitute(wt), .tidy_columns(keyed), .groups_of(keyed, keys), nrow(keyed), parent.frame())
  }
  .counted(keyed, keys, weight, sort, name, .group_names(x))
}

entry(`dplyr::add_count`, probe(picks, f(frame[c(x, 2:3), ], u)))
`dplyr::add_count` <- function(x, ..., name = "n") {
  .check_arguments(substitute(list(...)), sys.call(), x, c("wt", "sort", ".drop"))
  result <- .key_columns(x, substitute(list(...)), parent.frame())
  keys <- .static(union(.group_names(x), result$made))
  if (length(keys) == 0L || name %in% names(result$columns)) .lacks("add_count() with no keys, or a name that is taken")
  groups <- .combined_codes(result$columns[keys])
  counts <- .named(list(tabulate(groups$codes, groups$count)[groups$codes]), .static(name))
  .with_tidy_columns(`attr<-`(x, "row.names", .numbered_rows(nrow(x))), c(result$columns, counts))
}

entry(`dplyr::group_modify`, functional,
  probe(picks, f(dplyr::group_by(frame[c(x, 2:3), ], u), ~ data.frame(k = .y$u + c(nrow(.x), ncol(.x)))))
)
`dplyr::group_modify` <- function(.data, .f, ..., .keep = FALSE) {
  keys <- .group_names(.data)
  if (length(keys) == 0L || !isFALSE(.keep)) .lacks("`.keep`, or group_modify() with no groups")
  .f <- .mapper_of(.f)
  columns <- .tidy_columns(.data)
  groups <- .groups_of(.data)
  blocks <- .for_each_group(groups, function(rows) {
    own <- lapply(columns[.static(setdiff(names(columns), keys))], .tibble_column_rows, rows)
    key <- .columns_at(columns[keys], rows[[1L]])
    value <- .f(.tibble_of(own, length(rows)), .tibble_of(key, 1L), ...)
    if (!is.data.frame(value) || any(names(value) %in% keys)) stop("a group does not give a frame of new columns")
    .tibble_of(c(.columns_at(key, rep_len(1L, nrow(value))), .tidy_columns(value)), nrow(value))
  })
  .regrouped(.bound_rows(blocks, NULL, NULL), keys)
}

entry(`dplyr::tally`, probe(picks, f(dplyr::group_by(frame[c(x, 2:3), ], u))))
`dplyr::tally` <- function(x, wt = NULL, sort = FALSE, name = NULL) {
  if (!is.null(substitute(wt))) .lacks("`wt`")
  plain <- .summary_frame(x, .tidy_columns(x), nrow(x), character())
  .counted(plain, .group_names(x), NULL, sort, name, .kept_keys(.group_names(x), "drop_last"))
}
