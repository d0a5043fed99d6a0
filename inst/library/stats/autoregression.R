# Autoregressions whose order is chosen by AIC (Brockwell and Davis, Time Series: Theory and Methods, 1991, chapter 8).
# Each method gives the `criteria` of the orders from 0, and `of_order`, a function that gives the fit of one.

class_entry(ar, pure_methods)

.lagged_covariances <- function(x, count) {
  .tabulate(count, function(k) .running_total(length(x) - k + 1L, function(t) x[t + k - 1L] * x[t]) / length(x))
}

# A method that finds the partial correlations. `inflation` is the factor on the variance of a fit of some order.
.by_partials <- function(x, partials, inflation) {
  n <- length(x)
  variances <- .dot(x, x) / n * cumprod(c(1, 1 - partials^2))
  if (!isTRUE(all(variances > 1e-10 * variances[1L]))) .left_to_r("an autoregression is perfect")
  list(criteria = n * log(variances) + 2 * (0:length(partials)), partials = partials, of_order = function(order) {
    variance <- variances[order + 1L] * inflation(order)
    list(ar = .autoregression_of(partials[seq_len(order)]), variance = variance, precision = .later(function() {
      if (order > 0L) .small_inverse(toeplitz(.lagged_covariances(x, order))) * variance / n
    }))
  })
}

.yule_walker <- function(x, most) {
  covariances <- .lagged_covariances(x, most + 1L)
  partials <- .partial_correlations(covariances[-1L] / covariances[1L])
  .by_partials(x, partials, function(order) length(x) / (length(x) - order - 1L))
}

# Burg (1975) makes the forward and the backward errors small together.
.burg <- function(x, most) {
  forward <- backward <- x
  partials <- numeric(most)
  for (k in seq_len(most)) {
    ahead <- forward[-1L]
    behind <- backward[-length(backward)]
    partials[k] <- 2 * .dot(ahead, behind) / (.dot(ahead, ahead) + .dot(behind, behind))
    forward <- ahead - partials[k] * behind
    backward <- behind - partials[k] * ahead
  }
  .by_partials(x, partials, function(order) 1)
}

# Least squares on the values that have a full past. The intercept is the last column, where there is one.
.lagged_regressions <- function(x, most, has_intercept, chooses) {
  of_order <- function(order) {
    rows <- length(x) - order
    columns <- .grid(rows, order + has_intercept, function(t, j) if (j > order) 1 else x[t + order - j])
    y <- x[order + seq_len(rows)]
    swept <- .swept_inverse(.normal_matrix(columns))
    if (swept$independence < 1e-5 || rows <= ncol(columns)) .left_to_r("the lags of a series are nearly dependent")
    estimates <- .small_product(swept$inverse, .normal_side(columns, y))
    residuals <- y - .small_product(columns, estimates)
    variance <- .dot(residuals, residuals) / rows
    errors <- .tabulate(ncol(columns), function(j) sqrt(swept$inverse[j, j] * variance))
    list(
      ar = estimates[seq_len(order)], intercept = if (has_intercept) estimates[order + 1L], variance = variance,
      errors = errors[seq_len(order)], intercept_error = if (has_intercept) errors[order + 1L] else 0
    )
  }
  criterion <- function(k) length(x) * log(of_order(k - 1L)$variance) + 2 * (k - 1L)
  list(criteria = if (chooses) .tabulate(most + 1L, criterion), of_order = of_order)
}

