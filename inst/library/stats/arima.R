# Fits of ARIMA models: from the arguments of arima() to the problem that is searched, and its coefficients.

class_entry(Arima, pure_methods)

# The orders: `counts` of the four kinds of coefficient, and the differences.
.arima_form <- function(x, order, seasonal) {
  if (!is.list(seasonal)) seasonal <- list(order = seasonal)
  for (given in list(order, seasonal$order)) {
    if (!is.numeric(given) || length(given) != 3L || any(given < 0)) stop("an order must be three numbers from 0")
    if (any(given != round(given) | given > 100)) .left_to_r("an order is not whole, or is very high")
  }
  # A count that is known to be small needs no checks of its own.
  whole <- function(value) if (.is_shared(value)) .static(as.integer(value)) else min(length(seq_len(value)), 350L)
  of_season <- seasonal$order
  period <- seasonal$period
  if (is.null(period) || is.na(period) || period == 0) period <- frequency(x)
  is_seasonal <- .decided(any(of_season > 0))
  if (is_seasonal && (period < 1 || period > 350 || period != round(period))) .left_to_r("a period is not whole")
  list(
    counts = list(whole(order[1L]), whole(order[3L]), whole(of_season[1L]), whole(of_season[3L])),
    d = whole(order[2L]), seasonal_d = whole(of_season[2L]), period = if (is_seasonal) whole(period) else 1L,
    stated_period = as.integer(period)
  )
}

.coefficients_before <- function(form, kind) {
  before <- 0L
  for (k in seq_len(kind - 1L)) before <- before + form$counts[[k]]
  before
}

# The coefficients of one kind: 1 is "ar", 2 "ma", 3 "sar" and 4 "sma".
.arima_block <- function(coefficients, form, kind) {
  before <- .coefficients_before(form, kind)
  .tabulate(form$counts[[kind]], function(j) coefficients[before + j])
}

# The coefficients, with `change` made to each of these `kinds`.
.with_arima_blocks <- function(coefficients, form, kinds, change) {
  force(coefficients)
  for (kind in kinds) {
    if (form$counts[[kind]] == 0L) next
    changed <- change(.arima_block(coefficients, form, kind))
    before <- .coefficients_before(form, kind)
    coefficients <- .tabulate(length(coefficients), function(j) {
      if (j > before && j <= before + length(changed)) changed[j - before] else coefficients[j]
    })
  }
  coefficients
}

.natural_coefficients <- function(at, form, transforms) {
  if (transforms) .with_arima_blocks(at, form, c(1L, 3L), function(block) .autoregression_of(tanh(block))) else at
}

.arima_process <- function(coefficients, form) {
  block <- function(kind) .arima_block(coefficients, form, kind)
  list(ar = -.lag_product(-block(1L), -block(3L), form$period), ma = .lag_product(block(2L), block(4L), form$period))
}

# A value is the sum of these times the values before it, and a stationary part.
.difference_weights <- function(form) {
  binomial <- function(d) {
    .tabulate(d, function(k) {
      weight <- 1
      for (j in seq_len(k)) weight <- -weight * (d + 1L - j) / j
      weight
    })
  }
  -.lag_product(binomial(form$d), binomial(form$seasonal_d), form$period)
}

.differenced_rows <- function(values, weights) {
  lost <- length(weights)
  .grid(nrow(values) - lost, ncol(values), function(t, j) {
    term <- function(k) .pick(weights[k] == 0, 0, -weights[k] * values[t + lost - k, j])
    .running_total(lost, term, values[t + lost, j])
  })
}

# `table` has the series in its first column, and then the regressors, whose coefficients come last.
.less_regression <- function(table, coefficients) {
  count <- ncol(table) - 1L
  before <- length(coefficients) - count
  .tabulate(nrow(table), function(t) {
    .running_total(count, function(j) -table[t, j + 1L] * coefficients[before + j], table[t, 1L])
  })
}

