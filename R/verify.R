gpuVerify <- function(call, n = 100) {
  if (!is.numeric(n) || !isTRUE(n >= 1)) stop_argument("`n` must be one number, of 1 or more.")
  call <- substitute(call)
  report <- NULL
  value <- intercept_job(call, parent.frame(), "gpuVerify", function(job, FUN, items, own, ...) {
    own$.fallback <- own$.keep <- FALSE
    seconds <- seconds_for(results <- run_job(job, FUN, items, own, ..., call = call))
    run <- gpuLastRun()
    seconds <- max(seconds - run$compile_seconds, run$kernel_seconds)
    if (run$cache != "memory" && seconds < first_launch_seconds) {
      own$.seed <- results$seed
      seconds <- seconds_for(quietly(run_job(job, FUN, items, own, ...)))
    }
    report <<- compared_with_r(job, results, n, seconds, run)
    results
  })
  if (is.null(report)) stop_argument("The call has no items, so there is nothing to verify.")
  structure(c(report, list(value = value)), class = "gpuapply_verification")
}

# A first launch opens the device, and a driver may finish compiling in it, so a short one is timed again.
first_launch_seconds <- 5

seconds_for <- function(code) {
  start <- Sys.time()
  force(code)
  seconds_since(start)
}

# A sample this quick is timed a few times more, since the first includes compiling FUN to byte code.
quick_seconds <- 0.25

# The two timings of a tiny FUN differ by less than their noise.
least_share_of_work <- 0.1

compared_with_r <- function(job, results, n, seconds, run) {
  items <- unique(round(seq(1, results$items, length.out = min(trunc(n), results$items))))
  in_r <- function(job) quietly(evaluate_again(job, items, results$seed))
  r_seconds <- seconds_for(wanted <- in_r(job))
  if (r_seconds < quick_seconds) r_seconds <- min(replicate(3L, seconds_for(in_r(job))))
  # Picking an item's arguments and stream is work that base R does far faster.
  idle_job <- without_work(job)
  overhead <- min(replicate(3L, seconds_for(in_r(idle_job))))
  base_seconds <- max(r_seconds - overhead, least_share_of_work * r_seconds) * results$items / length(items)
  gaps <- do.call(rbind, Map(gaps_between, lapply(items, item_value, results), wanted))
  list(
    device = run$device, items = run$items, replayed = run$replayed, checked = items,
    largest_difference = max(gaps[, 1L]), largest_relative_difference = max(gaps[, 2L]),
    worst_item = if (any(gaps > 0)) items[[which.max(gaps[, 2L])]] else NA_real_,
    seconds = seconds, compile_seconds = run$compile_seconds, base_seconds = base_seconds,
    speed_up = base_seconds / seconds
  )
}

without_work <- function(job) {
  environment(job) <- list2env(list(FUN = list), parent = environment(job))
  job
}

print.gpuapply_verification <- function(x, ...) {
  figure <- function(number) format(signif(number, 2L), big.mark = ",")
  difference <- if (is.na(x$worst_item)) {
    "none, they are identical"
  } else if (is.infinite(x$largest_difference)) {
    sprintf("item %.0f has another type, shape, name, whole number or missing value", x$worst_item)
  } else {
    sprintf("%.2g, and %.2g relative (item %.0f)", x$largest_difference, x$largest_relative_difference, x$worst_item)
  }
  writeLines(c(
    sprintf("%d of %.0f items on %s were repeated in base R.", length(x$checked), x$items, toString(x$device)),
    if (x$replayed > 0) sprintf("R had replayed %.0f of all the items.", x$replayed),
    paste("Largest difference:", difference),
    sprintf("Estimated speed-up: %s (%s s, not %s s)", figure(x$speed_up), figure(x$seconds), figure(x$base_seconds)),
    if (x$compile_seconds > 0) sprintf("Compiling took %s s more, which later calls save.", figure(x$compile_seconds))
  ))
  invisible(x)
}
