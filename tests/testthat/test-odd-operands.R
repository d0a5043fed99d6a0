# R's functions on operands with a class, a layout or labels that their usual ones lack.

local_usual_seed()
local_no_jit()

test_that("parts are bound and flattened with R's names", {
  expect_each_agrees(expression(
    do.call(cbind, lapply(seq_len(i + 1), function(k) if (k > 1) x * k)), unlist(list(top = list(a = i, 2, 3))),
    append(day, 1, 0), append(f, f, 0), strrep(c(first = "ab"), i)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    unlist(list(top = list(a = i, 2))), c(top = list(a = v, 2), recursive = TRUE),
    combn(3, 2, function(k) factor(k * i)), factor(x > 2, 0:1)
  ))
})

test_that("frames keep R's types, rows and columns", {
  expect_each_agrees(expression(
    rbind(data.frame(a = numeric()), data.frame(a = i)), rbind(data.frame(a = i), data.frame(a = numeric())),
    aggregate(y, list(factor(c(1, 1, 1, 3, 3, 3), 1:3)), sum), within(d, rm(a)), `[<-`(d, , "z", value = cbind(x)),
    d + `rownames<-`(d, c("p", "q", "r")), as.matrix(d[i:3, ])["3", ], drop(d[1, ]), lengths(d),
    names(attributes(d[1:2, ]))[[1L]],
    within(d, {
      z <- a + b
      w <- z * 2
      rm(z)
    })
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    data.frame(data.frame(s = c("p", "q")), n = i, stringsAsFactors = TRUE), tapply(d, c(1, 2), length), ave(d, 1:2),
    data.frame(a = setNames(x, c("p", NA, "q"))), data.frame(`rownames<-`(m, c("r", "r")))
  ))
})

test_that("attributes are kept or dropped as in R", {
  expect_each_agrees(expression(
    `dim<-`(day + 0:3, c(2, 2))[1, , drop = FALSE], is.finite(structure(x, unit = "m")), is.infinite(v),
    drop(structure(m[1, , drop = FALSE], unit = "m")), drop(table(g, rep(i, 6))), `storage.mode<-`(day, "integer"),
    drop(matrix(i, dimnames = list("a", NULL))), `mode<-`(1:2 * i, "numeric"), !ts(x), !ts(x > 2), sort.int(f),
    nzchar(structure(c("a", "")[c(1, i)], unit = "m")), quantile(table(y > 2)), quantile(table(y > 2), 0.5),
    isSymmetric(matrix(i, 2, 2, dimnames = list(a = 1:2, b = 1:2))), attr(dist(m, "minkowski", p = 3), "p"),
    solve(qr(`dimnames<-`(m, list(c("a", "b"), c("c", "d"))))), rownames(poly(c(v, c = 7), 2)),
    lm.wfit(cbind(1, 1:3), x^2, c(a = 1, b = 2, c = 3))$fitted.values, fitted(lm(y ~ g))["3"],
    attr(summary(aov(c(NA, y[-1]) ~ g)), "na.action")
  ))
  expect_each_agrees(or_refuse = TRUE, expression(all.equal(m, c(m)), tail(summary(y), 2)))
})

test_that("names and further attributes are not lost on the way", {
  expect_each_agrees(expression(
    model.frame(setNames(y, letters[1:6]) ~ g)[[1L]], model.frame(c(NA, y[-1]) ~ setNames(1:6, letters[1:6]))[[2L]],
    model.weights(model.frame(c(NA, y[-1]) ~ g, weights = setNames(y, letters[1:6]))), dmultinom(1:2, c(n = 3), v)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    ts(structure(x, unit = "m")) + ts(x), binom.test(structure(i, unit = "m"), 9)$p.value, append(y, 0, as.hexmode(i))
  ))
})

test_that("the names of extents are never lost", {
  labelled <- array(1:6, c(rows = 2, columns = 3))
  expect_same_as_base(apply(labelled, 1, function(row) 2 * row))
  expect_same_as_base(or_refuse = TRUE, lapply(1:2, function(k) k * labelled))
  expect_same_as_base(or_refuse = TRUE, lapply(1:2, function(k) array(k, c(rows = 2, columns = 3))))
})

