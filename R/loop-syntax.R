# Reading a loop's code.

subscripts <- c("[", "[[")
removers <- c("rm", "remove")
loopers <- c("for", "while", "repeat")

# What these evaluate, they evaluate in a frame of their own.
own_frames <- c("function", "local", "replicate")

# A name within these may be a column's, or no variable at all.
quoters <- c("~", "quote", "bquote", "expression", "substitute", "with", "within", "subset", "transform")

# These have no effect, so it does no harm to evaluate them once more or once less.
harmless <- c(
  "(", "+", "-", "*", "/", "^", "%%", "%/%", ":", "==", "!=", "<", ">", "<=", ">=", "!", "&", "|", "[", "[[", "$", "c",
  "list", "length", "nrow", "ncol", "NROW", "NCOL", "dim", "names", "seq", "seq_len", "seq_along", "floor", "ceiling",
  "round", "abs", "sqrt", "min", "max", "sum", "which", "which.max", "which.min", "as.integer", "as.character", "paste",
  "paste0", "match", "findInterval", "setdiff", "rev", "coef", "mean", "exp", "log", "unname"
)

# All the variables that a job adds to the user's code start like this.
added_prefix <- ".gpuize_"

added_name <- function(...) as.name(paste0(added_prefix, paste(..., sep = "_")))

# Both in turn, with the value of the first if that `is_used`.
followed_by <- function(code, more, is_used) {
  if (is_used) block(assignment(quote(.gpuize_value), code), more, quote(.gpuize_value)) else block(code, more)
}

# The calls of `heads` within some code, but not within calls of `skipped`.
calls_in <- function(code, heads, skipped = c(own_frames, quoters)) {
  if (!is.call(code) || !mentions(code, heads)) return(NULL)
  head <- head_of(code)
  found <- if (any(head == heads)) list(code)
  if (any(head == skipped)) return(found)
  for (k in seq_along(code)) if (is.call(code[[k]])) found <- c(found, calls_in(code[[k]], heads, skipped))
  found
}

assignments_in <- function(code) calls_in(code, c(assigners, "for"))

roots_of <- function(assignments) {
  roots <- character()
  for (code in assignments) roots <- c(roots, root_of(code[[2L]]))
  roots
}

# The variables of a function's frame, or of that of `local()`.
own_variables <- function(code) {
  inner <- unlist(lapply(arguments_of(code), assignments_in), recursive = FALSE)
  wholes <- Filter(function(code) !is.call(code[[2L]]), inner)
  c(if (head_of(code) == "function") names(code[[2L]]), roots_of(wholes))
}

# The variables that functions within the code change in the code's own frame.
superassigned_in <- function(code, is_within = FALSE) {
  if (!is.call(code) || !mentions(code, "<<-")) return(NULL)
  head <- head_of(code)
  is_frame <- head %in% own_frames
  inner <- unlist(lapply(code, superassigned_in, is_within || is_frame))
  if (is_frame && is_within) return(inner)
  c(if (head == "<<-" && is_within) root_of(code[[2L]]), inner)
}

# The statements such as `failed <<- failed + 1` that stand in the handlers of tryCatch().
pushes_of_handlers <- function(code) {
  if (!mentions(code, "<<-")) return(NULL)
  arguments <- unlist(lapply(calls_in(code, "tryCatch"), function(code) as.list(code)[nzchar(names2(code))]))
  handlers <- Filter(function(code) head_of(code) == "function", arguments)
  Filter(function(code) head_of(code) == "<<-", unlist(lapply(unname(handlers), function(f) statements_of(f[[3L]]))))
}

# Whether the code has a `next` or `break` that belongs to the loop around it.
has_jump <- function(code, jumps = c("next", "break")) {
  found <- calls_in(code, c(jumps, if (mentions(code, jumps)) "for"), c(loopers, "function"))
  any(vapply(found, function(it) head_of(it) != "for" || has_jump(it[[3L]], jumps), NA))
}

is_harmless <- function(code) {
  !is.call(code) || (head_of(code) %in% harmless && all(vapply(arguments_of(code), is_harmless, NA)))
}

called_names <- function(code) {
  names <- all.names(code)
  variables <- all.vars(code, unique = FALSE)
  known <- unique(names)
  known[tabulate(match(names, known), length(known)) > tabulate(match(variables, known), length(known))]
}

is_one_of <- function(code, candidates) any(vapply(candidates, identical, NA, code))

is_whole_number <- function(x) {
  is.numeric(x) && length(x) == 1L && is.null(attributes(x)) && isTRUE(x == trunc(x) && abs(x) < 2^50)
}
