# Draws a case: a block of R that defines data and functions, and makes one call or several through `same_as_base()`.

variables <- list(S = c("s1", "s2"), V = c("v1", "v2"), U = "u1", W = c("w1", "w2"), M = "m1", L = "l1")
variable_marks <- paste0(".", tolower(names(variables)))
sorts <- c(names(grammar), "E")
helper_sorts <- c(h1 = "S", h2 = "V", h3 = "W")

pick <- function(choices) choices[[sample.int(length(choices), 1L)]]

chance <- function(probability) runif(1L) < probability

block_of <- function(statements) as.call(c(as.name("{"), statements))

assignment <- function(name, value) call("<-", as.name(name), value)

# `place` says where the expression stands: how much `depth` is left, the loop variables in reach (`S` and `P`), the
# `loops` around it, the names that it may not use (`barred`), and the chances of `risky` and `random` forms.
draw <- function(sort, place) {
  if (sort == "E") return(block_of(replicate(pick(c(1L, 1L, 2L, 2L, 3L)), draw("D", place), simplify = FALSE)))
  if (length(place[[sort]]) > 0L && chance(0.3)) return(pick(place[[sort]]))
  repeat {
    code <- expand(draw_template(sort, place), place, sort)
    if (!any(all.names(code) %in% place$barred)) return(if (sort == "D") bounded(code, place) else code)
  }
}

draw_template <- function(sort, place) {
  rules <- grammar[[sort]]
  is_statement <- sort == "D"
  if (is_statement && place$can_exit && chance(0.12)) return(pick(exits))
  if (is_statement && !is.null(place$result) && chance(0.03)) return(bquote(if (C) return(.(place$result))))
  goes_deeper <- if (is_statement) {
    place$nesting < 3L && chance(0.5 - 0.15 * place$nesting)
  } else {
    chance(place$depth / 2.5)
  }
  for (kind in c("risky", "random")) {
    is_possible <- place$depth > 0L && place[[kind]] > 0 && !is.null(rules[[kind]])
    if (is_possible && chance(place[[kind]])) return(pick(rules[[kind]]))
  }
  pick(if (goes_deeper) rules$forms else rules$leaves)
}

expand <- function(template, place, sort = "S") {
  names <- all.names(template)
  has_formals <- "function" %in% names
  if (has_formals || any(startsWith(names, "."))) {
    chosen <- choose_names(names, length(place$S) + place$nesting + 1L)
    template <- if (has_formals) renamed(template, chosen) else do.call(substitute, list(template, chosen))
  }
  if (sort == "D") place$nesting <- place$nesting + 1L else place$depth <- place$depth - 1L
  fill(template, place)
}

# What the dotted names of a template stand for. New variables are numbered by their `level`.
choose_names <- function(names, level) {
  chosen <- list(.i = paste0("i", level), .e = paste0("e", level), .t = paste0("t", level))
  for (name in names[names %in% names(functions)]) chosen[[name]] <- pick(functions[[name]])
  for (at in which(variable_marks %in% names | paste0(variable_marks, "2") %in% names)) {
    chosen[paste0(variable_marks[[at]], c("", "2"))] <- rep_len(sample(variables[[at]]), 2L)
  }
  c(lapply(chosen, as.name), .flag = chance(0.5))
}

# Draws an expression for each capital letter.
fill <- function(code, place) {
  if (!any(all.names(code) %in% sorts)) return(code)
  if (is.name(code)) return(draw(as.character(code), place))
  body_at <- if (identical(code[[1L]], quote(`function`))) 3L else length(code)
  for (at in seq_along(code)) {
    if (is_empty(code[[at]]) || is.pairlist(code[[at]])) next
    code[at] <- list(fill(code[[at]], if (at == body_at) within_body(code, place) else place))
  }
  code
}

is_empty <- function(code) is.name(code) && !nzchar(as.character(code))

# As substitute(), but formals are renamed too.
renamed <- function(code, chosen) {
  if (is.name(code) && as.character(code) %in% names(chosen)) return(chosen[[as.character(code)]])
  if (!is.call(code) && !(is.pairlist(code) && length(code) > 0L)) return(code)
  parts <- lapply(as.list(code), renamed, chosen)
  if (is.call(code)) return(as.call(if (identical(parts[[1L]], quote(`function`))) parts[1:3] else parts))
  names(parts) <- vapply(names(parts), function(name) as.character(renamed(as.name(name), chosen)), "")
  as.pairlist(parts)
}

