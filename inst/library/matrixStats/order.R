# The matrixStats package's ranks, quantiles and running sums, which give a vector for each row or column.

# A matrix with a row for each line of x, which has the `size` values that `f` gives of it.
.rows_of_lines <- function(x, axis, size, model, f) {
  values <- matrix(.like(0L, model), dim(x)[[axis]], size)
  for (k in seq_len(dim(x)[[axis]])) values[k, ] <- f(.line_of(x, axis, k))
  values
}

.labelled_like <- function(values, x, name, useNames) {
  if (.keeps_labels(name, useNames) && !is.null(dimnames(x))) dimnames(values) <- dimnames(x)
  values
}

.line_ranks <- function(x, axis, ties, is_given) {
  if (!is_given && .static(.matrix_stats_warns_of_ties())) .unsupported("this matrixStats wants `ties.method` given")
  ties <- .static(ties)
  if (!ties %in% c("max", "average", "first", "last", "min", "dense")) .lacks("this `ties.method`")
  .rows_of_lines(x, axis, dim(x)[[3L - axis]], if (ties == "average") 0 else 0L, function(v) {
    if (ties == "dense") match(v, sort(unique(v))) else rank(v, "keep", ties)
  })
}

entry(c(`matrixStats::rowRanks`, `matrixStats::colRanks`), pure,
  probe(tables, f(x, ties.method = "max"), f(x / (x > 7L) * (x > 7L), ties.method = "average"))
)
`matrixStats::rowRanks` <- function(x, rows = NULL, cols = NULL, ties.method = "max", ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .labelled_like(.line_ranks(x, 1L, ties.method, !missing(ties.method)), x, "rowRanks", useNames)
}

`matrixStats::colRanks` <- function(x, rows = NULL, cols = NULL, ties.method = "max", ..., preserveShape = FALSE,
                                    useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  ranks <- .labelled_like(t(.line_ranks(x, 2L, ties.method, !missing(ties.method))), x, "colRanks", useNames)
  if (.static(preserveShape)) ranks else t(ranks)
}

# Unlike quantile(), the package interpolates between equal neighbours too, which can move the last bit.
.interpolated_quantiles <- function(v, probs) {
  sorted <- .sort(v)
  .tabulate(length(probs), function(k) {
    place <- 1 + (length(v) - 1) * probs[[k]]
    share <- place - floor(place)
    below <- sorted[[floor(place)]]
    .pick(share > 0, (1 - share) * below + share * sorted[[ceiling(place)]], below)
  })
}

.line_quantiles <- function(x, axis, probs, na.rm, type, useNames, drop) {
  if (is.integer(x) && .static(type <= 3L)) .lacks("matrixStats' quantiles of types 1 to 3 for integers")
  if (anyNA(probs) || any(probs < 0 | probs > 1) || length(probs) == 0L) .left_to_r("`probs` is not valid")
  interpolates_ties <- type == 7L && !anyNA(x)
  values <- .rows_of_lines(x, axis, length(probs), 0, function(v) {
    if (interpolates_ties) return(.interpolated_quantiles(as.double(v), probs))
    found <- quantile(as.double(v), probs, na.rm = TRUE, names = FALSE, type = type)
    if (na.rm || !anyNA(v)) found else rep_len(NA_real_, length(probs))
  })
  keeps <- .keeps_labels("rowQuantiles", useNames)
  if (keeps || .static(.matrix_stats_names_all_probs())) {
    values <- .with_dimnames(values, if (keeps) dimnames(x)[[axis]], names(quantile(0, probs)))
  }
  if (.static(drop)) values[, ] else values
}

entry(c(`matrixStats::rowQuantiles`, `matrixStats::colQuantiles`), pure, continuous,
  probe(tables, f(x), f(x / 2, probs = 0.3, type = 6L), f(x / (x > 7L) * (x > 7L), probs = 1:2 / 4, na.rm = TRUE))
)
`matrixStats::rowQuantiles` <- function(x, rows = NULL, cols = NULL, probs = seq(0, 1, 0.25), na.rm = FALSE, type = 7L,
                                        ..., useNames = NULL, drop = TRUE) {
  .line_quantiles(.chosen_cells(x, rows, cols, ...), 1L, probs, na.rm, type, useNames, drop)
}

`matrixStats::colQuantiles` <- function(x, rows = NULL, cols = NULL, probs = seq(0, 1, 0.25), na.rm = FALSE, type = 7L,
                                        ..., useNames = NULL, drop = TRUE) {
  .line_quantiles(.chosen_cells(x, rows, cols, ...), 2L, probs, na.rm, type, useNames, drop)
}

.line_ranges <- function(name, x, na.rm, useNames) {
  ends <- function(extreme, of_none) {
    .line_summaries(name, x, na.rm, useNames, function(v) .line_extreme(v, extreme, of_none))
  }
  cbind(ends(min, Inf), ends(max, -Inf))
}

entry(c(`matrixStats::rowRanges`, `matrixStats::colRanges`), pure, continuous, probe(tables, each_margin))
`matrixStats::rowRanges` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_ranges("rowRanges", .chosen_cells(x, rows, cols, ...), na.rm, useNames)
}

`matrixStats::colRanges` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_ranges("colRanges", .chosen_cells(x, rows, cols, ...), na.rm, useNames)
}

# In plain doubles, as the package adds.
.line_cumsum <- function(v) {
  if (!is.double(v)) return(cumsum(v))
  for (i in seq_along(v)[-1L]) v[[i]] <- v[[i - 1L]] + v[[i]]
  v
}

entry(c(`matrixStats::rowCumsums`, `matrixStats::colCumsums`), pure, inexact, probe(tables, f(x), f(x / 3, 2:1)))
`matrixStats::rowCumsums` <- function(x, rows = NULL, cols = NULL, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .labelled_like(.rows_of_lines(x, 1L, ncol(x), x, .line_cumsum), x, "rowCumsums", useNames)
}

`matrixStats::colCumsums` <- function(x, rows = NULL, cols = NULL, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .labelled_like(t(.rows_of_lines(x, 2L, nrow(x), x, .line_cumsum)), x, "colCumsums", useNames)
}
