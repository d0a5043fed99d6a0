# The tests of Kolmogorov and Smirnov.

class_entry(ks.test, pure_methods)

# The upper tail of the limit of the scaled statistic. The two series end where R's do.
.limiting_ks_tail <- function(t, two_sided) {
  is_complement <- .static(.limiting_smirnov_is_complement())
  if (!two_sided) return(exp(-2 * t^2))
  if (t <= 0) return(1)
  if (t < 1) return(1 - sqrt(2 * pi) * exp(-pi^2 / 8 / t^2 - log(t)))
  total <- if (is_complement) 1 else 0
  sign <- if (is_complement) -1 else 1
  k <- 1
  repeat {
    term <- 2 * exp(-2 * t^2 * k^2)
    total <- total + sign * term
    if (term <= 1e-6) break
    sign <- -sign
    k <- k + 1
  }
  if (is_complement) 1 - total else total
}

# Birnbaum and Tingey, Annals of Mathematical Statistics 22, 1951.
.one_sided_kolmogorov_tail <- function(d, n) {
  if (d <= 0) return(1)
  j <- seq_len(floor(n * (1 - d)) + 1) - 1
  rest <- 1 - d - j / n
  if (any(rest < 0)) .left_to_r("the statistic is a multiple of 1 / n but for rounding")
  tail <- d * sum(exp(lchoose(n, j) + (n - j) * log(rest) + (j - 1) * log(d + j / n)))
  if (.static(.kolmogorov_is_complement())) 1 - (1 - tail) else tail
}

# The middle cell of the n-th power of Durbin's matrix (Marsaglia, Tsang and Wang, J. Stat. Software 8, 2003), by its
# products with a vector. Cells beyond the 24th diagonal are below 1 / 24!, and are left out.
.two_sided_kolmogorov_tail <- function(d, n) {
  k <- as.integer(n * d) + 1L
  size <- 2L * k - 1L
  h <- k - n * d
  terms <- 1 / cumprod(c(1, seq_len(size)))
  edge <- (1 - cumprod(rep_len(h, size))) * terms[-1L]
  corner <- (1 - 2 * h^size + max(2 * h - 1, 0)^size) * terms[[size + 1L]]
  v <- as.double(seq_len(size) == k)
  if (n > 700L) .left_to_r("the sample is too large for an exact test")
  for (step in seq_len(n)) {
    v <- .tabulate(size, function(i) {
      total <- v[[1L]] * .pick(i == size, corner, edge[[i]])
      j <- max(2L, i - 23L)
      while (j <= min(i + 1L, size)) {
        total <- total + v[[j]] * (if (i == size) edge[[size + 1L - j]] else terms[[i + 2L - j]])
        j <- j + 1L
      }
      total * step / n
    })
  }
  .off_by(1 - v[[k]], 1e-14)
}

# The share of the lattice's paths that reach the statistic at the end of a run of ties (Schroer and Trenkler,
# Computational Statistics and Data Analysis 20, 1995). Older versions of R count the paths that do not. Newer ones
# carry the share itself along (Viehmann, arXiv:2102.08037).
.smirnov_tail <- function(d, m, n, ends_run, alternative) {
  side <- if (alternative == "less" && .static(.smirnov_heeds_its_side())) -1 else 1
  is_complement <- .static(.exact_smirnov_is_complement())
  least <- floor(d * m * n - 1e-7) + 0.5
  row <- numeric(n + 1L)
  for (i in 0:m) {
    cell <- if (is_complement) as.double(i == 0L) else 0
    for (j in 0:n) {
      gap <- as.double(i) * n - as.double(j) * m
      reached <- (if (alternative == "two.sided") abs(gap) else side * gap) >= least & ends_run[[i + j + 1L]]
      if (is_complement) {
        cell <- .pick(reached, 0, row[[j + 1L]] + cell)
      } else {
        cell <- .pick(reached, 1, (i * row[[j + 1L]] + j * cell) * (1 / max(i + j, 1L)))
      }
      row[[j + 1L]] <- cell
    }
  }
  if (!is_complement) return(row[[n + 1L]])
  paths <- exp(lgamma(m + n + 1) - lgamma(m + 1) - lgamma(n + 1))
  if (!is.finite(paths)) .left_to_r("there are too many paths to count")
  1 - row[[n + 1L]] / paths
}

