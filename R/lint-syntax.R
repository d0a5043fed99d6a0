# R keeps the places of statements, but not of the calls in them, so gpuLint() builds calls from the parser's table.
#
# Each call has the attribute `place`, its line and column. Some forms are made plainer: brackets and pipes are gone,
# `x = v` and `v -> x` are `x <- v`, the name after `$` is a string, and a function is
# `.function(body, formal = default)`.

parse_lines <- function(lines) {
  previous <- options(keep.parse.data = TRUE)
  on.exit(options(previous))
  # The parser would count a tab as up to eight columns.
  parse(text = gsub("\t", " ", c(lines, ""), fixed = TRUE), keep.source = TRUE)
}

# All the statements, in braces.
placed_code <- function(parsed) {
  table <- utils::getParseData(parsed)
  if (NROW(table) == 0L) return(call("{"))
  table <- as.list(without_groups(table[table$token != "COMMENT", ]))
  table$children <- split(seq_along(table$id), factor(table$parent, table$id))
  as.call(c(quote(`{`), build_parts(which(table$parent == 0L), table)))
}

# The parser groups the statements that semicolons part, and may put the opening brace in such a group.
without_groups <- function(table) {
  is_group <- table$token == "exprlist"
  repeat {
    inside <- table$parent %in% table$id[is_group]
    if (!any(inside)) return(table[!is_group, ])
    table$parent[inside] <- table$parent[match(table$parent[inside], table$id)]
  }
}

build_parts <- function(rows, table) {
  lapply(rows[!table$terminal[rows]], build_code, table)
}

build_code <- function(row, table) {
  rows <- table$children[[row]]
  code <- if (length(rows) == 1L) {
    build_leaf(rows, table)
  } else if (table$terminal[[rows[[1L]]]]) {
    build_prefix(rows, table)
  } else {
    build_infix(rows, table)
  }
  if (is.call(code) && is.null(attr(code, "place"))) attr(code, "place") <- c(table$line1[[row]], table$col1[[row]])
  code
}

build_leaf <- function(row, table) {
  if (!table$terminal[[row]]) return(build_code(row, table))
  text <- table$text[[row]]
  # The table has only a summary of a long string.
  if (startsWith(text, "[")) "" else if (text == "_") as.name(text) else suppressWarnings(str2lang(text))
}

build_prefix <- function(rows, table) {
  texts <- table$text[rows]
  if (texts[[2L]] %in% c("::", ":::")) {
    name <- as.character(build_leaf(rows[[3L]], table))
    is_known <- texts[[1L]] %in% c("gpuapply", "gpuMagic", "base", "stats")
    return(if (is_known) as.name(name) else call("::", texts[[1L]], name))
  }
  last <- rows[[length(rows)]]
  switch(
    texts[[1L]],
    `(` = build_code(rows[[2L]], table),
    `function` = , `\\` = {
      as.call(c(quote(.function), list(build_code(last, table)), build_arguments(rows[-length(rows)], table)))
    },
    `for` = {
      header <- table$children[[rows[[2L]]]]
      call("for", build_leaf(header[[2L]], table), build_code(header[[4L]], table), build_code(last, table))
    },
    as.call(c(as.name(texts[[1L]]), build_parts(rows, table)))
  )
}

build_infix <- function(rows, table) {
  left <- build_code(rows[[1L]], table)
  operator <- table$text[[rows[[2L]]]]
  if (operator %in% c("(", "[", "[[")) {
    return(as.call(c(if (operator != "(") as.name(operator), list(left), build_arguments(rows, table))))
  }
  right <- build_leaf(rows[[3L]], table)
  switch(
    operator,
    `$` = , `@` = call(operator, left, as.character(right)[1L]),
    `=` = call("<-", left, right),
    `->` = call("<-", right, left),
    `->>` = call("<<-", right, left),
    `|>` = , `%>%` = pipe_into(left, right),
    call(operator, left, right)
  )
}

# The arguments or formals among `rows`, whose second is the opening bracket. An empty one is NULL.
build_arguments <- function(rows, table) {
  rows <- rows[-(1:2)]
  rows <- rows[!table$token[rows] %in% c("')'", "']'")]
  is_comma <- table$token[rows] == "','"
  groups <- unname(split(rows[!is_comma], cumsum(is_comma)[!is_comma]))
  name_of <- function(group) if (table$terminal[[group[[1L]]]]) gsub("^[`\"']|[`\"']$", "", table$text[[group[[1L]]]])
  values <- lapply(groups, function(group) build_parts(group, table)[1L][[1L]])
  structure(values, names = vapply(groups, function(group) toString(name_of(group)), ""))
}

pipe_into <- function(left, right) {
  parts <- if (is.call(right)) as.list(right) else list(right)
  is_placeholder <- vapply(parts, function(part) is.name(part) && as.character(part) %in% c("_", "."), NA)
  parts <- if (any(is_placeholder)) replace(parts, is_placeholder, list(left)) else append(parts, list(left), 1L)
  structure(as.call(parts), place = attr(right, "place"))
}

# The variable that an assignment to `target` changes. Code that R could not run may have anything there.
target_name <- function(target) c(root_of(target), "?")[[1L]]

# The variables that `code` assigns with one of `operators`, once for each time.
assigned_names <- function(code, operators = c("<-", "<<-", "for")) {
  if (!is.call(code)) return(NULL)
  c(if (head_of(code) %in% operators) target_name(code[[2L]]), unlist(lapply(code, assigned_names, operators)))
}

# The variables and functions that `code` takes from around it.
free_names <- function(code) {
  if (!is.call(code)) return(if (is.name(code)) as.character(code))
  inner <- unique(unlist(lapply(code, free_names), use.names = FALSE))
  if (head_of(code) != ".function") return(inner)
  setdiff(inner, c(names(code), assigned_names(code, c("<-", "for"))))
}
