# Tests that compare several groups, and the adjustment of many p-values.

# The complete observations, and each one's group among those that have any.
.observed_groups <- function(response, group) {
  if (length(response) != length(unclass(group))) stop("'x' and 'g' must have the same length")
  if (is.factor(group)) .check_no_missing_level(group)
  groups <- .grouping(group)
  complete <- !is.na(response) & !is.na(groups$codes)
  codes <- .rows_kept(groups$codes, complete)
  sizes <- tabulate(codes, groups$count)
  if (sum(sizes > 0L) < 2L) stop("all observations are in the same group")
  used <- if (.usually(all(sizes > 0L))) seq_along(sizes) else which(sizes > 0L)
  list(
    values = .rows_kept(response, complete), sizes = sizes[used],
    each = function(values, f) .tabulate(length(used), function(k) f(values[codes == used[k]]))
  )
}

.given_groups <- function(x, g) {
  if (!is.list(x)) return(.observed_groups(x, g))
  if (!missing(g) || any(lengths(x) == 0L)) .lacks("a list of samples with `g`, or with an empty one")
  values <- unlist(x, use.names = FALSE)
  for (sample in x) if (!is.numeric(sample)) .lacks("a list of samples that are not numbers")
  if (!all(is.finite(values))) .lacks("a list of samples with missing or infinite values")
  .observed_groups(values, rep(seq_along(x), lengths(x)))
}

.groups_of_formula <- function(..., takes_factor = FALSE) {
  variables <- .response_and_group(...)
  if (is.factor(variables$response) && !takes_factor) .left_to_r("a response is a factor")
  .observed_groups(unclass(variables$response), variables$group)
}

.kruskal_wallis <- function(groups, codes) {
  n <- as.double(length(groups$values))
  ranks <- .ranks_and_ties(groups$values)$ranks
  spread <- sum(groups$each(ranks, sum)^2 / groups$sizes)
  ties <- .tabled_ties(groups$values)
  statistic <- (12 * spread / (n * (n + 1)) - 3 * (n + 1)) / (1 - sum(ties^2 - 1) / (n^3 - n))
  .with_class(c(
    .chi_squared_fields(c("Kruskal-Wallis chi-squared" = statistic), length(groups$sizes) - 1L),
    list(method = "Kruskal-Wallis rank sum test", data.name = .later_text(codes))
  ), "htest")
}

entry(kruskal.test, inexact, options(na.action),
  example(kruskal.test(x, g)$p.value, kruskal.test(x ~ g)$p.value),
  probe(distinct, figures(kruskal.test(x, halves)))
)
kruskal.test <- function(x, g, ...) {
  .kruskal_wallis(.given_groups(x, g), if (is.list(x)) .code_of(x) else .code_of(x, g))
}

entry(kruskal.test.formula, method, probe(distinct, figures(kruskal.test(x ~ halves))))
kruskal.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- .groups_of_formula(formula, data, subset, na.action, takes_factor = TRUE)
  .test_of_formula(.kruskal_wallis(groups, NULL), formula, data)
}

.by_block_and_group <- function(y, groups, blocks) {
  cells <- .crossed(list(blocks, groups))
  is_complete <- length(y) == cells$count && length(cells$codes) == cells$count
  if (!is_complete || any(tabulate(cells$codes, cells$count) != 1L)) .left_to_r("a design is not one of whole blocks")
  .with_dim(.bare(y)[order(cells$codes)], cells$extents)
}

