# A `while` loop with a counter is taken for a counted one, until an item shows otherwise.

limits <- list(5, 40, 0, -2, 1, 2.5, 40L)

test_that("a counter ends where R's does, whatever its limit", {
  by_doubles <- function(n) {
    i <- 1
    total <- 0
    while (i <= n) {
      total <- total + i^2
      i <- i + 1
    }
    list(i, total)
  }
  by_integers <- function(n) {
    i <- 0L
    found <- NULL
    while (i < n) {
      i <- i + 1L
      if (i %% 3L == 0L) next
      if (i > 30L) break
      found <- c(found, i)
    }
    list(i, found)
  }
  for (f in list(by_doubles, by_integers)) {
    expect_same_as_base(lapply(c(5, 40, 0, -2, 1), f))
    expect_same_as_base(lapply(c(5L, 40L, 0L), f))
    expect_same_as_base(lapply(limits, f))
    expect_same_as_base(lapply(c(3, NA), f), raises = TRUE)
  }
  expect_same_as_base(lapply(c(3, Inf), by_integers))
})

test_that("a counter or a limit that changes unseen is followed", {
  expect_same_as_base(sapply(1:6, function(k) {
    skip_one <- function() i <<- i + 1
    i <- 1
    turns <- 0
    while (i <= 30) {
      turns <- turns + 1
      if (turns == k * 7) skip_one()
      i <- i + 1
    }
    c(i, turns)
  }))
  expect_same_as_base(lapply(c(1, 9, 40), function(k) {
    queue <- k
    at <- 1L
    while (at <= length(queue)) {
      if (queue[at] > 1) queue <- c(queue, queue[at] %/% 2)
      at <- at + 1L
    }
    queue
  }))
})

test_that("a limit with an effect is evaluated as often as R does", {
  expect_same_as_base(sapply(1:4, function(k) {
    asked <- 0
    limit <- function() {
      asked <<- asked + 1
      k * 10
    }
    i <- 0
    while (i < limit()) i <- i + 1
    c(i, asked)
  }))
  expect_same_as_base(replicate(5, {
    i <- 0
    while (i < 30 * runif(1)) i <- i + 1
    c(i, runif(1))
  }), random = TRUE)
})

test_that("a vector that such a loop fills need not be stored", {
  steps <- rnorm(500)
  smoothed <- function(weight) {
    level <- numeric(length(steps))
    t <- 2
    while (t <= length(steps)) {
      level[t] <- weight * level[t - 1] + steps[t]
      t <- t + 1
    }
    max(level)
  }
  weights <- runif(200)
  expect_same_as_base(sapply(weights, smoothed), rel = 0, abs = 0)
  expect_no_match(gpuExplain(gpuSapply(weights, smoothed))$array_ir, "update", fixed = TRUE)
})
