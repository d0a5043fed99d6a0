# Tests of means and variances. Also what all hypothesis tests have in common.

class_entry(htest, pure_methods)

# R lets the names of such an argument leak into several fields of the result.
.check_test_number <- function(x) {
  if (!is.null(names(x))) .unsupported("a test's null value and confidence level must have no names")
  if (length(x) != 1L || is.na(x)) stop("must be a single number")
}

.check_confidence <- function(conf.level, closed = FALSE) {
  .check_test_number(conf.level)
  if (conf.level < 0 || conf.level > 1) stop("'conf.level' must be between 0 and 1")
  if (!closed && (conf.level == 0 || conf.level == 1)) stop("'conf.level' must be between 0 and 1")
}

# `limit(tail, upper)` is the lower or upper confidence limit that leaves out the probability `tail`.
.confidence_interval <- function(limit, range, alternative, conf.level) {
  tail <- if (alternative == "two.sided") (1 - conf.level) / 2 else 1 - conf.level
  interval <- c(
    if (alternative == "less") range[1L] else limit(tail, FALSE),
    if (alternative == "greater") range[2L] else limit(tail, TRUE)
  )
  attr(interval, "conf.level") <- conf.level
  interval
}

# For a statistic whose distribution function `cdf` is symmetric about zero.
.symmetric_p_value <- function(statistic, cdf, alternative) {
  switch(alternative, less = cdf(statistic), greater = cdf(-statistic), two.sided = 2 * cdf(-abs(statistic)))
}

# Splits the response in two. Of `labels`, which all items share, the groups have those at `used`.
.two_groups <- function(response, group) {
  if (is.factor(response)) .left_to_r("a response is a factor")
  if (is.factor(group)) .check_no_missing_level(group)
  if (.is_shared(group)) group <- factor(group)
  coded <- .level_codes(group)
  coded$codes <- .with_ties_merged(coded$codes)
  complete <- !is.na(response) & !is.na(coded$codes)
  response <- .rows_kept(response, complete)
  codes <- .rows_kept(coded$codes, complete)
  if (length(codes) == 0L) stop("grouping factor must have exactly 2 levels")
  first <- codes == min(codes)
  if (any(first == (codes == max(codes)))) stop("grouping factor must have exactly 2 levels")
  list(x = response[first], y = response[!first], labels = coded$levels, used = c(min(codes), max(codes)))
}

# The two variables of a test's formula, in the rows that `subset` picks.
.tested_variables <- function(formula, data, subset, na.action, needs_response = TRUE) {
  .check_na_action(na.action)
  variables <- .by_shared_formula(formula, data, function(formula, data, renaming) {
    if (needs_response && !.static(.is_one_way(formula))) {
      .unsupported("a test's formula must have the form `response ~ group`")
    }
    list(.variable(formula, 1L, data), .variable(formula, 2L, data))
  })
  if (length(unclass(variables[[1L]])) != length(unclass(variables[[2L]]))) stop("variable lengths differ")
  if (is.matrix(variables[[1L]])) .unsupported("a test's response must be a vector")
  if (missing(na.action)) .check_default_na_action(data, variables)
  if (missing(subset)) return(variables)
  rows <- .within(data, subset, .formula_of_its_scope(formula))
  if (is.null(rows) || is.character(rows)) .unsupported("`subset` must be a condition, or the numbers of rows")
  lapply(variables, function(variable) variable[rows])
}

# A test leaves out the rows with NA. Under another of R's rules for those, R takes the items that have some.
.check_default_na_action <- function(data, variables) {
  action <- .static(.default_na_action(.this_call()))
  if (is.na(action) || is.character(attr(data, "na.action")) || is.function(attr(data, "na.action"))) {
    .unsupported("the default `na.action` must be one of R's own")
  }
  if (action %in% c("na.fail", "na.pass") && (anyNA(variables[[1L]]) || anyNA(variables[[2L]]))) {
    .left_to_r("a variable has NA, and the option `na.action` is changed")
  }
}

