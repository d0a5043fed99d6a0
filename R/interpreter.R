# For probes and tests: a `.device` that runs the compiler's IR in an interpreter, and so builds nothing.
interpreter <- function() {
  structure(1L, gpuapply_interpreter = TRUE)
}
