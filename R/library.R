# Reads inst/library, the R code that the compiler knows.

library_folder <- function() system.file("library", package = "gpuapply")

# There is a folder for each package, and `setup` for the code that R itself runs.
library_packages <- function() setdiff(list.files(library_folder()), "setup")

library_files <- function(folders = library_packages()) {
  sort(list.files(file.path(library_folder(), folders), "\\.R$", full.names = TRUE), method = "radix")
}

# Where each statement is, so that a call parses only those that it needs. A statement begins in the first column, and
# its first line has the names that it defines or is the entry of.
index_library <- function() {
  files <- library_files()
  texts <- lapply(files, readLines)
  lines <- unlist(texts)
  starts <- grep("^[^ #)}]", lines, perl = TRUE)
  by_name <- function(pattern) {
    found <- grep(pattern, lines[starts], perl = TRUE)
    listed <- sub(paste0(pattern, ".*"), "\\1", lines[starts[found]], perl = TRUE)
    names <- strsplit(gsub("`", "", listed, fixed = TRUE), ", ", fixed = TRUE)
    structure(rep(found, lengths(names)), names = unlist(names))
  }
  list(
    lines = lines, starts = starts, ends = c(starts[-1L] - 1L, length(lines)),
    files = rep(files, lengths(texts))[starts],
    definitions = by_name("^(\\S+) <- function"),
    entries = by_name("^entry\\((?|c\\(([^)]+)|([^,)]+))"),
    classes = by_name("^class_entry\\((?|c\\(([^)]+)|([^,)]+))")
  )
}

library_statement <- function(number, index = state$library) {
  str2lang(paste(index$lines[index$starts[[number]]:index$ends[[number]]], collapse = "\n"))
}

library_contents <- function() lapply(state$library[c("definitions", "entries", "classes")], names)

# A call of `function`, which R never evaluates.
library_definition <- function(name) library_statement(state$library$definitions[[name]])[[3L]]

# An environment that sees base, stats and utils, and never the user's workspace.
r_functions <- function() {
  imports <- new.env(parent = baseenv())
  for (package in c("utils", "stats")) {
    exports <- getNamespaceExports(package)
    importIntoEnv(imports, exports, asNamespace(package), exports)
  }
  imports
}

set_up_environment <- function() {
  functions <- new.env(parent = r_functions())
  delayedAssign(".reporters", names(entries_saying("reports")), assign.env = functions)
  delayedAssign(".functionals", names(entries_saying("functional")), assign.env = functions)
  delayedAssign(".generic_for_objects", names(entries_saying("generic_for_objects")), assign.env = functions)
  delayedAssign(".dispatched_in_c", lapply(entries_saying("dispatches_on"), generics_of), assign.env = functions)
  delayedAssign(".functions_with_effects", functions_with_effects(), assign.env = functions)
  delayedAssign(".functions_without_effects", functions_without_effects(), assign.env = functions)
  functions$.seeded_generator <- function(call) seeded_generator()
  functions$.is_like_first <- function(elements) checked(.Call(C_is_like_first, elements), NULL)
  functions$.attribute_of_each <- function(elements, name) checked(.Call(C_attribute_of_each, elements, name), NULL)
  for (file in library_files("setup")) eval(parse(file, keep.source = FALSE), functions)
  functions
}
