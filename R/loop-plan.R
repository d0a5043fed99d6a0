# Decides the role of each variable that a loop changes, and how its turns become items.
#
#   local    each turn sets it before reading it. Only the last value matters, and the job does not return it
#   logged   turns only fill or update it. They log what they would write, which R then does in order (loop-updates.R)
#   sliced   each turn reads and writes only its own cell, row or column of it, and has a copy of that (loop-slices.R)
#   buffer   each turn overwrites it cell by cell before reading it, and so may have its own (loop-buffers.R)
#   record   the same for some fields of a list or data frame (loop-records.R)
#   counter  it goes up by the same amount in every turn, so each knows its value
#
# A `plan` is an environment with the `loop`, its `variables`, `body` and `turns` (those of the innermost loop, if a
# nest was flattened), the `roles`, the `start` values, and what loop-rewrite.R adds.

planned_turns <- function(loop) {
  is_seeding <- is.null(loop$own$.seed) && "set.seed" %in% loop$called
  if (is_seeding && !seeds_first(loop$body, loop$env)) turns_depend(".Random.seed")
  nest <- if (is.null(loop$own$.seed)) flattened_nest(loop)
  plan <- if (!is.null(nest)) tryCatch(plan_for(loop, nest), gpuapply_dependence = function(condition) NULL)
  if (is.null(plan)) plan_for(loop, mget(c("variables", "body"), loop)) else plan
}

never_drawing <- c("{", "if", "<-", "=", "cat", "print", "message", "sprintf", "numeric", "rep", "matrix", "vector")

# Whether a turn calls set.seed() before it can draw. If not, it goes on from where the turn before left the generator.
seeds_first <- function(code, env, depth = 0L) {
  may_draw <- function(code) !all(called_names(code) %in% c(harmless, never_drawing))
  drawing <- Filter(may_draw, statements_of(code))
  first <- drawing[1L][[1L]]
  if (head_of(first) %in% assigners) first <- first[[3L]]
  # Such a loop may have no turns.
  if (head_of(first) == "for") {
    return(all(length(drawing) == 1L, !may_draw(first[[3L]]), seeds_first(first[[4L]], env, depth)))
  }
  if (!nzchar(head_of(first)) || any(vapply(arguments_of(first), may_draw, NA))) return(FALSE)
  callee <- get0(head_of(first), env, mode = "function")
  identical(callee, set.seed) ||
    (typeof(callee) == "closure" && depth < 4L && seeds_first(body(callee), environment(callee), depth + 1L))
}

# A variable whose role does not fit is given the next, until all fit or one has none left.
plan_for <- function(loop, nest) {
  pushes <- pushes_of_handlers(nest$body)
  pushes <- pushes[roots_of(pushes) %in% loop$pushed]
  pushed <- loop$pushed
  for (name in roots_of(pushes)) pushed <- pushed[-match(name, pushed)]
  assignments <- c(if (is.null(nest$is_flattened)) loop$assignments else assignments_in(nest$body), pushes)
  roots <- roots_of(assignments)
  names <- unique(c(roots, loop$pushed))
  start <- values_in(names, loop$env, inherits = TRUE)
  ranked <- ranked_variables(nest$body, assignments)
  choices <- lapply(`names<-`(names, names), function(name) {
    if (name %in% c(names(nest$variables), pushed)) return("local")
    if (name %in% ranked) return("logged")
    possible_roles(assignments[roots == name], name, start[[name]], nest$body, loop)
  })
  repeat {
    plan <- list2env(parent = emptyenv(), c(nest, list(
      loop = loop, turns = length(nest$variables[[1L]]), roles = vapply(choices, `[[`, "", 1L), start = start,
      assignments = assignments, roots = roots
    )))
    misfit <- tryCatch(rewrite_turn(plan), gpuapply_dependence = identity)
    if (is.null(misfit) && all(all.vars(as.expression(nest$invariants)) %in% plan$shared)) return(plan)
    if (is.null(misfit)) turns_depend("")
    if (length(choices[[misfit$name]]) < 2L) stop(misfit)
    choices[[misfit$name]] <- choices[[misfit$name]][-1L]
  }
}

