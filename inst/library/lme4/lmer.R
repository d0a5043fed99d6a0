# lmer() with one grouping factor, and the checks that lme4 makes of the data and of the fit.

# R's fit is an S4 object. Here it is a list, which FUN can neither open nor return.
class_entry(lmerMod, pure_methods, of_package)
class_entry(merMod, pure_methods, of_package, s4_parent)

entry(c(`lme4::lmerControl`, `lme4::.makeCC`), pure)

.lmer_model <- function(object) {
  if (.is_shared(object) || !inherits(object, "lmerMod")) .needs_a_mixed_model()
  unclass(object)$model
}

# `notes` says what lme4's checks found, and `origin()` how the fit was called. A fit made again by ML has neither.
.lmer_fit <- function(model, settings, notes = NULL, origin = NULL) {
  slots <- .later(function() .unsupported("FUN can return parts of a fit of lmer(), but not the whole fit"))
  fields <- list(slots = slots, model = model, settings = settings, notes = notes, origin = origin)
  .with_class(fields, c("lmerMod", "merMod"))
}

.singular_fit_text <- function() "boundary (singular) fit: see help('isSingular')"

`$.merMod` <- function(x, name) stop("$ operator not defined for this S4 class")
`[[.merMod` <- function(x, ...) stop("this S4 class is not subsettable")
`[.merMod` <- function(x, ...) stop("object of type 'S4' is not subsettable")
length.merMod <- function(x) 1L

# Columns other than those of 0 and 1 may not differ in spread from 1, or from each other, by a factor of 1000.
.check_predictor_scales <- function(x) {
  low <- high <- 1
  for (j in seq_len(ncol(x))) {
    column <- x[, j]
    if (all(column == 0 | column == 1)) next
    spread <- sqrt(sum((column - mean(column))^2) / (length(column) - 1))
    low <- min(low, spread)
    high <- max(high, spread)
  }
  if (isTRUE(abs(high / low - 1000) < 1e-6)) .left_to_r("a predictor's scale is at lme4's limit")
  if (isTRUE(high > 1000 * low)) warning("Some predictor variables are on very different scales: consider rescaling")
}

.check_lmer_design <- function(design, settings) {
  count <- design$groups$count
  if (count < 2L || length(design$y) <= count * max(design$sizes)) .left_to_r("there are too few groups, or rows")
  if (!is.null(design$weights) && any(design$weights <= 0)) .left_to_r("a weight is not positive")
  if (.static(settings$checks_scales)) .check_predictor_scales(design$frame$x)
}

.diagonal_parameters <- function(products, theta) theta[.static(which(products$rows == products$columns))]

# Where the likelihood is all but flat, or very steep, lme4's search stops short, or its checks warn.
.lmer_by_newton <- function(products, restricted, start = NULL) {
  minimum <- .newton_minimum(products, restricted, start)
  theta <- minimum$theta
  if (length(theta) == 1L) .check_one_maximum(products, restricted, theta)
  theta <- theta * (abs(theta) > 1e-7)
  least <- min(.diagonal_parameters(products, theta))
  bends <- .diagonal_of(minimum$hessian, FALSE)
  if (least > 0 && least < 0.005 || max(bends) > 1e5 || min(bends) < 0.01 * (least == 0) || max(abs(theta)) > 25) {
    .left_to_r("lme4's search may end elsewhere, or warn")
  }
  theta
}

# lme4 tries a variance that is all but 0 at 0, and searches again from one that is 0 if the way up is downhill.
.settled_on_edges <- function(criterion, theta, is_bounded) {
  for (i in seq_len(.rolled(length(theta)))) {
    if (!is_bounded[i] || theta[i] >= 1e-5) next
    tried <- c(theta[i], 1e-5 * (theta[i] == 0))
    values <- .tabulate(.rolled(2L), function(k) criterion(replace(theta, i, tried[k])))
    if (values[2L] < values[1L] && theta[i] == 0) .left_to_r("lme4 searches again")
    if (values[2L] < values[1L]) theta[i] <- 0
  }
  theta
}

