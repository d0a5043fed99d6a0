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

awaits_messages <- function(loop) {
  for (frame in rev(seq_len(loop$depth))) {
    caller <- sys.function(frame)
    if (identical(caller, suppressMessages)) break
    if (!is_one_of(caller, c(tryCatch, withCallingHandlers))) next
    handlers <- eval(quote(list(...)), sys.frame(frame))
    handlers <- handlers[names(handlers) %in% c("message", "simpleMessage", "rlang_message", "condition")]
    if (any(identical(caller, tryCatch) | vapply(handlers, attends_to_loop, NA, loop))) return(TRUE)
  }
  FALSE
}

attends_to_loop <- function(handler, loop) {
  code <- definition_of(handler)
  if (is.primitive(handler) || is.null(code)) return(FALSE)
  may_read(list(code = code, home = environment(handler)), loop$changed, loop$env) ||
    (mentions(code, "stop") && identical(topenv(environment(handler)), topenv(loop$env)))
}
