# Discrete distributions. The routines are in rust/compiler/routines/distributions.

# R's warnings quote the number, so R runs each such item. Its tolerance is wider, and varies with its version.
.warn_of_fractions <- function(count) {
  if (any(abs(count - round(count)) > 1e-9, na.rm = TRUE)) warning("non-integer count: ", count)
}

# The tails are summed term by term, in a bounded loop.
.check_urn_size <- function(k) {
  if (any(k > 1e12 & k < Inf, na.rm = TRUE)) .unsupported("hypergeometric tails are limited to 1e12 balls drawn")
}

entry(dbinom, pure, elementwise, inexact, continuous,
  device_probe(points, dbinom(x, 40, 0.3), dbinom(x, 40, 0.3, log = TRUE))
)
dbinom <- function(x, size, prob, log = FALSE) {
  .warn_of_fractions(x)
  .routine("dbinom", x, size, prob, log)
}

entry(pbinom, pure, elementwise, inexact, continuous,
  device_probe(points, pbinom(x, 40, 0.3), pbinom(x, 40, 0.3, lower.tail = FALSE, log.p = TRUE))
)
pbinom <- function(q, size, prob, lower.tail = TRUE, log.p = FALSE) {
  .warn_of_fractions(size)
  .routine("pbinom", q, size, prob, lower.tail, log.p)
}

entry(qbinom, pure, elementwise, continuous,
  device_probe(chances, qbinom(x, 40, 0.3), qbinom(x, 40, 0.3, lower.tail = FALSE))
)
qbinom <- function(p, size, prob, lower.tail = TRUE, log.p = FALSE) {
  .routine("qbinom", p, size, prob, lower.tail, log.p)
}

entry(dpois, pure, elementwise, inexact, continuous, device_probe(points, dpois(x, 3.5), dpois(x, 3.5, log = TRUE)))
dpois <- function(x, lambda, log = FALSE) {
  .warn_of_fractions(x)
  .routine("dpois", x, lambda, log)
}

entry(ppois, pure, elementwise, inexact, continuous,
  device_probe(points, ppois(x, 3.5), ppois(x, 3.5, lower.tail = FALSE, log.p = TRUE))
)
ppois <- function(q, lambda, lower.tail = TRUE, log.p = FALSE) {
  .routine("ppois", q, lambda, lower.tail, log.p)
}

entry(qpois, pure, elementwise, continuous, device_probe(chances, qpois(x, 3.5), qpois(x, 3.5, lower.tail = FALSE)))
qpois <- function(p, lambda, lower.tail = TRUE, log.p = FALSE) {
  .routine("qpois", p, lambda, lower.tail, log.p)
}

entry(dgeom, pure, elementwise, inexact, continuous, device_probe(points, dgeom(x, 0.2), dgeom(x, 0.2, log = TRUE)))
dgeom <- function(x, prob, log = FALSE) {
  .warn_of_fractions(x)
  .routine("dgeom", x, prob, log)
}

entry(pgeom, pure, elementwise, inexact, continuous,
  device_probe(points, pgeom(x, 0.2), pgeom(x, 0.2, lower.tail = FALSE, log.p = TRUE))
)
pgeom <- function(q, prob, lower.tail = TRUE, log.p = FALSE) {
  .routine("pgeom", q, prob, lower.tail, log.p)
}

entry(qgeom, pure, elementwise, continuous, device_probe(chances, qgeom(x, 0.2), qgeom(x, 0.2, lower.tail = FALSE)))
qgeom <- function(p, prob, lower.tail = TRUE, log.p = FALSE) {
  .routine("qgeom", p, prob, lower.tail, log.p)
}

entry(dnbinom, pure, elementwise, inexact, continuous,
  device_probe(points, dnbinom(x, 40, 0.3), dnbinom(x, 40, 0.3, log = TRUE))
)
dnbinom <- function(x, size, prob, mu, log = FALSE) {
  .warn_of_fractions(x)
  if (missing(mu)) return(.routine("dnbinom", x, size, prob, log))
  if (!missing(prob)) stop("both 'prob' and 'mu' are given")
  .routine("dnbinom_mu", x, size, mu, log)
}

entry(pnbinom, pure, elementwise, inexact, continuous,
  device_probe(points, pnbinom(x, 40, 0.3), pnbinom(x, 40, 0.3, lower.tail = FALSE, log.p = TRUE))
)
pnbinom <- function(q, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
  if (missing(mu)) return(.routine("pnbinom", q, size, prob, lower.tail, log.p))
  if (!missing(prob)) stop("both 'prob' and 'mu' are given")
  .routine("pnbinom_mu", q, size, mu, lower.tail, log.p)
}

entry(qnbinom, pure, elementwise, continuous,
  device_probe(chances, qnbinom(x, 40, 0.3), qnbinom(x, 40, 0.3, lower.tail = FALSE))
)
qnbinom <- function(p, size, prob, mu, lower.tail = TRUE, log.p = FALSE) {
  if (missing(mu)) return(.routine("qnbinom", p, size, prob, lower.tail, log.p))
  if (!missing(prob)) stop("both 'prob' and 'mu' are given")
  .routine("qnbinom_mu", p, size, mu, lower.tail, log.p)
}

entry(dhyper, pure, elementwise, inexact, continuous,
  device_probe(points, dhyper(x, 40, 50, 35), dhyper(x, 40, 50, 35, log = TRUE))
)
dhyper <- function(x, m, n, k, log = FALSE) {
  .warn_of_fractions(x)
  .routine("dhyper", x, m, n, k, log)
}

entry(phyper, pure, elementwise, inexact, continuous, takes_numbers,
  device_probe(points, phyper(x, 40, 50, 35), phyper(x, 40, 50, 35, lower.tail = FALSE, log.p = TRUE))
)
phyper <- function(q, m, n, k, lower.tail = TRUE, log.p = FALSE) {
  .in_order(q, m, n)
  .check_urn_size(k)
  .routine("phyper", q, m, n, k, lower.tail, log.p)
}

entry(qhyper, pure, elementwise, continuous, takes_numbers,
  device_probe(chances, qhyper(x, 40, 50, 35), qhyper(x, 40, 50, 35, lower.tail = FALSE))
)
qhyper <- function(p, m, n, k, lower.tail = TRUE, log.p = FALSE) {
  .in_order(p, m, n)
  .check_urn_size(k)
  .routine("qhyper", p, m, n, k, lower.tail, log.p)
}

entry(dmultinom, pure, inexact, forces_first_late, device_probe(counts, dmultinom(c(x, 1, 2), prob = 1:3)))
dmultinom <- function(x, size = NULL, prob, log = FALSE) {
  force(prob)
  if (length(x) != length(prob)) stop("x[] and prob[] must be equal length vectors.")
  if (!all(is.finite(prob)) || any(prob < 0) || sum(prob) == 0) stop("probabilities must be finite and not all 0")
  counts <- as.integer(x + 0.5)
  if (any(counts < 0L) || (!is.null(size) && size != sum(counts))) stop("'x' must be counts that add up to 'size'")
  terms <- counts * log(.bare(prob) / sum(prob))
  value <- lgamma((size %||% sum(counts)) + 1) + sum(replace(terms, counts == 0L, 0) - lgamma(counts + 1))
  if (log) value else exp(value)
}
