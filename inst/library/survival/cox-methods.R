# What can be read from a Cox model.

class_entry(summary.coxph, pure_methods, of_package)

# The parts of a fit for a method that needs its covariates. R's methods evaluate the fit's data and formula again, so
# they see any change that was made since.
.cox_parts <- function(object) {
  plain <- .survival_parts(object)
  now <- plain$frame_now
  if (is.null(now)) return(plain)
  columns <- function(frame) c(list(frame$time, frame$start), frame$variables, frame$extras)
  before <- columns(plain$frame)
  after <- columns(now)
  numbers <- function(x) if (is.character(x)) .string_ids(x) else .bare(x)
  for (k in seq_along(before)) {
    is_same <- length(before[[.static(k)]]) == length(after[[k]]) && all(numbers(before[[k]]) == numbers(after[[k]]))
    if (!is_same) .left_to_r("the data of a Cox model are no longer those that it was fitted to")
  }
  plain
}

coef.coxph <- function(object, complete = TRUE, ...) coef(unclass(object), complete)
coefficients.coxph <- function(object, ...) coef.coxph(object, ...)
coef.summary.coxph <- function(object, ...) unclass(object)$coefficients
coefficients.summary.coxph <- function(object, ...) unclass(object)$coefficients

entry(vcov.coxph, method, probe(numbers, signif(vcov(hazards(x)), 6L)))
vcov.coxph <- function(object, complete = TRUE, ...) {
  if (inherits(object, "coxph.null")) .lacks("the variance of a Cox model with no covariate")
  b <- unclass(object)$coefficients
  variance <- .with_dimnames(unclass(object)$var, names(b), names(b))
  if (.static(complete)) variance else variance[!is.na(b), !is.na(b), drop = FALSE]
}

confint.coxph <- function(object, parm, level = 0.95, ...) confint.default(object, parm, level)

entry(nobs.coxph, method, probe(numbers, nobs(hazards(x))))
nobs.coxph <- function(object, ...) unclass(object)$nevent

.cox_df <- function(object) if (inherits(object, "coxph.null")) 0 else sum(!is.na(unclass(object)$coefficients))

.cox_loglik <- function(object) unclass(object)$loglik[if (inherits(object, "coxph.null")) 1L else 2L]

entry(logLik.coxph, method, probe(numbers, unclass(logLik(hazards(x))), BIC(hazards(x))))
logLik.coxph <- function(object, ...) {
  structure(.cox_loglik(object), df = .cox_df(object), nobs = unclass(object)$nevent, class = "logLik")
}

entry(logLik.coxph.null, method, probe(numbers, unclass(logLik(survival::coxph(survival::Surv(x, outcome) ~ 1)))))
logLik.coxph.null <- function(object, ...) logLik.coxph(object)

.cox_criterion <- function(object, penalty, other_models) {
  if (other_models > 0L) .unsupported("an information criterion is given for one model at a time")
  penalty * .cox_df(object) - 2 * .cox_loglik(object)
}

AIC.coxph <- function(object, ..., k = 2) .cox_criterion(object, k, ...length())
BIC.coxph <- function(object, ...) .cox_criterion(object, log(unclass(object)$nevent), ...length())

entry(extractAIC.coxph, method, probe(numbers, extractAIC(hazards(x))))
extractAIC.coxph <- function(fit, scale, k = 2, ...) c(.cox_df(fit), .cox_criterion(fit, k, 0L))

.chi_squared_test <- function(statistic, df, shown = statistic) {
  c(test = shown, df = df, pvalue = pchisq(statistic, df, lower.tail = FALSE))
}

