# The tests of Pearson's, Spearman's and Kendall's correlation.

.pearson_test <- function(x, y, codes, alternative, conf.level) {
  n <- length(x)
  if (n < 3L) stop("not enough finite observations")
  r <- cor(x, y)
  statistic <- sqrt(n - 2) * r / sqrt(1 - r^2)
  has_interval <- .usually(n > 3L)
  if (has_interval) .check_confidence(conf.level, closed = TRUE)
  limit <- function(tail, upper) tanh(atanh(r) + qnorm(tail, lower.tail = !upper) / sqrt(n - 3))
  .with_field_if(has_interval, list(
    statistic = c(t = statistic),
    parameter = c(df = n - 2L),
    p.value = .symmetric_p_value(statistic, function(q) pt(q, n - 2L), alternative),
    estimate = c(cor = r),
    null.value = c(correlation = 0),
    alternative = alternative,
    method = "Pearson's product-moment correlation",
    data.name = .later_text(codes),
    conf.int = .later(function() .confidence_interval(limit, c(-1, 1), alternative, conf.level))
  ), "conf.int")
}

# P(S >= s) for Spearman's sum of squared rank differences, or P(S < s) if `side` is -1, by the Edgeworth series of Best
# and Roberts (1975).
.spearman_series <- function(s, n, side) {
  b <- 1 / n
  x <- (6 * (s - 1) * b / (1 / (b * b) - 1) - 1) * sqrt(1 / b - 1)
  y <- x^2
  high <- 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 0.00046 * y))
  series <- 0.2274 + b * (0.2531 + 0.1745 * b) + y * (-0.0758 + b * (0.1033 + 0.3932 * b) - y * b * high)
  min(max(side * x * b * series / exp(y / 2) + pnorm(-side * x), 0), 1)
}

# The tail from s outwards, on the given side.
.spearman_tail <- function(s, n, side) {
  mirrored <- if (side > 0) s else (n^3 - n) / 3 - s
  if (mirrored <= 0) return(1)
  if (.decided(n <= 9L)) .spearman_tails()[mirrored / 2 + 1, n] else .spearman_series(s + 1 - side, n, side)
}

.spearman_test <- function(x, y, tied, alternative, exact, continuity) {
  n <- length(x$ranks)
  rho <- cor(x$ranks, y$ranks)
  middle <- (n^3 - n) / 6
  s <- (n^3 - n) * (1 - rho) / 6
  wants_exact <- .decided(is.null(exact) || exact)
  if (wants_exact && tied && !is.na(rho)) warning("Cannot compute exact p-value with ties")
  side <- switch(alternative, less = 1, greater = -1, two.sided = .pick(s > middle, 1, -1))
  is_exact <- wants_exact && !tied && n <= 1290L && !is.na(rho)
  exact_tail <- if (is_exact) .spearman_tail(round(s), n, side) else NA_real_
  r <- 1 - s / (middle + continuity)
  tail <- .pick(is_exact, exact_tail, pt(side * .pick(is_exact, 0, r / sqrt((1 - r^2) / (n - 2))), n - 2L + is_exact))
  p_value <- if (alternative == "two.sided") min(2 * tail, 1) else tail
  statistic <- c(S = if (is.na(rho)) NA else s)
  list(statistic = statistic, p.value = p_value, estimate = c(rho = rho), method = "Spearman's rank correlation rho")
}

# Sums over the groups of ties, each of size t. R finds the groups in a table of the values that repeat an earlier one.
.tie_sums <- function(values) {
  t <- .tabled_ties(values[duplicated(values)]) + 1
  list(pairs = sum(t), spread = sum(t * (2 * t + 5)), triples = sum(t * (t - 2)))
}

.kendall_z <- function(tau, x, y, n, continuity) {
  pairs <- n * (n - 1) / 2
  score <- tau * sqrt((pairs - x$pairs / 2) * (pairs - y$pairs / 2))
  variance <- (n * (n - 1) * (2 * n + 5) - x$spread - y$spread) / 18 + x$pairs * y$pairs / (2 * n * (n - 1)) +
    x$triples * y$triples / (9 * n * (n - 1) * (n - 2))
  (if (continuity) sign(score) * (abs(score) - 1) else score) / sqrt(variance)
}

