# Each pass that exists for speed, and each way to spread items over a device, must leave R's answer as it is.

local_usual_seed()

# On a CPU, 1 lane puts items side by side in vectors, and 8 lanes make one vector of an item.
for (lanes in c(1, 8, 32)) {
  test_that(paste("branches, loops, draws and scratch are right with lanes =", lanes), {
    skip_if(getOption("gpuapply.device") != "gpu" && lanes == 32, "only a GPU has so many lanes")
    withr::local_options(gpuapply.lanes = lanes)
    set.seed(1)
    x <- matrix(round(rnorm(21 * 45), 1), 21)
    x[cbind(c(2, 9), c(7, 45))] <- c(NA, NaN)
    uneven <- function(v) {
      kept <- v[!is.na(v) & v > 0]
      steps <- 0L
      while (sum(kept) / 2^steps > 1) steps <- steps + 1L
      grown <- numeric(0)
      for (k in seq_len(steps)) grown <- c(grown, kept[k] %% 0.5)
      c(steps, sum(grown), median(kept), sort(kept)[2], which.max(v), mean(v), pnorm(v[7]), dnorm(v[1], log = TRUE))
    }
    expect_same_as_base(apply(x, 1, uneven))
    expect_same_as_base(sapply(1:19, function(i) {
      c(
        mean(sample(x[1, ], replace = TRUE)), sum(rnorm(i, 1, i %% 3)), runif(1, 0, i %% 2), sample(40000L + i, 1),
        rexp(1)
      )
    }), random = TRUE)
  })
}

test_that("an item that fails or loops for ever does not hold up its neighbours in a vector", {
  withr::local_options(gpuapply.lanes = 1)
  count_up <- function(limit) {
    if (limit < 0) return(nchar(format(limit)))
    total <- 0
    while (total != limit) total <- total + 1
    total
  }
  expect_same_as_base(sapply(c(3, 9e4, -1, 7:20), count_up), replay = TRUE)
})

test_that("a guard over a vector is not put off until after a loop that it keeps from running for ever", {
  count_down <- function(x) {
    if (any(x < 0)) stop("negative")
    k <- x[[1L]]
    while (k != 0) k <- k - 1
    sum(x) + k
  }
  expect_same_as_base(lapply(list(c(3, 1, 2), c(-1, 2, 4, 5)), count_down), raises = TRUE)
  in_turns <- function(x) {
    for (value in x) {
      if (value < 0) stop("negative")
      k <- x[[1L]]
      while (k != 0) k <- k - 1
    }
    k
  }
  expect_same_as_base(lapply(list(c(3, 1, 2), c(-1, 2, 4, 5)), in_turns), raises = TRUE)
  sized <- function(x) {
    stopifnot(max(x) < 100)
    sum(sort(sin(seq_len(x[[1L]])))^2) + min(x)
  }
  expect_same_as_base(lapply(list(c(3, 1, 2), c(2e9, 2, 4, 5)), sized), raises = TRUE)
})

test_that("a long counted loop, which runs in stints, takes each turn once and ends where it should", {
  walk <- function(n, limit) {
    total <- 0
    for (k in seq_len(n)) {
      total <- total + k %% 3L
      if (total > limit) break
    }
    total
  }
  for (lanes in c(1, 8)) {
    withr::local_options(gpuapply.lanes = lanes)
    expect_same_as_base(mapply(walk, c(0, 3, 65535, 65536, 65537, 14e4, 14e4), c(rep(Inf, 6), 7e4)))
  }
})

test_that("a loop whose terms lanes share adds them in its own order", {
  skip_if_not(getOption("gpuapply.device") %in% c("gpu", "built-in", "cpu"))
  withr::local_options(gpuapply.lanes = if (getOption("gpuapply.device") == "gpu") 32 else 8)
  series <- lapply(c(0, 1, 255, 256, 257, 3001), function(n) rnorm(n) * 10^sample(-8:8, n, TRUE))
  series[[5]][[200]] <- NA
  expect_identical(gpuSapply(series, in_order <- function(v) {
    total <- weighted <- 0
    for (i in seq_along(v)) {
      total <- total + v[i] / 3
      weighted <- 0.9 * weighted + sqrt(abs(v[i])) * i
    }
    c(total, weighted)
  }), sapply(series, in_order))
  expect_same_as_base(sapply(series[-5], function(v) {
    steps <- 0L
    for (x in v) if (sqrt(x - 1e-3) %in% NaN || x > steps) steps <- steps + 1L
    steps
  }), replay = TRUE)
})

