# What a Cox model says of the hazard over time: Breslow's baseline, survival curves with the variance of Tsiatis
# (1981), and the test of proportional hazards of Grambsch and Therneau (1994).

class_entry(c(survfitcox, cox.zph), pure_methods, of_package)

# The parts of a fit, with its `hazards` and a function that totals a value of each event up to each moment.
.cox_over_time <- function(object) {
  plain <- .cox_parts(object)
  model <- plain$model
  if (!is.null(model$sets$entries) || !is.null(model$offset)) .lacks("the hazard with intervals of time or an offset")
  if (any(plain$aliased) || length(model$sets$events) == 0L) .left_to_r("a Cox model is degenerate")
  totals <- function(values) {
    .running_within(.sums_in_bins(values, model$sets$events, length(model$sets$times)), model$sets$ends)
  }
  c(plain, list(hazards = .cox_hazards(model, .cox_predictor(model, plain$beta)), totals = totals))
}

.check_reference_curve <- function(plain) {
  if (.static(plain$frame$roles$interacts)) .lacks("the curve at the means of a model with interactions")
}

entry(`survival::basehaz`, inexact, continuous, probe(numbers, signif(f(hazards(x), centered = FALSE)$hazard, 6L)))
`survival::basehaz` <- function(fit, newdata, centered = TRUE) {
  if (!inherits(fit, "coxph") || !missing(newdata)) .unsupported("basehaz() takes a Cox model, and `centered`")
  plain <- .cox_over_time(fit)
  .check_reference_curve(plain)
  sets <- plain$model$sets
  hazard <- plain$totals(plain$hazards$steps) * if (centered) 1 else exp(-.dot(plain$means, plain$beta))
  columns <- list(hazard = hazard, time = sets$times)
  if (!is.null(plain$strata)) {
    if (plain$strata$count == 1L) .left_to_r("there is one stratum")
    labels <- .later(.frame_groups(plain$frame, plain$frame$roles$strata, FALSE)$labels)
    columns$strata <- .factor_of(rep(seq_along(sets$ends), diff(c(0L, sets$ends))), labels)
  }
  .frame_of(columns, seq_along(hazard))
}

entry(survfit.coxph, method,
  probe(numbers, {
    curves <- survival::survfit(hazards(x), data.frame(response = 1:2))
    list(signif(curves$lower, 6L), names(curves))
  })
)
survfit.coxph <- function(formula, newdata = NULL, se.fit = TRUE, conf.int = 0.95, ..., conf.type = "log") {
  if (...length() > 0L || inherits(formula, "coxph.null")) .lacks("these arguments of survfit() for a Cox model")
  plain <- .cox_over_time(formula)
  model <- plain$model
  conf.type <- .curve_limit_type(conf.type)
  if (!is.null(plain$strata) || conf.type == "none") .lacks("these curves of a Cox model")
  if (any(model$sets$times < 0)) .left_to_r("a time is negative")
  if (is.null(newdata)) .check_reference_curve(plain) else if (!is.data.frame(newdata)) .lacks("new data in a list")
  x <- if (is.null(newdata)) matrix(0, 1L, length(plain$beta)) else .cox_new_matrix(plain, newdata)
  if (anyNA(x)) .lacks("new data with missing values")
  scores <- exp(.times_vector(x, plain$beta))
  steps <- plain$hazards$steps
  baseline <- plain$totals(steps)
  errors <- function() {
    means <- .cox_risk_means(model, plain$hazards)
    drift <- matrix(0, length(baseline), ncol(x))
    for (j in seq_len(ncol(x))) drift[, j] <- plain$totals(steps * means[, j])
    own <- plain$totals(steps / plain$hazards$totals)
    variance <- unclass(formula)$var
    as.vector(.grid(length(baseline), nrow(x), function(k, i) {
      slope <- function(j) x[i, j] * baseline[k] - drift[k, j]
      term <- function(j) slope(j) * .running_total(ncol(x), function(l) variance[j, l] * slope(l))
      scores[i] * sqrt(.running_total(ncol(x), term, own[k]))
    }))
  }
  hazard <- as.vector(.grid(length(baseline), nrow(x), function(k, i) baseline[k] * scores[i]))
  shaped <- function(values, labels = NULL) {
    if (.decided(nrow(x) == 1L)) values else .with_dim(values, c(length(baseline), nrow(x)), labels)
  }
  named <- function(values) shaped(values, list(NULL, .later(function() as.character(attr(newdata, "row.names")))))
  has_named_limits <- .static(.cox_limits_have_names())
  limits <- .curve_limit_fields(exp(-hazard), errors, conf.int, conf.type, if (has_named_limits) named else shaped)
  fields <- c(
    list(n = unclass(formula)$n), .curve_counts(model$sets, model$weights),
    list(surv = named(exp(-hazard)), cumhaz = shaped(hazard)),
    if (.static(se.fit)) {
      spread <- .later(function() shaped(errors()))
      c(list(std.err = spread, logse = TRUE, std.chaz = spread), limits, conf.type = conf.type, conf.int = conf.int)
    },
    if (!is.null(newdata) && .static(.cox_curves_keep_data())) list(newdata = newdata), .refused_fields("call")
  )
  attr(fields, "gpuapply.plain") <- list(ends = model$sets$ends)
  .with_class(fields, c("survfitcox", "survfit"))
}

