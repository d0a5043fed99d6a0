gpuFunction <- function(f, ...) {
  FUN <- match.fun(f)
  compiled <- function(..., .device = getOption("gpuapply.device"), .seed = NULL,
                       .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                       .precision = getOption("gpuapply.precision", "double")) {
    run_gpuFunction(function(i) sole_item(FUN(...)), FUN, ".device" %in% names(defaults))
  }
  defaults <- list(...)
  if (sum(names(defaults) %in% names(formals(compiled))) != length(defaults)) {
    stop_argument("After `f`, gpuFunction() takes only `.device`, `.seed`, `.fallback`, `.keep` and `.precision`.")
  }
  formals(compiled)[names(defaults)] <- defaults
  structure(compiled, class = c("gpuapply_function", "function"))
}

# This is the name that a refusal gives, when the result of gpuFunction() is called in the FUN of another call.
run_gpuFunction <- function(job, FUN, has_own_device) {
  call <- sys.call(sys.parent())
  own <- own_arguments(parent.frame())
  if (has_own_device) own$follows_data <- FALSE
  results <- run_job(job, FUN, 1, own, function(i) call, call = call)
  kept(sole_value(results), own$.keep, results, call)
}

print.gpuapply_function <- function(x, ...) {
  writeLines("<gpuFunction>")
  print(environment(x)$FUN, ...)
  invisible(x)
}

# A mark for the compiler, which knows it by name. With one item, everything is the same for all items, so without this
# it would all be set-up, which R computes.
sole_item <- function(x) x

sole_value <- function(results) {
  if (is.null(results$width)) return(results$values[[1L]])
  value <- take_values(results)
  if (!is.null(results$attributes)) attributes(value) <- results$attributes
  value
}
