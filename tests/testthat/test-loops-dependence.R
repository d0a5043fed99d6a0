# gpuize() on `for` loops whose turns depend on each other, openly or not, and on those that it refuses.

local_usual_seed()

test_that("a chain runs as one item", {
  e <- sin(1:200)
  level <- numeric(200)
  expect_loop(for (t in 2:200) level[t] <- 0.9 * level[t - 1] + e[t], 1)
  expect_identical(gpuLastRun()$replayed, 0)
  root <- 1
  trail <- NULL
  expect_loop(for (step in 1:50) {
    change <- function(r) (r^2 - 2) / (2 * r)
    if (abs(change(root)) < 1e-9) break
    if (step == 2) second <- root
    if (step == 99) never <- root
    root <- root - change(root)
    trail <- c(trail, root)
  }, 1)
  expect_identical(gpuLastRun()$replayed, 0)
  d <- mtcars[c("mpg", "wt")]
  weights <- rep(1, 32)
  expect_loop(for (round in 1:5) {
    fit <- lm(mpg ~ wt, d, weights = weights)
    weights <- 1 / (1 + unname(resid(fit))^2)
  }, 1)
  expect_loop(for (t in 1:5) {
    root <- root - 0.5
    if (root < 0) stop("below zero at ", t)
  }, 1, raises = TRUE)
})

test_that("a chain draws the plain loop's numbers, or with `.seed` a stream for each turn", {
  now <- 0
  kept <- numeric(700)
  metropolis <- quote(for (step in seq_along(kept)) {
    proposed <- now + rnorm(1)
    if (runif(1) < exp((now^2 - proposed^2) / 2)) now <- proposed
    kept[step] <- now
  })
  eval(bquote(expect_loop(.(metropolis), 1)))
  expect_identical(gpuLastRun()$replayed, 0)
  eval(bquote(expect_loop(.(metropolis), 1, random = TRUE)))
  expect_identical(gpuLastRun()$replayed, 0)
  expect_error(eval(bquote(gpuize(.(metropolis), .precision = "single"))), "depend on each other through `now`")
})

test_that("turns that call set.seed() get R's numbers, and leave its generator", {
  out <- numeric(9)
  study <- function(seed) {
    set.seed(seed)
    mean(rnorm(4))
  }
  expect_loop(for (i in 1:9) out[i] <- study(100 + i), 9)
  expect_loop(for (i in 1:9) {
    set.seed(i)
    if (i < 4) early <- runif(1)
    out[i] <- runif(1)
    if (i == 6) break
  }, 9)
  expect_loop(for (i in 1:9) {
    if (i %% 4 == 0) set.seed(i)
    out[i] <- runif(1)
  }, 1)
})

test_that("turns print once, and in order", {
  out <- labels <- NULL
  expect_loop(for (i in 1:9) {
    root <- sqrt(5 - i)
    if (i %% 3 == 0) cat("turn", i, "\n")
    out[i] <- root
  }, 9, prints = TRUE, replay = TRUE)
  expect_loop(for (i in 1:4) labels[i] <- sprintf("%.2f", out[i]), 4, r_steps = TRUE)
  expect_loop(for (i in 2:4) print(out[i] <- out[i - 1] / 3), 1, prints = TRUE, r_steps = TRUE)
})

test_that("hidden dependence gives the plain loop's answer", {
  x <- c(3, 1, 4, 1, 5)
  out <- numeric(5)
  expect_loop(for (i in 1:5) {
    if (x[i] > 2) last <- x[i]
    out[i] <- last
  }, 1)
  expect_loop(for (i in x) out[i] <- out[i] * out[i] + 1, 1)
  items <- as.list(x)
  expect_loop(for (i in 1:3) if (items[[i]] == 1) items[[i]] <- NULL, 1)
  buffer <- numeric(5)
  expect_loop(for (i in 1:5) {
    for (j in seq_len(x[i])) buffer[j] <- i
    out[i] <- sum(buffer)
  }, 1)
})

test_that("a vector that turns grow by name keeps the names of all, in their order", {
  means <- NULL
  out <- numeric(4)
  expect_loop(for (i in 1:4) {
    key <- names(iris)[i]
    means[key] <- iris[1L, i]
    out[i] <- max(means)
  }, 1)
  pair <- numeric()
  rows <- matrix(0, 4, 2)
  expect_loop(for (i in 1:4) {
    for (key in if (i > 2) c("a", "b") else c("b", "a")) pair[key] <- i * (key == "a")
    rows[i, ] <- pair
  }, 1)
  pair <- numeric()
  expect_loop(for (i in 1:4) {
    for (key in c("a", "b")) pair[key] <- i * (key == "a")
    rows[i, ] <- pair
  }, 4)
})

