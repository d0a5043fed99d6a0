# Apply calls and other functionals. They are built on lapply() and unlist().

entry(identity, takes_any_class, calls_same_generics, probe(counts, identity(x)))
identity <- function(x) x

entry(Negate, example(Negate(is.na)(x)), probe(gappy, Negate(is.na)(x)))
Negate <- function(f) {
  f <- match.fun(f)
  function(...) !f(...)
}

.flattened <- function(parts) unlist(parts, recursive = FALSE, use.names = FALSE)

# The labels that USE.NAMES takes from x.
.item_names <- function(x) if (is.null(names(x)) && is.character(x)) .bare(x) else names(x)

entry(simplify2array, example(simplify2array(list(x, y))), probe(gappy, simplify2array(list(x, x))))
simplify2array <- function(x, higher = TRUE, except = c(0L, 1L)) {
  if (!missing(except)) .lacks("`except`")
  if (!.usually(length(x) > 0L)) return(x)
  size <- .common_length(x)
  if (!.usually(!is.na(size) && size > 0L)) return(x)
  first <- x[[1L]]
  if ("POSIXlt" %in% .held_attribute(first, "class")) .lacks("simplifying POSIXlt times; take as.POSIXct() of them")
  if (!.usually(size != 1L)) return(unlist(x, recursive = FALSE))
  cells <- function() if (is.factor(first)) as.vector(.flattened(x)) else .flattened(x)
  if (higher && !is.null(dim(first)) && .usually(all(unlist(lapply(x, function(e) identical(dim(e), dim(first))))))) {
    labels <- if (!is.null(dimnames(first)) || !is.null(names(x))) c(.dimnames_of(first), list(names(x)))
    return(.with_dim(cells(), c(dim(first), length(x)), labels))
  }
  .with_dimnames(.with_dim(cells(), c(size, length(x))), names(first), names(x))
}

.simplified <- function(parts, how) {
  if (isFALSE(how)) parts else simplify2array(parts, is.character(how) && how == "array")
}

entry(sapply, elementwise, takes_any_class, calls_same_generics, forces_first_late, functional,
  example(sapply(x, sqrt)),
  probe(gappy, sapply(x, function(e) c(e, 1)), sapply(x[0L], sqrt))
)
sapply <- function(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE) {
  parts <- lapply(X, match.fun(FUN), ...)
  if (USE.NAMES && is.character(X) && is.null(names(parts))) names(parts) <- X
  .simplified(parts, simplify)
}

entry(vapply, elementwise, takes_any_class, calls_same_generics, forces_first_late, functional, dispatches_on(`[[`),
  example(vapply(x, sqrt, 1)),
  probe(gappy, vapply(x, is.na, NA))
)
vapply <- function(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE) {
  FUN <- match.fun(FUN)
  force(X)
  if (is.list(FUN.VALUE)) .lacks("a list as `FUN.VALUE`")
  size <- length(FUN.VALUE)
  parts <- lapply(X, function(element) {
    value <- FUN((element), ...)
    widens <- (is.logical(value) && is.numeric(FUN.VALUE)) || (is.integer(unclass(value)) && is.double(FUN.VALUE))
    if (length(value) != size || !(widens || typeof(value) == typeof(FUN.VALUE))) stop("values must match FUN.VALUE")
    unclass(value)
  })
  values <- c(.bare(FUN.VALUE)[0L], .flattened(parts))
  items <- if (USE.NAMES) .item_names(X)
  if (!.usually(size != 1L)) return(.named(values, items))
  inner <- if (USE.NAMES) .dimnames_of(FUN.VALUE) else vector("list", length(.extents_of(FUN.VALUE)))
  if (USE.NAMES && !.any_given(inner) && .usually(length(parts) > 0L)) {
    if (is.null(dim(FUN.VALUE))) {
      inner <- list(names(parts[[1L]]))
    } else if (!is.null(dimnames(parts[[1L]]))) {
      inner <- dimnames(parts[[1L]])
    }
  }
  labels <- c(unname(inner), list(items))
  .with_dim(values, c(.extents_of(FUN.VALUE), length(parts)), if (.any_given(labels)) labels)
}

