# What the compiler has R work out about shared objects.

# The length (axis 0) or an extent, with no dispatch.
.extent <- function(x, axis) if (axis == 0L) length(unclass(x)) else attr(x, "dim")[[axis]]

.is_registered_method <- function(name) {
  tables <- lapply(c("base", "stats", "utils"), function(package) asNamespace(package)$.__S3MethodsTable__.)
  exists(name, baseenv(), inherits = FALSE) || any(vapply(tables, function(table) exists(name, table, inherits = FALSE), NA))
}

.shared_places <- function(index, n) {
  index <- as.vector(unclass(index))
  if (is.logical(index)) seq_len(max(n, length(index)))[index]
  else if (any(index < 0, na.rm = TRUE)) seq_len(n)[index]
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

.as_formula <- function(call) eval(call, baseenv())

# A function of no arguments whose body is a variable of the formula.
.variable_getter <- function(formula, k) {
  as.function(list(attr(terms(formula), "variables")[[k + 1L]]), environment(formula))
}
