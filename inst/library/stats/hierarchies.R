# Agglomerative clustering, by lists of nearest neighbours (Murtagh, The Computer Journal 26, 1983).

class_entry(hclust, pure_methods)

# The distance from a cluster to the union of two others (Lance and Williams, 1967). `sizes` has the two, and then its
# own.
.distance_to_union <- function(method, first, second, between, sizes) {
  a <- sizes[[1L]]
  b <- sizes[[2L]]
  own <- sizes[[3L]]
  switch(method,
    single = min(first, second),
    complete = max(first, second),
    average = (a * first + b * second) / (a + b),
    mcquitty = (first + second) / 2,
    median = (first + second - between / 2) / 2,
    centroid = (a * first + b * second - a * b * between / (a + b)) / (a + b),
    ((a + own) * first + (b + own) * second - own * between) / (a + b + own)
  )
}

# The pairs that are joined, each cluster under the number of its first member, and their distances.
.agglomerated <- function(distances, n, method, sizes) {
  place <- function(i, j) .packed_place(i, j, n)
  is_alive <- rep(TRUE, n)
  neighbours <- firsts <- seconds <- integer(n)
  gaps <- rep(Inf, n)
  heights <- numeric(n)
  is_stale <- is_alive
  for (step in seq_len(n - 1L)) {
    for (i in which(is_alive & is_stale)) {
      gaps[[i]] <- Inf
      for (j in i + seq_len(n - i)) {
        if (!is_alive[[j]] || distances[[place(i, j)]] >= gaps[[i]]) next
        gaps[[i]] <- distances[[place(i, j)]]
        neighbours[[i]] <- j
      }
    }
    first <- firsts[[step]] <- which.min(gaps)
    second <- seconds[[step]] <- neighbours[[first]]
    heights[[step]] <- gaps[[first]]
    is_alive[[second]] <- FALSE
    gaps[[second]] <- Inf
    for (k in which(is_alive & seq_len(n) != first)) {
      joined <- distances[[place(first, k)]] <- .distance_to_union(
        method, distances[[place(first, k)]], distances[[place(second, k)]], heights[[step]], sizes[c(first, second, k)]
      )
      if (k > first || joined >= gaps[[k]]) next
      gaps[[k]] <- joined
      neighbours[[k]] <- first
    }
    sizes[[first]] <- sizes[[first]] + sizes[[second]]
    is_stale <- neighbours == first | neighbours == second
  }
  list(firsts = firsts, seconds = seconds, heights = heights[-n])
}

# A point is its negative number, and a cluster the step that made it. Points come first, and then the earlier cluster.
.merge_matrix <- function(joins, n) {
  codes <- -seq_len(n)
  merge <- matrix(0L, n - 1L, 2L)
  for (step in seq_len(n - 1L)) {
    a <- codes[[joins$firsts[[step]]]]
    b <- codes[[joins$seconds[[step]]]]
    merge[step, ] <- if (a > 0L && b < a) c(b, a) else c(a, b)
    codes[[joins$firsts[[step]]]] <- step
  }
  merge
}

.leaves_in_order <- function(merge, n) {
  counts <- starts <- integer(n - 1L)
  count <- function(code) if (code < 0L) 1L else counts[[code]]
  for (step in seq_len(n - 1L)) counts[[step]] <- count(merge[step, 1L]) + count(merge[step, 2L])
  leaves <- integer(n)
  for (step in rev(seq_len(n - 1L))) {
    for (side in 1:2) {
      code <- merge[step, side]
      start <- starts[[step]] + if (side == 2L) count(merge[step, 1L]) else 0L
      if (code < 0L) leaves[[start + 1L]] <- -code else starts[[code]] <- start
    }
  }
  leaves
}

entry(hclust,
  example(hclust(dist(x))$height),
  probe(numbers, unclass(hclust(dist(x)))[1:5], hclust(dist(x), "ward.D2")$height, cutree(hclust(dist(x), "single"), 3))
)
hclust <- function(d, method = "complete", members = NULL) {
  call <- .full_call(sys.call(), "stats::hclust")
  if (.is_for_set_up(call, d, method, members)) return(.called_as(call, "hclust", d, method, members))
  if (.static(method == "ward")) .lacks("the old name \"ward\"")
  method <- match.arg(method, c("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2"))
  if (!inherits(d, "dist")) .left_to_r("the distances are not of class dist")
  n <- as.integer(attr(d, "Size"))
  distances <- as.double(.bare(unclass(d)))
  sizes <- if (is.null(members)) rep(1, n) else as.double(members)
  if (n < 2L || length(sizes) != n || length(distances) != n * (n - 1) / 2 || !isTRUE(all(abs(distances) < 1e150))) {
    .left_to_r("the distances are too few, or not all finite")
  }
  joins <- .agglomerated(if (method == "ward.D2") distances * distances else distances, n, method, sizes)
  merge <- .merge_matrix(joins, n)
  .with_class(list(
    merge = merge, height = if (method == "ward.D2") sqrt(joins$heights) else joins$heights,
    order = .later(function() .leaves_in_order(merge, n)), labels = attr(d, "Labels"), method = method,
    call = .refused_field("call"), dist.method = attr(d, "method")
  ), "hclust")
}

# For each count of groups, the group of each point. They are numbered as they first occur.
.internal.C_cutree <- function(merge, counts) {
  n <- nrow(merge) + 1L
  groups <- matrix(0L, n, length(counts))
  for (column in seq_along(counts)) {
    tops <- seq_len(n - 1L)
    homes <- -seq_len(n)
    for (step in rev(seq_len(n - as.integer(counts[[column]])))) {
      for (code in merge[step, ]) if (code < 0L) homes[[-code]] <- tops[[step]] else tops[[code]] <- tops[[step]]
    }
    groups[, column] <- match(homes, unique(homes))
  }
  groups
}