test_that("labels that binding takes from code are the user's", {
  rows <- NULL
  gpuize(for (i in 1:2) rows <- rbind(rows, c(i, 2), deparse.level = 2L), .fallback = TRUE) |> suppressMessages()
  expect_identical(rownames(rows), rep("c(i, 2)", 2L))
})

test_that("predictions may go into the data that each turn fits", {
  d <- cbind(mtcars, guess = NA_real_)
  want <- vapply(1:32, function(i) predict(lm(mpg ~ wt, d[-i, ]), d[i, ]), 0)
  gpuize(for (i in 1:32) {
    fit <- lm(mpg ~ wt, d[-i, ])
    d$guess[i] <- predict(fit, d[i, ])
  })
  expect_equal(d$guess, want)
})

test_that("turns may depend on each other through a function or an inner loop's bounds", {
  x <- c(3, 1, 4, 1, 5)
  out <- numeric(5)
  calls <- 0
  counted <- function(v) {
    calls <<- calls + 1
    v * calls
  }
  expect_loop(for (i in 1:5) out[i] <- counted(x[i]), 1)
  d <- data.frame(p = x)
  expect_loop(for (i in 1:5) {
    d$fresh[i] <- i
    out[i] <- ncol(d)
  }, 1)
  wide <- matrix(0, 2, 2)
  expect_loop(for (i in 1:2) for (j in seq_len(ncol(wide))) wide <- cbind(wide, i), 1)
})

test_that("what reads the loop's variables from afar is refused", {
  out <- numeric(3)
  i <- 100
  tools <- list(peek = function() i)
  expect_error(gpuize(for (i in 1:3) out[i] <- tools$peek()), "changes `i`", class = "gpuapply_unsupported")
  expect_identical(list(i, out), list(100, numeric(3)))
  models <- list(mpg ~ I(wt^i))
  outcome <- try(gpuize(for (i in 1:3) out[i] <- coef(lm(models[[1]], mtcars))[[2]]), silent = TRUE)
  expect_s3_class(attr(outcome, "condition"), "gpuapply_unsupported")
  expect_error(gpuize(for (i in 1:3) out[1] <- 0.5 * out[1] + tools$peek()), "changes `i`")
  peek <- function() tryCatch(tools$peek(), error = function(e) 0)
  expect_error(gpuize(for (i in 1:3) out[i] <- if (i == 2) peek() else 1), "changes `i`")
  shift <- 0
  bump <- list(function(by) shift <<- by)
  expect_error(gpuize(for (i in 1:3) out[i] <- if (i == 2) bump[[1]](i) else shift), class = "gpuapply_unsupported")
})

test_that("a handler may count, and a turn may replace a field", {
  failed <- 0
  out <- numeric(20)
  expect_loop(for (i in 1:20) out[i] <- tryCatch(if (runif(1) < 0.3) stop("no") else i, error = function(e) {
    failed <<- failed + 1
    NA
  }), 20, random = TRUE)
  shuffled <- cars
  expect_loop(for (i in 1:20) {
    shuffled$dist <- sample(cars$dist)
    out[i] <- cor(shuffled)[1, 2]
  }, 20, random = TRUE)
})

test_that("a refusal quotes the user's code, and changes nothing", {
  out <- numeric(3)
  refusal_of <- function(code) conditionMessage(expect_error(code, class = "gpuapply_unsupported"))
  expect_match(refusal_of(gpuize(for (i in 1:3) out[i] <- Sys.getpid() + i)), "`Sys.getpid()`", fixed = TRUE)
  expect_match(refusal_of(gpuize(for (i in 1:3) out[i] <- .C("f", out[i]))), "`.C(\"f\", out[i])`", fixed = TRUE)
  expect_match(refusal_of(gpuize(for (i in 1:3) out[[i]] <- function() i)), "`out[[i]] <- function() i`", fixed = TRUE)
  expect_match(refusal_of(gpuize(for (i in 1:3) assign("out", i))), "`assign(\"out\", i)`", fixed = TRUE)
  expect_identical(out, numeric(3))
  expect_false(exists("i", inherits = FALSE))
  expect_error(gpuize(for (i in 1:3) out[i] <- i, .keep = TRUE), class = "gpuapply_bad_argument")
})