.kendall_tails <- function(t, n) {
  below <- if (.is_shared(n)) .kendall_table(n) else
    if (.usually(n < 50L)) .kendall_table(49L) else .kendall_table(170L)
  start <- n - 1 + n * (n - 1) * (n - 2) / 6
  c(below[start + t + 1], 1 - if (t > 0) below[start + t] else 0)
}

.kendall_tau <- function(x, y, n) {
  concordance <- function(i, j) .order_sign(x$ranks[i], x$ranks[j]) * .order_sign(y$ranks[i], y$ranks[j])
  score <- 2 * sum(as.double(.tabulate(n, function(i) sum(.tabulate(i - 1L, function(j) concordance(i, j))))))
  spreads <- c(.long_root(sum(n - x$ties)), .long_root(sum(n - y$ties)))
  if (min(spreads) > 0) return(.clamp(score / (spreads[1L] * spreads[2L]), -1, 1))
  warning("the standard deviation is zero")
  NA_real_
}

.kendall_test <- function(x, y, tied, alternative, exact, continuity) {
  n <- length(x$ranks)
  tau <- .kendall_tau(x, y, n)
  wants_exact <- .decided(if (is.null(exact)) n < 50L else exact)
  is_exact <- wants_exact && !tied
  exact_p <- z <- NA_real_
  if (is.na(tau)) {
    statistic <- c(T = NA)
  } else if (is_exact) {
    if (n > 170L) .unsupported("an exact test takes samples of at most 170; pass `exact = FALSE`")
    statistic <- c(T = round((tau + 1) * n * (n - 1) / 4))
    exact_p <- .p_value_of_tails(.kendall_tails(statistic[[1L]], n), tau > 0, alternative)
  } else {
    if (wants_exact) warning("Cannot compute exact p-value with ties")
    z <- .kendall_z(tau, .tie_sums(x$values), .tie_sums(y$values), as.double(n), continuity)
    statistic <- c(z = z)
  }
  p_value <- .pick(is_exact, exact_p, .symmetric_p_value(z, pnorm, alternative))
  list(statistic = statistic, p.value = p_value, estimate = c(tau = tau), method = "Kendall's rank correlation tau")
}

.rank_correlation_test <- function(test, x, y, codes, alternative, exact, continuity) {
  if (length(x) < 2L) stop("not enough finite observations")
  x <- c(.ranks_and_ties(x), list(values = x))
  y <- c(.ranks_and_ties(y), list(values = y))
  result <- test(x, y, any(x$ties > 1) || any(y$ties > 1), alternative, exact, continuity)
  list(
    statistic = result$statistic,
    parameter = NULL,
    p.value = result$p.value,
    estimate = result$estimate,
    null.value = .with_names(0, names(result$estimate)),
    alternative = alternative,
    method = result$method,
    data.name = .later_text(codes)
  )
}

entry(cor.test, inexact, continuous, options(na.action),
  example(cor.test(x, y)$p.value, cor.test(~ x + y)$p.value),
  probe(distinct,
    cor.test(x, response), cor.test(x, response, alternative = "less"), cor.test(x, response, method = "kendall"),
    cor.test(x, response, method = "spearman")
  )
)
cor.test <- function(x, y, alternative = c("two.sided", "less", "greater"),
                     method = c("pearson", "kendall", "spearman"), exact = NULL, conf.level = 0.95,
                     continuity = FALSE, ...) {
  force(x)
  codes <- .code_of(x, y)
  alternative <- match.arg(alternative)
  method <- match.arg(method)
  if (length(x) != length(y)) stop("'x' and 'y' must have the same length")
  if (!is.numeric(x) || !is.numeric(y)) stop("'x' and 'y' must be numeric vectors")
  complete <- !is.na(as.vector(x)) & !is.na(as.vector(y))
  x <- .rows_kept(x, complete)
  y <- .rows_kept(y, complete)
  .with_class(switch(method,
    pearson = .pearson_test(x, y, codes, alternative, conf.level),
    kendall = .rank_correlation_test(.kendall_test, x, y, codes, alternative, exact, continuity),
    spearman = .rank_correlation_test(.spearman_test, x, y, codes, alternative, exact, continuity)
  ), "htest")
}

entry(cor.test.formula, method, probe(distinct, figures(cor.test(~ x + response))))
cor.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  if (!.static(.has_two_terms_alone(formula))) stop("'formula' missing or invalid")
  variables <- .tested_variables(formula, data, subset, na.action, needs_response = FALSE)
  .test_of_formula(cor.test(variables[[1L]], variables[[2L]], ...), formula, data, " and ")
}
