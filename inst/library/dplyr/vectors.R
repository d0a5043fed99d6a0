# dplyr's functions of vectors. Where its versions differ, as on names and on mixed types, R is left to decide.

.check_tidy_vector <- function(x) {
  if (is.null(x) || is.list(x) || !is.null(dim(x))) .lacks("NULL, a list or an array where dplyr takes a vector")
}

.takes_type_of <- function(value, model) {
  identical(attributes(unname(value)), attributes(unname(model))) && typeof(value) == typeof(model)
}

# One of the `values` for each of n elements, by its place in `choices`. An NA there gives NA.
.chosen_values <- function(values, choices, n) {
  model <- values[[1L]]
  .check_no_further_attributes(model)
  for (value in values) {
    .check_tidy_vector(value)
    if (!is.null(.held_names(value))) .lacks("choosing among named values")
    if (length(value) != 1L && length(value) != n) stop("the values differ in length")
    if (!.takes_type_of(value, model) && !(.static(.dplyr_mixes_types()) && .are_plain_numbers(value, model))) {
      .left_to_r("the values differ in type")
    }
  }
  plain <- lapply(values, .bare)
  missing_value <- .flattened(lapply(plain, function(value) value[0L]))[NA_integer_]
  .shaped_like(.tabulate(n, function(i) {
    chosen <- missing_value
    for (k in seq_along(plain)) chosen <- .pick(choices[[i]] %in% k, .cycle(plain[[.static(k)]], i), chosen)
    chosen
  }), model)
}

.are_plain_numbers <- function(a, b) .is_number(a) && .is_number(b) && is.null(oldClass(a)) && is.null(oldClass(b))

.check_condition <- function(condition) {
  if (!is.logical(condition)) stop("a condition is not logical")
  if (!is.null(dim(condition))) .lacks("an array as a condition")
}

.check_unnamed_condition <- function(condition) {
  .check_condition(condition)
  if (!is.null(.held_names(condition)) && .static(.dplyr_mixes_types())) .lacks("a condition with names")
}

entry(`dplyr::if_else`, probe(numbers, f(c(NA, x > 2), c(1, x), 0), f(x > 2, "a", "b", "c")))
`dplyr::if_else` <- function(condition, true, false, missing = NULL) {
  .check_unnamed_condition(condition)
  choices <- 2L - .bare(condition)
  values <- list(true, false)
  if (is.null(missing)) return(.chosen_values(values, choices, length(choices)))
  .chosen_values(c(values, list(missing)), replace(choices, is.na(choices), 3L), length(choices))
}

.side_of <- function(formula, side) .variable(.side_as_code(formula, side), 1L, NULL)

entry(`dplyr::case_when`, probe(numbers, f(x > 5 ~ x, c(NA, x[-1L] > 2) ~ 0), f(x > 2 ~ "a", TRUE ~ "b")))
`dplyr::case_when` <- function(..., .default = NULL) {
  if (!is.null(.default) && !.static(.dplyr_mixes_types())) .left_to_r("this dplyr has no `.default`")
  cases <- lapply(list(...), function(case) {
    if (!inherits(case, "formula") || !.static(length(case) == 3L)) .lacks("a case that is no formula with two sides")
    list(test = .side_of(case, 2L), value = .side_of(case, 3L))
  })
  tests <- lapply(cases, function(case) case$test)
  values <- c(lapply(cases, function(case) case$value), if (!is.null(.default)) list(.default))
  n <- .joint_length(c(tests, values))
  for (test in tests) {
    .check_unnamed_condition(test)
    if (length(test) != 1L && length(test) != n) stop("the conditions differ in length")
  }
  choices <- .tabulate(n, function(i) {
    choice <- if (is.null(.default)) NA_integer_ else length(values)
    for (k in rev(seq_along(tests))) choice <- .pick(isTRUE(.cycle(tests[[.static(k)]], i)), k, choice)
    choice
  })
  .chosen_values(unname(values), choices, n)
}

entry(`dplyr::coalesce`, probe(gappy, f(unname(x), 0)))
`dplyr::coalesce` <- function(...) {
  values <- list(...)
  if (!is.null(names(values))) .lacks("named arguments to coalesce()")
  n <- .joint_length(values)
  choices <- rep_len(1L, n)
  for (k in rev(seq_along(values))) choices[rep_len(!is.na(.bare(values[[.static(k)]])), n)] <- k
  .chosen_values(values, choices, n)
}

# x at `places`, or `default` where there is none such.
.shifted_values <- function(x, places, default) {
  .check_key(x)
  .check_no_further_attributes(x)
  if (!is.null(.held_names(x))) .lacks("shifting a named vector")
  is_within <- places >= 1L & places <= length(x)
  shifted <- .take_rows(x, replace(places, !is_within, NA))
  if (is.null(default) || is.logical(default) && length(default) == 1L && is.na(default)) return(shifted)
  if (length(default) != 1L) stop("`default` is not a single value")
  if (!.takes_type_of(default, x)) {
    if (!.are_plain_numbers(default, x) || !is.double(x) && .static(.dplyr_mixes_types())) {
      .left_to_r("`default` has another type")
    }
  }
  .shaped_like(replace(.bare(shifted), !is_within, .bare(default)), x)
}

.shift_count <- function(n, order_by, ...) {
  if (!is.null(order_by) || ...length() > 0L) .lacks("`order_by`")
  if (!is.numeric(n) || length(n) != 1L || is.na(n) || n < 1 || n != trunc(n)) .left_to_r("`n` is no count")
  as.integer(n)
}

