# Finding values: matches, sets, intervals and runs.

class_entry(rle, pure_methods)

# Equal strings have equal ids on a device.
.string_position <- function(x, table) .number_position(.string_ids(x), .string_ids(table))

# For a short table, or a few values.
.position_by_search <- function(x, table) {
  n <- length(table)
  .tabulate(length(x), function(i) {
    value <- x[i]
    at <- min(n + 1L, .tabulate(n, function(k) .pick(.same_value(table[k], value), k, n + 1L)))
    .pick(at <= n, at, NA_integer_)
  })
}

# The least of some whole numbers and how many integers they span, or NULL if a bin for each would be too many.
.dense_range <- function(x) {
  if (is.double(x) && !.usually(all(.is_small_whole(x)))) return(NULL)
  values <- .like(x, 0L)
  low <- min(2147483647L, values, na.rm = TRUE)
  span <- as.double(max(low, values, na.rm = TRUE)) - low + 1
  if (.usually(span < min(8 * length(x) + 1024, 2^24))) list(low = low, span = as.integer(span))
}

.is_small_whole <- function(x) .tabulate(length(x), function(i) isTRUE(abs(x[[i]]) < 2^31 & x[[i]] == trunc(x[[i]])))

.position_by_bins <- function(x, table, range) {
  n <- length(table)
  bins <- function(values) .bins_of(values, range$low, range$span)
  first <- .binned_minima(rep_len(n + 1L, range$span + 2L), bins(table), seq_len(n))
  found <- first[bins(x)]
  .tabulate(length(x), function(i) .pick(found[[i]] <= n, found[[i]], NA_integer_))
}

# Each round deals the values that are left into bins. The first in each bin is then found, with all that equal it.
.position_by_hashing <- function(x, table) {
  n <- length(table)
  found <- rep_len(NA_integer_, length(x))
  sought <- seq_along(x)
  left <- seq_len(n)
  round <- 0L
  while (length(sought) > 0L && length(left) > 0L) {
    round <- round + 1L
    size <- 3L * min(length(left), 20000000L)
    first <- .binned_minima(rep_len(n + 1L, size), .hashed(table[left], size, round), left)
    leaders <- function(values) first[.hashed(values, size, round)]
    candidates <- leaders(x[sought])
    is_found <- .same_value(table[candidates], x[sought]) & candidates <= n
    found[sought] <- .tabulate(length(sought), function(k) .pick(is_found[[k]], candidates[[k]], NA_integer_))
    sought <- sought[!is_found & candidates <= n]
    left <- left[!.same_value(table[leaders(table[left])], table[left])]
  }
  found
}

.seeks_most_of <- function(x, table) {
  .is_shared(length(x)) && .static(length(table) > 10000L && 2L * length(x) > length(table))
}

.number_position <- function(x, table) {
  # R sorts a shared table once. Bins must be filled for each item, which pays only if it seeks very many values.
  if (.is_shared(table) && !.seeks_most_of(x, table)) return(.position_by_sorting(x, table))
  if (.usually(length(x) <= 8L || length(table) <= 64L)) return(.position_by_search(x, table))
  range <- if (!is.double(x) && !is.double(table)) .dense_range(table)
  if (!is.null(range)) return(.unchecked(.position_by_bins(x, table, range)))
  if (!.can_hash()) return(.position_by_sorting(x, table))
  both <- c(x, table)
  .unless_nearly_tied(.unchecked(.position_by_hashing(x, table)), .unchecked(both[!is.na(both)]))
}

.position_by_sorting <- function(x, table) {
  positions <- order(table, na.last = NA)
  sorted <- table[positions]
  first_nan <- which(is.nan(table))[1L]
  first_na <- which(is.na(table) & !is.nan(table))[1L]
  .tabulate(length(x), function(i) {
    value <- x[i]
    if (is.na(value)) return(.pick(is.nan(value), first_nan, first_na))
    at <- .bisect(length(sorted), function(k) sorted[k] < value) + 1L
    .pick(sorted[at] == value, positions[at], NA_integer_)
  })
}

