# R's generics on a gpuMatrix. Only replacement gives another; all else gives what it would for the plain values.

# A longer gpuMatrix prints only its first corner.
printed_length <- 200L
printed_extent <- 6L

print.gpuMatrix <- function(x, ...) {
  if (!is_resident(x)) {
    print(host_values(x), ...)
    return(invisible(x))
  }
  extents <- extents_of(x)
  place <- if (is.null(device_of(x))) "not yet on a device" else paste("on device", device_of(x))
  writeLines(sprintf("<gpuMatrix: %s %s, %s>", paste(sprintf("%.0f", extents), collapse = " x "), type_of(x), place))
  if (length(x) <= printed_length) {
    print(host_values(x), ...)
  } else {
    corner <- do.call(`[`, c(list(x), lapply(pmin(extents, printed_extent), seq_len), drop = FALSE))
    print(corner, ...)
    writeLines(sprintf("... and %.0f more values", length(x) - length(corner)))
  }
  invisible(x)
}

`[.gpuMatrix` <- function(x, ...) {
  # Only an idle device is asked for single elements.
  checked(.Call(C_wait_for_matrix, x))
  host_values(NextMethod())
}

`[<-.gpuMatrix` <- function(x, ..., value) {
  if (!is_resident(x)) return(`[<-`(host_values(x), ..., value = value))
  if (!holds_numbers(value)) stop_argument("A gpuMatrix holds only numbers and logical values.")
  if (is.logical(x) && !is.logical(value)) {
    return(`[<-`(gpuMatrix(host_values(x) + 0L, type_of(x), device_of(x)), ..., value = value))
  }
  value <- checked(.Call(C_round_to_type, value, type_of(x), is.logical(x)), sys.call())
  edited <- NextMethod()
  if (length(edited) != length(x)) stop_argument("A gpuMatrix cannot grow, so the indices must lie within it.")
  edited
}

`[[<-.gpuMatrix` <- function(x, ..., value) {
  if (length(value) != 1L || any(lengths(list(...)) != 1L)) stop_argument("`[[<-` replaces exactly one element.")
  `[<-`(x, ..., value = value)
}

Ops.gpuMatrix <- function(e1, e2) host_values(NextMethod())

# The method of each generic that would keep the class, or that must know a matrix from a vector.
on_host <- function(x, ...) get(.Generic, asNamespace("utils"))(host_values(x), ...) # nolint: object_usage_linter.

t.gpuMatrix <- function(x) t(host_values(x))

as.vector.gpuMatrix <- function(x, mode = "any") as.vector(host_values(x), mode)

as.data.frame.gpuMatrix <- function(x, row.names = NULL, optional = FALSE, ...) {
  as.data.frame(host_values(x), row.names = row.names, optional = optional, ...)
}

unique.gpuMatrix <- function(x, incomparables = FALSE, ...) unique(host_values(x), incomparables, ...)

duplicated.gpuMatrix <- function(x, incomparables = FALSE, ...) duplicated(host_values(x), incomparables, ...)

summary.gpuMatrix <- function(object, ...) summary(host_values(object), ...)

isSymmetric.gpuMatrix <- function(object, ...) isSymmetric(host_values(object), ...)

determinant.gpuMatrix <- function(x, logarithm = TRUE, ...) determinant(host_values(x), logarithm, ...)
