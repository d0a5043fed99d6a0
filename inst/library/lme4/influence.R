# How much each row weighs on a fit of lmer(), with the variances held at their estimates.

# A row's leverage through its group's effects, and through the fixed effects once those are taken out of its columns.
.mixed_leverages <- function(model) {
  design <- model$design
  products <- model$products
  if (!is.null(design$weights)) .lacks("the leverages of a weighted mixed model")
  q <- products$q
  covariances <- .conditional_covariances(model)
  # For each group, q rows of Z' X.
  crossed <- products$sums[, q + seq_len(model$p + 1L), drop = FALSE] %*% products$root
  .tabulate(products$n, function(i) {
    g <- design$groups$codes[i]
    pull <- .tabulate(q, function(a) .running_total(q, function(b) covariances[a + (b - 1L) * q, g] * design$z[i, b]))
    rest <- function(j) design$frame$x[i, j] - .running_total(q, function(a) pull[a] * crossed[(g - 1L) * q + a, j])
    scaled <- function(k) .running_total(k, function(j) rest(j) * model$inverse[j, k])
    .running_total(q, function(a) pull[a] * design$z[i, a]) + .running_total(model$p, function(k) scaled(k)^2)
  })
}

entry(hatvalues.merMod, method, probe(clusters, round(hatvalues(by_lmer(x)), 3L)))
hatvalues.merMod <- function(model, ...) {
  .check_no_more(...length(), "hatvalues")
  inner <- .lmer_model(model)
  inner$design$frame$by_row(.mixed_leverages(inner))
}

entry(cooks.distance.merMod, method, probe(clusters, round(cooks.distance(by_lmer(x)), 2L)))
cooks.distance.merMod <- function(model, ...) {
  leverages <- hatvalues(model, ...)
  (residuals(model, scaled = TRUE) / (1 - leverages))^2 * leverages / .lmer_model(model)$p
}