.has_lmer_converged <- function(criterion, theta) {
  local <- .central_derivatives(criterion, theta, rep(1, length(theta)), 1e-4)
  root <- .cholesky_root(local$hessian)
  inverse <- .upper_inverse(root)
  # The two traces bound the extreme eigenvalues.
  traces <- c(sum(.diagonal_of(local$hessian, FALSE)), sum(inverse^2))
  if (!.is_whole_root(root) || !(max(traces[1L], 100 * traces[2L], traces[1L] * traces[2L]) < 9e5)) {
    .left_to_r("lme4 may find the model nearly unidentifiable")
  }
  steepest <- max(pmin(abs(local$gradient), abs(.applied_to(inverse, local$gradient))))
  if (abs(steepest - 0.002) < 2e-5) .left_to_r("lme4 may find that it has not converged")
  if (steepest > 0.002) warning("Model failed to converge with max|grad| = ", steepest)
  steepest <= 0.002
}

# The settings are those that lme4 leaves to the packages nloptr and minqa.
.lmer_by_bobyqa <- function(products, restricted, settings) {
  criterion <- .criterion_function(products, restricted)
  is_bounded <- products$rows == products$columns
  n <- length(is_bounded)
  search <- if (.static(settings$is_default_optimizer)) {
    list(steps = ifelse(is_bounded, 0.75, 1), count = 2L * n + 1L, finest = 1e-4, least_gain = 1e-8)
  } else {
    list(steps = rep(0.2, n), count = n + 2L, finest = 1e-6, least_gain = 0)
  }
  scaled <- .bobyqa(
    function(at) criterion(at * search$steps), is_bounded / search$steps, ifelse(is_bounded, 0, -Inf),
    search$count, search$finest, search$least_gain
  )
  theta <- .settled_on_edges(criterion, scaled * search$steps, is_bounded)
  is_checked <- .static(settings$checks_fit) && min(.diagonal_parameters(products, theta)) >= 1e-4
  list(theta = theta, has_converged = !is_checked || .has_lmer_converged(criterion, theta))
}

# Along one parameter, lme4's search finds the minimum itself.
.lmer_search <- function(products, restricted, settings) {
  if (length(products$rows) == 1L) return(list(theta = .lmer_by_newton(products, restricted), has_converged = TRUE))
  .lmer_by_bobyqa(products, restricted, settings)
}

.fitted_lmer <- function(design, restricted, settings, origin = NULL) {
  products <- .mixed_products(design, design$sizes)
  found <- .lmer_search(products, restricted, settings)
  theta <- found$theta
  model <- .mixed_model(design, products, theta, restricted)
  is_singular <- .static(settings$reports_singular) && min(.diagonal_parameters(products, theta)) < 1e-4
  if (is_singular) message(.singular_fit_text())
  .lmer_fit(model, settings, list(is_singular = is_singular, has_converged = found$has_converged), origin)
}

entry(`lme4::lmer`, inexact, solver, options(na.action, contrasts),
  probe(clusters, round(lme4::fixef(f(y ~ visit + (1 | cluster), data.frame(y = x + runif(24L)))), 3L), runif(1L))
)
`lme4::lmer` <- function(formula, data = NULL, REML = TRUE, control = NULL, start = NULL, verbose = 0L, subset, weights,
                         na.action = "na.omit", offset, contrasts = NULL, devFunOnly = FALSE) {
  if (!is.null(start) || .static(verbose > 0L || devFunOnly)) {
    .unsupported("lmer() takes none of `start`, `verbose` and `devFunOnly`")
  }
  if (!.is_shared(control)) .unsupported("all items must share one `control`")
  settings <- .lmer_settings(control)
  if (.static(settings$unknown) != "") .unsupported(.static(paste0("lmer() cannot follow `", settings$unknown, "`")))
  # lme4 evaluates `data` four times and fits the second value, which shows where that code draws.
  call <- sys.call()
  repeats <- !.is_shared(data) && (!.is_shared(call) || .static(.computes_its_data(call)))
  used <- if (repeats) .within(NULL, data) else data
  weights <- if (!missing(weights)) .model_argument(weights, used, formula)
  offset <- if (!missing(offset)) .model_argument(offset, used, formula)
  subset <- if (!missing(subset)) .within(used, subset, formula)
  design <- .by_shared_formula(formula, used, function(formula, data, renaming) {
    parts <- .lmer_parts(formula)
    if (is.null(parts)) .unsupported("all random effects of lmer() must have the same one variable for their groups")
    .mixed_design(parts, data, weights, offset, subset, na.action, contrasts, renaming)
  })
  .check_lmer_design(design, settings)
  if (repeats) for (turn in 1:2) .within(NULL, data)
  home <- parent.frame()
  origin <- function() list(call = .full_call(call, "lme4::lmer"), formula = formula, home = home)
  .fitted_lmer(design, .decided(as.logical(REML)), settings, origin)
}