test_that("a fallback runs the plain loop, on the turns' streams", {
  first_above <- function(x, limit) {
    gpuize(for (v in x) if (v > limit) return(v), .fallback = TRUE)
    NA
  }
  expect_message(found <- first_above(1:9, 4), class = "gpuapply_fallback")
  expect_identical(found, 5L)
  out <- numeric(3)
  suppressMessages(gpuize(for (i in 1:3) out[i] <- runif(1) + 0 * Sys.getpid(), .fallback = TRUE, .seed = 4))
  expect_identical(out, gpuReplicate(3, runif(1), .seed = 4))
})

test_that("workers share the turns, and the tools see the job", {
  skip_if_not_installed("future")
  out <- numeric(6)
  total <- 0
  gpuize(for (i in 1:6) {
    u <- runif(1)
    out[i] <- u
    total <- total + i
  }, .future = TRUE, .seed = 4)
  expect_identical(list(out, total, u), list(gpuReplicate(6, runif(1), .seed = 4), 21, out[[6]]))
  expect_identical(gpuExplain(gpuize(for (i in 1:6) out[i] <- i))$items, 6)
  expect_identical(gpuVerify(gpuize(for (i in 1:6) out[i] <- i / 2))$largest_difference, 0)
  expect_identical(out, 1:6 / 2)
})

test_that("random loops leave what the plain loop does", {
  printed <- run_fuzzer(programs = "loops", engine = "built-in", seeds = "1:120", lanes = "auto", shrink = 5)
  expect_no_program_differs(printed)
  expect_gte(as.double(sub("^same +([0-9]+) .*", "\\1", grep("as items$", printed, value = TRUE))), 50)
})

test_that("a loop that starts again as one item has printed nothing", {
  d <- data.frame(p = 1:3)
  expect_loop(for (i in 1:3) {
    d$fresh[i] <- i
    cat(i, ncol(d), "\n")
  }, 1, prints = TRUE, r_steps = TRUE)
  show <- function(condition) {
    cat("<", conditionMessage(condition))
    invokeRestart("muffleMessage")
  }
  said <- function(code) capture.output(withCallingHandlers(code, message = show))
  loop <- quote(for (i in 1:9) {
    cat(i, "")
    message("after ", i)
    if (i == 3) break
  })
  expect_identical(said(eval(call("gpuize", loop))), said(eval(loop)))
})

test_that("get() finds what earlier turns have left", {
  level <- 0
  shift <- 1
  expect_loop(for (i in 1:3) {
    level <- level / 2 + get("shift")
    if (i == 2) shift <- 5
  }, 1)
  buffer <- c(0, 0)
  out <- numeric(3)
  expect_loop(for (i in 1:3) {
    before <- sum(get("buffer"))
    for (j in 1:2) buffer[j] <- i
    out[i] <- before + sum(buffer)
  }, 1)
})

test_that("a loop that changes or tests its variables unseen is refused", {
  count <- 0
  increase <- function(x) eval.parent(substitute(x <- x + 1))
  put <- function(value, where = parent.frame()) where$count <- value
  expect_refused(gpuize(for (i in 1:3) increase(count)), "variables of its caller")
  expect_refused(gpuize(for (i in 1:3) put(i)), "variables of its caller")
  expect_refused(gpuize(for (i in 1:3) base::assign("count", i)), "base::assign")
  expect_refused(gpuize(for (i in 1:3) do.call("assign", list("count", i))), "do.call")
  expect_refused(gpuize(for (i in 1:3) count <- count + get0("put", inherits = FALSE)), "get0")
  has_run <- function() exists("last")
  expect_refused(gpuize(for (i in 1:3) last <- has_run()), "changes `last`")
  holder <- list(cell = list2env(list(n = 0)))
  cell <- holder$cell
  expect_refused(gpuize(for (i in 1:3) {
    holder$cell$n <- i
    count <- count + cell$n
  }))
  expect_identical(c(count, cell$n), c(0, 0))
})

