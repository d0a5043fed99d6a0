# Magnetisation of a small Ising lattice over temperatures.
magnetisation <- function(temperature, L = 6, sweeps = 15) {
  spins <- matrix(sample(c(-1, 1), L^2, replace = TRUE), L, L)
  wrap <- function(i) (i - 1) %% L + 1
  for (step in 1:(sweeps * L^2)) {
    site <- sample(L, 2, replace = TRUE)
    i <- site[1]; j <- site[2]
    dE <- 2 * spins[i, j] * sum(spins[cbind(wrap(i + c(-1, 1, 0, 0)), wrap(j + c(0, 0, -1, 1)))])
    if (dE <= 0 || runif(1) < exp(-dE / temperature)) spins[i, j] <- -spins[i, j]
  }
  abs(mean(spins))
}

same_as_base("ising", sapply(seq(1.5, 3.5, by = 0.1), magnetisation), random = TRUE)
