# Runs a stand-in against an original that it was not tested with, on the probes of its entry. No case of a probe may
# raise an error, be refused or be replayed.

probe_tolerance <- 1e-9
probe_seed <- 1L

read_probe_inputs <- function() {
  inputs <- new.env(parent = r_functions())
  eval(parse(system.file("originals", "inputs.R", package = "gpuapply"), keep.source = FALSE), inputs)
  inputs
}

# Each has `items`, a `FUN` that gives a list of its cases, and whether it `needs_device`.
probes_of <- function(entry, inputs = state$probe_inputs) {
  lapply(cases_of(entry, c("probe", "device_probe")), function(probe) {
    cases <- lapply(as.list(probe)[-(1:2)], function(case) if (is.name(case)) as.list(eval(case, inputs)) else case)
    body <- with_subject(as.call(c(quote(list), unlist(cases))), entry)
    FUN <- eval(call("function", formals(function(x) NULL), body), inputs)
    list(items = eval(probe[[2L]], inputs), FUN = FUN, needs_device = head_of(probe) == "device_probe")
  })
}

# A stand-in with no probes passes none.
passes_probes <- function(name, device) {
  probes <- probes_of(entry_of(name))
  last_run <- state$last_run
  generator <- save_generator()
  on.exit({
    state$last_run <- last_run
    restore_generator(generator)
  })
  # The cases must see R's functions as they are now, not as they were when the inputs were read.
  inputs <- state$probe_inputs
  parent.env(inputs) <- r_functions()
  for (probe in probes) if (probe_gap(probe, device) > probe_tolerance) return(FALSE)
  length(probes) > 0L
}

# The largest relative difference from R.
# The interpreter needs no build, but it has R's own functions in the place of the OpenCL routines.
probe_gap <- function(probe, device) {
  if (!probe$needs_device) device <- interpreter()
  got <- probe_outcome(
    gpuLapply(probe$items, probe$FUN, .device = device, .seed = probe_seed, .fallback = FALSE, .precision = "double")
  )
  # R would only be held against itself.
  if (!is.null(got) && state$last_run$replayed == length(probe$items)) return(Inf)
  stream_of <- item_streams(probe_seed)
  wanted <- probe_outcome(lapply(seq_along(probe$items), function(i) {
    set_generator(stream_of(i))
    probe$FUN(probe$items[[i]])
  }))
  if (is.null(got) || is.null(wanted)) Inf else gaps_between(got, wanted)[[2L]]
}

# The value and the distinct warnings, or NULL after an error.
probe_outcome <- function(code) {
  warnings <- character()
  note <- function(condition) {
    if (!inherits(condition, "gpuapply_notice")) warnings <<- c(warnings, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  tryCatch(
    list(suppressMessages(withCallingHandlers(code, warning = note)), sort(unique(warnings))),
    error = function(condition) NULL
  )
}
