# Trees, multiple comparisons, and R's own functions that compile around a small routine of ours.

local_usual_seed()
points <- c(replicate(6, matrix(rnorm(18), 9), simplify = FALSE), replicate(12, matrix(rpois(18, 2), 9), FALSE))
series <- list(rnorm(24), as.double(rpois(24, 2)), sin(1:24))

test_that("trees are R's, also where distances are tied", {
  for (method in c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")) {
    expect_same_as_base(lapply(points, function(x) unclass(hclust(dist(x, "manhattan"), method))[-6]), rel = 0, abs = 0)
  }
  named <- lapply(points[5:9], `rownames<-`, letters[1:9])
  expect_each_as_base(
    list(named),
    cutree(hclust(dist(x)), 3), cutree(hclust(dist(x)), k = c(1, 4, 9)), cutree(hclust(dist(x), "ave"), h = 1.2),
    hclust(dist(x), "centroid", members = 1:9)$height
  )
  expect_same_as_base(lapply(points[1:2], function(x) cutree(hclust(dist(x)), 10)), raises = TRUE)
  expect_refused(gpuLapply(points, function(x) hclust(dist(x))$call), "`call`")
})

test_that("Tukey's comparisons are R's, in unbalanced designs too", {
  rows <- list(1:54, c(2:30, 33:54), c(1:54, 3:12))
  expect_same_as_base(rel = 1e-6, abs = 1e-6, lapply(rows, function(i) {
    one_way <- aov(breaks ~ tension, warpbreaks[i, ])
    two_way <- aov(breaks ~ wool * tension, warpbreaks[i, ])
    list(TukeyHSD(one_way)$tension, TukeyHSD(two_way, "tension", ordered = TRUE, conf.level = 0.9)[[1L]])
  }))
  expect_same_as_base(sapply(2:9, function(k) qtukey(c(0.5, 0.95, 0.999), k, k^2)), rel = 1e-6)
  expect_refused(gpuLapply(series, function(y) TukeyHSD(aov(y ~ seq_along(y)))[[1L]]), "covariates")
})

test_that("smoothers and cross-correlations are R's", {
  expect_each_as_base(
    list(series),
    runmed(x, 5), runmed(x, 7, endrule = "keep"), runmed(x, 3, endrule = "constant"), isoreg(x)$yf, isoreg(x)$iKnots,
    ksmooth(1:24, x, "normal", 3, n.points = 7), ksmooth(1:24, x, bandwidth = 2, x.points = c(0.5, 3, 40)),
    unclass(ccf(x, rev(x), plot = FALSE))[1:5], ccf(x, 1:20, 2, "covariance", FALSE)$acf,
    Re(mvfft(matrix(x, 6))), Im(mvfft(mvfft(matrix(x, 8)), inverse = TRUE) * 1i)
  )
})

test_that("scalings, components and curvatures are R's", {
  expect_each_as_base(
    list(points[1:3]),
    abs(cmdscale(dist(x))), princomp(x)$sdev, optimHess(x[1, ], function(p, k) sum(p^k) + prod(p), k = 4),
    optimHess(c(a = 1, b = 2), function(p) sum(x %*% p^3), function(p) 3 * colSums(x) * p^2)
  )
})

test_that("spline bases are R's", {
  knots <- c(-5, -5, -5, 0.2, 0.2, 9, 9, 9)
  expect_each_as_base(
    list(series[-2]),
    splines::splineDesign(knots, x, 3L, derivs = 0:1), splines::bs(x, df = 6)[, ], splines::bs(x, degree = 1)[, 1],
    splines::ns(x, df = 3)[, ], coef(lm(1:24 ~ splines::ns(x, 2)))
  )
})
