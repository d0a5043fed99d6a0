# gpuize() on `for` loops whose turns become items. The plain loop is the oracle, for every variable that it leaves.

local_usual_seed()

test_that("turns fill cells and rows", {
  x <- c(a = 1.5, b = -2, c = 4, d = 0.25)
  m <- matrix(1:12 / 4, 4, dimnames = list(names(x), NULL))
  out <- numeric(4)
  expect_loop(for (i in 1:4) out[i] <- x[i]^2, 4)
  named <- x
  expect_loop(for (k in names(x)) named[k] <- sum(m[k, ]), 4)
  rows <- matrix(NA, 4, 2, dimnames = list(NULL, c("lo", "hi")))
  expect_loop(for (i in seq_len(nrow(rows))) rows[i, ] <- range(m[i, ]), 4)
  expect_loop(for (i in 4:1) rows[i, "lo"] <- rows[i, "hi"] <- i, 4)
  expect_loop(for (i in 1:4) rows[i, c("hi", "lo")] <- c(i, -i), 4)
})

test_that("turns fill columns, slabs and ranges", {
  x <- c(a = 1.5, b = -2, c = 4, d = 0.25)
  m <- matrix(1:12 / 4, 4)
  columns <- matrix(0L, 4, 3)
  expect_loop(for (j in 1:3) columns[, j] <- rank(m[, j] * x), 3)
  cube <- array(0, c(3, 3, 4))
  expect_loop(for (k in 1:4) cube[, , k] <- crossprod(m[-k, ]), 4)
  flat <- numeric(8)
  expect_loop(for (i in 1:4) flat[(2 * i - 1):(2 * i)] <- m[i, 1:2], 4)
  labels <- character(4)
  expect_loop(for (i in 1:4) if (x[i] > 1) labels[i] <- "high" else labels[i] <- "low", 4)
})

test_that("what is filled grows and changes type as in R", {
  x <- c(3, 1, 4, 1, 5)
  grown <- c()
  expect_loop(for (i in c(2, 5, 3)) grown[i] <- x[i] > 2, 3)
  by_name <- numeric()
  expect_loop(for (k in c("u", "v", "u")) by_name[k] <- nchar(k) + x[1], 3)
  mixed <- logical(5)
  expect_loop(for (i in 1:5) mixed[i] <- if (i == 1) TRUE else if (i == 2) 2.5 else if (i == 3) "a" else FALSE, 5)
  repeated <- numeric(5)
  expect_loop(for (i in 1:5) repeated[x[i]] <- i, 5)
})

test_that("turns fill lists", {
  x <- c(3, 1, 4, 1, 5)
  items <- list()
  expect_loop(for (i in 1:5) items[[i]] <- list(id = i, head = x[1:i]), 5)
  expect_loop(for (i in 1:3) items[[i]] <- if (i != 2) i, 3)
  expect_loop(for (i in 1:5) if (x[i] > 2) items[[length(items) + 1]] <- c(at = i), 5)
})

test_that("turns fill a data frame's cells", {
  d <- data.frame(n = c(10, 20, 40), sd = c(1, 2, 3), power = NA)
  expect_loop(for (i in 1:nrow(d)) d$power[i] <- pnorm(sqrt(d$n[i]) / d[i, "sd"] - 2), 3) # nolint: seq_linter.
  expect_loop(for (i in 1:3) d$fresh[i] <- d$n[i] + 1, 3)
  expect_loop(for (i in 1:3) d[i, "other"] <- i, 3)
  expect_loop(for (i in 1:3) {
    row <- d[i, ]
    d$power[i] <- row$n * row$sd
  }, 3)
  expect_loop(for (i in 1:3) {
    d[i, "power"] <- d$n[i] / 7
    d$fresh[i] <- d$power[i] > 2
  }, 3)
})

test_that("turns fill a data frame's rows, and records", {
  e <- data.frame(a = integer(3), b = character(3))
  expect_loop(for (i in 1:3) e[i, ] <- list(i / 2, letters[i]), 3)
  expect_loop(for (i in 1:3) e[nrow(e) + 1, ] <- data.frame(a = i, b = "z"), 3)
  record <- list(estimate = numeric(3), setting = 2)
  expect_loop(for (i in 1:3) record$estimate[i] <- record$setting^i, 3)
})

test_that("turns append", {
  x <- c(3, 1, 4, 1, 5)
  kept <- rows <- columns <- frames <- NULL
  expect_loop(for (v in x) if (v > 1) kept <- c(kept, root = sqrt(v)), 5)
  expect_loop(for (v in x) kept <- append(kept, seq_len(v)), 5)
  expect_loop(for (v in x) kept <- c(v, kept), 5)
  expect_loop(for (v in x) {
    row <- c(a = v, b = -v)
    rows <- rbind(rows, row)
    columns <- cbind(columns, row * 2)
  }, 5)
  expect_loop(for (i in 1:5) frames <- rbind(frames, data.frame(i, v = x[i], kind = "plain")), 5)
  frames <- data.frame()
  expect_loop(for (i in 1:5) frames <- rbind(frames, data.frame(i, v = c(slope = x[i]))), 5)
})

