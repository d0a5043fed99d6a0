# Formulas that differ by item. Set-up sorts all that an item may have into a few shapes, within each of which they
# differ only in the columns that they name. A shape is compiled once, and the item picks its columns.

# The item has formula k of `candidates`, which are formulas or their texts. Only a fitter can read it. Its scope is
# `home`, or else is not known.
.varying_formula <- function(candidates, k, home = NULL) .formula_among(list(all = candidates, k = k, home = home))

.formula_among <- function(candidates) {
  parts <- .with_names(.refused_fields(c("~", "response", "terms")), NULL)
  attr(parts, "gpuapply.candidates") <- candidates
  .with_class(parts, "formula")
}

# The compiler tries these where a function takes only a formula that all items share.
.formula_count <- function(formula) .static(length(attr(formula, "gpuapply.candidates")$all))

.is_formula_number <- function(formula, k) {
  given <- attr(formula, "gpuapply.candidates")
  .static(.are_model_formulas(given$all[k])) && given$k == k
}

.formula_number <- function(formula, k) {
  given <- attr(formula, "gpuapply.candidates")
  if (is.list(given$all)) given$all[[k]] else eval(.formula_code(given$all[[k]]), given$home)
}

.formula_of_text <- function(text, home = NULL) {
  if (!is.character(text) || length(text) != 1L) .unsupported("a formula that differs by item is made of one string")
  if (.is_late_text(text)) .lacks("a formula of text that only R can make; build it with paste() or reformulate()")
  if (.is_built_text(text)) return(.formula_among(.columns_in_text(text, home)))
  candidates <- if (.is_shared(text)) as.vector(text) else .pool(text)
  if (!.static(any(.are_model_formulas(candidates)))) .lacks("many formulas with no response")
  k <- match(text, candidates)
  if (!.are_model_formulas(candidates)[[k]]) .left_to_r("a text is not a formula with a response")
  .varying_formula(candidates, k, home)
}

# As in paste(outcome, "~", exposure). Built as bytes, such a text would hide its shape.
.is_formula_of_two_names <- function(parts) {
  pools <- list()
  has_tilde <- FALSE
  for (k in seq_along(parts)) {
    part <- parts[[.static(k)]]
    if (.stands_in(part) || !is.character(part)) return(FALSE)
    if (!.is_shared(length(part)) || .static(length(part) != 1L)) return(FALSE)
    if (.is_shared(part)) has_tilde <- has_tilde || .static(grepl("~", part, fixed = TRUE))
    else pools <- c(pools, list(.pool(part)))
  }
  has_tilde && .static(length(pools) == 2L && length(pools[[1L]]) * as.double(length(pools[[2L]])) <= 10000)
}

.pasted_pair <- function(parts, sep) {
  own <- .static(which(!unlist(lapply(parts, .is_shared))))
  choices <- lapply(parts, function(part) if (.is_shared(part)) part else .pool(part)[-(1:2)])
  place <- function(k) match(parts[[k]], choices[[k]])
  k <- place(own[[1L]]) + length(choices[[own[[1L]]]]) * (place(own[[2L]]) - 1L)
  if (is.na(k)) .left_to_r("a name is empty or NA")
  .crossed_texts(choices, sep)[[k]]
}

entry(as.formula, makes_formula, takes_text, example(coef(lm(as.formula("y ~ x"), d))),
  probe(counts, coef(lm(as.formula(c("", "u ~ v", "v ~ u")[x]), frame)), all.vars(as.formula("a ~ b")))
)
as.formula <- function(object, env = parent.frame()) {
  if (inherits(object, "formula")) return(object)
  if (.is_shared(object)) eval(.formula_code(object), env) else .formula_of_text(object, env)
}

