# gpuize() on base R's calls, and how it finds them. The oracle puts any call that has no twin within gpuize().

local_usual_seed()
plots <- data.frame(
  y = rnorm(60), n = rpois(60, 4), x = runif(60), site = factor(rep(c("a", "b", "c"), 20), c("a", "b", "c", "d")),
  year = rep(2001:2002, each = 30)
)
spread <- function(x, scale = 1) scale * (max(x) - min(x))
checked_root <- function(x) {
  if (x == 3) stop("three")
  if (x == 2) warning("two")
  sqrt(x)
}

test_that("the calls that have twins run within a larger expression", {
  m <- matrix(1:12, 3, dimnames = list(letters[1:3], NULL))
  expect_same_as_base(do.call(rbind, lapply(1:5, function(i) c(i = i, root = sqrt(i)))))
  expect_same_as_base(unlist(Map(f = function(a, b) a + b, c(p = 1, q = 2), b = 3:4)))
  expect_same_as_base(t(base::sapply(1:4, function(i, loading) i * c(1, loading), loading = 0.5)))
  expect_same_as_base(do.call(mapply, c(function(a, b) a / b, expand.grid(a = 1:2, b = 3:4))))
  expect_same_as_base(vapply(1:4, sqrt, 0) + mapply(`+`, 1:4, 2))
  expect_same_as_base(round(apply(m, 1, spread, scale = 0.5), 1))
  expect_same_as_base(outer(1:3, 1:2, function(a, b) a / b)[2, ])
  expect_same_as_base(with(plots, sapply(1:3, function(k) sum(sapply(y, function(v) v^k)))))
  expect_identical(gpuize(mean(replicate(20, runif(1))), .seed = 1), mean(gpuReplicate(20, runif(1), .seed = 1)))
})

test_that("a function around the loop sees the call as it is written", {
  expect_same_as_base(t.test(sapply(1:9, function(i) sqrt(i))))
  expect_same_as_base(data.frame(base::sapply(1:3, function(i) stats::sd(1:4 * i))))
})

test_that("assignments, braces and visibility are those of the expression", {
  expect_invisible(gpuize(roots <- sapply(1:3, sqrt)))
  expect_identical(roots, sqrt(1:3))
  expect_visible(gpuize(sapply(1:3, sqrt)))
  total <- gpuize({
    square <- function(x) sum(sapply(1:2, function(k) x * x))
    suppressWarnings(squares <- sapply(1:4, square))
    sum(sapply(squares, sqrt))
  })
  expect_identical(squares, 2 * (1:4)^2, ignore_attr = TRUE, tolerance = 0)
  expect_identical(total, sum(sqrt(squares)))
  expect_identical(gpuLastRun()[c("items", "replayed")], list(items = 8, replayed = 0))
})

test_that("return(), on.exit() and the target of an assignment act as they would without gpuize()", {
  early <- function() {
    gpuize(suppressWarnings(if (sapply(1:3, sqrt)[[1L]] == 1) return("early")))
    "late"
  }
  expect_identical(early(), "early")
  tidy <- function() {
    gpuize(on.exit(cat(sapply(1:2, abs))))
    cat("first ")
  }
  expect_output(tidy(), "first 1 2")
  parts <- list(a = 1, b = 2)
  gpuize(levels(parts[[which.max(sapply(1:2, sqrt))]]) <- "top")
  expect_identical(levels(parts$b), "top")
})

test_that("further arguments reach FUN as they would in the original", {
  expect_same_as_base(Map(cbind, 1:2, MoreArgs = list(5)))
  expect_error(gpuize(sapply(1:2, function(x, .seed) x, .seed = 5)), "`.seed` is one", class = "gpuapply_bad_argument")
  y <- 0
  mean_of <- function(d, column) mean(eval(substitute(column), d)) + 0 * Sys.getpid()
  rows <- structure(plots, class = c("rows", "data.frame"))
  got <- suppressMessages(gpuize(by(rows, rows$year, mean_of, y), .fallback = TRUE))
  expect_identical(got, by(rows, rows$year, mean_of, y))
})

