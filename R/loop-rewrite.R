# Rewrites the body of a loop as the code of an item, which changes nothing outside itself. It adds to the plan:
#
#   code        the rewritten body, with a `prologue` and an `epilogue`
#   sites       the statements that R is to carry out for the turns (loop-updates.R)
#   flags       the locals and sites that have a flag, which says that the turn has set or reached them
#   always      those that every turn does
#   invariants  code that turns rely on to keep its value, and the `late_invariants` among it (loop-reads.R)
#   origins     pairs of rewritten code and the user's, for refusals
#
# On the way, `set` holds the flags that are surely up, and `maybe` the variables that may have been written. A read of
# a local that is only perhaps set is left to its tripwire. `at` describes the place:
#
#   is_direct  it runs in the turn's own frame, in the order written
#   is_used    its value matters
#   is_quoted  a function may look at its text
#   is_masked  a name here may be a column's, as within dplyr's verbs
#   is_lenient a name here need not be read, now or ever
#   may_wait   it is an argument that may be evaluated after its call has returned
#   is_elsewhere, is_handled, is_retested  it is in a function or a formula, under a handler, in the test of a `while`
#   statement  the one before which its guards go
#   hidden     names that mean something else here
#   anchor     in an inner loop, the number of the first site of the outermost one

rewrite_turn <- function(plan) {
  plan$shared <- having_role(plan, c("logged", "sliced"))
  plan$locals <- having_role(plan, c("local", "buffer", "record", "counter"))
  plan$set <- plan$maybe <- c(names(plan$variables), having_role(plan, "counter"))
  plan$picked <- picked_lists(plan)
  plan$noticed <- c(
    assigners, loopers, "<<-", "next", "break", plan$shared, having_role(plan, c("buffer", "record")), plan$picked
  )
  plan$flags <- plan$started <- character()
  plan$sites <- plan$slices <- plan$tallies <- list()
  plan$constants <- list(.gpuize_as_last = as_last_item)
  prepare_slices(plan)
  prepare_buffers(plan)
  prepare_records(plan)
  at <- list(is_direct = TRUE, is_used = FALSE, is_quoted = FALSE, is_lenient = FALSE)
  helpers <- plan$loop$helpers
  plan$prologue <- c(plan$prologue, counters_code(plan), lapply(names(helpers), function(name) {
    guarded(plan, assignment(name, rewrite(helpers[[name]], plan, at)))
  }))
  plan$code <- rewrite_statement(plan$body, plan, at)
  note_exit(plan)
  finish_slices(plan)
  finish_buffers(plan)
  finish_records(plan)
  finish_tallies(plan)
  NULL
}

counters_code <- function(plan) {
  lapply(having_role(plan, "counter"), function(name) {
    step <- step_of(plan$assignments[[match(name, plan$roots)]])
    assignment(name, bquote(.(start_of(plan, name)) + (.gpuize_turns$number[[.gpuize_item]] - 1L) * .(step)))
  })
}

# The job's name for the value that a variable has when the job starts.
start_of <- function(plan, name) {
  plan$started <- union(plan$started, name)
  added_name("start", name)
}

flag_of <- function(key) added_name("has", key)

raise_flag <- function(plan, key) {
  if (!key %in% plan$flags) plan$flags <- c(plan$flags, key)
  plan$set <- c(plan$set, key)
  assignment(flag_of(key), TRUE)
}

note_exit <- function(plan) {
  plan$always <- if (is.null(plan$always)) plan$set else intersect(plan$always, plan$set)
}

rewrite_statement <- function(code, plan, at) guarded(plan, rewrite(code, plan, `[<-`(at, "statement", list(code))))

# Rewriting `code` may ask for guards, which go before it.
guarded <- function(plan, code) {
  outer <- plan$guards
  plan$guards <- NULL
  on.exit(plan$guards <- outer)
  force(code)
  if (is.null(plan$guards)) code else block(plan$guards, list(code))
}

