# Follows what is known of each variable through assignments, branches and loops.
#
# A `flow` is an environment with the `findings`, the innermost `loop`, and the `state` at this point of the code: a
# list of facts by variable, or NULL where the code cannot be reached. The current device is a variable too.

current_device <- "<current device>"

# The kinds of fact:
#   unknown
#   host      an ordinary R value. `constant` is one that is written out, and `matrix` one that has dimensions
#   resident  a gpuMatrix
#   list      a list, with the facts of its `elements`
#   function  a function, with its `code`. `compiled` is one that gpuFunction() made
# `devices` holds those that a gpuMatrix may be on, or a constant may name: each a name, with the line that chose it.
fact <- function(kind, ...) list(kind = kind, ...)

unknown <- fact("unknown")

# What is true whichever way the code came. `cause` says how the ways parted.
join_facts <- function(one, other, cause) {
  if (is.null(one) || identical(one, other)) return(other)
  if (is.null(other)) return(one)
  if (one$kind == other$kind && one$kind %in% c("host", "resident")) join_devices(one, other, cause) else unknown
}

join_devices <- function(one, other, cause) {
  if (is.null(one$devices) || is.null(other$devices)) return(fact("host"))
  joined <- one
  joined$devices <- c(one$devices, other$devices[!names(other$devices) %in% names(one$devices)])
  if (!identical(one$constant, other$constant)) joined$constant <- NULL
  if (are_distinct(names(joined$devices))) joined$cause <- c(one$cause, other$cause, cause)[[1L]]
  joined
}

join_states <- function(one, other, cause) {
  if (is.null(one)) return(other)
  for (name in names(other)) one[[name]] <- join_facts(one[[name]], other[[name]], cause)
  one
}

follow_program <- function(code) {
  flow <- new.env(parent = emptyenv())
  assigned <- assigned_names(code)
  flow$reassigned <- c(assigned[duplicated(assigned)], current_device)
  flow$findings <- list()
  flow$state <- list()
  flow$state[[current_device]] <- some_device
  follow(code, flow)
  flow$findings
}

# Moves `flow` past `code`, and gives the fact of its value.
follow <- function(code, flow) {
  if (is.null(flow$state)) return(NULL)
  if (is.name(code)) return(fact_of(as.character(code), flow))
  if (!is.call(code)) return(constant_fact(code))
  head <- head_of(code)
  if (head %in% names(control_rules)) return(control_rules[[head]](code, flow))
  callee <- if (nzchar(head)) fact_of(head, flow) else follow(code[[1L]], flow)
  # Arguments are lazy, so one that stops need not stop the call.
  facts <- lapply(arguments_of(code), function(argument) {
    before <- flow$state
    value <- follow(argument, flow)
    if (is.null(flow$state)) flow$state <- before
    if (is.null(value)) unknown else value
  })
  if (identical(callee$kind, "function")) follow_own_call(code, callee, facts, flow) else judge_call(code, facts, flow)
}

fact_of <- function(name, flow) {
  known <- flow$state[[name]]
  if (!is.null(known)) return(known)
  if (name %in% c("T", "F", "pi")) constant_fact(baseenv()[[name]]) else unknown
}

# All the names that `code` uses, itself or through the functions that are known.
reached_names <- function(code, flow) {
  reached <- character()
  fresh <- free_names(code)
  while (length(fresh) > 0L) {
    reached <- c(reached, fresh)
    fresh <- setdiff(unlist(lapply(flow$state[fresh], function(known) free_names(known$code))), reached)
  }
  reached
}

# The variables that running `code` may change, by itself or through the functions that are known.
changed_names <- function(code, flow, operators = c("<-", "<<-", "for")) {
  reached <- reached_names(code, flow)
  if (any(reached %in% c("assign", "eval", "list2env", "load", "source", "sys.source"))) {
    return(union(names(flow$state), reached))
  }
  outer <- unlist(lapply(flow$state[reached], function(known) assigned_names(known$code, "<<-")))
  c(assigned_names(code, operators), outer, if (any(c("setDevice", "options") %in% reached)) current_device)
}

forget <- function(names, flow) {
  flow$state[names] <- list(unknown)
  if (current_device %in% names) flow$state[[current_device]] <- some_device
  unknown
}

follow_own_call <- function(code, callee, facts, flow) {
  if (isTRUE(callee$compiled)) {
    check_operands(code, c(labelled_operands(arguments_of(code), facts), captured_operands(callee$code, flow)), flow)
  }
  forget(changed_names(callee$code, flow, "<<-"), flow)
}

