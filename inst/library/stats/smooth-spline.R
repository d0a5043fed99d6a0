# Cubic smoothing splines, on a basis of B-splines (O'Sullivan, Statistical Science 1, 1986), with the smoothness given,
# or chosen by cross-validation (Craven and Wahba, Numerische Mathematik 31, 1979).

class_entry(smooth.spline, pure_methods)
class_entry(smooth.spline.fit, pure_methods)

# One point for each bin of width `tol`, at its least x, with the weighted mean of its y.
.pooled_points <- function(x, y, w, tol) {
  keys <- round((x - mean(x)) / tol)
  positions <- .order(x)
  at <- weight <- total <- numeric(length(x))
  pool <- integer(length(x))
  count <- 0L
  for (k in seq_along(x)) {
    i <- positions[[k]]
    if (k == 1L || keys[[i]] != keys[[positions[[k - 1L]]]]) {
      count <- count + 1L
      at[[count]] <- x[[i]]
    }
    pool[[i]] <- count
    weight[[count]] <- weight[[count]] + .cycle(w, i)
    total[[count]] <- total[[count]] + .cycle(w, i) * y[[i]]
  }
  means <- .tabulate(count, function(k) total[[k]] / .pick(weight[[k]] > 0, weight[[k]], 1))
  list(
    x = at[seq_len(count)], y = means, w = weight[seq_len(count)], pool = pool,
    scatter = sum(w * (y - means[pool])^2)
  )
}

.spline_knot_count <- function(distinct, n) {
  if (distinct < 50L) return(distinct)
  if (distinct > 3200L) return(floor(200 + (distinct - 3200)^0.2 + 1e-9))
  .spline_knot_counts(if (.is_shared(n)) min(n, 3200L) else 3200L)[[distinct]]
}

# The normal equations, with each point's interval and the values of its four splines.
.spline_equations <- function(knots, x, y, w) {
  size <- length(knots) - 4L
  band <- numeric(4L * size)
  right <- numeric(size)
  basis <- numeric(4L * length(x))
  intervals <- integer(length(x))
  k <- 1L
  for (i in seq_along(x)) {
    while (k < size - 3L && knots[[k + 4L]] <= x[[i]]) k <- k + 1L
    intervals[[i]] <- k
    splines <- .cubic_splines_at(knots, k, x[[i]])
    for (a in 1:4) {
      basis[[4L * i - 4L + a]] <- splines[[a]]
      right[[k + a - 1L]] <- right[[k + a - 1L]] + w[[i]] * splines[[a]] * y[[i]]
      for (b in a:4) {
        at <- 4L * (k + a - 2L) + b - a + 1L
        band[[at]] <- band[[at]] + w[[i]] * splines[[a]] * splines[[b]]
      }
    }
  }
  list(band = band, right = right, basis = basis, intervals = intervals, w = w)
}

.spline_fitted <- function(equations, coefficients, i) {
  total <- 0
  for (a in 1:4) total <- total + equations$basis[[4L * i - 4L + a]] * coefficients[[equations$intervals[[i]] + a - 1L]]
  total
}

# A point's leverage, for a weight of one.
.spline_influence <- function(equations, inverse, i) {
  total <- 0
  for (a in 1:4) {
    for (b in a:4) {
      cell <- inverse[[4L * (equations$intervals[[i]] + a - 2L) + b - a + 1L]]
      total <- total + (1 + (b > a)) * cell * equations$basis[[4L * i - 4L + a]] * equations$basis[[4L * i - 4L + b]]
    }
  }
  total
}

# R takes the last point's leverage just within the end, which shows where leverages are all but 1. The equations have
# one more point there, of no weight.
.spline_leverage <- function(equations, inverse, i) {
  equations$w[[i]] * .spline_influence(equations, inverse, i + (i == length(equations$w) - 1L))
}

# The sum of the leverages, from a trace.
.spline_freedom <- function(equations, inverse) {
  last <- length(equations$w) - 1L
  traced <- equations$w[[last]] * .spline_influence(equations, inverse, last)
  total <- .spline_leverage(equations, inverse, last) - traced
  for (i in seq_along(equations$right)) {
    product <- function(k) equations$band[[4L * i - 4L + k]] * inverse[[4L * i - 4L + k]]
    total <- total + (product(1L) + 2 * (product(2L) + product(3L) + product(4L)))
  }
  total
}

