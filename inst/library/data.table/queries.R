# A data.table's `[`: the rows i, the work j, and the groups that it is done by. `rows` are NULL for all.

.columns_in_rows <- function(columns, rows) if (is.null(rows)) columns else .columns_at(columns, rows)

.table_mask <- function(code, columns, rows) {
  .columns_in_rows(columns[.static(.columns_read(code, names(columns)))], rows)
}

.table_height <- function(columns, rows) if (is.null(rows)) length(unclass(columns[[1L]])) else length(rows)

.chosen_table_rows <- function(index, is_negated, height) {
  if (!.is_number(index) || !is.null(oldClass(index)) || NCOL(index) != 1L) {
    .lacks("a join without `on`, or a matrix as i")
  }
  index <- .bare(index)
  if (is.logical(index)) {
    if (length(index) != height && (length(index) != 1L || is.na(index))) .left_to_r("i has another length")
    return(which(rep_len(if (is_negated) !index else index, height)))
  }
  if (any(index < 0, na.rm = TRUE) && (anyNA(index) || any(index < -height) || anyDuplicated(index) > 0L)) {
    .left_to_r("i leaves out a row that is absent, or one twice")
  }
  rows <- seq_len(height)[index]
  if (is_negated) which(tabulate(rows, height) == 0L) else rows
}

# The columns after a join: each row of `other` in turn, with the rows that have its keys.
.joined_table <- function(columns, other, on, keeps_all, allows_many, has_groups) {
  keys <- .join_keys(on)
  if (is.character(other) || is.factor(other)) other <- list(other)
  if (!is.list(other)) .lacks("a join with numbers that are not in a list")
  if (!is.data.frame(other) && is.null(names(other)) && length(other) == length(on)) names(other) <- keys$y
  other <- .table_block(.frame_columns(other))
  if (!all(keys$x %in% names(columns), keys$y %in% names(other))) .lacks("an `on` that is not the names of columns")
  for (k in seq_along(on)) {
    if (!.takes_type_of(columns[[keys$x[[.static(k)]]]], other[[keys$y[[k]]]])) .lacks("keys that differ in type")
  }
  codes <- .common_codes(other[keys$y], columns[keys$x])
  pairs <- .joined_rows(codes, keeps_all)
  if (!allows_many && length(pairs$left) > length(codes$left) + length(codes$right)) .left_to_r("a join has many rows")
  joined <- .columns_at(columns, pairs$right)
  # Groups see only the table's own columns.
  if (has_groups) return(joined)
  other <- .columns_at(other, pairs$left)
  for (k in seq_along(on)) joined[[keys$x[[.static(k)]]]] <- other[[keys$y[[k]]]]
  rest <- .static(setdiff(names(other), keys$y))
  c(joined, .named(other[rest], .static(as.character(ifelse(rest %in% names(columns), paste0("i.", rest), rest)))))
}

.table_places <- function(query, labels, scope) {
  chosen <- eval(query$code, scope)
  if (!is.character(chosen) && !is.numeric(chosen)) .lacks("columns that are chosen by neither names nor numbers")
  places <- .static(if (is.character(chosen)) match(chosen, labels) else match(chosen, seq_along(labels)))
  if (anyNA(places)) .lacks("a column that is absent, or a negative place")
  .static(if (.static(query$is_dropped)) setdiff(seq_along(labels), places) else places)
}

# The keys' values, and the variables that they are made of.
.table_keys <- function(code, j, columns, rows, scope) {
  if (is.null(code)) return(NULL)
  codes <- .key_query(code, names(columns), j)
  if (is.null(codes)) {
    labels <- eval(code, scope)
    if (is.null(labels)) return(NULL)
    if (!is.character(labels) || !.is_shared(labels)) .lacks("a `by` that is a vector from outside the table")
    codes <- .listed_keys(labels)
    if (!all(.static(names(codes)) %in% names(columns))) .lacks("a `by` that is not the names of columns")
  }
  if (length(codes) == 0L || any(.static(names(codes)) == "")) .lacks("a computed key with no name")
  values <- lapply(.one_by_one(codes), function(code) {
    key <- eval(code, .table_mask(code, columns, rows), scope)
    .check_key(key)
    if (length(key) != .table_height(columns, rows)) .left_to_r("a key has another length")
    unname(key)
  })
  list(values = .named(values, .static(names(codes))), variables = .static(.variables_of(codes)))
}

