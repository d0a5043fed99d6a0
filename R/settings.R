# Our own arguments and options, checked and put in the order that the bridge reads them.

own_names <- c(".device", ".seed", ".fallback", ".keep", ".precision")
precisions <- c("double", "single", "fast")

# The arguments that the calling twin has beyond base R's, as a named list.
own_arguments <- function(frame = parent.frame()) {
  mget(own_names, frame)
}

job_settings <- function(own) {
  device <- own$.device
  if (!is.null(device) && !is_device(device)) {
    stop_argument("`.device` must be indices into gpuDevices(), \"gpu\", \"cpu\", \"all\" or a pattern for a name.")
  }
  precision <- if (is.character(own$.precision)) match(own$.precision, precisions)
  if (length(precision) != 1L || is.na(precision)) {
    stop_argument("`.precision` must be \"double\", \"single\" or \"fast\".")
  }
  check_flag(own$.keep, ".keep")
  list(
    device, positive_option("gpuapply.memory"), positive_option("gpuapply.lanes"), cache_place(), precision, own$.keep
  )
}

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

# The disk cache's folder and the build that it must match, or NULL for no disk cache.
cache_place <- function() {
  folder <- getOption("gpuapply.cache_dir")
  if (is.null(folder)) return(c(state$default_cache_dir, state$build))
  if (isFALSE(folder)) return(NULL)
  if (!is.character(folder) || length(folder) != 1L || is.na(folder) || !nzchar(folder)) {
    stop_argument("The option `gpuapply.cache_dir` must be NULL, FALSE or the path of a folder.")
  }
  c(path.expand(folder), state$build)
}

check_flag <- function(value, name) {
  if (!is.logical(value) || length(value) != 1L || is.na(value)) {
    stop_argument(paste0("`", name, "` must be TRUE or FALSE."))
  }
}
