# A Mantel test of community dissimilarity against distance.
xy <- cbind(runif(14), runif(14))
geo <- as.matrix(dist(xy))
bray <- as.matrix(dist(xy + rnorm(28, sd = 0.2), "manhattan"))

same_as_base("mantel", replicate(99, {
  p <- sample(nrow(geo))
  cor(as.dist(geo[p, p]), as.dist(bray))
}), random = TRUE)
