# purrr's functions that make one data frame of many.

.block_maker <- function(f) {
  f <- .mapper_of(f)
  function(...) .with_constant_names(f(...))
}

entry(`purrr::map_dfr`, functional, takes_any_class,
  probe(picks, f(x, ~ c(a = .x, b = 1)), f(x, function(k) data.frame(a = k), .id = "i"))
)
`purrr::map_dfr` <- function(.x, .f, ..., .id = NULL) dplyr::bind_rows(purrr::map(.x, .block_maker(.f), ...), .id = .id)

entry(`purrr::map_df`, functional, takes_any_class, probe(picks, f(x, ~ list(a = .x, b = 1:2))))
`purrr::map_df` <- function(.x, .f, ..., .id = NULL) purrr::map_dfr(.x, .f, ..., .id = .id)

entry(`purrr::map2_dfr`, functional, takes_any_class, probe(picks, f(x, 1, ~ c(a = .x, b = .y))))
`purrr::map2_dfr` <- function(.x, .y, .f, ..., .id = NULL) purrr::pmap_dfr(list(.x, .y), .f, ..., .id = .id)

entry(`purrr::pmap_dfr`, functional, takes_any_class, probe(picks, f(list(x, 1), ~ c(a = .x, b = .y))))
`purrr::pmap_dfr` <- function(.l, .f, ..., .id = NULL) {
  dplyr::bind_rows(purrr::pmap(.l, .block_maker(.f), ...), .id = .id)
}

entry(`purrr::list_rbind`, probe(picks, f(lapply(x, function(k) data.frame(a = k)), names_to = "i")))
`purrr::list_rbind` <- function(x, ..., names_to, ptype = NULL) {
  if (...length() > 0L || !is.null(ptype) || is.data.frame(x)) .lacks("`ptype`, or a data frame as `x`")
  for (part in x) {
    is_alike <- is.data.frame(part) && identical(class(part), class(x[[1L]]))
    if (!is.null(part) && !is_alike) .lacks("binding parts of different classes")
    .check_no_attributes(part)
  }
  tags <- function(parts) if (is.null(names(parts))) seq_along(parts) else names(parts)
  .bound_rows(x, if (!missing(names_to)) names_to, tags)
}
