# Text that is made from an item's doubles. R makes it afterwards, so FUN can return it, print it, or make more of it.

class_entry(.text, pure_methods, stand_in)

.stands_in_as <- function(x, class) .stands_in(x) && .held_attribute(x, "class")[[1L]] == class

.is_late_text <- function(x) .stands_in_as(x, ".text")

# `size` is the number of its strings.
.text <- function(size, step, is_bare = TRUE) .with_class(list(step = step, size = size, is_bare = is_bare), ".text")

.returned_text <- function(x) .parts(x)$step

# Whether it is text of this kind, or doubles of the item's own.
.needs_late_text <- function(...) {
  needs <- FALSE
  for (value in list(...)) {
    needs <- needs || .is_late_text(value) || !.stands_in(value) && !.is_shared(value) && .may_be_double(value)
  }
  needs
}

.recycled_size <- function(parts, is_emptied) {
  sizes <- c(0L, unlist(lapply(parts, length)))
  if (is_emptied && any(sizes[-1L] == 0L)) 0L else max(sizes)
}

.late_text <- function(.name, .size, ...) {
  .check_text(.name, ...)
  .text(.size, .step(.name, ...), !.static(.name %in% c("format", "formatC")) || is.null(attributes(..1)))
}

length..text <- function(x) .parts(x)$size

is.character..text <- function(x) TRUE

.as_late_text <- function(x) .text(length(x), .step("as.character", x))

as.character..text <- function(x, ...) .as_late_text(x)

`[..text` <- function(x, i) {
  if (is.character(i)) .lacks("a name as an index into text that is made from numbers")
  .text(length(seq_len(length(x))[i]), .step("[", x, i), .parts(x)$is_bare)
}

c..text <- function(...) .joined_text(...)

.size_among_text <- function(part) {
  if (!.is_late_text(part) && !.is_bytes(part) && (is.list(part) || is.object(part))) {
    .lacks("joining this with text that is made from numbers")
  }
  length(part)
}

.joined_text <- function(..., use.names = TRUE) {
  size <- 0L
  for (part in list(...)) size <- size + .size_among_text(part)
  .text(size, .step("c", ..., use.names = use.names), FALSE)
}

.unlisted_text <- function(parts, use.names) {
  if ((!use.names || is.null(names(parts))) && .are_bytes_alike(parts)) return(.chained_bytes(parts))
  sizes <- .flattened(lapply(parts, .size_among_text))
  .text(sum(sizes), .step("unlist", parts, use.names = use.names), FALSE)
}

`names<-..text` <- function(x, value) {
  if (!.stands_in(value) && is.list(value) || length(value) > length(x)) .left_to_r("the names do not fit")
  .text(length(x), .step("names<-", x, value), !.stands_in(value) && is.null(value))
}

# Its names would be those of the rows.
.late_column <- function(text, height, as_factor) {
  if (as_factor || !.parts(text)$is_bare) .lacks("a factor, or names for rows, made from numbers")
  if (.usually(length(text) == height)) text else text[.recycled_to(seq_len(length(text)), height)]
}

.text_as_labels <- function(text, size) {
  if (!.is_late_text(text) && !.is_bytes(text)) .lacks("such labels")
  if (length(text) != size) .left_to_r("the labels do not match the length")
  .later(function() text)
}

.formatted <- function(.name, x, ...) {
  if (is.list(x) || is.object(x)) .unsupported("a device formats only plain vectors and dates")
  .late_text(.name, length(x), x, ...)
}

entry(format, pure, text_of_first, options(digits.secs, OutDec, digits, scipen),
  example(format(day)),
  probe(picks, format(days[x]), format(x / 3))
)
format <- function(x, ...) .formatted("format", x, ...)

entry(formatC, pure, text_of_first, options(OutDec), example(formatC(n)), probe(picks, formatC(x / 3, digits = 2L)))
formatC <- function(x, digits = NULL, width, format = NULL, flag = "", mode = NULL, big.mark = "") {
  text <- function(...) {
    .formatted("formatC", x, ..., digits = digits, format = format, flag = flag, mode = mode, big.mark = big.mark)
  }
  if (missing(width)) text() else text(width = width)
}

entry(toString, pure, text_of_first, takes_text, example(toString(x)), probe(picks, toString(x / 3)))
toString <- function(x, width = NULL, collapse = ", ", ...) {
  if (!.is_late_text(x) && (is.list(x) || is.object(x))) .unsupported("toString() takes a plain vector")
  if (.is_shared(x)) return(toString(x, width, collapse = collapse))
  .late_text("toString", 1L, x, width = width, collapse = collapse)
}
