# Harrell's concordance, with its variance by the infinitesimal jackknife (Therneau and Atkinson, "Concordance").
# A pair of rows can be compared if one has its event while the other is at risk, and has none just then.

# For each query i, the weight of the points j with key[j] <= limit[i] whose rank is below, equal to and above the
# query's. They are columns of a matrix. Points join a Fenwick tree in the order of their keys.
.weights_around <- function(keys, weights, limits, ranks) {
  n <- length(ranks)
  points <- .order(keys)
  tree <- equal <- numeric(n)
  around <- numeric(3L * n)
  joined <- 0L
  total <- 0
  for (i in .order(limits)) {
    while (joined < n && keys[points[joined + 1L]] <= limits[i]) {
      joined <- joined + 1L
      weight <- weights[points[joined]]
      node <- ranks[points[joined]]
      total <- total + weight
      equal[node] <- equal[node] + weight
      while (node <= n) {
        tree[node] <- tree[node] + weight
        node <- node + bitwAnd(node, -node)
      }
    }
    below <- 0
    node <- ranks[i] - 1L
    while (node > 0L) {
      below <- below + tree[node]
      node <- node - bitwAnd(node, -node)
    }
    around[i] <- below
    around[n + i] <- equal[ranks[i]]
    around[2L * n + i] <- total - below - equal[ranks[i]]
  }
  .grid(n, 3L, function(i, k) around[i + (k - 1L) * n])
}

# Functions for the statistics of the pairs, where a higher `score` stands for an earlier event.
.compared_pairs <- function(score, sets, status, weights, strata, clusters) {
  if (is.null(weights)) weights <- rep(1, length(score))
  ranks <- .time_ranks(score, 0)$ranks
  around <- function(keys, weights, limits) .outlined(.weights_around, keys, weights, limits, ranks)
  slots <- sets$slots
  # Each row is at risk after this slot.
  entries <- if (!is.null(sets$entries)) sets$entries else if (!is.null(strata)) c(0L, 2L * sets$ends)[strata$codes]
  outlived <- around(-slots, weights, -slots - 1L)
  if (!is.null(entries)) outlived <- outlived - around(-entries, weights, -slots)
  totals <- .tabulate(3L, function(k) .dot(weights * status, outlived[, k]))
  pairs <- .plain_sum(totals)
  if (!(pairs > 1e-9 * .plain_sum(weights)^2)) .left_to_r("no two rows can be compared")
  balance <- (totals[1L] - totals[3L]) / pairs
  list(
    index = function() (1 + balance) / 2,
    counts = function() {
      squares <- function(bins, count) .plain_sum(.sums_in_bins(weights * status, bins, count)^2) / 2
      in_time <- squares(slots, 2L * length(sets$times))
      in_both <- squares(.time_ranks(as.double(slots) * length(ranks) + ranks, 0)$ranks, length(ranks))
      c(
        concordant = totals[1L], discordant = totals[3L], tied.x = totals[2L], tied.y = in_time - in_both,
        tied.xy = in_both - .plain_sum((weights * status)^2) / 2
      )
    },
    variance = function() {
      earlier <- around(slots, weights * status, slots - 1L)
      if (!is.null(entries)) earlier <- earlier - around(slots, weights * status, entries)
      own <- status * outlived + earlier[, 3:1, drop = FALSE]
      influence <- weights * (own[, 1L] - own[, 3L] - balance * (own[, 1L] + own[, 2L] + own[, 3L])) / (2 * pairs)
      .plain_sum((if (is.null(clusters)) influence else .sums_in_bins(influence, clusters$codes, clusters$count))^2)
    }
  )
}

# Scores that differ by a rounding error may be equal in R, or in the other order.
.untied_scores <- function(score) {
  if (!all(is.finite(score))) .left_to_r("a risk score is not finite")
  gaps <- diff(.sort(score))
  if (any(gaps > 0 & gaps < 1e-13)) .left_to_r("two risk scores are all but equal")
  score
}

