# Functions of R's and of packages that no stand-in speaks for, and dispatch to them.

test_that("a closure compiles from its source, in whatever namespace it was made", {
  local_interpreter()
  made <- eval(quote(function(x) sum(x^2)), new.env(parent = asNamespace("stats")))
  expect_same_as_base(sapply(list(1:3, 4:5), made))
  expect_each_as_base(
    list(list(c(2, 7, 1, 8), c(3, 1, 4, 1))),
    mean.default(x), rev.default(x), cov.wt(cbind(x, 1:4))$cov, binomial()$linkinv(x), poisson()$variance(x),
    power.t.test(n = 20, delta = x[1] / 4)$power
  )
})

test_that("a function that ends in compiled code is refused at the user's call", {
  local_interpreter()
  skip_if_not_installed("MASS")
  error <- expect_refused(gpuSapply(1:2, function(k) MASS::bcv(1:9 * k)), "compiled code")
  expect_match(conditionMessage(error), "`MASS::bcv(1:9 * k)`", fixed = TRUE)
  expect_refused(gpuSapply(1:2, function(k) line(1:9, 1:9 * k)$coefficients), "`line\\(\\)` does not run")
})

test_that("a call that is the same for all items is evaluated once, unless it has effects", {
  local_interpreter()
  x <- c(2, 7, 1, 8, 2, 8, 1, 8)
  expect_same_as_base(sapply(1:3, function(k) k * line(seq_along(x), x)$coefficients))
  expect_same_as_base(sapply(1:3, function(k) {
    span <- 0.9
    k * predict(loess(dist ~ speed, cars, span = span), 10)
  }))
  x[1] <- 40
  expect_same_as_base(sapply(1:3, function(k) k * line(seq_along(x), x)$coefficients))
  expect_refused(gpuSapply(1:2, function(k) k + as.numeric(Sys.time())), "Sys.time")
  expect_refused(gpuSapply(1:2, function(k) k + line(1:3, rsignrank(3, 9))$coefficients), "rsignrank")
  calls <- 0
  counted <- function() calls <<- calls + 1
  expect_refused(gpuSapply(1:2, function(k) k + line(1:3, 1:3 * counted())$coefficients), ".")
  listed <- list(counted)
  expect_refused(gpuSapply(1:2, function(k) k + line(1:3, 1:3 * listed[[1]]())$coefficients), ".")
  later <- list(function() 1, counted)
  expect_refused(gpuSapply(1:3, function(k) if (k == 2) later[[2]]() else calls), "outside FUN")
  expect_refused(gpuSapply(1:2, function(k) k + line(1:3, 1:3 * do.call("counted", list()))$coefficients), ".")
  expect_identical(calls, 0)
  tally <- list2env(list(n = 0))
  noted <- function() tally$n <- tally$n + 1
  expect_refused(gpuSapply(1:2, function(k) k + line(1:3, 1:3 * noted())$coefficients), ".")
  expect_identical(tally$n, 0)
})

test_that("methods call the next one, down to R's own", {
  local_interpreter()
  size <- function(x, ...) UseMethod("size")
  size.default <- function(x, by = 1, ...) sum(unclass(x)) * by
  size.outer <- function(x, ...) c(outer = NextMethod(by = 2))
  size.inner <- function(x, by, ...) {
    x <- unclass(x) + 1
    NextMethod()
  }
  `[.kept` <- function(x, i) structure(NextMethod(), class = "kept", note = "picked")
  Ops.kept <- function(e1, e2) structure(NextMethod(.Generic), sides = nzchar(.Method))
  Math.kept <- function(x, ...) -NextMethod()
  Summary.kept <- function(..., na.rm) NextMethod() + 100
  length.kept <- function(x) NextMethod() - 1L
  rep.kept <- function(x, ...) c(NextMethod(), 0)
  mean.kept <- function(x, ...) NextMethod() * 2
  kept <- function(x) structure(x, class = "kept")
  expect_each_as_base(
    list(list(c(2, 7, 1), c(3, 1, 4))),
    size(structure(x, class = c("outer", "inner"))), size(by = 3, x = structure(x, class = "inner")), kept(x)[-1],
    kept(x) + 1, 2 > kept(x), sqrt(kept(x)), max(kept(x)), length(kept(x)), unclass(rep(kept(x), 2)), mean(kept(x)),
    rev(kept(x))
  )
})

