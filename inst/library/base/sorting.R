# Sorting, ordering and ranking.

# Numbers that sort as x does. R collates the strings that x can hold.
.sort_key <- function(x, method = "auto") {
  if (is.list(x)) .lacks("sorting a list")
  if (!is.character(x)) return(.bare(unclass(x)))
  .string_position(x, sort(unique(.pool(x)), method = if (method[1L] == "radix") "radix" else "auto"))
}

# The stable order of one key, with its missing values at one end.
.order_by <- function(key, decreasing, na_last) {
  signed <- if (decreasing) -key else key
  if (.usually_complete(!anyNA(key))) return(.order(signed))
  known <- which(!is.na(key))
  sorted <- known[.order(signed[known])]
  if (na_last) c(sorted, which(is.na(key))) else c(which(is.na(key)), sorted)
}

entry(order, pure, generic_for_objects,
  example(order(g, x)),
  probe(gappy, order(x, decreasing = TRUE), order(x > 0, -x))
)
order <- function(..., na.last = TRUE, decreasing = FALSE, method = c("auto", "shell", "radix")) {
  if (...length() == 0L) return(integer(0L))
  keys <- lapply(list(...), .sort_key, match.arg(method))
  count <- length(keys)
  for (key in keys) if (is.null(key)) .left_to_r("a key is NULL")
  if (anyNA(decreasing) || (length(decreasing) != 1L && length(decreasing) != count)) stop("invalid 'decreasing'")
  if (length(decreasing) > 1L && match.arg(method) != "radix") {
    for (key in list(...)) if (is.character(key) || match.arg(method) == "shell") stop("only for method = \"radix\"")
  }
  for (key in keys) if (length(key) != length(keys[[1L]])) stop("argument lengths differ")
  # Stable passes from the last key to the first leave ties in the order of the later keys.
  result <- .order_by(keys[[count]], .cycle(decreasing, count), !isFALSE(na.last))
  for (k in count - seq_len(count - 1L)) {
    result <- result[.order_by(keys[[k]][result], .cycle(decreasing, k), !isFALSE(na.last))]
  }
  if (is.na(na.last)) for (key in keys) result <- result[!is.na(key[result])]
  result
}

entry(xtfrm, pure, internal_generic, takes_any_class, probe(gappy, f(x), f(x > 1)), probe(counts, f(words[x:1])))
xtfrm <- function(x) {
  if (!is.atomic(x) || is.null(x)) .lacks("xtfrm() of what is no vector")
  if (is.numeric(x)) unclass(x) else as.vector(rank(x[seq_along(x)], "keep", "min"))
}

entry(sort.list, pure, probe(gappy, sort.list(x)))
sort.list <- function(x, partial = NULL, na.last = TRUE, decreasing = FALSE) {
  if (!is.null(partial) || is.na(na.last)) .lacks("`partial` or `na.last = NA`; use order()")
  order(x, na.last = na.last, decreasing = decreasing)
}

entry(sort, pure, knows_named_matrices,
  example(sort(x), sort(g[n:6])),
  probe(picks, sort(days[x])),
  probe(gappy, sort(x), sort(x, TRUE, na.last = TRUE))
)
sort <- function(x, decreasing = FALSE, na.last = NA, ...) sort.int(x, na.last = na.last, decreasing = decreasing, ...)

# R drops the `dim` of an array that it knows to be sorted: rising integers, and what sort() itself has given.
.sorted_line <- function(x, positions, decreasing) {
  stays <- length(positions) == length(x) && !is.unsorted(positions) && !anyNA(x)
  if (!is.null(attr(x, "gpuapply.sorted")) && stays) .left_to_r("an array is sorted again")
  if (is.integer(x) && !decreasing && stays) return(.named(.bare(x), names(x)))
  structure(x[positions], gpuapply.sorted = TRUE)
}

