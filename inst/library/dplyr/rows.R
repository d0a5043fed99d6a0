# dplyr's verbs that pick and order rows.

entry(`dplyr::filter`,
  probe(picks, f(frame[x, ], u > 1, v < 9), f(dplyr::group_by(frame[c(x, 2:3), ], u), v >= mean(v)))
)
`dplyr::filter` <- function(.data, ..., .preserve = FALSE) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, ".by")
  if (!isFALSE(.preserve)) .lacks("`.preserve`")
  for (term in .terms_of(arguments)) if (.static(term$is_named)) .left_to_r("a condition has a name")
  groups <- .groups_of(.data)
  tests <- .group_values(arguments, .tidy_columns(.data), groups, nrow(.data), parent.frame())
  sizes <- if (is.null(groups)) nrow(.data) else tabulate(groups$codes, groups$count)
  verdicts <- lapply(seq_along(tests), function(k) {
    is_kept <- rep_len(TRUE, sizes[[k]])
    for (test in tests[[k]]) {
      .check_condition(test)
      is_kept <- is_kept & .tidy_recycled(.bare(test), sizes[[k]])
    }
    is_kept
  })
  .with_tidy_rows(.data, which(.spread_over_rows(verdicts, groups, nrow(.data))))
}

# The stable order of the rows by `keys`, with missing values last.
.tidy_order <- function(keys, descending) {
  method <- .static(.dplyr_sort_method(.this_call()))
  numbers <- lapply(seq_along(keys), function(k) {
    key <- keys[[.static(k)]]
    .check_key(key)
    number <- .sort_key(key, method)
    if (is.double(number) && any(is.nan(number))) .left_to_r("a key is NaN")
    if (descending[[k]]) -number else number
  })
  do.call(order, numbers)
}

entry(`dplyr::arrange`,
  probe(picks, f(frame[c(x, 5L), ], dplyr::desc(u), v), f(data.frame(a = c(words, "B", NA, "a")[x]), dplyr::desc(a)))
)
`dplyr::arrange` <- function(.data, ..., .by_group = FALSE) {
  arguments <- .tidy_arguments(substitute(list(...)), sys.call(), parent.frame(), .data, ".locale")
  scope <- parent.frame()
  terms <- .terms_of(arguments)
  is_descending <- function(term) .static(term$head) == "desc"
  keys <- lapply(terms, function(term) {
    .value_by_row(if (is_descending(term)) .first_argument(term$code) else term$code, .data, NULL, scope)
  })
  leading <- if (.by_group) .bare(.tidy_columns(.data)[.group_names(.data)])
  if (length(keys) + length(leading) == 0L) return(.data)
  descending <- c(logical(length(leading)), .flattened(lapply(terms, is_descending)))
  .with_tidy_rows(.data, .tidy_order(c(leading, keys), descending))
}

# The rows at the `places(rows, k)` of each group in turn.
.sliced <- function(x, places, groups = .groups_of(x)) {
  if (is.null(groups)) return(.with_tidy_rows(x, places(seq_len(nrow(x)), 1L)))
  picked <- lapply(seq_len(groups$count), function(k) groups$members(k)[places(groups$members(k), k)])
  .with_tidy_rows(x, c(integer(), .flattened(picked)))
}

entry(`dplyr::slice`, probe(picks, f(frame, x, 9), f(frame, -x), f(dplyr::group_by(frame[c(x, 2:3), ], u), dplyr::n())))
`dplyr::slice` <- function(.data, ..., .preserve = FALSE) {
  .check_arguments(substitute(list(...)), sys.call(), .data, ".by")
  if (!isFALSE(.preserve) || length(.terms_of(substitute(list(...)))) == 0L) .lacks("`.preserve`, or no places")
  groups <- .groups_of(.data)
  given <- .group_values(substitute(list(...)), .tidy_columns(.data), groups, nrow(.data), parent.frame())
  .sliced(.data, groups = groups, function(rows, k) {
    for (part in given[[k]]) if (!is.numeric(part) || !is.null(dim(part))) .left_to_r("places are no numbers")
    places <- .flattened(given[[k]])
    if (!isTRUE(all(places == trunc(places))) || any(places < 0) && any(places > 0)) .left_to_r("places are invalid")
    seq_along(rows)[places[places <= length(rows)]]
  })
}

.whole_size <- function(size) {
  if (length(size) != 1L || !isTRUE(size >= 0 && size == trunc(size))) .lacks("a slice of no whole size")
  size
}

# A function that gives how many rows `n` or `prop` asks for among so many.
.slice_size <- function(n, prop, ...) {
  if (...length() > 0L) .lacks("further arguments to a slice")
  if (!missing(n) && !missing(prop)) .left_to_r("both `n` and `prop` are given")
  is_zero <- if (missing(prop)) !missing(n) && isTRUE(n == 0) else isTRUE(prop == 0)
  if (is_zero && !.static(.dplyr_mixes_types())) .left_to_r("a slice has the size 0")
  if (missing(prop)) {
    count <- if (missing(n)) 1L else .whole_size(n)
    return(function(available) count)
  }
  force(prop)
  function(available) .whole_size(floor(prop * available))
}

entry(`dplyr::slice_head`, probe(picks, f(frame[x, ], n = 2), f(dplyr::group_by(frame[c(x, 2:3), ], u), prop = 0.6)))
`dplyr::slice_head` <- function(.data, ..., n, prop) {
  size <- .slice_size(n, prop, ...)
  .sliced(.data, function(rows, k) seq_len(min(length(rows), size(length(rows)))))
}

