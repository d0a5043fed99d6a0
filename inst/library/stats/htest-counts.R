# Tests on counts: binomial, chi-squared and Fisher's.

# Outcomes whose probability is within this factor of the observed one's count as equally likely.
.as_likely <- function(probability) probability * (1 + 1e-7)

.whole_count <- function(x) {
  if (!all(names(attributes(x)) %in% c("names", "dim", "dimnames", "class"))) .lacks("counts with attributes")
  if (anyNA(x) || any(x < 0 | abs(x - round(x)) > 1e-7)) stop("counts must be nonnegative and integer")
  round(x) + 0
}

# The tail beyond x, plus the outcomes on the other side of the mean that are no more likely than x.
.binomial_two_sided <- function(x, n, p) {
  if (!.usually(p > 0 && p < 1)) return(x == n * p)
  if (x == n * p) return(1)
  low <- x < n * p
  opposite <- if (low) ceiling(n * p):n else 0:floor(n * p)
  rare <- sum(dbinom(opposite, n, p) <= .as_likely(dbinom(x, n, p)))
  pbinom(if (low) x else rare - 1, n, p) + pbinom(if (low) n - rare else x - 1, n, p, lower.tail = FALSE)
}

entry(binom.test, inexact, continuous, takes_numbers,
  example(binom.test(n, 9)$p.value),
  probe(tables, figures(binom.test(x[[1L]], 50L, 0.3)))
)
binom.test <- function(x, n, p = 0.5, alternative = c("two.sided", "less", "greater"), conf.level = 0.95) {
  codes <- if (missing(n)) .code_of(x) else .code_of(x, n)
  counts <- .whole_count(x)
  if (length(counts) != if (missing(n)) 2L else 1L) {
    if (length(counts) != 2L) stop("incorrect length of 'x'")
    .unsupported("binom.test() was given `n` as well as successes and failures")
  }
  x <- counts[1L]
  n <- if (missing(n)) sum(counts) else .whole_count(n)
  if (length(n) != 1L || length(counts) == 1L && (n < 1 || x > n)) stop("'n' must be a positive integer >= 'x'")
  if (length(p) != 1L || is.na(p) || p < 0 || p > 1) stop("'p' must be a single number between 0 and 1")
  alternative <- match.arg(alternative)
  .check_confidence(conf.level)
  limit <- function(tail, upper) {
    if (upper) return(if (x == n) 1 else qbeta(1 - tail, x[[1L]] + 1, n[[1L]] - x[[1L]]))
    if (x == 0) 0 else qbeta(tail, x[[1L]], n[[1L]] - x[[1L]] + 1)
  }
  .with_class(list(
    statistic = c("number of successes" = x[[1L]]),
    parameter = c("number of trials" = n[[1L]]),
    p.value = switch(alternative,
      less = pbinom(x, n, p),
      greater = pbinom(x - 1, n, p, lower.tail = FALSE),
      two.sided = .binomial_two_sided(x, n, p)
    ),
    conf.int = .later(function() .confidence_interval(limit, c(0, 1), alternative, conf.level)),
    estimate = c("probability of success" = x[[1L]] / n[[1L]]),
    null.value = c("probability of success" = p[[1L]]),
    alternative = alternative,
    method = "Exact binomial test",
    data.name = .later_text(codes)
  ), "htest")
}

# The contingency table of two vectors or factors, over the values that occur in their complete pairs, or over all
# of a factor's levels.
.cross_counts <- function(x, y, all_levels) {
  categories <- function(given, codes) {
    if (all_levels && inherits(given, "factor")) seq_along(attr(given, "levels")) else .sort(unique(codes))
  }
  if (!all_levels) for (given in list(x, y)) if (is.factor(given)) .check_no_missing_level(given)
  rows <- .with_ties_merged(.level_codes(x)$codes)
  columns <- .with_ties_merged(.level_codes(y)$codes)
  if (length(rows) != length(columns)) stop("'x' and 'y' must have the same length")
  complete <- !is.na(rows) & !is.na(columns)
  rows <- .rows_kept(rows, complete)
  columns <- .rows_kept(columns, complete)
  row_values <- categories(x, rows)
  column_values <- categories(y, columns)
  .grid(length(row_values), length(column_values), function(i, j) {
    sum(rows == row_values[i] & columns == column_values[j])
  })
}

