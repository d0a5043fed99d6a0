# Robust locally weighted regression (Cleveland, Journal of the American Statistical Association 74, 1979).

# The points that a smoother is given, as two vectors of doubles.
.smoothed_points <- function(x, y) {
  if (!is.null(y)) {
    points <- list(x = x, y = y)
  } else if (inherits(x, "formula")) {
    if (!.static(.is_one_way(x))) .unsupported("the formula of points must have the form `y ~ x`")
    points <- list(x = .variable(x, 2L, NULL), y = .variable(x, 1L, NULL))
  } else if (is.data.frame(x) || is.matrix(x)) {
    if (ncol(x) < 2L) .lacks("points given as one column")
    points <- if (is.matrix(x)) list(x = x[, 1L], y = x[, 2L]) else list(x = x[[1L]], y = x[[2L]])
  } else if (is.list(x)) {
    points <- list(x = x[["x"]], y = x[["y"]])
  } else if (inherits(x, "ts")) {
    points <- list(x = seq.int(attr(x, "tsp")[[1L]], attr(x, "tsp")[[2L]], length.out = length(x)), y = x)
  } else {
    points <- list(x = seq_along(x), y = x)
  }
  if (!.is_number(unclass(points$x)) || !.is_number(unclass(points$y))) .lacks("points that are not numbers")
  if (length(points$x) != length(points$y)) stop("'x' and 'y' lengths differ")
  list(x = as.double(unclass(points$x)), y = as.double(unclass(points$y)))
}

# The weighted line through the `span` points from `left` on, at point i. Where they hardly spread, it is their
# mean, and where all are tied, that of all their ties.
.local_line <- function(x, y, robustness, i, left, span) {
  n <- length(x)
  total <- moment <- square <- level <- cross <- 0
  reach <- max(x[[i]] - x[[left]], x[[left + span - 1L]] - x[[i]])
  if (reach == 0) span <- .bisect(n, function(j) x[j] <= x[[i]]) - left + 1L
  per_reach <- if (reach > 0) 1 / reach else 0
  for (k in seq_len(span)) {
    j <- max(min(.unchecked(left - 1L + k), n), 1L)
    offset <- x[j] - x[[i]]
    share <- abs(offset) * per_reach
    near <- 1 - share * share * share * .surely(abs(offset) > 0.001 * reach)
    weight <- near * near * near * robustness[j] * .surely(abs(offset) <= 0.999 * reach)
    rise <- y[j] - y[[i]]
    total <- total + weight
    moment <- moment + weight * offset
    square <- square + weight * offset * offset
    level <- level + weight * rise
    cross <- cross + weight * offset * rise
  }
  if (total <= 0) return(y[[i]])
  centre <- moment / total
  variance <- square / total - centre^2
  slope <- if (variance > (0.001 * (x[[n]] - x[[1L]]))^2) (cross - centre * level) / total / variance else 0
  y[[i]] + (level / total - slope * centre)
}

# Lines are fitted at points about `delta` apart, and those between are interpolated.
.lowess_pass <- function(x, y, robustness, span, delta) {
  n <- length(x)
  smooth <- numeric(n)
  left <- i <- 1L
  last <- 0L
  while (last < n) {
    while (left + span <= n && x[[i]] - x[[left]] > x[[left + span]] - x[[i]]) left <- left + 1L
    value <- .local_line(x, y, robustness, i, left, span)
    for (j in last + seq_len(i - last - 1L)) {
      share <- (x[[j]] - x[[last]]) / (x[[i]] - x[[last]])
      smooth[[j]] <- share * value + (1 - share) * smooth[[last]]
    }
    last <- i - 1L
    while (last < n && x[[last + 1L]] == x[[i]]) {
      last <- last + 1L
      smooth[[last]] <- value
    }
    i <- last + 1L
    while (i < n && x[[i + 1L]] <= x[[last]] + delta) i <- i + 1L
  }
  smooth
}

.robust_smooth <- function(x, y, span, passes, delta) {
  robustness <- rep_len(1, length(x))
  pass <- 0L
  repeat {
    smooth <- .lowess_pass(x, y, robustness, span, delta)
    if (pass == passes) break
    misses <- abs(y - smooth)
    cutoff <- 6 * median(misses)
    rounding <- 1e-14 * max(abs(y))
    if (cutoff + rounding < 1e-7 * mean(misses) || all(y == y[[1L]])) break
    if (cutoff <= 1e5 * rounding) .left_to_r("the residuals are only rounding errors")
    robustness <- .tabulate(length(x), function(i) {
      share <- misses[[i]] / cutoff
      .pick(share <= 0.001, 1, .pick(share <= 0.999, (1 - share^2)^2, 0))
    })
    pass <- pass + 1L
  }
  smooth
}

entry(lowess, inexact, continuous,
  example(lowess(x, y, 1)$y),
  probe(numbers, lowess(x, response, 0.9), lowess(x, iter = 0L, delta = 2))
)
lowess <- function(x, y = NULL, f = 2 / 3, iter = 3L, delta = 0.01 * diff(range(x))) {
  points <- .smoothed_points(x, y)
  x <- points$x
  n <- length(x)
  if (n < 2L || !all(is.finite(points$x) & is.finite(points$y))) .left_to_r("the points are too few, or not finite")
  if (!isTRUE(f > 0 && iter >= 0 && delta >= 0 && is.finite(f + iter + delta))) .left_to_r("a setting is not valid")
  positions <- .order(points$x)
  x <- points$x[positions]
  span <- as.integer(max(2, min(n, f * n + 1e-7)))
  y <- points$y[positions]
  list(x = x, y = .off_by(.robust_smooth(x, y, span, as.integer(iter), as.double(delta)), 1e-13 * max(abs(y))))
}
