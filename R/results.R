# Reading and changing a job's results, whose parts run.R lists.

# Regular values, in the highest type that any item has. `results` lets go of them, so R need not copy them to change
# their attributes.
take_values <- function(results) {
  kind <- if (!is.null(results$kinds)) highest_kind(results)
  values <- results$values
  results$values <- NULL
  if (!is.null(kind)) storage.mode(values) <- kind_names[[kind + 1L]]
  values
}

# The values of the first `count` items, as a list.
take_list <- function(results, count = results$items) {
  values <- if (is.null(results$width)) results$values else split_values(results, count)
  results$values <- NULL
  if (length(values) > count) length(values) <- count
  values
}

# R splits plain numbers quickest, but keeps them all until the list is whole.
most_split_by_r <- 1e6

# Past the first item, this may wipe `results$values`.
split_values <- function(results, count) {
  is_plain <- results$width == 1 && is.null(results$kinds) && is.null(results$attributes) && is.null(results$device)
  if (is_plain && count == length(results$values) && count <= most_split_by_r) return(as.list(results$values))
  checked(.Call(C_split_values, results$values, results$width, results$kinds, results$attributes, count))
}

# Whether the values lie end to end as `unlist()` would put them. It treats factors apart, and a class may have its own
# length or names.
is_flat <- function(results) {
  class <- results$attributes[["class"]]
  !is.null(results$width) && (is.null(class) || identical(class, "Date"))
}

# Whether every item gave as many bare numbers.
is_plain_table <- function(results) isTRUE(results$width > 0) && is.null(results$attributes[["class"]])

item_value <- function(item, results) {
  if (is.null(results$width)) return(results$values[[item]])
  one <- list(
    values = results$values[(item - 1) * results$width + seq_len(results$width)],
    width = results$width, kinds = packed_kinds(item_kinds(results, item)), attributes = results$attributes
  )
  split_values(one, 1)[[1L]]
}

# `names()` of each item's regular value.
item_names <- function(results) {
  attributes <- results$attributes
  if (length(attributes[["dim"]]) == 1L) attributes[["dimnames"]][[1L]] else attributes[["names"]]
}

# Puts the values that R computed for `items` among those of the device, which stay regular if they can.
merge_values <- function(results, items, values) {
  if (is.null(results$width) || !all(vapply(values, is_like_regular, NA, results))) {
    merged <- take_list(results)
    merged[items] <- values
    results$values <- as.list(merged)
    results$width <- results$kinds <- results$attributes <- NULL
    return(invisible())
  }
  set_kinds(results, items, vapply(values, kind_of, 0L))
  places <- rep((items - 1) * results$width, each = results$width) + seq_len(results$width)
  results$values[places] <- unlist(lapply(values, unclass), use.names = FALSE)
}

is_like_regular <- function(value, results) {
  typeof(value) %in% kind_names && length(unclass(value)) == results$width &&
    identical(attributes(value), results$attributes)
}

# Whether `vapply()` accepts a value.
fits_template <- function(value, template) {
  ranks <- match(c(typeof(value), typeof(template)), c(kind_names, "complex"))
  length(unclass(value)) == length(unclass(template)) &&
    (typeof(value) == typeof(template) || isTRUE(ranks[[1L]] <= ranks[[2L]]))
}

# The first item, those in `skipped` aside, whose value from the device does not fit the template; or Inf.
first_misfit <- function(results, template, skipped = NULL) {
  fits <- if (is.null(results$width)) {
    vapply(results$values, fits_template, NA, template)
  } else if (results$width != length(unclass(template))) {
    FALSE
  } else {
    kinds <- if (is.null(results$kinds)) typeof(results$values) else kind_names[0:kind_of(results$values) + 1L]
    fitting <- vapply(kinds, function(kind) fits_template(vector(kind, results$width), template), NA)
    if (is.null(results$kinds) || all(fitting)) all(fitting) else fitting[item_kinds(results) + 1L]
  }
  if (isTRUE(all(fits))) return(Inf)
  misfits <- if (length(fits) == 1L) seq_len(min(length(skipped) + 1, results$items)) else which(!fits)
  min(setdiff(misfits, skipped), Inf)
}
