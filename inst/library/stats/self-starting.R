# Starts for R's self-starting models (Pinheiro and Bates, Mixed-Effects Models in S and S-PLUS, 2000, appendix C).
# A straight line through transformed data leads to a fit of the mean response at each distinct input.

.self_start <- function(formula, starter, frame) {
  name <- .static(starter$name)
  input <- function(k) as.double(.variable(.self_start_input(formula, name, k), 1L, frame$variables))
  x <- input(if (name == "SSfol") 2L else 1L)
  labels <- .static(starter$parameters)
  if (length(x) != length(frame$response) || !all(is.finite(x + frame$response))) .left_to_r("an input is unusual")
  if (name == "SSfol" && .static(!identical(labels, c("lKe", "lKa", "lCl")))) .lacks("SSfol() with other names")
  points <- .mean_responses(x, frame$response)
  x <- .modest_column(points$x)
  y <- .tabulate(length(x), function(i) points$y[i])
  if (length(x) <= length(labels)) .left_to_r("a self-starting model has too few distinct inputs")
  start <- switch(name,
    SSmicmen = .michaelis_start(x, y),
    SSlogis = .logistic_start(x, y),
    SSfpl = .four_parameter_start(x, y),
    SSasymp = .asymptotic_start(x, y),
    SSasympOff = .offset_start(.asymptotic_start(x, y)),
    SSasympOrig = .origin_start(x, y),
    SSgompertz = .gompertz_start(x, y),
    SSweibull = .weibull_start(x, y),
    SSbiexp = .biexponential_start(x, y),
    SSfol = .compartment_start(x, y, input(1L)),
    .lacks("this self-starting model")
  )
  .with_names(lapply(seq_along(labels), function(j) start[j]), labels)
}

.mean_responses <- function(x, y) {
  inputs <- sort(unique(x))
  places <- match(x, inputs)
  totals <- numeric(length(inputs))
  for (i in seq_along(y)) totals[places[i]] <- totals[places[i]] + y[i]
  list(x = inputs, y = totals / tabulate(places, length(inputs)))
}

# The intercept and the slope.
.straight_line <- function(x, y) {
  centred <- x - .plain_mean(x)
  slope <- .dot(centred, y) / .dot(centred, centred)
  if (!is.finite(slope)) .left_to_r("a self-starting model finds no start")
  c(.plain_mean(y) - slope * .plain_mean(x), slope)
}

.start_logarithm <- function(x) {
  if (!isTRUE(all(x > 0))) .left_to_r("a self-starting model finds no start")
  log(x)
}

.as_columns <- function(first, second = NULL) {
  .grid(length(first), 2L - is.null(second), function(i, j) if (j == 1L) first[i] else second[i])
}

# An eighth of the range beyond the extreme that is nearer to `end`.
.rough_asymptote <- function(y, end) {
  margin <- (max(y) - min(y)) / 8
  .pick(end - min(y) <= max(y) - end, min(y) - margin, max(y) + margin)
}

.michaelis_start <- function(x, y) {
  line <- .straight_line(1 / x, 1 / y)
  fit <- .separable_fit(function(half) .as_columns(x / (half + x)), y, abs(line[2L] / line[1L]))
  c(fit$linear, fit$nonlinear)
}

# The midpoint and the scale of a logistic curve that spans a little more than the responses.
.rough_logistic <- function(x, y) {
  span <- max(y) - min(y)
  share <- (y - min(y) + 0.05 * span) / (1.1 * span)
  .straight_line(.start_logarithm(share / (1 - share)), x)
}

.logistic_start <- function(x, y) {
  fit <- .separable_fit(function(at) .as_columns(1 / (1 + exp((at[1L] - x) / at[2L]))), y, .rough_logistic(x, y))
  c(fit$linear, fit$nonlinear)
}

