# Sampling. It is as under sample.kind = "Rejection". `.draw("index", size, n)` is uniform on 0, ..., n - 1,
# and `.draw("place", size, n)` is the same plus one, in integers.
# Totals of weights are plain loops: sum() and cumsum() are more accurate than R is here, and would pick differently.

entry(sample, draws, device_probe(counts, sample(9L * x), sample(c(2.5, 7, x), 5L, TRUE)))
sample <- function(x, size, replace = FALSE, prob = NULL) {
  if (!is.numeric(x) || .usually(length(x) != 1L) || !.usually(is.finite(x) && x >= 1)) {
    x[sample.int(length(x), if (missing(size)) length(x) else size, replace, prob)]
  } else {
    sample.int(x, if (missing(size)) x else size, replace, prob)
  }
}

entry(sample.int, draws,
  device_probe(counts, sample.int(99L, x), sample.int(5L, x, prob = 1:5), sample.int(5L, 9L, TRUE, 1:5 * x))
)
sample.int <- function(n, size = n, replace = FALSE, prob = NULL,
                       useHash = (n > 1e7 && !replace && is.null(prob) && size <= n / 2)) {
  .check_sample_extent(n)
  force(useHash)
  .check_sample_extent(size)
  count <- as.integer(size)
  .check_sample_request(n, count, replace, !is.null(prob), useHash)
  if (is.null(prob)) {
    .sample_uniform(n, count, replace, useHash)
  } else {
    .sample_weighted(as.integer(n), count, replace, prob)
  }
}

.check_sample_extent <- function(extent) {
  if (is.character(extent)) .left_to_r("a size is text")
  if (length(extent) != 1L || !is.numeric(extent)) stop("invalid arguments")
  if (extent < 0 || extent > 4.5e15) stop("invalid arguments")
}

.check_sample_request <- function(n, size, replace, weighted, hashed) {
  largest <- if (replace) Inf else n
  force(weighted)
  if (size > largest || (n < 1 && size > 0L)) stop("the population is too small")
  if (hashed && any(replace, weighted, size > n / 2)) stop("this sample cannot use hashing")
}

# R rounds a fractional `n` down, except when it hashes or goes beyond the integers.
.sample_uniform <- function(n, size, replace, hashed) {
  if (!.usually(n <= .Machine$integer.max)) {
    if (replace) return(.draw("index", size, ceiling(n)) + 1)
    if (!hashed) .left_to_r("the population is too large to list")
    return(.sample_hashed(ceiling(n), size))
  }
  if (replace) return(.draw("place", size, as.integer(n)))
  if (.usually(!hashed)) .sample_distinct(as.integer(n), size) else .sample_hashed(as.integer(ceiling(n)), size)
}

# Each turn takes a place in a pool of 1:n, and the pool's last value moves into that place.
.sample_distinct <- function(n, size) {
  places <- .draw("place", size, .countdown(n, size))
  is_few <- size < 2L || size < sqrt(n)
  if (is_few) .tabulate(size, function(turn) .pool_value(places, turn, n)) else .from_pool(places, n)
}

# What a turn finds in its place, by undoing the moves before it. A small sample then needs no pool.
.pool_value <- function(places, turn, n) {
  place <- places[turn]
  for (back in seq_len(turn - 1L)) {
    earlier <- turn - back
    if (places[earlier] == place) place <- n - earlier + 1L
  }
  place
}

# Draws again on meeting a value twice. `seen` is a hash table with linear probing, at most half full.
.sample_hashed <- function(n, size) {
  slots <- 2L * as.integer(size)
  seen <- .like(integer(slots), n)
  values <- .like(integer(size), n)
  taken <- 0L
  while (taken < size) {
    value <- if (is.integer(n)) .draw("place", 1L, n) else .draw("index", 1L, n) + 1
    slot <- as.integer(value %% slots) + 1L
    while (seen[slot] != 0L && seen[slot] != value) slot <- slot %% slots + 1L
    if (seen[slot] == 0L) {
      seen[slot] <- value
      taken <- taken + 1L
      values[taken] <- value
    }
  }
  values
}

