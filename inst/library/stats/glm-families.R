# The links and families of generalised linear models, after McCullagh and Nelder (1989).
#
# A family's `kind` is its `labels`, which are its name, its link's and that of a quasi-likelihood's variance, and for
# the negative binomial its `theta`.

class_entry(family, pure_methods)

# A link, its inverse and the inverse's slope. Like R's, they keep means and slopes a rounding error away from 0.
.glm_link <- function(name) {
  tiny <- 2^-52
  by_element <- function(f) function(eta) .tabulate(length(eta), function(i) f(eta[i]))
  are_positive <- function(eta) all(is.finite(eta) & eta > 0)
  switch(name,
    identity = list(link = function(mu) mu, mean = function(eta) eta, slope = function(eta) rep(1, length(eta))),
    log = list(link = log, mean = function(eta) pmax(exp(eta), tiny), slope = function(eta) pmax(exp(eta), tiny)),
    logit = list(
      link = function(mu) log(mu / (1 - mu)),
      mean = by_element(function(eta) {
        odds <- if (eta < -30) tiny else if (eta > 30) 1 / tiny else exp(eta)
        odds / (1 + odds)
      }),
      slope = by_element(function(eta) if (abs(eta) > 30) tiny else exp(eta) / (1 + exp(eta))^2)
    ),
    probit = list(
      link = qnorm,
      mean = function(eta) pnorm(.clamp(eta, qnorm(tiny), -qnorm(tiny))),
      slope = function(eta) pmax(dnorm(eta), tiny)
    ),
    cauchit = list(
      link = qcauchy,
      mean = function(eta) pcauchy(.clamp(eta, qcauchy(tiny), -qcauchy(tiny))),
      slope = function(eta) pmax(dcauchy(eta), tiny)
    ),
    cloglog = list(
      link = function(mu) log(-log(1 - mu)),
      mean = function(eta) .clamp(-expm1(-exp(eta)), tiny, 1 - tiny),
      slope = function(eta) pmax(exp(pmin(eta, 700)) * exp(-exp(eta)), tiny)
    ),
    sqrt = list(link = sqrt, mean = function(eta) eta^2, slope = function(eta) 2 * eta, admits = are_positive),
    inverse = list(
      link = function(mu) 1 / mu, mean = function(eta) 1 / eta, slope = function(eta) -1 / eta^2,
      admits = function(eta) all(is.finite(eta) & eta != 0)
    ),
    `1/mu^2` = list(
      link = function(mu) 1 / mu^2, mean = function(eta) 1 / sqrt(eta), slope = function(eta) -0.5 / (eta * sqrt(eta)),
      admits = are_positive
    ),
    .unsupported("glm() has only the links that make.link() knows by name")
  )
}

.y_log_ratio <- function(y, mu) .tabulate(length(y), function(i) if (y[i] == 0) 0 else y[i] * log(y[i] / mu[i]))

.glm_vector_response <- function(response) {
  if (response$drops_levels || .static(ncol(response$values)) != 1L) .unsupported("the response must be numeric")
  as.vector(response$values) - response$is_factor
}

.observing <- function(first_guess) {
  function(response, weights) {
    y <- .glm_vector_response(response)
    list(y = y, weights = weights, start = first_guess(y))
  }
}

.positive_response <- function(y) if (any(y <= 0)) stop("non-positive values not allowed for this family") else y
.count_response <- function(y) if (any(y < 0)) stop("negative values not allowed for this family") else y

# A family's `observe` checks the response, and gives it with its prior weights and the first guess at the means. The
# means must be `in_range`, as those of its `safe_links` always are, and `room` is how near they come to its end. A
# row's deviance is a rounding error below `blur`, and its root is one where the row `is_exact`.
.glm_family_of <- function(...) {
  given <- list(...)
  usual <- list(
    safe_links = "log", in_range = function(mu) all(is.finite(mu) & mu > 0), room = min,
    on_boundary = function(mu) FALSE, is_exact = function(y, excess) FALSE, aic = function(data, mu, deviance) NA
  )
  c(given, usual[.static(!names(usual) %in% names(given))])
}

.gaussian_family <- function(quasi) {
  .glm_family_of(
    safe_links = "identity", in_range = function(mu) TRUE, room = function(mu) 1,
    observe = .observing(function(y) y),
    variance = function(mu) 1,
    deviances = function(y, mu) (y - mu)^2,
    blur = function(y) 1e-14 * y^2,
    aic = function(data, mu, deviance) {
      if (quasi) return(NA)
      length(mu) * (log(2 * pi * deviance / length(mu)) + 1) + 2 - sum(log(data$weights))
    }
  )
}

