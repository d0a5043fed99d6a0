# The result of arima(), and what can be read from it.

.arima_labels <- function(form, regressors) {
  numbered <- function(kind) {
    stem <- c("ar", "ma", "sar", "sma")[kind]
    count <- form$counts[[kind]]
    if (count > 0L) paste0(stem, seq_len(count)) else character()
  }
  c(numbered(1L), numbered(2L), numbered(3L), numbered(4L), regressors$labels)
}

# The coefficients of the regressors as they were given.
.unturned <- function(coefficients, axes) {
  own <- length(coefficients) - ncol(axes)
  .tabulate(length(coefficients), function(j) {
    if (j <= own) return(coefficients[j])
    .running_total(ncol(axes), function(k) axes[j - own, k] * coefficients[own + k])
  })
}

# Central differences of central differences, with optim()'s steps: only the inner ones are scaled. Each turn tries one
# corner for one pair of coefficients.
.arima_curvature <- function(at, problem, plan, is_exact) {
  objective <- .arima_objective(at, problem, plan, is_exact)
  centre <- .free_part(at, plan)
  p <- length(centre)
  outer <- .optim_control(.arima_control(plan), p, "BFGS")$ndeps
  inner <- outer * .free_part(plan$scale, plan)
  second <- .grid(p, p, function(i, j) 0)
  turn <- 0L
  while (turn < 4L * p * p) {
    i <- turn %/% 4L %% p + 1L
    j <- turn %/% (4L * p) + 1L
    moves <- c(.cycle(outer, i) * (1 - 2 * (turn %% 2L)), .cycle(inner, j) * (1 - 2 * (turn %/% 2L %% 2L)))
    corner <- .tabulate(p, function(k) centre[k] + moves[1L] * (k == i) + moves[2L] * (k == j))
    share <- objective(corner) / (8 * moves[1L] * moves[2L])
    second <- .grid(p, p, function(a, b) second[a, b] + share * ((a == i & b == j) + (a == j & b == i)))
    turn <- turn + 1L
  }
  second
}

# The inverse of the curvature, carried from the search's coordinates to the coefficients by forward differences.
entry(.arima_covariance, solver)
.arima_covariance <- function(at, problem, plan, is_exact, axes, count) {
  .in_order(at, problem, plan, is_exact, axes, count)
  p <- length(plan$free)
  reported <- function(at) .free_part(.unturned(.natural_coefficients(at, problem$form, plan$transforms), axes), plan)
  here <- reported(at)
  slopes <- matrix(0, p, p)
  for (j in seq_len(p)) slopes[, j] <- (reported(at + 1e-3 * (seq_along(at) == plan$free[j])) - here) / 1e-3
  curvature <- .arima_curvature(at, problem, plan, is_exact)
  inverse <- .small_inverse(count * curvature)
  if (!all(is.finite(inverse))) .left_to_r("a likelihood has no curvature")
  covariance <- tcrossprod(slopes %*% inverse, slopes)
  .off_by(covariance, 1e-8 * abs(covariance))
}

.arima_fit <- function(at, problem, plan, about) {
  form <- problem$form
  turned <- .natural_coefficients(at, form, plan$transforms)
  is_exact <- about$method != "CSS"
  likelihood <- .unhandled(suppressWarnings(.outlined(.arima_likelihood, at, problem, is_exact, plan$transforms)))
  stated <- function(value) .off_by(value, 1e-10 * abs(value))
  coefficients <- stated(.unturned(turned, about$axes))
  labels <- .arima_labels(form, about$regressors)
  used <- sum(!is.na(.less_regression(problem$table, turned))) - length(problem$differences)
  loglik <- stated(-0.5 * used * (2 * likelihood$height + log(2 * pi) + 1))
  plain <- list(
    series = .later(function() .less_regression(problem$table, turned)), times = about$times,
    process = .arima_process(turned, form), problem = problem, has_mean = about$regressors$has_mean,
    is_exact = is_exact, width = ncol(about$axes), xreg_code = about$xreg_code
  )
  free <- plan$free
  fields <- list(
    coef = if (length(coefficients) > 0L) .with_names(coefficients, labels) else coefficients,
    sigma2 = stated(likelihood$variance),
    var.coef = .later(function() {
      if (length(free) == 0L) return(numeric())
      covariance <- .unhandled(suppressWarnings(.arima_covariance(at, problem, plan, is_exact, about$axes, used)))
      .with_dimnames(covariance, labels[free], labels[free])
    }),
    mask = plan$is_free,
    loglik = loglik,
    aic = if (is_exact) 2 * (length(free) + 1 - loglik) else NA,
    arma = c(unlist(form$counts), form$stated_period, form$d, form$seasonal_d),
    residuals = .later(function() structure(.arima_residuals(plain), tsp = about$times, class = "ts")),
    call = .refused_field("call"),
    series = .later_text(about$code),
    code = if (length(free) > 0L) 0L else 0,
    n.cond = if (about$method == "CSS-ML") 0L else (problem$given + length(problem$differences)) * (1 - is_exact),
    nobs = used,
    model = .refused_field("model")
  )
  attr(fields, "gpuapply.plain") <- plain
  .with_class(fields, "Arima")
}

