# purrr's functions that fold, filter and flatten lists.

.check_direction <- function(direction) {
  if (!identical(direction[[1L]], "forward")) .lacks("a `.dir` other than \"forward\"")
}

# `.f` is passed the symbols `out` and `elt`, of which rbind() makes labels.
.folded <- function(.x, .f, .init, .keeps_all, ...) {
  x <- .mapped_input(.x)
  f <- .mapper_of(.f)
  if (missing(.init) && length(x) == 0L) stop("there is nothing to start from")
  used <- if (missing(.init)) 1L else 0L
  out <- if (missing(.init)) x[[1L]] else .init
  states <- if (.keeps_all) list(out)
  for (k in used + seq_len(length(x) - used)) {
    elt <- x[[k]]
    out <- forceAndCall(2L, f, out, elt, ...)
    if (.keeps_all) states <- c(states, list(out))
  }
  if (.keeps_all) states else out
}

entry(`purrr::reduce`, functional, takes_any_class, probe(gappy, f(x, `-`), f(list(x, x), rbind, .init = 0)))
`purrr::reduce` <- function(.x, .f, ..., .init, .dir = "forward") {
  .check_direction(.dir)
  .folded(.x, .f, .init, FALSE, ...)
}

entry(`purrr::accumulate`, functional, takes_any_class,
  probe(gappy, f(x, ~ .x / 2 + .y), f(x, `+`, .init = 1L), f(x, c, .init = 1:2))
)
`purrr::accumulate` <- function(.x, .f, ..., .init, .dir = "forward", .simplify = NA, .ptype = NULL) {
  .check_direction(.dir)
  if (isTRUE(.simplify) || !is.null(.ptype)) .lacks("`.simplify = TRUE` or `.ptype`")
  states <- .folded(.x, .f, .init, TRUE, ...)
  labels <- if (!is.null(names(.x))) c(if (!missing(.init)) ".init", names(.x))
  for (state in states) if (is.list(state) || !is.null(dim(state))) .lacks("accumulating lists or arrays")
  is_flat <- is.na(.simplify) && .usually(length(states[[1L]]) == 1L) && .usually(!is.na(.common_length(states)))
  .named(if (is_flat) .joined_vectors(states) else states, labels)
}

.verdicts <- function(x, test, ...) {
  verdicts <- purrr::map(x, test, ...)
  for (verdict in verdicts) if (!isTRUE(verdict) && !isFALSE(verdict)) .left_to_r("a test gives neither TRUE nor FALSE")
  c(logical(), .flattened(verdicts))
}

entry(`purrr::keep`, functional, takes_any_class, probe(numbers, f(x, ~ .x > 2)))
`purrr::keep` <- function(.x, .p, ...) .x[.verdicts(.x, .p, ...)]

entry(`purrr::discard`, functional, takes_any_class, probe(gappy, f(x, is.na)))
`purrr::discard` <- function(.x, .p, ...) .x[!.verdicts(.x, .p, ...)]

entry(`purrr::compact`, probe(counts, f(list(a = x, b = NULL, c = x[0L]))))
`purrr::compact` <- function(.x, .p) {
  if (!missing(.p)) .lacks("`.p`")
  .x[lengths(.x) > 0L]
}

entry(`purrr::possibly`, functional, probe(counts, f(function(a) if (a > 2L) stop("no") else a, -1L)(x)))
`purrr::possibly` <- function(.f, otherwise = NULL, quiet = TRUE) {
  if (!isTRUE(quiet)) .lacks("`quiet = FALSE`")
  .f <- .mapper_of(.f)
  force(otherwise)
  function(...) tryCatch(.f(...), error = function(condition) otherwise)
}

.flattened_plainly <- function(parts) {
  for (part in parts) {
    if (is.list(part) || !is.null(attributes(part))) .lacks("flattening lists, or vectors with attributes")
  }
  .joined_vectors(parts)
}

entry(`purrr::list_c`, probe(counts, f(list(a = x, b = c(1.5, x)))))
`purrr::list_c` <- function(x, ..., ptype = NULL) {
  if (...length() > 0L || !is.null(ptype) || !is.list(x) || is.data.frame(x)) .lacks("`ptype`, or no plain list")
  .flattened_plainly(x)
}

entry(`purrr::flatten_dbl`, probe(counts, f(list(a = x, b = c(1L, x)))))
`purrr::flatten_dbl` <- function(.x) {
  values <- purrr::list_c(.x)
  if (is.character(values)) .left_to_r("strings are flattened to numbers")
  as.double(values)
}
