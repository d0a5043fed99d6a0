# Runs a case in base R and in gpuapply, and says how they compare. `corpus` holds the functions of ../corpus/run.R.

base_seconds <- 5
tolerance <- 1e-9

# From best to worst. A case is "void" where base R takes too long, and "stuck" where its process does.
verdicts <- c("same", "replayed", "refused", "void", "stuck", "differs")

verdict <- function(kind, why = "") list(kind = kind, why = why)

worst <- function(found) found[[which.max(match(vapply(found, `[[`, "", "kind"), verdicts))]]

# `engine` has a `device`, and the `lanes` to try each call with, where NA leaves the choice to the schedule.
judge_case <- function(case, engine) {
  found <- list()
  env <- new.env(parent = globalenv())
  env$same_as_base <- function(call) found[[length(found) + 1L]] <<- judge_call(substitute(call), env, engine)
  tryCatch(eval(case, env), error = function(e) found[[length(found) + 1L]] <<- verdict("void", conditionMessage(e)))
  worst(c(found, list(verdict("same"))))
}

judge_call <- function(call, env, engine) {
  if (corpus$is_loop(call)) return(judge_loop(call, env, engine))
  want <- in_base(call, env)
  if (isTRUE(grepl("time limit|memory|cannot allocate", want$error))) return(verdict("void", want$error))
  twin <- call
  twin[[1L]] <- call("::", quote(gpuapply), as.name(corpus$twins[[as.character(call[[1L]])]]))
  twin$.seed <- corpus$stream_seed
  twin$.device <- engine$device
  worst(lapply(engine$lanes, function(lanes) {
    saved <- options(gpuapply.lanes = if (!is.na(lanes)) lanes, gpuapply.cache_dir = FALSE)
    on.exit(options(saved))
    # Oclgrind's record of unset values goes wrong when a buffer's address is used again, so it gets a new context.
    if (identical(engine$device, "Oclgrind Simulator")) gpuapply::gpuCache(clear = TRUE)
    got <- corpus$outcome_of(twin, env)
    # The interpreter gives up on long work.
    if (isTRUE(grepl("meets OverBudget", got$error))) got <- corpus$outcome_of(`$<-`(twin, ".device", "built-in"), env)
    if (isTRUE(got$refused)) return(verdict("refused", reason_of(got$error)))
    why <- disagreement(got, want, list(rel = 0, any_nan = FALSE))
    allowed <- if (!is.null(why)) leeway(call, env)
    if (isTRUE(allowed$any_nan) && allowed$tells_na_from_nan) return(verdict("void", "R leaves NA or NaN open"))
    if (!is.null(why)) why <- disagreement(got, want, allowed)
    if (!is.null(why)) return(verdict("differs", paste0(why, " (lanes: ", lanes, ")")))
    if (!is.null(want$error) || gpuapply::gpuLastRun()$replayed > 0) {
      verdict("replayed", c(want$error, want$warnings, "base R has no condition")[[1L]])
    } else {
      verdict("same")
    }
  }))
}

# The line of a refusal that follows the user's code.
reason_of <- function(refusal) {
  lines <- strsplit(refusal, "\n")[[1L]]
  trimws(lines[[if (startsWith(lines[[2L]], "* `")) 3L else 2L]])
}

in_base <- function(call, env) {
  setTimeLimit(cpu = base_seconds, transient = TRUE)
  on.exit(setTimeLimit())
  corpus$outcome_on_streams(call, env)
}

disagreement <- function(got, want, leeway) {
  if (!identical(got$error, want$error)) {
    return(sprintf("error [%s], base R gives [%s]", toString(got$error), toString(want$error)))
  }
  if (!setequal(got$warnings, want$warnings)) {
    return(sprintf("warnings [%s], base R gives [%s]", toString(unique(got$warnings)), toString(unique(want$warnings))))
  }
  corpus$difference(got$value, want$value, leeway$rel, leeway$rel, leeway$any_nan)
}

inexact <- c("exp", "log", "log1p", "tanh", "atan2", "pnorm", "dnorm", "lgamma", "rnorm", "rexp", "rgamma")
multiplying <- c("%*%", "crossprod", "tcrossprod")
summing <- c(
  "sum", "mean", "var", "sd", "cov", "cor", "rowSums", "colSums", "rowMeans", "colMeans", "weighted.mean", "median",
  "mad", "quantile", "cumsum", "prod", "cumprod"
)
longest_exact_sum <- 100
propagating <- c("+", "-", "*", "/", "%%", "%/%", "outer", "%o%", "sweep", "diff", "cummax", "cummin")
telling_apart <- c("is.nan", "duplicated", "unique", "match", "%in%", "identical")

# Results must be identical unless base R, run again and watched, meets a function that is not exactly rounded, or a
# matrix product or long sum that rounds; or NA meets NaN in arithmetic, where R itself promises neither.
leeway <- function(call, env) {
  called <- if (is.function(env$f)) all.names(body(env$f))
  seen <- list(rel = 0, any_nan = FALSE, tells_na_from_nan = any(telling_apart %in% called))
  watched <- function(name) {
    original <- get(name, globalenv())
    function(...) {
      value <- original(...)
      numbers <- as.double(unlist(Filter(function(it) is.numeric(it) || is.logical(it), list(...))))
      is_round <- all(numbers * 2^10 == round(numbers * 2^10) & abs(numbers) < 2^15 | !is.finite(numbers))
      is_power <- name == "^" && !identical(..2, 2)
      is_long_sum <- name %in% summing && max(lengths(list(...)), 0L) > longest_exact_sum
      if (name %in% inexact || is_power || is_long_sum || (name %in% multiplying && !is_round)) seen$rel <<- tolerance
      makes_nan <- is.nan(numbers) | (is.infinite(numbers) & name %in% c(inexact, multiplying, summing))
      if (any(makes_nan) && any(is.na(numbers) & !is.nan(numbers))) seen$any_nan <<- TRUE
      value
    }
  }
  names <- c(inexact, multiplying, summing, propagating, "^")
  list2env(sapply(names, watched), env)
  on.exit(rm(list = names, envir = env))
  in_base(call, env)
  seen
}
