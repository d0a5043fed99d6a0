# A stand-in is a builtin or a function of the library that takes the place of one of R's or a package's: its original.
# It is right for the originals that it was tested against, whose fingerprints are in inst/originals. Any other is
# probed.

r_packages <- c("base", "stats", "utils", "graphics", "methods")

# The bridge calls this once for each stand-in. Gives whether it follows its original, and that original's parts.
judge_stand_in <- function(name, settings) {
  home <- home_of(name)
  if (is.null(home)) return(list(follows = TRUE, parts = list()))
  parts <- parts_of(name, home)
  list(follows = is_tested(name, home, parts) || passes_probes(name, settings$device), parts = parts)
}

# Of R's packages with originals, only base, stats and utils are sure to be loaded.
home_of <- function(name) {
  for (package in r_packages) {
    home <- .getNamespace(package)
    if (is.function(home[[name]])) return(home)
  }
  package <- if (name %in% names(state$library$entries)) library_entry(name)$facts$package
  if (length(setdiff(package, c(r_packages, "gpuapply"))) > 0L && requireNamespace(package, quietly = TRUE)) {
    if (is.function(asNamespace(package)[[unqualified(name)]])) asNamespace(package)
  }
}

is_of_r <- function(home) getNamespaceName(home) %in% r_packages

# A stand-in for a generic does the work of these methods too.
implicit_classes <- c("default", "matrix", "array", "numeric", "integer", "logical", "character", "list")

# The closures that an original is made of: itself, its methods for plain values, and the helpers that no user calls.
parts_of <- function(name, home) {
  exports <- home$.__NAMESPACE__.$exports
  are_helpers <- function(names) {
    if (is.null(exports)) startsWith(names, ".") else lengths(mget(names, exports, ifnotfound = list(NULL))) == 0L
  }
  parts <- list()
  wanted <- paste0(unqualified(name), c("", paste0(".", implicit_classes)))
  while (length(wanted) > 0L) {
    found <- mget(wanted, home, ifnotfound = list(NULL))
    found <- found[vapply(found, typeof, "") == "closure"]
    for (own in names(found)) parts[[own]] <- list(home = home, symbol = as.name(own), closure = found[[own]])
    # A package's version vouches for its helpers, which are too many to load.
    if (!is_of_r(home)) break
    called <- as.character(unlist(lapply(found, function(f) all.names(body(f), unique = TRUE))))
    wanted <- setdiff(called[are_helpers(called)], c(names(parts), ".Last.value"))
  }
  parts
}

fingerprint <- function(parts) .Call(C_fingerprint_code, lapply(parts, `[[`, "closure"))

# Every original rests on C code, which only a version and R's revision can vouch for.
fingerprints_file <- function(home) {
  if (is_of_r(home)) return(sprintf("%s-r%s.txt", getRversion(), R.version$`svn rev`))
  sprintf("%s-%s.txt", getNamespaceName(home), getNamespaceVersion(home))
}

# By name, or NULL if this version was not tested.
recorded_fingerprints <- function(home) {
  name <- fingerprints_file(home)
  if (!name %in% names(state$fingerprints)) {
    file <- system.file("originals", "fingerprints", name, package = "gpuapply")
    columns <- if (nzchar(file)) scan(file, list("", ""), quote = "", quiet = TRUE)
    state$fingerprints[name] <- list(if (nzchar(file)) structure(columns[[2L]], names = columns[[1L]]))
  }
  state$fingerprints[[name]]
}

# An original that is all in C has no fingerprint of its own.
is_tested <- function(name, home, parts) {
  recorded <- recorded_fingerprints(home)[name]
  !is.null(recorded) && (if (is.na(recorded)) length(parts) == 0L else recorded == fingerprint(parts))
}

# The names of those that have an original in the running R or its packages.
stand_ins <- function() {
  names <- sort(c(names(state$builtin_entries), names(state$library$definitions)), method = "radix")
  # stats has methods for other packages' classes.
  has_package <- function(name) {
    package <- if (name %in% names(state$library$entries)) library_entry(name)$facts$package
    all(vapply(package, requireNamespace, NA, quietly = TRUE))
  }
  Filter(function(name) !is.null(home_of(name)) && has_package(name), names)
}

# What tools/fingerprints.R writes: by file, those of the running R and of its packages.
current_fingerprints <- function() {
  homes <- sapply(stand_ins(), home_of)
  parts <- Map(parts_of, names(homes), homes)
  has_code <- lengths(parts) > 0L
  split(vapply(parts[has_code], fingerprint, ""), vapply(homes[has_code], fingerprints_file, ""))
}
