# The matrixStats package's summaries of each row or column of a matrix.

.chosen_cells <- function(x, rows, cols, ...) {
  if (...length() > 0L) .unsupported("matrixStats' functions cannot take `center`, `dim.`, `refine` or `method` here")
  if (!is.matrix(x) || !.is_number(x) || is.logical(x)) .lacks("matrixStats' functions of other than a numeric matrix")
  if (is.character(rows) || is.character(cols) || anyNA(rows) || anyNA(cols)) .left_to_r("an index is not a number")
  if (!is.null(rows)) x <- x[rows, , drop = FALSE]
  if (!is.null(cols)) x <- x[, cols, drop = FALSE]
  if (length(x) == 0L) .left_to_r("the matrix is empty")
  x
}

# The package's versions differ in whether they keep names unasked.
.keeps_labels <- function(name, useNames) {
  if (is.null(useNames)) return(.static(.matrix_stats_keeps_names(name)))
  if (is.na(.static(useNames))) .unsupported("`useNames` must be TRUE or FALSE")
  .static(useNames)
}

.line_of <- function(x, axis, k) .bare(if (axis == 1L) x[k, ] else x[, k])

.line_summary <- function(line, na.rm, summarise) {
  if (.usually_complete(!anyNA(line))) return(summarise(line))
  if (!na.rm && any(is.nan(line))) .left_to_r("matrixStats' versions differ in what NaN gives")
  known <- .without_na(line)
  found <- summarise(known)
  .pick(na.rm || length(known) == length(line), found, NA)
}

.line_summaries <- function(name, x, na.rm, useNames, summarise) {
  axis <- if (.static(startsWith(name, "row"))) 1L else 2L
  values <- .tabulate(dim(x)[[axis]], function(k) .line_summary(.line_of(x, axis, k), na.rm, summarise))
  if (.keeps_labels(name, useNames)) .with_names(values, .axis_labels(x, axis)) else values
}

# The package adds in plain doubles, where R has a long double.
.line_total <- function(v) .running_total(length(v), function(i) as.double(v[[i]]))

# Later versions correct a mean of doubles by the mean of the deviations from it.
.line_mean <- function(v, name = "rowMeans2") {
  first <- .line_total(v) / length(v)
  if (!is.double(v) || !.static(.matrix_stats_refines(name))) return(first)
  refined <- first + .running_total(length(v), function(i) v[[i]] - first) / length(v)
  .pick(name == "rowVars" || is.finite(first), refined, first)
}

.line_variance <- function(v) {
  if (length(v) < 2L) return(NA_real_)
  centre <- .line_mean(v, "rowVars")
  .running_total(length(v), function(i) (v[[i]] - centre)^2) / (length(v) - 1)
}

.line_median <- function(v) if (length(v) == 0L) NaN else median(as.double(v))

.line_deviation <- function(v, constant) {
  if (length(v) == 0L) return(NA_real_)
  if (!is.finite(.line_median(v))) .left_to_r("a median is infinite")
  mad(as.double(v), constant = constant)
}

.line_extreme <- function(v, extreme, of_none) {
  if (is.double(v)) return(extreme(of_none, v))
  if (length(v) == 0L) .left_to_r("a row or column of integers is all missing")
  extreme(v)
}

.log_sum_exp <- function(v) {
  if (length(v) == 0L) return(-Inf)
  top <- which.max(v)
  if (!is.finite(v[[top]])) return(as.double(v[[top]]))
  v[[top]] + log1p(sum(.tabulate(length(v), function(i) .pick(i == top, 0, exp(as.double(v[[i]]) - v[[top]])))))
}

entry(`matrixStats::logSumExp`, pure, inexact, continuous, probe(gappy, f(x), f(x, c(1, 3)), f(x, na.rm = TRUE)))
`matrixStats::logSumExp` <- function(lx, idxs = NULL, na.rm = FALSE, ...) {
  if (!.is_number(lx) || is.character(idxs)) .lacks("logSumExp() of other than numbers")
  .line_summary(as.double(if (is.null(idxs)) lx else lx[idxs]), na.rm, .log_sum_exp)
}

entry(c(`matrixStats::rowSums2`, `matrixStats::colSums2`), pure, probe(tables, each_margin))
`matrixStats::rowSums2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowSums2", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_total)
}

`matrixStats::colSums2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colSums2", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_total)
}

