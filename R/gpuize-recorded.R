# A rewrite for any function that calls FUN with arguments that do not depend on FUN's earlier values. The original
# runs twice: with a FUN that records its arguments, and then with one that hands out the values from the device. So
# its checks, names, shapes and conditions are its own.

# `name` is what the original calls the function.
recorded <- function(name) {
  function(site) {
    place <- argument_place(name, site$call, site$original)
    if (is.null(place)) return(passed_over(site))
    record_and_feed(site, function_given(site$call[[place]], site$env), original_with(site, name, site$call[-place]))
  }
}

record_and_feed <- function(site, FUN, original, ...) {
  record <- record_calls(original, further_arguments(site), ...)
  if (length(record$calls) == 0L) return(original(FUN))
  fed(original, run_calls(site, FUN, record))
}

# A function of FUN that calls the original. The other arguments are evaluated once, however often it is called. Those
# named in `written` are code, which the original evaluates in its own way.
original_with <- function(site, name, call, written = character()) {
  is_written <- seq_along(call) %in% which(names(call) %in% written)
  label <- if (is.name(call[[1L]])) call[[1L]] else if (is.call(call[[1L]])) call[[1L]][[3L]] else quote(original)
  frame <- call_with(frame_of_dots, arguments_of(call[!is_written]), site)
  parent.env(frame) <- site$env
  frame[[as.character(label)]] <- site$original
  generator <- NULL
  function(FUN, alias = ".FUN") {
    if (is.null(generator)) generator <<- list(save_generator())
    frame[[alias]] <- FUN
    eval(as.call(c(label, quote(...), structure(list(as.name(alias)), names = name), as.list(call)[is_written])), frame)
  }
}

# Calls `f` with the arguments that original_with() holds.
with_same_arguments <- function(original, f) eval(as.call(list(f, quote(...))), environment(original)$frame)

# The code that the user has given for the original's `...`.
further_arguments <- function(site) {
  further <- as.list(match.call(site$original, site$call, expand.dots = FALSE)$...)
  call_with(function(...) arguments_of(substitute(list(...))), further, site)
}

# The `calls` that `original` makes of its FUN, each a list of arguments, and its `value` when FUN gives
# `stand_in(item)`. Those of the `further` arguments that it passes on stay unevaluated, as the `...` of `frame`, since
# FUN may take them as code.
record_calls <- function(original, further = list(), stand_in = function(item) NA) {
  calls <- list()
  count <- 0L
  parted <- words <- NULL
  value <- original(function(...) {
    if (count == 0L) {
      parted <<- parted_arguments(environment(), further)
      words <<- sys.call()[1:2]
    }
    count <<- count + 1L
    calls[[count]] <<- if (is.null(parted)) list(...) else eval(parted$listing)
    stand_in(count)
  })
  is_known <- count > 0L && length(calls[[1L]]) == 1L && is_one_of(words, c(words_of_lapply, words_of_purrr("map")))
  list(calls = calls, value = value, frame = parted$frame, words = if (is_known) words)
}

# Where the `...` of `frame` ends in some of `further`: a `frame` with just those, and code for `listing` the others.
parted_arguments <- function(frame, further) {
  codes <- arguments_of(substitute(list(...), frame))
  is_own <- !vapply(codes, is_one_of, NA, further)
  own <- seq_len(max(which(is_own), length(codes) - length(further), 1L))
  if (length(own) >= length(codes)) return(NULL)
  list(
    frame = dots_after(names2(codes)[own], frame),
    listing = as.call(c(quote(list), structure(lapply(paste0("..", own), as.name), names = names(codes)[own])))
  )
}

# An argument that is the same in all the calls goes to the device once.
run_calls <- function(site, FUN, record) {
  calls <- record$calls
  arguments <- lapply(seq_along(calls[[1L]]), function(k) lapply(calls, .subset2, k))
  names(arguments) <- names(calls[[1L]])
  is_shared <- vapply(arguments, function(values) identical(values, rep(values[1L], length(values)), FALSE), NA)
  if (all(is_shared)) is_shared[[1L]] <- FALSE
  # Those that come before the last that varies must keep their places. They are recycled.
  is_last <- seq_along(is_shared) > max(which(!is_shared))
  arguments[is_shared] <- lapply(arguments[is_shared], `[`, 1L)
  site$holds <- "first"
  run_over(site, FUN, arguments[!is_last], lapply(arguments[is_last], `[[`, 1L), record$frame, record$words)
}

# The original's value, when its FUN gives the results in turn. It draws what it drew the first time.
fed <- function(original, results) {
  signal <- if (!is.null(results$held)) signaller(results$held)
  values <- take_list(results)
  item <- 0L
  keeping_generator({
    for (generator in environment(original)$generator) restore_generator(generator)
    original(function(...) {
      item <<- item + 1L
      if (!is.null(signal)) signal(item, sys.call())
      values[[item]]
    })
  })
}