# The same table with its labels. R gives each dimension the text of its argument, if that is short.
.titled_table <- function(x, y, codes) {
  complete <- !is.na(x) & !is.na(y)
  titles <- c(.text_of(codes[1L]), .text_of(codes[2L]))
  table(factor(x[complete]), factor(y[complete]), dnn = ifelse(nchar(titles) > 30L, "", titles))
}

.check_counts <- function(x) if (anyNA(x) || any(x < 0)) stop("all entries of 'x' must be nonnegative and finite")

.independence_model <- function(x, correct) {
  total <- sum(x)
  rows <- as.vector(rowSums(x))
  columns <- as.vector(colSums(x))
  expected <- .grid(nrow(x), ncol(x), function(i, j) rows[i] * columns[j] / total)
  dimnames(expected) <- dimnames(x)
  yates <- if (correct && nrow(x) == 2L && ncol(x) == 2L) min(0.5, abs(x - expected)) else 0
  list(
    expected = expected,
    variance = .grid(nrow(x), ncol(x), function(i, j) {
      columns[j] * rows[i] * (total - rows[i]) * (total - columns[j]) / total^3
    }),
    yates = yates,
    df = (nrow(x) - 1L) * (ncol(x) - 1L),
    method = if (yates > 0) {
      "Pearson's Chi-squared test with Yates' continuity correction"
    } else {
      "Pearson's Chi-squared test"
    }
  )
}

.given_probabilities_model <- function(x, p, rescale) {
  if (length(x) == 1L || length(x) != length(p)) stop("'x' and 'p' must have the same length, of at least 2")
  if (any(p < 0)) stop("probabilities must be non-negative.")
  if (abs(sum(p) - 1) > 2^-26) {
    if (!rescale) stop("probabilities must sum to 1.")
    p <- p / sum(p)
  }
  list(
    expected = .with_names(sum(x) * p, names(x)),
    variance = sum(x) * p * (1 - p),
    yates = 0,
    df = length(x) - 1,
    method = "Chi-squared test for given probabilities"
  )
}

entry(chisq.test, inexact, continuous,
  example(chisq.test(m * 9)$p.value),
  probe(tables, chisq.test(x), figures(chisq.test(x[, 1:2])), figures(chisq.test(x[1L, ])))
)
chisq.test <- function(x, y = NULL, correct = TRUE, p = rep(1 / length(x), length(x)), rescale.p = FALSE,
                       simulate.p.value = FALSE, B = 2000) {
  if (.static(simulate.p.value)) .unsupported("chisq.test() cannot simulate a p-value; use its usual one")
  if (is.list(x)) .unsupported("chisq.test() takes a matrix, not a data frame")
  crossed <- !is.matrix(x) && !is.null(y)
  codes <- if (crossed) .code_of(x, y) else .code_of(x)
  counts <- if (crossed) .cross_counts(x, y, FALSE) else unclass(x)
  if (is.matrix(counts) && min(dim(counts)) < 2L) {
    if (crossed) stop("'x' and 'y' must have at least 2 levels")
    .unsupported("chisq.test() takes a vector, not a matrix with one row or column")
  }
  if (length(dim(counts)) > 2L) stop("invalid 'x'")
  .check_counts(counts)
  if (sum(counts) == 0) stop("at least one entry of 'x' must be positive")
  model <- if (is.matrix(counts)) {
    .independence_model(counts, correct)
  } else {
    .given_probabilities_model(counts, p, rescale.p)
  }
  excess <- counts - model$expected
  statistic <- sum((abs(excess) - model$yates)^2 / model$expected)
  if (any(model$expected < 5)) warning("Chi-squared approximation may be incorrect")
  observed <- function() if (crossed) .titled_table(x, y, codes) else x
  labelled <- function(value) if (crossed) .with_dim(value, dim(value), dimnames(observed())) else value
  like_observed <- function(value) .with_class(labelled(value), if (crossed) "table" else oldClass(x))
  .with_class(c(.chi_squared_fields(c("X-squared" = statistic), model$df), list(
    method = model$method,
    data.name = .later_text(codes),
    observed = .later(observed),
    expected = .later(function() labelled(model$expected)),
    residuals = .later(function() like_observed(excess / sqrt(model$expected))),
    stdres = .later(function() like_observed(excess / sqrt(model$variance)))
  )), "htest")
}

