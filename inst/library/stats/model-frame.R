# Terms of a formula. They become a response and a model matrix by ordinary R functions, so set-up
# makes it once where all items share the predictors.

class_entry(formula, pure_methods)

entry(offset, probe(numbers, offset(x)))
offset <- function(object) object

# Values as numbers in the order of factor()'s levels. The levels are shared; plain numbers have none.
.level_codes <- function(x) {
  if (inherits(x, "factor")) return(list(codes = as.integer(unclass(x)), levels = attr(x, "levels")))
  x <- as.vector(unclass(x))
  if (is.logical(x)) return(list(codes = as.integer(x) + 1L, levels = c("FALSE", "TRUE")))
  if (!is.character(x)) return(list(codes = x, levels = NULL))
  levels <- sort(unique(if (.is_shared(x)) x else .pool(x)))
  list(codes = match(x, levels), levels = levels)
}

# A variable as a plain matrix of numbers or level codes, with what its columns add to its name.
.model_variable <- function(x) {
  if (is.list(x)) .unsupported("a model's variable must be a vector, a factor or a matrix")
  is_ordered <- inherits(x, "ordered")
  coded <- .level_codes(x)
  is_factor <- !is.null(coded$levels)
  x <- unclass(x)
  if (is_factor && is.matrix(x)) .unsupported("a matrix in a model must be numeric")
  width <- if (is.matrix(x)) .decided(ncol(x)) else 1L
  suffixes <- if (is_factor) coded$levels else if (width == 1L) "" else colnames(x)
  list(
    values = matrix(coded$codes, ncol = width),
    is_factor = is_factor,
    is_text = is.character(x),
    has_levels = is_factor && !is.logical(x),
    drops_levels = is_factor && !is.logical(x),
    recurrence = attr(x, "coefs"),
    is_ordered = is_ordered,
    contrasts = attr(x, "contrasts"),
    suffixes = if (is.null(suffixes)) as.character(seq_len(width)) else suffixes
  )
}

# Which of a variable's columns the model matrix has. A level that no row has gets none.
.columns_in_use <- function(variable, contrasted) {
  levels <- seq_along(variable$suffixes)
  if (variable$drops_levels) {
    present <- tabulate(variable$values, length(levels)) > 0L
    if (sum(present) < 2L) stop("contrasts can be applied only to factors with 2 or more levels")
    if (!.usually(all(present))) return(present & (!contrasted | levels != which.max(present)))
  }
  if (length(levels) < 2L && variable$is_factor) stop("contrasts can be applied only to factors with 2 or more levels")
  !contrasted | levels > 1L
}

.variable_columns <- function(variable) {
  if (!variable$is_factor) return(variable$values)
  count <- length(variable$suffixes)
  matrix(rep(as.vector(variable$values), count) == rep(seq_len(count), each = nrow(variable$values)), ncol = count)
}

# Each column of `left` times each column of `right`, with `left` varying fastest.
.column_products <- function(left, right) {
  left[, rep(seq_len(ncol(left)), ncol(right)), drop = FALSE] *
    right[, rep(seq_len(ncol(right)), each = ncol(left)), drop = FALSE]
}

# The matrix that codes a factor's levels, or NULL for treatment contrasts, which need none.
.variable_coding <- function(variable, formula) {
  if (!variable$is_factor) return(NULL)
  if (!.is_shared(variable$contrasts)) .unsupported("all items must share a factor's contrasts")
  if (.static(.is_treatment_coded(variable$contrasts, variable$is_ordered, formula))) return(NULL)
  if (!.is_shared(variable$suffixes)) .unsupported("all items must share the levels of a factor with contrasts")
  if (variable$drops_levels && any(tabulate(variable$values, length(variable$suffixes)) == 0L)) {
    .lacks("contrasts of a factor with a level that no row has")
  }
  .coding_of_levels(variable$suffixes, variable$contrasts, variable$is_ordered, formula)
}