.smirnov_test <- function(x, y, alternative, exact) {
  m <- length(x)
  n <- length(y)
  if (n < 1L) stop("not enough 'y' data")
  pooled <- as.double(c(x, y))
  positions <- .order(pooled)
  sorted <- pooled[positions]
  ends_run <- .tabulate(m + n, function(k) k == m + n | sorted[[k]] != sorted[[min(k + 1L, m + n)]])
  if (!all(ends_run | is.finite(sorted))) .left_to_r("infinite values are tied")
  gaps <- cumsum(.tabulate(m + n, function(k) .pick(positions[[k]] <= m, 1 / m, -1 / n)))
  signed <- switch(alternative, two.sided = abs(gaps), greater = gaps, less = -gaps)
  statistic <- max(.tabulate(m + n, function(k) .pick(ends_run[[k]], signed[[k]], -Inf)))
  exact <- .decided(if (is.null(exact)) as.double(m) * n < 10000 else exact)
  if (exact) {
    p_value <- .smirnov_tail(statistic, m, n, c(FALSE, ends_run), alternative)
  } else {
    if (!all(ends_run)) warning("p-value will be approximate in the presence of ties")
    p_value <- .limiting_ks_tail(sqrt(as.double(m) * n / (m + n)) * statistic, alternative == "two.sided")
  }
  list(statistic = statistic, p_value = p_value, exact = exact, kind = "two-sample", other = "that of y")
}

.kolmogorov_test <- function(x, cdf, alternative, exact) {
  n <- length(x)
  sorted <- .sort(x)
  tied <- is.unsorted(sorted, strictly = TRUE)
  if (tied) warning("ties should not be present for the Kolmogorov-Smirnov test")
  chances <- cdf(sorted)
  if (length(chances) != n || anyNA(chances)) .left_to_r("the distribution function gives no probability")
  gaps <- as.double(chances) - (seq_len(n) - 1) / n
  statistic <- switch(alternative, two.sided = max(gaps, 1 / n - gaps), greater = max(1 / n - gaps), less = max(gaps))
  if (abs(statistic) > 1) .left_to_r("the distribution function gives no probability")
  exact <- .decided(if (is.null(exact)) n < 100L && !tied else exact)
  p_value <- if (!exact) {
    .limiting_ks_tail(sqrt(n) * statistic, alternative == "two.sided")
  } else if (alternative == "two.sided") {
    .two_sided_kolmogorov_tail(statistic, n)
  } else {
    .one_sided_kolmogorov_tail(statistic, n)
  }
  list(statistic = statistic, p_value = p_value, exact = exact, kind = "one-sample", other = "the null hypothesis")
}

entry(ks.test, inexact, options(na.action),
  example(ks.test(x, y + 0.1)$p.value, ks.test(x, "pnorm", 4, 2)$p.value),
  probe(distinct,
    ks.test(x, response)[1:5], figures(ks.test(x, response, exact = FALSE)), ks.test(x, "pnorm", 4, 2)[1:5],
    figures(ks.test(x, pexp, 0.3, alternative = "less")), figures(ks.test(x, "punif", 0, 30, exact = FALSE))
  ),
  probe(numbers, figures(ks.test(x, response, alternative = "less")), figures(ks.test(x[1:5], response + 1)))
)
ks.test <- function(x, y, ..., alternative = c("two.sided", "less", "greater"), exact = NULL,
                    simulate.p.value = FALSE, B = 2000) {
  force(x)
  codes <- .code_of(x, y)
  alternative <- match.arg(alternative)
  if (!is.numeric(x) || !is.null(oldClass(x)) || !is.null(oldClass(y))) .unsupported("ks.test() needs plain numbers")
  if (.static(simulate.p.value)) .unsupported("ks.test() cannot simulate its p-value; use its usual one")
  sample <- .without_na(.bare(x))
  if (length(sample) < 1L) stop("not enough 'x' data")
  if (is.numeric(y)) {
    test <- .smirnov_test(sample, .without_na(.bare(y)), alternative, exact)
  } else {
    cdf <- if (is.character(y)) match.fun(y) else y
    if (!is.function(cdf)) stop("'y' must be numeric or a function or a string naming a valid function")
    test <- .kolmogorov_test(sample, function(q) cdf(q, ...), alternative, exact)
  }
  samples <- function() list(x = x[!is.na(x)], y = y[!is.na(y)])
  side <- switch(alternative, two.sided = 1L, less = 2L, greater = 3L)
  .with_class(c(
    list(
      statistic = .with_names(test$statistic, c("D", "D^-", "D^+")[side]),
      p.value = min(1, max(0, test$p_value)),
      alternative = c("two-sided", paste("the CDF of x lies", c("below", "above"), test$other))[side],
      method = paste(c("Asymptotic", "Exact"), test$kind, "Kolmogorov-Smirnov test")[1L + test$exact],
      data.name = .later_text(if (is.numeric(y)) codes else codes[1L])
    ),
    if (.static(.ks_test_keeps_data())) list(data = if (is.numeric(y)) .later(samples) else .refused_field("data")),
    list(exact = test$exact)
  ), c("ks.test", "htest"))
}

entry(ks.test.formula, method, probe(distinct, figures(ks.test(x ~ halves))))
ks.test.formula <- function(formula, data = NULL, subset, na.action, ...) {
  groups <- do.call(.two_groups, .response_and_group(formula, data, subset, na.action, ...))
  test <- unclass(.test_of_formula(ks.test(groups$x, groups$y, ...), formula, data))
  if (.static(.ks_test_keeps_data())) test$data <- .refused_field("data")
  .with_class(c(test, .refused_fields(c("response", "groups"))), c("ks.test", "htest"))
}