# The distribution of a 2 x 2 table's first cell given its margins, as a function of the odds ratio.
.first_cell_distribution <- function(x) {
  first <- x[1L] + x[2L]
  second <- x[3L] + x[4L]
  drawn <- x[1L] + x[3L]
  values <- max(0, drawn - second):min(drawn, first)
  central <- dhyper(values, first, second, drawn, log = TRUE)
  list(values = values, mass = function(odds) {
    logs <- if (odds == 0) log(values == min(values)) else if (odds == Inf) log(values == max(values)) else
      central + log(odds) * values
    weights <- exp(logs - max(logs))
    weights / sum(weights)
  })
}

# The odds ratio at which the mean of `score`, which rises with the first cell, is `target`.
# Like R's, it is found to uniroot's default tolerance, as the ratio or its inverse, whichever is below 1.
.odds_for_mean <- function(cell, score, target) {
  gap <- function(odds) sum(score * cell$mass(odds)) - target
  at_one <- gap(1)
  if (at_one == 0) return(1)
  root <- uniroot(function(t) gap(if (at_one > 0) t else 1 / t), c(if (at_one > 0) 0 else 2^-52, 1))$root
  if (at_one > 0) root else 1 / root
}

.fisher_counts <- function(x, y) {
  if (is.list(x)) .unsupported("fisher.test() takes a matrix, not a data frame")
  if (!is.matrix(x) && is.null(y)) stop("if 'x' is not a matrix, 'y' must be given")
  counts <- if (is.matrix(x)) unclass(x) else .cross_counts(x, y, TRUE)
  if (min(dim(counts)) < 2L) stop("'x' must have at least 2 rows and columns")
  if (!is.numeric(counts)) stop("all entries of 'x' must be nonnegative and finite")
  .check_counts(counts)
  if (any(counts != round(counts))) .unsupported("fisher.test() takes only whole numbers")
  .double_matrix(counts)
}

# The probability, given its margins, of a table that is no more likely than x. It visits every such table, cell by
# cell down the columns; each cell runs through the counts that leave the rest possible.
.exact_table_p_value <- function(x) {
  rows <- as.integer(rowSums(x))
  columns <- as.integer(colSums(x))
  height <- length(rows)
  if (prod(outer(rows[-height], columns[-length(columns)], pmin) + 1) > 1e8) .lacks("a table this large")
  logs <- lfactorial(0:sum(rows))
  margins <- sum(logs[rows + 1L]) + sum(logs[columns + 1L]) - logs[sum(rows) + 1L]
  observed <- sum(logs[x + 1])
  cells <- integer(length(x))
  total <- 0
  at <- 1L
  advancing <- TRUE
  while (at > 0L) {
    i <- (at - 1L) %% height + 1L
    j <- (at - 1L) %/% height + 1L
    step <- if (advancing) max(0L, columns[j] - sum(rows * (seq_len(height) > i))) else 1L
    fits <- step <= min(rows[i], columns[j])
    if (!fits) step <- -cells[at]
    cells[at] <- cells[at] + step
    rows[i] <- rows[i] - step
    columns[j] <- columns[j] - step
    advancing <- fits && at < length(cells)
    if (fits && !advancing) {
      own <- sum(logs[cells + 1L])
      if (own >= observed - 1e-7) total <- total + exp(margins - own)
    }
    at <- at + advancing - (!fits)
  }
  total
}

