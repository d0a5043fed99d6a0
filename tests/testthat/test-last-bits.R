local_usual_seed()

# Columns of 2 n values: with one decimal, of full precision, of very different sizes, and with sums near whole numbers.
awkward_columns <- function(n, each) {
  kinds <- list(
    function(k) round(rnorm(k, 10, 2), 1), rnorm, function(k) rnorm(k) * 10^runif(k, -12, 12),
    function(k) sample(c(0.1, 0.2, 0.3, 0.7, -0.3, 1, 0), k, replace = TRUE)
  )
  do.call(cbind, lapply(kinds, function(draw) matrix(draw(2 * n * each), 2 * n)))
}

expect_bits <- function(call, ...) {
  expect_agreement(substitute(call), parent.frame(), corpus_case(rel = 0, abs = 0, ...))
}

test_that("sums and moments of up to 100 values are R's to the bit, in each schedule", {
  local_quick_builds()
  set.seed(1)
  for (case in list(list(n = 3, lanes = 1), list(n = 12, lanes = NULL), list(n = 100, lanes = 8))) {
    withr::local_options(gpuapply.lanes = case$lanes)
    n <- case$n
    expect_bits(apply(awkward_columns(n, 250)[seq_len(n), ], 2, function(x) c(sum(x), mean(x), var(x))))
  }
})

test_that("so are those of sorted and drifting values, whose partial sums are largest", {
  local_quick_builds()
  set.seed(6)
  x <- matrix(c(rnorm(60 * 3000), rexp(60 * 3000)^3), 60)
  x <- cbind(apply(x, 2, sort), apply(x, 2, sort, decreasing = TRUE), apply(x, 2, cumsum))
  expect_bits(apply(x, 2, function(v) c(mean(v), var(v), cor(v[1:30], v[31:60]))))
})

test_that("so are their kin", {
  local_interpreter()
  set.seed(2)
  for (n in c(2L, 7L, 40L)) {
    expect_bits(apply(array(awkward_columns(n, 15), c(n, 2, 60)), 3, function(m) {
      x <- m[, 1]
      y <- m[, 2]
      suppressWarnings(c(
        sum(x, y), sum(x[x > y]), mean(x[x > y]), mean(as.integer(x %% 100)), mean(x, trim = 0.2), median(x), sd(x),
        cov(x, y), cor(x, y), cor(m), cor(x, y, use = "pairwise"), cov(m, use = "pairwise"), rowMeans(t(m)), colSums(m),
        cor(x, y, method = "spearman", use = "pairwise"), cor(x, y, method = "kendall"),
        cumsum(x), cumprod(x), prod(x, y)
      ))
    }))
  }
})

test_that("a variance keeps its digits beside a large mean, and is 0 for a constant", {
  set.seed(3)
  x <- cbind(1e9 + rnorm(30), 1e14 + 1:30, rep(0.1, 30), numeric(30), c(NA, 1:29), c(Inf, 1:29))
  expect_bits(apply(x, 2, var))
  expect_same_as_base(apply(x[, 3:4], 2, function(v) sd(exp(v))), rel = 0, abs = 0)
})

test_that("a longer sum is correctly rounded, unless its terms cancel as R's do", {
  set.seed(4)
  tenths <- matrix(sample(999, 3000 * 20, replace = TRUE), 3000)
  expect_same_as_base(apply(tenths / 10, 2, function(v) c(sum(v), mean(v), var(v))), rel = 2^-52, abs = 0)
  expect_identical(gpuApply(tenths * 2^-60 + 2^-8, 2, sum), colSums(tenths) * 2^-60 + 3000 * 2^-8)
  expect_bits(apply(scale(tenths), 2, function(v) c(sum(v), mean(v))))
  expect_bits(sapply(c(3, 20), function(k) c(sum(c(10^k, rep(1, 200), -10^k)), mean(c(10^k, rep(1, 20), -10^k)))))
})

test_that("a long sum of terms that are never negative is correctly rounded, however they grow", {
  withr::local_options(gpuapply.lanes = 1)
  set.seed(7)
  wholes <- matrix(floor(runif(1001 * 24) * 2^45), 1001)
  wholes[, 1:8] <- floor(wholes[, 1:8] * 2^(-(1000:0) / 25) * 2^8)
  wholes[cbind(sample(65:1001, 8), 9:16)] <- 2^54
  wholes[1:500, 17] <- 0
  exact <- colSums(wholes %/% 2^30) * 2^30 + colSums(wholes %% 2^30)
  expect_identical(gpuApply(wholes, 2, function(v) sum(abs(v))), exact)
  wholes[700, 18:20] <- c(NA, NaN, Inf)
  expect_same_as_base(apply(wholes, 2, function(v) sum(abs(v))), rel = 2^-52, abs = 0)
})

test_that("a long double's range is R's", {
  local_interpreter()
  for (n in c(3, 30, 300)) {
    x <- outer(c(1.5, 1.2, -1.1, rep(1, n - 3)), c(1, 1e308, 1e160, 1e-170, 1e-310))
    expect_same_as_base(
      apply(x, 2, function(v) c(sum(v), mean(v), sd(v), cor(v, seq_along(v)), cumsum(v)[3], colMeans(cbind(v)))),
      replay = TRUE, rel = 2^-51, abs = 0
    )
  }
  factors <- cbind(c(1e-300, 1e-300, 1e300), c(1e300, 1e300, 1e-300), c(0.3, 1e-308, 0.7), c(-0, 1, Inf), c(2, NA, 3))
  expect_bits(apply(factors, 2, function(v) c(prod(v), cumprod(v))))
  expect_bits(sapply(c(0.3, 0.011), function(p) cumprod(rep(p, 700))))
  expect_bits(sapply(c(1e300, 1e-300), function(s) prod(rep(c(s, 1 / s), each = 20))))
})

test_that("where R has no long double, sums are plain", {
  local_interpreter()
  set.seed(5)
  x <- awkward_columns(10, 10)
  in_doubles <- function(v) {
    first <- Reduce(`+`, v) / 20
    centre <- first + Reduce(`+`, v - first) / 20
    c(Reduce(`+`, v), centre, Reduce(`+`, (v - centre)^2) / 19, Reduce(`*`, v))
  }
  got <- value_in_new_process(with = list(x = x), {
    unlockBinding(".Machine", baseenv())
    assign(".Machine", modifyList(.Machine, list(longdouble.digits = NULL)), baseenv())
    options(gpuapply.cache_dir = FALSE)
    gpuApply(x, 2, function(v) c(sum(v), mean(v), var(v), prod(v)), .device = gpuapply:::interpreter())
  })
  expect_identical(got, apply(x, 2, in_doubles))
})

test_that("a p-value that ends an item is R's to the bit, wherever it stands in the result", {
  set.seed(6)
  x <- matrix(round(rnorm(600, 5), 1), 12)
  x[, 7] <- 3
  expect_bits(apply(x[, -7], 2, function(v) c(mean(v), -log10(pchisq(sum(v), 60, lower.tail = FALSE)))))
  expect_bits(apply(x, 2, function(v) tryCatch(t.test(v, mu = 5)$p.value, error = function(e) NA)))
  expect_bits(apply(x, 2, function(v) if (v[1] > 5) list(p = min(1, 2 * pnorm(5 - v[2]))) else "none"))
  q <- seq(-3, 3, length.out = 100001)
  expect_bits(sapply(q[-1], function(t) pt(t, 4)))
  expect_equal(gpuSapply(q, function(t) pt(t, 4)), pt(q, 4), tolerance = 1e-13)
})
