# Factors: integer codes, with levels that are most often the same for all items.

class_entry(factor, pure_methods, elements_keep_class)
class_entry(ordered, pure_methods)

.factor_of <- function(codes, labels, ordered = FALSE) {
  attr(codes, "levels") <- labels
  class(codes) <- if (ordered) c("ordered", "factor") else "factor"
  codes
}

.codes <- function(x) .named(as.integer(unclass(x)), names(unclass(x)))

.recoded <- function(codes, model) .factor_of(codes, levels(model), is.ordered(model))

# A part of a factor keeps its subclass, and the contrasts that a model will read.
.part_of_factor <- function(codes, model) {
  attr(codes, "contrasts") <- attr(model, "contrasts")
  .with_class(`attr<-`(codes, "levels", levels(model)), oldClass(model))
}

.check_no_missing_level <- function(x) if (anyNA(levels(x))) .lacks("this use of a factor that has NA as a level")

# Labels for the values that an item turns out to hold.
.level_labels <- function(values) {
  if (!is.double(values) || .is_shared(values)) return(as.character(values))
  if (!isTRUE(all(values == trunc(values) & abs(values) < 1e5))) .lacks("levels made from an item's fractions")
  as.character(as.integer(values))
}

entry(levels, pure, probe(picks, levels(sizes[x])))
levels <- function(x) attr(x, "levels")

# A factor whose levels cannot be made, and which so never gets back to R, has their number.
entry(nlevels, pure, probe(picks, nlevels(sizes[x])))
nlevels <- function(x) {
  count <- attr(x, "gpuapply.level_count")
  if (is.null(count)) length(levels(x)) else count
}

entry(`levels<-`, pure, internal_generic, example(`levels<-`(g, c("u", "v"))), probe(picks, `levels<-`(x, "a")))
`levels<-` <- function(x, value) {
  if (is.language(value) || is.list(value)) .lacks("levels that are no plain vector")
  if (anyDuplicated(value) > 0L) stop("a level is duplicated")
  structure(x, levels = value)
}

entry(`levels<-.factor`, method, probe(picks, `levels<-`(sizes[x], letters[1:4])))
`levels<-.factor` <- function(x, value) {
  if (is.list(value)) .lacks("a list of levels")
  if (length(value) < nlevels(x)) stop("number of levels differs")
  labels <- as.character(value)
  distinct <- unique(labels[!is.na(labels)])
  attr(x, "gpuapply.level_count") <- NULL
  .shaped_like(match(labels, distinct)[.codes(x)], `attr<-`(x, "levels", distinct))
}

.factor_of_dates <- function(x, ordered) {
  days <- .bare(x)
  if (any(days != trunc(days) | is.nan(days), na.rm = TRUE)) .left_to_r("a date is not a whole day")
  coded <- .coded(days, merges_ties = FALSE)
  .factor_of(.named(coded$codes, names(x)), format.Date(.as_date(coded$values)), ordered)
}

# R matches values with levels by their text, which has 15 digits of a double and depends on the type.
.places_among_levels <- function(x, known) {
  if (!.is_number(x) || !.is_number(known)) return(match(x, known))
  if (is.logical(x) != is.logical(known)) .lacks("logical values with numbers as levels, or the reverse")
  if (typeof(x) != typeof(known) && any(known != 0L & known %% 100000L == 0L, na.rm = TRUE)) {
    .lacks("round levels of 1e5 or more, of another type than the values")
  }
  places <- match(x, known)
  are_whole <- function(values) !is.double(values) || all(values == trunc(values), na.rm = TRUE)
  if (.usually(are_whole(known) && are_whole(x) || !anyNA(places))) return(places)
  both <- .with_ties_merged(c(known, .bare(x)))
  match(both[length(known) + seq_along(x)], both[seq_along(known)])
}

entry(factor, pure, example(factor(n, 1:4)), probe(picks, factor(x, 1:6), factor(days[x])))
factor <- function(x = character(), levels, labels = levels, exclude = NA, ordered = is.ordered(x), nmax = NA) {
  if (!missing(exclude)) .lacks("`exclude`")
  if (!missing(levels)) .check_no_times(levels)
  if (inherits(x, "Date")) {
    if (!missing(levels) || !missing(labels)) .lacks("`levels` or `labels` for dates")
    return(.factor_of_dates(x, ordered))
  }
  if (missing(levels) && !is.factor(x)) {
    if (is.double(x) && any(is.nan(x))) .lacks("NaN as a level")
    coded <- .coded(.bare(x))
    known <- coded$values
    codes <- coded$codes
  } else {
    known <- if (missing(levels)) attr(x, "levels")[tabulate(.codes(x), nlevels(x)) > 0L] else .match_values(levels)
    known <- known[!is.na(known) | is.nan(known)]
    codes <- .places_among_levels(x, known)
  }
  codes <- .named(codes, names(unclass(x)))
  if (missing(labels)) {
    if (!missing(levels) && anyDuplicated(known) > 0L) stop("factor level is duplicated")
    is_costly <- is.double(known) && !.is_shared(known)
    return(.factor_of(codes, if (is_costly) .later(function() .level_labels(known)) else .level_labels(known), ordered))
  }
  if (length(labels) != length(known)) {
    if (length(labels) != 1L) stop("invalid 'labels'")
    return(.factor_of(codes, paste0(labels, seq_along(known)), ordered))
  }
  distinct <- unique(as.character(labels))
  .factor_of(.named(match(as.character(labels), distinct)[codes], names(codes)), distinct, ordered)
}

