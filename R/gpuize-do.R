# foreach's `%do%` evaluates every task in the caller's frame. So a task may read what an earlier one set, and the last
# one's variables stay behind.

run_tasks_in <- function(frame, site, tasks, body) {
  locals <- unique(roots_of(assignments_in(body)))
  snapshot <- snapshot_of(function_of(names(tasks$columns), body, frame))
  is_shared <- may_write_unseen(body, snapshot$reached) ||
    any(vapply(snapshot$reached, may_read, NA, c(names(tasks$columns), locals), frame))
  if (!identical(frame, site$env) && !is_shared) return(run_tasks(site, tasks, body))
  removed <- removed_by(body, frame)
  can_wait <- length(locals) == 0L || (all(locals %in% always_assigned(body)) && !site$batch$own$.fallback)
  if (any(is_shared, !can_wait, !removed %in% locals)) return(run_tasks_as_loop(frame, site, tasks, body))
  results <- run_tasks(site, tasks, body)
  list2env(lapply(tasks$columns, `[[`, tasks$count), frame)
  unbind(removed, frame)
  before <- values_in(setdiff(locals, if (is.null(results$held)) set_at_once(body)), frame)
  local_value <- locals_of_tasks(tasks, body, environment(snapshot$value), frame, results$seed, site$batch, before)
  for (name in setdiff(locals, removed)) {
    eval(call("delayedAssign", name, as.call(list(local_value, name)), frame, frame))
  }
  results
}

# Whether the body, or a function that it has `reached`, may change variables other than by the body's own `<-`.
may_write_unseen <- function(body, reached) {
  mentions(body, c("<<-", "assign")) || (mentions(body, c("eval", "evalq")) && may_write_indirectly(body)) ||
    any(vapply(reached, function(it) may_write_in_caller(it$code), NA))
}

# Whether a function that the snapshot has reached may look in `frame` for one of `names`. A call of R's own `sd()` is
# no use of a variable `sd`.
may_read <- function(reached, names, frame) {
  sees <- function(home) identical(home, frame) || (!identical(home, emptyenv()) && sees(parent.env(home)))
  of_packages <- Filter(function(name) is_packages_function(get0(name, frame, mode = "function")), names)
  without_calls <- function(code) {
    if (is_call_of(code, of_packages)) code[[1L]] <- list
    for (k in seq_along(code)) if (is.call(code[[k]])) code[[k]] <- without_calls(code[[k]])
    code
  }
  sees(reached$home) && any(names %in% outer_names(without_calls(reached$code)))
}

# The variables that a task removes for good, with NA if it removes any in a way that is less plain.
removed_by <- function(body, frame) {
  statements <- statements_of(body)
  as.character(unlist(lapply(seq_along(statements), function(k) {
    if (is.null(calls_in(statements[[k]], removers, own_frames))) return(NULL)
    names <- all.vars(statements[[k]])
    is_plain <- is_tidying(statements[[k]], frame) && !mentions(block(statements[-seq_len(k)]), names)
    if (is_plain) names else NA
  })))
}

# Supposing that each loop has a turn.
always_assigned <- function(code) {
  parts <- arguments_of(code)
  switch(
    head_of(code),
    `{` = , `(` = , `while` = , `repeat` = unlist(lapply(parts, always_assigned)),
    `<-` = , `=` = c(set_by(code), always_assigned(parts[[2L]])),
    `for` = c(as.character(parts[[1L]]), always_assigned(parts[[3L]])),
    `if` = if (length(parts) == 3L) intersect(always_assigned(parts[[2L]]), always_assigned(parts[[3L]]))
  )
}

# The variables that a task sets before it can return, and outside its loops.
set_at_once <- function(body) {
  statements <- statements_of(body)
  unlist(lapply(statements[cumsum(vapply(statements, mentions, NA, "return")) == 0L], set_by))
}

# Hardly anyone reads these variables, and a device cannot return all that they may hold. So this gives a function of a
# name, which has R run the last task again, on its stream and amid the variables as they were in `around`. One that no
# task sets keeps its value from `before`, if it had any.
locals_of_tasks <- function(tasks, body, around, frame, seed, batch, before) {
  force(list(body, around, frame, seed, batch, before))
  found <- list()
  task <- tasks$count
  run <- function(item) {
    own <- list2env(lapply(tasks$columns, `[[`, item), parent = around)
    once_more(attempt(body, own))
    lapply(as.list(own, all.names = TRUE), rehomed, own, frame)
  }
  function(name) {
    while (!name %in% names(found) && task > 0L) {
      start <- Sys.time()
      found <<- c(found, evaluate_again(run, task, seed)[[1L]])
      note_late_replay(batch, seconds_since(start))
      task <<- task - 1L
    }
    known <- c(found, before)
    if (name %in% names(known)) return(known[[name]])
    unbind(name, frame)
    get(name, frame)
  }
}

# `value`, with its functions and formulas moved from one environment to another.
rehomed <- function(value, from, to) {
  if (is.environment(value)) return(if (identical(value, from)) to else value)
  # A copy would have no room for `:=` to add a column.
  if (inherits(value, "data.table")) return(value)
  is_users <- is.function(value) && !any(startsWith(all.names(body(value)), added_prefix))
  if (is_users && identical(environment(value), from)) environment(value) <- to
  if (typeof(value) == "list") value <- `attributes<-`(lapply(unclass(value), rehomed, from, to), attributes_of(value))
  for (name in names(Filter(is.recursive, attributes(value)))) attr(value, name) <- rehomed(attr(value, name), from, to)
  value
}

# attributes() would spell out a data frame's automatic row names.
attributes_of <- function(value) {
  all <- attributes(value)
  if (!is.null(all[["row.names"]])) all$row.names <- .row_names_info(value, 0L)
  all
}

# The tasks as a `for` loop. It goes on after a task that fails, whose error is its value.
run_tasks_as_loop <- function(frame, site, tasks, body) {
  columns <- structure(tasks$columns, names = sprintf(".foreach_%d", seq_along(tasks$columns)))
  list2env(c(columns, list(.foreach_values = vector("list", tasks$count))), frame)
  on.exit(rm(list = intersect(c(names(columns), ".foreach_values", ".foreach_task"), names(frame)), envir = frame))
  take <- function(name, column) bquote(.(as.name(name)) <- .(as.name(column))[[.foreach_task]])
  statements <- if (length(body) > 1L) statements_of(body) else list(body)
  last <- length(statements)
  statements[[last]] <- bquote(.foreach_values[[.foreach_task]] <- list(.(statements[[last]])))
  turn <- block(unname(Map(take, names(tasks$columns), names(columns))), statements)
  site$env <- frame
  first <- 1L
  while (first <= tasks$count) {
    site$call <- call("for", quote(.foreach_task), first:tasks$count, turn)
    failure <- tryCatch(rewrite_for(site), error = identity)
    if (is.null(failure)) break
    if (inherits(failure, "gpuapply_error")) stop(failure)
    frame$.foreach_values[[frame$.foreach_task]] <- list(failure)
    first <- frame$.foreach_task + 1L
  }
  list2env(list(items = tasks$count, values = lapply(frame$.foreach_values, `[[`, 1L)))
}
