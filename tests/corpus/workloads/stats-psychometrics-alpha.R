# Bootstrap of Cronbach's alpha, and of the first component's share.
ability <- rnorm(60)
items <- as.data.frame(sapply(1:6, function(j) findInterval(ability + rnorm(60), c(-1.5, -0.5, 0.5, 1.5)) + 1))

reliability <- function(d) {
  k <- ncol(d)
  c(alpha = k / (k - 1) * (1 - sum(sapply(d, var)) / var(rowSums(d))), first = eigen(cor(d))$values[1] / k)
}

same_as_base("alpha", replicate(40, reliability(items[sample(nrow(items), replace = TRUE), ])), random = TRUE)