# The values by which x is matched: a factor's labels, or else its elements.
.match_values <- function(x) {
  if (is.list(x)) .lacks("matching in a list")
  if (is.null(x)) logical(0L) else if (is.factor(x)) as.character.factor(x) else .bare(unclass(x))
}

.may_match_as_text <- function(x) {
  is.object(x) && !inherits(x, c("Date", "POSIXct")) && .static(.objects_match_as_text())
}

# Small whole numbers are equal just where their texts are.
.check_text_agrees <- function(x, y) {
  both <- c(x, y)
  if (is.logical(x) != is.logical(y) || any(both != trunc(both) | abs(both) >= 1e5, na.rm = TRUE)) {
    .left_to_r("R matches these objects by their text")
  }
}

entry(match, pure, takes_text, dispatches_on(mtfrm, as.character),
  example(match(x, y)),
  probe(picks, match(days[x], days)),
  probe(gappy, match(x, c(NA, 2)))
)
match <- function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  if (!is.null(incomparables) && !isFALSE(incomparables)) .lacks("`incomparables`")
  wanted <- if (.is_bytes(x)) x else .match_values(x)
  known <- if (.is_bytes(table)) table else .match_values(table)
  if (.is_bytes(x) || .is_bytes(table)) {
    found <- .position_of_bytes(wanted, known)
  } else if (is.character(wanted) || is.character(known)) {
    if (inherits(x, "Date") || inherits(table, "Date")) .lacks("matching dates with strings")
    found <- .string_position(as.character(wanted), as.character(known))
  } else {
    if ((inherits(x, "Date") || inherits(table, "Date")) && .static(.dates_match_as_text())) {
      if (!inherits(x, "Date") || !inherits(table, "Date")) .lacks("matching dates with numbers in this version of R")
      if (any(c(wanted, known) %% 1 != 0, na.rm = TRUE)) .left_to_r("a date that is matched has a part of a day")
    }
    if (.may_match_as_text(x) || .may_match_as_text(table)) .check_text_agrees(wanted, known)
    found <- .number_position(wanted, known)
  }
  if (missing(nomatch)) return(found)
  .tabulate(length(found), function(i) .pick(is.na(found[i]), as.integer(nomatch), found[i]))
}

entry(`%in%`, pure, takes_text, probe(gappy, x %in% c(NA, 2)))
`%in%` <- function(x, table) !is.na(match(x, table))

entry(`%notin%`, pure, probe(gappy, x %notin% c(NA, 2)))
`%notin%` <- function(x, table) is.na(match(x, table))

# Numbers that are equal where the rows of a matrix or a data frame are.
.row_keys <- function(x) {
  keys <- integer(nrow(x))
  for (j in seq_len(ncol(x))) {
    column <- .bare(unclass(x[, j]))
    if (length(column) != nrow(x)) .lacks("duplicates among rows with a matrix as a column")
    pairs <- keys * (nrow(x) + 1) + match(column, column)
    keys <- match(pairs, pairs)
  }
  keys
}

# R has no method for a matrix or an array whose class does not say that it is one.
.hides_dim <- function(x) {
  is_hidden <- is.object(x) && !is.null(.held_attribute(x, "dim")) && !inherits(x, c("matrix", "array"))
  if (is_hidden && (is.factor(x) || inherits(x, c("Date", "POSIXct", "difftime")))) .lacks("a matrix of this class")
  is_hidden
}

entry(duplicated, pure, probe(gappy, duplicated(x), duplicated(matrix(x))))
duplicated <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  if (!isFALSE(incomparables) || ...length() > 0L) .lacks("`incomparables` or extra arguments")
  if (.hides_dim(x)) x <- as.vector(unclass(x))
  if (length(dim(x)) > 2L || (is.matrix(x) && ncol(x) == 0L)) .lacks("duplicates among the slices of this array")
  repeated <- .are_repeats(if (is.matrix(x)) .row_keys(x) else .match_values(unclass(x)), fromLast)
  if (is.null(dim(x))) return(repeated)
  if (!.usually(NCOL(x) != 1L)) return(.with_dim(repeated, dim(x), dimnames(x)))
  .with_dim(repeated, nrow(x), dimnames(x)[1L])
}