# Least squares on the differences gives a start for the regression, and a scale for the search.
.regression_start <- function(differenced) {
  complete <- .tabulate(nrow(differenced), function(t) !anyNA(differenced[t, ]))
  if (!.usually_complete(all(complete))) differenced <- differenced[complete, , drop = FALSE]
  columns <- .grid(nrow(differenced), ncol(differenced) - 1L, function(t, j) differenced[t, j + 1L])
  estimates <- .linear_part(columns, differenced[, 1L])
  residuals <- .less_regression(differenced, estimates)
  squares <- .dot(residuals, residuals)
  if (!isTRUE(squares > 1e-16 * .dot(differenced[, 1L], differenced[, 1L]))) .left_to_r("a regression is degenerate")
  unscaled <- .swept_inverse(.normal_matrix(columns))$inverse
  errors <- .tabulate(ncol(columns), function(j) sqrt(unscaled[j, j] * squares / (nrow(columns) - ncol(columns))))
  list(estimates = estimates, errors = errors)
}

# The search is made along the principal axes of the regressors.
.regressor_axes <- function(regressors, is_turned) {
  if (!is_turned) return(.identity_columns(ncol(regressors), ncol(regressors)))
  if (anyNA(regressors)) .lacks("missing values among several regressors")
  .jacobi(.normal_matrix(regressors), TRUE)$right
}

.arima_problem <- function(series, regressors, form, kappa, n.cond) {
  differences <- .difference_weights(form)
  cell <- function(t, j) if (j == 1L) series[t] else regressors[t, j - 1L]
  table <- .grid(length(series), ncol(regressors) + 1L, cell)
  given <- max(form$counts[[1L]] + form$period * form$counts[[3L]], as.integer(n.cond))
  unknowns <- .coefficients_before(form, 5L) + ncol(regressors)
  if (sum(!is.na(series)) - length(differences) - given < unknowns + 3L || any(is.infinite(table))) {
    .left_to_r("a series is very short, or is not finite")
  }
  differenced <- .differenced_rows(table, differences)
  # With values so far from 0, R's vague prior for the first ones is no longer as good as differencing.
  is_far <- length(differences) > 0L && isTRUE(abs(series[1L]) > 1e-3 * kappa * .plain_mean(abs(differenced[, 1L])))
  list(
    table = table, differenced = differenced, form = form, differences = differences, kappa = kappa, given = given,
    needs_filter = !.usually_complete(!anyNA(table)) || !.usually(!is_far)
  )
}

# The regressors as a plain matrix, and their names.
.arima_regressors <- function(xreg, code, n, has_mean) {
  if (is.data.frame(xreg)) xreg <- as.matrix(xreg)
  if (!is.null(xreg) && NROW(xreg) != n) stop("lengths of 'x' and 'xreg' do not match")
  count <- if (is.null(xreg)) 0L else .decided(NCOL(xreg))
  labels <- if (count > 0L) colnames(xreg)
  if (count > 0L && is.null(labels)) {
    labels <- if (count == 1L) .text_of(code) else paste0(.text_of(code), seq_len(count))
  }
  values <- if (count > 0L) as.double(xreg)
  list(
    values = matrix(as.double(c(if (has_mean) rep(1, n), values)), n, count + has_mean),
    labels = c(if (has_mean) "intercept", labels), has_mean = has_mean
  )
}

# The code of `xreg` as R keeps it, which is such as `..1` where it came in the `...` of the frame `home`.
.regressors_code <- function(code, call, home) {
  if (!.is_shared(call) || !.static(.passes_on(call, "xreg"))) return(code)
  place <- .static(match("xreg", eval(quote(...names()), home)))
  if (is.na(place)) .lacks("an `xreg` that comes in `...` with no name")
  as.name(.static(paste0("..", place)))
}

