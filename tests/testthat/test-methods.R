# Methods and bindings that change what plain-looking code means. test-sweep.R has those within R's own functions.

local_usual_seed()
local_method <- function(generic, class, method, frame = parent.frame()) {
  registerS3method(generic, class, method, baseenv())
  withr::defer(rm(list = paste(generic, class, sep = "."), envir = baseenv()$.__S3MethodsTable__.), frame)
}

test_that("a registered method runs, also for a type, and a plan made before it does not serve", {
  local_interpreter()
  f <- function(i) mean(c(i, 2.5))
  expect_same_as_base(sapply(1:3, f))
  local_method("mean", "numeric", function(x, ...) x[[1L]] * 10)
  expect_same_as_base(sapply(1:3, f))
  expect_same_as_base(sapply(1:3, function(i) mean(c(i, 2.5) > 2)))
  expect_refused(gpuSapply(1:3, function(i) median(c(i, 2.5))), "`mean.numeric`")
  local_method("is.numeric", "label", function(x) FALSE)
  local_method("is.matrix", "label", function(x) TRUE)
  label <- function(x) structure(x, class = "label")
  expect_same_as_base(sapply(1:3, function(i) c(is.numeric(label(i)), is.matrix(label(i)))))
})

test_that("a user's method for a group serves the members that are in the library", {
  local_interpreter()
  Summary.tagged <- function(..., na.rm) nchar(.Generic) + unclass(..1)
  Math.tagged <- function(x, ...) nchar(.Generic) - unclass(x)
  tagged <- function(x) structure(x, class = "tagged")
  expect_same_as_base(sapply(1:3, function(i) c(range(tagged(i)), max(tagged(i)), lgamma(tagged(i)), exp(tagged(i)))))
})

test_that("a method that R would not come to stops nothing", {
  local_interpreter()
  local_method("sort", "data.frame", function(x, ...) stop("sorted"))
  local_method("rev", "matrix", function(x) stop("reversed"))
  d <- data.frame(x = c(1, 2, 4, 8))
  expect_same_as_base(sapply(1:3, function(i) median(rev(d$x * i)) + coef(lm(c(i, 3, 2, 9) ~ x, d))))
})

test_that("items come by the methods of what holds them", {
  local_interpreter()
  local_method("[[", "backwards", function(x, i) rev(unclass(x))[[i]])
  local_method("length", "backwards", function(x) 2L)
  held <- structure(list(1, 2, 4), class = "backwards")
  expect_same_as_base(sapply(held, sqrt))
  expect_same_as_base(vapply(held, sqrt, 1))
  expect_same_as_base(mapply(`+`, held, 1:2))
  local_method("as.list", "ts", function(x, ...) list(1, 2))
  expect_same_as_base(lapply(ts(4:9), sqrt))
})

test_that("an active binding is called at each reading", {
  local_interpreter()
  noise <- new.env()
  makeActiveBinding("draw", function() runif(1), noise)
  expect_same_as_base(sapply(1:3, function(i) noise$draw - noise[["draw"]]), random = TRUE)
  expect_same_as_base(sapply(1:3, local(function(i) c(draw, draw, is.numeric(draw)), noise)), random = TRUE)
  expect_refused(gpuSapply(1:3, function(i) as.list(noise)$draw))
})

test_that("a tibble stays one, and a data frame keeps its attributes", {
  skip_if_not_installed("tibble")
  local_interpreter()
  visits <- tibble::tibble(id = rep(1:3, 4), value = as.double(1:12), arm = gl(2, 6))
  for (d in list(visits, structure(as.data.frame(visits), note = "kept"))) {
    expect_each_as_base(
      list(2:3), head(d, x), tail(d, x)[, "value"], head(d, x)$value, head(d, x)[["id"]], split(d, d$id >= x), d[x, 2],
      d[-x, 1:2], d[x], d[[x, 2]], d[x, "id", drop = TRUE], subset(d, id < x, value), transform(d, z = id * x),
      na.omit(head(d, x)), `$<-`(head(d, x), "z", x), rbind(head(d, x), head(d, 2)), as.data.frame(head(d, x))
    )
  }
  expect_same_as_base(lapply(1:3, function(i) if (i == 2L) head(visits, i)$val))
})

test_that("one negative margin counts as one", {
  local_interpreter()
  cube <- array(as.double(1:24), 2:4, list(a = c("p", "q"), b = NULL, c = letters[1:4]))
  for (margin in list(-1, -2, -3, c(-1, -2))) {
    expect_same_as_base(apply(cube, margin, sum))
    expect_same_as_base(apply(cube, margin, range, simplify = FALSE))
    expect_same_as_base(lapply(1:2, function(i) apply(cube * i, margin, sum)))
  }
})

test_that("the package Matrix keeps its function, and so does a program for gpuMagic", {
  skip_if_not_installed("Matrix")
  printed <- in_new_process({
    suppressMessages({
      library(Matrix)
      library(gpuapply)
    })
    zeros <- function(i) Matrix(2, i)
    writeLines(format(c(
      identical(Matrix(0, 3, 3, sparse = TRUE), Matrix::Matrix(0, 3, 3, sparse = TRUE)),
      identical(Matrix(2, 3), Matrix::Matrix(2, 3)),
      identical(lapply(1:2, function(i) Matrix(i, 3, 3)), lapply(1:2, Matrix::Matrix, 3, 3)),
      identical(lapply(1:2, zeros), lapply(1:2, matrix, data = 0, nrow = 2)),
      identical(gpuLapply(1:2, zeros, .device = asNamespace("gpuapply")$interpreter()), lapply(1:2, zeros))
    )))
  })
  expect_identical(printed, rep("TRUE", 5L))
  expect_refused(gpuLapply(1:2, function(i) Matrix(i, 3, 3)), "gpuMagic's Matrix")
})

test_that("ifelse() cuts an object by its own methods, and comes to no others", {
  local_interpreter()
  local_method("[", "doubling", function(x, i) 2 * unclass(x)[i])
  local_method("as.data.frame", "doubling", function(x, ...) stop("converted"))
  doubling <- function(x) structure(x, class = "doubling")
  expect_same_as_base(sapply(1:3, function(i) c(ifelse(1:3 > i, doubling(i), 0), ifelse(i > 1, 0, doubling(i)))))
  expect_same_as_base(lapply(1:3, function(i) ifelse(ts(c(1, NA, 3)) > i, factor(c("b", "a")), 0.5)))
})

test_that("a call that repeats the last one notices a new method, though its old plan would draw or never end", {
  f <- function(i) {
    while (median(c(i, 0.5, 0.25)) < 0.5) i <- i / 2
    i + runif(1)
  }
  for (run in 1:3) expect_length(gpuSapply(c(1, 2), f), 2)
  local_method("sort", "numeric", function(x, ...) x)
  before <- .Random.seed
  expect_refused(gpuSapply(c(0.1, 2), f), "`sort.numeric`")
  expect_identical(.Random.seed, before)
})

test_that("a call that repeats the last one runs on where a new method is none that it would come to", {
  f <- function(i) median(c(i, 2.5, 7))
  for (run in 1:2) expect_same_as_base(sapply(c(1, 4), f))
  local_method("toString", "numeric", function(x, ...) "number")
  for (run in 1:2) expect_same_as_base(sapply(c(1, 4), f))
  local_method("sort", "numeric", function(x, ...) x)
  expect_refused(gpuSapply(c(1, 4), f), "`sort.numeric`")
})
