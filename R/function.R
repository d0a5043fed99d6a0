gpuFunction <- function(f, ...) {
  FUN <- match.fun(f)
  compiled <- function(..., .device = getOption("gpuapply.device"), .seed = NULL,
                       .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                       .precision = getOption("gpuapply.precision", "double")) {
    call <- sys.call()
    own <- own_arguments()
    own$follows_data <- own$follows_data && !".device" %in% names(defaults)
    results <- run_job(function(i) sole_item(FUN(...)), FUN, 1, own, function(i) call)
    kept(sole_value(results), .keep, results)
  }
  defaults <- list(...)
  if (sum(names(defaults) %in% names(formals(compiled))) != length(defaults)) {
    stop_argument("After `f`, gpuFunction() takes only `.device`, `.seed`, `.fallback`, `.keep` and `.precision`.")
  }
  formals(compiled)[names(defaults)] <- defaults
  structure(compiled, class = c("gpuapply_function", "function"))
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
