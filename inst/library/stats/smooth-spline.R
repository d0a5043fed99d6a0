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
  list(band = band, right = right, basis = basis, intervals = intervals)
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

.spline_freedom <- function(equations, inverse) {
  total <- 0
  for (i in seq_along(equations$right)) {
    product <- function(k) equations$band[[4L * i - 4L + k]] * inverse[[4L * i - 4L + k]]
    total <- total + (product(1L) + 2 * (product(2L) + product(3L) + product(4L)))
  }
  total
}

# Where two scores differ by less than their errors, R's search may go the other way. If the two fits differ too, R
# takes the item. Otherwise only `spar` itself is in doubt, as happens where the spline is all but a line. The first
# score is moved by `lean` times its error, and `starts_rough` says that this error could steer the search.
.search_for_spar <- function(score, control, lean) {
  .in_order(score, control, lean)
  best <- c(spar = 0, value = Inf, error = 0, freedom = 0)
  is_sure <- TRUE
  starts_rough <- FALSE
  watched <- function(spar) {
    now <- score(spar)
    if (!is.finite(now$value)) .left_to_r("the criterion is not finite")
    value <- now$value
    if (best[[2L]] == Inf) {
      starts_rough <<- now$is_rough
      value <- value + lean * now$error
    } else if (now$is_rough && value - 10 * now$error < 1.1 * best[[2L]]) {
      .left_to_r("rounding errors steer the search for a spline that nearly interpolates")
    }
    if (abs(value - best[[2L]]) <= now$error + best[[3L]] && abs(spar - best[[1L]]) > 10 * control$tol) {
      if (abs(now$freedom - best[[4L]]) > 1e-3) .left_to_r("rounding errors decide how smooth the spline is")
      is_sure <<- FALSE
    }
    if (value <= best[[2L]]) best <<- c(spar = spar, value = value, error = now$error, freedom = now$freedom)
    value
  }
  found <- .brent_minimum(watched, control$low, control$high, control$tol, eps = control$eps, most = control$maxit)
  c(found, list(is_sure = is_sure, starts_rough = starts_rough))
}

# On few points the first spline tried all but interpolates. The search must end alike at both bounds of its score.
.least_spar <- function(score, control) {
  .in_order(score, control)
  lean <- 0
  repeat {
    found <- .search_for_spar(score, control, lean)
    if (lean == 0) first <- found
    if (abs(found$at - first$at) > 2 * control$tol) .left_to_r("rounding errors decide how smooth the spline is")
    if (!found$starts_rough || lean < 0) return(first)
    lean <- 1 - 2 * lean
  }
}

.spar_control <- function(given) {
  control <- list(low = -1.5, high = 1.5, tol = 1e-4, eps = 2e-8, maxit = 500)
  for (name in .static(names(given))) {
    if (is.null(control[[name]])) .unsupported("`control.spar` may have `low`, `high`, `tol`, `eps` and `maxit`")
    control[[name]] <- as.double(given[[name]])
  }
  if (!isTRUE(control$low < control$high && min(control$tol, control$eps, control$maxit) > 0)) {
    .left_to_r("`control.spar` is not valid")
  }
  control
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
  equations <- .spline_equations(knots, scaled, points$y, points$w)
  curvature <- .curvature_band(knots)
  inner_diagonal <- 4L * seq_len(length(knots) - 9L) + 5L
  ratio <- sum(equations$band[inner_diagonal]) / sum(curvature[inner_diagonal])
  solved <- function(lambda) {
    fit <- .band_solution(equations$band, curvature, lambda, equations$right)
    if (!isTRUE(fit$doubt < 0.5)) .left_to_r("the spline's equations are nearly singular")
    c(fit, list(freedom = .spline_freedom(equations, fit$inverse)))
  }
  list(
    extent = extent, scaled = scaled, knots = knots, equations = equations, ratio = ratio, solved = solved,
    lambda_of = function(spar) ratio * 16^(6 * spar - 2)
  )
}