.term_columns <- function(term, variables, fitted, codings) {
  positions <- .static(term$variables)
  contrasted <- .static(term$contrasted)
  coding <- function(k) if (contrasted[k]) codings[[positions[k]]]
  block <- function(k) {
    variable <- variables[[positions[k]]]
    if (is.null(coding(k))) return(.variable_columns(variable) + 0)
    .double_matrix(coding(k))[as.vector(variable$values), , drop = FALSE]
  }
  in_use <- function(k) {
    if (!is.null(coding(k))) return(matrix(TRUE, 1L, ncol(coding(k))))
    matrix(.columns_in_use(fitted[[positions[k]]], contrasted[k]), 1L)
  }
  list(
    values = as.vector(Reduce(.column_products, lapply(seq_along(positions), block))),
    in_use = as.vector(Reduce(.column_products, lapply(seq_along(positions), in_use))) > 0
  )
}

# The names of a term's columns. Set-up has made them, unless a variable's levels differ by item.
.term_names <- function(term, variables) {
  positions <- .static(term$variables)
  for (k in positions) {
    suffixes <- variables[[k]]$suffixes
    if (.is_shared(suffixes)) next
    if (length(positions) > 1L) .unsupported("the levels in an interaction must be the same for all items")
    return(paste0(term$label, suffixes))
  }
  term$names
}

# `fitted` are the variables that say which levels are in use.
.model_matrix <- function(formula, variables, n, fitted = variables, renaming = NULL) {
  is_factor <- unlist(lapply(variables, function(variable) variable$is_factor))
  suffixes <- lapply(variables, function(variable) if (.is_shared(variable$suffixes)) variable$suffixes)
  codings <- lapply(.one_by_one(seq_along(fitted)), function(k) if (k > 1L) .variable_coding(fitted[[k]], formula))
  layout <- .formula_columns(formula, is_factor, suffixes, codings)
  if (!.static(layout$supported)) .unsupported("a model needs a term, and its response cannot be one")
  intercept <- .static(layout$intercept)
  terms <- lapply(.one_by_one(layout$terms), .term_columns, variables, fitted, codings)
  labels <- lapply(.one_by_one(layout$terms), .term_names, variables)
  names <- c(if (intercept) "(Intercept)", unlist(labels))
  if (!is.null(renaming)) names <- renaming$labels(names)
  assign <- c(if (intercept) 0L, unlist(lapply(seq_along(labels), function(k) rep(k, length(labels[[k]])))))
  values <- c(if (intercept) rep(1, n), unlist(lapply(terms, function(term) term$values)))
  x <- matrix(values, n, .decided(length(names)))
  if (!.static(any(is_factor[-1L]))) return(list(x = x, names = names, assign = assign, intercept = intercept))
  in_use <- .decided(c(if (intercept) TRUE, unlist(lapply(terms, function(term) term$in_use))))
  list(x = x[, in_use, drop = FALSE], names = names[in_use], assign = assign[in_use], intercept = intercept)
}

# The names that R gives to residuals and fitted values, before incomplete rows are left out.
.model_row_names <- function(response, data) {
  labels <- if (is.matrix(response)) rownames(response) else names(response)
  if (inherits(data, "data.frame")) labels <- as.character(attr(data, "row.names"))
  if (!is.null(labels) && length(labels) == NROW(response)) labels else as.character(seq_len(NROW(response)))
}

.distinct_row_names <- function(labels, are_distinct) {
  if (are_distinct) return(labels)
  if (.is_shared(labels)) return(make.unique(labels))
  if (anyDuplicated(labels) > 0L) .unsupported("the names of a model's rows must not repeat")
  labels
}

