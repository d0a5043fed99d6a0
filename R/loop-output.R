# Turns may prove to depend on each other only after some have been taken, and the loop then starts again. Where that
# can happen, what they print and say waits in `run$output`.

may_start_again <- function(plan) {
  length(c(plan$invariants, plan$called_early, having_role(plan, "buffer"))) > 0L || "break" %in% plan$flags
}

# Adds the `bytes` that `code` prints, its `messages`, and the number of bytes `before` each of those.
withholding_output <- function(run, code) {
  printed <- rawConnection(raw(), "w")
  messages <- list()
  before <- numeric()
  sink(printed)
  on.exit({
    sink()
    run$output <- c(run$output, list(list(bytes = rawConnectionValue(printed), messages = messages, before = before)))
    close(printed)
  })
  withCallingHandlers(code, message = function(condition) {
    if (length(messages) == 0L) check_message_handlers(run$plan$loop)
    messages[[length(messages) + 1L]] <<- condition
    before[[length(messages)]] <<- seek(printed)
    tryInvokeRestart("muffleMessage")
  })
}

release_output <- function(output) {
  ends <- c(0, output$before, length(output$bytes))
  for (k in seq_along(ends)[-1L]) {
    cat(rawToChar(output$bytes[ends[[k - 1L]] + seq_len(ends[[k]] - ends[[k - 1L]])]))
    if (k < length(ends)) send_again(output$messages[[k - 1L]])
  }
}

# rlang ends the line only as it prints.
send_again <- function(condition) {
  if (inherits(condition, "rlang_message")) rlang::cnd_signal(condition) else message(condition)
}

sends_messages <- function(results) {
  any(vapply(unlist(results$effects$steps, recursive = FALSE), `[[`, "", 1L) == "message")
}

# Messages are sent once later turns have been taken. That is too late for a handler which ends the loop, or which
# looks at its variables.
check_message_handlers <- function(loop) {
  if (!awaits_messages(loop)) return()
  reason <- "it sends messages, and a handler around it would end it at one, or read its variables at that moment"
  refuse_loop(loop, reason, "handle the messages within the loop")
}

# Of turns that give the same warning, R runs only the first.
check_warning_handlers <- function(loop) {
  handlers <- handlers_around(loop, c("warning", "simpleWarning", "condition"), suppressWarnings)$calling
  if (!any(vapply(handlers, reads_loop, NA, loop))) return()
  reason <- "a handler around it reads its variables at each warning, and a device gives each different warning once"
  refuse_loop(loop, reason, "handle the warnings within the loop")
}

awaits_messages <- function(loop) {
  handlers <- handlers_around(loop, c("message", "simpleMessage", "rlang_message", "condition"), suppressMessages)
  length(handlers$exiting) > 0L || any(vapply(handlers$calling, attends_to_loop, NA, loop))
}

# The `exiting` and the `calling` handlers of these classes, out to the nearest call of `muffler`.
handlers_around <- function(loop, classes, muffler) {
  found <- list()
  for (frame in rev(seq_len(loop$depth))) {
    caller <- sys.function(frame)
    if (identical(caller, muffler)) break
    if (!is_one_of(caller, c(tryCatch, withCallingHandlers))) next
    handlers <- eval(quote(list(...)), sys.frame(frame))
    kind <- if (identical(caller, tryCatch)) "exiting" else "calling"
    found[[kind]] <- c(found[[kind]], handlers[names(handlers) %in% classes])
  }
  found
}

# The code of a handler of the user's, and of the functions that it calls.
reached_by <- function(handler, loop) {
  is_users <- typeof(handler) == "closure" && identical(topenv(environment(handler)), topenv(loop$env))
  if (is_users) snapshot_of(handler)$reached
}

reads_loop <- function(handler, loop) any(vapply(reached_by(handler, loop), may_read, NA, loop$changed, loop$env))

attends_to_loop <- function(handler, loop) {
  read_by_loop <- vapply(loop$watched, `[[`, "", "name")
  acts <- function(it) mentions(it$code, "stop") || any(superassigned_in(it$code) %in% read_by_loop)
  reads_loop(handler, loop) || any(vapply(reached_by(handler, loop), acts, NA))
}
