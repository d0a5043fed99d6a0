# R's internal functions, where its own source comes to them with an object that has no method.

.internal.mean <- function(x) mean(.bare(unclass(x)))

.internal.as.vector <- function(x, mode) as.vector(x, mode)

.internal.is.vector <- function(x, mode) is.vector(x, mode)

.internal.which.max <- function(x) which.max(unclass(x))

.internal.which.min <- function(x) which.min(unclass(x))

# R has `mtfrm()` make a plain vector of any object but a factor.
.as_matched <- function(x) {
  if (.stands_in(x) || !is.object(x)) return(x)
  if (is.factor(x)) return(levels(unclass(x))[.codes(x)])
  if (is.list(x) || inherits(x, "Date")) .lacks("matching objects of this class")
  unclass(mtfrm(x))
}

.internal.match <- function(x, table, nomatch, incomparables) {
  .in_order(x, table)
  match(.as_matched(x), .as_matched(table), nomatch, incomparables)
}

# Whether each element equals an earlier one, whatever the class and the layout.
.repeats <- function(x, incomparables, fromLast, nmax = NA) {
  if (!isFALSE(incomparables) || !is.na(nmax)) .lacks("`incomparables` or `nmax`")
  if (is.null(x) || !is.logical(fromLast)) .left_to_r("there is no vector or no direction")
  .check_flags(fromLast)
  .are_repeats(.match_values(unclass(x)), fromLast)
}

.internal.duplicated <- function(x, incomparables, fromLast, nmax) .repeats(x, incomparables, fromLast, nmax)

.internal.unique <- function(x, incomparables, fromLast, nmax) .bare(x)[!.repeats(x, incomparables, fromLast, nmax)]

.internal.anyDuplicated <- function(x, incomparables, fromLast) {
  places <- which(.repeats(x, incomparables, fromLast))
  if (length(places) == 0L) 0L else places[[if (fromLast) length(places) else 1L]]
}

.internal.rank <- function(x, size, ties) {
  if (is.object(x)) .lacks("ranking objects by their own comparisons")
  .ranks(.sort_key(x), ties)
}

.internal.tabulate <- function(bin, nbins) tabulate(.bare(bin), nbins)

.internal.split <- function(x, f) {
  if (is.object(x) || !is.null(dim(x))) .lacks("splitting this array")
  .split_by(length(x), .factor_of(.codes(f), levels(unclass(f))), FALSE, function(places) x[places])
}

.internal.findInterval <- function(vec, x, rightmost.closed, all.inside, left.open, checkNA = TRUE) {
  if (!checkNA && anyNA(x)) .left_to_r("`x` has missing values")
  findInterval(x, vec, rightmost.closed, all.inside, left.open)
}