test_that("sums in vectors keep every bit, at any length and with terms of any size and sign", {
  set.seed(5)
  terms <- c(-2^55, 2^55, -3, 3, -0.5, 0.25, 7, 0)
  totals <- function(v) c(sum(v), sum(abs(v)), 1 / sum((0 * v)^3), 1 / sum(-abs(0 * v)))
  for (lanes in c(1, 8)) {
    withr::local_options(gpuapply.lanes = lanes)
    for (n in c(63, 64, 65, 71, 130)) {
      x <- matrix(sample(terms, n * 11, replace = TRUE, prob = c(1, 1, rep(6, 6))), n)
      x[cbind(c(1, n, n - 8, 2, n), c(1, 2, 3, 4, 4))] <- c(NA, Inf, NaN, Inf, -Inf)
      expect_same_as_base(apply(x, 2, totals), rel = 0, abs = 0)
    }
  }
})

test_that("a loop that fills a vector keeps the elements that it does not write", {
  y <- sin(1:40)
  smooth <- function(rate) {
    level <- numeric(length(y))
    trend <- y
    level[1] <- 5
    level[2] <- rate
    for (t in 3:(length(y) - 1)) {
      level[t] <- rate * level[t - 1] - 0.1 * level[t - 2] + trend[t - 1]
      trend[t] <- level[t] - level[t - 1]
    }
    squares <- integer(length(y))
    for (t in seq_along(y)) squares[t] <- t * t
    c(level, trend, sum(squares * level))
  }
  expect_same_as_base(sapply(1:9 / 10, smooth), rel = 0, abs = 0)

  long <- cos(1:300)
  part <- function(rate, places) {
    level <- rate * long
    for (t in places) level[t] <- rate * level[t - 1]
    grown <- 1
    for (t in 2:length(long)) grown[t] <- rate * grown[t - 1]
    c(level, sum(grown * long))
  }
  for (places in list(150:290, 2:300)) expect_same_as_base(sapply(1:9 / 10, part, places))
})

test_that("a vector that grows in a loop is R's, whether or not each turn adds the same", {
  y <- cos(1:40)
  steady <- function(rate, turns) {
    by_place <- rate
    by_c <- NULL
    pairs <- integer()
    for (t in seq_len(turns)) {
      by_place[t + 1L] <- rate * by_place[t] + y[t]
      by_c <- c(by_c, by_place[length(by_place)] - sum(by_c))
      pairs <- c(pairs, t, if (t > 20L) rate else -t)
    }
    list(by_place, by_c, pairs, Reduce(function(a, b) rate * a + b, y[seq_len(turns)], 1L, accumulate = TRUE))
  }
  for (turns in c(0L, 1L, 2L, 40L)) expect_same_as_base(lapply(1:3 / 4, steady, turns))
  expect_same_as_base(mapply(steady, 1:4 / 4, c(0L, 1L, 17L, 40L), SIMPLIFY = FALSE))

  uneven <- function(rate) {
    early <- gaps <- doubled <- triangle <- numeric()
    late <- y[1:25]
    for (t in seq_along(y)) {
      gaps[2L * t] <- rate
      late[t] <- rate
      triangle <- c(triangle, y[seq_len(t)])
      if (t < 4L) doubled <- c(doubled, doubled, rate)
    }
    for (value in y) {
      early <- c(early, value)
      if (value > rate) break
    }
    list(early, gaps, late, doubled, triangle)
  }
  expect_same_as_base(lapply(c(-1, 0.9, 2), uneven), rel = 0, abs = 0)
})

test_that("the least of many sums is R's, ties and missing values included", {
  set.seed(2)
  for (size in c(6, 40)) {
    points <- matrix(sample(0:4, size * 300, replace = TRUE) / 10, size)
    points[1, 3] <- NA
    queries <- matrix(sample(0:4, size * 50, replace = TRUE) / 10, size)
    by_loop <- function(q) {
      best <- Inf
      for (p in 4:300) {
        distance <- sqrt(sum((points[, p] - q)^2))
        if (distance <= best) {
          best <- distance
          found <- p
        }
      }
      c(best, found)
    }
    expect_same_as_base(
      apply(queries, 2, function(q) c(which.min(colSums(abs(points - q))), by_loop(q))), rel = 0, abs = 0
    )
  }
})

