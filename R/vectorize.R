# Functions that R's own code makes inspect their calls or run C, which the compiler cannot follow.

# A plain closure that does what such a function does, or else the function itself.
plain_closure <- function(f) {
  plain <- if (identical(body(f), interpolator_body)) plain_interpolator(environment(f)) else plain_vectorized(f)
  if (is.null(plain)) f else `attributes<-`(plain, attributes(f))
}

# `approxfun()`, `stepfun()` and `ecdf()` all make this function.
interpolator_body <- body(approxfun(0:1, 0:1))

plain_interpolator <- function(parts) {
  if (anyNA(parts$y)) return(NULL)
  arguments <- c(mget(c("x", "y", "yleft", "yright", "f"), parts), method = c("linear", "constant")[[parts$method]])
  code <- quote(function(v) approxfun(x, y, method, yleft, yright, f = f, ties = "ordered")(v))
  eval(code, list2env(arguments, parent = asNamespace("stats")))
}

# Each optional argument doubles the code that stands in for such a function.
max_optional_arguments <- 6L

# What `Vectorize()` was given (FUN, vectorize.args, SIMPLIFY and USE.NAMES), or NULL for any other function.
vectorized_parts <- function(f) {
  if (!is.primitive(f) && identical(body(f), vectorized_body)) environment(f)
}

vectorized_body <- body(Vectorize(function(x) x))

# A closure that does the same by calling `mapply()`, or NULL. Only the arguments that are supplied are passed on.
plain_vectorized <- function(f) {
  parts <- vectorized_parts(f)
  if (is.null(parts)) return(NULL)
  formals <- formals(f)
  optional <- names(formals)[nzchar(vapply(formals, function(default) deparse(default, nlines = 1L), ""))]
  if (length(optional) > max_optional_arguments) return(NULL)
  body <- branch_on_missing(names(formals), optional, parts)
  eval(call("function", formals, body), list2env(list(.vectorized = parts$FUN), parent = baseenv()))
}

branch_on_missing <- function(passed, optional, parts) {
  if (length(optional) > 0L) {
    without <- branch_on_missing(setdiff(passed, optional[[1L]]), optional[-1L], parts)
    with <- branch_on_missing(passed, optional[-1L], parts)
    return(call("if", call("missing", as.name(optional[[1L]])), without, with))
  }
  arguments <- structure(lapply(passed, as.name), names = replace(passed, passed == "...", ""))
  is_mapped <- passed %in% parts$vectorize.args
  as.call(c(
    quote(mapply), FUN = quote(.vectorized), arguments[is_mapped],
    if (!all(is_mapped)) list(MoreArgs = as.call(c(quote(list), arguments[!is_mapped]))),
    list(SIMPLIFY = parts$SIMPLIFY, USE.NAMES = parts$USE.NAMES)
  ))
}

# The function inside `f`, where `f(x, y)` is `mapply()` of it over both arguments; or NULL.
scalar_function_of_two <- function(f) {
  parts <- vectorized_parts(f)
  if (!is.null(parts) && isTRUE(parts$SIMPLIFY) && all(names(formals(f))[1:2] %in% parts$vectorize.args)) parts$FUN
}
