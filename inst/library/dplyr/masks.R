# What dplyr's verbs share: groups, and terms that are evaluated among the columns of each.

class_entry(grouped_df, pure_methods, of_package)

.tidy_columns <- function(x) {
  if (!is.data.frame(x) || !all(class(x) %in% c("grouped_df", "tbl_df", "tbl", "data.frame"))) {
    .lacks("dplyr's verbs on anything but a data frame or a tibble")
  }
  columns <- .one_by_one(.frame_columns(x))
  labels <- .static(.shared_if_usual(names(columns)))
  if (anyDuplicated(labels) > 0L || any(labels == "")) .left_to_r("a column's name is empty or repeated")
  .named(columns, labels)
}

# The `arguments` of a verb are evaluated in its caller's frame. Where they were passed on through `...`, that is not
# where they were written, so they may read only the columns of x. `options` are arguments that are not followed.
.check_arguments <- function(arguments, call, x, options = NULL) {
  if (!.is_shared(arguments)) .lacks("arguments of a verb that are values and not code")
  if (.static(.has_injection(arguments))) .lacks("`:=`, `!!!`, or `!!` or `{{` here")
  given <- .static(c(intersect(options, names(arguments)), intersect(".env", all.vars(arguments))))
  if (length(given) > 0L) .lacks(.static(paste0("`", given[[1L]], "`")))
  is_passed_on <- !.is_shared(call) || .static("..." %in% all.names(call))
  if (is_passed_on && !.static(.reads_only(arguments, .shared_if_usual(names(x))))) {
    .lacks("arguments of a verb that come through `...` and read more than columns")
  }
}

# The `arguments`, once checked, with what `{{` and `!!` put into them.
.tidy_arguments <- function(arguments, call, scope, x, options = NULL) {
  if (.is_shared(arguments) && .static(.has_injection(arguments))) {
    if (!.is_shared(call) || .static("..." %in% all.names(call))) .lacks("`!!` or `{{` that comes through `...`")
    arguments <- .with_injected(arguments, lapply(.one_by_one(.injections_in(arguments)), .injected, scope, x))
  }
  .check_arguments(arguments, call, x, options)
  arguments
}

.injected <- function(site, scope, x) {
  if (!.static(site$is_embraced)) {
    value <- eval(site$code, scope)
    if (!.is_shared(value)) .lacks("`!!` of a value that differs by item")
    return(value)
  }
  if (.is_shared(scope)) .lacks("`{{` of what is no argument")
  if (!exists(.static(site$name), envir = scope, inherits = FALSE)) return(.injected(site, parent.env(scope), x))
  code <- eval(.substitution_of(site$code), scope)
  if (!.is_shared(code) || !.static(.reads_only(code, .shared_if_usual(names(x))))) {
    .lacks("`{{` of code that reads more than columns")
  }
  code
}

# The environment of R's that encloses the item's own.
.shared_home <- function(scope) if (.is_shared(scope)) scope else .shared_home(parent.env(scope))

# dplyr has the words, and `text` is NULL where it is silent.
.informs <- function(text) if (!is.null(text)) message(gpuapply.inform = text)

.group_names <- function(x) {
  if (!inherits(x, "grouped_df")) return(character())
  groups <- attr(x, "groups")
  if (!isTRUE(attr(groups, ".drop"))) .lacks("groups with `.drop = FALSE`")
  .static(setdiff(.shared_if_usual(names(groups)), ".rows"))
}

.tidy_codes <- function(keys) {
  for (key in keys) if (!is.factor(key)) .check_no_further_attributes(key)
  .combined_codes(keys, .static(.dplyr_sort_method(.this_call())))
}

# NULL for a frame that is not grouped.
.groups_of <- function(x, keys = .group_names(x)) {
  if (length(keys) == 0L) return(NULL)
  if (nrow(x) == 0L) .left_to_r("a grouped frame has no rows")
  groups <- .tidy_codes(.frame_columns(x)[keys])
  c(groups, list(members = .members(groups$codes, groups$count)))
}