test_that("totals have the loop's bits", {
  x <- 1 / (1:3000)
  total <- 0
  expect_loop(for (v in x) total <- total + v, 3000, rel = 0, abs = 0)
  count <- 0L
  highest <- -Inf
  sums <- c(0, 0)
  bins <- integer(4)
  expect_loop(for (i in 1:300) {
    count <- count + (x[i] > 0.01)
    highest <- max(highest, x[i] * i %% 7)
    sums <- sums + c(x[i], 1) - x[i + 1]
    bins[i %% 4 + 1] <- bins[i %% 4 + 1] + 1L
  }, 300, rel = 0, abs = 0)
  count <- .Machine$integer.max - 2L
  expect_loop(for (i in 1:5) count <- count + i, 5)
  best <- Inf
  expect_loop(for (i in 1:20) {
    loss <- abs(x[i] - 0.13)
    if (loss < best) {
      best <- loss
      where <- c(i, x[i])
    }
  }, 20)
})

test_that("loops nest", {
  x <- c(3, 1, 4, 1, 5)
  m <- diag(5)
  expect_loop(for (i in 1:4) for (j in (i + 1):ncol(m)) m[i, j] <- m[j, i] <- x[i] / x[j], 10)
  expect_loop(for (i in 1:4) for (j in (i + 1):5) {
    m[i, j] <- x[i] - x[j]
    m[j, i] <- m[i, j]
  }, 10)
})

test_that("a counter gives each turn its place", {
  pairs <- matrix(0, 10, 3)
  k <- 1
  expect_loop(for (i in 1:4) for (j in (i + 1):5) {
    pairs[k, ] <- c(k, i, j)
    k <- k + 1
  }, 10)
})

test_that("an inner loop counts, adds and appends", {
  x <- c(3, 1, 4, 1, 5)
  pairs <- matrix(0, 10, 3)
  found <- NULL
  hits <- total <- k <- 0
  expect_loop(for (i in 1:5) {
    scaled <- x / x[i]
    for (j in seq_len(i - 1)) {
      if (scaled[j] == 1) next
      hits <- hits + 1
      total <- total + scaled[j]
      k <- k + 1
      pairs[k, 1] <- j
      found <- rbind(found, c(i = i, j = j))
    }
  }, 5, rel = 0, abs = 0)
})

test_that("a turn reads its own cells", {
  x <- y <- c()
  expect_loop(for (i in 1:6) {
    x[i] <- rnorm(1)
    y[i] <- x[i]^2
  }, 6, random = TRUE)
  expect_loop(for (i in seq_along(x)) x[i] <- max(x[i], 0) / length(x), 6)
  paths <- matrix(NA, 6, 5)
  expect_loop(for (i in 1:6) {
    paths[i, 1] <- 100
    for (t in 2:ncol(paths)) paths[i, t] <- paths[i, t - 1] * exp(rnorm(1, 0, 0.1))
  }, 6, random = TRUE)
})

test_that("a turn overwrites a buffer", {
  y <- NULL
  draws <- rep(NA, 7)
  series <- numeric(7)
  expect_loop(for (i in 1:6) {
    for (j in seq_along(draws)) draws[j] <- runif(1)
    for (j in 2:7) series[j] <- 0.5 * series[j - 1] + draws[j]
    y[i] <- mean(draws) + coef(lm(series ~ draws))[[2]]
  }, 6, random = TRUE)
  fits <- list()
  expect_loop(for (i in 1:3) {
    fits[[i]] <- list(a = i)
    fits[[i]]$b <- fits[[i]]$a / 2
  }, 3)
})

test_that("locals are left by the last turn that set them", {
  x <- c(3, 1, 4, 1, 5, 0)
  out <- numeric(6)
  never <- "as before"
  expect_loop(for (i in 1:6) {
    if (x[i] == 0) next
    if (x[i] == 4) four <- i
    if (x[i] > 9) never <- i
    if (x[i] > 2) c <- 2 else if (x[i] <= 2) c <- 3
    out[i] <- x[i]
  }, 6)
})

