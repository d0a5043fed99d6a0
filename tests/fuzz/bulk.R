# A case that reaches each path of the routines for whole arrays. The tests run it on each engine, and under Oclgrind.

spread <- function(n, by, most) (seq_len(n) * by) %% most

# Draws: too few for runs, with parameters of their own, and with one that takes no step
same_as_base(lapply(c(3, 150), function(n) {
  list(runif(n, 0, seq_len(n)), rnorm(n, seq_len(n)), rnorm(n, 1, seq_len(n) != 2), rbinom(n, 1, seq_len(n) / n), runif(1))
}))

# Places of one step and of two, and limits that fall past powers of two
same_as_base(lapply(c(1, 70, 600), function(n) {
  list(sample(n, 2 * n, TRUE), sample(n), sample(40000, n, TRUE), sample(32800, min(n, 100)), runif(1))
}))

# Sorts by counting, in one tile, and in tiles that are merged
keys <- list(spread(300, 7, 11) - 3, spread(90, 37, 23) / 3, c(spread(1100, 37, 401) / 7, Inf, -Inf), 0.5, numeric(0))
same_as_base(lapply(keys, function(x) list(sort(x), order(x), x[x > 1])))
same_as_base(lapply(keys[1:2], function(x) list(rank(x), c(table(round(x))), quantile(x, c(0.1, 0.5), names = FALSE))))

# More than one panel and one tile
square <- matrix(spread(35^2, 13, 7) / 3 - 1, 35) + diag(35)[35:1, ] * 9.5
same_as_base(lapply(2, function(k) {
  a <- square * k
  root <- chol(crossprod(a))
  list(a %*% a[, 1:9], det(a), solve(a, a[, 1:2] + 1), root, backsolve(root, a[, 1], transpose = TRUE))
}))

same_as_base(lapply(list(1, 1:12, spread(64, 5, 13)), function(x) round(c(Re(fft(x)), Im(fft(x, TRUE))), 6)))