.autoregression_fit <- function(x, aic, order.max, method, demean, intercept, code) {
  if (!is.null(dim(x))) .lacks("an autoregression of a matrix")
  if (!is.numeric(x) || anyNA(x)) stop("missing values in object")
  n <- length(x)
  limit <- if (is.null(order.max)) min(n - 1L, floor(10 * log10(n))) else round(order.max)
  if (limit < 1 || limit >= n || !all(is.finite(x))) .left_to_r("an autoregression has no such order")
  most <- as.integer(limit)
  chooses <- .static(aic)
  centre <- if (demean) .inexact(.plain_mean(as.double(x))) else 0
  values <- as.double(x) - centre
  is_regression <- method == "Unconstrained LS"
  fits <- switch(method,
    "Yule-Walker" = .yule_walker(values, most),
    Burg = .burg(values, most),
    .lagged_regressions(values, most, .static(intercept), chooses)
  )
  order <- if (chooses) which.min(.off_by(fits$criteria, 1e-11 * n)) - 1L else most
  fit <- fits$of_order(order)
  stated <- function(value) .off_by(value, 1e-12 * abs(value))
  ar <- stated(fit$ar)
  residuals <- function() {
    residuals <- .tabulate(n, function(t) {
      if (t <= order) NA_real_ else .running_total(order, function(j) -ar[j] * values[t - j], values[t])
    }) - (if (is.null(fit$intercept)) 0 else fit$intercept)
    if (is.ts(x)) .timed_like(residuals, x) else residuals
  }
  criteria <- function() {
    if (is.null(fits$criteria)) return(.with_names(0, as.character(most)))
    .with_names(fits$criteria - min(fits$criteria), as.character(0:most))
  }
  fields <- c(
    list(
      order = if (chooses) order else limit,
      ar = if (is_regression) .with_dim(ar, c(order, 1L, 1L)) else ar, var.pred = stated(fit$variance), x.mean = centre
    ),
    if (is_regression) list(x.intercept = fit$intercept),
    list(
      aic = .later(criteria), n.used = n, n.obs = n, order.max = limit,
      partialacf = if (!is_regression) .with_dim(fits$partials, c(most, 1L, 1L)), resid = .later(residuals),
      method = method, series = .later_text(code), frequency = frequency(x), call = .refused_field("call")
    ),
    if (!is_regression) list(asy.var.coef = .later(function() fit$precision)),
    if (is_regression) list(asy.se.coef = list(x.mean = fit$intercept_error, ar = fit$errors))
  )
  result <- .with_class(fields, "ar")
  if (is_regression) result else .with_field_if(order > 0L, result, "asy.var.coef")
}

.check_ar_arguments <- function(...) if (...length() > 0L) .lacks("further arguments to an autoregression")

entry(ar, inexact, continuous, options(ts.eps), example(ar(x, FALSE, 1)$ar), probe(numbers, ar(x, FALSE, 2)$ar))
ar <- function(x, aic = TRUE, order.max = NULL, method = c("yule-walker", "burg", "ols", "mle", "yw"), ...,
               demean = TRUE, intercept = demean) {
  .check_ar_arguments(...)
  method <- switch(match.arg(method),
    "yule-walker" = , yw = "Yule-Walker", burg = "Burg", ols = "Unconstrained LS", .lacks("the method \"mle\"")
  )
  .autoregression_fit(x, aic, order.max, method, demean, intercept, .code_of(x))
}

entry(ar.yw, inexact, continuous, options(ts.eps), example(f(x, FALSE, 1)$ar), probe(numbers, f(x, FALSE, 2)$ar))
ar.yw <- function(x, aic = TRUE, order.max = NULL, ..., demean = TRUE) {
  .check_ar_arguments(...)
  .autoregression_fit(x, aic, order.max, "Yule-Walker", demean, FALSE, .code_of(x))
}

entry(ar.burg, inexact, continuous, options(ts.eps), example(f(x, FALSE, 1)$ar), probe(numbers, f(x, FALSE, 2)$ar))
ar.burg <- function(x, aic = TRUE, order.max = NULL, ..., demean = TRUE) {
  .check_ar_arguments(...)
  .autoregression_fit(x, aic, order.max, "Burg", demean, FALSE, .code_of(x))
}

entry(ar.ols, inexact, continuous, options(ts.eps), example(f(x, FALSE, 1)$ar), probe(numbers, f(x, FALSE, 2)$ar))
ar.ols <- function(x, aic = TRUE, order.max = NULL, ..., demean = TRUE, intercept = demean) {
  .check_ar_arguments(...)
  .autoregression_fit(x, aic, order.max, "Unconstrained LS", demean, intercept, .code_of(x))
}

entry(predict.ar, method, probe(numbers, predict(ar(x, FALSE, 2), x, n.ahead = 3)))
predict.ar <- function(object, newdata, n.ahead = 1L, se.fit = TRUE, ...) {
  if (n.ahead < 1L) stop("'n.ahead' must be at least 1")
  fit <- unclass(object)
  if (missing(newdata)) newdata <- eval(str2lang(fit$series), parent.frame())
  ar <- as.double(fit$ar)
  n <- length(newdata)
  if (!is.null(dim(newdata)) || n < length(ar)) .left_to_r("`newdata` is a matrix, or is too short")
  past <- .tabulate(length(ar), function(j) newdata[[n + 1L - j]] - fit$x.mean)
  drift <- if (is.null(fit[["x.intercept"]])) 0 else fit[["x.intercept"]]
  times <- .times_of_series(newdata)
  predicted <- .continuation(.autoregressed(rep(drift, n.ahead), ar, past) + fit$x.mean, times)
  if (!.static(se.fit)) return(predicted)
  psi <- .shock_weights(ar, numeric(), as.integer(n.ahead))
  list(pred = predicted, se = .continuation(sqrt(fit$var.pred * cumsum(psi^2)), times))
}
