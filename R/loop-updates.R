# Statements that fill or update a variable which outlives the turn. The item computes the operands and logs them, and R
# later carries out the statement itself, in the loop's order. Such a site is a list of:
#
#   code      the statement, with a variable, or hole, in the place of each operand
#   holes     by hole, the user's code for it
#   operands  by hole, the item's variable for it, unless R has its value already
#   is_bare   for each operand, whether its names do not matter
#   shared    the loop's variables in `code`
#   anchor    NULL, unless it is in an inner loop and so may be reached many times in a turn

# Within one of these families the calls may nest, as in `s + a - b`. A mix, as in `0.9 * s + e`, is a recurrence.
update_families <- list(
  c("+", "-"), c("*", "/"), c("&", "|"), c("max", "min"), c("pmax", "pmin"), c("c", "append"), "rbind", "cbind",
  c("paste", "paste0"), "union", "range"
)

binders <- c("rbind", "cbind")

# Whether this is `s <- s + x`, `out <- rbind(out, row)` or the like.
is_update <- function(code) {
  head_of(code) %in% c(assigners, "<<-") && mentions(code[[3L]], root_of(code[[2L]])) && is.call(code[[3L]]) &&
    is_harmless(code[[2L]]) &&
    is_updated_by(code[[2L]], code[[3L]], update_family(code[[3L]]))
}

update_family <- function(code) Find(function(family) head_of(code) %in% family, update_families)

is_updated_by <- function(target, code, family) {
  identical(code, target) ||
    (head_of(code) %in% family && any(vapply(arguments_of(code), is_updated_by, NA, target = target, family)))
}

# Whether this is `if (x > best) { best <- x; where <- i }` or the like.
is_ranking <- function(code) {
  if (length(code) != 3L || !head_of(code[[2L]]) %in% c("<", ">", "<=", ">=")) return(FALSE)
  statements <- statements_of(code[[3L]])
  sides <- arguments_of(code[[2L]])
  is_copy <- function(code) !is.null(set_by(code)) && is_harmless(code[[3L]])
  takes_lead <- function(code) identical(arguments_of(code), sides) || identical(arguments_of(code), rev(sides))
  all(vapply(statements, is_copy, NA)) && any(vapply(statements, takes_lead, NA))
}

# The variables that only such statements set.
ranked_variables <- function(body, assignments) {
  unlist(lapply(calls_in(body, "if"), function(code) {
    roots <- if (is_ranking(code)) roots_of(assignments_in(code))
    if (sum(roots_of(assignments) %in% roots) == length(roots)) roots
  }))
}

new_site <- function(plan, at) list2env(list(plan = plan, at = as_value(at), holes = list()), parent = emptyenv())

# What stands for `code` in the site's statement.
hole_for <- function(code, site, is_bare = FALSE, name = NULL) {
  if (!is.language(code) || is_blank(code)) return(code)
  if (is.null(name)) name <- paste0(added_prefix, "hole", length(site$holes) + 1L)
  site$holes[name] <- list(rewrite(code, site$plan, site$at))
  if (is_bare) site$bare <- c(site$bare, name)
  as.name(name)
}

log_assignment <- function(code, plan, at) {
  name <- root_of(code[[2L]])
  site <- new_site(plan, at)
  statement <- call("<-", code[[2L]], code[[3L]])
  is_copy <- is_copy_of_cell(code, plan)
  if (at$is_used && (is_copy || is_update(code))) turns_depend(name, code)
  check_logging(code, plan)
  if (is_tally(code, plan, at)) return(add_to_tally(code, plan))
  if (is_update(code)) {
    statement[[2L]] <- place_with_holes(code[[2L]], site)
    statement[[3L]] <- update_with_holes(code[[3L]], code[[2L]], statement[[2L]], update_family(code[[3L]]), site)
  } else {
    is_bare <- !at$is_used && ignores_names(code[[2L]], plan)
    statement[3L] <- list(if (is_copy) place_with_holes(code[[3L]], site) else hole_for(code[[3L]], site, is_bare))
    statement[[2L]] <- place_with_holes(code[[2L]], site)
  }
  logging <- log_site(site, statement, at$anchor)
  if (!at$is_used) return(logging)
  block(logging, list(if (is.name(statement[[3L]])) operand_of(plan, length(plan$sites), 1L) else statement[[3L]]))
}

# R carries the statement out later, and with its operands evaluated apart. Neither must show.
check_logging <- function(code, plan) {
  name <- root_of(code[[2L]])
  updates <- is_update(code)
  read <- if (updates) c(all.vars(code[[2L]]), as.character(Filter(is.name, arguments_of(code[[3L]]))))
  written <- if (updates) roots_of(calls_in(code[[3L]], c(assigners, "<<-"), NULL))
  called <- c(replacers_in(code[[2L]]), if (updates) head_of(code[[3L]]))
  classes <- oldClass(plan$start[[name]])
  if (!is.null(classes)) called <- c(called, outer(c(called, "Ops", "Summary"), classes, paste, sep = "."))
  is_users <- function(f) !is.null(f) && !is_packages_function(f)
  found <- mget(as.character(called), plan$loop$env, "function", list(NULL), inherits = TRUE)
  if (any(read %in% written, vapply(found, is_users, NA))) turns_depend(name, code)
}

replacers_in <- function(target) if (is.call(target)) c(paste0(head_of(target), "<-"), replacers_in(target[[2L]]))

