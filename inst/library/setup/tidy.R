# What R works out about the code that is given to purrr and dplyr.

# The names that code reads, but for those within formulas of its own.
.free_names <- function(code) {
  if (is.name(code)) return(as.character(code))
  if (is.call(code) && !identical(code[[1L]], quote(`~`))) unlist(lapply(as.list(code), .free_names))
}

# How many arguments a lambda reads, or NA if it is none that a device can call.
.lambda_arity <- function(formula) {
  read <- .free_names(formula[[length(formula)]])
  places <- c(. = 1L, .x = 1L, .y = 2L, setNames(1:9, paste0("..", 1:9)))
  if (length(formula) != 2L || any(grepl("^\\.\\.(\\.|\\d\\d)", read))) NA else max(0L, places[read], na.rm = TRUE)
}

# A formula whose one variable is a side of another, read as code.
.side_as_code <- function(formula, side) .formula_of_code(formula, formula[[side]])

# It does so from version 1.1, which also sorts strings by their bytes.
.dplyr_mixes_types <- function() package_version(getNamespaceVersion("dplyr")) >= "1.1.0"

.head_name <- function(code) if (is.call(code)) sub("^[[:alnum:].]+::", "", deparse1(code[[1L]])) else ""

.arguments_in <- function(call) as.list(call)[-1L]

.is_pipe <- function(code) is.call(code) && identical(code[[1L]], quote(`%>%`))

# A chain of pipes as nested calls, or NULL.
.piped_call <- function(lhs, rhs) {
  f <- .piped_function(rhs)
  if (identical(lhs, quote(.)) || is.null(f)) return(NULL)
  if (!.is_pipe(lhs)) return(as.call(list(f, lhs)))
  inner <- .piped_call(lhs[[2L]], lhs[[3L]])
  if (!is.null(inner)) as.call(list(f, inner))
}

.piped_function <- function(rhs) {
  if (.head_name(rhs) %in% c("function", "(", "return", "::")) return(NULL)
  if (is.name(rhs)) rhs <- as.call(list(rhs))
  has_dot <- .head_name(rhs) == "{" || any(vapply(.arguments_in(rhs), identical, NA, quote(.)))
  if (!has_dot) rhs <- as.call(append(as.list(rhs), quote(.), 1L))
  call("function", formals(function(.) NULL), rhs)
}

# Whether code has `!!`, `{{` or `:=`, which rlang does not evaluate as R does.
.has_injection <- function(code) {
  if (!is.call(code)) return(FALSE)
  head <- .head_name(code)
  head == ":=" || head %in% c("!", "{") && length(code) == 2L && .head_name(code[[2L]]) == head ||
    any(vapply(as.list(code), .has_injection, NA))
}

.is_doubled <- function(code, head) {
  .head_name(code) == head && length(code) == 2L && .head_name(code[[2L]]) == head && length(code[[2L]]) == 2L
}

.is_operation <- function(code) grepl("^([-+*/^:<>]|[<>=!]=|%.*%)$", .head_name(code))

# The code with f(operand, is_embraced) in the place of each `{{ operand }}` and `!!operand`.
.with_injections <- function(code, f, is_operand = FALSE) {
  if (!is.call(code)) return(code)
  if (.is_doubled(code, "{") && is.name(code[[2L]][[2L]])) return(f(code[[2L]][[2L]], TRUE))
  if (.is_doubled(code, "!") && .head_name(code[[2L]][[2L]]) != "!") {
    inner <- code[[2L]][[2L]]
    if (!.is_operation(inner)) return(f(inner, FALSE))
    # To rlang, `!!` binds more tightly than any operator.
    if (is_operand || length(inner) != 3L) return(code)
    inner[[2L]] <- call("!", call("!", inner[[2L]]))
    return(as.call(lapply(inner, .with_injections, f)))
  }
  as.call(lapply(code, .with_injections, f, .is_operation(code)))
}

.injections_in <- function(code) {
  found <- list()
  .with_injections(code, function(operand, is_embraced) {
    found[[length(found) + 1L]] <<- list(code = operand, name = deparse1(operand), is_embraced = is_embraced)
  })
  found
}

.with_injected <- function(code, values) {
  k <- 0L
  .with_injections(code, function(...) values[[k <<- k + 1L]])
}

.substitution_of <- function(name) call("substitute", name)

# The arguments of a verb, each with the label of its column.
.tidy_terms <- function(call) {
  codes <- .arguments_in(call)
  tags <- if (is.null(names(codes))) character(length(codes)) else names(codes)
  is_given <- vapply(codes, function(code) !is.name(code) || nzchar(code), NA)
  Map(.tidy_term, codes[is_given], tags[is_given], USE.NAMES = FALSE)
}

