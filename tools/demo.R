# The likelihood of a GARCH(1, 1) model of daily returns, over a grid of its parameters.
library(gpuapply)

returns <- 100 * diff(log(as.vector(datasets::EuStockMarkets[, "DAX"])))
grid <- as.matrix(expand.grid(
  omega = seq(0.01, 0.1, length.out = 20),
  alpha = seq(0.02, 0.2, length.out = 25),
  beta = seq(0.7, 0.95, length.out = 25)
))

log_likelihood <- function(p) {
  omega <- p[["omega"]]
  alpha <- p[["alpha"]]
  beta <- p[["beta"]]
  variance <- var(returns)
  total <- 0
  for (r in returns) {
    total <- total - (log(variance) + r * r / variance) / 2
    variance <- omega + alpha * r * r + beta * variance
  }
  total
}

timed <- function(label, code) {
  cat(sprintf("%-34s %7.3f s\n", label, system.time(code)[["elapsed"]]))
  code
}

cat(sprintf("\nA GARCH likelihood of %d returns, at %d points\n", length(returns), nrow(grid)))
in_base <- timed("apply()", apply(grid, 1, log_likelihood))
first <- timed("gpuApply(), first call", gpuApply(grid, 1, log_likelihood))
again <- timed("gpuApply(), second call", gpuApply(grid, 1, log_likelihood))
cat("Device:", gpuLastRun()$device, "\n")
cat("Largest relative difference:", format(max(abs(c(first, again) / in_base - 1)), digits = 2), "\n")
stopifnot(isTRUE(all.equal(again, in_base)))
