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
