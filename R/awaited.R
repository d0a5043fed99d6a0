# Arguments with side effects, which R evaluates only if some item reads them.
#
# Where a branch or a loop reads one, the compiler leaves that place to R. If an item gets there, the job runs again
# with the argument evaluated. `state$awaited` has an element for each such argument, which is TRUE until then.

quiet_syntax <- c("(", "{", "if", "&&", "||", "~", "::", "@", "quote", "function")

# Whether code calls anything but R's pure functions.
is_acting_code <- function(code) {
  is_quiet <- function(name) {
    of_packages <- get0(name, parent.env(globalenv()), mode = "function")
    identical(get0(name, globalenv(), mode = "function"), of_packages) && says(entry_of(name), "pure")
  }
  if (!is.call(code)) return(FALSE)
  is.function(code[[1L]]) || !all(vapply(setdiff(all.names(code), c(all.vars(code), quiet_syntax)), is_quiet, NA))
}

codes_of_dots <- function(frame) as.list(eval(as.call(list(substitute, quote(list(...)))), frame))[-1L]

# Whether a variable of `frame`, or one such as `..2`, is an argument whose code may have an effect.
is_acting_argument <- function(name, frame) {
  if (!grepl("^[.][.][0-9]+$", name)) return(is_acting_code(eval(as.call(list(substitute, as.name(name))), frame)))
  is_acting_code(codes_of_dots(frame)[strtoi(substring(name, 3L))][[1L]])
}

# The compiler's question. TRUE if the argument is to wait, and otherwise NULL.
may_act <- function(symbol, frame) {
  name <- as.character(symbol)
  may_wait <- !is.null(state$awaited) && !isFALSE(state$awaited[[name]])
  if (may_wait && is_acting_argument(name, frame)) state$awaited[[name]] <- TRUE
}

# What a worker has in the place of such an argument. If an item reads it, the job is sent again.
ask_for_argument <- function(key) {
  state$asked_for <- c(state$asked_for, key)
  stop_gpuapply("gpuapply_awaited", "The argument has not been evaluated yet.")
}

# Calls `run`, which fills `results` and gives NULL or a fault, until no item waits for an argument.
with_awaited_arguments <- function(results, run) {
  around <- state$awaited
  on.exit(state$awaited <- around)
  state$awaited <- list()
  given <- c(names(results), "seed", "generator")
  repeat {
    fault <- run()
    if (length(state$awaited) == 0L) return(fault)
    waiting <- names(which(c(logical(), unlist(state$awaited))))
    if (is.null(fault) && (is.null(results$replay) || !is.null(results$replay$items))) {
      reasons <- vapply(results$replay$sites, `[[`, "", "reason")
      waiting <- waiting[paste0("it reads the argument `", waiting, "`", recycle0 = TRUE) %in% reasons]
    }
    if (length(waiting) == 0L) return(fault)
    state$awaited[waiting] <- FALSE
    rm(list = setdiff(names(results), given), envir = results)
  }
}
