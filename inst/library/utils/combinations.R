# Combinations.

# The places of each choice of m among n, in lexical order, one choice to a column.
.combinations <- function(n, m) {
  chosen <- seq_len(m)
  all <- matrix(0L, m, round(choose(n, m)))
  for (column in seq_len(ncol(all))) {
    all[, column] <- chosen
    last <- sum(chosen < n - m + seq_len(m))
    if (last > 0L) chosen[last:m] <- chosen[last] + seq_len(m - last + 1L)
  }
  all
}

entry(combn, pure, forces_first_late, example(combn(x, 2)), probe(gappy, combn(unname(x), 2L)))
combn <- function(x, m, FUN = NULL, simplify = TRUE, ...) {
  if (length(m) != 1L || !is.numeric(m) || m < 0) stop("invalid 'm'")
  if (is.list(x) || is.factor(x) && is.null(FUN) && simplify || m < 1) {
    .lacks("combn() of a list, of a factor, or of no elements")
  }
  if (is.numeric(x) && !.usually(length(x) != 1L) && x > 0 && x == trunc(x)) x <- seq_len(x)
  if (length(x) < m) stop("n < m")
  size <- as.integer(m)
  places <- if (.is_shared(length(x)) && .is_shared(m)) combn(length(x), m) else .combinations(length(x), size)
  if (is.null(FUN) && simplify) return(.with_dim(.bare(x)[.bare(places)], dim(places)))
  f <- if (is.null(FUN)) identity else match.fun(FUN)
  parts <- lapply(seq_len(ncol(places)), function(k) f(x[places[, k]], ...))
  if (!simplify) return(parts)
  first <- parts[[1L]]
  if (is.list(first) || is.factor(first) || !isTRUE(.common_length(parts) > 0L)) {
    .lacks("values of FUN that do not make an array")
  }
  .with_dim(.flattened(parts), c(if (.usually(length(first) == 1L)) dim(first) else .extents_of(first), ncol(places)))
}
