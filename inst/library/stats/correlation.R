# Covariance, correlation and distance.

class_entry(dist, pure_methods)

# R has three ways to a correlation, which round differently: for the columns of one matrix, for two arguments, and for
# pairwise complete rows. These give the covariance, a function for the correlation, and whether a variance is 0.
.pearson_moments <- function(x, y, way) {
  if (way == "pairwise") {
    parts <- .pairwise_moments(x, y)
    return(list(covariance = parts[1L], correlation = function() parts[2L], is_flat = parts[3L] == 0 | parts[4L] == 0))
  }
  centres <- c(.centre(x), .centre(y))
  covariance <- .comoment(x, y, centres[1L], centres[2L])
  .moments_with(covariance, c(.spread_about(x, centres[1L], way), .spread_about(y, centres[2L], way)))
}

.spread_about <- function(v, centre, way) {
  if (way == "alone") sqrt(.sample_variance(v, centre)) else .deviation(v, centre)
}

.moments_with <- function(covariance, spreads) {
  correlation <- function() covariance / (spreads[1L] * spreads[2L])
  list(covariance = covariance, correlation = correlation, is_flat = spreads[1L] == 0 | spreads[2L] == 0)
}

# A function for Pearson's coefficient of two columns, which finds each column's centre and spread only once.
.pearson_of_columns <- function(a, b, correlate, way) {
  summary_of <- function(m) {
    has_gap <- .tabulate(ncol(m), function(j) nrow(m) < 2L || anyNA(m[, j]))
    by_column <- function(f) .tabulate(ncol(m), function(j) if (has_gap[j]) NA_real_ else f(j))
    centres <- by_column(function(j) .centre(.bare(m[, j])))
    spreads <- by_column(function(j) if (correlate) .spread_about(.bare(m[, j]), centres[j], way) else 1)
    list(has_gap = has_gap, centres = centres, spreads = spreads)
  }
  of_a <- summary_of(a)
  of_b <- if (way == "alone") of_a else summary_of(b)
  function(i, j) {
    if (of_a$has_gap[i] || of_b$has_gap[j]) return(NA_real_)
    covariance <- .comoment(.bare(a[, i]), .bare(b[, j]), of_a$centres[i], of_b$centres[j])
    .coefficient(.moments_with(covariance, c(of_a$spreads[i], of_b$spreads[j])), correlate)
  }
}

.kendall_moments <- function(x, y, way) {
  n <- length(x)
  concordance <- function(a, b) {
    of_one <- function(i) sum(.tabulate(n, function(j) .order_sign(a[i], a[j]) * .order_sign(b[i], b[j])))
    sum(as.double(.tabulate(n, of_one)))
  }
  xy <- concordance(x, y)
  xx <- concordance(x, x)
  yy <- concordance(y, y)
  root <- if (way == "alone") sqrt else .long_root
  correlation <- function() xy / (root(xx) * root(yy))
  list(covariance = xy, correlation = correlation, is_flat = xx == 0 | yy == 0)
}

.order_sign <- function(a, b) .pick(a > b, 1L, .pick(a < b, -1L, 0L))

.association <- function(x, y, kendall, correlate, way) {
  force(y)
  if (length(x) < 2L || anyNA(x) || anyNA(y)) return(NA_real_)
  moments <- if (kendall) .kendall_moments(x, y, way) else .pearson_moments(as.double(x), as.double(y), way)
  .coefficient(moments, correlate)
}

.coefficient <- function(moments, correlate) {
  if (!correlate) return(moments$covariance)
  if (isTRUE(moments$is_flat)) {
    warning("the standard deviation is zero")
    return(NA_real_)
  }
  r <- moments$correlation()
  .pick(abs(r) > 1, r / abs(r), r)
}

.observations <- function(x) {
  if (is.data.frame(x)) x <- .frame_matrix(x)
  if (!.is_number(x)) stop("'x' must be numeric")
  x
}

.ranked_columns <- function(x) {
  ranks <- lapply(seq_len(ncol(x)), function(j) rank(x[, j], na.last = "keep"))
  .with_dim(as.double(unlist(ranks)), dim(x))
}

.ways_with_missing <- function() c("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")

.associations <- function(x, y, use, method, correlate) {
  uses <- .ways_with_missing()
  use <- .static(uses[pmatch(use, uses)])
  if (is.na(use)) stop("invalid 'use' argument")
  alone <- is.null(y)
  x <- .observations(x)
  y <- if (alone) x else .observations(y)
  a <- .double_matrix(x)
  b <- .double_matrix(y)
  if (nrow(a) != nrow(b)) stop("incompatible dimensions")
  if (use == "all.obs" && (anyNA(a) || anyNA(b))) stop("missing observations in cov/cor")
  if (use == "complete.obs" || use == "na.or.complete") {
    complete <- which(complete.cases(a, b))
    a <- a[complete, , drop = FALSE]
    b <- b[complete, , drop = FALSE]
  }
  if (nrow(a) == 0L && use != "everything" && use != "na.or.complete") stop("no complete element pairs")
  pairwise <- use == "pairwise.complete.obs"
  if (pairwise && !correlate && method != "pearson" && (is.matrix(x) || is.matrix(y))) stop("cannot handle 'pairwise'")
  scores <- function(v) if (method == "pearson") v else rank(v, na.last = "keep")
  if (!pairwise && method != "pearson") {
    a <- .ranked_columns(a)
    b <- if (alone) a else .ranked_columns(b)
  }
  shares_columns <- !pairwise && method != "kendall" && (is.matrix(x) || is.matrix(y))
  pearson <- if (shares_columns) .pearson_of_columns(a, b, correlate, if (alone) "alone" else "two")
  cell <- function(i, j) {
    if (alone && correlate && !pairwise && i == j) return(.pick(nrow(a) < 2L, NA_real_, 1))
    if (shares_columns) return(pearson(i, j))
    u <- a[, i]
    v <- b[, j]
    if (!pairwise) return(.association(u, v, method == "kendall", correlate, if (alone) "alone" else "two"))
    both <- which(!is.na(u) & !is.na(v))
    way <- if (method == "pearson") "pairwise" else "two"
    .association(scores(u[both]), scores(v[both]), method == "kendall", correlate, way)
  }
  if (!is.matrix(x) && !is.matrix(y)) return(cell(1L, 1L))
  is_mirrored <- function(i, j) alone && shares_columns && i < j
  cells <- .grid(ncol(a), ncol(b), function(i, j) if (is_mirrored(i, j)) 0 else cell(i, j))
  if (alone && shares_columns) cells <- .grid(ncol(a), ncol(a), function(i, j) cells[[max(i, j), min(i, j)]])
  .with_dimnames(cells, if (is.matrix(x)) colnames(x), if (is.matrix(y)) colnames(y))
}

