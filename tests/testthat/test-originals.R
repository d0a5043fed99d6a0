# Stand-ins run only where they follow the running R's own functions.

probes <- lapply(entries_of(stand_ins()), probes_of)

# Gives one of R's functions another body, as a new version of R might.
local_original <- function(name, package, change, frame = parent.frame()) {
  force(frame)
  home <- asNamespace(package)
  original <- changed <- home[[name]]
  body(changed) <- change(body(original))
  plant <- function(f) {
    for (place in Filter(function(place) !is.null(place[[name]]), list(home, home$.__S3MethodsTable__.))) {
      is_locked <- bindingIsLocked(name, place)
      unlockBinding(name, place)
      assign(name, f, place)
      if (is_locked) lockBinding(name, place)
    }
  }
  plant(changed)
  withr::defer(plant(original), frame)
}

# The names of the stand-ins that are probed from now on.
local_probe_log <- function(frame = parent.frame()) {
  log <- new.env()
  passes <- passes_probes
  local_original("passes_probes", "gpuapply", frame = frame, function(code) {
    bquote({
      assign("names", c(.(log)$names, name), .(log))
      .(passes)(name, device)
    })
  })
  log
}

samples <- list(c(3, 1, 4, 1, 5), c(2, 7, 1, 8, 2))

test_that("every stand-in has probes", {
  expect_gt(length(probes), 600)
  # These only hand over to compiled code.
  expect_match(names(probes)[lengths(probes) == 0L], "^[.](C|Call|Fortran|External)")
})

test_that("every probe passes with no item replayed, and to the bit unless an entry says otherwise", {
  local_quick_builds()
  for (name in names(probes)) {
    is_sound <- function(probe) {
      shared <- mget(all.names(body(probe$FUN)), state$probe_inputs, ifnotfound = list(NULL))
      code <- as.expression(lapply(c(probe$FUN, Filter(is.function, shared)), body))
      is_inexact <- says(entry_of(name), "inexact") || any_says(code, "inexact") || any_says(code, "solver")
      tolerance <- if (is_inexact) probe_tolerance else 0
      probe_gap(probe, NULL) <= tolerance && gpuLastRun()$replayed == 0
    }
    expect(all(vapply(probes[[name]], is_sound, NA)), paste("A probe of", name, "fails."))
  }
})

test_that("the fingerprints of a tested R are current, so nothing that it has recorded is probed", {
  skip_if(is.null(recorded_fingerprints(.BaseNamespaceEnv)), "this R is not among the tested ones")
  current <- current_fingerprints()
  for (home in Filter(function(it) !is.null(recorded_fingerprints(it)), unique(lapply(names(probes), home_of)))) {
    recorded <- recorded_fingerprints(home)
    expect_identical(current[[fingerprints_file(home)]][names(recorded)], recorded, info = "run tools/fingerprints.R")
  }
  log <- local_probe_log()
  local_interpreter()
  expect_same_as_base(lapply(samples, function(x) t.test(x)$p.value))
  expect_null(log$names)
})

test_that("a stand-in that is newer than the fingerprints is probed", {
  found <- value_in_new_process({
    state <- gpuapply:::state
    recorded <- gpuapply:::recorded_fingerprints(.BaseNamespaceEnv)
    state$fingerprints[[1L]] <- recorded[names(recorded) != "fivenum"]
    probed <- character()
    trace("passes_probes", quote(probed <<- c(probed, name)), where = asNamespace("gpuapply"), print = FALSE)
    value <- gpuSapply(1:2, function(n) fivenum(1:5 * n), .device = gpuapply:::interpreter())
    list(value = value, probed = probed)
  })
  expect_identical(found$value, sapply(1:2, function(n) fivenum(1:5 * n)))
  expect_true("fivenum" %in% found$probed)
})

test_that("a stand-in steps aside for an original that gives other values, even with a plan in the cache", {
  local_interpreter()
  middle <- function(x) median(x) + 1
  expect_same_as_base(sapply(samples, middle))
  while_changed <- function() {
    local_original("median.default", "stats", function(code) bquote(.(code) + 0.5))
    expect_refused(gpuSapply(samples, middle), "This R's `median\\(\\)` does not behave")
    expect_refused(gpuSapply(samples, mad), "`median\\(\\)`")
    expect_identical(suppressMessages(gpuSapply(samples, middle, .fallback = TRUE)), c(4.5, 3.5))
    expect_same_as_base(sapply(samples, function(x) sum(x) + median(samples[[1]])))
  }
  while_changed()
  expect_same_as_base(sapply(samples, middle))
})

test_that("so it does for a changed method, a changed helper and a new warning", {
  local_interpreter()
  local_original("logLik.lm", "stats", function(code) bquote(.(code) - 1))
  expect_refused(gpuSapply(samples, function(x) logLik(lm(x ~ seq_len(5)))), "`logLik.lm\\(\\)`")
  local_original("format_perc", "stats", function(code) quote(paste(x, "of all")))
  expect_refused(gpuSapply(samples, function(x) quantile(x, x[1] / 10)), "`quantile\\(\\)`")
  local_original("fivenum", "stats", function(code) call("{", quote(warning("deprecated")), code))
  expect_refused(gpuSapply(samples, function(x) stats::fivenum(x)), "`fivenum\\(\\)`")
})

test_that("an original with other code and the same values is probed once, and leaves no trace", {
  local_interpreter()
  local_original("median.default", "stats", function(code) call("{", NULL, code))
  log <- local_probe_log()
  expect_same_as_base(sapply(samples, median))
  expect_identical(gpuLastRun()$items, 2)
  expect_same_as_base(sapply(samples, function(x) median(-x)))
  expect_identical(log$names, "median")
})

test_that("on an R that was not tested, what a call uses is probed, and it runs", {
  found <- value_in_new_process({
    assign("fingerprints", setNames(list(NULL), gpuapply:::fingerprints_file(.BaseNamespaceEnv)), gpuapply:::state)
    probed <- character()
    trace("passes_probes", quote(probed <<- c(probed, name)), where = asNamespace("gpuapply"), print = FALSE)
    value <- gpuSapply(1:3, function(n) sd(1:5 * n) + pnorm(n), .seed = 1)
    list(value = value, probed = probed, has_seed = exists(".Random.seed"))
  })
  expect_equal(found$value, sd(1:5) * 1:3 + pnorm(1:3))
  expect_true(all(c("sd", "pnorm", "+") %in% found$probed))
  expect_false("t.test" %in% found$probed || anyDuplicated(found$probed) > 0 || found$has_seed)
})
