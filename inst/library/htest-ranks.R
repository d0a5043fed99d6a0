# Wilcoxon's tests, and the exact distributions of rank statistics.

# The lower half of the distribution whose generating function is proportional to prod((1 - q^above) / (1 - q^below)).
# The rank sum, the signed rank sum and Kendall's count all have one of that form.
.rank_probabilities <- function(above, below) {
  size <- sum(above - below) %/% 2 + 1
  mass <- as.double(seq_len(size) == 1L)
  for (k in seq_along(above)) {
    for (i in below[k] + seq_len(max(size - below[k], 0))) mass[i] <- mass[i] + mass[i - below[k]]
    mass <- (mass - .tabulate(size, function(i) if (i > above[k]) mass[i - above[k]] else 0)) * (below[k] / above[k])
  }
  mass
}

.exact_rank_p_value <- function(statistic, above, below, alternative) {
  largest <- sum(above - below)
  mass <- .rank_probabilities(above, below)
  up_to <- function(q) sum(mass * (seq_along(mass) <= q + 1))
  cdf <- function(centred) {
    q <- largest / 2 + centred
    if (centred <= 0) up_to(q) else 1 - up_to(largest - q - 1)
  }
  min(.symmetric_p_value(statistic - largest / 2, cdf, alternative), 1)
}

# Mid-ranks, and for each element the number of elements that equal it.
.ranks_and_ties <- function(x) {
  low <- rank(x, ties.method = "min")
  high <- rank(x, ties.method = "max")
  list(ranks = (low + high) / 2, ties = high - low + 1)
}

.signed_rank_sample <- function(x, digits) {
  nonzero <- .rows_kept(x, x != 0)
  n <- as.double(length(nonzero))
  ranked <- .ranks_and_ties(if (.static(is.finite(digits))) signif(abs(nonzero), digits) else abs(nonzero))
  list(
    statistic = c(V = sum(ranked$ranks * (nonzero > 0))),
    small = n < 50,
    tied = any(ranked$ties > 1),
    has_zeros = n < length(x),
    mean = n * (n + 1) / 4,
    variance = n * (n + 1) * (2 * n + 1) / 24 - sum(ranked$ties^2 - 1) / 48,
    above = 2 * seq_len(n),
    below = seq_len(n),
    methods = paste("Wilcoxon signed rank", c("exact test", "test", "test with continuity correction"))
  )
}

.rank_sum_sample <- function(x, y, digits) {
  m <- as.double(length(x))
  n <- as.double(length(y))
  if (n < 1) stop("not enough 'y' observations")
  ranked <- .ranks_and_ties(if (.static(is.finite(digits))) signif(c(x, y), digits) else c(x, y))
  list(
    statistic = c(W = sum(ranked$ranks[seq_along(x)]) - m * (m + 1) / 2),
    small = m < 50 && n < 50,
    tied = any(ranked$ties > 1),
    has_zeros = FALSE,
    mean = m * n / 2,
    variance = m * n / 12 * (m + n + 1 - sum(ranked$ties^2 - 1) / ((m + n) * (m + n - 1))),
    above = max(m, n) + seq_len(min(m, n)),
    below = seq_len(min(m, n)),
    methods = paste("Wilcoxon rank sum", c("exact test", "test", "test with continuity correction"))
  )
}

wilcox.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                        exact = NULL, correct = TRUE, conf.int = FALSE, conf.level = 0.95, tol.root = 1e-4,
                        digits.rank = Inf, ...) {
  force(x)
  codes <- .code_of(x, y)
  alternative <- match.arg(alternative)
  .check_test_number(mu)
  if (.static(conf.int)) .unsupported("wilcox.test() cannot give a confidence interval")
  if (!is.finite(mu)) stop("'mu' must be a single number")
  if (!is.numeric(x) || !is.null(y) && !is.numeric(y)) stop("'x' and 'y' must be numeric")
  if (.static(paired)) {
    if (is.null(y) || length(x) != length(y)) stop("'x' and 'y' must have the same length")
    x <- x - y
  }
  x <- .rows_kept(x, !is.na(x)) - mu
  if (length(x) < 1L) stop("not enough (non-missing) 'x' observations")
  if (is.null(y) || .static(paired)) {
    sample <- .signed_rank_sample(x, digits.rank)
  } else {
    sample <- .rank_sum_sample(x, .rows_kept(y, !is.na(y)), digits.rank)
  }
  wants_exact <- .decided(if (is.null(exact)) sample$small else exact)
  is_exact <- wants_exact && !sample$tied && !sample$has_zeros
  if (is_exact) {
    if (length(sample$below) > 200L) .unsupported("an exact test takes samples of at most 200")
    p_value <- .exact_rank_p_value(sample$statistic[[1L]], sample$above, sample$below, alternative)
  } else {
    if (wants_exact && sample$tied) warning("cannot compute exact p-value with ties")
    if (wants_exact && sample$has_zeros) warning("cannot compute exact p-value with zeroes")
    excess <- sample$statistic[[1L]] - sample$mean
    if (correct) excess <- excess - switch(alternative, two.sided = sign(excess), less = -1, greater = 1) / 2
    p_value <- .symmetric_p_value(excess / sqrt(sample$variance), pnorm, alternative)
  }
  .with_class(list(
    statistic = sample$statistic,
    parameter = NULL,
    p.value = p_value,
    null.value = .with_names(mu, if (is.null(y)) "location" else "location shift"),
    alternative = alternative,
    method = sample$methods[if (is_exact) 1L else if (correct) 3L else 2L],
    data.name = .later_text(if (is.null(y)) codes[1L] else codes)
  ), "htest")
}

wilcox.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- do.call(.two_groups, .response_and_group(formula, data, subset, na.action, ...))
  .test_of_formula(wilcox.test(groups$x, groups$y, ...), formula, " by ")
}
