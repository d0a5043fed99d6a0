# R itself runs this file's helpers, in set-up. They work out what a formula or a family means for all items.

.is_one_way <- function(formula) {
  length(formula) == 3L && !.has_dot(formula) && length(attr(stats::terms(formula), "variables")) == 3L &&
    length(attr(stats::terms(formula), "term.labels")) == 1L
}

.has_dot <- function(formula) "." %in% all.vars(formula)

.expand_dot <- function(formula, columns) {
  no_rows <- structure(rep(list(logical()), length(columns)), names = columns, class = "data.frame")
  stats::formula(stats::terms(formula, data = no_rows))
}

# The names of the variables, and the positions among them of the response (or 0) and the offsets.
.formula_variables <- function(formula) {
  terms <- stats::terms(formula)
  variables <- as.list(attr(terms, "variables"))[-1L]
  list(
    labels = vapply(variables, deparse1, "", backtick = TRUE),
    places = as.list(seq_along(variables)),
    terms = attr(terms, "term.labels"),
    response = attr(terms, "response"),
    offsets = as.integer(attr(terms, "offset"))
  )
}

# It takes the formula so as to be asked again in every call.
.has_default_model_options <- function(formula) {
  identical(getOption("contrasts")[[1L]], "contr.treatment") && identical(getOption("na.action"), "na.omit")
}

.usual_contrasts <- function(is_ordered, formula) as.character(getOption("contrasts"))[[1L + is_ordered]]

.is_treatment_coded <- function(contrasts, is_ordered, formula) {
  identical(if (is.null(contrasts)) .usual_contrasts(is_ordered, formula) else contrasts, "contr.treatment")
}

.coding_of_levels <- function(levels, contrasts, is_ordered, formula) {
  x <- factor(levels, levels, ordered = is_ordered)
  if (is.matrix(contrasts)) stats::contrasts(x, ncol(contrasts)) <- contrasts else stats::contrasts(x) <- contrasts
  coding <- stats::contrasts(x)
  if (is.null(colnames(coding))) colnames(coding) <- seq_len(ncol(coding))
  coding
}

# The name of R's function that the option `na.action` gives, or NA.
.default_na_action <- function(call) .name_of_na_action(getOption("na.action", "na.fail"))

.name_of_na_action <- function(option) {
  is_option <- function(name) identical(option, name) || identical(option, getExportedValue("stats", name))
  Find(is_option, c("na.omit", "na.exclude", "na.fail", "na.pass"), nomatch = NA_character_)
}

# The columns of the model matrix, as if every level of every factor had one.
# `suffixes` has for each variable its levels, or what its columns add to its name. Each of the `terms` returned has
# the positions of its variables, which of them are contrasted, and its names. A contrast with no matrix among the
# `codings` is a treatment contrast, which loses the first level.
.formula_columns <- function(formula, is_factor, suffixes, codings = list()) {
  terms <- stats::terms(formula)
  intercept <- attr(terms, "intercept") == 1L
  coding <- attr(terms, "factors")
  if (length(coding) == 0L) coding <- matrix(0L, length(is_factor), 0L)
  if (any(coding[1L, ] > 0L)) return(list(supported = FALSE))
  # With no intercept, the first factor takes its place and keeps all its levels.
  if (!intercept) coding[utils::head(which(coding > 0L & is_factor), 1L)] <- 2L
  labels <- .formula_variables(formula)$labels
  parts <- lapply(seq_len(ncol(coding)), function(term) {
    variables <- unname(which(coding[, term] > 0L))
    contrasted <- unname(is_factor[variables] & coding[variables, term] == 1L)
    pieces <- Map(function(k, is_contrasted) {
      paste0(labels[[k]], if (is_contrasted && !is.null(codings[k][[1L]])) colnames(codings[[k]]) else suffixes[[k]])
    }, variables, contrasted)
    list(
      variables = variables,
      contrasted = contrasted,
      label = labels[[variables[[1L]]]],
      names = Reduce(function(left, right) as.vector(outer(left, right, paste, sep = ":")), pieces)
    )
  })
  list(supported = intercept || length(parts) > 0L, intercept = intercept, terms = parts)
}

# See glm-families.R. A family whose functions are not those that its names stand for has no name.
.kind_of_family <- function(family) {
  if (is.character(family)) family <- getExportedValue("stats", family)
  if (is.function(family)) family <- family()
  theta <- if (startsWith(family$family, "Negative Binomial(")) environment(family$variance)$.Theta
  labels <- c(if (is.null(theta)) family$family else "negative.binomial", family$link, c(family$varfun, "")[[1L]])
  arguments <- c(theta = theta, list(link = labels[[2L]]), variance = family$varfun)
  maker <- function() getExportedValue(if (is.null(theta)) "stats" else "MASS", labels[[1L]])
  fresh <- tryCatch(do.call(maker(), arguments), error = function(condition) NULL)
  parts <- c("linkfun", "linkinv", "mu.eta", "variance", "dev.resids", "aic", "validmu", "valideta", "initialize")
  if (!identical(family[parts], fresh[parts], ignore.environment = TRUE)) labels[[1L]] <- ""
  list(labels = labels, theta = theta)
}

# The test that anova() makes of a glm unasked, in this version of R.
.default_deviance_test <- function(is_dispersion_known) {
  fit <- stats::glm(c(1, 2, 4) ~ c(0, 1, 1), if (is_dispersion_known) "poisson" else "gaussian")
  columns <- names(stats::anova(fit))
  if ("F" %in% columns) "F" else if ("Pr(>Chi)" %in% columns) "Chisq" else "none"
}

# A one-sided formula gets a response of zeros.
.with_response <- function(formula) {
  if (length(formula) == 3L) return(formula)
  first <- attr(stats::terms(formula, allowDotAsName = TRUE), "variables")[[2L]]
  stats::as.formula(call("~", bquote(base::numeric(base::NROW(.(first)))), formula[[2L]]), environment(formula))
}

# Whether R would evaluate other code than the variables', such as poly() with the coefficients of an earlier fit.
.has_adapted_variables <- function(formula) {
  !is.null(attr(formula, "predvars")) && !identical(attr(formula, "predvars"), attr(formula, "variables"))
}

.variable_names <- function(formula, sep) .deparsed(as.list(attr(stats::terms(formula), "variables"))[-1L], sep)

.has_two_terms_alone <- function(formula) {
  length(formula) == 2L && length(attr(stats::terms(formula), "variables")) == 3L
}

# The name of the function that variable k is a call of, or "".
.function_of_variable <- function(formula, k) {
  variable <- attr(stats::terms(formula), "variables")[[k + 1L]]
  if (is.call(variable)) sub(".*::", "", deparse1(variable[[1L]])) else ""
}

# A formula whose one variable is the first argument of variable k.
.argument_of_variable <- function(formula, k) {
  call <- match.call(stats::poly, attr(stats::terms(formula), "variables")[[k + 1L]])
  .formula_of_code(formula, call$x)
}

.shared_model_matrix <- function(fit) stats::model.matrix(fit)

.is_na_omit <- function(na.action) identical(.name_of_na_action(na.action), "na.omit")