.cox_pairs <- function(plain) {
  model <- plain$model
  if (any(!plain$aliased & abs(plain$beta) * plain$scales < 1e-12)) .left_to_r("a coefficient is a rounding error")
  score <- .untied_scores(.cox_predictor(model, plain$beta))
  .compared_pairs(score, model$sets, model$status, model$weights, plain$strata, plain$clusters)
}

class_entry(concordance, pure_methods, of_package)

entry(`survival::concordance`, inexact, continuous, options(na.action), probe(numbers, f(hazards(x))$concordance))
`survival::concordance` <- function(object, ...) .unsupported("concordance() takes a Cox model, or a survival formula")

.concordance_fields <- function(pairs, n, strata) {
  count <- if (is.null(strata)) .later(pairs$counts) else .refused_field("count")
  c(list(concordance = pairs$index(), count = count, n = n, var = .later(pairs$variance)), .refused_fields("cvar"))
}

entry(concordance.formula, method, inexact,
  probe(numbers, unclass(survival::concordance(survival::Surv(x, outcome) ~ response))[c("count", "n", "var")])
)
concordance.formula <- function(object, data = NULL, weights, subset, na.action, ..., reverse = FALSE) {
  .check_na_action(na.action)
  if (...length() > 0L) .lacks("these arguments of concordance()")
  frame <- .survival_frame(object, .second_value(data), subset, weights)
  roles <- frame$roles
  if (!.static(roles$all_in_terms && !roles$interacts && length(roles$groups) == 1L && length(roles$cluster) == 0L)) {
    .unsupported("concordance() takes one predictor, and strata")
  }
  x <- frame$variables[[.static(roles$groups)]]
  if (!is.numeric(x) || length(x) != frame$n) .unsupported("the predictor must be a vector of numbers")
  weights <- .case_weights(frame)
  strata <- .frame_groups(frame, roles$strata, FALSE)
  score <- .untied_scores(as.double(x) * if (reverse) 1 else -1)
  pairs <- .compared_pairs(score, .risk_sets(frame, strata, TRUE), frame$status, weights, strata, NULL)
  fields <- c(
    .concordance_fields(pairs, frame$n, strata), list(na.action = .later(function() frame$na_action)),
    .refused_fields("call")
  )
  .with_field_if(frame$omits, .with_class(fields, "concordance"), "na.action")
}

entry(concordance.coxph, method, inexact,
  probe(numbers, survival::concordance(hazards(x), newdata = data.frame(x, outcome, response = 8:1))$var)
)
concordance.coxph <- function(object, ..., newdata = NULL) {
  if (...length() > 0L || inherits(object, "coxph.null")) .lacks("these arguments of concordance()")
  plain <- .survival_parts(object)
  if (!is.null(plain$strata) || !is.null(plain$clusters)) plain <- .cox_parts(object)
  if (unclass(object)$nevent == 0) .left_to_r("a Cox model has no events")
  # Unlike the fit's own field, this takes no account of `id`.
  if (!is.null(plain$clusters$are_subjects)) plain["clusters"] <- list(NULL)
  fields <- if (is.null(newdata)) {
    .concordance_fields(.cox_pairs(plain), unclass(object)$n, plain$strata)
  } else {
    if (!is.null(plain$model$weights) || !is.null(plain$model$offset)) .lacks("new data for this Cox model")
    score <- .times_vector(.cox_new_matrix(plain, newdata), plain$beta)
    frame <- .survival_frame(plain$frame$formula, newdata)
    if (frame$omits) .lacks("new data with missing values")
    pairs <- .compared_pairs(.untied_scores(score), .risk_sets(frame, NULL, TRUE), frame$status, NULL, NULL, NULL)
    .concordance_fields(pairs, frame$n, NULL)
  }
  .with_class(c(fields, .refused_fields(c("na.action", "call"))), "concordance")
}

entry(coef.concordance, method, probe(numbers, coef(survival::concordance(hazards(x)))))
coef.concordance <- function(object, ...) unclass(object)$concordance

entry(vcov.concordance, method, probe(numbers, vcov(survival::concordance(hazards(x)))))
vcov.concordance <- function(object, ...) unclass(object)$var
