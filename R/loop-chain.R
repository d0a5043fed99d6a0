# A loop whose turns depend on each other runs as one item, which has a copy of each variable and returns them all.

run_chain <- function(loop, dependence) {
  loop$items <- 1
  chain <- planned_chain(loop)
  # The item removes nothing, so a function of the user's could find what the turn before has set.
  if (any(loop$removed %in% chain$inputs)) refuse_reflection(loop, loop$code[[4L]])
  values <- loop$variables[[1L]]
  results <- launch_chain(loop, chain, values, chain$returned, dependence)
  # R can hold what a device cannot return, such as a fitted model, so it runs the last turn if that sets them anew.
  is_split <- !is.null(results$fault) && length(values) > 1L && length(chain$lasting) < length(chain$returned)
  if (is_split) results <- launch_chain(loop, chain, values[-length(values)], chain$lasting, dependence)
  if (!is.null(results$fault) && is.null(results$stale)) stop_loop(results$fault)
  if (!is.null(results$replay) || !is.null(results$fault)) return(replay_chain(loop, chain, results))

  held <- results$values[[1L]]
  names(held) <- if (is_split) chain$lasting else chain$returned
  list2env(lapply(held[lengths(held) > 0L], `[[`, 1L), loop$env)
  functions <- chain$functions[names(chain$functions) %in% names(held)[lengths(held) > 0L]]
  list2env(lapply(functions, eval, loop$env), loop$env)
  unbind(loop$removed, loop$env)
  take_effects_to(results, 1)
  if (is_split) run_in_r(loop, first = loop$turns)
  NULL
}

replay_chain <- function(loop, chain, results) {
  run_in_r(loop)
  sites <- in_users_words(results$replay$sites, chain$origins, loop)
  if (loop$turns > heavy_count) notify_turns_in_r(sites, loop$turns, loop$turns)
  NULL
}

# `inputs` are the variables that the loop may read before it sets them, and `lasting` those that a last turn may leave
# as they were, or read.
planned_chain <- function(loop) {
  inputs <- intersect(loop$changed, outer_names(block(loop$helpers, `[[<-`(loop$code, 3L, 0L))))
  always <- if (!has_jump(loop$body)) unlist(lapply(statements_of(loop$body), set_by))
  inputs <- union(inputs, intersect(loop$pushed, names(loop$saved)))
  if (reads_by_string(loop)) inputs <- union(inputs, setdiff(loop$changed, c(always, names(loop$variables))))
  start <- values_in(inputs, loop$env, inherits = TRUE)
  # The call of `t(x)` needs no variable `t`.
  start <- start[!(vapply(start, is.function, NA) & !names(start) %in% names(loop$saved))]
  origins <- new.env(parent = emptyenv())
  returned <- setdiff(loop$changed, loop$removed)
  list(
    inputs = inputs, unsure = setdiff(loop$changed, c(inputs, always, names(loop$variables))), start = start,
    body = with_flags(loop$body, origins), origins = origins$pairs, returned = returned,
    lasting = setdiff(returned, setdiff(always, inputs)),
    functions = function_locals(assignments_in(loop$body), loop$pushed)
  )
}

# The code, with each assignment followed by raising its variable's flag.
with_flags <- function(code, origins, is_used = FALSE) {
  if (is.null(assignments_in(code))) return(code)
  rewritten <- code
  are_used <- used_parts(code, is_used)
  for (k in which(vapply(code, is.call, NA))) rewritten[[k]] <- with_flags(code[[k]], origins, are_used[[k]])
  origins$pairs <- c(origins$pairs, list(list(rewritten = rewritten, written = code)))
  if (!head_of(code) %in% c(assigners, "for")) return(rewritten)
  flag <- assignment(flag_of(root_of(code[[2L]])), TRUE)
  if (head_of(code) == "for") block(flag, rewritten) else followed_by(rewritten, flag, is_used)
}

used_parts <- function(code, is_used) {
  k <- seq_along(code)
  if (head_of(code) %in% loopers) return(k < length(code))
  switch(head_of(code), `{` = is_used & k == length(code), `if` = is_used | k == 2L, k > 0L)
}

launch_chain <- function(loop, chain, values, returned, dependence) {
  is_surely_set <- returned %in% c(names(loop$variables), intersect(loop$pushed, names(chain$start)))
  held <- Map(returned, is_surely_set, f = function(name, is_surely_set) {
    value <- call("list", if (name %in% names(chain$functions)) TRUE else as.name(name))
    if (is_surely_set) value else call("if", flag_of(name), value)
  })
  code <- block(
    lapply(names(chain$start), function(name) assignment(name, added_name("start", name))),
    lapply(c(chain$unsure, lapply(loop$changed, flag_of)), assignment, FALSE),
    unname(Map(assignment, names(loop$helpers), loop$helpers)),
    list(chain_code(loop, chain$body)), as.call(c(quote(list), unname(held)))
  )
  constants <- list(.gpuize_values = values, .gpuize_on_current = on_current_generator, .gpuize_on = on_stream_of_item)
  results <- new_results(1)
  results$seed <- if (is.list(loop$own$.seed)) loop$own$.seed[1L] else loop$own$.seed
  if (chain_streams(loop) == "current") results$draws_on_current <- TRUE
  results <- launch_job(loop, job_in(loop, code, chain$start, constants), results, origins = chain$origins)
  give_back_unused_seed(results)
  # An input that the job lacks does not exist, and R has the words for that.
  if (!all(results$stale %in% chain$inputs)) refuse_hidden_reader(loop, results$stale)
  if (chain_streams(loop) == "none" && !is.null(results$has_drawn)) refuse_drawing_chain(loop, dependence)
  results
}

# Without `.seed` the item draws from R's "current" generator, and with it from a stream for "each" turn.
chain_streams <- function(loop) {
  seed <- loop$own$.seed
  kinds <- RNGkind()
  is_known <- all(
    any(!loop$called %in% c(harmless, never_drawing, called_by_jobs)), loop$own$.precision == "double", !is.list(seed),
    kinds[2:3] == c("Inversion", "Rejection"),
    !is.null(seed) | kinds[[1L]] %in% c("Mersenne-Twister", "L'Ecuyer-CMRG")
  )
  if (!is_known) "none" else if (is.null(seed)) "current" else "each"
}

chain_code <- function(loop, body) {
  looping <- function(body) call("for", loop$code[[2L]], quote(.gpuize_values), body)
  switch(
    chain_streams(loop),
    none = looping(body),
    # The generator's state reaches the device only for an item that may draw.
    current = block(quote(.gpuize_on_current(stats::runif(0L))), looping(body)),
    each = block(
      quote(.gpuize_turn <- 0L),
      looping(block(quote(.gpuize_turn <- .gpuize_turn + 1L), quote(.gpuize_on(.gpuize_turn)), list(body)))
    )
  )
}

refuse_drawing_chain <- function(loop, dependence) {
  through <- if (nzchar(dependence$name)) sprintf(" through `%s`", dependence$name) else ""
  refuse_loop(
    loop, sprintf("its passes draw random numbers, and depend on each other%s", through),
    "such a loop needs R's default generator, double precision, and no list for `.seed`", dependence$code
  )
}
