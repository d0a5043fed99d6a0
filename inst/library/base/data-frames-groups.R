# The rows of a data frame in groups, by the values of some key columns.

.columns_at <- function(columns, rows) lapply(.one_by_one(columns), .take_rows, rows)

.check_key <- function(key) {
  if (is.null(key) || is.list(key) || !is.null(dim(key))) .lacks("NULL, a list or a matrix as a key")
  if (!is.null(oldClass(key)) && !inherits(key, c("factor", "Date", "POSIXct", "difftime"))) {
    .lacks("a key of this class")
  }
}

# Codes from 1 that rise as x does, which holds no NA.
.codes_by_sorting <- function(x) {
  positions <- .order(x)
  sorted <- x[positions]
  .unchecked({
    runs <- cumsum(.tabulate(length(x), function(k) k == 1L | sorted[k] != sorted[max(k - 1L, 1L)]))
    list(codes = runs[.inverse_permutation(positions)], count = max(0L, runs))
  })
}

.number_codes <- function(x) {
  if (is.logical(x)) return(list(codes = x + 1L, count = 2L))
  range <- if (!is.double(x)) .dense_range(x)
  if (!is.null(range)) return(list(codes = x - range$low + 1L, count = range$span))
  coded <- .codes_by_sorting(replace(x, is.na(x), .like(0L, x)))
  list(codes = replace(coded$codes, is.na(x), NA), count = coded$count)
}

# Codes from 1 to `count` that rise as the key does, with the last for NA. Some may be unused.
.key_codes <- function(key, method = "auto", merges_ties = FALSE) {
  .check_key(key)
  values <- .bare(unclass(key))
  if (is.double(values) && any(is.nan(values))) .left_to_r("a key is NaN")
  if (merges_ties) values <- .with_ties_merged(values)
  coded <- if (is.factor(key)) {
    list(codes = values, count = nlevels(key))
  } else if (is.character(values) || .is_shared(values)) {
    known <- sort(unique(if (.is_shared(values)) values else .pool(values)), method = method)
    list(codes = match(values, known), count = length(known))
  } else {
    .number_codes(values)
  }
  list(codes = replace(coded$codes, is.na(coded$codes), coded$count + 1L), count = coded$count + 1L)
}

.without_unused_codes <- function(codes, count) {
  is_used <- tabulate(codes, count) > 0L
  list(codes = cumsum(is_used)[codes], count = sum(is_used))
}

# Codes for the pairs that occur, with `inner` varying fastest.
.paired_codes <- function(outer, inner) {
  if (.usually(as.double(outer$count) * inner$count <= 8 * length(outer$codes) + 1024)) {
    return(.without_unused_codes((outer$codes - 1L) * inner$count + inner$codes, outer$count * inner$count))
  }
  .codes_by_sorting((outer$codes - 1) * inner$count + inner$codes)
}

# Codes for the combinations that occur in the list `keys`, in the order of the first key, then the second and so on.
.combined_codes <- function(keys, ...) {
  coded <- lapply(.one_by_one(unname(keys)), .key_codes, ...)
  if (length(coded) == 1L) return(.without_unused_codes(coded[[1L]]$codes, coded[[1L]]$count))
  Reduce(.paired_codes, coded)
}

# A code that no row has gets the last row.
.first_rows <- function(coded) {
  n <- length(coded$codes)
  if (.is_shared(coded$codes) && .is_shared(coded$count)) return(match(seq_len(coded$count), coded$codes, n))
  .binned_minima(rep_len(n, coded$count), coded$codes, seq_len(n))
}

# The same groups, numbered as they first appear.
.in_order_of_appearance <- function(coded) {
  is_first <- .first_rows(coded)[coded$codes] == seq_along(coded$codes)
  list(codes = cumsum(is_first)[.first_rows(coded)][coded$codes], count = coded$count)
}

.distinct_rows <- function(keys) {
  coded <- .combined_codes(keys)
  which(.first_rows(coded)[coded$codes] == seq_along(coded$codes))
}

# The list of f(rows) for the rows of each group.
.for_each_group <- function(coded, f) {
  members <- .members(coded$codes, coded$count)
  lapply(seq_len(coded$count), function(k) f(members(k)))
}