.plain_total <- function(x, na.rm = FALSE) {
  if (!is.double(x) || !is.null(oldClass(x))) return(sum(x, na.rm = na.rm))
  .running_total(length(x), function(i) if (na.rm && is.na(x[[i]])) 0 else x[[i]])
}

# The squares and the quotient are doubles, where var() keeps a long double.
.group_variance <- function(x, na.rm = FALSE) {
  if (!is.null(oldClass(x)) || !.is_number(x)) .lacks("the variance by group of such a column")
  values <- as.double(if (na.rm) x[!is.na(x)] else x)
  if (length(values) < 2L || anyNA(values)) NA_real_ else sum((values - .mean(values))^2) / (length(values) - 1)
}

# data.table's own summaries by group, where they differ from R's.
.optimised_summaries <- function() {
  list(
    sum = .plain_total,
    mean = function(x, na.rm = FALSE) {
      if (!is.null(oldClass(x)) || !.is_number(x)) .lacks("the mean by group of such a column")
      if (na.rm && .static(.table_mean_is_long())) return(.plain_mean(as.double(x[!is.na(x)])))
      .plain_total(as.double(x), na.rm) / (if (na.rm) sum(!is.na(x)) else length(x))
    },
    weighted.mean = function(x, w, na.rm = FALSE) {
      if (missing(w) || na.rm || !is.double(x * w)) .lacks("such a weighted mean by group")
      .plain_total(x * w) / .plain_total(w)
    },
    var = .group_variance,
    sd = function(x, na.rm = FALSE) sqrt(.group_variance(x, na.rm)),
    median = function(x, na.rm = FALSE) if (is.null(oldClass(x))) as.double(median(x, na.rm)) else median(x, na.rm)
  )
}

# The value of j. `known` are variables that hide columns, and `subset` are the places of the columns of .SD.
.table_value <- function(code, columns, rows, subset, known, scope) {
  reads <- .static(intersect(c(".SD", ".I"), all.vars(code)))
  mask <- .table_mask(code, columns[.static(setdiff(names(columns), names(known)))], rows)
  if (".SD" %in% reads) mask$.SD <- .data_table_of(.columns_in_rows(columns[subset], rows))
  if (".I" %in% reads && !".I" %in% names(known)) {
    if (!is.null(rows)) .lacks("`.I` with i and no `by`")
    mask$.I <- seq_len(.table_height(columns, rows))
  }
  eval(code, c(mask, known, list(.N = .table_height(columns, rows))), scope)
}

# The groups in the order of their first rows or of their keys, with the value of j for each.
.values_by_group <- function(query, columns, rows, keys, is_sorted, subset, scope) {
  if (.table_height(columns, rows) == 0L) .left_to_r("there are no rows to group")
  groups <- .combined_codes(keys$values, "radix")
  if (is_sorted) {
    groups$codes <- .inverse_permutation(.table_order(.columns_at(keys$values, .first_rows(groups))))[groups$codes]
  } else {
    groups <- .in_order_of_appearance(groups)
  }
  members <- .members(groups$codes, groups$count)
  firsts <- .columns_at(keys$values, .first_rows(groups))
  # Around the columns, since one of them may be called `mean`.
  if (.static(isTRUE(query$is_optimised))) scope <- list2env(.optimised_summaries(), parent = scope)
  values <- lapply(seq_len(groups$count), function(k) {
    own <- if (is.null(rows)) members(k) else rows[members(k)]
    known <- c(.columns_at(firsts, k), list(.GRP = k, .NGRP = groups$count, .I = own))
    .with_constant_names(.table_value(query$code, columns, own, subset, known, scope))
  })
  list(values = values, keys = firsts, codes = groups$codes, members = members)
}

.check_same_types <- function(parts, model) {
  for (part in parts) if (!is.null(part) && typeof(part) != typeof(model)) .left_to_r("groups give different types")
}

.grouped_columns <- function(grouped, label) {
  blocks <- lapply(grouped$values, .by_form, function(value) {
    if (is.null(value)) return(NULL)
    if (is.list(value) && !is.null(oldClass(value)) && !is.data.frame(value)) .lacks("an object as the value of j")
    .table_block(if (is.list(value)) .frame_columns(value) else .named(list(value), label))
  })
  columns <- .stacked_blocks(blocks)
  for (j in seq_along(columns)) .check_same_types(lapply(blocks, function(block) block[[.static(j)]]), columns[[j]])
  c(.columns_at(grouped$keys, rep(seq_along(blocks), .block_heights(blocks))), columns)
}

