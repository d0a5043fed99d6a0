# R itself runs this file's helpers, in set-up. They sort the formulas that items may have: see model-formulas.R.

.are_names <- function(texts) !is.na(texts) & texts == make.names(texts)

# The call of `~` with two sides that a formula or its text is, or NULL. NA is in no real formula, but in many pools.
.model_call <- function(formula) {
  call <- if (is.character(formula)) tryCatch(str2lang(formula), error = function(condition) NULL) else unclass(formula)
  is_model <- is.call(call) && identical(call[[1L]], quote(`~`)) && length(call) == 3L
  if (is_model && !(is.character(formula) && grepl("\\bNA\\b", formula))) as.call(as.list(call))
}

.formula_code <- function(formula) as.call(as.list(unclass(stats::as.formula(formula))))

.reformulated_code <- function(...) .formula_code(stats::reformulate(...))

.are_model_formulas <- function(formulas) lengths(lapply(formulas, .model_call)) > 0L

.with_symbols <- function(call, old, new) do.call(substitute, list(call, lapply(stats::setNames(new, old), as.name)))

# For each formula its `shape`, or 0, and its `place` there. Each of the `shapes` has a formula, and `slots` for the
# symbols in it that stand for several columns. Columns that a model would code differently make different shapes,
# and so do variables that are no columns, which only a formula that `has_scope` may name.
.shapes_of_formulas <- function(formulas, columns, data, has_scope) {
  calls <- lapply(formulas, function(formula) {
    call <- .model_call(formula)
    if (.has_dot(call)) .model_call(.expand_dot(stats::as.formula(call), columns)) else call
  })
  variables <- lapply(calls, function(call) if (has_scope) intersect(all.vars(call), columns) else all.vars(call))
  kinds <- vapply(data, function(x) if (is.null(attributes(x)) && is.numeric(x)) "" else deparse1(x[0L]), "")
  keys <- unlist(Map(function(call, own) {
    if (is.null(call) || !all(own %in% columns)) return(NA_character_)
    paste(c(deparse1(.with_symbols(call, own, sprintf(".v%d", seq_along(own)))), kinds[own]), collapse = ";")
  }, calls, variables), use.names = FALSE)
  shape <- match(keys, unique(keys[!is.na(keys)]), 0L)
  if (!max(shape) %in% 1:8 || sum(lengths(variables) > 0L & shape == 0L) > sum(shape > 0L)) return(NULL)
  shapes <- lapply(seq_len(max(shape)), function(s) {
    named <- matrix(as.character(unlist(variables[shape == s])), sum(shape == s), byrow = TRUE)
    varying <- which(vapply(seq_len(ncol(named)), function(j) any(named[, j] != named[1L, j]), NA))
    symbols <- .column_symbols(ncol(named))[varying]
    slots <- Map(function(j, symbol) {
      list(symbol = symbol, columns = unique(named[, j]), picks = match(named[, j], unique(named[, j])))
    }, varying, symbols)
    call <- .with_symbols(calls[[match(s, shape)]], named[1L, varying], symbols)
    list(formula = stats::as.formula(call, globalenv()), slots = slots, number = s)
  })
  list(shape = shape, place = as.integer(stats::ave(shape, shape, FUN = seq_along)), shapes = shapes)
}

# A column of labels for each formula of a shape.
.labels_of_shape <- function(labels, slots) {
  own <- matrix(labels, length(labels), if (length(slots) > 0L) length(slots[[1L]]$picks) else 1L)
  for (slot in slots) {
    names <- vapply(slot$columns, function(name) deparse1(as.name(name), backtick = TRUE), "")[slot$picks]
    for (i in grep(slot$symbol, labels, fixed = TRUE)) {
      own[i, ] <- mapply(gsub, slot$symbol, names, own[i, ], MoreArgs = list(fixed = TRUE))
    }
  }
  own
}

# Short strings that an item builds lie in a pool of all that their letters can spell, sense or not.
.are_all_spellings <- function(texts) "~" %in% texts || any(grepl("++", texts, fixed = TRUE, useBytes = TRUE))

.spells_only_sums <- function(codes) !grepl("[^[:alnum:]._~+ ]", intToUtf8(codes))

# The columns that can take one another's place as a term beside this response.
.summable_columns <- function(columns, data, response) {
  is_plain <- vapply(data, function(x) is.null(attributes(x)) && is.numeric(x), NA)
  taken <- c(".", columns[duplicated(columns)], if (!is.null(response)) all.vars(.response_code(response)))
  columns[is_plain & .are_names(columns) & !columns %in% taken]
}

.response_code <- function(response) stats::reformulate("1", response)[[2L]]

.column_symbols <- function(count) sprintf(".column.%d.", seq_len(count))

# With no `response`, the first column is that.
.sum_of_columns <- function(response, count) {
  symbols <- .column_symbols(count)
  if (is.null(response)) return(stats::reformulate(symbols[-1L], symbols[[1L]], env = globalenv()))
  stats::reformulate(symbols, response, env = globalenv())
}

.is_response_on_dot <- function(formula) {
  length(formula) == 3L && identical(formula[[3L]], quote(.)) && !"." %in% all.names(formula[[2L]])
}

.with_dot_as <- function(formula, symbols) stats::reformulate(symbols, formula[[2L]], env = globalenv())

.crossed_texts <- function(choices, sep) {
  do.call(paste, c(unname(expand.grid(lapply(choices, as.vector), stringsAsFactors = FALSE)), sep = sep))
}