# Vectors of one class, end to end and with no names.
.joined_vectors <- function(parts) {
  model <- unname(parts[[1L]])
  .check_no_further_attributes(model)
  .shaped_like(.flattened(lapply(parts, function(part) {
    if (is.null(part) || is.list(part) || !is.null(dim(part))) .lacks("NULL, a list or an array as a part of a column")
    if (!identical(attributes(unname(part)), attributes(model)) || is.character(part) != is.character(model)) {
      .lacks("a column whose parts differ in class or in levels")
    }
    .bare(part)
  })), model)
}

# For each of the rows `left`, the group of its keys among those of `right`, and the same for `right`.
.common_codes <- function(left, right) {
  keys <- lapply(seq_along(left), function(k) .joined_keys(left[[.static(k)]], right[[k]]))
  coded <- .combined_codes(keys)
  n <- length(unclass(left[[1L]]))
  list(left = coded$codes[seq_len(n)], right = coded$codes[n + seq_len(length(coded$codes) - n)], count = coded$count)
}

.is_text <- function(x) is.character(x) || is.factor(x)

.joined_keys <- function(a, b) {
  .check_key(a)
  .check_key(b)
  if (is.factor(a) && is.factor(b) && .decided(identical(levels(a), levels(b)))) return(c(.bare(a), .bare(b)))
  if (.is_text(a) && .is_text(b)) return(c(.match_values(a), .match_values(b)))
  if (.is_text(a) || .is_text(b) || !identical(attributes(unname(a)), attributes(unname(b)))) {
    .lacks("keys of different classes")
  }
  c(.bare(a), .bare(b))
}

# Each row of `left` with each of `right` that has its code. Those are in the order of their codes, `sizes` of each.
.matching_pairs <- function(left, left_codes, right, sizes) {
  matches <- sizes[left_codes]
  before <- (cumsum(sizes) - sizes)[left_codes]
  owners <- rep(seq_along(left), matches)
  list(left = left[owners], right = right[(before - cumsum(matches) + matches)[owners] + seq_along(owners)])
}

# The pairs of rows that have the same `codes`. If `keeps_all`, a row on the left that has no match is paired with NA.
.joined_rows <- function(codes, keeps_all) {
  spare <- if (keeps_all) which(tabulate(codes$right, codes$count) == 0L) else integer()
  right <- c(seq_along(codes$right), rep_len(NA_integer_, length(spare)))
  right_codes <- c(codes$right, spare)
  .matching_pairs(seq_along(codes$left), codes$left, right[order(right_codes)], tabulate(right_codes, codes$count))
}

# The names of the keys on the two sides of a join, from strings such as `c(a = "b", "c")`.
.join_keys <- function(by) {
  if (!is.character(by) || length(by) == 0L) .lacks("keys that are not the names of columns")
  left <- if (is.null(names(by))) by else ifelse(names(by) == "", by, names(by))
  if (anyDuplicated(left) > 0L || anyDuplicated(by) > 0L) .lacks("a key that is repeated")
  list(x = .static(unname(left)), y = .static(unname(by)))
}

class_entry(by, pure_methods)

entry(by, functional,
  example(c(by(d, g, nrow))),
  probe(numbers, c(by(x, halves, sum)))
)
by <- function(data, INDICES, FUN, ..., simplify = TRUE) {
  if (is.list(data) || !is.null(dim(data))) .lacks("by() of a list or a matrix")
  .by_rows(length(data), INDICES, .code_of(INDICES), simplify, function(rows) FUN(unname(data)[rows], ...))
}

entry(by.data.frame, method, probe(picks, c(by(frame[x, ], c(1L, 2L, 1L), nrow))))
by.data.frame <- function(data, INDICES, FUN, ..., simplify = TRUE) {
  .by_rows(nrow(data), INDICES, .code_of(INDICES), simplify, function(rows) FUN(data[rows, , drop = FALSE], ...))
}

.by_rows <- function(n, groups, code, simplify, f) {
  if (!is.list(groups)) groups <- .named(list(groups), .text_of(code))
  result <- tapply(seq_len(n), groups, f, simplify = simplify)
  attr(result, "call") <- .refused_field("call")
  .with_class(result, "by")
}
