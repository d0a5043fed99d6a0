# Algebra on matrices of a few columns, as loops over scalars, for the inner turns of searches and of stiff steps.

# Plain doubles whose length has a bound, so that a matrix of a few such columns is known to have just that many.
.modest_column <- function(x) {
  if (length(x) > 4000000L) .lacks("a fit of more than four million values")
  .tabulate(min(length(x), 4000000L), function(i) as.double(.cycle(x, i)))
}

.normal_matrix <- function(columns) {
  .grid(ncol(columns), ncol(columns), function(i, j) .dot(columns[, min(i, j)], columns[, max(i, j)]))
}

.normal_side <- function(columns, values) .tabulate(ncol(columns), function(j) .dot(columns[, j], values))

# The inverse of a matrix of cross products, by sweeping (Goodnight, 1979). `independence` is the least share of a
# column's squares that the columns before it leave unexplained.
.swept_inverse <- function(products) {
  p <- nrow(products)
  inverse <- products
  independence <- 1
  for (k in seq_len(p)) {
    pivot <- inverse[k, k]
    share <- .pick(isTRUE(pivot > 0), pivot / products[k, k], 0)
    independence <- .pick(isTRUE(share < independence), share, independence)
    inverse <- .grid(p, p, function(i, j) {
      if (i == k) return(.pick(j == k, 1, inverse[k, j]) / pivot)
      .pick(j == k, 0, inverse[i, j]) - inverse[i, k] * .pick(j == k, 1, inverse[k, j]) / pivot
    })
  }
  list(inverse = inverse, independence = independence)
}

.small_product <- function(a, x) .tabulate(nrow(a), function(i) .running_total(ncol(a), function(j) a[i, j] * x[j]))

# The inverse of a small matrix, by Gauss-Jordan elimination with row exchanges. A singular one gives no finite result.
.small_inverse <- function(a) {
  n <- nrow(a)
  a <- .grid(n, 2L * n, function(i, j) .pick(j <= n, a[i, min(j, n)], j - n == i))
  k <- 0L
  while (k < n) {
    k <- k + 1L
    best <- k
    for (i in seq_len(n)) best <- .pick(i > k & isTRUE(abs(a[i, k]) > abs(a[best, k])), i, best)
    pivot <- a[best, ] / a[best, k]
    a[best, ] <- a[k, ]
    a <- .grid(n, 2L * n, function(i, j) .pick(i == k, pivot[j], a[i, j] - a[i, k] * pivot[j]))
  }
  a[, n + seq_len(n), drop = FALSE]
}

# The coefficients of the least squares fit of `y` on a few columns. They are NaN if the columns are nearly dependent.
.linear_part <- function(columns, y) {
  swept <- .swept_inverse(.normal_matrix(columns))
  first <- .small_product(swept$inverse, .normal_side(columns, y))
  # One refinement makes them smooth enough to be differenced.
  second <- .small_product(swept$inverse, .normal_side(columns, y - .small_product(columns, first)))
  (first + second) * .pick(swept$independence > 1e-10, 1, NaN)
}
