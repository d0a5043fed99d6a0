# Code that looks at code, at its own call, and at environments.

test_that("code is quoted, built and evaluated as in R", {
  local_interpreter()
  slope <- D(quote(a * x^3), "x")
  expect_each_as_base(
    list(c(2, -1.5)),
    eval(quote(x + 1)), eval(expression(y <- x * 2, y + 1)), eval(slope, list(a = 2)), evalq(a * x, list(a = 3)),
    eval(call("max", x, 0)), eval(as.call(list(sum, x, 1, na.rm = TRUE))), eval(bquote(.(x) * 2 + x)),
    eval(substitute(a + b, list(a = x, b = quote(x)))), eval(parse(text = "x^2; x^3")), eval(str2lang("-x")),
    do.call(rbind, list(quote(x), b = 1)), do.call("sum", alist(x, x^2)), eval(x), eval(as.name("x")),
    attr(eval(deriv(~ x^2, "x")), "gradient"), c(eval(quote(return(x))), 0), length(quote(f(a, b))) + x,
    class(quote(x)), names(quote(f(a = 1))), is.call(quote(x)), vapply(quote(f(a, 1)), is.name, NA)
  )
  expect_each_as_base(list(list(1:3, 4:6)), {
    eval(quote(for (k in x) total <- if (k == x[1]) k else total + k))
    total
  })
})

test_that("a function sees the code of its arguments, and its own call", {
  local_interpreter()
  label <- function(a) deparse(substitute(a))
  labels <- function(...) vapply(as.list(substitute(list(...)))[-1L], deparse, "")
  call_of <- function(alpha, beta = 2, ...) match.call()
  through <- function(...) call_of(1, ...)
  again <- function(a, b = 1) if (b == 1) eval(`$<-`(match.call(), "b", 5), parent.frame()) else a * b
  expect_each_as_base(
    list(c(2, 3)),
    label(x + 1), label(x), label(2), labels(x, p = x / 2), call_of(be = x, x + 1, 3), through(x, z = 2), again(x),
    deparse((function(...) sys.call())(x, 1)), (function(a, b) nargs())(x), names(formals(call_of)), body(label),
    (function(a = c("p", "q")) eval(formals(sys.function())$a))()
  )
})

test_that("the code that R's own functions pass is refused where it is read, and only there", {
  local_interpreter()
  unread <- function(x) {
    name <- paste(deparse(substitute(x)), "and more")
    x + 1
  }
  expect_same_as_base(sapply(1:2, unread))
  expect_refused(gpuLapply(1:2, function(x) deparse(substitute(x))), "only R has")
  expect_refused(gpuLapply(1:2, function(x) deparse(bquote(f(.(x))))), "same for all items")
})

test_that("a string that differs by item picks the code", {
  local_interpreter()
  pick <- function(how = c("mean", "max", "min")) match.arg(how)
  a <- 1
  b <- 5
  expect_same_as_base(sapply(c("me", "max", "mi", "me"), pick))
  expect_same_as_base(sapply(c("a + b", "a * b", "a + b"), function(text) eval(parse(text = text))))
  expect_same_as_base(sapply(c("a", "b"), function(name) get(name) + exists(name)))
  expect_same_as_base(sapply(c("sum", "prod"), function(name) eval(call(name, 1:4)) + do.call(name, list(b))))
  expect_same_as_base(sapply(c("mean", "m"), pick), raises = TRUE)
})

test_that("an item has environments of its own", {
  local_interpreter()
  counter <- function() {
    own <- new.env()
    own$count <- 0
    list(add = function(by) assign("count", own$count + by, envir = own), own = own)
  }
  set_in_caller <- function(value) assign("made", value, envir = parent.frame())
  expect_each_as_base(
    list(list(1:3, c(2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0, 4, 5, 2, 3))),
    {
      it <- counter()
      for (k in x) it$add(k)
      get("count", it$own)
    },
    {
      set_in_caller(x)
      made
    },
    {
      if (x[1] > 1) late <- 1
      c(exists("late", inherits = FALSE), get0("late", ifnotfound = -1))
    },
    with(list2env(list(a = x)), a + 1), environment((function() function() x)())$x, mget(c("x", "x"))
  )
  shared <- new.env()
  expect_refused(gpuLapply(1:2, function(x) assign("a", x, envir = shared)), "outside FUN")
  expect_refused(gpuLapply(1:2, function(x) eval(quote(a <- 1), globalenv())), "outside FUN")
})

test_that("what the workspace holds is read anew in each call", {
  local_interpreter()
  f <- function(x) x + if (exists("gpuapply_extra", globalenv(), inherits = FALSE)) globalenv()$gpuapply_extra else 0
  withr::defer(rm("gpuapply_extra", envir = globalenv()))
  for (value in c(2, 5)) {
    expect_same_as_base(sapply(1:2, f))
    assign("gpuapply_extra", value, globalenv())
  }
  expect_same_as_base(sapply(1:2, f))
})

test_that("on.exit() runs at every way out, and an option that is set back is no change", {
  local_interpreter()
  traced <- function(x) {
    order <- numeric()
    inner <- function() {
      on.exit(order <<- c(order, 1))
      on.exit(order <<- c(order, 2), add = TRUE, after = FALSE)
      if (x == 2) return(5)
      if (x == 3) stop("three")
      6
    }
    c(tryCatch(inner(), error = function(e) 7), order)
  }
  expect_same_as_base(lapply(1:3, traced))
  briefly <- function(x) {
    old <- options(digits = 3, gpuapply.test = "on")
    on.exit(options(old))
    x + getOption("digits") + nchar(getOption("gpuapply.test"))
  }
  expect_same_as_base(sapply(1:2, function(x) briefly(x) + getOption("gpuapply.test", 0)))
  expect_refused(gpuSapply(1:2, function(x) length(options(digits = 3))), "does not set it back")
  expect_refused(gpuSapply(1:2, function(x) {
    old <- options(digits = 3)
    on.exit(options(old))
    format(x / 3)
  }), "reads the option `digits`")
})

