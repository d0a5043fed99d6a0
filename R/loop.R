# gpuize() on a `for` loop. Its turns become items if they can (loop-turns.R), and else it is one item (loop-chain.R).
#
# A `loop` is an environment that holds:
#   code, env, own        the loop, where it stands, and gpuize()'s own arguments
#   depth                 the number of frames around it
#   variables             a list with the loop's variable, by name, and its value in each turn
#   body, turns           the code of a turn, and their number
#   removed               the variables that each turn ends by removing, which `body` leaves out (loop-tidying.R)
#   changed, saved        the variables that it may change, and the values of those that `env` had before
#   pushed                those that a function changes with `<<-`
#   generator             R's generator as it was before
#   assignments           the calls in `body` that assign
#   functions, helpers, called, watched, shadowing, late, aliases  see loop-scope.R
#   items, replayed, launches, replay_seconds       for gpuLastRun()

run_loop <- function(code, env, own) {
  check_flag(own$.fallback, ".fallback")
  check_flag(own$.future, ".future")
  if (!isFALSE(own$.keep)) stop_argument("A `for` loop has no value for `.keep` to leave on a device.")
  values <- loop_values(eval(code[[3L]], env))
  if (length(values) == 0L || !is.vector(values)) return(without_items(eval(with_values(code, values), env)))
  if (!is.null(own$.seed)) check_seed(own$.seed, length(values))

  loop <- new_loop(code, values, env, own)
  on.exit(report_loop(loop))
  fault <- tryCatch(run_compiled(loop), gpuapply_loop_fault = function(condition) condition$fault)
  if (is.null(fault)) return(NULL)
  undo_loop(loop)
  if (!(own$.fallback && fault$kind == "refused")) stop_fault(fault, users_call())
  # Such a handler would take the notice for a message of the loop's.
  if (!awaits_messages(loop)) notify_fallback(fault, users_call())
  run_in_r(loop)
}

# What `for` goes through.
loop_values <- function(values) {
  if (is.factor(values)) return(as.character(values))
  if (is.pairlist(values) || is.expression(values)) values <- as.list(values)
  if (!is.null(attributes(values)) && (is.atomic(values) || is.list(values))) attributes(values) <- NULL
  values
}

with_values <- function(code, values) {
  code[3L] <- list(call("quote", values))
  code
}

new_loop <- function(code, values, env, own) {
  loop <- list2env(parent = emptyenv(), c(without_tidying(code[[4L]], env), list(
    code = code, env = env, own = own, turns = length(values), items = length(values),
    variables = structure(list(values), names = as.character(code[[2L]])), generator = save_generator(),
    depth = sys.nframe(), replayed = 0, replay_seconds = 0
  )))
  survey_scope(loop)
  loop
}

run_compiled <- function(loop) {
  if (length(loop$late) > 0L) refuse_late_default(loop, loop$late[[1L]])
  check_frame_use(loop)
  check_pushes(loop)
  if (environmentIsLocked(loop$env) || any(vapply(names(loop$saved), is_special_binding, NA, loop$env))) {
    refuse_loop(loop, "it changes a variable that is locked, or is an active binding", "use an ordinary variable")
  }
  dependence <- tryCatch(run_turns(planned_turns(loop)), gpuapply_dependence = identity)
  if (is.null(dependence)) return(NULL)
  undo_loop(loop)
  run_chain(loop, dependence)
}

undo_loop <- function(loop) {
  bind_only(loop$saved, loop$changed, loop$env)
  restore_generator(loop$generator)
}

# Ends the attempt to make items of the turns. `code` is the user's, and shows why.
turns_depend <- function(name, code = NULL) {
  stop(new_condition("gpuapply_dependence", "", NULL, name = name, code = code))
}

stop_loop <- function(fault) {
  stop(new_condition("gpuapply_loop_fault", "", NULL, fault = fault))
}

# The plain loop, from its `first` turn. With `.seed`, each turn still has its stream.
run_in_r <- function(loop, first = 1) {
  loop$replayed <- loop$replayed + loop$items
  code <- with_values(loop$code, loop$variables[[1L]][first:loop$turns])
  if (!is.null(loop$own$.seed)) {
    generator <- save_generator()
    on.exit(restore_generator(generator))
    stream_of <- item_streams(loop$own$.seed)
    turn <- first - 1
    code[[4L]] <- call("{", as.call(list(function() set_generator(stream_of(turn <<- turn + 1)))), code[[4L]])
  }
  # As a promise, so that a `return()` in the loop leaves the user's function.
  timed_replay(loop, do.call(identity, list(code), envir = loop$env))
}

timed_replay <- function(loop, code) {
  start <- Sys.time()
  on.exit(loop$replay_seconds <- loop$replay_seconds + seconds_since(start))
  code
}

notify_turns_in_r <- function(sites, replayed, items) {
  notify_heavy_replay(list(replay = list(sites = sites), replayed = replayed, items = items), users_call())
}

# Runs a job on a device, with the loop's variables out of its reach. Its first item draws from stream `first`.
# R replays nothing here, since a turn must be replayed amid the variables that earlier turns have left.
launch_job <- function(loop, job, results, first = 1, origins = NULL) {
  own <- start_streams_at(first, loop$own, results)
  items <- results$items
  FUN <- environment(job)$FUN
  results$fault <- with_tripwires(loop, {
    if (inherits(own$.device, "gpuapply_intercept")) {
      results <- run_job(job, FUN, items, own, function(i) loop$code, call = loop$code)
      results$replay <- NULL
    } else if (own$.future) {
      run_on_workers(job, FUN, own, results, cut_turns(job))
    } else {
      run_here(job, FUN, own, results)
    }
  })
  if (!is.null(results$report)) loop$launches <- c(loop$launches, results)
  if (is.null(results$fault) && isTRUE(results$has_steps) && is.null(results$effects)) finish_items(results)
  finish_tables(results)
  if (is.null(results$fault) && sends_messages(results)) check_message_handlers(loop)
  results$stale <- tripped_variable(c(results$fault$diagnostics, results$replay$sites))
  if (identical(results$fault$kind, "refused")) {
    results$fault$diagnostics <- in_users_words(results$fault$diagnostics, origins, loop)
  }
  results
}

# Sets the seed of `results`, and gives the dotted arguments that go with it.
start_streams_at <- function(first, own, results) {
  own$.future <- own$.future && is.null(results$draws_on_current)
  before <- first - 1
  seed <- results$seed
  if (own$.future && before > 0 && is.numeric(seed)) seed <- lapply(seq_len(before + results$items), item_streams(seed))
  if (is.list(seed)) seed <- seed[before + seq_len(results$items)] else results$first_item <- first
  if (!is.null(own$.seed) || own$.future) own[".seed"] <- list(seed)
  results$seed <- seed
  own
}

# R runs this item itself.
skip_effects_of <- function(results, item) {
  if (!is.null(results$effects)) results$effects$taken <- count_up_to(results$effects$items, item)
}

cut_turns <- function(job) {
  cut_by(function(items) list(turns = lapply(environment(job)$turns, `[`, items)))
}

report_loop <- function(loop) {
  launches <- lapply(loop$launches, function(results) list(report = results$report))
  state$last_run <- Reduce(sum_of_runs, launches, mget(c("items", "replayed", "replay_seconds"), loop))
}