entry(`dplyr::slice_tail`, probe(picks, f(frame[x, ], n = 2), f(frame[x, ], n = 9)))
`dplyr::slice_tail` <- function(.data, ..., n, prop) {
  size <- .slice_size(n, prop, ...)
  .sliced(.data, function(rows, k) which(seq_along(rows) > length(rows) - size(length(rows))))
}

.extreme_slice <- function(x, code, scope, descending, with_ties, size) {
  groups <- .groups_of(x)
  key <- .value_by_row(code, x, groups, scope)
  .check_key(key)
  if (is.character(key) || anyNA(.bare(key))) .lacks("strings or missing values in `order_by`")
  force(size)
  signed <- if (descending) -.bare(key) else .bare(key)
  .sliced(x, groups = groups, function(rows, k) {
    sorted <- order(signed[rows])
    count <- min(length(rows), size(length(rows)))
    sorted[seq_len(if (with_ties && count > 0) sum(signed[rows] <= signed[rows][sorted[count]]) else count)]
  })
}

entry(`dplyr::slice_min`, probe(picks, f(frame[c(x, 2:3), ], v, n = 3), f(frame[x, ], v, with_ties = FALSE)))
`dplyr::slice_min` <- function(.data, order_by, ..., n, prop, with_ties = TRUE) {
  .check_arguments(substitute(order_by), sys.call(), .data)
  .extreme_slice(.data, substitute(order_by), parent.frame(), FALSE, with_ties, .slice_size(n, prop, ...))
}

entry(`dplyr::slice_max`, probe(picks, f(frame[c(x, 2:3), ], v), f(dplyr::group_by(frame[c(x, 2:3), ], u), v)))
`dplyr::slice_max` <- function(.data, order_by, ..., n, prop, with_ties = TRUE) {
  .check_arguments(substitute(order_by), sys.call(), .data)
  .extreme_slice(.data, substitute(order_by), parent.frame(), TRUE, with_ties, .slice_size(n, prop, ...))
}

.sampled_rows <- function(x, weight_code, scope, replace, size) {
  groups <- .groups_of(x)
  weights <- if (!is.null(weight_code)) .value_by_row(weight_code, x, groups, scope)
  force(size)
  .sliced(x, groups = groups, function(rows, k) {
    count <- size(length(rows))
    if (length(rows) == 0L || !replace && count > length(rows)) .left_to_r("a sample is larger than its group")
    sample.int(length(rows), count, replace, weights[rows])
  })
}

entry(`dplyr::slice_sample`,
  probe(picks,
    f(frame, n = x[[2L]], weight_by = v), f(dplyr::group_by(frame[c(x, 2:3), ], u), prop = 1.6, replace = TRUE)
  )
)
`dplyr::slice_sample` <- function(.data, ..., n, prop, weight_by = NULL, replace = FALSE) {
  .check_arguments(substitute(weight_by), sys.call(), .data)
  .sampled_rows(.data, substitute(weight_by), parent.frame(), replace, .slice_size(n, prop, ...))
}

entry(`dplyr::sample_n`, probe(picks, f(frame, x[[2L]]), f(dplyr::group_by(frame[x, ], u), dplyr::n() + 1, TRUE)))
`dplyr::sample_n` <- function(tbl, size, replace = FALSE, weight = NULL, ...) {
  .check_arguments(substitute(list(size, weight)), sys.call(), tbl)
  .sampled_share(tbl, substitute(size), substitute(weight), parent.frame(), replace, function(size, m) size, ...)
}

entry(`dplyr::sample_frac`, probe(picks, f(frame[x, ], 0.5), f(dplyr::group_by(frame[c(x, 2:3), ], u), replace = TRUE)))
`dplyr::sample_frac` <- function(tbl, size = 1, replace = FALSE, weight = NULL, ...) {
  .check_arguments(substitute(list(size, weight)), sys.call(), tbl)
  count <- function(size, m) if (size > 1 && !replace) .left_to_r("a share is above 1") else round(size * m)
  .sampled_share(tbl, substitute(size), substitute(weight), parent.frame(), replace, count, ...)
}

# `size` is evaluated for each group, before that group's draws.
.sampled_share <- function(x, size_code, weight_code, scope, replace, count, ...) {
  if (...length() > 0L) .lacks("further arguments to a sample")
  if (.static(length(.columns_read(size_code, names(x))) > 0L)) .lacks("a `size` that reads columns")
  .sampled_rows(x, weight_code, scope, replace, function(m) {
    .whole_size(count(.masked_value(size_code, list(), m, NA_integer_, scope), m))
  })
}

entry(`dplyr::distinct`,
  probe(picks,
    f(structure(frame[c(x, x), ], note = 1)), f(frame[c(x, 2:3), ], u, .keep_all = TRUE),
    f(structure(tibble::as_tibble(frame[c(x, 2:3), ]), note = 1), k = v > 3, u)
  )
)
`dplyr::distinct` <- function(.data, ..., .keep_all = FALSE) {
  .check_arguments(substitute(list(...)), sys.call(), .data)
  result <- .key_columns(.data, substitute(list(...)), parent.frame())
  columns <- result$columns
  made <- result$made
  keys <- if (...length() == 0L) names(columns) else .static(c(setdiff(.group_names(.data), made), made))
  if (!.static(.dplyr_mixes_types())) keys <- .static(intersect(names(columns), keys))
  rows <- .distinct_rows(columns[keys])
  keeps_attributes <- inherits(.data, "tbl_df") || .static(.dplyr_mixes_types())
  model <- if (keeps_attributes) .data else .frame_like(columns, .data)
  .with_tidy_rows(.with_tidy_columns(model, if (.keep_all) columns else columns[keys]), rows)
}
