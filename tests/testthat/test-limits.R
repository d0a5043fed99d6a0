local_usual_seed()
local_interpreter()

# R's own compiler would take minutes over such functions.
local_no_jit()

function_of <- function(statements) {
  as.function(c(formals(function(x) NULL), as.call(c(quote(`{`), statements))), globalenv())
}

nested_sum <- function(depth) function_of(list(Reduce(function(sum, k) call("+", sum, k / 8), 1:depth, quote(x))))

test_that("code beyond a limit is refused, with the limit", {
  expect_refused(gpuSapply(c(1, 2), function_of(rep(list(quote(x <- x * 0.5 + 1)), 30000))), "more than 200000")
  expect_refused(gpuSapply(c(1, 2), nested_sum(2001)), "more than 2000 deep")
  chain <- Reduce(function(rest, k) bquote(if (x == .(k)) rnorm(1) else .(rest)), 1:300, 0)
  expect_refused(gpuSapply(c(1, 2), function_of(list(chain))), "more than 200 deep")
  doubled <- function(inner, k) function_of(list(bquote(y <- .(inner)(x + .(k))), bquote(.(inner)(y))))
  expect_refused(gpuSapply(c(1, 2), Reduce(doubled, 1:30, sqrt)), "too large")
})

test_that("long and deep code within the limits compiles", {
  expect_same_as_base(sapply(c(1, 2), nested_sum(1990)))
  expect_same_as_base(sapply(c(1, 2), function_of(lapply(1:5000, function(k) bquote(x <- x * 0.5 + .(k))))))
})

test_that("any number of variables may be set on some paths only", {
  statements <- lapply(paste0("v", 1:250), function(name) {
    bquote({
      if (x > 0) .(as.name(name)) <- x
      x <- .(as.name(name)) + 1
    })
  })
  expect_same_as_base(sapply(c(1, 2), function_of(statements)))
})

test_that("lists that nest without bound are refused", {
  grow <- function(n) if (n < 1) list(size = 0) else list(left = grow(n - 1), right = grow(n - 2))
  expect_refused(gpuSapply(1:3, function(n) length(grow(n))), "nested more deeply")
})

test_that("many early returns do not nest a kernel too deeply for a driver", {
  withr::local_options(gpuapply.device = NULL)
  local_quick_builds()
  returns <- lapply(1:300, function(k) bquote(if (x == .(k)) return(x * .(k))))
  expect_same_as_base(sapply(c(1, 170, 300, 0.5), function_of(c(returns, quote(-x)))))
})

test_that("a chain of arrays that branches choose gives code in proportion to its length", {
  series <- list(5.1, c(5.2, 7.5, NA), c(5.6, 3, 5.8, 4.1))
  chain <- function(links) {
    link <- quote(if (length(x) > 2) m[] <- ifelse(m > 4, m, xor(m, -1.5)))
    steps <- c(quote(m <- outer(x, x[1:3])), rep(list(link), links), quote(m))
    as.function(c(formals(function(x) NULL), as.call(c(quote(`{`), steps))))
  }
  size <- function(links) nchar(gpuExplain(gpuLapply(series, chain(links)))$array_ir)
  expect_lt(size(10), 3 * size(5))
  expect_same_as_base(lapply(series, chain(10)))
})

test_that("a shared value that is made from itself twice over, many times, is followed once", {
  doubled <- function(i) {
    model <- i ~ 1
    v <- c(1, 2)
    for (k in 1:16) v <- rev(v) + sort(v) / max(v) - cumsum(v) / sum(v)
    list(v, i, length(model))
  }
  expect_same_as_base(lapply(1:2, doubled))
})
