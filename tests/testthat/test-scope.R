local_usual_seed()
local_quick_builds()

test_that("a default is missing in its own function, and not in one that it is passed to", {
  inner <- function(k) missing(k)
  outer_one <- function(k = 2) c(missing(k), inner(k))
  bare <- function(k) inner(k)
  expect_same_as_base(sapply(1:2, function(i) c(outer_one(), outer_one(i), bare(), bare(i))))
  draw <- function(x, size = 2) sample(x, size)
  expect_same_as_base(replicate(3, draw(1:9)), random = TRUE)
})

test_that("the user's methods for R's generics are called, for types as for classes", {
  x <- matrix(c(1, 5, 2, 8, 3, 4), 2)
  f <- function(v) c(mean(v), mean(v > 2), rev(v)[1])
  expect_same_as_base(apply(x, 1, f))
  mean.numeric <- function(x, ...) -sum(x)
  rev.default <- function(x) x * 10
  expect_same_as_base(apply(x, 1, f))
  `+.money` <- function(e1, e2) unclass(e1) + unclass(e2) + 0.5
  length.money <- function(x) 99L
  expect_same_as_base(sapply(1:3, function(i) {
    price <- structure(i, class = "money")
    c(price + 1, length(price))
  }))
  expect_refused(gpuApply(x, 1, function(v) sapply(list(v, -v), mean)), "which method of `mean`")
})

test_that("a method that is registered after a plan was made is not passed over", {
  f <- function(i) unclass(sqrt(structure(i, class = "gpuapply_late")))
  expect_same_as_base(sapply(c(4, 9), f))
  registerS3method("sqrt", "gpuapply_late", function(x) -1)
  expect_same_as_base(sapply(c(4, 9), f))
})

test_that("the user's own generics dispatch", {
  area <- function(shape, ...) UseMethod("area")
  area.square <- function(shape, scale = 1, ...) scale * shape$side^2
  area.integer <- function(shape, ...) -shape
  area.default <- function(shape, ...) NA
  expect_same_as_base(sapply(1:3, function(i) {
    c(area(structure(list(side = i), class = "square"), scale = 2), area(i), area(i / 2))
  }))
})

test_that("an S4 generic with no method for plain values is the function that it masks", {
  f <- function(i) kronecker(diag(2), i)
  environment(f) <- list2env(list(kronecker = methods::kronecker), parent = globalenv())
  expect_same_as_base(lapply(1:2, f))
})

test_that("an item's own environment is shared by reference, and cannot be returned", {
  expect_same_as_base(sapply(1:3, function(n) {
    state <- new.env()
    state$total <- 0
    add <- function(to, k) to$total <- to$total + k
    for (k in seq_len(20 * n)) add(state, k)
    c(state[["total"]], is.null(state$other))
  }))
  expect_refused(gpuLapply(1:2, function(i) new.env()))
  expect_same_as_base(lapply(1:2, function(i) is.list(new.env())))
})

test_that("complex numbers work within FUN, and cannot be returned", {
  expect_each_as_base(list(list(c(3, -1, 4, 1, 5, 9), c(0.5, 2, 7, -8, 2), 1:8 / 4)),
    Mod(fft(x)), Im(fft(fft(x), inverse = TRUE) * 2i), Re((x + 1i)^3 / (2 - x * 1i)), Arg(Conj(x + 2i))[1],
    Re(exp(complex(modulus = abs(x), argument = 1))), Im(sum(x * 1i)), length(complex(real = x)), Re(x)
  )
  expect_same_as_base(sapply(c(-1 + 0.1i, 0.5 + 0.5i), function(point) {
    z <- 0
    for (k in 1:50) if (Mod(z <- z^2 + point) > 2) break
    k
  }))
  expect_error(gpuLapply(1:2, function(i) i * 1i), class = "gpuapply_unsupported")
})

test_that("set-up leaves random ties to each item, and binds as it is told", {
  tied <- c(1, 1, 1, 1, 2)
  expect_same_as_base(replicate(4, rank(tied, ties.method = "random")), random = TRUE)
  d <- data.frame(a = 1:5)
  expect_same_as_base(lapply(1:2, function(i) list(cbind(tied, tied, deparse.level = 0), cbind(d, tied), i)))
})

test_that("a refusal lists the unsupported calls of functions that were not reached", {
  later <- function(v) nlm(sum, v)
  f <- function(v) c(mad(v), Sys.time(), later(v), readline())
  refusal <- tryCatch(gpuSapply(1:2, f), gpuapply_unsupported = conditionMessage)
  for (call in c("Sys.time()", "nlm(sum, v)", "readline()")) expect_match(refusal, call, fixed = TRUE)
})

test_that("functions that R has made are called, or refused", {
  local_interpreter()
  made <- list(ecdf(c(3, 1, 2, 2)), approxfun(1:3, c(2, 7, 1), rule = 2), stepfun(1:2, 1:3, right = TRUE))
  expect_same_as_base(sapply(c(0, 1.5, 2, NA), function(v) sapply(made, function(f) f(v))))
  curve <- splinefun(1:4, c(2, 7, 1, 8))
  expect_refused(gpuSapply(c(1, 2), function(v) tryCatch(curve(v), error = function(e) NA)), "`curve\\(v\\)`")
})

test_that("a function finds itself, its dots' names and variables by name", {
  local_interpreter()
  d <- list(a = 2)
  expect_same_as_base(sapply(1:5, function(k) if (k <= 1) 1 else k * Recall(k - 1)))
  expect_each_as_base(list(2:3), (function(...) ...names())(p = x, 2), get("a", d) * get("x"))
})

test_that("a handler may ask which kind of condition it has, and catches errors of type and shape", {
  local_interpreter()
  failed <- function(code) inherits(tryCatch(code, condition = identity), "error")
  expect_each_as_base(list(c(-1, 2)),
    failed(sqrt(x)), failed(stopifnot(x > 0)), failed(x + "a"), failed(diag(2) %*% rep(1, abs(x) + 1)),
    methods::is(try(stopifnot(x > 0), silent = TRUE), "try-error")
  )
})

test_that("a refusal within another package's function quotes the user's call of it", {
  expect_refused(gpuSapply(c("a.R", "b"), function(path) tools::md5sum(path)), "`tools::md5sum\\(path\\)`")
})
