# Survival times, strata, and the rows and variables that a survival model takes from its formula.

class_entry(Surv, pure_methods, of_package)

# 1 for an event and 0 for censoring. Numbers whose largest is 2 are coded as 1 and 2.
.event_status <- function(event) {
  if (is.factor(event)) .lacks("a survival time with several kinds of event")
  if (is.logical(event)) return(as.double(event))
  if (!is.numeric(event) || all(is.na(event))) .left_to_r("a status is neither logical nor a number")
  status <- as.double(event) - any(event == 2, na.rm = TRUE)
  if (any(status != 0 & status != 1, na.rm = TRUE)) .left_to_r("a status is invalid")
  status
}

.survival_times <- function(time) {
  if (inherits(time, "difftime")) time <- unclass(time)
  if (!is.numeric(time)) stop("Time variable is not numeric")
  as.double(time)
}

entry(`survival::Surv`, pure, probe(numbers, unclass(f(x, outcome)), unclass(f(x, x + 1, outcome + 1)), f(x)[, 2L]))
`survival::Surv` <- function(time, time2, event, type, origin = 0) {
  is_counting <- !missing(time2) && !missing(event)
  kind <- if (is_counting) "counting" else "right"
  if (!missing(type) && !.static(identical(type, kind))) .lacks("censoring other than on the right")
  given <- c(list(time), if (!missing(time2)) list(time2), if (!missing(event)) list(event))
  for (column in given) if (length(column) != length(time)) stop("Time and status are different lengths")
  first <- .survival_times(time) - origin
  status <- if (length(given) == 1L) rep(1, length(first)) else .event_status(given[[length(given)]])
  last <- if (is_counting) .survival_times(time2) - origin
  if (is_counting && any(first >= last, na.rm = TRUE)) .left_to_r("an interval does not end after it starts")
  labels <- c(if (is_counting) c("start", "stop") else "time", "status")
  y <- matrix(c(first, last, status), length(first), length(labels), dimnames = list(NULL, labels))
  attr(y, "type") <- kind
  if (.any_given(lapply(given, attributes))) attr(y, "inputAttributes") <- .refused_field("inputAttributes")
  .with_class(y, "Surv")
}

entry(`[.Surv`, method, probe(numbers, unclass(survival::Surv(x, outcome)[2:3]), survival::Surv(x, outcome)[, "time"]))
`[.Surv` <- function(x, i, j, drop = FALSE) {
  if (!missing(drop)) .lacks("`drop` for a part of a survival time")
  if (!missing(j)) return(unclass(x)[i, j])
  y <- unclass(x)[i, , drop = FALSE]
  attr(y, "type") <- attr(x, "type")
  if (!is.null(.held_attribute(x, "inputAttributes"))) attr(y, "inputAttributes") <- .refused_field("inputAttributes")
  .with_class(y, "Surv")
}

entry(length.Surv, method, probe(numbers, length(survival::Surv(x, outcome))))
length.Surv <- function(x) nrow(unclass(x))

# `.grouping()` in less code, for an item's whole numbers and flags.
.survival_grouping <- function(x) {
  if (.is_shared(x) || !is.null(oldClass(x)) || !is.numeric(x) && !is.logical(x)) return(.grouping(x))
  values <- as.double(x)
  if (any(is.nan(values)) || any(abs(values) >= 1e308, na.rm = TRUE)) .left_to_r("a group is not finite")
  ranked <- .time_ranks(replace(values, is.na(values), 1e308), 0)
  known <- ranked$values[ranked$values < 1e308]
  if (any(diff(known) < 1e-13 * abs(known[-1L]))) .left_to_r("two groups may have the same label")
  list(
    codes = replace(ranked$ranks, is.na(values), NA), count = length(known),
    labels = function() .level_labels(.like(known, .bare(x)))
  )
}

# Numbers the combinations of `variables` that occur, with the last varying fastest. `prefixes()` gives the names that
# labels begin with, or NULL.
.survival_groups <- function(variables, prefixes, sep = ", ") {
  groupings <- lapply(variables, .survival_grouping)
  cells <- groupings[[1L]]$codes
  count <- groupings[[1L]]$count
  for (grouping in groupings[-1L]) {
    if (length(grouping$codes) != length(cells)) stop("all arguments must be the same length")
    cells <- (cells - 1L) * grouping$count + grouping$codes
    count <- count * grouping$count
  }
  occurs <- tabulate(cells, count) > 0L
  labels <- function() {
    text <- NULL
    for (k in seq_along(groupings)) {
      own <- groupings[[.static(k)]]$labels()
      if (!is.null(prefixes())) own <- paste0(prefixes()[k], "=", if (k > 1L) format(own) else own)
      if (k > 1L && !(.is_shared(text) && .is_shared(own))) .lacks("labels for crossed groups that are not factors")
      text <- if (k == 1L) own else paste(rep(text, each = length(own)), own, sep = sep)
    }
    text[occurs]
  }
  list(codes = cumsum(occurs)[cells], count = sum(occurs), labels = labels)
}

entry(`survival::strata`, probe(numbers, as.integer(f(x > 2, halves)), levels(f(halves, outcome))))
`survival::strata` <- function(..., na.group = FALSE, shortlabel, sep = ", ") {
  if (.static(na.group)) .lacks("`na.group`")
  codes <- .code_of(...)
  variables <- list(...)
  for (variable in variables) if (is.list(variable) || is.matrix(variable)) .lacks("strata from a list or a matrix")
  given <- names(variables)
  if (missing(shortlabel)) {
    shortlabel <- is.null(given) && all(unlist(lapply(variables, function(x) is.factor(x) || is.character(x))))
  }
  prefix <- function(k) if (!is.null(given) && nzchar(given[k])) given[k] else .text_of(codes[k])
  prefixes <- function() if (!.static(shortlabel)) unlist(lapply(seq_along(variables), prefix))
  groups <- .survival_groups(unname(variables), prefixes, sep)
  .factor_of(structure(groups$codes, gpuapply.level_count = groups$count), .later(groups$labels))
}

