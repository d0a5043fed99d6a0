gpuDevices <- function() {
  columns <- checked(.Call(C_list_devices), sys.call())
  data.frame(index = seq_along(columns$name), columns)
}

gpuCache <- function(clear = FALSE) {
  check_flag(clear, "clear")
  files <- data.frame(checked(.Call(C_list_cache, cache_place(), clear), sys.call()))
  files$last_used <- .POSIXct(files$last_used)
  if (clear) invisible(files) else files
}