entry(reformulate, makes_formula, example(coef(lm(reformulate("x", "y"), d))),
  probe(counts, coef(lm(reformulate(c("u", "u", "log(u)")[x], "v"), frame)))
)
reformulate <- function(termlabels, response = NULL, intercept = TRUE, env = parent.frame()) {
  if (.is_shared(termlabels) && .is_shared(response) && .is_shared(intercept)) {
    return(eval(.reformulated_code(termlabels, response, intercept), env))
  }
  if (!is.character(termlabels) || !is.character(response)) .unsupported("reformulate() takes terms and a response")
  if (!.is_shared(response) && !.are_names(.pool(response))[[match(response, .pool(response))]]) {
    .left_to_r("a response is not a name")
  }
  by_columns <- function() {
    if (!.is_shared(response) || !.static(intercept)) .lacks("such terms with no intercept, or with a response by item")
    .formula_among(list(terms = termlabels, response = .static(response), home = env))
  }
  if (!.is_shared(length(termlabels)) && !.always(length(termlabels) == 1L)) return(by_columns())
  count <- if (.is_shared(length(termlabels))) .static(length(termlabels)) else 1L
  terms <- lapply(seq_len(count), function(k) list(if (k > 1L) "+" else "~", termlabels[[k]]))
  parts <- c(list(response), do.call(c, terms), if (!.static(intercept)) list("- 1"))
  text <- do.call(paste, parts)
  if (.is_built_text(text) && .is_shared(response)) by_columns() else .formula_of_text(text, env)
}

# f(formula, data, renaming), where items may differ in the columns that their formula names.
.by_shared_formula <- function(formula, data, f) {
  if (.is_shared(formula) && inherits(formula, "formula")) return(f(formula, data, NULL))
  .by_shape_of_formula(formula, data, f)
}

# f(formula, data, renaming) for the item's shape. `renaming$columns()` gives data the columns that stand in the
# shape's formula, and `renaming$labels()` puts the item's own names into labels that were made from that.
.by_shape_of_formula <- function(formula, data, f) {
  if (is.character(formula)) formula <- .formula_of_text(formula)
  given <- attr(formula, "gpuapply.candidates")
  if (is.null(given)) .unsupported("all items must share one formula, or make theirs of shared names")
  if (!is.null(given$terms)) {
    if (is.null(given$response) || .are_summable(given, data)) return(.by_number_of_columns(given, data, f))
    if (length(given$terms) != 1L) .unsupported("terms that an item picks must be numeric columns; list the formulas")
    given <- attr(.formula_of_text(paste(given$response, "~", given$terms[[1L]]), given$home), "gpuapply.candidates")
  }
  if (!is.list(data) && !is.null(data)) .unsupported("the data must be a list or a data frame")
  sorted <- .shapes_of_formulas(given$all, names(data), .empty_columns(data), !is.null(given$home))
  if (is.null(sorted)) .unsupported("the items' formulas must have a few shapes, and name only columns of `data`")
  shape <- sorted$shape[[given$k]]
  place <- sorted$place[[given$k]]
  if (shape == 0L) .left_to_r("a formula names what is no column of `data`")
  fit_as <- function(own) {
    labels_of <- function(labels) {
      all <- .labels_of_shape(labels, own$slots)
      .tabulate(.static(length(labels)), function(i) all[i, place])
    }
    with_columns <- function(data) .with_shape_columns(data, own$slots, place)
    .fit_as_shape(own$formula, own$number, with_columns, labels_of, given$home, data, f)
  }
  shapes <- .one_by_one(sorted$shapes)
  for (own in shapes[-1L]) if (shape == own$number) return(fit_as(own))
  fit_as(shapes[[1L]])
}

.fit_as_shape <- function(formula, number, with_columns, labels_of, home, data, f) {
  renaming <- list(
    mark = .static(paste("shape", number)),
    columns = with_columns,
    labels = function(labels) {
      if (!.is_shared(labels)) .lacks("levels that differ by item, in a formula that does")
      if (.static(any(grepl(".column.", labels, fixed = TRUE)))) labels_of(labels) else labels
    }
  )
  f(if (is.null(home)) formula else eval(.formula_code(formula), home), renaming$columns(data), renaming)
}

# What says how each column would be coded.
.empty_columns <- function(data) {
  if (.is_shared(data)) return(data)
  lapply(.one_by_one(unclass(data)), function(column) {
    if (is.factor(column)) return(.factor_of(integer(), if (.is_shared(levels(column))) levels(column) else ""))
    if (is.character(column)) character() else numeric()
  })
}

.with_shape_columns <- function(data, slots, place) {
  columns <- unclass(data)
  for (slot in .one_by_one(slots)) {
    if (!all(slot$columns %in% names(columns))) .lacks("data with only some of the columns that the formulas name")
    data[[.static(slot$symbol)]] <- columns[slot$columns][[slot$picks[[place]]]]
  }
  data
}
