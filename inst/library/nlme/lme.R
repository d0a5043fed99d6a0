# lme() with one grouping factor (Pinheiro and Bates, Mixed-Effects Models in S and S-PLUS, 2000, chapter 2).

class_entry(c(lme, summary.lme), pure_methods, of_package)

entry(`nlme::lmeControl`, pure)

class_entry(c(pdMat, pdDiag, pdLogChol, pdSymm), pure_methods, of_package)

# One that has no values yet.
.covariance_form <- function(value, class) {
  if (!inherits(value, "formula")) .unsupported("a form of covariance takes a formula")
  structure(numeric(), class = c(class, "pdMat"), formula = value, Dimnames = list(NULL, NULL))
}

entry(c(`nlme::pdDiag`, `nlme::pdLogChol`, `nlme::pdSymm`), probe(counts, class(f(~ visit)), length(f(~ visit))))
`nlme::pdDiag` <- function(value) .covariance_form(value, "pdDiag")
`nlme::pdLogChol` <- function(value) .covariance_form(value, c("pdLogChol", "pdSymm"))
`nlme::pdSymm` <- function(value) .covariance_form(value, "pdSymm")

.lme_model <- function(object) {
  model <- attr(object, "gpuapply.plain")
  if (is.null(model)) .needs_a_mixed_model()
  model
}

# lme() searches among logarithms. Where a lone variance is 0, it stops at one too small to matter. With several
# parameters on or near such an edge, it often fails to converge.
.lme_minimum <- function(products, restricted) {
  minimum <- .newton_minimum(products, restricted)
  theta <- minimum$theta
  if (any(abs(theta) > 300 * products$units)) .left_to_r("lme()'s search may end elsewhere")
  if (length(theta) == 1L) {
    .check_one_maximum(products, restricted, theta)
    if (minimum$hessian[1L] * products$units^2 < 0.05 && theta < products$units) {
      .left_to_r("lme()'s search may end elsewhere")
    }
    return(list(theta = max(theta, 2e-5 * products$units), is_clear = theta^2 * minimum$hessian[1L] > 0.1))
  }
  variances <- 2 * rowSums(.upper_inverse(.cholesky_root(minimum$hessian))^2)
  if (!isTRUE(all(.diagonal_parameters(products, theta^2 / variances) > 0.05))) {
    .left_to_r("the random effects of lme() are all but singular")
  }
  list(theta = theta, is_clear = TRUE)
}

# Whether each column of the fixed effects varies within groups, and whether it is one constant.
.column_levels <- function(design) {
  x <- design$frame$x
  codes <- design$groups$codes
  firsts <- match(seq_len(design$groups$count), codes)[codes]
  is_inner <- .tabulate(ncol(x), function(j) any(x[, j] != x[firsts, j]))
  for (variable in design$frame$variables) {
    if (!is.null(variable$recurrence) && !.is_shared(variable$values)) .lacks("degrees of freedom for poly()")
  }
  list(is_inner = is_inner, is_constant = .tabulate(ncol(x), function(j) all(x[, j] == x[1L, j])))
}

# Each level's units, less those of the level above it and the coefficients that it estimates (section 2.4.2).
.denominator_df <- function(design, is_inner, is_constant) {
  count <- design$groups$count
  has_intercept <- any(is_constant)
  within <- length(design$y) - count - sum(is_inner) + !has_intercept
  between <- count - sum(!is_inner)
  as.double(ifelse(is_constant, max(within, between), ifelse(is_inner, within, between)))
}

.lme_terms <- function(frame) {
  list(labels = c(if (frame$intercept) "(Intercept)", frame$term_labels), of_columns = frame$assign + frame$intercept)
}

.lme_df <- function(design) {
  levels <- .column_levels(design)
  terms <- .lme_terms(design$frame)
  in_inner_term <- (tabulate(terms$of_columns[levels$is_inner], length(terms$labels)) > 0L)[terms$of_columns]
  first_columns <- match(seq_along(terms$labels), terms$of_columns)
  by_term <- .denominator_df(design, in_inner_term, levels$is_constant)[first_columns]
  list(
    X = .with_names(.denominator_df(design, levels$is_inner, levels$is_constant), design$frame$names),
    terms = .with_names(by_term, terms$labels)
  )
}

.by_row_and_level <- function(model, values) {
  labels <- list(.held_names(model$design$frame$by_row(model$design$y)), c("fixed", model$design$parts$group_name))
  .with_dim(values, c(model$products$n, 2L), labels)
}

