# The gamma function and its kin. The routines are in rust/compiler/routines/special.

entry(c(gamma, lgamma, digamma, trigamma), pure, elementwise, inexact, continuous, internal_generic, in_math,
  takes_any_class, device_probe(distinct, f(c(x, x * 15, -x / 10)))
)
gamma <- function(x) .routine("gamma", x)
lgamma <- function(x) .routine("lgamma", x)
digamma <- function(x) .routine("digamma", x)
trigamma <- function(x) .routine("trigamma", x)

entry(c(beta, lbeta), pure, elementwise, inexact, continuous, device_probe(distinct, f(c(x, x * 100), 3)))
beta <- function(a, b) .routine("beta", a, b)
lbeta <- function(a, b) .routine("lbeta", a, b)

entry(choose, pure, elementwise, inexact, device_probe(distinct, choose(c(x, x * 100), 3)))
choose <- function(n, k) {
  .warn_of_fractions(k)
  .routine("choose", n, k)
}

entry(lchoose, pure, elementwise, inexact, device_probe(distinct, lchoose(c(x, x * 100), 3)))
lchoose <- function(n, k) {
  .warn_of_fractions(k)
  .routine("lchoose", n, k)
}