entry(summary.coxph, method,
  probe(numbers, lapply(unclass(summary(hazards(x)))[c("coefficients", "waldtest", "concordance")], signif, 6L))
)
summary.coxph <- function(object, conf.int = 0.95, scale = 1, ...) {
  if (inherits(object, "coxph.null")) return(object)
  if (.static(scale != 1 || !conf.int)) .lacks("`scale`, or a summary with no limits")
  fit <- unclass(object)
  is_robust <- .static("naive.var" %in% names(fit))
  b <- as.double(fit$coefficients)
  errors <- sqrt(.main_diagonal(fit$var))
  df <- .cox_df(object)
  table <- function(values, labels) {
    .with_dim(values, c(length(b), length(labels)), list(names(fit$coefficients), labels))
  }
  test <- function(statistic) .later(function() .chi_squared_test(statistic(), df))
  gain <- 2 * (fit$loglik[2L] - fit$loglik[1L])
  .with_class(.record(c(
    .refused_fields("call"),
    list(
      fail = NULL, na.action = .later(function() fit$na.action), n = fit$n, loglik = fit$loglik, nevent = fit$nevent,
      coefficients = .later(function() {
        z <- b / errors
        table(
          c(b, exp(b), if (is_robust) sqrt(.main_diagonal(fit$naive.var)), errors, z, 2 * pnorm(-abs(z))),
          c("coef", "exp(coef)", "se(coef)", if (is_robust) "robust se", "z", "Pr(>|z|)")
        )
      }),
      conf.int = .later(function() {
        reach <- qnorm((1 + conf.int) / 2) * errors
        limits <- .static(paste0(c("lower .", "upper ."), round(100 * conf.int, 2)))
        table(exp(c(b, -b, b - reach, b + reach)), c("exp(coef)", "exp(-coef)", limits))
      }),
      logtest = test(function() gain), sctest = test(function() fit$score),
      rsq = .later(function() c(rsq = 1 - exp(-gain / fit$n), maxrsq = 1 - exp(2 * fit$loglik[1L] / fit$n))),
      waldtest = .later(function() {
        statistic <- as.vector(fit$wald.test)
        .chi_squared_test(statistic, df, round(statistic, 2L))
      })
    ),
    if (is_robust) list(robscore = test(function() as.vector(fit$rscore))),
    list(used.robust = is_robust, concordance = .later(function() {
      pairs <- .cox_pairs(.survival_parts(object))
      c(C = pairs$index(), "se(C)" = sqrt(pairs$variance()))
    }))
  )), "summary.coxph")
}

.cox_anova_table <- function(loglik, gains, df, labels) {
  p <- pchisq(gains, df, lower.tail = FALSE)
  .anova_table(list(loglik = loglik, Chisq = c(NA, gains), Df = c(NA, df), "Pr(>|Chi|)" = c(NA, p)), labels)
}

# The likelihood of the model that has only the columns `kept`. Columns of zeros stand for the others.
.cox_loglik_of <- function(plain, kept, control) {
  model <- plain$model
  model$x <- .grid(nrow(model$x), ncol(model$x), function(i, j) plain$model$x[i, j] * kept[j])
  .cox_fit(model, 0 * plain$beta, plain$scales, control)$loglik[2L]
}

# Each term's gain in likelihood after the terms before it.
.cox_sequential_anova <- function(object) {
  plain <- .cox_parts(object)
  roles <- plain$frame$roles
  if (inherits(object, "coxph.null") || .static(length(roles$crossed) > 0L) || !is.null(plain$model$weights)) {
    .lacks("a sequential analysis of this Cox model")
  }
  if (any(plain$aliased)) .left_to_r("a Cox model is singular")
  labels <- .formula_variables(roles$covariates)$terms
  count <- .static(length(labels))
  loglik <- c(unclass(object)$loglik[1L], rep(unclass(object)$loglik[2L], count))
  for (k in seq_len(count - 1L)) loglik[k + 1L] <- .cox_loglik_of(plain, plain$assign <= k, survival::coxph.control())
  df <- as.double(tabulate(plain$assign, count))
  .cox_anova_table(loglik, 2 * diff(loglik), df, c("NULL", plain$frame$renamed(labels)))
}

entry(anova.coxph, method, probe(numbers, signif(anova(hazards(x))$Chisq, 6L)))
anova.coxph <- function(object, ..., test = "Chisq") {
  if (!.static(identical(test, "Chisq"))) .unsupported("anova() of Cox models has only the test \"Chisq\"")
  fits <- list(object, ...)
  first <- .survival_parts(object)
  for (fit in fits) {
    if (!inherits(fit, "coxph")) .unsupported("anova() compares a Cox model with other Cox models")
    plain <- .survival_parts(fit)
    is_alike <- .static(.have_same_strata(first$frame$formula, plain$frame$formula))
    if (!is_alike || unclass(fit)$method != unclass(object)$method) .lacks("Cox models of different kinds")
    if (plain$is_robust || unclass(fit)$n != unclass(object)$n) .left_to_r("Cox models cannot be compared")
  }
  if (length(fits) == 1L) return(.cox_sequential_anova(object))
  loglik <- unname(unlist(lapply(fits, .cox_loglik)))
  df <- abs(diff(unname(unlist(lapply(fits, .cox_df)))))
  .cox_anova_table(loglik, abs(2 * diff(loglik)), df, as.character(seq_along(fits)))
}

