# Functions that work element by element.

entry(ifelse, pure, elementwise, patterned, generic_for_objects, calls_same_generics,
  example(ifelse(x > 3, x, y)),
  probe(gappy, ifelse(x > 0, x, 0L))
)
ifelse <- function(test, yes, no) {
  if (!is.null(oldClass(test)) && !.is_number(test)) .lacks("a `test` of this class")
  if (is.list(test)) .lacks("a list as `test`")
  flags <- as.logical(.bare(test))
  # An object is recycled and cut by its own methods, and then only its values count.
  branch <- function(value, side) {
    if (is.null(value)) .left_to_r("a branch of ifelse() is NULL")
    if (is.list(value)) .lacks("a list in ifelse()")
    if (!is.object(value)) return(.bare(value))
    is_taken <- !is.na(flags) & flags == side
    .bare(rep(value, length.out = length(flags))[which(is_taken)])[pmax(cumsum(is_taken), 1L)]
  }
  if (.usually(length(flags) != 1L)) {
    # R evaluates a branch only if some element takes it, and only then does its type count.
    a <- if (.usually(any(flags, na.rm = TRUE))) branch(yes, TRUE) else NA
    b <- if (.usually(!all(flags, na.rm = TRUE))) branch(no, FALSE) else NA
    pick <- function(a, b) {
      .tabulate(length(flags), function(i) {
        flag <- .cycle(flags, i)
        .pick(flag, .cycle(a, i), .pick(!flag, .cycle(b, i), NA))
      })
    }
    join <- function(a, b) {
      if (is.character(a) || is.character(b)) pick(as.character(a), as.character(b)) else pick(a, b)
    }
    values <- .by_form(a, function(a) .by_form(b, function(b) join(a, b)))
  } else {
    only <- function(value) .cycle(branch(value, flags), 1L)
    values <- if (!.usually(!is.na(flags))) NA else if (flags) only(yes) else only(no)
  }
  if (!is.object(test)) return(.shaped_like(values, test))
  result <- .shaped_like(flags, test)
  sides <- list(which(.bare(result)), which(.bare(!result)))
  for (places in sides) if (length(places) > 0L) result[places] <- values[places]
  result
}

# The length to which `parts` are recycled together; as far as can be, that of one of them, so that loops fuse.
.recycled_length <- function(parts) {
  n <- 1L
  for (part in parts) {
    size <- length(part)
    if (.usually(size != 1L)) {
      if (!.usually(n != 1L)) n <- size else if (!.usually(size == n)) n <- .pick(min(n, size) == 0L, 0L, max(n, size))
    }
  }
  n
}

.warn_of_misfits <- function(parts, n) {
  for (part in parts) if (n > 0L && n %% length(part) != 0L) warning("an argument will be fractionally recycled")
}

.joint_length <- function(parts) {
  n <- .recycled_length(parts)
  .warn_of_misfits(parts, n)
  n
}

.parallel_extreme <- function(parts, na.rm, beats) {
  if (length(parts) == 0L) stop("no arguments")
  for (part in parts) {
    is_other <- is.null(part) || is.list(part) || is.character(part) || is.factor(part)
    if (is_other) .lacks("pmin() or pmax() of other than numbers")
  }
  n <- .joint_length(parts)
  first <- parts[[1L]]
  # R compares objects in another way, and copies some attributes whatever the length.
  for (part in parts) {
    is_odd <- is.logical(part) && is.logical(first) || !is.null(dim(part)) && !is.null(dim(first)) &&
      !identical(dim(part), dim(first))
    for (time in c("Date", "POSIXct")) {
      if (inherits(part, time) && !all(vapply(parts, inherits, NA, time))) .left_to_r("a date meets a number")
    }
    for (other in parts) {
      are_differences <- inherits(part, "difftime") && inherits(other, "difftime")
      if (are_differences && attr(part, "units") != attr(other, "units")) .lacks("time differences in several units")
    }
    if (!is.null(oldClass(part))) for (other in parts) if (any(is.nan(unclass(other)))) .left_to_r("NaN in an object")
    if (is_odd && is.object(first) || is.object(part) && (n == 0L || is_odd || inherits(part, "mts"))) {
      .lacks("comparing these objects")
    }
  }
  if (!all(names(attributes(first)) %in% c("names", "dim", "dimnames")) && length(first) != n) {
    .lacks("recycling a vector with attributes in pmin() or pmax()")
  }
  values <- .tabulate(n, function(i) {
    best <- .cycle(first, i)
    for (part in parts[-1L]) {
      value <- .cycle(part, i)
      best <- .pick(beats(value, best) | (if (na.rm) is.na(best) else is.na(value)), value, best)
    }
    if (is.logical(best) && length(parts) > 1L) as.integer(best) else best
  })
  if (length(parts) > 1L && !.usually(n > 0L)) {
    values <- c(integer(), .flattened(lapply(parts, function(part) .bare(part)[0L])))
  }
  if (!is.null(attributes(first)) && .usually(length(first) == n)) .shaped_like(values, first) else values
}

entry(c(pmin, pmax), pure, elementwise, patterned, continuous, example(f(x, y)), probe(gappy, each_pairing))
pmin <- function(..., na.rm = FALSE) .parallel_extreme(list(...), na.rm, `<`)
pmax <- function(..., na.rm = FALSE) .parallel_extreme(list(...), na.rm, `>`)

entry(c(pmin.int, pmax.int), pure, continuous, probe(gappy, f(x, 1, na.rm = TRUE)))
pmin.int <- function(..., na.rm = FALSE) .bare_extremes(pmin, list(...), na.rm)
pmax.int <- function(..., na.rm = FALSE) .bare_extremes(pmax, list(...), na.rm)

.bare_extremes <- function(extremes, parts, na.rm) {
  for (part in parts) if (!is.null(part) && !is.atomic(part)) stop("invalid input type")
  if (length(parts) == 1L) parts[[1L]] else .bare(do.call(extremes, c(list(na.rm = na.rm), parts)))
}

entry(is.finite, pure, elementwise, internal_generic,
  probe(gappy, is.finite(x), is.finite(x > 1), is.finite(matrix(x, 2L)))
)
is.finite <- function(x) {
  if (is.list(x)) stop("default method not implemented for type 'list'")
  if (is.double(x)) !is.na(x) & abs(.bare(x)) != Inf else !is.na(x) & !is.character(x)
}

entry(is.infinite, pure, elementwise, internal_generic,
  probe(gappy, is.infinite(x), is.infinite(x > 1), is.infinite(matrix(x, 2L)))
)
is.infinite <- function(x) {
  if (is.list(x)) stop("default method not implemented for type 'list'")
  if (is.double(x)) !is.na(x) & abs(.bare(x)) == Inf else is.na(x) & FALSE
}

.clamp <- function(x, low, high) pmin(pmax(x, low), high)
