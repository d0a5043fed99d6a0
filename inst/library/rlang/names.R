# What dplyr and purrr export of rlang's.

entry(`rlang::sym`, probe(counts, eval(f("x"))))
`rlang::sym` <- function(x) {
  if (!is.character(x) || length(x) != 1L || is.na(x) || x == "") .lacks("sym() of anything but one name")
  as.name(.static(x))
}

entry(`rlang::set_names`, probe(counts, f(words[1:x]), f(c(x, 1, 2), words), f(c(a = x), NULL)))
`rlang::set_names` <- function(x, nm = x, ...) {
  if (...length() > 0L || is.function(nm) || is.list(nm) || is.object(nm) || is.null(x) || !is.null(dim(x))) {
    .lacks("set_names() with anything but a vector and its names")
  }
  if (!is.null(nm) && length(nm) != length(x)) .left_to_r("there is not a name for each element")
  .with_names(x, if (!is.null(nm)) as.character(nm))
}
