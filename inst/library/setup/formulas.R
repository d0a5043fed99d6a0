# R itself runs this file's helpers, in set-up. They work out what a formula or a family means for all items.

.is_one_way <- function(formula) {
  length(formula) == 3L && !"." %in% all.vars(formula) && length(attr(stats::terms(formula), "variables")) == 3L &&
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
    terms = attr(terms, "term.labels"),
    response = attr(terms, "response"),
    offsets = as.integer(attr(terms, "offset"))
  )
}

# It takes the formula so as to be asked again in every call.
.has_default_model_options <- function(formula) {
  identical(getOption("contrasts")[[1L]], "contr.treatment") && identical(getOption("na.action"), "na.omit")
}

# The columns of the model matrix, as if every level of every factor had one.
# `suffixes` has for each variable its levels, or what its columns add to its name. Each of the `terms` returned has
# the positions of its variables, and which of them lose their first level to a treatment contrast.
.formula_columns <- function(formula, is_factor, suffixes) {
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
    list(variables = variables, contrasted = unname(is_factor[variables] & coding[variables, term] == 1L))
  })
  names <- lapply(parts, function(part) {
    pieces <- Map(paste0, labels[part$variables], suffixes[part$variables])
    Reduce(function(left, right) as.vector(outer(left, right, paste, sep = ":")), pieces)
  })
  list(
    supported = intercept || length(parts) > 0L,
    intercept = intercept,
    terms = parts,
    names = c(if (intercept) "(Intercept)", unlist(names, use.names = FALSE)),
    assign = c(if (intercept) 0L, rep(seq_along(names), lengths(names)))
  )
}

# The family's name and its link's, whether it was given as an object, a function or a function's name.
.family_and_link <- function(family) {
  if (is.character(family)) family <- getExportedValue("stats", family)
  if (is.function(family)) family <- family()
  c(family$family, family$link)
}
