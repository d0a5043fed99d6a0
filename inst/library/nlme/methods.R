# What can be read from a fit of lme().

class_entry(c(ranef.lme, coef.lme, anova.lme, intervals.lme, random.effects, VarCov), pure_methods, of_package)

entry(fixef.lme, method, probe(clusters, round(nlme::fixef(by_lme(x)), 3L)))
fixef.lme <- function(object, ...) .fixed_effects(.lme_model(object))

.lme_effect_frame <- function(model, columns, label, class) {
  structure(
    .frame_of(columns, .later(model$design$groups$labels)),
    effectNames = names(columns), label = label, level = 1L, standardized = FALSE,
    grpNames = model$design$parts$group_name, class = c(class, "ranef.lme", "data.frame")
  )
}

entry(ranef.lme, method, probe(clusters, round(nlme::ranef(by_lme(x))[, 1L], 3L)))
ranef.lme <- function(object, ...) {
  .check_no_more(...length(), "ranef")
  model <- .lme_model(object)
  .lme_effect_frame(model, .effect_columns(model), "Random effects", NULL)
}

.one_column_of <- function(x, i, j) {
  if (missing(j) || length(j) != 1L) .lacks("several columns of this table; convert it with as.data.frame()")
  place <- .static(if (is.character(j)) match(j, names(x), 0L) else j)
  if (!place %in% seq_along(names(x))) .lacks("a column that does not exist")
  .frame_cells(.frame_of(list(column = unclass(x)[[place]]), .held_row_names(x)), i, 1L, NULL)
}

.as_plain_frame <- function(x) .with_class(x, "data.frame")

`[.ranef.lme` <- function(x, i, j) .one_column_of(x, i, j)
as.data.frame.ranef.lme <- function(x) .as_plain_frame(x)

entry(coef.lme, method, probe(clusters, round(coef(by_lme(x))[, 1L], 3L)))
coef.lme <- function(object, ...) {
  .check_no_more(...length(), "coef")
  model <- .lme_model(object)
  columns <- .group_coefficients(model, .static(union(model$design$frame$names, model$design$names)))
  .lme_effect_frame(model, columns, "Coefficients", "coef.lme")
}

coefficients.lme <- function(object, ...) coef(object, ...)

entry(getVarCov.lme, method, probe(clusters, round(nlme::getVarCov(by_lme(x))[1L], 3L)))
getVarCov.lme <- function(obj, ..., type = "random.effects") {
  .check_no_more(...length() + (.static(type) != "random.effects"), "getVarCov")
  model <- .lme_model(obj)
  structure(
    .labelled_square(.random_covariance(model), model$design$names),
    class = c("random.effects", "VarCov"), group.levels = model$design$parts$group_name
  )
}

entry(vcov.lme, method, probe(clusters, round(vcov(by_lme(x)), 4L)))
vcov.lme <- function(object, ...) unclass(object)$varFix

entry(sigma.lme, method, probe(clusters, round(sigma(by_lme(x)), 3L)))
sigma.lme <- function(object, ...) unclass(object)$sigma

entry(nobs.lme, method, probe(clusters, nobs(by_lme(x))))
nobs.lme <- function(object, ...) .lme_model(object)$products$n

entry(logLik.lme, method, probe(clusters, round(c(logLik(by_lme(x))), 3L)))
logLik.lme <- function(object, ...) {
  .check_no_more(...length(), "logLik")
  model <- .lme_model(object)
  n <- model$products$n
  structure(
    unclass(object)$logLik,
    nall = n, nobs = as.double(n - model$restricted * model$p), df = as.double(.mixed_parameter_count(model)),
    class = "logLik"
  )
}

entry(deviance.lme, method, probe(clusters, round(c(deviance(by_lme(x, method = "ML"))), 3L)))
deviance.lme <- function(object, ...) {
  if (.lme_model(object)$restricted) .lacks("the deviance of a fit by REML")
  likelihood <- logLik.lme(object)
  .shaped_like(-2 * unclass(object)$logLik, likelihood)
}

AIC.lme <- function(object, ..., k = 2) .mixed_information(list(object, ...), .code_of(object, ...), "AIC", k)
BIC.lme <- function(object, ...) .mixed_information(list(object, ...), .code_of(object, ...), "BIC", NULL)

.is_level_of_groups <- function(level) {
  if (length(level) != 1L || !.static(level) %in% 0:1) .unsupported("`level` must be 0 or 1")
  .static(level) == 1
}

.named_by_group <- function(model, values, codes, label) {
  structure(.with_names(values, .later(function() model$design$groups$labels()[codes])), label = label)
}

.lme_rows <- function(model, values, label) .named_by_group(model, values, model$design$groups$codes, label)

