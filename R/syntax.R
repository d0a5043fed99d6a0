# Reading and building R code.

assigners <- c("<-", "=")

# The name of the function that `code` calls, or "".
head_of <- function(code) {
  if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
}

is_call_of <- function(code, names) head_of(code) %in% names

arguments_of <- function(code) as.list(code)[-1L]

statements_of <- function(code) if (head_of(code) == "{") arguments_of(code) else list(code)

is_blank <- function(code) is.name(code) && !nzchar(as.character(code))

mentions <- function(code, names) any(match(all.names(code), names, 0L) > 0L)

# The variable at the heart of `names(x$a)[2]`, or NULL.
root_of <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.name(target) || is.character(target)) as.character(target)
}

# The local variable that a statement sets as a whole, or NULL.
set_by <- function(code) {
  if (is_call_of(code, assigners) && is.name(code[[2L]])) as.character(code[[2L]])
}

# Those short enough to be names.
strings_in <- function(code) {
  if (is.call(code) || is.pairlist(code)) return(as.character(unlist(lapply(code, strings_in))))
  if (is.character(code)) code[!is.na(code) & nzchar(code) & nchar(code, "bytes") < 256L] else character()
}

names2 <- function(x) if (is.null(names(x))) character(length(x)) else names(x)

block <- function(...) as.call(c(as.name("{"), ...))

assignment <- function(name, value) call("<-", if (is.character(name)) as.name(name) else name, value)

only_dots <- formals(function(...) NULL)
only_item <- formals(function(i) NULL)

function_of <- function(names, body, env) {
  eval(call("function", as.pairlist(structure(rep(as.list(only_item), length(names)), names = names)), body), env)
}

frame_of_dots <- function(...) environment()
