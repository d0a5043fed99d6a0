gpuOuter <- function(X, Y, FUN = "*", ...,
                     .device = getOption("gpuapply.device"), .seed = NULL,
                     .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                     .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  is_product <- identical(FUN, "*")
  FUN <- match.fun(FUN)
  given <- if (is_product) "*" else FUN
  in_base <- function() outer(X, Y, given, ...)
  nx <- length(X)
  items <- as.double(nx) * length(Y)
  if (items == 0 || (is_product && !is_valid_product(X, Y, ...length()))) return(without_items(in_base()))
  scalar <- if (...length() == 0L) scalar_function_of_two(FUN)
  job <- if (is_product) {
    product_job(X, Y, nx)
  } else if (is.null(scalar)) {
    function(i) cell_result(FUN(cell(X[(i - 1L) %% nx + 1L]), cell(Y[(i - 1L) %/% nx + 1L]), ...))
  } else {
    FUN <- scalar
    function(i) FUN(X[[(i - 1L) %% nx + 1L]], Y[[(i - 1L) %/% nx + 1L]])
  }
  item_call <- function(i) bquote(FUN(X[.((i - 1) %% nx + 1)], Y[.((i - 1) %/% nx + 1)]))
  cut <- cut_by(function(items) list(Y = environment(job)$Y[grains_of(items, nx)]), grain = nx)
  results <- run_job(job, FUN, items, own_arguments(), item_call, in_base = if (is.null(scalar)) in_base, cut = cut)
  if (!is.null(results$whole)) return(kept(results$whole[[1L]], .keep, results))

  values <- if (is.null(scalar)) joined_cells(results) else simplified(results, NULL, TRUE)
  dim(values) <- c(extents_of(X), extents_of(Y))
  dimnames(values) <- outer_dimnames(X, Y)
  kept(values, .keep, results)
}

# Marks for the compiler, which knows them by name: a `cell()` stands for a whole vector, so it must prove that FUN
# works element by element up to the `cell_result()`.
cell <- function(x) x
cell_result <- function(x) x

# With FUN = "*" base R takes a matrix product, which refuses anything but numbers and gives doubles.
is_valid_product <- function(X, Y, further_arguments) {
  has_numbers <- function(x) typeof(x) %in% c(kind_names, "complex") && !is.factor(x)
  further_arguments == 0L && has_numbers(X) && has_numbers(Y)
}

product_job <- function(X, Y, nx) {
  if (!is_resident(X)) X <- unclass(X)
  if (!is_resident(Y)) Y <- unclass(Y)
  force(nx)
  function(i) 1 * X[[(i - 1L) %% nx + 1L]] * Y[[(i - 1L) %/% nx + 1L]]
}

# The vector that FUN would have returned for whole vectors, with its class if it has one.
joined_cells <- function(results) {
  if (is.null(results$width)) {
    cells <- take_list(results)
    kept <- attributes(cells[[1L]])
    values <- unlist(lapply(cells, unclass), recursive = FALSE, use.names = FALSE)
  } else {
    kept <- results$attributes
    values <- take_values(results)
  }
  if (!is.null(kept)) attributes(values) <- kept[setdiff(names(kept), c("names", "dim", "dimnames"))]
  values
}

extents_of <- function(x) {
  if (is.array(x)) dim(x) else length(x)
}

outer_dimnames <- function(X, Y) {
  own <- lapply(list(X, Y), function(x) if (is.array(x)) dimnames(x) else if (!is.null(names(x))) list(names(x)))
  if (is.null(own[[1L]]) && is.null(own[[2L]])) return(NULL)
  padded <- function(names, x) if (is.null(names)) vector("list", length(extents_of(x))) else names
  c(padded(own[[1L]], X), padded(own[[2L]], Y))
}
