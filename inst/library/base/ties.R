# Ties as factor() and table() find them: numbers are equal if they are so in 15 significant digits.

.in_fifteen_digits <- function(x) {
  places <- 14 - floor(log10(abs(x)) + 1e-9)
  if (places < 0 || places > 21) .left_to_r("huge or tiny numbers are nearly tied")
  scale <- 10^places
  if (abs(x) * scale < 1e14) scale <- 10 * scale
  units <- round(x * scale)
  excess <- (x * scale - units) + .product_error(x, scale)
  if (abs(abs(excess) - 0.5) < 1e-3) .left_to_r("a tie rests on how R rounds to 15 digits")
  (units + round(excess)) / scale
}

# Whether each of the `sorted` numbers differs from the next, but only just.
.is_nearly_tied <- function(sorted) {
  .tabulate(max(length(sorted) - 1L, 0L), function(i) {
    sorted[i] != sorted[i + 1L] & sorted[i + 1L] - sorted[i] < 1.1e-14 * abs(sorted[i]) & is.finite(sorted[i])
  })
}

# x, with the least of each run of such numbers in place of the others.
.with_ties_merged <- function(x) {
  if (!is.double(x)) return(x)
  known <- .sort(.rows_kept(x, !is.na(x)))
  is_near <- .is_nearly_tied(known)
  if (.usually(!any(is_near))) return(x)
  is_tied <- function(i) {
    known[i] == known[i + 1L] || (is_near[i] && .in_fifteen_digits(known[i]) == .in_fifteen_digits(known[i + 1L]))
  }
  merged <- cummax(.tabulate(length(known), function(i) if (i > 1L && is_tied(i - 1L)) -Inf else known[i]))
  .tabulate(length(x), function(i) {
    if (is.na(x[[i]])) x[[i]] else merged[.bisect(length(known), function(k) known[k] <= x[[i]])]
  })
}

# For each element of x, which is complete, the size of its cell in table(x).
.tabled_ties <- function(x) .ranks_and_ties(.with_ties_merged(x))$ties
