# Effects. R prints afterwards what the items would have, in their order. A change outside FUN is refused.

entry(c(delayedAssign, makeActiveBinding, remove, Sys.setenv), writes)
entry(invokeRestart, jumps)
entry(dput, prints, example(dput(x)))
entry(RNGkind, writes, hint("call it before, outside FUN"))
entry(source, writes, hint("call it before, outside FUN"))

.check_attached <- function(code, name, character.only) {
  if (!.static(.is_attached(if (character.only) name else as.character(code), .this_call()))) {
    .unsupported("it attaches a package; do that before, outside FUN")
  }
}

entry(c(library, require), forces_first_late, options(conflicts.policy, verbose),
  example(is.null(f(stats))),
  probe(counts, is.null(f(stats)))
)
library <- function(package, character.only = FALSE, quietly = FALSE, warn.conflicts = TRUE) {
  .check_attached(substitute(package), package, character.only)
  .attached_packages(.this_call())
}
require <- function(package, character.only = FALSE, quietly = FALSE, warn.conflicts = TRUE) {
  .check_attached(substitute(package), package, character.only)
  TRUE
}

entry(suppressPackageStartupMessages, example(f(x)), probe(counts, f(x)))
suppressPackageStartupMessages <- function(expr) expr

# An item has no garbage.
entry(gc, options(verbose), example(list(gc(full = FALSE), x)[[2L]]), probe(counts, list(gc(), x)[[2L]]))
gc <- function(verbose = FALSE, reset = FALSE, full = TRUE) {
  if (verbose || reset) .lacks("a report of the memory in use")
  .unknown()
}

.check_printable <- function(...) {
  for (value in list(...)) {
    if (!.stands_in(value) && (is.list(value) || is.function(value))) .left_to_r("cat() is given a list or a function")
  }
}

entry(cat, prints, reports, takes_any_class, takes_text, options(digits), example(cat(x)), probe(counts, cat(x[0L])))
cat <- function(..., file = "", sep = " ", fill = FALSE, labels = NULL, append = FALSE) {
  .check_printable(...)
  if (!is.character(sep) || !.is_shared(file)) .lacks("this `sep` or `file`")
  if (missing(file) && missing(fill)) return(.afterwards(.step("cat", ..., sep = sep)))
  .afterwards(.step("cat", ..., file = file, sep = sep, fill = fill, labels = labels, append = append))
}

entry(print, prints, reports, takes_any_class, takes_text, options(digits, width),
  example(print(x)),
  probe(counts, if (x < 0L) print(x))
)
print <- function(x, ...) {
  .afterwards(.step("print", x, ...))
  x
}

entry(writeLines, prints, takes_text, example(writeLines(s)), probe(counts, writeLines(words[x][0L])))
writeLines <- function(text, con, sep = "\n") {
  if (!is.character(text)) stop("can only write character objects")
  .afterwards(if (missing(con)) .step("writeLines", text, sep = sep) else .step("writeLines", text, con, sep))
}

entry(c(stdout, stderr), pure)

entry(set.seed, draws, example(set.seed(n)), device_probe(counts, c(set.seed(x), runif(1L), rnorm(1L))))
set.seed <- function(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL) {
  if (is.null(seed) || !is.null(c(kind, normal.kind, sample.kind))) {
    .unsupported("set.seed() takes one number, and no kind of generator")
  }
  generator <- .static(.seeded_generator(.this_call()))
  if (is.na(generator)) .unsupported("set.seed() seeds only R's default generator, and L'Ecuyer's")
  .will_seed()
  if (!is.numeric(seed) || length(seed) != 1L || !isTRUE(abs(seed) < 2^31)) .left_to_r("a seed is not one integer")
  .draw(generator, 1L, as.integer(seed))
  NULL
}

# Marks in a job of one item: that it goes on from the state of R's generator, and that it takes another item's stream.
entry(on_current_generator, for_twins)
on_current_generator <- function(x) {
  .will_seed()
  x
}

entry(on_stream_of_item, for_twins)
on_stream_of_item <- function(item) {
  .will_seed()
  .draw("stream_of_item", 1L, item)
}

entry(as_last_item, for_twins)
as_last_item <- function() .last_item()

.leave_generator <- function(words) .afterwards(.quiet_step("leave_generator", words))
