# What the compiler has R work out about shared objects.

# The length (axis 0) or an extent, with no dispatch.
.extent <- function(x, axis) if (axis == 0L) length(unclass(x)) else attr(x, "dim")[[axis]]

.has_cells <- function(x) all(dim(x) > 0L)

.is_plain_raw <- function(x) is.raw(x) && is.null(attributes(x))

.is_loaded <- function(package, call) isNamespaceLoaded(package)

.is_option_at_least <- function(name, least) isTRUE(getOption(name) >= least)

.shared_places <- function(index, n) {
  index <- as.vector(unclass(index))
  index[is.infinite(index)] <- NA
  if (is.logical(index)) seq_len(max(n, length(index)))[index]
  else if (any(index <= -1, na.rm = TRUE)) seq_len(n)[index]
  else trunc(index)[is.na(index) | trunc(index) != 0]
}

.shared_name_places <- function(wanted, labels) match(wanted, labels, incomparables = c("", NA))

.picked_labels <- function(labels, index) {
  if (is.character(index)) labels[.shared_name_places(index, labels)] else labels[as.vector(unclass(index))]
}

.shared_tagged_names <- function(tag, labels, n) {
  part <- list(structure(logical(n), names = labels))
  names(part) <- tag
  as.character(names(unlist(part)))
}

.distinct_strings <- function(...) unique(c("", NA, unlist(lapply(list(...), as.vector), use.names = FALSE)))

# `[` on the arguments after the first, which says which of them to leave empty.
.subset_with_gaps <- function(...) {
  arguments <- lapply(list(...)[-1L], enquote)
  arguments[..1] <- formals(function(gap) NULL)
  do.call(`[`, arguments)
}

# Calls the first argument on those after the second, which names the variable to pass for each of them, or has NA.
.call_with_symbols <- function(...) {
  arguments <- list(...)[-(1:2)]
  variables <- new.env(parent = baseenv())
  for (k in which(!is.na(..2))) {
    symbol <- ..2[[k]]
    earlier <- get0(symbol, variables, inherits = FALSE, ifnotfound = arguments[[k]])
    if (!identical(earlier, arguments[[k]])) stop("two variables have one name")
    assign(symbol, arguments[[k]], variables)
    arguments[[k]] <- as.name(symbol)
  }
  do.call(..1, arguments, envir = variables)
}

# The same, where each variable that is named must not be evaluated.
.call_without <- function(...) {
  arguments <- lapply(list(...)[-(1:2)], enquote)
  variables <- new.env(parent = baseenv())
  is_needed <- FALSE
  for (k in which(!is.na(..2))) {
    delayedAssign(..2[[k]], stop(is_needed <- TRUE), assign.env = variables)
    arguments[[k]] <- as.name(..2[[k]])
  }
  value <- do.call(..1, arguments, envir = variables)
  if (is_needed) stop("an argument was evaluated") else value
}

.as_formula <- function(call) eval(call, baseenv())

# A function of no arguments whose body is a variable of the formula.
.variable_getter <- function(formula, k) {
  as.function(list(attr(terms(formula, allowDotAsName = TRUE), "variables")[[k + 1L]]), environment(formula))
}

.read_quietly <- function(strings, mode) suppressWarnings(as.vector(strings, mode))

.is_unreadable <- function(strings, mode) {
  warns <- function(string) inherits(tryCatch(as.vector(string, mode), warning = identity), "warning")
  suspects <- which(is.na(.read_quietly(strings, mode)))
  replace(logical(length(strings)), suspects, vapply(strings[suspects], warns, NA))
}

.collation_ranks <- function(strings, ...) {
  all <- unique(c(...))
  # R cannot always compare what is no valid text.
  stopifnot(validEnc(all))
  rank(all, na.last = "keep", ties.method = "min")[match(strings, all)]
}

# What make.unique() calls each occurrence of each label: a row for each label, and a column for each occurrence.
.numbered_labels <- function(labels) {
  copies <- max(16L, 20000L %/% max(length(labels), 1L))
  numbered <- outer(as.character(labels), c("", paste0(".", seq_len(copies - 1L))), paste0)
  if (anyDuplicated(c(numbered)) > 0L) numbered[, 1L, drop = FALSE] else numbered
}

.stored_row_names <- function(x) if (.row_names_info(x) < 0L) .row_names_info(x, 0L) else attr(x, "row.names")

# The text of some arguments, each given as a name or a call. It is NA where R might break it into lines.
.deparsed <- function(codes, sep) {
  texts <- vapply(codes, function(code) if (is.character(code)) code else deparse1(code), "")
  if (any(nchar(texts) > 60L | grepl("{", texts, fixed = TRUE))) NA_character_ else paste(texts, collapse = sep)
}

.formatted_days <- function(first, last, format, ...) format(structure(first:last + 0, class = "Date"), format, ...)

.is_of_same_author <- function(f, fun) {
  home <- topenv(environment(f))
  !isNamespace(home) || identical(home, topenv(environment(fun)))
}

.numbered_tags <- function(tags) outer(tags, seq_len(max(16L, 5000L %/% length(tags))), paste0)

.labelled_tags <- function(tags, labels) outer(tags, utils::head(labels, 2e5 %/% length(tags)), paste, sep = ".")

.crossed_levels <- function(levels, sep) unique(.crossed_texts(levels, sep))

.tolerance_of_times <- function(call) getOption("ts.eps")