possible_roles <- function(assignments, name, start, body, loop) {
  is_partial <- vapply(assignments, function(code) is.call(code[[2L]]), NA)
  if (!all(vapply(assignments[!is_partial], is_update, NA))) return("local")
  if (may_be_aliased(start, assignments, loop)) turns_depend(name, assignments[[1L]])
  if (!all(is_partial)) return(c(if (is_counter(assignments, start, body)) "counter", "logged"))
  # A row that an inner loop fills comes back far sooner as a whole than as a log of cells.
  is_repeated <- name %in% roots_of(unlist(lapply(calls_in(body, loopers), assignments_in), recursive = FALSE))
  roles <- if (is_repeated) c("sliced", "logged") else c("logged", "sliced")
  if (reads_by_string(loop)) roles else c(roles, if (is.list(start)) "record" else "buffer")
}

# Whether other variables may hold the object that the `assignments` write in, and would see it change.
may_be_aliased <- function(start, assignments, loop) {
  is_deep <- function(code) is.call(code[[2L]]) && is.call(code[[2L]][[2L]])
  is.environment(start) || inherits(start, "data.table") ||
    (any(vapply(assignments, is_deep, NA)) && holds_environment(start) &&
       holds_environment(lapply(loop$watched, `[[`, "value")))
}

holds_environment <- function(x) {
  is.environment(x) || (typeof(x) == "list" && any(vapply(Filter(is.recursive, unclass(x)), holds_environment, NA)))
}

having_role <- function(plan, roles) names(plan$roles)[plan$roles %in% roles]

# Whether there is one variable, which counts and which the turn leaves alone.
has_own_index <- function(plan) {
  length(plan$variables) == 1L && !names(plan$variables) %in% names(plan$roles) && is.numeric(plan$variables[[1L]])
}

is_counter <- function(assignments, start, body) {
  step <- step_of(assignments[[1L]])
  is_regular <- all(length(assignments) == 1L, !is.null(step), is_one_of(assignments[[1L]], statements_of(body)))
  is_regular && is_whole_number(start) && typeof(start + 0L * step) == typeof(start) && !has_jump(body, "next")
}

# The 2 of `k <- k + 2`, or NULL.
step_of <- function(code) {
  sum <- code[[3L]]
  step <- if (head_of(sum) == "+" && is.name(code[[2L]]) && identical(sum[[2L]], code[[2L]])) as.list(sum)[3L][[1L]]
  if (is_whole_number(step) && step %in% 1:1000) step
}

# Beyond this, the outer loop has turns enough, and the lists of the variables' values would take time to make.
most_flattened_turns <- 1e6
most_outer_turns <- 2000

# For loops with nothing between them: the `variables` and `body` of the innermost turns. Otherwise NULL.
flattened_nest <- function(loop, nest = mget(c("variables", "body"), loop)) {
  inner <- sole_inner_loop(nest$body)
  if (is.null(inner)) return(NULL)
  assigned <- c(roots_of(assignments_in(inner)), loop$pushed)
  shapes <- Filter(function(code) is_shape_of(code, assigned), calls_in(inner[[3L]], shape_readers))
  is_fixed <- all(
    !names(nest$variables) %in% assigned, is_harmless(inner[[3L]]),
    sum(all.vars(inner[[3L]], unique = FALSE) %in% assigned) == length(shapes)
  )
  sequences <- if (is_fixed) inner_sequences(inner[[3L]], nest$variables, loop$env)
  if (is.null(sequences)) return(NULL)
  variables <- lapply(nest$variables, rep.int, lengths(sequences))
  variables[[as.character(inner[[2L]])]] <- unlist(sequences, use.names = FALSE)
  nest <- list(variables = variables, body = inner[[4L]], invariants = c(nest$invariants, shapes), is_flattened = TRUE)
  deeper <- flattened_nest(loop, nest)
  if (is.null(deeper)) nest else deeper
}

sole_inner_loop <- function(body) {
  statements <- statements_of(body)
  is_sole <- length(statements) == 1L && head_of(statements[[1L]]) == "for"
  if (is_sole && !has_jump(statements[[1L]][[4L]], "break")) statements[[1L]]
}

inner_sequences <- function(code, variables, env) {
  turns <- length(variables[[1L]])
  if (turns > most_outer_turns) return(NULL)
  in_turn <- function(turn) loop_values(eval(code, lapply(variables, `[[`, turn), env))
  sequences <- tryCatch(
    if (mentions(code, names(variables))) lapply(seq_len(turns), in_turn) else rep.int(list(in_turn(1L)), turns),
    condition = function(condition) NULL
  )
  are_alike <- length(unique(vapply(sequences, typeof, ""))) == 1L && is.atomic(sequences[[1L]])
  if (are_alike && all(lengths(sequences) > 0L) && sum(as.double(lengths(sequences))) <= most_flattened_turns) sequences
}
