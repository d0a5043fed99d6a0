# A variable of which each turn reads and writes only the cell, row or column that the loop's variable picks. The item
# works on a copy of that slice, and logs the whole of it at the end.

prepare_slices <- function(plan) {
  for (name in having_role(plan, "sliced")) {
    places <- written_places(plan, name)
    for (place in places) {
      axis <- if (name %in% names(plan$start)) slicing_axis(place, overlapping(places, place), plan)
      if (is.null(axis)) turns_depend(name, plan$assignments[[match(name, plan$roots)]])
      key <- field_key(place$path)
      plan$slices[[key]] <- c(place, list(axis = axis, symbol = added_name("slice", key), key = key))
    }
  }
}

# The subscript that is the turn's own in all the `writes`, or NULL.
slicing_axis <- function(place, writes, plan) {
  axes <- Reduce(intersect, lapply(writes, own_axes, plan))
  is_alike <- length(axes) > 0L && all(vapply(writes, is_same_place, NA, place))
  if (is_new_and_rewritten(place, writes, plan)) return(NULL)
  if (is_alike && is_made_plainly(place) && can_slice(place, axes[[1L]], plan)) axes[[1L]]
}

# R fills a new column with the first value that is written to it, and a turn logs only its last.
is_new_and_rewritten <- function(place, writes, plan) {
  if (length(place$path) == 1L || !is.null(place$value)) return(FALSE)
  writes_it <- function(code) identical(code[[2L]], place$code)
  inner <- calls_in(plan$body, c("for", "while", "repeat"))
  length(writes) > 1L || any(vapply(unlist(lapply(inner, assignments_in)), writes_it, NA))
}

# A new column is written back by the user's own `[`.
is_made_plainly <- function(place) {
  length(place$path) == 1L || !is.null(place$value) || head_of(place$code) == "["
}

# The two ways to write in a column give its other rows different values when they make it.
is_same_place <- function(place, other) {
  identical(place$path, other$path) && (!is.null(place$value) || place$is_by_frame == other$is_by_frame)
}

can_slice <- function(place, axis, plan) {
  may_grow <- is.null(attributes(place$value)) && (!isTRUE(place$is_column) || is.null(place$value))
  # A frame strips the names of a column that is written.
  is_bare <- !is.object(place$value) && !all(isTRUE(place$is_column), !is.null(names(place$value)))
  typeof(place$value) %in% c(kind_names, "character", "list", "NULL") && is_bare &&
    length(dim(place$value)) != 1L && (may_grow || is_in_range(place, axis, plan))
}

slice_for <- function(place, plan) if (!is.null(place)) plan$slices[[field_key(place$path)]]

# `code` subscripts the place. This does the same to the turn's copy.
in_slice <- function(code, place, slice, plan, at) {
  indices <- place$indices
  indices[[slice$axis]] <- 1L
  code <- as.call(c(code[[1L]], slice$symbol, indices))
  rewrite_parts(code, seq_along(code)[-(1:2)], plan, as_value(at))
}

assign_in_slice <- function(code, plan, at) {
  place <- written_place(code[[2L]], plan$start)
  slice <- slice_for(place, plan)
  code <- rewrite_parts(code, 3L, plan, as_value(at))
  within <- function(target) {
    if (identical(target, place$code)) return(in_slice(target, place, slice, plan, at))
    target[[2L]] <- within(target[[2L]])
    if (head_of(target) == "$") target else rewrite_parts(target, seq_along(target)[-(1:2)], plan, as_value(at))
  }
  if (!identical(code[[2L]], place$code)) note_slice_read(slice, place, plan)
  code[[2L]] <- within(code[[2L]])
  # A frame has rules of its own for values of other lengths, or with a class.
  if (place$is_by_frame) code[[3L]] <- block(assignment(quote(.gpuize_cell), code[[3L]]), plain_cell_code)
  # An element that is removed moves the later ones, even if the turn then sets it again.
  may_shrink <- is.null(dim(slice$value)) && typeof(slice$value) %in% c("list", "NULL")
  check <- if (may_shrink) bquote(if (length(.(slice$symbol)) != 1L) .gpuize_stale)
  followed_by(code, block(check, raise_flag(plan, slice$key)), at$is_used)
}

