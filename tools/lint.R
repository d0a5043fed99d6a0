# Lints all of our R code. The corpus is users' code, in its own style.

defined_names <- function(files) {
  defines <- function(code) is.call(code) && identical(code[[1L]], quote(`<-`)) && !is.call(code[[2L]])
  statements <- Filter(defines, unlist(lapply(files, function(file) as.list(parse(file)))))
  vapply(statements, function(statement) as.character(statement[[2L]]), "")
}

# lintr reads one file at a time, so the names that other files define are put where it will find them.
declare_names <- function(files) {
  for (name in defined_names(files)) if (!exists(name)) assign(name, function(...) NULL, declared)
}

r_files <- function(folders, pattern = "\\.R$") list.files(folders, pattern, recursive = TRUE, full.names = TRUE)

lints_of <- function(files, ...) {
  found <- parallel::mclapply(files, lintr::lint, ..., mc.cores = 2L)
  stopifnot(vapply(found, inherits, NA, "lints"))
  unlist(found, recursive = FALSE)
}

# The library is compiled, never run by R. Names that start with a dot may be the compiler's own, and its functions
# branch as much as the arguments of R's own demand.
applies_to_library <- function(lint) !grepl("no visible .* ['\u2018]\\.", lint$message)

library_linters <- function() {
  linters <- eval(str2lang(read.dcf(".lintr", "linters")), asNamespace("lintr"))
  linters[names(linters) != "cyclocomp_linter"]
}

own_names <- defined_names(r_files("R"))
if (anyDuplicated(own_names) > 0L) stop("R/ defines these twice: ", toString(own_names[duplicated(own_names)]))

library(testthat)
invisible(loadNamespace("lintr"))
declared <- attach(NULL, name = "declared", pos = length(search()))
declare_names(c(r_files("tests/testthat", "^helper.*\\.R$"), r_files("inst")))
lints <- lints_of(c(r_files(c("R", "tests/testthat", "tools")), "tests/testthat.R"))
lints <- c(lints, Filter(applies_to_library, lints_of(r_files("inst"), linters = library_linters())))
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0L))