entry(fisher.test, inexact, continuous, example(fisher.test(m)$p.value), probe(tables, fisher.test(x[, 1:2])$p.value))
fisher.test <- function(x, y = NULL, workspace = 200000, hybrid = FALSE,
                        hybridPars = c(expect = 5, percent = 80, Emin = 1), control = list(), or = 1,
                        alternative = "two.sided", conf.int = TRUE, conf.level = 0.95, simulate.p.value = FALSE,
                        B = 2000) {
  if (.static(hybrid)) .unsupported("fisher.test() has no `hybrid` method")
  counts <- .fisher_counts(x, y)
  codes <- if (is.matrix(x)) .code_of(x) else .code_of(x, y)
  if (!.usually(length(counts) == 4L)) {
    if (all(counts == 0)) .left_to_r("a table is empty")
    if (.static(simulate.p.value)) .unsupported("fisher.test() cannot simulate a p-value; use its usual one")
    return(.with_class(list(
      p.value = min(.exact_table_p_value(counts), 1), alternative = alternative,
      method = "Fisher's Exact Test for Count Data", data.name = .later_text(codes)
    ), "htest"))
  }
  alternative <- match.arg(alternative, c("two.sided", "less", "greater"))
  .check_confidence(conf.level)
  .check_test_number(or)
  if (or < 0) stop("'or' must be a single number between 0 and Inf")
  cell <- .first_cell_distribution(counts)
  seen <- counts[1L]
  mass <- cell$mass(or)
  as_extreme <- switch(alternative,
    less = cell$values <= seen,
    greater = cell$values >= seen,
    two.sided = mass <= .as_likely(mass[seen - cell$values[1L] + 1])
  )
  limit <- function(tail, upper) {
    if (seen == if (upper) max(cell$values) else min(cell$values)) return(if (upper) Inf else 0)
    if (upper) .odds_for_mean(cell, -(cell$values <= seen), -tail) else .odds_for_mean(cell, cell$values >= seen, tail)
  }
  interval <- function() .confidence_interval(limit, c(0, Inf), alternative, conf.level)
  estimate <- function() {
    if (seen == min(cell$values)) 0 else if (seen == max(cell$values)) Inf else .odds_for_mean(cell, cell$values, seen)
  }
  .with_class(list(
    p.value = sum(mass * as_extreme),
    conf.int = if (.static(conf.int)) .later(interval),
    estimate = .later(function() c("odds ratio" = estimate())),
    null.value = c("odds ratio" = or),
    alternative = alternative,
    method = "Fisher's Exact Test for Count Data",
    data.name = .later_text(codes)
  ), "htest")
}

entry(mcnemar.test, inexact, continuous,
  example(mcnemar.test(m)$p.value),
  probe(tables, figures(mcnemar.test(x[, 1:2])))
)
mcnemar.test <- function(x, y = NULL, correct = TRUE) {
  if (!is.matrix(x) && is.null(y)) stop("if 'x' is not a matrix, 'y' must be given")
  counts <- .double_matrix(if (is.matrix(x)) unclass(x) else .cross_counts(x, y, TRUE))
  size <- nrow(counts)
  if (size < 2L || ncol(counts) != size) stop("'x' must be square with at least two rows and columns")
  .check_counts(counts)
  corrects <- correct && size == 2L && counts[2L] != counts[3L]
  statistic <- sum(((abs(counts - t(counts)) - corrects)^2 / (counts + t(counts)))[upper.tri(counts)])
  .with_class(c(.chi_squared_fields(c("McNemar's chi-squared" = statistic), size * (size - 1) / 2), list(
    method = paste0("McNemar's Chi-squared test", c("", " with continuity correction"))[1L + corrects],
    data.name = .later_text(if (is.matrix(x)) .code_of(x) else .code_of(x, y))
  )), "htest")
}
