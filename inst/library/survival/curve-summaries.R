# What can be read from survival curves: their values at given times, quantiles, and restricted means.

class_entry(summary.survfit, pure_methods, of_package)

# The place before each curve's first, and its last.
.curve_spans <- function(object) {
  ends <- .survival_parts(object)$ends
  list(before = c(0L, ends)[seq_along(ends)], last = ends)
}

.has_field <- function(fit, name) .static(name %in% names(fit))

# The first place after `before` and up to `last` that passes `test`, or 0.
.first_place <- function(before, last, test) {
  found <- 0L
  for (back in seq_len(last - before)) if (test(last + 1L - back)) found <- last + 1L - back
  found
}

# When a curve first comes down to a half. If it rests there and then falls, the middle of that stretch.
.curve_median <- function(curve, time, before, last) {
  reached <- .first_place(before, last, function(i) isTRUE(curve[i] < 0.5 + 2^-26))
  if (reached == 0L) return(NA_real_)
  fallen <- .first_place(before, last, function(i) isTRUE(curve[i] < curve[reached]))
  if (abs(curve[reached] - 0.5) < 2^-26 && fallen > 0L) (time[reached] + time[fallen]) / 2 else time[reached]
}

# The area under a curve up to `end`, and its standard error.
.restricted_mean <- function(fit, before, last, end) {
  area <- variance <- 0
  until <- end
  for (back in seq_len(last - before)) {
    i <- last + 1L - back
    if (fit$time[i] > end) next
    area <- area + fit$surv[i] * (until - fit$time[i])
    until <- fit$time[i]
    left <- fit$n.risk[i] - fit$n.event[i]
    if (left > 0) variance <- variance + area^2 * fit$n.event[i] / (fit$n.risk[i] * left)
  }
  c(area + until, sqrt(variance))
}

# Where each curve's restricted mean ends, or NULL for none.
.mean_ends <- function(fit, spans, rmean) {
  if (is.numeric(rmean)) {
    if (rmean < min(fit$time)) stop("Truncation point for the mean time in state is < smallest survival")
    return(rep(rmean, length(spans$last)))
  }
  switch(.static(match.arg(rmean, c("common", "individual", "none"))),
    common = rep(max(fit$time), length(spans$last)),
    individual = fit$time[spans$last],
    none = NULL
  )
}

.curve_table <- function(fit, spans, ends, scale) {
  if (is.matrix(fit$surv)) .lacks("the table of curves for several rows of new data")
  has_limits <- .has_field(fit, "lower")
  labels <- c(
    "records", "n.max", "n.start", "events", if (!is.null(ends)) c("rmean", "se(rmean)"), "median",
    if (has_limits) .static(paste0(fit$conf.int, c("LCL", "UCL")))
  )
  curves <- c(list(fit$surv), if (has_limits) list(fit$lower, fit$upper))
  table <- matrix(0, length(spans$last), length(labels))
  for (k in seq_along(spans$last)) {
    before <- spans$before[k]
    last <- spans$last[k]
    medians <- unlist(lapply(curves, .curve_median, fit$time, before, last))
    table[k, ] <- c(
      fit$n[k], max(fit$n.risk[before + seq_len(last - before)]), fit$n.risk[before + 1L],
      .running_total(last - before, function(i) fit$n.event[before + i]),
      c(if (!is.null(ends)) .restricted_mean(fit, before, last, ends[k]), medians) / scale
    )
  }
  if (!.has_field(fit, "strata")) return(.with_names(as.vector(table), labels))
  .with_dim(table, dim(table), list(.held_names(fit$strata), labels))
}

# The rows of a summary. Each has its curve, its time, the last place up to then, and the first from then on.
.rows_at_times <- function(fit, spans, times, extend) {
  if (length(times) == 0L || !all(is.finite(times))) .left_to_r("a time is not finite")
  times <- sort(times)
  curves <- rep(seq_along(spans$last), each = length(times))
  times <- rep(times, length(spans$last))
  if (!extend && !.usually(all(times <= fit$time[spans$last[curves]]))) {
    if (any(times[1L] > fit$time[spans$last])) .left_to_r("a curve ends before the first time")
    is_reached <- times <= fit$time[spans$last[curves]]
    curves <- curves[is_reached]
    times <- times[is_reached]
  }
  place <- function(is_earlier) {
    .tabulate(length(times), function(r) {
      before <- spans$before[curves[r]]
      before + .bisect(spans$last[curves[r]] - before, function(i) is_earlier(fit$time[before + i], times[r]))
    })
  }
  list(curves = curves, times = times, upto = place(`<=`), from = place(`<`) + 1L)
}

.rows_of_curves <- function(fit, spans, censored) {
  places <- if (censored) seq_along(fit$time) else which(fit$n.event > 0)
  list(curves = findInterval(places - 1L, spans$last) + 1L, times = fit$time[places], upto = places, from = places)
}

