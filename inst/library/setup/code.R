# Code as a value: R puts it together and takes it apart. `tags` are the names of the parts, with "" for none.

.symbol <- function(name) if (nzchar(name)) as.name(name) else formals(function(gap) NULL)[[1L]]

.list_of <- function(tags, ...) if (any(nzchar(tags))) structure(list(...), names = tags) else list(...)

.call_of <- function(tags, ...) as.call(.list_of(tags, ...))

.as_call <- function(parts) as.call(parts)

.expression_of <- function(tags, ...) as.expression(.list_of(tags, ...))

.edited_code <- function(name, code, ...) {
  if (name == "$") code[[..1, exact = FALSE]] else get(sub("$", "[[", name, fixed = TRUE), baseenv())(code, ...)
}

# Unlike all.names(), it looks among the defaults of functions too.
.symbols_of_code <- function(code) {
  if (is.symbol(code)) return(as.character(code))
  if (is.language(code) || is.pairlist(code)) unique(unlist(lapply(as.list(code), .symbols_of_code)))
}

.function_from <- function(code) eval(code, baseenv())

.function_of_code <- function(code) {
  eval(call("function", NULL, if (is.expression(code)) as.call(c(quote(`{`), as.list(code))) else code), baseenv())
}

.is_function_of_code <- function(f) identical(environment(f), baseenv())

# A copy that the compiler does not know by name, or NULL.
.source_of <- function(f) {
  if (typeof(f) == "closure") `environment<-`(f, new.env(parent = environment(f)))
}

# Whether its R code may be all that there is to it.
.may_compile <- function(f) {
  ends <- c(".Internal", ".Call", ".C", ".Fortran", ".External", ".External2", ".External.graphics")
  names <- if (typeof(f) == "closure") all.names(body(f)) else ends
  if (any(ends %in% names) || environmentName(environment(f)) %in% c("graphics", "grDevices")) return(FALSE)
  # With no branch, it comes to all that it calls.
  called <- if (!any(c("if", "UseMethod") %in% names)) setdiff(.calls_in(body(f)), .functions_without_effects)
  all(vapply(Filter(is.function, lapply(called[nzchar(called)], .own_function)), .may_compile, NA))
}

# Each of `...` takes the place of one of `symbols`, or is one of those that take the place of `...`.
.substituted <- function(code, has_dots, symbols, tags, ...) {
  parts <- list(...)
  is_dot <- symbols == "..."
  variables <- new.env()
  if (has_dots) variables <- do.call(function(...) environment(), structure(parts[is_dot], names = tags[is_dot]))
  for (k in which(!is_dot)) variables[[symbols[[k]]]] <- parts[[k]]
  eval(call("substitute", code, variables))
}

# Each `.()` gives way to the next of `...`.
.unquoted <- function(code, ...) {
  parts <- list(...)
  used <- 0L
  fill <- function(code) {
    if (!is.call(code) && !is.pairlist(code) || is.null(code)) return(code)
    if (is.call(code) && identical(code[[1L]], quote(.))) return(parts[[used <<- used + 1L]])
    (if (is.call(code)) as.call else as.pairlist)(lapply(code, fill))
  }
  fill(code)
}

.matched_call <- function(definition, written, method, expands, tags, ...) {
  head <- if (nzchar(method)) as.name(method) else written[[1L]]
  match.call(definition, .call_of(c("", tags), head, ...), expands, emptyenv())
}

.matched_choices <- function(given, choices, several) match.arg(given, choices, several)

.formals_of_function <- function(f) formals(f)

.body_of_function <- function(f) body(f)

# Those that may evaluate the variables of a formula.
.fitters_among <- function(names) {
  takes_formula <- function(name) any(c("formula", "data", "y") %in% .formals_in_r(name)) && name != "identical"
  Filter(function(name) !startsWith(name, ".") && takes_formula(name), names)
}

.with_formals <- function(f, value) {
  if (identical(as.list(formals(f)), as.list(value))) f else `formals<-`(f, baseenv(), value)
}

.with_body <- function(f, value) `body<-`(f, baseenv(), value)

# Whether this argument of a call may be among its `...`.
.passes_on <- function(call, name) !name %in% names(call) && any(vapply(as.list(call), identical, NA, quote(...)))

# One of R's functions on the values `...`, with the record of `call` that it would have made.
.called_as <- function(call, name, ...) {
  value <- .own_function(name)(...)
  call <- .recorded_call(call, name)
  if (is.list(value)) `$<-`(value, "call", call) else `attr<-`(value, "call", call)
}

.recorded_call <- function(call, name) {
  if (length(.generic_of(name)) > 0L) call[[1L]] <- as.name(paste0(name, ".default"))
  call
}
