# gpuize()'s rewrites for purrr, and for furrr, whose functions are purrr's with a prefix.

map_types <- c("", "_lgl", "_int", "_dbl", "_chr", "_vec", "_df", "_dfr", "_dfc")

# For each of purrr's functions, the one of its family that gives a list.
purrr_families <- function() {
  families <- c("map", "map2", "imap", "pmap")
  typed <- structure(rep(families, each = length(map_types)), names = outer(map_types, families, \(a, b) paste0(b, a)))
  c(typed, walk = "map", walk2 = "map2", iwalk = "imap", pwalk = "pmap", modify = "map", modify2 = "map2")
}

purrr_rewrites <- function() {
  families <- purrr_families()
  rewrites <- Map(function(name, family) function(site) rewrite_purrr(site, name, family), names(families), families)
  is_map <- families == "map" & startsWith(names(families), "map")
  rewrites[is_map] <- lapply(rewrites[is_map], chained, ".x", ".f")
  c(
    rewrites, map_at = recorded_mapper, map_depth = recorded_mapper, modify_at = recorded_mapper,
    map_if = rewrite_map_if, modify_if = rewrite_map_if, keep = recorded_predicate, discard = recorded_predicate
  )
}

furrr_rewrites <- function() {
  families <- purrr_families()
  rewrites <- Map(function(name, family) function(site) rewrite_furrr(site, name, family), names(families), families)
  structure(rewrites, names = paste0("future_", names(rewrites)))
}

# The site's argument `name` as a function, and the `original` without it. Where there is none, or it is a name or a
# place to pluck, the call is passed over, and this has its `value`.
mapper_of <- function(site, name = ".f") {
  place <- argument_place(name, site$call, site$original)
  if (is.null(place)) return(list(value = passed_over(site)))
  given <- eval(site$call[[place]], site$env)
  original <- original_with(site, name, site$call[-place])
  if (!is.function(given) && !inherits(given, "formula")) return(list(value = passed_over(site, original(given))))
  list(FUN = purrr::as_mapper(given), original = original)
}

recorded_mapper <- function(site, name = ".f", ...) {
  mapper <- mapper_of(site, name)
  if (is.null(mapper$FUN)) mapper$value else record_and_feed(site, mapper$FUN, mapper$original, ...)
}

recorded_predicate <- function(site) recorded_mapper(site, ".p", stand_in = function(item) TRUE)

# R evaluates `.p`, and must do so only once. As in purrr, `.else` has its items after `.f` has had all of its own.
rewrite_map_if <- function(site) {
  site$call <- match.call(site$original, site$call)
  if (!all(c(".x", ".p") %in% names(site$call))) return(passed_over(site))
  otherwise <- eval(site$call[[".else"]], site$env)
  site$call <- site$call[names(site$call) != ".else"]
  if (!is.null(otherwise) && length(further_arguments(site)) > 0L) {
    stop_refused(refusal("`.f` and `.else` would share further arguments", "write those within each"), site$written)
  }
  x <- eval(site$call$.x, site$env)
  is_picked <- purrr::map_if(as.list(x), eval(site$call$.p, site$env), function(x) TRUE, .else = function(x) FALSE)
  site$call[c(".x", ".p")] <- list(call("quote", x), as.logical(is_picked))
  value <- recorded_mapper(site)
  if (is.null(otherwise)) return(value)
  site$call[c(".x", ".p", ".f")] <- list(call("quote", value), !as.logical(is_picked), otherwise)
  recorded_mapper(site)
}

