# Reserves by the chain ladder, on triangles with noise.
base <- outer(seq(1000, 1500, 100), c(0.4, 0.7, 0.85, 0.94, 0.98, 1))

reserve <- function() {
  tri <- t(apply(base * rlnorm(length(base), 0, 0.03), 1, cummax))
  n <- ncol(tri)
  tri[row(tri) + col(tri) > n + 1] <- NA
  latest <- apply(tri, 1, function(r) tail(na.omit(r), 1))
  for (j in 2:n) {
    known <- !is.na(tri[, j])
    tri[!known, j] <- tri[!known, j - 1] * sum(tri[known, j]) / sum(tri[known, j - 1])
  }
  sum(tri[, n] - latest)
}

same_as_base("reserves", replicate(40, reserve()), random = TRUE)
