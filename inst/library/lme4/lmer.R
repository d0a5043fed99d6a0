# lmer() with one grouping factor, and the checks that lme4 makes of the data and of the fit.

# The fit is an S4 instance, with slots of our own: one refuses to be returned, and the others serve the methods.
class_entry(lmerMod, pure_methods, of_package)
class_entry(merMod, pure_methods, of_package)

entry(c(`lme4::lmerControl`, `lme4::.makeCC`), pure)

.inside_lmer <- function(object) {
  if (.is_shared(object) || !inherits(object, "lmerMod")) .needs_a_mixed_model()
  .parts(object)$gpuapply.fit
}

.lmer_model <- function(object) .inside_lmer(object)$model

# `found` is the end of the search, and `origin()` says how the fit was called. A fit made again by ML has none.
.lmer_fit <- function(model, settings, found, origin = NULL) {
  inside <- list(model = model, settings = settings, found = found, origin = origin)
  slots <- c(
    list(gpuapply.whole = .later(function() .unsupported("FUN cannot return a whole lmer fit; keep its fixef()"))),
    list(theta = model$theta, beta = model$beta, optinfo = .later(function() .optimizer_report(inside))),
    .refused_fields(c("resp", "Gp", "call", "frame", "flist", "cnms", "lower", "u", "devcomp", "pp")),
    list(gpuapply.fit = inside, gpuapply.is_singular = function(tol) .is_singular_end(found, tol))
  )
  .with_class(slots, c(".S4", "lmerMod", "merMod"))
}

.singular_fit_text <- function() "boundary (singular) fit: see help('isSingular')"

`$.merMod` <- function(x, name) stop("$ operator not defined for this S4 class")
`[[.merMod` <- function(x, ...) stop("this S4 class is not subsettable")
`[.merMod` <- function(x, ...) stop("object of type 'S4' is not subsettable")
length.merMod <- function(x) 1L
names.merMod <- function(x) NULL
class.merMod <- function(x) structure("lmerMod", package = "lme4")
inherits.merMod <- function(x, what) any(what %in% c("lmerMod", "merMod"))
is.character.merMod <- function(x) FALSE
is.list.merMod <- function(x) FALSE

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

.fitted_lmer <- function(design, restricted, settings, origin = NULL) {
  products <- .mixed_products(design, design$sizes)
  found <- .lmer_search(design, products, restricted, settings)
  found$is_reported <- .static(settings$reports_singular) && .is_singular_end(found, 1e-4)
  if (found$is_reported) message(.singular_fit_text())
  .lmer_fit(.mixed_model(design, products, found$theta, restricted, found$error), settings, found, origin)
}

entry(`lme4::lmer`, inexact, solver,
  options(na.action, contrasts, lme4.singular.tolerance, lme4.doublevert.default),
  probe(clusters, round(lme4::fixef(f(y ~ visit + (1 | cluster), data.frame(y = x + runif(24L)))), 3L), runif(1L)),
  probe(clusters, lme4::isSingular(f(x ~ visit + (1 | cluster))), lme4::isSingular(f(x ~ (1 | cluster)), 10))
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
  found <- .lmer_by_newton(model$products, FALSE, TRUE, .off_by(model$theta, 0))
  .lmer_fit(.mixed_model(model$design, model$products, found$theta, FALSE), .inside_lmer(object)$settings, found)
}

# lme4 evaluates the new call where the formula was written.
entry(update.merMod, method, probe(clusters, {
  fit <- lme4::lmer(x ~ visit + (1 | cluster))
  round(sigma(update(fit, . ~ . - visit, REML = FALSE)), 3L)
}))
update.merMod <- function(object, formula. = NULL, ..., evaluate = TRUE) {
  if (!.static(evaluate) || is.null(.inside_lmer(object)$origin)) .lacks("an update of this model")
  origin <- .inside_lmer(object)$origin()
  if (!.static(.spells_out_formula(origin$call))) .unsupported("update() needs a call with its formula written out")
  .updated_mixed_fit(origin, "formula", formula., substitute(list(...)), origin$home)
}

.optimizer_report <- function(fit) {
  if (is.null(fit$origin)) .lacks("the report on a fit that was made again")
  if (!fit$found$is_quiet) .left_to_r("lme4 may report a warning")
  findings <- function() if (fit$found$is_reported) .record(list(messages = .singular_fit_text())) else list()
  c(
    .refused_fields(c("optimizer", "control", "derivs")), list(conv = list(opt = 0, lme4 = .later(findings))),
    .refused_fields(c("feval", "message")), list(warnings = list()), .refused_fields("val")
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

isSingular.merMod <- function(x, tol = 1e-4) .is_singular_end(.inside_lmer(x)$found, tol)