test_that("functions are known by what they are", {
  each <- lapply
  expect_same_as_base(each(1:3, sqrt))
  expect_identical(gpuize({
    each <- function(X, FUN) "mine"
    each(1:3, sqrt)
  }), "mine")
  each <- lapply
  lapply <- function(X, FUN) "mine"
  expect_error(gpuize(lapply(1:3, sqrt)), "found no loop in `lapply", class = "gpuapply_bad_argument")
  expect_error(gpuize(function(x) sapply(x, sqrt)), "found no loop")
  expect_error(gpuize(combn(4, 2)), "found no loop")
  expect_error(gpuize(each(1:3, sqrt), seed = 1), "start with a dot")
})

test_that("pipes lead into gpuize(), and run within it", {
  skip_if_not_installed("magrittr")
  `%>%` <- magrittr::`%>%`
  expect_same_as_base(1:4 %>% lapply(function(i) 1:i) %>% sapply(sum) %>% rev())
  expect_identical(gpuLastRun()$items, 8)
  expect_identical(1:5 %>% sapply(sqrt) %>% gpuize() %>% sum(), sum(sqrt(1:5)))
  expect_identical(gpuLastRun()$items, 5)
})

test_that("`...` is passed on, and each argument is evaluated once", {
  through <- function(...) gpuize(aggregate(...))
  expect_identical(through(y ~ site, plots, spread, scale = 2), aggregate(y ~ site, plots, spread, scale = 2))
  expect_same_as_base(ave(rnorm(60), sample(3, 60, TRUE), FUN = cumsum))
})

test_that("two loops under one seed draw different numbers, and the same ones each time", {
  twice <- function() gpuize(cbind(replicate(5, runif(1)), replicate(5, runif(1))), .seed = 3)
  expect_identical(twice(), twice())
  expect_identical(anyDuplicated(c(twice())), 0L)
})

test_that("`.seed = TRUE` takes the seed from R's generator", {
  drawn <- function(...) withr::with_seed(2, c(gpuReplicate(3, runif(1), ...), runif(1)))
  expect_identical(drawn(.seed = TRUE), drawn())
  expect_identical(withr::with_seed(2, gpuize(replicate(3, runif(1)), .seed = TRUE)), drawn()[1:3])
})

test_that("a refusal names the user's call, and `.fallback` runs it", {
  refused <- expect_error(gpuize(tapply(1:4, c(1, 1, 2, 2), function(x) Sys.getpid())), class = "gpuapply_unsupported")
  expect_identical(conditionCall(refused)[[1L]], quote(tapply))
  expect_message(value <- gpuize(ave(1:2, 1:2, FUN = function(x) Sys.getpid()), .fallback = TRUE), "base R")
  expect_identical(value, rep(Sys.getpid(), 2))
  expect_identical(gpuLastRun()$replayed, 2)
  expect_error(gpuize(tapply(1:2, 1:2, sum), .keep = TRUE), "`.keep` is for")
})

test_that("gpuExplain() and gpuVerify() take what gpuize() takes", {
  expect_identical(gpuExplain(tapply(plots$y, plots$site, spread))$items, 3)
  expect_identical(gpuExplain(gpuize(unlist(lapply(1:7, sqrt)), .device = "built-in"))$items, 7)
  verified <- gpuVerify(aggregate(y ~ site + year, plots, spread))
  expect_identical(verified$value, aggregate(y ~ site + year, plots, spread))
  expect_identical(verified$largest_difference, 0)
})

test_that("tapply() and by() keep empty cells, names and their call", {
  expect_same_as_base(tapply(plots$y, plots[c("site", "year")], spread, scale = 2, default = 0))
  expect_same_as_base(tapply(plots$n, plots$site, "range"))
  expect_same_as_base(tapply(plots$y, list(addNA(replace(plots$site, 1, NA))), spread, simplify = FALSE))
  expect_same_as_base(tapply(plots$y, plots$site, function(x) x[1] + runif(1)), random = TRUE)
  expect_error(gpuize(tapply(1:3, 1:2, sum)), "same length")
  expect_same_as_base(by(plots, plots$site, function(d, k) k * cor(d$x, d$y), k = 2))
  expect_same_as_base(by(plots[1:3], list(when = plots$year, plots$site), colMeans))
  expect_same_as_base(by(plots$y, plots$year, spread))
  expect_same_as_base(by(as.matrix(plots[1:3]), plots[4], function(d) sum(d$y)))
})

