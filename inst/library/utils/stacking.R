# Vectors one below the other, beside a factor that says where each value came from.

.stacked_vectors <- function(vectors, drop, ...) {
  if (!isFALSE(drop) || ...length() > 0L) .lacks("`drop` or further arguments to stack()")
  labels <- names(vectors)
  if (!is.list(vectors) || is.null(labels) || anyDuplicated(labels) > 0L) .lacks("stack() without distinct names")
  for (part in vectors) if (!is.vector(part) || is.list(part) || !is.null(names(part))) .lacks("stacking such a part")
  origins <- .factor_of(rep(seq_along(vectors), .bare(lengths(vectors))), labels)
  .frame_of(list(values = unlist(vectors, use.names = FALSE), ind = origins), .numbered_rows(length(origins)))
}

entry(stack, pure, example(stack(d)), probe(numbers, stack(list(a = x, b = 1L))))
stack <- function(x, drop = FALSE, ...) .stacked_vectors(x, drop, ...)

entry(stack.data.frame, method, probe(picks, stack(frame[x, ])))
stack.data.frame <- function(x, select, drop = FALSE, ...) {
  if (inherits(x, "grouped_df")) .lacks("stack() of a grouped frame")
  columns <- .frame_columns(x)
  if (!missing(select)) columns <- columns[.within(as.list(.named(seq_along(x), names(x))), select)]
  .stacked_vectors(columns, drop, ...)
}
