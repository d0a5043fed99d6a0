# A map of a map, as in `sapply(lapply(groups, fit), coef)`. Each is a job of its own, unless the first is refused: its
# values may be things that a device cannot return, such as fitted models. Then each item goes through both functions.

# For a rewrite whose original calls its items `data` and its function `fun`.
chained <- function(rewrite, data, fun) {
  structure(alone = rewrite, function(site) {
    places <- map_places(site$written, site$original, data, fun)
    first <- if (!is.null(places)) stage_of(site$written[[places[[1L]]]], site)
    if (is.null(first)) return(rewrite(site))
    site$call[[places[[1L]]]] <- call("quote", first$items)
    if (!is.null(first$FUN)) {
      site$call[[places[[2L]]]] <- composed_with(first, step_given(site$call[[places[[2L]]]], site, fun))
    }
    rewrite(site)
  })
}

map_places <- function(call, original, data, fun) {
  places <- c(argument_place(data, call, original), argument_place(fun, call, original))
  if (length(places) == 2L) places
}

# For a call of lapply() or map() with just its two arguments: its value as `items`, or where it is refused, the `items`
# and the `FUN` that would give that value. For other code, NULL.
stage_of <- function(code, site) {
  found <- if (is.call(code) && length(code) == 3L) looping_function(code[[1L]], site$env)
  is_map <- isNamespaceLoaded("purrr") && identical(found$original, purrr::map)
  if (!is_map && !identical(found$original, lapply)) return(NULL)
  names <- names(formals(found$original))
  places <- map_places(code, found$original, names[[1L]], names[[2L]])
  if (is.null(places)) return(NULL)
  earlier <- stage_of(code[[places[[1L]]]], site)
  if (is.null(earlier)) earlier <- list(items = eval(rewritten(code[[places[[1L]]]], site$env, site$batch), site$env))
  given <- code[[places[[2L]]]]
  if (is.call(given)) given <- call("quote", eval(given, site$env))
  if (!is.null(earlier$FUN)) given <- composed_with(earlier, step_given(given, site, names[[2L]]))
  stage <- as.call(list(code[[1L]], call("quote", earlier$items), given))
  site <- list(original = found$original, written = code, call = stage, env = site$env, batch = site$batch)
  tryCatch(
    list(items = attr(found$rewrite, "alone")(site)),
    gpuapply_unsupported = function(condition) {
      list(items = lapply(earlier$items, identity), FUN = step_given(given, site, names[[2L]]), refusal = condition)
    }
  )
}

# The function that `code` stands for as the argument `fun`. purrr also takes a formula, or a name or place to pluck.
step_given <- function(code, site, fun) {
  if (fun != ".f") return(function_given(code, site$env))
  given <- eval(code, site$env)
  is_name <- is.character(given) && length(given) == 1L
  if (is_name || is_count(given, 1)) plucker(given) else purrr::as_mapper(given)
}

# purrr's own ends in C.
plucker <- function(index) {
  has_index <- if (is.character(index)) function(x) index %in% names(x) else function(x) index <= length(x)
  function(x, ..., .default = NULL) if (has_index(x) && !is.null(x[[index]])) x[[index]] else .default
}

# R finishes one map before the next, which shows if both print or if the first seeds the generator for the second.
composed_with <- function(stage, second) {
  reaches <- function(f, names) any(vapply(snapshot_of(f)$reached, function(it) mentions(it$code, names), NA))
  printers <- c("cat", "print", "message", "writeLines")
  both_print <- reaches(stage$FUN, printers) && (reaches(second, printers) || is_one_of(second, c(print, cat, message)))
  if (both_print || (reaches(stage$FUN, "set.seed") && reaches(second, names(entries_saying("draws"))))) {
    stop(stage$refusal)
  }
  composed(stage$FUN, second)
}

# Its names show a refusal that this code is not the user's.
composed <- function(.gpuize_first, .gpuize_second) {
  force(list(.gpuize_first, .gpuize_second))
  function(.gpuize_item, ...) {
    .gpuize_value <- .gpuize_first(.gpuize_item)
    .gpuize_second(.gpuize_value, ...)
  }
}

# `a %>% map(f)` as `map(a, f)`, so that a chain can be seen. That holds unless `.` is used, other than by a lambda.
without_pipe <- function(expr, env) {
  if (!is_magrittr_pipe(expr, env)) return(expr)
  expr[2L] <- list(without_pipe(expr[[2L]], env))
  if (is.null(attr(looping_function(expr[[3L]][[1L]], env)$rewrite, "alone"))) return(expr)
  arguments <- arguments_of(expr[[3L]])
  has_dot <- function(code) !is_call_of(code, "~") && "." %in% all.names(code)
  if (any(vapply(arguments, has_dot, NA)) || identical(expr[[2L]], quote(.))) return(expr)
  as.call(c(expr[[3L]][[1L]], list(expr[[2L]]), arguments))
}

is_magrittr_pipe <- function(expr, env) {
  is_call_of(expr, "%>%") && is.call(expr[[3L]]) && isNamespaceLoaded("magrittr") &&
    identical(function_called(expr[[1L]], env), magrittr::`%>%`)
}
