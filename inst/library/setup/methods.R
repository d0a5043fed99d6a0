# Which methods R would call, as R's own code and tables say. What that code does not show comes from the functions'
# entries, in `.reporters`, `.functionals`, `.generic_for_objects` and `.dispatched_in_c`.

.own_homes <- lapply(c("base", "stats", "utils", "graphics"), asNamespace)

# The function behind each method that is registered under another name.
.method_aliases <- local({
  declared <- do.call(rbind, lapply(.own_homes[-1L], getNamespaceInfo, "S3methods"))
  functions <- setNames(declared[, 3L], paste(declared[, 1L], declared[, 2L], sep = "."))
  functions[functions != names(functions)]
})

.own_function <- function(name) {
  if (grepl("\\w::", name)) return(asNamespace(sub("::.*", "", name))[[sub(".*::", "", name)]])
  for (home in .own_homes) if (is.function(home[[name]])) return(home[[name]])
  if (name %in% names(.method_aliases)) .own_function(.method_aliases[[name]])
}

.own_names <- c(unlist(lapply(.own_homes, names)), names(.method_aliases))

.own_methods <- function(names) names[names %in% .own_names]

# The method in the table of a generic that was defined `beside` a closure, or in one of R's. NULL if there is none.
.registered_method <- function(name, beside, job) {
  for (home in c(topenv(environment(beside)), .own_homes)) {
    method <- home$.__S3MethodsTable__.[[name]]
    if (is.function(method)) return(method)
  }
  if (name %in% .own_names) .own_function(name)
}

.registered_by_user <- function(name, beside, job) {
  method <- .registered_method(name, beside, job)
  if (is.function(method) && .is_of_same_author(method, environment(job)$FUN)) method
}

# The names of the functions that a piece of code calls.
.calls_in <- function(code) {
  if (!is.call(code) && !is.pairlist(code)) return(NULL)
  parts <- as.vector(code, "list")
  names(parts) <- NULL
  head <- if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
  if (head %in% .reporters) return(NULL)
  named <- function(parts) as.character(Filter(function(part) is.name(part) || is.character(part), parts))
  c(head, unlist(lapply(parts[vapply(parts, is.recursive, NA)], .calls_in)), switch(
    if (head %in% .functionals) "functional" else head,
    UseMethod = named(parts[2L]),
    `::` = , `:::` = named(parts[3L]),
    functional = named(parts[-1L]),
    `<-` = , `=` = , `<<-` = if (is.call(parts[[2L]])) paste0(all.names(parts[[2L]]), "<-")
  ))
}

.known_calls <- new.env()

.calls_of <- function(name) {
  if (is.null(.known_calls[[name]])) {
    f <- .own_function(name)
    calls <- c(character(), if (typeof(f) == "closure") c(.calls_in(formals(f)), .calls_in(body(f))))
    .known_calls[[name]] <- c(setdiff(calls, ""), .dispatched_in_c[[name]])
  }
  .known_calls[[name]]
}

.generics_in <- function(code) {
  if (!"UseMethod" %in% all.names(code) || !is.call(code)) return(NULL)
  if (identical(code[[1L]], quote(UseMethod))) as.character(code[[2L]]) else unlist(lapply(code, .generics_in))
}

.generic_of <- function(name) {
  f <- .own_function(name)
  as.character(if (typeof(f) == "closure") .generics_in(body(f)))
}

.known_functions <- new.env()

# One of R's functions, and all that it may come to call on values of these classes or of none.
.functions_within <- function(name, classes) {
  key <- paste(c(name, ":", classes), collapse = " ")
  if (is.null(.known_functions[[key]])) {
    found <- character()
    unread <- if (all(classes == "matrix")) .generic_for_objects
    while (length(name) > 0L) {
      found <- c(found, name)
      methods <- .own_methods(.methods(name, c(classes, "default")))
      name <- setdiff(c(unlist(lapply(setdiff(name, unread), .calls_of)), methods), found)
    }
    .known_functions[[key]] <- found
  }
  .known_functions[[key]]
}

.methods <- function(generics, classes) sprintf("%s.%s", generics, rep(classes, each = length(generics)))

# These classes, and those of the objects that the function makes for its own use.
.classes_within <- function(name, classes) {
  made <- c(model.frame = "data.frame", as.data.frame = "data.frame", .cbind.ts = "matrix")
  # Nearly every function can come to factor() by some path that only a factor takes, so only its own call counts.
  makes_factor <- "factor" %in% unlist(lapply(c(name, .methods(name, "default")), .calls_of))
  union(classes, c(made[names(made) %in% .functions_within(name, classes)], if (makes_factor) "factor"))
}

# The methods that the function may find by UseMethod(), for objects of `classes` and values of `implicit` ones.
.methods_within <- function(name, classes, implicit) {
  classes <- .classes_within(name, classes)
  functions <- .functions_within(name, c(classes, intersect(implicit, "matrix")))
  generics <- unique(unlist(lapply(functions, .generic_of)))
  # It makes numbers of any argument on the way, but does not hand those to itself.
  others <- if (length(classes) == 0L) setdiff(generics, name) else generics
  c(
    .methods(others, c("double", "integer", "numeric", "default")),
    # zoo has this method, and R never loops over a series by lapply().
    setdiff(.methods(generics, setdiff(c(classes, implicit), "data.frame")), if (name[[1L]] != "as.list") "as.list.ts"),
    # R never hands a data frame to a generic that has no method for one, such as sort().
    .own_methods(.methods(generics, intersect(classes, "data.frame"))),
    .methods(intersect(generics, .generics_of_own_matrices), c("matrix", "array"))
  )
}

# R's functions hand these the matrices that they have made.
.generics_of_own_matrices <- c(
  "aperm", "as.array", "as.data.frame", "as.matrix", "as.ts", "chol", "duplicated", "makepredictcall", "na.fail", "qr",
  "scale", "solve", "split", "t"
)