.poisson_family <- function(quasi) {
  .glm_family_of(
    observe = .observing(function(y) .count_response(y) + 0.1),
    variance = function(mu) mu,
    deviances = function(y, mu) 2 * (.y_log_ratio(y, mu) - (y - mu)),
    blur = function(y) 1e-10 * y,
    is_exact = function(y, excess) abs(excess) < 1e-6 * y,
    on_boundary = function(mu) !quasi && any(mu < 10 * 2^-52),
    aic = function(data, mu, deviance) {
      if (quasi) NA else -2 * sum(data$weights * suppressWarnings(dpois(data$y, mu, log = TRUE)))
    }
  )
}

.binomial_family <- function(quasi) {
  .glm_family_of(
    safe_links = c("logit", "probit", "cloglog", "cauchit"),
    in_range = function(mu) all(is.finite(mu) & mu > 0 & mu < 1), room = function(mu) min(mu, 1 - mu),
    observe = function(response, weights) .binomial_observations(response, weights, quasi),
    variance = function(mu) mu * (1 - mu),
    deviances = function(y, mu) 2 * suppressWarnings(.y_log_ratio(y, mu) + .y_log_ratio(1 - y, 1 - mu)),
    blur = function(y) 1e-10 * y * (1 - y),
    is_exact = function(y, excess) abs(excess) < 1e-6 * y * (1 - y),
    on_boundary = function(mu) !quasi && any(mu < 10 * 2^-52 | mu > 1 - 10 * 2^-52),
    aic = function(data, mu, deviance) {
      if (quasi) return(NA)
      trials <- if (any(data$trials > 1)) data$trials else data$weights
      logs <- dbinom(round(trials * data$y), round(trials), mu, log = TRUE)
      -2 * sum(data$weights / (trials + (trials == 0)) * logs)
    }
  )
}

# The response is proportions, a factor whose first level in use is failure, or columns of successes and failures.
.binomial_observations <- function(response, weights, quasi) {
  values <- response$values
  is_fraction <- function(counts) !quasi && any(abs(counts - round(counts)) > 0.001)
  if (.static(ncol(values)) == 2L) {
    if (any(values < 0)) .unsupported("counts of successes and failures must not be negative")
    if (is_fraction(values)) warning("non-integer counts in a binomial glm!")
    trials <- as.double(values[, 1L] + values[, 2L])
    y <- values[, 1L] / (trials + (trials == 0))
    return(list(y = y, weights = weights * trials, trials = trials, start = (trials * y + 0.5) / (trials + 1)))
  }
  y <- if (response$drops_levels) as.double(values != min(values)) else .glm_vector_response(response)
  y <- y * as.double(weights != 0)
  if (any(y < 0 | y > 1)) stop("y values must be 0 <= y <= 1")
  if (is_fraction(weights * y)) warning("non-integer #successes in a binomial glm!")
  list(y = y, weights = weights, trials = 1, start = (weights * y + 0.5) / (weights + 1))
}

.gamma_family <- function() {
  .glm_family_of(
    observe = .observing(.positive_response),
    variance = function(mu) mu^2,
    deviances = function(y, mu) 2 * ((y - mu) / mu - log(y / mu)),
    blur = function(y) 1e-10,
    is_exact = function(y, excess) abs(excess) < 1e-6 * y,
    aic = function(data, mu, deviance) {
      spread <- deviance / sum(data$weights)
      2 - 2 * sum(data$weights * dgamma(data$y, 1 / spread, scale = mu * spread, log = TRUE))
    }
  )
}

.inverse_gaussian_family <- function() {
  .glm_family_of(
    safe_links = "", in_range = function(mu) TRUE,
    observe = .observing(.positive_response),
    variance = function(mu) mu * mu * mu,
    deviances = function(y, mu) (y - mu)^2 / (y * mu^2),
    blur = function(y) 1e-14 / y,
    aic = function(data, mu, deviance) {
      total <- sum(data$weights)
      total * (log(2 * pi * deviance / total) + 1) + 3 * sum(data$weights * log(data$y)) + 2
    }
  )
}

.negative_binomial_likelihood <- function(y, mu, weights, theta) {
  counting <- lgamma(y + theta) - lgamma(theta) - lgamma(y + 1)
  sum(weights * (counting + theta * log(theta) + y * log(mu) - (y + theta) * log(mu + theta)))
}