test_that("values meet levels by their text, and groups give R's cells", {
  expect_each_agrees(expression(
    factor(c(0.1 + 0.2, 1) * (i > 0), c(0.3, 1)), factor(100000L * (i > 0), c(1, 1e5)),
    structure(c(1, 2) * (i > 0), levels = c("a", "b"), class = "factor"), tapply(y, list(g, g), list),
    tapply(line, c(1, 2, 1), function(part) length(dim(part))), tapply(y, g, list),
    tapply(y > 3, factor(g, 1:3), any, default = NA_real_), tapply(y, factor(g, 1:3), length, default = 0)
  ))
})

test_that("statistics take their operands as R's do", {
  expect_each_agrees(expression(
    sort.list(c(x, NA), NULL, FALSE), weighted.mean(c(x, NA) / 7, na.rm = TRUE), mahalanobis(line, 0, diag(1)),
    fisher.test(matrix(1:6 * i, 2), alternative = "any")$p.value, kruskal.test(factor(y) ~ g)$p.value,
    wilcox.test(ts(y), ts(y^2 / 7, 2), paired = TRUE)$p.value
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    coef(glm(c("a", "b", "a", "b", "b", "a") ~ y, binomial)), kruskal.test(list(x, f))$p.value
  ))
})

test_that("a further argument does what it does in R", {
  expect_each_agrees(expression(
    which(v > 1, useNames = FALSE), which(m > 2, TRUE, FALSE), diag(i + 1, names = FALSE), pchisq(x[0L], 2, ncp = 1)
  ))
})

test_that("operands of two kinds meet as in R", {
  expect_each_agrees(expression(
    cbind(v, `rownames<-`(m, c("p", "q"))), rbind(1, v, `colnames<-`(m, c("p", "q"))), `[[<-`(NULL, 2, if (i > 1) i)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    f == ts(x), day + ts(x), f + ordered(f), d + I(x), matrix(i) < d, `[<-`(ts(x), 1, value = l),
    sapply(1:2, function(k) if (k > 1) complex(real = v, imaginary = 1) else v)
  ))
})

test_that("an operand that R rejects fails", {
  expect_each_agrees(raises = TRUE, expression(
    upper.tri(m, NA), findInterval(x, 1:3, NA), rowsum(y, g, na.rm = NA), paste(i, collapse = 2), IQR(x, type = 3.5)
  ))
  expect_each_agrees(raises = TRUE, expression(
    isSymmetric(d), `storage.mode<-`(f, "double"), order(x, x, decreasing = c(TRUE, FALSE), method = "shell"),
    nzchar(f), chisq.test(array(1:8 * i + 9, c(2, 2, 2)))$p.value, na.omit(array(c(x, NA))),
    optimize(function(p) (p - i)^2, c(0, 5), tol = 0), uniroot(function(p) p - i, c(0, 5), tol = 0)
  ))
})

test_that("a factor is no integer, and code is no vector", {
  expect_each_agrees(expression(
    c(is.integer(f), is.atomic(f), is.integer(unclass(f))), mode(f), sapply(data.frame(f, n = 1:3 * i), is.integer),
    vapply(1:2, function(k) f[k], 0), mode(if (i > 1) quote(x) else 2), is.na(cells), pmin.int(m),
    eval(substitute(q, list(q = if (i > 1) expression(1) else expression(1, 2))))
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    names(list2env(l)), as.vector(list2env(l)), do.call(c, rep(list(if (i > 0) quote(x) else quote(-x)), i)),
    droplevels(f, "u"), factor(x, day + 0:1), diff(array(y, 1:3)), sapply(.POSIXct(c(0, 1), "UTC"), round)[[i]]
  ))
  expect_each_agrees(raises = TRUE, expression(order(if (i > 1) x), split(if (i > 1) x, 1), cor(array(y, 1:3))))
})

test_that("unlist() keeps names that a loop may or may not have given", {
  items <- list(stats::setNames(1:17 / 2, letters[1:17]), c(a = 2), stats::setNames(1:33 / 2, rep_len(letters, 33L)))
  turns <- c(1, 2, 3)
  expect_same_as_base(lapply(items, function(x) sapply(1:3, function(k) Reduce(function(a, turn) a - x[1L], turns, k))))
})

