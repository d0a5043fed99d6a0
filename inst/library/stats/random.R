# Random variates. `.draw(name, n, ...)` calls the routine `r_<name>` n times; the routines check the parameters.

entry(runif, draws, takes_numbers, continuous, device_probe(counts, runif(x * 20L, 1.5, 9)))
runif <- function(n, min = 0, max = 1) .draw("runif", .draw_count(n), min, max)

entry(c(rnorm, rlnorm), draws, takes_numbers, inexact, continuous, device_probe(counts, f(x * 20L, 1.5, 9)))
rnorm <- function(n, mean = 0, sd = 1) .draw("rnorm", .draw_count(n), mean, sd)
rlnorm <- function(n, meanlog = 0, sdlog = 1) .draw("rlnorm", .draw_count(n), meanlog, sdlog)

entry(rexp, draws, inexact, continuous, device_probe(counts, rexp(x * 20L, 3.5)))
rexp <- function(n, rate = 1) .draw("rexp", .draw_count(n), 1 / rate)

entry(rweibull, draws, inexact, continuous, takes_numbers, device_probe(counts, rweibull(x * 20L, 1.5, 9)))
rweibull <- function(n, shape, scale = 1) .draw("rweibull", .draw_count(n), shape, scale)

entry(c(rlogis, rcauchy), draws, takes_numbers, inexact, continuous, device_probe(counts, f(x * 20L, 1.5, 9)))
rlogis <- function(n, location = 0, scale = 1) .draw("rlogis", .draw_count(n), location, scale)
rcauchy <- function(n, location = 0, scale = 1) .draw("rcauchy", .draw_count(n), location, scale)

entry(rgamma, draws, takes_numbers, inexact, device_probe(counts, rgamma(x * 20L, 1.5, 9), rgamma(9L, x / 9)))
rgamma <- function(n, shape, rate = 1, scale = 1 / rate) {
  if (!missing(rate) && !missing(scale)) .unsupported("rgamma() takes `rate` or `scale`, not both")
  .draw("rgamma", .draw_count(n), shape, scale)
}

entry(rchisq, draws, takes_numbers, inexact, continuous, device_probe(counts, rchisq(x * 20L, 3.5)))
rchisq <- function(n, df, ncp = 0) {
  if (missing(ncp)) .draw("rchisq", .draw_count(n), df) else .draw("rchisq_noncentral", .draw_count(n), df, ncp)
}

# The non-central beta, t and F follow their definitions, a whole vector at a time.
entry(rbeta, draws, takes_numbers, inexact,
  example(rbeta(n, p, p)),
  device_probe(counts, rbeta(x * 20L, 2, 3.5), rbeta(9L, x / 9, 0.5))
)
rbeta <- function(n, shape1, shape2, ncp = 0) {
  if (missing(ncp)) return(.draw("rbeta", .draw_count(n), shape1, shape2))
  share <- rchisq(n, 2 * shape1, ncp)
  share / (share + rchisq(n, 2 * shape2))
}

entry(rt, draws, takes_numbers, inexact, continuous, device_probe(counts, rt(x * 20L, 3.5)))
rt <- function(n, df, ncp) {
  if (missing(ncp)) return(.draw("rt", .draw_count(n), df))
  numerator <- rnorm(n, ncp)
  numerator / sqrt(rchisq(n, df) / df)
}

entry(rf, draws, takes_numbers, inexact, continuous, example(rf(n, n, n)), device_probe(counts, rf(x * 20L, 1.5, 9)))
rf <- function(n, df1, df2, ncp) {
  if (missing(ncp)) return(.draw("rf", .draw_count(n), df1, df2))
  numerator <- rchisq(n, df1, ncp) / df1
  numerator / (rchisq(n, df2) / df2)
}

entry(rpois, draws, takes_numbers, device_probe(counts, rpois(x * 20L, 3.5), rpois(9L, 40 * x)))
rpois <- function(n, lambda) .as_counts(.draw("rpois", .draw_count(n), lambda))

entry(rgeom, draws, takes_numbers, example(rgeom(n, p)), device_probe(counts, rgeom(x * 20L, 0.2)))
rgeom <- function(n, prob) .as_counts(.draw("rgeom", .draw_count(n), prob))

entry(rnbinom, draws, takes_numbers, example(rnbinom(n, n, p)), device_probe(counts, rnbinom(x * 20L, 40, 0.3)))
rnbinom <- function(n, size, prob, mu) {
  if (missing(mu)) return(.as_counts(.draw("rnbinom", .draw_count(n), size, prob)))
  if (!missing(prob)) stop("'prob' and 'mu' both specified")
  # With `mu`, R leaves the counts as doubles.
  .draw("rnbinom_mu", .draw_count(n), size, mu)
}

entry(rbinom, draws, takes_numbers,
  example(rbinom(n, n, p)),
  device_probe(counts, rbinom(x * 20L, 40, 0.3), rbinom(9L, 100L * x, 0.4))
)
rbinom <- function(n, size, prob) {
  n <- .draw_count(n)
  if (.usually(!any(size >= .Machine$integer.max, na.rm = TRUE))) return(as.integer(.draw("rbinom", n, size, prob)))
  size <- rep_len(size, n)
  prob <- rep_len(prob, n)
  counts <- numeric(n)
  for (i in seq_len(n)) counts[i] <- .binomial_of_any_size(size[[i]], prob[[i]])
  .as_counts(counts)
}

# From the largest integer on, R inverts the upper tail.
.binomial_of_any_size <- function(size, prob) {
  huge <- is.finite(size) && size >= .Machine$integer.max && size == floor(size)
  if (huge && !is.na(prob) && prob > 0 && prob < 1) {
    qbinom(runif(1L), size, prob, lower.tail = FALSE)
  } else {
    .draw("rbinom", 1L, size, prob)
  }
}

