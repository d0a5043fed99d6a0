# The uncommon cases of reading and changing lists, which the compiler's builtins hand over.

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
  if (is.na(place)) return(if (is.null(value)) x else .resized_from(c(x, .named(list(value), name)), x))
  x[[place]] <- value
  x
}

.replace_in_list <- function(x, index, value) {
  if (!is.list(x) && length(x) == 0L && length(value) == 0L) return(x)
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

.numeric_places <- function(index, n) {
  if (is.logical(index) && length(index) > n) .lacks("a logical index that is longer than its list")
  if (is.logical(index) || !.usually(.decided(all(index >= 1)))) seq_len(n)[index] else index
}

.with_null_at <- function(x, place) {
  x[[place]] <- NA
  at <- if (is.character(place)) .places_of_names(place, names(x)) else as.integer(place)
  # An empty or missing name matches none, and so has added an element.
  at <- .pick(is.na(at), length(x), at)
  .shaped_like(lapply(seq_along(x), function(k) if (.decided(k != at)) x[[k]]), x)
}

.without_elements <- function(x, places) {
  if (is.character(places)) return(.remaining(x, !seq_along(x) %in% .places_of_names(places, names(x))))
  if (!isTRUE(all(places >= 1 & places <= length(x)))) .lacks("removing an element that a list has not")
  .remaining(x, !seq_along(x) %in% as.integer(places))
}

.without_element <- function(x, place) if (place > length(x)) x else .remaining(x, -place)

# Removing elements calls no method of `[`.
.remaining <- function(x, index) {
  kept <- unclass(x)[index]
  .resized_from(if (is.null(dim(kept))) kept else c(kept), x)
}

# A list that has gained or lost elements keeps all its attributes but those that lay it out.
.resized_from <- function(x, old) {
  for (name in names(attributes(old))) {
    if (!switch(name, names = , dim = , dimnames = TRUE, FALSE)) attr(x, name) <- .held_attribute(old, name)
  }
  x
}

.missing_elements <- function(x) {
  is_missing <- function(element) !is.list(element) && length(element) == 1L && is.na(element[[1L]])
  flags <- c(logical(), unlist(lapply(unname(x), is_missing)))
  if (is.array(x)) .with_dim(flags, dim(x), dimnames(x)) else .named(flags, names(x))
}

.scalars_of_list <- function(x) {
  for (element in x) if (is.list(element) || length(element) != 1L) .lacks("converting a list of longer elements")
  texts <- sum(vapply(unclass(x), is.character, NA))
  if (texts > 0L && texts < length(x)) .lacks("converting a list of both numbers and strings")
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
  if (form == "formulas") return(.varying_formula(packed$values, i))
  if (form == "unsupported") .unsupported("this list's elements have too many forms, or one that a device lacks")
  if (form == "record") {
    x <- lapply(.one_by_one(packed$fields), .unpacked_part, i, packed$is_lazy)
  } else {
    size <- if (is.null(packed$sizes)) packed$size else packed$sizes[[i]]
    start <- if (is.null(packed$sizes)) (i - 1L) * size else packed$starts[[i]]
    x <- if (form == "list") {
      lapply(seq_len(size), function(k) .unpacked(packed$values, start + k))
    } else {
      .tabulate(size, function(k) packed$values[start + k])
    }
  }
  for (name in names(packed$attributes)) {
    attr(x, .static(name)) <- .unpacked_part(packed$attributes[[name]], i, name == "gpuapply.outline")
  }
  if (form == "record" && .static(packed$is_lazy)) .record(x) else x
}

# A part that a device cannot have is no obstacle until it is read.
.unpacked_part <- function(packed, i, is_lazy) {
  part <- function() .unpacked(packed, i)
  if (.static(is_lazy) || .static(packed$form) == "unsupported") .later(part) else part()
}
