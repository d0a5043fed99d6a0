# A rewrite takes a `site`, which is one evaluation of a looping call, and gives that call's value. A site has:
#   original  the function that the user called
#   written   the call as the user wrote it
#   call      the same, with the loops among its arguments rewritten
#   env       where it is evaluated
#   dots      what stands in both calls for a `...` of the user's: `..1` and so on, or constants
#   batch     what the jobs of one gpuize() share (gpuize-jobs.R)

# Evaluates the site's call with `f` as its function. Further arguments are added to it.
call_as <- function(site, f, ...) {
  call_with(f, c(arguments_of(site$call), list(...)), site)
}

# FUN may take an argument as code, which `..1` would hide. So the user's `...` is passed on as such, or else what is
# left of it once the original has taken some for itself: the first few, and any by name.
call_with <- function(f, arguments, site) {
  if (length(site$dots) == 0L) return(eval(as.call(c(list(f), arguments)), site$env))
  dots <- site$dots[order(names2(site$dots) %in% c("", names(arguments)))]
  run <- Find(Negate(is.null), lapply(seq_along(dots), run_of_dots, arguments, dots))
  if (is.null(run)) return(call_with(f, arguments, site["env"]))
  taken <- utils::head(dots, -length(run))
  env <- site$env
  if (length(taken) > 0L) {
    env <- new.env(parent = site$env)
    env[["..."]] <- dots_after(names2(taken), site$env)[["..."]]
    reads_dots <- vapply(arguments, function(code) any(startsWith(all.names(code), "..")), NA)
    arguments[reads_dots] <- lapply(arguments[reads_dots], function(code) call("evalq", code, site$env))
  }
  eval(as.call(c(list(f), append(arguments[-run], quote(...), run[[1L]] - 1L))), env)
}

# The places among `arguments` of the `dots` from the `first` on, or NULL.
run_of_dots <- function(first, arguments, dots) {
  rest <- dots[first:length(dots)]
  if (!any(vapply(rest, is.name, NA))) return(NULL)
  runs <- lapply(seq_len(max(length(arguments) - length(rest) + 1L, 0L)) - 1L, `+`, seq_along(rest))
  is_rest <- function(part) identical(unname(part), unname(rest)) && identical(names2(part), names2(rest))
  Find(function(run) is_rest(arguments[run]), runs)
}

# A frame with the `...` of `frame`, less those with these `labels`. Each empty one stands for the first without a name.
dots_after <- function(labels, frame) {
  parameters <- c(ifelse(nzchar(labels), labels, paste0(added_prefix, seq_along(labels))), "...")
  eval(as.call(list(function_of(parameters, quote(environment()), baseenv()), quote(...))), frame)
}

renamed <- function(call, new_names) {
  is_renamed <- names(call) %in% names(new_names)
  names(call)[is_renamed] <- new_names[names(call)[is_renamed]]
  call
}

# For a call that turns out to apply no function, such as `combn(5, 2)`.
passed_over <- function(site, value = call_as(site, site$original)) {
  site$batch$has_passed_over <- TRUE
  value
}

# The place in `call` of the argument that `signature` takes as `name`, or NULL.
argument_place <- function(name, call, signature) {
  call[-1L] <- seq_along(call)[-1L]
  match.call(signature, call)[[name]]
}

# What match.fun() would make of the argument `expr`.
function_given <- function(expr, env) {
  eval(as.call(list(function(FUN) match.fun(FUN), expr)), env)
}
