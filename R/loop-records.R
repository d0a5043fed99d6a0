# A list or data frame that is made before the loop, and in which each turn replaces the same fields before it reads
# them, as in `shuffled$y <- sample(d$y)`. Each item has its own.

# The keys of the fields that the loop replaces, with NA for any other write.
replaced_fields <- function(plan, name) {
  vapply(plan$assignments[plan$roots == name], FUN.VALUE = "", function(code) {
    field <- if (head_of(code) != "<<-") field_of(code[[2L]], plan$start, may_be_new = TRUE)
    if (length(field$path) == 2L) field_key(field$path) else NA_character_
  })
}

prepare_records <- function(plan) {
  for (name in having_role(plan, "record")) {
    # New fields are in the order of their first writes, so each write must be sure.
    sure <- Filter(function(code) is_call_of(code, assigners), statements_of(plan$body))
    is_regular <- !anyNA(replaced_fields(plan, name)) && sum(roots_of(sure) == name) == sum(plan$roots == name)
    if (!is_regular) turns_depend(name, plan$assignments[[match(name, plan$roots)]])
    plan$prologue <- c(plan$prologue, assignment(name, start_of(plan, name)))
  }
}

assign_in_record <- function(code, plan, at) {
  name <- root_of(code[[2L]])
  if (at$is_used) turns_depend(name, code)
  code <- rewrite_parts(code, 3L, plan, as_value(at))
  path <- field_of(code[[2L]], plan$start, may_be_new = TRUE)$path
  plan$set <- union(plan$set, field_key(path))
  if (all(replaced_fields(plan, name) %in% plan$set)) plan$set <- union(plan$set, name)
  block(code, bquote(if (is.null(.(path_code(path)))) .gpuize_stale))
}

read_of_record <- function(code, plan, at) {
  field <- field_of(code, plan$start)
  if (length(field$path) != 2L) return(NULL)
  key <- field_key(field$path)
  if (key %in% plan$set || !key %in% replaced_fields(plan, field$path[[1L]])) code
}

finish_records <- function(plan) {
  for (name in having_role(plan, "record")) {
    if (!all(replaced_fields(plan, name) %in% plan$always)) turns_depend(name)
  }
}