entry(sort.int, pure, generic_for_objects, probe(gappy, sort.int(x)), probe(numbers, sort.int(x, c(6, 2))))
sort.int <- function(x, partial = NULL, na.last = NA, decreasing = FALSE, method = "auto", index.return = FALSE) {
  if (is.null(x)) return(NULL)
  if (is.list(x)) stop("'x' must be atomic")
  if (!is.logical(decreasing) || length(decreasing) != 1L) stop("'decreasing' must be a length-1 logical vector")
  if (!is.null(partial)) {
    if (decreasing || index.return) stop("unsupported options for partial sorting")
    if (is.character(x) || is.factor(x)) .lacks("`partial` for other than numbers")
    known <- .without_na(.bare(x))
    places <- as.integer(partial)
    if (!is.na(na.last) && anyNA(x) && (!na.last || any(places > length(known)))) {
      .left_to_r("R's versions differ in whether `partial` counts missing values")
    }
    sorted <- if (.decided(length(places) == 1L)) .partially_sorted(known, places) else .sorted_at(known, places)
    return(if (is.na(na.last)) sorted else c(sorted, .bare(x)[is.na(.bare(x))]))
  }
  if (method == "quick" && (index.return || !is.null(names(x)))) .lacks("the order of ties under quicksort")
  if (index.return) {
    if (anyNA(x)) .lacks("`index.return` with missing values")
    positions <- order(.sort_key(x, method), decreasing = decreasing)
    return(list(x = x[positions], ix = positions))
  }
  keeps_form <- length(dim(x)) == 1L || inherits(x, c("AsIs", "factor"))
  if (is.character(x) || !is.null(names(x)) || !is.na(na.last) || keeps_form || .has_negative_zero(x)) {
    if (method[1L] %in% c("shell", "quick") && .has_both_zeros(x)) .left_to_r("0 and -0 are sorted unstably")
    positions <- order(.sort_key(x, method), na.last = na.last, decreasing = decreasing)
    if (length(dim(x)) == 1L && !is.object(x)) return(.sorted_line(x, positions, decreasing))
    return((if (length(dim(x)) > 1L) .named(.bare(x), names(x)) else x)[positions])
  }
  values <- .without_na(.bare(x))
  # Negated rather than reversed, so that reading the first few places spares the others.
  if (decreasing) .like(-.sort(-values), values) else .sort(values)
}

# 0 and -0 are equal, so `.sort()` leaves them in any order.
.has_negative_zero <- function(x) is.double(x) && !.usually(!any(.is_negative_zero(.bare(x))))

.has_both_zeros <- function(x) {
  is.double(x) && any(.is_negative_zero(.bare(x))) && any(.is_negative_zero(-.bare(x)))
}

.is_negative_zero <- function(x) !is.na(x) & 1 / x == -Inf & x == 0

# What R's partial sort at `places` leaves at place k, given an equal value.
.with_sign_of_zero <- function(found, x, k, places = k) {
  if (!is.double(x) || .usually(is.na(found) || found != 0) || !.has_both_zeros(x)) return(found)
  places <- .sort(unique(places))
  if (length(places) > 10L) .left_to_r("0 and -0 are sorted unstably")
  low <- 1L
  high <- length(x)
  # The place nearest below the middle is settled first, and then those on either side of it.
  while (low <= k && k <= high) {
    open <- places[places >= low & places <= high]
    place <- open[[max(sum(open - 1L <= (low + high - 2L) %/% 2L), 1L)]]
    x <- .partitioned(x, place, low, high)
    if (place <= k) low <- place + 1L else high <- place - 1L
  }
  x[[k]]
}

# Place k is found apart, as it is mostly all that is read.
.partially_sorted <- function(x, k) {
  if (k < 1L || k > length(x)) stop("index outside bounds")
  found <- .with_sign_of_zero(.sort(x)[k], x, k)
  x <- .unchecked(.partitioned(x, k))
  x[k] <- found
  x
}

# Between two places that are settled, the one nearest below the middle comes next. For many places, all are sorted.
.sorted_at <- function(x, places) {
  if (anyNA(places)) .left_to_r("a place is missing")
  if (length(places) > 10L) {
    if (.has_both_zeros(x)) .left_to_r("0 and -0 are sorted unstably")
    return(.sort(x))
  }
  if (any(places < 1L | places > length(x))) stop("index outside bounds")
  places <- .sort(places)
  if (is.unsorted(places, strictly = TRUE)) .left_to_r("a place is given twice")
  is_settled <- logical(length(places))
  while (!all(is_settled)) {
    first <- places[[which.min(is_settled)]]
    low <- max(0L, places[places < first]) + 1L
    high <- min(length(x) + 1L, places[is_settled & places > first]) - 1L
    place <- max(first, places[places - 1L <= (low + high - 2L) %/% 2L])
    x <- .partitioned(x, place, low, high)
    is_settled[places == place] <- TRUE
  }
  x
}

# Hoare's Find (Communications of the ACM 14, 1971), which leaves the other elements in R's order too.
.partitioned <- function(x, k, low = 1L, high = length(x)) {
  force(low)
  force(high)
  # A matrix cannot grow, and these steps cannot overflow. With nothing to check, the loop goes where it is not needed.
  x <- .with_dim(x, c(length(x), 1L))
  up <- function(i) min(i, 2147000000L) + 1L
  down <- function(j) max(j, 0L) - 1L
  while (low < high) {
    pivot <- x[[k, 1L]]
    i <- low
    j <- high
    while (i <= j) {
      while (x[[i, 1L]] < pivot) i <- up(i)
      while (pivot < x[[j, 1L]]) j <- down(j)
      if (i > j) break
      moved <- x[[i, 1L]]
      x[[i, 1L]] <- x[[j, 1L]]
      x[[j, 1L]] <- moved
      i <- up(i)
      j <- down(j)
    }
    if (j < k) low <- i
    if (k < i) high <- j
  }
  .bare(x)
}