# The variables, with the `contrasts` that a fitter was given for some of them by name.
.with_contrasts <- function(variables, labels, contrasts) {
  if (is.null(contrasts)) return(variables)
  if (!.is_shared(contrasts) || !is.list(contrasts)) .unsupported("all items must share one list of `contrasts`")
  for (name in .static(names(contrasts))) {
    k <- .static(match(name, labels, 0L))
    if (k < 2L || !variables[[k]]$is_factor) .unsupported("`contrasts` names what is no factor of the model")
    variables[[k]]$contrasts <- contrasts[[name]]
  }
  variables
}

# `weights`, `offset` and `subset` are NULL or vectors. The frame's `by_row()` names a value for each row that it keeps.
# Where items' formulas have several shapes, `then` is applied to the frame of each.
.model_frame <- function(formula, data, weights, offset, subset, na.action, contrasts = NULL, keeps_levels = FALSE,
                         call = NULL, then = identity) {
  rule <- if (missing(na.action)) "na.omit" else if (.is_shared(na.action)) .static(.name_of_na_action(na.action))
  if (!isTRUE(rule != "na.pass")) .unsupported("`na.action` can only be na.omit, na.exclude or na.fail")
  frame_of <- function(formula, data, renaming) {
    frame <- .frame_of_formula(formula, data, weights, offset, subset, rule, contrasts, keeps_levels, renaming)
    frame <- c(frame, list(call = .later(function() call)))
    # A field of its own keeps each shape's frame apart where the branches meet.
    then(if (is.null(renaming)) frame else .record(c(frame, .with_names(list(TRUE), renaming$mark))))
  }
  if (.is_shared(formula) && inherits(formula, "formula")) {
    if (!.static(.has_dot(formula)) || .is_shared(names(data))) return(frame_of(formula, data, NULL))
    return(.by_form(data, function(data) {
      if (!is.data.frame(data)) .lacks("`.` for data that are no data frame, and whose names differ by item")
      if (.is_shared(names(data))) frame_of(formula, data, NULL) else .by_own_columns(formula, data, frame_of)
    }))
  }
  .by_shape_of_formula(formula, data, frame_of)
}

# What R works out from a response keeps its other attributes, such as those that scale() gives. A subset drops them.
.with_remarks_of <- function(response, values, are_kept) {
  if (is.factor(response) || inherits(response, c("ts", "AsIs")) || NCOL(response) > 1L) return(values)
  if (is.object(response) || length(dim(response)) == 1L) .lacks("residuals of a response with a class, or one extent")
  if (!are_kept) return(values)
  for (name in setdiff(.static(names(attributes(unname(response)))), "dim")) attr(values, name) <- attr(response, name)
  values
}

.check_na_omit_is_default <- function() {
  if (!.static(identical(.default_na_action(.this_call()), "na.omit"))) {
    .unsupported("the option `na.action` is changed")
  }
}