drop1.coxph <- function(object, scope = NULL, ..., test = c("none", "Chisq"), k = 2) {
  plain <- .cox_parts(object)
  frame <- plain$frame
  is_plain <- .static(length(c(frame$roles$strata, frame$roles$cluster)) == 0L) && !inherits(object, "coxph.null")
  if (...length() > 0L || !.is_shared(scope) || !is_plain || frame$varies) .lacks("these deletions from a Cox model")
  if (is.null(plain$frame_now) || plain$has_init) .lacks("deletions from a Cox model with `model` or `init`")
  if (any(plain$aliased) || frame$omits) .left_to_r("a Cox model is singular, or its deletions may differ in rows")
  terms <- .terms_to_drop(frame$formula, scope)
  if (anyNA(terms)) stop("scope is not a subset of term labels")
  df <- c(NA, as.double(tabulate(plain$assign, length(frame$parts$terms))[terms]))
  loglik <- rep(.cox_loglik(object), length(df))
  for (j in seq_len(.rolled(length(terms)))) {
    loglik[j + 1L] <- .cox_loglik_of(plain, plain$assign != terms[j], plain$control)
  }
  ratios <- c(NA, 2 * (loglik[1L] - loglik[-1L]))
  columns <- c(
    list(Df = df, AIC = k * (length(plain$beta) - c(0, df[-1L])) - 2 * loglik),
    if (.static(match.arg(test)) == "Chisq") list(LRT = ratios, "Pr(>Chi)" = pchisq(ratios, df, lower.tail = FALSE))
  )
  heading <- function() c("Single term deletions", "\nModel:", .text_of_formula(object))
  .anova_table(columns, c("<none>", frame$parts$terms[terms]), heading = heading)
}

# coxph() moves a term of cluster() from its formula to its call.
update.coxph <- function(object, formula. = NULL, ..., evaluate = TRUE) {
  origin <- if (.is_shared(object)) {
    list(call = unclass(object)$call, formula = formula(unclass(object)$terms))
  } else {
    plain <- .survival_parts(object)
    if (plain$frame$varies || .static(length(plain$frame$roles$cluster) > 0L)) .lacks("an update of this model")
    list(call = plain$call, formula = plain$frame$formula)
  }
  .fit_again(origin, formula., substitute(list(...)), evaluate, parent.frame())
}

.cox_by_row <- function(plain, values) .with_names(values, .held_element(plain$row_names, 1L))

# One column becomes a vector.
.cox_residual_matrix <- function(values, rows, columns) {
  if (.decided(ncol(values) == 1L)) return(.with_names(as.vector(values), rows))
  .with_dim(values, dim(values), list(rows, columns))
}

entry(residuals.coxph, method,
  probe(numbers, round(residuals(hazards(x), "deviance"), 6L), round(residuals(hazards(x), "dfbetas"), 6L))
)
residuals.coxph <- function(object, type = "martingale", ...) {
  if (...length() > 0L) .lacks("`collapse` or `weighted` for the residuals of a Cox model")
  types <- c("martingale", "deviance", "score", "schoenfeld", "dfbeta", "dfbetas", "scaledsch", "partial")
  type <- .static(match.arg(type, types))
  plain <- .survival_parts(object)
  status <- plain$model$status
  martingale <- unclass(object)$residuals
  if (type == "martingale") return(martingale)
  if (type == "deviance") {
    if (any(status == 1 & abs(martingale) < 1e-5 & martingale != 0)) .left_to_r("a row is fitted exactly")
    return(sign(martingale) * sqrt(-2 * (martingale + ifelse(status == 0, 0, log(status - martingale)))))
  }
  if (inherits(object, "coxph.null") || type %in% c("scaledsch", "partial")) .lacks("these residuals of a Cox model")
  plain <- .cox_parts(object)
  if (type == "schoenfeld") return(.schoenfeld_residuals(plain))
  rows <- .held_element(plain$row_names, 1L)
  scores <- .outlined(.cox_score_residuals, plain$model, plain$beta)
  if (type == "score") return(.cox_residual_matrix(scores, rows, plain$names))
  changes <- .weighted_by(plain$model$weights, scores %*% plain$naive)
  if (type == "dfbetas") {
    if (any(plain$aliased)) .left_to_r("a Cox model is singular")
    changes <- changes / rep(sqrt(.main_diagonal(plain$naive)), each = nrow(changes))
  }
  .cox_residual_matrix(changes, rows, NULL)
}

