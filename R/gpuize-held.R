# The items' conditions, held back for an original that deals with them in its own way.

# The job as R replays it: an item that warns or fails gives those conditions as its value. With `holds = "first"`,
# a failure is the last item, and those after it are skipped.
holding <- function(job, holds) {
  if (is.null(holds)) return(job)
  force(job)
  is_over <- FALSE
  function(i) {
    if (is_over) return(structure(list(), class = c("gpuapply_skipped", "gpuapply_held")))
    outcome <- new.env(parent = emptyenv())
    hold_conditions(job(i), outcome, NULL, with_messages = FALSE)
    if (length(outcome$conditions) == 0L) return(outcome$value)
    is_over <<- outcome$failed && holds == "first"
    conditions <- lapply(outcome$conditions, `[[`, "condition")
    held <- list(value = if (!outcome$failed) outcome$value, conditions = conditions)
    structure(held, class = c(if (is_over) "gpuapply_last", "gpuapply_held"))
  }
}

# Moves the conditions to `results$held`, a list with an element for each item, and leaves the bare values.
take_held <- function(results, batch) {
  if (!is.null(results$width) || !isTRUE(results$replayed > 0)) return()
  items <- which(vapply(results$values, inherits, NA, "gpuapply_held"))
  if (length(items) == 0L) return()
  held <- results$values[items]
  batch$last_run$replayed <- batch$last_run$replayed - sum(vapply(held, inherits, NA, "gpuapply_skipped"))
  results$held <- vector("list", results$items)
  results$held[items] <- lapply(held, `[[`, "conditions")
  results$values[items] <- lapply(held, `[[`, "value")
}

has_failed <- function(results) any(vapply(unlist(results$held, recursive = FALSE), inherits, NA, "error"))

# A function of an item's number that signals its conditions, as FUN would have if `call` had been its call. It needs
# nothing but base R, since it may go to a worker.
signaller <- function(held) {
  signal <- function(item, call = sys.call()) {
    for (condition in held[[item]]) {
      head <- if (is.call(condition$call)) condition$call[[1L]]
      if (identical(head, quote(FUN)) || identical(head, quote(.f))) condition$call <- call
      if (inherits(condition, "error")) stop(condition) else warning(condition)
    }
  }
  `environment<-`(signal, list2env(list(held = held), parent = baseenv()))
}
