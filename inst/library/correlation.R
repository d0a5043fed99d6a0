# Covariance, correlation and distance.

# Sums of products for a pair of complete vectors: of x with y, x with x and y with y. Unused ones cost nothing.
.comoments <- function(x, y, kendall) {
  n <- length(x)
  if (kendall) {
    concordance <- function(a, b) {
      sum(.tabulate(n, function(i) sum(.tabulate(n, function(j) sign(a[i] - a[j]) * sign(b[i] - b[j])))))
    }
    return(list(xy = concordance(x, y), xx = concordance(x, x), yy = concordance(y, y)))
  }
  a <- x - .mean(x)
  b <- y - .mean(y)
  list(xy = sum(a * b) / (n - 1L), xx = sum(a * a) / (n - 1L), yy = sum(b * b) / (n - 1L))
}

.association <- function(x, y, kendall, correlate) {
  force(y)
  if (length(x) < 2L || anyNA(x) || anyNA(y)) return(NA_real_)
  moments <- .comoments(x, y, kendall)
  if (!correlate) return(moments$xy)
  if (isTRUE(moments$xx == 0 | moments$yy == 0)) {
    warning("the standard deviation is zero")
    return(NA_real_)
  }
  r <- moments$xy / (sqrt(moments$xx) * sqrt(moments$yy))
  .pick(r > 1, 1, .pick(r < -1, -1, r))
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

.associations <- function(x, y, use, method, correlate) {
  uses <- c("all.obs", "complete.obs", "pairwise.complete.obs", "everything", "na.or.complete")
  use <- .static(uses[pmatch(use, uses)])
  if (is.na(use)) stop("invalid 'use' argument")
  alone <- is.null(y)
  x <- .observations(x)
  y <- if (alone) x else .observations(y)
  columns <- function(v) if (is.matrix(v)) .double_matrix(v) else .with_dim(as.double(v), c(length(v), 1L))
  a <- columns(x)
  b <- columns(y)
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
  cell <- function(i, j) {
    if (alone && correlate && !pairwise && i == j) return(.pick(nrow(a) < 2L, NA_real_, 1))
    u <- a[, i]
    v <- b[, j]
    if (!pairwise) return(.association(u, v, method == "kendall", correlate))
    both <- which(!is.na(u) & !is.na(v))
    .association(scores(u[both]), scores(v[both]), method == "kendall", correlate)
  }
  if (!is.matrix(x) && !is.matrix(y)) return(cell(1L, 1L))
  .with_dimnames(.grid(ncol(a), ncol(b), cell), if (is.matrix(x)) colnames(x), if (is.matrix(y)) colnames(y))
}

cov <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  if (is.null(y) && is.null(dim(x)) && !is.data.frame(x)) stop("supply both 'x' and 'y' or a matrix-like 'x'")
  .associations(x, y, use, match.arg(method), FALSE)
}

cor <- function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
  if (is.null(y) && is.null(dim(x)) && !is.data.frame(x)) stop("supply both 'x' and 'y' or a matrix-like 'x'")
  .associations(x, y, use, match.arg(method), TRUE)
}

cov2cor <- function(V) {
  if (!is.matrix(V) || nrow(V) != ncol(V)) stop("'V' is not a square numeric matrix")
  scales <- sqrt(1 / .diagonal_of(V, FALSE))
  if (!all(is.finite(scales))) warning("diag(.) had 0 or NA entries; non-finite result is doubtful")
  .shaped_like(.grid(nrow(V), ncol(V), function(i, j) .pick(i == j, 1, scales[i] * V[i, j] * scales[j])), V)
}

dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2) {
  method <- match.arg(method, c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"))
  if (method == "minkowski" && (!is.finite(p) || p <= 0)) stop("distance(): invalid p")
  x <- as.matrix(x)
  points <- .double_matrix(x)
  if (length(points) == 0L || !all(is.finite(points))) .lacks("distances with missing or infinite coordinates")
  n <- nrow(points)
  distances <- .grid(n, n, function(i, j) {
    gaps <- abs(points[i, ] - points[j, ])
    switch(method,
      euclidean = sqrt(sum(gaps^2)),
      maximum = max(gaps),
      manhattan = sum(gaps),
      minkowski = sum(gaps^p)^(1 / p),
      .lacks("this `method`")
    )
  })
  result <- structure(
    distances[lower.tri(distances)],
    Size = n, Labels = rownames(x), Diag = diag, Upper = upper, method = method
  )
  attr(result, "call") <- .later(function() .lacks("the call in a dist object; return as.vector() of it"))
  class(result) <- "dist"
  result
}

as.matrix.dist <- function(x, ...) {
  n <- attr(x, "Size")
  packed <- .bare(unclass(x))
  labels <- if (is.null(attr(x, "Labels"))) as.character(seq_len(n)) else attr(x, "Labels")
  result <- .grid(n, n, function(i, j) {
    low <- min(i, j)
    if (i == j) 0 else packed[(low - 1L) * n - (low * (low - 1L)) %/% 2L + abs(i - j)]
  })
  .with_dimnames(result, labels, labels)
}

as.dist <- function(m, diag = FALSE, upper = FALSE) {
  if (!is.matrix(m) || nrow(m) != ncol(m)) .unsupported("as.dist() takes a square matrix")
  labels <- if (is.null(rownames(m))) colnames(m) else rownames(m)
  result <- structure(.bare(m)[lower.tri(m)], Labels = labels, Size = nrow(m))
  attr(result, "call") <- .later(function() .lacks("the call in a dist object; return as.vector() of it"))
  structure(result, class = "dist", Diag = diag, Upper = upper)
}
