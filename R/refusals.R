# The wording of refusals. Each of a refusal's diagnostics has a `location`, which is the user's code with its line, a
# `reason` and a `hint` at what would run. The last two are clauses.

# A fault like the compiler's refusals.
refusal <- function(reason, hint, location = NULL) {
  list(kind = "refused", diagnostics = list(list(location = location, reason = reason, hint = hint)))
}

stop_refused <- function(fault, call, last_resort = NULL) {
  lines <- c("This call cannot run on a device.", describe_refusal(fault, call), last_resort)
  stop_gpuapply("gpuapply_unsupported", lines, call, diagnostics = fault$diagnostics)
}

stop_changed_variable <- function(name, call) {
  fault <- refusal(
    paste0("an item changed `", name, "`, a variable outside FUN, which the other items could not see"),
    "return the value from FUN, and change the variable afterwards"
  )
  stop_refused(fault, call)
}

notify_fallback <- function(fault, call) {
  lines <- c("Running in base R, since this call cannot run on a device.", describe_refusal(fault, call))
  notify("gpuapply_fallback", lines, call)
}

describe_refusal <- function(fault, call) {
  describe_diagnostics(lapply(fault$diagnostics, function(diagnostic) {
    diagnostic <- with_nearest_way(diagnostic)
    diagnostic$location <- users_location(diagnostic$location, call)
    diagnostic$reason <- with_link(diagnostic$reason, diagnostic$location$text)
    with_name_for_fun(diagnostic, name_for_fun(call))
  }))
}

# Neighbours with the same hint share it.
describe_diagnostics <- function(diagnostics) {
  diagnostics <- unique(diagnostics)
  hints <- vapply(diagnostics, `[[`, "", "hint")
  hints[hints == c(hints[-1L], "")] <- ""
  unlist(Map(diagnostics, hints, f = function(diagnostic, hint) {
    advice <- c(diagnostic$reason, hint)
    lines <- c(describe_location(diagnostic$location), as_sentence(advice[nzchar(advice)]))
    paste(ifelse(seq_along(lines) == 1L, "*", " "), lines)
  }))
}

# Where ----------------------------------------------------------------------------------------------------------------

describe_location <- function(location) {
  if (is.null(location) || !nzchar(location$text)) return(NULL)
  file <- if (is.null(location$file)) "" else paste0(" of ", basename(location$file))
  paste0("`", location$text, "`", if (!is.null(location$line)) sprintf(" (line %.0f%s)", location$line, file))
}

is_users_code <- function(location) isTRUE(nzchar(location$text) & !grepl(added_prefix, location$text, fixed = TRUE))

# A refusal that no code of the user's within FUN is to blame for quotes the call.
users_location <- function(location, call) {
  if (!is.call(call)) return(location)
  if (!is_users_code(location)) return(locate_code(call, source_of_call(call)))
  if (is.null(location$line)) with_line(location, call, source_of_call(call)) else location
}

# The `srcref` of the statement that holds a call which is under way, or NULL. That of the call itself will not do: in
# an argument, it is of the statement that has asked for the argument.
source_of_call <- function(call) {
  words <- c(all.names(call[[1L]]), all.vars(call))
  holds_call <- function(source) {
    lines <- if (inherits(source, "srcref")) quietly(as.character(source))
    !is.null(lines) && all(vapply(words, function(word) any(grepl(word, lines, fixed = TRUE, useBytes = TRUE)), NA))
  }
  Find(holds_call, lapply(sys.calls(), attr, "srcref"), right = TRUE)
}

# A call that do.call() made may hold its data.
most_searched_lines <- 2000L

# Adds the line of the innermost statement in `code` that holds the location's text. `source` is that of `code` itself.
with_line <- function(location, code, source = NULL) {
  text_of <- function(code) paste(trimws(deparse(code, nlines = most_searched_lines)), collapse = " ")
  holds <- function(code) is.call(code) && grepl(sub("[.]{3}$", "", location$text), text_of(code), fixed = TRUE)
  if (!holds(code)) return(location)
  while (!is.na(k <- Position(holds, as.list(code)))) {
    if (is.list(attr(code, "srcref"))) source <- attr(code, "srcref")[[k]]
    if (head_of(code) == "function") source <- c(as.list(code)[-(1:3)], list(source))[[1L]]
    code <- code[[k]]
  }
  replace(locate_code(NULL, source), "text", location$text)
}

# Why ------------------------------------------------------------------------------------------------------------------

# The function that a reason begins with, or "".
blamed_function <- function(reason) sub("^(?:`([^`]+)\\(\\)` )?.*", "\\1", reason, perl = TRUE)

