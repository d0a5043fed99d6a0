# New responses from a fit of lmer(), for the parametric bootstrap.

# The `means`, `sigma`, the `count` of standard normal effects, and a function that `spreads` those over the rows.
.lmer_population <- function(object) {
  if (.is_shared(object)) {
    given <- .population_of_lmer(object)
    if (is.null(given)) .lacks("draws from a model with weights, an offset or missing values, or from a very large one")
    return(list(
      means = given$means, sigma = given$sigma, count = ncol(given$root), labels = function() given$labels,
      spreads = function(effects) as.vector(given$root %*% effects)
    ))
  }
  model <- .lmer_model(object)
  design <- model$design
  if (!is.null(design$weights) || !is.null(design$frame$offset) || length(design$sizes) > 1L || design$frame$omits) {
    .lacks("draws from a model with weights, an offset, missing values or several terms")
  }
  q <- model$products$q
  lambda <- .lambda_of(model$products, model$theta)
  means <- .fitted_by_level(model, FALSE)
  list(
    means = means, sigma = model$sigma, count = q * model$products$count,
    labels = function() names(design$frame$by_row(means)),
    spreads = function(effects) .group_contributions(design$z, design$groups$codes, t(lambda %*% matrix(effects, q)))
  )
}

# All effects are drawn before any residual.
entry(simulate.merMod, method, draws, inexact, takes_any_class,
  device_probe(clusters, round(simulate(by_lmer(x), 2L)[[2L]], 1L))
)
simulate.merMod <- function(object, nsim = 1, ...) {
  count <- .response_count(nsim, ...length())
  population <- .lmer_population(object)
  effects <- matrix(rnorm(population$count * count), ncol = count)
  draw <- function(k) {
    population$means + population$sigma * (population$spreads(effects[, k]) + rnorm(length(population$means)))
  }
  .simulated_responses(count, draw, population$labels)
}