.frame_of_formula <- function(formula, data, weights, offset, subset, rule, contrasts, keeps_levels, renaming) {
  .check_na_omit_is_default()
  if (.static(.has_dot(formula))) formula <- .expand_dot(formula, names(data))
  roles <- .formula_variables(formula)
  if (.static(roles$response) != 1L) .unsupported("a model needs a response")
  given <- lapply(.one_by_one(roles$places), function(k) .variable_among(formula, .static(k), data))
  variables <- .with_contrasts(lapply(given, .model_variable), roles$labels, contrasts)
  if (keeps_levels) {
    for (k in seq_along(given)) if (is.factor(given[[k]])) variables[[k]]$drops_levels <- FALSE
  }
  n <- nrow(variables[[1L]]$values)
  columns <- c(lapply(variables, function(variable) variable$values), list(weights, offset))
  complete <- Reduce(`&`, lapply(columns, function(column) .complete_rows(column, n)))
  all_complete <- .usually_complete(all(complete))
  is_whole <- all_complete && is.null(subset)
  rows <- if (is.null(subset)) which(complete) else .chosen_rows(subset, complete)
  kept <- function(values) if (is_whole) as.vector(values) else as.vector(values)[rows]
  if (!is_whole) {
    variables <- lapply(variables, function(variable) {
      variable$values <- variable$values[rows, , drop = FALSE]
      variable
    })
    n <- length(rows)
  }
  if (n == 0L) stop("0 (non-NA) cases")
  offsets <- c(
    lapply(.static(roles$offsets), function(k) as.vector(variables[[k]]$values)),
    if (!is.null(offset)) list(kept(offset))
  )
  omits <- if (is.null(subset)) !all_complete else !.usually_complete(length(rows) == length(complete[subset]))
  if (rule == "na.fail" && omits) stop("missing values in object")
  row_names <- function() .model_row_names(unclass(given[[1L]]), data)
  relabelled <- function(labels) if (is.null(renaming)) labels else renaming$labels(labels)
  c(.model_matrix(formula, variables, n, renaming = renaming), list(
    formula = formula,
    variables = variables,
    renaming = renaming,
    labels = relabelled(roles$labels),
    term_labels = relabelled(roles$terms),
    response = variables[[1L]],
    has_predictors = length(variables) > 1L,
    has_factors = any(unlist(lapply(variables[-1L], function(variable) variable$is_factor))),
    weights = if (!is.null(weights)) kept(weights),
    column_of_weights = .later(function() if (is_whole) weights else .rows_of(weights, rows)),
    offset = Reduce(`+`, offsets),
    has_offset_argument = !is.null(offset),
    by_row = function(values) {
      are_distinct <- is.data.frame(data) && !is.numeric(subset)
      .with_names(values, .later(function() .distinct_row_names(kept(row_names()), are_distinct)))
    },
    like_response = function(values) .with_remarks_of(given[[1L]], values, is.null(subset)),
    given = .later(function() lapply(given, function(variable) if (is_whole) variable else .rows_of(variable, rows))),
    in_rows_kept = function(variable) if (is_whole) variable else .rows_of(variable, rows),
    row_labels = function() {
      if (is.numeric(subset) || !is.data.frame(data)) return(.now(.refused_field("row.names")))
      if (is_whole) .now(.held_row_names(data)) else attr(data, "row.names")[rows]
    },
    data = .later(function() if (is.null(renaming)) data),
    omits = omits,
    excludes = rule == "na.exclude",
    na_action = .later(function() {
      if (!is.null(subset)) .lacks("the rows that a subset leaves out")
      .with_class(which(.with_names(!complete, row_names())), if (rule == "na.exclude") "exclude" else "omit")
    })
  ))
}

.check_na_action <- function(na.action) {
  if (!missing(na.action) && !(.is_shared(na.action) && .static(.is_na_omit(na.action)))) {
    .unsupported("`na.action` can only be na.omit")
  }
}

.rows_of <- function(variable, rows) if (is.matrix(variable)) variable[rows, , drop = FALSE] else variable[rows]

.chosen_rows <- function(subset, complete) {
  if (is.character(subset)) .unsupported("`subset` must be a condition, or the numbers of rows")
  rows <- seq_along(complete)[subset]
  rows[which(complete[rows])]
}

.complete_rows <- function(column, n) {
  if (is.null(column)) return(TRUE)
  if (NROW(column) != n) stop("variable lengths differ")
  if (.decided(NCOL(column) == 1L)) !is.na(as.vector(column)) else rowSums(is.na(column)) == 0
}

# One that all items share, in the place of one that may differ by item.
.formula_of_its_scope <- function(formula) {
  home <- attr(formula, "gpuapply.candidates")$home
  if (is.null(home)) formula else eval(quote(~ value), home)
}

# R looks for `weights` and `offset` among the columns of `data`, and then where the formula was written.
.model_argument <- function(value, data, formula) {
  value <- .within(data, value, .formula_of_its_scope(formula))
  if (!is.null(value) && !is.numeric(value)) stop("must be a numeric vector")
  value
}
