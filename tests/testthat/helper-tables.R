# Tables of expressions, which share a few kernels.

# Optimising such long kernels would take PoCL five times as long. The corpus runs optimised.
local_quick_builds <- function(frame = parent.frame()) {
  withr::local_envvar(POCL_EXTRA_BUILD_FLAGS = "-cl-opt-disable", .local_envir = frame)
}

# For what the library builds from primitives that other tests run on a device. Kernels are verified, but not built.
local_interpreter <- function(frame = parent.frame()) {
  withr::local_options(gpuapply.device = interpreter(), .local_envir = frame)
}

# Each expression of `x` must agree with base R, for each element of each list among `inputs`. A device runs the first
# list, and the interpreter the others.
expect_each_as_base <- function(inputs, ..., .case = corpus_case()) {
  env <- parent.frame()
  expressions <- as.list(substitute(list(...)))[-1L]
  for (items in inputs) {
    for (group in split(expressions, (seq_along(expressions) - 1L) %/% 12L)) {
      call <- bquote(lapply(.(items), function(x) .(as.call(c(quote(list), group)))))
      expect_agreement(call, env, .case, paste(c(deparse1(items), vapply(group, deparse1, "")), collapse = "\n"))
    }
    local_interpreter()
  }
}

expect_refused <- function(call, reason = NULL) {
  testthat::expect_error(call, reason, class = "gpuapply_unsupported")
}
