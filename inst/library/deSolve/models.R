# The user's model and events as functions of plain numbers, and the matrix that is made of a solution.

class_entry(deSolve, pure_methods, of_package)

# The user's function on plain numbers. It gives a list of the slopes and any further outputs.
.ode_model <- function(y, times, func, parms, ynames, ...) {
  if (!is.function(func)) .unsupported("a differential equation must be given as an R function")
  if (!is.numeric(y) || !is.numeric(times)) stop("`y' and `times' must be numeric")
  if (length(y) == 0L || length(times) < 2L || !all(is.finite(times))) .left_to_r("there is nothing to integrate")
  n <- .decided(length(y))
  labels <- if (.static(ynames)) names(y)
  call <- function(t, state) func(t, .named(state, labels), parms, ...)
  start <- .tabulate(n, function(i) as.double(y[[i]]))
  first <- call(times[[1L]], start)
  if (!is.list(first)) stop("Model function must return a list")
  if (length(first[[1L]]) != n) stop("The number of derivatives returned by func() must equal the length of y")
  list(
    start = start, labels = names(y), first = first, call = call, times = as.double(times),
    slope = function(t, state) .leading_numbers(call(t, state)[[1L]], n)
  )
}

# The compiler evaluates the first argument of setNames() ahead of the second only if it has no effect.
.has_effect <- function(action) {
  is_late <- FALSE
  outcome <- function() {
    .unhandled(suppressWarnings(.unchecked(action())))
    is_late
  }
  setNames(outcome(), if (is_late <- TRUE) NULL)
}

# An adaptive method calls the user's functions at other points than deSolve does, so no call may leave a trace.
.check_effects <- function(model, functions, parms, ...) {
  zero <- .unforeseen_zero(.this_call())
  state <- .named(model$start + zero, model$labels)
  for (f in functions) {
    if (is.function(f) && .has_effect(function() f(model$times[1L] + zero, state, parms, ...))) {
      .unsupported("a model that draws, prints or changes a variable needs a method of fixed steps")
    }
  }
}

.leading_numbers <- function(values, n) {
  if (!is.double(values)) .lacks("slopes or states that are not doubles")
  if (length(values) != n) .left_to_r("the model's result changes its length")
  .tabulate(n, function(i) values[[i]])
}

.ode_outputs <- function(value) unlist(value[-1L])

# The state at each time, as a row. `jump` is NULL, or gives the state to leave time k with.
.ode_path <- function(model, state, advance, jump = NULL) {
  force(advance)
  times <- model$times
  path <- matrix(0, length(times), length(model$start))
  path[1L, ] <- model$start
  for (k in seq_len(length(times) - 1L)) {
    if (!is.null(jump)) state <- jump(state, k)
    state <- advance(state, times[k], times[k + 1L])
    path[k + 1L, ] <- state$y
  }
  path
}

.outputs_along <- function(model, path) {
  count <- .decided(length(.ode_outputs(model$first)))
  if (count == 0L) return(NULL)
  outputs <- matrix(0, nrow(path), count)
  for (k in seq_len(nrow(path))) outputs[k, ] <- as.double(.ode_outputs(model$call(model$times[k], path[k, ])))
  outputs
}

.ode_result <- function(model, path, outputs, type, has_real_state = FALSE) {
  n <- ncol(path)
  extra <- .ode_outputs(model$first)
  labels <- c(
    "time", if (is.null(model$labels)) as.character(seq_len(n)) else model$labels,
    if (is.null(names(extra))) as.character(n + seq_len(.decided(length(extra)))) else names(extra)
  )
  result <- matrix(c(model$times, path, outputs), nrow(path), length(labels), dimnames = list(NULL, labels))
  attr(result, "istate") <- .refused_field("istate")
  if (has_real_state) attr(result, "rstate") <- .refused_field("rstate")
  attr(result, "lengthvar") <- .refused_field("lengthvar")
  class(result) <- c("deSolve", "matrix")
  attr(result, "type") <- type
  result
}

# A table of events as a function that applies those of a time to the states.
.ode_event_table <- function(table, model) {
  if (!is.data.frame(table) || ncol(table) != 4L) .unsupported("`events$data` must be a data frame of four columns")
  codes <- function(column, choices) if (is.numeric(column)) column else match(as.character(column), choices)
  places <- codes(table[[1L]], model$labels)
  kinds <- (codes(table[[4L]], c("replace", "add", "multiply", "rep", "add", "mult")) - 1L) %% 3L
  when <- table[[2L]]
  values <- as.double(table[[3L]])
  if (!all(places %in% seq_along(model$start)) || anyNA(kinds) || is.unsorted(when)) .left_to_r("events are unusual")
  list(times = when, apply = function(t, y) {
    for (k in seq_along(when)) {
      if (when[k] != t) next
      old <- y[places[k]]
      y[places[k]] <- .pick(kinds[k] == 0L, values[k], .pick(kinds[k] == 1L, old + values[k], old * values[k]))
    }
    y
  })
}

.ode_events <- function(events, model, parms, ...) {
  given <- .static(names(events))
  if (identical(given, "data")) return(.ode_event_table(events$data, model))
  if (!.static(length(given) == 2L && "func" %in% given && any(c("time", "times") %in% given))) {
    .unsupported("`events` must have `data`, or `func` and `time`")
  }
  list(times = events[[.static(which(given != "func"))]], apply = function(t, y) {
    .leading_numbers(events$func(t, .named(y, model$labels), parms, ...), length(y))
  })
}

# R takes a solution for the matrix that it is.
.solution_matrix <- function(x) .with_dim(.bare(x), dim(x), dimnames(x))

as.data.frame.deSolve <- function(x, ...) as.data.frame(.solution_matrix(x), ...)
head.deSolve <- function(x, ...) head(.solution_matrix(x), ...)
tail.deSolve <- function(x, ...) tail(.solution_matrix(x), ...)
