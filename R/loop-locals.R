# A loop leaves each local as the last turn that set it did. Items log only whether they set it, so its value is
# `pending`: the run notes the turn, and gets the value by running that turn again.

# With few and long turns, one of them in R would outlast all the others on a device. Long work is an inner loop, or a
# product or a system of equations. A factor such as chol()'s would slow every item down if one had to return it.
most_long_turns <- 1024
long_work <- c(
  "for", "while", "repeat", "replicate", "sapply", "vapply", "lapply", "apply", "mapply", "tapply", "%*%", "crossprod",
  "tcrossprod", "solve"
)

# The locals that the last item is to return with its record, or NULL.
locals_from_device <- function(plan, turns) {
  if (plan$turns > most_long_turns || max(turns) < plan$turns) return(NULL)
  wanted <- setdiff(plan$locals, c(names(plan$functions), plan$loop$removed))
  is_long <- length(wanted) > 0L && mentions(block(list(plan$body), plan$loop$helpers), long_work)
  if (is_long && !any(vapply(plan$assignments[plan$roots %in% wanted], keeps_model, NA))) wanted
}

# As in `fit <- lm(y ~ x)`. No device can return that, and it would take a compilation to find out.
keeps_model <- function(code) {
  !is.null(set_by(code)) && is.call(code[[3L]]) && "~" %in% vapply(arguments_of(code[[3L]]), head_of, "")
}

# The locals that are always the same function, with its code.
function_locals <- function(assignments, pushed) {
  roots <- roots_of(assignments)
  defines <- function(code) !is.null(set_by(code)) && head_of(code[[3L]]) == "function"
  is_kept <- vapply(assignments, defines, NA) & !roots %in% c(roots[duplicated(roots)], pushed)
  structure(lapply(assignments[is_kept], `[[`, 3L), names = roots[is_kept])
}

# For each local that outlasts its turn, the finished turns that set it.
setters_of <- function(plan, batch) {
  sapply(setdiff(plan$locals, plan$loop$removed), simplify = FALSE, function(name) {
    column_part(batch$turns, flagged_rows(plan, batch$columns, name, length(batch$turns)))
  })
}

last_setters <- function(batch, last) {
  vapply(batch$setters, function(turns) c(turns[count_up_to(turns, last)], 0)[[1L]], 0)
}

# The turn that R is to run for the sake of the locals: the one that leaves the most. Or NULL.
turn_for_locals <- function(plan, batch, last) {
  turns <- last_setters(batch, last)
  turns <- turns[turns > 0 & !names(turns) %in% names(plan$functions)]
  if (!is.null(batch$wanted)) turns <- turns[turns != plan$turns]
  if (length(turns) > 0L && !last %in% batch$stopped) turns[[which.max(tabulate(match(turns, turns)))]]
}

# The first statements of a turn, if they set all its locals and do nothing else that lasts; or NULL. R then need not
# repeat the rest, which is often the heavy part.
opening_for_locals <- function(run, batch) {
  plan <- run$plan
  if (isTRUE(run$seeds_itself) || length(c(batch$results$effects$items, plan$loop$pushed)) > 0L) return(NULL)
  statements <- statements_of(plan$body)
  count <- length(statements)
  while (count > 0L && !any(roots_of(assignments_in(statements[[count]])) %in% plan$locals)) count <- count - 1L
  opening <- block(statements[seq_len(count)])
  is_apart <- !mentions(block(opening, plan$loop$helpers), c(plan$shared, getters)) && !has_jump(opening)
  if (is_apart && count < length(statements)) opening
}

# The rest of the turn may have changed a local by reference, so such a one is still to come from the whole turn.
run_opening <- function(run, turn, opening) {
  pending <- run$pending
  env <- run$plan$loop$env
  run_in_place(run, turn, opening, is_finished = TRUE)
  left <- values_in(setdiff(names(pending), names(run$pending)), env)
  unsure <- names(left)[vapply(left, has_own_state, NA, env)]
  if (length(unsure) == 0L) return()
  run$pending[unsure] <- pending[unsure]
  settle_locals(run, on_device = FALSE, unsure)
}

# Whether a call could change `x` without assigning to it. A package's closures, such as a glm's family, are spared.
has_own_state <- function(x, env) {
  if (typeof(x) == "closure") {
    x <- environment(x)
    if (!identical(x, emptyenv()) && isNamespace(parent.env(x))) return(FALSE)
  }
  if (typeof(x) == "environment") return(!identical(x, env) && !identical(x, topenv(x)))
  typeof(x) == "list" &&
    (inherits(x, "data.table") || any(vapply(Filter(is.recursive, unclass(x)), has_own_state, NA, env)))
}

note_setters <- function(run, batch, last) {
  plan <- run$plan
  turns <- last_setters(batch, last)
  turns <- turns[turns > run$done]
  run$pending[names(turns)] <- lapply(turns, function(turn) list(turn = turn, start = batch$start))
  functions <- plan$functions[names(plan$functions) %in% names(turns)]
  known <- lapply(functions, function(code) list(eval(code, plan$loop$env)))
  if (last == plan$turns && !is.null(batch$wanted)) {
    known[batch$wanted] <- batch$columns$locals[[length(batch$turns)]]
  }
  leave_locals(run, known)
}

# `held` has each value in a list, and NULL for a local that the turn did not set.
leave_locals <- function(run, held) {
  held <- held[lengths(held) > 0L]
  run$pending[names(held)] <- NULL
  bind_only(lapply(held, `[[`, 1L), as.character(names(held)), run$plan$loop$env)
}

settle_locals <- function(run, on_device, locals = names(run$pending)) {
  pending <- run$pending[locals]
  turns <- vapply(pending, `[[`, 0, "turn")
  for (turn in unique(turns)) {
    wanted <- names(pending)[turns == turn]
    job <- job_for(run$plan, as.integer(turn), pending[[wanted[[1L]]]]$start, wanted, is_logging = FALSE)
    run$pending[wanted] <- NULL
    record <- once_more(run_again(run, job, turn, on_device))
    leave_locals(run, structure(record[[1L]], names = wanted))
  }
}

run_again <- function(run, job, turn, on_device) {
  results <- if (on_device) launch_turns(run, job, turn)
  if (on_device && is.null(results$fault) && is.null(results$replay)) return(results$values[[1L]])
  timed_replay(run$plan$loop, in_turn(run, turn, function(turn) rehomed_value(job, run$plan$loop$env)))
}

# The value of a job of one turn, whose formulas and functions belong to `env` as if the turn had run there.
rehomed_value <- function(job, env) {
  FUN <- environment(job)$FUN
  frame <- list2env(list(.gpuize_item = 1L, .gpuize_turns = environment(job)$turns), parent = environment(FUN))
  rehomed(eval(body(FUN), frame), frame, env)
}

# While R runs a turn, a pending local is settled if the turn reads it, and dropped if the turn sets it.
with_pending_locals <- function(run, code) {
  env <- run$plan$loop$env
  names <- as.character(names(run$pending))
  unbind(names, env)
  for (name in setdiff(names, run$plan$loop$shadowing)) makeActiveBinding(name, pending_binding(run, name), env)
  on.exit(for (name in names[vapply(names, exists, NA, env, inherits = FALSE)]) {
    if (bindingIsActive(name, env)) rm(list = name, envir = env) else run$pending[[name]] <- NULL
  })
  code
}

pending_binding <- function(run, name) {
  force(name)
  env <- run$plan$loop$env
  function(value) {
    if (!missing(value)) return(leave_locals(run, structure(list(list(value)), names = name)))
    settle_locals(run, on_device = FALSE, name)
    env[[name]]
  }
}
