# The package's conditions. The bridge returns faults as data, and they are worded here and in refusals.R.

new_condition <- function(class, lines, call, ...) {
  structure(list(message = paste(lines, collapse = "\n"), call = call, ...), class = c(class, "condition"))
}

stop_gpuapply <- function(class, lines, call = NULL, ...) {
  stop(new_condition(c(class, "gpuapply_error", "error"), lines, call, ...))
}

stop_argument <- function(message) {
  stop_gpuapply("gpuapply_bad_argument", message, users_call())
}

# The innermost call of one of the package's exports.
users_call <- function() {
  exports <- mget(getNamespaceExports(topenv()), topenv())
  is_export <- function(frame) any(vapply(exports, identical, NA, sys.function(frame)))
  frame <- Position(is_export, seq_len(sys.nframe()), right = TRUE)
  if (!is.na(frame)) sys.call(frame)
}

notify <- function(class, lines, call) {
  message(new_condition(c(class, "gpuapply_notice", "message"), c(lines, ""), call))
}

quietly <- function(code) suppressMessages(suppressWarnings(code))

# The reply of an entry point of the bridge, unless it is a fault.
checked <- function(reply, call = NULL) {
  if (inherits(reply, "gpuapply_fault")) stop_fault(reply, call)
  reply
}

loader_advice <- c(
  "Install the OpenCL loader, then restart R. On Windows it comes with the GPU's driver.",
  "On Debian and Ubuntu: sudo apt-get install ocl-icd-libopencl1"
)
no_doubles_advice <- c(
  "No GPU has double precision, which R needs, so calls run on the built-in engine.",
  "A GPU can run them with `.precision = \"single\"`, which keeps about 7 digits."
)
bug_advice <- "This is a fault in gpuapply or in the driver, not in your code. Please report it with this call."

# For each kind of fault, its class and a way forward.
faults <- list(
  no_loader = list(
    "gpuapply_no_device", c(loader_advice, "Or leave `.device` out: the built-in engine needs no driver.")
  ),
  wrong_device = list("gpuapply_no_device", "gpuDevices() lists the devices, and gpuSitrep() says why one is missing."),
  no_doubles = list(
    "gpuapply_no_device",
    "Use `.precision = \"single\"`, which keeps about 7 digits, or choose another device with `.device`."
  ),
  misfit = list("gpuapply_bad_argument", "Choose another `type`. ?gpuMatrix says what each one holds."),
  kernel = list("gpuapply_bad_argument", NULL),
  memory = list(
    "gpuapply_out_of_memory",
    "Give each item less to work on, choose a larger device, or raise the option `gpuapply.memory` if it is set."
  ),
  resident_memory = list(
    "gpuapply_out_of_memory",
    "Remove another gpuMatrix, choose a smaller `type`, or raise the option `gpuapply.memory` if it is set."
  ),
  host_memory = list("gpuapply_out_of_memory", "Return less from FUN, or split the items over several calls."),
  forked = list(
    "gpuapply_forked",
    "Leave `.device` out, or use workers that are new processes, such as those of parallel::makeCluster()."
  ),
  lost = list("gpuapply_driver_error", "Make it again with gpuMatrix()."),
  system = list("gpuapply_driver_error", "Choose another device with `.device`."),
  driver = list("gpuapply_driver_error", "Try the call again, or choose another device with `.device`."),
  build = list("gpuapply_build_error", bug_advice),
  bug = list("gpuapply_bug", bug_advice)
)

stop_fault <- function(fault, call) {
  if (fault$kind == "refused") stop_refused(fault, call, "To run it in base R instead, use `.fallback = TRUE`.")
  known <- faults[[fault$kind]]
  stop_gpuapply(known[[1L]], c(as_sentence(fault$message), known[[2L]]), call, log = fault$log)
}

notify_heavy_replay <- function(results, call) {
  sites <- results$replay$sites
  worst <- sites[which.max(vapply(sites, `[[`, 0, "items"))]
  lines <- c(
    sprintf("%.0f of %.0f items ran in R, which is far slower than the device.", results$replayed, results$items),
    describe_diagnostics(lapply(worst, c, hint = "make that case rare, or deal with those items before the call"))
  )
  notify("gpuapply_heavy_replay", lines, call)
}

# A clause that begins with the name of a function keeps its case.
as_sentence <- function(clause) {
  paste0(sub("^([a-z])(?=[a-z]*[ ,])", "\\U\\1", clause, perl = TRUE), ".")
}
