# What items leave for R to do once they have run: making text from doubles, and printing.
#
# A step is a list of the name of a function, its arguments, their names, and the user's code that it stands for. An
# item that leaves any has a step for its value, whose arguments are that value and the list of its effects.

is_late_step <- function(x) is.list(x) && inherits(x, "gpuapply_step")

# Makes the items' values whole, and leaves their effects in `results$effects`, by item.
finish_items <- function(results) {
  start <- Sys.time()
  items <- which(vapply(results$values, is_late_step, NA))
  parts <- lapply(results$values[items], function(step) unclass(step)[[2L]])
  values <- lapply(parts, `[[`, 1L)
  if (isTRUE(results$reads_first_labels) && is.null(results$replay) && length(items) == results$items) {
    values <- without_later_labels(values)
  }
  results$step_codes <- list()
  results$step_counts <- integer()
  results$values[items] <- lapply(values, made_whole, results)
  effects <- lapply(parts, `[[`, 2L)
  is_left <- lengths(effects) > 0L & !items %in% results$replay$items
  results$effects <- list(items = items[is_left], steps = effects[is_left], taken = 0L)
  results$report$step_seconds <- results$report$step_seconds + seconds_since(start)
  note_steps(results)
}

# A data.table needs room for `:=` to add columns to it in place.
finish_tables <- function(results) {
  with_room <- function(value) {
    if (inherits(value, "data.table")) return(data.table::setalloccol(value))
    if (is.list(value) && !is.object(value)) value[] <- lapply(value, with_room)
    value
  }
  if (isTRUE(results$has_pointers) && isNamespaceLoaded("data.table")) results$values <- with_room(results$values)
}

# Where values of one length are put side by side, only the labels of the first are read.
without_later_labels <- function(values) {
  if (!all(vapply(values, only_labels, NA))) return(values)
  bare <- lapply(values, function(step) structure(step[[2L]][[1L]], dim = unlist(step[[2L]][step[[3L]] == "dim"])))
  if (length(bare[[1L]]) > 1L && all(lengths(bare) == length(bare[[1L]]))) c(values[1L], bare[-1L]) else values
}

only_labels <- function(step) {
  if (!is_late_step(step) || step[[1L]] != "structure") return(FALSE)
  tags <- step[[3L]]
  is.atomic(step[[2L]][[1L]]) && all(tags %in% c("", "names", "dim", "dimnames", "class")) &&
    all(step[[2L]][tags == "class"] == "table")
}

made_whole <- function(value, results) {
  if (is_late_step(value)) return(take_late_step(value, results))
  if (typeof(value) != "list" || isS4(value)) return(value)
  parts <- unclass(value)
  for (k in which(vapply(parts, is.list, NA))) parts[k] <- list(made_whole(parts[[k]], results))
  `oldClass<-`(parts, oldClass(value))
}

take_late_step <- function(step, results) {
  # A message is a condition, and its text is no step of the item's.
  counting <- if (step[[1L]] == "message") list2env(list(step_codes = list(), step_counts = integer())) else results
  arguments <- structure(lapply(step[[2L]], made_whole, counting), names = step[[3L]])
  if (!is.null(step[[4L]])) count_step(step[[4L]], results)
  do.call(step_function(step[[1L]], results), arguments, quote = TRUE, envir = globalenv())
}

step_function <- function(name, results) {
  switch(
    name,
    leave_generator = function(words) leave_generator(words, results),
    message = send_message,
    new_instance = methods::new,
    setTxtProgressBar = utils::setTxtProgressBar,
    cut_labels = function(...) levels(cut(...)),
    strings_of_codes = strings_of_codes,
    baseenv()[[name]]
  )
}

# dplyr speaks through rlang, whose messages have a class and a stream of their own.
send_message <- function(..., gpuapply.inform) {
  if (missing(gpuapply.inform)) message(...) else rlang::inform(gpuapply.inform)
}

strings_of_codes <- function(codes, sizes) {
  ends <- cumsum(sizes)
  if (length(ends) == 0L) character() else substring(intToUtf8(codes), ends - sizes + 1L, ends)
}

count_step <- function(code, results) {
  at <- Position(function(known) identical(known, code), results$step_codes, nomatch = length(results$step_codes) + 1L)
  results$step_codes[[at]] <- code
  results$step_counts[[at]] <- sum(results$step_counts[at], 1L, na.rm = TRUE)
}

# Carries out the effects of the items before `item` that are still to come.
take_effects <- function(results, item = Inf) {
  effects <- results$effects
  while (effects$taken < length(effects$items) && effects$items[[effects$taken + 1L]] < item) {
    results$effects$taken <- effects$taken <- effects$taken + 1L
    results$item <- item_number(effects$items[[effects$taken]])
    for (step in effects$steps[[effects$taken]]) take_late_step(step, results)
  }
}

# Prints what the items up to `last` have left to print.
take_effects_to <- function(results, last) {
  if (is.null(results$effects)) return()
  start <- Sys.time()
  take_effects(results, last + 1)
  results$report$step_seconds <- results$report$step_seconds + seconds_since(start)
  note_steps(results)
}

# Code counts as a step of each item if R has evaluated it for half as many.
note_steps <- function(results) {
  common <- results$step_codes[results$step_counts >= max(results$items / 2, 2)]
  results$report$r_steps <- union(results$report$r_steps, vapply(common, function(it) locate_code(it, NULL)$text, ""))
}
