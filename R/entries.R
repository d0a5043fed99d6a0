# The entry of a function says all that is known of it. A builtin's is in Rust, and any other is in inst/library, above
# the function's definition if it has one, as in `entry(IQR, pure, continuous, probe(numbers, IQR(x)))`.
#
# After a name, or `c()` of several, come traits, which are words, and facts, which are calls. rust/compiler/src/entry
# lists both. The rest are cases, in which `f` stands for the function:
#
#   probe(items, ...)         expressions of an item `x`, on which it must agree with R's own. See R/probes.R
#   device_probe(items, ...)  the same, for a function that rests on OpenCL routines
#   example(...)              calls for the tests to sweep, where the usual ones will not do. See helper-calls.R
#
# `class_entry()` gives the traits of a class in the same way.

kinds_of_case <- c("probe", "device_probe", "example")

words_in <- function(parts) vapply(parts, as.character, "")

# The bridge reads `facts` as a typed record, and so rejects any word that it does not know.
library_entry <- function(name) {
  number <- state$library$entries[[name]]
  file <- state$library$files[[number]]
  parts <- as.list(library_statement(number))[-(1:2)]
  heads <- vapply(parts, head_of, "")
  is_case <- heads %in% kinds_of_case
  is_fact <- nzchar(heads) & !is_case
  facts <- structure(lapply(parts[is_fact], function(fact) words_in(arguments_of(fact))), names = heads[is_fact])
  facts <- c(list(package = basename(dirname(file)), traits = words_in(parts[!nzchar(heads)])), facts)
  list(name = name, file = file, facts = facts, cases = parts[is_case])
}

library_facts <- function(name) library_entry(name)$facts

class_traits <- function(name) words_in(as.list(library_statement(state$library$classes[[name]]))[-(1:2)])

# Their cases are R's text.
read_builtin_entries <- function() {
  entries <- checked(.Call(C_builtin_entries), NULL)
  structure(entries, names = vapply(entries, `[[`, "", "name"))
}

# Or NULL.
entry_of <- function(name) {
  if (name %in% names(state$library$entries)) library_entry(name) else state$builtin_entries[[name]]
}

entries_of <- function(names) lapply(structure(names, names = names), entry_of)

all_entries <- function() entries_of(c(names(state$builtin_entries), names(state$library$entries)))

# Whether it has this trait or fact.
says <- function(entry, word) word %in% entry$facts$traits || length(entry$facts[[word]]) > 0L

entries_saying <- function(word) {
  index <- state$library
  mentions <- findInterval(grep(word, index$lines, fixed = TRUE), index$starts)
  candidates <- c(state$builtin_entries, entries_of(names(index$entries)[index$entries %in% mentions]))
  Filter(function(entry) says(entry, word), candidates)
}

# Among them are those that ask about their caller, or that can come to any other function.
functions_with_effects <- function() {
  reflective <- c(
    "parent.frame", "sys.call", "sys.function", "match.call", "environment", "nargs", "on.exit", "missing", "return",
    "break", "next", "UseMethod", "NextMethod", "standardGeneric", "callNextMethod", "Recall", "eval", "evalq", "get",
    "get0", "exists", "match.fun", "match.arg", "substitute", "assign", "options", "stop", "warning", ".Internal",
    ".Call", ".C", ".Fortran", ".External", ".External2"
  )
  c(reflective, unlist(lapply(c("draws", "prints", "writes", "jumps"), function(word) names(entries_saying(word)))))
}

functions_without_effects <- function() {
  c(names(state$builtin_entries), names(state$library$definitions), names(entries_saying("pure")))
}

generics_of <- function(entry) as.character(entry$facts$dispatches_on)

# A builtin or a function of the library, as against one that only R has.
has_source <- function(entry) is.null(entry$file) || entry$name %in% names(state$library$definitions)

# Its calls of `probe()`, say.
cases_of <- function(entry, kinds) {
  cases <- if (is.character(entry$cases)) as.list(str2expression(entry$cases)) else entry$cases
  Filter(function(case) head_of(case) %in% kinds, cases)
}

# The entry of a package's function has a name such as `survival::coxph`.
is_qualified <- function(name) grepl("\\w::", name)

unqualified <- function(name) sub("^[[:alnum:].]+::", "", name)

with_subject <- function(code, entry) {
  f <- as.name(unqualified(entry$name))
  if (is_qualified(entry$name)) f <- call("::", as.name(entry$facts$package), f)
  do.call(substitute, list(code, list(f = f)))
}