test_that("S4 generics, slots and new instances are followed", {
  local_interpreter()
  home <- environment()
  suppressWarnings({
    setClass("Shape", representation(size = "numeric"), where = home, validity = function(object) {
      if (object@size < 0) "negative" else TRUE
    })
    Square <- setClass("Square", contains = "Shape", where = home)
  })
  capture.output(setGeneric("area", function(shape, by, ...) standardGeneric("area"), where = home))
  setMethod("area", c("Shape", "missing"), function(shape, by, ...) shape@size, where = home)
  setMethod("area", c("Square", "missing"), function(shape, by, ...) callNextMethod()^2, where = home)
  setMethod("area", c("Shape", "numeric"), function(shape, by, plus = 0) area(shape) * by + plus, where = home)
  setMethod("Arith", c("Shape", "numeric"), function(e1, e2) callGeneric(e1@size, e2), where = home)
  withr::defer(removeMethod("Arith", c("Shape", "numeric"), where = home))
  shapes <- list(Square(size = 2), new("Shape", size = 3), Square(size = 4))
  expect_each_as_base(list(shapes), area(x), area(x, 2, plus = 1), x@size, is(x, "Square"), x * 2, slot(x, "size"), {
    x@size <- x@size + 1
    area(x)
  }, {
    x@size[2] <- 5
    x@size
  })
  expect_same_as_base(sapply(1:3, function(k) area(shapes[[1]], k) + area(new("Square", size = k / 2))))
  expect_same_as_base(sapply(c(1, -1), function(k) area(Square(size = k))), raises = TRUE)
})

test_that("lsfit() compiles around R's least squares", {
  expect_each_as_base(
    list(list(c(a = 2, b = 7, c = 1, d = 8), c(e = 3, f = 1, g = 4, h = 1, i = 5)), list(c(3L, 1L, 3L), c(1L, 9L, 2L))),
    lsfit(seq_along(x), x), lsfit(cbind(u = 1, v = seq_along(x)^2), x, 1 / seq_along(x), intercept = FALSE),
    lsfit(seq_along(x), cbind(x, x^2))$coefficients, complete.cases(x, NULL)
  )
})

test_that("the verdict of all.equal() can be held against TRUE", {
  expect_each_as_base(
    list(list(1, 1 + 1e-10, 2, NA_real_, NaN, numeric(), c(1, 1)), list(1L, 2L)),
    identical(all.equal(x, 1), TRUE), identical(TRUE, all.equal(1, x)), identical(x, "1")
  )
})

test_that("a dist object records its call", {
  expect_each_as_base(
    list(list(matrix(c(3, 1, 4, 1, 5, 9), 3L), matrix(c(2, 2, 7, 7), 2L, dimnames = list(c("a", "b"), NULL)))),
    dist(x), stats::dist(x, "man", upper = TRUE), as.dist(x %*% t(x), TRUE), 2 * dist(x)
  )
})

test_that("R's small functions need no stand-in", {
  expect_each_as_base(
    list(list(c(2, 7, 1, 7), 3), list(c(a = 2, b = NA, c = NaN), c(d = 1)), list(1:3, integer()), list(NA, TRUE)),
    xor(x, TRUE), union(x, 1L), intersect(x, 1:3), setdiff(x, 1), setequal(x, rev(x)), is.element(x, c(1, NA)),
    inverse.rle(rle(x)), `mode<-`(x, "logical"), factorial(x), IQR(x, na.rm = TRUE), lower.tri(x)
  )
  expect_each_as_base(
    list(list(factor(c("a", "b", NA)), factor("b")), list(.Date(c(1, 400, NA)), .Date(9))),
    union(x, x), intersect(x, x[1L]), setdiff(x, x[1L]), as.vector(x, "integer"), is.numeric(x)
  )
  expect_each_as_base(
    list(list(matrix(c(4, 1, 1, 3), 2L, dimnames = list(1:2, 1:2)), diag(3L) + 1)),
    det(x), x[upper.tri(x, TRUE)], row.names(x), mahalanobis(x, x[1L, ], x), lfactorial(x)
  )
})
