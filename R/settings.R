# Our own arguments and options, checked and put in the order that the bridge reads them.

own_names <- c(".device", ".seed", ".fallback", ".keep", ".precision", ".future")
precisions <- c("double", "single", "fast")

# The arguments that the calling twin has beyond base R's, as a named list.
own_arguments <- function(frame = parent.frame()) {
  c(mget(own_names, frame, ifnotfound = list(FALSE)), follows_data = eval(quote(missing(.device)), frame))
}

job_settings <- function(own) {
  check_flag(own$.keep, ".keep")
  settings <- device_settings(own$.device, own$.precision)
  settings$keep <- own$.keep
  settings$follows_data <- own$follows_data || is_any_device(own$.device)
  if (!is.null(own$loading)) settings$shares <- checked_shares(own$loading, settings)
  settings
}

device_settings <- function(device, precision) {
  if (identical(device, "auto")) device <- getOption("gpuapply.device")
  if (!is.null(device) && !is_device(device)) {
    stop_argument("`.device` must be indices into gpuDevices(), \"gpu\", \"cpu\", \"all\" or a pattern for a name.")
  }
  precision <- if (is.character(precision)) match(precision, precisions)
  if (length(precision) != 1L || is.na(precision)) {
    stop_argument("`.precision` must be \"double\", \"single\" or \"fast\".")
  }
  list(
    device = device, memory = positive_option("gpuapply.memory"), lanes = positive_option("gpuapply.lanes"),
    cache = cache_place(), precision = precision, keep = FALSE, follows_data = FALSE, shares = NULL
  )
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
