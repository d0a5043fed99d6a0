# A rewrite takes a `site`, which is one evaluation of a looping call, and gives that call's value. A site has:
#   original  the function that the user called
#   written   the call as the user wrote it
#   call      the same, with the loops among its arguments rewritten
#   env       where it is evaluated
#   batch     what the jobs of one gpuize() share (gpuize-jobs.R)

# Evaluates the site's call with `f` as its function. Further arguments are added to it.
call_as <- function(site, f, ...) {
  eval(as.call(c(list(f), arguments_of(site$call), list(...))), site$env)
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
