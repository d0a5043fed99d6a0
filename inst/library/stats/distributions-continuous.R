# Continuous distributions. The routines are in rust/compiler/routines/distributions.

.refuse_noncentral <- function() .unsupported("of the non-central distributions (`ncp`), only the p functions run")

.check_rate_and_scale <- function(rate, scale) {
  if (abs(rate * scale - 1) < 1e-15) warning("both 'rate' and 'scale' are given") else stop("'rate' is not 1 / 'scale'")
}

entry(dnorm, pure, elementwise, inexact, continuous,
  device_probe(points, dnorm(x, 1.5, 9), dnorm(x, 1.5, 9, log = TRUE))
)
dnorm <- function(x, mean = 0, sd = 1, log = FALSE) {
  .routine("dnorm", x, mean, sd, log)
}

entry(pnorm, pure, elementwise, inexact, continuous,
  device_probe(points, pnorm(x, 1.5, 9), pnorm(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE)),
  device_probe(counts, pnorm(-35 - x))
)
pnorm <- function(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
  p <- .routine("pnorm", q, mean, sd, lower.tail, log.p)
  least <- .static(.least_normal_tail())
  if (least < 1e-320) return(p)
  .shaped_like(.tabulate(length(p), function(i) .pick(p[[i]] > 0 & p[[i]] < least, 0, p[[i]])), p)
}

entry(qnorm, pure, elementwise, inexact, continuous,
  device_probe(chances, qnorm(x, 1.5, 9), qnorm(x, 1.5, 9, lower.tail = FALSE))
)
qnorm <- function(p, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qnorm", p, mean, sd, lower.tail, log.p)
}

entry(dlnorm, pure, elementwise, inexact, continuous,
  device_probe(points, dlnorm(x, 1.5, 9), dlnorm(x, 1.5, 9, log = TRUE))
)
dlnorm <- function(x, meanlog = 0, sdlog = 1, log = FALSE) {
  .routine("dlnorm", x, meanlog, sdlog, log)
}

