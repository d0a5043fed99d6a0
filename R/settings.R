# Our own arguments and options, checked and put in the record that the bridge reads.

own_names <- c(".device", ".seed", ".fallback", ".keep", ".precision", ".future")
precisions <- c("double", "single", "fast")

# The arguments that the calling twin has beyond base R's, as a named list.
# It also starts the call's clock, which stops when the twin returns.
own_arguments <- function(frame = parent.frame()) {
  do.call(on.exit, list(as.call(list(stop_clock, unclass(Sys.time()))), TRUE), envir = frame)
  own <- c(mget(own_names, frame, ifnotfound = list(FALSE)), follows_data = eval(quote(missing(.device)), frame))
  if (isTRUE(own$.seed)) own$.seed <- draw_seed()
  own
}

job_settings <- function(own) {
  check_flag(own$.keep, ".keep")
  settings <- device_settings(own$.device, own$.precision)
  settings$keep <- own$.keep
  settings$follows_data <- own$follows_data || is_any_device(own$.device)
  settings$ends_at_error <- ends_at_error(own)
  settings$false_alarms <- own$false_alarms
  if (!is.null(own$loading)) settings$shares <- checked_shares(own$loading, settings)
  settings
}

ends_at_error <- function(own) !identical(own$holds, "all")

device_settings <- function(device, precision) {
  if (identical(device, "auto")) device <- getOption("gpuapply.device")
  if (!is.null(device) && !is_device(device)) {
    stop_argument("`.device` must be indices into gpuDevices(), \"gpu\", \"cpu\", \"all\" or a device's name.")
  }
  if (!is.character(precision) || length(precision) != 1L || is.na(match(precision, precisions))) {
    stop_argument("`.precision` must be \"double\", \"single\" or \"fast\".")
  }
  list(
    device = device, choice = device_choice(device), precision = precision, keep = FALSE, follows_data = FALSE,
    ends_at_error = TRUE, memory = positive_option("gpuapply.memory"), threads = most_threads(), cache = cache_place(),
    lanes = positive_option("gpuapply.lanes")
  ) |> c(getOption("gpuapply.testing"))
}

# R CMD check --as-cran allows two.
most_threads <- function() {
  limit <- positive_option("gpuapply.threads")
  if (!is.null(limit)) return(limit)
  given <- Sys.getenv(c("_R_CHECK_LIMIT_CORES_", "OMP_THREAD_LIMIT"), names = FALSE)
  if (nzchar(given[[1L]]) && tolower(given[[1L]]) != "false") return(2)
  if (nzchar(given[[2L]])) max(1, strtoi(given[[2L]]), na.rm = TRUE)
}

device_choice <- function(device) {
  if (is.null(device)) return("best")
  if (!is.null(attr(device, "gpuapply_interpreter"))) return("interpreter")
  if (is.numeric(device)) return(list(numbers = device))
  switch(device, gpu = , cpu = , all = , `built-in` = device, `built-in engine` = "built-in", list(pattern = device))
}

default_settings <- function() {
  device_settings("auto", getOption("gpuapply.precision", "double"))
}

checked_shares <- function(loading, settings) {
  count <- length(checked(.Call(C_chosen_devices, settings)))
  are_weights <- is.numeric(loading) && is.finite(sum(as.double(loading))) && all(loading >= 0) && any(loading > 0)
  if (!are_weights || length(loading) != count) {
    stop_argument(sprintf("`loading` needs a share for each of the %d devices, none negative and not all 0.", count))
  }
  as.double(loading)
}

is_any_device <- function(device) is.null(device) || identical(device, "auto")

is_device <- function(device) {
  if (is.character(device)) return(length(device) == 1L && !is.na(device))
  is.numeric(device) && length(device) > 0L && !anyDuplicated(device) &&
    all(is.finite(device) & device >= 1 & device == trunc(device))
}

positive_option <- function(name) {
  value <- getOption(name)
  if (!is.null(value) && !(is.numeric(value) && isTRUE(value >= 1))) {
    stop_argument(paste0("The option `", name, "` must be NULL or one number, of 1 or more."))
  }
  value
}