.are_repeats <- function(values, from_last) {
  if (from_last) values <- rev(values)
  repeated <- match(values, values) < seq_along(values)
  if (from_last) rev(repeated) else repeated
}

entry(duplicated.data.frame, method, probe(picks, duplicated(frame[x, ])))
duplicated.data.frame <- function(x, ...) {
  if (length(x) == 0L) .left_to_r("R's versions differ on a data frame with no columns")
  duplicated(.row_keys(x), ...)
}

entry(anyDuplicated, pure, probe(gappy, anyDuplicated(x)))
anyDuplicated <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  repeats <- which(.bare(duplicated(x, incomparables, fromLast, ...)))
  if (length(repeats) == 0L) 0L else if (fromLast) repeats[length(repeats)] else repeats[1L]
}

entry(unique, pure,
  probe(picks, unique(days[x]), unique(days[x] - days[1L])),
  probe(gappy, unique(x), unique(matrix(x)))
)
unique <- function(x, incomparables = FALSE, fromLast = FALSE, ...) {
  if (.hides_dim(x)) x <- as.vector(unclass(x))
  kept <- !.bare(duplicated(x, incomparables, fromLast, ...))
  if (length(dim(x)) == 1L) return(.undropped(x, which(kept)))
  if (is.matrix(x)) x[kept, , drop = FALSE] else .bare(x)[kept]
}

entry(tabulate, pure, probe(wholes, tabulate(x, 4L)))
tabulate <- function(bin, nbins = max(1L, bin, na.rm = TRUE)) {
  if (!is.numeric(bin) && !is.factor(bin)) stop("'bin' must be numeric or a factor")
  bin <- as.integer(unclass(bin))
  .binned_sums(integer(.as_extent(nbins)), bin, 1L)
}

entry(findInterval, pure, forces_first_late,
  example(findInterval(x, sort(y))),
  probe(gappy, findInterval(x, 0:2, rightmost.closed = TRUE))
)
findInterval <- function(x, vec, rightmost.closed = FALSE, all.inside = FALSE, left.open = FALSE,
                         checkSorted = TRUE, checkNA = TRUE) {
  .check_flags(rightmost.closed, all.inside)
  if (!isFALSE(is.unsorted(vec)) || anyNA(vec)) {
    if (!checkSorted) .left_to_r("`vec` is not sorted")
    stop("'vec' must be sorted non-decreasingly and not contain NAs")
  }
  if (!checkNA && anyNA(x)) .left_to_r("`x` has missing values")
  edges <- as.double(vec)
  n <- length(edges)
  values <- as.double(x)
  .tabulate(length(values), function(i) {
    value <- values[i]
    if (is.na(value)) return(NA_integer_)
    at <- .bisect(n, function(k) if (left.open) edges[k] < value else edges[k] <= value)
    if (n == 0L) return(0L)
    if (at == 0L) return(as.integer(all.inside || (rightmost.closed && left.open && value == edges[1L])))
    at - (at == n && (all.inside || (rightmost.closed && !left.open && value == edges[n])))
  })
}

entry(rle, pure, probe(wholes, rle(x)))
rle <- function(x) {
  if (!is.vector(x) || is.list(x)) stop("'x' must be a vector of an atomic type")
  n <- length(x)
  values <- .bare(x)
  ends <- which(.tabulate(n, function(i) !isTRUE(values[i] == values[i + 1L])))
  counts <- .tabulate(length(ends), function(k) ends[k] - (if (k > 1L) ends[k - 1L] else 0L))
  # R names each length after the element that follows its run.
  if (!is.null(names(x)) && .usually(n > 0L)) names(counts) <- c(names(x), "")[ends + 1L]
  structure(list(lengths = counts, values = x[ends]), class = "rle")
}
