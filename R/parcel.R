# Packs a job for another process. A closure would take along every variable around it, all of X included, and nothing
# of the workspace. So each frame in reach is copied with only the variables that are used.
#
# A parcel has the `job` and `FUN`; the `globals` that they use of the workspace and of attached packages; the user's
# `registered` methods; the `namespaces` that have methods for their objects; the `environments`, in this process, that
# they reach; the `frames` that stand for those on a worker; and the `session` that it takes on (worker-session.R).

# `variables` stand in for those of the job's own frame. With `asked_for`, an argument that may have an effect is
# evaluated only if its key is among those.
pack_job <- function(job, FUN, variables, asked_for = NULL) {
  packing <- new_packing(emptyenv())
  packing$asked_for <- asked_for
  frame <- copy_of_frame(environment(job), packing)
  for (name in names(variables)) frame[[name]] <- pack_value(variables[[name]], packing)
  parcel <- list(job = pack_value(job, packing), FUN = pack_value(FUN, packing))
  parcel$registered <- pack_registered_methods(packing)
  pack_masking_variables(packing)
  pack_methods(packing)
  c(parcel, list(
    session = session_for(lapply(packing$reached, `[[`, "code"), packing$classes),
    globals = as.list(packing$globals, all.names = TRUE),
    namespaces = Filter(function(name) has_methods(name, packing$classes), setdiff(loadedNamespaces(), "base")),
    environments = packing$environments,
    frames = c(globalenv(), Filter(Negate(is_named_frame), lapply(packing$environments, copy_of_frame, packing)))
  ))
}

# Code may come to a variable that it does not name, as by get(). On a worker that fails and the item is replayed,
# unless R has one of that name, such as `T`. Large ones are data, for which R's function of that name would fail too.
most_masking_bytes <- 1e6

pack_masking_variables <- function(packing) {
  workspace <- globalenv()
  for (name in Filter(function(name) exists(name, parent.env(workspace)), ls(workspace))) {
    found <- if (!bindingIsActive(name, workspace)) attempt(as.name(name), workspace)
    if (utils::object.size(found) <= most_masking_bytes) pack_variable(name, workspace, packing)
  }
}

new_packing <- function(around_globals) {
  globals <- new.env(parent = around_globals)
  list2env(list(copies = utils::hashtab("address"), globals = globals, reached = list()), parent = emptyenv())
}

# The same copying keeps a function's variables as they are now, for this process. Gives the copy as `value`, and the
# `code` and `home` of each function or formula that it has `reached`.
snapshot_of <- function(f) {
  packing <- new_packing(globalenv())
  utils::sethash(packing$copies, globalenv(), packing$globals)
  list(value = pack_value(f, packing), reached = packing$reached)
}

# The workspace, a package or a namespace, which R sends by name.
is_named_frame <- function(frame) {
  isNamespace(frame) || identical(frame, emptyenv()) || is_attached(frame)
}

is_attached <- function(frame) {
  any(vapply(seq_along(search()), function(place) identical(as.environment(place), frame), NA))
}

copy_of_frame <- function(frame, packing) {
  copy <- packing$copies[[frame]]
  if (!is.null(copy)) return(copy)
  packing$environments <- c(packing$environments, frame)
  copy <- if (is_named_frame(frame)) frame else new.env(parent = copy_of_frame(parent.env(frame), packing))
  utils::sethash(packing$copies, frame, copy)
}

pack_value <- function(value, packing) {
  if (is.object(value)) packing$classes <- union(packing$classes, class(value))
  if (typeof(value) == "list") return(pack_list(value, packing))
  if (is.function(value) || inherits(value, "formula")) pack_closure(value, packing) else value
}

pack_list <- function(value, packing) {
  plain <- unclass(value)
  is_deep <- vapply(plain, is.recursive, NA) | vapply(plain, is.object, NA)
  plain[is_deep] <- lapply(plain[is_deep], pack_value, packing)
  if (is.object(value)) `oldClass<-`(plain, oldClass(value)) else plain
}

# A function or a formula.
pack_closure <- function(value, packing) {
  home <- environment(value)
  if (is.null(home) || isNamespace(home)) return(value)
  environment(value) <- copy_of_frame(home, packing)
  code <- if (is.function(value)) call("function", formals(value), body(value)) else unclass(value)
  # A string may name a class, or a function, as in `sapply(x, "helper")`.
  strings <- strings_in(code)
  packing$classes <- union(packing$classes, strings)
  named <- strings[vapply(strings, exists, NA, home, mode = "function")]
  packing$reached[[length(packing$reached) + 1L]] <- list(home = home, code = code)
  for (name in union(outer_names(code), named)) pack_variable(name, home, packing)
  value
}

# A call skips what is not a function, so each binding is packed up to the first function.
pack_variable <- function(name, home, packing) {
  name <- sub("^\\.\\.[0-9]+$", "...", name)
  frames <- frames_that_bind(name, home)
  for (k in seq_along(frames)) {
    if (name == "...") return(pack_dots(frames[[k]], packing))
    if (pack_binding(name, frames[[k]], k > 1L, packing)) break
  }
}

