# The variables around a loop. A job has its own copy of each one that the loop changes, so nothing else may read those.
#
# The user's functions and formulas that do are `helpers`, which the job defines anew in its own frame. Any other reader
# meets a tripwire, which stands in the variable's place while the job is compiled.
#
# `functions` has the code of all the user's functions in reach, and `called` the names that they or the loop call.
# `watched` are the variables that they only read, and `shadowing` the changed ones that have a function's name.
# `late` are arguments that must not be read yet (loop-defaults.R), and `aliases` other names of assign() and its kin.

called_by_jobs <- c("c", "list", "length", "numeric", "attr", "attributes", "all", "min", "sum")

survey_scope <- function(loop) {
  env <- loop$env
  loop$assignments <- assignments_in(loop$body)
  assigned <- unique(c(names(loop$variables), roots_of(loop$assignments)))
  found <- new.env(parent = emptyenv())
  found$called <- c(called_names(loop$body), called_by_jobs)
  found$late_among <- function(names) late_defaults(names, loop, assigned)
  found$late <- found$late_among(assigned)
  follow_names(setdiff(all.names(loop$body), assigned), env, found, env)

  pushed <- superassigned_in(block(list(loop$body), found$definitions))
  loop$pushed <- pushed[pushed %in% c(assigned, names(env))]
  loop$changed <- setdiff(c(assigned, loop$pushed), found$late)
  for (field in c("called", "functions", "late", "aliases")) loop[[field]] <- found[[field]]
  loop$saved <- values_in(loop$changed, env)
  loop$helpers <- readers_among(found$definitions, loop$changed)
  # R looks past such a variable for the function, which a tripwire would not let it do.
  called <- loop$changed[loop$changed %in% found$called]
  loop$shadowing <- called[vapply(called, exists, NA, parent.env(env), mode = "function")]
  is_changed <- function(seen) identical(seen$env, env) && seen$name %in% loop$changed
  loop$watched <- found$watched[!vapply(found$watched, is_changed, NA)]
}

# The values of those of the variables that exist, as a named list.
values_in <- function(names, env, inherits = FALSE) {
  if (!inherits) names <- names[names %in% names(env)]
  if (length(names) == 0L) return(list())
  values <- tryCatch(mget(names, env, "any", as.list(only_item), inherits), error = function(condition) {
    if (length(names) > 1L) do.call(c, lapply(names, values_in, env, inherits)) else list()
  })
  # One that is not found is left blank, as a missing argument is.
  is_absent <- vapply(values, is.name, NA)
  is_absent[is_absent] <- !nzchar(as.character(values[is_absent]))
  values[!is_absent]
}

# Notes the variables that code may read, and goes on into the user's functions among them.
follow_names <- function(names, env, found, home) {
  if (identical(env, home)) found$late <- c(found$late, found$late_among(names))
  values <- values_in(setdiff(names, c("...", "", found$late)), env, inherits = TRUE)
  is_packages <- vapply(values, is_packages_function, NA)
  found$aliases <- c(found$aliases, aliases_among(values[is_packages]))
  values <- values[!is_packages]
  for (name in names(values)) {
    value <- values[[name]]
    if (any(vapply(found$watched, function(seen) seen$name == name && identical(seen$env, env), NA))) next
    found$watched <- c(found$watched, list(list(name = name, env = env, value = value, content = content_of(value))))
    code <- definition_of(value)
    if (is.null(code)) next
    # One with attributes of its own cannot be made anew, and so meets the tripwires.
    is_bare <- all(names(attributes(value)) %in% c("srcref", "class", ".Environment"))
    if (all(is_bare, identical(environment(value), home), identical(env, home))) found$definitions[[name]] <- code
    if (is.function(value)) found$functions <- c(found$functions, code)
    found$called <- union(found$called, called_names(code))
    follow_names(names_used_by(code), environment(value), found, home)
  }
}

is_packages_function <- function(value) is.function(value) && (is.primitive(value) || isNamespace(environment(value)))

content_of <- function(value) {
  if (is.environment(value) && !identical(value, topenv(value))) values_in(sort(names(value)), value) else value
}

# Code that makes the function or formula anew, or NULL.
definition_of <- function(value) {
  if (identical(class(value), "formula") && is.environment(environment(value))) return(as.call(as.list(value)))
  if (is.function(value) && !is.object(value)) call("function", formals(value), body(value), attr(value, "srcref"))
}

names_used_by <- function(code) {
  if (head_of(code) != "function") return(all.names(code))
  setdiff(c(all.names(code[[3L]]), unlist(lapply(code[[2L]], all.names))), names(code[[2L]]))
}

readers_among <- function(definitions, changed) {
  readers <- character()
  while (length(definitions) > length(readers)) {
    wanted <- c(changed, readers)
    reads <- function(code) any(names_used_by(code) %in% wanted) && any(outer_names(code) %in% wanted)
    more <- names(Filter(reads, definitions[setdiff(names(definitions), readers)]))
    if (length(more) == 0L) break
    readers <- c(readers, more)
  }
  definitions[readers]
}

# A variable that the loop reads, and that a turn in R has changed behind its back; or NULL.
changed_unseen <- function(loop) {
  for (seen in loop$watched) {
    if (!identical(content_of(get0(seen$name, seen$env)), seen$content)) return(seen$name)
  }
}

is_special_binding <- function(name, env) bindingIsLocked(name, env) || bindingIsActive(name, env)

unbind <- function(names, env) {
  if (length(names) > 0L) names <- names[names %in% names(env)]
  if (length(names) > 0L) rm(list = names, envir = env)
}

# Of these `names`, `env` is left with just those that have `values`.
bind_only <- function(values, names, env) {
  unbind(names, env)
  if (length(values) > 0L) list2env(values, env)
}

stale_restart <- ".gpuize_stale"

# No device can run this, so an item that comes to it stops, with this code as the cause. R, in set-up, leaves at once.
tripwire <- function(name) {
  eval(call("function", NULL, call("invokeRestart", stale_restart, name)), baseenv())
}

# The variable whose tripwire is among these diagnostics, or NULL.
tripped_variable <- function(diagnostics) {
  if (length(diagnostics) == 0L) return(NULL)
  texts <- unlist(lapply(diagnostics, function(diagnostic) diagnostic$location$text))
  text <- grep(stale_restart, texts, fixed = TRUE, value = TRUE)
  if (length(text) > 0L) sub("^[^,]*, \"([^\"]*)\".*", "\\1", text[[1L]])
}

# The fault, or NULL, that `code` gives.
with_tripwires <- function(loop, code) {
  env <- loop$env
  held <- values_in(loop$changed, env)
  on.exit(bind_only(held, loop$changed, env))
  unbind(loop$changed, env)
  for (name in loop$changed) if (!name %in% loop$shadowing) makeActiveBinding(name, tripwire(name), env)
  withRestarts(code, .gpuize_stale = function(name) {
    refusal("", "", locate_code(body(tripwire(name)), NULL))
  })
}