entry(plnorm, pure, elementwise, inexact, continuous,
  device_probe(points, plnorm(x, 1.5, 9), plnorm(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
plnorm <- function(q, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("plnorm", q, meanlog, sdlog, lower.tail, log.p)
}

entry(qlnorm, pure, elementwise, inexact, continuous,
  device_probe(chances, qlnorm(x, 1.5, 9), qlnorm(x, 1.5, 9, lower.tail = FALSE))
)
qlnorm <- function(p, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qlnorm", p, meanlog, sdlog, lower.tail, log.p)
}

entry(dt, pure, elementwise, inexact, continuous, device_probe(points, dt(x, 3.5), dt(x, 3.5, log = TRUE)))
dt <- function(x, df, ncp, log = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("dt", x, df, log)
}

entry(pt, pure, elementwise, inexact, continuous,
  device_probe(points, pt(x, 3.5), pt(x, 3.5, lower.tail = FALSE, log.p = TRUE))
)
pt <- function(q, df, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.noncentral_t(q, df, ncp, lower.tail, log.p))
  .routine("pt", q, df, lower.tail, log.p)
}

entry(qt, pure, elementwise, inexact, continuous, device_probe(chances, qt(x, 3.5), qt(x, 3.5, lower.tail = FALSE)))
qt <- function(p, df, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("qt", p, df, lower.tail, log.p)
}

entry(dchisq, pure, elementwise, inexact, continuous, takes_numbers,
  device_probe(points, dchisq(x, 3.5), dchisq(x, 3.5, log = TRUE))
)
dchisq <- function(x, df, ncp = 0, log = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("dgamma", x, .half_of(df), 2, log)
}

entry(pchisq, pure, elementwise, inexact, continuous, takes_numbers,
  device_probe(points, pchisq(x, 3.5), pchisq(x, 3.5, lower.tail = FALSE, log.p = TRUE))
)
pchisq <- function(q, df, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.noncentral_chisq(q, df, ncp, lower.tail, log.p))
  .routine("pgamma", q, .half_of(df), 2, lower.tail, log.p)
}

entry(qchisq, pure, elementwise, inexact, continuous, takes_numbers,
  device_probe(chances, qchisq(x, 3.5), qchisq(x, 3.5, lower.tail = FALSE))
)
qchisq <- function(p, df, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("qgamma", p, .half_of(df), 2, lower.tail, log.p)
}

entry(df, pure, elementwise, inexact, continuous, device_probe(points, df(x, 1.5, 9), df(x, 1.5, 9, log = TRUE)))
df <- function(x, df1, df2, ncp, log = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("df", x, df1, df2, log)
}

entry(pf, pure, elementwise, inexact, continuous,
  device_probe(points, pf(x, 1.5, 9), pf(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
pf <- function(q, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.noncentral_f(q, df1, df2, ncp, lower.tail, log.p))
  .routine("pf", q, df1, df2, lower.tail, log.p)
}

entry(qf, pure, elementwise, inexact, continuous,
  device_probe(chances, qf(x, 1.5, 9), qf(x, 1.5, 9, lower.tail = FALSE))
)
qf <- function(p, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("qf", p, df1, df2, lower.tail, log.p)
}

entry(dgamma, pure, elementwise, inexact, continuous,
  device_probe(points, dgamma(x, 1.5, 9), dgamma(x, 1.5, 9, log = TRUE))
)
dgamma <- function(x, shape, rate = 1, scale = 1 / rate, log = FALSE) {
  if (!missing(rate) && !missing(scale)) .check_rate_and_scale(rate, scale)
  .routine("dgamma", x, shape, scale, log)
}

entry(pgamma, pure, elementwise, inexact, continuous,
  device_probe(points, pgamma(x, 1.5, 9), pgamma(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
pgamma <- function(q, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(rate) && !missing(scale)) .check_rate_and_scale(rate, scale)
  .routine("pgamma", q, shape, scale, lower.tail, log.p)
}

entry(qgamma, pure, elementwise, inexact, continuous,
  device_probe(chances, qgamma(x, 1.5, 9), qgamma(x, 1.5, 9, lower.tail = FALSE))
)
qgamma <- function(p, shape, rate = 1, scale = 1 / rate, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(rate) && !missing(scale)) .check_rate_and_scale(rate, scale)
  .routine("qgamma", p, shape, scale, lower.tail, log.p)
}

entry(dbeta, pure, elementwise, inexact, continuous,
  device_probe(small_points, dbeta(x, 2, 3.5), dbeta(x, 2, 3.5, log = TRUE))
)
dbeta <- function(x, shape1, shape2, ncp = 0, log = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("dbeta", x, shape1, shape2, log)
}

entry(pbeta, pure, elementwise, inexact, continuous,
  device_probe(small_points, pbeta(x, 2, 3.5), pbeta(x, 2, 3.5, lower.tail = FALSE, log.p = TRUE))
)
pbeta <- function(q, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) return(.noncentral_beta(q, shape1, shape2, ncp, lower.tail, log.p))
  .routine("pbeta", q, shape1, shape2, lower.tail, log.p)
}

entry(qbeta, pure, elementwise, inexact, continuous,
  device_probe(chances, qbeta(x, 2, 3.5), qbeta(x, 2, 3.5, lower.tail = FALSE))
)
qbeta <- function(p, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE) {
  if (!missing(ncp)) .refuse_noncentral()
  .routine("qbeta", p, shape1, shape2, lower.tail, log.p)
}

entry(dexp, pure, elementwise, inexact, continuous, device_probe(points, dexp(x, 3.5), dexp(x, 3.5, log = TRUE)))
dexp <- function(x, rate = 1, log = FALSE) {
  .routine("dexp", x, 1 / rate, log)
}

entry(pexp, pure, elementwise, inexact, continuous,
  device_probe(points, pexp(x, 3.5), pexp(x, 3.5, lower.tail = FALSE, log.p = TRUE))
)
pexp <- function(q, rate = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("pexp", q, 1 / rate, lower.tail, log.p)
}

entry(qexp, pure, elementwise, inexact, continuous,
  device_probe(chances, qexp(x, 3.5), qexp(x, 3.5, lower.tail = FALSE))
)
qexp <- function(p, rate = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qexp", p, 1 / rate, lower.tail, log.p)
}

entry(dlogis, pure, elementwise, inexact, continuous,
  device_probe(points, dlogis(x, 1.5, 9), dlogis(x, 1.5, 9, log = TRUE))
)
dlogis <- function(x, location = 0, scale = 1, log = FALSE) {
  .routine("dlogis", x, location, scale, log)
}

entry(plogis, pure, elementwise, inexact, continuous,
  device_probe(points, plogis(x, 1.5, 9), plogis(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
plogis <- function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("plogis", q, location, scale, lower.tail, log.p)
}

entry(qlogis, pure, elementwise, inexact, continuous,
  device_probe(chances, qlogis(x, 1.5, 9), qlogis(x, 1.5, 9, lower.tail = FALSE))
)
qlogis <- function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qlogis", p, location, scale, lower.tail, log.p)
}

entry(dcauchy, pure, elementwise, inexact, continuous,
  device_probe(points, dcauchy(x, 1.5, 9), dcauchy(x, 1.5, 9, log = TRUE))
)
dcauchy <- function(x, location = 0, scale = 1, log = FALSE) {
  .routine("dcauchy", x, location, scale, log)
}

entry(pcauchy, pure, elementwise, inexact, continuous,
  device_probe(points, pcauchy(x, 1.5, 9), pcauchy(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
pcauchy <- function(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("pcauchy", q, location, scale, lower.tail, log.p)
}

entry(qcauchy, pure, elementwise, inexact, continuous,
  device_probe(chances, qcauchy(x, 1.5, 9), qcauchy(x, 1.5, 9, lower.tail = FALSE))
)
qcauchy <- function(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qcauchy", p, location, scale, lower.tail, log.p)
}

entry(dweibull, pure, elementwise, inexact, continuous,
  device_probe(points, dweibull(x, 1.5, 9), dweibull(x, 1.5, 9, log = TRUE))
)
dweibull <- function(x, shape, scale = 1, log = FALSE) {
  .routine("dweibull", x, shape, scale, log)
}

entry(pweibull, pure, elementwise, inexact, continuous,
  device_probe(points, pweibull(x, 1.5, 9), pweibull(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
pweibull <- function(q, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("pweibull", q, shape, scale, lower.tail, log.p)
}

entry(qweibull, pure, elementwise, inexact, continuous,
  device_probe(chances, qweibull(x, 1.5, 9), qweibull(x, 1.5, 9, lower.tail = FALSE))
)
qweibull <- function(p, shape, scale = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qweibull", p, shape, scale, lower.tail, log.p)
}

entry(dunif, pure, elementwise, continuous, device_probe(points, dunif(x, 1.5, 9), dunif(x, 1.5, 9, log = TRUE)))
dunif <- function(x, min = 0, max = 1, log = FALSE) {
  .routine("dunif", x, min, max, log)
}

entry(punif, pure, elementwise, continuous,
  device_probe(points, punif(x, 1.5, 9), punif(x, 1.5, 9, lower.tail = FALSE, log.p = TRUE))
)
punif <- function(q, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("punif", q, min, max, lower.tail, log.p)
}

entry(qunif, pure, elementwise, continuous,
  device_probe(chances, qunif(x, 1.5, 9), qunif(x, 1.5, 9, lower.tail = FALSE))
)
qunif <- function(p, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE) {
  .routine("qunif", p, min, max, lower.tail, log.p)
}

.half_of <- function(df) if (is.null(df)) stop("Non-numeric argument to mathematical function") else df / 2
