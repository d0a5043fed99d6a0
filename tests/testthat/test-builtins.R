local_quick_builds()

special_doubles <- list(c(0, -0.5, 2.5, 1e10), c(NA, NaN, Inf, -Inf))
every_type <- list(c(awkward_doubles, special_doubles), awkward_integers, awkward_logicals, named_doubles)

test_that("operators keep R's types, names and missing values", {
  expect_each_as_base(every_type,
    x + 1L, -x, +x, x * TRUE, 2 / x, x^2L, 2^x, x %% 2L, x %/% -2L, x - c(1, 2), x == rev(x), x <= 2L,
    !x, x & c(TRUE, NA), x | NA, xor(x, FALSE), x + NULL, x > numeric(), isTRUE(x[1] > 0) && x[1] < 3, x %% 0L,
    .case = corpus_case(any_nan = TRUE)
  )
})

test_that("the Math group agrees with R", {
  expect_each_as_base(every_type,
    abs(x), sign(x), sqrt(x), floor(x), ceiling(x), trunc(x), round(x), round(x, 1), signif(x, 2), exp(x), expm1(x),
    log(x), log(x, 3), log1p(x), log2(x), log10(x), cos(x), sin(x), tan(x), acos(x), asin(x), atan(x), cosh(x), sinh(x),
    tanh(x), acosh(x), asinh(x), atanh(x), atan2(x, 2), pnorm(x), cumsum(x), cumprod(x), cummax(x), cummin(x),
    .case = corpus_case(any_nan = TRUE)
  )
})

test_that("the Summary group and the searches agree with R", {
  expect_each_as_base(every_type,
    sum(x), sum(x, 1L, na.rm = TRUE), prod(x, na.rm = TRUE), min(x), max(x, na.rm = TRUE), max(x, -1L), any(x > 2),
    all(x > 0, na.rm = TRUE), all(x > -2), which(x > 1), which.min(x), which.max(x),
    .case = corpus_case(any_nan = TRUE)
  )
})

test_that("conversions and tests of type agree with R", {
  expect_each_as_base(every_type,
    as.integer(x), as.numeric(x), as.logical(x), as.vector(x, "numeric"), as.list(x), is.na(x), is.nan(x), typeof(x),
    class(x), mode(x), is.integer(x), is.double(x), is.logical(x), is.null(x), is.list(x), is.character(x),
    `storage.mode<-`(x, "double"), `is.na<-`(x, 1), isTRUE(all.equal(x + 0, x + 1e-10)), inherits(x, "numeric")
  )
})

test_that("bits are worked on as in R", {
  expect_each_as_base(list(awkward_integers, list(c(-1L, .Machine$integer.max), c(0L, -7L))),
    bitwAnd(x, 6L), bitwOr(x, 6L), bitwXor(x, rev(x)), bitwNot(x), bitwShiftL(x, 3L), bitwShiftR(x, 1L)
  )
})

test_that("every kind of index reads as in R", {
  expect_each_as_base(every_type[-3],
    x[2], x[c(0, 2, NA, 9)], x[-1], x[-c(1, 9)], x[c(TRUE, NA)], x[2.9], x[NULL], x[NA], x[], x["a"], x[x > 1],
    x[-seq_along(x)], x[length(x)], x[0], x[which(x > 1)], x[rev(seq_along(x))], c(x, 1L)[[1]], c(k = x), c(x, k = 2L)
  )
})

test_that("every kind of index assigns as in R", {
  expect_each_as_base(every_type[-3],
    `[<-`(x, 9, 1L), `[<-`(x, -1, 0.5), `[<-`(x, 0, 1L), `[<-`(x, is.na(x), 0L), `[<-`(x, "new", TRUE),
    `[[<-`(x, 2, 7L), `[<-`(x, c(1, 1), 1:2), `names<-`(x, NULL), `dim<-`(x, c(1, length(x))), `[<-`(x, , 3L)
  )
})

test_that("matrices are indexed, assigned and multiplied as in R", {
  expect_each_as_base(awkward_matrices,
    x[2, ], x[, 2, drop = FALSE], x[-1, -1], x[2, 3], x[[2, 3]], x[0, ], x[c(TRUE, FALSE), ], x[cbind(1:3, 3:1)],
    x[x > 4], x[c(1, NA), ], which(x > 4, arr.ind = TRUE), x[5], `[<-`(x, 2, , 0L), `[<-`(x, x > 4, NA),
    `[<-`(x, cbind(1:2, 2:3), c(0.5, 1)), x %*% 1:3, 1:4 %*% x, crossprod(x), tcrossprod(x, x), x * 1:4, isSymmetric(x),
    marginSums(x, 2), is.na(x)
  )
})

test_that("lists are built, read and changed as in R", {
  settings <- list(a = 1:3, b = list(c = 4, d = "z"))
  fill <- function(values) {
    found <- list()
    for (k in seq_along(values)) found[[k]] <- values[k] * 2
    found
  }
  expect_each_as_base(list(list(c(3, 1), c(NA, 2))),
    unlist(list(a = x, b = list(c = 1, d = x[1]))), `$<-`(settings, "a", x), `[[<-`(settings, "b", NULL), fill(x),
    modifyList(settings, list(b = list(c = x))), c(settings, x), do.call(pmax, list(x, 2)), with(settings, a * x[1]),
    unlist(lapply(x, function(e) c(lo = e, hi = 1))), local(x + 1), (function(...) ...elt(2))(1, x), combn(c(x, 5), 2)
  )
})
