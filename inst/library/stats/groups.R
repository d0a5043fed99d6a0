# Groups: their reference level, their averages, and tables of their summaries.

entry(relevel, pure, example(relevel(g, "b")), probe(picks, relevel(sizes[x], "m")))
relevel <- function(x, ref, ...) stop("'relevel' only for (unordered) factors")

entry(relevel.factor, method, probe(picks, relevel(sizes[x], "m")))
relevel.factor <- function(x, ref, ...) {
  .check_no_missing_level(x)
  first <- if (is.character(ref)) match(ref, levels(x)) else ref
  if (length(first) != 1L || is.na(first) || first < 1L || first > nlevels(x)) stop("'ref' must be an existing level")
  factor(x, levels(x)[c(first, seq_len(nlevels(x))[-first])])
}

entry(ave, forces_first_late, example(ave(x, g)), probe(numbers, ave(x, halves)))
ave <- function(x, ..., FUN = mean) {
  if (...length() == 0L) {
    x[] <- FUN(x)
    return(x)
  }
  cells <- .crossed(list(...))
  if (is.data.frame(x) || length(cells$codes) != length(x)) .lacks("a data frame, or groups of another length than `x`")
  members <- .members(cells$codes, cells$count)
  result <- x
  for (k in seq_len(cells$count)) result[members(k)] <- FUN(x[members(k)])
  result
}

# One value from each group makes a vector, and several a matrix.
.aggregated_column <- function(parts) {
  size <- .common_length(parts)
  if (is.na(size) || size == 0L || is.list(parts[[1L]])) .lacks("a list as a column")
  if (.usually(size == 1L)) return(.joined_vectors(parts))
  values <- unlist(lapply(parts, function(part) if (is.factor(part)) .lacks("a matrix of factors") else .bare(part)))
  t(.with_dimnames(.with_dim(values, c(size, length(parts))), names(parts[[1L]]), NULL))
}

# `is_kept` tells the rows that count.
.aggregated <- function(columns, keys, is_kept, FUN, simplify, drop, ...) {
  if (!isTRUE(simplify) || !isTRUE(drop)) .lacks("`simplify = FALSE` or `drop = FALSE`")
  FUN <- match.fun(FUN)
  n <- length(is_kept)
  for (key in keys) {
    .check_key(key)
    if (inherits(key, c("POSIXct", "difftime"))) .lacks("times as the groups of aggregate()")
    if (length(unclass(key)) != n) stop("arguments must have same length")
    is_kept <- is_kept & !is.na(.bare(key))
  }
  for (column in columns) {
    if (is.list(column) || !is.null(dim(column))) .lacks("a list or a matrix as a column to aggregate")
    if (length(unclass(column)) != n) stop("variable lengths differ")
  }
  if (!any(is_kept)) .left_to_r("there are no rows to aggregate")
  if (!.usually_complete(all(is_kept))) {
    columns <- .columns_at(columns, which(is_kept))
    keys <- .columns_at(keys, which(is_kept))
  }
  groups <- .combined_codes(if (length(keys) > 0L) rev(keys) else list(logical(sum(is_kept))), merges_ties = TRUE)
  members <- .members(groups$codes, groups$count)
  values <- lapply(columns, function(column) {
    .aggregated_column(lapply(seq_len(groups$count), function(k) FUN(.take_rows(unname(column), members(k)), ...)))
  })
  .frame_of(c(lapply(.columns_at(keys, .first_rows(groups)), unname), values), .numbered_rows(groups$count))
}

.matrix_columns <- function(x) {
  labels <- .filled_labels(colnames(x), "V", ncol(x))
  lapply(.named(seq_along(labels), labels), function(j) .bare(x[, .static(j)]))
}

.filled_labels <- function(labels, stem, count) {
  numbered <- paste0(stem, seq_len(.static(count)))
  .static(if (is.null(labels)) numbered else ifelse(labels == "", numbered, labels))
}

entry(aggregate, functional, options(na.action),
  example(aggregate(x, list(g), mean), aggregate(x ~ g, d, sum)),
  probe(numbers, aggregate(x, list(halves, o = outcome), range))
)
aggregate <- function(x, ...) {
  if (is.list(x) || !is.null(oldClass(x)) && !is.factor(x)) .lacks("aggregate() of a list or of this class")
  columns <- if (is.matrix(x)) .matrix_columns(x) else list(x = x)
  aggregate.data.frame(.frame_of(columns, .numbered_rows(NROW(x))), ...)
}

