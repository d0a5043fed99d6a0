# Users compare a statistic with its observed value, so for up to 100 values the library must give R's very bits. In
# the interpreter R's own functions stand in for the distributions, so the p-values are held to that too.

local_usual_seed()
one_decimal <- function(n) round(rnorm(n, 10, 2), 1)
tied <- replicate(40, one_decimal(24), simplify = FALSE)
untied <- replicate(40, rnorm(24), simplify = FALSE)
# Differences of such data are equal in 15 digits, but not in their bits.
nearly_tied <- lapply(tied, function(x) x - rev(tied[[1L]]))
other <- one_decimal(24)
arm <- factor(sample(rep_len(1:4, 24)))

expect_bits <- function(items, ...) {
  local_interpreter()
  for (code in as.list(substitute(list(...)))[-1L]) {
    call <- bquote(lapply(.(substitute(items)), function(x) .(code)))
    expect_agreement(call, parent.frame(), corpus_case(rel = 0, abs = 0), deparse1(code))
  }
}

numbers_of <- function(test) list(test$statistic, test$parameter, test$p.value, test$estimate)

test_that("tests of means and variances have R's bits", {
  expect_bits(tied,
    t.test(x, mu = 9.7)[1:7], t.test(x[1:9], x[-(1:9)])[1:7], t.test(x[x > 10], other, "greater", mu = 0.1)[1:7],
    t.test(x[1:7], x[8:24], var.equal = TRUE)[1:7], t.test(x[1], other, "less", var.equal = TRUE)[1:7],
    t.test(x, other, paired = TRUE)[1:7], t.test(as.integer(10 * x), 90:110)[1:7],
    var.test(x[1:9], other, 1.3)[1:5], var.test(x, other, alternative = "greater")[1:5],
    numbers_of(oneway.test(x ~ arm)), numbers_of(oneway.test(x ~ arm, var.equal = TRUE)),
    numbers_of(bartlett.test(x, arm))
  )
})

test_that("Welch's test has R's bits on a device too, though its powers are the maths library's", {
  samples <- matrix(one_decimal(16 * 4000), 16)
  expect_same_as_base(rel = 0, abs = 0, apply(samples, 2, function(x) {
    test <- t.test(x[1:7], x[8:16])
    c(test$statistic, test$parameter, test$p.value)
  }))
})

test_that("tests of correlation have R's bits", {
  expect_bits(tied,
    numbers_of(cor.test(x, other)), numbers_of(cor.test(x, other, "greater")),
    numbers_of(cor.test(x, other, method = "spearman", exact = FALSE)),
    numbers_of(cor.test(x, other, "less", "spearman", exact = FALSE, continuity = TRUE)),
    numbers_of(cor.test(x, other, method = "kendall", exact = FALSE)),
    numbers_of(cor.test(x, other, "greater", "kendall", exact = FALSE, continuity = TRUE)),
    numbers_of(Box.test(x, 3)), numbers_of(Box.test(x, 5, "Ljung-Box", 1)),
    acf(x, plot = FALSE)$acf, acf(x, type = "covariance", plot = FALSE)$acf, pacf(x, plot = FALSE)$acf
  )
  expect_bits(untied,
    numbers_of(cor.test(x, untied[[1L]], method = "kendall")), cor.test(x, 1:24, "greater", "kendall")$p.value,
    cor.test(x[x > 0], seq_len(sum(x > 0)), method = "kendall")$p.value,
    numbers_of(cor.test(x, 1:24, method = "spearman")), cor.test(x[1:8], 1:8, "less", "spearman")$p.value,
    cor.test(x[1:9], 1:9, method = "spearman")$p.value
  )
})

test_that("rank tests have R's bits", {
  expect_bits(tied,
    numbers_of(kruskal.test(x, arm)), numbers_of(wilcox.test(x, other, exact = FALSE)),
    numbers_of(wilcox.test(x, other, "greater", paired = TRUE, exact = FALSE, correct = FALSE)),
    wilcox.test(c(x, x, x, x))$p.value, suppressWarnings(wilcox.test(x[1:8], x[9:18])$p.value),
    suppressWarnings(wilcox.test(x[1:12], alternative = "greater", mu = 10)$p.value)
  )
  expect_bits(untied,
    wilcox.test(x[1:9], x[10:24])$p.value, wilcox.test(x, 1 / x)$p.value,
    wilcox.test(x[other > 10 + x[1]], x[other <= 10 + x[1]])$p.value, wilcox.test(x, mu = 0.1)$p.value,
    wilcox.test(x[x > -1], 1:6 / 7, "less")$p.value, wilcox.test(x[x > -1], -2:1 / 7, "greater")$p.value,
    wilcox.test(x[x > -1], alternative = "less")$p.value, wilcox.test(x[x < 1], alternative = "greater")$p.value
  )
  long <- matrix(rnorm(98 * 20), 98)
  local_interpreter()
  expect_same_as_base(apply(long, 2, function(x) wilcox.test(x[1:49], x[50:98])$p.value), rel = 0, abs = 0)
})