entry(summary.survfit, method, options(survfit.rmean),
  probe(numbers,
    summary(lifetimes(x))$table,
    unclass(summary(lifetimes(x), times = c(0, 4)))[c("n.risk", "n.event", "std.err")]
  )
)
summary.survfit <- function(object, times, censored = FALSE, scale = 1, extend = FALSE,
                            rmean = .usual_mean_end(.this_call()), ...) {
  if (...length() > 0L) .lacks("further arguments to the summary of a survival curve")
  fit <- unclass(object)
  spans <- .curve_spans(object)
  rows <- if (missing(times)) .rows_of_curves(fit, spans, censored) else .rows_at_times(fit, spans, times, extend)
  count <- length(rows$curves)
  before <- spans$before[rows$curves]
  at_rows <- function(values, start) {
    .later(function() {
      whole <- values()
      value <- function(r, j) if (rows$upto[r] > before[r]) whole[rows$upto[r] + (j - 1L) * NROW(whole)] else start
      if (!is.matrix(whole)) return(.tabulate(count, function(r) value(r, 1L)))
      .with_dim(.grid(count, ncol(whole), value), c(count, ncol(whole)), dimnames(whole))
    })
  }
  since_last_row <- function(counts) {
    .later(function() {
      if (count == 0L) .left_to_r("a summary has no rows")
      .tabulate(count, function(r) {
        after <- if (r > 1L) max(rows$upto[r - 1L], before[r]) else before[r]
        .running_total(rows$upto[r] - after, function(i) counts[after + i])
      })
    })
  }
  changed <- list(
    time = if (.decided(scale == 1)) rows$times else rows$times / scale,
    n.risk = .later(function() {
      .tabulate(count, function(r) if (rows$from[r] <= spans$last[rows$curves[r]]) fit$n.risk[rows$from[r]] else 0)
    }),
    n.event = since_last_row(fit$n.event), n.censor = since_last_row(fit$n.censor),
    surv = at_rows(function() fit$surv, 1),
    std.err = at_rows(function() if (fit$logse) fit$std.err * fit$surv else fit$std.err, 0),
    cumhaz = at_rows(function() fit$cumhaz, 0), std.chaz = at_rows(function() fit$std.chaz, 0),
    lower = at_rows(function() fit$lower, 1), upper = at_rows(function() fit$upper, 1),
    strata = .later(function() .factor_of(rows$curves, .held_names(fit$strata)))
  )
  fields <- fit
  for (name in names(changed)) if (.has_field(fit, name)) fields[name] <- changed[name]
  ends <- .mean_ends(fit, spans, if (is.null(rmean)) "common" else rmean)
  table <- list(table = .later(function() .curve_table(fit, spans, ends, scale)))
  .with_class(.record(c(fields, table, if (!is.null(ends)) list(rmean.endtime = ends / scale))), "summary.survfit")
}

# When a curve comes down to 1 - p, or the middle of the stretch over which it rests there. A limit may rise again, and
# then the level that is nearest below counts, at the time when it was first reached.
.curve_quantile <- function(curve, time, before, last, p, tolerance) {
  reaching <- function(level) {
    found <- 0L
    for (i in before + seq_len(last - before)) {
      if (isTRUE(curve[i] <= level) && (found == 0L || curve[i] > curve[found])) found <- i
    }
    found
  }
  if (p == 0) .lacks("the quantile 0 of a survival curve")
  first <- reaching(1 - p + tolerance)
  if (first == 0L) return(NA_real_)
  second <- reaching(1 - p - tolerance)
  if (second > 0L) return((time[first] + time[second]) / 2)
  if (curve[first] > 1 - p) return(NA_real_)
  (time[first] + time[last]) / 2
}

entry(quantile.survfit, method, probe(numbers, quantile(lifetimes(x))))
quantile.survfit <- function(x, probs = c(0.25, 0.5, 0.75), conf.int = TRUE, scale = 1, tolerance = 2^-26, ...) {
  if (anyNA(probs) || any(probs < 0 | probs > 1)) stop("Invalid probability")
  fit <- unclass(x)
  spans <- .curve_spans(x)
  if (is.matrix(fit$surv)) .lacks("quantiles of curves for several rows of new data")
  labels <- .later(function() format(100 * probs))
  quantiles <- function(curve) {
    values <- .grid(length(spans$last), length(probs), function(k, j) {
      .curve_quantile(curve, fit$time, spans$before[k], spans$last[k], probs[[j]], tolerance) / scale
    })
    if (!.has_field(fit, "strata")) return(.with_names(as.vector(values), labels))
    .with_dim(values, dim(values), list(.held_names(fit$strata), labels))
  }
  if (!.static(conf.int) || !.has_field(fit, "lower")) return(quantiles(fit$surv))
  if (any(fit$lower > 0 & fit$lower < 1e-14, na.rm = TRUE)) .left_to_r("R may find the lowest limits tied, and warn")
  list(
    quantile = quantiles(fit$surv), lower = .later(function() quantiles(fit$lower)),
    upper = .later(function() quantiles(fit$upper))
  )
}

entry(median.survfit, method, probe(numbers, median(lifetimes(x))))
median.survfit <- function(x, ...) {
  if (...length() > 0L) .lacks("further arguments to the median of a survival curve")
  quantile.survfit(x, 0.5, FALSE)
}

entry(`[.survfit`, method, probe(numbers, lifetimes(x)[2L]$surv))
`[.survfit` <- function(x, i, ...) {
  fit <- unclass(x)
  if (...length() > 0L || !.has_field(fit, "strata") || length(i) != 1L) .lacks("this part of survival curves")
  spans <- .curve_spans(x)
  k <- if (is.character(i)) match(i, names(fit$strata)) else i
  if (!is.numeric(k) || !k %in% seq_along(spans$last)) .left_to_r("there is no such curve")
  places <- spans$before[k] + seq_len(spans$last[k] - spans$before[k])
  part <- function(name) {
    force(name)
    list(.later(function() unclass(x)[[name]][places]))
  }
  for (name in c("time", "n.risk", "n.event", "n.censor", "surv", "std.err", "cumhaz", "std.chaz", "lower", "upper")) {
    if (.has_field(fit, name)) fit[name] <- part(.static(name))
  }
  fit$n <- fit$n[k]
  if (.has_field(fit, "t0")) fit$t0 <- .later(function() NULL)
  if (.has_field(fit, "na.action")) fit["na.action"] <- .refused_fields("na.action")
  fit$strata <- NULL
  attr(fit, "gpuapply.plain") <- list(ends = length(places))
  .with_class(fit, "survfit")
}
