local_usual_seed()
local_quick_builds()

# A test's result less `data.name`, which the device cannot make.
fields_of <- function(test) {
  list(test$statistic, test$parameter, test$p.value, test$conf.int, test$estimate, test$null.value, test$method)
}

test_that("t.test() and var.test() give R's fields for every design", {
  set.seed(1)
  samples <- list(rnorm(12), c(rnorm(11), NA), round(rnorm(12), 1), setNames(rnorm(12, 5), letters[1:12]))
  other <- rnorm(12)
  expect_same_as_base(lapply(samples, function(x) {
    list(
      fields_of(t.test(x, mu = 0.5, alternative = "less")),
      fields_of(t.test(x[1:5], x[6:12], conf.level = 0.9)),
      fields_of(t.test(x, other, var.equal = TRUE, alternative = "greater")),
      fields_of(t.test(x, other, paired = TRUE)),
      fields_of(var.test(x, other, ratio = 2)),
      names(t.test(x))
    )
  }))
})

test_that("a formula splits the response by a shared or a permuted factor", {
  set.seed(2)
  group <- factor(rep(c("treated", "control"), 6), c("unused", "treated", "control"))
  x <- matrix(rnorm(48), 4)
  x[2, 3] <- NA
  expect_same_as_base(apply(x, 1, function(y) {
    list(fields_of(t.test(y ~ group)), fields_of(wilcox.test(y ~ group)), fields_of(var.test(y ~ group)))
  }))
  orders <- replicate(4, sample(12), simplify = FALSE)
  expect_same_as_base(lapply(orders, function(k) fields_of(t.test(x[1, ] ~ group[k], var.equal = TRUE))))
})

test_that("t.test() fails on constant or too few data, where tryCatch() sees it", {
  samples <- list(c(1, 2, 4), c(3, 3, 3), 1, c(NA, 2), c(0, 0))
  expect_same_as_base(sapply(samples, function(x) t.test(x)$p.value), raises = TRUE)
  expect_same_as_base(sapply(samples, function(x) tryCatch(t.test(x)$p.value, error = function(e) -1)))
})

test_that("wilcox.test() is exact for small samples, and warns of ties and zeros", {
  set.seed(3)
  samples <- list(rnorm(1), rnorm(9), rnorm(49, 1), rnorm(60), round(rnorm(15)), c(0, rnorm(6)), c(NA, Inf, rnorm(5)))
  other <- rnorm(11)
  expect_same_as_base(lapply(samples, function(x) {
    list(fields_of(wilcox.test(x)), fields_of(wilcox.test(x, other, alternative = "greater", correct = FALSE)))
  }))
})

test_that("cor.test() has R's three methods", {
  set.seed(4)
  pairs <- lapply(c(3, 4, 9, 10, 55), function(n) list(x = rnorm(n), y = rnorm(n)))
  pairs <- c(pairs, list(list(x = c(NA, round(rnorm(14))), y = rnorm(15))))
  expect_same_as_base(lapply(pairs, function(p) fields_of(cor.test(p$x, p$y))))
  expect_same_as_base(lapply(pairs, function(p) {
    list(fields_of(cor.test(p$x, p$y, method = "spearman")), fields_of(cor.test(p$x, p$y, "less", "kendall")))
  }))
})

test_that("binom.test() gives R's p-values and intervals", {
  expect_same_as_base(lapply(0:10, function(k) {
    list(fields_of(binom.test(k, 10)), binom.test(c(k, 7), p = 0.2)$p.value, binom.test(k, 12, 0.3, "less")$conf.int)
  }))
})

test_that("chisq.test() and fisher.test() take tables and pairs of vectors", {
  set.seed(5)
  tables <- c(replicate(5, matrix(rpois(4, 20), 2), simplify = FALSE), list(matrix(c(0L, 4L, 3L, 1L), 2)))
  expect_same_as_base(lapply(tables, function(m) {
    test <- chisq.test(m)
    list(fields_of(test), test$expected, test$stdres, chisq.test(c(m), p = 1:4, rescale.p = TRUE)$p.value)
  }))
  expect_same_as_base(lapply(tables, function(m) {
    list(fields_of(fisher.test(m)), fisher.test(m, or = 2, alternative = "greater")$p.value)
  }))
  case <- rep(c(TRUE, FALSE), 30)
  scores <- matrix(rnorm(240), 4)
  expect_same_as_base(apply(scores, 1, function(x) {
    c(chisq.test(x > 0, case)$p.value, fisher.test(x > 0, case)$p.value)
  }))
})

test_that("what the device cannot make of a test is refused", {
  x <- matrix(1:12 + 0.5, 2)
  expect_refused(gpuApply(x, 1, function(v) do.call(t.test, list(v))), "text of an argument")
  expect_error(gpuApply(x, 1, function(v) wilcox.test(v, conf.int = TRUE)$estimate), class = "gpuapply_unsupported")
})

test_that("groups and proportions are compared as in R", {
  group <- gl(3, 4)
  set.seed(6)
  expect_each_as_base(list(list(rnorm(12), c(NA, round(rnorm(11), 1)))),
    fields_of(kruskal.test(x, group)), fields_of(oneway.test(x ~ group)),
    fields_of(oneway.test(x ~ group, var.equal = TRUE)), with(t.test(x), c(statistic, p.value))
  )
  expect_each_as_base(list(c(0, 7, 12)),
    prop.test(x, 30)[1:6], prop.test(c(x, 9), c(30, 25), alternative = "less")[1:6], prop.test(c(x, 9, 4), 18:20)[1:4],
    fisher.test(matrix(c(x, 5, 3, 4, 1, 2), 2))$p.value, fisher.test(matrix(c(2, 0, x, 3, 1, 1, 0, 4, 2), 3))$p.value
  )
})

test_that("whole results are returned, with the text of their arguments", {
  local_interpreter()
  set.seed(2)
  d <- data.frame(z = runif(12), g = gl(2, 6))
  samples <- matrix(rnorm(24), 2)
  expect_same_as_base(apply(samples, 1, t.test))
  expect_same_as_base(sapply(list(samples[1, ], samples[2, ]), wilcox.test))
  expect_each_as_base(list(list(samples[1, ], samples[2, ])),
    t.test(x ~ g, d), var.test(x[1:6], x[-(1:6)]), cor.test(~ x + z, d), kruskal.test(x, d$g), bartlett.test(x ~ g, d),
    shapiro.test(x), shapiro.test(x[1:5]), mcnemar.test(x > 0, d$z > 0.5), Box.test(x, 3, "Ljung-Box"),
    suppressWarnings(chisq.test(x > 0, d$g)), pacf(x, plot = FALSE),
    binom.test(sum(x > 0), length(x)), hist(round(x), -4:4, plot = FALSE)
  )
})
