# Reads of a variable that the loop also fills. A turn may read its shape, a field that no turn writes, and its own
# cells. The plan's invariants then say what must stay as it was for those reads to be right.

# The code for a read that no other turn can affect; or NULL.
rewrite_access <- function(code, plan, at) {
  name <- root_of(code)
  if (isTRUE(at$is_masked) && !is.null(name) && suits_column(code)) return(NULL)
  if (!isTRUE(name %in% names(plan$roles))) return(rewrite_pick(code, plan, at))
  if (name %in% at$hidden) return(NULL)
  switch(
    plan$roles[[name]],
    buffer = read_of_buffer(code, plan, at), record = read_of_record(code, plan, at),
    logged = , sliced = if (name %in% names(plan$start) && !at$is_quoted) read_of_shared(code, name, plan, at)
  )
}

# A column could be the `x` of `x[i]` or `length(x)`, but hardly that of `x$a` or `x[i, j]`.
suits_column <- function(code) {
  if (is.call(code[[2L]])) suits_column(code[[2L]]) else head_of(code) != "$" && length(code) <= 3L
}

read_of_shared <- function(code, name, plan, at) {
  is_late <- any(name %in% plan$maybe, at$is_lenient, at$may_wait)
  if (is_shape_of(code, name)) return(from_start(code, code, plan, is_late))
  place <- place_of(code, plan$start, may_be_new = plan$roles[[name]] == "sliced")
  field <- if (is.null(place)) field_of(code, plan$start) else place
  if (is.null(field)) return(NULL)
  writes <- overlapping(written_places(plan, name), field)
  if (length(writes) == 0L) {
    return(rewrite_indices(from_start(code, path_code(field$path), plan, is_late), place, plan, at))
  }
  if (is.null(place) || any(names(plan$variables) %in% at$hidden)) return(NULL)
  if (is.null(slice_for(place, plan))) read_before_writes(code, place, writes, plan, at) else
    read_of_slice(code, place, plan, at)
}

read_of_slice <- function(code, place, plan, at) {
  slice <- slice_for(place, plan)
  if (!slice$axis %in% own_axes(place, plan)) return(NULL)
  note_slice_read(slice, place, plan)
  in_slice(code, place, slice, plan, at)
}

read_before_writes <- function(code, place, writes, plan, at) {
  axes <- Reduce(intersect, lapply(c(list(place), writes), own_axes, plan))
  is_alike <- function(other) identical(other$path, place$path) || (identical(axes, 1L) && is_by_row(place, other))
  # A function may be called after the write.
  is_unwritten <- all(!place$path[[1L]] %in% plan$maybe, !at$is_lenient, is.null(at$may_wait), length(axes) > 0L)
  if (is_unwritten && all(vapply(writes, is_alike, NA)) && is_in_range(place, axes[[1L]], plan)) {
    rewrite_indices(from_start(code, form_code(place), plan), place, plan, at)
  }
}

# One is a data frame, and the other a column of it.
is_by_row <- function(place, other) {
  abs(length(place$path) - length(other$path)) == 1L && isTRUE(c(place$is_column, other$is_column)[1L])
}

# A read that `is_late` may follow the turn's own write, so not even that turn may change the invariant.
from_start <- function(code, invariant, plan, is_late = FALSE) {
  rely_on(plan, invariant)
  if (is_late) plan$late_invariants <- c(plan$late_invariants, invariant)
  with_root <- function(code) {
    if (is.name(code)) start_of(plan, as.character(code)) else `[[<-`(code, 2L, with_root(code[[2L]]))
  }
  with_root(code)
}

rewrite_indices <- function(code, place, plan, at) {
  if (is.null(place)) code else rewrite_parts(code, seq_along(code)[-(1:2)], plan, as_value(at))
}
