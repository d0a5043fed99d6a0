# For tests only: a `.device` that has the compiler's IR interpreter take the place of OpenCL.
interpreter <- function() {
  structure(1L, gpuapply_interpreter = TRUE)
}
