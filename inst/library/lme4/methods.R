# What can be read from a fit of lmer().

class_entry(c(summary.merMod, VarCorr.merMod, vcmat_us, ranef.mer, coef.mer), pure_methods, of_package)

entry(fixef.merMod, method, probe(clusters, round(lme4::fixef(by_lmer(x)), 3L)))
fixef.merMod <- function(object, add.dropped = FALSE, ...) .fixed_effects(.lmer_model(object))

.by_group_name <- function(model, value) .with_names(list(value), .static(model$design$parts$group_name))

# The places among all random effects of those of each term.
.block_places <- function(design) {
  lapply(seq_along(design$sizes), function(b) .static(sum(design$sizes[seq_len(b - 1L)]) + seq_len(design$sizes[b])))
}

.posterior_variances <- function(model) {
  if (length(model$design$sizes) > 1L) .lacks("the conditional variances of several terms")
  q <- model$products$q
  .with_dim(.conditional_covariances(model) * model$sigma^2, c(q, q, model$products$count))
}

entry(ranef.merMod, method, probe(clusters, round(attr(lme4::ranef(by_lmer(x))$cluster, "postVar"), 3L)))
ranef.merMod <- function(object, condVar = TRUE, ...) {
  .check_no_more(...length(), "ranef")
  model <- .lmer_model(object)
  effects <- .frame_of(.effect_columns(model), .later(model$design$groups$labels))
  if (.static(condVar)) attr(effects, "postVar") <- .later(function() .posterior_variances(model))
  .with_class(.by_group_name(model, effects), "ranef.mer")
}

entry(coef.merMod, method, probe(clusters, round(coef(by_lmer(x))$cluster[[1L]], 3L)))
coef.merMod <- function(object, ...) {
  .check_no_more(...length(), "coef")
  model <- .lmer_model(object)
  fixed <- .static(model$design$frame$names)
  columns <- .group_coefficients(model, .static(c(setdiff(model$design$names, fixed), fixed)))
  .with_class(.by_group_name(model, .frame_of(columns, .later(model$design$groups$labels))), "coef.mer")
}

coefficients.merMod <- function(object, ...) coef(object, ...)

.covariance_block <- function(covariance, labels) {
  spreads <- .quiet_sqrt(.diagonal_of(covariance, FALSE))
  correlation <- .grid(length(labels), length(labels), function(i, j) {
    .pick(i == j, 1, covariance[i, j] / spreads[i] / spreads[j])
  })
  structure(
    .labelled_square(covariance, labels),
    class = .static(.covariance_block_class()),
    stddev = .with_names(spreads, labels), correlation = .labelled_square(correlation, labels)
  )
}

entry(VarCorr.merMod, method, probe(clusters, {
  block <- lme4::VarCorr(by_lmer(x))$cluster
  list(round(attr(block, "stddev"), 3L), sort(names(attributes(block))), class(block))
}))
VarCorr.merMod <- function(x, ...) {
  .check_no_more(...length(), "VarCorr")
  model <- .lmer_model(x)
  design <- model$design
  covariance <- .random_covariance(model)
  blocks <- lapply(.block_places(design), function(places) {
    .covariance_block(covariance[places, places, drop = FALSE], .static(design$names[places]))
  })
  names(blocks) <- .static(.term_names_of_groups(design$parts$group_name, length(blocks)))
  structure(blocks, sc = model$sigma, useSc = TRUE, class = "VarCorr.merMod")
}

entry(as.data.frame.VarCorr.merMod, method, probe(clusters, round(as.data.frame(lme4::VarCorr(by_lmer(x)))$vcov, 3L)))
as.data.frame.VarCorr.merMod <- function(x, ...) {
  .check_no_more(...length(), "as.data.frame")
  blocks <- lapply(unclass(x), unclass)
  layout <- .variance_rows(lapply(blocks, function(block) .static(rownames(block))))
  listed <- function(diagonal, rest) {
    values <- lapply(blocks, function(block) c(diagonal(block), rest(block)[lower.tri(block)]))
    unlist(values, use.names = FALSE)
  }
  columns <- list(
    grp = .static(layout$grp), var1 = .static(layout$var1), var2 = .static(layout$var2),
    vcov = c(listed(diag, identity), attr(x, "sc")^2),
    sdcor = c(listed(function(block) attr(block, "stddev"), function(block) attr(block, "correlation")), attr(x, "sc"))
  )
  .frame_of(columns, .numbered_rows(length(columns$grp)))
}

entry(sigma.merMod, method, probe(clusters, round(sigma(by_lmer(x)), 3L)))
sigma.merMod <- function(object, ...) .lmer_model(object)$sigma