# Up to the first that a worker has as well: a namespace, its imports, or base.
frames_that_bind <- function(name, frame, in_package = FALSE) {
  if (identical(frame, baseenv()) || identical(frame, emptyenv())) return(list())
  in_package <- (in_package || isNamespace(frame)) && !identical(frame, globalenv())
  binds <- exists(name, frame, inherits = FALSE)
  if (binds && in_package) return(list())
  c(if (binds) frame, frames_that_bind(name, parent.env(frame), in_package))
}

# Says whether the binding is a function. One that is active, or fails, is left out, so the items that read it are
# replayed in this process.
pack_binding <- function(name, frame, wants_function, packing) {
  copy <- if (is_attached(frame)) packing$globals else copy_of_frame(frame, packing)
  if (exists(name, copy, inherits = FALSE)) return(is.function(do.call(substitute, list(as.name(name), copy))))
  if (bindingIsActive(name, frame)) return(FALSE)
  request <- if (!wants_function) request_for(name, frame, packing)
  if (!is.null(request)) {
    do.call(delayedAssign, list(name, request, baseenv(), copy))
    return(FALSE)
  }
  found <- attempt(as.name(name), frame)
  if (is.null(found) || (wants_function && !is.function(found$value))) return(FALSE)
  # This first value ends the search of a function that calls itself.
  copy[[name]] <- found$value
  copy[[name]] <- pack_value(found$value, packing)
  is.function(found$value)
}

# The call that stands for an argument which is not to be evaluated yet, or NULL.
request_for <- function(name, frame, packing) {
  key <- paste(Position(function(reached) identical(reached, frame), packing$environments), name)
  may_wait <- !is.null(packing$asked_for) && !key %in% packing$asked_for && !is_named_frame(frame)
  if (may_wait && is_acting_argument(name, frame)) as.call(list(ask_for_argument, key))
}

# The arguments are passed as variables, since a promise is sent with its code as well as its value.
pack_dots <- function(frame, packing) {
  copy <- copy_of_frame(frame, packing)
  if (exists("...", copy, inherits = FALSE)) return()
  copy[["..."]] <- NULL
  labels <- names_of_dots(frame)
  symbols <- sprintf("..%d", seq_along(labels))
  requests <- lapply(symbols, request_for, frame, packing)
  values <- Map(function(symbol, request) if (is.null(request)) attempt(as.name(symbol), frame), symbols, requests)
  names(values) <- sprintf("dot%d", seq_along(labels))
  # One that fails is left out, and so fails on a worker too, for the items that read it.
  variables <- pack_value(lapply(Filter(Negate(is.null), values), `[[`, "value"), packing)
  arguments <- Map(function(name, request) if (is.null(request)) as.name(name) else request, names(values), requests)
  names(arguments) <- labels
  copy[["..."]] <- eval(as.call(c(frame_of_dots, arguments)), variables, emptyenv())[["..."]]
}

method_tables <- function() {
  lapply(c("base", "stats", "utils"), function(package) asNamespace(package)$.__S3MethodsTable__.)
}

# For each table, those that the user, and no package, has registered.
pack_registered_methods <- function(packing) {
  declared <- lapply(setdiff(loadedNamespaces(), "base"), getNamespaceInfo, "S3methods")
  of_packages <- c(ls(baseenv()), unlist(lapply(declared, function(rows) paste(rows[, 1L], rows[, 2L], sep = "."))))
  lapply(method_tables(), function(table) {
    methods <- mget(setdiff(ls(table, sorted = FALSE), of_packages), table)
    lapply(Filter(function(method) !isNamespace(environment(method)), methods), pack_value, packing)
  })
}

# Evaluates `code` on a worker, whose tables have a parcel's methods meanwhile.
with_registered_methods <- function(methods, code) {
  tables <- method_tables()
  earlier <- Map(function(new, table) mget(intersect(as.character(names(new)), names(table)), table), methods, tables)
  on.exit(for (k in seq_along(tables)) {
    rm(list = as.character(names(methods[[k]])), envir = tables[[k]])
    list2env(earlier[[k]], tables[[k]])
  })
  Map(list2env, methods, tables)
  code
}

# No code names the user's S3 methods, and those that are packed may reach more.
pack_methods <- function(packing) {
  done <- 0L
  while (done < length(packing$environments)) {
    done <- done + 1L
    frame <- packing$environments[[done]]
    if (identical(frame, globalenv()) || !is_named_frame(frame)) {
      for (name in Filter(function(name) is_method(name, frame), ls(frame))) pack_variable(name, frame, packing)
    }
  }
}

# The name alone is tested first, so that no other argument is forced.
is_method <- function(name, frame) {
  dots <- setdiff(gregexpr(".", name, fixed = TRUE)[[1L]], c(-1L, 1L))
  generics <- substr(rep(name, length(dots)), 1L, dots - 1L)
  is_generic <- generics %in% c("Math", "Ops", "Summary") | vapply(generics, exists, NA, globalenv()) |
    vapply(generics, exists, NA, frame)
  any(is_generic) && !bindingIsActive(name, frame) && is.function(attempt(as.name(name), frame)$value)
}

has_methods <- function(namespace, classes) {
  any(getNamespaceInfo(namespace, "S3methods")[, 2L] %in% setdiff(classes, own_classes))
}

# Many packages have methods for these, and none of them changes what R's own functions do.
own_classes <- c("data.frame", "Date", "factor", "formula", "function", "ordered", "POSIXct", "POSIXt", "table", "ts")