entry(fitted.lme, method, probe(clusters, round(fitted(by_lme(x)), 2L)))
fitted.lme <- function(object, level = 1L, ...) {
  .check_no_more(...length(), "fitted")
  model <- .lme_model(object)
  .lme_rows(model, .fitted_by_level(model, .is_level_of_groups(level)), "Fitted values")
}

fitted.values.lme <- function(object, ...) fitted.lme(object, ...)

entry(residuals.lme, method, probe(clusters, round(residuals(by_lme(x), type = "pearson"), 2L)))
residuals.lme <- function(object, level = 1L, type = c("response", "pearson", "normalized"), ...) {
  .check_no_more(...length(), "residuals")
  type <- match.arg(type)
  model <- .lme_model(object)
  values <- model$design$y - .fitted_by_level(model, .is_level_of_groups(level))
  if (type == "response") return(.lme_rows(model, values, "Residuals"))
  .lme_rows(model, values / model$sigma, "Standardized residuals")
}

resid.lme <- function(object, ...) residuals.lme(object, ...)

entry(predict.lme, method, probe(clusters, round(predict(by_lme(x), data.frame(visit = 1:2, cluster = 3L)), 2L)))
predict.lme <- function(object, newdata, level = 1L, ...) {
  .check_no_more(...length(), "predict")
  if (missing(newdata)) return(fitted.lme(object, level))
  model <- .lme_model(object)
  values <- .new_fixed_values(model, newdata)
  if (!.is_level_of_groups(level)) return(structure(values, label = "Predicted values"))
  codes <- .new_group_codes(model, newdata)
  if (anyNA(codes)) .left_to_r("`newdata` has new groups")
  .named_by_group(model, values + .new_group_values(model, newdata, codes), codes, "Predicted values")
}

# For tests, the residual variance of a fit by ML is put on the degrees of freedom that REML gives it.
.variance_adjustment <- function(model, adjusts) {
  if (adjusts && !model$restricted) model$products$n / (model$products$n - model$p) else 1
}

.positive_df <- function(df) {
  if (any(df <= 0)) .left_to_r("a test has no degrees of freedom")
  .bare(df)
}

.lme_t_table <- function(model, adjusts) {
  errors <- .fixed_errors(model) * sqrt(.variance_adjustment(model, adjusts))
  df <- .positive_df(.lme_df(model$design)$X)
  ratios <- model$beta / errors
  labels <- list(model$design$frame$names, c("Value", "Std.Error", "DF", "t-value", "p-value"))
  .with_dim(c(model$beta, errors, df, ratios, 2 * pt(-abs(ratios), df)), c(model$p, 5L), labels)
}

entry(summary.lme, method, probe(clusters, round(summary(by_lme(x, method = "ML"))$tTable, 2L)))
summary.lme <- function(object, adjustSigma = TRUE, ...) {
  .check_no_more(...length(), "summary")
  model <- .lme_model(object)
  fields <- .lme_fields(model, unclass(object)$method)
  fields$residuals <- .later(function() {
    quartiles <- quantile(.bare(residuals.lme(object, type = "pearson")), names = FALSE)
    .with_names(quartiles, c("Min", "Q1", "Med", "Q3", "Max"))
  })
  more <- list(
    corFixed = .later(function() .fixed_covariance(model) / tcrossprod(.fixed_errors(model))),
    tTable = .lme_t_table(model, adjustSigma), BIC = BIC.lme(object), AIC = AIC.lme(object)
  )
  structure(c(fields, more), gpuapply.plain = model, class = c("summary.lme", "lme"))
}

entry(coef.summary.lme, method, probe(clusters, round(coef(summary(by_lme(x))), 2L)))
coef.summary.lme <- function(object, ...) unclass(object)$tTable

entry(intervals.lme, method, probe(clusters, round(nlme::intervals(by_lme(x), which = "fixed")$fixed[1L, ], 2L)))
intervals.lme <- function(object, level = 0.95, which = c("all", "var-cov", "fixed"), ...) {
  which <- match.arg(which)
  if (which == "var-cov") .unsupported("intervals() gives only those of the fixed effects")
  model <- .lme_model(object)
  if (which == "all" && !model$is_clear_of_zero) .left_to_r("lme() may have no intervals for its variances")
  reach <- .fixed_errors(model) * qt((1 + level) / 2, .positive_df(.lme_df(model$design)$X))
  labels <- list(model$design$frame$names, c("lower", "est.", "upper"))
  limits <- .with_dim(c(model$beta - reach, model$beta, model$beta + reach), c(model$p, 3L), labels)
  fields <- list(fixed = structure(limits, label = "Fixed effects:"))
  if (.static(which) == "all") fields <- c(fields, .refused_fields(c("reStruct", "sigma")))
  structure(fields, level = level, class = "intervals.lme")
}