test_that("an environment with an active binding still has its other variables", {
  local_interpreter()
  held <- list2env(list(rate = 2))
  makeActiveBinding("twice", function() 2 * held$rate, held)
  expect_each_as_base(
    list(1:2), x + exists("rate", held), x * get("twice", held), eval(quote(c(pi, x)), list(x = x), baseenv()),
    (function(how = c("a", "b")) eval(formals()$how)[x])()
  )
})

test_that("housekeeping within FUN changes nothing", {
  local_interpreter()
  y <- 100
  expect_same_as_base(sapply(1:3, function(x) {
    suppressPackageStartupMessages(library(stats))
    y <- x * 2
    z <- y + require("stats")
    if (x > 1) rm(y)
    gc()
    tryCatch(y + z, my_condition = function(e) NA)
  }))
  expect_refused(gpuSapply(1:2, function(x) require(compiler)), "attaches a package")
  own <- structure(list(message = "own", call = NULL), class = c("my_condition", "error", "condition"))
  expect_same_as_base(replay = TRUE, sapply(1:3, function(x) {
    tryCatch(if (x == 2) stop(own) else x, my_condition = function(e) -1, error = function(e) -2)
  }))
})

test_that("a formula that is made of a string finds the item's variables", {
  local_interpreter()
  y <- c(9, 9, 9, 1)
  expect_same_as_base(sapply(1:2, function(k) {
    y <- c(1, 3, 2, 5) * k
    coef(lm(as.formula("y ~ seq_len(4)")))
  }))
})

test_that("a call takes an item's values as arguments, and is then read, changed and evaluated", {
  expect_same_as_base(sapply(1:4, function(k) {
    call <- quote(mean(x = x, trim = 0.1))
    call$x <- c(k, 2, 7)
    call[[1L]] <- if (k > 2) quote(median) else quote(max)
    call$trim <- NULL
    c(eval(call), length(call), call$x, call[[2L]], nchar(names(call)), is.null(call$trim))
  }))
  expect_same_as_base(lapply(1:4, function(k) {
    call <- quote(list(a = 1))
    call$a <- k
    call[["a"]] <- 3
    call
  }))
  fit <- lm(mpg ~ wt, mtcars)
  expect_same_as_base(sapply(1:4, function(k) coef(eval(`$<-`(fit$call, "data", mtcars[-k, ])))))
  skip_if_not_installed("MASS")
  expect_same_as_base(rel = 1e-4, sapply(1:3, function(k) {
    fit <- MASS::fitdistr(precip[-k], "logistic")
    c(fit$estimate, fit$sd)
  }))
})

test_that("a function hands its formula, data, subset and weights to model.frame()", {
  ridge <- function(formula, data, subset, weights, lambda = 1) {
    call <- match.call()
    call <- call[c(1L, match(c("formula", "data", "subset", "weights"), names(call), 0L))]
    call$drop.unused.levels <- TRUE
    call[[1L]] <- quote(stats::model.frame)
    frame <- eval(call, parent.frame())
    x <- model.matrix(attr(frame, "terms"), frame)
    w <- if (is.null(model.weights(frame))) 1 else model.weights(frame)
    solve(crossprod(x, w * x) + lambda * diag(ncol(x)), crossprod(x, w * model.response(frame)))
  }
  expect_same_as_base(lapply(1:4, function(k) ridge(mpg ~ wt + hp, mtcars[-k, ], lambda = k)))
  expect_same_as_base(lapply(1:4, function(k) ridge(mpg ~ wt + factor(cyl), mtcars[-k, ], hp > 60 + k, qsec)))
  predictors <- delete.response(terms(Sepal.Length ~ Sepal.Width + Species))
  expect_same_as_base(lapply(1:4, function(k) {
    frame <- model.frame(predictors, iris[k, ], na.action = na.pass, xlev = list(Species = levels(iris$Species)))
    list(frame$Species, names(frame), model.matrix(predictors, frame)[1L, ])
  }))
  expect_same_as_base(lapply(1:4, function(k) as.matrix(model.frame(~ ., airquality[k + 0:5, 1:2]))))
})

test_that("a refusal within code that a package evaluates quotes the user's call", {
  skip_if_not_installed("lme4")
  expect_refused(gpuLapply(1:2, function(k) lme4::glmer(am ~ wt + (1 | cyl), mtcars[-k, ], binomial)), "lme4::glmer")
})

test_that("a part of some code that differs by item is evaluated in its place", {
  expect_same_as_base(lapply(c("k", "pi"), function(name) {
    k <- 2L
    part <- as.name(name)
    list(
      eval(call("is.numeric", part)), eval(bquote(class(.(part)))), eval(as.call(list(sqrt, part))),
      eval(substitute(is.integer(z), list(z = part))), do.call(is.numeric, list(part)), do.call(class, list(part), TRUE)
    )
  }))
  expect_same_as_base(lapply(list(quote(k), quote(-k), 3), function(part) {
    k <- 2L
    eval(bquote(c(.(part), .(k))))
  }))
  expect_same_as_base(lapply(c("wt", "hp"), function(name) coef(eval(bquote(lm(mpg ~ .(as.name(name)), mtcars))))))
})
