# The uncommon cases of indexing, which the compiler's builtins hand over.

# The places that an index with zeros or negative numbers picks from n elements.
.positive_places <- function(index, n) {
  if (is.double(index) && any(abs(index) >= 2^31, na.rm = TRUE)) .lacks("an index that no integer holds")
  index <- as.integer(index)
  if (!any(index < 0L, na.rm = TRUE)) return(index[is.na(index) | index != 0L])
  if (anyNA(index) || any(index > 0L)) stop("only zeros may be mixed with negative subscripts")
  which(.binned_minima(rep_len(1L, n), -index, 0L) > 0L)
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
  dimnames(cells) <- list(rownames(x)[cells[, 1L]], if (any(names(dimnames(x)) != "")) names(dimnames(x)) else axes)
  cells
}

.later_labels <- function(labels, index) {
  .later(function() .now(labels)[if (is.character(index)) .places_of_names(index, labels) else index])
}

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
  if (.usually_complete(!anyNA(places))) {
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

# `[<-`, unlike `[[<-`, makes a vector of an array in some versions of R.
.replace_part_by_name <- function(x, wanted, value) {
  if (length(dim(x)) > 1L && length(wanted) == 0L) .left_to_r("a matrix is indexed by no names")
  x <- .replace_by_name(x, wanted, value)
  if (length(dim(x)) != 1L || .static(.named_parts_keep_arrays())) return(x)
  labels <- names(x)
  dim(x) <- NULL
  .named(x, labels)
}

entry(c(.subset, .subset2), example(f(x, n)), probe(picks, f(frame[x, ], "v"), f(x, 2L)))
.subset <- function(x, ...) .without_methods(x)[...]
.subset2 <- function(x, ...) .without_methods(x)[[...]]

.without_methods <- function(x) {
  if (.stands_in(x) || is.object(x) && !is.list(x)) .lacks(".subset() of such an object")
  if (is.object(x)) unclass(x) else x
}
