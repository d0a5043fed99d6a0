# Ordinary R that is seldom written: options among data, arguments with a life of their own, and lists that change form.

expect_outcomes <- function(..., items = 1:4, env = parent.frame()) {
  for (code in as.list(substitute(list(...)))[-1L]) {
    FUN <- eval(call("function", formals(function(i) NULL), code), env)
    outcome <- function(apply) tryCatch(apply(items, FUN), error = conditionMessage)
    expect_identical(suppressMessages(outcome(gpuLapply)), outcome(lapply), label = deparse1(code))
  }
}

test_that("do.call() on a list of any length knows its options, and rounds for each argument", {
  parts <- function(n) lapply(seq_len(n), function(k) c(0.1, 1e-17 * k, k / 3, if (k == 3L) NA))
  expect_outcomes(
    do.call(sum, c(parts(i), na.rm = TRUE)), do.call(max, c(parts(i), na.rm = TRUE)),
    do.call(range, c(parts(i), na.rm = FALSE)),
    do.call(any, c(lapply(seq_len(i), function(k) k > 9L), na.rm = TRUE)), do.call(c, c(parts(i), na.rm = TRUE))
  )
  expect_identical(gpuLastRun()$replayed, 0)
  expect_outcomes(
    do.call(rbind, c(lapply(seq_len(i), function(k) c(k, 1)), deparse.level = 0)),
    do.call(sum, lapply(seq_len(i), function(k) c(0.1, 1e-17 * k, k / 3))),
    do.call(prod, lapply(seq_len(i), function(k) k / c(7, 3, 11))),
    sum(c(0.1, i / 3), c(0.7, i / 7), i / 11, 1 / 3), prod(c(0.1, i / 3), c(0.7, i / 7), i / 11, 1 / 3),
    sum(1e308, 1e308, -1e308 * (i > 1L)), items = 1:12
  )
})

test_that("a huge term makes no false tie of the total before it", {
  set.seed(1)
  items <- replicate(2000L, sample(c(round(rnorm(5L, 3), 1), 10^sample(15:19, 1L) * c(1, -1))), simplify = FALSE)
  items <- c(items, list(c(-1e19, 1e19, 1.7, 1.9, 3.9)))
  expect_outcomes(sum(i), mean(i), cumsum(i), var(i), items = items)
})

test_that("lists flatten with the labels of their tables, and to a vector where no part is a list", {
  expect_outcomes(
    unlist(lapply(seq_len(i), function(k) tapply(c(k, 2, 3), c("a", "b", "a"), sum))),
    sapply(seq_len(i + 1L), function(k) if (k > 2L) list(1) else 2)
  )
  expect_refused(gpuLapply(1:4, function(i) unlist(lapply(seq_len(i), function(k) list(factor("a"))))), "lists within")
})

test_that("an argument that has variables of its own is made once", {
  bump <- function(e) e$n <- e$n + 1
  counter <- function() {
    count <- 0
    function() count <<- count + 1
  }
  expect_outcomes(
    (function(tally) if (i > 2L && bump(tally) < 0) NA else tally$n)(list2env(list(n = 0))),
    (function(tick) if (i > 2L && tick() < 0) NA else tick())(counter()),
    (if (i > 1L) rep(list(list2env(list(v = i))), i) else list(new.env()))[[1L]]$v
  )
})

test_that("missing() knows of an assignment that only some items make", {
  with_default <- function(i, b = 2) {
    s <- i * b
    if (i > 2L) b <- 3
    if (missing(b)) s else -s
  }
  passed_on <- function(i, a) {
    if (i > 2L) a <- 1
    (function(b) missing(b))(a)
  }
  asked_late <- function(i, x, was_missing = missing(x)) {
    if (i > 2L) force(was_missing)
    x <- 1
    was_missing
  }
  expect_outcomes(with_default(i), passed_on(i), asked_late(i))
})

