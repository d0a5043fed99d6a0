# Lints all of our R code. The corpus is users' code, in its own style.

# lintr reads one file at a time, so the names that other files define are put where it will find them.
declare_names <- function(files) {
  for (statement in unlist(lapply(files, function(file) as.list(parse(file))))) {
    if (is.call(statement) && identical(statement[[1L]], quote(`<-`)) && !is.call(statement[[2L]])) {
      name <- as.character(statement[[2L]])
      if (!exists(name)) assign(name, function(...) NULL, declared)
    }
  }
}

r_files <- function(folders, pattern = "\\.R$") list.files(folders, pattern, recursive = TRUE, full.names = TRUE)

lints_of <- function(files) {
  found <- parallel::mclapply(files, lintr::lint, mc.cores = 2L)
  stopifnot(vapply(found, inherits, NA, "lints"))
  unlist(found, recursive = FALSE)
}

# The library is compiled, never run by R. Names that start with a dot may be the compiler's own, and its functions
# branch as much as the arguments of R's own demand.
applies_to_library <- function(lint) {
  lint$linter != "cyclocomp_linter" && !grepl("no visible .* ['\u2018]\\.", lint$message)
}

library(testthat)
invisible(loadNamespace("lintr"))
declared <- attach(NULL, name = "declared", pos = length(search()))
declare_names(c(r_files("tests/testthat", "^helper.*\\.R$"), r_files("inst")))
lints <- lints_of(c(r_files(c("R", "tests/testthat", "tools")), "tests/testthat.R"))
lints <- c(lints, Filter(applies_to_library, lints_of(r_files("inst"))))
for (lint in lints) print(lint)
quit(status = as.integer(length(lints) > 0L))