.sample_weighted <- function(n, size, replace, prob) {
  if (length(prob) != n) stop("incorrect number of probabilities")
  p <- .as_probabilities(prob, if (replace) 1L else max(size, 1L))
  if (!replace) return(.sample_weighted_distinct(p, size))
  if (.usually(n <= 200L || sum(n * p > 0.1) <= 200L)) .sample_by_inversion(p, size) else .sample_by_alias(p, size)
}

# Weights scaled to sum to 1, of which `needed` must be positive.
.as_probabilities <- function(weights, needed) {
  weights <- as.double(weights)
  total <- 0
  positive <- 0L
  for (weight in weights) {
    if (!is.finite(weight) || weight < 0) stop("invalid probability")
    total <- total + weight
    positive <- positive + (weight > 0)
  }
  if (positive < needed) stop("too few positive probabilities")
  if (is.infinite(total)) .left_to_r("the weights overflow")
  weights / total
}

.sample_by_inversion <- function(p, size) {
  values <- .heaviest_first(p)
  weights <- p[values]
  u <- runif(size)
  .tabulate(size, function(i) values[.place_reaching(weights, length(weights), u[i])])
}

.sample_weighted_distinct <- function(p, size) {
  values <- .heaviest_first(p)
  weights <- p[values]
  chosen <- integer(size)
  left <- length(p)
  total <- 1
  for (turn in seq_len(size)) {
    place <- .place_reaching(weights, left, total * runif(1L))
    chosen[turn] <- values[place]
    total <- total - weights[place]
    while (place < left) {
      values[place] <- values[place + 1L]
      weights[place] <- weights[place + 1L]
      place <- place + 1L
    }
    left <- left - 1L
  }
  chosen
}

# Where the running total of the weights reaches the target, or `last` if rounding leaves it short.
.place_reaching <- function(weights, last, target) {
  force(target)
  place <- 1L
  total <- weights[1L]
  while (total < target && place < last) {
    place <- place + 1L
    total <- total + weights[place]
  }
  place
}

# order(p, decreasing = TRUE), but with ties as heapsort leaves them (Knuth's algorithm 5.2.3 H), as R's are.
.heaviest_first <- function(p) {
  heap <- seq_along(p)
  last <- length(p)
  root <- last %/% 2L + 1L
  while (last > 1L) {
    if (root > 1L) {
      root <- root - 1L
      sinking <- heap[root]
    } else {
      sinking <- heap[last]
      heap[last] <- heap[1L]
      last <- last - 1L
    }
    hole <- root
    while (hole <= last %/% 2L) {
      child <- 2L * hole
      if (child < last && p[heap[child + 1L]] < p[heap[child]]) child <- child + 1L
      if (p[heap[child]] >= p[sinking]) break
      heap[hole] <- heap[child]
      hole <- child
    }
    heap[hole] <- sinking
  }
  heap
}

# Walker's alias method: a uniform cell keeps its own value with probability `keep`, or else gives its alias.
.sample_by_alias <- function(p, size) {
  n <- length(p)
  keep <- n * p
  alias <- seq_len(n)
  # Light cells come first and are filled up from the first heavy one. Once that is light too, it waits its turn.
  cells <- c(which(keep < 1), rev(which(keep >= 1)))
  first_heavy <- sum(keep < 1) + 1L
  turn <- 1L
  while (turn < first_heavy && first_heavy <= n) {
    light <- cells[turn]
    heavy <- cells[first_heavy]
    alias[light] <- heavy
    keep[heavy] <- keep[heavy] + (keep[light] - 1)
    if (keep[heavy] < 1) first_heavy <- first_heavy + 1L
    turn <- turn + 1L
  }
  chosen <- integer(size)
  for (i in seq_len(size)) {
    cell <- .draw("place", 1L, n)
    chosen[i] <- if (runif(1L) < keep[cell]) cell else alias[cell]
  }
  chosen
}