rewrite <- function(code, plan, at) {
  if (is.name(code)) return(note_read(code, plan, at))
  if (!is.call(code) || !mentions(code, c(plan$noticed, plan$locals[!plan$locals %in% plan$set]))) return(code)
  head <- head_of(code)
  if (nzchar(head)) note_call(head, code, plan, at)
  outer <- plan$statement
  if (head != "{") plan$statement <- code
  rewritten <- if (head %in% c(own_frames, quoters)) {
    rewrite_elsewhere(code, plan, at)
  } else if (head %in% names(statement_rewriters) && !isTRUE(at$is_elsewhere)) {
    statement_rewriters[[head]](code, plan, at)
  } else {
    rewrite_call(code, plan, at)
  }
  plan$statement <- outer
  if (!identical(rewritten, code)) plan$origins <- c(plan$origins, list(list(rewritten = rewritten, written = code)))
  rewritten
}

note_read <- function(symbol, plan, at) {
  name <- as.character(symbol)
  role <- plan$roles[match(name, names(plan$roles))]
  if (is.na(role) || name %in% c(at$hidden, plan$set)) return(symbol)
  # A tripwire takes care of any other read.
  is_carried <- any(
    role == "record", name %in% plan$loop$shadowing, name %in% plan$shared,
    !at$is_lenient & !name %in% plan$maybe
  )
  if (role == "buffer") guard_buffer(plan, name) else if (is_carried) turns_depend(name, plan$statement)
  symbol
}

# Until the turn sets `t`, `t(x)` calls R's function, unless an earlier turn has left another.
note_call <- function(name, code, plan, at) {
  if (!name %in% plan$loop$shadowing || name %in% c(at$hidden, plan$set)) return()
  if (is.function(plan$loop$saved[[name]])) turns_depend(name, code)
  plan$called_early <- union(plan$called_early, name)
}

rewrite_parts <- function(code, parts, plan, at, how = rewrite) {
  for (k in parts) if (is.call(code[[k]]) || is.name(code[[k]])) code[k] <- list(how(code[[k]], plan, at))
  code
}

# What `code` sets may not be set after all.
perhaps <- function(plan, code) {
  set <- plan$set
  on.exit(plan$set <- set)
  code
}

rewrite_call <- function(code, plan, at) {
  access <- rewrite_access(code, plan, at)
  if (!is.null(access)) return(access)
  head <- head_of(code)
  if (head %in% c("::", ":::")) return(code)
  pushed <- if (head == "<<-") intersect(root_of(code[[2L]]), names(plan$roles))
  if (!all(pushed %in% c(plan$set, at$hidden))) turns_depend(pushed, code)
  parts <- if (head %in% c("$", "@")) 2L else seq_along(code)[c(!nzchar(head), rep(TRUE, length(code) - 1L))]
  at$is_used <- TRUE
  callee <- if (nzchar(head)) get0(head, plan$loop$env, mode = "function") else callee_of(code[[1L]])
  if (typeof(callee) == "builtin") return(rewrite_parts(code, parts, plan, at))
  rewrite_lazy_parts(code, parts, callee, plan, at)
}

rewrite_lazy_parts <- function(code, parts, callee, plan, at) {
  at$is_direct <- FALSE
  if (may_mask(callee, plan$loop)) at$is_masked <- TRUE
  if (may_keep_arguments(callee)) at$may_wait <- TRUE
  is_quoted <- at$is_quoted | quoted_parts(code, callee)
  written <- code
  for (k in parts) code <- perhaps(plan, rewrite_parts(code, k, plan, `[[<-`(at, "is_quoted", is_quoted[[k]])))
  is_unnamed <- !nzchar(names2(code))
  if (may_label_columns(callee) && !identical(code[is_unnamed], written[is_unnamed])) with_label_check(code) else code
}

callee_of <- function(code) if (head_of(code) == "::") tryCatch(eval(code), error = function(condition) NULL)

# Whether the text of each part of a call may get into its value, as the name of a column or of a test's data does.
quoted_parts <- function(code, callee) {
  if (identical(callee, data.frame) && !is.null(names(code))) return(!nzchar(names(code)))
  is_quoting <- endsWith(all.names(code[[1L]])[length(all.names(code[[1L]]))], ".test") ||
    (typeof(callee) == "closure" && mentions(body(callee), c("substitute", "match.call", "sys.call")))
  rep_len(isTRUE(is_quoting) && !identical(callee, tryCatch), length(code))
}