test_that("append() reads `after` first, an empty object repeats to itself, and times have their range", {
  expect_same_as_base(random = TRUE, lapply(1:4, function(i) append(3, sample(5L, 1L), sample(0:1, 1L))))
  expect_same_as_base(replay = TRUE, lapply(list(numeric(), 1), function(x) rep(structure(x, class = "thing"), 2L)))
  expect_each_agrees(expression(range(.POSIXct(x, "UTC")), range(.POSIXct(c(x, NA)), .POSIXct(i), na.rm = TRUE)))
  expect_each_agrees(or_refuse = TRUE, expression(range(.POSIXct(x, "UTC"), i)))
})

test_that("very many parts that each have several forms are refused, and soon", {
  rows <- matrix(rep_len(-3:9, 630L), 9L)
  tails <- function(x) mapply(tail, if (length(x) > 2L) list(a = TRUE, b = x) else x > 0, x)
  expect_same_as_base(or_refuse = TRUE, apply(rows, 1L, tails))
})

test_that("a call that R rejects for an argument's kind gives no value", {
  expect_each_agrees(raises = TRUE, expression(
    factorial(day), `levels<-`(x, c(i, i)), approx(x, x, ties = 2), message("a", domain = 2), norm(m, "fro"),
    pmin.int(l), Mod(d), dchisq(i, NULL), `is.na<-`(day), intToUtf8(f), chol2inv(line), bw.SJ(day + 1:9),
    lengths(if (i > 1) quote(x + 1) else quote(-x), i > 0)
  ))
  expect_each_agrees(or_refuse = TRUE, expression(
    range(d, list(i, NULL)), ordered(1:3) < rbind(i), abs(complex(real = i, imaginary = 1), i), max(day, list(1)),
    c(day, f), as.Date(table(y), "1970-01-01"), arrayInd(day, c(2, 2)), time(bquote(.(i) + 1))
  ))
})

test_that("odd lengths, places and attributes are R's", {
  expect_each_agrees(expression(
    `length<-`(structure(x, class = "thing"), 3L), `[<-`(i, c(-Inf, 1, 2), 3), determinant(m, 2),
    gettextf(if (i > 1) "a", i), lengths(setNames(m, letters[1:4])), sort(setNames(m, letters[1:4]), TRUE)
  ))
  expect_same_as_base(replay = TRUE, lapply(2:4, function(n) diff(ts(seq_len(n)^2))))
  expect_same_as_base(replay = TRUE, lapply(c(-0.2, 1), function(n) tryCatch(rep(1:2, c(n, 2)), error = function(e) 7)))
  items <- list(c(a = 1L), stats::setNames(integer(), character()))
  expect_same_as_base(replay = TRUE, lapply(items, function(x) tryCatch(mapply(`-`, x[1L], 2), error = function(e) 7)))
  expect_each_agrees(or_refuse = TRUE, expression(
    setNames(m, "a") - 1, d - structure(x, unit = "m"), c(y ~ g), unclass(y ~ g),
    as.character(if (i > 1) expression(x) else expression(1, x), i)
  ))
})

test_that("sort() drops the `dim` of an array that R knows to be sorted", {
  expect_each_agrees(expression(sort(array(c(2L, i))), sort(tapply(y, g, length)), sort(tapply(y, g, mean)) * 2))
  expect_same_as_base(replay = TRUE, lapply(1:2, function(k) sort(sort(array(c(2, 1), 2L), k > 1L))))
})

test_that("arrays meet series, tables and NULL as in R", {
  expect_each_agrees(expression(`[<-`(Reduce(`/`, x[0L]), -1, list())))
  expect_each_agrees(raises = TRUE, expression(ts(x) / outer(i, 1:3), poly(c(x, Inf), 2)))
  expect_each_agrees(or_refuse = TRUE, expression(pmin(table(c(1, 2, 2, 3)), outer(array(i), 1:3))))
})

test_that("an empty result has R's type, and a frame with no columns R's rows", {
  expect_each_agrees(expression(
    rowSums(m[0L, ]), colMeans(m[, 0L]), pmax((if (i > 1L) m > 2L else m / 2)[0L, ], TRUE), pmin(x[x > 9], 1L)
  ))
  frames <- list(data.frame(a = 1), data.frame(a = 1)[0L])
  expect_same_as_base(replay = TRUE, lapply(1:2, function(k) (if (k > 1L) frames[[2L]] else frames[[1L]]) + k))
  expect_each_agrees(raises = TRUE, expression(`[<-`(d[0L], NA, , i)))
})