.tidy_term <- function(code, tag) {
  label <- if (nzchar(tag)) tag else rlang::as_label(code)
  list(code = code, label = label, is_named = nzchar(tag), head = .head_name(code), is_name = is.name(code))
}

# Which of the `columns` code may read.
.columns_read <- function(code, columns) {
  read <- all.names(code)
  which(columns %in% read | any(c(".data", "get", "mget", "exists", "eval", "as.formula", "~") %in% read))
}

# The variables that a selection reads besides columns, with NA if it calls anything unusual.
.selection_inputs <- function(code, columns) {
  head <- .head_name(code)
  within <- function(columns) unique(unlist(lapply(.arguments_in(code), .selection_inputs, columns)))
  tests <- c("is.numeric", "is.character", "is.factor", "is.logical")
  helpers <- c("all_of", "any_of", "starts_with", "ends_with", "contains", "matches", "num_range", "everything",
               "last_col", "paste0", "paste")
  as.character(
    if (!is.call(code)) setdiff(all.vars(code), columns)
    else if (head %in% c("list", "c", "-", "!", ":", "&", "|", "(")) within(columns)
    else if (head %in% helpers) within(NULL)
    else if (head != "where" || !deparse1(code[[2L]]) %in% tests) NA
  )
}

.selected_places <- function(code, kinds, inputs, renames) {
  empty <- list(number = double(), text = character(), factor = factor(), logical = logical(), other = list())
  if (.head_name(code) == "list") code[[1L]] <- quote(c)
  select <- if (renames) tidyselect::eval_rename else tidyselect::eval_select
  select(code, setNames(empty[kinds], names(kinds)), list2env(inputs, parent = asNamespace("dplyr")))
}

.across_arguments <- function(code) match.call(function(.cols, .fns, ..., .names) NULL, code)

.across_columns <- function(code) {
  columns <- .across_arguments(code)$.cols
  if (is.null(columns)) quote(everything()) else columns
}

# Whether a function within the code has a `.` or `.x` of its own.
.takes_own_dot <- function(code) {
  if (!is.call(code)) return(FALSE)
  if (.head_name(code) == "function" && any(names(code[[2L]]) %in% c(".", ".x"))) return(TRUE)
  any(vapply(as.list(code), .takes_own_dot, NA))
}

# A term for each column and function of a call of across(), or NULL.
.across_terms <- function(code, columns) {
  given <- .across_arguments(code)
  is_list <- .head_name(given$.fns) == "list"
  functions <- if (is_list) .arguments_in(given$.fns) else list(given$.fns)
  pattern <- if (!is.null(given$.names)) given$.names else if (is_list) "{.col}_{.fn}" else "{.col}"
  extras <- .arguments_in(given)[!names(.arguments_in(given)) %in% c(".cols", ".fns", ".names")]
  is_plain <- is.character(pattern) && !grepl("{", gsub("\\{\\.?(col|fn)\\}", "", pattern), fixed = TRUE)
  if (!is_plain || is_list && !all(nzchar(c(names(functions), "")[seq_along(functions)]))) return(NULL)
  if (length(extras) > 0L && (.dplyr_mixes_types() || !all(vapply(extras, is.atomic, NA)))) return(NULL)
  if ("~" %in% all.names(given$.fns) && .takes_own_dot(given$.fns)) return(NULL)
  term <- function(column, f, tag) {
    name <- as.name(column)
    code <- if (is.null(f)) name
    else if (.head_name(f) == "~") do.call(substitute, list(f[[2L]], list(. = name, .x = name)))
    else as.call(c(f, name, extras))
    .tidy_term(code, gsub("\\{\\.?fn\\}", tag, gsub("\\{\\.?col\\}", column, pattern)))
  }
  tags <- if (is_list) names(functions) else "1"
  unname(Map(term, rep(columns, each = length(tags)), functions, tags))
}

.first_argument <- function(code) code[[2L]]

.dplyr_sort_method <- function(call) {
  if (dplyr::arrange(data.frame(a = c("a", "B")), !!quote(a))$a[[1L]] == "B") "radix" else "auto"
}

# Whether all the variables of some code are `columns`, or are made by its own arguments.
.reads_only <- function(code, columns) all(all.vars(code) %in% c(columns, names(code)))

.frame_named <- function(labels) list2DF(setNames(as.list(seq_along(labels)), labels))

.message_of <- function(code) tryCatch(if (is.null(code)) NULL, message = conditionMessage)

.message_of_summarise <- function(kept, home, call) {
  labels <- make.unique(c(kept, "last"))
  .message_of(eval(bquote(dplyr::summarise(.(dplyr::grouped_df(.frame_named(labels), labels)), 0)), home))
}

.message_of_select <- function(absent, call) .message_of(dplyr::select(dplyr::grouped_df(.frame_named(absent), absent)))

.message_of_join <- function(keys, call) .message_of(dplyr::left_join(.frame_named(keys), .frame_named(keys)))
