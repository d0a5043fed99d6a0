#!/usr/bin/env Rscript
# Times each study of studies/jobs.R as a `for` loop within gpuize(), beside its twin. README.md gives the method.
#
#   Rscript bench/loops.R [JOB...]

here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
corpus <- new.env()
sys.source(file.path(here, "..", "tests", "corpus", "run.R"), corpus)
source(file.path(here, "timing.R"))
source(file.path(here, "studies", "jobs.R"))
device <- Sys.getenv("BENCH_DEVICE", if (nzchar(Sys.which("nvidia-smi"))) "gpu" else "cpu")
scale <- as.numeric(Sys.getenv("BENCH_SCALE", if (device == "gpu") 1 else 0.05))

# The loop that a user would write for a call of replicate(), sapply() or lapply(). It puts each turn's value in
# `values`, which is as the twin's value `like`.
loop_of <- function(call, like) {
  is_function <- !identical(call[[1L]], quote(replicate))
  body <- if (is_function) call[[3L]][[3L]] else call[[3L]]
  statements <- if (identical(body[[1L]], quote(`{`))) as.list(body)[-1L] else list(body)
  turn <- as.name(if (is_function) names(call[[3L]][[2L]]) else "turn")
  if (is_function && !identical(call[[2L]], quote(seq_len(n)))) {
    statements <- c(bquote(.(turn) <- .(call[[2L]][[2L]])[[turn]]), statements)
    turn <- quote(turn)
  }
  place <- if (is.list(like)) bquote(values[[.(turn)]]) else if (is.matrix(like)) bquote(values[, .(turn)]) else
    bquote(values[.(turn)])
  statements[[length(statements)]] <- bquote(.(place) <- .(statements[[length(statements)]]))
  call("for", turn, quote(seq_len(n)), as.call(c(quote(`{`), statements)))
}

time_job <- function(name) {
  job <- studies[[name]]
  set.seed(1)
  env <- list2env(job$data(), parent = globalenv())
  env$n <- max(min(job$items, 8), round(job$items * scale))
  own <- list(.device = device, .seed = if (job$random) corpus$stream_seed)
  twin <- as.call(c(as.list(corpus$twin_of(job$call)), own))
  want <- unname(eval(twin, env))
  loop <- as.call(c(quote(gpuapply::gpuize), loop_of(job$call, want), own))
  env$values <- if (is.list(want)) vector("list", env$n) else want * 0
  eval(loop, env)
  wrong <- corpus$difference(if (is.list(want)) env$values else env$values + 0, if (is.list(want)) want else want + 0,
                             job$rel, job$rel / 1e3)
  if (!is.null(wrong)) stop(name, ": the loop is wrong: ", wrong)
  # By turns, so that both meet the same load on the machine.
  seconds <- replicate(5L, c(seconds_of(eval(twin, env)), seconds_of(eval(loop, env))))
  data.frame(job = name, twin_ms = 1e3 * min(seconds[1L, ]), loop_ms = 1e3 * min(seconds[2L, ]))
}

chosen <- commandArgs(TRUE)
table <- do.call(rbind, lapply(if (length(chosen) > 0L) chosen else names(studies), time_job))
table$allowed_ms <- 1.2 * table$twin_ms + 5
print_figures(table)
slow <- sum(table$loop_ms > table$allowed_ms)
writeLines(sprintf("loops: %d of %d over their allowance; device %s, scale %g", slow, nrow(table), device, scale))
quit(status = as.integer(slow > 0L))
