# From results to the values of lapply(), sapply() and vapply(). Regular results only get their attributes; base R
# simplifies the others. `labels` are the items' names.

named_list <- function(results, labels) {
  values <- take_list(results)
  names(values) <- labels
  values
}

simplified <- function(results, labels, simplify) {
  if (isFALSE(simplify)) return(named_list(results, labels))
  higher <- simplify == "array"
  width <- if (is_flat(results)) results$width else 0
  if (width > 1) return(side_by_side(results, labels, higher))
  inner_names <- item_names(results)
  must_join_names <- !is.null(labels) && !is.null(inner_names)
  if (width == 0 || must_join_names) return(simplify2array(named_list(results, labels), higher = higher))
  values <- take_values(results)
  names(values) <- if (is.null(inner_names)) labels else rep.int(inner_names, results$items)
  values
}

side_by_side <- function(results, labels, keep_shape) {
  shape <- if (keep_shape) results$attributes[["dim"]]
  if (is.null(shape)) return(stacked(results, results$width, list(item_names(results)), labels))
  stacked(results, shape, results$attributes[["dimnames"]], labels)
}

# Regular values as an array whose last dimension runs over the items. `shape_names` may be NULL.
stacked <- function(results, shape, shape_names, labels) {
  values <- take_values(results)
  dim(values) <- c(shape, results$items)
  if (!is.null(labels) || !all(vapply(shape_names, is.null, NA))) {
    dimnames(values) <- c(if (is.null(shape_names)) vector("list", length(shape)) else shape_names, list(labels))
  }
  values
}

fitted_to_template <- function(results, template, labels, use_names) {
  last <- if (is_flat(results)) first_misfit(results, template) else results$items
  if (last < Inf || !typeof(template) %in% kind_names || length(template) == 0L) {
    values <- take_list(results, min(last, results$items))
    names(values) <- labels[seq_along(values)]
    return(vapply(values, identity, template, USE.NAMES = use_names))
  }
  results$kinds <- NULL
  if (typeof(results$values) != typeof(template)) storage.mode(results$values) <- typeof(template)
  if (!use_names) labels <- NULL
  if (length(template) == 1L) {
    values <- take_values(results)
    names(values) <- labels
    return(values)
  }
  # The first item shows what base R makes of the template's and the values' names.
  first <- vapply(split_values(results, 1), identity, template, USE.NAMES = use_names)
  inner <- seq_len(length(dim(first)) - 1L)
  stacked(results, dim(first)[inner], dimnames(first)[inner], labels)
}
