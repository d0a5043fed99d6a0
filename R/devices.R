gpuDevices <- function() {
  devices <- list_devices(sys.call())$devices
  data.frame(index = seq_along(devices), as_table(
    devices,
    name = "", type = "", platform = "", driver = "", compute_units = 0L, memory_bytes = 0, doubles = NA, default = NA
  ))
}

list_devices <- function(call) checked(.Call(C_list_devices, device_settings(NULL, "double")), call)

# A data frame of the bridge's records. Each of `...` names a field, and stands in where that is NULL.
as_table <- function(records, ...) {
  column <- function(field, blank) {
    vapply(records, function(record) if (is.null(record[[field]])) blank else record[[field]], blank)
  }
  list2DF(Map(column, ...names(), list(...)))
}
