# R itself runs this file's helpers, in set-up. They work out what the arguments of lmer() and lme() mean for all items.

.is_call_of <- function(code, heads) is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% heads

.with_right_side <- function(formula, side) {
  formula[[3L]] <- side
  formula
}

# Or NULL, unless the terms `bars` have one variable for their groups. Each of `blocks` gives correlated effects.
.mixed_parts <- function(fixed, bars) {
  groups <- unique(lapply(bars, `[[`, 3L))
  if (length(groups) != 1L || !is.name(groups[[1L]]) || any(c("|", "||", ".") %in% all.names(fixed))) return(NULL)
  sides <- lapply(bars, function(bar) {
    if (.is_call_of(bar, "|")) return(list(bar[[2L]]))
    terms <- stats::terms(.with_right_side(fixed, bar[[2L]]))
    slopes <- lapply(attr(terms, "term.labels"), function(label) call("+", 0, str2lang(label)))
    c(if (attr(terms, "intercept") == 1L) list(1), slopes)
  })
  list(
    fixed = fixed, blocks = lapply(do.call(c, sides), .with_right_side, formula = fixed),
    groups = .with_right_side(fixed, groups[[1L]]), group_name = as.character(groups[[1L]])
  )
}

.lmer_parts <- function(formula) {
  if (!inherits(formula, "formula") || length(formula) != 3L) return(NULL)
  bars <- list()
  without_bars <- function(code) {
    if (.is_call_of(code, "(") && .is_call_of(code[[2L]], c("|", "||"))) code <- code[[2L]]
    if (.is_call_of(code, c("|", "||"))) {
      bars[[length(bars) + 1L]] <<- code
      return(NULL)
    }
    if (!.is_call_of(code, c("+", "-")) || length(code) != 3L) return(code)
    operands <- c(without_bars(code[[2L]]), if (.is_call_of(code, "+")) without_bars(code[[3L]]) else code[[3L]])
    if (length(operands) == 2L || .is_call_of(code, "-")) as.call(c(code[[1L]], operands)) else operands[[1L]]
  }
  side <- without_bars(formula[[3L]])
  .mixed_parts(.with_right_side(formula, if (is.null(side)) 1 else side), bars)
}

.lme_parts <- function(fixed, random, group, form) {
  if (!inherits(random, "formula") || !form %in% c("formula", "pdDiag", "pdLogChol", "pdSymm")) return(NULL)
  if (!is.null(group)) random <- call("~", call("|", random[[2L]], as.name(group)))
  is_diagonal <- form == "pdDiag"
  is_plain <- inherits(fixed, "formula") && length(fixed) == 3L && is.call(random) && length(random) == 2L &&
    .is_call_of(random[[2L]], "|") && !any(c("|", "offset") %in% c(all.names(random[[2L]][[2L]]), all.names(fixed)))
  parts <- if (is_plain) .mixed_parts(fixed, list(random[[2L]]))
  if (!is.null(parts)) c(parts, list(is_diagonal = is_diagonal, variables = c(all.vars(fixed), all.vars(random))))
}

# The cells of the covariance's lower root that are parameters, for blocks of these sizes.
.root_cells <- function(sizes) {
  block <- rep(seq_along(sizes), sizes)
  cells <- which(outer(block, block, "==") & lower.tri(diag(length(block)), diag = TRUE), arr.ind = TRUE)
  list(rows = unname(cells[, 1L]), columns = unname(cells[, 2L]))
}

# What lmer() makes of `control`. `unknown` names a setting that is not followed, or is "".
.lmer_settings <- function(control) {
  usual <- lme4::lmerControl()
  if (is.null(control)) control <- usual
  if (!inherits(control, "lmerControl") || !is.character(control$optimizer)) return(list(unknown = "control"))
  limits <- names(control$optCtrl) %in% c("maxfun", "maxeval") & vapply(control$optCtrl, function(n) all(n >= 1e4), NA)
  given <- c(control, control$checkControl, control$checkConv)
  usual <- c(usual, usual$checkControl, usual$checkConv)
  is_ignored <- function(name) identical(given[[name]][[1L]], "ignore")
  changed <- names(usual)[!mapply(identical, given[names(usual)], usual)]
  free <- c("optimizer", "calc.derivs", "optCtrl", "checkControl", "checkConv", "check.conv.nobsmax")
  unknown <- c(
    Filter(Negate(is_ignored), setdiff(changed, free)), names(control$optCtrl)[!limits],
    if (!control$optimizer %in% c("nloptwrap", "bobyqa")) "optimizer",
    if (getOption("lme4.singular.tolerance", 1e-4) != 1e-4) "lme4.singular.tolerance",
    if (getOption("lme4.doublevert.default", "split") != "split") "lme4.doublevert.default"
  )
  has_derivatives <- !isFALSE(control$calc.derivs)
  list(
    unknown = c(unknown, "")[[1L]], is_default_optimizer = control$optimizer == "nloptwrap",
    most_checked_rows = if (has_derivatives) min(given[["check.conv.nobsmax"]], Inf) else 0,
    checks_scales = !is_ignored("check.scaleX"), has_usual_checks = !"checkConv" %in% changed,
    reports_singular = !is_ignored("check.conv.singular") && (has_derivatives || .always_checks_singular())
  )
}

