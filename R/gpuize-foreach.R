# gpuize()'s rewrites for foreach. The loops and filters of a `foreach` object are worked out a level at a time, into a
# table of tasks with a column for each variable. The body runs over that table, and each loop combines its values.

foreach_rewrites <- function() {
  list(`%do%` = takes_code(rewrite_do), `%dopar%` = takes_code(rewrite_dopar))
}

rewrite_do <- function(site) run_foreach(site, site$env)

# Without workers, foreach evaluates the body in a frame of its own. Those of doParallel keep their warnings.
rewrite_dopar <- function(site) {
  if (!foreach::getDoParRegistered() || foreach::getDoParName() == "doSEQ") {
    return(run_foreach(site, new.env(parent = site$env)))
  }
  site$is_apart <- TRUE
  site$is_quiet <- grepl("^do(Parallel|MC|SNOW)", foreach::getDoParName())
  run_foreach(site, NULL)
}

# `frame` is where the original's tasks all set their variables, or NULL if they are kept apart.
run_foreach <- function(site, frame) {
  loops <- eval(site$call[[2L]], site$env)
  if (!inherits(loops, "foreach")) return(site$original(loops, NULL))
  body <- site$call[[3L]]
  for (package in loops$packages) library(package, character.only = TRUE)
  tasks <- list(count = 1L, columns = list(), nests = list())
  for (level in foreach_levels(loops)) {
    tasks <- if (is.null(level$qcond)) nested_tasks(tasks, level) else filtered_tasks(tasks, level, site)
  }
  results <- if (tasks$count == 0L) {
    list2env(list(items = 0, values = list()))
  } else if (is.null(frame)) {
    run_tasks(site, tasks, body)
  } else {
    run_tasks_in(frame, site, tasks, body)
  }
  combined_results(results, tasks$nests, site)
}

# The loops and filters, from the outermost in.
foreach_levels <- function(loops) {
  if (inherits(loops, "xforeach")) return(c(foreach_levels(loops$e1), foreach_levels(loops$e2)))
  c(if (inherits(loops, "filteredforeach")) foreach_levels(loops$e1), list(loops))
}

# The table of tasks ---------------------------------------------------------------------------------------------------

# Each task gives way to the turns of `loop`. The new nest says which task of the loop around it each one is part of.
nested_tasks <- function(tasks, loop) {
  turns <- lapply(seq_len(tasks$count), function(k) {
    around <- lapply(tasks$columns, `[[`, k)
    turns_of(lapply(as.list(loop$args), eval, if (length(around) > 0L) around else loop$evalenv, loop$evalenv))
  })
  parents <- rep.int(seq_len(tasks$count), vapply(turns, function(turn) length(turn[[1L]]), 0L))
  columns <- lapply(tasks$columns, `[`, parents)
  for (k in which(nzchar(loop$argnames))) columns[[loop$argnames[[k]]]] <- joined_turns(lapply(turns, `[[`, k))
  nest <- list(loop = loop, parents = parents, outer_count = tasks$count)
  list(count = length(parents), columns = columns, nests = c(tasks$nests, list(nest)))
}

# What each of `sources` gives in turn, until one of them runs out.
turns_of <- function(sources) {
  if (all(vapply(sources, function(source) is.null(source) || is.vector(source), NA))) {
    return(lapply(sources, function(source) unname(source[seq_len(min(lengths(sources)))])))
  }
  iterators <- lapply(sources, iterators::iter)
  turns <- list()
  tryCatch(
    repeat turns[[length(turns) + 1L]] <- lapply(iterators, iterators::nextElem),
    error = function(condition) if (conditionMessage(condition) != "StopIteration") stop(condition)
  )
  lapply(seq_along(sources), function(k) lapply(turns, `[[`, k))
}

joined_turns <- function(pieces) {
  pieces <- pieces[lengths(pieces) > 0L]
  if (length(unique(lapply(pieces, typeof))) != 1L) pieces <- lapply(pieces, as.list)
  if (length(pieces) == 0L) list() else do.call(c, pieces)
}