# What a j that assigns nothing gives.
.table_answer <- function(query, columns, rows, keys, is_sorted, subset, key, scope) {
  if (!is.null(keys)) {
    grouped <- .values_by_group(query, columns, rows, keys, is_sorted, subset, scope)
    return(.data_table_of(.grouped_columns(grouped, .static(query$label)), if (is_sorted) names(keys$values) else key))
  }
  value <- .table_value(query$code, columns, rows, subset, list(.GRP = 1L), scope)
  if (!is.list(value) || !is.null(oldClass(value)) || .static(query$label) != "") return(value)
  if (.table_height(columns, rows) == 0L) .left_to_r("a list is made of no rows")
  .data_table_of(.table_block(value), key)
}

entry(`[.data.table`, method, options(datatable.optimize),
  probe(picks,
    data.table::as.data.table(frame)[c(x, 5L)][order(-u), .(.N, v, mean(v))],
    data.table::as.data.table(frame)[c(x, 2:3, 5L), .(median(u), sum(v)), keyby = .(k = u > 1L)],
    data.table::as.data.table(frame)[c(x, 2:3)][, w := v - mean(v), by = u][v > 3, u := 0][]
  )
)
`[.data.table` <- function(x, i, j, by, keyby, with = TRUE, nomatch = NA, ..., .SDcols, allow.cartesian = FALSE, on) {
  if (...length() > 0L || !missing(by) && !missing(keyby)) .lacks("this argument of a data.table's `[`")
  scope <- parent.frame()
  if (!.static(.knows_data_tables(.shared_home(scope)))) .lacks("a data.table in a package that knows of none")
  columns <- .table_columns(x)
  rows <- NULL
  has_groups <- !missing(by) || !missing(keyby)
  if (!missing(i)) {
    wanted <- .row_query(substitute(i))
    mask <- if (.static(wanted$sees_columns)) c(.table_mask(wanted$code, columns, NULL), list(.N = nrow(x))) else list()
    index <- eval(wanted$code, mask, scope)
    if (missing(on)) {
      if (!missing(nomatch)) .lacks("`nomatch` without `on`")
      rows <- .chosen_table_rows(index, .static(wanted$is_negated), nrow(x))
    } else {
      if (.static(wanted$is_negated)) .lacks("a join with `!`")
      keeps_all <- !is.null(nomatch) && is.na(nomatch)
      keys <- eval(.join_code(substitute(on)), scope)
      columns <- .joined_table(columns, index, keys, keeps_all, allow.cartesian, has_groups)
    }
  }
  if (missing(j)) {
    if (has_groups) .left_to_r("there are groups and no j")
    return(if (missing(i)) x else .data_table_of(.columns_in_rows(columns, rows), .lost_key(x)))
  }
  is_joined <- !missing(on) && !missing(i)
  grouping <- if (!missing(by)) substitute(by) else if (!missing(keyby)) substitute(keyby)
  query <- .column_query(substitute(j), .static(with), has_groups, is_joined)
  kind <- .static(query$kind)
  is_known <- switch(kind, value = TRUE, columns = !has_groups, assignment = missing(keyby) && missing(on), FALSE)
  if (!is_known) .lacks("this j of a data.table")
  if (is_joined) {
    reads <- .static(c(all.vars(query$code), all.vars(grouping)))
    aliases <- .static(c(names(index), paste0("i.", names(index)), paste0("x.", names(columns))))
    hidden <- .static(c(".SD", ".I", ".EACHI", setdiff(aliases, names(columns))))
    drops <- kind == "columns" && .static(query$is_dropped)
    if (drops || any(reads %in% hidden)) .lacks("this j after a join")
  }
  if (kind == "columns") {
    chosen <- columns[.table_places(query, names(columns), scope)]
    return(.data_table_of(.columns_in_rows(chosen, rows), .lost_key(x)))
  }
  keys <- .table_keys(grouping, query$code, columns, rows, scope)
  if (has_groups && is.null(keys) && (is_joined || .static(isTRUE(query$is_renamed)))) .lacks("such a j with no groups")
  subset <- if (missing(.SDcols)) {
    .static(which(!names(columns) %in% keys$variables))
  } else {
    .table_places(.column_query(substitute(.SDcols), FALSE), names(columns), scope)
  }
  if (kind == "value") return(.table_answer(query, columns, rows, keys, !missing(keyby), subset, .lost_key(x), scope))
  .changed_table(x, .assigned_columns(query, columns, rows, keys, subset, scope), substitute(x), scope)
}
