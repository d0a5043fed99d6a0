# Each examinee's ability under a two-parameter logistic model.
a <- runif(20, 0.7, 2)
b <- rnorm(20)
answers <- t(sapply(rnorm(50), function(theta) rbinom(20, 1, plogis(a * (theta - b)))))

ability <- function(u) {
  posterior <- function(theta) -sum(dbinom(u, 1, plogis(a * (theta - b)), log = TRUE)) - dnorm(theta, log = TRUE)
  fit <- optim(0, posterior, method = "L-BFGS-B", lower = -4, upper = 4, hessian = TRUE)
  c(theta = fit$par, se = sqrt(1 / fit$hessian[1, 1]))
}

same_as_base("abilities", apply(answers, 1, ability), rel = 1e-4, abs = 1e-4)