.lme_fields <- function(model, method) {
  design <- model$design
  fitted <- function() .by_row_and_level(model, c(.fitted_by_level(model, FALSE), .fitted_by_level(model, TRUE)))
  random <- function() {
    effects <- .group_effects(model)
    .by_group_name(model, .with_dim(effects, dim(effects), list(.later(design$groups$labels), design$names)))
  }
  levels <- .static(c(design$parts$group_name, "X", "y"))
  dims <- list(
    N = model$products$n, Q = 1L, qvec = .refused_field("qvec"),
    ngrps = .with_names(c(design$groups$count, 1L, 1L), levels), ncol = .refused_field("ncol")
  )
  list(
    modelStruct = .refused_field("modelStruct"), dims = dims, contrasts = .refused_field("contrasts"),
    coefficients = list(fixed = .fixed_effects(model), random = .later(random)),
    varFix = .later(function() .fixed_covariance(model)), sigma = model$sigma, apVar = .refused_field("apVar"),
    logLik = -model$criterion(model$restricted) / 2, numIter = NULL, groups = .refused_field("groups"),
    call = .refused_field("call"), terms = .refused_field("terms"), method = method, fitted = .later(fitted),
    residuals = .later(function() structure(design$y - fitted(), std = rep(model$sigma, model$products$n))),
    fixDF = .later(function() c(.lme_df(design), .refused_fields("assign"))),
    na.action = .later(function() if (design$frame$omits) design$frame$na_action), data = .refused_field("data")
  )
}

# Given data, lme() looks for no variable in FUN. Given none, it looks in the frame that calls it.
.check_lme_variables <- function(parts, data, is_local) {
  if (is.null(data)) {
    if (!is_local) .unsupported("lme() needs `data`, unless its formulas are written in the call")
  } else if (!is.data.frame(data) || !.static(all(parts$variables %in% names(data)))) {
    .unsupported("all variables of lme() must be columns of a data frame")
  }
}

# The `formula` of the random effects, the `form` of their covariance, and the `group` that names them in a list.
.lme_effects <- function(random) {
  is_listed <- is.list(random) && !is.object(random) && length(random) == 1L && !is.null(names(random))
  given <- if (is_listed) random[[1L]] else random
  formula <- if (inherits(given, "pdMat")) attr(given, "formula") else given
  if (!.is_shared(formula)) .unsupported("all items must share the argument `random` of lme()")
  list(formula = formula, form = .static(class(given)[[1L]]), group = if (is_listed) .static(names(random)))
}

entry(`nlme::lme`, inexact, solver, forces_first_late, options(na.action, contrasts),
  probe(clusters, round(f(x ~ visit, data.frame(x, visit, cluster), ~ 1 | cluster, method = "ML")$sigma, 3L))
)
`nlme::lme` <- function(fixed, data = NULL, random, correlation = NULL, weights = NULL, subset,
                        method = c("REML", "ML"), na.action = "na.fail", control = NULL, contrasts = NULL,
                        keep.data = TRUE) {
  if (!is.null(correlation) || !is.null(weights) || !is.null(contrasts)) {
    .unsupported("lme() takes none of `correlation`, `weights` and `contrasts`")
  }
  if (is.character(fixed)) stop("no applicable method for 'lme'")
  if (missing(random)) .lacks("lme() with no `random`")
  effects <- .lme_effects(random)
  unknown <- .static(.unknown_lme_setting(control))
  if (unknown != "") .unsupported(.static(paste0("lme() cannot follow `", unknown, "`")))
  method <- match.arg(method)
  subset <- if (!missing(subset)) .within(data, subset, fixed)
  design <- .by_shared_formula(fixed, data, function(fixed, data, renaming) {
    parts <- .lme_parts(fixed, effects$formula, effects$group, effects$form)
    if (is.null(parts)) .unsupported("lme() takes one variable for its groups, and no offset")
    .check_lme_variables(parts, data, .static(.is_written_in_fun(fixed)))
    .mixed_design(parts, data, NULL, NULL, subset, na.action, NULL, renaming)
  })
  q <- length(design$names)
  sizes <- tabulate(design$groups$codes, design$groups$count)
  if (length(sizes) < 2L || max(sizes) <= q) .left_to_r("there are too few groups, or rows")
  restricted <- .decided(method == "REML")
  products <- .mixed_products(design, if (.static(design$parts$is_diagonal)) rep(1L, q) else q)
  minimum <- .lme_minimum(products, restricted)
  model <- .mixed_model(design, products, minimum$theta, restricted)
  model$is_clear_of_zero <- minimum$is_clear
  call <- sys.call()
  model$origin <- function() list(call = .full_call(call, "nlme::lme"), formula = fixed)
  structure(.lme_fields(model, method), gpuapply.plain = model, class = "lme")
}

entry(update.lme, method, probe(clusters, {
  lme.formula <- nlme::lme.formula
  fit <- nlme::lme(x ~ visit, data.frame(x, visit, cluster), ~ 1 | cluster)
  round(update(fit, . ~ 1, method = "ML")$sigma, 3L)
}))
update.lme <- function(object, fixed. = NULL, ..., evaluate = TRUE) {
  if (!.static(evaluate)) .unsupported("update() always fits the model")
  .updated_mixed_fit(.lme_model(object)$origin(), "fixed", fixed., substitute(list(...)), parent.frame())
}
