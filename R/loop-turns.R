# Runs the turns of a loop as items, and takes their effects in the loop's order.
#
# R itself runs each turn that a device could not finish, in its place and as the user wrote it, so that its error,
# warning or output is the plain loop's. Unless a device gives the loop's locals, R also runs the turn that leaves them,
# as far as it must.
#
# A `run` is an environment with the `plan`, the number of turns that are `done`, the `pending` locals (loop-locals.R),
# and the `seed` and the other things that replay.R and streams.R keep in a job's results.

# A loop that may `break` starts with this many turns, and then takes ever more at a time.
first_batch <- 1024
batch_growth <- 8

# Jobs that were cut short because a turn changed the type or shape of what later turns read.
most_restarts <- 3L

run_turns <- function(plan) {
  loop <- plan$loop
  plan$logged_flags <- logged_flags(plan)
  plan$slots <- slots_of(plan)
  plan$functions <- function_locals(plan$assignments, loop$pushed)
  plan$groups <- site_groups(plan$sites)
  run <- list2env(parent = emptyenv(), list(
    plan = plan, done = 0, stride = Inf, seed = loop$own$.seed, replayed = 0, restarts = 0L
  ))
  loop$items <- plan$turns
  on.exit(end_run(run))
  abandon <- function(condition) abandon_run(run, condition)
  tryCatch(gpuapply_dependence = abandon, gpuapply_loop_fault = abandon, {
    while (run$done < plan$turns && !isTRUE(run$has_broken)) {
      batch <- launch_batch(run, next_batch(run))
      if (may_start_again(plan)) withholding_output(run, take_batch(run, batch)) else take_batch(run, batch)
    }
    settle_locals(run, on_device = TRUE)
    for (name in plan$called_early) if (is.function(loop$env[[name]])) turns_depend(name)
  })
  if (run$replayed > max(heavy_count, heavy_share * plan$turns)) notify_turns_in_r(run$sites, run$replayed, plan$turns)
  NULL
}

abandon_run <- function(run, condition) {
  run$pending <- run$has_drawn <- run$output <- NULL
  run$plan$loop$items <- run$plan$loop$turns
  stop(condition)
}

# After an error, the locals that its turn had not yet set are still to come from earlier turns.
end_run <- function(run) {
  settle_locals(run, on_device = FALSE)
  give_back_unused_seed(run)
  run$plan$loop$replayed <- run$replayed
  for (output in run$output) release_output(output)
}

next_batch <- function(run) {
  plan <- run$plan
  size <- if ("break" %in% plan$flags) max(first_batch, batch_growth * run$done) else Inf
  if (run$done == 0 && isTRUE(plan$starts_alone)) size <- 1
  (run$done + 1):min(run$done + size, plan$turns)
}

invariants_of <- function(plan) {
  lapply(plan$invariants, function(code) tryCatch(eval(code, plan$loop$env), error = conditionMessage))
}

# A batch is a list of the `turns` that a device finished, their `columns`, the sites' `events`, the `stopped` turns,
# the job's `results` and the `offset` of its items, and the `start` values and `invariants` that it was run with.
launch_batch <- function(run, turns) {
  plan <- run$plan
  start <- plan$start
  start[plan$shared] <- values_in(plan$shared, plan$loop$env, inherits = TRUE)[plan$shared]
  wanted <- locals_from_device(plan, turns)
  results <- launch_turns(run, job_for(plan, turns, start, wanted), turns)
  if (!is.null(wanted) && !is.null(results$fault) && is.null(results$stale)) {
    wanted <- NULL
    results <- launch_turns(run, job_for(plan, turns, start), turns)
  }
  if (!is.null(results$stale)) turns_depend(results$stale)
  if (!is.null(results$fault)) stop_loop(results$fault)
  stopped <- stopped_items(results, plan$loop)
  finished <- if (is.null(stopped)) seq_along(turns) else seq_along(turns)[-stopped]
  run$sites <- c(run$sites, in_users_words(results$replay$sites, if (!is.null(stopped)) plan$origins, plan$loop))
  batch <- list(
    turns = column_part(turns, finished), stopped = turns[stopped], start = start, wanted = wanted,
    results = results, offset = turns[[1L]] - 1,
    columns = read_columns(results, finished, plan$slots, !is.null(wanted)), invariants = invariants_of(plan)
  )
  results$values <- NULL
  batch$events <- lapply(seq_along(plan$sites), site_events, plan, batch$columns, batch$turns)
  if (shows_added_names(batch)) turns_depend("")
  batch
}

