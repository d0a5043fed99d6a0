# R's builtins, called in ways that are wrong or unusual.

local_usual_seed()
local_no_jit()

test_that("an index that is left out fails", {
  expect_each_agrees(raises = TRUE, expression(
    `[[`(x), `[[`(l), `[[`(gl(3, 1)[-i]), x[[]], x[[exact = TRUE]], x[[1, 1]], m[[, 1]], `[[<-`(x, value = 1),
    `[[<-`(l, value = 1), `[[<-`(x, 1), `[<-`(x), `[<-`(l), `$<-`(l, "a")
  ))
})

test_that("an argument that is missing or too many fails", {
  expect_each_agrees(raises = TRUE, expression(
    x - absent, `-`(x, ), sum(x, na.rm = absent), numeric(absent), crossprod(m, absent), which(x > 2, absent),
    is.null(), names(), assign("z"), `attr<-`(x, "a"), `attributes<-`(x, list(1)), tryCatch(), return(i, 2), `(`(1, 2),
    `&&`(FALSE), missing(i[1]), missing(i, absent)
  ))
  expect_each_agrees(expression(
    m[absent, 1], log(x, absent), round(x, absent), vector(), invisible(), tryCatch(x - absent, error = function(e) 0)
  ))
})

test_that("an index that was not given fails where it comes through `...`, or goes to a method", {
  expect_each_agrees(raises = TRUE, expression(
    (function(x, ...) x[...])(x, absent), (function(x, ...) `[<-`(x, ..., value = 1))(x, absent), f[absent],
    day[absent], `[<-`(day, absent, value = NA)
  ))
  expect_each_agrees(expression(d[absent, 1], (function(x, ...) x[...])(m, , 1), (function(x, k) x[k, 1])(m, absent)))
})

test_that("NULL stays NULL where a field of it is removed", {
  expect_each_agrees(expression(
    `$<-`(NULL, a, NULL), `$<-`(NULL, a, if (i == 2) 1), `[[<-`(NULL, letters[i], if (i == 2) 1), `[[<-`(NULL, i, NULL)
  ))
})

test_that("operators and indices go by position", {
  expect_each_agrees(expression(
    sapply(x, `-`, e1 = 1), `<`(e2 = 2, e1 = x), `:`(to = i, from = 5), `%*%`(y = m, x = t(m)), x[x = 2],
    `[<-`(x, x = 2, value = 1), x[[2, drop = TRUE]]
  ))
})

test_that("a field's name is taken as it is written", {
  expect_each_agrees(expression(`$<-`(l, name, 5), base::`$`(l, name), do.call(`$`, list(l, name))))
  expect_each_agrees(or_refuse = TRUE, expression(
    sapply(list(l, l), `$`, "a"), `$`(l, (name)), eval(call("$", quote(l), c("a", "name", "a")[i]))
  ))
})

test_that("syntax is not misread where its arguments are out of order", {
  expect_each_agrees(or_refuse = TRUE, expression(with(expr = a, l), substitute(env = list(a = i), a)))
})

test_that("numbers serve as options", {
  expect_each_agrees(expression(
    c(l, recursive = 0), c(v, use.names = 0), unlist(l, use.names = 0L), attr(v, "na", exact = 1),
    exists("pi", inherits = 1)
  ))
})

test_that("a function is only in its own package", {
  expect_each_agrees(raises = TRUE, expression(stats::mean(x), base::sd(x), stats:::sum(x), stats::names(x) <- NULL))
  expect_each_agrees(expression(base::mean(x) + stats::sd(x) * base::pi))
})

test_that("do.call() calls from its environment", {
  expect_each_agrees(expression(do.call(function() parent.frame()$i, list(), envir = environment())))
})

test_that("a handler runs under those that follow it", {
  expect_each_agrees(expression(
    tryCatch(stop("no"), error = function(e) sqrt(2 - i), warning = function(w) -1),
    tryCatch(tryCatch(sqrt(2 - i), warning = function(w) stop("no"), error = function(e) -1), error = function(e) -2),
    tryCatch(tryCatch(sqrt(2 - i), error = function(e) -1, warning = function(w) stop("no")), error = function(e) -2),
    suppressWarnings(tryCatch(stop("no"), condition = function(e) sqrt(2 - i)))
  ))
})

