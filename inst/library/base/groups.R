# Counting and summarising by group.

class_entry(table, pure_methods, finds_value_by_position)

# The group of each element, the number of groups, and their labels, which only some callers can or need to have.
.grouping <- function(by, merges_ties = TRUE) {
  if (identical(oldClass(by), "AsIs")) by <- unclass(by)
  if (identical(oldClass(by), "ts")) by <- .untimed(by)
  if (is.factor(by) || (.is_shared(by) && (merges_ties || !is.double(by))) || inherits(by, "Date")) {
    groups <- as.factor(by)
    return(list(codes = as.integer(unclass(groups)), count = nlevels(groups), labels = function() levels(groups)))
  }
  if (is.list(by) || !is.null(attr(by, "class"))) .lacks("groups given by a list or by an object of this class")
  if (is.double(by) && any(is.nan(by))) .lacks("NaN as a group")
  coded <- .coded(.bare(by), merges_ties)
  list(codes = coded$codes, count = length(coded$values), labels = function() .level_labels(coded$values))
}

# The distinct values in order, and each element's place among them.
.coded <- function(x, merges_ties = TRUE) {
  range <- if (!is.character(x) && !.usually(length(x) <= 64L)) .dense_range(x)
  if (is.null(range)) {
    if (merges_ties) x <- .with_ties_merged(x)
    values <- sort(unique(x))
    return(list(values = values, codes = match(x, values)))
  }
  bins <- .bins_of(x, range$low, range$span)
  is_seen <- .binned_sums(integer(range$span), bins, 1L) > 0L
  list(values = .like(which(is_seen) - 1L + range$low, x), codes = cumsum(is_seen)[bins])
}

.with_missing_group <- function(groups, when) {
  if (when == "no") return(groups)
  absent <- is.na(groups$codes)
  count <- groups$count + (when == "always" || any(absent))
  list(codes = replace(groups$codes, absent, count), count = count, labels = function() groups$labels()[seq_len(count)])
}

# The groups of every combination of the vectors in the list `by`, the first varying fastest.
.crossed <- function(by, missing_values = "no") {
  groupings <- lapply(by, function(one) .with_missing_group(.grouping(one), missing_values))
  codes <- groupings[[1L]]$codes
  count <- groupings[[1L]]$count
  for (grouping in groupings[-1L]) {
    if (length(grouping$codes) != length(codes)) .left_to_r("the groups have different lengths")
    codes <- codes + (grouping$codes - 1L) * count
    count <- count * grouping$count
  }
  list(
    codes = codes, count = count, extents = unlist(lapply(groupings, function(g) g$count), use.names = FALSE),
    dimnames = function() lapply(groupings, function(g) .later(g$labels))
  )
}

# A function that gives the positions of the k-th group's members.
.members <- function(codes, count) .runs_of_groups(order(codes), codes, count)

.runs_of_groups <- function(ordered, codes, count) {
  force(ordered)
  sizes <- tabulate(codes, count)
  before <- cumsum(sizes) - sizes
  function(k) ordered[before[k] + seq_len(sizes[k])]
}

# The same for the elements of x. Plain numbers are put in order at once, so that each group reads a run of them.
.parts_by_group <- function(x, codes, count) {
  if (is.numeric(x) && !is.object(x)) return(.runs_of_groups(x[order(codes)], codes, count))
  members <- .members(codes, count)
  function(k) x[members(k)]
}

entry(table, pure, reads_symbols, example(table(g[n:6])), probe(numbers, table(factor(x > 2, c(FALSE, TRUE)), halves)))
table <- function(..., exclude, useNA = "no", dnn, deparse.level = 1) {
  if (!missing(exclude)) .lacks("`exclude`")
  missing_values <- match.arg(useNA, c("no", "ifany", "always"))
  if (...length() == 0L) stop("nothing to tabulate")
  titles <- if (missing(dnn)) .bind_labels(.static(deparse.level), ...) else dnn
  if (...length() > 1L || !is.list(..1)) return(.table_of(list(...), titles, missing_values))
  if (is.null(names(..1))) .lacks("a table of a list with no names")
  .table_of(.one_by_one(.frame_columns(..1)), if (missing(dnn)) names(..1) else dnn, missing_values)
}

.table_of <- function(factors, titles = names(factors), missing_values = "no") {
  for (one in factors) {
    may_have_na_level <- missing_values != "no" && is.factor(one) && is.null(attr(one, "gpuapply.level_count"))
    if (may_have_na_level) .check_no_missing_level(one)
    may_be_nan <- missing_values == "no" && !is.factor(one) && (is.character(one) || .is_shared(one))
    if (may_be_nan && "NaN" %in% one) .left_to_r("a table leaves out NaN")
  }
  cells <- .crossed(factors, missing_values)
  labels <- cells$dimnames()
  names(labels) <- if (is.null(titles)) character(length(factors)) else titles
  structure(.with_dim(tabulate(cells$codes, cells$count), cells$extents, labels), class = "table")
}

.split_groups <- function(f, drop) {
  if (is.list(f) && .is_shared(f)) return(.grouping(interaction(f, drop = drop)))
  if (is.list(f)) f <- if (length(f) == 1L) f[[1L]] else do.call(interaction, .bare(unclass(f)))
  .grouping(if (drop) factor(f) else f)
}

.split_by <- function(n, f, drop, take) {
  groups <- .split_groups(f, drop)
  size <- length(groups$codes)
  if (size == 0L && n > 0L) stop("group length is 0 but data length > 0")
  if (size > 0L && n %% size != 0L) warning("data length is not a multiple of split variable")
  members <- .members(if (.usually(size == n)) groups$codes else .recycled_to(groups$codes, n), groups$count)
  .named(lapply(seq_len(groups$count), function(k) take(members(k))), groups$labels())
}

