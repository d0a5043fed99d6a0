# R itself runs this file's helpers, in set-up.

# P(S >= 2 * (i - 1)) in row i and column n, where S is Spearman's sum of squared rank differences for n pairs.
.spearman_tails <- function() {
  largest_n <- 9L
  sums <- (largest_n^3 - largest_n) / 3 + 1
  bits <- 2^(seq_len(largest_n) - 1L)
  # Column `set + 1` counts, by their sum, the ways to give the ranks in the bit set `set` to the first positions.
  ways <- matrix(0, sums, 2^largest_n)
  ways[1L, 1L] <- 1
  for (set in seq_len(2^largest_n - 1L)) {
    ranks <- which(bitwAnd(set, bits) > 0L)
    for (rank in ranks) {
      shifted <- c(numeric((rank - length(ranks))^2), ways[, set - bits[rank] + 1L])
      ways[, set + 1L] <- ways[, set + 1L] + shifted[seq_len(sums)]
    }
  }
  apply(ways[seq(1L, sums, by = 2L), 2 * bits], 2L, function(count) rev(cumsum(rev(count))) / sum(count))
}

.shared_ranks <- function(x, na.last, ties) rank(x, na.last, ties)
