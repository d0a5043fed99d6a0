# R itself runs this file's helpers, in set-up. They work out what a survival model's formula means for all items.

# Versions of the package differ on whether `survival::strata()` is a special term, or a plain factor.
.qualified_terms_are_special <- function() {
  rows <- list(time = 1:6, x = c(2, 1, 1, 3, 4, 2), group = c(1, 2, 2, 1, 2, 1))
  length(survival::coxph(survival::Surv(time) ~ x + survival::strata(group), rows)$coefficients) == 1L
}

# The variables that code reads, where a part such as `d$x` or `m[, 1]` counts as one.
.parts_read <- function(code) {
  if (is.name(code) || is.call(code) && deparse1(code[[1L]]) %in% c("$", "[", "[[")) return(deparse1(code))
  if (is.call(code)) unlist(lapply(as.list(code)[-1L], .parts_read))
}

# Whether formulas, or their texts, have a variable on both sides.
.are_circular <- function(formulas) {
  vapply(formulas, USE.NAMES = FALSE, function(code) {
    if (is.character(code)) code <- tryCatch(str2lang(code), error = function(condition) NULL)
    length(code) == 3L && any(.parts_read(code[[2L]]) %in% .parts_read(code[[3L]]))
  }, NA)
}

# The positions of the special variables. `covariates` is the formula without their own terms, but for strata that
# also interact, whose terms are `crossed`.
.survival_roles <- function(formula) {
  terms <- stats::terms(formula)
  variables <- as.list(attr(terms, "variables"))[-1L]
  heads <- vapply(variables, function(code) if (is.call(code)) deparse1(code[[1L]]) else "", "")
  if (any(heads %in% c("survival::strata", "survival::cluster")) && .qualified_terms_are_special()) {
    heads <- sub("^survival::", "", heads)
  }
  coding <- matrix(attr(terms, "factors"), length(variables))
  interacts <- rowSums(coding[, attr(terms, "order") > 1L, drop = FALSE]) > 0L
  is_special <- heads %in% c("strata", "cluster")
  without <- function(right, variable) call("-", right, variable)
  formula[[3L]] <- call("+", Reduce(without, variables[is_special & !interacts], formula[[3L]]), 1)
  labels <- .formula_variables(formula)
  list(
    strata = which(heads == "strata"), cluster = which(heads == "cluster"), aside = is_special & !interacts,
    groups = which(heads != "strata")[-1L], interacts = any(interacts), covariates = formula,
    crossed = which(labels$terms %in% labels$labels[is_special]),
    is_plain = !any(interacts & heads == "cluster") && all(rowSums(coding)[is_special] > 0L),
    is_circular = .are_circular(list(formula)),
    all_in_terms = all(rowSums(coding)[-1L] > 0L)
  )
}

.have_same_strata <- function(one, other) {
  outline <- function(formula) .formula_variables(formula)$labels[c(1L, .survival_roles(formula)$strata)]
  identical(outline(one), outline(other))
}

# It takes this call's mark so as to be asked again in every call.
.usual_mean_end <- function(call) getOption("survfit.rmean", "common")

# Those that follow ask the installed survival about what differs between its versions.
.further_cox_controls <- function() utils::tail(survival::coxph.control(), -6L)

.curves_keep_start <- function() "t0" %in% names(survival::survfit(survival::Surv(1:2) ~ 1))

.weighted_curve <- function(type = "log") {
  survival::survfit(survival::Surv(1:2) ~ 1, weights = c(1.5, 1), conf.type = type)
}

.weighted_curves_keep_counts <- function() "counts" %in% names(.weighted_curve())

.robust_limit_at_zero <- function(type) .weighted_curve(type)$lower[[2L]]

.cox_counts_subjects <- function() "n.id" %in% names(survival::coxph(survival::Surv(1:4) ~ c(1, 3, 0, 2), id = 1:4))

.sample_cox_curves <- function() {
  fit <- survival::coxph(survival::Surv(time) ~ x, data.frame(time = 1:4, x = c(1, 3, 0, 2)), model = TRUE)
  survival::survfit(fit, data.frame(x = 1:2))
}

.cox_limits_have_names <- function() !is.null(colnames(.sample_cox_curves()$lower))

.cox_curves_keep_data <- function() "newdata" %in% names(.sample_cox_curves())