entry(friedman.test, inexact,
  example(friedman.test(cbind(x, y))$p.value),
  probe(numbers, friedman.test(matrix(x, 2L)), figures(friedman.test(x, halves, rep(1:4, each = 2L))))
)
friedman.test <- function(y, groups, blocks, ...) {
  label <- if (is.matrix(y)) .later_text(.code_of(y)) else .refused_field("data.name")
  if (!is.numeric(y) || anyNA(y)) .lacks("missing values in friedman.test()")
  if (!is.matrix(y)) y <- .by_block_and_group(y, groups, blocks)
  n <- nrow(y)
  k <- ncol(y)
  if (n < 2L || k < 2L) .left_to_r("there is one block, or one group")
  sums <- numeric(k)
  ties <- 0
  for (i in seq_len(n)) {
    ranked <- .ranks_and_ties(.bare(y[i, ]))
    sums <- sums + ranked$ranks
    ties <- ties + sum(ranked$ties^2 - 1)
  }
  statistic <- 12 * sum((sums - n * (k + 1) / 2)^2) / (n * (k * (k + 1)) - ties / (k - 1))
  .with_class(c(
    .chi_squared_fields(c("Friedman chi-squared" = statistic), k - 1),
    list(method = "Friedman rank sum test", data.name = label)
  ), "htest")
}

.bartlett <- function(groups, codes) {
  df <- groups$sizes - 1
  if (any(df < 1)) stop("there must be at least 2 observations in each group")
  variances <- groups$each(groups$values, .sample_variance)
  spread <- sum(df) * log(sum(df * variances) / sum(df)) - sum(df * log(variances))
  statistic <- spread / (1 + (sum(1 / df) - 1 / sum(df)) / (3 * (length(df) - 1)))
  .with_class(c(
    .chi_squared_fields(c("Bartlett's K-squared" = statistic), length(df) - 1),
    list(data.name = .later_text(codes), method = "Bartlett test of homogeneity of variances")
  ), "htest")
}

entry(bartlett.test, inexact, continuous, options(na.action),
  example(bartlett.test(x ~ g)$p.value),
  probe(distinct, figures(bartlett.test(x, halves)))
)
bartlett.test <- function(x, g, ...) .bartlett(.given_groups(x, g), if (is.list(x)) .code_of(x) else .code_of(x, g))

entry(bartlett.test.formula, method, probe(distinct, figures(bartlett.test(x ~ halves))))
bartlett.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  .test_of_formula(.bartlett(.groups_of_formula(formula, data, subset, na.action), NULL), formula, data)
}

entry(oneway.test, inexact, continuous, options(na.action),
  example(oneway.test(x ~ g)$p.value),
  probe(distinct, figures(oneway.test(x ~ halves)))
)
oneway.test <- function(formula, data = NULL, subset, na.action, var.equal = FALSE) {
  groups <- .groups_of_formula(formula, data, subset, na.action)
  sizes <- groups$sizes
  if (any(sizes < 2L)) stop("not enough observations")
  k <- length(sizes)
  means <- groups$each(groups$values, .mean)
  variances <- groups$each(groups$values, .sample_variance)
  if (.decided(var.equal)) {
    df <- as.double(sum(sizes) - k)
    statistic <- sum(sizes * (means - .mean(groups$values))^2) / (k - 1) / (sum((sizes - 1) * variances) / df)
  } else {
    weights <- sizes / variances
    imbalance <- sum((1 - weights / sum(weights))^2 / (sizes - 1)) / (k^2 - 1)
    centre <- sum(weights * means) / sum(weights)
    statistic <- sum(weights * (means - centre)^2) / ((k - 1) * (1 + 2 * (k - 2) * imbalance))
    df <- 1 / (3 * imbalance)
  }
  .test_of_formula(list(
    statistic = c(F = statistic), parameter = c("num df" = k - 1, "denom df" = df),
    p.value = pf(statistic, k - 1, df, lower.tail = FALSE),
    method = paste0("One-way analysis of means", c("", " (not assuming equal variances)"))[2L - var.equal]
  ), formula, data, " and ")
}

# Wilson's limit for one proportion, with a correction of `yates` for continuity.
.wilson_limit <- function(x, n, yates, z) {
  p <- (x + sign(z) * yates) / n
  if (p <= 0 && z < 0) return(0)
  if (p >= 1 && z > 0) return(1)
  (p + z^2 / (2 * n) + z * sqrt(p * (1 - p) / n + z^2 / (4 * n^2))) / (1 + z^2 / n)
}

