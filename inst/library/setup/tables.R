# What R works out about the code of a data.table's i, j and by.

.table_pointer <- function() attr(data.table::data.table(a = 0), ".internal.selfref")

.rewritten_calls <- function(code, f) {
  if (!is.call(code) || .head_name(code) %in% c("function", "~", "[")) return(code)
  f(as.call(lapply(code, .rewritten_calls, f)))
}

.with_lists <- function(code) {
  .rewritten_calls(code, function(call) if (.head_name(call) == ".") `[[<-`(call, 1L, quote(list)) else call)
}

# In i, order() sorts strings by their bytes, and takes a minus sign for any type.
.as_radix_order <- function(call) {
  if (!identical(call[[1L]], quote(order))) return(call)
  keys <- .arguments_in(call)
  is_negated <- vapply(keys, function(key) .head_name(key) == "-" && length(key) == 2L, NA)
  if (is.null(names(keys))) keys <- c(ifelse(is_negated, lapply(keys, function(key) rev(as.list(key))[[1L]]), keys),
                                      decreasing = as.call(c(quote(base::c), as.list(is_negated))))
  as.call(c(quote(base::order), keys, method = "radix"))
}

.row_query <- function(code) {
  is_negated <- .head_name(code) == "!"
  if (is_negated) code <- code[[2L]]
  list(
    code = .rewritten_calls(.with_lists(code), .as_radix_order), is_negated = is_negated,
    sees_columns = is_negated || !is.name(code) || identical(code, quote(.N))
  )
}

.name_in_table <- function(code) if (is.name(code)) sub("^\\.(N|I|GRP)$", "\\1", as.character(code)) else ""

# The list that j ends in takes the names of its variables.
.with_tags <- function(code) {
  head <- .head_name(code)
  for (k in if (head == "{") length(code) else if (head == "if") 3:length(code)) code[k] <- list(.with_tags(code[[k]]))
  if (head != "list") return(code)
  tags <- if (is.null(names(code))) character(length(code)) else names(code)
  names(code) <- c("", ifelse(tags == "", vapply(code, .name_in_table, ""), tags)[-1L])
  code
}

# The variables that are given as `na.rm`, and so are no columns.
.flags_in <- function(code) {
  if (is.call(code)) c(all.vars(as.list(code)[["na.rm"]]), unlist(lapply(.arguments_in(code), .flags_in)))
}

# Whether data.table has its own code for all of j, which rounds in its own way. Its versions differ, so it is asked on
# a sample, if j calls nothing that could have an effect.
.is_optimised <- function(code, is_joined = FALSE) {
  summaries <- c("sum", "mean", "median", "sd", "var", "weighted.mean")
  others <- c("min", "max", "prod", "first", "last", "head", "tail", "shift")
  calls <- setdiff(all.names(code), all.vars(code))
  is_harmless <- all(calls %in% c(summaries, others, "list", "lapply", "{", "[", "[[", ":="))
  if (!is_harmless || !any(summaries %in% all.names(code))) return(FALSE)
  flags <- setdiff(.flags_in(code), c("T", "F"))
  applied <- if ("lapply" %in% calls) c(summaries, others)
  columns <- c(setdiff(all.vars(code), c(flags, applied, "T", "F", ".N", ".SD", ".I", ".GRP", ".NGRP")), ".v", ".u")
  sample <- data.table::as.data.table(sapply(columns, function(name) c(1, 1), simplify = FALSE))
  scope <- list2env(sapply(flags, function(name) TRUE, simplify = FALSE), parent = globalenv())
  query <- bquote(.(sample)[, .(code), by = ".u", verbose = TRUE])
  if (is_joined) query <- bquote(.(sample)[list(.u = 1), .(code), by = ".u", on = ".u", verbose = TRUE])
  report <- utils::capture.output(invisible(try(suppressWarnings(suppressMessages(eval(query, scope))), silent = TRUE)))
  any(grepl("GForce TRUE|GForce optimized j", report))
}

# `kind` is "columns", "assignment", "value" or "unknown".
# From version 1.15, data.table gives columns of different lengths for `.(mean(x), head(x, 2))` by group.
.may_be_ragged <- function(code) {
  parts <- if (.head_name(code) == "list") .arguments_in(code)
  heads <- vapply(parts, .head_name, "")
  takes_one <- vapply(parts, function(part) length(part) == 3L && is.numeric(part[[3L]]) && part[[3L]] == 1, NA)
  is_long <- heads == "shift" | (heads %in% c("head", "tail") & !takes_one)
  any(is_long) && length(parts) > 1L && !all(heads == "shift") && utils::packageVersion("data.table") >= "1.15.0"
}