.response_and_group <- function(formula, data, subset, na.action, ..., paired = FALSE) {
  if (!missing(paired) && .static(.formula_tests_reject_paired())) stop("cannot use 'paired' in formula method")
  if (.static(paired)) .unsupported("a paired test must be given two vectors, not a formula")
  variables <- .tested_variables(formula, data, subset, na.action)
  .check_no_times(variables[[1L]])
  response <- variables[[1L]]
  list(response = if (is.factor(response)) response else unclass(response), group = variables[[2L]])
}

.test_of_formula <- function(test, formula, data, sep = " by ") {
  test <- unclass(test)
  own <- formula
  test$data.name <- .later(function() {
    .by_shared_formula(own, data, function(formula, data, renaming) {
      if (is.null(renaming)) .variable_names(formula, sep) else renaming$labels(.variable_names(formula, sep))
    })
  })
  .with_class(test, "htest")
}

.chi_squared_fields <- function(statistic, df) {
  list(statistic = statistic, parameter = c(df = df), p.value = pchisq(statistic[[1L]], df, lower.tail = FALSE))
}

# Here and in the other tests, the order of operations is the one that gives R's bits.
.t_one_sample <- function(x) {
  n <- length(x)
  if (n < 2L) stop("not enough 'x' observations")
  centre <- .mean(x)
  list(means = centre, difference = centre, stderr = sqrt(.sample_variance(x) / n), df = n - 1)
}

.t_two_samples <- function(x, y, var.equal) {
  sizes <- c(length(x), length(y))
  if (min(sizes) < 2L - var.equal || sum(sizes) < 3L) stop("not enough observations")
  means <- c(.mean(x), .mean(y))
  variances <- c(.sample_variance(x), .sample_variance(y))
  if (var.equal) {
    df <- sum(sizes) - 2
    squares <- function(k) .pick(sizes[k] > 1L, (sizes[k] - 1) * variances[k], 0)
    stderr <- sqrt((squares(1L) + squares(2L)) / df * (1 / sizes[1L] + 1 / sizes[2L]))
  } else {
    errors <- sqrt(variances / sizes)
    stderr <- sqrt(errors[1L]^2 + errors[2L]^2)
    share <- function(k) errors[k]^4 / (sizes[k] - 1)
    df <- stderr^4 / (share(1L) + share(2L))
  }
  list(means = means, difference = means[1L] - means[2L], stderr = stderr, df = df)
}

entry(t.test, inexact, continuous, options(na.action),
  example(t.test(x, y)$p.value, t.test(x ~ g)$p.value),
  probe(distinct,
    t.test(x, response), t.test(x, response, alternative = "less"), t.test(x, mu = 2),
    t.test(x, response, paired = TRUE), t.test(x, response, var.equal = TRUE)
  )
)
t.test <- function(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, paired = FALSE,
                   var.equal = FALSE, conf.level = 0.95, ...) {
  force(x)
  codes <- .code_of(x, y)
  alternative <- match.arg(alternative)
  .check_test_number(mu)
  .check_confidence(conf.level, closed = TRUE)
  if (is.character(x) || is.character(y)) .unsupported("t.test() needs numbers")
  .check_no_times(x, y)
  if (.static(paired)) {
    if (is.null(y) || length(x) != length(y)) stop("'x' and 'y' must have the same length")
    complete <- !is.na(x) & !is.na(y)
    sample <- .t_one_sample(.rows_kept(x, complete) - .rows_kept(y, complete))
    labels <- list(method = "Paired t-test", estimate = "mean difference", null = "mean difference")
  } else if (is.null(y)) {
    sample <- .t_one_sample(.rows_kept(x, !is.na(x)))
    labels <- list(method = "One Sample t-test", estimate = "mean of x", null = "mean")
  } else {
    sample <- .t_two_samples(.rows_kept(x, !is.na(x)), .rows_kept(y, !is.na(y)), .decided(var.equal))
    method <- if (var.equal) " Two Sample t-test" else "Welch Two Sample t-test"
    labels <- list(method = method, estimate = c("mean of x", "mean of y"), null = "difference in means")
  }
  if (sample$stderr < 10 * 2^-52 * max(abs(sample$means))) stop("data are essentially constant")
  statistic <- (sample$difference - mu) / sample$stderr
  limit <- function(tail, upper) mu + (statistic + (2 * upper - 1) * qt(1 - tail, sample$df)) * sample$stderr
  .with_class(list(
    statistic = c(t = statistic),
    parameter = c(df = sample$df),
    p.value = .symmetric_p_value(statistic, function(q) pt(q, sample$df), alternative),
    conf.int = .later(function() .confidence_interval(limit, c(-Inf, Inf) * sample$stderr, alternative, conf.level)),
    estimate = .with_names(sample$means, labels$estimate),
    null.value = .with_names(mu, labels$null),
    stderr = sample$stderr,
    alternative = alternative,
    method = labels$method,
    data.name = .later_text(if (is.null(y)) codes[1L] else codes)
  ), "htest")
}

