# Questions about a whole value.

anyNA <- function(x, recursive = FALSE) any(is.na(if (recursive) unlist(x, use.names = FALSE) else x))
isTRUE <- function(x) is.logical(x) && length(x) == 1L && !is.na(x[[1L]]) && x[[1L]]
isFALSE <- function(x) is.logical(x) && length(x) == 1L && !is.na(x[[1L]]) && !x[[1L]]

is.numeric <- function(x) (is.double(x) || is.integer(x)) && !inherits(x, c("factor", "Date", "POSIXt", "difftime"))
.is_number <- function(x) is.numeric(x) || is.logical(x)
is.matrix <- function(x) length(attr(x, "dim")) == 2L
is.array <- function(x) !is.null(attr(x, "dim"))
is.factor <- function(x) inherits(x, "factor")
is.ordered <- function(x) inherits(x, "ordered")
is.data.frame <- function(x) inherits(x, "data.frame")

# Whether NULL is atomic depends on the version of R, so R is asked.
is.atomic <- function(x) if (is.null(x)) is.atomic(NULL) else !is.list(x) && !is.function(x)

is.vector <- function(x, mode = "any") {
  if (is.null(x) || is.function(x) || any(names(attributes(x)) != "names")) return(FALSE)
  switch(mode, any = TRUE, numeric = is.numeric(x), typeof(x) == mode)
}

# Elementwise equality under which NA equals NA and NaN equals NaN.
.same_value <- function(a, b) {
  equal <- a == b
  (!is.na(equal) & equal) | (is.na(a) & is.na(b) & is.nan(a) == is.nan(b))
}

.same_elements <- function(x, y) {
  if (is.list(x) || is.function(x)) .unsupported("identical() of functions or deeply nested lists")
  typeof(x) == typeof(y) && length(x) == length(y) && all(.same_value(.bare(x), .bare(y)))
}

# Whether x and y hold the same elements, where `same` compares those of lists.
.same_contents <- function(x, y, same) {
  if (!is.list(x)) return(.same_elements(x, y))
  is.list(y) && length(x) == length(y) && all(unlist(lapply(seq_along(x), function(k) same(x[[k]], y[[k]]))))
}

.same_attributes <- function(x, y) {
  same <- length(attributes(x)) == length(attributes(y))
  for (name in names(attributes(x))) {
    a <- attr(x, name, exact = TRUE)
    b <- attr(y, name, exact = TRUE)
    same <- same && .same_contents(a, b, .same_elements) && .same_elements(names(a), names(b))
  }
  same
}

identical <- function(x, y, ...) {
  if (...length() > 0L) .unsupported("options of identical()")
  same_leaf <- function(a, b) .same_elements(a, b) && .same_attributes(a, b)
  .same_contents(unclass(x), unclass(y), same_leaf) && .same_attributes(x, y)
}