entry(mapply, elementwise, calls_same_generics, forces_first_late, functional, dispatches_on(length, `[[`),
  example(mapply(`+`, x, y)),
  probe(gappy, mapply(max, x, 1:2))
)
mapply <- function(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE) {
  FUN <- match.fun(FUN)
  inputs <- list(...)
  force(MoreArgs)
  if (length(inputs) == 0L) return(list())
  n <- .recycled_length(inputs)
  parts <- lapply(seq_len(n), function(i) {
    do.call(FUN, c(lapply(inputs, function(input) input[[(i - 1L) %% length(input) + 1L]]), MoreArgs))
  })
  .warn_of_misfits(inputs, n)
  if (USE.NAMES && n == 0L && length(.item_names(inputs[[1L]])) > 0L) .left_to_r("there are names for no values")
  .simplified(.named(parts, if (USE.NAMES) .item_names(inputs[[1L]])), SIMPLIFY)
}

entry(.mapply, calls_same_generics, forces_first_late, functional,
  example(.mapply(`+`, list(x, y), NULL)),
  probe(gappy, .mapply(max, list(x, 1), NULL))
)
.mapply <- function(FUN, dots, MoreArgs) {
  do.call(mapply, c(list(FUN = FUN, MoreArgs = MoreArgs, SIMPLIFY = FALSE, USE.NAMES = FALSE), dots))
}

entry(Map, calls_same_generics, forces_first_late, functional, example(Map(`+`, x, y)), probe(gappy, Map(max, x, 1)))
Map <- function(f, ...) mapply(FUN = f, ..., SIMPLIFY = FALSE)

# A function that gives the k-th slice of X across the dimensions `axes`.
.slicer <- function(X, axes) {
  within <- seq_along(dim(X))[-axes]
  extents <- dim(X)[within]
  labels <- dimnames(X)[within]
  if (is.matrix(X) && length(axes) == 1L) {
    cells <- .with_dim(.bare(X), dim(X))
    return(function(k) .named(if (axes == 1L) cells[k, ] else cells[, k], labels[[1L]]))
  }
  moved <- .bare(aperm(X, c(within, axes)))
  size <- .cell_count(extents)
  function(k) {
    values <- .gather(moved, size, function(i) (k - 1L) * size + i)
    if (length(within) > 1L) .with_dim(values, extents, labels) else .named(values, if (length(labels)) labels[[1L]])
  }
}

# The dimnames entry, as a list of one, of the dimension that apply() makes of FUN's values.
.value_dimnames <- function(parts, slice_labels) {
  labels <- names(parts[[1L]])
  if (is.null(labels) || !.usually(all(unlist(lapply(parts, function(part) identical(names(part), labels)))))) {
    labels <- NULL
  }
  titled <- length(slice_labels) == 1L && !is.null(names(slice_labels)) && names(slice_labels) != "" &&
    length(labels) == length(slice_labels[[1L]])
  .named(list(labels), if (titled) names(slice_labels))
}

