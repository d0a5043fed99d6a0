# Non-central distribution functions, as Poisson mixtures of central ones.

# The mean of term(j), which lies between -1 and 1 or grows slowly, where j has a Poisson distribution.
.poisson_mixture <- function(mean, term) {
  reach <- 9 * sqrt(mean) + 25
  total <- 0
  for (j in as.integer(max(mean - reach, 0)):as.integer(mean + reach)) total <- total + dpois(j, mean) * term(j)
  total
}

# `tail` at each element of the arguments, which are recycled. Unusual arguments are left to R.
.noncentral <- function(tail, log.p, q, first, second, ncp) {
  model <- suppressWarnings(q + first + second + ncp)
  values <- .tabulate(length(model), function(i) {
    at <- as.double(c(.cycle(q, i), .cycle(first, i), .cycle(second, i), .cycle(ncp, i)))
    if (!all(is.finite(at)) || min(at[2:3]) <= 0 || max(abs(at[2:4])) > 1e5) .lacks("an extreme parameter")
    tail(at[1L], at[2L], at[3L], at[4L])
  })
  if (log.p && any(values < 1e-3 | values > 1 - 1e-3)) .lacks("the logarithm of a far tail")
  .shaped_like(if (log.p) log(values) else values, model)
}

# R computes an upper tail from the lower, and warns where little is left of it.
.checked_tail <- function(p, lower.tail) if (!lower.tail && p < 1e-9) .lacks("a far upper tail") else min(p, 1)

.noncentral_chisq <- function(q, df, ncp, lower.tail, log.p) {
  .noncentral(function(q, df, unused, ncp) {
    if (ncp < 0) .lacks("a negative `ncp`")
    .checked_tail(.poisson_mixture(ncp / 2, function(j) pchisq(q, df + 2 * j, lower.tail = lower.tail)), lower.tail)
  }, log.p, q, df, 1, ncp)
}

.beta_mixture <- function(x, a, b, ncp, lower.tail) {
  if (ncp < 0) .lacks("a negative `ncp`")
  .checked_tail(.poisson_mixture(ncp / 2, function(j) pbeta(x, a + j, b, lower.tail = lower.tail)), lower.tail)
}

.noncentral_beta <- function(q, shape1, shape2, ncp, lower.tail, log.p) {
  .noncentral(function(q, a, b, ncp) .beta_mixture(q, a, b, ncp, lower.tail), log.p, q, shape1, shape2, ncp)
}

.noncentral_f <- function(q, df1, df2, ncp, lower.tail, log.p) {
  .noncentral(function(q, df1, df2, ncp) {
    .beta_mixture(df1 * max(q, 0) / (df1 * max(q, 0) + df2), df1 / 2, df2 / 2, ncp, lower.tail)
  }, log.p, q, df1, df2, ncp)
}

# The series of Guenther (1978), for the side of zero that q is on.
.noncentral_t <- function(q, df, ncp, lower.tail, log.p) {
  .noncentral(function(q, df, unused, ncp) {
    if (abs(ncp) > 37) .lacks("an extreme `ncp`")
    shift <- if (q < 0) -ncp else ncp
    x <- q^2 / (q^2 + df)
    within <- pnorm(-shift) + .poisson_mixture(shift^2 / 2, function(j) {
      pbeta(x, j + 0.5, df / 2) + shift / sqrt(2) * exp(lgamma(j + 1) - lgamma(j + 1.5)) * pbeta(x, j + 1, df / 2)
    }) / 2
    if (lower.tail == (q < 0)) return(max(1 - within, 0))
    if (within > 1 - 1e-9) .lacks("a probability this close to 1")
    max(within, 0)
  }, log.p, q, df, 1, ncp)
}
