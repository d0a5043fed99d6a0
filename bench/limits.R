#!/usr/bin/env Rscript
# How the compiler's time grows with the length of FUN, and how soon a FUN beyond a limit is refused.
#
#   Rscript bench/limits.R [STATEMENTS [KIND...]]
#
# Times are CPU seconds up to the OpenCL source, and those of growth are the least of three rounds.
# The driver's own build is left out.

library(gpuapply)
options(gpuapply.cache_dir = FALSE)

function_of <- function(statements) {
  as.function(c(formals(function(x) NULL), as.call(c(quote(`{`), statements))), globalenv())
}

variable <- function(k) as.name(paste0("v", k))

# Each gives statement k of a function.
kinds <- list(
  arithmetic = function(k) bquote(x <- x * 0.5 + .(k)),
  variables = function(k) bquote(x <- (.(variable(k)) <- x + .(k)) * .(variable(ceiling(k / 2)))),
  branches = function(k) bquote(if (x > .(k)) x <- x / 2 else .(variable(k)) <- x),
  partly_set = function(k) call("{", bquote(if (x > .(-k)) .(variable(k)) <- x), bquote(x <- .(variable(k)) + 1)),
  returns = function(k) bquote(if (x == .(k)) return(x * .(k))),
  checks = function(k) bquote(x <- sqrt(x + .(k))),
  loops = function(k) bquote(for (i in seq_along(w)) x <- x / .(k) + w[i]),
  vectors = function(k) bquote(x <- sum(w * x + .(k))),
  calls = function(k) bquote(x <- helper(x, .(k))),
  set_up = function(k) bquote(x <- x * 0.5 + sum(w + .(k)))
)
w <- runif(300)
helper <- function(a, b, weight = 0.5) if (a > b) a * weight else b

seconds <- function(code) sum(system.time(code)[1:2])

compile_seconds <- function(functions) {
  force(functions)
  seconds(for (f in functions) gpuExplain(gpuSapply(c(1.5, 2.5), f)))
}

refusal_seconds <- function(f) {
  force(f)
  seconds(stopifnot(tryCatch(is.null(gpuSapply(c(1.5, 2.5), f)), gpuapply_unsupported = function(e) TRUE)))
}

peak_megabytes <- function() {
  status <- readLines("/proc/self/status")
  as.numeric(gsub("\\D", "", status[startsWith(status, "VmHWM")])) / 1024
}

report_refusals <- function() {
  doubled <- function(inner, k) function_of(list(bquote(y <- .(inner)(x + .(k))), bquote(.(inner)(y))))
  beyond <- list(
    nodes = function_of(rep(list(quote(x <- x * 0.5 + 1)), 30000)),
    nesting = function_of(list(Reduce(function(sum, k) call("+", sum, 1), 1:2001, quote(x)))),
    inlining = Reduce(doubled, 1:30, sqrt)
  )
  for (limit in names(beyond)) cat(sprintf("%-12s refused in %.2f s\n", limit, refusal_seconds(beyond[[limit]])))
  cat(sprintf("peak memory of this process: %.0f MB\n", peak_megabytes()))
}

report_growth <- function(kind, statements) {
  made <- 0L
  # Each ending makes another function, which no cache holds.
  next_function <- function(n) {
    made <<- made + 1L
    function_of(c(lapply(seq_len(n), kinds[[kind]]), call("<-", as.name(paste0("end", made)), quote(x))))
  }
  # Ten short functions are as much code as the long one, and so meet as many garbage collections.
  each_of <- function(count, n) compile_seconds(replicate(count, next_function(n))) / count
  times <- apply(replicate(3L, c(each_of(10L, statements), each_of(1L, 10 * statements))), 1L, min)
  cat(sprintf("%-12s %6.3f s %7.3f s  x %.1f\n", kind, times[1], times[2], times[2] / times[1]))
}

arguments <- commandArgs(TRUE)
invisible(compile_seconds(list(function(x) x)))
if (length(arguments) < 2) report_refusals()
for (kind in if (length(arguments) < 2) names(kinds) else arguments[-1]) {
  report_growth(kind, if (length(arguments) > 0) as.numeric(arguments[1]) else 500)
}
