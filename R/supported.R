# Writes the lists in ?gpuapply-supported from the entries, when the package is installed.

# That of a file of the library is its first comment, up to the first stop or colon.
family_of <- function(entry) {
  if (is.null(entry$file)) return(entry$family)
  sub("^# (.*?)(\\.$|\\. |: | \\(|$).*", "\\1", readLines(entry$file, 1L), perl = TRUE)
}

is_public <- function(entry) {
  is_primitive <- startsWith(entry$name, ".") && length(entry$cases) == 0L
  !is_primitive && !says(entry, "method") && !says(entry, "for_twins")
}

# `groups` are the names of functions, by title.
rd_listing <- function(groups) {
  listings <- vapply(groups, function(names) toString(sprintf("\\verb{%s}", gsub("([%{])", "\\\\\\1", names))), "")
  paste(c("\\describe{", sprintf("\\item{%s}{%s}", names(groups), listings), "}"), collapse = "\n")
}

rd_on_any_values <- function() {
  entries <- Filter(function(entry) has_source(entry) && is_public(entry), all_entries())
  families <- vapply(entries, family_of, "")
  rd_listing(split(names(entries), factor(families, unique(families))))
}

rd_on_shared_values <- function() {
  names <- names(Filter(Negate(has_source), entries_saying("pure")))
  rd_listing(list("Computed by R itself, once for each call" = sort(names, method = "radix")))
}
