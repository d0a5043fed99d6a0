# Vectors and matrices of a class that the library does not know. R's own source takes them as far as its C code.

local_no_jit()
tagged <- function(...) lapply(list(...), structure, class = "tagged", note = "kept")

test_that("strings with a class are matched, ordered and edited", {
  strings <- list(
    tagged(c("ab", "C", "g", "ab"), c("t", NA, "g", "")), tagged(c(u = "b", v = "A"), c(w = "x")),
    tagged(character(), "a"), tagged(matrix(c("b", "a", "b", "B"), 2L), matrix("z"))
  )
  expect_each_as_base(
    strings,
    x %in% c(letters, NA), match(x, rev(x), 0L), tolower(x), toupper(x), nchar(x), substr(x, 1, 1), paste0(x, "a"),
    paste(x, collapse = "-"), unique(x), duplicated(x, fromLast = TRUE), anyDuplicated(x), order(x), xtfrm(x),
    grepl("a", x), gsub("a", "b", x), chartr("a", "b", x), strsplit(x, ""), startsWith(x, "a"), endsWith(x, "b"),
    trimws(x), sprintf("%3s", x), sort(x), factor(x)
  )
})

test_that("numbers with a class are sorted, counted and summarised", {
  numbers <- list(
    tagged(c(3, 1, 4, 1), c(2, 7, 1.5)), tagged(c(2, NA, NaN, 2, NA, 1), c(Inf, 0, 1)), tagged(c(3L, 3L, 1L), 2L),
    tagged(c(a = 2, b = 1), c(c = 5, d = 5)), tagged(numeric(), 1)
  )
  expect_each_as_base(
    numbers,
    unique(x), duplicated(x), anyDuplicated(x, fromLast = TRUE), order(x), sort(x),
    xtfrm(x), median(x), var(x), pmax(x, 2), pmin(x, 2, na.rm = TRUE), findInterval(x, 1:3), matrix(x), t(x),
    matrix(x, nrow = 1, byrow = TRUE), array(x), as.matrix(x), split(x, seq_along(x) > 1L), isS4(x),
    .case = corpus_case(any_nan = TRUE)
  )
  expect_each_as_base(numbers[3L], x %in% c(1L, NA), match(x, x))
  expect_each_as_base(numbers[-2L], rank(x), rank(x, ties.method = "min"))
  expect_each_as_base(numbers[1L], quantile(x), mad(x), fivenum(x), cor(x, x^2), tabulate(x), diag(x), scale(x))
  expect_each_as_base(list(tagged(c(TRUE, NA, TRUE), FALSE)), x %in% 1, unique(x), order(x), t(x))
})

test_that("an object's fractions are matched as this R matches them, by value or by text", {
  expect_each_as_base(
    list(list(c(0.1 + 0.2, 0.3), c(1, 1), c(2, NA), c(3, 4), c(1e5, 1e5))),
    x[1L] %in% I(x[2L]), match(ts(x[1L]), x[2L]), I(x[1L]) %in% as.integer(x[2L]),
    .case = corpus_case(replay = TRUE)
  )
})

test_that("matrices with a class have margins and moments", {
  matrices <- list(
    tagged(matrix(c(3, 1, 4, 1, 5, 9), 3L), matrix(c(2, NA, 1, 8, 2, 8, 1, 7), 4L)),
    tagged(matrix(1:3, 1L, dimnames = list("r", letters[1:3])), matrix(c(2L, 9L), 2L, dimnames = list(1:2, "a"))),
    tagged(matrix(TRUE, 0L, 2L), matrix(c(TRUE, NA), 1L))
  )
  expect_each_as_base(
    matrices,
    rowSums(x), colSums(x, na.rm = TRUE), rowMeans(x), colMeans(x), t(x), drop(x), row(x), col(x), lower.tri(x),
    .case = corpus_case(any_nan = TRUE)
  )
  expect_each_as_base(matrices[1L], cov(x), cor(x, use = "complete.obs"), var(x, na.rm = TRUE))
})