# By group, data.table names the parts of `c(.N, lapply(.SD, f))` itself. NULL where this cannot tell how.
.with_group_names <- function(code) {
  if (.head_name(code) != "c" || !".SD" %in% all.vars(code)) return(code)
  parts <- .arguments_in(code)
  is_count <- vapply(parts, identical, NA, quote(.N))
  is_over_columns <- function(part) .head_name(part) == "lapply" && identical(.arguments_in(part)[1L], list(quote(.SD)))
  if (!is.null(names(code)) || any(is_count) && !all(vapply(parts[!is_count], is_over_columns, NA))) return(NULL)
  code[c(FALSE, is_count)] <- list(quote(list(N = .N)))
  code
}

.column_query <- function(code, with, has_groups = FALSE, is_joined = FALSE) {
  code <- .with_lists(code)
  head <- .head_name(code)
  is_dropped <- head %in% c("-", "!") && length(code) == 2L
  chosen <- if (is_dropped) code[[2L]] else code
  is_outer <- is.name(chosen) && startsWith(as.character(chosen), "..")
  is_constant <- length(all.vars(code)) == 0L && (!is.call(code) || head %in% c("c", "paste", "paste0", "-", "!", ":"))
  if (head == ":=") return(.assignment_query(code))
  if (is_outer) chosen <- as.name(substring(as.character(chosen), 3L))
  if (is_outer || is_constant || !with) return(list(kind = "columns", code = chosen, is_dropped = is_dropped))
  named <- if (has_groups) .with_group_names(code) else code
  is_unknown <- is.null(named) || has_groups && .may_be_ragged(code) || .head_name(chosen) == ":" ||
    any(all.names(code) %in% c(":=", "let", "eval", "mget", ".BY")) ||
    any(startsWith(all.vars(code), "..")) || is_dropped && .head_name(chosen) == "("
  list(
    kind = if (is_unknown) "unknown" else "value", code = .with_tags(named), label = .name_in_table(code),
    is_renamed = !identical(named, code), is_optimised = has_groups && .is_optimised(code, is_joined)
  )
}

.assignment_query <- function(code) {
  is_tagged <- !is.null(names(code))
  targets <- if (is_tagged) names(code)[-1L] else if (is.name(code[[2L]])) as.character(code[[2L]]) else code[[2L]]
  list(
    kind = "assignment", targets = targets, code = if (is_tagged) `[[<-`(code, 1L, quote(list)) else code[[3L]],
    is_optimised = .is_optimised(if (is_tagged) code else call(":=", ".w", code[[3L]]))
  )
}

# The code of each key under its name, or NULL where the code gives names of columns instead.
.key_query <- function(code, columns, j) {
  code <- .with_lists(code)
  if (is.character(code) || .head_name(code) == "c" || is.name(code) && !as.character(code) %in% columns) return(NULL)
  keys <- if (.head_name(code) == "list") .arguments_in(code) else list(code)
  # data.table is asked for the names that it makes up, unless j may have a part in them.
  sample <- data.table::as.data.table(setNames(as.list(rep(1, length(all.vars(code)))), all.vars(code)))
  made_up <- function() names(eval(bquote(.(sample)[, .N, by = .(code)]), globalenv()))[seq_along(keys)]
  labels <- vapply(keys, .name_in_table, "")
  labels[nzchar(names(keys))] <- names(keys)[nzchar(names(keys))]
  is_settled <- all(nzchar(labels)) || any(all.vars(code) %in% all.vars(j))
  setNames(keys, if (is_settled) labels else tryCatch(made_up(), condition = function(condition) labels))
}

.listed_keys <- function(labels) {
  labels <- unlist(strsplit(labels, ",", fixed = TRUE))
  lapply(setNames(nm = labels), as.name)
}

.variables_of <- function(codes) as.character(unlist(lapply(codes, all.vars)))

# The variable that holds the table which `code` gives, through any assignments to its columns. Otherwise "".
.table_variable <- function(code) {
  is_assignment <- .head_name(code) == "[" && ":=" %in% vapply(.arguments_in(code), .head_name, "")
  if (is_assignment) .table_variable(code[[2L]]) else if (is.name(code)) as.character(code) else ""
}

.sort_query <- function(call) {
  keys <- .arguments_in(call)
  list(labels = vapply(keys, function(key) sub("^-", "", deparse1(key)), ""), descending = vapply(keys, is.call, NA))
}

# `on = .(a, b = c)` as the strings that it stands for.
.join_code <- function(code) {
  is_listed <- .head_name(code) %in% c(".", "list")
  if (is_listed) vapply(.arguments_in(code), deparse1, "") else code
}

# To a package that does not import data.table, `[` is that of data frames.
.knows_data_tables <- function(home) length(eval(quote(data.table::data.table(a = 0, b = 0)[1L]), home)) == 2L
