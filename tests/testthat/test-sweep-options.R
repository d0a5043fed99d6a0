# Every supported function, against every option that it reads.

local_usual_seed()
local_no_jit()
withr::local_output_sink(nullfile())
calls <- supported_calls()

# Another value for each option that R's functions read, be it in R or in C.
changed_options <- list(
  na.action = "na.fail", na.action = "na.exclude", na.action = "na.pass", na.action = function(frame) frame[-1, ],
  contrasts = c("contr.sum", "contr.poly"), digits = 3, scipen = -5, OutDec = ",", ts.eps = 2, ts.S.compat = TRUE,
  matprod = "internal", warn = 2, warnPartialMatchArgs = TRUE, warnPartialMatchAttr = TRUE,
  warnPartialMatchDollar = TRUE, check.bounds = TRUE, useFancyQuotes = FALSE, width = 20, keep.source = TRUE,
  verbose = TRUE, digits.secs = 3, topLevelEnvironment = globalenv(), conflicts.policy = "depends.ok",
  datatable.optimize = 0, dplyr.summarise.inform = FALSE, survfit.rmean = "none", lme4.singular.tolerance = 10,
  lme4.doublevert.default = "diag_special"
)

test_that("every option that an entry names is swept", {
  named <- unlist(lapply(entries_saying("options"), function(entry) entry$facts$options))
  expect_true("na.action" %in% named)
  expect_none(setdiff(named, names(changed_options)))
})

test_that("no option that R would obey is passed over", {
  with_na <- function(operands) if (is.null(operands$x)) operands else within(operands, x[3L] <- NA)
  swept <- c(lapply(calls, sweeping_call), lapply(calls, sweeping_call, with_na))
  in_base <- function(call) corpus$outcome_on_streams(call, globalenv())
  usual <- lapply(swept, in_base)
  faults <- character()
  for (k in seq_along(changed_options)) {
    for (at in which(!mapply(identical, usual, withr::with_options(changed_options[k], lapply(swept, in_base))))) {
      # A plan from before the change must not serve after it.
      sweep_verdict(swept[[at]])
      if (withr::with_options(changed_options[k], sweep_verdict(swept[[at]])) == "differs") {
        faults <- c(faults, paste(deparse1(rep(calls, 2L)[[at]]), "passes over", deparse1(changed_options[k])))
      }
    }
  }
  expect_none(faults)
})
