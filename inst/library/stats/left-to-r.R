# Functions that only R computes. A pure one may be called on values that are the same for all items.

entry(c(dsignrank, psignrank, qsignrank, dwilcox, pwilcox, qwilcox), pure)

entry(c(na.pass, glm.control, contr.helmert, contr.sum, contr.treatment), pure)
entry(c(binomial, poisson, gaussian, quasibinomial, quasipoisson), pure, takes_bare_name)
entry(c(contr.poly, contr.SAS, na.exclude, na.fail), pure)
entry(c(Gamma, inverse.gaussian, quasi), pure, takes_bare_name)

entry(c(convolve, diffinv, nextn, cov.wt), pure)
entry(runmed, pure, example(runmed(x, 3)))
entry(cmdscale, pure, example(cmdscale(dist(cbind(x, y)))))
entry(c(D, deriv, deriv3), pure, example(f(quote(x^2), "x")))