entry(t.test.formula, method,
  probe(distinct, figures(t.test(x ~ halves)), fails(t.test(x ~ halves, paired = FALSE)$p.value))
)
t.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- do.call(.two_groups, .response_and_group(formula, data, subset, na.action, ...))
  plain <- unclass(t.test(groups$x, groups$y, ...))
  labels <- function() {
    if (is.null(groups$labels)) .unsupported("the groups of a per-item number cannot be named; use a factor")
    groups$labels
  }
  test <- plain
  test$estimate <- .later(function() .with_names(plain$estimate, paste("mean in group", labels())[groups$used]))
  test$null.value <- .later(function() {
    pairs <- outer(paste("difference in means between group", labels()), paste("and group", labels()), paste)
    .with_names(plain$null.value, pairs[groups$used[1L], groups$used[2L]])
  })
  .test_of_formula(test, formula, data)
}

entry(var.test, inexact, continuous, options(na.action),
  example(var.test(x, y)$p.value, var.test(x ~ g)$p.value),
  probe(distinct, var.test(x, response), var.test(x, response, alternative = "less"))
)
var.test <- function(x, y, ratio = 1, alternative = c("two.sided", "less", "greater"), conf.level = 0.95, ...) {
  force(x)
  codes <- .code_of(x, y)
  .check_test_number(ratio)
  if (!is.finite(ratio) || ratio <= 0) stop("'ratio' must be a single positive number")
  alternative <- match.arg(alternative)
  .check_confidence(conf.level)
  x <- .rows_kept(x, is.finite(x))
  y <- .rows_kept(y, is.finite(y))
  df <- c("num df" = length(x) - 1L, "denom df" = length(y) - 1L)
  if (min(df) < 1L) stop("not enough observations")
  estimate <- .sample_variance(x) / .sample_variance(y)
  below <- pf(estimate / ratio, df[[1L]], df[[2L]])
  limit <- function(tail, upper) estimate / qf(if (upper) tail else 1 - tail, df[[1L]], df[[2L]])
  .with_class(list(
    statistic = c(F = estimate / ratio),
    parameter = df,
    p.value = switch(alternative, less = below, greater = 1 - below, two.sided = 2 * min(below, 1 - below)),
    conf.int = .later(function() .confidence_interval(limit, c(0, Inf), alternative, conf.level)),
    estimate = c("ratio of variances" = estimate),
    null.value = c("ratio of variances" = ratio),
    alternative = alternative,
    method = "F test to compare two variances",
    data.name = .later_text(codes)
  ), "htest")
}

entry(var.test.formula, method, probe(distinct, figures(var.test(x ~ halves))))
var.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- do.call(.two_groups, .response_and_group(formula, data, subset, na.action, ...))
  .test_of_formula(var.test(groups$x, groups$y, ...), formula, data)
}
