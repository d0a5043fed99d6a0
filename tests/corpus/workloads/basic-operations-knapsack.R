# The best load for each capacity, with the items that make it.
weight <- c(12L, 7L, 11L, 8L, 9L, 5L, 14L, 3L)
value <- c(24, 13, 23, 15, 16, 11, 30, 4)

knapsack <- function(capacity) {
  n <- length(weight)
  best <- matrix(0, n + 1, capacity + 1)
  for (i in 1:n) for (w in 0:capacity) {
    best[i + 1, w + 1] <- if (weight[i] > w) best[i, w + 1] else max(best[i, w + 1], best[i, w + 1 - weight[i]] + value[i])
  }
  chosen <- c()
  for (i in n:1) if (best[i + 1, capacity + 1] != best[i, capacity + 1]) {
    chosen <- c(i, chosen)
    capacity <- capacity - weight[i]
  }
  chosen
}

same_as_base("knapsack", lapply(0:50, knapsack))