entry(is.unsorted, pure, dispatches_on(.gtn), probe(gappy, is.unsorted(x), is.unsorted(x, na.rm = TRUE)))
is.unsorted <- function(x, na.rm = FALSE, strictly = FALSE) {
  key <- .sort_key(x)
  if (length(key) <= 1L) return(FALSE)
  if (!na.rm && anyNA(key)) return(NA)
  key <- .without_na(key)
  pairs <- seq_len(max(length(key) - 1L, 0L))
  any(if (strictly) key[pairs] >= key[pairs + 1L] else key[pairs] > key[pairs + 1L])
}

.inverse_permutation <- function(permutation) {
  inverse <- integer(length(permutation))
  inverse[permutation] <- seq_along(permutation)
  inverse
}

# The lowest and the highest rank of each element's ties.
.rank_bounds <- function(x) {
  n <- length(x)
  if (.usually(n <= 32L)) {
    count <- function(test) .tabulate(n, function(i) sum(test(x, x[[i]])))
    return(list(low = count(`<`) + 1L, high = count(`<=`)))
  }
  positions <- .order(x)
  sorted <- x[positions]
  starts <- .tabulate(n, function(k) .pick(k == 1L | sorted[max(k - 1L, 1L)] != sorted[k], k, 0L))
  # The ends are counted from the top.
  ends <- .tabulate(n, function(k) .pick(k == 1L | starts[min(n + 2L - k, n)] > 0L, k, 0L))
  places <- .inverse_permutation(positions)
  .unchecked(list(low = cummax(starts)[places], high = n + 1L - cummax(ends)[n + 1L - places]))
}

.ranks <- function(x, ties) {
  if (ties == "first") return(.inverse_permutation(.order(x)))
  if (ties == "last") return(rev(.inverse_permutation(.order(rev(x)))))
  if (ties == "random") return(.inverse_permutation(order(x, runif(length(x)))))
  bounds <- .rank_bounds(x)
  switch(ties, min = bounds$low, max = bounds$high, average = bounds$low / 2 + bounds$high / 2)
}

entry(rank, dispatches_on(.gt), probe(gappy, rank(x), rank(x, "keep", "min")))
rank <- function(x, na.last = TRUE, ties.method = c("average", "first", "last", "random", "max", "min")) {
  ties <- match.arg(ties.method)
  if (ties != "random" && .is_shared(x) && .is_shared(na.last)) return(.shared_ranks(x, na.last, ties))
  key <- .sort_key(x)
  if (.usually_complete(!anyNA(key))) return(.named(.ranks(key, ties), names(x)))
  absent <- is.na(key)
  ranks <- .ranks(key[!absent], ties)
  if (is.character(na.last) && na.last != "keep") stop("invalid 'na.last'")
  if (is.na(na.last)) return(.named(ranks, names(x)[!absent]))
  absent_so_far <- cumsum(absent)
  shift <- if (isFALSE(na.last)) sum(absent) else 0L
  result <- .tabulate(length(key), function(i) {
    own <- if (is.character(na.last)) NA else absent_so_far[i] + (if (na.last) length(ranks) else 0L)
    .pick(absent[i], own, .cycle(ranks, max(i - absent_so_far[i], 1L)) + shift)
  })
  .named(result, names(x))
}

entry(max.col, draws, probe(wholes, max.col(matrix(x, 2L), "last")))
max.col <- function(m, ties.method = c("random", "first", "last")) {
  ties <- match.arg(ties.method)
  m <- .double_matrix(as.matrix(m))
  result <- rep_len(NA_integer_, nrow(m))
  for (i in seq_len(nrow(m))) {
    values <- m[i, ]
    if (length(values) == 0L || anyNA(values)) next
    result[i] <- switch(ties,
      first = which.max(values),
      last = length(values) + 1L - which.max(rev(values)),
      random = .random_maximum(values)
    )
  }
  result
}

# Entries within 1e-5 of the largest finite magnitude are tied, and the k-th of them takes over with chance 1 / k.
.random_maximum <- function(values) {
  tolerance <- 1e-5 * max(0, abs(values[is.finite(values)]))
  best <- 1L
  tied <- 1L
  top <- values[1L]
  for (j in 1L + seq_len(length(values) - 1L)) {
    if (values[j] > top + tolerance) {
      best <- j
      top <- values[j]
      tied <- 1L
    } else if (values[j] >= top - tolerance) {
      tied <- tied + 1L
      if (tied * runif(1L) < 1) best <- j
    }
  }
  best
}
