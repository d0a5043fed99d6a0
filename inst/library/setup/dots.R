# The code of argument k in the `...` that the closure `f` finds around it.

.dot_code <- function(f, k) eval(as.call(list(function(...) substitute(list(...)), quote(...))), environment(f))[[k + 1L]]

.dot_label <- function(f, k) if (is.name(.dot_code(f, k))) as.character(.dot_code(f, k)) else NA_character_

.dot_is_missing <- function(f, k) {
  eval(as.call(list(function(...) eval(call("missing", as.name(paste0("..", k)))), quote(...))), environment(f))
}

.dot_getter <- function(f, k) as.function(list(.dot_code(f, k)), new.env(parent = .BaseNamespaceEnv))

# A function that evaluates such code in its caller's frame finds that of lapply(), and not the user's.
.dot_getter_of_job <- function(f, k) {
  stopifnot(!any(all.vars(.dot_code(f, k)) %in% c("X", "FUN", "i")))
  .dot_getter(f, k)
}