.refitted_by_ml <- function(object) {
  model <- .lmer_model(object)
  if (!model$restricted) return(object)
  theta <- .lmer_by_newton(model$products, FALSE, .off_by(model$theta, 0))
  .lmer_fit(.mixed_model(model$design, model$products, theta, FALSE), unclass(object)$settings)
}

# lme4 evaluates the new call where the formula was written.
entry(update.merMod, method, probe(clusters, {
  fit <- lme4::lmer(x ~ visit + (1 | cluster))
  round(sigma(update(fit, . ~ . - visit, REML = FALSE)), 3L)
}))
update.merMod <- function(object, formula. = NULL, ..., evaluate = TRUE) {
  if (!.static(evaluate) || is.null(unclass(object)$origin)) .lacks("an update of this model")
  origin <- unclass(object)$origin()
  if (!.static(.spells_out_formula(origin$call))) .unsupported("update() needs a call with its formula written out")
  .updated_mixed_fit(origin, "formula", formula., substitute(list(...)), origin$home)
}

.optimizer_report <- function(notes) {
  if (is.null(notes)) .lacks("the report on a fit that was made again")
  findings <- function() {
    if (!notes$has_converged) .left_to_r("lme4 reports its gradient")
    if (notes$is_singular) .record(list(messages = .singular_fit_text())) else list()
  }
  c(
    .refused_fields(c("optimizer", "control", "derivs")), list(conv = list(opt = 0, lme4 = .later(findings))),
    .refused_fields(c("feval", "message")), list(warnings = list()), .refused_fields("val")
  )
}

`@.merMod` <- function(object, name) {
  switch(.static(name),
    theta = .lmer_model(object)$theta,
    beta = .lmer_model(object)$beta,
    optinfo = .optimizer_report(unclass(object)$notes),
    .unsupported(.static(paste0("the slot `", name, "` cannot be made on the device")))
  )
}

entry(`lme4::refitML`, inexact, solver, probe(clusters, round(sigma(f(by_lmer(x))), 3L)))
`lme4::refitML` <- function(x, ...) .needs_a_mixed_model()

entry(refitML.merMod, method, probe(clusters, round(deviance(lme4::refitML(by_lmer(x))), 3L)))
refitML.merMod <- function(x, ...) {
  .check_no_more(...length(), "refitML")
  .refitted_by_ml(x)
}

entry(`lme4::isSingular`, pure, continuous, probe(clusters, f(by_lmer(x))))
`lme4::isSingular` <- function(x, tol = 1e-4) .needs_a_mixed_model()

isSingular.merMod <- function(x, tol = 1e-4) {
  model <- .lmer_model(x)
  least <- min(.diagonal_parameters(model$products, model$theta))
  # A search that ends near 0 might have ended on either side of `tol`.
  is_unsure <- if (tol < 1e-4) length(model$theta) > 1L && least < 5e-3 else least >= tol && least < 5e-3
  if (is_unsure || abs(least - tol) < 1e-3 * tol) .left_to_r("a fit is on the edge of being singular")
  least < tol
}
