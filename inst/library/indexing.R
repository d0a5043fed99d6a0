# The uncommon cases of indexing and combining, which the compiler's builtins hand over.

# The places that an index with zeros or negative numbers picks from n elements.
.positive_places <- function(index, n) {
  if (is.double(index) && any(abs(index) >= 2^31, na.rm = TRUE)) .unsupported("an index that no integer holds")
  index <- as.integer(index)
  if (!any(index < 0L, na.rm = TRUE)) return(index[is.na(index) | index != 0L])
  if (anyNA(index) || any(index > 0L)) stop("only zeros may be mixed with negative subscripts")
  kept <- .tabulate(n, function(i) TRUE)
  for (i in index) if (i < 0L && -i <= n) kept[[-i]] <- FALSE
  which(kept)
}

.places_of_names <- function(wanted, labels) {
  labels <- .now(labels)
  if (is.null(labels)) return(.tabulate(length(wanted), function(i) NA_integer_))
  if (.is_shared(wanted) && .is_shared(labels)) return(.shared_name_places(wanted, labels))
  places <- match(wanted, labels)
  .tabulate(length(places), function(i) .pick(wanted[[i]] != "", places[[i]], NA_integer_))
}

# The places that the rows of a matrix name in an array with these extents.
.places_of_cells <- function(cells, extents) {
  if (is.character(cells)) .unsupported("a matrix of names as an index")
  .tabulate(nrow(cells), function(i) {
    place <- 0L
    for (axis in seq_along(extents)) {
      k <- length(extents) + 1L - axis
      along <- as.integer(cells[[i, k]])
      if (!is.na(along) && along > extents[[k]]) stop("subscript out of bounds")
      if (!is.na(along) && along < 1L) .unsupported("a zero or negative number in a matrix index")
      place <- place * extents[[k]] + (along - 1L)
    }
    place + 1L
  })
}

.places_by_axis <- function(places, x) {
  cells <- arrayInd(places, dim(x))
  axes <- if (length(dim(x)) == 2L) c("row", "col") else paste0("dim", seq_along(dim(x)))
  dimnames(cells) <- list(rownames(x)[cells[, 1L]], if (is.null(names(dimnames(x)))) axes else names(dimnames(x)))
  cells
}

.lost <- function() .unsupported("this part of a value cannot be kept from one turn of a loop to the next")

.later_labels <- function(labels, index) .later(function() .now(labels)[index])

# The dimnames of the axes that stay, or the names of a single cell: those of its only labelled axis.
.kept_labels <- function(labels, axes) {
  if (length(axes) > 0L) return(if (.any_given(labels[axes])) labels[axes])
  found <- NULL
  count <- 0L
  for (axis in labels) {
    if (!is.null(axis)) {
      found <- axis
      count <- count + 1L
    }
  }
  if (count == 1L) found
}

.product_dimnames <- function(x, x_axis, y, y_axis) {
  # Single brackets leave labels that were put off as they are.
  of_axis <- function(labels, axis) if (is.null(labels)) list(NULL) else unname(labels[axis])
  labels <- c(of_axis(x, x_axis), of_axis(y, y_axis))
  if (!is.null(names(x)) || !is.null(names(y))) {
    names(labels) <- c(if (is.null(names(x))) "" else names(x)[x_axis], if (is.null(names(y))) "" else names(y)[y_axis])
  }
  labels
}

.replace_by_name <- function(x, wanted, value) {
  places <- .places_of_names(wanted, names(x))
  if (.usually(!anyNA(places))) {
    x[places] <- value
    return(x)
  }
  if (anyNA(wanted) || any(wanted == "")) .unsupported("a missing or empty name as an index")
  if (!is.null(dim(x))) .unsupported("making an array longer")
  labels <- if (is.null(names(x))) character(length(x)) else names(x)
  for (name in wanted) if (is.na(.places_of_names(name, labels))) labels <- c(labels, name)
  grown <- .bare(x)[seq_along(labels)]
  grown[.places_of_names(wanted, labels)] <- value
  .named(.shaped_like(grown, unname(x)), labels)
}