# Bartlett's decomposition (Odell and Feiveson, 1966), a column at a time.
entry(rWishart, draws, inexact, takes_numbers,
  example(rWishart(n, 5, crossprod(m) + diag(2))), device_probe(counts, rWishart(2L, 3 + x, diag(3) + 0.5))
)
rWishart <- function(n, df, Sigma) {
  if (!is.matrix(Sigma) || !is.double(Sigma) || nrow(Sigma) != ncol(Sigma)) stop("'scal' must be a square, real matrix")
  size <- nrow(Sigma)
  count <- .as_extent(n)
  if (count == 0L || length(df) != 1L || df < size) .left_to_r("there are no draws, or too few degrees of freedom")
  root <- chol(.double_matrix(Sigma))
  draws <- lapply(seq_len(count), function(draw) {
    factor <- matrix(0, size, size)
    for (j in seq_len(size)) {
      factor[j, j] <- sqrt(rchisq(1L, df - j + 1))
      for (i in seq_len(j - 1L)) factor[i, j] <- rnorm(1L)
    }
    crossprod(factor %*% root)
  })
  .with_dim(.flattened(draws), c(size, size, count))
}

# Each class takes a binomial share of the trials that the classes before it left.
entry(rmultinom, draws, example(rmultinom(n, n, x)), device_probe(counts, rmultinom(2L, 9L * x, 1:3)))
rmultinom <- function(n, size, prob) {
  n <- as.integer(n[[1L]])
  size <- as.integer(size[[1L]])
  if (n < 0L || size < 0L) stop("invalid arguments")
  shares <- .shares_of_the_rest(.as_probabilities(prob, 1L))
  classes <- length(shares)
  counts <- matrix(0L, classes, n)
  for (column in seq_len(n)) {
    left <- size
    for (k in seq_len(classes - 1L)) {
      taken <- rbinom(1L, left, shares[k])
      counts[k, column] <- taken
      left <- left - taken
    }
    counts[classes, column] <- left
  }
  if (!is.null(names(prob))) dimnames(counts) <- list(names(prob), NULL)
  counts
}

# p[k] / sum(p[k:length(p)]), rounded as R's running total in long double rounds it. With small weights the last bits
# matter: a tie leaves a share next to 1/2, above which a binomial draw counts failures, and trailing zeros leave one
# next to 1, which draws nothing.
.shares_of_the_rest <- function(p) {
  # Two doubles hold the totals of a wider type only while those are exact.
  if (.static(.long_double_digits() > 64L) && any(p > 0 & p < 2^-48)) .left_to_r("a weight is tiny")
  rest <- c(0, 0)
  for (weight in p) rest <- .long_double_add(rest, weight)
  shares <- numeric(length(p))
  for (k in seq_along(p)) {
    if (p[k] == 0) next
    shares[k] <- if (rest[1L] > 0) min(.long_double_divide(p[k], rest), 1) else as.double(rest[1L] == 0)
    rest <- .long_double_add(rest, -p[k])
  }
  shares
}

# A long double is held as two doubles: the nearest one and the remainder. This rounds a + b to one.
.long_double <- function(a, b) {
  exact <- .sum_and_error(a, b)
  digits <- .static(.long_double_digits())
  if (digits == 53L) return(c(exact[1L], 0))
  if (digits > 64L) return(exact)
  # The power of two at or below the sum (Rump's unit in the first place).
  stretched <- (2^52 + 1) * exact[1L]
  leading <- abs(stretched - (1 - 2^-53) * stretched)
  if (abs(exact[1L]) == leading && exact[1L] * exact[2L] < 0) leading <- leading / 2
  # The last place of this number is the long double's, so adding it rounds there.
  rounder <- 1.5 * 2^-11 * leading
  .sum_and_error(exact[1L], (rounder + exact[2L]) - rounder)
}

.long_double_add <- function(long, x) {
  partial <- .sum_and_error(long[1L], x)
  .long_double(partial[1L], partial[2L] + long[2L])
}

# x / long, rounded to a long double and then to a double.
.long_double_divide <- function(x, long) {
  quotient <- x / long[1L]
  if (.static(.long_double_digits() == 53L)) return(quotient)
  remainder <- (x - quotient * long[1L]) - .product_error(quotient, long[1L]) - quotient * long[2L]
  .long_double(quotient, remainder / long[1L])[1L]
}

# Knuth's exact sum.
.sum_and_error <- function(a, b) {
  total <- a + b
  from_b <- total - a
  c(total, (a - (total - from_b)) + (b - from_b))
}

# Dekker's exact product: what rounding takes from a * b.
.product_error <- function(a, b) {
  a_high <- .leading_half(a)
  b_high <- .leading_half(b)
  a_low <- a - a_high
  b_low <- b - b_high
  a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low
}

.leading_half <- function(x) {
  stretched <- (2^27 + 1) * x
  stretched - (stretched - x)
}

# How many values the argument `n` of a generator asks for.
.draw_count <- function(n) {
  if (is.null(n)) stop("invalid arguments")
  if (length(n) != 1L) return(length(n))
  if (is.character(n)) .unsupported("the number of random values must be a number, not a string")
  if (n < 0) stop("invalid arguments")
  as.integer(n)
}

# Counts are integers unless one is too large. R changes type when it meets that one, so earlier failures stay NA.
.as_counts <- function(counts) {
  if (.usually(!any(counts > .Machine$integer.max, na.rm = TRUE))) return(as.integer(counts))
  counts[is.na(counts) & seq_along(counts) < which.max(counts > .Machine$integer.max)] <- NA_real_
  counts
}
