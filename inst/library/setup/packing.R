# Lays a list out as a few long vectors, from which a device takes any element with `.unpacked()`.

.pack <- function(elements, forms_left = 8L) {
  elements <- unname(unclass(elements))
  attributes(elements) <- NULL
  first <- if (length(elements) > 0L) elements[[1L]]
  is_data <- function(x) is.list(x) || typeof(x) %in% c("logical", "integer", "double", "character")
  forms <- .forms_of(elements)
  is_first <- if (is_data(first) || is.null(first)) forms == forms[1L] else vapply(elements, identical, NA, first)
  if (!all(is_first)) {
    if (forms_left == 0L) return(list(form = "unsupported"))
    return(list(
      form = "mixed", is_first = is_first, place = ifelse(is_first, cumsum(is_first), cumsum(!is_first)),
      first = .pack(elements[is_first]), rest = .pack(elements[!is_first], forms_left - 1L)
    ))
  }
  if (!is_data(first)) return(list(form = "constant", value = first))
  c(.pack_contents(elements), list(attributes = .pack_attributes(elements)))
}

# A text for each element, which is the same for those that can share a layout.
.forms_of <- function(elements) {
  forms <- vapply(elements, typeof, "")
  given <- lapply(elements, attributes)
  described <- which(lengths(given) > 0L)
  forms[described] <- paste(forms[described], vapply(described, function(k) {
    fields <- if (is.list(elements[[k]])) given[[k]]$names
    paste(c(sort(names(given[[k]])), length(given[[k]][["dim"]]), given[[k]]$class, fields), collapse = "\r")
  }, ""))
  forms
}

.pack_contents <- function(elements) {
  first <- elements[[1L]]
  if (!is.null(oldClass(first))) elements <- lapply(elements, unclass)
  sizes <- lengths(elements)
  is_even <- all(sizes == sizes[1L])
  if (is.list(first) && is_even && sizes[1L] <= 64L) {
    return(list(form = "record", fields = lapply(seq_len(sizes[1L]), function(k) .pack(lapply(elements, `[[`, k)))))
  }
  values <- unlist(elements, recursive = FALSE, use.names = FALSE)
  list(
    form = if (is.list(first)) "list" else "atomic", values = if (is.list(first)) .pack(values) else values,
    size = if (is_even) sizes[1L], sizes = if (!is_even) sizes, starts = if (!is_even) cumsum(sizes) - sizes
  )
}

.pack_attributes <- function(elements) {
  names <- as.character(names(attributes(elements[[1L]])))
  sapply(names[order(names != "dim")], simplify = FALSE, function(name) {
    values <- lapply(elements, if (name == "row.names") .stored_row_names else function(x) attr(x, name, exact = TRUE))
    if (!all(vapply(values, identical, NA, values[[1L]]))) return(.pack(values))
    list(form = if (name == "dim" && all(values[[1L]] <= 128L)) "extents" else "constant", value = values[[1L]])
  })
}