entry(vcov.merMod, method, probe(clusters, round(vcov(by_lmer(x))[2L, 2L], 4L)))
vcov.merMod <- function(object, ...) {
  .check_no_more(...length(), "vcov")
  .as_dense_matrix(.fixed_covariance(.lmer_model(object)))
}

entry(nobs.merMod, method, probe(clusters, nobs(by_lmer(x))))
nobs.merMod <- function(object, ...) .lmer_model(object)$products$n

entry(df.residual.merMod, method, probe(clusters, df.residual(by_lmer(x))))
df.residual.merMod <- function(object, ...) nobs(object) - .mixed_parameter_count(.lmer_model(object))

entry(logLik.merMod, method, probe(clusters, round(c(logLik(by_lmer(x))), 3L)))
logLik.merMod <- function(object, REML = NULL, ...) {
  model <- .lmer_model(object)
  value <- -model$criterion(if (is.null(REML)) model$restricted else REML) / 2
  n <- model$products$n
  attributes(value) <- list(nobs = n, nall = n, df = .mixed_parameter_count(model), class = "logLik")
  value
}

entry(deviance.merMod, method, probe(clusters, round(deviance(by_lmer(x), REML = FALSE), 3L)))
deviance.merMod <- function(object, REML = NULL, ...) {
  model <- .lmer_model(object)
  if (is.null(REML) && model$restricted) {
    warning("deviance() is deprecated for REML fits")
  } else if (isTRUE(REML)) {
    .lacks("deviance() with `REML = TRUE`")
  }
  model$criterion(is.null(REML) && model$restricted)
}

entry(c(`lme4::REMLcrit`, `lme4::isREML`, `lme4::ngrps`), pure, inexact, continuous,
  probe(clusters, round(f(by_lmer(x)), 3L))
)
`lme4::REMLcrit` <- function(object) .needs_a_mixed_model()
`lme4::isREML` <- function(x, ...) .needs_a_mixed_model()
`lme4::ngrps` <- function(object, ...) .needs_a_mixed_model()

REMLcrit.merMod <- function(object) .lmer_model(object)$criterion(TRUE)

entry(isREML.merMod, method, probe(clusters, lme4::isREML(by_lmer(x))))
isREML.merMod <- function(x, ...) .lmer_model(x)$restricted

entry(ngrps.merMod, method, probe(clusters, lme4::ngrps(by_lmer(x))))
ngrps.merMod <- function(object, ...) {
  model <- .lmer_model(object)
  unlist(.by_group_name(model, as.double(model$products$count)))
}

AIC.merMod <- function(object, ..., k = 2) .mixed_information(list(object, ...), .code_of(object, ...), "AIC", k)
BIC.merMod <- function(object, ...) .mixed_information(list(object, ...), .code_of(object, ...), "BIC", NULL)

entry(fitted.merMod, method, probe(clusters, round(fitted(by_lmer(x)), 2L)))
fitted.merMod <- function(object, ...) {
  model <- .lmer_model(object)
  model$design$frame$by_row(.fitted_by_level(model, TRUE))
}

fitted.values.merMod <- function(object, ...) fitted(object)

entry(residuals.merMod, method, probe(clusters, round(residuals(by_lmer(x), scaled = TRUE), 2L)))
residuals.merMod <- function(object, type = "response", scaled = FALSE, ...) {
  type <- match.arg(type, c("working", "response", "deviance", "pearson"))
  model <- .lmer_model(object)
  values <- model$design$y - .fitted_by_level(model, TRUE)
  weights <- model$design$weights
  if (type %in% c("deviance", "pearson") && !is.null(weights)) values <- values * sqrt(weights)
  model$design$frame$by_row(if (scaled) values / model$sigma else values)
}

resid.merMod <- function(object, ...) residuals(object, ...)

entry(predict.merMod, method,
  probe(clusters, round(predict(by_lmer(x), data.frame(visit = 1:2, cluster = 3L)), 2L))
)
predict.merMod <- function(object, newdata = NULL, ..., re.form = NULL, type = c("link", "response"),
                           allow.new.levels = FALSE) {
  .check_no_more(...length(), "predict")
  type <- match.arg(type)
  model <- .lmer_model(object)
  with_groups <- is.null(re.form)
  if (!with_groups && !.static(.leaves_out_groups(re.form))) .unsupported("`re.form` must be NULL, NA or ~0")
  if (is.null(newdata)) {
    if (!with_groups && !is.null(model$design$frame$offset)) .lacks("predictions with an offset")
    return(model$design$frame$by_row(.fitted_by_level(model, with_groups)))
  }
  values <- .new_fixed_values(model, newdata)
  if (with_groups) {
    codes <- .new_group_codes(model, newdata)
    if (anyNA(codes) && !allow.new.levels) stop("new levels detected in newdata")
    values <- values + .new_group_values(model, newdata, replace(codes, is.na(codes), 1L)) * !is.na(codes)
  }
  .with_names(values, .later(function() as.character(attr(newdata, "row.names"))))
}

