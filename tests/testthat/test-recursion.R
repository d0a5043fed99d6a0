local_usual_seed()

test_that("recursion on numbers gives R's answer", {
  gcd <- function(a, b) if (b == 0) a else gcd(b, a %% b)
  ackermann <- function(m, n) {
    if (m == 0) return(n + 1)
    if (n == 0) ackermann(m - 1, 1) else ackermann(m - 1, ackermann(m, n - 1))
  }
  product <- function(n, total = 1L) if (n <= 1) total else product(n - 1, total * n)
  expect_same_as_base(sapply(0:9, function(i) c(gcd(i * 12, 18), ackermann(i %% 3, i %/% 3), product(i))))
})

test_that("a recursion takes vectors, functions and calls within loops", {
  simpson <- function(f, a, b, tolerance = 1e-6) {
    rule <- function(a, b) (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b))
    middle <- (a + b) / 2
    halves <- rule(a, middle) + rule(middle, b)
    if (abs(halves - rule(a, b)) < tolerance) return(halves)
    simpson(f, a, middle, tolerance / 2) + simpson(f, middle, b, tolerance / 2)
  }
  queens <- function(n, placed = integer(0)) {
    if (length(placed) == n) return(1L)
    found <- 0L
    for (column in seq_len(n)) {
      if (!any(placed == column | abs(placed - column) == rev(seq_along(placed)))) {
        found <- found + queens(n, c(placed, column))
      }
    }
    found
  }
  partitions <- function(n, most) {
    if (n == 0) 1 else sum(sapply(seq_len(min(n, most)), function(k) partitions(n - k, k)))
  }
  expect_same_as_base(sapply(1:4, function(k) simpson(function(x) 1 / (1 + k * x^2), 0, k)))
  expect_same_as_base(sapply(1:6, queens))
  expect_same_as_base(sapply(0:8, function(n) partitions(n, n)))
})

test_that("calls that draw or assign do so once, in R's order", {
  descendants <- function(depth) {
    total <- 1
    if (depth > 0) for (child in seq_len(rpois(1, 1.2))) total <- total + descendants(depth - 1)
    total
  }
  generations <- function(size, left) if (size == 0 || left == 0) size else generations(rpois(1, size), left - 1)
  expect_same_as_base(sapply(1:20, function(i) c(descendants(i %% 5), generations(i, i), runif(1))), random = TRUE)
  expect_same_as_base(sapply(1:30, function(n) {
    known <- numeric(n)
    calls <- 0L
    fibonacci <- function(k) {
      calls <<- calls + 1L
      if (known[k] == 0) known[k] <<- if (k < 3) 1 else fibonacci(k - 1) + fibonacci(k - 2)
      known[k]
    }
    c(fibonacci(n), calls)
  }))
})

test_that("errors within a recursion are R's", {
  down <- function(n) if (n == 0) 0 else if (n < 0) stop("below zero") else 1 + down(n - 2)
  endless <- function(n) if (n < 0) 0 else 1 + endless(n + 1)
  expect_same_as_base(sapply(c(4, 3), down), raises = TRUE)
  expect_same_as_base(sapply(1:9, function(n) tryCatch(down(n), error = function(e) -1)))
  expect_error(gpuSapply(c(-1, 1), endless))
})

test_that("an argument whose moment of use matters is refused", {
  walk <- function(n, step) if (n == 0) 0 else runif(1) + step + walk(n - 1, runif(1))
  expect_error(gpuSapply(1:4, function(n) walk(n, 0)), "first uses an argument", class = "gpuapply_unsupported")
})
