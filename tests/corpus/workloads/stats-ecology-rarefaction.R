# Rarefied richness and diversity of each plot in a community matrix.
comm <- matrix(rnbinom(30 * 25, mu = 6, size = 0.6), 30, dimnames = list(paste0("plot", 1:30), paste0("sp", 1:25)))

rarefy <- function(counts, depth = 40) {
  individuals <- rep(names(counts), counts)
  drawn <- table(sample(individuals, depth))
  p <- as.numeric(drawn) / depth
  c(richness = length(drawn), shannon = -sum(p * log(p)), singletons = sum(drawn == 1))
}

same_as_base("rarefaction", apply(comm, 1, rarefy), random = TRUE)
