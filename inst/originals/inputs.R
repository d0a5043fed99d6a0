# What the probes of all entries are run on, and what their cases share.

fails <- function(code) tryCatch(is.null(list(code)), error = function(condition) TRUE)

numbers <- list(c(3, 1, 4, 1, 5, 9, 2, 6), c(2.5, 7, 1, 8, 2, 8.5, 1.25, 3))
distinct <- lapply(numbers, `+`, 1:8 / 64)
shares <- lapply(numbers, `/`, 10)
gappy <- list(c(a = 2, b = NA, c = -1.5, d = 2), c(a = 0.5, b = 3, c = Inf, d = NA))
wholes <- list(c(3L, 1L, 4L, 1L, 5L, 2L), c(2L, 6L, 1L, 2L, 2L, 3L))
flags <- list(c(TRUE, NA, FALSE, TRUE), c(FALSE, FALSE, TRUE, NA))
counts <- list(2L, 3L)
squares <- lapply(numbers, function(x) crossprod(matrix(c(x, 7), 3L)) + diag(3L))
tables <- lapply(wholes, function(x) matrix(x * 7L, 2L, dimnames = list(c("a", "b"), c("p", "q", "r"))))
picks <- list(c(1L, 2L, 4L), c(6L, 3L, 1L))
points <- list(c(0, 1, 2, 3), c(4, 7, 12, 30))
small_points <- lapply(points, `/`, 32)
chances <- list(c(0, 0.01, 0.3, 0.51), c(0.02, 0.8, 0.999, 1))
words <- c("ab", " Cd", "b,a")

# These are the same for all items, and a case makes them its own by indexing with `x`.
sizes <- factor(c(a = "s", b = "l", c = "m", d = "s", e = NA, f = "l"), c("s", "m", "l", "xl"))
grades <- ordered(c("b", "a", "c", "a", "b", "c"))
days <- as.Date("2020-02-27") + c(0, 3, 40, 4, 400, 9)
moments <- .POSIXct(1.58e9 + c(0, 3e3, 4e5, 4e6, 2e7, 9), "UTC")
frame <- data.frame(u = c(4L, 1L, 1L, 3L, NA, 2L), v = c(2.5, 7, 7, 0.5, 3, 9))

halves <- factor(rep(c("p", "q"), 4L))
response <- c(1, 3, 2, 5, 4, 7, 6, 9)
outcome <- c(0, 1, 0, 0, 1, 1, 0, 1)

# A probe takes all of these cases by their name.
each_form <- expression(f(x), f(x[[1L]] > 1), f(matrix(x, 2L)), f(list(x)), f(dim(x)))
each_margin <- expression(f(x), f(x / 3, 2:1, -1L), f(`[<-`(x / 3, 3L, NA)), f(`[<-`(x / 3, 3L, NA), na.rm = TRUE))
each_pairing <- expression(f(x, 2), f(2L, x > 0), f(matrix(x, 2L), 1:2), f(x[0L], 1))

series <- function(x) ts(x, start = c(2000, 2), frequency = 4)
line <- function(x) lm(response ~ x + halves)
curve <- function(x) glm(outcome ~ x, family = binomial)
hazards <- function(x) survival::coxph(survival::Surv(x, outcome) ~ response)
lifetimes <- function(x) survival::survfit(survival::Surv(x, outcome) ~ halves)

# What most tests give besides text.
figures <- function(test) list(test$statistic, test$parameter, test$p.value)

describe <- function(x, ...) UseMethod("describe")
describe.default <- function(x, ...) 0
describe.integer <- function(x, ...) x
describe.doubled <- function(x, ...) 2 * unclass(x) + NextMethod()

# R keeps a table of all S4 classes, so these are made only for a probe that needs them.
delayedAssign("boxes", local({
  home <- new.env(parent = globalenv())
  methods::setClass("gpuapply_box", list(side = "numeric"), where = home)
  methods::setClass("gpuapply_crate", contains = "gpuapply_box", where = home)
  generic <- eval(quote(function(box) standardGeneric("volume")), home)
  methods::setGeneric("volume", generic, where = home) |> suppressMessages() |> utils::capture.output()
  methods::setMethod("volume", "gpuapply_box", eval(quote(function(box) box@side^3), home), where = home)
  methods::setMethod("volume", "gpuapply_crate", eval(quote(function(box) callNextMethod() / 2), home), where = home)
  methods::setMethod("volume", "list", eval(quote(function(box) callGeneric(box[[1L]])), home), where = home)
  structure(lapply(1:3, function(side) methods::new("gpuapply_crate", side = side + 0)), generic = home$volume)
}))
delayedAssign("volume", attr(boxes, "generic"))

# Before it came to base, R had it only as a hidden helper.
`%||%` <- get("%||%", asNamespace("utils"))

power_law <- function(x) nls(response ~ a * x^b, start = list(a = 3, b = 0.5))
lagged_fit <- function(x) arima(c(x, response), c(1, 0, 0))

visit <- rep(0:3, 6L)
cluster <- rep(1:6, each = 4L)
clusters <- lapply(2:3, function(k) cos(k * cluster) * 2 + visit / 2 + sin(k * seq_along(visit)^2))
by_lme <- function(x, ...) nlme::lme(x ~ visit, data.frame(x, visit, cluster), ~ 1 | cluster, ...)
by_lmer <- function(x, ...) lme4::lmer(x ~ visit + (1 | cluster), ...)
