# gpuize() on the looping calls of other packages.

local_usual_seed()
groups <- list(a = rnorm(5), b = rnorm(7), c = rnorm(4))
checked_root <- function(x) {
  if (x == 3) stop("three")
  if (x == 2) warning("two")
  sqrt(x)
}

test_that("purrr's families give purrr's values and names", {
  skip_if_not_installed("purrr")
  expect_same_as_base(purrr::map(groups, ~ range(.x)))
  expect_same_as_base(purrr::map_dbl(.f = quantile, .x = groups, probs = 0.2))
  expect_same_as_base(purrr::map_dbl(c(1, 2, 4), ~ if (. > 1) 1L else NA))
  expect_same_as_base(purrr::map_chr(groups, function(x) if (mean(x) > 0) "up" else "down"))
  expect_same_as_base(purrr::map2_lgl(groups, 0, ~ mean(.x) > .y))
  expect_same_as_base(purrr::map2_int(2L, 1:3, `*`))
  expect_same_as_base(purrr::pmap_dbl(expand.grid(b = 1:2, a = 3:4), function(a, b) a / b))
  expect_same_as_base(purrr::pmap(list(groups, 1:3, 2), ~ ..1 * ..2 + ..3))
  expect_same_as_base(purrr::imap_dbl(unname(groups), ~ .x[.y]))
  expect_same_as_base(purrr::imap(groups, ~ if (.y == "b") max(.x) else min(.x)))
  expect_same_as_base(purrr::map_dbl(matrix(1:4, 2), sqrt))
  expect_same_as_base(purrr::modify(trees, ~ .x - mean(.x)))
  expect_same_as_base(purrr::map_at(groups, "b", sum))
  expect_same_as_base(purrr::modify_if(warpbreaks, is.numeric, ~ .x - mean(.x)))
  expect_same_as_base(purrr::map_if(groups, ~ runif(1) < 0.9, quantile, probs = 0.2))
  expect_same_as_base(purrr::keep(groups, ~ length(.x) > 4))
  expect_same_as_base(purrr::map_dbl(purrr::map(groups, ~ list(m = mean(.x))), "m"))
  expect_identical(gpuize(purrr::map_dbl(NULL, sqrt)), double())
  skip_if_not_installed("dplyr")
  expect_same_as_base(purrr::map_dfr(groups, ~ data.frame(m = mean(.x), n = length(.x)), .id = "group"))
})

test_that("a chain of maps runs as one where its middle cannot leave a device", {
  skip_if_not_installed("purrr")
  withr::local_package("purrr", warn.conflicts = FALSE)
  cars <- split(mtcars, mtcars$cyl)
  expect_same_as_base(cars %>% map(~ function() mean(.x$wt)) %>% map(~ list(weight = .x())) %>% map_dbl("weight"))
  expect_identical(gpuLastRun()$items, 3)
  expect_same_as_base(map_dbl(map(1:2, ~ list(f = function() 1)), "absent", .default = 0))
  expect_same_as_base(sapply(lapply(cars, function(d) lm(mpg ~ wt, d)), coef) + 0)
  expect_error(gpuize(map_dbl(map(1:2, ~ Sys.getpid()), sqrt)), "Sys.getpid", class = "gpuapply_unsupported")
})

test_that("purrr words the errors", {
  skip_if_not_installed("purrr")
  expect_same_as_base(purrr::map_dbl(c(p = 1, q = 2), checked_root))
  expect_same_as_base(purrr::map_dbl(c(p = 1, q = 2, r = 3, s = 3), checked_root), raises = TRUE)
  expect_identical(gpuLastRun()$replayed, 2)
  expect_same_as_base(purrr::map_dbl(1:3, ~ 1:.x), raises = TRUE)
  expect_same_as_base(purrr::map_int(1:3, ~ .x / 2), raises = TRUE)
  expect_error(gpuize(purrr::map2(1:3, 1:2, `+`)), "recycle")
})

test_that("foreach combines, nests and filters", {
  skip_if_not_installed("foreach")
  withr::local_package("foreach")
  expect_same_as_base(foreach(x = groups, k = 1:9) %do% x[k])
  expect_same_as_base(foreach(i = 1:3, .combine = "c") %do% c(a = i, b = 2))
  expect_same_as_base(foreach(i = 1:120, .combine = cbind, .final = t) %do% c(i, 2))
  expect_same_as_base(foreach(i = 1:120, .combine = rbind, .init = NULL) %do% c(a = i, b = 2))
  expect_same_as_base(foreach(i = 1:3, .combine = rbind) %do% data.frame(i = i, root = sqrt(i)))
  expect_same_as_base(foreach(i = 1:9, .combine = `-`, .init = 0.5) %do% sqrt(i))
  expect_same_as_base(foreach(i = 1:4, .combine = rbind) %:% foreach(j = 1:2, .combine = c) %do% (i / j))
  expect_same_as_base(foreach(i = 1:5) %:% when(i != 3) %:% foreach(j = 1:i, .combine = c) %:% when(j < i) %do% (i * j))
  expect_same_as_base(foreach(column = matrix(1:6, 2), k = iterators::icount(), .combine = c) %do% sum(column * k))
  expect_same_as_base(times(3) %do% sqrt(2))
  expect_identical(gpuize(foreach(i = NULL) %do% i), list())
  registerDoSEQ()
  expect_same_as_base(foreach(i = 1:3, .combine = c) %dopar% {
    root <- sqrt(i)
    root + 1
  })
})

