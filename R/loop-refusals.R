# Refusals of loops, which quote the code as the user wrote it.

refuse_loop <- function(loop, reason, hint, code = NULL) {
  stop_loop(refusal(reason, hint, location_in_loop(loop, code)))
}

location_in_loop <- function(loop, code = NULL) {
  with_line(locate_code(if (is.null(code)) loop$code else code, NULL), loop$code)
}

# In a job these would work on the job's frame, and not on the user's. Each has what to write in its place.
reflective <- local({
  ways <- list(
    "use `break`, and return after the loop" = "return",
    "fill a list, as in `results[[i]] <- value`" = c("assign", "delayedAssign"),
    "leave it out, or have it end the body and name only what each pass sets" = c("rm", "remove"),
    "give the variable a first value before the loop" = "exists",
    "write the code out, or move the loop's body into a function" = c("eval", "evalq", "eval.parent", "environment"),
    "do that before the loop" = c(
      "on.exit", "parent.frame", "sys.call", "sys.function", "match.call", "missing", "nargs", "ls", "source", "load"
    )
  )
  structure(rep(names(ways), lengths(ways)), names = unlist(ways, use.names = FALSE))
})

refuse_reflection <- function(loop, body = loop$body) {
  code <- calls_in(body, names(reflective), own_frames)[1L][[1L]]
  if (is.null(code)) return()
  reason <- sprintf("`%s()` works on the session around the loop, which a device cannot reach", head_of(code))
  refuse_loop(loop, reason, reflective[[head_of(code)]], code)
}

refuse_hidden_reader <- function(loop, name) {
  refuse_loop(
    loop, sprintf("the loop changes `%s`, which something that was made outside it also reads", name),
    sprintf("pass `%s` to that function as an argument", name)
  )
}

# `origins` pairs each piece of rewritten code with what the user wrote.
in_users_words <- function(diagnostics, origins, loop) {
  if (length(diagnostics) == 0L) return(NULL)
  texts <- vapply(origins, function(pair) locate_code(pair$rewritten, NULL)$text, "")
  lapply(diagnostics, function(diagnostic) {
    location <- diagnostic$location
    found <- match(location$text, texts)[1L]
    if (!is.na(found)) {
      diagnostic$location <- location_in_loop(loop, origins[[found]]$written)
    } else if (!is_users_code(location) || grepl("FUN(i", location$text, fixed = TRUE)) {
      is_for_value <- grepl("^FUN can(not)? return|^the (field|slot)", diagnostic$reason)
      diagnostic$location <- location_in_loop(loop, if (is_for_value) keeping_statement(loop))
    }
    diagnostic$reason <- gsub("`\\.gpuize_[^`]*`", "a value of the loop's", diagnostic$reason)
    with_name_for_fun(diagnostic, "the loop")
  })
}

# Only a list can take a value that a device cannot return. This is the one statement that adds to a list, or NULL.
keeping_statement <- function(loop) {
  adds_to_list <- function(code) head_of(code[[2L]]) == "[[" || (is_update(code) && mentions(code[[3L]], "list"))
  found <- Filter(adds_to_list, calls_in(loop$body, assigners))
  if (length(found) == 1L) found[[1L]]
}