# A function may be called at any time, so it can trust only the variables that never change.
follow_function <- function(code, flow) {
  outside <- mget(c("state", "loop"), flow, ifnotfound = list(NULL))
  on.exit(list2env(outside, flow))
  flow$loop <- NULL
  forget(c(intersect(flow$reassigned, names(flow$state)), setdiff(names(code), "")), flow)
  follow(code[[2L]], flow)
  fact("function", code = code)
}

follow_assignment <- function(code, flow) {
  value <- follow(code[[3L]], flow)
  if (is.null(flow$state)) return(NULL)
  name <- target_name(code[[2L]])
  if (!is.call(code[[2L]])) {
    flow$state[[name]] <- value
  } else if (fact_of(name, flow)$kind != "resident" && !isTRUE(fact_of(name, flow)$matrix)) {
    forget(name, flow)
  }
  value
}

# One of `arms` runs. None of them runs on every turn of a loop.
follow_branches <- function(arms, flow) {
  before <- flow$state
  loop <- flow$loop
  if (!is.null(loop)) loop$branches <- loop$branches + 1L
  after <- value <- NULL
  for (arm in arms) {
    flow$state <- before
    value <- join_facts(value, follow(arm, flow), "branch")
    after <- join_states(after, flow$state, "branch")
  }
  if (!is.null(loop)) loop$branches <- loop$branches - 1L
  flow$state <- after
  value
}

follow_if <- function(code, flow) {
  follow(code[[2L]], flow)
  follow_branches(c(as.list(code), list(NULL))[3:4], flow)
}

follow_switch <- function(code, flow) {
  follow(as.list(code)[2L][[1L]], flow)
  arms <- Filter(Negate(is.null), as.list(code)[-(1:2)])
  has_default <- !all(nzchar(names(arms)))
  follow_branches(if (has_default) arms else c(arms, list(NULL)), flow)
}

# Takes turns until the state at the top is settled. What the last turn finds replaces what the others did.
follow_loop <- function(code, flow) {
  head <- head_of(code)
  if (head == "for") follow(code[[3L]], flow)
  if (is.null(flow$state)) return(NULL)
  outer <- flow$loop
  on.exit(flow$loop <- outer)
  flow$loop <- loop <- list2env(parent = emptyenv(), list(
    changed = changed_names(code, flow), branches = 0L, has_kernel = ".kernel" %in% reached_names(code, flow)
  ))
  repeat {
    top <- flow$state
    exit <- follow_turn(code, loop, flow)
    flow$state <- join_states(top, flow$state, "turn")
    if (identical(flow$state, top)) break
  }
  flow$state <- join_states(exit, loop$`break`, "turn")
  if (!is.null(flow$state)) fact("host")
}

# Gives the state in which the loop ends without a `break`, or NULL if it cannot.
follow_turn <- function(code, loop, flow) {
  head <- head_of(code)
  if (head == "while") follow(code[[2L]], flow)
  exit <- if (head != "repeat" && !isTRUE(code[[2L]])) flow$state
  if (head == "for") forget(as.character(code[[2L]]), flow)
  loop$`break` <- loop$`next` <- NULL
  follow(code[[length(code)]], flow)
  flow$state <- join_states(flow$state, loop$`next`, "branch")
  # A range is never empty.
  if (head == "for" && head_of(code[[3L]]) == ":") flow$state else exit
}

follow_jump <- function(code, flow) {
  for (argument in arguments_of(code)) follow(argument, flow)
  head <- head_of(code)
  loop <- flow$loop
  if (!is.null(loop) && head %in% c("break", "next")) loop[[head]] <- join_states(loop[[head]], flow$state, "branch")
  flow$state <- NULL
}

follow_block <- function(code, flow) {
  value <- constant_fact(NULL)
  for (statement in arguments_of(code)) value <- follow(statement, flow)
  value
}

follow_local <- function(code, flow) {
  before <- flow$state
  value <- follow_block(code, flow)
  flow$state <- before
  forget(changed_names(code, flow, "<<-"), flow)
  if (is.null(value)) unknown else value
}

skip_quoted <- function(code, flow) unknown

control_rules <- list(
  `{` = follow_block, `<-` = follow_assignment, `<<-` = follow_assignment, .function = follow_function,
  `if` = follow_if, switch = follow_switch, `for` = follow_loop, `while` = follow_loop, `repeat` = follow_loop,
  `break` = follow_jump, `next` = follow_jump, return = follow_jump, stop = follow_jump, local = follow_local,
  quote = skip_quoted, bquote = skip_quoted, expression = skip_quoted, substitute = skip_quoted, `~` = skip_quoted
)
