# From given centres to clusters, by the methods of Hartigan and Wong (Applied Statistics 28, 1979), Lloyd (1982) and
# MacQueen (1967). Points and centres are rows. Sums are plain loops in a fixed order, since their last bits decide
# ties, and which of equal starts is kept. `min(cluster, k)` changes nothing, and spares a check of that index.

.distance_to_centre <- function(x, i, centres, cluster) {
  total <- 0
  for (j in seq_len(ncol(x))) total <- total + (x[i, j] - centres[cluster, j])^2
  total
}

.distances_to_centres <- function(x, i, centres) {
  .tabulate(nrow(centres), function(cluster) .distance_to_centre(x, i, centres, cluster))
}

# The nearest centre and the next. Of equals, the first counts.
.nearest_centres <- function(x, i, centres) {
  first <- second <- 1L
  least <- next_least <- Inf
  for (cluster in seq_len(nrow(centres))) {
    distance <- .distance_to_centre(x, i, centres, cluster)
    second <- .pick(distance < least, first, .pick(distance < next_least, cluster, second))
    next_least <- .pick(distance < least, least, .pick(distance < next_least, distance, next_least))
    first <- .pick(distance < least, cluster, first)
    least <- .pick(distance < least, distance, least)
  }
  c(first, second)
}

.cluster_sizes <- function(cluster, k) .tabulate(k, function(own) as.double(sum(cluster == own)))

# Totals that fit in registers are all added to, with zeros. Others are added to in place.
.has_few_cells <- function(k, width) .is_shared(k) && .is_shared(width) && .static(k <= 8L && k * width <= 24L)

.cluster_means <- function(x, cluster, size) {
  k <- length(size)
  totals <- .grid(k, ncol(x), function(own, j) 0)
  for (i in seq_len(nrow(x))) {
    own <- min(cluster[i], k)
    if (.has_few_cells(k, ncol(x))) {
      totals <- .grid(k, ncol(x), function(row, j) totals[row, j] + .pick(row == own, x[i, j], 0))
    } else {
      for (j in seq_len(ncol(x))) totals[own, j] <- totals[own, j] + x[i, j]
    }
  }
  totals / size
}

.within_squares <- function(x, cluster, centres, by_column) {
  totals <- numeric(nrow(centres))
  add <- function(i, j) {
    own <- min(cluster[i], nrow(centres))
    totals[own] <<- totals[own] + (x[i, j] - centres[, j][own])^2
  }
  if (by_column) {
    for (j in seq_len(ncol(x))) for (i in seq_len(nrow(x))) add(i, j)
  } else {
    for (i in seq_len(nrow(x))) for (j in seq_len(ncol(x))) add(i, j)
  }
  totals
}

# A comparison that cannot be NA costs less to combine.
.surely <- function(test) .pick(test, TRUE, FALSE)

