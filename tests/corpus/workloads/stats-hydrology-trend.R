# Mann-Kendall score and Sen's slope of each gauge's annual floods.
floods <- lapply(setNames(sample(15:35, 20, TRUE), paste0("gauge", 1:20)), function(n) rgamma(n, 9) + 0.05 * 1:n)

trend <- function(x) {
  pairs <- combn(length(x), 2)
  rises <- x[pairs[2, ]] - x[pairs[1, ]]
  c(S = sum(sign(rises)), slope = median(rises / (pairs[2, ] - pairs[1, ])))
}

same_as_base("trends", sapply(floods, trend))
