local_usual_seed()
local_quick_builds()

# Blobs, noise, and coarse values with many equal rows.
point_sets <- function() {
  lapply(seq_len(as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))), function(k) {
    n <- sample(12:80, 1L)
    points <- matrix(rnorm(3L * n), n) + k %% 3L * sample(0:3, n, TRUE)
    if (k %% 4L == 0L) round(points) else points
  })
}

test_that("each method of kmeans() ends as R's does, from R's draws", {
  set.seed(1)
  sets <- point_sets()
  expect_same_as_base(lapply(sets, function(x) kmeans(x, 3, nstart = 4)), random = TRUE, rel = 1e-13)
  expect_same_as_base(lapply(sets, function(x) kmeans(x, sample(5L, 1L), 2)[1:8]), random = TRUE, rel = 1e-13)
  expect_same_as_base(lapply(sets, function(x) kmeans(x, 4, 4, algorithm = "Lloyd")[1:8]), random = TRUE)
  expect_same_as_base(lapply(sets, function(x) kmeans(x[, 1L], 2, algorithm = "MacQueen")$centers), random = TRUE)
})

test_that("given centres that are equal, or that get no point, are R's errors", {
  set.seed(2)
  sizes <- function(x) tryCatch(kmeans(x, x[1:3, ] * c(1, 1, 3))$size, error = function(e) integer(3L))
  expect_same_as_base(lapply(point_sets(), sizes))
})

test_that("clusters of a data frame keep its names", {
  expect_same_as_base(lapply(2:4, function(k) fitted(kmeans(USArrests, k))), random = TRUE)
})
