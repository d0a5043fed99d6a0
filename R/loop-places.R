# The parts of a variable that a loop's code reads and writes: its shape, a field, or some cells of one.

shape_readers <- c("length", "nrow", "ncol", "NROW", "NCOL", "dim", "seq_along", "names", "rownames", "colnames")

is_shape_of <- function(code, names) {
  head_of(code) %in% shape_readers && length(code) == 2L && is.name(code[[2L]]) && as.character(code[[2L]]) %in% names
}

# The `path` to `x$a` or `x[["a"]]`, through plain lists and data frames, with its `value` among the variables.
# One that is written may be new.
field_of <- function(code, variables, may_be_new = FALSE) {
  if (is.name(code)) return(list(path = as.character(code), value = variables[[as.character(code)]]))
  is_field <- length(code) == 3L && (head_of(code) == "$" || (head_of(code) == "[[" && is.character(code[[3L]])))
  if (is_field) field_within(field_of(code[[2L]], variables), as.character(code[[3L]]), may_be_new)
}

field_within <- function(outer, name, may_be_new = FALSE) {
  is_plain <- is.list(outer$value) && (!is.object(outer$value) || is_plain_frame(outer$value))
  if (!is_plain || length(name) != 1L || is.na(name)) return(NULL)
  is_there <- sum(names(outer$value) == name, na.rm = TRUE) == 1L && !is.null(outer$value[[name]])
  # `$` would take a longer name for it.
  is_new <- may_be_new && !any(startsWith(names2(outer$value), name), na.rm = TRUE)
  if (is_there || is_new) {
    list(path = c(outer$path, name), value = outer$value[[name]], is_column = is.data.frame(outer$value))
  }
}

is_plain_frame <- function(x) identical(oldClass(x), "data.frame")

# For `x$a[i, j]`: the field `x$a`, with the `indices`. A frame's `d[i, "a"]` is its `d$a[i]`.
place_of <- function(code, variables, may_be_new = FALSE) {
  place <- if (head_of(code) %in% subscripts && length(code) > 2L) field_of(code[[2L]], variables, may_be_new)
  if (is.null(place)) return(NULL)
  indices <- as.list(code)[-(1:2)]
  column <- if (is_plain_frame(place$value) && is.null(names(indices))) column_picked(place, indices, may_be_new)
  if (is.null(column)) return(c(place, list(indices = indices, is_by_frame = FALSE)))
  c(column, list(indices = indices[1L], is_by_frame = TRUE))
}

column_picked <- function(place, indices, may_be_new = FALSE) {
  name <- if (length(indices) == 2L && !is.language(indices[[2L]])) indices[[2L]]
  if (is.numeric(name)) name <- names(place$value)[name]
  column <- if (is.character(name)) field_within(place, name, may_be_new)
  if (!is.list(column$value) && is.null(attributes(column$value))) column
}

path_code <- function(path, root = as.name(path[[1L]])) {
  Reduce(function(code, name) call("[[", code, name), path[-1L], root)
}

# The place that an assignment writes in, with the call that subscripts it; or NULL.
written_place <- function(target, variables) {
  if (!is.call(target)) return(NULL)
  place <- place_of(target, variables, may_be_new = TRUE)
  if (!is.null(place)) return(c(place, list(code = target)))
  if (length(target) > 1L) written_place(target[[2L]], variables)
}

written_places <- function(plan, name) {
  lapply(plan$assignments[plan$roots == name], function(code) written_place(code[[2L]], plan$start))
}

# Those of the places that may share cells with a field.
overlapping <- function(places, field) {
  Filter(x = places, function(place) {
    shared <- seq_len(min(length(place$path), length(field$path)))
    identical(place$path[shared], field$path[shared]) || is.null(place)
  })
}

field_key <- function(path) paste0(paste(path, collapse = "$"), "$")

# Which subscripts of the place are the loop's variable, if no two turns share a value of it.
own_axes <- function(place, plan) {
  indices <- place$indices[cumsum(nzchar(names2(place$indices))) == 0L]
  is_plain <- !is.object(place$value) || is_plain_frame(place$value)
  if (!is_plain || length(indices) != max(length(dim(place$value)), 1L) || !has_own_cells(plan)) return(integer())
  which(vapply(indices, identical, NA, as.name(names(plan$variables))))
}

has_own_cells <- function(plan) {
  values <- plan$variables[[1L]]
  if (is.null(plan$has_own_cells)) {
    plan$has_own_cells <- has_own_index(plan) && isTRUE(all(values >= 1 & values %% 1 == 0)) && !anyDuplicated(values)
  }
  plan$has_own_cells
}

is_in_range <- function(place, axis, plan) {
  max(plan$variables[[1L]]) <= c(dim(place$value), length(place$value))[[axis]]
}

is_of_numbers <- function(x) typeof(x) %in% kind_names
