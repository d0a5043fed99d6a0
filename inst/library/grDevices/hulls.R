# Convex hulls.

# The corners of the hull of the rows of `points`, by wrapping (Jarvis, 1973). R's own code puts them in order.
.internal.C_chull <- function(points) {
  x <- as.double(points[, 1L])
  y <- as.double(points[, 2L])
  # Twice the area of each triangle that a point makes with an edge. It is negative to the right of the edge.
  area <- function(from, to, i) (x[to] - x[from]) * (y[i] - y[from]) - (y[to] - y[from]) * (x[i] - x[from])
  least <- 1e-10 * (diff(range(x))^2 + diff(range(y))^2)
  if (length(x) < 3L || !isTRUE(least > 0)) .left_to_r("the points span no area")
  is_corner <- logical(length(x))
  from <- which.min(x)
  while (!is_corner[[from]]) {
    is_corner[[from]] <- TRUE
    to <- from %% length(x) + 1L
    for (i in seq_along(x)) if (area(from, to, i) < -least) to <- i
    if (sum(area(from, to, seq_along(x)) <= least) != 2L) .left_to_r("a point is on an edge of the hull")
    from <- to
  }
  which(is_corner)
}
