# R evaluates the items that a device could not finish, in order and each on its own random-number stream.

# Replay is heavy when it takes more than this share of the items, and more than this many.
heavy_share <- 0.01
heavy_count <- 100

replay <- function(job, results, item_call, template, call) {
  items <- results$replay$items
  if (is.null(items)) {
    items <- seq_len(results$items)
  } else if (!is.null(template)) {
    items <- items[items <= first_misfit(results, template, skipped = items)]
  }

  # Conditions wait until the variables have been compared, since the caller's handlers may well change some.
  outcome <- new.env(parent = emptyenv())
  evaluate <- function() {
    hold_conditions(outcome = outcome, results = results, with_output = TRUE, {
      values <- evaluate_items(job, items, results, template)
      if (!is.null(results$effects) && length(values) == length(items)) take_effects(results)
      values
    })
    if (!is.null(results$effects)) note_steps(results)
  }
  changed <- checked(changed_variable(results$replay$environments, evaluate), call)
  if (!is.null(changed) && !outcome$failed) stop_changed_variable(changed, call)
  for (held in outcome$conditions) {
    signal_again(held$condition, item_call(held$item))
    cat(held$output)
  }

  merge_values(results, items[seq_along(outcome$value)], outcome$value)
  if (results$replayed > max(heavy_count, heavy_share * results$items)) notify_heavy_replay(results, call)
}

# Calls `evaluate`, and gives the name of a variable that it changed, or NULL. By a slip, lme4 leaves its optimizer's
# warnings in the workspace, which is no doing of FUN's.
changed_variable <- function(environments, evaluate) {
  workspace <- globalenv()
  litter <- function() mget(intersect("curWarnings", names(workspace)), workspace)
  before <- litter()
  .Call(C_changed_variable, environments, function() {
    evaluate()
    if (isNamespaceLoaded("lme4")) {
      rm(list = names(litter()), envir = workspace)
      list2env(before, workspace)
    }
  })
}

# Jobs count in integers, as their twins do, unless there are too many items.
item_number <- function(item) if (item <= .Machine$integer.max) as.integer(item) else item

# The items' values as a list, up to the first that does not fit the template.
evaluate_items <- function(job, items, results, template) {
  run <- function(item) forceAndCall(1L, job, item)
  if (!is.null(results$seed) && !isTRUE(results$seeds_itself)) {
    generator <- save_generator()
    on.exit(restore_generator(generator))
    stream_of <- item_streams(results$seed)
    run <- function(item) {
      stream <- stream_of(item)
      set_generator(stream)
      on.exit(if (!identical(globalenv()$.Random.seed, stream)) results$has_drawn <- TRUE)
      forceAndCall(1L, job, item)
    }
  }
  values <- list()
  for (item in items) {
    if (!is.null(results$effects)) take_effects(results, item)
    results$item <- item_number(item)
    results$replayed <- results$replayed + 1
    value <- run(results$item)
    values[length(values) + 1L] <- list(value)
    if (inherits(value, "gpuapply_last")) results$effects <- NULL
    if (!is.null(template) && !fits_template(value, template)) break
  }
  values
}

# The same, for items whose job has been reported already.
evaluate_again <- function(job, items, seed) evaluate_items(job, items, list2env(list(seed = seed, replayed = 0)), NULL)

# For code that has had its effects already: it prints and signals nothing, and leaves R's generator alone.
once_more <- function(code) {
  utils::capture.output(value <- keeping_generator(quietly(code)))
  value
}

# Leaves in `outcome` the `value` of `code`, whether it `failed`, and its `conditions`, each with its item.
# `with_output` holds what is printed after each too, since a handler of that condition may end the call.
hold_conditions <- function(code, outcome, results, with_messages = TRUE, with_output = FALSE) {
  outcome$conditions <- list()
  output <- if (with_output) output_holder()
  if (with_output) on.exit(outcome$conditions <- Map(c, outcome$conditions, output = output$release()))
  hold <- function(condition) {
    if (with_output) output$mark()
    outcome$conditions[[length(outcome$conditions) + 1L]] <- list(condition = condition, item = results$item)
  }
  # An argument that failed when the compiler asked for it is now evaluated again, and R remarks on that.
  restarting <- gettext("restarting interrupted promise evaluation", domain = "R")
  outcome$failed <- FALSE
  outcome$value <- tryCatch(
    withCallingHandlers(
      code,
      warning = function(condition) {
        if (may_be_caught_as_error()) return()
        if (!identical(conditionMessage(condition), restarting)) hold(condition)
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) {
        if (!with_messages) return()
        hold(condition)
        tryInvokeRestart("muffleMessage")
      }
    ),
    error = function(condition) {
      outcome$failed <- TRUE
      hold(condition)
    }
  )
}

# Diverts output from the first `mark()` on. `release()` ends that, and gives the text that followed each mark.
output_holder <- function() {
  depth <- sink.number()
  held <- NULL
  starts <- numeric()
  mark <- function() {
    # Code that has diverted output itself must find its own diversion on top.
    if (is.null(held) && sink.number() == depth) sink(held <<- rawConnection(raw(), "w"))
    starts[[length(starts) + 1L]] <<- if (is.null(held)) 0 else seek(held)
  }
  release <- function() {
    if (is.null(held)) return(character(length(starts)))
    on.exit(close(held))
    while (sink.number() > depth) sink()
    bytes <- rawConnectionValue(held)
    sizes <- diff(c(starts, length(bytes)))
    vapply(seq_along(starts), function(k) rawToChar(bytes[starts[[k]] + seq_len(sizes[[k]])]), "")
  }
  list(mark = mark, release = release)
}

# Under `options(warn = 2)`, the caller's handlers decide whether a warning becomes an error for FUN's own tryCatch().
may_be_caught_as_error <- function() {
  is_catcher <- function(f) identical(f, tryCatch) || identical(f, evaluate_items)
  getOption("warn") >= 2L &&
    identical(Find(is_catcher, lapply(seq_len(sys.nframe()), sys.function), right = TRUE), tryCatch)
}

signal_again <- function(condition, call) {
  condition$call <- call
  signal <- if (inherits(condition, "error")) stop else if (inherits(condition, "warning")) warning else message
  signal(condition)
}

# R evaluates every item, and its conditions and side effects are left alone.
fall_back <- function(job, results, template, in_base) {
  if (is.null(in_base)) {
    results$values <- evaluate_items(job, seq_len(results$items), results, template)
  } else {
    on.exit(results$replayed <- as.double(results$items))
    results$whole <- evaluate_items(function(i) in_base(), 1L, results, NULL)
  }
}
