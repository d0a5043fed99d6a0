# Environments. An item's own are the compiler's frames.

entry(is.environment, pure, takes_any_class, probe(counts, is.environment(x), is.environment(new.env())))
is.environment <- function(x) typeof(x) == "environment"

entry(as.environment, internal_generic,
  example(as.environment(list(a = x))$a),
  probe(counts, as.environment(list(a = x))$a)
)
as.environment <- function(x) {
  if (is.environment(x)) return(x)
  if (!is.list(x) || is.object(x) && !is.data.frame(x)) .lacks("as.environment() of anything but a list")
  list2env(x, parent = emptyenv())
}

entry(mget, probe(counts, mget("x")), example(mget("x", envir = list2env(list(x = x)))))
mget <- function(x, envir = parent.frame(), inherits = FALSE) {
  lapply(.named(x, x), function(name) get(name, envir = envir, inherits = inherits))
}

entry(Sys.getenv, example(Sys.getenv("R_HOME")), probe(counts, Sys.getenv("no such", "none")))
Sys.getenv <- function(x, unset = "") .environment_variables(x, unset, .this_call())