# purrr itself deals with unusual inputs, with values that are not of the type asked for, and with conditions.
rewrite_purrr <- function(site, name, family) {
  mapper <- mapper_of(site)
  if (is.null(mapper$FUN)) return(mapper$value)
  inputs <- with_same_arguments(mapper$original, map_inputs(site$original, family))
  site$holds <- "first"
  if (is.null(inputs$varying)) {
    to_list <- asNamespace("purrr")[[family]]
    in_family <- function(FUN) eval(as.call(c(to_list, inputs$given, FUN, quote(...))), inputs$frame)
    record <- tryCatch(record_calls(in_family, further_arguments(site)), error = function(condition) NULL)
    if (length(record$calls) == 0L) return(mapper$original(mapper$FUN))
    results <- run_calls(site, mapper$FUN, record)
  } else {
    results <- run_over(site, mapper$FUN, inputs$varying, frame = inputs$frame,
                        words = words_of_purrr(family, inputs$varying))
  }
  if (!is.null(site$relay) && has_failed(results)) site$relay(signaller(results$held), results$items)
  value <- if (!is.null(inputs$varying)) mapped(results, sub(family, "", name, fixed = TRUE), inputs$varying[[1L]])
  if (is.null(value)) fed(mapper$original, results) else value
}

words_of_purrr <- function(family, varying) {
  if (family != "pmap") return(if (family == "map") quote(.f(.x[[i]])) else quote(.f(.x[[i]], .y[[i]])))
  arguments <- lapply(seq_along(varying), function(k) bquote(.l[[.(k)]][[i]]))
  as.call(c(quote(.f), structure(arguments, names = names(varying))))
}

# A function with the original's arguments but `.f`. It gives its `frame`, the names of those that are `given` as
# inputs, and what is `varying` from item to item, or NULL unless those are plain vectors of one length.
map_inputs <- function(original, family) {
  given <- intersect(c(".x", ".y", ".l"), names(formals(original)))
  inputs_in <- function(frame) {
    list(frame = frame, given = lapply(given, as.name), varying = plain_inputs(lapply(given, get, frame), family))
  }
  # Some hand `.progress` on to map() among their `...`.
  arguments <- utils::modifyList(as.list(formals(original)), list(.progress = FALSE))
  as.function(c(arguments[names(arguments) != ".f"], as.call(list(inputs_in, quote(environment())))), baseenv())
}

plain_inputs <- function(inputs, family) {
  if (family == "pmap") inputs <- if (is_plain_input(inputs[[1L]]) && is.list(inputs[[1L]])) as.list(inputs[[1L]])
  if (length(inputs) == 0L || !all(vapply(inputs, is_plain_input, NA))) return(NULL)
  first <- inputs[[1L]]
  if (length(first) == 0L || !all(lengths(inputs) %in% c(1L, length(first)))) return(NULL)
  if (family == "imap") inputs[[2L]] <- if (is.null(names(first))) seq_along(first) else names(first)
  lapply(inputs, without_frame_class)
}

is_plain_input <- function(x) {
  (is.vector(x) && !is.expression(x)) || is.data.frame(x) || toString(class(x)) %in% c("factor", "Date")
}

without_frame_class <- function(x) if (is.data.frame(x)) as.list(x) else x

# The value of a map of this type, where that is plain to see; or NULL.
mapped <- function(results, type, first) {
  if (!is.null(results$held)) return(NULL)
  if (type == "") return(named_list(results, names(first)))
  wanted <- c(`_lgl` = "logical", `_int` = "integer", `_dbl` = "double")[type]
  if (is_plain_table(results) && results$width == 1 && is.null(results$kinds) && typeof(results$values) %in% wanted) {
    `names<-`(take_values(results), names(first))
  }
}

rewrite_furrr <- function(site, name, family) {
  call <- match.call(site$original, site$call)
  options <- if (is.null(call[[".options"]])) furrr::furrr_options() else eval(call[[".options"]], site$env)
  site$call <- call[!names(call) %in% c(".options", ".env_globals", ".progress")]
  site$original <- asNamespace("purrr")[[name]]
  site$is_apart <- TRUE
  site$seeds <- futures_seeds(options$seed, function(X, FUN) {
    furrr::future_map(X, FUN, .options = furrr::furrr_options(seed = options$seed))
  })
  site$check <- globals_check(options$globals, site$written)
  site$relay <- function(signal, items) {
    chunks <- furrr::furrr_options(scheduling = options$scheduling, chunk_size = options$chunk_size)
    furrr::future_map(seq_len(items), signal, .options = chunks)
  }
  rewrite_purrr(site, name, family)
}
