# The code of argument k in the `...` that the closure `f` finds around it.

.on_dots_of <- function(f, reader) eval(as.call(list(reader, quote(...))), environment(f))

.dot_code <- function(f, k) .on_dots_of(f, function(...) substitute(list(...)))[[k + 1L]]

.dot_label <- function(f, k) if (is.name(.dot_code(f, k))) as.character(.dot_code(f, k)) else NA_character_

.dot_is_missing <- function(f, k) .on_dots_of(f, function(...) eval(call("missing", as.name(paste0("..", k)))))

.dot_getter <- function(f, k) as.function(list(.dot_code(f, k)), new.env(parent = .BaseNamespaceEnv))

# A function that evaluates such code in its caller's frame finds that of lapply(), and not the user's.
.dot_getter_of_job <- function(f, k) {
  stopifnot(!any(all.vars(.dot_code(f, k)) %in% c("X", "FUN", "i")))
  .dot_getter(f, k)
}
