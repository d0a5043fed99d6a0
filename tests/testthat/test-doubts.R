local_quick_builds()
local_usual_seed()
readings <- matrix(round(rnorm(600, 5), 1), 20)
dose <- rep(1:4, 5)

expect_replayed <- function(call, count) {
  expect_agreement(substitute(call), parent.frame(), corpus_case(replay = TRUE))
  expect_identical(gpuLastRun()$replayed, count)
}

test_that("R decides a comparison, a rank or a rounding that falls within an error", {
  expect_replayed(sapply(1:40, function(n) floor(log(n) / log(2))), 5)
  expect_replayed(sapply(c(3, 7, 10, 0.5), function(x) exp(log(x)) == round(x)), 3)
  expect_replayed(sapply(1:20, function(n) sum(sin(2 * pi * seq_len(n) / 10)) > 0), 4)
  expect_replayed(sapply(2:9, function(n) order(dbinom(0:n, n, 1 / 3))[n + 1]), 3)
  expect_replayed(sapply(5:9, function(i) acos(sin(i / 7) * sin(1) + cos(i / 7) * cos(1))), 1)
  local_interpreter()
  expect_replayed(sapply(c(2.5, 3, 4.1), function(x) c(exp(log(x)) %/% 1, as.integer(sqrt(exp(2 * log(x)))))), 1)
  expect_replayed(sapply(c(0.25, 0.37), function(x) round(exp(log(x)), 1)), 1)
  flat <- rep(c(0.1, 0.2, 0.2, 0.1), 5)
  expect_replayed(apply(cbind(dose + flat, flat), 2, function(v) sign(coef(lm(v ~ dose))[[2]])), 1)
  expect_replayed(sapply(c(0.1, 0.5), function(a) drop(c(a, 0.2, 0.3) %*% c(3, 3, 3)) >= 1.8), 1)
  expect_replayed(sapply(c(1, 2), function(k) solve(matrix(c(3, 1, 1, 7), 2), c(4, 8 * k))[1] >= 1), 1)
})

test_that("R decides which method a generator takes for a parameter on the line between two", {
  local_interpreter()
  expect_same_as_base(sapply(c(4, 10, 20), function(m) rpois(3, exp(log(m)))), random = TRUE, replay = TRUE)
  expect_identical(gpuLastRun()$replayed, 1)
  expect_same_as_base(sapply(-1:1, function(x) rbinom(3, 1, plogis(x))), random = TRUE)
})

test_that("a result that is known to be exact needs no replay", {
  expect_same_as_base(sapply(1:70, function(n) {
    c(floor(log2(n)), ceiling(log10(n)), 2^n > 1024, 10^(n %% 5) == 100, n^3 == 27, n^0.5 == 3, exp(n - 3) >= 1)
  }))
  local_interpreter()
  expect_same_as_base(sapply(1:20, function(n) c(choose(n, 2) %% 2, factorial(n %% 10) > 24)))
  coins <- matrix(rbinom(9000, 1, 0.5) + 0, 300)
  expect_same_as_base(apply(coins, 2, function(v) c(mean(v) > 0.5, sum(2 * v - 1) > 0, v %*% coins[, 1] >= 75)))
})

test_that("nor does a value that is compared with a copy of itself", {
  expect_same_as_base(apply(readings, 2, function(v) {
    w <- exp(v)
    c(which.max(w), sum(w == max(w)), sum(w > median(w)), order(w)[2], sum(w / max(w) == 1), sum(sign(w - w[1])))
  }))
  local_interpreter()
  expect_same_as_base(apply(readings, 2, function(v) c(rank(log(v)), length(unique(log(v))), log(v) %in% log(v[1:3]))))
  expect_same_as_base(random = TRUE, replicate(20, {
    x <- sample(rnorm(9), replace = TRUE)
    c(sum(x > median(x)), floor(pmin(x, 1)), rank(exp(x)))
  }))
})

test_that("nor does a solver that is written by hand", {
  local_interpreter()
  expect_same_as_base(sapply(1:20 + 0.5, function(level) {
    low <- 0
    high <- 10
    repeat {
      mid <- low + (high - low) / 2
      gap <- exp(mid) - level
      if (gap == 0 || high - low < 1e-15) return(mid)
      if (sign(gap) == sign(exp(low) - level)) low <- mid else high <- mid
    }
  }))
  expect_same_as_base(sapply(1:20 + 0.5, function(level) {
    x <- 1
    for (turn in 1:50) {
      step <- 1 - level / exp(x)
      x <- x - step
      if (abs(step) < 1e-15) break
    }
    c(x, x > 1)
  }))
})

test_that("a bound does not grow without end round a stable recurrence", {
  local_interpreter()
  expect_same_as_base(sapply(1:5, function(i) {
    x <- c(sin(i), cos(i), numeric(300))
    for (k in 3:302) x[k] <- 1.5 * x[k - 1] - 0.7 * x[k - 2] + sin(k)
    sum(x > 0)
  }))
})

test_that("eigenvectors stay on the device where their signs cannot reach the result", {
  local_interpreter()
  expect_same_as_base(sapply(1:4, function(i) {
    x <- readings[, i + 0:3]
    e <- eigen(crossprod(x))
    s <- svd(x)
    scores <- prcomp(x)$x
    c(
      e$vectors^2, e$vectors %*% diag(sqrt(e$values)) %*% t(e$vectors), e$vectors[, 1] / sum(e$vectors[, 1]),
      which.max(abs(e$vectors[, 2])), s$v %*% (t(s$u) / s$d), apply(scores, 2, var), abs(cor(scores[, 1], dose))
    )
  }), abs = 1e-10)
})

test_that("and R decides where they can", {
  local_interpreter()
  vectors <- function(i) eigen(crossprod(readings[, i + 0:3]))$vectors
  uses <- list(
    function(i) sum(vectors(i)), function(i) vectors(i)[1, 1] > 0, function(i) max(vectors(i)[, 1]),
    function(i) sum(vectors(i)[, 1] * vectors(i + 1)[, 1])
  )
  for (use in uses) expect_replayed(lapply(1:4, function(i) if (i > 1) use(i) else 0), 3)
  by_steps <- list(
    function(i) eigen(diag(3) * i + 1)$vectors^2, function(i) sort(svd(readings[, i + 0:1])$u[, 1])[1]^2
  )
  for (use in by_steps) {
    expect_same_as_base(lapply(1:4, function(i) if (i > 1) use(i) else 0), r_steps = TRUE)
    expect_length(gpuLastRun()$r_steps, 1L)
  }
})

test_that("is.finite() asks for no bound on an error", {
  watched <- function(FUN) any(grepl("falls within the error", gpuExplain(gpuSapply(c(0.5, 2), FUN))$replays))
  expect_false(watched(function(x) is.finite(exp(x))))
  expect_true(watched(function(x) exp(x) < 3))
})
