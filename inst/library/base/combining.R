# The uncommon cases of c() and unlist(), which the compiler's builtins hand over.

# The names that c() gives the n elements of an argument.
.tagged_names <- function(tag, labels, n) {
  labels <- .now(labels)
  if (tag == "") return(if (is.null(labels)) .tabulate(n, function(i) "") else labels)
  if (.is_shared(labels) && .is_shared(n) && .is_shared(tag)) return(.shared_tagged_names(tag, labels, n))
  if (is.null(labels) && .usually(n == 1L)) return(tag)
  if (!.is_shared(tag)) return(.own_tagged_names(tag, labels, n))
  numbered <- .shared_tagged_names(tag, NULL, 1000L)
  if (n > 1000L) .lacks("numbering more than 1000 names")
  plain <- .tabulate(n, function(i) .pick(n == 1L, tag, numbered[[i]]))
  if (is.null(labels)) return(plain)
  joined <- paste0(tag, ".", .pool(labels))[match(labels, .pool(labels))]
  .tabulate(n, function(i) .pick(!is.na(labels[[i]]) && labels[[i]] == "", plain[[i]], joined[[i]]))
}

# R joins every tag that the item can hold to every label or number, and the item picks its own.
.own_tagged_names <- function(tag, labels, n) {
  tags <- .pool(tag)
  if (!is.null(labels) && (anyNA(labels) || any(labels == ""))) .lacks("joining tags to some empty names")
  joined <- if (is.null(labels)) .numbered_tags(tags) else .labelled_tags(tags, .pool(labels))
  columns <- if (is.null(labels)) seq_len(n) else match(labels, .pool(labels))
  if (is.na(tag) || any(columns > ncol(joined))) .lacks("this many names that differ by item")
  if (is.null(labels) && n == 1L) tag else joined[match(tag, tags), ][columns]
}

# Whether R numbers a lone element with no name depends on how deep the names of the others lie.
.unlist_under_tag <- function(part) {
  values <- unlist(part)
  if (is.list(part) && length(values) > 1L && sum(names(values) == "", na.rm = TRUE) == 1L) {
    .lacks("unlist() of a nested list with one empty name; name that element too")
  }
  values
}

# unlist() of parts with names of their own, or under `tags`.
.unlist_named <- function(parts, tags) {
  tags <- .now(tags)
  labels <- lapply(seq_along(parts), function(k) {
    part <- if (is.null(tags)) unlist(parts[[k]]) else .unlist_under_tag(parts[[k]])
    if (!is.null(tags)) .tagged_names(tags[[k]], names(part), length(part))
    else if (is.null(names(part))) .tagged_names("", NULL, length(part))
    else names(part)
  })
  values <- unlist(parts, use.names = FALSE)
  is_named <- !is.null(tags) || any(.flattened(lapply(parts, function(part) !is.null(names(unlist(part))))))
  if (is_named && length(values) > 0L) names(values) <- .flattened(labels)
  values
}

.unlist_factors <- function(parts, use_names) {
  if (!.usually(length(parts) > 0L)) return(NULL)
  known <- levels(parts[[1L]])
  codes <- lapply(parts, function(part) {
    if (!is.factor(part) || is.ordered(part) || !identical(levels(part), known)) {
      .lacks("unlist() of factors with other values, or with other levels")
    }
    .codes(part)
  })
  .factor_of(if (use_names) unlist(codes) else unlist(codes, use.names = FALSE), known)
}

# do.call() of c(), rbind(), sum() or their kin, on a list whose length is not known.
.call_with_many <- function(f, name, parts, has_objects) {
  is_summary <- !name %in% c("c", "rbind", "cbind")
  removes_missing <- FALSE
  if (!is.null(names(parts))) {
    options <- c(
      "recursive", "use.names", "deparse.level", "make.row.names", "stringsAsFactors", "factor.exclude", "finite"
    )
    if (any(names(parts) %in% options)) .lacks("an option among the many arguments of do.call()")
    is_option <- names(parts) %in% "na.rm"
    if (is_summary && !.usually(!any(is_option))) {
      if (sum(is_option) > 1L) .left_to_r("`na.rm` is given twice")
      removes_missing <- as.logical(parts[[which.max(is_option)]])
      if (length(removes_missing) != 1L || is.na(removes_missing)) .left_to_r("`na.rm` is not TRUE or FALSE")
      parts <- parts[!is_option]
    }
  }
  if (name == "rbind") return(.bind_rows(parts))
  if (name == "cbind") return(.bind_columns(parts))
  summary <- function(x) if (isTRUE(removes_missing)) f(x, na.rm = TRUE) else f(x)
  if (has_objects) return(summary(.joined_objects(parts)))
  if (!name %in% c("sum", "prod")) return(summary(unlist(parts, FALSE)))
  # R rounds the result for each argument, and takes those together as plain doubles.
  each <- unlist(lapply(parts, summary), use.names = FALSE)
  if (is.double(each)) Reduce(if (name == "sum") `+` else `*`, each) else summary(each)
}

# c() of a list's elements, for the classes of R's whose methods give the same when they are joined one by one.
.joined_objects <- function(parts) {
  if (!.usually(length(parts) > 0L)) return(NULL)
  joined <- parts[[1L]]
  is_bare <- function(part) class(part)[[1L]] %in% c("table", "ts", "logLik")
  if (is_bare(joined)) {
    # R has no method that joins or sums these.
    for (part in parts) if (!is_bare(part)) .lacks("do.call() on objects of several classes")
    return(unlist(lapply(parts, c), FALSE))
  }
  if (!is.null(names(parts)) || !class(joined)[[1L]] %in% c("Date", "POSIXct", "difftime", "factor")) {
    .lacks("do.call() on a list of such objects whose length differs by item")
  }
  for (part in parts[-1L]) {
    if (!identical(class(part), class(joined))) .lacks("do.call() on objects of several classes")
    joined <- c(joined, part)
  }
  joined
}

.join_vectors <- function(parts, use_names) {
  if (use_names) return(.unlist_named(unname(parts), names(parts)))
  joined <- NULL
  for (part in parts) joined <- c(joined, unlist(part, use.names = FALSE), use.names = FALSE)
  joined
}

.join_lists <- function(parts, use_names) {
  if (!.usually(any(.flattened(lapply(parts, is.list))))) return(.join_vectors(parts, use_names))
  joined <- list()
  for (part in parts) joined <- c(joined, part, use.names = FALSE)
  tags <- names(parts)
  if (!use_names || length(joined) == 0L) return(joined)
  if (is.null(tags) && !any(.flattened(lapply(parts, function(part) !is.null(names(part)))))) return(joined)
  .named(joined, .flattened(lapply(seq_along(parts), function(k) {
    .tagged_names(if (is.null(tags)) "" else tags[[k]], names(parts[[k]]), length(parts[[k]]))
  })))
}
