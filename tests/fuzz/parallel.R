# A case that reaches each form of the scans, histograms, factorisations and solves. The tests run it with several
# numbers of lanes, and under Oclgrind.

spread <- function(n, by, most) (seq_len(n) * by) %% most

# Scans, with fewer elements than lanes and with more
numbers <- list(
  spread(150, 37, 23) - 7, c(-0, 0, -0, -1, 0, rep(-Inf, 40)), c(spread(70, 5, 11), NaN, spread(50, 3, 13), NA, 1), 2,
  numeric(0)
)
same_as_base(lapply(numbers, function(x) list(1 / cummax(x), 1 / cummin(x), cumsum(!is.na(x)))))
big <- 2147483647L
integers <- list(
  as.integer(numbers[[1]]), c(1:90, NA, big, big), c(-big, rep(0L, 70), big, big, -1L), c(1:80, big, -big, 1:9),
  c(rep(-1L, 50), -big, big), integer(0)
)
same_as_base(lapply(integers, cumsum))

# Counts in a few bins and in many, and first places
codes <- lapply(list(c(spread(200, 7, 9) - 1, NA), spread(150, 11, 101), 3, numeric(0)), as.integer)
same_as_base(lapply(codes, function(k) list(tabulate(k, 6L), tabulate(k, 40L), tabulate(k), duplicated(k))))
same_as_base(lapply(codes[1:2], function(k) match(c(NA, -big, big, -5:120), k)))

# Scatters: to places that repeat, to few places of many, and to places that cannot repeat
same_as_base(lapply(codes, function(k) {
  places <- k[!is.na(k)] + 2L
  dense <- numeric(110)
  dense[places] <- seq_along(places) / 2
  sparse <- integer(700 + length(k))
  sparse[places[seq_len(min(length(places), 19L))]] <- 7L
  rows <- matrix(0, 3, length(k))
  rows[2, ] <- k
  list(dense, which(sparse > 0L), rows)
}))

# Systems with ties among the pivots, and orders that differ by item
systems <- lapply(c(1, 5, 19), function(n) matrix(spread(n * n, 13, 7) / 3 - 1, n) + diag(n)[n:1, ] * 3.5)
same_as_base(lapply(systems, function(a) {
  root <- chol(crossprod(a))
  sides <- cbind(a[, 1], 1)
  list(det(a), solve(a, sides), root, backsolve(root, sides, transpose = TRUE), forwardsolve(t(root), a[, 1]))
}))