test_that("R repeats the last turn for its locals, and counts it, unless turns are few and long", {
  x <- matrix(sin(1:60), 20)
  out <- numeric(20)
  expect_loop(for (i in 1:20) out[i] <- sum(x[i, ]), 20)
  expect_identical(gpuLastRun()$replayed, 0)
  expect_loop(for (i in 1:20) {
    row <- x[i, ]
    out[i] <- sum(row)
  }, 20)
  expect_identical(gpuLastRun()$replayed, 1)
  expect_loop(for (i in 1:20) {
    inverse <- solve(crossprod(x[-i, ] + 1:19))
    out[i] <- inverse[1, 1]
  }, 20, rel = 1e-7)
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("a local is left as the rest of the last turn changed it by reference", {
  out <- numeric(3)
  counting <- function(calls = 0) function(x) (calls <<- calls + 1) * x
  gpuize(for (i in 1:3) {
    f <- counting()
    out[i] <- f(i) + f(1)
  })
  expect_identical(environment(f)$calls, 2)
  add_to <- function(box, x) box$total <- box$total + x
  gpuize(for (i in 1:3) {
    box <- new.env()
    box$total <- 1
    out[i] <- add_to(box, i)
  })
  expect_identical(box$total, 4)
  power <- function(p) function(x) x^p
  gpuize(for (i in 1:3) {
    f <- power(i)
    out[i] <- f(2)
  })
  i <- 1
  expect_identical(f(2), 8)
})

test_that("locals may be functions or fits, and a loop may end early", {
  x <- c(3, 1, 4, 1, 5, 0)
  out <- numeric(6)
  expect_loop(for (i in 1:6) {
    half <- function(v) v / 2 + i
    fit <- lm(mpg ~ wt, mtcars[-i, ])
    t <- coef(fit)[[2]]
    out[i] <- half(t)
  }, 6)
  expect_loop(for (i in 1:6) {
    if (x[i] > 2) w <- 1 else if (x[i] <= 2) w <- 2
    i <- i + 1
    out[i] <- w
  }, 6)
  expect_loop(for (i in 1:5000) {
    root <- sqrt(i)
    if (root > 40) break
    out[i] <- root
  }, 5000)
})

test_that("a body may end with rm() and gc()", {
  x <- c(3, 1, -4, 1)
  out <- numeric(4)
  half <- "as before"
  expect_loop(for (i in 1:4) {
    half <- x[i] / 2
    out[i] <- half
    rm(half)
    invisible(gc())
  }, 4)
  expect_identical(gpuLastRun()$replayed, 0)
  expect_loop(for (i in 1:4) {
    early <- x[i]
    if (early < 0) stop("negative")
    late <- out[i] <- sqrt(early)
    rm(early, late)
  }, 4, raises = TRUE)
  expect_loop(for (i in 2:4) {
    step <- out[i - 1] * x[i]
    out[i] <- step
    rm(step)
  }, 1)
  expect_error(gpuize(for (i in 1:4) {
    out[i] <- x[i]
    rm(x)
  }), "`rm(x)`", fixed = TRUE, class = "gpuapply_unsupported")
})

test_that("the user's functions and formulas see the turn's variables", {
  spread <- function() sd(rnorm(n))
  twice <- function() 2 * spread()
  model <- y ~ x
  out <- NULL
  expect_loop(for (n in c(5, 10, 20)) {
    x <- seq_len(n)
    y <- x + rnorm(n)
    out <- c(out, twice(), coef(lm(model)))
  }, 3, random = TRUE)
})

test_that("an error or a warning in a turn leaves what the plain loop does", {
  x <- c(3, 1, 4, -1, 5)
  out <- numeric(5)
  total <- 0
  expect_loop(for (i in 1:5) {
    before <- x[i] * 2
    total <- total + before
    if (x[i] < 0) stop("negative at ", i)
    after <- sqrt(x[i])
    out[i] <- after
  }, 5, raises = TRUE)
  expect_loop(for (i in 1:5) out[i] <- sqrt(x[i]), 5)
})

test_that("so does a fill that fails", {
  x <- c(3, 1, 4, -1, 5)
  out <- total <- 0
  m <- matrix(0, 3, 2)
  expect_loop(for (i in 1:5) {
    total <- total + 1 / i
    m[i, ] <- x[i]
    late <- i
  }, 5, raises = TRUE)
  buffer <- c(NA, NA)
  expect_loop(for (i in 1:5) {
    m[i, 1] <- i
    for (j in 1:2) buffer[j] <- i / j
    out[i] <- sum(buffer)
  }, 5, raises = TRUE)
  expect_loop(for (i in 1:5) tryCatch(m[i, ] <- -x[i], error = function(e) NULL), 5, replay = TRUE)
})

test_that("a loop goes through lists, factors and nothing", {
  out <- NULL
  expect_loop(for (column in mtcars[1:3]) out <- c(out, mean(column)), 3)
  expect_loop(for (level in factor(c("b", "a"))) out <- c(out, level == "a"), 2)
  gpuize(for (i in integer()) out <- 1)
  expect_null(i)
  expect_length(out, 5L)
})

test_that("a column is named after the user's own code", {
  x <- c(1, 2)
  parts <- as.list(1:9)
  out <- list()
  expect_loop(for (i in 1:2) out[[i]] <- cbind(data.frame(a = 1), parts[[i]]), 1)
  expect_loop(for (i in 1:2) {
    out[[i]] <- cbind(1, x[i])
    x[i] <- 0
  }, 2)
})
