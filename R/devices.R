gpuDevices <- function() {
  columns <- checked(.Call(C_list_devices), sys.call())
  data.frame(index = seq_along(columns$name), columns)
}
