gpuExplain <- function(call) {
  call <- substitute(call)
  caller <- parent.frame()
  call[[1L]] <- twin_called(call, caller)
  device <- if (".device" %in% names(call)) eval(call[[".device"]], caller) else getOption("gpuapply.device")
  # The twin prepares its job as ever. This device makes it leave with an explanation, where it would have run the job.
  callCC(function(leave) {
    call$.device <- structure(list(device = device, leave = leave), class = "gpuapply_explain")
    eval(call, caller)
    stop_argument("The call has no items, so there is nothing to compile.")
  })
}

twins <- c(
  gpuApply = "apply", gpuLapply = "lapply", gpuMapply = "mapply", gpuOuter = "outer", gpuReplicate = "replicate",
  gpuSapply = "sapply", gpuVapply = "vapply"
)

# The name of the twin that `call` uses, or whose base R twin it uses.
twin_called <- function(call, caller) {
  called <- if (is.call(call)) {
    if (is.name(call[[1L]])) get0(as.character(call[[1L]]), caller, mode = "function") else eval(call[[1L]], caller)
  }
  for (twin in names(twins)) {
    if (identical(called, get(twin)) || identical(called, baseenv()[[twins[[twin]]]])) {
      return(base::call("::", quote(gpuapply), as.name(twin)))
    }
  }
  stop_argument("gpuExplain() needs a call of the apply family, as in `gpuExplain(gpuSapply(x, f))`.")
}

explain_job <- function(job, FUN, items, request) {
  explanation <- checked(.Call(C_explain_job, job, FUN, items, job_settings(request$device)))
  request$leave(structure(explanation, class = "gpuapply_explanation"))
}

print.gpuapply_explanation <- function(x, ...) {
  sections <- c(
    variables = "Variables", rules = "The plan is used again when", checks = "Checked before launch",
    setup = "Set-up, computed once", schedule = "Schedule", replays = "May be replayed in R"
  )
  writeLines(sprintf("A plan for %.0f items on %s", x$items, x$device))
  for (part in names(sections)) {
    writeLines(c("", paste0(sections[[part]], ":"), paste0("  ", if (length(x[[part]]) > 0L) x[[part]] else "(none)")))
  }
  writeLines(c("", "The OpenCL source is in `$source`."))
  invisible(x)
}
