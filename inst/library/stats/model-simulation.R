# New responses from a fit, for the parametric bootstrap.

# A fit that lme4 made outside FUN is of an S4 class, which does not lead to its method.
entry(simulate, draws, takes_any_class, example(simulate(lm(y ~ x))[[1L]]), device_probe(numbers, f(line(x))[[1L]]))
simulate <- function(object, nsim = 1, ...) {
  if (!.is_shared(object) || !.static(.is_fit_of_lmer(object))) .unsupported("simulate() takes a fit of lm() or lmer()")
  simulate.merMod(object, nsim, ...)
}

.response_count <- function(nsim, other_arguments) {
  if (other_arguments > 0L) .unsupported("simulate() takes only `nsim`")
  if (!.static(nsim %in% 1:100)) .unsupported("simulate() gives up to 100 responses; draw one in each item")
  .static(as.integer(nsim))
}

.simulated_responses <- function(count, draw, labels) {
  responses <- .frame_of(.with_names(lapply(seq_len(count), draw), paste0("sim_", seq_len(count))), .later(labels))
  attr(responses, "seed") <- .refused_field("seed")
  responses
}

entry(simulate.lm, method, draws, inexact, device_probe(numbers, as.matrix(simulate(line(x), 2L))))
simulate.lm <- function(object, nsim = 1, ...) {
  fit <- unclass(object)
  if (!identical(class(object), "lm") || !is.null(fit[["weights"]]) || inherits(fit[["na.action"]], "exclude")) {
    .lacks("draws from other than a plain fit of lm()")
  }
  means <- fitted(object)
  if (!is.null(attributes(unname(means)))) .lacks("draws of a response with attributes")
  draw <- function(k) .bare(means) + rnorm(length(means), sd = sigma(object))
  .simulated_responses(.response_count(nsim, ...length()), draw, function() names(means))
}