.four_parameter_start <- function(x, y) {
  rough <- .rough_logistic(x, y)
  columns <- function(at) .as_columns(0 * x + 1, 1 / (1 + exp((at[1L] - x) / exp(at[2L]))))
  fit <- .separable_fit(columns, y, c(rough[1L], .start_logarithm(abs(rough[2L]))))
  c(cumsum(fit$linear), fit$nonlinear[1L], exp(fit$nonlinear[2L]))
}

# The asymptote, the response at 0, and the logarithm of the rate.
.asymptotic_start <- function(x, y) {
  line <- .straight_line(x, .start_logarithm(abs(y - .rough_asymptote(y, y[length(y)]))))
  columns <- function(log_rate) {
    left <- exp(-exp(log_rate) * x)
    .as_columns(1 - left, left)
  }
  fit <- .separable_fit(columns, y, .start_logarithm(-line[2L]))
  c(fit$linear, fit$nonlinear)
}

.offset_start <- function(start) {
  c(start[1L], start[3L], .start_logarithm(1 - start[2L] / start[1L]) / exp(start[3L]))
}

.origin_start <- function(x, y) {
  rates <- .start_logarithm(1 - y / .rough_asymptote(y, y[length(y)])) / x
  rate <- abs(.plain_mean(rates[!is.na(rates)]))
  fit <- .separable_fit(function(log_rate) .as_columns(1 - exp(-exp(log_rate) * x)), y, .start_logarithm(rate))
  c(fit$linear, fit$nonlinear)
}

.gompertz_start <- function(x, y) {
  of_logarithms <- .asymptotic_start(x, .start_logarithm(abs(y)))
  rough <- c(of_logarithms[1L] - of_logarithms[2L], exp(-exp(of_logarithms[3L])))
  fit <- .separable_fit(function(at) .as_columns(exp(-at[1L] * at[2L]^x)), y, rough)
  c(fit$linear, fit$nonlinear)
}

.weibull_start <- function(x, y) {
  if (x[1L] < 0) .left_to_r("a Weibull curve has a negative input")
  right <- .rough_asymptote(y, y[length(y)])
  left <- .rough_asymptote(y, y[1L])
  used <- which(x > 0)
  line <- .straight_line(log(x[used]), .start_logarithm(-.start_logarithm((right - y[used]) / (right - left))))
  fit <- .separable_fit(function(at) .as_columns(0 * x + 1, -exp(-exp(at[1L]) * x^at[2L])), y, line)
  c(fit$linear, fit$nonlinear)
}

# The slow phase is the line through the logarithms of the later half.
.biexponential_start <- function(x, y) {
  early <- seq_len(length(x) - as.integer(max(3, round(length(x) / 2))))
  late <- (length(early) + 1L):length(x)
  slow <- .straight_line(x[late], .start_logarithm(y[late]))
  peeled <- y[early] - exp(slow[1L] - abs(slow[2L]) * x[early])
  fast <- .straight_line(x[early], .start_logarithm(abs(peeled)))
  columns <- function(at) .as_columns(exp(-exp(at[1L]) * x), exp(-exp(at[2L]) * x))
  fit <- .separable_fit(columns, y, .start_logarithm(abs(c(fast[2L], slow[2L]))))
  c(fit$linear[1L], fit$nonlinear[1L], fit$linear[2L], fit$nonlinear[2L])
}

# The rate of elimination is that from the peak to the last point, and the other two parameters are fitted.
.compartment_start <- function(x, y, dose) {
  if (any(dose != dose[1L])) .left_to_r("the doses of a compartment model differ")
  ends <- c(which.max(y), length(y))
  log_out <- .start_logarithm(-.straight_line(x[ends], .start_logarithm(y[ends]))[2L])
  columns <- function(log_in) .as_columns(dose[1L] * .absorbed_share(x, exp(log_out), exp(log_in)))
  fit <- .separable_fit(columns, y, log_out + 1)
  c(log_out, fit$nonlinear, log_out + fit$nonlinear - .start_logarithm(fit$linear))
}
