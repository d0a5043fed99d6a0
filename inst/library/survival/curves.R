# Survival curves: Kaplan and Meier's (1958) with Greenwood's variance, and the hazard of Nelson and Aalen.
# The curves of a fit lie end to end, and `ends` has the last place of each.

class_entry(survfit, pure_methods, of_package)

entry(`survival::survfit`, inexact, continuous, options(na.action), probe(numbers, f(survival::Surv(x) ~ 1)$surv))
`survival::survfit` <- function(formula, ...) .unsupported("survfit() takes a formula or a Cox model")

# The limit that lies `z` standard errors from a curve. `errors` are those of its logarithm.
.curve_limit <- function(surv, errors, z, type, at_zero) {
  .tabulate(length(surv), function(i) {
    s <- surv[i]
    reach <- z * errors[i]
    if (s == 0) return(at_zero)
    if (s == 1 && type != "log" && type != "plain") return(if (type == "log-log") NA_real_ else NaN)
    switch(type,
      log = min(s * exp(reach), 1),
      plain = .clamp(s + s * reach, 0, 1),
      "log-log" = s^exp(reach / log(s)),
      logit = 1 - 1 / (1 + s / (1 - s) * exp(reach / (1 - s))),
      arcsin = sin(.clamp(asin(sqrt(s)) + reach * sqrt(s / (1 - s)) / 2, 0, pi / 2))^2
    )
  })
}

.curve_limit_type <- function(type) .static(match.arg(type, c("log", "log-log", "plain", "none", "logit", "arcsin")))

.curve_limit_fields <- function(surv, errors, level, type, shaped = identity, is_robust = FALSE) {
  if (!is.numeric(level) || level <= 0 || level >= 1) .unsupported("`conf.int` must be between 0 and 1")
  at_zero <- function() if (is_robust) .robust_limit_at_zero(type) else if (type == "plain") NaN else NA_real_
  limit <- function(side) {
    .later(function() shaped(.curve_limit(surv, errors(), side * qnorm((1 + level) / 2), type, at_zero())))
  }
  if (type != "none") list(lower = limit(-1), upper = limit(1))
}

.curve_counts <- function(sets, weights) {
  weight <- function(i) if (is.null(weights)) 1 else weights[i]
  exits <- .slot_sums(sets, weight)
  odd <- 2L * seq_along(sets$times) - 1L
  list(time = sets$times, n.risk = .sums_at_risk(sets, weight)[odd], n.event = exits[odd], n.censor = exits[odd + 1L])
}

# The sum of the squares of each row's weighted influence on a hazard, or on the logarithm of a curve. That is
# `exposures` while the row is at risk, less the inverse of `others` at its event.
.jackknife_variances <- function(sets, weights, exposures, others) {
  squares <- .slot_sums(sets, function(i) weights[i]^2)
  staying <- .sums_at_risk(sets, function(i) weights[i]^2)
  gone <- .tabulate(length(exposures), function(k) squares[2L * k - 1L] * (exposures[k] - 1 / others[k])^2)
  censored <- .tabulate(length(exposures), function(k) squares[2L * k] * exposures[k]^2)
  .running_within(gone + censored, sets$ends) - censored + staying[2L * seq_along(exposures)] * exposures^2
}

entry(survfit.formula, method, inexact,
  probe(numbers, unclass(lifetimes(x))[c("time", "n.risk", "surv", "std.err", "strata", "lower")], names(lifetimes(x)))
)
survfit.formula <- function(formula, data = NULL, weights, subset, na.action, stype = 1, ctype = 1, ...,
                            timefix = TRUE, se.fit = TRUE, conf.int = 0.95, conf.type = "log", type) {
  .check_na_action(na.action)
  if (...length() > 0L || .static(ctype != 1)) .lacks("these arguments of survfit()")
  if (!missing(type)) stype <- .static(pmatch(type, c("kaplan-meier", "fleming-harrington")))
  if (!.static(stype %in% 1:2)) .lacks("this type of survival curve")
  is_product <- .static(stype == 1)
  conf.type <- .curve_limit_type(conf.type)
  .by_form(.survival_frame(formula, data, subset, weights), function(frame) {
    .curves_of_frame(frame, is_product, timefix, se.fit, conf.int, conf.type)
  })
}

.curves_of_frame <- function(frame, is_product, timefix, se.fit, conf.int, conf.type) {
  if (!.static(frame$roles$all_in_terms && !frame$roles$interacts && length(frame$roles$cluster) == 0L)) {
    .unsupported("survfit() takes a sum of groups")
  }
  weights <- .case_weights(frame)
  groups <- .frame_groups(frame, seq_along(frame$variables)[-1L], TRUE)
  if (!is.null(frame$start) && !is.null(weights)) .lacks("weights for survival curves with intervals of time")
  sets <- .risk_sets(frame, groups, timefix)
  if (any(sets$times < 0)) .left_to_r("a time is negative")
  counts <- .curve_counts(sets, weights)
  if (!is.null(frame$start)) {
    has_exit <- counts$n.event + counts$n.censor > 0
    counts <- lapply(counts, function(values) values[has_exit])
    sets$ends <- cumsum(has_exit)[sets$ends]
  }
  at_risk <- counts$n.risk
  events <- counts$n.event
  hazard <- function() .running_within(events / at_risk, sets$ends)
  surv <- if (is_product) .running_within((at_risk - events) / at_risk, sets$ends, `*`, 1) else exp(-hazard())
  # Weights that are not whole get robust errors, which R gives on the scale of the curve.
  is_robust <- !is.null(weights) && any(weights != floor(weights))
  errors <- function(others) {
    variances <- .running_within(events / (at_risk * others), sets$ends)
    sqrt(if (is_robust) .jackknife_variances(sets, weights, variances, others) else variances)
  }
  log_errors <- function() errors(if (is_product) at_risk - events else at_risk)
  given_errors <- function() if (is_robust) ifelse(surv == 0, 0, surv * log_errors()) else log_errors()
  has_errors <- .static(se.fit)
  has_counts <- !is.null(weights) && .static(.weighted_curves_keep_counts())
  if (has_counts && all(weights == 1)) .left_to_r("all weights are 1")
  fields <- function(has_strata) {
    c(
      list(n = if (is.null(groups)) frame$n else tabulate(groups$codes, groups$count)), counts, list(surv = surv),
      if (has_errors) list(std.err = .later(given_errors)), list(cumhaz = .later(hazard)),
      if (has_errors) list(std.chaz = .later(function() errors(at_risk))),
      if (has_strata) list(strata = .with_names(diff(c(0L, sets$ends)), .later(groups$labels))),
      if (has_counts) .refused_fields("counts"),
      list(type = if (is.null(frame$start)) "right" else "counting"),
      if (has_errors) list(logse = !is_robust, conf.int = conf.int, conf.type = conf.type),
      if (has_errors) .curve_limit_fields(surv, log_errors, conf.int, conf.type, is_robust = is_robust),
      if (.static(.curves_keep_start())) list(t0 = 0),
      list(na.action = .later(function() frame$na_action)), .refused_fields("call")
    )
  }
  curves <- function(has_strata) .fitted_model(fields(has_strata), list(ends = sets$ends), "survfit", frame)
  if (is.null(groups)) return(curves(FALSE))
  if (.usually(groups$count > 1L)) curves(TRUE) else curves(FALSE)
}