test_that("foreach's handling of errors is kept", {
  skip_if_not_installed("foreach")
  withr::local_package("foreach")
  expect_same_as_base(foreach(i = 1:4) %do% checked_root(i), raises = TRUE)
  expect_same_as_base(foreach(i = 1:3) %:% foreach(j = 4:3) %do% checked_root(if (i == 3) j else 1), raises = TRUE)
  expect_same_as_base(foreach(i = 1:5, .combine = cbind, .errorhandling = "remove") %do% checked_root(i), replay = TRUE)
  passed <- gpuize(foreach(i = 3:4, .errorhandling = "pass") %do% checked_root(i))
  expect_identical(list(conditionMessage(passed[[1L]]), passed[[2L]]), list("three", 2))
})

test_that("`%do%` leaves the last task's variables, and a task sees those of the one before", {
  skip_if_not_installed("foreach")
  withr::local_package("foreach")
  expect_same_as_base(foreach(k = 1:3, .combine = rbind) %do% {
    fit <- lm(Volume ~ Girth, trees[-k, ])
    coef(fit)
  })
  expect_same_as_base(foreach(k = 1:3, .combine = c) %do% {
    rest <- trees$Girth[-k]
    spread <- sd(rest)
    rm(rest)
    spread
  })
  shift <- 10
  draws <- gpuize(foreach(k = 1:3, .combine = c) %do% {
    u <- runif(1) + shift
    u
  })
  shift <- 20
  expect_identical(gpuLastRun()$replayed, 0)
  expect_identical(u, draws[[3L]])
  expect_identical(gpuLastRun()[c("items", "replayed")], list(items = 3, replayed = 1))
  total <- 0
  expect_same_as_base(foreach(k = 1:5, .combine = c) %do% {
    total <- total + k
    total
  }, replay = TRUE)
  increase <- function(x) eval.parent(substitute(x <- x + 1))
  expect_refused(gpuize(foreach(k = 1:3) %do% increase(total)), "variables of its caller")
  expect_refused(gpuize(foreach(k = 1:3) %do% eval(quote(total <- k))), "eval")
  doubled <- function() 2 * k
  expect_same_as_base(foreach(k = 1:4, .combine = c) %do% doubled(), replay = TRUE)
  expect_same_as_base(foreach(k = 1:4) %do% {
    if (k == 1) first <- k
    checked_root(k)
  }, raises = TRUE)
})

test_that("parallel's forks give their values, and their errors as values", {
  skip_on_os("windows")
  expect_same_as_base(parallel::mclapply(groups, quantile, probs = 0.5, mc.cores = 2))
  expect_same_as_base(parallel::mcmapply(function(x, k) x[k], groups, 1:3, mc.cores = 2))
  reseeded <- function(i) {
    set.seed(i)
    rnorm(1)
  }
  expect_same_as_base(parallel::mclapply(1:4, reseeded, mc.cores = 2))
  failed <- function(values) vapply(values, inherits, NA, "try-error")
  expect_same_as_base(failed(parallel::mclapply(c(1, 4, 3, 5), checked_root, mc.cores = 2)))
  expect_same_as_base(parallel::mclapply(3:4, checked_root, mc.cores = 1), raises = TRUE)
})

test_that("a cluster's calls run here, unless its workers have other variables", {
  cluster <- parallel::makeCluster(1L)
  withr::defer(parallel::stopCluster(cluster))
  root <- `environment<-`(checked_root, globalenv())
  expect_same_as_base(parallel::parLapply(cluster, groups, range))
  expect_same_as_base(parallel::parSapply(cluster, c(a = 1, b = 2), root), replay = TRUE)
  expect_same_as_base(parallel::parSapply(cluster, 1:4, root), raises = TRUE)
  expect_same_as_base(parallel::parApply(cluster, as.matrix(trees), 2, range))
  expect_same_as_base(parallel::parCapply(cluster, as.matrix(trees), max))
  expect_same_as_base(parallel::parRapply(cluster, as.matrix(trees), range))
  expect_same_as_base(parallel::clusterApply(cluster, groups, sum))
  expect_same_as_base(parallel::clusterMap(cluster, function(x, k) x[k], groups, 1:3))
  parallel::clusterEvalQ(cluster, pi <- 3)
  area <- `environment<-`(function(r) pi * r^2, globalenv())
  expect_error(gpuize(parallel::parSapply(cluster, 1:2, area)), "their own `pi`", class = "gpuapply_unsupported")
})

