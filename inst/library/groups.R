# Counting and summarising by group.

# The group of each element, the number of groups, and their labels, which only some callers can or need to have.
.grouping <- function(by) {
  if (is.factor(by) || .is_shared(by)) {
    groups <- as.factor(by)
    return(list(codes = as.integer(unclass(groups)), count = nlevels(groups), labels = function() levels(groups)))
  }
  if (is.list(by) || !is.null(attr(by, "class"))) .unsupported("groups given by a list or a date")
  values <- sort(unique(.bare(by)))
  list(codes = match(by, values), count = length(values), labels = function() .level_labels(values))
}

# The groups of every combination of the vectors in the list `by`, the first varying fastest.
.crossed <- function(by) {
  groupings <- lapply(by, .grouping)
  codes <- groupings[[1L]]$codes
  count <- groupings[[1L]]$count
  for (grouping in groupings[-1L]) {
    if (length(grouping$codes) != length(codes)) stop("all arguments must have the same length")
    codes <- codes + (grouping$codes - 1L) * count
    count <- count * grouping$count
  }
  list(
    codes = codes, count = count, extents = unlist(lapply(groupings, function(g) g$count), use.names = FALSE),
    dimnames = function() lapply(groupings, function(g) .later(g$labels))
  )
}

# A function that gives the positions of the k-th group's members.
.members <- function(codes, count) {
  positions <- order(codes)
  sizes <- tabulate(codes, count)
  before <- cumsum(sizes) - sizes
  function(k) positions[before[k] + seq_len(sizes[k])]
}

table <- function(..., exclude, useNA = "no", dnn, deparse.level = 1) {
  if (!missing(exclude) || useNA != "no") .unsupported("`exclude` or `useNA`")
  if (...length() == 0L) stop("nothing to tabulate")
  cells <- .crossed(list(...))
  labels <- cells$dimnames()
  titles <- if (missing(dnn)) .bind_labels(.static(deparse.level), ...) else dnn
  names(labels) <- if (is.null(titles)) character(...length()) else titles
  structure(.with_dim(tabulate(cells$codes, cells$count), cells$extents, labels), class = "table")
}

.split_by <- function(n, f, drop, take) {
  if (is.list(f) && !.is_shared(f)) .unsupported("a list of groups that differ by item")
  by <- if (is.list(f)) interaction(f, drop = drop) else if (drop) factor(f) else f
  groups <- .grouping(by)
  size <- length(groups$codes)
  if (size == 0L && n > 0L) stop("group length is 0 but data length > 0")
  if (size > 0L && n %% size != 0L) warning("data length is not a multiple of split variable")
  members <- .members(if (.usually(size == n)) groups$codes else .recycled_to(groups$codes, n), groups$count)
  .named(lapply(seq_len(groups$count), function(k) take(members(k))), groups$labels())
}

split <- function(x, f, drop = FALSE, ...) {
  if (...length() > 0L) .unsupported("extra arguments to split()")
  force(x)
  .split_by(length(x), f, drop, function(positions) x[positions])
}

tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  cells <- .crossed(if (is.list(INDEX)) .frame_columns(INDEX) else list(INDEX))
  if (length(cells$codes) != length(X)) stop("arguments must have same length")
  if (is.null(FUN)) return(cells$codes)
  FUN <- match.fun(FUN)
  members <- .members(cells$codes, cells$count)
  filled <- which(tabulate(cells$codes, cells$count) > 0L)
  parts <- lapply(filled, function(k) FUN(X[members(k)], ...))
  size <- .common_length(parts)
  if (simplify && .usually(length(parts) == 0L || (!is.na(size) && size == 1L))) {
    values <- rep_len(default, cells$count)
    if (.usually(length(parts) > 0L)) values[filled] <- .flattened(parts)
  } else {
    values <- lapply(match(seq_len(cells$count), filled), function(k) if (.usually(!is.na(k))) parts[[k]])
  }
  .with_dim(values, cells$extents, cells$dimnames())
}

ave <- function(x, ..., FUN = mean) {
  if (...length() == 0L) {
    x[] <- FUN(x)
    return(x)
  }
  cells <- .crossed(list(...))
  if (length(cells$codes) != length(x)) .unsupported("groups of another length than `x`")
  members <- .members(cells$codes, cells$count)
  result <- x
  for (k in seq_len(cells$count)) result[members(k)] <- FUN(x[members(k)])
  result
}

rowsum <- function(x, group, reorder = TRUE, na.rm = FALSE, ...) {
  if (!reorder || anyNA(unclass(group))) .unsupported("`reorder = FALSE` or a missing group")
  if (!is.numeric(x) || length(unclass(group)) != NROW(x)) stop("'x' must be numeric, with a row for each of 'group'")
  groups <- .grouping(if (is.factor(group)) factor(group) else group)
  members <- .members(groups$codes, groups$count)
  values <- as.matrix(x)
  totals <- .grid(groups$count, ncol(values), function(k, j) {
    total <- .like(0L, values)
    for (i in members(k)) if (!na.rm || !is.na(values[[i, j]])) total <- total + values[[i, j]]
    total
  })
  .with_dim(totals, dim(totals), list(.later(groups$labels), colnames(values)))
}

`[.table` <- function(x, ..., drop = TRUE) {
  picked <- unclass(x)[..., drop = drop]
  if (is.null(dim(picked))) picked else .with_class(picked, "table")
}

unsplit <- function(value, f, drop = FALSE) {
  if (is.list(f) || is.list(value[[1L]])) .unsupported("unsplit() of data frames, or by a list")
  groups <- .grouping(if (drop) factor(f) else f)
  members <- .members(groups$codes, groups$count)
  result <- value[[1L]][rep(NA_integer_, length(f))]
  for (k in seq_len(groups$count)) result[members(k)] <- value[[(k - 1L) %% length(value) + 1L]]
  result
}