.spline_weights <- function(w, n) {
  if (is.null(w)) return(1)
  if (length(w) != n || !all(is.finite(w) & w >= 0) || all(w == 0)) .left_to_r("the weights are not valid")
  as.double(w) * sum(w > 0) / sum(w)
}

.spline_knots <- function(scaled, count) {
  if (count < 4 || count > length(scaled) || count %% 1 != 0) .left_to_r("the number of knots is not valid")
  c(0, 0, 0, scaled[seq.int(1, length(scaled), length.out = count)], 1, 1, 1)
}

# The points on a scale from 0 to 1, their knots and equations, and the `ratio` that turns `spar` into lambda.
.smoothing_problem <- function(points, knot_count) {
  extent <- points$x[[length(points$x)]] - points$x[[1L]]
  scaled <- (points$x - points$x[[1L]]) / extent
  knots <- .spline_knots(scaled, as.double(knot_count))
  equations <- .spline_equations(knots, c(scaled, 1 - 1e-11), c(points$y, 0), c(points$w, 0))
  curvature <- .curvature_band(knots)
  inner_diagonal <- 4L * seq_len(length(knots) - 9L) + 5L
  ratio <- sum(equations$band[inner_diagonal]) / sum(curvature[inner_diagonal])
  list(extent = extent, scaled = scaled, knots = knots, equations = equations, curvature = curvature, ratio = ratio)
}

.lambda_of_spar <- function(problem, spar) problem$ratio * 16^(6 * spar - 2)

.spline_solution <- function(problem, lambda) {
  fit <- .band_solution(problem$equations$band, problem$curvature, lambda, problem$equations$right)
  if (!isTRUE(fit$doubt < 0.1)) .left_to_r("the spline's equations are nearly singular")
  c(fit, list(freedom = .spline_freedom(problem$equations, fit$inverse)))
}

.score_of_spar <- function(points, problem, aim, spar) {
  .spline_score(points, problem$equations, .spline_solution(problem, .lambda_of_spar(problem, spar)), aim)
}

