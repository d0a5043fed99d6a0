# The jobs of one gpuize(), which make a batch. They share its arguments, and gpuLastRun() reports their sum.

new_batch <- function(own, has_several) {
  list2env(parent = emptyenv(), list(
    own = own, has_several = has_several, has_passed_over = FALSE, jobs = 0L, masks = list(),
    last_run = list(items = 0, replayed = 0)
  ))
}

# run_job() for a site. A rewrite may have given the site:
#   holds     "all" or "first", to have the items' conditions in `results$held` and not signalled (gpuize-held.R)
#   seeds     a function that gives the original's own `.seed`
#   check     a function of the job and FUN that refuses what the original would do otherwise
#   can_keep  TRUE if it attends to `.keep`
#   is_apart  TRUE if the original's items run elsewhere, so that their set.seed() leaves this session's generator alone
run_site_job <- function(site, job, FUN, items, item_call, template = NULL, in_base = NULL, cut = cut_by()) {
  batch <- site$batch
  own <- own_for(site, FUN)
  if (!is.null(site$check)) site$check(job, FUN)
  generator <- save_generator()
  results <- counted(batch, run_job(job, FUN, items, own, item_call, template, in_base, cut, site$written))
  if (isTRUE(site$is_apart) && isTRUE(results$seeds_itself)) restore_generator(generator)
  if (isTRUE(results$may_draw) || isTRUE(results$has_drawn)) advance_seed(batch)
  if (!is.null(site$holds)) take_held(results, batch)
  results
}

own_for <- function(site, FUN) {
  own <- site$batch$own
  if (own$.keep && !isTRUE(site$can_keep)) {
    stop_argument("`.keep` is for a single call of apply(), sapply() or another function that has a twin.")
  }
  if (is.null(own$.seed) && !is.null(site$seeds)) own$.seed <- site$seeds()
  # Beside the user's own loop, one such as `sapply(d, class)` is not worth a refusal.
  if (site$batch$has_several && is_from_base(FUN)) own$.fallback <- TRUE
  c(own, site[intersect(c("holds", "reads_first_labels"), names(site))])
}

is_from_base <- function(FUN) is.primitive(FUN) || identical(topenv(environment(FUN)), .BaseNamespaceEnv)

counted <- function(batch, code) {
  batch$jobs <- batch$jobs + 1L
  earlier <- state$last_run
  on.exit(if (!identical(state$last_run, earlier)) batch$last_run <- sum_of_runs(batch$last_run, state$last_run))
  unmasked(batch, code)
}

sum_of_runs <- function(first, second) {
  for (field in c("items", "replayed", "replay_seconds")) second[[field]] <- sum(first[[field]], second[[field]])
  second$elapsed <- NULL
  if (is.null(first$report) || is.null(second$report)) return(`$<-`(second, "report", c(first$report, second$report)))
  both <- list(first$report, second$report)
  second$report <- joined_report(both)
  second$report$device <- unique(second$report$device)
  for (time in report_times()) second$report[[time]] <- sum(unlist(lapply(both, `[[`, time)))
  second
}

note_step <- function(batch, text) {
  if (!is.null(batch$last_run$report)) batch$last_run$report$r_steps <- c(batch$last_run$report$r_steps, text)
}

# An item that R evaluates after its job has been reported, perhaps after gpuize() has returned.
note_late_replay <- function(batch, seconds) {
  last <- state$last_run
  is_last <- identical(last[names(last) != "elapsed"], batch$last_run)
  batch$last_run <- sum_of_runs(batch$last_run, list(replayed = 1, replay_seconds = seconds))
  if (is_last) state$last_run <- c(batch$last_run, elapsed = last$elapsed + seconds)
}

# So that two loops under one `.seed` do not draw the same numbers.
advance_seed <- function(batch) {
  if (is.numeric(batch$own$.seed)) batch$own$.seed <- with_seed(batch$own$.seed, draw_seed())
}

words_of_lapply <- quote(FUN(X[[i]]))

# Runs `FUN(varying[[1]][[i]], varying[[2]][[i]], <shared>, ...)`, where `...` is that of `frame`. `words` is that call
# as the original writes it, such as `.f(.x[[i]], .y[[i]])`.
run_over <- function(site, FUN, varying, shared = list(), frame = NULL, words = NULL) {
  sizes <- lengths(varying, use.names = FALSE)
  # The compiler knows these words.
  if (identical(words, words_of_lapply)) {
    job <- with_dots(job_in_words(words, FUN, varying), frame)
    return(run_site_job(site, job, FUN, sizes, element_call, cut = cut_elements(varying[[1L]])))
  }
  job <- with_dots(mapply_job(FUN, varying, sizes, shared), frame)
  if (!is.null(words)) delayedAssign("in_r", with_dots(job_in_words(words, FUN, varying), frame), , environment(job))
  run_site_job(site, job, FUN, max(sizes), element_call, cut = cut_dots(environment(job), sizes))
}

job_in_words <- function(words, FUN, varying) {
  items <- max(lengths(varying))
  varying <- lapply(varying, function(x) if (length(x) < items) rep(x, length.out = items) else x)
  roots <- vapply(arguments_of(words), root_of, "")
  variables <- if (is.call(words[[2L]][[2L]])) list(.l = varying) else structure(varying, names = roots)
  variables[[head_of(words)]] <- FUN
  function_of("i", words, list2env(variables, parent = topenv()))
}

with_dots <- function(job, frame) {
  if (is.null(frame) || eval(quote(...length()), frame) == 0L) return(job)
  environment(job)[["..."]] <- frame[["..."]]
  `body<-`(job, value = as.call(c(as.list(body(job)), quote(...))))
}
