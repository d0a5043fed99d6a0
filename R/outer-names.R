# What a piece of code may need from around it. These err towards too much.

# `own` are the variables that are surely set by now. A call looks past them, for a function.
outer_names <- function(code, own = "") {
  if (is.name(code)) return(setdiff(as.character(code), own))
  if (!is.call(code)) return(NULL)
  parts <- arguments_of(code)
  of_each <- function(parts, own) unique(unlist(lapply(parts, outer_names, own), use.names = FALSE))
  inner <- switch(
    head_of(code),
    `function` = of_each(c(as.list(parts[[1L]]), parts[2L]), c(own, names(parts[[1L]]))),
    `for` = c(outer_names(parts[[2L]], own), outer_names(parts[[3L]], c(own, as.character(parts[[1L]])))),
    `{` = outer_names_in_turn(parts, own),
    `<-` = , `=` = , `<<-` = c(replacers_of(code), of_each(if (is.null(set_by(code))) parts else parts[-1L], own)),
    `$` = , `@` = outer_names(parts[[1L]], own),
    of_each(parts, own)
  )
  unique(c(outer_names(code[[1L]], if (is.name(code[[1L]])) "" else own), inner))
}

outer_names_in_turn <- function(statements, own) {
  found <- NULL
  for (statement in statements) {
    found <- union(found, outer_names(statement, own))
    own <- c(own, surely_set_by(statement))
  }
  found
}

surely_set_by <- function(code) {
  switch(
    head_of(code),
    `{` = unlist(lapply(arguments_of(code), surely_set_by)),
    `if` = if (length(code) == 4L) intersect(surely_set_by(code[[3L]]), surely_set_by(code[[4L]])),
    set_by(code)
  )
}

# The replacement functions that an assignment calls, such as `names<-`.
replacers_of <- function(code) {
  if (is.call(code[[2L]])) c(paste0(head_of(code[[2L]]), "<-"), replacers_of(code[[2L]]))
}
