# Merging two data frames on key columns.

# The order that Shell's sort gives, with Knuth's increments 1, 4, 13 and so on. R leaves the rows of one key so.
.shell_order <- function(key) {
  n <- length(key)
  places <- seq_len(n)
  gap <- 1L
  while (gap <= n %/% 9L) gap <- 3L * gap + 1L
  while (gap > 0L) {
    for (i in gap + seq_len(max(n - gap, 0L))) {
      value <- key[i]
      place <- places[i]
      while (i > gap && key[i - gap] > value) {
        key[i] <- key[i - gap]
        places[i] <- places[i - gap]
        i <- i - gap
      }
      key[i] <- value
      places[i] <- place
    }
    gap <- gap %/% 3L
  }
  places
}

# The rows of x and of y that make each row of the unsorted result. Those with no match come last.
.merged_rows <- function(codes, all_x, all_y) {
  is_common <- tabulate(codes$left, codes$count) > 0L & tabulate(codes$right, codes$count) > 0L
  # Keys that match go by their first row in x, after all that do not.
  rank <- .first_rows(list(codes = codes$left, count = codes$count)) * is_common + 1L
  x_ranks <- rank[codes$left]
  y_ranks <- rank[codes$right]
  xs <- .unchecked(.shell_order(x_ranks))
  ys <- .unchecked(.shell_order(y_ranks))
  x_matched <- xs[x_ranks[xs] > 1L]
  pairs <- .matching_pairs(x_matched, x_ranks[x_matched], ys, tabulate(y_ranks, length(xs) + 1L))
  x_alone <- if (all_x) xs[x_ranks[xs] == 1L] else integer()
  y_alone <- if (all_y) ys[y_ranks[ys] == 1L] else integer()
  list(
    x = c(pairs$left, x_alone, rep_len(NA_integer_, length(y_alone))),
    y = c(pairs$right, rep_len(NA_integer_, length(x_alone)), y_alone),
    are_all_matched = length(x_alone) + length(y_alone) == 0L
  )
}

# All that a key can be in rows that match.
.possible_keys <- function(a, b) {
  if (.is_shared(a)) return(unique(a))
  if (.is_shared(b)) return(unique(b))
  if (is.factor(a) && .is_shared(levels(a))) return(c(levels(a), NA))
  if (.is_text(a)) .pool(.match_values(a)) else if (is.logical(a)) c(FALSE, TRUE, NA) else c(0:300, NA)
}

# Where all rows match, R sorts several keys as one string.
.order_as_text <- function(keys, x_keys, y_keys) {
  possible <- lapply(seq_along(keys), function(k) .possible_keys(x_keys[[.static(k)]], y_keys[[k]]))
  if (!.static(prod(lengths(possible)) <= 2e5)) .lacks("sorting by keys with this many combinations")
  cell <- 1L
  for (k in rev(seq_along(keys))) {
    cell <- (cell - 1L) * length(possible[[.static(k)]]) + match(keys[[k]], possible[[k]])
  }
  if (anyNA(cell)) .lacks("sorting by several keys that differ by item and are not small whole numbers")
  order(.ranks_of_pasted(possible)[cell])
}

.merged_key <- function(a, b, rows, all_y) {
  if (!all_y || .usually(!anyNA(rows$x))) return(.take_rows(a, rows$x))
  places <- ifelse(is.na(rows$x), length(unclass(a)) + rows$y, rows$x)
  if (is.character(a) && is.factor(b)) b <- as.character(b)
  .take_rows(.joined_vectors(list(a, b)), places)
}

.key_places <- function(by, frame) {
  if (!is.character(by) && !is.numeric(by)) .lacks("keys that are not given by name or by number")
  places <- .static(if (is.character(by)) match(by, names(frame)) else match(by, seq_along(frame)))
  if (length(places) == 0L || anyNA(places) || anyDuplicated(places) > 0L || anyDuplicated(names(frame)) > 0L) {
    .lacks("merge() by row names, by no column, or by one that is absent or repeated")
  }
  places
}

entry(merge, pure, options(OutDec),
  example(merge(d, data.frame(x = x, z = y))),
  probe(picks, merge(frame[x, ], frame, by = "u"))
)
merge <- function(x, y, ...) .unsupported("merge() takes data frames")

entry(merge.data.frame, method,
  probe(picks, merge(frame[rep(x, 5L), ], frame[-1L, ], by = "u", all = TRUE), merge(frame[x, ], frame, sort = FALSE))
)
merge.data.frame <- function(x, y, by = intersect(names(x), names(y)), by.x = by, by.y = by, all = FALSE, all.x = all,
                             all.y = all, sort = TRUE, suffixes = c(".x", ".y"), no.dups = TRUE, incomparables = NULL,
                             ...) {
  if (!is.data.frame(y) || !is.null(incomparables)) .lacks("`incomparables`, or a `y` that is no data frame")
  left <- .one_by_one(.plain_columns(x))
  right <- .one_by_one(.plain_columns(y))
  x_places <- .key_places(by.x, left)
  y_places <- .key_places(by.y, right)
  if (length(x_places) != length(y_places)) stop("'by.x' and 'by.y' specify different numbers of columns")
  x_keys <- left[x_places]
  y_keys <- right[y_places]
  is_one_key <- length(x_places) == 1L
  if (!is_one_key) .check_keys_as_text(x_keys, y_keys)
  rows <- .merged_rows(.common_codes(x_keys, y_keys), all.x, all.y)
  keys <- lapply(seq_along(x_keys), function(k) .merged_key(x_keys[[.static(k)]], y_keys[[k]], rows, all.y))
  sorted <- if (!sort) {
    seq_along(rows$x)
  } else if (!rows$are_all_matched) {
    do.call(order, keys)
  } else if (is_one_key) {
    order(.match_values(keys[[1L]]))
  } else {
    .order_as_text(keys, x_keys, y_keys)
  }
  columns <- c(
    .columns_at(keys, sorted), .columns_at(left[-x_places], rows$x[sorted]),
    .columns_at(right[-y_places], rows$y[sorted])
  )
  labels <- .static(.merged_names(names(x_keys), names(left)[-x_places], names(right)[-y_places], suffixes, no.dups))
  if (anyDuplicated(labels) > 0L) .lacks("a merge that repeats a column's name")
  .frame_of(.named(columns, labels), .numbered_rows(length(sorted)))
}

# R compares several keys by their text, in which numbers have 15 digits and NA is "NA".
.check_keys_as_text <- function(x_keys, y_keys) {
  for (k in seq_along(x_keys)) {
    a <- x_keys[[.static(k)]]
    both <- .joined_keys(a, y_keys[[k]])
    if (inherits(a, c("POSIXct", "difftime")) || is.logical(a) != is.logical(y_keys[[k]])) {
      .lacks("a time among several keys, or a logical key against numbers")
    }
    is_unclear <- if (is.character(both)) {
      "NA" %in% both && anyNA(both)
    } else if (is.double(both)) {
      any(.with_ties_merged(both) != both, na.rm = TRUE) ||
        typeof(a) != typeof(y_keys[[k]]) && any(abs(both) >= 1e5, na.rm = TRUE)
    }
    if (isTRUE(is_unclear)) .left_to_r("keys may differ as values and as text")
  }
}
