# Allele frequency and a test of Hardy-Weinberg equilibrium for each marker.
geno <- matrix(rbinom(80 * 150, 2, rep(runif(80, 0.15, 0.5), 150)), 80)
geno[sample(length(geno), 200)] <- NA

hwe <- function(g) {
  observed <- table(factor(g, levels = 0:2))
  n <- sum(observed)
  p <- (2 * observed[["0"]] + observed[["1"]]) / (2 * n)
  expected <- n * c(p^2, 2 * p * (1 - p), (1 - p)^2)
  c(maf = min(p, 1 - p), call_rate = mean(!is.na(g)), p = 1 - pchisq(sum((observed - expected)^2 / expected), 1))
}

same_as_base("equilibrium", apply(geno, 1, hwe))