test_that("a default that is first read after the loop has changed its input is refused", {
  centred <- function(x, middle = mean(x)) {
    gpuize(for (i in seq_along(x)) if (x[i] > middle) x[i] <- x[i] - middle)
    x
  }
  expect_identical(centred(c(6, 1, 5)), c(2, 1, 1))
  sizes <- function(x, n = length(x), is_forced = FALSE, fallback = FALSE) {
    if (is_forced) force(n)
    out <- numeric(2)
    gpuize(.fallback = fallback, for (i in 1:2) {
      x <- c(x, i)
      out[i] <- n
    })
    out
  }
  expect_refused(sizes(1), "default of `n`")
  expect_identical(sizes(1, is_forced = TRUE), c(1, 1))
  expect_identical(suppressMessages(sizes(1, fallback = TRUE)), c(2, 2))
})

test_that("a loop is refused if a handler of its messages would see later turns", {
  out <- numeric(3)
  fill <- function(fallback = FALSE) {
    gpuize(.fallback = fallback, for (i in 1:3) {
      out[i] <- i
      message("turn")
    })
    out
  }
  expect_refused(tryCatch(fill(), message = identity), "sends messages")
  expect_identical(tryCatch(fill(fallback = TRUE), message = conditionMessage), "turn\n")
  expect_identical(tryCatch(suppressMessages(fill()), message = identity), c(1, 2, 3))
  note <- function(condition) out[i] <<- 0
  expect_refused(withCallingHandlers(gpuize(for (i in 1:3) message(i)), message = note), "sends messages")
})

test_that("another name for assign(), and a hidden reader of `t`, are refused", {
  z <- 0
  put <- assign
  expect_refused(gpuize(for (i in 1:3) put("z", i)), "put")
  expect_refused(gpuize(for (i in 1:3) {
    set <- assign
    set("z", i)
  }), "set <- assign")
  t <- 5
  tools <- list(reads = function() is.function(t))
  expect_refused(gpuize(for (i in 1:3) {
    t <- t(i)
    z[i] <- tools$reads()
  }), "changes `t`")
  tools <- list(calls = function(x) t(x))
  expect_loop(for (i in 1:3) {
    t <- t(i)
    z[i] <- tools$calls(t)
  }, 3)
})

test_that("a formula from an earlier turn belongs to the loop's frame", {
  gpuize(for (i in 1:3) {
    if (i == 1) model <- y ~ x
    if (i == 2) a <- b <- 1
  })
  expect_identical(environment(model), environment())
})

test_that("a new column is filled with the first value that is written to it", {
  twice <- repeated <- data.frame(p = 7:1)
  expect_loop(for (i in 1:5) {
    twice$r[i] <- i / 10
    seen <- twice$r[i]
    twice$r[i] <- i
  }, 1)
  expect_loop(for (i in 1:5) {
    for (k in 1:2) repeated$r[i] <- k + i
    seen <- repeated$r[i]
  }, 1)
})

test_that("a scratch vector is read as earlier turns have left it", {
  out <- numeric(4)
  grown <- NULL
  expect_loop(for (i in 1:4) {
    grown[1:2] <- c(i, 2 * i)
    out[i] <- sum(grown[-1])
    grown[3] <- 3 * i
  }, 1)
  grown <- NULL
  firsts <- list()
  expect_loop(for (i in 1:4) {
    grown[1] <- i
    firsts[[i]] <- grown[1]
    grown["b"] <- i
  }, 1)
  floors <- c(0, 2, 4)
  x <- c(5, 1, 3, 1)
  expect_loop(for (i in 1:4) {
    floors[1] <- x[i]
    floors[floors < floors[1]] <- floors[1]
    out[i] <- sum(floors)
  }, 1)
  pair <- c(0, 0)
  expect_loop(for (i in 1:4) {
    k <- 1
    pair[1] <- i
    out[i] <- sum(c(k <- 2, pair[k]))
    pair[2] <- i
  }, 1)
})

expect_as_plain <- function(loop) {
  frames <- replicate(2L, list2env(parent = globalenv(), list(
    out = numeric(4), x = c(5, 1, 3, 2), best = -Inf, picks = NULL, p = list(a = 1), total = 0, cells = integer(4),
    parts = list(1, 2, 3, 4), d = data.frame(x = 1:3, a = 0)
  )))
  eval(substitute(loop), frames[[1L]])
  suppressMessages(eval(call("gpuize", substitute(loop)), frames[[2L]]))
  left <- lapply(frames, function(frame) Filter(Negate(is.function), as.list(frame, sorted = TRUE)))
  expect_identical(left[[2L]], left[[1L]])
}

