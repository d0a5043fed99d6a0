# Arguments with side effects, which R evaluates only if some item reads them.
#
# Where a branch or a loop reads one, the compiler leaves that place to R. If an item gets there, the job runs again
# with the argument evaluated. `state$awaited` has an element for each such argument, which is TRUE until then.

acting_functions <- c(
  "<-", "<<-", "=", "assign", "cat", "print", "writeLines", "message", "warning", "set.seed", "sample", "sample.int"
)

# TRUE if the argument `name` of `frame` has code that assigns, prints or draws, or that calls a function of no package.
may_act <- function(name, frame) {
  place <- if (startsWith(as.character(name), "..")) strtoi(substring(name, 3L)) else NA
  codes <- eval(as.call(list(substitute, call("list", if (is.na(place)) name else quote(...)))), frame)
  code <- as.list(codes)[1L + max(place, 1L, na.rm = TRUE)][[1L]]
  if (!is.call(code) || is.null(state$awaited) || isFALSE(state$awaited[[as.character(name)]])) return(NULL)
  acts <- function(called) {
    # The generators of stats each have a density beside them.
    draws <- startsWith(called, "r") && exists(sub("r", "d", called), asNamespace("stats"), inherits = FALSE)
    called %in% acting_functions || draws || !exists(called, parent.env(globalenv()), mode = "function")
  }
  if (any(vapply(setdiff(all.names(code), all.vars(code)), acts, NA))) state$awaited[[as.character(name)]] <- TRUE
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
