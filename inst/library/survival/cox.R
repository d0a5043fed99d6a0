# coxph(): from a formula to the fields of a fit.

class_entry(c(coxph, coxph.null), pure_methods, of_package)

entry(`survival::coxph.control`, pure, probe(counts, f(iter.max = x)))
`survival::coxph.control` <- function(eps = 1e-09, toler.chol = .Machine$double.eps^0.75, iter.max = 20,
                                      toler.inf = sqrt(eps), outer.max = 10, timefix = TRUE) {
  if (iter.max < 0 || eps <= toler.chol || toler.chol <= 0 || toler.inf <= 0 || outer.max <= 0) {
    .unsupported("the control of a Cox model is out of range")
  }
  control <- list(
    eps = eps, toler.chol = toler.chol, iter.max = as.integer(iter.max), toler.inf = toler.inf,
    outer.max = as.integer(outer.max), timefix = timefix
  )
  c(control, .static(.further_cox_controls()))
}

# An item's strings as a factor of all that they could be, so that the number of columns is usually a constant.
.factor_of_pool <- function(x) {
  levels <- sort(.pool(x)[nzchar(.pool(x))])
  codes <- match(x, levels)
  if (anyNA(codes)) .left_to_r("a level is the empty string")
  .factor_of(codes, levels)
}

# Unlike lm(), coxph() keeps a column for a level that no row has.
.cox_variable <- function(x, is_aside) {
  if (is_aside) return(.model_variable(0))
  if (is.object(x) && !inherits(x, c("factor", "AsIs", "poly", "basis"))) .lacks("a covariate of this class")
  variable <- .model_variable(if (is.character(x) && !.is_shared(x)) .factor_of_pool(x) else x)
  if (is.factor(x)) variable$drops_levels <- FALSE
  variable
}

# The model matrix, which has no columns for the intercept and the strata.
.cox_design <- function(frame) {
  roles <- frame$roles
  if (!.static(roles$is_plain)) .lacks("this use of strata() or cluster()")
  if (.static(roles$is_circular)) .unsupported("a variable is on both sides of the formula")
  variables <- lapply(.one_by_one(frame$parts$places), function(k) {
    .cox_variable(frame$variables[[.static(k)]], .static(roles$aside[k]))
  })
  full <- .model_matrix(roles$covariates, variables, frame$n)
  columns <- .decided(which(!full$assign %in% c(0L, roles$crossed)))
  offset <- Reduce(`+`, lapply(.static(frame$parts$offsets), function(k) frame$variables[[k]]))
  has <- function(part) any(unlist(lapply(variables, function(variable) variable[[part]])))
  has_levels <- has("has_levels") || .static(length(roles$strata) > 0L)
  list(
    x = full$x[, columns, drop = FALSE], names = frame$renamed(full$names[columns]), assign = full$assign[columns],
    offset = offset,
    other_fields = c(if (has_levels) "xlevels", if (has("is_factor")) "contrasts", if (!is.null(offset)) "offset")
  )
}

# What the likelihood needs, with the `means` that were taken from the columns and the `scales` of what is left.
.cox_model <- function(frame, design, sets, nocenter) {
  weights <- .case_weights(frame)
  if (!all(is.finite(design$x))) .left_to_r("a covariate is infinite")
  size <- ncol(design$x)
  masses <- if (is.null(frame$start)) weights
  total <- if (is.null(masses)) frame$n else .plain_sum(masses)
  average <- function(values) .plain_sum(.weighted_by(masses, values)) / total
  is_kept <- function(value) Reduce(function(found, kept) found | value == kept, .static(nocenter), FALSE)
  is_centred <- .tabulate(size, function(j) !all(.tabulate(frame$n, function(i) is_kept(design$x[i, j]))))
  means <- .tabulate(size, function(j) .pick(is_centred[j], average(design$x[, j]), 0))
  x <- .grid(frame$n, size, function(i, j) design$x[i, j] - means[j])
  scales <- .tabulate(size, function(j) {
    spread <- average(abs(x[, j]))
    if (spread > 0 && spread < 1e-7 * abs(means[j])) .left_to_r("a covariate is all but constant")
    .pick(is_centred[j] & spread > 0, spread, 1)
  })
  model <- list(
    x = x, sets = sets, status = frame$status, weights = weights,
    offset = if (!is.null(design$offset)) as.double(design$offset) - mean(design$offset),
    event_weights = if (!is.null(weights)) .slot_sums(sets, function(i) weights[i])[2L * sets$events - 1L] / sets$ties
  )
  list(model = model, means = means, scales = scales)
}