entry(apply, forces_first_late, functional,
  example(apply(m, 1, sum)),
  probe(tables, apply(x, 1L, range), apply(x, 2L, sum))
)
apply <- function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  if (is.data.frame(X)) X <- as.matrix.data.frame(X)
  if (is.null(dim(X))) stop("dim(X) must have a positive length")
  axes <- .axes(X, MARGIN)
  extents <- dim(X)[axes]
  labels <- dimnames(X)[axes]
  count <- .cell_count(extents)
  if (!.usually(count > 0L)) {
    if (!is.matrix(X) || length(axes) > 1L) .lacks("apply() over an empty margin of an array")
    return(FUN(vector(typeof(X), dim(X)[-axes]), ...)[0L])
  }
  slice <- .slicer(X, axes)
  parts <- lapply(seq_len(count), function(k) FUN(slice(k), ...))
  per_slice <- function(x) if (length(MARGIN) == 1L) .named(x, labels[[1L]]) else .with_dim(x, extents, labels)
  size <- .common_length(parts)
  if (!simplify || is.list(parts[[1L]]) || !.usually(!is.na(size))) return(per_slice(parts))
  values <- .flattened(parts)
  if (!.usually(size != 1L)) return(per_slice(if (length(MARGIN) == 1L) values else as.vector(values)))
  if (!.usually(size > 0L)) return(values)
  value_labels <- .value_dimnames(parts, dimnames(X)[-axes])
  all_labels <- c(value_labels, if (is.null(labels)) vector("list", length(axes)) else labels)
  if (is.factor(values)) values <- as.character(values)
  .with_dim(values, c(size, extents), if (!is.null(names(all_labels)) || .any_given(all_labels)) all_labels)
}

# `f` is passed the symbol `init`, as in R, where rbind() makes a label of it.
entry(Reduce, calls_same_generics, forces_first_late, functional,
  example(Reduce(`+`, x)),
  probe(gappy, Reduce(`+`, x, accumulate = TRUE), Reduce(`-`, x, 1, right = TRUE))
)
Reduce <- function(f, x, init, right = FALSE, accumulate = FALSE, simplify = TRUE) {
  force(x)
  f <- match.fun(f)
  n <- length(x)
  if (!is.null(oldClass(x))) x <- as.list(x)
  if (length(x) != n) .left_to_r("an object's length is not that of its list")
  if (missing(init) && !.usually(n > 0L)) return(NULL)
  element <- function(k) x[[if (right) n + 1L - k else k]]
  used <- if (missing(init)) 1L else 0L
  init <- if (missing(init)) element(1L) else init
  states <- if (accumulate) list(init)
  for (k in used + seq_len(n - used)) {
    init <- if (right) forceAndCall(2L, f, element(k), init) else forceAndCall(2L, f, init, element(k))
    if (accumulate) states <- c(states, list(init))
  }
  if (!accumulate) return(init)
  if (right) states <- rev(states)
  size <- .common_length(states)
  if (simplify && !.usually(is.na(size) || size != 1L)) unlist(states, recursive = FALSE) else states
}

entry(Filter, calls_same_generics, forces_first_late, example(Filter(is.finite, x)), probe(gappy, Filter(is.na, x)))
Filter <- function(f, x) {
  f <- match.fun(f)
  kept <- which(as.logical(unlist(lapply(x, f))))
  x[kept]
}

entry(Position, calls_same_generics, forces_first_late,
  example(Position(is.finite, x)),
  probe(gappy, Position(is.na, x))
)
Position <- function(f, x, right = FALSE, nomatch = NA_integer_) {
  f <- match.fun(f)
  for (k in seq_along(x)) {
    at <- if (right) length(x) + 1L - k else k
    if (f(x[[at]])) return(at)
  }
  nomatch
}

entry(Find, calls_same_generics, forces_first_late, example(Find(is.finite, x)), probe(gappy, Find(is.na, x)))
Find <- function(f, x, right = FALSE, nomatch = NULL) {
  at <- Position(f, x, right, nomatch = 0L)
  if (at > 0L) x[[at]] else nomatch
}

entry(Vectorize, example(Vectorize(function(a) a)(x)), probe(gappy, Vectorize(function(a, b) max(a, b))(x, 1)))
Vectorize <- function(FUN, vectorize.args, SIMPLIFY = TRUE, USE.NAMES = TRUE) {
  FUN <- match.fun(FUN)
  every <- missing(vectorize.args)
  function(...) {
    given <- .matched_arguments(FUN, ...)
    varies <- if (every) rep(TRUE, length(given)) else names(given) %in% vectorize.args
    options <- list(MoreArgs = given[!varies], SIMPLIFY = SIMPLIFY, USE.NAMES = USE.NAMES)
    do.call(mapply, c(list(FUN = FUN), given[varies], options))
  }
}
