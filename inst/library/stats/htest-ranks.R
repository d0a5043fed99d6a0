# Wilcoxon's tests, and the exact distributions of rank statistics.

# The lower half of the coefficients of prod((1 - q^above) / (1 - q^below)). They count the arrangements with each value
# of the rank sum or the signed rank sum, and are exact below 2^53.
.rank_counts <- function(above, below) {
  size <- sum(above - below) %/% 2 + 1
  counts <- as.double(seq_len(size) == 1L)
  for (k in seq_along(above)) {
    for (i in below[k] + seq_len(max(size - below[k], 0))) counts[i] <- counts[i] + counts[i - below[k]]
    counts <- counts - .tabulate(size, function(i) if (i > above[k]) counts[i - above[k]] else 0)
  }
  if (!is.finite(counts[size])) .left_to_r("there are too many arrangements to count")
  counts
}

# P(S <= s) and P(S >= s) for a symmetric statistic from 0 to `largest`, given mass(i) = P(S = i - 1) in its lower half.
.symmetric_tails <- function(s, largest, mass) {
  up_to <- function(q) .running_total(as.integer(q) + 1L, mass)
  rest <- function(p) 0.5 - p + 0.5
  nearer <- min(s, largest - s)
  inner <- up_to(nearer - 1)
  outer <- inner + mass(nearer + 1)
  if (s <= largest / 2) return(c(outer, rest(inner)))
  c(rest(inner), if (s - 1 <= largest / 2) rest(up_to(s - 1)) else outer)
}

.p_value_of_tails <- function(tails, is_high, alternative) {
  switch(alternative, less = tails[1L], greater = tails[2L], two.sided = min(2 * tails[1L + is_high], 1))
}

# Where all items share the sizes, R makes a table in set-up. That has R's bits also where the counts are rounded.
.rank_sum_tails <- function(w, m, n) {
  if (.is_shared(m) && .is_shared(n) && .static(m + n <= 100L)) return(.rank_sum_table(m, n)[w + 1, ])
  counts <- .rank_counts(as.double(max(m, n)) + seq_len(min(m, n)), seq_len(min(m, n)))
  total <- choose(m + n, n)
  .symmetric_tails(w, as.double(m) * n, function(i) counts[i] / total)
}

.signed_rank_tails <- function(v, n) {
  if (.is_shared(n) && .static(n <= 100L)) return(.signed_rank_table(n)[v + 1, ])
  counts <- .rank_counts(2 * seq_len(n), seq_len(n))
  share <- .rounded_halvings(200L)[n]
  .symmetric_tails(v, n * (n + 1) / 2, function(i) counts[i] * share)
}

# Mid-ranks, and for each element the number of elements that equal it.
.ranks_and_ties <- function(x) {
  bounds <- if (!.is_shared(x) && .usually_complete(!anyNA(x))) {
    .rank_bounds(.sort_key(x))
  } else {
    list(low = rank(x, ties.method = "min"), high = rank(x, ties.method = "max"))
  }
  list(ranks = bounds$low / 2 + bounds$high / 2, ties = bounds$high - bounds$low + 1)
}

.rounded_for_ranks <- function(x, digits) if (.static(is.finite(digits))) signif(x, digits) else x

# `given_ties()` gives the statistic and its tails, where R's exact test allows for ties and zeros.
.signed_rank_sample <- function(x, digits) {
  nonzero <- .rows_kept(x, x != 0)
  n <- as.double(length(nonzero))
  ranked <- .ranks_and_ties(.rounded_for_ranks(abs(nonzero), digits))
  list(
    statistic = c(V = sum(ranked$ranks * (nonzero > 0))),
    small = (if (.static(.ranks_with_ties_are_exact())) length(x) else n) < 50,
    tied = any(ranked$ties > 1),
    has_zeros = n < length(x),
    mean = n * (n + 1) / 4,
    variance = n * (n + 1) * (2 * n + 1) / 24 - sum(ranked$ties^2 - 1) / 48,
    size = n,
    tails = function(v) .signed_rank_tails(v, length(nonzero)),
    given_ties = function(v) {
      ranks <- .ranks_and_ties(.rounded_for_ranks(abs(x), digits))$ranks
      c(sum(ranks * (x > 0)), .tied_signed_rank_tails(ranks, x))
    },
    methods = paste("Wilcoxon signed rank", c("exact test", "test", "test with continuity correction"))
  )
}

