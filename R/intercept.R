# Lets gpuExplain() and gpuVerify() get at the job of a call that the user wrote.

# Evaluates `call`, with `run` in the place of `run_job()`.
intercept_job <- function(call, caller, tool, run) {
  call <- as_own_call(call, caller, tool)
  written <- c(as.list(call), formals(eval(call[[1L]], caller)))[[".device"]]
  device <- eval(written, caller)
  follows_data <- identical(written, formals(gpuApply)$.device)
  call$.device <- as_intercept(function(job, FUN, items, own, item_call, template, in_base, cut) {
    own[c(".device", "follows_data", "holds")] <- list(device, follows_data, NULL)
    run(job, FUN, items, own, item_call, template, cut = cut)
  })
  eval(call, caller)
}

# Such a function gets to `run_job()` in the guise of a device, and is given its work.
as_intercept <- function(run) structure(run, class = "gpuapply_intercept")

twins <- c(
  gpuApply = "apply", gpuLapply = "lapply", gpuMapply = "mapply", gpuOuter = "outer", gpuReplicate = "replicate",
  gpuSapply = "sapply", gpuVapply = "vapply"
)

# `call` as one of a twin, or else of gpuize(). What gpuFunction() made is its own twin.
as_own_call <- function(call, caller, tool) {
  called <- if (is.call(call)) {
    if (is.name(call[[1L]])) get0(as.character(call[[1L]]), caller, mode = "function") else eval(call[[1L]], caller)
  }
  if (inherits(called, "gpuapply_function") || identical(called, gpuize)) return(`[[<-`(call, 1L, called))
  is_called <- function(twin) identical(called, get(twin)) || identical(called, baseenv()[[twins[[twin]]]])
  twin <- Find(is_called, names(twins))
  if (!is.null(twin)) return(`[[<-`(call, 1L, base::call("::", quote(gpuapply), as.name(twin))))
  if (length(looping_heads(call, caller)) > 0L) return(as.call(list(quote(gpuapply::gpuize), call)))
  stop_argument(paste0(tool, "() needs a call of the apply family or a loop, as in `", tool, "(gpuSapply(x, f))`."))
}
