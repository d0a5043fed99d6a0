# A job has a frame of its own, which stands for the user's. These find code that would tell the two apart, or would
# change the job's in a way that no assignment in the loop shows.

getters <- c("get", "get0", "mget")
caller_readers <- c("parent.frame", "eval.parent", "sys.frame", "sys.frames")

# These change a variable that a string names, or make code that could.
indirect_writers <- c("assign", "delayedAssign", "list2env", "rm", "remove", "parse", "str2lang", "call", "as.call")

check_frame_use <- function(loop) {
  refuse_reflection(loop)
  for (code in c(hidden_reflection(loop$body), uses_of_aliases(loop))) {
    reason <- "it works on the session around the loop, which a device cannot reach"
    refuse_loop(loop, reason, "name the variable in the loop's own code", code)
  }
  for (code in c(loop$functions, calls_in(loop$body, "function", NULL))) {
    if (may_write_in_caller(code)) {
      reason <- "the loop calls this function, which may change the variables of its caller"
      refuse_loop(loop, reason, "have it return the value, and assign that in the loop", code)
    }
    # A tripwire exists, whether or not its variable does.
    sought <- if (mentions(code, "exists")) intersect(strings_in(code), setdiff(loop$changed, names(loop$saved)))
    if (length(sought) > 0L) refuse_hidden_reader(loop, sought[[1L]])
  }
  for (name in loop$shadowing) if (has_hidden_reader(name, loop)) refuse_hidden_reader(loop, name)
}

# Until the loop has set such a variable, `<<-` would change one further out.
check_pushes <- function(loop) {
  unset <- setdiff(loop$pushed, c(names(loop$saved), names(loop$variables)))
  for (name in intersect(unset, if (length(unset) > 0L) outer_names(loop$body))) {
    if (is.null(get0(name, parent.env(loop$env))) || is.function(get0(name, parent.env(loop$env)))) next
    reason <- sprintf("a function changes `%s` with `<<-`, and that variable lies outside the loop's function", name)
    refuse_loop(loop, reason, sprintf("write `%s <- %s` before the loop", name, name))
  }
}

# The names under which a list of `functions` holds one that refuse_reflection() knows only by its own.
aliases_among <- function(functions) {
  originals <- c(names(reflective), "list2env")
  is_alias <- function(name) {
    f <- functions[[name]]
    !identical(f, baseenv()[[name]]) && (is.primitive(f) || isBaseNamespace(environment(f))) &&
      !name %in% originals && is_one_of(f, mget(originals, baseenv()))
  }
  names(functions)[vapply(names(functions), is_alias, NA)]
}

uses_of_aliases <- function(loop) {
  if (length(loop$aliases) == 0L && !mentions(loop$body, names(reflective))) return(NULL)
  others <- setdiff(names(reflective), loop$changed)
  gives_alias <- function(code) {
    given <- code[[3L]]
    if (is_call_of(given, "::")) given <- given[[3L]]
    is.name(given) && as.character(given) %in% others && is.function(get0(as.character(given), loop$env))
  }
  aliases <- setdiff(loop$aliases, loop$changed)
  c(Filter(gives_alias, calls_in(loop$body, assigners)), calls_in(loop$body, aliases), lapply(aliases, as.name))
}

# A variable with a function's name has no tripwire. So this seeks its readers among the functions and formulas in
# reach, other than those that the job defines anew.
has_hidden_reader <- function(name, loop) {
  is_helper <- function(seen) identical(seen$env, loop$env) && seen$name %in% names(loop$helpers)
  contents <- c(lapply(Filter(Negate(is_helper), loop$watched), `[[`, "content"), unname(loop$saved))
  closures <- rapply(Filter(Negate(is.data.frame), contents), list, c("function", "formula"))
  any(vapply(snapshot_of(as.list(closures))$reached, may_read, NA, name, loop$env)) ||
    (reads_by_string(loop) && name %in% strings_in(loop$body))
}

# The calls that refuse_reflection() cannot tell by their heads.
hidden_reflection <- function(code) {
  if (!is.call(code) || is_call_of(code, own_frames) || !mentions(code, c("::", "do.call", getters))) return(NULL)
  if (indirect_head(code) %in% names(reflective) || looks_in_one_frame(code)) return(list(code))
  unlist(lapply(code, hidden_reflection), recursive = FALSE, use.names = FALSE)
}

# The "f" of `base::f(x)` or `do.call("f", x)`, or "".
indirect_head <- function(code) {
  head <- if (is_call_of(code, "do.call")) arguments_of(code)[1L][[1L]] else if (is.call(code[[1L]])) code[[1L]]
  if (is_call_of(head, "::") && identical(head[[2L]], quote(base))) head <- head[[3L]]
  if (is.name(head) || is_text(head)) as.character(head)[[1L]] else ""
}

# A plain mget() does too, but it fails in a job, and R then runs the turn.
looks_in_one_frame <- function(code) {
  sign <- if (is_call_of(code, "mget")) "ifnotfound" else "inherits"
  is_call_of(code, getters) && sign %in% names(code) && !"envir" %in% names(code)
}

may_write_indirectly <- function(code) {
  any(names_used_by(code) %in% indirect_writers) || any(vapply(calls_in(code, quoters, NULL), mentions, NA, assigners))
}

# `code` defines a function. One that has its caller's frame in a variable can also write to a field of that.
may_write_in_caller <- function(code) {
  if (!any(names_used_by(code) %in% caller_readers)) return(FALSE)
  may_write_indirectly(code) || any(vapply(calls_in(code, assigners, NULL), function(it) is.call(it[[2L]]), NA))
}

# Such a loop may read a variable that its code does not name.
reads_by_string <- function(loop) any(getters %in% loop$called)
