# The host's peak memory beyond a call's inputs and result. Each job runs in a process of its own. Linux only.
#
#     Rscript bench/memory.R [MEGABYTES...]
#
# The sizes are those of each job's largest input or result. The driver's own memory is left out, by first running the
# job on a small input.

# `n` is the number of doubles that make up the size.
jobs <- list(
  sequence = list(quote(seq_len(n)), quote(gpuSapply(x, function(i) sqrt(i)))),
  double_sequence = list(quote(as.double(seq_len(n))), quote(gpuVapply(x, function(i) i / 2, 0))),
  countdown = list(quote(n:1), quote(gpuSapply(x, function(i) i / 2))),
  rows = list(quote(matrix(1.5, n / 100, 100)), quote(gpuApply(x, 1, function(v) max(v) - min(v)))),
  integer_columns = list(quote(matrix(2L, 1000, n / 500)), quote(gpuApply(x, 2, mean))),
  sorted_rows = list(quote(matrix(1.5, n / 200, 200)), quote(gpuApply(x, 1, sort))),
  shared = list(quote(rep(1.5, n)), quote(gpuSapply(1:1000, function(i) x[i] + x[length(x) - i]))),
  frame = list(quote(list2DF(list(a = rep(1, n / 2), b = rep(2, n / 2)))), quote(gpuMapply(`+`, x$a, x$b))),
  outer = list(quote(seq_len(sqrt(n)) / 2), quote(gpuOuter(x, x, function(a, b) a - b))),
  replicate = list(quote(n / 10), quote(gpuReplicate(x, runif(10), .seed = 1))),
  mixed_types = list(quote(seq_len(n)), quote(gpuSapply(x, function(i) if (i %% 7L == 0L) NA else i / 2))),
  list = list(quote(seq_len(n / 200)), quote(gpuLapply(x, function(i) seq_len(200L) / i))),
  ragged = list(quote(seq_len(n / 200)), quote(gpuLapply(x, function(i) seq_len(190L + i %% 20L) / 2)))
)

status_mb <- function(field) {
  as.numeric(gsub("\\D", "", grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE))) / 1024
}

extra_mb <- function(job, megabytes) {
  library(gpuapply)
  input <- function(n) list(x = eval(job[[1L]], list(n = n)))
  eval(job[[2L]], input(1e6))
  large <- input(1000 * round(megabytes * 2^20 / 8000))
  gc()
  before <- status_mb("VmRSS")
  result <- eval(job[[2L]], large)
  status_mb("VmHWM") - before - as.numeric(object.size(result)) / 2^20
}

arguments <- commandArgs(TRUE)
if (isTRUE(arguments[1L] %in% names(jobs))) {
  cat(extra_mb(jobs[[arguments[[1L]]]], as.numeric(arguments[[2L]])))
} else {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  sizes <- if (length(arguments) > 0L) arguments else c("500", "2000")
  in_process <- function(name, size) {
    as.numeric(system2(file.path(R.home("bin"), "Rscript"), c(shQuote(script), name, size), stdout = TRUE))
  }
  extra <- outer(names(jobs), sizes, Vectorize(in_process))
  dimnames(extra) <- list(job = names(jobs), "MB beyond inputs and result, at MB" = sizes)
  print(round(extra))
}
