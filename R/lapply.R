# The twins that take their items from a vector or list.

gpuLapply <- function(X, FUN, ...,
                      .device = getOption("gpuapply.device"), .seed = NULL,
                      .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                      .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  FUN <- match.fun(FUN)
  X <- as_items(X)
  if (length(X) == 0L) return(without_items(lapply(X, FUN)))
  results <- run_job(function(i) FUN(X[[i]], ...), FUN, length(X), own_arguments(), element_call, cut = cut_elements(X))
  kept(named_list(results, names(X)), .keep, results)
}

gpuSapply <- function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE,
                      .device = getOption("gpuapply.device"), .seed = NULL,
                      .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                      .precision = getOption("gpuapply.precision", "double"), .future = FALSE,
                      loading = "auto", .macroParms = NULL, .options = NULL) {
  FUN <- match.fun(FUN)
  given <- X
  X <- as_items(X)
  if (length(X) == 0L) return(without_items(sapply(given, FUN, simplify = simplify, USE.NAMES = USE.NAMES)))
  own <- own_arguments()
  job <- function(i) FUN(X[[i]], ...)
  if (!missing(loading) && takes_loading(FUN, loading, .device)) {
    job <- function(i) FUN(X[[i]], ..., loading = loading)
  } else if (!identical(loading, "auto")) {
    own$loading <- loading
  }
  own$reads_first_labels <- !isFALSE(simplify)
  results <- run_job(job, FUN, length(X), own, element_call, cut = cut_elements(X))
  labels <- names(X)
  if (USE.NAMES && is.null(labels) && is.character(given)) labels <- as.character(given)
  kept(simplified(results, labels, simplify), .keep, results)
}

gpuVapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE,
                      .device = getOption("gpuapply.device"), .seed = NULL,
                      .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                      .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  FUN <- match.fun(FUN)
  given <- X
  X <- as_items(X)
  if (length(X) == 0L) return(without_items(vapply(given, FUN, FUN.VALUE, USE.NAMES = USE.NAMES)))
  # Base R checks the other arguments.
  vapply(NULL, FUN, FUN.VALUE, USE.NAMES = USE.NAMES)
  results <- run_job(function(i) FUN(X[[i]], ...), FUN, length(X), own_arguments(), element_call, FUN.VALUE,
                     cut = cut_elements(X))
  labels <- names(X)
  if (is.null(labels) && is.character(X) && is.vector(given)) labels <- X
  kept(fitted_to_template(results, FUN.VALUE, labels, USE.NAMES), .keep, results)
}

gpuReplicate <- function(n, expr, simplify = "array", ...,
                         .device = getOption("gpuapply.device"), .seed = NULL,
                         .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                         .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  if (...length() > 0L) stop_argument("An argument is unused. gpuReplicate()'s own start with a dot, as in `.seed`.")
  items <- if (is.numeric(n) && isTRUE(n >= 0 & n < 2^52)) trunc(as.vector(n)) else length(integer(n))
  if (items == 0) return(without_items(list()))
  FUN <- eval(call("function", only_dots, substitute(expr)), parent.frame())
  own <- c(own_arguments(), reads_first_labels = !isFALSE(simplify))
  results <- run_job(function(i) FUN(0L), FUN, items, own, function(i) call("replication", i + 0))
  kept(simplified(results, NULL, simplify), .keep, results)
}

# Something whose `[[` gives the elements of `as.list(X)`. A long vector is not worth turning into a list.
as_items <- function(X) {
  if (!is.object(X)) return(if (is.atomic(X) || is.vector(X)) X else as.list(X))
  switch(
    if (is.atomic(X) && !has_foreign_methods(X, c("as.list", "as.vector", "[", "[["))) class(X)[[1L]] else "list",
    factor = , ordered = , Date = , POSIXct = , gpuMatrix = X,
    table = , ts = unclass(X),
    lapply(X, identity)
  )
}

# Whether the user or a package has a method for x, where R has none or another.
has_foreign_methods <- function(x, generics) {
  methods <- paste(rep(generics, each = length(class(x))), class(x), sep = ".")
  !is_resident(x) && checked(.Call(C_any_foreign_method, methods), NULL)
}

cut_elements <- function(X) {
  cut_by(function(items) list(X = X[items]))
}

element_call <- function(i) {
  bquote(FUN(X[[.(i + 0)]]))
}