test_that("aggregate() and ave() run in each of their forms", {
  expect_same_as_base(aggregate(cbind(y, n) ~ site, data = plots, function(x) c(low = min(x), high = max(x))))
  expect_same_as_base(aggregate(. ~ site + year, plots, spread, subset = x > 0.2))
  expect_same_as_base(aggregate(plots[1:2], by = list(site = plots$site), FUN = sum))
  expect_same_as_base(aggregate(plots$y, plots["year"], quantile, probs = c(0.1, 0.9)))
  expect_same_as_base(aggregate(ts(plots$y, frequency = 12), nfrequency = 4, FUN = spread))
  expect_same_as_base(ave(plots$y, plots$year))
  expect_same_as_base(ave(plots$n, plots$site, plots$year, FUN = seq_along))
  expect_same_as_base(ave(c(1, 2, 4), 1:3, FUN = checked_root))
  expect_same_as_base(ave(1:4, 1:4, FUN = checked_root), raises = TRUE)
})

test_that("combn() gives its shapes", {
  expect_same_as_base(combn(6, 3, function(i, w) sum(i * w), w = 1:3))
  expect_same_as_base(combn(c(a = 1.5, b = 2, c = 4), 2, rev))
  expect_same_as_base(combn(4, 2, function(i) diag(i)))
  expect_same_as_base(combn(c("y", "n", "x"), 2, function(v) cor(plots[[v[1]]], plots[[v[2]]]), simplify = FALSE))
  expect_same_as_base(combn(4, 2, function(i) list(sum(i))))
  expect_same_as_base(combn(4, 2, function(i) if (sum(i) < 6) i, simplify = FALSE))
  expect_error(gpuize(combn(2, 3, sum)), "n < m")
  expect_same_as_base(sapply(combn(4, 2, simplify = FALSE), sum) + 0)
  expect_identical(combinations(7, 4), combn(7, 4))
})

test_that("code reaches FUN through MoreArgs, and through the `...` of the user's function", {
  state <- y <- 0
  parts <- list(data.frame(i = 1:4, state = 4:1))
  expect_same_as_base(mapply(subset, parts, MoreArgs = alist(i > state), SIMPLIFY = FALSE))
  each <- function(...) gpuize(lapply(parts, subset, ...))
  expect_identical(each(state > 2), lapply(parts, subset, state > 2))
  by_year <- function(...) c(gpuize(by(plots, plots$year, ...)))
  expect_identical(by_year(with, max(y)), c(by(plots, plots$year, with, max(y))))
  expect_identical(by_year(max(y), FUN = with), by_year(with, max(y)))
})

test_that("an item that R evaluates has the original's words for its arguments", {
  tied <- matrix(c(1, 2, 2, 3, 2, 9), 2)
  expect_identical(suppressWarnings(gpuize(apply(tied, 1, wilcox.test))), suppressWarnings(apply(tied, 1, wilcox.test)))
  expect_identical(gpuize(tapply(plots$y, plots$year, t.test))[[1L]]$data.name, "X[[i]]")
  calls <- expression(Map(cbind, list(cars, cars), 1:2), combn(3, 2, data.frame, FALSE))
  for (call in calls) expect_identical(suppressMessages(eval(call("gpuize", call, .fallback = TRUE))), eval(call))
})

test_that("aggregate(), combn() and ave() keep the type of their values", {
  expect_same_as_base(aggregate(plots$n, plots["year"], max, simplify = FALSE))
  expect_same_as_base(combn(factor(c("u", "v", "w")), 2, rev))
  expect_same_as_base(ave(cars, FUN = identity))
})

test_that("messages keep their order, and nothing is said after a failure", {
  noisy <- function(i) {
    message(i)
    checked_root(i) > 0
  }
  said <- capture_messages(suppressWarnings(try(gpuize(Filter(noisy, c(1, 2, 5, 3, 4))), silent = TRUE)))
  expect_identical(said, paste0(c(1, 2, 5, 3), "\n"))
})

test_that("aggregate() draws the rows that R does, and two maps that both print are not run as one", {
  d <- data.frame(x = 1:20, g = 1:20 %% 5)
  expect_same_as_base(aggregate(x ~ g, d, function(x) range(x), subset = sample(20L, 6L)))
  expect_same_as_base(aggregate(x ~ g, d[sample(20L, 6L), ], function(x) range(x)))
  loud <- function(f) {
    force(f)
    function(x) {
      cat("here\n")
      f(x)
    }
  }
  fit <- loud(function(k) lm(mpg ~ wt, mtcars[-k, ]))
  expect_error(gpuize(sapply(lapply(1:3, fit), loud(deviance))), class = "gpuapply_unsupported")
})