# The place of the body of a loop or a function.
within_body <- function(code, place) {
  head <- as.character(code[[1L]])[[1L]]
  if (!head %in% c("for", "while", "repeat", "function")) return(place)
  bound <- switch(head, "for" = as.character(code[[2L]]), "function" = names(code[[2L]]))
  place$S <- c(place$S, lapply(grep("^[ie][0-9]", bound, value = TRUE), as.name))
  place$P <- c(place$P, lapply(grep("^i[0-9]", bound, value = TRUE), as.name))
  if (head != "function") place$can_exit <- TRUE
  place
}

# A loop must not double a vector on every turn.
bounded <- function(statement, place) {
  sets_vector <- identical(statement[[1L]], quote(`<-`)) && deparse(statement[[2L]])[[1L]] %in% variables$W
  growers <- c(variables$W, "rep", "lapply", "h3")
  if (sets_vector && place$can_exit && sum(all.names(statement[[3L]]) %in% growers) > 1L) {
    statement[[3L]] <- call("head", statement[[3L]], 30L)
  }
  statement
}

# A function of `x` and `y`, which begins by setting the variables that it uses.
draw_function <- function(result, statements, style, barred = NULL) {
  place <- c(style, list(nesting = 0L, can_exit = FALSE, barred = barred, result = result))
  body <- c(replicate(statements, draw("D", place), simplify = FALSE), list(expand(result, place)))
  place$depth <- min(place$depth, 2L)
  place$barred <- c(barred, "g")
  if ("g" %in% all.names(block_of(body))) {
    inner <- quote(g <- function(.e) { .s <<- .op(.s, .e); S })
    body <- c(list(expand(inner, place)), body)
  }
  for (sort in rev(names(variables))) {
    for (name in rev(variables[[sort]])) {
      place$barred <- c(place$barred, name)
      if (name %in% all.names(block_of(body))) body <- c(list(assignment(name, draw(sort, place))), body)
    }
  }
  call("function", formals(function(x, y = 2L) NULL), block_of(body))
}

# `wild` is the share of programs that are one expression of any sort. `size` is the most names in a program's code.
draw_case <- function(seed, wild, size = Inf) {
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  repeat {
    case <- draw_any_case(wild)
    if (length(all.names(case)) <= size) return(case)
  }
}

draw_any_case <- function(wild) {
  style <- list(depth = pick(c(1L, 2L, 2L, 3L)), risky = pick(c(0, 0, 0, 0, 0.03)), random = pick(c(0, 0, 0, 0.1)))
  main <- if (chance(wild)) {
    form <- pick(grammar$A$forms)
    # R replays an item that fails, which would hide a failure that R does not have.
    if (chance(0.5)) form <- bquote(tryCatch(.(form), error = function(e) -7))
    draw_function(form, 0L, replace(style, "depth", pick(1:2)))
  } else {
    draw_function(pick(results), pick(0:5), style)
  }
  style$depth <- min(style$depth, 2L)
  define <- function(name) {
    if (!name %in% names(helper_sorts)) return(assignment(name, captures[[name]]()))
    assignment(name, draw_function(as.name(helper_sorts[[name]]), pick(0:2), style, barred = names(helper_sorts)))
  }
  caller <- pick(callers)
  steps <- list()
  defined <- character()
  stale <- c("X", "Y")
  for (round in seq_len(pick(c(1L, 1L, 1L, 2L, 4L)))) {
    if (any(c("X", "Y") %in% stale)) steps <- c(steps, draw_items(caller))
    stale <- setdiff(stale, c("X", "Y"))
    # Helpers come first, since they may use captures of their own.
    for (names in list(names(helper_sorts), names(captures))) {
      wanted <- intersect(names, c(stale, setdiff(all.names(block_of(c(main, steps))), defined)))
      steps <- c(steps, lapply(wanted, define))
      defined <- union(defined, wanted)
    }
    steps <- c(steps, call("same_as_base", caller$call))
    stale <- c(pick(c("X", defined)), pick(c("X", defined)))
  }
  block_of(c(assignment("f", main), steps))
}