entry(c(`matrixStats::rowMeans2`, `matrixStats::colMeans2`), pure, inexact, probe(tables, each_margin))
`matrixStats::rowMeans2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("rowMeans2", x, na.rm, useNames, .line_mean)
}

`matrixStats::colMeans2` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("colMeans2", x, na.rm, useNames, .line_mean)
}

entry(c(`matrixStats::rowVars`, `matrixStats::colVars`), pure, inexact, continuous, probe(tables, each_margin))
`matrixStats::rowVars` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowVars", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_variance)
}

`matrixStats::colVars` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colVars", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_variance)
}

entry(c(`matrixStats::rowSds`, `matrixStats::colSds`), pure, inexact, continuous, probe(tables, each_margin))
`matrixStats::rowSds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowSds", .chosen_cells(x, rows, cols, ...), na.rm, useNames, function(v) sqrt(.line_variance(v)))
}

`matrixStats::colSds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colSds", .chosen_cells(x, rows, cols, ...), na.rm, useNames, function(v) sqrt(.line_variance(v)))
}

entry(c(`matrixStats::rowMedians`, `matrixStats::colMedians`), pure, continuous, probe(tables, each_margin))
`matrixStats::rowMedians` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowMedians", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_median)
}

`matrixStats::colMedians` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colMedians", .chosen_cells(x, rows, cols, ...), na.rm, useNames, .line_median)
}

entry(c(`matrixStats::rowMins`, `matrixStats::colMins`), pure, continuous, probe(tables, each_margin))
`matrixStats::rowMins` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowMins", .chosen_cells(x, rows, cols, ...), na.rm, useNames, function(v) .line_extreme(v, min, Inf))
}

`matrixStats::colMins` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colMins", .chosen_cells(x, rows, cols, ...), na.rm, useNames, function(v) .line_extreme(v, min, Inf))
}

entry(c(`matrixStats::rowMaxs`, `matrixStats::colMaxs`), pure, continuous, probe(tables, each_margin))
`matrixStats::rowMaxs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("rowMaxs", x, na.rm, useNames, function(v) .line_extreme(v, max, -Inf))
}

`matrixStats::colMaxs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("colMaxs", x, na.rm, useNames, function(v) .line_extreme(v, max, -Inf))
}

entry(c(`matrixStats::rowProds`, `matrixStats::colProds`), pure, inexact, probe(tables, each_margin))
`matrixStats::rowProds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowProds", .chosen_cells(x, rows, cols, ...), na.rm, useNames, prod)
}

`matrixStats::colProds` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colProds", .chosen_cells(x, rows, cols, ...), na.rm, useNames, prod)
}

entry(c(`matrixStats::rowLogSumExps`, `matrixStats::colLogSumExps`), pure, inexact, continuous,
  probe(tables, each_margin)
)
`matrixStats::rowLogSumExps` <- function(lx, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowLogSumExps", .chosen_cells(lx, rows, cols, ...), na.rm, useNames, .log_sum_exp)
}

`matrixStats::colLogSumExps` <- function(lx, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colLogSumExps", .chosen_cells(lx, rows, cols, ...), na.rm, useNames, .log_sum_exp)
}

entry(c(`matrixStats::rowIQRs`, `matrixStats::colIQRs`), pure, continuous, probe(tables, each_margin))
`matrixStats::rowIQRs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("rowIQRs", .chosen_cells(x, rows, cols, ...), na.rm, useNames, IQR)
}

`matrixStats::colIQRs` <- function(x, rows = NULL, cols = NULL, na.rm = FALSE, ..., useNames = NULL) {
  .line_summaries("colIQRs", .chosen_cells(x, rows, cols, ...), na.rm, useNames, IQR)
}

entry(c(`matrixStats::rowMads`, `matrixStats::colMads`), pure, inexact, continuous, probe(tables, each_margin))
`matrixStats::rowMads` <- function(x, rows = NULL, cols = NULL, center = NULL, constant = 1.4826, na.rm = FALSE, ...,
                                   useNames = NULL) {
  if (!is.null(center)) .unsupported("rowMads() cannot take `center` here")
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("rowMads", x, na.rm, useNames, function(v) .line_deviation(v, constant))
}

`matrixStats::colMads` <- function(x, rows = NULL, cols = NULL, center = NULL, constant = 1.4826, na.rm = FALSE, ...,
                                   useNames = NULL) {
  if (!is.null(center)) .unsupported("colMads() cannot take `center` here")
  x <- .chosen_cells(x, rows, cols, ...)
  .line_summaries("colMads", x, na.rm, useNames, function(v) .line_deviation(v, constant))
}