entry(prop.test, inexact, continuous, takes_numbers,
  example(prop.test(n * 9, 40)$p.value),
  probe(tables, figures(prop.test(x[, 1L], c(50L, 60L))))
)
prop.test <- function(x, n, p = NULL, alternative = c("two.sided", "less", "greater"), conf.level = 0.95,
                      correct = TRUE) {
  if (is.matrix(x)) {
    if (ncol(x) != 2L) stop("'x' must have 2 columns")
    n <- rowSums(unclass(x))
    x <- unclass(x)[, 1L]
  } else if (inherits(x, "table")) {
    .unsupported("prop.test() takes vectors of counts, or a matrix")
  }
  x <- as.double(x)
  n <- as.double(n)
  k <- length(x)
  if (.usually(k == 2L)) k <- 2L else if (.usually(k == 1L)) k <- 1L
  if (anyNA(x) || anyNA(n) || (k > 1L && !is.null(p))) .lacks("missing counts, or `p` for several groups")
  if (k < 1L || length(n) != k || any(n <= 0 | x < 0 | x > n)) stop("invalid counts")
  alternative <- match.arg(alternative)
  if (k > 2L) alternative <- "two.sided"
  .check_confidence(conf.level)
  null <- if (k > 1L) sum(x) / sum(n) else if (is.null(p)) 0.5 else p
  if (k == 1L && (length(null) != 1L || null <= 0 || null >= 1)) stop("elements of 'p' must be in (0,1)")
  estimate <- x / n
  excess <- if (k == 1L) estimate - null else estimate[1L] - estimate[2L]
  yates <- if (correct && k <= 2L) min(0.5, if (k == 1L) abs(x - n * null) else abs(excess) / sum(1 / n)) else 0
  expected <- c(n * null, n * (1 - null))
  if (any(expected < 5)) warning("Chi-squared approximation may be incorrect")
  statistic <- sum((abs(c(x, n - x) - expected) - yates)^2 / expected)
  df <- if (k == 1L) 1L else k - 1
  limit <- function(tail, upper) {
    z <- qnorm(tail, lower.tail = !upper)
    if (k == 1L) return(.wilson_limit(x, n, yates, z))
    .clamp(excess + z * sqrt(sum(estimate * (1 - estimate) / n)) + (2 * upper - 1) * yates * sum(1 / n), -1, 1)
  }
  .with_class(list(
    statistic = c("X-squared" = statistic),
    parameter = c(df = df),
    p.value = if (alternative == "two.sided") {
      pchisq(statistic, df, lower.tail = FALSE)
    } else {
      pnorm(sign(excess) * sqrt(statistic), lower.tail = alternative == "less")
    },
    estimate = .with_names(estimate, if (k == 1L) "p" else paste("prop", seq_len(k))),
    null.value = if (k == 1L) c(p = null[[1L]]),
    conf.int = if (k <= 2L) .later(function() .confidence_interval(limit, c(1 - k, 1), alternative, conf.level)),
    alternative = alternative,
    method = .refused_field("method"),
    data.name = .refused_field("data.name")
  ), "htest")
}

# `p` is complete, and `n` at least 2.
.adjusted <- function(p, method, n) {
  if (method == "bonferroni") return(pmin(1, n * p))
  rising <- order(p)
  i <- seq_along(p)
  from_the_top <- function(factors) rev(cummin(rev(factors * p[rising])))
  p[rising] <- pmin(1, switch(method,
    holm = cummax((n + 1L - i) * p[rising]),
    hochberg = from_the_top(n + 1L - i),
    BH = ,
    fdr = from_the_top(n / i),
    BY = from_the_top(sum(1 / seq_len(n)) * n / i),
    .lacks("Hommel's method")
  ))
  p
}

entry(p.adjust, pure, continuous, probe(numbers, p.adjust(x / 50), p.adjust(x / 50, "BH")))
p.adjust <- function(p, method = "holm", n) {
  method <- match.arg(method, c("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"))
  result <- as.double(p)
  known <- which(!is.na(result))
  if (missing(n)) n <- length(known)
  if (n < length(known)) stop("n >= lp is not TRUE")
  if (n > 1L && method != "none") result[known] <- .adjusted(result[known], method, n)
  .named(result, names(p))
}
