# The log-rank test (Mantel 1966), and the G-rho family of Harrington and Fleming (1982).

class_entry(survdiff, pure_methods, of_package)

# For each event, the pooled Kaplan-Meier estimate just before it.
.survival_before_events <- function(sets, at_risk) {
  factors <- replace(rep(1, length(sets$times)), sets$events, 1 - sets$ties / at_risk)
  earlier <- replace(c(1, factors), sets$ends + 1L, 1)[seq_along(factors)]
  .running_within(earlier, sets$ends, `*`, 1)[sets$events]
}

.group_sizes <- function(groups, name) {
  sizes <- tabulate(groups$codes, groups$count)
  .with_class(.with_dim(sizes, length(sizes), .with_names(list(.later(groups$labels)), name)), "table")
}

entry(`survival::survdiff`, inexact, continuous, options(na.action),
  probe(numbers, unclass(f(survival::Surv(x, outcome) ~ halves, rho = 1))[1:6])
)
`survival::survdiff` <- function(formula, data = NULL, subset, na.action, rho = 0, timefix = TRUE) {
  .check_na_action(na.action)
  if (!.static(timefix)) .lacks("`timefix = FALSE` in survdiff()")
  .by_form(.survival_frame(formula, .second_value(data), subset), function(frame) .log_rank_test(frame, rho))
}

.log_rank_test <- function(frame, rho) {
  roles <- frame$roles
  if (!is.null(frame$start)) stop("Right censored data only")
  if (!.static(roles$all_in_terms && !roles$interacts && length(roles$groups) > 0L && length(roles$cluster) == 0L)) {
    .unsupported("survdiff() takes a sum of groups and strata")
  }
  groups <- .frame_groups(frame, roles$groups, TRUE)
  strata <- .frame_groups(frame, roles$strata, FALSE)
  count <- .decided(groups$count)
  if (count < 2L) stop("There is only 1 group")
  sets <- .with_events(.risk_sets(frame, strata, TRUE), FALSE)
  members <- .event_sum_columns(sets, count, function(i, j) groups$codes[i] == j)
  at_risk <- .times_vector(members, rep(1, count))
  shares <- members / at_risk
  weights <- if (!.decided(rho == 0)) .survival_before_events(sets, at_risk)^rho
  spreads <- .weighted_by(weights, .weighted_by(weights, (at_risk - sets$ties) / pmax(at_risk - 1, 1)))
  variance <- .grid(count, count, function(j, k) .dot(spreads * shares[, j], (j == k) - shares[, k]))
  own <- frame$status
  if (!is.null(weights)) own <- replace(numeric(2L * length(sets$times)), 2L * sets$events - 1L, weights)[sets$slots]
  observed <- .sums_in_bins(own, groups$codes, count)
  expected <- .tabulate(count, function(j) .plain_sum(.weighted_by(weights, shares[, j])))
  # The first of the groups that were ever at risk is the reference.
  used <- expected > 0 & cumsum(expected > 0) > 1L
  statistic <- .inverse_form(variance, observed - expected, used)
  df <- sum(expected > 0) - 1
  if (df < 0) warning("NaNs produced")
  by_stratum <- function(whole, values, cells) {
    if (is.null(strata)) return(whole)
    .later(function() {
      if (strata$count == 1L) .left_to_r("there is one stratum")
      matrix(.sums_in_bins(values(), cells(), count * strata$count), count)
    })
  }
  fields <- c(
    list(
      n = .later(function() .group_sizes(groups, "groups")),
      obs = by_stratum(observed, function() own, function() (strata$codes - 1L) * count + groups$codes),
      exp = by_stratum(expected, function() .weighted_by(weights, shares), function() {
        findInterval(sets$events - 1L, sets$ends) * count + col(shares)
      }),
      var = variance, chisq = statistic,
      pvalue = .later(function() if (df < 0) NaN else pchisq(statistic, df, lower.tail = FALSE)),
      na.action = .later(function() frame$na_action)
    ),
    if (!is.null(strata)) list(strata = .later(function() .group_sizes(strata, "strata.keep"))),
    .refused_fields("call")
  )
  .with_field_if(frame$omits, .with_class(fields, "survdiff"), "na.action")
}
