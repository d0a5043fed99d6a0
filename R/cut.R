# A launch is cut short after an item that may end the call, and leaves the later ones to R (bridge/src/scout.rs). If R
# does get to those, they go back to a device as a job of their own.

# `in_r`, the job as R replays it, but with the values of that later job.
going_on_after_cut <- function(in_r, job, FUN, own, results, item_call, template, call) {
  force(in_r)
  delayedAssign("later", run_after_cut(job, FUN, own, results, item_call, template, call))
  function(i) {
    if (i <= results$cut) return(in_r(i))
    results$replayed <- results$replayed - 1
    force(later)
    later[[i - results$cut]]
  }
}

run_after_cut <- function(job, FUN, own, results, item_call, template, call) {
  # Earlier items have their values, or have been replayed, up to the one that R is at.
  before <- results$cut <- results$item - 1L
  own$generator <- generator_in_force(own)
  own$false_alarms <- sum(own$false_alarms, 1)
  # An earlier item may have another length, and then all keep their labels.
  own$.keep <- own$.future <- own$reads_first_labels <- FALSE
  if (!is.null(results$seed) && !isTRUE(results$seeds_itself)) own$.seed <- seed_after(before, results$seed)
  results$effects <- NULL
  naming <- function(i) item_call(results$item <- before + i)
  later <- run_job(shifted_job(job, before), FUN, results$items - before, own, naming, template, call = call)
  both <- sum_of_runs(list(replayed = results$replayed, report = results$report), state$last_run)
  list2env(both[c("replayed", "report")], results)
  results$later_seconds <- sum(unlist(later$report[report_times()]))
  if (!is.null(later$has_drawn)) results$has_drawn <- TRUE
  take_list(later)
}

shifted_job <- function(job, before) {
  shifted <- function(i) job(before + i)
  environment(shifted)$in_r <- function(i) job_for_r(job, NULL)(before + i)
  shifted
}

seed_after <- function(before, seed) {
  if (is.list(seed)) seed[-seq_len(before)] else structure(seed, state = item_streams(seed)(before + 1))
}
