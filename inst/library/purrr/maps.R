# purrr's maps over one, two or many inputs, and the functions that they make of formulas and names.

.function_of_lambda <- function(formula) {
  arity <- .static(.lambda_arity(formula))
  if (is.na(arity)) .lacks("a lambda that has two sides, or that reads `...`")
  code <- .side_as_code(formula, 2L)
  function(...) {
    if (...length() < arity) .left_to_r("a lambda reads an argument that it is not given")
    given <- list(...)[seq_len(arity)]
    names(given) <- .static(paste0("..", seq_len(arity), recycle0 = TRUE))
    .variable(code, 1L, c(given, if (arity > 0L) list(. = ..1, .x = ..1), if (arity > 1L) list(.y = ..2)))
  }
}

.plucked <- function(x, index) {
  if (is.null(x)) return(NULL)
  if (!is.list(x) && !is.vector(x) || is.numeric(index) && (index < 1 || index != trunc(index))) {
    .lacks("plucking from such a value, or at such a place")
  }
  if (.decided(if (is.character(index)) index %in% names(x) else index <= length(x))) x[[index]]
}

.mapper_of <- function(f) {
  if (is.function(f)) return(f)
  if (inherits(f, "formula")) return(.function_of_lambda(f))
  if (!is.character(f) && !is.numeric(f)) .lacks("a `.f` that is no function, formula, name or place")
  path <- .static(f)
  function(x, ...) {
    if (...length() > 0L) .lacks("`.default`")
    for (k in seq_along(path)) x <- .plucked(x, path[[.static(k)]])
    x
  }
}

.mapped_input <- function(x, progress = FALSE) {
  if (!isFALSE(progress)) .lacks("`.progress`")
  if (is.data.frame(x)) return(.frame_columns(x))
  if (!is.null(x) && !is.list(x) && !is.atomic(x)) .lacks("mapping over what is no vector")
  if (is.object(x) && !inherits(x, c("factor", "Date", "table"))) .lacks("mapping over an object of this class")
  x
}

# The list of single values as a vector of the type of `model`, to which they must convert with no loss.
.mapped_vector <- function(parts, model) {
  values <- lapply(unname(parts), function(value) {
    if (is.list(value) || length(value) != 1L) stop("a result is not a single value")
    value <- .bare(unclass(value))
    fits <- if (is.character(model) || is.character(value)) {
      is.character(model) && (is.character(value) || is.logical(value) && is.na(value))
    } else {
      is.double(model) || is.logical(value) || is.integer(model) && is.integer(unclass(value)) ||
        isTRUE(value == trunc(value) && (if (is.logical(model)) value == 0 || value == 1 else abs(value) < 2^31))
    }
    if (!fits) .left_to_r("a result has another type")
    as.vector(value, typeof(model))
  })
  .named(c(model, .flattened(values)), .held_names(parts))
}

entry(`purrr::map`, functional, takes_any_class,
  probe(gappy, f(x, ~ .x + 1), f(list(list(a = x), list(b = 1)), "a"), f(x, max, 1))
)
`purrr::map` <- function(.x, .f, ..., .progress = FALSE) lapply(.mapped_input(.x, .progress), .mapper_of(.f), ...)

entry(`purrr::map_dbl`, functional, takes_any_class, probe(gappy, f(x, ~ . > 1), f(x[0L], abs)))
`purrr::map_dbl` <- function(.x, .f, ...) .mapped_vector(purrr::map(.x, .f, ...), double())

entry(`purrr::map_int`, functional, takes_any_class, probe(numbers, f(x, ~ ceiling(.x))))
`purrr::map_int` <- function(.x, .f, ...) .mapped_vector(purrr::map(.x, .f, ...), integer())

entry(`purrr::map_lgl`, functional, takes_any_class, probe(gappy, f(x, is.na)))
`purrr::map_lgl` <- function(.x, .f, ...) .mapped_vector(purrr::map(.x, .f, ...), logical())

entry(`purrr::map_chr`, functional, takes_any_class, probe(counts, f(1:x, ~ words[.x])))
`purrr::map_chr` <- function(.x, .f, ...) .mapped_vector(purrr::map(.x, .f, ...), character())