# x, grouped by the columns `keys` or by none. The table of groups is made only if it is read.
.regrouped <- function(x, keys) {
  if (length(keys) == 0L && !inherits(x, "grouped_df")) return(x)
  attr(x, "groups") <- NULL
  x <- .as_tibble_class(x)
  # Some verbs drop the other attributes of a grouped frame.
  for (name in setdiff(names(attributes(x)), c("names", "row.names", "class"))) attr(x, name) <- .refused_field(name)
  if (length(keys) == 0L) return(x)
  columns <- .frame_columns(x)[keys]
  table <- lapply(columns, function(key) .later(function() .take_rows(key, .first_rows(.tidy_codes(columns)))))
  table$.rows <- .later(function() {
    rows <- .for_each_group(.tidy_codes(columns), identity)
    structure(rows, ptype = integer(), class = c("vctrs_list_of", "vctrs_vctr", "list"))
  })
  attr(table, ".drop") <- TRUE
  attr(table, "row.names") <- .later(function() .numbered_rows(.tidy_codes(columns)$count))
  attr(x, "groups") <- .with_class(table, c("tbl_df", "tbl", "data.frame"))
  .with_class(x, c("grouped_df", "tbl_df", "tbl", "data.frame"))
}

.with_tidy_columns <- function(x, columns, keys = .group_names(x)) {
  if (length(columns) == 0L) .lacks("a frame with no columns")
  .regrouped(.frame_with(x, columns, .held_row_names(x)), keys)
}

# Only row names that are strings are kept.
.with_tidy_rows <- function(x, rows) {
  row_names <- .numbered_rows(length(rows))
  if (!inherits(x, "tbl_df") && !.is_numbered(.held_row_names(x))) {
    row_names <- .later(function() {
      labels <- attr(x, "row.names")
      if (!is.character(labels)) return(.numbered_rows(length(rows)))
      if (anyDuplicated(rows) > 0L) .lacks("the names that dplyr gives to repeated rows")
      labels[rows]
    })
  }
  .regrouped(.frame_with(x, lapply(.tidy_columns(x), .tibble_column_rows, rows), row_names), .group_names(x))
}

.column_kinds <- function(columns) {
  kind <- function(column) {
    if (is.factor(column)) "factor"
    else if (is.character(column)) "text"
    else if (is.logical(column)) "logical"
    else if (is.numeric(column)) "number"
    else "other"
  }
  .named(.static(c(character(), .flattened(lapply(columns, kind)))), names(columns))
}

# The named places of the columns that `code` selects. R works them out.
.selection <- function(code, columns, scope, renames = FALSE) {
  wanted <- .static(.selection_inputs(code, names(columns)))
  if (anyNA(wanted)) .lacks("this way to select columns")
  inputs <- lapply(.named(seq_along(wanted), wanted), function(k) get(wanted[[.static(k)]], envir = scope))
  .static(.selected_places(code, .column_kinds(columns), inputs, renames))
}

.terms_of <- function(call) .one_by_one(.tidy_terms(call))

# The term itself, or those that across() stands for.
.expanded_terms <- function(term, columns, keys, scope) {
  if (.static(term$head) != "across" || .static(term$is_named)) return(list(term))
  candidates <- columns[.static(setdiff(names(columns), keys))]
  places <- .selection(.across_columns(term$code), candidates, scope)
  terms <- .across_terms(term$code, names(candidates)[places])
  if (is.null(terms) || !identical(names(places), names(candidates)[places])) .lacks("this use of across()")
  .one_by_one(terms)
}

.masked_value <- function(code, mask, size, group, scope) {
  if (.static(".data" %in% all.vars(code))) mask$.data <- .tibble_of(mask, size)
  eval(code, c(mask, list(.group_size = size, .group_number = group)), scope)
}

# The values of `code`, in a list with one for each group. `part(column, k)` gives what a group has of a column.
.group_values <- function(code, columns, groups, height, scope, part = NULL) {
  places <- .static(.columns_read(code, names(columns)))
  if (is.null(groups)) return(list(.masked_value(code, columns[places], height, 1L, scope)))
  lapply(seq_len(groups$count), function(k) {
    rows <- groups$members(k)
    mask <- lapply(.named(places, names(columns)[places]), function(j) {
      name <- names(columns)[[.static(j)]]
      if (name %in% names(part)) part[[name]][[k]] else .tibble_column_rows(columns[[j]], rows)
    })
    .masked_value(code, mask, length(rows), k, scope)
  })
}