filtered_tasks <- function(tasks, filter, site) {
  if (tasks$count == 0L) return(tasks)
  site$env <- filter$evalenv
  is_kept <- unlist(take_list(run_tasks(site, tasks, call("if", filter$qcond, TRUE, FALSE), holds = NULL)))
  last <- length(tasks$nests)
  tasks$nests[[last]]$parents <- tasks$nests[[last]]$parents[is_kept]
  list(count = sum(is_kept), columns = lapply(tasks$columns, `[`, is_kept), nests = tasks$nests)
}

run_tasks <- function(site, tasks, body, holds = "all") {
  columns <- if (length(tasks$columns) > 0L) tasks$columns else list(.task = seq_len(tasks$count))
  site$holds <- holds
  run_over(site, function_of(names(columns), body, site$env), columns)
}

# Combining ------------------------------------------------------------------------------------------------------------

combined_results <- function(results, nests, site) {
  only <- if (length(nests) == 1L) nests[[1L]]$loop$combineInfo
  value <- if (!is.null(only) && !only$has.init && results$items > 1) combined_at_once(results, only$fun)
  if (!is.null(value)) return(finalised(value, only))
  values <- values_or_errors(results, isTRUE(site$is_quiet))
  appender <- foreach::foreach(NULL)$combineInfo$fun
  for (nest in rev(nests)) {
    groups <- split(values, structure(nest$parents, levels = as.character(seq_len(nest$outer_count)), class = "factor"))
    values <- lapply(unname(groups), function(group) {
      is_failure <- nest$loop$errorHandling != "pass" & vapply(group, inherits, NA, "error")
      stops <- all(c(nest$loop$errorHandling, nests[[1L]]$loop$errorHandling) == "stop", any(is_failure))
      if (stops) stop_task(group, which(is_failure)[[1L]], site)
      finalised(combined(group[!is_failure], which(!is_failure), nest$loop, appender), nest$loop$combineInfo)
    })
  }
  values[[1L]]
}

# A task that failed has its error as its value. The other conditions are signalled.
values_or_errors <- function(results, is_quiet) {
  values <- take_list(results)
  signal <- signaller(results$held)
  for (item in which(lengths(results$held) > 0L)) {
    signalled <- function() tryCatch(signal(item, quote(eval(xpr, envir = envir))), error = identity)
    failure <- if (is_quiet) quietly(signalled()) else signalled()
    if (!is.null(failure)) values[[item]] <- failure
  }
  values
}

stop_task <- function(values, task, site) {
  stop(simpleError(sprintf("task %d failed - \"%s\"", task, conditionMessage(values[[task]])), site$call[[3L]]))
}

finalised <- function(value, how) if (is.null(how$final)) value else how$final(value)

# For values that are bare vectors of one length, and the usual functions; or NULL.
combined_at_once <- function(results, combine) {
  if (!is_plain_table(results) || !all(names(results$attributes) == "names")) return(NULL)
  names <- item_names(results)
  if (identical(combine, c)) return(`names<-`(take_values(results), rep(names, results$items)))
  if (!identical(combine, cbind) && !identical(combine, rbind)) return(NULL)
  columns <- stacked(results, results$width, list(names), paste0("result.", seq_len(results$items)))
  if (identical(combine, cbind)) columns else t(columns)
}

# The function is called as foreach calls it, `fun(accum, result.3, result.4)`, since rbind() takes names from that.
combined <- function(values, tasks, loop, appender) {
  how <- loop$combineInfo
  frame <- list2env(list(fun = how$fun, accum = eval(how$init, loop$evalenv)), parent = baseenv())
  if (identical(how$fun, appender) && is.list(frame$accum)) return(c(frame$accum, values))
  labels <- paste0("result.", tasks)
  if (!how$has.init && length(values) == 1L) return(values[[1L]])
  done <- 0L
  while (done < length(values)) {
    has_accum <- how$has.init || done > 0L
    taken <- done + seq_len(min(how$max.combine - has_accum, length(values) - done))
    list2env(structure(values[taken], names = labels[taken]), frame)
    frame$accum <- eval(as.call(lapply(c("fun", if (has_accum) "accum", labels[taken]), as.name)), frame)
    rm(list = labels[taken], envir = frame)
    done <- done + length(taken)
  }
  frame$accum
}
