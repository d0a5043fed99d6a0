# Every member of the apply family is a job: a closure of the item's number, and a count. The compiler compiles that
# closure, and replay calls it.
#
# The results are an environment, so that they can be changed in place. It holds:
#   values      all items' values end to end, where they are regular; otherwise a list with one element for each item
#   width       the length of each item's value, or NULL where `values` is a list
#   attributes  those of each item's value, or NULL
#   kinds       NULL, or each item's type as kinds.R packs it, where some are lower than that of `values`
#   replay      NULL, or the `items` that R must evaluate (NULL for all), their `sites`, and the `environments` in reach
#   device      with `.keep`, where `values` is, or is to go
#   first_item  on a worker, the number in the whole job of its first item
#   generator   R's generator from before the seed was drawn from it, for a call in which no item `has_drawn`
#   cut         NULL, or a number of items that may end the call. Later ones may not have run
#   has_steps   whether R has yet to finish some values, as afterwards.R says
#   has_failures  whether a rewrite of gpuize() has put errors in the place of some values
#   has_pointers  whether some values may be data.tables
#   seeds_itself  whether items may call set.seed() on the session's own generator
#   effects     what items have left for R to print, by item
#   items, seed, replayed, report, show_progress

# `own` is the twin's `own_arguments()`. `item_call(i)` is the call that names an item in a condition. With a
# `template`, work ends at the first value that does not fit it. `in_base()` replaces the job in a fallback, and its
# value becomes `whole`. `cut` says how workers can share the job.
run_job <- function(job, FUN, items, own, item_call, template = NULL, in_base = NULL, cut = cut_by(),
                    call = sys.call(sys.parent())) {
  if (inherits(own$.device, "gpuapply_intercept")) {
    return(own$.device(job, FUN, items, own, item_call, template, in_base, cut))
  }
  check_flag(own$.fallback, ".fallback")
  check_flag(own$.future, ".future")
  if (!is.null(own$.seed)) check_seed(own$.seed, items)
  results <- new_results(items)
  results$seed <- own$.seed
  on.exit(give_back_unused_seed(results))
  fault <- if (own$.future) run_on_workers(job, FUN, own, results, cut) else run_here(job, FUN, own, results)
  results$reads_first_labels <- isTRUE(own$reads_first_labels)
  if (!is.null(fault)) {
    if (!own$.fallback || fault$kind != "refused") stop_fault(fault, call)
    return(finish_in_r(results, {
      notify_fallback(fault, call)
      fall_back_anywhere(job, FUN, own, results, template, in_base, cut)
    }))
  }
  if (isTRUE(results$has_steps)) finish_items(results)
  finish_tables(results)
  if (!is.null(results$replay)) {
    in_r <- job_for_r(job, own)
    if (!is.null(results$cut)) in_r <- going_on_after_cut(in_r, job, FUN, own, results, item_call, template, call)
    return(finish_in_r(results, replay(in_r, results, item_call, template, call)))
  }
  # vapply() stops at the first value that does not fit.
  take_effects_to(results, if (is.null(template)) Inf else first_misfit(results, template))
  state$last_run <- list(items = items, replayed = 0, report = results$report)
  results
}

# FUN may keep the text of its arguments, as t.test() and data.frame() do. So beside a job there may be `in_r`, which
# does the same in the original's words.
job_for_r <- function(job, own) {
  holding(get0("in_r", environment(job), inherits = FALSE, ifnotfound = job), own$holds)
}

# `work` evaluates items in R. It is reported however it ends.
finish_in_r <- function(results, work) {
  results$replayed <- 0
  start <- Sys.time()
  on.exit(state$last_run <- list(
    items = results$items, replayed = results$replayed, report = results$report,
    replay_seconds = seconds_since(start) - sum(results$later_seconds)
  ))
  force(work)
  results
}

fall_back_anywhere <- function(job, FUN, own, results, template, in_base, cut) {
  is_done <- own$.future && is.null(in_base) && fall_back_on_workers(job, FUN, own, results, template, cut)
  if (!is_done) fall_back(job_for_r(job, own), results, template, in_base)
}

new_results <- function(items) {
  results <- new.env(hash = FALSE, parent = emptyenv())
  results$items <- items
  results
}

# In this process, as against on the workers of a `future` plan.
run_here <- function(job, FUN, own, results) {
  with_generator_of(own, {
    fault <- with_awaited_arguments(results, function() {
      with_progress(results, run_on_device(job, FUN, results$items, job_settings(own), results))
    })
    if (state$asking$has_asked && is.null(own$.seed)) results$seeds_itself <- TRUE
  })
  if (identical(results$report$why, "no_gpu") && is.null(state$has_looked_for_gpu)) notify_unregistered_gpu()
  fault
}

# The one call into the bridge. Fills `results`, and returns NULL or a fault.
run_on_device <- function(job, FUN, items, settings, results) {
  .Call(C_run_job, job, FUN, items, settings, results)
}

# With no items there is nothing to compile, and base R gives the answer.
without_items <- function(answer) {
  force(answer)
  state$last_run <- list(items = 0, replayed = 0)
  answer
}
