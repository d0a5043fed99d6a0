# How a gpuMatrix is saved. src/matrix.c calls these, and docs/resident-data.md describes the format. R stores the
# attributes beside it.

stored_version <- 1L

stored_form <- function(x) {
  list(version = stored_version, type = type_of(x), logical = is.logical(x), bytes = checked(.Call(C_matrix_bytes, x)))
}

from_stored_form <- function(stored) {
  if (!is.list(stored) || !identical(stored$version, stored_version)) {
    stop_gpuapply("gpuapply_bad_format", "This gpuMatrix was saved by a later version of gpuapply. Update the package.")
  }
  is_whole <- is.character(stored$type) && is.raw(stored$bytes) && is.logical(stored$logical) &&
    length(stored$logical) == 1L && isTRUE(length(stored$bytes) %% type_bytes[stored$type] == 0)
  if (!is_whole) stop_gpuapply("gpuapply_bad_format", "This saved gpuMatrix is damaged.")
  checked(.Call(C_matrix_from_bytes, stored$bytes, stored$type, stored$logical))
}
