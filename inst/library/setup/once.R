# Code that a device cannot run, and that is the same for all items. R evaluates it once, if it has no effects.
# What the entries say comes in `.functions_without_effects` and `.functions_with_effects`.

# A function that looks outside the session, changes something in it, or asks who called it.
.outward <- c(
  "Sys.time", "Sys.Date", "date", "proc.time", "system.time", "Sys.sleep", "Sys.setenv", "Sys.setlocale", "system",
  "system2", "readline", "scan", "readLines", "file", "url", "gzfile", "save", "saveRDS", "dput", "write", "sink",
  "write.table", "write.csv", "writeBin", "unlink", "file.create", "file.remove", "dir.create", "tempfile", "setwd",
  "attach", ".GlobalEnv", "globalenv", ":=", "set", "setattr", "setnames", "setDT", "setkey", "setkeyv", "setorder",
  "library", "require", "rm"
)

.quiet_functions <- new.env()

# Whether nothing that a package's function can come to within that package is outward or draws a picture. Printing and
# random numbers show when it runs.
.is_quiet <- function(f) {
  home <- topenv(environment(f))
  known <- .quiet_functions[[environmentName(home)]]
  if (is.null(known)) known <- .quiet_functions[[environmentName(home)]] <- new.env()
  loud <- c(.outward, setdiff(getNamespaceExports("graphics"), "hist"), "dev.new", "pdf", "png", "grid.draw")
  seen <- character()
  wanted <- .calls_in(body(f))
  while (length(wanted <- setdiff(wanted, c(seen, ""))) > 0L) {
    if (any(wanted %in% loud)) return(FALSE)
    seen <- c(seen, wanted)
    wanted <- unlist(lapply(wanted, function(name) {
      if (is.null(known[[name]])) {
        own <- Filter(function(it) typeof(it) == "closure", list(home[[name]], home[[paste0(name, ".default")]]))
        known[[name]] <- as.character(unlist(lapply(own, function(it) .calls_in(body(it)))))
      }
      known[[name]]
    }))
  }
  TRUE
}

.has_no_effects <- function(code, place, visited = new.env()) {
  is_harmless <- function(f, name) {
    home <- if (is.primitive(f)) "base" else environmentName(topenv(environment(f)))
    if (isS4(f) && !is.null(.own_function(name))) home <- "stats"
    if (name %in% c(.outward, .functions_with_effects) || home %in% c("graphics", "grDevices", "gpuapply")) {
      return(FALSE)
    }
    if (home %in% c("base", "utils", "methods")) return(.is_plain_function(f, name))
    if (isNamespace(topenv(environment(f)))) return(.is_quiet(f))
    if (any(vapply(visited$functions, identical, NA, f))) return(TRUE)
    visited$functions <- c(visited$functions, f)
    .has_no_effects(call("function", formals(f), body(f)), environment(f), visited)
  }
  called <- .calls_in(code)
  qualified <- .qualified_in(code)
  names <- setdiff(c(all.names(code), called), c("", names(qualified)))
  values <- Map(function(name) get0(name, place, if (name %in% called) "function" else "any"), names)
  held <- .held_by(c(values, .strings_in(code)), place)
  if ("<<-" %in% names || any(vapply(held, is.environment, NA))) return(FALSE)
  functions <- c(held, qualified)
  all(as.logical(Map(is_harmless, functions, names(functions))))
}

# The functions and environments among named values, at any depth. A string may name one of the user's functions.
.held_by <- function(values, place) {
  held <- function(value, name) {
    if (is.list(value)) return(.held_by(Filter(Negate(is.numeric), unclass(value)), place))
    if (is.character(value) && length(value) == 1L && isTRUE(nchar(value, "bytes") %in% 1:256)) {
      name <- value
      value <- get0(name, place, "function")
      if (is.primitive(value) || is.function(value) && isNamespace(topenv(environment(value)))) {
        if (!name %in% c(.outward, .functions_with_effects)) return(NULL)
      }
    }
    if (is.function(value) || is.environment(value)) structure(list(value), names = name)
  }
  labels <- if (is.null(names(values))) rep("element", length(values)) else names(values)
  do.call(c, unname(Map(held, values, labels)))
}

.strings_in <- function(code) {
  if (is.call(code) || is.pairlist(code)) return(do.call(c, lapply(unname(as.list(code)), .strings_in)))
  if (is.character(code)) list(string = code)
}

# One of R's own that is known to compute and no more, under whatever name it is called.
.is_plain_function <- function(f, name) {
  identical(f, .own_function(name)) && (name == "function" || any(name == .functions_without_effects))
}

# The functions that code names with `::`.
.qualified_in <- function(code) {
  if (!is.call(code)) return(list())
  if (is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("::", ":::")) {
    return(Filter(is.function, structure(list(eval(code)), names = as.character(code[[3L]]))))
  }
  do.call(c, lapply(unname(as.list(code)), .qualified_in))
}

# `...` are the item's own variables, which `names` names. Any other is looked for where `closure` would look.
.evaluated_once <- function(code, closure, names, ...) {
  variables <- structure(list(...), names = names)
  place <- if ("..." %in% names) (`environment<-`(function(...) environment(), environment(closure)))()
  place <- list2env(variables[names != "..."], place, parent = environment(closure))
  stopifnot(.has_no_effects(code, place))
  workspace <- globalenv()
  seed <- workspace$.Random.seed
  on.exit({
    if (is.null(seed)) suppressWarnings(rm(".Random.seed", envir = workspace)) else workspace$.Random.seed <- seed
  })
  printed <- utils::capture.output(value <- eval(code, place))
  stopifnot(length(printed) == 0L, identical(workspace$.Random.seed, seed))
  value
}
