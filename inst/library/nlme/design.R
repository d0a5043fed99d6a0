# The data of a mixed model with one grouping factor, for lme() and lmer(): the matrices of its fixed and its random
# effects, and each row's group. `parts` is what `.mixed_parts()` gives.

.block_variables <- function(formula, read) {
  lapply(.one_by_one(.formula_variables(formula)$places[-1L]), read)
}

.effect_groups <- function(values) {
  groups <- .grouping(values, merges_ties = FALSE)
  is_present <- tabulate(groups$codes, groups$count) > 0L
  if (.usually(all(is_present))) return(groups)
  list(codes = cumsum(is_present)[groups$codes], count = sum(is_present), labels = function() {
    groups$labels()[is_present]
  })
}

.renamed_frame <- function(frame, parts, renaming) {
  if (.static(.names_a_varying_column(parts))) .unsupported("all items must share their random effects")
  if (.static(.names_a_varying_column(list(blocks = list(parts$fixed))))) {
    frame$names <- renaming$labels(frame$names)
    frame$term_labels <- renaming$labels(frame$term_labels)
  }
  frame$renaming <- renaming
  frame
}

.mixed_design <- function(parts, data, weights, offset, subset, na.action, contrasts, renaming) {
  formulas <- .one_by_one(parts$blocks)
  variables <- lapply(formulas, function(formula) {
    .block_variables(formula, function(k) .model_variable(.variable(formula, .static(k), data)))
  })
  groups <- .variable(parts$groups, 2L, data)
  complete <- !is.na(groups) & .complete_rows(weights, length(groups))
  for (variable in do.call(c, variables)) complete <- complete & .complete_rows(variable$values, length(groups))
  # In the place of weights, the rows' numbers tell the frame what else is missing, and come back as those it keeps.
  numbers <- if (.usually_complete(all(complete))) seq_along(complete) else ifelse(complete, seq_along(complete), NA)
  frame <- .model_frame(parts$fixed, data, numbers, offset, subset, na.action, contrasts)
  if (!is.null(renaming)) frame <- .renamed_frame(frame, parts, renaming)
  if (frame$response$is_factor || .static(ncol(frame$response$values)) != 1L) {
    .unsupported("a mixed model takes one numeric response")
  }
  kept <- function(values) {
    if (is.null(subset) && !frame$omits) return(values)
    if (is.matrix(values)) values[frame$weights, , drop = FALSE] else values[frame$weights]
  }
  blocks <- lapply(seq_along(formulas), function(b) {
    formula <- formulas[[.static(b)]]
    own <- c(list(frame$response), lapply(variables[[b]], function(variable) {
      variable$values <- kept(variable$values)
      variable
    }))
    c(.model_matrix(formula, own, nrow(frame$x)), list(formula = formula, variables = own, has_offset_argument = FALSE))
  })
  list(
    parts = parts, frame = frame, blocks = blocks, z = .joined_blocks(lapply(blocks, function(block) block$x)),
    names = .static(unlist(lapply(blocks, function(block) block$names))),
    sizes = .static(unlist(lapply(blocks, function(block) length(block$names)))),
    groups = .effect_groups(kept(groups)), y = as.double(frame$response$values),
    weights = if (!is.null(weights)) .bare(kept(weights))
  )
}

.joined_blocks <- function(matrices) if (length(matrices) == 1L) matrices[[1L]] else do.call(cbind, matrices)

# What each row gets from the `effects` of its group, which has a row there.
.group_contributions <- function(z, codes, effects) {
  .tabulate(nrow(z), function(i) .running_total(ncol(effects), function(a) z[i, a] * effects[codes[i], a]))
}

.fitted_by_level <- function(model, with_groups) {
  design <- model$design
  if (design$frame$excludes && design$frame$omits) .lacks("a value for each row of a mixed model, under na.exclude")
  fixed <- as.vector(design$frame$x %*% model$beta)
  if (!is.null(design$frame$offset)) fixed <- fixed + design$frame$offset
  if (with_groups) fixed + .group_contributions(design$z, design$groups$codes, .group_effects(model)) else fixed
}

.new_fixed_values <- function(model, data) {
  if (!is.data.frame(data)) .unsupported("`newdata` must be a data frame")
  x <- .new_model_matrix(model$design$frame, data)
  if (anyNA(x)) .left_to_r("`newdata` has missing values")
  as.vector(x %*% model$beta)
}

# The groups of other rows, as those of the fit or else NA.
.new_group_codes <- function(model, data) {
  design <- model$design
  if (!.static(design$parts$group_name %in% names(data))) .left_to_r("`newdata` has no groups")
  groups <- .grouping(.variable(design$parts$groups, 2L, data), merges_ties = FALSE)
  if (anyNA(groups$codes)) .left_to_r("`newdata` has missing groups")
  match(groups$labels(), design$groups$labels())[groups$codes]
}

.new_group_values <- function(model, data, codes) {
  z <- .joined_blocks(lapply(model$design$blocks, .new_model_matrix, data))
  if (anyNA(z)) .left_to_r("`newdata` has missing values")
  .group_contributions(z, codes, .group_effects(model))
}

# For each name in `labels`, the fixed effect plus each group's own, where it has either.
.group_coefficients <- function(model, labels) {
  effects <- .group_effects(model)
  fixed <- .static(match(labels, model$design$frame$names))
  random <- .static(match(labels, model$design$names))
  .with_names(lapply(seq_along(labels), function(j) {
    common <- rep(if (is.na(.static(fixed[j]))) 0 else model$beta[fixed[j]], nrow(effects))
    if (is.na(.static(random[j]))) common else common + effects[, random[j]]
  }), labels)
}

.effect_columns <- function(model) {
  effects <- .group_effects(model)
  .with_names(lapply(seq_along(model$design$names), function(a) effects[, .static(a)]), model$design$names)
}

.labelled_square <- function(x, labels) .with_dim(x, dim(x), list(labels, labels))