stopped_items <- function(results, loop) {
  if (is.null(results$replay)) return(NULL)
  check_warning_handlers(loop)
  if (is.null(results$replay$items)) seq_len(results$items) else results$replay$items
}

launch_turns <- function(run, job, turns) {
  results <- new_results(length(turns))
  results$seed <- run$seed
  results <- launch_job(run$plan$loop, job, results, turns[[1L]], run$plan$origins)
  if (is.null(run$seed)) list2env(list(seed = results$seed, generator = results$generator), run)
  if (isTRUE(results$seeds_itself)) run$seeds_itself <- TRUE
  if (!is.null(c(results$has_drawn, results$seeds_itself))) run$has_drawn <- TRUE
  results
}

take_batch <- function(run, batch) {
  plan <- run$plan
  batch$breaking <- batch$turns[flagged_rows(plan, batch$columns, "break", length(batch$turns))][1L]
  batch$setters <- setters_of(plan, batch)
  last <- min(batch$breaking, batch$offset + c(batch$results$items, batch$results$cut), na.rm = TRUE)
  if (!is.null(batch$results$cut)) plan$loop$own$false_alarms <- sum(plan$loop$own$false_alarms, 1)
  check_buffers(run, batch, last)
  # A last turn that calls set.seed() also leaves R's generator.
  leaving <- if (isTRUE(run$seeds_itself)) last else turn_for_locals(plan, batch, last)
  if (last < plan$turns && is.na(batch$breaking)) leaving <- NULL
  opening <- if (identical(leaving, last)) opening_for_locals(run, batch)
  is_whole <- take_up_to(run, batch, last, in_r = in_order(batch$stopped, if (is.null(opening)) leaving))
  if (is_whole && !is.null(opening)) run_opening(run, last, opening)
}

# R runs the turns `in_r` itself. Says whether the batch has served up to its `last` turn.
take_up_to <- function(run, batch, last, in_r) {
  ends <- in_order(in_r - 1, first_writes(run$plan, batch), last)
  while (run$done < last && !isTRUE(run$has_broken)) {
    first <- run$done + 1
    end <- min(ends[[count_up_to(ends, run$done) + 1L]], run$done + run$stride)
    if (is_among(first, in_r)) replay_turn(run, batch) else take_turns(run, batch, end)
    if (!identical(invariants_of(run$plan), batch$invariants)) {
      restart_run(run, batch, first)
      return(FALSE)
    }
  }
  run$done == last
}

# A first write is the likeliest to change a type, so each such turn is taken alone.
first_writes <- function(plan, batch) {
  turns <- if (length(plan$invariants) > 0L) unlist(lapply(batch$events, function(events) events$turn[1L]))
  c(turns - 1, turns)
}

# A turn has changed what later ones took for granted. Unless some of those have been taken, they can run again.
restart_run <- function(run, batch, first) {
  broken <- run$plan$invariants[!mapply(identical, invariants_of(run$plan), batch$invariants)]
  is_sound <- run$done == first && !any(vapply(broken, is_one_of, NA, run$plan$late_invariants))
  run$restarts <- run$restarts + 1L
  if (!is_sound || run$restarts > most_restarts || length(run$plan$variables) > 1L) {
    turns_depend(intersect(all.vars(as.expression(run$plan$invariants)), run$plan$shared)[[1L]])
  }
}

in_order <- function(...) {
  turns <- unique(as.double(c(...)))
  if (length(turns) > 1L) sort.int(turns, method = "quick") else turns
}

# findInterval() would first read all of `sorted`.
count_up_to <- function(sorted, limit) {
  low <- 0L
  high <- length(sorted)
  while (low < high) {
    middle <- high - (high - low) %/% 2L
    if (sorted[[middle]] <= limit) low <- middle else high <- middle - 1L
  }
  low
}

