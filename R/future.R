# `.future = TRUE` gives each worker of the user's plan a shard of the items. Workers do only the device's part: this
# process joins their results and replays what they leave, so conditions are those of a local run.

# How a job is cut. `variables(items)` replaces those of the job's own variables that run over the items, so that it
# does just `items`, counting them from 1. A shard has a multiple of `grain` items.
cut_by <- function(variables = function(items) list(), grain = 1) {
  list(variables = variables, grain = grain)
}

grains_of <- function(items, grain) {
  ceiling(items[[1L]] / grain):(items[[length(items)]] / grain)
}

# For a scheduler that takes any number of jobs.
most_shards <- 100

# Fills `results`, and returns NULL or a fault, as `run_here()` does.
run_on_workers <- function(job, FUN, own, results, cut) {
  if (!requireNamespace("future", quietly = TRUE)) stop_argument("`.future = TRUE` needs the package future.")
  job_settings(own)
  if (own$.keep) stop_argument("`.keep` cannot leave a result on the workers of `.future = TRUE`.")
  asked_for <- character()
  repeat {
    shared <- share_out(job, FUN, own, results$items, cut, run_shard, asked_for)
    parts <- shared$parts
    wanted <- setdiff(unlist(lapply(parts, `[[`, "asked_for")), asked_for)
    if (length(wanted) == 0L) break
    asked_for <- c(asked_for, wanted)
  }
  for (part in parts) if (!is.null(part$fault)) return(part$fault)
  # The seed that the workers used is now drawn in earnest.
  states <- if (any(vapply(parts, function(part) isTRUE(part$may_draw), NA))) device_states(results)
  results$has_drawn <- unlist(lapply(parts, `[[`, "has_drawn"))
  if (is.list(states)) return(states)
  join_values(results, parts)
  results$has_steps <- any(unlist(lapply(parts, `[[`, "has_steps")))
  results$seeds_itself <- is.null(own$.seed) && any(unlist(lapply(parts, `[[`, "seeds_itself")))
  results$cut <- first_cut(parts, shared$shards)
  results$replay <- joined_replay(parts, shared$shards, shared$environments)
  results$report <- joined_report(Filter(Negate(is.null), lapply(parts, `[[`, "report")))
  NULL
}

# The workers evaluate a refused call in R, each item on its stream. Says whether that has filled `results`: it has not
# if FUN changes a variable outside itself, which only this process can do.
fall_back_on_workers <- function(job, FUN, own, results, template, cut) {
  own$template <- template
  shared <- share_out(job, FUN, own, results$items, cut, evaluate_shard)
  if (any(vapply(shared$parts, function(part) !is.null(part$changed), NA))) return(FALSE)
  if (is.null(own$.seed) && !is.null(unlist(lapply(shared$parts, `[[`, "has_drawn")))) draw_seed()
  results$replayed <- sum(vapply(shared$parts, `[[`, 0, "replayed"))
  results$values <- list()
  for (part in shared$parts) {
    for (held in part$conditions) signal_again(held$condition, conditionCall(held$condition))
    results$values <- c(results$values, part$value)
    if (length(part$value) < part$items) break
  }
  TRUE
}

# Has each worker do `work(order)` for its shard. Gives the `parts` that come back, the `shards`, and the
# `environments` that the job reaches.
share_out <- function(job, FUN, own, items, cut, work, asked_for = NULL) {
  shards <- shards_of(items, cut$grain, min(future::nbrOfWorkers(), most_shards))
  call_id <- paste(Sys.info()[["nodename"]], basename(tempfile()), sep = "-")
  seed <- if (is.null(own$.seed)) coming_seed() else own$.seed
  futures <- vector("list", length(shards))
  # If this call is left early, as by Ctrl-C, the workers that share its host find this file and stop.
  stop_file <- tempfile("stop")
  on.exit(file.create(stop_file))
  for (k in seq_along(shards)) {
    parcel <- pack_job(job, FUN, cut$variables(shards[[k]]), asked_for)
    order <- list(parcel = parcel, own = own, items = length(shards[[k]]), first = shards[[k]][[1L]], call_id = call_id)
    order$seed <- if (is.list(seed)) seed[shards[[k]]] else seed
    order$own$generator <- generator_in_force(own)
    order$own$.seed <- NULL
    order$stop_file <- stop_file
    futures[[k]] <- tryCatch(start_shard(order, work), error = identity)
  }
  parts <- collect_shards(futures, shards, stop_file, ends_at_error(own))
  on.exit()
  list(parts = parts, shards = shards, environments = parcel$environments)
}

# A list of ranges of items.
shards_of <- function(items, grain, workers) {
  count <- min(workers, items / grain)
  ends <- floor(items / grain * (0:count) / count) * grain
  Map(`:`, ends[-length(ends)] + 1, ends[-1L])
}

start_shard <- function(order, work) {
  globals <- order$parcel$globals
  order$parcel[c("globals", "environments")] <- NULL
  # Large data is the point here, so only a limit of the user's own applies.
  previous <- options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  on.exit(options(previous))
  globals$.gpuapply <- list(run = on_worker, order = order, work = work)
  task <- quote(.gpuapply$run(.gpuapply$order, .gpuapply$work))
  future::future(task, substitute = FALSE, globals = globals, seed = NULL)
}