test_that("future.apply's and furrr's seeds give their own numbers", {
  skip_if_not_installed("future.apply")
  withr::local_package("future.apply")
  expect_same_as_base(future_sapply(1:5, function(i) rnorm(1, i), future.seed = 42))
  expect_same_as_base(future_replicate(5, mean(runif(3))))
  expect_same_as_base(future_mapply(function(n, m) sum(rnorm(n, m)), 1:3, 3:1, future.seed = TRUE))
  expect_same_as_base(future_apply(as.matrix(trees), 2, range, future.scheduling = 2))
  expect_same_as_base(future_lapply(1:4, checked_root), raises = TRUE)
  skip_if_not_installed("furrr")
  # A future would attach it, and say so.
  suppressMessages(withr::local_package("purrr"))
  expect_same_as_base(furrr::future_map_dbl(1:4, ~ runif(1) + .x, .options = furrr::furrr_options(seed = 7)))
  expect_same_as_base(furrr::future_map2(groups, 1:3, ~ sample(.x, .y), .options = furrr::furrr_options(seed = TRUE)))
  expect_same_as_base(furrr::future_map_dbl(1:4, checked_root), raises = TRUE)
})

test_that("pbapply's calls are base R's", {
  skip_if_not_installed("pbapply")
  expect_same_as_base(pbapply::pblapply(groups, range, cl = NULL))
  expect_same_as_base(pbapply::pbby(trees, trees$Height > 75, colMeans))
  expect_same_as_base(pbapply::pbapply(as.matrix(trees), 2, range))
  expect_identical(gpuize(pbapply::pbreplicate(3, runif(1)), .seed = 1), gpuReplicate(3, runif(1), .seed = 1))
})

test_that("boot() has R's own resamples, and its whole object", {
  skip_if_not_installed("boot")
  withr::local_package("boot")
  x <- trees$Volume
  moments <- function(x, i, trim = 0) c(centre = mean(x[i], trim = trim), var(x[i]))
  expect_same_as_base(boot(x, moments, 30, trim = 0.1, strata = trees$Height > 75))
  expect_same_as_base(boot.ci(boot(x, moments, R = 99, sim = "balanced"), type = c("perc", "stud")))
  expect_same_as_base(boot(trees, function(d, i) cor(d$Girth, d$Height[i]), R = 20, sim = "permutation"))
  expect_same_as_base(boot(x, function(x, w) sum(x * w), R = 20, stype = "w"))
  expect_same_as_base(boot(x, function(x, f) sum(x * f), R = 20, stype = "f"))
  expect_same_as_base(boot(x, function(x, i, j) mean(x[i]) - x[j], R = 20, m = 2))
  draw <- function(x, mle) rexp(length(x), 1 / mle)
  expect_same_as_base(boot(x, median, R = 20, sim = "parametric", ran.gen = draw, mle = mean(x)))
  in_r <- function(x, mle) rexp(length(x), 1 / mle) + 0 * Sys.getpid()
  expect_same_as_base(boot(x, median, R = 9, sim = "parametric", ran.gen = in_r, mle = mean(x)), r_steps = TRUE)
  expect_identical(gpuLastRun()$r_steps, "ran.gen()")
  expect_same_as_base(tsboot(x, function(x) cor(x[-1], x[-31]), R = 20, l = 5, sim = "fixed"))
  expect_identical(gpuize(boot(x, moments, 9), .seed = 4)$t, withr::with_seed(4, boot(x, moments, 9))$t)
})

test_that("rollapply() keeps its alignment, padding and class", {
  skip_if_not_installed("zoo")
  series <- zoo::zoo(cbind(a = rnorm(20), b = rnorm(20)), as.Date("2020-01-01") + 1:20)
  expect_same_as_base(zoo::rollapply(series, 5, sd, fill = NA))
  expect_same_as_base(zoo::rollapplyr(series, 6, function(m) cor(m[, "a"], m[, "b"]), by.column = FALSE, by = 2))
  expect_same_as_base(zoo::rollapply(as.numeric(Nile), list(c(-2, 0, 1)), quantile, probs = 0.3, partial = TRUE))
  expect_same_as_base(zoo::rollapply(replace(Nile, 9, NA), 3, mean))
  expect_identical(gpuize(zoo::rollapply(c(1, Inf, 1:6), 3, mean)), zoo::rollapply(c(1, Inf, 1:6), 3, mean))
  expect_identical(gpuize(zoo::rollapply(precip, 3, max)), zoo::rollapply(precip, 3, max))
  expect_same_as_base(zoo::rollapply(Nile, 3, sd, fill = "extend"))
  expect_identical(gpuize(zoo::rollapply(1:9, 3, max)), zoo::rollapply(1:9, 3, max))
  expect_same_as_base(zoo::rollapply(series[, "a"], 4, function(x) c(top = max(x)), fill = NA))
  expect_same_as_base(zoo::rollapply(series, 4, range, align = "left"))
  expect_same_as_base(zoo::rollapplyr(c(1, 2, 4, 5, 6), 1, checked_root))
})