entry(cov, pure, continuous, forces_first_late, probe(numbers, cov(matrix(x, 4L))))
cov <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  if (is.null(y) && !is.matrix(x) && !is.data.frame(x)) stop("supply both 'x' and 'y' or a matrix-like 'x'")
  .associations(x, y, use, match.arg(method), FALSE)
}

entry(cor, pure, continuous, forces_first_late,
  example(cor(x, y)),
  probe(numbers, cor(x, response), cor(x, response, method = "spearman"), cor(x, response, method = "kendall"))
)
cor <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  if (is.null(y) && !is.matrix(x) && !is.data.frame(x)) stop("supply both 'x' and 'y' or a matrix-like 'x'")
  .associations(x, y, use, match.arg(method), TRUE)
}

entry(cov2cor, pure, continuous, probe(squares, cov2cor(x)))
cov2cor <- function(V) {
  if (!is.matrix(V) || nrow(V) != ncol(V)) stop("'V' is not a square numeric matrix")
  scales <- sqrt(1 / .diagonal_of(V, FALSE))
  if (!all(is.finite(scales))) warning("diag(.) had 0 or NA entries; non-finite result is doubtful")
  .shaped_like(.grid(nrow(V), ncol(V), function(i, j) .pick(i == j, 1, scales[i] * V[i, j] * scales[j])), V)
}

# Functions that record their call are not `pure`: set-up would call them on values, and they would record those.
entry(dist, continuous,
  example(as.vector(dist(x))),
  probe(numbers, c(dist(matrix(x, 4L))), c(dist(matrix(x, 4L), "manhattan")))
)
dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  call <- .full_call(sys.call(), "stats::dist")
  if (.is_for_set_up(call, x, method, diag, upper, p)) return(.called_as(call, "dist", x, method, diag, upper, p))
  method <- match.arg(method, c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"))
  if (method == "minkowski" && (!is.finite(p) || p <= 0)) stop("distance(): invalid p")
  x <- as.matrix(x)
  points <- .double_matrix(x)
  if (length(points) == 0L || !all(is.finite(points))) .lacks("distances with missing or infinite coordinates")
  n <- nrow(points)
  distances <- .grid(n, n, function(i, j) {
    gap <- function(k) abs(points[i, k] - points[j, k])
    switch(method,
      euclidean = sqrt(.running_total(ncol(points), function(k) gap(k)^2)),
      maximum = max(gap(seq_len(ncol(points)))),
      manhattan = .running_total(ncol(points), gap),
      minkowski = .running_total(ncol(points), function(k) gap(k)^p)^(1 / p),
      .lacks("this `method`")
    )
  })
  result <- structure(
    distances[lower.tri(distances)],
    Size = n, Labels = rownames(x), Diag = diag, Upper = upper, method = method, p = if (method == "minkowski") p
  )
  attr(result, "call") <- .call_in_dist(call, "dist")
  class(result) <- "dist"
  result
}

.call_in_dist <- function(call, name) {
  .later(function() {
    if (is.null(call)) .lacks("the call in this dist object; return as.vector() of it")
    .recorded_call(call, name)
  })
}

entry(as.matrix.dist, method, probe(numbers, as.matrix(dist(x))))
as.matrix.dist <- function(x, ...) {
  n <- attr(x, "Size")
  packed <- .bare(unclass(x))
  labels <- if (is.null(attr(x, "Labels"))) as.character(seq_len(n)) else attr(x, "Labels")
  .with_dimnames(.grid(n, n, function(i, j) if (i == j) 0 else packed[.packed_place(i, j, n)]), labels, labels)
}

# Where a `dist` of n points keeps the distance of two.
.packed_place <- function(i, j, n) (min(i, j) - 1L) * n - (min(i, j) * (min(i, j) - 1L)) %/% 2L + abs(i - j)

entry(as.dist, example(as.vector(as.dist(m))), probe(numbers, c(as.dist(outer(x, x)))))
as.dist <- function(m, diag = FALSE, upper = FALSE) {
  if (!is.matrix(m) || nrow(m) != ncol(m)) .unsupported("as.dist() takes a square matrix")
  call <- .full_call(sys.call(), "stats::as.dist")
  if (.is_for_set_up(call, m, diag, upper)) return(.called_as(call, "as.dist", m, diag, upper))
  labels <- if (is.null(rownames(m))) colnames(m) else rownames(m)
  result <- structure(.bare(m)[lower.tri(m)], Labels = labels, Size = nrow(m))
  attr(result, "call") <- .call_in_dist(call, "as.dist")
  structure(result, class = "dist", Diag = diag, Upper = upper)
}