entry(`purrr::pmap`, functional, takes_any_class,
  probe(gappy, f(list(x, 1, x), ~ ..1 + ..3), f(data.frame(b = unname(x), a = 1), function(a, b) a - b))
)
`purrr::pmap` <- function(.l, .f, ..., .progress = FALSE) {
  if (!is.list(.l) || length(.l) == 0L) .lacks("an `.l` that is empty or no list")
  inputs <- lapply(.one_by_one(.mapped_input(.l, .progress)), .mapped_input)
  .f <- .mapper_of(.f)
  n <- .joint_length(inputs)
  for (input in inputs) if (length(input) != n && length(input) != 1L) stop("the inputs differ in length")
  parts <- lapply(seq_len(n), function(i) {
    elements <- lapply(inputs, function(input) input[[if (.usually(length(input) != 1L)) i else 1L]])
    do.call(function(...) .f(...), c(elements, list(...)))
  })
  labels <- names(inputs[[1L]])
  .named(parts, if (is.null(labels) || .usually(length(labels) == n)) labels else rep_len(labels, n))
}

entry(`purrr::map2`, functional, takes_any_class, probe(gappy, f(x, 1:4, ~ .x - .y), f(x[1L], x, max)))
`purrr::map2` <- function(.x, .y, .f, ...) purrr::pmap(list(.x, .y), .f, ...)

entry(`purrr::imap`, functional, takes_any_class, probe(gappy, f(x, ~ .y), f(unname(x), ~ .x * .y)))
`purrr::imap` <- function(.x, .f, ...) purrr::map2(.x, if (is.null(names(.x))) seq_along(.x) else names(.x), .f, ...)

entry(`purrr::map2_dbl`, functional, takes_any_class, probe(counts, f(1:x, 1L, `/`)))
`purrr::map2_dbl` <- function(.x, .y, .f, ...) .mapped_vector(purrr::map2(.x, .y, .f, ...), double())

entry(`purrr::map2_int`, functional, takes_any_class, probe(counts, f(1:x, 1L, `+`)))
`purrr::map2_int` <- function(.x, .y, .f, ...) .mapped_vector(purrr::map2(.x, .y, .f, ...), integer())

entry(`purrr::map2_lgl`, functional, takes_any_class, probe(counts, f(1:x, 1L, `>`)))
`purrr::map2_lgl` <- function(.x, .y, .f, ...) .mapped_vector(purrr::map2(.x, .y, .f, ...), logical())

entry(`purrr::map2_chr`, functional, takes_any_class, probe(counts, f(1:x, 1L, ~ words[.y])))
`purrr::map2_chr` <- function(.x, .y, .f, ...) .mapped_vector(purrr::map2(.x, .y, .f, ...), character())

entry(`purrr::pmap_dbl`, functional, takes_any_class, probe(counts, f(list(1:x, 1L), `/`)))
`purrr::pmap_dbl` <- function(.l, .f, ...) .mapped_vector(purrr::pmap(.l, .f, ...), double())

entry(`purrr::pmap_int`, functional, takes_any_class, probe(counts, f(list(1:x, 1L), `+`)))
`purrr::pmap_int` <- function(.l, .f, ...) .mapped_vector(purrr::pmap(.l, .f, ...), integer())

entry(`purrr::pmap_lgl`, functional, takes_any_class, probe(counts, f(list(1:x, 1L), `>`)))
`purrr::pmap_lgl` <- function(.l, .f, ...) .mapped_vector(purrr::pmap(.l, .f, ...), logical())

entry(`purrr::pmap_chr`, functional, takes_any_class, probe(counts, f(list(1:x, 1L), ~ words[.y])))
`purrr::pmap_chr` <- function(.l, .f, ...) .mapped_vector(purrr::pmap(.l, .f, ...), character())

entry(`purrr::imap_dbl`, functional, takes_any_class, probe(counts, f(x:1, `/`)))
`purrr::imap_dbl` <- function(.x, .f, ...) .mapped_vector(purrr::imap(.x, .f, ...), double())

entry(`purrr::imap_int`, functional, takes_any_class, probe(counts, f(x:1, `+`)))
`purrr::imap_int` <- function(.x, .f, ...) .mapped_vector(purrr::imap(.x, .f, ...), integer())

entry(`purrr::imap_lgl`, functional, takes_any_class, probe(counts, f(x:1, `>`)))
`purrr::imap_lgl` <- function(.x, .f, ...) .mapped_vector(purrr::imap(.x, .f, ...), logical())

entry(`purrr::imap_chr`, functional, takes_any_class, probe(counts, f(x:1, ~ words[.y])))
`purrr::imap_chr` <- function(.x, .f, ...) .mapped_vector(purrr::imap(.x, .f, ...), character())
