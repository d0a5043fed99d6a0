# Lets gpuExplain() and gpuVerify() get at the job of a call that the user wrote.

# Evaluates `call`, with `run` in the place of `run_job()`. It gets there in the guise of a device.
intercept_job <- function(call, caller, tool, run) {
  call[[1L]] <- twin_called(call, caller, tool)
  written <- c(as.list(call), formals(eval(call[[1L]], caller)))[[".device"]]
  device <- eval(written, caller)
  follows_data <- identical(written, formals(gpuApply)$.device)
  call$.device <- structure(class = "gpuapply_intercept", function(job, FUN, items, own, item_call, template, cut) {
    own[c(".device", "follows_data")] <- list(device, follows_data)
    run(job, FUN, items, own, item_call, template, cut = cut)
  })
  eval(call, caller)
}

twins <- c(
  gpuApply = "apply", gpuLapply = "lapply", gpuMapply = "mapply", gpuOuter = "outer", gpuReplicate = "replicate",
  gpuSapply = "sapply", gpuVapply = "vapply"
)

# The name of the twin that `call` uses, or whose base R twin it uses. What gpuFunction() made is its own twin.
twin_called <- function(call, caller, tool) {
  called <- if (is.call(call)) {
    if (is.name(call[[1L]])) get0(as.character(call[[1L]]), caller, mode = "function") else eval(call[[1L]], caller)
  }
  if (inherits(called, "gpuapply_function")) return(called)
  for (twin in names(twins)) {
    if (identical(called, get(twin)) || identical(called, baseenv()[[twins[[twin]]]])) {
      return(base::call("::", quote(gpuapply), as.name(twin)))
    }
  }
  stop_argument(paste0(tool, "() needs a call of the apply family, as in `", tool, "(gpuSapply(x, f))`."))
}
