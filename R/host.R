# What the bridge asks of R while the compiler runs.

# Gives NULL for an error, or else a list with the `value`. Arguments are the user's own code, so their warnings and
# messages go straight to the user.
attempt <- function(code, frame) {
  tryCatch(list(value = eval(code, frame)), error = function(condition) NULL)
}

dots_named <- as.call(list(function(...) if (is.null(...names())) character(...length()) else ...names(), quote(...)))

names_of_dots <- function(frame) eval(dots_named, frame)

# Set-up is silent, since it may be for a branch that no item takes. An item that does take it is replayed.
attempt_set_up <- function(call) {
  warned <- FALSE
  muffle <- function(condition) {
    warned <<- TRUE
    tryInvokeRestart(if (inherits(condition, "warning")) "muffleWarning" else "muffleMessage")
  }
  tryCatch(
    list(value = withCallingHandlers(eval(call, globalenv()), warning = muffle, message = muffle), warned = warned),
    error = function(condition) list(failed = TRUE, warned = warned)
  )
}

# A longer value that set-up computes on a device stays there.
longest_fetched_set_up <- 4096

# A call with resident arguments, as a job of one item. Gives its value and its report, or NULL if R must do the work.
set_up_on_device <- function(call, settings) {
  variables <- new.env(hash = FALSE, parent = topenv())
  variables$FUN <- call[[1L]]
  call[[1L]] <- quote(FUN)
  for (k in seq_along(call)[-1L]) {
    name <- paste0("argument", k)
    variables[[name]] <- eval(call[[k]])
    call[[k]] <- base::call(if (is_resident(variables[[name]])) "on_device" else "(", as.name(name))
  }
  settings[c("keep", "follows_data", "shares")] <- list(TRUE, TRUE, NULL)
  results <- new_results(1)
  fault <- run_on_device(eval(base::call("function", only_item, call), variables), variables$FUN, 1, settings, results)
  if (!is.null(fault) || !is.null(results$replay) || isTRUE(results$has_steps)) return(NULL)
  is_plain <- is.null(results$kinds) && all(names(results$attributes) %in% c("dim", "dimnames", "names"))
  stays <- is_plain && isTRUE(results$width > longest_fetched_set_up)
  value <- if (stays) as_kept(results$values, results$attributes) else take_list(results)[[1L]]
  list(value = value, report = results$report)
}

# A mark for the compiler, which knows it by name: work on this value is not set-up.
on_device <- function(x) x

# Options that turn numbers into text, compare times, or decide which conditions R raises.
plan_options <- c(
  "OutDec", "digits", "scipen", "ts.eps", "warn", "warnPartialMatchArgs", "warnPartialMatchAttr",
  "warnPartialMatchDollar", "check.bounds", "show.error.messages", "useFancyQuotes"
)

asking_for_options <- as.call(c(quote(options), plan_options))

# A plan serves only under the locale and the options that it was compiled under.
conventions <- function() c(Sys.getlocale(), eval(asking_for_options), recursive = TRUE, use.names = FALSE)

# The S3 methods that these namespaces register under another name than the function's own.
method_aliases <- function(namespaces) {
  declared <- do.call(rbind, lapply(Filter(Negate(isBaseNamespace), namespaces), getNamespaceInfo, "S3methods"))
  setdiff(paste(declared[, 1L], declared[, 2L], sep = "."), declared[, 3L])
}

primitive_name <- function(primitive) {
  sub("^[^\"]*\"(.*)\"[^\"]*$", "\\1", deparse(primitive))
}

location_width <- 80L

# The text, file and line of a piece of code, without what R did not keep.
locate_code <- function(code, source) {
  lines <- trimws(deparse(code, width.cutoff = location_width, nlines = location_width %/% 2L))
  text <- paste(lines, collapse = " ")
  if (nchar(text) > location_width) text <- paste0(substr(text, 1L, location_width - 3L), "...")
  if (!inherits(source, "srcref")) return(list(text = text))
  file <- attr(source, "srcfile")$filename
  list(text = text, file = if (length(file) == 1L && !file %in% c("", "<text>")) file, line = source[[1L]])
}
