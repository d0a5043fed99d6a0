# Comparing and searching the strings that an item builds.

# The code points of a shared pattern that matches only itself.
.fixed_pattern <- function(pattern, fixed, ignore.case = FALSE) {
  .check_shared(pattern, fixed)
  if (ignore.case || !.static(.is_fixed_pattern(pattern, fixed))) .lacks("a regular expression on built strings")
  utf8ToInt(pattern)
}

# Whether string i of the parts `x` has `pattern` after its first `skipped` code points.
.has_at <- function(x, i, skipped, pattern) {
  skipped >= 0L && skipped + length(pattern) <= x$sizes[[i]] &&
    all(.tabulate(length(pattern), function(k) x$codes[x$starts[[i]] + skipped + k] == pattern[[k]]))
}

# Where the matches in string i begin, from 0. They do not overlap.
.matches_in <- function(x, i, pattern) {
  found <- logical(x$sizes[[i]])
  free <- 0L
  for (at in seq_along(found)) {
    found[[at]] <- at > free && .has_at(x, i, at - 1L, pattern)
    if (found[[at]]) free <- at - 1L + length(pattern)
  }
  which(found) - 1L
}

startsWith..bytes <- function(x, prefix) {
  pattern <- .fixed_pattern(prefix, TRUE)
  .tabulate(length(x), function(i) .has_at(.parts(x), i, 0L, pattern))
}

endsWith..bytes <- function(x, suffix) {
  pattern <- .fixed_pattern(suffix, TRUE)
  .tabulate(length(x), function(i) .has_at(.parts(x), i, .parts(x)$sizes[[i]] - length(pattern), pattern))
}

.holds_pattern <- function(x, pattern) .tabulate(length(x), function(i) length(.matches_in(.parts(x), i, pattern)) > 0L)

entry(gregexpr, pure, takes_text, example(gregexpr("a", s)),
  probe(counts, f("a.", words[x]), f("a", strrep("ab", x)), f("z", strrep("ab", x)))
)
gregexpr <- function(pattern, text, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE) {
  if (!.is_bytes(text)) {
    .check_shared(pattern, ignore.case, perl, fixed, useBytes)
    if (!is.character(text) || is.object(text)) .lacks("searching what is no plain string")
    choices <- .enumerated(text)
    # One string that is not ASCII changes the attributes of all the matches in R's call.
    if (!.static(.are_ascii(choices$values)) && length(text) != 1L) .left_to_r("a string may not be ASCII")
    matches <- .matches_of_each(choices$values, pattern, ignore.case, perl, fixed, useBytes)
    return(lapply(choices$places, function(place) matches[[place]]))
  }
  codes <- .fixed_pattern(pattern, fixed, ignore.case)
  if (perl || useBytes || any(codes > 127L)) .lacks("`perl`, `useBytes`, or a pattern that is not ASCII")
  x <- .parts(text)
  lapply(seq_along(x$sizes), function(i) {
    if (any(x$codes[x$starts[[i]] + seq_len(x$sizes[[i]])] > 127L)) .left_to_r("a string is not ASCII")
    found <- .matches_in(x, i, codes) + 1L
    sizes <- rep_len(if (length(found) > 0L) length(codes) else -1L, max(length(found), 1L))
    structure(.tabulate(length(sizes), function(k) .pick(sizes[[k]] < 0L, -1L, found[k])),
      match.length = sizes, index.type = "chars", useBytes = TRUE
    )
  })
}

# String i, cut at the matches that `kept()` picks. A last piece that is empty is among them.
.pieces_of <- function(x, i, pattern, kept = identity) {
  x <- .parts(x)
  cuts <- kept(.matches_in(x, i, pattern))
  firsts <- c(0L, cuts + length(pattern))
  .bytes(x$codes, x$starts[[i]] + firsts, c(cuts, x$sizes[[i]]) - firsts, x$alphabet)
}

strsplit..bytes <- function(x, split, fixed = FALSE) {
  lapply(seq_along(x), function(i) {
    if (.static(identical(split, "")) || is.null(split)) {
      alphabet <- .parts(x)$alphabet
      return(.letters_of(alphabet)[match(utf8ToInt(x[[i]]), alphabet)])
    }
    pieces <- .pieces_of(x, i, .fixed_pattern(split, fixed))
    .as_strings_if_short(pieces[nzchar(pieces) | seq_along(pieces) < length(pieces)])
  })
}

