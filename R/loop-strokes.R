# Many logged statements as one. Each function here gives code that cannot fail and does what the sites' events would do
# one by one, or else NULL.

stroke_for <- function(sites, env) {
  if (length(sites) == 0L) return(block())
  name <- shared_by(sites)
  variables <- if (length(name) == 1L) values_in(name, env, inherits = TRUE)
  is_assignment <- vapply(sites, function(site) head_of(site$code) == "<-", NA)
  if (length(variables) == 0L || !all(is_assignment)) return(NULL)
  is_whole <- vapply(sites, function(site) is.name(site$code[[2L]]), NA)
  if (all(is_whole)) return(update_stroke(sites, name, variables[[1L]], env))
  if (!any(is_whole)) fill_stroke(sites, variables)
}

# The column for a hole or a constant of the site's statement; or NULL.
column_for <- function(code, site) {
  if (head_of(code) == "(") code <- code[[2L]]
  if (is.name(code)) return(site$values[[as.character(code)]])
  if (is.atomic(code) && length(code) == 1L) rep.int(code, length(site$turn))
}

# The elements of a column end to end, if they are all numbers or all strings.
flat_values <- function(column) {
  values <- if (is.list(column)) unlist(column, recursive = FALSE, use.names = FALSE) else column
  if (is.object(values) || !typeof(values) %in% c(kind_names, "character")) return(NULL)
  if (!is.character(values) || !is.list(column) || all(vapply(column, is.character, NA))) values
}

# Whether values of these types can join a vector in any order. TRUE that becomes 1 on its way to text cannot.
mix_freely <- function(types) all(types %in% c(kind_names, "NULL")) || all(types %in% c("character", "NULL"))

# `m[i, ] <- x` or `m[, j] <- x`, which needs no subscript for each cell.
line_stroke <- function(site, variables) {
  target <- site$code[[2L]]
  values <- column_for(site$code[[3L]], site)
  place <- if (all(head_of(target) == "[", length(target) == 4L, is.matrix(values))) place_of(target, variables)
  whole <- which(vapply(place$indices, is_blank, NA))
  extents <- dim(place$value)
  is_line <- all(length(whole) == 1L, length(extents) == 2L, is.null(names(target)), is_of_numbers(place$value))
  if (!is_line || is.object(place$value) || nrow(values) != extents[[whole]]) return(NULL)
  lines <- positions_of(place$indices[[3L - whole]], site, extents[[3L - whole]], NULL)
  if (!identical(nrow(lines), 1L) || max(lines) > extents[[3L - whole]]) return(NULL)
  target[[5L - whole]] <- c(lines)
  stroke_in(place, target, lines, if (whole == 1L) values else t(values))
}

# `target <- values`, where that writes at these `positions` of the place. Most loops fill all of it, in order. The
# values then take its place, and no copy of it is made.
stroke_in <- function(place, target, positions, values) {
  is_whole <- typeof(values) == typeof(place$value) && length(values) == length(place$value) &&
    positions[[length(positions)]] == length(positions) && !is.unsorted(positions, strictly = TRUE)
  if (!is_whole) return(call("<-", target, values))
  call("<-", path_code(place$path), `attributes<-`(values, attributes(place$value)))
}

fill_stroke <- function(sites, variables) {
  stroke <- if (length(sites) == 1L) line_stroke(sites[[1L]], variables)
  if (!is.null(stroke)) return(stroke)
  fills <- unlist(lapply(sites, site_fills, variables), recursive = FALSE)
  if (any(vapply(fills, is.null, NA))) return(NULL)
  paths <- lapply(fills, function(fill) fill$place$path)
  distinct <- unique(paths)
  if (length(unique(lengths(distinct))) > 1L) return(NULL)
  strokes <- lapply(distinct, function(path) joined_fill(fills[vapply(paths, identical, NA, path)]))
  if (!any(vapply(strokes, is.null, NA))) block(strokes)
}

# A list of fills, with NULL for one that is not regular. A fill has the `place`, the `site`, and the `cells` and
# `values` of each event in turn.
site_fills <- function(site, variables) {
  place <- place_of(site$code[[2L]], variables)
  column <- column_for(site$code[[3L]], site)
  if (any(is.null(place), is.null(column), !is.null(names(place$indices)))) return(list(NULL))
  is_frame <- is_plain_frame(place$value)
  # `d[, "a"] <- x` replaces the column, with its type.
  if (is_blank(place$indices[[1L]]) && any(is_frame, place$is_by_frame)) return(list(NULL))
  if (is_frame) return(row_fills(site, place, column))
  if (is.object(place$value) || (place$is_by_frame && !are_plain_vectors(column))) return(list(NULL))
  list(fill_of(site, place, column, head_of(site$code[[2L]]) == "[["))
}

are_plain <- function(column) !is.list(column) || !any(vapply(column, is.object, NA))

are_plain_vectors <- function(column) are_plain(column) && !(is.list(column) && any(vapply(column, is.array, NA)))

fill_of <- function(site, place, column, is_element = FALSE) {
  cells <- cells_of(place, site)
  if (is.null(cells) || (is_element && any(nrow(cells) != 1L, vapply(place$indices, is_blank, NA)))) return(NULL)
  is_list <- is.list(place$value)
  values <- if (is_list && is_element) list_elements(column) else cell_values(column, nrow(cells), is_list)
  if (!is.null(values)) list(place = place, site = site, cells = cells, values = values)
}