# Those that follow ask this fit about what differs between versions of lme4. The groups' means are all the same.
.singular_lmer <- function(...) {
  rows <- data.frame(y = c(1, 2, 6, 0, 4, 5, 2, 3, 4), g = gl(3L, 3L))
  suppressMessages(lme4::lmer(y ~ (1 | g), rows, REML = FALSE, ...))
}

.always_checks_singular <- function() {
  !is.null(.singular_lmer(control = lme4::lmerControl(calc.derivs = FALSE))@optinfo$conv$lme4$messages)
}

.lmer_deviance_label <- function() names(summary(.singular_lmer())$AICtab)[[4L]]

.covariance_block_class <- function() oldClass(lme4::VarCorr(.singular_lmer())$g)

.last_summary_fields <- function() utils::tail(names(summary(.singular_lmer())), -16L)

# From lme4 2.0 on, isSingular() is an S4 generic. This is its method for the library's fits.
.is_singular_by_slot <- function(object, tol = 1e-4) object@gpuapply.is_singular(tol)

# The name of a setting of lme() that is not followed, or "". More iterations and finer tolerances change nothing.
.unknown_lme_setting <- function(control) {
  usual <- nlme::lmeControl()
  is_harmless <- function(name) {
    value <- control[[name]]
    name %in% c("returnObject", "opt", "maxIter", "tolerance") || isTRUE(all.equal(value, usual[[name]])) ||
      name %in% c("msMaxIter", "msMaxEval", "niterEM") && value > usual[[name]] || name == "msTol" && value < 1e-7
  }
  c(Filter(Negate(is_harmless), names(control)), "")[[1L]]
}

.names_a_varying_column <- function(parts) {
  any(startsWith(unlist(lapply(c(parts$blocks, parts$groups), function(side) c("", all.vars(side[[3L]])))), ".column."))
}

.is_written_in_fun <- function(formula) identical(environment(formula), baseenv())

.leaves_out_groups <- function(form) identical(form, NA) || inherits(form, "formula") && identical(form[[2L]], 0)

.term_names_of_groups <- function(group, count) make.names(rep(group, count), unique = TRUE)

.theta_names <- function(group, effects, sizes) {
  cells <- .root_cells(sizes)
  others <- ifelse(cells$rows == cells$columns, "", paste0(".", effects[cells$columns]))
  paste0(group, ".", effects[cells$rows], others)
}

# The labels of as.data.frame(VarCorr()), given the names of each term's effects: variances, and then covariances.
.variance_rows <- function(terms) {
  pairs <- lapply(terms, function(effects) {
    below <- which(lower.tri(diag(length(effects))), arr.ind = TRUE)
    rbind(cbind(effects, NA), cbind(effects[below[, 2L]], effects[below[, 1L]]))
  })
  both <- unname(do.call(rbind, c(pairs, NA)))
  list(grp = c(rep(names(terms), vapply(pairs, nrow, 0L)), "Residual"), var1 = both[, 1L], var2 = both[, 2L])
}

.is_matrix_attached <- function(call) "package:Matrix" %in% search()

.unforeseen_zero <- function(call) 0L

.with_updated_argument <- function(call, name) `[[<-`(call, name, quote(.updated.formula))

.spells_out_formula <- function(call) .is_call_of(call$formula, "~") || .holds_formula(call)

# An argument that is passed on in `...` is evaluated only once.
.computes_its_data <- function(call) {
  written <- call[!vapply(call, identical, NA, quote(...))]
  is.call(match.call(lme4::lmer, written)$data)
}

.is_fit_of_lmer <- function(object) identical(c(class(object)), "lmerMod")

# What simulate() needs of a fit of lme4's, or NULL. `root` turns standard normal effects into those of the rows.
.population_of_lmer <- function(fit) {
  part <- function(name) lme4::getME(fit, name)
  is_plain <- all(stats::weights(fit) == 1 & part("offset") == 0) && is.null(stats::na.action(fit@frame))
  if (!is_plain || prod(dim(part("Z"))) > 1e7) return(NULL)
  list(
    means = as.vector(part("X") %*% part("beta")), sigma = part("sigma"), labels = rownames(fit@frame),
    root = unname(as.matrix(Matrix::crossprod(part("Zt"), part("Lambda"))))
  )
}
