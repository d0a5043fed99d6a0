gpuApply <- function(X, MARGIN, FUN, ..., simplify = TRUE,
                     .device = getOption("gpuapply.device"), .seed = NULL,
                     .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                     .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  FUN <- match.fun(FUN)
  if (is.object(X) && !is.null(dim(X)) && !is_resident(X)) {
    X <- unclass(if (length(dim(X)) == 2L) as.matrix(X) else as.array(X))
  }
  is_one_margin <- length(MARGIN) == 1L
  MARGIN <- as_margins(X, MARGIN)
  given <- X
  # A device refuses extents with names, which do not reach slices that are vectors.
  if (!is.null(names(dim(X))) && length(dim(X)[-MARGIN]) < 2L) X <- array(X, unname(dim(X)), dimnames(X))
  items <- prod(dim(X)[MARGIN])
  if (items == 0) return(without_items(apply(X, MARGIN, function(slice) FUN(slice, ...), simplify = simplify)))
  job <- function(i) FUN(slice_of(X, MARGIN, i), ...)
  environment(job)$in_r <- function(i) apply_to_slice(slice_of(X, MARGIN, i), environment(job))
  results <- run_job(job, FUN, items, own_arguments(), function(i) slice_call(dim(X), MARGIN, i),
                     cut = cut_margins(X, MARGIN))
  kept(over_margins(results, given, MARGIN, isTRUE(simplify), is_one_margin), .keep, results)
}

# MARGIN as distinct positive integers.
as_margins <- function(X, MARGIN) {
  axes <- seq_along(dim(X))
  margins <- if (is.character(MARGIN)) match(MARGIN, names(dimnames(X))) else if (is.numeric(MARGIN)) axes[MARGIN]
  if (length(margins) == 0L || anyNA(margins) || (length(margins) > 1L && anyDuplicated(margins))) {
    apply(X, MARGIN, function(slice) NULL)
    stop_argument("`MARGIN` must give dimensions of `X`, by number or by name.")
  }
  margins
}

# What `apply()` passes to FUN for item `i`. The compiler knows this function by name.
slice_of <- function(X, MARGIN, i) {
  slice <- eval(as.call(c(quote(`[`), quote(X), slice_indices(dim(X), MARGIN, i), drop = FALSE)))
  shape <- dim(X)[-MARGIN]
  shape_names <- dimnames(X)[-MARGIN]
  if (length(shape) > 1L) return(array(slice, shape, shape_names))
  attributes(slice) <- NULL
  if (length(shape_names) == 1L) names(slice) <- shape_names[[1L]]
  slice
}

# Calls FUN in the words of `apply()`. It and the `...` are those `around`.
apply_to_slice <- function(slice, around) {
  newX <- matrix(slice, ncol = 1L, dimnames = list(names(slice), NULL))
  frame <- list2env(list(newX = newX, i = 1L, d.call = dim(slice), dn.call = dimnames(slice)), parent = around)
  eval(if (is.array(slice)) quote(FUN(array(newX[, i], d.call, dn.call), ...)) else quote(FUN(newX[, i], ...)), frame)
}

# An index for each margin, and an empty argument for each other dimension.
slice_indices <- function(extents, MARGIN, i) {
  indices <- rep(unname(as.list(only_dots)), length(extents))
  strides <- cumprod(c(1, extents[MARGIN]))[seq_along(MARGIN)]
  indices[MARGIN] <- (i - 1) %/% strides %% extents[MARGIN] + 1
  indices
}

slice_call <- function(extents, MARGIN, i) {
  call("FUN", as.call(c(quote(`[`), quote(X), slice_indices(extents, MARGIN, i))))
}

# Only the last margin can be cut, since it changes slowest.
cut_margins <- function(X, MARGIN) {
  last <- MARGIN[[length(MARGIN)]]
  grain <- prod(dim(X)[MARGIN[-length(MARGIN)]])
  cut_by(grain = grain, function(items) {
    indices <- slice_indices(dim(X), last, 1)
    indices[[last]] <- grains_of(items, grain)
    list(X = eval(as.call(c(quote(`[`), quote(X), indices, drop = FALSE))))
  })
}

# The value of `apply()`: the margins are its last dimensions. One negative number counts as one margin.
over_margins <- function(results, X, MARGIN, simplify, is_one_margin) {
  if (simplify && is_flat(results)) {
    inner_names <- item_names(results)
    values <- take_values(results)
  } else {
    values <- take_list(results)
    if (simplify && are_stackable(values)) {
      inner_names <- common_names(values)
      values <- unlist(values, recursive = FALSE, use.names = FALSE)
    }
  }
  width <- length(values) / results$items
  if (width == 0) return(values)

  shape <- dim(X)[MARGIN]
  shape_names <- dimnames(X)[MARGIN]
  if (width == 1 && is_one_margin) {
    names(values) <- shape_names[[1L]]
    return(values)
  }
  if (width > 1) {
    shape <- c(width, shape)
    shape_names <- with_inner_names(inner_names, shape_names, dimnames(X)[-MARGIN], length(MARGIN))
  }
  if (is.object(values)) values <- as.vector(values)
  dim(values) <- shape
  dimnames(values) <- shape_names
  values
}

are_stackable <- function(values) {
  !is.recursive(values[[1L]]) && all(lengths(values) == length(values[[1L]]))
}

common_names <- function(values) {
  distinct <- unique(lapply(values, names))
  if (length(distinct) == 1L) distinct[[1L]]
}

# The values' own dimension takes the title of the slices' first one, if the two have as many names.
with_inner_names <- function(inner_names, margin_names, slice_names, margins) {
  inner <- list(inner_names)
  title <- names(slice_names)[1L]
  if (length(slice_names) > 0L && isTRUE(nzchar(title)) && length(inner_names) == length(slice_names[[1L]])) {
    names(inner) <- title
  }
  all_names <- c(inner, if (is.null(margin_names)) vector("list", margins) else margin_names)
  if (!is.null(names(all_names)) || !all(vapply(all_names, is.null, NA))) all_names
}