# NULL would remove an element.
list_elements <- function(column) {
  values <- column_as_list(column)
  # lengths() is quicker, unless it must look for a method.
  suspects <- if (length(values) > 0L && is.object(values[[1L]])) values else values[lengths(values) == 0L]
  if (!any(vapply(suspects, is.null, NA))) values
}

cell_values <- function(column, count, is_for_list) {
  widths <- if (is.matrix(column)) nrow(column) else if (is.list(column)) unique(lengths(column)) else 1L
  values <- if (is_for_list && is.list(column)) flat_lists(column) else flat_values(column)
  if (identical(widths, count)) values else if (identical(widths, 1L)) rep(values, each = count)
}

flat_lists <- function(column) {
  if (all(vapply(column, is.list, NA)) && are_plain(column)) unlist(column, recursive = FALSE, use.names = FALSE)
}

# `d[i, ] <- c(a, b)`, or a list or a frame of one row, as a fill of each column.
row_fills <- function(site, place, column) {
  picked <- columns_of_row(site, place)
  rows <- column_as_list(column)
  is_regular <- function(row) is_plain_frame(row) || !any(is.object(row), is.array(row))
  if (is.null(picked) || !all(lengths(rows) == length(picked), vapply(rows, is_regular, NA))) return(list(NULL))
  lapply(seq_along(picked), function(k) {
    values <- lapply(rows, .subset2, k)
    target <- if (are_plain(values)) column_picked(place, list(NULL, picked[[k]]))
    fill <- if (!is.null(target)) fill_of(site, c(target, list(indices = place$indices[1L])), values)
    if (identical(nrow(fill$cells), 1L)) fill
  })
}

# The frame's columns that every event writes, or NULL.
columns_of_row <- function(site, place) {
  frame <- place$value
  is_row <- head_of(site$code[[2L]]) == "[" && length(place$indices) == 2L
  picked <- if (is_row) positions_of(place$indices[[2L]], site, ncol(frame), names(frame))
  if (!is.null(picked) && all(picked == picked[, 1L], !duplicated(picked[, 1L]), picked <= ncol(frame))) picked[, 1L]
}

# A matrix with a column for each event, of the positions that it writes.
cells_of <- function(place, site) {
  axes <- axes_of(place)
  cells <- NULL
  for (k in seq_along(axes$extents)) {
    positions <- positions_of(place$indices[[k]], site, axes$extents[[k]], axes$labels[[k]])
    if (is.null(positions) || max(positions) > axes$limits[[k]]) return(NULL)
    cells <- if (k == 1L) positions else crossed(cells, (positions - 1L) * stride_of(axes$extents, k))
  }
  cells
}

# For each subscript: how long it is, its labels, and how far it may be written.
axes_of <- function(place) {
  value <- place$value
  count <- length(place$indices)
  if (length(dim(value)) == 1L) return(NULL)
  if (count > 1L) {
    return(if (count == length(dim(value))) list(extents = dim(value), labels = dimnames(value), limits = dim(value)))
  }
  if (is.array(value) || isTRUE(place$is_column)) return(list(extents = length(value), limits = length(value)))
  list(extents = length(value), labels = list(names(value)), limits = .Machine$integer.max)
}

# Integers make quicker subscripts, where they will do.
stride_of <- function(extents, axis) {
  stride <- prod(extents[seq_len(axis - 1L)])
  if (prod(extents) <= .Machine$integer.max) as.integer(stride) else stride
}

crossed <- function(cells, offsets) {
  each <- nrow(cells)
  if (nrow(offsets) > 1L) cells <- cells[rep.int(seq_len(each), nrow(offsets)), , drop = FALSE]
  cells + rep.int(offsets, rep.int(each, length(offsets)))
}

# The same for one subscript.
positions_of <- function(index, site, extent, labels) {
  events <- length(site$turn)
  if (is_blank(index)) return(if (extent > 0L) matrix(seq_len(extent), extent, events))
  positions <- flat_indices(column_for(index, site))
  if (is.character(positions)) positions <- match(positions, labels, incomparables = c("", NA))
  if (!is.numeric(positions) || !isTRUE(min(positions) >= 1)) return(NULL)
  `dim<-`(if (is.double(positions)) trunc(positions) else positions, c(length(positions) / events, events))
}

flat_indices <- function(column) {
  is_regular <- function(index) (is.numeric(index) | is.character(index)) & !is.object(index) & !is.array(index)
  widths <- if (is.list(column)) unique(lengths(column))
  if (!is.list(column) || all(length(widths) == 1L, widths > 0L, vapply(column, is_regular, NA))) flat_values(column)
}

# Where two events write one cell, R lets the later win.
joined_fill <- function(fills) {
  place <- fills[[1L]]$place
  types <- vapply(fills, function(fill) typeof(fill$values), "")
  is_sound <- if (is.list(place$value)) length(unique(types)) == 1L else mix_freely(c(types, typeof(place$value))) ||
    (all(types == "character") && typeof(place$value) %in% kind_names)
  if (!is_sound || is.null(place$value) || is.pairlist(place$value)) return(NULL)
  each <- function(part) {
    if (length(fills) == 1L) fills[[1L]][[part]] else do.call(c, lapply(fills, function(fill) c(fill[[part]])))
  }
  cells <- each("cells")
  values <- each("values")
  dim(cells) <- NULL
  if (length(fills) > 1L) {
    ranks <- order(event_order(lapply(fills, `[[`, "site")))
    order <- order(rep.int(ranks, unlist(lapply(fills, function(fill) rep.int(nrow(fill$cells), ncol(fill$cells))))))
    cells <- cells[order]
    values <- values[order]
  }
  stroke_in(place, call("[", path_code(place$path), cells), cells, values)
}