test_that("special functions and the parts of a number keep the class", {
  expect_each_as_base(
    list(tagged(c(2.5, NA, 4), c(a = 0.5)), tagged(1:3, 2L), tagged(matrix(c(1.5, 3), 1L))),
    gamma(x), lgamma(x), digamma(x), trigamma(x), factorial(x), Re(x), Im(x), Mod(x), Arg(x), Conj(x)
  )
})

test_that("their methods are called where R calls them, or the call is refused", {
  local_interpreter()
  as.character.tagged <- function(x, ...) c("odd", "even")[2L - unclass(x) %% 2L]
  xtfrm.tagged <- function(x) -unclass(x)
  mtfrm.tagged <- function(x) unclass(x) %% 2L
  for (name in ls(pattern = "[.]tagged$")) assign(name, get(name), globalenv())
  withr::defer(rm(list = ls(globalenv(), pattern = "[.]tagged$"), envir = globalenv()))
  expect_each_as_base(list(tagged(c(3L, 1L, 4L), 2:1)), order(x), sort(x), toupper(x), factor(x))
  expect_refused(gpuLapply(tagged(1:2, 3L), paste0, "!"))
  expect_refused(gpuLapply(tagged(1:2, 3L), `%in%`, 1L))
})

test_that("a method for plain values is not called in place of R's C code", {
  local_interpreter()
  methods <- list(
    t.matrix = function(x) 0, unique.numeric = function(x, ...) 0, duplicated.numeric = function(x, ...) 0
  )
  list2env(methods, globalenv())
  withr::defer(rm(list = names(methods), envir = globalenv()))
  expect_each_as_base(list(tagged(c(3, 1, 3), 2)), unique(x), duplicated(x), t(`dim<-`(x, c(1L, length(x)))))
})

test_that("an object that R orders by its own comparisons is not ordered by its values", {
  local_interpreter()
  methods <- list(
    `[.tagged` = function(x, i) structure(unclass(x)[i], class = "tagged"),
    `>.tagged` = function(e1, e2) nchar(unclass(e1)) > nchar(unclass(e2))
  )
  list2env(methods, globalenv())
  withr::defer(rm(list = names(methods), envir = globalenv()))
  expect_refused(gpuLapply(tagged(c("aaa", "b"), c("cc", "d")), order))
  expect_refused(gpuLapply(tagged(c("aaa", "b"), c("cc", "d")), rank))
})

test_that("arithmetic keeps the class of the operand that is as long as its result, whichever that is", {
  pairs <- lapply(1:4, function(n) structure(seq_len(n) + 0.5, class = "tagged"))
  other <- structure(c(2, 3), class = "other")
  length.other <- function(x) 99L
  expect_same_as_base(lapply(pairs[c(1, 2, 4)], function(x) class(x * c(2, 3))))
  expect_same_as_base(lapply(pairs[c(1, 2, 4)], function(x) list(class(x - other), length(x - other), other + x)))
  expect_same_as_base(lapply(pairs, function(x) is.object(unclass(x)[x > 1] / x)))
})

test_that("an object takes a class that differs by item", {
  expect_same_as_base(lapply(1:3, function(i) inherits(`class<-`(i, c("a", "b")[1L + i %% 2L]), "a")))
  expect_same_as_base(lapply(1:3, function(i) structure(i, class = c("a", "b")[1L + i %% 2L])))
})

test_that("a method gets its arguments in the order that they were written", {
  mean.tagged <- function(...) names(list(...))
  expect_same_as_base(lapply(tagged(1:2, 3L), function(x) mean(trim = 1, x)))
})

test_that("zoo's series are shifted, combined and filled by zoo's own code", {
  skip_if_not_installed("zoo")
  series <- lapply(1:3, function(i) zoo::zoo(replace(1:8 * i + sqrt(8:1), 3L, NA), as.Date("2020-01-01") + 0:7))
  expect_same_as_base(lapply(series, function(z) list(diff(z), z - stats::lag(z, -1), zoo::na.locf(z))))
  expect_same_as_base(lapply(series, function(z) sd(diff(log(zoo::na.approx(z))))))
})
