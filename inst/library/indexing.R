# The uncommon cases of indexing and combining, which the compiler's builtins hand over.

# The places that an index with zeros or negative numbers picks from n elements.
.positive_places <- function(index, n) {
  if (is.double(index) && any(abs(index) >= 2^31, na.rm = TRUE)) .lacks("an index that no integer holds")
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

# The places that the rows of a matrix name in the array x.
.places_of_cells <- function(cells, x) {
  extents <- dim(x)
  if (is.character(cells)) {
    given <- cells
    cells <- do.call(cbind, lapply(seq_along(extents), function(k) match(given[, k], dimnames(x)[[k]])))
    if (any(is.na(cells) & !is.na(given))) stop("subscript out of bounds")
  }
  .tabulate(nrow(cells), function(i) {
    place <- 0L
    for (axis in seq_along(extents)) {
      k <- length(extents) + 1L - axis
      along <- as.integer(cells[[i, k]])
      if (!is.na(along) && along > extents[[k]]) stop("subscript out of bounds")
      if (!is.na(along) && along < 1L) .lacks("a zero or negative number in a matrix index")
      place <- place * extents[[k]] + (along - 1L)
    }
    place + 1L
  })
}

.places_by_axis <- function(places, x, labelled) {
  cells <- arrayInd(places, dim(x))
  if (!labelled) return(cells)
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
  labels <- list(.held_element(x, x_axis), .held_element(y, y_axis))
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
  if (anyNA(wanted) || any(wanted == "")) .lacks("a missing or empty name as an index")
  if (!is.null(dim(x))) .lacks("making an array longer")
  labels <- if (is.null(names(x))) character(length(x)) else names(x)
  for (name in wanted) if (is.na(.places_of_names(name, labels))) labels <- c(labels, name)
  grown <- .bare(x)[seq_along(labels)]
  grown[.places_of_names(wanted, labels)] <- value
  .named(.shaped_like(grown, unname(x)), labels)
}

.replace_in_list <- function(x, index, value) {
  if (is.list(index)) stop("invalid subscript type 'list'")
  if (is.null(dim(x))) x <- as.list(x) else if (!is.list(x)) .lacks("putting a list in an atomic array")
  places <- if (is.character(index)) index else .numeric_places(index, length(x))
  if (is.null(value)) return(.without_elements(x, places))
  if (length(places) > 0L && length(value) == 0L) stop("replacement has length zero")
  if (length(places) %% max(length(value), 1L) != 0L) warning("number of items to replace is not a multiple")
  for (k in seq_along(places)) {
    element <- unclass(value)[[(k - 1L) %% length(value) + 1L]]
    if (is.null(element)) x <- .with_null_at(x, places[[k]]) else x[[places[[k]]]] <- element
  }
  x
}

.without_elements <- function(x, places) {
  if (is.character(places)) return(x[!seq_along(x) %in% .places_of_names(places, names(x))])
  if (!isTRUE(all(places >= 1 & places <= length(x)))) .lacks("removing an element that a list has not")
  x[!seq_along(x) %in% as.integer(places)]
}

.numeric_places <- function(index, n) {
  if (is.logical(index) && length(index) > n) .lacks("a logical index that is longer than its list")
  if (is.logical(index) || !.usually(.decided(all(index >= 1)))) seq_len(n)[index] else index
}

.with_null_at <- function(x, place) {
  x[[place]] <- NA
  at <- if (is.character(place)) match(place, names(x)) else as.integer(place)
  .shaped_like(lapply(seq_along(x), function(k) if (.decided(k != at)) x[[k]]), x)
}

# x[i, j] for a list with dimensions.
.cells_of_list <- function(x, ..., drop = TRUE) {
  places <- .with_dim(seq_along(x), dim(x), dimnames(x))[..., drop = drop]
  .shaped_like(.bare(x)[.bare(places)], places)
}

# `$` and `[[<-` where the names differ by item.
.field_of_own_names <- function(x, name) {
  place <- match(name, names(x))
  if (.usually(!is.na(place))) return(x[[place]])
  if (!is.null(names(x)) && any(startsWith(names(x), name), na.rm = TRUE)) .lacks("a partial match of a name")
  NULL
}

.with_own_field <- function(x, name, value) {
  if (length(name) != 1L || !is.null(attr(x, "class"))) .lacks("a field of this name, or of such an object")
  place <- .places_of_names(name, names(x))
  if (is.na(place)) return(if (is.null(value)) x else c(x, .named(list(value), name)))
  x[[place]] <- value
  x
}

.without_element <- function(x, place) if (place > length(x)) x else x[-place]

# The names that c() gives the n elements of an argument.
.tagged_names <- function(tag, labels, n) {
  labels <- .now(labels)
  if (tag == "") return(if (is.null(labels)) .tabulate(n, function(i) "") else labels)
  if (.is_shared(labels) && .is_shared(n) && .is_shared(tag)) return(.shared_tagged_names(tag, labels, n))
  if (is.null(labels) && .usually(n == 1L)) return(tag)
  if (!.is_shared(tag)) return(.own_tagged_names(tag, labels, n))
  numbered <- .shared_tagged_names(tag, NULL, 1000L)
  if (n > 1000L) .lacks("numbering more than 1000 names")
  plain <- .tabulate(n, function(i) .pick(n == 1L, tag, numbered[[i]]))
  if (is.null(labels)) return(plain)
  joined <- paste0(tag, ".", .pool(labels))[match(labels, .pool(labels))]
  .tabulate(n, function(i) .pick(!is.na(labels[[i]]) && labels[[i]] == "", plain[[i]], joined[[i]]))
}

# R joins every tag that the item can hold to every label or number, and the item picks its own.
.own_tagged_names <- function(tag, labels, n) {
  tags <- .pool(tag)
  if (!is.null(labels) && (anyNA(labels) || any(labels == ""))) .lacks("joining tags to some empty names")
  joined <- if (is.null(labels)) .numbered_tags(tags) else .labelled_tags(tags, .pool(labels))
  columns <- if (is.null(labels)) seq_len(n) else match(labels, .pool(labels))
  if (is.na(tag) || any(columns > ncol(joined))) .lacks("this many names that differ by item")
  if (is.null(labels) && n == 1L) tag else joined[match(tag, tags), ][columns]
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

.join_lists <- function(parts, use_names) {
  joined <- list()
  for (part in parts) joined <- c(joined, part, use.names = FALSE)
  tags <- names(parts)
  if (!use_names || length(joined) == 0L) return(joined)
  if (is.null(tags) && !any(.flattened(lapply(parts, function(part) !is.null(names(part)))))) return(joined)
  .named(joined, .flattened(lapply(seq_along(parts), function(k) {
    .tagged_names(if (is.null(tags)) "" else tags[[k]], names(parts[[k]]), length(parts[[k]]))
  })))
}

.missing_elements <- function(x) {
  is_missing <- function(element) !is.list(element) && length(element) == 1L && is.na(element[[1L]])
  .named(c(logical(), unlist(lapply(unname(x), is_missing))), names(x))
}

.scalars_of_list <- function(x) {
  for (element in x) if (is.list(element) || length(element) != 1L) .lacks("converting a list of longer elements")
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

.unlist_factors <- function(parts, use_names) {
  if (!.usually(length(parts) > 0L)) return(NULL)
  known <- levels(parts[[1L]])
  codes <- lapply(parts, function(part) {
    if (!is.factor(part) || is.ordered(part) || !identical(levels(part), known)) {
      .lacks("unlist() of factors with other values, or with other levels")
    }
    .codes(part)
  })
  .factor_of(if (use_names) unlist(codes) else unlist(codes, use.names = FALSE), known)
}
