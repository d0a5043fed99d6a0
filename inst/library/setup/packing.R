# Lays a list out as a few long vectors, from which a device takes any element with `.unpacked()`.

.pack <- function(elements, forms_left = 8L) {
  elements <- unname(unclass(elements))
  attributes(elements) <- NULL
  if (length(elements) > 0L && typeof(elements[[1L]]) == "S4") {
    elements <- lapply(elements, function(element) if (typeof(element) == "S4") .as_instance(element) else element)
  }
  first <- if (length(elements) > 0L) elements[[1L]]
  is_data <- function(x) is.list(x) || typeof(x) %in% c("logical", "integer", "double", "character")
  is_first <- if (is_data(first) || is.null(first)) .is_like_first(elements) else vapply(elements, identical, NA, first)
  if (!all(is_first)) {
    is_model <- function(x) identical(class(x), "formula") && length(x) == 3L
    if (forms_left == 8L && length(elements) > 9L && all(vapply(elements, is_model, NA))) {
      if (length(unique(elements)) > 9L) return(list(form = "formulas", values = elements))
    }
    if (forms_left == 8L && .are_many_kinds_of_frame(elements)) return(.pack_with_own_names(elements))
    rest <- if (forms_left > 0L) .pack(elements[!is_first], forms_left - 1L)
    if (is.null(rest) || (rest$form == "unsupported" && !is_data(first))) return(list(form = "unsupported"))
    return(list(
      form = "mixed", is_first = is_first, place = ifelse(is_first, cumsum(is_first), cumsum(!is_first)),
      first = .pack(elements[is_first]), rest = rest
    ))
  }
  if (!is_data(first)) return(list(form = "constant", value = first))
  attributes <- .pack_attributes(elements)
  # The code in a fit differs by its scope alone, so the library is given what it needs of that code.
  if (inherits(first, "lm")) attributes$gpuapply.outline <- .pack(.outlines_of_fits(elements))
  c(.pack_contents(elements), list(attributes = attributes, is_lazy = inherits(first, c("lm", "family"))))
}

.is_frame_of_numbers <- function(x) {
  identical(class(x), "data.frame") && setequal(names(attributes(x)), c("names", "row.names", "class")) &&
    length(x) > 0L && all(vapply(x, is.vector, NA, "numeric"))
}

# Whether they are data frames of numbers, with more sets of names than there are forms.
.are_many_kinds_of_frame <- function(elements) {
  .is_frame_of_numbers(elements[[1L]]) && length(unique(lapply(elements, attr, "names"))) > 9L &&
    all(vapply(elements, .is_frame_of_numbers, NA))
}

# They have one form, in which the names are data too.
.pack_with_own_names <- function(elements) {
  attributes <- .pack_attributes(elements)
  attributes$names <- .pack(lapply(elements, names))
  c(.pack_contents(lapply(elements, `attributes<-`, NULL)), list(attributes = attributes, is_lazy = FALSE))
}

# Elements that are alike have one class, and as lists the same names. Those need no further sweep.
.pack_contents <- function(elements) {
  first <- elements[[1L]]
  has_fields <- typeof(first) == "list" && !is.null(attr(first, "names", exact = TRUE)) && is.null(dim(unclass(first)))
  if (!is.null(oldClass(first)) && !has_fields) elements <- lapply(elements, unclass)
  sizes <- if (has_fields) length(unclass(first)) else lengths(elements)
  is_even <- all(sizes == sizes[1L])
  values <- unlist(elements, recursive = FALSE, use.names = FALSE)
  if (is.list(first) && is_even && sizes[1L] <= 64L) {
    field <- function(k) .pack(values[seq.int(k, by = sizes[1L], length.out = length(elements))])
    return(list(form = "record", fields = lapply(seq_len(sizes[1L]), field)))
  }
  list(
    form = if (is.list(first)) "list" else "atomic", values = if (is.list(first)) .pack(values) else values,
    size = if (is_even) sizes[1L], sizes = if (!is_even) sizes, starts = if (!is_even) cumsum(sizes) - sizes
  )
}

.pack_attributes <- function(elements) {
  names <- as.character(names(attributes(elements[[1L]])))
  sapply(names[order(names != "dim")], simplify = FALSE, function(name) {
    is_common <- name == "class" || (name == "names" && typeof(elements[[1L]]) == "list")
    values <- .attribute_of_each(if (is_common) elements[1L] else elements, name)
    if (length(values) > 1L) return(.pack(values))
    list(form = if (name == "dim" && all(values[[1L]] <= 128L)) "extents" else "constant", value = values[[1L]])
  })
}