test_that("the place of the least sum is R's where plain sums would give another", {
  set.seed(3)
  terms <- runif(12)
  shuffled <- replicate(150, sample(terms))
  points <- cbind(NaN, Inf, Inf, 2 * shuffled[, 1:20], shuffled * (1 + 2^-52 * sample(0:1, length(shuffled), TRUE)), NA)
  nearest <- function(s) c(which.min(colSums((points * s)^2)), which.min(sqrt(colSums(abs(points * s)))))
  expect_same_as_base(sapply(c(runif(40), 0, 1e-160, 1e154), nearest), rel = 0, abs = 0)
})

test_that("sums that are held against a level fall on R's side of it, ties and missing values included", {
  withr::local_options(gpuapply.lanes = 1)
  set.seed(2)
  for (size in c(6, 40)) {
    points <- matrix(sample(0:4, size * 300, replace = TRUE) / 8 + 2^-27 * (runif(size * 300) < 0.3), size)
    queries <- matrix(sample(0:4, size * 50, replace = TRUE) / 8, size)
    queries[2, 1:4] <- c(NA, NaN, Inf, 1e200)
    nearest <- function(q) {
      d <- colSums((points - q)^2)
      c(which(d == min(d))[1], match(min(d), d))
    }
    expect_same_as_base(apply(queries, 2, nearest))
    expect_same_as_base(apply(queries, 2, function(q) min(colSums((points - q)^2))), rel = 0, abs = 0)
    within <- function(j, radius) sum(sqrt(colSums((points - queries[, j])^2)) <= radius)
    ties <- sqrt(colSums((points[, 11:50] - queries[, 11:50])^2))
    expect_same_as_base(mapply(within, 1:50, c(1, 1, Inf, Inf, NA, -1, 0, Inf, 1e-200, 1e200, ties)))
  }
})

test_that("the first element that a filter keeps is R's, also where it keeps none", {
  set.seed(8)
  x <- matrix(rnorm(90 * 20), 90)
  x[c(1, 40), c(3, 5)] <- NA
  x[90, 7] <- 9
  firsts <- function(j) {
    v <- x[, j]
    c(which(v > 2.2)[1], v[v > 2.2][1], v[which(cumsum(v) > 5)[1]], which(v[seq_len(j - 1)] > 0)[1], which(v > 8)[1])
  }
  for (lanes in c(1, 8)) {
    withr::local_options(gpuapply.lanes = lanes)
    expect_same_as_base(sapply(1:20, firsts), rel = 0, abs = 0)
  }
})

test_that("counting finds an order statistic of uneven values", {
  set.seed(3)
  x <- cbind(2^(1:300), rcauchy(300), sample(3, 300, TRUE), 7, c(-Inf, Inf, rnorm(298)), rep(c(-Inf, Inf), 150))
  for (lanes in c(1, 8)) {
    withr::local_options(gpuapply.lanes = lanes)
    expect_same_as_base(apply(x, 2, function(v) c(median(v), sort(v)[1], sort(v)[300])))
  }
})

test_that("many short rows are sorted by a network", {
  set.seed(4)
  x <- matrix(round(rnorm(5000 * 21), 1), 5000)
  expect_same_as_base(apply(x, 1, function(v) sort(v)[c(2, 11, 21)]), rel = 0, abs = 0)
})

test_that("what a mask or na.rm leaves of a short row is sorted by a network", {
  withr::local_options(gpuapply.lanes = 1)
  x <- matrix(sample(c(round(rnorm(40), 1), Inf, -Inf, NA, NaN), 300 * 20, TRUE), 300)
  x[1, ] <- NA
  expect_same_as_base(apply(x, 1, median, na.rm = TRUE), any_nan = TRUE)
  expect_same_as_base(apply(x, 1, function(v) c(median(v[v > 0]), median(v[which(v > 1)]))), any_nan = TRUE)
  expect_same_as_base(apply(x, 1, function(v) sort(v[is.finite(v)] * 2)[c(1, 7, 20)]))
  expect_same_as_base(apply(x, 1, quantile, c(0, 0.3, 1), na.rm = TRUE), any_nan = TRUE)
})