entry(residuals.coxph.null, method, probe(numbers, residuals(survival::coxph(survival::Surv(x, outcome) ~ 1))))
residuals.coxph.null <- function(object, ...) residuals.coxph(object, ...)

resid.coxph <- function(object, ...) residuals.coxph(object, ...)

.schoenfeld_residuals <- function(plain) {
  model <- plain$model
  if (length(model$sets$events) < 2L) .left_to_r("a Cox model has one event")
  means <- .cox_risk_means(model, .cox_hazards(model, .cox_predictor(model, plain$beta)))
  rows <- which(model$status == 1)
  rows <- rows[.order(model$sets$slots[rows])]
  excess <- .unchecked(.matrix_of_columns(length(rows), ncol(means), function(j) {
    own <- .cox_event_excess(model, means, j)
    function(e) own(rows[e])
  }))
  .cox_residual_matrix(excess, .later(function() as.character(model$sets$times[model$sets$events])), plain$names)
}

entry(fitted.coxph, method, probe(numbers, round(fitted(hazards(x)), 6L)))
fitted.coxph <- function(object, ...) unclass(object)$linear.predictors

# The centred model matrix for other data.
.cox_new_matrix <- function(plain, newdata) {
  if (!is.null(plain$strata) || !is.null(plain$clusters)) .lacks("new data for a Cox model with strata or clusters")
  if (any(plain$aliased)) .left_to_r("a Cox model is singular")
  frame <- plain$frame
  if (frame$varies) .lacks("new data for a formula that differs by item")
  variables <- lapply(.one_by_one(frame$parts$places), function(k) .model_variable(frame$variables[[.static(k)]]))
  x <- .new_model_matrix(list(formula = frame$roles$covariates, variables = variables), newdata)
  .grid(nrow(x), length(plain$means), function(i, j) x[i, j + 1L] - plain$means[j])
}

.cox_centred_in_strata <- function(plain) {
  x <- plain$model$x
  codes <- plain$strata$codes
  totals <- function(values) .sums_in_bins(.weighted_by(plain$model$weights, values), codes, plain$strata$count)
  sizes <- totals(rep(1, nrow(x)))
  for (j in seq_len(ncol(x))) x[, j] <- x[, j] - (totals(x[, j]) / sizes)[codes]
  x
}

entry(predict.coxph, method,
  probe(numbers, round(predict(hazards(x)), 6L), signif(predict(hazards(x), data.frame(response = 1:2), "risk"), 6L))
)
predict.coxph <- function(object, newdata = NULL, type = "lp", se.fit = FALSE, ..., reference = "strata") {
  type <- .static(match.arg(type, c("lp", "risk", "expected", "terms", "survival")))
  reference <- .static(match.arg(reference, c("strata", "sample", "zero")))
  se.fit <- .static(se.fit)
  if (...length() > 0L || type == "terms" || inherits(object, "coxph.null")) .lacks("these predictions of a Cox model")
  plain <- .survival_parts(object)
  fit <- unclass(object)
  if (type == "expected" || type == "survival") {
    if (se.fit || !is.null(newdata)) .lacks("expected events for new data, or with errors")
    expected <- .cox_parts(object)$model$status - fit$residuals
    return(if (type == "expected") expected else exp(-expected))
  }
  eta <- fit$linear.predictors
  on_scale <- if (type == "risk") exp else identity
  by_stratum <- reference == "strata" && !is.null(plain$strata)
  if (is.null(newdata) && !se.fit && !by_stratum && reference != "zero") return(on_scale(eta))
  if (!is.null(plain$model$offset)) .lacks("these predictions with an offset")
  if (is.null(newdata) || se.fit || reference == "zero") plain <- .cox_parts(object)
  x <- if (is.null(newdata)) plain$model$x else .cox_new_matrix(plain, newdata)
  if (by_stratum) x <- .cox_centred_in_strata(plain)
  if (reference == "zero") {
    if (all(plain$means == 0)) .left_to_r("the covariates are not centred")
    x <- x + rep(plain$means, each = nrow(x))
  }
  labels <- function() as.character(if (is.data.frame(newdata)) attr(newdata, "row.names") else seq_len(nrow(x)))
  by_row <- function(values) if (is.null(newdata)) .cox_by_row(plain, values) else .with_names(values, .later(labels))
  values <- on_scale(.times_vector(x, plain$beta))
  if (!se.fit) return(by_row(values))
  errors <- sqrt(rowSums(x %*% fit$var * x))
  list(fit = by_row(values), se.fit = by_row(if (type == "risk") errors * sqrt(values) else errors))
}
