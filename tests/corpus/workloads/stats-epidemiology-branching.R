# Outbreak sizes from a branching process with superspreading.
outbreak <- function(R0, k, cap = 300) {
  generations <- 1
  repeat {
    offspring <- sum(rnbinom(tail(generations, 1), size = k, mu = R0))
    if (offspring == 0 || sum(generations) > cap) break
    generations <- append(generations, offspring)
  }
  list(size = sum(generations), curve = generations, outcome = if (offspring == 0) "extinct" else "epidemic")
}

same_as_base("outbreaks", replicate(60, outbreak(1.4, 0.5), simplify = FALSE), random = TRUE)
