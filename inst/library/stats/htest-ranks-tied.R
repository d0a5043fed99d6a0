# The exact distributions of rank statistics given their ties, by the shift algorithm of Streitberg and Roehmel (1986).
# Scores are twice the mid-ranks, and so whole.

# Element s + 1 counts the subsets of `scores` that sum to s, up to `most`.
.subset_counts <- function(scores, most) {
  counts <- as.double(seq_len(most + 1L) == 1L)
  for (score in scores) {
    for (turn in seq_len(max(most + 1L - score, 0L))) {
      at <- most + 2L - turn
      counts[at] <- counts[at] + counts[at - score]
    }
  }
  counts
}

# The same for subsets of `size` rising `scores`, where each sum is less that of the least such subset.
.sized_subset_counts <- function(scores, size, most) {
  width <- most + 1L
  counts <- as.double(seq_len(width * (size + 1L)) == 1L)
  spare <- length(scores) - size
  for (i in seq_along(scores)) {
    for (k in min(i, size):max(i - spare, 1L)) {
      shift <- scores[i] - scores[k]
      for (s in shift + seq_len(max(width - shift, 0L))) {
        counts[k * width + s] <- counts[k * width + s] + counts[(k - 1L) * width + s - shift]
      }
    }
  }
  counts[size * width + seq_len(width)]
}

# P(S <= s) and P(S >= s), from the counts up to s. As in R, the second is a complement, in which rounded counts show.
.tails_of_counts <- function(counts, total) {
  mass <- counts / total
  tails <- c(sum(mass), 1 - sum(mass[seq_len(length(mass) - 1L)]))
  if (total > 2^53 && tails[2L] < 1e-6) .left_to_r("an exact p-value is within the rounding of its counts")
  tails
}

# Zeros take part in the ranking, and have no sign.
.tied_signed_rank_tails <- function(ranks, x) {
  scores <- as.integer(2 * ranks)
  .tails_of_counts(.subset_counts(scores[x != 0], sum(scores[x > 0])), 2^sum(x != 0))
}

# The first `size` ranks are those of the first sample.
.tied_rank_sum_tails <- function(ranks, size) {
  scores <- as.integer(2 * ranks)
  rising <- .sort(scores)
  counts <- .sized_subset_counts(rising, size, sum(scores[seq_len(size)]) - sum(rising[seq_len(size)]))
  .tails_of_counts(counts, choose(length(scores), size))
}

.p_value_with_ties <- function(tails, alternative) {
  switch(alternative, less = tails[1L], greater = tails[2L], two.sided = min(2 * min(tails), 1))
}
