# Cox's partial likelihood (Cox 1972, with the rules for ties of Breslow 1974 and Efron 1977), its maximum, and the
# residuals of Therneau, Grambsch and Fleming (1990).
#
# A `model` has the centred covariates `x`, the risk `sets`, `status`, and an `offset` and `weights` or NULLs. Events at
# one moment each have the mean of their weights, in `event_weights`.

.weighted_by <- function(weights, values) if (is.null(weights)) values else weights * values

.cox_predictor <- function(model, beta) {
  eta <- .times_vector(model$x, beta)
  if (is.null(model$offset)) eta else eta + model$offset
}

# At the linear predictor `eta`: each event's sum of risks and its step in the hazard, and each row's expected events.
.cox_hazards <- function(model, eta) {
  scores <- exp(eta)
  risks <- .weighted_by(model$weights, scores)
  totals <- .event_sums(model$sets, function(i) risks[i])
  steps <- .weighted_by(model$event_weights, 1 / totals)
  list(
    scores = scores, risks = risks, totals = totals, steps = steps,
    expected = scores * .exposures(model$sets, function(e) steps[e]),
    loglik = .dot(.weighted_by(model$weights, model$status), eta) -
      .plain_sum(.weighted_by(model$event_weights, log(totals)))
  )
}

# The mean of each covariate among those at risk of each event.
.cox_risk_means <- function(model, hazards) {
  value <- function(i, j) hazards$risks[i] * .unchecked_cell(model$x, i, j)
  .event_sum_columns(model$sets, ncol(model$x), value) / hazards$totals
}

# The weighted sums of squares and products of the columns.
.weighted_squares <- function(x, weights) {
  .grid(ncol(x), ncol(x), function(j, k) .dot(.weighted_by(weights, x[, min(j, k)]), x[, max(j, k)]))
}

# The information is a difference, and `gross` is the diagonal that it was taken from.
.cox_derivatives <- function(model, eta) {
  hazards <- .cox_hazards(model, eta)
  excess <- .weighted_by(model$weights, model$status - hazards$expected)
  squares <- .weighted_squares(model$x, .weighted_by(model$weights, hazards$expected))
  list(
    loglik = hazards$loglik, gradient = .tabulate(ncol(model$x), function(j) .dot(model$x[, j], excess)),
    information = squares - .weighted_squares(.cox_risk_means(model, hazards), model$event_weights),
    gross = .main_diagonal(squares)
  )
}

# The inverse of the information, without the columns that earlier ones account for. It is `in_doubt` if rounding errors
# could put a column on the other side of that line. `scales` put the columns on a par.
.cox_inverse <- function(point, scales) {
  largest <- max(.main_diagonal(point$information) / scales^2) * scales^2
  swept <- .inverse_by_sweeps(point$information, 1e-13 * largest)
  aliased <- !(swept$pivots > 1e-13 * largest)
  is_clear <- swept$pivots > 2e-11 * pmax(largest, point$gross)
  list(
    variance = swept$inverse, aliased = aliased,
    in_doubt = !all(is_clear | aliased & swept$pivots >= -1e-13 * largest & point$gross <= 100 * largest)
  )
}

# Newton's method from `beta`. A step that lowers the likelihood is cut to a half, then a third of that, and so on.
.cox_maximum <- function(model, beta, scales, control) {
  best <- beta
  highest <- -Inf
  initial <- score <- 0
  iter <- cuts <- 0L
  aliased <- logical(length(beta))
  repeat {
    eta <- .unchecked(.cox_predictor(model, beta))
    point <- .unchecked(.cox_derivatives(model, eta))
    solved <- .unchecked(.cox_inverse(point, scales))
    step <- .unchecked(.times_vector(solved$variance, point$gradient))
    if (iter == 0L) {
      initial <- point$loglik
      score <- .dot(point$gradient, step)
      aliased <- solved$aliased
    }
    converged <- abs(1 - highest / point$loglik) <= control$eps
    is_better <- point$loglik >= highest
    is_unsafe <- solved$in_doubt || any(solved$aliased != aliased) || max(abs(eta)) > control$reach
    if (!is.finite(point$loglik) || is.na(converged) || (converged || is_better) && is_unsafe) {
      .left_to_r("the likelihood of a Cox model is too flat or too steep")
    }
    if (converged || iter >= control$iter.max) {
      if (cuts > 0L || !converged && !is_better) .left_to_r("a Cox model ends on a step that was cut")
      return(list(
        beta = beta, variance = solved$variance, aliased = aliased, loglik = c(initial, point$loglik), score = score,
        step = step, iter = iter, converged = converged
      ))
    }
    iter <- iter + 1L
    if (is_better) {
      best <- beta
      highest <- point$loglik
    }
    cuts <- if (is_better) 0L else cuts + 1L
    beta <- if (is_better) beta + step else best + (beta - best) / (cuts + 1L)
  }
}

# The fit, with the warnings that it deserves.
.cox_fit <- function(model, init, scales, control) {
  is_counting <- !is.null(model$sets$entries)
  # Rows that enter late are subtracted from the sums, which leaves nothing of risks that are far smaller.
  limits <- list(eps = control$eps, iter.max = control$iter.max, reach = if (is_counting) 8 else 200)
  fit <- .outlined(.cox_maximum, model, init, scales, limits)
  if (!fit$converged && control$iter.max > 0L) {
    if (is_counting) .left_to_r("a Cox model did not converge")
    if (control$iter.max > 1L) {
      warning("Ran out of iterations and did not converge")
      .left_to_r("a Cox model did not converge")
    }
    fit$iter <- fit$iter + 1L
  }
  is_moving <- abs(fit$step) > control$eps & abs(fit$step) > control$toler.inf * abs(fit$beta)
  if (control$iter.max > 1L && any(is_moving)) {
    if (is_counting) .left_to_r("a coefficient may be infinite")
    if (any(is_moving[-1L])) {
      warning("Loglik converged before variable ", sum(is_moving), "; coefficient may be infinite. ")
    } else {
      warning("Loglik converged before variable  1 ; coefficient may be infinite. ")
    }
  }
  fit
}

# A function of a row: if that has an event, its covariate j less the mean in the risk set, and else 0.
.cox_event_excess <- function(model, means, j) {
  sets <- model$sets
  shares <- .tabulate(length(sets$events), function(e) .unchecked_cell(means, e, j) / sets$ties[e])
  centres <- .sums_in_bins(shares, 2L * sets$events - 1L, 2L * length(sets$times))
  function(i) model$status[i] * (.unchecked_cell(model$x, i, j) - centres[sets$slots[i]])
}

.cox_score_residuals <- function(model, beta) {
  .unchecked({
    hazards <- .cox_hazards(model, .cox_predictor(model, beta))
    means <- .cox_risk_means(model, hazards)
    .matrix_of_columns(length(model$status), ncol(means), function(j) {
      own <- .cox_event_excess(model, means, j)
      centres <- .exposures(model$sets, function(e) hazards$steps[e] * .unchecked_cell(means, e, j))
      function(i) own(i) - .unchecked_cell(model$x, i, j) * hazards$expected[i] + hazards$scores[i] * centres[i]
    })
  })
}

# The weighted score residuals, summed within `clusters` if there are any.
.cox_cluster_scores <- function(model, beta, clusters) {
  residuals <- .weighted_by(model$weights, .outlined(.cox_score_residuals, model, beta))
  if (is.null(clusters)) return(residuals)
  .unchecked(.matrix_of_columns(clusters$count, ncol(residuals), function(j) {
    sums <- .sums_in_bins(residuals[, j], clusters$codes, clusters$count)
    function(i) sums[i]
  }))
}
