local_interpreter()

test_that("bits and bytes are read as in R", {
  expect_each_as_base(list(c(5L, -77L, .Machine$integer.max)),
    as.integer(intToBits(x)), which(intToBits(c(x, 3)) == 1), intToBits(x)[31:33] == as.raw(1),
    strtoi(paste(as.integer(intToBits(x))[20:1], collapse = ""), 2), rawToChar(as.raw(65 + x %% 1:3)),
    as.integer(charToRaw(month.name[x %% 12 + 1])), strtoi(c("077", "0x1A", "9z")[x %% 3 + 1])
  )
  expect_refused(gpuLapply(1:2, function(i) intToBits(i)), "raw vector")
})

test_that("round breaks and the histograms on them are R's", {
  samples <- list(c(0.3, 1.7, 0.9, 0.7), c(-120, 35, 4000, 12, 7, 900), c(1001.5, 1002, 1004.25))
  expect_each_as_base(list(samples),
    pretty(x), pretty(x, 12), hist(x, plot = FALSE), hist(x, 2, right = FALSE, plot = FALSE)$counts,
    hist(x, "FD", plot = FALSE)$breaks, hist(x, c(-200, 0.7, 5000), plot = FALSE)$counts,
    .case = corpus_case(rel = 0, abs = 0)
  )
})

test_that("hulls, sums of differences and Friedman's test are R's", {
  expect_each_as_base(list(list(c(3, 1, 4, 1.5, 5, 9, 2, 6), c(2, 7, 1, 8, 2, 8.5, 1, 3))),
    chull(x, sqrt(1:8)), diffinv(x), diffinv(x, 2, 2), friedman.test(matrix(x, 2)),
    friedman.test(x, gl(4, 2), gl(2, 1, 8))$p.value
  )
})

test_that("the search for a sample's size stays on the device", {
  expect_same_as_base(sapply(c(0.2, 1.5), function(delta) power.t.test(delta = delta, power = 0.8)$n))
  expect_same_as_base(mapply(pt, c(39, 39, -30, -30, -30), c(5, 1e6, 40, 2, 2), c(40, 38, -50, 39, 41)))
})

test_that("a window of a matrix that may be cut short becomes a data frame", {
  m <- cbind(a = sqrt(1:6), b = 6:1)
  expect_same_as_base(lapply(2:6, function(i) {
    rows <- i - 2:0
    if (all(rows > 0)) as.data.frame(m[rows[rows > 0], ])
  }))
})