may_keep_arguments <- function(callee) {
  is.null(callee) || (!is_packages_function(callee) && mentions(body(callee), c("function", "~", "environment")))
}

# A function of the user's may hand its arguments on to one that does.
may_mask <- function(callee, loop) {
  masks <- function(f) {
    is_one_of(f, list(with, within, subset, transform)) ||
      (!is.primitive(f) && environmentName(environment(f)) %in% c("dplyr", "tibble"))
  }
  if (identical(callee, `[`)) return(isNamespaceLoaded("data.table"))
  if (typeof(callee) != "closure") return(FALSE)
  if (is_packages_function(callee)) return(masks(callee))
  named <- unlist(lapply(loop$functions, all.names))
  any(c("dplyr", "tibble") %in% named) ||
    any(vapply(Filter(is.function, values_in(intersect(loop$called, named), loop$env, TRUE)), masks, NA))
}

# Such a function may hand its `...` to data.frame() or the like, which names a column after its code.
may_label_columns <- function(callee) {
  if (typeof(callee) != "closure" || !"..." %in% names(formals(callee))) return(FALSE)
  environmentName(environment(callee)) %in% c("tibble", "dplyr", "data.table") || identical(callee, cbind) ||
    mentions(body(callee), c("data.frame", "cbind", "tibble", "data.table"))
}

with_label_check <- function(code) {
  is_frame <- quote(!is.character(.gpuize_value) && is.data.frame(.gpuize_value))
  has_added_name <- bquote(any(grepl(.(added_prefix), names(.gpuize_value), fixed = TRUE)))
  followed_by(code, bquote(if (.(is_frame) && .(has_added_name)) .gpuize_stale), is_used = TRUE)
}

rewrite_elsewhere <- function(code, plan, at) {
  rewrite_parts(code, if (head_of(code) == "function") 3L else seq_along(code)[-1L], plan, elsewhere(code, at))
}

elsewhere <- function(code, at) {
  at[c("is_direct", "is_used", "is_lenient", "is_elsewhere")] <- list(FALSE, TRUE, TRUE, TRUE)
  if (head_of(code) %in% quoters) at$is_quoted <- TRUE
  at$hidden <- c(at$hidden, own_variables(code))
  at
}

rewrite_block <- function(code, plan, at) {
  last <- length(code)
  code <- rewrite_parts(code, seq_len(last)[-c(1L, last)], plan, `[[<-`(at, "is_used", FALSE), rewrite_statement)
  rewrite_parts(code, last[last > 1L], plan, at, rewrite_statement)
}

as_value <- function(at) `[[<-`(at, "is_used", TRUE)

rewrite_if <- function(code, plan, at) {
  if (!at$is_used && is_ranking(code) && all(roots_of(assignments_in(code)) %in% having_role(plan, "logged"))) {
    return(log_ranking(code, plan, at))
  }
  code <- rewrite_parts(code, 2L, plan, as_value(at))
  before <- plan$set
  code <- rewrite_parts(code, 3L, plan, at, rewrite_statement)
  if_true <- plan$set
  plan$set <- before
  if (length(code) == 4L) code <- rewrite_parts(code, 4L, plan, at, rewrite_statement)
  plan$set <- intersect(if_true, plan$set)
  code
}

# The first argument is evaluated, and then some of the others.
rewrite_choice <- function(code, plan, at) {
  code <- rewrite_parts(code, 2L, plan, as_value(at))
  if (head_of(code) != "switch") at <- as_value(at)
  for (k in seq_along(code)[-(1:2)]) code <- perhaps(plan, rewrite_parts(code, k, plan, at, rewrite_statement))
  code
}

# tryCatch() and its kin evaluate their first argument, but perhaps not to its end.
rewrite_handled <- function(code, plan, at) {
  is_plain <- length(code) > 1L && (is.null(names(code)) || names(code)[[2L]] %in% c("", "expr"))
  if (!is_plain) return(rewrite_call(code, plan, at))
  at$is_handled <- TRUE
  code <- perhaps(plan, rewrite_parts(code, 2L, plan, at, rewrite_statement))
  perhaps(plan, rewrite_parts(code, seq_along(code)[-(1:2)], plan, at, rewrite_handler))
}

