# Every supported function, against every generic that R dispatches on in it.

local_usual_seed()
local_no_jit()
withr::local_output_sink(nullfile())
calls <- supported_calls()

test_that("each call of the sweep runs, with no replay", {
  verdicts <- vapply(calls, function(code) sweep_verdict(sweeping_call(code)), "")
  expect_none(paste(vapply(calls, deparse1, ""), verdicts)[verdicts != "same"])
})

# For each generic of R's, the package whose table has its methods.
packages_by_generic <- function() {
  is_generic <- function(f) is.function(f) && "UseMethod" %in% all.names(body(f))
  internal <- c(.S3PrimitiveGenerics, "[", "[[", "$", "[<-", "[[<-", "$<-", "Ops", "Math", "Summary", "Complex",
                "as.vector", "cbind", "rbind", "unlist", "lengths", "nchar", "rep_len", "rep.int", "is.unsorted")
  unlist(lapply(c("base", "stats", "utils", "graphics"), function(package) {
    home <- asNamespace(package)
    generics <- Filter(function(name) is_generic(home[[name]]), getNamespaceExports(home))
    if (package == "base") generics <- union(generics, internal)
    stats::setNames(rep(package, length(generics)), generics)
  }))
}

# Evaluates `code` with each of `methods`, named by their generics, registered as one that signals its name and fails.
with_failing_methods <- function(methods, packages, code) {
  groups <- split(unname(methods), packages[names(methods)])
  homes <- lapply(names(groups), function(package) asNamespace(package)$.__S3MethodsTable__.)
  earlier <- Map(function(names, table) mget(intersect(names, names(table)), table), groups, homes)
  # table() raises this for a while, and leaves it so if a method fails.
  usual <- options("warn")
  on.exit(options(usual))
  on.exit(add = TRUE, for (k in seq_along(groups)) {
    rm(list = groups[[k]], envir = homes[[k]])
    list2env(earlier[[k]], homes[[k]])
  })
  for (k in seq_along(groups)) list2env(mget(groups[[k]], failing_methods(groups[[k]])), homes[[k]])
  code
}

# An environment with a function of each name.
failing_methods <- local({
  made <- new.env()
  function(names) {
    for (name in setdiff(names, names(made))) made[[name]] <- as.function(c(only_dots, call("stop", name)), globalenv())
    made
  }
})

# Those of `methods` that base R comes to in a call.
methods_reached <- function(call, methods, packages) {
  failure <- with_failing_methods(methods, packages, tryCatch(
    suppressWarnings(eval(call, globalenv())),
    error = function(condition) condition$message
  ))
  is_reached <- vapply(methods, identical, NA, failure)
  if (any(is_reached)) c(methods[is_reached], methods_reached(call, methods[!is_reached], packages))
}

test_that("no method that R would call is passed over", {
  packages <- packages_by_generic()
  methods_of <- function(classes) {
    stats::setNames(
      c(outer(unique(names(packages)), classes, paste, sep = ".")), rep(unique(names(packages)), length(classes))
    )
  }
  faults <- character()
  tried <- 0
  sweep <- function(code, classes, change = identity) {
    call <- sweeping_call(code, change)
    reached <- methods_reached(call, methods_of(classes), packages)
    for (k in seq_along(reached)) {
      verdict <- with_failing_methods(reached[k], packages, sweep_verdict(call))
      if (verdict == "differs") faults <<- c(faults, paste(deparse1(code), "passes over", reached[[k]]))
    }
    tried <<- tried + length(reached)
  }
  for (code in calls) {
    sweep(code, c("numeric", "matrix", "factor", "data.frame", "Date"))
    for (name in intersect(c("x", "y", "m", "n", "p"), all.names(code))) {
      sweep(code, "probe", function(operands) replace(operands, name, list(`class<-`(operands[[name]], "probe"))))
    }
  }
  expect_gt(tried, 3 * length(calls))
  expect_none(faults)
})
