# Negative binomial regression, after Lawless (1987) and Venables and Ripley (2002, section 7.4): fits of a glm
# alternate with estimates of the shape `theta`.

class_entry(c(negbin, summary.negbin), pure_methods, of_package)
class_entry(Anova, pure_methods)

.negative_binomial_kind <- function(theta, link) {
  list(labels = c("negative.binomial", link, ""), theta = as.double(theta))
}

# A link may be named with no quotes.
.link_named <- function(code, value) {
  known <- c("log", "sqrt", "identity")
  if (is.character(code) && .static(code %in% known)) return(code)
  if (!is.character(value) || !.static(value %in% known)) .unsupported("`link` must be log, sqrt or identity")
  .static(value)
}

entry(`MASS::negative.binomial`, pure, takes_bare_name,
  probe(numbers, glm(response ~ x, MASS::negative.binomial(x[[1L]]))$aic)
)
`MASS::negative.binomial` <- function(theta, link = "log") {
  if (length(theta) != 1L || !isTRUE(theta > 0 && theta < Inf)) .left_to_r("`theta` is not a positive number")
  .family_field(.negative_binomial_kind(theta, .link_named(if (!missing(link)) .code_of(link)[[1L]], link)))
}

# Newton's method on the score, from the estimate by moments. The score is a difference of terms that are far larger
# than it is where theta is large, and `noise` is how far their rounding errors move theta.
.shape_by_likelihood <- function(y, mu, weights, cases, limit, tolerance) {
  theta <- cases / sum(weights * (y / mu - 1)^2)
  information <- 0
  step <- 1
  turns <- 1L
  while (turns < limit && abs(step) > tolerance) {
    theta <- abs(theta)
    if (!(is.finite(theta) && theta > 0)) .left_to_r("theta has no estimate")
    level <- log(theta) + 1 - digamma(theta)
    bend <- trigamma(theta) - 1 / theta
    total <- mu + theta
    share <- (y + theta) / total
    information <- .dot(weights, bend - trigamma(y + theta) + (2 - share) / total)
    step <- .dot(weights, level + digamma(y + theta) - log(total) - share) / information
    theta <- theta + step
    turns <- turns + 1L
  }
  if (!(is.finite(theta) && theta > 0 && information > 0)) .left_to_r("theta has no estimate")
  if (turns == limit) warning("iteration limit reached")
  noise <- 2^-50 * (1 + abs(log(theta))) * sum(weights) / information
  list(theta = theta, error = sqrt(1 / information), is_stopped = turns == limit, noise = noise)
}

.sure_shape <- function(shape, value) {
  if (shape$noise > 1e-5 * shape$theta) .left_to_r("theta is so large that it rests on rounding errors")
  value
}

entry(`MASS::theta.ml`, inexact, solver, probe(numbers, signif(c(f(response^2, x + 20, limit = 25)), 6L)))
`MASS::theta.ml` <- function(y, mu, n = sum(weights), weights = rep(1, length(y)), limit = 10, eps = 2^-13,
                             trace = FALSE) {
  if (.static(trace)) .unsupported("theta.ml() cannot print a trace")
  if (inherits(y, "lm")) return(`MASS::theta.ml`(y$y, y$fitted.values, limit = limit, eps = eps))
  shape <- .shape_by_likelihood(as.double(y), as.double(mu), as.double(weights), n, limit, eps)
  theta <- .sure_shape(shape, shape$theta)
  if (shape$is_stopped) attr(theta, "warn") <- "iteration limit reached"
  attr(theta, "SE") <- shape$error
  theta
}

# Each round fits the means for the last theta, and theta for the means before those. It ends once both theta and the
# likelihood are at rest.
.alternate_with_shape <- function(x, data, offset, first, link, control) {
  estimate <- function(mu) {
    .outlined(.shape_by_likelihood, data$y, mu, data$weights, sum(data$weights), control$maxit, 2^-13)
  }
  likelihood_at <- function(mu, theta) .negative_binomial_likelihood(data$y, mu, data$weights, theta)
  spread <- sqrt(2 * max(1, sum(data$weights > 0) - first$qr$rank))
  mu <- first$mu
  shape <- estimate(mu)
  likelihood <- likelihood_at(mu, shape$theta)
  round <- 0L
  repeat {
    round <- round + 1L
    theta <- shape$theta
    fit <- .glm_iterations(x, data, offset, .glm_link(link)$link(mu), .negative_binomial_kind(theta, link), control)
    if (round > 1L) shape <- estimate(mu)
    mu <- fit$mu
    before <- likelihood
    likelihood <- likelihood_at(mu, shape$theta)
    change <- abs(likelihood - before) / spread + abs(shape$theta - theta)
    noise <- 2^-50 * shape$theta * log1p(shape$theta) * sum(data$weights) / spread + (round > 1L) * shape$noise
    if (noise > control$epsilon && abs(change - control$epsilon) < noise) {
      .left_to_r("theta is so large that it rests on rounding errors")
    }
    if (change > control$epsilon && round < control$maxit) next
    if (round >= control$maxit) warning("alternation limit reached")
    return(list(fit = fit, theta = theta, shape = shape, likelihood = likelihood, is_stopped = round >= control$maxit))
  }
}