.arima_plan <- function(fixed, form, count, transforms, control) {
  if (!.is_shared(control) && length(control) > 0L || "parscale" %in% names(control)) .lacks("this `optim.control`")
  plan <- list(
    free = seq_len(count), is_free = rep(TRUE, count), is_all_free = is.null(fixed), transforms = .static(transforms),
    control = .one_by_one(control)
  )
  if (is.null(fixed)) return(plan)
  if (length(fixed) != count) stop("wrong length for 'fixed'")
  is_free <- .decided(as.vector(is.na(fixed)))
  plan$free <- which(is_free)
  plan$is_free <- is_free
  has_fixed <- function(kind) !all(.arima_block(is_free, form, kind))
  if (plan$transforms && any(is_free) && (has_fixed(1L) || has_fixed(3L))) {
    warning("some AR parameters were fixed: setting transform.pars = FALSE")
  }
  plan$transforms <- plan$transforms && any(is_free) && !has_fixed(1L) && !has_fixed(3L)
  plan
}

entry(arima, inexact, solver, options(ts.eps, na.action, contrasts),
  example(coef(arima(c(x, y, x), c(1, 0, 0)))),
  probe(numbers, signif(coef(arima(c(x, response), c(1, 0, 0))), 4))
)
arima <- function(x, order = c(0L, 0L, 0L), seasonal = list(order = c(0L, 0L, 0L), period = NA), xreg = NULL,
                  include.mean = TRUE, transform.pars = TRUE, fixed = NULL, init = NULL,
                  method = c("CSS-ML", "ML", "CSS"), n.cond = 0L, SSinit = c("Gardner1980", "Rossignol2011"),
                  optim.method = "BFGS", optim.control = list(), kappa = 1e6) {
  method <- match.arg(method)
  match.arg(SSinit)
  if (!is.null(init) || !.static(optim.method == "BFGS")) .lacks("`init`, or another `optim.method`")
  if (NCOL(x) > 1L || !is.numeric(x)) stop("'x' must be one numeric series")
  if (kappa < 1e6) .lacks("a `kappa` below 1e6")
  form <- .arima_form(x, order, seasonal)
  series <- .modest_column(as.double(x))
  has_mean <- .decided(include.mean && form$d + form$seasonal_d == 0L)
  regressors <- .arima_regressors(xreg, .code_of(xreg), length(series), has_mean)
  own <- .coefficients_before(form, 5L)
  width <- ncol(regressors$values)
  plan <- .arima_plan(fixed, form, own + width, transform.pars, optim.control)
  if (method == "CSS") plan$transforms <- FALSE
  axes <- .regressor_axes(regressors$values, width > 1L && sum(plan$free > own) == width)
  turned <- .grid(length(series), width, function(t, j) {
    .running_total(width, function(k) regressors$values[t, k] * axes[k, j])
  })
  problem <- .arima_problem(series, turned, form, kappa, n.cond)
  if (method == "CSS" && anyNA(problem$table)) .lacks("conditional squares of a series with missing values")
  if (method == "CSS-ML" && !.usually_complete(!anyNA(problem$table))) method <- "ML"
  regression <- if (width > 0L) .regression_start(problem$differenced) else list(estimates = 0, errors = 0)
  start <- .tabulate(own + width, function(j) {
    if (!is.null(fixed) && !is.na(fixed[j])) as.double(fixed[[j]]) else .lag_weight(regression$estimates, j - own)
  })
  plan$scale <- .tabulate(own + width, function(j) if (j <= own) 1 else 10 * regression$errors[j - own])
  at <- .arima_estimates(start, problem, plan, method)
  xreg_code <- if (!missing(xreg)) .regressors_code(substitute(xreg), sys.call(), parent.frame())
  about <- list(
    axes = axes, regressors = regressors, method = method, times = .times_of_series(x), code = .code_of(x),
    xreg_code = xreg_code
  )
  .arima_fit(at, problem, plan, about)
}