entry(aggregate.data.frame, method, probe(picks, aggregate(frame[x, ], list(k = x > 2L), sum)))
aggregate.data.frame <- function(x, by, FUN, ..., simplify = TRUE, drop = TRUE) {
  if (inherits(by, "formula")) return(aggregate.formula(by, (x), FUN, ..., simplify = simplify, drop = drop))
  if (!is.list(by)) .lacks("a `by` that is not a list")
  keys <- .one_by_one(.frame_columns(by))
  if (.has_nlme_methods(x) && !all(complete.cases(keys))) .lacks("missing keys for grouped data")
  names(keys) <- .filled_labels(names(keys), "Group.", length(keys))
  .aggregated(.one_by_one(.frame_columns(x)), keys, rep_len(TRUE, nrow(x)), FUN, simplify, drop, ...)
}

# The variables of a formula as a named list.
.formula_frame <- function(formula, data) {
  if (!.is_shared(formula)) .unsupported("all items must share one formula")
  if (.static(.has_left_dot(formula))) formula <- .with_left_dot(formula, names(data))
  if (.static(.has_dot(formula))) formula <- .expand_dot(formula, names(data))
  places <- .one_by_one(.formula_variables(formula)$places)
  .named(lapply(places, function(k) .variable(formula, .static(k), data)), .static(.variable_titles(formula)))
}

.rows_in_subset <- function(subset, n) {
  if (is.null(subset)) return(rep_len(TRUE, n))
  if (!is.logical(subset) || length(subset) != n) .lacks("a `subset` that is not a condition on each row")
  .bare(subset & !is.na(subset))
}

.omits_missing <- function(na.action) {
  if (is.null(na.action)) return(FALSE)
  if (.static(.is_na_omit(na.action))) return(TRUE)
  if (!.static(.is_na_pass(na.action))) .lacks("this `na.action`")
  FALSE
}

# R evaluates the code for `data` several times, which shows where that code draws.
.evaluated_anew <- function(data, times) {
  for (k in seq_len(times - 1L)) .again(data)
  .again(data)
}

entry(aggregate.formula, method,
  probe(numbers, aggregate(cbind(x, response) ~ halves + outcome, FUN = mean)),
  probe(picks, aggregate(v ~ u, frame[sample(6L, 3L), ], sum), aggregate(. ~ u, frame[c(x, sample(6L, 2L)), ], sum))
)
aggregate.formula <- function(x, data, FUN, ..., subset, na.action = na.omit, simplify = TRUE, drop = TRUE) {
  if (!.static(length(x) == 3L)) stop("argument 'x' must have both left and right hand sides")
  data <- if (!missing(data)) .evaluated_anew(data, if (.static(.has_left_dot(x))) 3L else 2L)
  if (missing(na.action)) .check_na_omit_is_default()
  omits <- missing(na.action) || .omits_missing(na.action)
  variables <- .formula_frame(x, data)
  if (inherits(data, "tbl_df")) {
    for (key in variables[-1L]) if (!is.null(.held_names(key))) .lacks("a key that has names, in a tibble")
  }
  columns <- if (is.matrix(variables[[1L]])) .matrix_columns(variables[[1L]]) else variables[1L]
  is_kept <- .rows_in_subset(if (!missing(subset)) .within(data, subset, x), NROW(unclass(variables[[1L]])))
  if (omits) for (column in columns) is_kept <- is_kept & !is.na(.bare(column))
  .aggregated(columns, variables[-1L], is_kept, FUN, simplify, drop, ...)
}

class_entry(xtabs, pure_methods)

entry(xtabs, options(na.action),
  example(c(xtabs(x ~ g))),
  probe(numbers, c(xtabs(x ~ halves + outcome, list(x = sample(x)))), xtabs(~ (x > 2) + halves)[1L, ])
)
xtabs <- function(formula, data, subset, ...) {
  if (...length() > 0L) .lacks("arguments of xtabs() besides `formula`, `data` and `subset`")
  if (!inherits(formula, "formula")) .lacks("xtabs() without a formula")
  .check_na_omit_is_default()
  data <- if (!missing(data)) .evaluated_anew(data, 3L)
  variables <- .formula_frame(formula, data)
  is_weighted <- .static(length(formula) == 3L)
  for (variable in variables) {
    if (is.list(variable) || length(dim(variable)) > 1L) .lacks("a list or a matrix as a variable of xtabs()")
    if (anyNA(unclass(variable))) .lacks("missing values in xtabs()")
  }
  if (!missing(subset)) {
    variables <- .columns_at(variables, which(.rows_in_subset(.within(data, subset, formula), NROW(variables[[1L]]))))
  }
  counts <- if (is_weighted) tapply(variables[[1L]], variables[-1L], sum, default = 0L) else .table_of(variables)
  call <- .full_call(sys.call(), "stats::xtabs")
  attr(counts, "call") <- if (is.null(call)) .refused_field("call") else call
  .with_class(counts, c("xtabs", "table"))
}