entry(confint.merMod, method, probe(clusters, round(confint(by_lmer(x), method = "Wald"), 2L)))
confint.merMod <- function(object, parm, level = 0.95, method = c("profile", "Wald", "boot"), ..., quiet = FALSE) {
  .check_no_more(...length(), "confint")
  if (match.arg(method) != "Wald") .unsupported("confint() of a mixed model takes only `method = \"Wald\"`")
  model <- .lmer_model(object)
  variances <- c(sprintf(".sig%02d", seq_along(model$products$rows)), ".sigma")
  labels <- c(variances, model$design$frame$names)
  tails <- c(1 - level, 1 + level) / 2
  reach <- c(rep(NA, length(variances)), .fixed_errors(model))
  centres <- c(rep(NA, length(variances)), model$beta)
  percents <- .percent_labels(tails)
  limits <- .with_dim(centres + outer(reach, qnorm(tails)), c(length(labels), 2L), list(labels, percents))
  if (missing(parm)) return(limits)
  if (.static(identical(parm, "beta_"))) parm <- labels[-seq_along(variances)]
  rows <- if (is.character(parm)) match(parm, labels) else parm
  if (anyNA(rows) || is.unsorted(rows, strictly = TRUE) || any(rows <= length(variances))) {
    .unsupported("`parm` must give fixed effects, in their order")
  }
  limits[rows, , drop = FALSE]
}

.criteria_of_fit <- function(object) {
  model <- .lmer_model(object)
  criterion <- model$criterion(model$restricted)
  if (model$restricted) return(c(REML = criterion))
  .with_names(
    c(AIC(object), BIC(object), -criterion / 2, criterion, df.residual(object)),
    c("AIC", "BIC", "logLik", .static(.lmer_deviance_label()), "df.resid")
  )
}

entry(summary.merMod, method, probe(clusters, round(summary(by_lmer(x))$coefficients, 2L)))
summary.merMod <- function(object, correlation = NULL, ...) {
  .check_no_more(...length(), "summary")
  model <- .lmer_model(object)
  errors <- .fixed_errors(model)
  labels <- list(model$design$frame$names, c("Estimate", "Std. Error", "t value"))
  .with_class(c(
    .refused_fields(c("methTitle", "objClass", "devcomp")),
    list(
      isLmer = TRUE, useScale = TRUE, logLik = .later(function() logLik(object)), family = NULL, link = NULL,
      ngrps = .later(function() lme4::ngrps(object)),
      coefficients = .with_dim(c(model$beta, errors, model$beta / errors), c(model$p, 3L), labels),
      sigma = model$sigma, vcov = .later(function() vcov(object)),
      varcor = .later(function() lme4::VarCorr(object)), AICtab = .later(function() .criteria_of_fit(object)),
      call = .refused_field("call"), residuals = .later(function() residuals(object, "pearson", TRUE))
    ),
    .refused_fields(.static(.last_summary_fields()))
  ), "summary.merMod")
}

coef.summary.merMod <- function(object, ...) unclass(object)$coefficients
coefficients.summary.merMod <- function(object, ...) unclass(object)$coefficients

entry(model.matrix.merMod, method, probe(clusters, colSums(model.matrix(by_lmer(x)))))
model.matrix.merMod <- function(object, ...) {
  .check_no_more(...length(), "model.matrix")
  .lmer_model_matrix(.lmer_model(object))
}

.lmer_model_matrix <- function(model) {
  x <- .labelled_model_matrix(model$design$frame)
  attr(x, "msgScaleX") <- .refused_field("msgScaleX")
  x
}

entry(`lme4::getME`, pure, inexact, continuous, probe(clusters, round(f(by_lmer(x), "theta"), 3L)))
`lme4::getME` <- function(object, name, ...) .needs_a_mixed_model()

entry(getME.merMod, method, probe(clusters, round(lme4::getME(by_lmer(x), "beta"), 3L)))
getME.merMod <- function(object, name, ...) {
  model <- .lmer_model(object)
  design <- model$design
  products <- model$products
  switch(.static(name),
    theta = .with_names(model$theta, .theta_names(design$parts$group_name, design$names, design$sizes)),
    beta = model$beta,
    fixef = .fixed_effects(model),
    sigma = model$sigma,
    X = .lmer_model_matrix(model),
    y = design$y,
    mu = .fitted_by_level(model, TRUE),
    lower = ifelse(products$rows == products$columns, 0, -Inf),
    n = ,
    N = products$n,
    p = model$p,
    .unsupported(.static(paste0("getME() cannot give `", name, "`")))
  )
}
