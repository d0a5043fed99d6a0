# Many loops end their body with `rm(fit)` or `gc()`, to save memory. A device has no need of either.

# The `body` without such an ending, and the variables that are `removed` after each turn.
without_tidying <- function(body, env) {
  is_work <- !vapply(statements_of(body), is_tidying, NA, env)
  if (!any(is_work) || is_work[[length(is_work)]]) return(list(body = body, removed = character()))
  kept <- seq_len(1L + max(which(is_work)))
  work <- structure(body[kept], srcref = attr(body, "srcref")[kept])
  removed <- all.vars(as.expression(as.list(body)[-kept]), unique = FALSE)
  # Then rm() finds each variable in every turn, and no later turn looks for one.
  is_sound <- length(removed) == 0L ||
    all(removed %in% surely_set_by(work), !duplicated(removed), !removed %in% outer_names(work), !has_jump(work))
  if (is_sound) list(body = work, removed = removed) else list(body = body, removed = character())
}

is_tidying <- function(code, env) {
  if (head_of(code) == "invisible" && length(code) == 2L) code <- code[[2L]]
  head <- head_of(code)
  is_plain <- head %in% c(removers, "gc") && identical(get0(head, env, mode = "function"), baseenv()[[head]])
  is_variable <- function(code) is.name(code) && !is_blank(code) && head != "gc"
  is_plain && is.null(names(code)) && all(vapply(arguments_of(code), is_variable, NA))
}
