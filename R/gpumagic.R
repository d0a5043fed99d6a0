# The functions of the package gpuMagic, as a thin layer over our own. docs/gpumagic.md lists the differences.

compileGPUCode <- function(X, FUN, ..., .macroParms = NULL, .options = gpuSapply.getOption()) {
  FUN <- match.fun(FUN)
  plan <- gpuExplain(gpuSapply(X, FUN, ...))
  plan$gpu_code <- plan$source
  plan
}

gpuSapply.getOption <- function() {
  c(kernel.getOption(), list(sapplyMsg = list(), sapplyOptimization = list(), sapplyOption = list()))
}

# Whether base R's sapply() would have had a use for an argument named `loading`.
takes_loading <- function(FUN, loading, device) {
  parameters <- as.character(names(formals(args(FUN))))
  has_one_device <- length(device) <= 1L && !identical(device, "all")
  any(startsWith(parameters, "loading")) ||
    (has_one_device && "..." %in% parameters && !identical(loading, "auto"))
}

# Devices.

getDeviceList <- function() {
  devices <- gpuDevices()
  data.frame(
    id = devices$index, platformName = devices$platform, deviceName = devices$name, deviceType = devices$type,
    globalMemory = devices$memory_bytes
  )
}

getDeviceInfo <- function(i) {
  device <- gpuDevices()[device_indices(i)[[1L]], ]
  list(
    id = device$index, deviceName = device$name, platformName = device$platform, deviceType = device$type,
    globalMemory = device$memory_bytes, compute_unit_num = device$compute_units, driver = device$driver
  )
}

getCurDevice <- function() {
  current <- lapply(getDeviceIndex(), getDeviceInfo)
  if (length(current) == 1L) current[[1L]] else current
}

getDeviceIndex <- function() {
  checked(.Call(C_chosen_devices, default_settings()), sys.call())
}

setDevice <- function(i) {
  options(gpuapply.device = device_indices(i))
  invisible()
}

getJobStatus <- function(i = getDeviceIndex()) {
  indices <- device_indices(i)
  usage <- checked(.Call(C_device_usage))
  ifelse(indices %in% usage$device[usage$is_busy], "running", "complete")
}

device_indices <- function(device) {
  checked(.Call(C_chosen_devices, device_settings(device, "single")), sys.call(sys.parent()))
}

gpuMagic.getMemUsage <- function() {
  devices <- gpuDevices()
  usage <- checked(.Call(C_device_usage))
  used <- usage$resident_bytes[match(devices$index, usage$device)]
  data.frame(id = devices$index, used = replace(used, is.na(used), 0), total = devices$memory_bytes)
}

# Options.

magic_options <- as.environment(list(default.float = "double", default.int = "int", default.thread.num = 64))

gpuMagic.getAvailableType <- function() names(type_bytes)

gpuMagic.getOptions <- function(opt = "all") {
  if (!is_text(opt)) stop_argument("`opt` must be \"all\" or the names of options.")
  if (identical(opt, "all")) return(as.list(magic_options, all.names = TRUE, sorted = TRUE))
  options <- mget(opt, magic_options, ifnotfound = list(NULL))
  if (length(opt) == 1L) options[[1L]] else options
}

gpuMagic.setOptions <- function(...) {
  given <- list(...)
  if (length(given) == 1L && is.null(names(given)) && is.list(given[[1L]])) given <- given[[1L]]
  if (sum(nzchar(names(given))) != length(given)) stop_argument("Each option must have a name.")
  options <- utils::modifyList(gpuMagic.getOptions(), given)
  check_type(options$default.float, "default.float")
  check_type(options$default.int, "default.int")
  if (!is_count(options$default.thread.num, 1) || options$default.thread.num > 2^16) {
    stop_argument("`default.thread.num` must be a whole number from 1 to 65536.")
  }
  list2env(options, magic_options)
  invisible()
}

# For use inside FUN, where R evaluates it. The compiler has its own, in inst/library/gpuapply/gpumagic.R.

subRef <- function(variable, i, j) {
  if (nargs() == 2L && !missing(i)) variable[i] else variable[i, j, drop = FALSE]
}

t_nocpy <- function(x) t(x)

return_nocpy <- `return`

# The package Matrix has a function of this name. Where ours masks it, ours is only for gpuMagic's calls in a function.
Matrix <- function(...) {
  masked <- get0("Matrix", parent.env(as.environment(match("package:gpuapply", search(), 1L))), mode = "function")
  is_ours <- is.null(masked) || identical(masked, Matrix) || names_our_matrix(sys.call()) ||
    (is_within_function(parent.frame()) && fits_zero_matrix(...))
  if (is_ours) zero_matrix(...) else masked(...)
}

zero_matrix <- function(nrow = 1, ncol = 1, ...) matrix(0, nrow, ncol)

fits_zero_matrix <- function(nrow = 1, ncol = 1, ...) {
  is_extent <- function(n) is.numeric(n) && is.null(dim(n)) && length(n) == 1L
  are_matrix_options(...) && is_extent(nrow) && is_extent(ncol)
}

# gpuMagic's third argument is the name of a type.
are_matrix_options <- function(...) {
  labels <- names_of_dots(environment())
  all(labels %in% c("", "precision", "constDef", "shared", "location")) &&
    (!identical(labels[1L], "") || is.character(..1))
}

names_our_matrix <- function(call) identical(call[[1L]], quote(gpuapply::Matrix))

# The frame of eval(), as in source() or local(), is that of no function.
is_within_function <- function(frame) {
  place <- Position(function(other) identical(other, frame), sys.frames())
  !is.na(place) && typeof(sys.function(place)) == "closure" && !identical(sys.function(place), eval)
}

Scalar <- function(...) 0