test_that("an argument warns under the handlers of the place that first reads it", {
  quietly_first <- function(i, x) {
    if (i > 2L) suppressWarnings(x)
    tryCatch(x, warning = function(w) -1)
  }
  quietly_in_loop <- function(i, x) {
    s <- 0
    for (k in seq_len(i)) if (k > 2L) s <- s + suppressWarnings(is.na(x))
    s
  }
  expect_outcomes(
    quietly_first(i, log(-i / 2)), tryCatch(quietly_in_loop(i, log(-i / 2)), warning = function(w) -1)
  )
})

test_that("an argument has the value of its first reading, and R's warning if that failed", {
  read_amid_changes <- function(i) {
    x <- 1
    (function(p) {
      if (i == 4L) {
        x <<- 2
        force(p)
        x <<- 1
      } else if (i < 3L) {
        force(p)
      }
      p
    })(x + i)
  }
  read_twice <- function(x) {
    try(x, silent = TRUE)
    tryCatch(x, error = function(e) -1, warning = function(w) -2)
  }
  expect_outcomes(read_amid_changes(i), read_twice(if (i > 2L) stop("no") else i))
})

test_that("a variable that only some items have decides where `<<-` writes", {
  nearer <- function(i) {
    y <- 0
    (function() {
      if (i > 2L) y <- 1
      before <- y
      (function() y <<- 9)()
      before
    })()
    y
  }
  k <- 10
  never_counted <- function(i) {
    while (k <= i) {
      k <- k + 1
    }
    exists("k", inherits = FALSE)
  }
  expect_outcomes(nearer(i), never_counted(i))
})

test_that("attributes are kept, matched and checked as R does", {
  expect_outcomes(
    (function(how = c(a = "mean", b = "max")) list(match.arg(how), i))("max"),
    lapply(c(`-`, `!`), function(f) f(structure(if (i > 2L) i else i > 1L, unit = 1))),
    attr(if (i > 2L) structure(i, ab = 1, a = 2) else structure(i, ab = 1), "a"),
    identical(structure(i, a = matrix(1:4, 2L)), structure(i, a = 1:4)), structure(1:2 * i, .Tsp = c(1, 2, 1))
  )
  expect_error(gpuLapply(1:2, function(i) `class<-`(i + 0.5, "factor")), "invalid object")
})

test_that("strings keep their encodings, valid or not", {
  for (encoding in c("UTF-8", "bytes")) {
    words <- `Encoding<-`(c("caf\xe9", "b"), encoding)
    expect_outcomes(words[i], words[i] == "b", items = 1:2)
  }
  words <- c(iconv("caf\u00e9", "UTF-8", "latin1"), "b")
  expect_outcomes(nchar(i, "bytes"), utf8ToInt(i), items = words)
  zeros <- list(structure(1, a = 0), structure(1, a = -0))
  expect_identical(gpuSapply(zeros, function(x) 1 / attr(x, "a")), c(Inf, -Inf))
})

test_that("tables, frames and sequences have R's labels and classes", {
  f <- factor(c("a", "b", "a", "c"))
  d <- data.frame(a = 1:3, b = c(2.5, 1, 4))
  expect_outcomes(
    items = 1:2,
    which(table(f[i:4], f[i:4]) > 1, arr.ind = TRUE), class(margin.table(xtabs(~ a + b, d) * i, 1)),
    table(c(1, NaN), c(i, 2)), proportions(c(3, 1) * i, integer()), seq(c(a = i), 5, by = 9),
    tryCatch(interaction(f[i:4], "z"), error = function(e) "failed"), duplicated(d[c(i, 1, 1), 0]),
    tryCatch(cut(c(3, 1) * i, c(5, NA), labels = FALSE), error = function(e) "failed")
  )
  expect_outcomes(
    items = 1:2,
    seq(c(a = i), by = 2, length.out = 1), tryCatch(as.numeric(d[i:3, 0]), error = function(e) "failed"),
    eigen(matrix(c(2, 1, 3, 4), 2L) * 1e-20 * i)$values
  )
  expect_same_as_base(lapply(1:2, function(i) `[<-`(d, , c("a", "b"), value = f[i])))
  expect_refused(gpuLapply(1:2, function(i) data.frame(a = I(c(p = i, q = 2)))), "named vector")
})

