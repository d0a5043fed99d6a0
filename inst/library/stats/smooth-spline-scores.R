# What the search for `spar` makes least. Towards interpolation, cross-validation divides one vanishing number
# by another, and R's scores are rounding errors. So a score is three numbers: ours, and the least and most of R's.

# A stiff spline's rounding errors move all fitted values, by a share of their level and not of their spread.
.spline_drift <- function(fit, count) 2 * fit$doubt * max(abs(fit$solution)) * (fit$freedom < count - 1L)

# R's leverages are within this share of ours, and their sum is within this much.
.leverage_leeway <- function(fit) 4 * fit$doubt

.squared_quotients <- function(miss, miss_error, room, room_error) {
  over <- function(shift) max(abs(room) + shift, 2^-53)
  c(miss / over(0), max(miss - miss_error, 0) / over(room_error), (miss + miss_error) / over(-room_error))^2
}

.freedom_scores <- function(fit, df) {
  miss <- abs(df - fit$freedom)
  scores <- 3 + c(miss, max(miss - .leverage_leeway(fit), 0), miss + .leverage_leeway(fit))^2
  list(scores = scores, worst_miss = Inf, may_be_infinite = FALSE)
}

.validation_scores <- function(points, equations, fit, aim) {
  count <- length(points$y)
  leeway <- .leverage_leeway(fit)
  miss_error <- 2^-50 * max(abs(fit$solution))
  squares <- worst_miss <- 0
  scores <- c(0, 0, 0)
  may_be_infinite <- FALSE
  for (i in seq_len(count)) {
    miss <- abs(points$y[[i]] - .spline_fitted(equations, fit$solution, i))
    worst_miss <- max(worst_miss, miss)
    squares <- squares + points$w[[i]] * miss^2
    if (aim$cv) {
      leverage <- .spline_leverage(equations, fit$inverse, i)
      scores <- scores + points$w[[i]] / count * .squared_quotients(miss, miss_error, 1 - leverage, leeway * leverage)
      may_be_infinite <- may_be_infinite | 1 - leverage <= leeway
    }
  }
  if (!aim$cv) {
    total <- sum(points$w)
    miss <- sqrt((points$scatter + squares) / total)
    room <- 1 - (aim$offset + aim$penalty * fit$freedom) / total
    scores <- .squared_quotients(miss, miss_error, room, abs(aim$penalty) * leeway / total)
  }
  # A drift along a line leaves a plain sum of squares as it is, to first order.
  drift <- .spline_drift(fit, count)
  share <- abs(fit$freedom - if (aim$cv) 0 else 2) / count
  scores <- scores + c(0, -1, 1) * drift * (drift + 2 * share * sqrt(scores[[1L]]))
  list(scores = scores, worst_miss = worst_miss, may_be_infinite = may_be_infinite)
}

# A score `is_wide` if its errors could mislead the search, and `is_rough` if that comes of nearly interpolating.
.spline_score <- function(points, equations, fit, aim) {
  validates <- is.null(aim$df)
  found <- if (validates) .validation_scores(points, equations, fit, aim) else .freedom_scores(fit, aim$df)
  scores <- found$scores * c(1, 1 - 2^-52, 1 + 2^-52)
  is_levelling_off <- fit$freedom < 2.02 && fit$doubt > 1e-6
  is_wide <- validates && (scores[[3L]] - scores[[2L]] > 2e-5 * scores[[1L]] || is_levelling_off)
  list(
    value = scores[[1L]], low = scores[[2L]], high = scores[[3L]], freedom = fit$freedom, doubt = fit$doubt,
    worst_miss = found$worst_miss, may_be_infinite = found$may_be_infinite, is_wide = is_wide,
    is_rough = is_wide && fit$freedom > length(points$y) - 1L || found$may_be_infinite
  )
}
