# The gamma function and its kin. The routines are in rust/compiler/src/routines/special.

gamma <- function(x) .routine("gamma", x)

lgamma <- function(x) .routine("lgamma", x)

digamma <- function(x) .routine("digamma", x)

trigamma <- function(x) .routine("trigamma", x)

factorial <- function(x) .routine("gamma", x + 1)

lfactorial <- function(x) .routine("lgamma", x + 1)

beta <- function(a, b) .routine("beta", a, b)

lbeta <- function(a, b) .routine("lbeta", a, b)

choose <- function(n, k) {
  .warn_of_fractions(k)
  .routine("choose", n, k)
}

lchoose <- function(n, k) {
  .warn_of_fractions(k)
  .routine("lchoose", n, k)
}