on_worker <- function(order, work) {
  lapply(order$parcel$namespaces, loadNamespace)
  with_session(order$parcel$session, with_registered_methods(order$parcel$registered, work(order)))
}

run_shard <- function(order) {
  own <- order$own
  if (is.null(own$.device) || identical(own$.device, "gpu")) {
    seat <- take_seat(order$call_id)
    on.exit(unlink(seat$path, recursive = TRUE))
    own[".device"] <- list(device_for_seat(seat$number, gpuDevices(), own$.device))
  }
  results <- list2env(list(items = order$items, seed = order$seed, first_item = order$first), parent = emptyenv())
  results$show_progress <- function(finished) {
    if (file.exists(order$stop_file)) stop_gpuapply("gpuapply_stopped", "The call has ended.")
  }
  state$asked_for <- NULL
  results$fault <- tryCatch(
    run_here(order$parcel$job, order$parcel$FUN, own, results),
    gpuapply_stopped = function(condition) leave_all_to_r(results)
  )
  results$asked_for <- state$asked_for
  results$seed <- results$show_progress <- results$replay$environments <- NULL
  results
}

leave_all_to_r <- function(results) {
  results$replay <- list(sites = list())
  NULL
}

# Gives what hold_conditions() leaves, and the name of a variable that has `changed`.
evaluate_shard <- function(order) {
  items <- seq_len(order$items)
  states <- if (is.list(order$seed)) order$seed else lapply(order$first - 1 + items, item_streams(order$seed))
  results <- list2env(list(items = order$items, seed = states, replayed = 0), parent = emptyenv())
  job <- holding(order$parcel$job, order$own$holds)
  evaluate <- function() hold_conditions(evaluate_items(job, items, results, order$own$template), results, results)
  results$changed <- checked(changed_variable(order$parcel$frames, evaluate))
  results$seed <- NULL
  results
}

# The workers of one call on one host each hold a seat: the first whose folder they can make.
take_seat <- function(call_id) {
  for (number in seq_len(most_shards)) {
    path <- file.path(dirname(tempdir()), paste("gpuapply", call_id, Sys.info()[["nodename"]], number, sep = "-"))
    if (dir.create(path, showWarnings = FALSE)) return(list(number = number, path = path))
  }
  list(number = 1L, path = character())
}

device_for_seat <- function(number, devices, otherwise) {
  gpus <- devices$index[devices$type == "gpu" & devices$doubles]
  if (length(gpus) > 1L) gpus[[(number - 1L) %% length(gpus) + 1L]] else otherwise
}

# Waits for every worker, so that none is left busy, and then gives all the parts or none. A worker's failure stops the
# others, and so may an item that ends the call.
collect_shards <- function(futures, shards, stop_file, ends_at_error) {
  collect <- function(one) {
    part <- if (inherits(one, "error")) one else tryCatch(future::value(one), error = identity)
    may_end <- any(vapply(part$replay$sites, `[[`, NA, "is_error"), !is.null(part$cut))
    if (inherits(part, "error") || (may_end && ends_at_error)) file.create(stop_file)
    part
  }
  parts <- lapply(futures, collect)
  failed <- vapply(parts, inherits, NA, "error")
  if (!any(failed)) return(parts)
  lost <- vapply(shards[failed], function(items) sprintf("%.0f to %.0f", items[[1L]], items[[length(items)]]), "")
  lines <- c(
    "A worker failed, so this call has no result.",
    paste0("* Items ", lost, ": ", vapply(parts[failed], conditionMessage, "")),
    "Each worker needs gpuapply, and memory for its items. Call future::plan() again to replace one that died."
  )
  stop_gpuapply("gpuapply_worker_error", lines, items = shards[failed])
}

join_values <- function(results, parts) {
  forms <- unique(lapply(parts, function(part) list(part$width, part$attributes)))
  if (length(forms) > 1L || is.null(parts[[1L]]$width)) {
    listed <- function(part) if (is.null(part$values)) vector("list", part$items) else take_list(part)
    results$values <- do.call(c, lapply(parts, listed))
    return(invisible())
  }
  stored <- vapply(parts, function(part) kind_of(part$values), 0L)
  if (any(stored != stored[[1L]]) || any(vapply(parts, function(part) !is.null(part$kinds), NA))) {
    results$kinds <- packed_kinds(unlist(lapply(parts, item_kinds)))
  }
  results$values <- unlist(lapply(parts, `[[`, "values"), use.names = FALSE)
  results$width <- parts[[1L]]$width
  results$attributes <- parts[[1L]]$attributes
}

first_cut <- function(parts, shards) {
  cuts <- unlist(Map(function(part, shard) shard[part$cut], parts, shards))
  if (length(cuts) > 0L) cuts[[1L]]
}

joined_replay <- function(parts, shards, environments) {
  replays <- lapply(parts, `[[`, "replay")
  items_of <- function(replay, shard) if (is.null(replay$items) && !is.null(replay)) shard else shard[replay$items]
  items <- as.double(unlist(Map(items_of, replays, shards)))
  sites <- do.call(c, lapply(replays, `[[`, "sites"))
  if (length(items) > 0L) list(items = items, sites = sites, environments = environments)
}
