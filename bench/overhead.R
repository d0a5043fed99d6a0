# What a call costs apart from its work, and how the work scales.
#
#     Rscript bench/overhead.R

library(gpuapply)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))
source(file.path(dirname(script), "jobs.R"))

set.seed(1)
rows <- uniform(1000, 100)

if ("--first-call" %in% commandArgs(TRUE)) {
  seconds <- seconds_of(gpuApply(rows, 1, welch_t))
  run <- gpuLastRun()
  cat(sprintf("cache: %s, %.3f s of %.3f s spent compiling\n", run$cache, run$compile_seconds, seconds))
  quit()
}

cat("The first call in two new processes, which share a new cache\n")
cache <- paste0("R_USER_CACHE_DIR=", tempfile())
for (process in 1:2) system2(file.path(R.home("bin"), "Rscript"), c(shQuote(script), "--first-call"), env = cache)

cat("\nA cached call on 1,000 items, median of 1,000\n")
values <- runif(1000)
pairs <- uniform(1000, 2)
small_calls <- list(
  gpuSapply = function() gpuSapply(values, function(x) x * x + 1),
  gpuMapply = function() gpuMapply(function(x, y) x * y + 1, values, values),
  gpuApply = function() gpuApply(pairs, 1, sum),
  gpuLapply = function() gpuLapply(values, function(x) x * x + 1),
  gpuReplicate = function() gpuReplicate(1000, runif(1))
)
print_figures(data.frame(call = names(small_calls), ms = 1e3 * vapply(small_calls, warm_seconds, 0, times = 1000L)))

cat("\nTen times the items\n")
is_gpu <- any(gpuDevices()$type == "gpu")
scaled_seconds <- function(name, share) {
  inputs <- list2env(jobs[[name]]$data(round(jobs[[name]]$items * share * if (is_gpu) 1 else 0.1)))
  call <- jobs[[name]]$call
  call[[1]] <- c(apply = gpuApply, sapply = gpuSapply, mapply = gpuMapply, replicate = gpuReplicate)[[format(call[[1]])]]
  warm_seconds(function() eval(call, inputs))
}
few <- vapply(names(jobs), scaled_seconds, 0, share = 0.1)
many <- vapply(names(jobs), scaled_seconds, 0, share = 1)
print_figures(data.frame(job = names(jobs), tenth_ms = 1e3 * few, whole_ms = 1e3 * many, factor = many / few))

cat("\nOne item of 1e8 values\n")
column <- uniform(1e8, 1)
seconds <- warm_seconds(function() gpuApply(column, 2, skewness))
print_figures(data.frame(ms = 1e3 * seconds, kernel_ms = 1e3 * gpuLastRun()$kernel_seconds))
cat("device:", gpuLastRun()$device, "\n")
