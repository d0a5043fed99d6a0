# The jobs of one gpuize(), which make a batch. They share its arguments, and gpuLastRun() reports their sum.

new_batch <- function(own, has_several) {
  list2env(parent = emptyenv(), list(
    own = own, has_several = has_several, has_passed_over = FALSE, jobs = 0L, masks = list(),
    last_run = list(items = 0, replayed = 0)
  ))
}

# run_job() for a site. A rewrite may have given the site:
#   holds     "all" or "first", to have the items' conditions in `results$held` and not signalled; see holding()
#   seeds     a function that gives the original's own `.seed`
#   check     a function of FUN that refuses what the original would do otherwise
#   can_keep  TRUE if it attends to `.keep`
#   is_apart  TRUE if the original's items run elsewhere, so that their set.seed() leaves this session's generator alone
run_site_job <- function(site, job, FUN, items, item_call, template = NULL, in_base = NULL, cut = cut_by()) {
  batch <- site$batch
  own <- own_for(site, FUN)
  if (!is.null(site$check)) site$check(FUN)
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

# Evaluates `code`, and leaves R's generator as it was.
keeping_generator <- function(code) {
  generator <- save_generator()
  on.exit(restore_generator(generator))
  code
}

with_seed <- function(seed, code) {
  keeping_generator({
    set.seed(seed)
    code
  })
}

# Runs `FUN(varying[[1]][[i]], varying[[2]][[i]], <shared>, ...)`, where `...` is that of `frame`.
run_over <- function(site, FUN, varying, shared = list(), frame = NULL) {
  sizes <- lengths(varying, use.names = FALSE)
  job <- mapply_job(FUN, varying, sizes, list(), NULL)
  variables <- environment(job)
  held <- structure(sprintf("more%d", seq_along(shared)), names = names(shared))
  list2env(structure(shared, names = held), variables)
  has_dots <- !is.null(frame) && eval(quote(...length()), frame) > 0L
  if (has_dots) variables[["..."]] <- frame[["..."]]
  body(job) <- as.call(c(as.list(body(job)), lapply(held, as.name), if (has_dots) quote(...)))
  run_site_job(site, job, FUN, max(sizes), element_call, cut = cut_dots(variables, sizes))
}

# Whether every item gave as many bare numbers, and no condition.
is_plain_table <- function(results) isTRUE(results$width > 0) && is.null(results$attributes[["class"]])

# Conditions that the original is to deal with -------------------------------------------------------------------------

# The job as R replays it: an item that raises conditions gives them as its value. With `holds = "first"`, the items
# after a failure are skipped.
holding <- function(job, holds) {
  if (is.null(holds)) return(job)
  force(job)
  is_over <- FALSE
  function(i) {
    if (is_over) return(structure(list(), class = c("gpuapply_skipped", "gpuapply_held")))
    outcome <- new.env(parent = emptyenv())
    hold_conditions(job(i), outcome, NULL)
    if (length(outcome$conditions) == 0L) return(outcome$value)
    is_over <<- outcome$failed && holds == "first"
    conditions <- lapply(outcome$conditions, `[[`, "condition")
    structure(list(value = if (!outcome$failed) outcome$value, conditions = conditions), class = "gpuapply_held")
  }
}

# Moves the conditions to `results$held`, a list with an element for each item, and leaves the bare values.
take_held <- function(results, batch) {
  if (!is.null(results$width) || !isTRUE(results$replayed > 0)) return()
  items <- which(vapply(results$values, inherits, NA, "gpuapply_held"))
  if (length(items) == 0L) return()
  held <- results$values[items]
  batch$last_run$replayed <- batch$last_run$replayed - sum(vapply(held, inherits, NA, "gpuapply_skipped"))
  results$held <- vector("list", results$items)
  results$held[items] <- lapply(held, `[[`, "conditions")
  results$values[items] <- lapply(held, `[[`, "value")
}

has_failed <- function(results) any(vapply(unlist(results$held, recursive = FALSE), inherits, NA, "error"))

# A function of an item's number that signals its conditions, as FUN would have if `call` had been its call. It needs
# nothing but base R, since it may go to a worker.
signaller <- function(held) {
  signal <- function(item, call = sys.call()) {
    for (condition in held[[item]]) {
      if (is.call(condition$call) && identical(condition$call[[1L]], quote(FUN))) condition$call <- call
      if (inherits(condition, "error")) stop(condition)
      if (inherits(condition, "warning")) warning(condition) else message(condition)
    }
  }
  `environment<-`(signal, list2env(list(held = held), parent = baseenv()))
}
