# Survival curves: Kaplan and Meier's (1958) with Greenwood's variance, and the hazard of Nelson and Aalen.
# The curves of a fit lie end to end, and `ends` has the last place of each.

class_entry(survfit, pure_methods, of_package)

entry(`survival::survfit`, inexact, continuous, options(na.action), probe(numbers, f(survival::Surv(x) ~ 1)$surv))
`survival::survfit` <- function(formula, ...) .unsupported("survfit() takes a formula or a Cox model")

# The limit that lies `z` standard errors from a curve. `errors` are those of its logarithm.
.curve_limit <- function(surv, errors, z, type) {
  .tabulate(length(surv), function(i) {
    s <- surv[i]
    reach <- z * errors[i]
    if (s == 0) return(if (type == "plain") NaN else NA_real_)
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

.curve_limit_fields <- function(surv, errors, level, type, shaped = identity) {
  if (!is.numeric(level) || level <= 0 || level >= 1) .unsupported("`conf.int` must be between 0 and 1")
  limit <- function(side) .later(function() shaped(.curve_limit(surv, errors(), side * qnorm((1 + level) / 2), type)))
  if (type != "none") list(lower = limit(-1), upper = limit(1))
}

.curve_counts <- function(sets, weights) {
  weight <- function(i) if (is.null(weights)) 1 else weights[i]
  exits <- .slot_sums(sets, weight)
  odd <- 2L * seq_along(sets$times) - 1L
  list(time = sets$times, n.risk = .sums_at_risk(sets, weight)[odd], n.event = exits[odd], n.censor = exits[odd + 1L])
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
  if (!is.null(frame$start)) .lacks("survival curves for intervals of time")
  if (!.static(frame$roles$all_in_terms && !frame$roles$interacts && length(frame$roles$cluster) == 0L)) {
    .unsupported("survfit() takes a sum of groups")
  }
  weights <- .case_weights(frame)
  groups <- .frame_groups(frame, seq_along(frame$variables)[-1L], TRUE)
  sets <- .risk_sets(frame, groups, timefix)
  counts <- .curve_counts(sets, weights)
  if (any(counts$time < 0)) .left_to_r("a time is negative")
  at_risk <- counts$n.risk
  events <- counts$n.event
  hazard <- function() .running_within(events / at_risk, sets$ends)
  surv <- if (is_product) .running_within((at_risk - events) / at_risk, sets$ends, `*`, 1) else exp(-hazard())
  is_on_log_scale <- function() {
    if (!is.null(weights) && any(weights != floor(weights))) .lacks("the errors of a curve whose weights are not whole")
    TRUE
  }
  errors <- function(others) if (is_on_log_scale()) sqrt(.running_within(events / (at_risk * others), sets$ends))
  log_errors <- function() errors(if (is_product) at_risk - events else at_risk)
  has_errors <- .static(se.fit)
  fields <- function(has_strata) {
    c(
      list(n = if (is.null(groups)) frame$n else tabulate(groups$codes, groups$count)), counts, list(surv = surv),
      if (has_errors) list(std.err = .later(log_errors)), list(cumhaz = .later(hazard)),
      if (has_errors) list(std.chaz = .later(function() errors(at_risk))),
      if (has_strata) list(strata = .with_names(diff(c(0L, sets$ends)), .later(groups$labels))),
      list(type = "right"),
      if (has_errors) list(logse = .later(is_on_log_scale), conf.int = conf.int, conf.type = conf.type),
      if (has_errors) .curve_limit_fields(surv, log_errors, conf.int, conf.type),
      if (.static(.curves_keep_start())) list(t0 = 0),
      list(na.action = .later(function() frame$na_action)), .refused_fields("call")
    )
  }
  curves <- function(has_strata) .fitted_model(fields(has_strata), list(ends = sets$ends), "survfit", frame)
  if (is.null(groups)) return(curves(FALSE))
  if (.usually(groups$count > 1L)) curves(TRUE) else curves(FALSE)
}