entry(`survival::cluster`, probe(numbers, f(x)))
`survival::cluster` <- function(x) x

# Most of the package's functions evaluate `data` twice and use the second value, which matters if it is drawn.
.second_value <- function(data) {
  force(data)
  .again(data)
}

# The frame that the arguments give at the time when this is read.
.frame_anew <- function(...) {
  frame <- function(formula, data, subset, weights, cluster, id) {
    .survival_frame(formula, .within(NULL, data, .formula_of_its_scope(formula)), subset, weights, cluster, id)
  }
  .later(function() frame(...))
}

# The labels of strata are seldom read, and stay unmade.
.survival_rows <- function(x, rows) {
  if (is.null(attr(x, "gpuapply.level_count"))) return(.rows_of(x, rows))
  .factor_of(structure(.bare(x)[rows], gpuapply.level_count = nlevels(x)), .held_attribute(x, "levels"))
}

# The formula's `variables`, and the weights, clusters and `id` as `extras`, in the rows that are chosen and complete.
# Where the formula differs by item, each of its shapes has a frame of its own form.
.survival_frame <- function(formula, data, ...) {
  force(data)
  if (.is_shared(formula) && inherits(formula, "formula")) {
    return(c(.survival_variables(formula, data, ...), list(renamed = identity, varies = FALSE)))
  }
  given <- attr(formula, "gpuapply.candidates")
  if (!is.null(given$all) && .are_circular(given$all)[[given$k]]) .left_to_r("a variable is on both sides")
  .by_shape_of_formula(formula, data, function(formula, data, renaming) {
    own <- .with_names(list(renaming$labels, TRUE, TRUE), c("renamed", "varies", renaming$mark))
    .record(c(.survival_variables(formula, data, ...), own))
  })
}

.survival_variables <- function(formula, data, subset, weights, cluster, id) {
  if (!.static(.has_default_model_options(formula))) .unsupported("the option `na.action` is changed")
  if (.static(.has_dot(formula))) formula <- .expand_dot(formula, names(data))
  parts <- .formula_variables(formula)
  if (.static(parts$response) != 1L) .unsupported("a model needs a response")
  given <- lapply(.one_by_one(parts$places), function(k) .variable(formula, .static(k), data))
  if (!inherits(given[[1L]], "Surv")) .unsupported("the response must be made by Surv()")
  kind <- .static(attr(given[[1L]], "type"))
  if (kind != "right" && kind != "counting") .lacks("censoring other than on the right")
  y <- unclass(given[[1L]])
  extras <- list(
    weights = if (!missing(weights)) .model_argument(weights, data, formula),
    cluster = if (!missing(cluster)) .within(data, cluster, formula),
    id = if (!missing(id)) .within(data, id, formula)
  )
  chosen <- if (!missing(subset)) .within(data, subset, formula)
  complete <- Reduce(`&`, lapply(c(given, extras), function(column) .complete_rows(unclass(column), nrow(y))))
  all_complete <- .usually_complete(all(complete))
  is_whole <- is.null(chosen) && .is_shared(all_complete) && .static(all_complete)
  if (is.numeric(chosen) && any(chosen > nrow(y), na.rm = TRUE)) .left_to_r("a subset has rows beyond the data")
  rows <- if (is.null(chosen)) which(complete) else .chosen_rows(chosen, complete)
  kept <- function(x) if (is_whole || is.null(x)) x else .survival_rows(x, rows)
  column <- function(j) kept(as.vector(y[, j]))
  status <- column(if (kind == "right") 2L else 3L)
  if (length(status) == 0L) .left_to_r("no row is complete")
  row_names <- function() .model_row_names(y, data)
  list(
    formula = formula, parts = parts, roles = .survival_roles(formula), n = length(status), status = status,
    start = if (kind == "counting") column(1L), time = column(if (kind == "right") 1L else 2L),
    variables = c(list(status), lapply(given[-1L], kept)), extras = lapply(extras, kept),
    by_row = .later(function() .distinct_row_names(kept(row_names()), is.data.frame(data) && !is.numeric(chosen))),
    omits = if (is.null(chosen)) !all_complete else !.usually_complete(length(rows) == length(complete[chosen])),
    na_action = .later(function() {
      if (!is.null(chosen)) .lacks("the rows that a subset leaves out")
      .with_class(which(.with_names(!complete, row_names())), "omit")
    })
  )
}

.case_weights <- function(frame) {
  if (is.null(frame$extras$weights)) return(NULL)
  weights <- as.double(frame$extras$weights)
  if (!all(weights > 0 & weights < Inf)) .left_to_r("a weight is not positive")
  weights
}

# What the methods need of a fit beyond its fields.
.survival_parts <- function(object) {
  plain <- attr(object, "gpuapply.plain")
  if (is.null(plain)) .unsupported("a survival model that was fitted outside FUN cannot be used in this way")
  plain
}

# The groups that the frame's variables at `places` make, or NULL if there are none.
.frame_groups <- function(frame, places, is_named) {
  places <- .static(places)
  if (length(places) == 0L) return(NULL)
  variables <- lapply(places, function(k) frame$variables[[k]])
  for (variable in variables) if (is.matrix(variable)) .lacks("groups from a matrix")
  .survival_groups(variables, function() {
    if (frame$varies && .static(any(places %in% frame$roles$strata))) .lacks("labels of strata for this formula")
    if (is_named) frame$renamed(frame$parts$labels[places])
  })
}
