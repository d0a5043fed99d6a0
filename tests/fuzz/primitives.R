# A case that reaches every operation of the array IR and every kind of storage. The tests run it under Oclgrind.

X <- matrix((seq_len(120) * 37) %% 23 - 7, 3)
ragged <- list(X[1, ], numeric(0), c(2, NA, 5))
A <- matrix(seq_len(24 * 25) %% 5, 24)

# Reductions and scans, on rows and on columns
same_as_base(apply(X, 1, function(x) {
  c(sum(x), prod(sign(x) + 2), range(x), which.min(x), sum(x > 0), x %*% x, cumsum(x))
}))
same_as_base(apply(t(X), 2, function(x) as.integer(x) * rev(x > 0)))

# Filters, sorts and selection, with results on the heap
same_as_base(lapply(ragged, function(x) list(x[x > 0], sort(x), order(x), median(x))))

# Updates, growth past the first arena, and arrays that trade places in loops and branches
same_as_base(lapply(ragged, function(x) {
  grown <- NULL
  other <- -x
  while (length(grown) < 300) grown <- c(grown, x, 1:40)
  for (i in seq_along(x)) {
    kept <- x
    if (i %% 3 == 0) x <- other else x[i] <- i
    other <- kept
  }
  c(sum(grown), x, other)
}))

# Private arrays, constant tables, routines and draws
same_as_base(sapply(1:3, function(i) {
  counts <- numeric(20)
  for (draw in sample(20, 6, replace = TRUE)) counts[draw] <- counts[draw] + c(2, 3, 5, 7, 11, 13)[draw %% 6 + 1]
  c(counts, runif(2), i %% 0.75)
}))

# Recursion, on a stack of its own
fibonacci <- function(n) if (n < 2) n else fibonacci(n - 1) + fibonacci(n - 2)
same_as_base(sapply(3:5, fibonacci))

# A product for each item, and one for all items together
same_as_base(sapply(1:2, function(i) crossprod(X[, 1:7] * i)))
same_as_base(sapply(1:17, function(i) sum(A %*% (A[1, ] * i))))

# A warning, a broken assumption, and items that fail
same_as_base(lapply(ragged, function(x) c(sqrt(x), x[x[1]])))
same_as_base(sapply(1:3, function(i) sum(vapply(1:40, function(k) X[[k * i * i]], 0))))