rewrite_handler <- function(code, plan, at) {
  is_logged <- function(code) head_of(code) == "<<-" && root_of(code[[2L]]) %in% having_role(plan, "logged")
  statements <- if (head_of(code) == "function" && at$is_direct) statements_of(code[[3L]])
  if (!any(vapply(statements, is_logged, NA))) return(rewrite(code, plan, as_value(`[[<-`(at, "is_direct", FALSE))))
  inside <- elsewhere(code, at)
  check_unhidden(Filter(is_logged, statements), inside)
  for (k in seq_along(statements)) {
    statements[k] <- list(if (is_logged(statements[[k]])) {
      plan$maybe <- union(plan$maybe, root_of(statements[[k]][[2L]]))
      as_pushes(log_assignment(statements[[k]], plan, `[[<-`(inside, "is_used", at$is_used && k == length(statements))))
    } else {
      rewrite(statements[[k]], plan, inside)
    })
  }
  `[[<-`(code, 3L, block(statements))
}

# In `n <<- n + 1`, the second `n` may be the handler's own.
check_unhidden <- function(pushes, at) {
  for (code in pushes) if (root_of(code[[2L]]) %in% at$hidden) turns_depend(root_of(code[[2L]]), code)
}

# The same logging, from within a function.
as_pushes <- function(code) {
  if (head_of(code) %in% c("{", "if")) code[-1L] <- lapply(arguments_of(code), as_pushes)
  if (head_of(code) == "<-" && startsWith(root_of(code[[2L]]), added_prefix)) code[[1L]] <- as.name("<<-")
  code
}

rewrite_inner_loop <- function(code, plan, at) {
  is_for <- head_of(code) == "for"
  if (is_for) code <- rewrite_parts(code, 3L, plan, as_value(at))
  plan$maybe <- union(plan$maybe, roots_of(assignments_in(code)))
  flag <- if (is_for) raise_flag(plan, as.character(code[[2L]]))
  if (is.null(at$anchor)) at$anchor <- length(plan$sites) + 1L
  if (head_of(code) == "while") code <- rewrite_parts(code, 2L, plan, as_value(`[[<-`(at, "is_retested", TRUE)))
  code <- perhaps(plan, rewrite_parts(code, length(code), plan, `[[<-`(at, "is_used", FALSE), rewrite_statement))
  if (is_for) block(flag, code) else code
}

rewrite_jump <- function(code, plan, at) {
  if (!is.null(at$anchor)) return(code)
  note_exit(plan)
  if (head_of(code) == "break") code <- block(raise_flag(plan, "break"), quote(.gpuize_as_last()), code)
  # Nothing follows, so the other branch of an `if` decides what is set.
  plan$set <- union(plan$set, plan$locals)
  code
}

rewrite_assignment <- function(code, plan, at) {
  name <- root_of(code[[2L]])
  if (is.null(name)) return(rewrite_call(code, plan, at))
  if (at$is_quoted || (!at$is_direct && plan$roles[[name]] != "local")) turns_depend(name, code)
  rewritten <- switch(
    plan$roles[[name]],
    logged = log_assignment(code, plan, at),
    sliced = assign_in_slice(code, plan, at),
    buffer = assign_in_buffer(code, plan, at),
    record = assign_in_record(code, plan, at),
    assign_local(code, name, plan, at)
  )
  plan$maybe <- c(plan$maybe, name)
  rewritten
}

assign_local <- function(code, name, plan, at) {
  code <- rewrite_parts(code, c(3L, if (is.call(code[[2L]])) 2L), plan, as_value(at))
  if (is.call(code[[2L]]) || name %in% plan$set) return(code)
  block(code, raise_flag(plan, name), if (at$is_used) as.name(name))
}

statement_rewriters <- list(
  `{` = rewrite_block, `if` = rewrite_if, `<-` = rewrite_assignment, `=` = rewrite_assignment,
  `for` = rewrite_inner_loop, `while` = rewrite_inner_loop, `repeat` = rewrite_inner_loop,
  `next` = rewrite_jump, `break` = rewrite_jump, `&&` = rewrite_choice, `||` = rewrite_choice, switch = rewrite_choice,
  tryCatch = rewrite_handled, try = rewrite_handled, suppressWarnings = rewrite_handled,
  suppressMessages = rewrite_handled
)
