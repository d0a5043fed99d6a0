# Shows that host and device memory level off, over many cached calls and over many different functions. Linux only.
#
#     Rscript bench/leaks.R [CALLS [FUNCTIONS]]
#
# The status is 1 if either grows in the second half of a run by more than the slack below.

library(gpuapply)

counts <- c(1e5, 1000)
counts[seq_along(commandArgs(TRUE))] <- as.numeric(commandArgs(TRUE))
slack_mb <- c(host = 16, device = 1)
options(gpuapply.cache_dir = tempfile())

memory_mb <- function() {
  gc()
  resident <- grep("^VmRSS", readLines("/proc/self/status"), value = TRUE)
  c(host = as.numeric(gsub("\\D", "", resident)) / 1024, device = .Call(gpuapply:::C_device_usage)$live_bytes / 2^20)
}

levels_off <- function(title, count, step) {
  tenths <- split(seq_len(count), ceiling(10 * seq_len(count) / count))
  used <- vapply(tenths, function(turns) {
    for (turn in turns) step(turn)
    memory_mb()
  }, slack_mb)
  colnames(used) <- cumsum(lengths(tenths))
  cat("\n", title, ", in MB\n", sep = "")
  print(round(used, 1))
  all(used[, 10L] - used[, 5L] <= slack_mb)
}

x <- matrix(runif(4000), 1000)
resident <- gpuMatrix(x, "float")
calls <- list(
  function() gpuApply(x[seq_len(sample(500:1000, 1)), ], 1, function(v) sum(v) * 2),
  function() gpuApply(resident, 1, range, .keep = TRUE),
  function() gpuLapply(1:200, function(i) list(i, seq_len(i %% 5))),
  function() gpuReplicate(200, mean(rnorm(3))),
  function() try(gpuSapply(1:200, function(i) if (i == 7) stop("seven") else i), silent = TRUE)
)

cat("Device:", getCurDevice()$deviceName, "\n")
are_level <- c(
  levels_off("After cached calls", counts[[1L]], function(turn) calls[[turn %% length(calls) + 1L]]()),
  levels_off("After different functions", counts[[2L]], function(turn) {
    gpuApply(x, 1, eval(bquote(function(v) sum(v) * .(turn + 0.5))))
  })
)
quit(status = as.integer(!all(are_level)))