entry(smooth.spline, inexact, solver, options(verbose),
  example(smooth.spline(x, y, spar = 0.4)$y),
  probe(numbers,
    smooth.spline(x, response, spar = 0.4)[c("x", "y", "w", "yin", "lev", "df", "cv.crit", "crit", "lambda")],
    round(smooth.spline(x, response, response, df = 4)$y, 3L)
  )
)
smooth.spline <- function(x, y = NULL, w = NULL, df, spar = NULL, lambda = NULL, cv = FALSE, all.knots = FALSE,
                          nknots = .nknots.smspl, keep.data = TRUE, df.offset = 0, penalty = 1, control.spar = list(),
                          tol = 1e-6 * IQR(x), keep.stuff = FALSE) {
  given <- .smoothed_points(x, y)
  x <- given$x
  y <- given$y
  n <- length(x)
  cv <- .static(cv)
  if (.static(keep.stuff) || !is.logical(all.knots)) .lacks("`keep.stuff`, or the knots themselves as `all.knots`")
  if (!is.logical(cv) || (!is.null(spar) && !is.null(lambda))) .left_to_r("the settings do not agree")
  if (!all(is.finite(x) & is.finite(y))) stop("missing or infinite values in inputs are not allowed")
  weights <- .spline_weights(w, n)
  if (!is.finite(tol) || tol <= 0) stop("'tol' must be strictly positive and finite")
  points <- .pooled_points(x, y, weights, tol)
  distinct <- length(points$x)
  if (distinct < 4L) stop("need at least four unique 'x' values")
  if (isTRUE(cv) && distinct < n) warning("cross-validation with non-unique 'x' values seems doubtful")
  rule <- if (missing(nknots)) function(distinct) .spline_knot_count(distinct, n) else nknots
  if (!missing(nknots) && (all.knots || is.null(nknots))) .left_to_r("`nknots` is not used")
  knot_count <- function() if (all.knots) distinct else if (is.function(rule)) rule(distinct) else rule
  problem <- .smoothing_problem(points, knot_count())
  if (!missing(df) && !isTRUE(df > 1 && df <= distinct && !is.na(cv))) .left_to_r("`df` is not valid")
  aim <- list(df = if (!missing(df)) df, cv = cv, offset = df.offset, penalty = penalty)
  searches <- is.null(spar) && is.null(lambda)
  interpolates <- FALSE
  tolerance <- 1e-3 * sd(y)
  if (searches) {
    if (is.na(cv)) .left_to_r("there is nothing to choose the smoothness by")
    control <- .spar_control(control.spar)
    score_at <- function(spar) .outlined(.score_of_spar, points, problem, aim, spar)
    found <- .unhandled(.least_spar(score_at, control))
    if (cv && found$is_lost) .left_to_r("R may find a leverage of exactly 1, and print that")
    interpolates <- !cv && found$is_lost
    smoothest <- if (interpolates) .unhandled(.smoothest_end(score_at, control, found, tolerance)) else 0
    # As in R, the fit is that of the last value tried, which is within the tolerance of the best.
    spar <- if (interpolates) max(smoothest - 0.25, control$low) else found$last
  }
  smoothness <- as.double(if (!is.null(lambda)) lambda else .lambda_of_spar(problem, spar))
  if (length(smoothness) != 1L) .left_to_r("the smoothness is not one number")
  fit <- .spline_solution(problem, smoothness)
  if (fit$doubt > 2e-3 || .spline_drift(fit, distinct) > tolerance) {
    .left_to_r("the spline's equations are nearly singular")
  }
  slack <- c(fitted = 0, curve = 0, freedom = 0)
  if (interpolates) slack <- .interpolation_slack(problem, fit, control$low, smoothest)
  rounding <- fit$doubt * max(abs(fit$solution))
  fitted <- .off_by(
    .tabulate(distinct, function(i) .spline_value(problem$knots, fit$solution, problem$scaled[[i]])),
    rounding + slack[["fitted"]]
  )
  freedom_error <- fit$doubt + slack[["freedom"]]
  leverages <- function() .tabulate(distinct, function(i) .spline_leverage(problem$equations, fit$inverse, i))
  firm_score <- function() {
    score <- .spline_score(points, problem$equations, fit, aim)
    if (score$is_rough) .left_to_r("rounding errors rule the score of a spline that nearly interpolates")
    score$value
  }
  validation <- function() {
    if (!searches) firm_score()
    shrunk <- if (cv) (leverages() / (points$w + (points$w == 0)))[points$pool] * weights else
      (df.offset + penalty * fit$freedom) / n
    sum(weights * ((y - fitted[points$pool]) / (1 - shrunk))^2) / (if (is.null(w)) n else sum(weights))
  }
  unless <- function(is_doubtful, f) {
    .later(function() if (is_doubtful) .left_to_r("rounding errors decide this part of the spline") else f())
  }
  if_sure <- function(value) unless(searches && !found$is_sure, function() value)
  if_scored <- function(f, is_doubtful = interpolates) if (is.na(cv)) NA else unless(is_doubtful, f)
  spline <- list(
    knot = problem$knots, nk = .later(function() knot_count() + 2L), min = points$x[[1L]], range = problem$extent,
    coef = unless(slack[["curve"]] > tolerance, function() .off_by(fit$solution, rounding + slack[["curve"]]))
  )
  .with_class(list(
    x = points$x, y = fitted, w = points$w, yin = points$y, tol = tol,
    data = if (.static(keep.data)) list(x = x, y = y, w = weights), no.weights = is.null(w), n = n,
    lev = if_scored(leverages), cv = cv, cv.crit = if_scored(validation),
    pen.crit = unless(interpolates, function() sum(points$w * (points$y - fitted)^2)),
    crit = if (searches) unless(interpolates, function() found$value) else if (is.na(cv)) 0 else .later(firm_score),
    df = if_scored(function() .off_by(fit$freedom, freedom_error), freedom_error > 1e-3 * distinct),
    spar = if (searches) if_sure(found$at) else if (is.null(lambda)) as.double(spar) else NA,
    ratio = if (is.null(lambda)) problem$ratio else NA, lambda = if_sure(smoothness),
    iparms = .refused_field("iparms"), auxM = NULL, fit = .with_class(spline, "smooth.spline.fit"),
    call = .refused_field("call")
  ), "smooth.spline")
}
