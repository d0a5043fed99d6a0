# Questions about a whole value.

entry(anyNA, pure, patterned, internal_generic, dispatches_on(is.na), probe(gappy, each_form))
anyNA <- function(x, recursive = FALSE) any(is.na(if (recursive) unlist(x, use.names = FALSE) else x))

entry(c(isTRUE, isFALSE), pure, structural, takes_any_class, calls_same_generics, probe(gappy, each_form))
isTRUE <- function(x) is.logical(x) && length(x) == 1L && !is.na(x[[1L]]) && x[[1L]]
isFALSE <- function(x) is.logical(x) && length(x) == 1L && !is.na(x[[1L]]) && !x[[1L]]

entry(is.numeric, pure, structural, internal_generic, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.numeric <- function(x) (is.double(x) || is.integer(x)) && !inherits(x, c("factor", "Date", "POSIXt", "difftime"))

.is_number <- function(x) is.numeric(x) || is.logical(x)

entry(c(is.matrix, is.array), pure, structural, internal_generic, takes_any_class, calls_same_generics,
  probe(gappy, each_form)
)
is.matrix <- function(x) length(attr(x, "dim")) == 2L
is.array <- function(x) !is.null(attr(x, "dim"))

entry(is.factor, pure, structural, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.factor <- function(x) inherits(x, "factor")

entry(is.ordered, pure, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.ordered <- function(x) inherits(x, "ordered")

entry(is.data.frame, pure, structural, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.data.frame <- function(x) inherits(x, "data.frame")

# Whether NULL is atomic depends on the version of R, so R is asked.
entry(is.atomic, pure, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.atomic <- function(x) {
  if (is.null(x)) return(is.atomic(NULL))
  if (is.logical(x) || is.integer(x) || is.double(x) || is.character(x) || is.factor(x)) return(TRUE)
  !is.list(x) && !is.function(x) && (typeof(x) == "complex" || typeof(x) == "raw")
}

entry(is.vector, pure, structural, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.vector <- function(x, mode = "any") {
  if (!is.character(mode)) stop("invalid 'mode' argument")
  if (is.null(x) || is.function(x) || any(names(attributes(x)) != "names")) return(FALSE)
  if (mode == "any") return(is.list(x) || is.atomic(x) || typeof(x) == "expression")
  switch(mode, numeric = is.numeric(x), typeof(x) == mode)
}

# Elementwise equality under which NA equals NA and NaN equals NaN.
.same_value <- function(a, b) {
  equal <- a == b
  (!is.na(equal) & equal) | (is.na(a) & is.na(b) & is.nan(a) == is.nan(b))
}

.same_elements <- function(x, y) {
  if (is.list(x) || is.function(x)) .lacks("identical() of functions")
  typeof(x) == typeof(y) && length(x) == length(y) && all(.same_value(.bare(x), .bare(y)))
}

.same_contents <- function(x, y) {
  if (!is.list(x)) return(.same_elements(x, y))
  is.list(y) && length(x) == length(y) && all(unlist(lapply(seq_along(x), function(k) identical(x[[k]], y[[k]]))))
}

.same_attributes <- function(x, y) {
  same <- length(attributes(x)) == length(attributes(y))
  for (name in names(attributes(x))) same <- same && identical(attr(x, name, exact = TRUE), attr(y, name, exact = TRUE))
  same
}

entry(identical, pure, takes_any_class, calls_same_generics, probe(gappy, identical(x, x + 0), identical(x, unname(x))))
identical <- function(x, y, ...) {
  if (...length() > 0L) .lacks("options of identical()")
  # Text that only R can make, such as the verdict of all.equal(), has a type and no more.
  if (is.character(x) != is.character(y)) return(FALSE)
  .same_contents(unclass(x), unclass(y)) && .same_attributes(x, y)
}

# TRUE, or else a text that only R can make. So it serves in isTRUE(all.equal(...)).
entry(all.equal, pure, options(OutDec),
  example(isTRUE(all.equal(x, y))),
  probe(gappy, isTRUE(all.equal(x, x * (1 + 1e-9))), isTRUE(all.equal(x, x * (1 + 1e-7))))
)
all.equal <- function(target, current, tolerance = sqrt(.Machine$double.eps), ..., check.attributes = TRUE,
                      check.names = TRUE) {
  if (...length() > 0L || !is.numeric(target) || !is.numeric(current) || is.matrix(target) != is.matrix(current)) {
    .unsupported("all.equal() compares two vectors or two matrices of numbers, with a `tolerance`")
  }
  if (check.attributes && !.same_attributes(target, current)) {
    only_names_differ <- check.names && is.vector(target) && is.vector(current)
    if (!only_names_differ) .lacks("all.equal() of values whose attributes differ")
    return(.text_of_r())
  }
  if (is.array(target) != is.array(current) || !identical(oldClass(target), oldClass(current))) {
    .lacks("all.equal() of values of different classes")
  }
  if (length(target) != length(current) || any(is.na(target) != is.na(current))) return(.text_of_r())
  differing <- which(.bare(target) != .bare(current))
  if (length(differing) == 0L) return(TRUE)
  size <- .mean(abs(target[differing]))
  gap <- .mean(abs(as.double(target[differing]) - current[differing]))
  if (is.finite(size) && size > tolerance) gap <- gap / size
  if (is.na(gap) || gap > tolerance) .text_of_r() else TRUE
}

entry(isSymmetric, pure, probe(squares, isSymmetric(x), isSymmetric(x + 1:9)))
isSymmetric <- function(object, tol = 100 * .Machine$double.eps, ..., check.attributes = TRUE) {
  if (!is.matrix(object) || .hides_dim(object)) stop("no applicable method for 'isSymmetric'")
  if (...length() > 0L || !is.numeric(object)) .unsupported("isSymmetric() takes a numeric matrix and `tol`")
  if (nrow(object) != ncol(object)) return(FALSE)
  if (check.attributes && !identical(dimnames(object), dimnames(object)[2:1])) return(FALSE)
  cells <- .double_matrix(object)
  n <- nrow(cells)
  is_close <- function(a, b, tolerance) isTRUE(all.equal(a, b, tolerance))
  for (i in c(1L, 2L, n - 1L, n)) if (n > 1L && !is_close(cells[i, ], cells[, i], 8 * tol)) return(FALSE)
  is_close(cells, t(cells), tol)
}

entry(oldClass, pure, takes_any_class, calls_same_generics, probe(gappy, each_form))
oldClass <- function(x) attr(x, "class")

entry(c(storage.mode, mode), pure, probe(gappy, each_form))
storage.mode <- function(x) if (is.function(x)) "function" else typeof(x)
mode <- function(x) {
  if (is.call(x)) .lacks("mode() of a call; use class()")
  if (is.double(x) || is.integer(x) || is.factor(x)) "numeric" else if (is.symbol(x)) "name" else storage.mode(x)
}

entry(`storage.mode<-`, pure, example(`storage.mode<-`(x, "integer")), probe(gappy, `storage.mode<-`(x, "logical")))
`storage.mode<-` <- function(x, value) {
  if (!is.character(value)) stop("'value' must be a character string")
  if (is.factor(x) && value != "integer") stop("invalid to change the storage mode of a factor")
  .shaped_like(as.vector(unclass(x), value), x)
}

entry(`is.na<-`, pure, example(`is.na<-`(x, n)), probe(gappy, `is.na<-`(x, 1L)))
`is.na<-` <- function(x, value) replace(x, force(value), NA)