# Passes over the points are of two kinds. An optimal one tries each point in all live clusters, and a quick one only in
# its `rival`. `changed` has the step until which a cluster is worth a quick look, and `live` the same for the others.
.hartigan_wong <- function(x, centres, limit) {
  m <- nrow(x)
  k <- nrow(centres)
  cluster <- .tabulate(m, function(i) .nearest_centres(x, i, centres)[[1L]])
  rival <- .tabulate(m, function(i) .nearest_centres(x, i, centres)[[2L]])
  size <- .cluster_sizes(cluster, k)
  if (any(size == 0)) stop("empty cluster: try a better set of initial centers")
  centres <- .cluster_means(x, cluster, size)
  leaving <- size / (size - 1)
  joining <- size / (size + 1)
  live <- rep_len(m + 1, k)
  changed <- numeric(k)
  # The steps of optimal passes since a point moved.
  calm <- 0
  transfer <- function(i, from, to, live_until, changed_until) {
    cluster[i] <<- to
    rival[i] <<- from
    calm <<- 0
    for (change in c(-1, 1)) {
      own <- if (change < 0) from else to
      count <- size[own] + change
      for (j in seq_len(ncol(x))) centres[own, j] <<- (centres[own, j] * size[own] + change * x[i, j]) / count
      size[own] <<- count
      leaving[own] <<- count / (count - 1)
      joining[own] <<- count / (count + 1)
      live[own] <<- live_until
      changed[own] <<- changed_until
    }
  }
  optimal_step <- function(i, from, tried) {
    calm <<- calm + 1
    to <- tried
    distances <- .distances_to_centres(x, i, centres)
    cost <- distances[to] * joining[to]
    for (own in seq_len(k)) {
      is_open <- (.surely(i < live[from]) | .surely(i < live[own])) & own != from & own != tried
      is_cheaper <- is_open & .surely(distances[own] < cost / joining[own])
      cost <- .pick(is_cheaper, distances[own] * joining[own], cost)
      to <- .pick(is_cheaper, own, to)
    }
    rival[i] <<- .pick(size[from] > 1, to, tried)
    if (.surely(size[from] > 1) && .surely(cost < distances[from] * leaving[from])) {
      transfer(i, from, to, as.double(m) + i, as.double(i))
    }
  }
  quick_step <- function(i, from, to) {
    distance <- function(own) {
      if (.has_few_cells(k, ncol(x))) return(.distances_to_centres(x, i, centres)[own])
      .distance_to_centre(x, i, centres, own)
    }
    is_worth_it <- .surely(size[from] > 1) & (.surely(steps + i < changed[from]) | .surely(steps + i < changed[to]))
    if (is_worth_it && .surely(distance(to) < distance(from) * leaving[from] / joining[to])) {
      transfer(i, from, to, m + 1, steps + i + m)
    }
  }
  # One loop with even passes suits the lanes of a vector, whose items need different numbers of each.
  iter <- 1L
  steps <- 0
  quick <- FALSE
  while (iter <= limit) {
    if (quick) {
      for (i in seq_len(m)) quick_step(i, min(cluster[i], k), min(rival[i], k))
      steps <- steps + m
      if (steps >= 48 * m) .left_to_r("the quick transfers do not settle")
    } else {
      for (i in seq_len(m)) if (.surely(calm < m)) optimal_step(i, min(cluster[i], k), min(rival[i], k))
      if (calm == m) break
      live <- live - m
    }
    quick <- max(changed) > steps + 1
    if (quick) next
    if (k == 2L) break
    changed <- numeric(k)
    steps <- 0
    iter <- iter + 1L
  }
  list(cluster = cluster, centres = .cluster_means(x, cluster, size), size = size, iter = iter)
}

.nearest_clusters <- function(x, centres) .tabulate(nrow(x), function(i) .nearest_centres(x, i, centres)[[1L]])

# A centre with no points becomes NaN, and so is never the nearest again.
.lloyd <- function(x, centres, limit) {
  cluster <- integer(nrow(x))
  size <- numeric(nrow(centres))
  iter <- 1L
  while (iter <= limit) {
    nearest <- .nearest_clusters(x, centres)
    if (all(nearest == cluster)) break
    cluster <- nearest
    size <- .cluster_sizes(cluster, nrow(centres))
    centres <- .cluster_means(x, cluster, size)
    iter <- iter + 1L
  }
  list(cluster = cluster, centres = centres, size = size, iter = iter)
}

.macqueen <- function(x, centres, limit) {
  k <- nrow(centres)
  cluster <- .nearest_clusters(x, centres)
  size <- .cluster_sizes(cluster, k)
  centres <- .cluster_means(x, cluster, size)
  iter <- 1L
  while (iter <= limit) {
    has_moved <- FALSE
    for (i in seq_len(nrow(x))) {
      from <- cluster[i]
      to <- .nearest_centres(x, i, centres)[[1L]]
      if (to == from) next
      has_moved <- TRUE
      cluster[i] <- to
      change <- .tabulate(k, function(own) .pick(own == to, 1, .pick(own == from, -1, 0)))
      size <- size + change
      centres <- .grid(k, ncol(x), function(own, j) {
        centres[own, j] + .pick(change[[own]] != 0, change[[own]] * (x[i, j] - centres[own, j]) / size[[own]], 0)
      })
    }
    if (!has_moved) break
    iter <- iter + 1L
  }
  list(cluster = cluster, centres = centres, size = size, iter = iter)
}

.clusters_from <- function(x, centres, limit, algorithm) {
  if (algorithm == "Hartigan-Wong" && nrow(centres) > 1L) {
    if (nrow(centres) >= nrow(x)) stop("number of cluster centres must lie between 1 and nrow(x)")
    fit <- .hartigan_wong(x, centres, limit)
  } else {
    is_lloyd <- algorithm %in% c("Lloyd", "Forgy") && nrow(centres) > 1L
    fit <- if (is_lloyd) .lloyd(x, centres, limit) else .macqueen(x, centres, limit)
    if (any(fit$size == 0)) warning("empty cluster: try a better set of initial centers")
  }
  if (fit$iter > limit) warning("did not converge in ", limit)
  fit$within <- .within_squares(x, fit$cluster, fit$centres, algorithm == "Hartigan-Wong" && nrow(centres) > 1L)
  fit
}