test_that("models and series have R's fields, names and failures", {
  x <- c(4.4, 5.2, 4.2, 6.6, 5.3, 4.1, 5.5, 5.7, 5.6, 4.7, 6.5, 5.4)
  y <- c(2.1, 3.5, 1.2, 6.6, 4.4, 5.9, 7.3, 3.8, 9.1, 6.2, 8.4, 7.7)
  g <- gl(3L, 1L, 12L)
  h <- gl(2L, 6L)
  or_failed <- function(code) tryCatch(code, error = function(e) "failed")
  expect_outcomes(
    items = 1:2,
    diff(ts(setNames(x * i, month.abb))), ts(setNames(x * i, month.abb)) + ts(y), names(ar(x * i, order.max = 1L)),
    or_failed(nrow(model.frame(y ~ I(x * i), subset = x > 100))), predict(lm(y * i ~ x), data.frame(x = numeric())),
    class(chisq.test(xtabs(round(x * i) * 9 ~ g + h))$residuals), dim(embed(x * i, 2.5)),
    dim(optim(1, function(p) crossprod(p - x * i), method = "Brent", lower = 0, upper = 20)$value)
  )
  with_missing_level <- addNA(factor(c("a", "b", NA)))[rep(1:3, 4L)]
  expect_outcomes(kruskal.test(x * i ~ with_missing_level)$p.value, items = 1:2)
})

test_that("other packages' functions heed their rarer arguments", {
  for (package in c("dplyr", "purrr", "nlme", "survival", "lmtest")) skip_if_not_installed(package)
  d <- data.frame(x = c(4.4, 5.2, 4.2, 6.6, 5.3, 4.1, 5.5, 5.7, 5.6), y = c(2, 3.5, 1, 7, 6, 5.9, 12, 11, 13))
  d$id <- gl(3L, 3L)
  expect_outcomes(
    items = 1:2,
    dplyr::slice(d[1:2] * i, -20L), dplyr::count(d[3L], id, wt = i), dplyr::desc(c(i > 1L, TRUE)),
    purrr::accumulate(c(i, 2, 3), function(a, b, k) a + b * k, k = 2),
    names(fitted(nlme::lme(y ~ x, transform(d, y = y * i), ~ 1 | id), level = 0)),
    summary(survival::survfit(survival::Surv(x * i, y > 3) ~ 1, d), times = 0:3)$time,
    colnames(lmtest::coeftest(glm(y * i ~ x, gaussian, d), df = NULL))
  )
})

test_that("a factor fills several columns as its labels, and the ends of a cross-tabulation are tables", {
  g <- factor(c("x", "y", "w"), c("y", "x", "w"))
  d <- data.frame(a = rev(g), b = c(1, 2, 2), w = 1:3)
  expect_same_as_base(lapply(1:3, function(i) `[<-`(d[1:2], 1L, , value = g[c(i, 2L)])))
  expect_same_as_base(lapply(1:3, function(i) `[<-`(d, , 1:2, value = g[i])))
  expect_same_as_base(lapply(1:3, function(i) {
    counts <- xtabs(w * i ~ b, d)
    list(head(counts, 1L), tail(counts, 2L), tail(xtabs(w * i ~ a + b, d), 1L))
  }))
})

test_that("a function keeps its attributes and its class", {
  doubling <- structure(function(x) 2 * x, factor = 2, class = "scaling")
  steps <- ecdf(1:5)
  kind <- function(x) UseMethod("kind")
  kind.scaling <- function(x) 1 # nolint: object_name_linter.
  kind.default <- function(x) 2 # nolint: object_name_linter.
  expect_same_as_base(lapply(1:2, function(i) {
    list(attr(doubling, "factor") * i, names(attributes(doubling)), class(steps), kind(doubling), kind(steps))
  }))
  expect_same_as_base(lapply(1:2, function(i) list(Map(doubling, 1:i), integrate(doubling, 0, i)$value, steps(i))))
})