test_that("the first few places of a sort are found in one pass, ties and short vectors included", {
  set.seed(7)
  x <- matrix(sample(c(-Inf, Inf, 1:9), 5000 * 12, replace = TRUE), 5000)
  leading <- function(v) {
    kept <- v[v > 3]
    c(order(v)[1], order(kept)[1:4], sort(kept, decreasing = TRUE)[1:3], sort(kept)[1])
  }
  expect_same_as_base(apply(x, 1, leading), rel = 0, abs = 0)
})

test_that("one place of an order or of a partial sort is found with no sort, ties included", {
  set.seed(8)
  picked <- function(v, k) {
    c(order(v)[k], order(v, decreasing = TRUE)[length(v)], order(v[v > 0])[k], sort(v, partial = k)[k])
  }
  for (size in list(c(5000, 21), c(7, 300))) {
    x <- matrix(sample(c(-Inf, Inf, 0, -0, 1:9), prod(size), replace = TRUE), size[1])
    for (k in c(1L, 18L, 21L)) expect_same_as_base(apply(x, 1, picked, k), rel = 0, abs = 0)
  }
  x[2, 5] <- NA
  expect_same_as_base(apply(x, 1, function(v) picked(v, sum(v > 3, na.rm = TRUE))), rel = 0, abs = 0)
})

test_that("one huge item is spread over many groups", {
  skip_if(gpuDevices()$compute_units[gpuDevices()$default] < 2, "the device has one core")
  set.seed(5)
  x <- matrix(round(runif(2e6 + 3), 1))
  x[c(15e5, 19e5)] <- -1
  summarise <- function(v) {
    c(mean(v), var(v), sum(exp(v)), which.min(v), max(v), sum(v > 0.5), sum(sqrt(v), na.rm = TRUE))
  }
  expect_match(gpuExplain(gpuApply(x, 2, summarise))$schedule, "groups", all = FALSE)
  expect_same_as_base(apply(x, 2, summarise))
  expect_same_as_base(apply(x, 2, function(v) exp(v - mean(v))))
})

test_that("a product of 25 cells, and a row that an inner loop reads again and again, are unrolled rightly", {
  set.seed(9)
  design <- matrix(rnorm(200 * 5), 200)
  points <- matrix(rnorm(24 * 200), 24)
  expect_same_as_base(apply(matrix(runif(9 * 24), 9), 1, function(q) {
    distances <- colSums((points - q)^2)
    c(crossprod(design, design * distances), which.min(distances))
  }))
})

test_that("products for many items are right at every edge of a tile", {
  set.seed(6)
  a <- matrix(rnorm(131 * 37), 131)
  b <- matrix(rnorm(37 * 70), 37)
  expect_same_as_base(apply(b, 2, function(v) c(a %*% v, crossprod(t(a), v))))
  a <- t(a)
  expect_same_as_base(apply(b, 2, function(v) v %*% a))
})

test_that("a function gives the very same number in a vector as alone", {
  set.seed(8)
  edges <- c(0, 1, -1, 2, 0.5, 1.5, 10, -3, 33, 1e-310, 1e300, Inf, -Inf, NA, NaN)
  x <- c(rep(edges, each = 15), rexp(800, 0.1), 2^runif(200, -1070, 1023))
  y <- c(rep(edges, 15), rnorm(400), sample(-40:40, 400, replace = TRUE), rnorm(200))
  with_lanes <- function(lanes) {
    withr::local_options(gpuapply.lanes = lanes)
    suppressWarnings(gpuMapply(function(x, y) c(x^y, lgamma(x), plogis(y, x), dnorm(y, 1, x), pnorm(y, 1, x)), x, y))
  }
  expect_identical(with_lanes(1), with_lanes(32))
})

test_that("exp, log and pnorm are within a few roundings, in vectors or not", {
  x <- c(seq(-745, 710, length.out = 4001), seq(-9, 9, length.out = 4001), 0, 1, 1e-310, Inf, -Inf, NA, NaN)
  for (lanes in c(1, 32)) {
    withr::local_options(gpuapply.lanes = lanes)
    expect_same_as_base(sapply(x, function(x) c(exp(x), log(abs(x)))), rel = 5e-16, abs = 1e-323)
    expect_same_as_base(sapply(x, pnorm), rel = 3e-15, abs = 1e-307)
  }
})