.of_group <- function(name, scope) {
  if (!exists(name, envir = scope)) .lacks("n() and its kin, except in an argument of a verb")
  get(name, envir = scope)
}

entry(`dplyr::n`, probe(picks, dplyr::summarise(frame[x, ], k = f())))
`dplyr::n` <- function() .of_group(".group_size", parent.frame())

entry(`dplyr::cur_group_id`, probe(picks, dplyr::mutate(dplyr::group_by(frame[x, ], u), k = f())$k))
`dplyr::cur_group_id` <- function() .of_group(".group_number", parent.frame())

entry(`dplyr::row_number`, probe(picks, dplyr::mutate(frame[x, ], k = f(), r = f(u))))
`dplyr::row_number` <- function(x) {
  if (missing(x)) seq_len(.of_group(".group_size", parent.frame())) else .tidy_ranks(x, "first")
}

# The groups' values end to end, with their names.
.joined_values <- function(parts) {
  if (is.list(parts[[1L]])) {
    for (part in parts) if (!is.list(part) || !is.null(attributes(part))) .lacks("such a list as a column")
    return(.flattened(parts))
  }
  is_named <- !is.null(.held_names(parts[[1L]]))
  for (part in parts) if (is.null(.held_names(part)) == is_named) .lacks("a column with names in some groups only")
  joined <- .joined_vectors(parts)
  if (is_named) .with_names(joined, .later(function() .flattened(lapply(parts, names)))) else joined
}

# The columns that a term gives, each as a list of the groups' values. An unnamed data frame gives all its own.
.term_parts <- function(term, values) {
  if (!is.data.frame(values[[1L]])) return(.named(list(values), .static(term$label)))
  if (.static(term$is_named)) .lacks("a data frame as a column")
  labels <- .static(.shared_if_usual(names(values[[1L]])))
  lapply(.named(seq_along(labels), labels), function(j) {
    lapply(values, function(value) {
      if (!identical(names(value), labels)) .lacks("groups that give different columns")
      .frame_columns(value)[[.static(j)]]
    })
  })
}

# The column that has a value for each row, from the groups' values.
.spread_over_rows <- function(parts, groups, height) {
  if (is.null(groups)) return(.tidy_recycled(parts[[1L]], height))
  sizes <- tabulate(groups$codes, groups$count)
  full <- lapply(seq_len(groups$count), function(k) .tidy_recycled(parts[[k]], sizes[[k]]))
  .take_rows(.joined_values(full), .inverse_permutation(order(groups$codes)))
}

# The `columns` after each term in turn, and the names that the terms have `made`.
.mutated <- function(columns, call, groups, keys, height, scope) {
  made <- character()
  for (given in .terms_of(call)) {
    before <- columns
    for (term in .expanded_terms(given, before, keys, scope)) {
      label <- .static(term$label)
      if (.static(term$is_name) && !.static(term$is_named) && label %in% names(columns)) {
        made <- c(made, label)
      } else if (is.null(term$code)) {
        if (label %in% keys) .left_to_r("a grouping column is removed")
        columns[[label]] <- NULL
        made <- c(made, NA, label)
      } else {
        parts <- .term_parts(term, .group_values(term$code, before, groups, height, scope))
        if (anyNA(made) && any(names(parts) %in% made)) .lacks("making a column anew after removing one")
        for (name in names(parts)) columns[[name]] <- .spread_over_rows(parts[[name]], groups, height)
        made <- c(made, names(parts))
      }
    }
  }
  list(columns = columns, made = .static(intersect(made, names(columns))))
}

# The value of one argument for each row.
.value_by_row <- function(code, x, groups, scope) {
  .spread_over_rows(.group_values(code, .tidy_columns(x), groups, nrow(x), scope), groups, nrow(x))
}