plain_cell_code <- quote(
  if (length(.gpuize_cell) == 1L && is.atomic(.gpuize_cell) && is.null(attr(.gpuize_cell, "class"))) .gpuize_cell else
    .gpuize_stale
)

note_slice_read <- function(slice, place, plan) {
  if (!slice$key %in% plan$set) {
    if (!is_in_range(slice, slice$axis, plan)) turns_depend(slice$path[[1L]], plan$statement)
    plan$read_early <- union(plan$read_early, slice$key)
  }
  rely_on(plan, form_code(place))
  # Such a variable is about to change its type, and the turns after that will need another job.
  if (is.null(slice$value) || (is.logical(slice$value) && anyNA(slice$value))) plan$starts_alone <- TRUE
}

# An element that is removed moves the later ones, whose turns then own other cells than they were given.
form_code <- function(place) {
  form <- function(x) if (length(x) < length(place$value)) turns_depend(place$path[[1L]]) else form_of(x)
  as.call(list(form, path_code(place$path)))
}

# What a turn can tell about other turns' cells by reading its own.
form_of <- function(x) {
  if (is.data.frame(x)) list(dim(x), lapply(x, form_of)) else list(typeof(x), oldClass(x), levels(x), dim(x), names(x))
}

rely_on <- function(plan, code) {
  is_known <- vapply(plan$invariants, identical, NA, code, ignore.environment = TRUE)
  if (!any(is_known)) plan$invariants <- c(plan$invariants, code)
}

finish_slices <- function(plan) {
  for (slice in plan$slices[order(match(names(plan$slices), plan$flags))]) {
    # New columns are in the order of their first writes.
    is_new <- length(slice$path) > 1L && is.null(slice$value)
    if (is_new && !slice$key %in% plan$always) turns_depend(slice$path[[1L]], slice$code)
    indices <- rep(as.list(formals(function(blank) NULL)), max(length(dim(slice$value)), 1L))
    indices[[slice$axis]] <- as.name(names(plan$variables))
    cells <- as.call(c(as.name("["), path_code(slice$path), unname(indices)))
    plan$prologue <- c(plan$prologue, assignment(slice$symbol, first_slice_code(slice, cells, plan)))
    site <- new_site(plan, list())
    value <- hole_for(slice$symbol, site, is_bare = TRUE)
    logging <- log_site(site, call("<-", place_with_holes(if (is_new) slice$code else cells, site), value))
    if (slice$key %in% plan$always) plan$always <- c(plan$always, as.character(length(plan$sites)))
    is_sound <- soundness_code(slice, is_new)
    rely_on(plan, as.call(list(way_of_storing, path_code(slice$path))))
    plan$epilogue <- c(plan$epilogue, bquote(if (.(flag_of(slice$key))) if (.(is_sound)) .(logging) else .gpuize_stale))
  }
}

# TRUE that a turn's copy has made 1 would be "TRUE" among text, and stay itself in a list.
way_of_storing <- function(x) c(is.character(x), is.list(x))

first_slice_code <- function(slice, cells, plan) {
  cells[[2L]] <- path_code(slice$path, start_of(plan, slice$path[[1L]]))
  if (!is.null(attributes(slice$value))) return(as.call(c(as.list(cells), drop = FALSE)))
  if (slice$key %in% plan$read_early) cells else `[[<-`(cells, 3L, NA_integer_)
}

# Numbers that become text, or an element that is removed, would change the other turns' cells too.
soundness_code <- function(slice, is_new) {
  if (is_new) return(bquote(length(.(slice$symbol)) == 1L && is.atomic(.(slice$symbol))))
  if (is.null(dim(slice$value))) return(bquote(length(.(slice$symbol)) == 1L))
  if (is_of_numbers(slice$value)) numbers_test(slice$symbol) else TRUE
}