# The scale of time on which a coefficient is taken to drift, at each moment.
.drift_scale <- function(plain, transform) {
  times <- plain$model$sets$times
  if (transform == "identity") return(times)
  if (transform == "log") return(if (all(times > 0)) log(times) else .left_to_r("a time is not positive"))
  pooled <- .risk_sets(plain$frame, NULL, plain$control$timefix)
  counts <- .curve_counts(pooled, NULL)
  scale <- switch(transform,
    km = 1 - c(1, .running_within(1 - counts$n.event / pmax(counts$n.risk, 1), pooled$ends, `*`, 1)),
    rank = cumsum(counts$n.event + counts$n.censor) - (counts$n.event + counts$n.censor - 1) / 2,
    .lacks("this `transform`")
  )
  scale[findInterval(times, pooled$times)]
}

entry(`survival::cox.zph`, inexact, continuous, probe(numbers, signif(f(hazards(x))$table, 5L)))
`survival::cox.zph` <- function(fit, transform = "km", terms = TRUE, singledf = FALSE, global = TRUE) {
  if (!inherits(fit, "coxph") || inherits(fit, "coxph.null")) stop("argument must be a Cox model with covariates")
  if (!is.character(transform) || .static(singledf)) .lacks("`singledf`, or a function as `transform`")
  plain <- .cox_parts(fit)
  model <- plain$model
  sets <- model$sets
  roles <- plain$frame$roles
  if (.static(length(roles$crossed) > 0L)) .lacks("the test for a model whose strata interact")
  if (is.integer(plain$frame$extras$weights)) .left_to_r("the weights are integers")
  if (any(plain$aliased) || length(sets$events) < 2L) .left_to_r("a Cox model is degenerate")
  scale <- .drift_scale(plain, .static(transform))
  scale <- scale - mean(scale[sets$events])
  hazards <- .cox_hazards(model, .cox_predictor(model, plain$beta))
  means <- .cox_risk_means(model, hazards)
  information <- function(factors) {
    expected <- hazards$risks * .exposures(sets, function(e) hazards$steps[e] * factors[e])
    .weighted_squares(model$x, expected) - .weighted_squares(means, .weighted_by(model$event_weights, factors))
  }
  drift <- scale[sets$events]
  mixed <- information(drift)
  whole <- information(drift^2)
  variance <- whole - mixed %*% plain$naive %*% mixed
  if (any(.main_diagonal(variance) < 1e-6 * .main_diagonal(whole))) .left_to_r("a test's variance is singular")
  own <- .weighted_by(model$weights, model$status * scale[(sets$slots + 1L) %/% 2L])
  score <- .tabulate(ncol(means), function(j) {
    .dot(own, model$x[, j]) - .dot(.weighted_by(model$event_weights, drift), means[, j])
  })
  assign <- if (.static(terms)) plain$assign else seq_along(score)
  labels <- if (.static(terms)) plain$frame$renamed(.formula_variables(roles$covariates)$terms) else plain$names
  if (.static(global)) labels <- c(labels, "GLOBAL")
  table <- .with_dimnames(matrix(0, length(labels), 3L), labels, c("chisq", "df", "p"))
  for (k in seq_along(labels)) {
    used <- assign == k | k > max(assign)
    statistic <- .inverse_form(variance, score, used)
    table[k, ] <- .chi_squared_test(statistic, sum(used))
  }
  others <- .refused_fields(c("x", "time", if (!is.null(plain$strata)) "strata", "y", "var"))
  .with_class(c(list(table = table), others, list(transform = transform), .refused_fields("call")), "cox.zph")
}