test_that("a misuse that is both warned of and rejected comes to R's handler", {
  misuses <- expression(
    mapply(matrix, x, 0:1), Map(function(a, b) stop("no"), x, 1:2), mapply(function(a, b) a, x, 1:2),
    mapply(function(a, b) message("hello"), x, 1:2), Vectorize(function(a, b) stop("no"))(x, 1:2),
    cbind(x, m, matrix(y, 3)), rbind(x, m, matrix(y, 2)), matrix(x, 2, 2, dimnames = list(1:3, NULL)),
    matrix(x, -1), sweep(m, 1, x), sweep(m, 1, x, function(a, b) stop("no")), sweep(m, 3, x), split(x, list(1:2, 1:2)),
    pmin(x, 1:2, numeric()), `[<-`(l, c(-1, 1), x), `[<-`(l, 1:2, x), `[<-`(x, c(NA, 1, 2), 1:2), m + 1:3, m + 1:5,
    `[<-`(m, 1:2, 1, x), ifelse(x > 1:2, stop("no"), 1), mapply(matrix, x, c(i - 1, 1)), cbind(x, m, matrix(y, i))
  )
  handled <- function(code) {
    bquote(tryCatch(.(code), error = function(e) 7, warning = function(w) 8, message = function(m) 9))
  }
  # R evaluates a call that is wrong in every item.
  for (call in lapply(lapply(misuses, handled), call_on_items)) {
    expect_identical(eval(corpus$twin_of(call)), eval(call), label = deparse1(call))
  }
  in_some_items <- expression(
    Map(function(a, b) if (a > 4) stop("no"), x, seq_len(i)),
    mapply(function(a, b) if (a > 4) message("hello"), x, seq_len(i))
  )
  expect_each_agrees(lapply(in_some_items, handled))
})

test_that("a failed try() has its attributes", {
  expect_each_agrees(expression(is.null(attr(failed, "condition")), attr(failed, "class"), names(attributes(failed))))
})

test_that("a list with dimensions and a condition come to their methods", {
  generic <- function(x) UseMethod("generic")
  generic.matrix <- generic.error <- function(x) 1 # nolint: object_name_linter.
  generic.default <- function(x) 2 # nolint: object_name_linter.
  expect_same_as_base(lapply(1:3, function(i) generic(matrix(list(i, 2), 1))))
  expect_same_as_base(replay = TRUE, sapply(1:3, function(i) {
    tryCatch(if (i > 2) stop("no") else 0, error = function(e) generic(e))
  }))
})

test_that("an array of one dimension need not be dropped", {
  expect_each_agrees(expression(line[1, drop = FALSE], line["q", drop = FALSE], line[i]))
})

test_that("a list keeps the right attributes as it grows or shrinks", {
  expect_each_agrees(expression(
    `[[<-`(structure(l, class = "mine"), i, NULL), `[<-`(structure(l, unit = i), 1, NULL),
    `[[<-`(structure(l, unit = 1), c("z", "a", "q")[i], 1), `$<-`(cells, "z", 1),
    `[[<-`(array(list(i, 2, 3), 3, list(c("a", "b", "c"))), 1, NULL),
    `$<-`(array(list(i, 2), 2, list(c("a", "b"))), "a", 5)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(`[<-`(`names<-`(x, x), 5, 1), `class<-`(m, "array")))
})

test_that("arguments in a twin's `...` keep their code", {
  mpg <- 1
  w <- 5
  frames <- list(mtcars[1:6, 1:3], mtcars[7:12, 1:3])
  expect_same_as_base(lapply(frames, subset, mpg > 21, select = -cyl))
  expect_same_as_base(lapply(frames, transform, z = mpg * 2))
  expect_same_as_base(sapply(frames, with, mean(mpg)))
  expect_same_as_base(lapply(1:2, cbind, w))
  expect_same_as_base(lapply(1:2, function(i, ...) list(data.frame(i, ...), table(i, ...), cbind(...)), w))
  passing_on <- function(...) function(d) with(d, ...)
  expect_same_as_base(sapply(frames, passing_on(sum(disp))))
  leaving_out <- function(absent) gpuSapply(1:2, function(i, given) i * missing(given), absent)
  expect_identical(c(leaving_out(), leaving_out(1)), c(1:2, 0L, 0L))
  expect_same_as_base(lapply(1:2, `{`, 3), raises = TRUE)
  cube <- array(sin(1:24), 2:4)
  expect_refused(gpuApply(cube, 1, t.test), "text of an argument")
  expect_refused(gpuLapply(frames, subset, cyl > i), "through `...`")
})

test_that("series that all items share are labelled by their code, or refused", {
  one <- ts(c(1, 4, 9, 16))
  both <- ts(cbind(a = 1:4, b = 5:8))
  for (f in list(function(i) cbind(one, stats::lag(one)) * i, function(i) (both + one) * i)) {
    got <- tryCatch(gpuLapply(1:2, f), gpuapply_unsupported = function(refusal) lapply(1:2, f))
    expect_identical(got, lapply(1:2, f))
  }
})