.arima_filtered <- function(plain, ahead) {
  z <- c(plain$series, rep(NA_real_, ahead))
  found <- .outlined(.kalman_filtered, z, plain$process, plain$problem$differences, plain$problem$kappa)
  lapply(found[c("values", "variances")], function(part) .off_by(part, 1e-10 * abs(part)))
}

.arima_residuals <- function(plain) {
  if (plain$is_exact) {
    filtered <- .arima_filtered(plain, 0L)
    return((plain$series - filtered$values) / sqrt(filtered$variances))
  }
  differences <- plain$problem$differences
  z <- as.vector(.differenced_rows(matrix(plain$series), differences))
  residuals <- .conditional_likelihood(z, plain$process, plain$problem$given)$residuals
  c(numeric(length(differences)), .off_by(residuals, 1e-10 * abs(residuals)))
}

entry(coef.Arima, method, probe(numbers, signif(coef(lagged_fit(x)), 4)))
coef.Arima <- function(object, ...) unclass(object)$coef

coefficients.Arima <- function(object, ...) coef.Arima(object)

entry(vcov.Arima, method, probe(numbers, signif(vcov(lagged_fit(x)), 3)))
vcov.Arima <- function(object, ...) unclass(object)$var.coef

nobs.Arima <- function(object, ...) unclass(object)$nobs

entry(logLik.Arima, method, probe(numbers, signif(logLik(lagged_fit(x)), 6)))
logLik.Arima <- function(object, ...) {
  fit <- unclass(object)
  if (is.logical(fit$aic)) .lacks("the likelihood of a fit by conditional squares")
  structure(fit$loglik, df = sum(fit$mask) + 1, nobs = fit$nobs, class = "logLik")
}

AIC.Arima <- function(object, ..., k = 2) {
  .information_criterion(list(object, ...), "AIC", function(n) k, .code_of(object, ...))
}
BIC.Arima <- function(object, ...) .information_criterion(list(object, ...), "BIC", log, .code_of(object, ...))

confint.Arima <- function(object, parm, level = 0.95, ...) {
  if (!all(unclass(object)$mask)) .lacks("intervals of a fit with fixed coefficients")
  .normal_intervals(object, parm, level)
}

confint.default.Arima <- function(object, ...) confint.Arima(object, ...)

# Values for the times that follow those of a series.
.continuation <- function(values, times) ts(values, start = times[2L] + 1 / times[3L], frequency = times[3L])

entry(predict.Arima, method, probe(numbers, signif(unlist(predict(lagged_fit(x), 2L)), 4)))
predict.Arima <- function(object, n.ahead = 1L, newxreg = NULL, se.fit = TRUE, ...) {
  plain <- .plain_fit(object)
  fit <- unclass(object)
  if (is.data.frame(newxreg)) newxreg <- as.matrix(newxreg)
  columns <- function(regressors) if (is.null(regressors)) 0L else NCOL(regressors)
  # R evaluates the code of `xreg` again, where predict() is called.
  xreg <- if (!is.null(plain$xreg_code)) eval(plain$xreg_code, parent.frame())
  if (columns(xreg) != plain$width - plain$has_mean) .left_to_r("`xreg` has changed since the fit")
  if (columns(newxreg) != columns(xreg)) stop("'xreg' and 'newxreg' have different numbers of columns")
  ahead <- as.integer(n.ahead)
  # As in R, a forecast of one step is recycled over the rows of `newxreg`.
  rows <- if (is.null(newxreg)) ahead else NROW(newxreg)
  if (ahead < 1L || rows < 1L || ahead != 1L && rows != ahead) .left_to_r("`newxreg` does not match `n.ahead`")
  coefficients <- as.vector(fit$coef)
  for (kind in c(2L, 4L)) {
    is_invertible <- .is_stationary(-.arima_block(coefficients, plain$problem$form, kind) * (1 - 1e-9))
    if (!is_invertible) warning("MA part of model is not invertible")
  }
  filtered <- .arima_filtered(plain, ahead)
  later <- length(plain$series) + seq_len(ahead)
  regressors <- c(if (plain$has_mean) rep(1, rows), as.double(newxreg))
  table <- matrix(c(rep_len(filtered$values[later], rows), -regressors), rows, plain$width + 1L)
  predicted <- .continuation(.less_regression(table, coefficients), plain$times)
  if (!.static(se.fit)) return(predicted)
  list(pred = predicted, se = .continuation(sqrt(filtered$variances[later] * fit$sigma2), plain$times))
}