# The function to blame may be one that the user's own calls, in another package.
with_link <- function(reason, text) {
  name <- blamed_function(reason)
  is_hidden <- nzchar(name) && !any(grepl(name, text, fixed = TRUE), endsWith(c(text, "...")[[1L]], "..."))
  if (is_hidden) sub("^(`[^`]+`)", "it calls \\1, which", reason) else reason
}

# Only the twins are sure to have an argument of that name.
name_for_fun <- function(call) {
  head <- if (is.call(call)) utils::tail(all.names(call[[1L]]), 1L)
  if (any(head %in% c("%do%", "%dopar%"))) "the loop" else if (all(startsWith(c(head, "gpu"), "gpu"))) "FUN" else
    "your function"
}

with_name_for_fun <- function(diagnostic, name) {
  for (part in intersect(c("reason", "hint"), names(diagnostic))) {
    text <- diagnostic[[part]]
    if (name == "the loop") text <- sub("^FUN cannot return", "FUN cannot keep", text)
    diagnostic[[part]] <- gsub("(?<![`\\w])FUN(?![`.(\\w])", name, text, perl = TRUE)
  }
  diagnostic
}

# What would run -------------------------------------------------------------------------------------------------------

# By a pattern for the function that a device lacks.
ways_round_functions <- c(
  "^(read|scan$|load$|source$|fread$|list[.]files$)" = "read the files first, and go through what they hold",
  "^(f?write|save|temp(file|dir)$|file[.]|dir[.]|unlink$|sink$)" = "keep the results, and see to files afterwards",
  "plot$|^(lines|points|abline|legend|curve|image|par|pdf|png|dev[.]off)$" = "keep the numbers, and plot afterwards",
  "^(Sys[.]time|system[.]time|proc[.]time)$" = "time the whole call, or see gpuLastRun()",
  "^(Sys[.]sleep|browser|gc|flush[.]console)$" = "leave it out",
  "^(strptime|as[.]POSIX[cl]t)$" = "convert all the times first, in one call",
  "^(nlm|nlminb)$" = "use optim(), or optimize() for one parameter",
  "^(loess|supsmu|scatter[.]smooth)$" = "use lowess() or smooth.spline()",
  "^line$" = "use MASS::rlm() or lm()",
  "^polyroot$" = "use uniroot() for a real root",
  "^add1$" = "fit each model with lm() or glm(), and compare them with anova()",
  "^manova$" = "fit the matrix of responses with lm(), and work from crossprod(resid(fit))",
  "^(spec[.]pgram|spectrum)$" = "take Mod(fft(x))^2"
)

# Fitters that end in compiled code. Their R code is refused on the way there, for a reason that would mislead.
ways_round_fitters <- c(
  survreg = "maximise the likelihood with optim(), or use coxph()",
  clogit = "use coxph() with strata(), which is the same where each stratum has one case",
  glmer = "use glm() with sandwich::vcovCL(), or lmer()",
  polr = "maximise the likelihood with optim()"
)

# By a pattern for the reason.
ways_round_reasons <- c(
  "cannot (return|keep) a formula" = "a fitted model holds one, so keep just what you need, such as coef(fit)",
  "cannot (return|keep) (a function|an environment)" = "keep the numbers that it is made from, and make it afterwards",
  "^this string is built in" = "do not build names or code from an item's numbers, but index a list, as in x[[i]]",
  "cannot take (a call|a name) apart$" = "change its parts one by one, as in call$x <- x",
  "makes is kept for later" = "assign a fit or a function to a variable before you pass it on",
  "done by compiled code" = "write that part in R, or use a function of ?gpuapply-supported",
  "cannot print a trace$" = "leave `trace` out",
  "runs only on values that are the same" = "keep what you would pass to it, and call it afterwards",
  "must (share|be the same for all)|^the number of .* differs by item" = "make a call for each value that it takes"
)

# The compiler has one general hint, for where it knows no better. The library gives its own after a semicolon.
with_nearest_way <- function(diagnostic) {
  fitter <- intersect(sub("^(\\w+::)?(\\w+)\\(.*", "\\2", diagnostic$location$text), names(ways_round_fitters))
  if (length(fitter) == 1L) {
    diagnostic$reason <- sprintf("`%s()` does not run on a device", fitter)
    diagnostic$hint <- ways_round_fitters[[fitter]]
  }
  if (!startsWith(diagnostic$hint, "compute this outside")) return(diagnostic)
  clauses <- strsplit(diagnostic$reason, "; ", fixed = TRUE)[[1L]]
  if (length(clauses) == 2L) return(replace(diagnostic, c("reason", "hint"), clauses))
  fitting <- function(ways, text) unname(ways[vapply(names(ways), grepl, NA, text)])
  diagnostic$hint <- c(
    fitting(ways_round_functions, blamed_function(diagnostic$reason)), fitting(ways_round_reasons, diagnostic$reason),
    diagnostic$hint
  )[[1L]]
  diagnostic
}
