# Many logged updates of a whole variable as one, in the manner of loop-strokes.R: totals, and what turns append.

# `x <- f(x, operand)`, with the same `f` at every site.
update_stroke <- function(sites, name, start, env) {
  operands <- lapply(sites, operands_of, name)
  head <- unique(vapply(sites, function(site) head_of(site$code[[3L]]), ""))
  if (length(head) > 1L || any(vapply(operands, is.null, NA))) return(NULL)
  if (!identical(get0(head, env, mode = "function"), baseenv()[[head]])) return(NULL)
  if (length(unique(vapply(operands, typeof, ""))) > 1L && head != "+") operands <- lapply(operands, as.list)
  if (head == "+" && !mix_freely(vapply(operands, typeof, ""))) return(NULL)
  operands <- do.call(c, operands)[event_order(sites)]
  value <- switch(
    head, `+` = total_of(start, operands), c = , append = appended(start, operands), rbind = ,
    cbind = bound_together(start, as.list(operands), head)
  )
  if (!is.null(value)) assignment(name, call("quote", value))
}

# The site's column, with the names that its statement gives to the operand.
operands_of <- function(site, name) {
  code <- site$code[[3L]]
  is_simple <- all(length(code) == 3L, identical(code[[2L]], as.name(name)), !nzchar(names2(code)[[2L]]))
  column <- if (is_simple) column_for(code[[3L]], site)
  if (is.null(column)) return(NULL)
  if (head_of(code) %in% binders) labelled_rows(as.list(column), code) else if (is.null(names(code))) column
}

labelled_rows <- function(rows, code) {
  label <- names2(code)[[3L]]
  if (label == "deparse.level" || (nzchar(label) && !are_plain(rows))) return(NULL)
  if (!nzchar(label) && is.name(code[[3L]])) label <- as.character(code[[3L]])
  structure(rows, names = rep.int(label, length(rows)))
}

total_of <- function(total, terms) {
  if (!all(is.double(total), length(total) == 1L, is.null(attributes(total)), is_of_numbers(terms))) return(NULL)
  # sum() would round otherwise.
  for (term in terms) total <- total + term
  total
}

appended <- function(start, operands) {
  if (is.object(start) || !are_plain(operands)) return(NULL)
  types <- c(typeof(start), if (is.list(operands)) unique(vapply(operands, typeof, "")) else typeof(operands))
  is_sound <- mix_freely(types) || all(types %in% c("list", "NULL"))
  # append() leaves a matrix as it is until something is added.
  if (is_sound && is.null(dim(start))) c(start, if (is.list(operands)) do.call(c, operands) else operands)
}

bound_together <- function(start, operands, head) {
  if (is.data.frame(start)) return(if (head == "rbind") stacked_frames(start, unname(operands)))
  if (!all(is.matrix(start), length(start) > 0L, are_plain(c(list(start), operands)))) return(NULL)
  across <- if (head == "rbind") 2L else 1L
  width_of <- function(x) if (is.null(dim(x))) length(x) else dim(x)[across * (length(dim(x)) == 2L)][1L]
  types <- c(typeof(start), vapply(operands, typeof, ""))
  is_sound <- mix_freely(types) && isTRUE(all(vapply(operands, width_of, 0L) == width_of(start)))
  if (is_sound) do.call(head, c(list(start), operands))
}

# Frames with the same columns, none of which has a class.
stacked_frames <- function(start, frames) {
  frames <- c(list(start), frames)
  is_alike <- function(x) all(is_plain_frame(x), identical(names(x), names(start)), length(attributes(x)) == 3L)
  if (!all(!duplicated(names(start)), length(start) > 0L, vapply(frames, is_alike, NA))) return(NULL)
  cells <- unlist(frames, recursive = FALSE, use.names = FALSE)
  row_names <- stacked_row_names(frames)
  if (is.null(row_names) || any(lengths(lapply(cells, attributes)) > 0L)) return(NULL)
  columns <- lapply(seq_along(start), function(k) flat_values(cells[seq.int(k, length(cells), length(start))]))
  if (all(lengths(columns) > 0L)) structure(columns, names = names(start), row.names = row_names, class = "data.frame")
}

# A name that repeats gets a number, which must not make it one of the later names.
stacked_row_names <- function(frames) {
  counts <- vapply(frames, .row_names_info, 0L)
  if (all(counts < 0L)) return(.set_row_names(-sum(counts)))
  labels <- lapply(frames, attr, "row.names")
  are_words <- all(counts > 0L) && all(vapply(labels, is.character, NA)) && all(grepl("[^0-9]$", unlist(labels[-1L])))
  if (are_words) make.unique(unlist(labels), sep = "")
}
