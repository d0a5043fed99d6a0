# What changed between R 4.2 and R 4.6. The R that is running is the oracle, so each of them tests its own side.

local_usual_seed()
local_interpreter()

samples <- list(c(3, 1, 4, 1, 5, 9, 2, 6), c(2, 7, 1, 8, 2, 8, 1, 3))

# 0, or 1 after an error and 2 after a warning.
raised <- function(code) tryCatch(length(list(code)) - 1, error = function(e) 1, warning = function(w) 2)

test_that("wilcox.test() treats ties and zeros as this R does", {
  set.seed(1)
  tied <- replicate(40, sample(-3:4, sample(4:16, 1), replace = TRUE), simplify = FALSE)
  quietly <- suppressWarnings
  figures <- function(test) list(quietly(test)$statistic, test$p.value, test$method)
  for (side in c("two.sided", "less", "greater")) {
    expect_same_as_base(lapply(tied, function(x) quietly(wilcox.test(x, alternative = side))), rel = 1e-14)
    expect_same_as_base(lapply(tied, function(x) quietly(wilcox.test(x[1:3], x[-(1:3)], side))$p.value), rel = 1e-14)
  }
  expect_each_as_base(list(samples),
    figures(wilcox.test(x, rev(x), paired = TRUE)), figures(wilcox.test(x * 0)), figures(wilcox.test(x * 0, 0)),
    quietly(wilcox.test(x ~ rep(1:2, 4)))$p.value, wilcox.test(x, mu = 1, exact = FALSE), raised(wilcox.test(x)),
    figures(wilcox.test(c(x, Inf), 1:3)), wilcox.test(x, exact = FALSE, correct = 0),
    figures(wilcox.test(rep_len(x - 1, 50))), figures(wilcox.test(rep_len(x - 1, 49)))
  )
})

test_that("quantile() takes this R's steps, and gives its type", {
  probs <- c(0:100 / 100, seq(0, 1, 0.05), 1:30 / 30)
  every_type <- function(x) lapply(1:9, function(type) quantile(x, probs, type = type, names = FALSE))
  expect_same_as_base(lapply(1:60, function(n) every_type(sqrt(seq_len(n)))), rel = 0, abs = 0)
  expect_each_as_base(list(lapply(samples, as.integer)),
    every_type(x), quantile(x > 2, type = 1), quantile(x, 0.37, type = 2, fuzz = 0.02),
    quantile(x, 0.37, type = 4, fuzz = 0.02)
  )
})

test_that("sequences have this R's type", {
  expect_each_as_base(list(list(2, 3), list(2L, 3L), list(1, 3.5, 3 - 1e-9)),
    seq.int(1, x, by = 1), seq.int(x, 1, by = -1), seq.int(1L, x, by = 1L), seq.int(x, x, by = 1),
    seq.int(0.5, x, by = 1), seq.int(to = x, by = 1), seq.int(1, 9, by = x - 1 + (x == 1)), seq(1, x, by = 1)
  )
})

test_that("vectors keep the names and shapes that this R keeps", {
  sizes <- factor(c(a = "s", b = "l", c = NA, d = "s"))
  expect_each_as_base(list(samples),
    summary(c(x, NA)), summary(sizes[x[1:3]]), rep_len(sizes[x[1:2]], 3), rep.int(sizes[x[1:2]], 2), diff(x > 2, 9),
    diff(matrix(x, 2), 2), diff(matrix(x > 2, 2, dimnames = list(1:2, letters[1:4])), 1, 3), diff(array(x), 9),
    `[<-`(array(x[1:2], 2, list(c("p", "q"))), "p", value = 0), `[<-`(table(sizes) * x[1], "s", value = 0),
    `[[<-`(table(sizes) * x[1], "s", value = 0), `class<-`(matrix(x, 2), c("matrix", "array")),
    raised(`class<-`(x, c("matrix", "array"))), is.atomic(names(x)), NCOL(names(x)), dnorm(matrix(x[0], 2, 0)),
    transform(data.frame(a = x), `b c` = 1), transform(data.frame(`a b` = x, check.names = FALSE), `a b` = 1)
  )
})

test_that("dates and series are this R's", {
  dates <- lapply(samples, function(x) .Date(18000 + x))
  expect_each_as_base(list(dates, lapply(samples, function(x) .Date(as.integer(x)))),
    seq(x[1], by = 1, length.out = 3), seq(x[1], x[1] + 3L, by = "day"), seq(x[1], by = "week", length.out = 2),
    seq(x[1], x[1] + 4L, by = 2L), unique(x - x[1]), rev(x - x[1]), sort(x - x[1]), match(x, rev(x))
  )
  expect_same_as_base(lapply(samples, as.Date), raises = getRversion() < "4.3.0")
  expect_each_as_base(list(lapply(samples, ts, start = 2000, frequency = 12)),
    head(x, 3), tail(x, 3), head(x, -2), tail(x, -2), head(x, 20)
  )
})

test_that("models and tests by formula are this R's", {
  counts <- c(1, 3, 2, 5, 4, 7, 6, 9)
  expect_each_as_base(list(samples),
    sigma(glm(counts ~ x, poisson)), sigma(glm(counts ~ x, quasipoisson)), sigma(glm(counts ~ x))
  )
  unpaired <- function(x) t.test(x ~ rep(1:2, 4), paired = FALSE)$p.value
  expect_same_as_base(sapply(samples, unpaired), raises = getRversion() >= "4.4.0")
})

test_that("an argument that only some versions take is taken where this R takes it", {
  expect_same_as_base(lapply(samples, function(x) toeplitz(x, c(x[1], 2))), raises = getRversion() < "4.3.0")
  expect_same_as_base(lapply(samples, Reduce, f = `+`, simplify = FALSE), raises = getRversion() < "4.4.0")
  expect_same_as_base(lapply(samples, findInterval, 1:3, checkNA = FALSE), raises = getRversion() < "4.5.0")
  expect_same_as_base(lapply(samples, sequence, 2, recycle = TRUE))
  skip_if(getRversion() < "4.6.0")
  expect_each_as_base(list(samples),
    names(x) %||% x, x %||% stop("no"), x %notin% 1:3, letters[x] %notin% "a",
    range(as.Date(c(x, Inf)), finite = TRUE), seq(as.Date(x[1]), as.Date(9))
  )
  expect_refused(gpuLapply(samples, summary, polar = FALSE), "does not take `polar`")
  expect_refused(gpuLapply(samples, function(x) wilcox.test(x, exact = FALSE, correct = 2)), "Edgeworth")
})
