# R itself runs this file's helpers, in set-up. They take the formula of a nonlinear model apart, and settle the
# controls of its fit.

# A formula whose one variable is `code`, in the scope of `formula`.
.formula_of_code <- function(formula, code) {
  stats::as.formula(bquote(~ base::identity(.(code))), environment(formula))
}

.formula_side <- function(formula, side) {
  .formula_of_code(formula, if (side == "right") formula[[length(formula)]] else formula[[2L]])
}

.formula_of_name <- function(formula, name) .formula_of_code(formula, as.name(name))

.nonlinear_variables <- function(formula, parameters) {
  list(
    is_usual = length(formula) == 3L && length(all.vars(formula[[2L]])) > 0L &&
      !any(parameters %in% all.vars(formula[[2L]])) && all(parameters %in% all.vars(formula)),
    names = as.list(setdiff(all.vars(formula), parameters))
  )
}

# The name of the self-starting model of R's that the formula calls, or "", and the names of its parameters.
.self_start_of <- function(formula) {
  model <- formula[[length(formula)]]
  name <- if (is.call(model)) sub("^stats::", "", deparse1(model[[1L]])) else ""
  own <- asNamespace("stats")[[name]]
  # A formula that is written within FUN has no scope of R's.
  scope <- if (identical(environment(formula), baseenv())) globalenv() else environment(formula)
  if (!inherits(own, "selfStart") || !identical(get0(name, scope, "function", ifnotfound = own), own)) {
    return(list(name = ""))
  }
  given <- as.list(match.call(own, model))[attr(own, "pnames")]
  if (!all(vapply(given, is.name, NA)) || anyDuplicated(given) > 0L) return(list(name = ""))
  list(name = name, parameters = unname(vapply(given, as.character, "")))
}

.self_start_input <- function(formula, name, k) {
  .formula_of_code(formula, match.call(asNamespace("stats")[[name]], formula[[length(formula)]])[[k + 1L]])
}

.nls_settings <- function(control) {
  settings <- stats::nls.control()
  settings[names(control)] <- control
  settings
}

# Whether the names within a part of `start` reach the coefficients.
.nls_keeps_inner_names <- function() {
  names(stats::coef(stats::nls(y ~ a * x, list(x = 1:3, y = c(1, 3, 2)), list(a = c(b = 1))))) != "a"
}

# The parameters and the variables of a fit of R's.
.scope_of_nls <- function(fit) mget(intersect(all.vars(stats::formula(fit)), names(fit$m$getEnv())), fit$m$getEnv())