.negative_binomial_family <- function(theta) {
  .glm_family_of(
    observe = .observing(function(y) .count_response(y) + (y == 0) / 6),
    variance = function(mu) mu + mu^2 / theta,
    deviances = function(y, mu) 2 * (y * log(pmax(y, 1) / mu) - (y + theta) * log((y + theta) / (mu + theta))),
    blur = function(y) 1e-10 * (y + theta),
    is_exact = function(y, excess) abs(excess) < 1e-6 * y,
    aic = function(data, mu, deviance) -2 * .negative_binomial_likelihood(data$y, mu, data$weights, theta)
  )
}

# Wedderburn's quasi-likelihoods have the deviances of the family with their variance, and admit more responses.
.quasi_family <- function(variance) {
  family <- switch(variance,
    constant = .gaussian_family(TRUE), mu = .poisson_family(TRUE), `mu(1-mu)` = .binomial_family(TRUE),
    `mu^2` = .gamma_family(), `mu^3` = .inverse_gaussian_family(),
    .unsupported("quasi() has only the variances that it knows by name")
  )
  family$aic <- function(data, mu, deviance) NA
  if (variance == "constant") return(family)
  if (variance == "mu^3") family$in_range <- function(mu) all(is.finite(mu) & mu > 0)
  if (variance == "mu^2") {
    family$deviances <- function(y, mu) pmax(2 * ((y - mu) / mu - log((y + (y == 0)) / mu)), 0)
  }
  family$observe <- .observing(function(y) {
    if (any(y < 0 | (variance == "mu(1-mu)" & y > 1) | (variance == "mu^3" & y == 0))) {
      .left_to_r("a response is beyond the range of its variance")
    }
    if (variance == "mu(1-mu)") .clamp(y, 0.001, 0.999) else y + 0.1 * (y == 0)
  })
  family
}

.glm_family <- function(kind) {
  labels <- .static(kind$labels)
  family <- switch(labels[1L],
    gaussian = .gaussian_family(FALSE),
    binomial = .binomial_family(FALSE),
    quasibinomial = .binomial_family(TRUE),
    poisson = .poisson_family(FALSE),
    quasipoisson = .poisson_family(TRUE),
    Gamma = .gamma_family(),
    inverse.gaussian = .inverse_gaussian_family(),
    negative.binomial = .negative_binomial_family(kind$theta),
    quasi = .quasi_family(labels[3L]),
    .unsupported("glm() has only R's own families, unchanged, and the negative binomial")
  )
  link <- .glm_link(labels[2L])
  is_safe <- .static(labels[2L] %in% family$safe_links)
  is_valid <- function(eta, mu) is_safe || ((is.null(link$admits) || link$admits(eta)) && family$in_range(mu))
  c(family, link, list(is_safe = is_safe, is_valid = is_valid))
}

# `family` is an object, a function or a function's name.
.family_kind <- function(family) {
  own <- attr(family, "gpuapply.plain")
  if (!is.null(own)) return(own)
  if (!.is_shared(family)) .unsupported("all items must share one family")
  kind <- .kind_of_family(family)
  list(labels = .static(kind$labels), theta = kind$theta)
}

# A function of a link as FUN sees it, which keeps attributes and missing values.
.link_function <- function(f) {
  .later(function() {
    function(x) {
      values <- as.double(x)
      if (!.usually(!anyNA(values))) return(.shaped_like(f(replace(values, is.na(values), 0.5)) + 0 * values, x))
      .shaped_like(f(values), x)
    }
  })
}

.family_field <- function(kind) {
  name <- .static(kind$labels[1L])
  link <- .glm_link(.static(kind$labels[2L]))
  original <- if (name != "negative.binomial") .plain_family_fields(name)
  fields <- c(
    list(family = if (is.null(original)) .refused_field("family") else name, link = .static(kind$labels[2L])),
    list(linkfun = .link_function(link$link), linkinv = .link_function(link$mean)),
    .refused_fields(c("variance", "dev.resids", "aic", "mu.eta", "initialize", "validmu", "valideta")),
    .refused_fields(if (is.null(original) || .static("simulate" %in% names(original))) "simulate"),
    if (name == "quasi") list(varfun = .static(kind$labels[3L])),
    if (.static("dispersion" %in% names(original))) original["dispersion"]
  )
  attr(fields, "gpuapply.plain") <- kind
  .with_class(fields, "family")
}
