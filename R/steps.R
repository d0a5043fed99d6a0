# Steps in R: a part of each item that R does between two kernels. The bridge calls these.

# Calls `step` on each list of `arguments`. Gives its results end to end, or NULL where it fails, warns or speaks, which
# sends the item to replay.
take_step <- function(step, arguments) {
  results <- vector("list", length(arguments))
  time_limits <- gettext(c("reached elapsed time limit", "reached CPU time limit"), domain = "R")
  give_up <- function(condition) if (conditionMessage(condition) %in% time_limits) stop(condition)
  done <- 0L
  # Setting up handlers costs as much as a small step, so they serve until one is needed.
  while (done < length(arguments)) {
    tryCatch(
      while (done < length(arguments)) {
        done <- done + 1L
        results[[done]] <- as.double(unlist(do.call(step, arguments[[done]]), use.names = FALSE))
      },
      error = give_up, warning = give_up, message = give_up
    )
  }
  results
}

# Takes the values of `items` from the run that took steps.
merge_stepped <- function(results, stepped, items) {
  merge_values(results, items, take_list(stepped)[items])
}