.rank_sum_sample <- function(x, y, digits) {
  m <- as.double(length(x))
  n <- as.double(length(y))
  if (n < 1) stop("not enough 'y' observations")
  ranked <- .ranks_and_ties(.rounded_for_ranks(c(x, y), digits))
  list(
    statistic = c(W = sum(ranked$ranks[seq_along(x)]) - m * (m + 1) / 2),
    small = m < 50 && n < 50,
    tied = any(ranked$ties > 1),
    has_zeros = FALSE,
    mean = m * n / 2,
    variance = m * n / 12 * (m + n + 1 - sum(ranked$ties^2 - 1) / ((m + n) * (m + n - 1))),
    size = min(m, n),
    tails = function(w) .rank_sum_tails(w, length(x), length(y)),
    given_ties = function(w) c(w, .tied_rank_sum_tails(ranked$ranks, length(x))),
    methods = paste("Wilcoxon rank sum", c("exact test", "test", "test with continuity correction"))
  )
}

.normal_rank_p_value <- function(z, alternative) {
  if (alternative != "two.sided" || !.static(.upper_rank_tail_is_complement())) {
    return(.symmetric_p_value(z, pnorm, alternative))
  }
  below <- pnorm(z)
  2 * min(below, 1 - below)
}

entry(wilcox.test, inexact, options(na.action),
  example(wilcox.test(x, y + 0.1)$p.value, wilcox.test(x ~ g)$p.value),
  probe(distinct,
    wilcox.test(x, response), wilcox.test(x, response, alternative = "less"), wilcox.test(x, mu = 3),
    wilcox.test(x, response, exact = FALSE)
  ),
  probe(numbers,
    suppressWarnings(wilcox.test(x, response)), suppressWarnings(wilcox.test(x, mu = 1)),
    suppressWarnings(wilcox.test(x, response, "greater")), wilcox.test(x, mu = 1, exact = FALSE)
  )
)
wilcox.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                        exact = NULL, correct = TRUE, conf.int = FALSE, conf.level = 0.95, tol.root = 1e-4,
                        digits.rank = Inf, ...) {
  force(x)
  codes <- .code_of(x, y)
  alternative <- match.arg(alternative)
  .check_test_number(mu)
  if (.static(conf.int)) .unsupported("wilcox.test() cannot give a confidence interval; leave `conf.int` out")
  allows_ties <- .static(.ranks_with_ties_are_exact())
  if (allows_ties) {
    if (!is.logical(correct) && .decided(correct != 0)) .lacks("the terms of Edgeworth's series in `correct`")
    correct <- !is.logical(correct) || isTRUE(correct)
  }
  if (!is.finite(mu)) stop("'mu' must be a single number")
  if (!is.numeric(x) || !is.null(y) && !is.numeric(y)) stop("'x' and 'y' must be numeric")
  if (.static(paired)) {
    if (is.null(y) || length(x) != length(y)) stop("'x' and 'y' must have the same length")
    x <- .bare(x) - .bare(y)
  }
  x <- .rows_kept(x, !is.na(x)) - mu
  if (length(x) < 1L) stop("not enough (non-missing) 'x' observations")
  if (is.null(y) || .static(paired)) {
    sample <- .signed_rank_sample(x, digits.rank)
  } else {
    sample <- .rank_sum_sample(x, .rows_kept(y, !is.na(y)), digits.rank)
  }
  wants_exact <- .decided(if (is.null(exact)) sample$small else exact)
  is_exact <- wants_exact && (allows_ties || !sample$tied && !sample$has_zeros)
  statistic <- sample$statistic[[1L]]
  excess <- statistic - sample$mean
  exact_p <- NA_real_
  if (is_exact) {
    if (sample$size > 200) .unsupported("an exact test takes samples of at most 200; pass `exact = FALSE`")
    if (!allows_ties || .usually(!sample$tied && !sample$has_zeros)) {
      exact_p <- .p_value_of_tails(sample$tails(statistic), excess > 0, alternative)
    } else {
      found <- sample$given_ties(statistic)
      statistic <- found[1L]
      exact_p <- .p_value_with_ties(found[2:3], alternative)
    }
  }
  if (wants_exact && !allows_ties) {
    if (sample$tied) warning("cannot compute exact p-value with ties")
    if (sample$has_zeros) warning("cannot compute exact p-value with zeroes")
  }
  if (correct) excess <- excess - switch(alternative, two.sided = sign(excess), less = -1, greater = 1) / 2
  p_value <- .pick(is_exact, exact_p, .normal_rank_p_value(excess / sqrt(sample$variance), alternative))
  .with_class(list(
    statistic = .shaped_like(statistic, sample$statistic),
    parameter = NULL,
    p.value = p_value,
    null.value = .with_names(mu, if (is.null(y)) "location" else "location shift"),
    alternative = alternative,
    method = sample$methods[if (is_exact) 1L else if (correct) 3L else 2L],
    data.name = .later_text(if (is.null(y)) codes[1L] else codes)
  ), "htest")
}

entry(wilcox.test.formula, method, probe(distinct, figures(wilcox.test(x ~ halves))))
wilcox.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- do.call(.two_groups, .response_and_group(formula, data, subset, na.action, ...))
  .test_of_formula(wilcox.test(groups$x, groups$y, ...), formula, data)
}
