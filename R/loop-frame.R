# A job has a frame of its own, which stands for the user's. These find code that would tell the two apart, or would
# change the job's in a way that no assignment in the loop shows.

getters <- c("get", "get0", "mget")
caller_readers <- c("parent.frame", "eval.parent", "sys.frame", "sys.frames")

# These change a variable that a string names, or make code that could.
indirect_writers <- c("assign", "delayedAssign", "list2env", "rm", "remove", "parse", "str2lang", "call", "as.call")

check_frame_use <- function(loop) {
  refuse_reflection(loop)
  for (code in hidden_reflection(loop$body)) {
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