.as_divided <- function(x) if (length(dim(x)) == 1L && !is.object(x)) c(x) else x

entry(split, pure, example(split(d, g)), probe(numbers, split(x, halves)))
split <- function(x, f, drop = FALSE, ...) {
  if (...length() > 0L) .lacks("extra arguments to split()")
  if (is.null(x)) stop("first argument must be a vector")
  x <- .as_divided(x)
  .split_by(length(x), f, drop, function(positions) x[positions])
}

entry(tapply, forces_first_late, functional, example(tapply(x, g, sum)), probe(numbers, tapply(x, halves, mean)))
tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  force(FUN)
  if (is.data.frame(X)) .lacks("tapply() of a data frame; use by()")
  cells <- .crossed(if (is.list(INDEX)) .frame_columns(INDEX) else list(INDEX))
  if (length(cells$codes) != length(X)) stop("arguments must have same length")
  if (is.null(FUN)) return(cells$codes)
  FUN <- match.fun(FUN)
  part <- .parts_by_group(.as_divided(X), cells$codes, cells$count)
  filled <- which(tabulate(cells$codes, cells$count) > 0L)
  parts <- lapply(filled, function(k) FUN(part(k), ...))
  size <- .common_length(parts)
  if (simplify && (!.usually(length(parts) > 0L) || .usually(!is.na(size) && size == 1L))) {
    if (!.usually(length(parts) > 0L)) return(.with_dim(rep_len(default, cells$count), cells$extents, cells$dimnames()))
    found <- .flattened(parts)
    values <- rep_len(if (is.logical(default) || !.decided(isTRUE(is.na(default)))) default else NA, cells$count)
    values[filled] <- found
    # R puts a list into an array of NA, which then loses its extents.
    if (is.list(found)) return(.named(values, if (length(cells$extents) == 1L) cells$dimnames()[[1L]]))
  } else {
    values <- lapply(match(seq_len(cells$count), filled), function(k) if (.usually(!is.na(k))) parts[[k]])
  }
  .with_dim(values, cells$extents, cells$dimnames())
}

entry(rowsum, pure, example(rowsum(x, g)), probe(numbers, rowsum(x, halves)))
rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  .check_flags(na.rm)
  if (!reorder || anyNA(unclass(group))) .lacks("`reorder = FALSE` or a missing group")
  if (!is.numeric(x) || length(unclass(group)) != NROW(x)) stop("'x' must be numeric, with a row for each of 'group'")
  groups <- .grouping(if (is.factor(group)) factor(group) else group, merges_ties = FALSE)
  members <- .members(groups$codes, groups$count)
  values <- as.matrix(x)
  totals <- .grid(groups$count, ncol(values), function(k, j) {
    total <- .like(0L, values)
    for (i in members(k)) if (!na.rm || !is.na(values[[i, j]])) total <- total + values[[i, j]]
    total
  })
  .with_dim(totals, dim(totals), list(.later(groups$labels), colnames(values)))
}

entry(`[.table`, method, probe(numbers, (table(halves) * x[[1L]])[2:1], (table(halves, outcome) * x[[1L]])[1L, ]))
`[.table` <- function(x, ..., drop = TRUE) {
  picked <- unclass(x)[..., drop = drop]
  class <- if (.static(.keeps_class_of_table())) oldClass(x) else "table"
  if (is.null(dim(picked))) picked else .with_class(picked, class)
}

entry(unsplit, pure, forces_first_late,
  example(unsplit(split(x, g), g)),
  probe(numbers, unsplit(split(x, halves), halves))
)
unsplit <- function(value, f, drop = FALSE) {
  groups <- .split_groups(f, drop)
  if (is.list(value[[1L]])) return(.unsplit_frames(value, groups))
  members <- .members(groups$codes, groups$count)
  result <- value[[1L]][rep(NA_integer_, length(groups$codes))]
  for (k in seq_len(groups$count)) result[members(k)] <- value[[(k - 1L) %% length(value) + 1L]]
  result
}

.unsplit_frames <- function(frames, groups) {
  fits <- length(frames) == groups$count && !anyNA(groups$codes) &&
    all(.flattened(lapply(frames, NROW)) == tabulate(groups$codes, groups$count))
  if (inherits(frames[[1L]], "data.table")) .lacks("unsplit() of data.tables")
  if (!fits) .lacks("unsplit() of data frames that do not fit their groups")
  stacked <- .stacked_frames(frames)
  columns <- .columns_at(.frame_columns(stacked), .inverse_permutation(order(groups$codes)))
  .frame_with(stacked, columns, .refused_field("row.names"))
}

entry(as.table, pure, probe(numbers, as.table(matrix(x, 2L))))
as.table <- function(x, ...) {
  if (inherits(x, "table")) return(x)
  if (!is.numeric(x) || is.object(x) || length(x) == 0L || ...length() > 0L) .unsupported("as.table() takes numbers")
  if (!all(names(attributes(x)) %in% c("names", "dim", "dimnames"))) .lacks("as.table() of a value with attributes")
  extents <- .extents_of(x)
  if (any(extents > 26L)) .lacks("as.table() of more than 26 rows or columns")
  given <- .dimnames_of(x)
  labels <- lapply(seq_along(extents), function(k) {
    if (is.null(given[[k]])) LETTERS[seq_len(extents[k])] else given[[k]]
  })
  .with_class(.with_dim(.bare(x), extents, .named(labels, names(given))), "table")
}