.replace_in_list <- function(x, index, value) {
  x <- as.list(x)
  places <- if (is.character(index)) index else if (is.logical(index)) seq_along(x)[index] else index
  if (is.null(value)) return(.without_elements(x, places))
  if (!is.character(places) && any(places < 1)) .unsupported("a zero or negative index in an assignment to a list")
  if (length(places) %% length(value) != 0L) warning("number of items to replace is not a multiple")
  for (k in seq_along(places)) {
    element <- value[[(k - 1L) %% length(value) + 1L]]
    if (is.null(element)) .unsupported("putting NULL in a list")
    x[[places[[k]]]] <- element
  }
  x
}

.without_elements <- function(x, places) {
  if (is.character(places)) return(x[!seq_along(x) %in% .places_of_names(places, names(x))])
  if (!isTRUE(all(places >= 1 & places <= length(x)))) .unsupported("removing an element that a list has not")
  x[!seq_along(x) %in% as.integer(places)]
}

.without_element <- function(x, place) if (place > length(x)) x else x[-place]

# The names that c() gives the n elements of an argument.
.tagged_names <- function(tag, labels, n) {
  labels <- .now(labels)
  if (tag == "") return(if (is.null(labels)) .tabulate(n, function(i) "") else labels)
  if (.is_shared(labels) && .is_shared(n) && .is_shared(tag)) return(.shared_tagged_names(tag, labels, n))
  if (is.null(labels) && .usually(n == 1L)) return(tag)
  if (!.is_shared(tag)) .unsupported("numbering names that differ by item")
  numbered <- .shared_tagged_names(tag, NULL, 1000L)
  if (n > 1000L) .unsupported("numbering more than 1000 names")
  plain <- .tabulate(n, function(i) .pick(n == 1L, tag, numbered[[i]]))
  if (is.null(labels)) return(plain)
  joined <- paste0(tag, ".", .pool(labels))[match(labels, .pool(labels))]
  .tabulate(n, function(i) .pick(!is.na(labels[[i]]) && labels[[i]] == "", plain[[i]], joined[[i]]))
}

# unlist() of parts with names of their own, or under `tags`.
.unlist_named <- function(parts, tags) {
  labels <- lapply(seq_along(parts), function(k) {
    part <- unlist(parts[[k]])
    if (!is.null(tags)) .tagged_names(tags[[k]], names(part), length(part))
    else if (is.null(names(part))) .tagged_names("", NULL, length(part))
    else names(part)
  })
  values <- unlist(parts, use.names = FALSE)
  is_named <- !is.null(tags) || any(.flattened(lapply(parts, function(part) !is.null(names(unlist(part))))))
  if (is_named && length(values) > 0L) names(values) <- .flattened(labels)
  values
}

.join_vectors <- function(parts, use_names) {
  if (use_names) return(.unlist_named(unname(parts), names(parts)))
  joined <- NULL
  for (part in parts) joined <- c(joined, unlist(part, use.names = FALSE), use.names = FALSE)
  joined
}

.join_lists <- function(parts) {
  joined <- list()
  for (part in parts) joined <- c(joined, part)
  joined
}

.missing_elements <- function(x) {
  is_missing <- function(element) !is.list(element) && length(element) == 1L && is.na(element[[1L]])
  .named(c(logical(), unlist(lapply(unname(x), is_missing))), names(x))
}

.scalars_of_list <- function(x) {
  for (element in x) if (is.list(element) || length(element) != 1L) .unsupported("converting a list of longer elements")
  unlist(unclass(x), use.names = FALSE)
}

# Element i of a list of the host's that `.pack()` has laid out.
.unpacked <- function(packed, i) {
  form <- .static(packed$form)
  if (form == "constant") return(packed$value)
  if (form == "extents") return(.static(packed$value))
  if (form == "mixed") {
    place <- packed$place[[i]]
    return(if (packed$is_first[[i]]) .unpacked(packed$first, place) else .unpacked(packed$rest, place))
  }
  if (form == "unsupported") .unsupported("this list's elements have too many forms, or one that a device lacks")
  if (form == "record") {
    x <- lapply(packed$fields, .unpacked, i)
  } else {
    size <- if (is.null(packed$sizes)) packed$size else packed$sizes[[i]]
    start <- if (is.null(packed$sizes)) (i - 1L) * size else packed$starts[[i]]
    x <- if (form == "list") {
      lapply(seq_len(size), function(k) .unpacked(packed$values, start + k))
    } else {
      .tabulate(size, function(k) packed$values[start + k])
    }
  }
  for (name in names(packed$attributes)) attr(x, .static(name)) <- .unpacked(packed$attributes[[name]], i)
  x
}
