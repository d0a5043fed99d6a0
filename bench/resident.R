# Checks that every type round-trips on the default device, and times a call on a resident matrix.
#
#     Rscript bench/resident.R [ROWS]

library(gpuapply)
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "timing.R"))
source(file.path(here, "jobs.R"))

rows <- as.numeric(c(commandArgs(TRUE), 5e5)[[1L]])
failures <- 0

check <- function(what, is_right) {
  cat(sprintf("%-62s %s\n", what, if (is_right) "ok" else "WRONG"))
  failures <<- failures + !is_right
}

same <- function(a, b) identical(a, b, num.eq = FALSE)

extremes <- list(
  double = c(pi, -0, NA, NaN, -Inf, 5e-324, .Machine$double.xmax),
  float = c(0.15625, -0, NA, NaN, -Inf, 2^-149, (2 - 2^-23) * 2^127),
  half = c(0.15625, -0, NA, NaN, Inf, -2^-24, 65504),
  int = c(0L, NA, -.Machine$integer.max, .Machine$integer.max, 7L),
  uint = c(0, 2^31, 2^32 - 1, 1, 7),
  long = c(0, -2^63, 2^63 - 1024, -1, 2^53 - 1),
  ulong = c(0, 2^63, 2^64 - 2048, 1, 2^53 - 1),
  char = c(-128L, 0L, 127L, -1L, 7L),
  bool = c(-128L, 0L, 127L, 1L, 7L)
)
copy <- "kernel void copy(gAuto1 *from, gAuto2 *to) { to[get_global_id(0)] = from[get_global_id(0)]; }"
copy_half <- "kernel void copy(gAuto1 *from, gAuto2 *to) {
  vstore_half(vload_half(get_global_id(0), from), get_global_id(0), to);
}"

cat("Device:", getCurDevice()$deviceName, "\n")
for (type in names(extremes)) {
  values <- extremes[[type]]
  x <- gpuMatrix(values, type)
  long <- rep_len(values, 2e7)
  # A half's NA does not outlast a conversion to float and back.
  copied <- if (type == "half") values[!is.na(values)] else values
  to <- gpuEmptMatrix(length(copied), 1, type)
  .kernel(if (type == "half") copy_half else copy, "copy", list(gpuMatrix(copied, type), to))
  check(paste(type, "comes back from R, FUN, serialize() and .kernel()"), all(
    same(as.vector(x), values), same(gpuSapply(x, identity), values), same(unserialize(serialize(x, NULL))[], values),
    same(as.vector(to), copied), same(as.vector(gpuMatrix(long, type)), long)
  ))
}

set.seed(1)
host <- matrix(runif(rows * 100), rows)
want <- gpuApply(host, 1, welch_t)
check("row_t_test agrees with base R on 200 rows", isTRUE(all.equal(want[1:200], apply(host[1:200, ], 1, welch_t))))
x <- gpuMatrix(host)
floats <- gpuMatrix(host, "float")
check("it gives the same on the resident matrix", identical(gpuApply(x, 1, welch_t), want))
check("and sends no bytes", gpuLastRun()$bytes_sent == 0)
check("with .keep", identical(gpuApply(x, 1, welch_t, .keep = TRUE)[], want))
check("on floats", identical(gpuApply(floats, 1, welch_t), gpuApply(as.matrix(floats), 1, welch_t)))
capped <- options(gpuapply.memory = 80 * rows)
check("in chunks", identical(gpuApply(x, 1, welch_t), want))
options(capped)
rm(x, floats)
options(gpuapply.memory = 80 * rows)
check("with .keep, in chunks", identical(gpuApply(host, 1, welch_t, .keep = TRUE)[], want))
options(capped)
x <- gpuMatrix(host)
floats <- gpuMatrix(host, "float")

cat(sprintf("\nrow_t_test on %.0f x 100, median of 50 calls\n", rows))
cat(sprintf("%-20s %8s %10s %12s\n", "X", "call_ms", "kernel_ms", "bytes_sent"))
calls <- list(
  "R's memory" = function() gpuApply(host, 1, welch_t),
  "resident" = function() gpuApply(x, 1, welch_t),
  "resident, .keep" = function() gpuApply(x, 1, welch_t, .keep = TRUE),
  "resident floats" = function() gpuApply(floats, 1, welch_t)
)
for (name in names(calls)) {
  ms <- 1000 * warm_seconds(calls[[name]], 50L)
  cat(sprintf("%-20s %8.2f %10.2f %12.0f\n", name, ms, 1000 * gpuLastRun()$kernel_seconds, gpuLastRun()$bytes_sent))
}
quit(status = as.integer(failures > 0))