entry(as.factor, pure, example(as.factor(g)), probe(picks, as.integer(as.factor(x))))
as.factor <- function(x) if (is.factor(x)) x else factor(x)

entry(droplevels.factor, method, probe(picks, as.integer(droplevels(sizes[x]))))
droplevels.factor <- function(x, ...) {
  if (...length() > 0L) .lacks("`exclude`")
  .check_no_missing_level(x)
  factor(x)
}

entry(`[.factor`, method, probe(picks, sizes[x]))
`[.factor` <- function(x, ..., drop = FALSE) {
  picked <- .part_of_factor(unclass(x)[...], x)
  if (drop) droplevels.factor(picked) else picked
}

entry(`[[.factor`, method, probe(picks, sizes[[x[[1L]]]]))
`[[.factor` <- function(x, ...) .part_of_factor(.codes(x)[[...]], x)

entry(`[<-.factor`, method, probe(picks, `[<-`(sizes, x, value = "m")))
`[<-.factor` <- function(x, ..., value) {
  labels <- .match_values(value)
  places <- match(labels, levels(x))
  if (any(is.na(places) & !is.na(labels))) warning("invalid factor level, NA generated")
  codes <- unclass(x)
  codes[...] <- places
  .with_class(codes, oldClass(x))
}

entry(as.character.factor, method, probe(picks, as.character(sizes[x])))
as.character.factor <- function(x, ...) levels(x)[as.integer(unclass(x))]

entry(as.list.factor, method, probe(picks, as.list(sizes[x])))
as.list.factor <- function(x, ...) lapply(x, function(element) element)

as.integer.factor <- function(x, ...) as.integer(unclass(x))
as.double.factor <- function(x, ...) as.double(unclass(x))
as.numeric.factor <- function(x, ...) as.double(unclass(x))
length.factor <- function(x) length(unclass(x))
nchar.factor <- function(x, ...) stop("nchar() requires a character vector")
Complex.factor <- function(z) stop("non-numeric argument to function")
is.na.factor <- function(x) is.na(.codes(x))
rev.factor <- function(x) .part_of_factor(rev(.codes(x)), x)

entry(rep.factor, method, probe(picks, rep(sizes[x], 2L)))
rep.factor <- function(x, ...) .with_class(.recoded(rep(.codes(x), ...), x), oldClass(x))

sort.factor <- function(x, ...) .part_of_factor(sort(.codes(x), ...), x)
unique.factor <- function(x, ...) .recoded(unique(.codes(x), ...), x)
head.factor <- function(x, ...) .part_of_factor(head(.codes(x), ...), x)
tail.factor <- function(x, ...) .part_of_factor(tail(.codes(x), ...), x)

entry(Ops.factor, method, probe(picks, sizes[x] == "s"))
Ops.factor <- function(e1, e2) {
  if (.Generic != "==" && .Generic != "!=") {
    warning("not meaningful for factors")
    return(rep(NA, if (missing(e2)) length(unclass(e1)) else max(length(unclass(e1)), length(unclass(e2)))))
  }
  .compare_labels(.Generic, e1, e2)
}

.compare_labels <- function(operator, e1, e2) {
  if (is.factor(e1) && is.factor(e2) && !setequal(levels(e1), levels(e2))) stop("level sets of factors are different")
  .check_no_missing_level(e1)
  .check_no_missing_level(e2)
  labels <- function(e) {
    if (is.factor(e)) return(as.character.factor(e))
    .shaped_like(.level_labels(if (is.double(e) && .is_shared(e)) replace(e, is.nan(e), NA) else e), e)
  }
  do.call(operator, list(labels(e1), labels(e2)))
}

entry(Ops.ordered, method, probe(picks, grades[x] < "b"))
Ops.ordered <- function(e1, e2) {
  if (.Generic == "==" || .Generic == "!=") return(.compare_labels(.Generic, e1, e2))
  if (!(.Generic %in% c("<", ">", "<=", ">="))) .lacks("arithmetic on an ordered factor")
  scale <- levels(if (is.ordered(e1)) e1 else e2)
  place <- function(e) {
    if (is.array(e)) .lacks("comparing an ordered factor with an array")
    if (!is.factor(e)) return(match(e, scale))
    if (!is.ordered(e) || !identical(levels(e), scale)) stop("level sets of factors are different")
    as.integer(unclass(e))
  }
  do.call(.Generic, list(place(e1), place(e2)))
}

