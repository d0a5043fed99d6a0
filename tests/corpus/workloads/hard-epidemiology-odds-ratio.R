# Crude and adjusted odds ratios of many exposures.
n <- 120
study <- data.frame(age = rnorm(n, 55, 9), sex = sample(c("F", "M"), n, TRUE), case = rbinom(n, 1, 0.45))
exposures <- matrix(rbinom(n * 10, 1, 0.4), n)

odds <- function(e) {
  tab <- table(e, study$case)
  fit <- glm(case ~ e + age + sex, data = study, family = binomial)
  c(crude = tab[1, 1] * tab[2, 2] / (tab[1, 2] * tab[2, 1]), exp(coef(fit)["e"]), exp(confint.default(fit)["e", ]),
    p = prop.test(tab)$p.value)
}

same_as_base("odds ratios", apply(exposures, 2, odds), rel = 1e-7)