# What coxph() gives where there is no event.
.cox_no_fit <- function(size) {
  list(
    beta = numeric(size), variance = matrix(0, size, size), aliased = rep(TRUE, size), loglik = c(0, 0), score = 0,
    step = numeric(size), iter = 0L, converged = TRUE
  )
}

.cox_clusters <- function(frame, robust) {
  places <- .static(frame$roles$cluster)
  given <- c(frame$variables[places], if (!is.null(frame$extras$cluster)) frame$extras["cluster"])
  if (length(given) > 1L) .unsupported("a model takes one cluster")
  if (length(given) == 1L) return(.survival_grouping(given[[1L]])[c("codes", "count")])
  if (!is.null(frame$extras$id)) .cox_subjects(frame, robust)
}

# `id` gives the clusters of a robust variance. Unless told, that is wanted if a subject has two events.
.cox_subjects <- function(frame, robust) {
  subjects <- .survival_grouping(frame$extras$id)[c("codes", "count")]
  recurs <- function() any(tabulate(subjects$codes[frame$status == 1], subjects$count) > 1L)
  is_robust <- .cox_is_robust(robust, NULL, frame$extras$weights) || is.null(robust) && .usually(recurs())
  if (is_robust) c(subjects, list(are_subjects = TRUE))
}

# Unless told, the variance is robust if there are clusters or weights that are not whole.
.cox_is_robust <- function(robust, clusters, weights) {
  if (!is.null(robust)) {
    if (!.static(robust) && !is.null(clusters)) .unsupported("clusters need a robust variance")
    return(.static(robust))
  }
  if (!is.null(clusters) || !is.double(weights)) return(!is.null(clusters))
  has_fractions <- any(weights != floor(weights))
  if (.is_shared(has_fractions)) .static(has_fractions) else .usually(has_fractions)
}

# The fields that rest on the linear predictor alone.
.cox_row_fields <- function(plain, has_events) {
  if_events <- function(value) .later(function() if (has_events) value() else .left_to_r("a Cox model has no events"))
  eta <- function() .cox_predictor(plain$model, plain$beta)
  list(
    linear.predictors = if_events(eta),
    residuals = if_events(function() {
      .with_names(plain$model$status - .cox_hazards(plain$model, eta())$expected, .held_element(plain$row_names, 1L))
    }),
    concordance = if_events(function() {
      pairs <- .cox_pairs(plain)
      c(pairs$counts(), concordance = pairs$index(), std = sqrt(pairs$variance()))
    })
  )
}

.cox_null_fields <- function(plain, rows, common) {
  loglik <- .cox_hazards(plain$model, .cox_predictor(plain$model, plain$beta))$loglik
  c(list(loglik = loglik), rows[1:2], common, rows[3L])
}

# The sandwich of Lin and Wei (1989), and the score test that goes with it.
.cox_robust_parts <- function(plain, fit, init) {
  scores <- .cox_cluster_scores(plain$model, fit$beta, plain$clusters)
  list(
    variance = fit$variance %*% .weighted_squares(scores, NULL) %*% fit$variance,
    fields = list(naive.var = fit$variance, rscore = .later(function() {
      # coxph() leaves the offset out here.
      scores <- .cox_cluster_scores(replace(plain$model, "offset", list(NULL)), init, plain$clusters)
      matrix(.inverse_form(.weighted_squares(scores, NULL), colSums(scores), !fit$aliased))
    }))
  )
}

.cox_fit_fields <- function(plain, fit, init, robust, rows, common, has_events) {
  variance <- if (is.null(robust)) fit$variance else robust$variance
  wald <- function() {
    if (all(fit$aliased) || any(fit$aliased) && sum(!fit$aliased) == 1L) .left_to_r("a Cox model is degenerate")
    statistic <- .inverse_form(variance, fit$beta - init, !fit$aliased)
    if (.decided(length(init) == 1L)) .with_names(statistic, plain$names) else statistic
  }
  coefficients <- if (has_events) ifelse(fit$aliased, NA_real_, fit$beta) else rep(NA, length(init))
  c(
    list(
      coefficients = .with_names(coefficients, plain$names), var = variance, loglik = fit$loglik, score = fit$score,
      iter = if (has_events) fit$iter else 0
    ),
    rows[1:2],
    list(means = .later(function() {
      if (has_events) .with_names(plain$means, plain$names) else .left_to_r("a Cox model has no events")
    })),
    .refused_fields(if (!is.null(plain$model$sets$entries)) c("first", "info")),
    common, robust$fields, list(wald.test = .later(wald)), rows[3L]
  )
}

