# Refusals of loops, which quote the code as the user wrote it.

refuse_loop <- function(loop, reason, hint, code = NULL) {
  fault <- refusal(reason, hint)
  fault$diagnostics[[1L]]$location <- location_in_loop(loop, code)
  stop_loop(fault)
}

location_in_loop <- function(loop, code = NULL) {
  if (is.null(code)) locate_code(loop$code, NULL) else locate_code(code, source_of(code, loop$body))
}

# The `srcref` of the innermost statement that holds `code`, or NULL.
source_of <- function(code, within, source = NULL) {
  if (identical(code, within)) return(source)
  if (!is.call(within)) return(NULL)
  sources <- attr(within, "srcref")
  for (k in seq_along(within)) {
    found <- source_of(code, within[[k]], if (is.list(sources)) sources[[k]] else source)
    if (!is.null(found)) return(found)
  }
}

# In a job these would work on the job's frame, and not on the user's.
reflective <- c(
  "return", "on.exit", "assign", "delayedAssign", "rm", "remove", "eval", "evalq", "eval.parent", "environment",
  "parent.frame", "sys.call", "sys.function", "match.call", "missing", "nargs", "ls", "exists", "source", "load"
)

refuse_reflection <- function(loop) {
  code <- calls_in(loop$body, reflective, own_frames)[1L][[1L]]
  if (is.null(code)) return()
  hint <- if (head_of(code) == "return") "use `break`, and return after the loop" else "use plain variables or a list"
  reason <- sprintf("`%s()` works on the frame that the loop stands in, which a device does not have", head_of(code))
  refuse_loop(loop, reason, hint, code)
}

refuse_hidden_reader <- function(loop, name) {
  refuse_loop(
    loop, sprintf("the loop changes `%s`, which something that was made outside it also reads", name),
    sprintf("pass `%s` to that function as an argument", name)
  )
}

# `origins` pairs each piece of rewritten code with what the user wrote.
in_users_words <- function(diagnostics, origins, loop) {
  texts <- vapply(origins, function(pair) locate_code(pair$rewritten, NULL)$text, "")
  lapply(diagnostics, function(diagnostic) {
    text <- c(diagnostic$location$text, "")[[1L]]
    found <- match(text, texts)
    if (!is.na(found)) {
      diagnostic$location <- location_in_loop(loop, origins[[found]]$written)
    } else if (!nzchar(text) || grepl(added_prefix, text, fixed = TRUE) || grepl("FUN(i", text, fixed = TRUE)) {
      diagnostic$location <- location_in_loop(loop)
    }
    for (part in intersect(c("reason", "hint"), names(diagnostic))) diagnostic[[part]] <- for_loops(diagnostic[[part]])
    diagnostic
  })
}

for_loops <- function(text) {
  text <- sub("^FUN cannot return", "the loop cannot leave behind", text)
  text <- gsub("`\\.gpuize_[^`]*`", "a value of the loop's", text)
  gsub("\\bFUN\\b", "the loop", text)
}
