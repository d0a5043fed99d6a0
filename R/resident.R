# Data that stays on a device. src/matrix.c makes a gpuMatrix a vector that all of R can read.

type_bytes <- c(double = 8, float = 4, half = 2, int = 4, uint = 4, long = 8, ulong = 8, char = 1, bool = 1)

gpuMatrix <- function(data, type = "auto", device = "auto") {
  if (is_resident(data) && identical(type, "auto")) type <- type_of(data)
  data <- if (is.data.frame(data)) as.matrix(data) else host_values(data)
  if (!holds_numbers(data)) stop_argument("`data` must be a vector, matrix or array of numbers or logical values.")
  type <- chosen_type(type, is.double(data))
  checked(.Call(C_upload_matrix, data, type, matrix_attributes(attributes(data)), one_device(device)), sys.call())
}

gpuEmptMatrix <- function(row = 1, col = 1, type = "auto", device = "auto") {
  is_extent <- function(n) is_count(n, 0) && n <= .Machine$integer.max
  if (!is_extent(row) || !is_extent(col)) stop_argument("`row` and `col` must be whole numbers, of 0 or more.")
  attributes <- list(dim = as.integer(c(row, col)), class = "gpuMatrix")
  checked(.Call(C_zero_matrix, prod(row, col), chosen_type(type, TRUE), attributes, one_device(device)), sys.call())
}

upload <- function(x) {
  x <- as_resident(x)
  checked(.Call(C_send_matrix, x, one_device(device_of(x))), sys.call())
  invisible(x)
}

download <- function(x) {
  x <- as_resident(x)
  checked(.Call(C_wait_for_matrix, x), sys.call())
  checked(.Call(C_discard_edits, x), sys.call())
  x
}

getSize <- function(x) {
  length(x) * type_bytes[[type_of(as_resident(x))]]
}

# R's functions can leave the class on an ordinary vector, as they copy attributes to their results.
is_resident <- function(x) inherits(x, "gpuMatrix") && !is.null(.Call(C_describe_matrix, x))

as_resident <- function(x) {
  if (!inherits(x, "gpuMatrix")) stop_argument("`x` must be a gpuMatrix.")
  if (is_resident(x)) x else gpuMatrix(x)
}

type_of <- function(x) .Call(C_describe_matrix, x)$type

# NULL for one that has been read back and not yet used.
device_of <- function(x) .Call(C_describe_matrix, x)$device

holds_numbers <- function(x) typeof(x) %in% kind_names && (is.numeric(x) || is.logical(x)) && !isS4(x)

chosen_type <- function(type, is_double) {
  if (identical(type, "auto")) return(magic_options[[if (is_double) "default.float" else "default.int"]])
  check_type(type, "type")
  type
}

check_type <- function(type, name, allowed = names(type_bytes)) {
  if (!is.character(type) || !isTRUE(type %in% allowed)) {
    stop_argument(paste0("`", name, "` must be one of ", toString(dQuote(allowed, FALSE)), "."))
  }
}

# Settings for work that needs no doubles of its device. Of several default devices, the first serves.
one_device <- function(device) {
  if (length(device) > 1L || identical(device, "all")) stop_argument("Resident data lies on one device, so name one.")
  if (is_any_device(device)) default_settings() else device_settings(device, "single")
}

matrix_attributes <- function(all) {
  c(all[intersect(c("dim", "dimnames", "names"), names(all))], list(class = "gpuMatrix"))
}

other_attributes <- function(x) {
  all <- attributes(x)
  all[names(all) != "class"]
}

# An ordinary vector in the host's memory. Anything but a gpuMatrix stays as it is.
host_values <- function(x) {
  if (is_resident(x)) return(checked(.Call(C_matrix_values, x, other_attributes(x))))
  if (inherits(x, "gpuMatrix")) oldClass(x) <- setdiff(oldClass(x), "gpuMatrix")
  x
}

# As `host_values()`, but fetched only when it is read.
host_view <- function(x) {
  checked(.Call(C_duplicate_matrix, x, other_attributes(x)))
}

# A twin's value, as `.keep` asks. It is on the device already, unless R had to put it together.
kept <- function(value, keep, results, call = sys.call(sys.parent())) {
  if (!keep) return(value)
  if (!holds_numbers(value) || is.object(value)) {
    lines <- "The result is not a plain vector, matrix or array of numbers, so `.keep` leaves it in R's memory."
    notify("gpuapply_not_kept", lines, call)
    return(value)
  }
  if (is.null(type_of(value))) return(gpuMatrix(value, if (is.double(value)) "double" else "int", results$device))
  as_kept(value, attributes(value))
}

as_kept <- function(values, attributes) {
  checked(.Call(C_duplicate_matrix, values, matrix_attributes(attributes)))
}

# What src/matrix.c calls.

fill_host_copy <- function(x) checked(.Call(C_fill_host_copy, x))

duplicate_matrix <- function(x) checked(.Call(C_duplicate_matrix, x, NULL))
