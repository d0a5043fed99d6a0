# The value of `code` in a new R process in which gpuapply is attached. `with` is a list of variables for it.
value_in_new_process <- function(code, with = list(), envvars = character()) {
  files <- c(input = withr::local_tempfile(), output = withr::local_tempfile())
  saveRDS(list(code = substitute(code), with = with), files[["input"]])
  withr::local_envvar(c(envvars, TASK_INPUT = files[["input"]], TASK_OUTPUT = files[["output"]]))
  printed <- in_new_process({
    task <- readRDS(Sys.getenv("TASK_INPUT"))
    library(gpuapply)
    saveRDS(eval(task$code, list2env(task$with, globalenv())), Sys.getenv("TASK_OUTPUT"))
  })
  if (!file.exists(files[["output"]])) stop(paste(c("The new process failed:", printed), collapse = "\n"))
  readRDS(files[["output"]])
}

two_devices <- c(POCL_DEVICES = "pthread pthread")

# The tests of drivers use PoCL, and those of several devices the first two that it offers.
skip_without_pocl <- function() {
  testthat::skip_if_not(any(grepl("Portable", gpuapply::gpuDevices()$platform)), "PoCL is not installed")
}

resident_bytes <- function() {
  gc()
  sum(gpuapply::gpuMagic.getMemUsage()$used)
}

# How many bytes `code` brings from resident values to R by way of a whole copy.
fetched_bytes <- function(code) {
  bytes <- 0
  original <- asNamespace("gpuapply")$fill_host_copy
  counting <- function(x) {
    bytes <<- bytes + 8 * length(x)
    original(x)
  }
  utils::assignInNamespace("fill_host_copy", counting, "gpuapply")
  on.exit(utils::assignInNamespace("fill_host_copy", original, "gpuapply"))
  force(code)
  bytes
}

local_pocl <- function(frame = parent.frame()) {
  skip_without_pocl()
  withr::local_options(gpuapply.device = "Portable", .local_envir = frame)
}