test_that("numbers that are equal in 15 digits are tied where R makes a table of them", {
  expect_bits(nearly_tied,
    numbers_of(kruskal.test(x, arm)), numbers_of(cor.test(c(x, x), c(other, other), method = "kendall", exact = FALSE)),
    as.vector(table(x)), as.integer(factor(x)), ave(other, x), as.vector(rowsum(other, x)),
    suppressWarnings(chisq.test(x, arm)$statistic)
  )
})

test_that("tests of counts have R's bits", {
  counts <- replicate(40, rpois(9, 25) + 3L, simplify = FALSE)
  expect_bits(counts,
    chisq.test(matrix(x, 3))[c(1:3, 7:9)], chisq.test(matrix(x[1:4], 2))[c(1:3, 7:9)],
    chisq.test(x)[c(1:3, 7:9)], chisq.test(x[1:3], p = c(0.3, 0.3, 0.4))[c(1:3, 7:9)],
    numbers_of(prop.test(x[1], 60, 0.4)), numbers_of(prop.test(x[1:2], c(55, 61), alternative = "less")),
    numbers_of(prop.test(x, 51:59)), numbers_of(mcnemar.test(matrix(x[1:4], 2))), numbers_of(mcnemar.test(matrix(x, 3)))
  )
})

test_that("summaries have R's bits", {
  expect_bits(tied,
    weighted.mean(x, other), scale(matrix(x, 8)), scale(x, FALSE), mad(x), median(x), IQR(x), fivenum(x), c(summary(x)),
    quantile(x, 1:9 / 10), quantile(x, 1:9 / 10, type = 6), quantile(x, 1:9 / 10, type = 8),
    ave(x, arm), tapply(x, arm, var),
    rowsum(x, arm), cov2cor(cov(matrix(x, 8))), proportions(x), proportions(matrix(x, 4), 1), ecdf(x)(other),
    as.vector(dist(matrix(x, 3))), as.vector(dist(matrix(x, 3), "manhattan")), cumsum(x) / seq_along(x),
    as.vector(filter(x, rep(1 / 3, 3))), p.adjust(x / 400, "BY"), p.adjust(x / 400, "BH"), norm(matrix(x, 4), "I"),
    norm(matrix(x, 4), "O"), approx(x, n = 7)$y, bw.nrd0(x)
  )
})

test_that("matrixStats' summaries have its bits, which are those of plain doubles", {
  skip_if_not_installed("matrixStats")
  expect_bits(tied,
    matrixStats::rowSums2(matrix(x, 4)), matrixStats::colMeans2(matrix(x, 6)), matrixStats::rowVars(matrix(x, 4)),
    matrixStats::rowMeans2(matrix(c(x, Inf), 5)), matrixStats::rowSds(matrix(as.integer(10 * x), 4)),
    matrixStats::colSds(matrix(c(x, NA), 5), na.rm = TRUE), matrixStats::colCumsums(matrix(x, 6)),
    matrixStats::rowQuantiles(matrix(round(x / 3) + 0.1, 3), probs = c(0.1, 0.33))
  )
})

test_that("data.table's summaries by group have its bits, whether or not it has its own code for them", {
  skip_if_not_installed("data.table")
  # To this package, which does not import data.table, its `[` is that of data frames.
  workspace <- list2env(list(tied = tied, arm = arm, drops = TRUE, expect_bits = expect_bits), parent = globalenv())
  evalq(table_of <- function(x) data.table::data.table(x, arm), workspace)
  evalq(envir = workspace, expect_bits(tied,
    table_of(x)[, var(x), by = arm]$V1, table_of(x)[, lapply(.SD, sd), by = arm]$x,
    table_of(x)[, mean(x, na.rm = TRUE), by = arm]$V1, table_of(x)[, sum(x, na.rm = drops), by = arm]$V1,
    table_of(x)[, sum(x, 1), by = arm]$V1, table_of(x)[, list(mean(x), x[1]), by = arm]$V1,
    table_of(x)[, m := mean(x), by = arm]$m, data.table::data.table(mean = x, arm)[, mean(mean), by = arm]$V1,
    table_of(x)[, weighted.mean(x, x), by = arm]$V1
  ))
})

test_that("acf() of a series with an infinite value has R's Inf, NA and NaN", {
  series <- list(c(1, 2, Inf, 3), c(Inf, 1, 2, 3), c(1, 4, 2, 3))
  covariances <- function(x) c(acf(x, type = "covariance", plot = FALSE)$acf)
  local_interpreter()
  expect_identical(suppressMessages(gpuLapply(series, covariances)), lapply(series, covariances))
})
