# gpuize()'s rewrites for boot. The original draws the resamples, so they are R's own for the same seed.

boot_rewrites <- function() list(boot = rewrite_boot, tsboot = rewrite_boot)

rewrite_boot <- function(site) {
  call <- match.call(site$original, site$call)
  if (is.null(call[["statistic"]])) return(passed_over(site))
  statistic <- eval(call[["statistic"]], site$env)
  site$check <- cluster_check_of_boot(call, site)
  call$parallel <- "no"
  simulator <- simulator_in(call, site)
  if (!is.null(simulator)) call$ran.gen <- function(data, mle) data
  original <- original_with(site, "statistic", call[names(call) != "statistic"])
  if (!is.function(statistic)) return(passed_over(site, original(statistic)))
  resample <- function() with_simulated_data(record_calls(original, further_arguments(site)), simulator, site)
  seed <- site$batch$own$.seed
  record <- if (is.numeric(seed)) with_seed(seed, resample()) else resample()
  results <- run_calls(site, statistic, record)
  value <- record$value
  if (isTRUE(record$is_simulated_in_r) || value$sim == "model") note_step(site$batch, "ran.gen()")
  statistics <- if (has_plain_statistics(results, value)) statistics_in(results) else fed(original, results)
  for (field in intersect(c("t0", "t"), names(value))) value[field] <- statistics[field]
  value$statistic <- statistic
  value$call <- match.call(site$original, site$written)
  value
}

cluster_check_of_boot <- function(call, site) {
  how <- if (is.null(call[["parallel"]])) getOption("boot.parallel") else eval(call[["parallel"]], site$env)
  cluster <- if (identical(how, "snow")) eval(call[["cl"]], site$env)
  if (!is.null(cluster)) exports_check(cluster, site$written)
}

# The `ran.gen` of a parametric bootstrap, or NULL.
simulator_in <- function(call, site) {
  sim <- call[["sim"]]
  if (!is.call(sim) && identical(eval(sim, site$env), "parametric")) eval(call[["ran.gen"]], site$env)
}

# Puts a data set from `ran.gen` in each call but the first. One item makes all, since they draw on one generator.
with_simulated_data <- function(record, ran.gen, site) {
  if (is.null(ran.gen)) return(record)
  data <- record$value$data
  mle <- record$value$mle
  resamples <- seq_along(record$calls)[-1L]
  job <- function(i) sole_item(on_current_generator(lapply(resamples, function(r) ran.gen(data, mle))))
  sets <- value_on_current_generator(job, ran.gen, site$batch)
  record$is_simulated_in_r <- is.null(sets)
  if (is.null(sets)) sets <- job(1L)
  record$calls[resamples] <- Map(function(call, set) `[<-`(call, 1L, list(set)), record$calls[resamples], sets)
  record$value$ran.gen <- ran.gen
  record
}

# The value of a job of one item, or NULL if a device cannot give it.
value_on_current_generator <- function(job, FUN, batch) {
  if (inherits(batch$own$.device, "gpuapply_intercept")) return(NULL)
  results <- new_results(1)
  results$draws_on_current <- TRUE
  fault <- unmasked(batch, run_here(job, FUN, replace(batch$own, ".seed", list(NULL)), results))
  if (!is.null(fault) || !is.null(results$replay)) return(NULL)
  if (isTRUE(results$has_steps)) finish_items(results)
  if (!is.null(results$effects)) take_effects(results)
  batch$last_run <- sum_of_runs(batch$last_run, list(report = results$report))
  sole_value(results)
}

# boot()'s first item is the data as they are. tsboot() need not have that one.
has_plain_statistics <- function(results, value) {
  is_plain_table(results) && is.null(results$kinds) && results$items == max(nrow(value$t), 1L) + 1L
}

statistics_in <- function(results) {
  resampled <- results$values[-seq_len(results$width)]
  list(t0 = item_value(1, results), t = matrix(resampled, ncol = results$width, byrow = TRUE))
}
