# The growth rate of a stage-structured population under uncertain vital rates.
draws <- data.frame(s1 = rbeta(40, 8, 12), s2 = rbeta(40, 14, 6), s3 = rbeta(40, 16, 4), f = rgamma(40, 20, 10))

growth <- function(v) {
  A <- matrix(c(0, 0.5 * v["f"], v["f"],
                v["s1"], 0, 0,
                0, v["s2"], v["s3"]), nrow = 3, byrow = TRUE)
  max(Re(eigen(A)$values))
}

same_as_base("lambda", apply(draws, 1, growth))