# What the search makes least, with a bound on its error: the miss of the `aim` for df, or a score of cross-validation.
.spline_score <- function(points, equations, fit, aim) {
  total <- sum(points$w)
  if (!is.null(aim$df)) {
    value <- 3 + (aim$df - fit$freedom)^2
    change <- abs(aim$df - fit$freedom)
  } else {
    squares <- strain <- 0
    for (i in seq_along(points$y)) {
      miss <- points$y[[i]] - .spline_fitted(equations, fit$solution, i)
      room <- if (aim$cv) 1 - points$w[[i]] * .spline_influence(equations, fit$inverse, i) else 1
      squares <- squares + points$w[[i]] * (miss / room)^2
      strain <- strain + points$w[[i]] * (miss / room)^2 / abs(room)
    }
    value <- if (aim$cv) squares / length(points$y) else
      (points$scatter + squares) / total / (1 - (aim$offset + aim$penalty * fit$freedom) / total)^2
    change <- if (aim$cv) strain / length(points$y) else value / max(total - fit$freedom, 1e-300)
  }
  interpolates <- is.null(aim$df) && fit$freedom > length(points$y) - 1L
  # R's leverages are off by about 1e-9, which shows where they are all but 1.
  error <- 2 * change * (fit$doubt + 1e-8 * interpolates) + 2^-52 * value
  list(value = value, error = error, freedom = fit$freedom, is_rough = interpolates && error > 1e-5 * value)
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
  score_of <- function(fit) .spline_score(points, problem$equations, fit, aim)
  searches <- is.null(spar) && is.null(lambda)
  if (searches) {
    if (is.na(cv)) .left_to_r("there is nothing to choose the smoothness by")
    found <- .least_spar(function(spar) score_of(problem$solved(problem$lambda_of(spar))), .spar_control(control.spar))
  }
  # As in R, the fit is that of the last value tried, which is within the tolerance of the best.
  smoothness <- as.double(if (!is.null(lambda)) lambda else problem$lambda_of(if (searches) found$last else spar))
  if (length(smoothness) != 1L) .left_to_r("the smoothness is not one number")
  fit <- problem$solved(smoothness)
  if (fit$doubt > 2e-3) .left_to_r("the spline's equations are nearly singular")
  coefficients <- .off_by(fit$solution, fit$doubt * max(abs(fit$solution)))
  fitted <- .tabulate(distinct, function(i) .spline_value(problem$knots, coefficients, problem$scaled[[i]]))
  leverages <- function() {
    points$w * .tabulate(distinct, function(i) .spline_influence(problem$equations, fit$inverse, i))
  }
  firm_score <- function() {
    score <- score_of(fit)
    if (score$is_rough) .left_to_r("rounding errors rule the score of a spline that nearly interpolates")
    score$value
  }
  validation <- function() {
    if (!searches) firm_score()
    shrunk <- if (cv) (leverages() / (points$w + (points$w == 0)))[points$pool] * weights else
      (df.offset + penalty * fit$freedom) / n
    sum(weights * ((y - fitted[points$pool]) / (1 - shrunk))^2) / (if (is.null(w)) n else sum(weights))
  }
  if_sure <- function(value) {
    .later(function() if (searches && !found$is_sure) .left_to_r("rounding errors decide `spar`") else value)
  }
  if_scored <- function(f) if (is.na(cv)) NA else .later(f)
  spline <- list(
    knot = problem$knots, nk = .later(function() knot_count() + 2L), min = points$x[[1L]], range = problem$extent,
    coef = coefficients
  )
  .with_class(list(
    x = points$x, y = fitted, w = points$w, yin = points$y, tol = tol,
    data = if (.static(keep.data)) list(x = x, y = y, w = weights), no.weights = is.null(w), n = n,
    lev = if_scored(leverages), cv = cv, cv.crit = if_scored(validation),
    pen.crit = .later(function() sum(points$w * (points$y - fitted)^2)),
    crit = if (searches) found$value else if (is.na(cv)) 0 else .later(firm_score),
    df = if_scored(function() .off_by(fit$freedom, fit$doubt)),
    spar = if (searches) if_sure(found$at) else if (is.null(lambda)) as.double(spar) else NA,
    ratio = if (is.null(lambda)) problem$ratio else NA, lambda = if_sure(smoothness),
    iparms = .refused_field("iparms"), auxM = NULL, fit = .with_class(spline, "smooth.spline.fit"),
    call = .refused_field("call")
  ), "smooth.spline")
}