test_that("`%do%` leaves alone a variable that no task sets", {
  skip_if_not_installed("foreach")
  withr::local_package("foreach")
  kept <- 5
  gpuize(foreach(k = 1:3) %do% {
    if (k > 0) return(0)
    kept <- never_set <- k
  })
  expect_identical(kept, 5)
  expect_error(never_set, "never_set")
})

test_that("a fallback passes purrr's arguments in purrr's words", {
  skip_if_not_installed("purrr")
  samples <- list(c(1, 4, 2), c(5, 9, 3))
  tests <- suppressMessages(gpuize(purrr::map2(samples, list(1:3), t.test), .fallback = TRUE))
  expect_identical(tests, purrr::map2(samples, list(1:3), t.test))
})

test_that("a call is refused if any function of it would read another value on the original's workers", {
  for (package in c("pbapply", "boot", "future.apply", "furrr")) skip_if_not_installed(package)
  cluster <- parallel::makeCluster(2L)
  withr::defer(parallel::stopCluster(cluster))
  parallel::clusterEvalQ(cluster, scale_by <- 2)
  workspace <- globalenv()
  workspace$scale_by <- 3
  withr::defer(rm("scale_by", envir = workspace))
  scaled <- `environment<-`(function(x, ...) x[[1L]] * scale_by, workspace)
  expect_other_value <- function(code) expect_error(code, "their own `scale_by`", class = "gpuapply_unsupported")
  expect_other_value(gpuize(pbapply::pbsapply(1:3, scaled, cl = cluster)))
  expect_other_value(gpuize(parallel::parSapply(cluster, 1:3, function(i, h) h(i), h = scaled)))
  expect_other_value(gpuize(boot::boot(cars$dist, scaled, 4L, parallel = "snow", ncpus = 2L, cl = cluster)))
  expect_other_value(gpuize(future.apply::future_sapply(1:3, scaled, future.globals = list(scale_by = 2))))
  given <- furrr::furrr_options(globals = list(scale_by = 2))
  expect_other_value(gpuize(furrr::future_map(1:3, scaled, .options = given)))
})

test_that("FUN keeps arguments that only look like the original's, and errors stand where the original has them", {
  for (package in c("pbapply", "future.apply", "foreach", "zoo", "purrr")) skip_if_not_installed(package)
  skip_on_os("windows")
  expect_same_as_base(parallel::mclapply(1:3, function(i, mc.reps = 1) i * mc.reps, mc.reps = 10))
  expect_same_as_base(future.apply::future_sapply(1:3, function(i, future.k = 1) i * future.k, future.k = 10))
  expect_same_as_base(pbapply::pbmapply(function(i, cl = 1) i * cl, 1:3, cl = 4:6))
  without_errors <- function(values) lapply(values, function(value) if (!inherits(value, "try-error")) value)
  root <- function(x) if (x == 3) stop("three") else sqrt(x)
  forked <- expression(parallel::mcmapply(root, 1:4, mc.cores = 2L), pbapply::pblapply(1:4, root, cl = 2L))
  for (call in forked) {
    got <- suppressWarnings(eval(bquote(gpuize(.(call)))))
    expect_identical(without_errors(got), without_errors(suppressWarnings(eval(call))))
  }
  `%do%` <- foreach::`%do%`
  `%:%` <- foreach::`%:%`
  expect_same_as_base(replay = TRUE, foreach::foreach(i = 1:2, .combine = c, .errorhandling = "remove") %:%
                        foreach::foreach(j = 1:2, .combine = c) %do% root(i + j))
  rolled <- function(v, ...) gpuize(zoo::rollapply(v, 3L, ...))
  expect_identical(rolled(1:12, max), zoo::rollapply(1:12, 3L, max))
  expect_same_as_base(purrr::map_if(c(a = 1, b = 3, c = 2), ~ .x > 2, ~ .x * 2, .else = ~ c(.x, 0)))
  expect_same_as_base(purrr::modify_if(c(1, 3, 2), ~ .x > 2, sqrt, .else = function(x) -x))
  expect_same_as_base(purrr::map_if(1:3, ~ .x > 2, round, 1L, .else = signif), or_refuse = TRUE)
})