entry(`dplyr::lag`, takes_any_class, probe(numbers, f(x), f(x, 2, default = 0), f(halves[x], 9L)))
`dplyr::lag` <- function(x, n = 1L, default = NULL, order_by = NULL, ...) {
  .shifted_values(x, seq_along(x) - .shift_count(n, order_by, ...), default)
}

entry(`dplyr::lead`, takes_any_class, probe(numbers, f(x), f(x, 2, default = 0)))
`dplyr::lead` <- function(x, n = 1L, default = NULL, order_by = NULL, ...) {
  .shifted_values(x, seq_along(x) + .shift_count(n, order_by, ...), default)
}

entry(`dplyr::nth`, probe(numbers, f(x, 2), f(x, -2), f(x, 9), f(x, 9, default = 0)))
`dplyr::nth` <- function(x, n, order_by = NULL, default = NULL) {
  .check_tidy_vector(x)
  place <- .shift_count(abs(n), order_by)
  if (n < 0) place <- length(x) + 1L - place
  if (!is.null(default) && !.takes_type_of(default, x)) .lacks("a `default` of another type")
  if (!is.null(.held_names(x)) && (place < 1L || place > length(x) || .static(.dplyr_mixes_types()))) {
    .left_to_r("an element of a named vector may have a name")
  }
  value <- .shifted_values(unname(x), place, default)
  if (!inherits(x, "difftime") || .static(.dplyr_mixes_types())) return(value)
  if (place < 1L || place > length(x)) .left_to_r("there is no such element") else unname(x)[[place]]
}

entry(`dplyr::first`, probe(numbers, f(x), f(x[0L])))
`dplyr::first` <- function(x, order_by = NULL, default = NULL) dplyr::nth(x, 1L, order_by, default)

entry(`dplyr::last`, probe(numbers, f(x), f(x[0L])))
`dplyr::last` <- function(x, order_by = NULL, default = NULL) dplyr::nth(x, -1L, order_by, default)

entry(`dplyr::between`, probe(gappy, f(x, 0.5, 2)))
`dplyr::between` <- function(x, left, right) {
  for (part in list(x, left, right)) if (!is.numeric(part) || is.object(part)) .lacks("between() of no numbers")
  if (length(left) != 1L || length(right) != 1L || anyNA(c(left, right))) .left_to_r("a bound is no single number")
  .bare(x) >= .bare(left) & .bare(x) <= .bare(right)
}

entry(`dplyr::n_distinct`, probe(gappy, f(x), f(x, na.rm = TRUE), f(x, x > 0)))
`dplyr::n_distinct` <- function(..., na.rm = FALSE) {
  keys <- list(...)
  for (key in keys) if (length(key) != length(..1)) .lacks("n_distinct() of vectors that differ in length")
  if (na.rm) keys <- .columns_at(keys, which(complete.cases(...)))
  .combined_codes(keys)$count
}

entry(`dplyr::desc`, probe(gappy, f(x), f(sizes[x > 0])))
`dplyr::desc` <- function(x) {
  .check_tidy_vector(x)
  if (is.character(x)) .lacks("desc() of strings, except as a key of arrange()")
  if (is.logical(x)) return(-rank(.bare(x), "keep", "min"))
  -(if (is.factor(x)) as.integer(x) else if (is.null(oldClass(x))) x else as.double(x))
}

.tidy_ranks <- function(x, ties) {
  .check_tidy_vector(x)
  if (is.character(x) || !is.null(.held_names(x))) .lacks("ranking strings or a named vector")
  rank(.bare(x), "keep", ties)
}

entry(`dplyr::min_rank`, probe(gappy, f(unname(x))))
`dplyr::min_rank` <- function(x) .tidy_ranks(x, "min")

entry(`dplyr::dense_rank`, probe(gappy, f(unname(x))))
`dplyr::dense_rank` <- function(x) {
  ranks <- .tidy_ranks(x, "min")
  .without_unused_codes(ranks, length(ranks))$codes
}

entry(`dplyr::percent_rank`, probe(gappy, f(unname(x))))
`dplyr::percent_rank` <- function(x) (.tidy_ranks(x, "min") - 1) / (sum(!is.na(x)) - 1)

entry(`dplyr::cume_dist`, probe(gappy, f(unname(x))))
`dplyr::cume_dist` <- function(x) .tidy_ranks(x, "max") / sum(!is.na(x))

# The larger buckets come first.
entry(`dplyr::ntile`, probe(numbers, f(c(x, NA), 3), f(x, 4L), f(x, 11L)))
`dplyr::ntile` <- function(x, n) {
  before <- .tidy_ranks(x, "first") - 1L
  n <- .shift_count(n, NULL)
  size <- sum(!is.na(before)) %/% n
  larger <- sum(!is.na(before)) %% n
  as.integer(ifelse(before < larger * (size + 1L), before %/% (size + 1L), (before - larger) %/% max(size, 1L))) + 1L
}

entry(`dplyr::cummean`, probe(numbers, f(x)))
`dplyr::cummean` <- function(x) {
  if (!.are_plain_numbers(x, x)) .lacks("cummean() of no numbers")
  totals <- as.double(x)
  for (i in seq_along(totals)[-1L]) totals[[i]] <- totals[[i - 1L]] + totals[[i]]
  totals / seq_along(totals)
}