is_among <- function(turn, sorted) count_up_to(sorted, turn) > count_up_to(sorted, turn - 1)

check_buffers <- function(run, batch, last) {
  for (name in having_role(run$plan, "buffer")) {
    forms <- unlist(batch$columns[[as.character(added_name("form", name))]])[batch$turns <= last]
    run$forms[[name]] <- unique(c(run$forms[[name]], forms))
    if (length(run$forms[[name]]) > 1L) turns_depend(name)
  }
}

# Takes the effects of the turns up to `last`, all of which a device finished. R runs any in which that goes amiss.
take_turns <- function(run, batch, last) {
  amiss <- carry_out(run$plan, batch$events, run$done + 1, last)
  if (!is.null(amiss)) {
    # Where one turn goes amiss others may, and each would have all the rest looked at.
    run$stride <- 1
    if (amiss > run$done + 1) take_turns(run, batch, amiss - 1)
    return(replay_turn(run, batch, is_amiss = TRUE))
  }
  note_setters(run, batch, last)
  unbind(run$plan$loop$removed, run$plan$loop$env)
  run$stride <- run$stride * batch_growth
  run$done <- last
  if (isTRUE(last == batch$breaking)) run$has_broken <- TRUE
  set_loop_variables(run$plan, last, setdiff(names(run$plan$variables), run$plan$locals))
  take_effects_to(batch$results, last - batch$offset)
}

set_loop_variables <- function(plan, turn, wanted = names(plan$variables)) {
  list2env(lapply(plan$variables[wanted], `[[`, turn), plan$loop$env)
}

replay_turn <- function(run, batch, is_amiss = FALSE) {
  plan <- run$plan
  loop <- plan$loop
  turn <- run$done <- run$done + 1
  skip_effects_of(batch$results, turn - batch$offset)
  is_stopped <- is_amiss || is_among(turn, batch$stopped) || may_end_early(plan, batch, turn)
  if (!run_in_place(run, turn, plan$body, is_finished = !is_stopped)) run$has_broken <- TRUE
  if (!is_stopped) return()
  changed <- changed_unseen(loop)
  if (!is.null(changed)) {
    reason <- sprintf("a pass changed `%s` from within a function, which the other passes could not see", changed)
    refuse_loop(loop, reason, "have the function return the value, and assign it in the loop")
  }
  for (name in names(run$forms)[lengths(run$forms) > 0L]) {
    if (!is_usual_buffer(name, run$forms[[name]], plan)) turns_depend(name)
  }
}

# A logged statement that fails would leave buffers and records as the turn before did.
may_end_early <- function(plan, batch, turn) {
  length(having_role(plan, c("buffer", "record"))) > 0L && !is.null(carry_out(plan, batch$events, turn, turn, TRUE))
}

# R runs `code` of a turn amid the user's variables, and says whether the loop goes on.
run_in_place <- function(run, turn, code, is_finished) {
  plan <- run$plan
  loop <- plan$loop
  known <- c(lapply(plan$variables, `[[`, turn), counters_at(plan, turn))
  # A device has shown that such a turn does not care what its buffers and records hold.
  if (is_finished) known <- c(known, plan$start[having_role(plan, c("buffer", "record"))])
  run$pending[names(known)] <- NULL
  list2env(known, loop$env)
  goes_on <- with_pending_locals(run, timed_replay(loop, in_turn(run, turn, function(turn) run_body(code, loop$env))))
  unbind(loop$removed, loop$env)
  goes_on
}

counters_at <- function(plan, turn) {
  sapply(having_role(plan, "counter"), simplify = FALSE, function(name) {
    plan$start[[name]] + as.integer(turn - 1) * step_of(plan$assignments[[match(name, plan$roots)]])
  })
}

# Calls `job` in R, on the turn's stream.
in_turn <- function(run, turn, job) evaluate_items(job, turn, run, NULL)[[1L]]

# Whether the loop goes on. With the primitive in the place of its name, R does not stop to compile the loop.
run_body <- function(body, env) {
  tests <- 0L
  eval(as.call(list(`while`, as.call(list(function() (tests <<- tests + 1L) == 1L)), body)), env)
  tests == 2L
}
