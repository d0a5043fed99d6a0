# The dominant frequency of each sensor's trace.
t <- (0:127) / 128
traces <- sapply(runif(25, 5, 40), function(f) sin(2 * pi * f * t) + rnorm(128, sd = 0.5))

dominant <- function(x) {
  window <- 0.5 - 0.5 * cos(2 * pi * seq_along(x) / length(x))
  power <- Mod(fft((x - mean(x)) * window))[1:64]^2
  c(frequency = which.max(power) - 1, share = max(power) / sum(power))
}

same_as_base("spectra", apply(traces, 2, dominant))
