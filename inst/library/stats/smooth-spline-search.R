# The search for a spline's `spar`, which is Brent's. It follows every way that the errors in R's scores can steer it.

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

# A score between the ends of its range, for a `lean` from -1 to 1. The high end may be all but infinite.
.leaning_score <- function(score, lean) {
  1 / ((1 - abs(lean)) / score$value + abs(lean) / max(.pick(lean < 0, score$low, score$high), 1e-300))
}

# Brent's search from `low`. It `is_lost` once rough scores decide which is best, and then R's ends below `right`, with
# a score below `ceiling`. Firm scores tie too, as where the spline is all but a line. That leaves only `spar` in doubt.
.search_for_spar <- function(score, control, low, lean) {
  .in_order(score, control, low, lean)
  best <- c(spar = 0, value = Inf, low = Inf, high = Inf, freedom = 0)
  right <- control$high
  skippable <- low
  is_sure <- TRUE
  met_rough <- is_lost <- FALSE
  watched <- function(spar) {
    if (is_lost) return(best[["value"]])
    now <- score(spar)
    if (!is.finite(now$high)) .left_to_r("the criterion is not finite")
    is_first <- best[["value"]] == Inf
    if (now$may_be_infinite && !is_first) .left_to_r("R may find a leverage of exactly 1, and print that")
    if (now$may_be_infinite) skippable <<- spar
    is_tied <- now$low <= best[["high"]] && now$high >= best[["low"]]
    may_be_best <- !is_first && now$low <= best[["high"]]
    is_lost <<- now$is_rough && (is_tied || may_be_best && now$doubt > 1e-6)
    if (is_lost) return(best[["value"]])
    met_rough <<- met_rough || now$is_rough
    if (is_tied && (now$is_wide || abs(spar - best[["spar"]]) > 10 * control$tol)) {
      # A wide tie may end the search anywhere on the way to a line.
      .check_as_smooth(now$freedom, if (now$is_wide) 2 else best[["freedom"]])
      is_sure <<- FALSE
    }
    value <- if (now$is_rough && lean != 0) .leaning_score(now, lean) else now$value
    is_better <- value <= best[["value"]]
    if (!is_first && is_better == (spar < best[["spar"]])) right <<- max(spar, best[["spar"]])
    if (is_better) best <<- c(spar = spar, value = value, low = now$low, high = now$high, freedom = now$freedom)
    value
  }
  found <- .brent_minimum(watched, low, control$high, control$tol, eps = control$eps, most = control$maxit)
  c(found, list(
    is_sure = is_sure, met_rough = met_rough, is_lost = is_lost, right = right, ceiling = best[["high"]],
    freedom = best[["freedom"]], skippable = skippable
  ))
}

.check_as_smooth <- function(freedom, other) {
  if (abs(freedom - other) > 1e-3) .left_to_r("rounding errors decide how smooth the spline is")
}

# A search that meets rough scores must end alike whichever way they lean. If R's first score is infinite, its search
# goes on as one that has that `skippable` spar for its low end.
.least_spar <- function(score, control) {
  .in_order(score, control)
  leans <- c(0, 1, -1, 0, 1 / 3, -1 / 3, 2 / 3, -2 / 3)
  low <- control$low
  run <- 1L
  repeat {
    other <- .search_for_spar(score, control, low, leans[[run]])
    if (run == 1L) found <- other
    if (other$is_lost != found$is_lost) .left_to_r("rounding errors decide whether the spline interpolates")
    if (!found$is_lost && abs(other$at - found$at) > 2 * control$tol) {
      .check_as_smooth(other$freedom, found$freedom)
      other$is_sure <- FALSE
    }
    found$is_sure <- found$is_sure && other$is_sure && !other$is_lost
    found$right <- max(found$right, other$right)
    found$ceiling <- max(found$ceiling, other$ceiling)
    if (!found$met_rough || run == if (found$skippable > control$low) 8L else 3L) return(found)
    run <- run + 1L
    low <- if (run == 4L) found$skippable else control$low
  }
}

# Where a lost search ends is chance. That matters little if the smoothest spline that it could end at is within
# `tolerance` of the points. Gives the `spar` of that one.
.smoothest_end <- function(score, control, lost, tolerance) {
  .in_order(score, control, lost, tolerance)
  spar <- lost$right
  miss <- Inf
  while (spar > control$low && miss > tolerance / 100) {
    now <- score(spar)
    if (now$low <= lost$ceiling) break
    miss <- now$worst_miss
    spar <- spar - 0.025
  }
  if (miss > tolerance) .left_to_r("rounding errors decide whether the spline interpolates")
  spar + 0.025
}

# How far R's fitted values, curve and degrees of freedom may be from those of `fit`, if its `spar` is anywhere from
# `least` to `most`.
.interpolation_slack <- function(problem, fit, least, most) {
  smoothest <- .spline_solution(problem, .lambda_of_spar(problem, most))
  roughest <- .spline_solution(problem, .lambda_of_spar(problem, least))
  change <- smoothest$solution - fit$solution
  widest_gap <- function(x) max(abs(.tabulate(length(x), function(i) .spline_value(problem$knots, change, x[[i]]))))
  midpoints <- (problem$scaled[-1L] + problem$scaled[-length(problem$scaled)]) / 2
  # The points hold the curve only where they are. Between them, rounding moves it by the root of its influence.
  between <- .spline_equations(problem$knots, midpoints, midpoints, midpoints)
  influence <- max(.tabulate(length(midpoints), function(i) .spline_influence(between, roughest$inverse, i)))
  fitted <- widest_gap(problem$scaled)
  c(
    fitted = fitted,
    curve = max(fitted, widest_gap(midpoints)) + 2 * sqrt(2^-52 * influence * roughest$doubt) * max(abs(fit$solution)),
    freedom = fit$freedom - smoothest$freedom + 4 * roughest$doubt
  )
}