# `count` equal intervals over the range of x, widened by a thousandth at each end.
.even_breaks <- function(x, count) {
  if (is.na(count) || count < 2) stop("invalid number of intervals")
  ends <- as.double(range(x, na.rm = TRUE))
  span <- ends[2L] - ends[1L]
  margin <- .pick(span != 0, span, .pick(ends[1L] != 0, abs(ends[1L]), 1)) / 1000
  wide <- ends + c(-margin, margin)
  inner <- if (span == 0) wide else ends
  n <- as.integer(count + 1)
  replace(seq(inner[1L], inner[2L], length.out = n), c(1L, n), wide)
}

entry(cut, pure, options(OutDec),
  example(cut(x, 0:20)),
  probe(numbers, cut(x, c(0, 2, 10)), cut(x, 3L, labels = FALSE))
)
cut <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, dig.lab = 3L, ordered_result = FALSE,
                ...) {
  if (is.logical(labels) && anyNA(labels)) .left_to_r("`labels` is NA")
  if (!is.numeric(x)) stop("'x' must be numeric")
  listed <- .usually(length(breaks) != 1L)
  edges <- if (listed) sort(as.double(breaks)) else .even_breaks(x, breaks)
  if (length(edges) < 2L) .left_to_r("there is no interval")
  if (is.unsorted(edges, strictly = TRUE)) stop("'breaks' are not unique")
  places <- findInterval(x, edges, rightmost.closed = include.lowest, left.open = right)
  codes <- .tabulate(length(places), function(i) .pick(places[i] > 0L & places[i] < length(edges), places[i], NA))
  if (isFALSE(labels)) return(codes)
  if (is.null(labels)) {
    if (!.is_shared(breaks) || !listed) {
      unknown <- .later(function() {
        ends <- if (listed) 0 else range(x, na.rm = TRUE)
        .text(length(edges) - 1L, .step("cut_labels", ends, breaks, NULL, include.lowest, right, dig.lab))
      })
      return(.factor_of(structure(codes, gpuapply.level_count = length(edges) - 1L), unknown, ordered_result))
    }
    return(.factor_of(codes, levels(cut(0, breaks, NULL, include.lowest, right, dig.lab)), ordered_result))
  }
  if (length(labels) != length(edges) - 1L) stop("number of intervals and length of 'labels' differ")
  factor(codes, seq_along(labels), labels, ordered = ordered_result)
}

entry(droplevels, pure, probe(picks, as.integer(droplevels(sizes[x]))))
droplevels <- function(x, ...) .unsupported("droplevels() takes a factor")

entry(c.factor, method, probe(picks, c(sizes[x], sizes)))
c.factor <- function(...) {
  parts <- list(...)
  for (part in parts) {
    if (!is.factor(part) || is.ordered(part)) .lacks("combining factors with other values, or ordered ones")
  }
  known <- unique(.flattened(lapply(parts, levels)))
  .factor_of(unlist(lapply(parts, function(part) .named(match(part, known), names(unclass(part))))), known)
}

entry(Summary.ordered, method, probe(picks, max(grades[x])))
Summary.ordered <- function(x, ..., na.rm = FALSE) {
  if (...length() > 0L) .lacks("a summary of several factors")
  if (.Generic != "min" && .Generic != "max") stop("not defined for ordered factors")
  codes <- .bare(.codes(x))
  if (all(is.na(codes))) .lacks("the extreme of no values")
  .recoded(as.integer(do.call(.Generic, list(codes, na.rm = na.rm))), x)
}

entry(summary.factor, method, probe(picks, summary(sizes[x + 1L])))
summary.factor <- function(object, maxsum = 100L, ...) {
  if (...length() > 0L || nlevels(object) + anyNA(.codes(object)) > maxsum) .lacks("a summary that leaves out levels")
  counts <- .named(tabulate(object, nlevels(object)), levels(object))
  if (.usually_complete(!anyNA(.codes(object)))) counts else c(counts, .missing_count(object))
}

entry(interaction, pure, example(interaction(g, g)), probe(picks, interaction(sizes[x], grades[x])))
interaction <- function(..., drop = FALSE, sep = ".", lex.order = FALSE) {
  if (lex.order || ...length() == 0L || is.list(..1)) .lacks("`lex.order`, or a list of factors")
  factors <- lapply(list(...), as.factor)
  for (part in factors) if (!.is_shared(levels(part))) .lacks("crossing levels that differ by item")
  cells <- .crossed(factors)
  labels <- .crossed_levels(lapply(factors, levels), sep)
  if (length(labels) != cells$count) .lacks("combinations that have the same label")
  crossed <- .factor_of(cells$codes, labels)
  if (drop) factor(crossed) else crossed
}