.with_replaced <- function(x, pattern, replacement, kept) {
  .check_shared(replacement)
  if (.static(grepl("\\", replacement, fixed = TRUE)) || length(x) != 1L) .lacks("this replacement in built strings")
  .pasted_bytes(list(.pieces_of(x, 1L, pattern, kept)), "", replacement)
}

Ops..bytes <- function(e1, e2) {
  if (.Generic != "==" && .Generic != "!=") .lacks("this operator on built strings")
  if (!.is_bytes(e1) && !is.null(attributes(e1)) || !.is_bytes(e2) && !is.null(attributes(e2))) {
    .lacks("comparing built strings with others that have names")
  }
  sizes <- c(length(e1), length(e2))
  if (min(sizes) > 0L && max(sizes) %% min(sizes) != 0L) .left_to_r("the lengths do not fit")
  a <- .parts(.as_bytes(e1))
  b <- .parts(.as_bytes(e2))
  .tabulate(if (min(sizes) == 0L) 0L else max(sizes), function(i) {
    code <- function(x, k) x$codes[[.cycle(x$starts, i) + k]]
    size <- .cycle(a$sizes, i)
    is_equal <- size == .cycle(b$sizes, i) && all(.tabulate(size, function(k) code(a, k) == code(b, k)))
    is_equal == (.Generic == "==")
  })
}

# Whole numbers from 1 that compare as the strings do by their code points. Each round reads as many as a double holds.
.ranks_of_bytes <- function(x) {
  x <- .parts(x)
  base <- length(x$alphabet) + 1
  digits <- .short_strings(x$alphabet)$digits
  ranks <- rep(1L, length(x$sizes))
  width <- 1L
  while (base^(width + 1L) * (length(ranks) + 1) < 2^52 && base > 1) width <- width + 1L
  for (round in seq_len((max(x$sizes, 0L) + width - 1L) %/% width)) {
    keys <- .tabulate(length(ranks), function(i) {
      key <- as.double(ranks[[i]])
      for (k in (round - 1L) * width + seq_len(width)) {
        key <- key * base + if (k <= x$sizes[[i]]) digits[[x$codes[[x$starts[[i]] + k]]]] else 0L
      }
      key
    })
    ranks <- .coded(keys, merges_ties = FALSE)$codes
  }
  ranks
}

.collated_ranks <- function(x) {
  if (!.static(.collates_by_code(.parts(x)$alphabet))) .lacks("sorting built strings of such letters in this locale")
  .ranks_of_bytes(x)
}

.position_of_bytes <- function(x, table) {
  ranks <- .ranks_of_bytes(
    .joined_bytes(if (.is_bytes(x)) x else .bare(x), if (.is_bytes(table)) table else .bare(table))
  )
  match(ranks[seq_len(length(x))], ranks[length(x) + seq_len(length(table))])
}

duplicated..bytes <- function(x) duplicated(.ranks_of_bytes(x))
anyDuplicated..bytes <- function(x) anyDuplicated(.ranks_of_bytes(x))
unique..bytes <- function(x) x[!duplicated(x)]
order..bytes <- function(x, decreasing = FALSE) order(.collated_ranks(x), decreasing = decreasing)
sort..bytes <- function(x, decreasing = FALSE) x[order(x, decreasing = decreasing)]

identical..bytes <- function(x, y) {
  (.is_bytes(y) || is.character(y) && is.null(attributes(y))) && length(x) == length(y) && all(x == y)
}

factor..bytes <- function(x, levels) {
  if (!missing(levels)) {
    labels <- .match_values(levels)
    if (!is.character(labels) || anyNA(labels)) .lacks("such levels for built strings")
    if (anyDuplicated(labels) > 0L) stop("factor level is duplicated")
    return(.factor_of(match(x, labels), labels))
  }
  ranks <- .collated_ranks(x)
  count <- max(ranks, 0L)
  .factor_of(structure(ranks, gpuapply.level_count = count), .later(function() x[match(seq_len(count), ranks)]))
}

table..bytes <- function(...) {
  if (...length() != 1L) .lacks("a table of built strings and more")
  table(factor(..1), dnn = .labels(...))
}