test_that("shapes are those of the moment", {
  expect_as_plain(for (i in 1:4) {
    if (x[i] > best) {
      best <- x[i]
      picks <- seq_len(i + 1)
    }
    out[i] <- length(picks)
  })
  expect_as_plain(for (i in 1:4) {
    p$b <- i
    out[i] <- length(p)
    p$b <- if (i > 9) i
  })
  expect_as_plain(for (i in 1:4) {
    total <- total + x
    out[i] <- length(total)
    total <- max(total)
  })
})

test_that("so are the types and lengths of columns, cells and lists", {
  expect_as_plain(for (i in 1:3) d[, "a"] <- d$x > i)
  expect_as_plain(for (i in 1:4) for (j in seq_len(2 + 0 * out[i])) if (i != 2) cells[i] <- j > 1 else cells[i] <- "no")
  expect_as_plain(for (i in 1:3) {
    parts[[i]] <- if (i > 9) i
    parts[[i]] <- i * 10
    out[i] <- parts[[i]]
  })
})

test_that("handlers change variables where R has them do so", {
  expect_as_plain(for (i in 1:4) {
    total <- total + tryCatch(if (i > 2) stop("late") else i, error = function(e) total <<- total + 100)
  })
  expect_as_plain(for (i in 1:4) {
    tryCatch(if (i > 2) stop("late"), error = function(e) {
      total <- 5
      total <<- total + 1
    })
  })
})

test_that("so do jumps, seeds and functions that are replaced", {
  expect_as_plain(for (i in 1:4) {
    for (j in if (i == 2) next else 1:2) best <- j
    total <- total + 1
    out[total] <- i
  })
  expect_as_plain(for (i in 1:3) {
    for (j in seq_len(i %% 2)) set.seed(i)
    picks <- c(picks, runif(1))
  })
  expect_as_plain(for (i in 1:3) {
    p <- function() 1
    total <- total * total + 1
    (function() p <<- 5)()
  })
})

test_that("a loop is refused where a handler or `<<-` would reach past what a device can keep", {
  out <- numeric(4)
  inside <- function() {
    gpuize(for (i in 1:4) tryCatch(out[i] <- if (i > 2) stop("no") else i, error = function(e) out[i] <<- 0))
  }
  expect_refused(inside(), "outside the loop's function")
  seen <- NULL
  current <- function() i
  noting <- function(condition) seen <<- c(seen, current())
  expect_refused(withCallingHandlers(gpuize(for (i in 1:4) out[i] <- sqrt(-i)), warning = noting), "at each warning")
  expect_refused(withCallingHandlers(gpuize(for (i in 1:4) message("at")), message = noting), "sends messages")
  expect_null(seen)
})

test_that("fields come in the order of their writes, and operands in R's order", {
  expect_as_plain(for (i in 1:3) {
    d$u[i] <- d$v[i] <- i
    out[i] <- d$u[i]
  })
  expect_as_plain(for (i in 1:4) {
    if (i == 1) p$c <- 1
    p$b <- i
    p$c <- 1
    parts[[i]] <- unlist(p)
  })
  expect_as_plain(for (i in 1:3) {
    j <- 1
    out[j] <- (j <- i) + out[j]
  })
})

test_that("the user's functions see their arguments and variables as R would show them", {
  `scaled<-` <- function(x, k, value) replace(x, k, value * weight)
  out <- numeric(4)
  weight <- 0
  expect_refused(gpuize(for (i in 1:4) {
    weight <- i
    scaled(out, i) <- 2
  }), "changes `weight`")
  series <- lapply(1:20, function(k) k + 1:3)
  frames <- list()
  gpuize(for (i in 1:4) frames[[i]] <- as.data.frame(series[[i]]), .fallback = TRUE) |> suppressMessages()
  expect_named(frames[[4L]], "series[[i]]")
  x <- c(1, 2, 3, 4)
  delayed <- function(a) function() a
  gpuize(for (i in 1:4) {
    later <- delayed(x[i])
    x[i] <- 0
    out[i] <- later()
  })
  expect_identical(out, numeric(4))
})

test_that("an error in the last turn's logged statement leaves a scratch vector as the turn before did", {
  x <- c(2, 3, NA)
  pair <- c(0, 0)
  out <- numeric(3)
  best <- 0
  expect_loop(raises = TRUE, for (i in 1:3) {
    if (x[i] > best) best <- x[i]
    for (j in 1:2) pair[j] <- i * j
    out[i] <- sum(pair)
    size <- out[i] * 0
  }, 3)
})