entry(`MASS::glm.nb`, inexact, solver, options(na.action, contrasts),
  probe(numbers, signif(f(response^2 ~ x)$coefficients, 6L), signif(f(response^2 ~ x)$theta, 6L))
)
`MASS::glm.nb` <- function(formula, data = NULL, weights, subset, na.action, start = NULL, etastart, mustart,
                           control = list(...), method = "glm.fit", model = TRUE, x = FALSE, y = TRUE,
                           contrasts = NULL, ..., init.theta, link = "log") {
  .check_glm_arguments(x, y, method, !missing(etastart) || !missing(mustart))
  link <- .link_named(if (!missing(link)) .code_of(link)[[1L]], link)
  control <- .glm_control(control)
  first_kind <- list(labels = c("poisson", link, ""))
  if (!missing(init.theta)) first_kind <- .negative_binomial_kind(init.theta, link)
  .model_frame(
    formula, data, if (!missing(weights)) .model_argument(weights, data, formula), NULL,
    if (!missing(subset)) .within(data, subset, formula), na.action, contrasts,
    call = .full_call(sys.call(), "MASS::glm.nb"),
    then = function(frame) .negative_binomial_fit(frame, first_kind, link, start, control, model)
  )
}

.negative_binomial_fit <- function(frame, first_kind, link, start, control, model) {
  observed <- .glm_observations(frame, first_kind)
  .check_glm_start(start, frame$x)
  offset <- .frame_offset(frame)
  first <- .glm_iterations(frame$x, observed, offset, NULL, first_kind, control, start)
  counts <- list(y = as.double(observed$y), weights = as.double(observed$weights))
  found <- .alternate_with_shape(frame$x, counts, offset, first, link, control)
  observed$start <- observed$y + (observed$y == 0) / 6
  parts <- .glm_parts(
    frame, observed, found$fit, .negative_binomial_kind(found$theta, link), control, function() NULL
  )
  fields <- parts$fields
  fields$aic <- 2 * (fields$rank + 1 - found$likelihood)
  is_stopped <- found$is_stopped || found$shape$is_stopped
  fields <- c(
    fields, list(th.warn = if (found$is_stopped) "alternation limit reached" else "iteration limit reached"),
    .frame_fields(frame, "terms"), .refused_fields("call"),
    .frame_fields(frame, c(if (.static(model)) "model", "na.action")),
    list(
      theta = .later(function() .sure_shape(found$shape, found$shape$theta)),
      SE.theta = .later(function() .sure_shape(found$shape, found$shape$error)), twologlik = 2 * found$likelihood
    ),
    .frame_fields(frame, c(if (frame$has_factors) "contrasts", "xlevels")),
    list(method = "glm.fit", control = control), if (!is.null(frame$offset)) list(offset = frame$offset)
  )
  fit <- .fitted_model(fields, parts$plain, c("negbin", "glm", "lm"), frame)
  .by_form(fit, function(fit) .with_field_if(!.usually(!is_stopped), fit, "th.warn"))
}

entry(summary.negbin, method, probe(numbers, signif(summary(MASS::glm.nb(response^2 ~ x))$coefficients, 6L)))
summary.negbin <- function(object, dispersion = 1, correlation = FALSE, ...) {
  fit <- unclass(object)
  own <- c("theta", "SE.theta", "twologlik", if (.static("th.warn" %in% names(fit))) "th.warn")
  summary <- summary.glm(object, if (is.null(dispersion)) 1 else dispersion, correlation)
  .with_class(c(unclass(summary), fit[own]), c("summary.negbin", "summary.glm"))
}

entry(vcov.negbin, method, probe(numbers, signif(vcov(MASS::glm.nb(response^2 ~ x)), 6L)))
vcov.negbin <- function(object, ...) {
  if (...length() > 0L) .lacks("further arguments to vcov() of this fit")
  .estimable(object)$unscaled
}

entry(logLik.negbin, method, probe(numbers, signif(AIC(MASS::glm.nb(response^2 ~ x)), 6L)))
logLik.negbin <- function(object, ...) {
  if (...length() > 0L) .unsupported("logLik() of a glm takes no further arguments")
  fit <- unclass(object)
  value <- fit$twologlik / 2
  attributes(value) <- list(df = fit$rank + 1L, nobs = length(.plain_fit(object)$y), class = "logLik")
  value
}

entry(anova.negbin, method,
  probe(numbers, signif(anova(MASS::glm.nb(response^2 ~ 1), MASS::glm.nb(response^2 ~ x))$`Pr(Chi)`, 5L))
)
anova.negbin <- function(object, ..., test = "Chisq") {
  if (...length() == 0L) {
    warning("tests made without re-estimating 'theta'")
    return(anova.glm(object, test = test))
  }
  if (!identical(test, "Chisq")) .unsupported("anova() of negative binomial fits has only its default test")
  fits <- list(object, ...)
  .check_comparable(fits, "y")
  order <- order(-.of_each_fit(fits, df.residual))
  of_each <- function(f) .of_each_fit(fits, f)[order]
  likelihoods <- of_each(function(fit) fit$twologlik)
  df <- c(NA, -diff(of_each(df.residual)))
  ratios <- c(NA, diff(likelihoods))
  places <- seq_along(fits)
  table <- .anova_table(list(
    Model = .later(function() of_each(function(fit) .text_of_formula(fit, 3L))),
    theta = of_each(function(fit) fit$theta), "Resid. df" = of_each(df.residual), "   2 x log-lik." = likelihoods,
    Test = c("", paste(places[-1L] - 1L, "vs", places[-1L])), "   df" = df, "LR stat." = ratios,
    "Pr(Chi)" = 1 - pchisq(ratios, df)
  ), places, heading = function() {
    c("Likelihood ratio tests of Negative Binomial Models\n", paste("Response:", .text_of_formula(object, 2L)))
  })
  .with_class(table, c("Anova", "data.frame"))
}

`[.Anova` <- function(x, ..., drop = NULL) `[.anova`(x, ..., drop = drop)