# As in `m[j, i] <- m[i, j]`, after `m[i, j] <- x`.
is_copy_of_cell <- function(code, plan) {
  is_source <- function(other) identical(other[[2L]], code[[3L]])
  head_of(code[[3L]]) %in% subscripts && identical(root_of(code[[3L]]), root_of(code[[2L]])) &&
    is_harmless(code[[3L]]) && any(vapply(plan$assignments, is_source, NA))
}

ignores_names <- function(target, plan) {
  place <- if (head_of(target) == "[") place_of(target, plan$start)
  !is.null(place) && !is.object(place$value) && !place$is_by_frame
}

place_with_holes <- function(target, site, is_outermost = TRUE) {
  if (!is.call(target)) return(target)
  # R evaluates an inner subscript twice.
  if (!is_outermost && !all(vapply(arguments_of(target)[-1L], is_harmless, NA))) turns_depend(root_of(target), target)
  target[[2L]] <- place_with_holes(target[[2L]], site, FALSE)
  if (head_of(target) %in% c("$", "@")) return(target)
  for (k in seq_along(target)[-(1:2)]) target[k] <- list(index_with_holes(target[[k]], site))
  target
}

# An index may rest on what earlier turns did, as in `out[[length(out) + 1]]`, and then R works it out.
index_with_holes <- function(code, site) {
  logged <- having_role(site$plan, "logged")
  if (is.name(code) && as.character(code) %in% logged) return(code)
  if (!head_of(code) %in% c("(", "+", "-", "*", ":", shape_readers) || !mentions(code, logged)) {
    return(hole_for(code, site))
  }
  code[-1L] <- lapply(arguments_of(code), index_with_holes, site)
  code
}

update_with_holes <- function(code, target, place, family, site) {
  if (identical(code, target)) return(place)
  if (is_updated_by(target, code, family)) {
    code[-1L] <- lapply(arguments_of(code), update_with_holes, target, place, family, site)
    return(code)
  }
  if (!family[[1L]] %in% binders) return(hole_for(code, site))
  # These name a row or column after an argument that is a variable.
  if (is.name(code)) hole_for(code, site, name = as.character(code)) else call("(", hole_for(code, site))
}

log_ranking <- function(code, plan, at) {
  site <- new_site(plan, at)
  ranked <- roots_of(assignments_in(code))
  # The item evaluates what is to be kept whether or not it is, and a handler must not see that fail.
  if (!at$is_direct || isTRUE(at$is_handled)) turns_depend(ranked[[1L]], code)
  operand <- function(code) if (is.name(code) && as.character(code) %in% ranked) code else hole_for(code, site)
  test <- as.call(c(code[[2L]][[1L]], lapply(arguments_of(code[[2L]]), operand)))
  copies <- lapply(statements_of(code[[3L]]), function(code) call("<-", code[[2L]], operand(code[[3L]])))
  log_site(site, call("if", test, block(copies)), at$anchor)
}

operand_of <- function(plan, number, k) added_name("operand", number, k)

# Adds the site to the plan, and gives the code that takes the statement's place in the item.
log_site <- function(site, statement, anchor = NULL) {
  force(statement)
  plan <- site$plan
  number <- length(plan$sites) + 1L
  operands <- lapply(seq_along(site$holes), operand_of, plan = plan, number = number)
  # R already has the loop's own variables.
  known <- setdiff(names(plan$variables), names(plan$roles))
  is_logged <- !vapply(site$holes, function(code) is.name(code) && as.character(code) %in% known, NA)
  plan$sites[[number]] <- list(
    code = statement, holes = site$holes, anchor = anchor, shared = intersect(all.vars(statement), plan$shared),
    operands = structure(operands, names = names(site$holes))[is_logged],
    is_bare = names(site$holes)[is_logged] %in% site$bare
  )
  noting <- if (is.null(anchor)) raise_flag(plan, as.character(number)) else event_code(plan$sites[[number]], number)
  plan$operands <- c(plan$operands, operands)
  block(unname(Map(assignment, operands, site$holes)), noting)
}

# Whole numbers add up alike in any order, so a count in an inner loop is logged once in a turn.
is_tally <- function(code, plan, at) {
  name <- root_of(code[[2L]])
  is_step <- function(code) identical(step_of(code), step_of(plan$assignments[[match(name, plan$roots)]]))
  !is.null(at$anchor) && !is.null(step_of(code)) && is_whole_number(plan$start[[name]]) &&
    all(vapply(plan$assignments[plan$roots == name], is_step, NA)) &&
    sum(all.vars(plan$body, unique = FALSE) == name) == 2L * sum(plan$roots == name)
}

add_to_tally <- function(code, plan) {
  name <- root_of(code[[2L]])
  plan$tallies[[name]] <- step_of(code)
  assignment(added_name("tally", name), call("+", added_name("tally", name), step_of(code)))
}

finish_tallies <- function(plan) {
  for (name in names(plan$tallies)) {
    tally <- added_name("tally", name)
    site <- new_site(plan, list())
    logging <- log_site(site, assignment(name, call("+", as.name(name), hole_for(tally, site))))
    plan$prologue <- c(plan$prologue, assignment(tally, 0L * plan$tallies[[name]]))
    plan$epilogue <- c(plan$epilogue, bquote(if (.(tally) > 0) .(logging)))
  }
}