# `anew` holds the frame as the methods will find it, and `extras` names the parts of the data that R's fit keeps.
.cox_of_frame <- function(frame, init, method, control, robust, singular.ok, nocenter, anew, extras, call) {
  design <- .cox_design(frame)
  strata <- .frame_groups(frame, frame$roles$strata, FALSE)
  sets <- .with_events(.risk_sets(frame, strata, control$timefix), method == "efron")
  centred <- .cox_model(frame, design, sets, nocenter)
  size <- .decided(length(design$assign))
  is_null <- .static(length(.formula_variables(frame$roles$covariates)$terms) == 0L)
  start <- if (is.null(init)) numeric(size) else as.double(init)
  if (length(start) != size) stop("wrong length for init argument")
  clusters <- .cox_clusters(frame, robust)
  is_robust <- .cox_is_robust(robust, clusters, frame$extras$weights)
  has_events <- .usually(length(sets$events) > 0L)
  if (!has_events && (is_null || is_robust)) .left_to_r("a Cox model has no events")
  if (is_null && is_robust) .lacks("a robust Cox model with no covariate")
  if (frame$n < 2L) .left_to_r("a Cox model has one row")
  fit <- if (has_events && !is_null) .cox_fit(centred$model, start, centred$scales, control) else .cox_no_fit(size)
  if (any(fit$aliased) && (!singular.ok || !is.null(init))) .left_to_r("a Cox model is singular")
  plain <- c(centred, list(
    beta = fit$beta, naive = fit$variance, aliased = fit$aliased, names = design$names, assign = design$assign,
    clusters = clusters, strata = strata[c("codes", "count")], control = control, is_robust = is_robust,
    has_init = !is.null(init), row_names = frame["by_row"], frame = .later(function() frame),
    frame_now = .held_element(anew, 1L), call = call
  ))
  rows <- .cox_row_fields(plain, has_events)
  common <- c(
    list(method = method, n = frame$n, nevent = as.double(length(sets$events))),
    .refused_fields(c(if (!is.null(frame$extras$id) && .static(.cox_counts_subjects())) "n.id", "terms", "assign"))
  )
  rest <- c(
    list(na.action = .later(function() frame$na_action)),
    .refused_fields(extras),
    list(timefix = control$timefix),
    .refused_fields(c(if (!is.null(frame$extras$weights)) "weights", "formula", design$other_fields, "call"))
  )
  fitted <- function(fields, class) .fitted_model(c(fields, rest), plain, class, frame)
  if (is_null) return(fitted(.cox_null_fields(plain, rows, common), c("coxph.null", "coxph")))
  with_variance <- function(robust) {
    fitted(.cox_fit_fields(plain, fit, start, robust, rows, common, has_events), "coxph")
  }
  if (is_robust) with_variance(.cox_robust_parts(plain, fit, start)) else with_variance(NULL)
}

entry(`survival::coxph`, inexact, solver, options(na.action, contrasts),
  probe(numbers,
    signif(f(survival::Surv(x, outcome) ~ response, weights = 8:1)$coefficients, 6L),
    signif(f(survival::Surv(ceiling(x / 3), outcome) ~ response, ties = "breslow", robust = TRUE)$var, 6L)
  )
)
`survival::coxph` <- function(formula, data = NULL, weights, subset, na.action, init, control,
                              ties = c("efron", "breslow", "exact"), singular.ok = TRUE, robust = NULL, model = FALSE,
                              x = FALSE, y = TRUE, tt, method = ties, id, cluster, istate, statedata,
                              nocenter = c(-1, 0, 1), ...) {
  .check_na_action(na.action)
  if (!missing(tt) || !missing(istate) || !missing(statedata)) .lacks("`tt`, `istate` or `statedata` in coxph()")
  method <- .static(match.arg(method, c("efron", "breslow", "exact")))
  if (method == "exact") .lacks("the exact rule for ties")
  if (!missing(control) && ...length() > 0L) .unsupported("coxph() takes `control` or its parts, and not both")
  control <- if (missing(control)) survival::coxph.control(...) else do.call(survival::coxph.control, control)
  if (control$toler.chol != 2^-39) .lacks("`toler.chol`")
  if (!.static(y)) .unsupported("coxph() always keeps its response")
  frame <- .survival_frame(formula, .second_value(data), subset, weights, cluster, id)
  anew <- list(if (!.static(model)) .frame_anew(formula, data, subset, weights, cluster, id))
  extras <- c(if (.static(model)) "model", if (.static(x)) c("x", "strata"), "y")
  start <- if (!missing(init)) init
  call <- .full_call(sys.call(), "survival::coxph")
  .by_form(frame, function(frame) {
    .cox_of_frame(frame, start, method, control, robust, singular.ok, nocenter, anew, extras, call)
  })
}
