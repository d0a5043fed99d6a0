local_usual_seed()

test_that("aggregate() and xtabs() give R's frames, and evaluate their data as often", {
  expect_draws_as_base(2:3,
    aggregate(y ~ g + h, resampled(), mean), aggregate(cbind(log(y), z) ~ l, resampled(), sum),
    aggregate(. ~ k, resampled()[3:5], sum), aggregate(z ~ h, resampled(), function(v) c(n = length(v), m = mean(v))),
    aggregate(y ~ k, resampled(), mean, na.rm = TRUE, na.action = na.pass, subset = z > 1),
    aggregate(mixed_frame$z * x, list(mixed_frame$g, u = mixed_frame$k), sum),
    as.data.frame(xtabs(z ~ h + l, resampled()))
  )
  expect_refused(gpuLapply(1:2, function(i) aggregate(z ~ h, mixed_frame[-i, ], sum, drop = FALSE)), "`drop = FALSE`")
})

test_that("merge() leaves rows in R's order, ties and all", {
  left <- data.frame(k = c(10, 9, 10, 2, 7, NA), u = 1:6, j = c("a", "b"))
  right <- data.frame(v = 1:6, k = c(9, 10, 10, 3, NA, 1), j = c("b", "a", "a"))
  expect_draws_as_base(c(0L, 3L, 14L, 45L),
    merge(resampled(x, left), resampled(12, right), by = "k", all = TRUE, sort = FALSE),
    merge(resampled(x + 5L, left), right)
  )
})

test_that("frames are split, stacked and put back together", {
  parts <- split(mixed_frame[rep(1:6, 8L), ], 1:24)
  expect_draws_as_base(2:3,
    as.list(do.call(rbind, parts[sample(names(parts), replace = TRUE)])),
    rbind(data.frame(g = factor("a"), v = x), data.frame(v = 2, g = factor("b"))),
    do.call(rbind, lapply(1:20, function(i) if (runif(1) < 0.5) data.frame(i = i))),
    do.call(rbind, by(resampled(6), mixed_frame$l, function(part) range(part$z))), stack(resampled(3)[4:5]),
    unsplit(split(resampled(6), mixed_frame$l), mixed_frame$l)$z, table(resampled()[c("h", "l")]),
    within(data.frame(u = 1:x), {
      a <- u * x
      b <- a + 1
      u <- 3
    })
  )
})
