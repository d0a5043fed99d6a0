# k-means: its starts, which take R's draws, and its result.

class_entry(kmeans, pure_methods)

# A small extent that all items share becomes a constant, so that loops over it are unrolled.
.unrolled_extent <- function(extent, across = 1L) if (.has_few_cells(extent, across)) .static(extent) else extent

.has_equal_centres <- function(centres) {
  found <- FALSE
  for (a in seq_len(nrow(centres))) for (b in seq_len(a - 1L)) found <- found | all(centres[a, ] == centres[b, ])
  found
}

.rows_as_centres <- function(x, rows, k, width = ncol(x)) .grid(k, width, function(i, j) as.double(x[rows[[i]], j]))

# A single start is drawn from all rows, and only if that has a row twice, from the distinct ones.
.drawn_clusters <- function(x, k, limit, nstart, algorithm) {
  if (k > nrow(x)) .left_to_r("there are more clusters than points")
  centres <- .rows_as_centres(x, if (nstart == 1) sample.int(nrow(x), k) else seq_len(k), k)
  redraws <- nstart >= 2 || .has_equal_centres(centres)
  distinct <- if (redraws) which(!.bare(duplicated(x))) else integer(0L)
  if (redraws && length(distinct) < k) stop("more cluster centers than distinct data points.")
  best <- list(cluster = integer(0L), centres = centres, size = numeric(k), iter = 0L, within = numeric(k))
  least <- Inf
  for (start in seq_len(nstart)) {
    if (redraws) centres <- .rows_as_centres(x, distinct[sample.int(length(distinct), k)], k)
    fit <- .clusters_from(x, centres, limit, algorithm)
    total <- sum(fit$within)
    if (total < least) {
      best <- fit
      least <- total
    }
  }
  best
}

.points_as_matrix <- function(x) {
  x <- if (is.data.frame(x)) as.matrix.data.frame(x) else as.matrix(x)
  if (!.is_number(x)) .unsupported("kmeans() needs numbers")
  x
}

entry(kmeans, draws, solver,
  example(kmeans(x, 2)$tot.withinss),
  probe(distinct,
    kmeans(cbind(a = x, response), rbind(1:2, 4:5, 8:9)), kmeans(x, c(1, 5), algorithm = "Lloyd")$centers,
    kmeans(x, c(1, 5), algorithm = "MacQueen")$withinss
  ),
  device_probe(distinct, kmeans(x, 3L, nstart = 2L)$cluster)
)
kmeans <- function(x, centers, iter.max = 10L, nstart = 1L,
                   algorithm = c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), trace = FALSE) {
  given <- .points_as_matrix(x)
  algorithm <- match.arg(algorithm)
  if (.static(trace > 0)) .unsupported("kmeans() cannot print a trace")
  width <- .unrolled_extent(ncol(given))
  x <- .with_dim(as.double(given), c(nrow(given), width))
  limit <- as.integer(iter.max)
  if (width == 0L || !isTRUE(all(abs(given) < 1e150))) .left_to_r("a value is missing or huge")
  if (is.na(limit) || limit < 1L) .left_to_r("'iter.max' is not positive")
  if (.decided(length(centers) == 1L)) {
    if (!isTRUE(centers[[1L]] >= 1 && centers[[1L]] %% 1 == 0 && nstart >= 1 && nstart %% 1 == 0)) {
      .left_to_r("the number of clusters or of starts is not a count")
    }
    k <- .unrolled_extent(as.integer(centers[[1L]]), width)
    fit <- .drawn_clusters(x, k, limit, nstart, algorithm)
  } else {
    starts <- .points_as_matrix(centers)
    k <- .unrolled_extent(nrow(starts), width)
    if (ncol(starts) != width || k > nrow(x) || k == 0L || !.decided(isTRUE(max(abs(starts)) < 1e150))) {
      .left_to_r("the centres do not fit the data")
    }
    centres <- .rows_as_centres(starts, seq_len(k), k, width)
    are_equal <- if (.is_shared(starts)) anyDuplicated(starts) > 0L else .has_equal_centres(centres)
    if (are_equal) stop("initial centers are not distinct")
    fit <- .clusters_from(x, centres, limit, algorithm)
  }
  total <- function() sum(scale(x, scale = FALSE)^2)
  .with_class(list(
    cluster = .with_names(fit$cluster, .axis_labels(given, 1L)),
    centers = .later(function() .with_dimnames(fit$centres, as.character(seq_len(k)), colnames(given))),
    totss = .later(total), withinss = fit$within, tot.withinss = sum(fit$within),
    betweenss = .later(function() total() - sum(fit$within)), size = as.integer(fit$size), iter = fit$iter,
    ifault = .later(function() if (fit$iter > limit) 2L else if (algorithm == "Hartigan-Wong" && k > 1L) 0L)
  ), "kmeans")
}

entry(fitted.kmeans, method, probe(distinct, fitted(kmeans(x, c(1, 5))), fitted(kmeans(x, c(1, 5)), "classes")))
fitted.kmeans <- function(object, method = c("centers", "classes"), ...) {
  if (match.arg(method) == "centers") object$centers[object$cluster, , drop = FALSE] else object$cluster
}
