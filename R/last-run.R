# What gpuLastRun() tells of the last call.

# Of a call that used no device.
empty_report <- list(
  device = NA_character_, why = "none", r_steps = character(), cache = "miss", compile_seconds = 0,
  transfer_seconds = 0, bytes_sent = 0, kernel_seconds = 0, step_seconds = 0
)

report_times <- function() names(empty_report)[endsWith(names(empty_report), "_seconds")]

joined_report <- function(reports) {
  each <- function(field) unlist(lapply(reports, `[[`, field))
  # Workers run side by side, so the call has the times of the one that took longest.
  joined <- reports[[which.max(vapply(reports, function(report) sum(unlist(report[report_times()])), 0))]]
  joined$device <- each("device")
  joined$r_steps <- as.character(unique(each("r_steps")))
  joined$cache <- intersect(c("miss", "disk", "memory"), each("cache"))[[1L]]
  joined$bytes_sent <- sum(each("bytes_sent"))
  joined
}

reasons_for_device <- c(
  none = "no item ran on a device",
  named = "`.device` or the option `gpuapply.device` asks for it",
  resident = "it holds the call's gpuMatrix operands, or is to keep its result",
  short = "the built-in engine starts at once, and a GPU would take longer to get ready",
  no_gpu = "there is no GPU that can run the call",
  gpu_is_slower = "at these sizes a GPU would not answer sooner",
  gpu_is_quicker = "at these sizes it answers sooner, even if it must be opened and built for",
  may_be_joined = "the built-in engine starts at once, and a GPU joins it if it is ready in time",
  joined = "the built-in engine started at once, and the GPU joined it when it was ready"
)

seconds_since <- function(start) unclass(Sys.time()) - unclass(start)

# A call that failed before it ran leaves an earlier one's report, whose clock has stopped.
stop_clock <- function(start) {
  if (!is.null(state$last_run) && is.null(state$last_run$elapsed)) state$last_run$elapsed <- seconds_since(start)
}

gpuLastRun <- function() {
  last <- state$last_run
  if (is.null(last)) return(NULL)
  report <- if (is.null(last$report)) empty_report else last$report
  report$r_steps <- as.character(report$r_steps)
  why <- reasons_for_device[[report$why]]
  report$why <- NULL
  report$replay_seconds <- max(last$replay_seconds, 0)
  report$other_seconds <- max(last$elapsed - sum(unlist(report[endsWith(names(report), "_seconds")])), 0)
  c(append(report, list(items = as.double(last$items), replayed = last$replayed), after = 1L), why = why)
}
