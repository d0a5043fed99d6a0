# Tukey's honest significant differences.

class_entry(c(TukeyHSD, multicomp), pure_methods)

# The pairs of levels of one factor, by the means of the fit's projection on its term.
.tukey_table <- function(object, term, ordered, conf.level) {
  fit <- unclass(object)
  plain <- .plain_fit(object)
  at <- .static(match(plain$frame$term_labels[[term]], plain$frame$labels))
  if (is.na(at)) .lacks("Tukey's comparisons for an interaction")
  variable <- plain$frame$variables[[at]]
  codes <- as.vector(variable$values)
  labels <- variable$suffixes
  sizes <- tabulate(codes, length(labels))
  if (any(sizes == 0L) || fit$rank != length(fit$assign) || fit$df.residual < 2L) {
    .left_to_r("a level has no rows, or a term is aliased")
  }
  effects <- .bare(fit$effects)
  is_own <- c(fit$assign == term, logical(fit$df.residual))
  projection <- .bare(.reflect(plain$qr, .right_hand_sides(effects * is_own), FALSE))
  means <- .tabulate(length(labels), function(k) sum(projection[codes == k]) / sizes[[k]])
  ranks <- if (ordered) order(means) else seq_along(means)
  pairs <- lower.tri(diag(length(means)))
  later <- ranks[row(pairs)[pairs]]
  earlier <- ranks[col(pairs)[pairs]]
  gaps <- means[later] - means[earlier]
  errors <- sqrt(deviance.lm(object) / fit$df.residual / 2 * (1 / sizes[later] + 1 / sizes[earlier]))
  widths <- qtukey(conf.level, length(labels), fit$df.residual) * errors
  chances <- ptukey(abs(gaps / errors), length(labels), fit$df.residual, lower.tail = FALSE)
  .with_dimnames(
    matrix(c(gaps, gaps - widths, gaps + widths, chances), ncol = 4L),
    outer(labels, labels, paste, sep = "-")[cbind(later, earlier)], c("diff", "lwr", "upr", "p adj")
  )
}

entry(TukeyHSD, inexact, continuous,
  example(TukeyHSD(aov(y ~ g))$g[, "diff"]),
  device_probe(numbers, round(TukeyHSD(aov(x ~ halves))$halves[, -1L], 4L))
)
TukeyHSD <- function(x, ...) .needs_a_model()

entry(TukeyHSD.aov, method, device_probe(numbers, round(TukeyHSD(aov(x ~ halves))$halves[, -1L], 4L)))
TukeyHSD.aov <- function(x, which, ordered = FALSE, conf.level = 0.95) {
  if (.is_shared(x)) .lacks("TukeyHSD() of a fit that was made outside FUN")
  frame <- .plain_fit(x)$frame
  is_plain <- all(unlist(lapply(frame$variables[-1L], function(variable) variable$has_levels)))
  if (!is_plain || !.plain_fit(x)$intercept || !is.null(frame$weights) || !is.null(frame$offset)) {
    .lacks("Tukey's comparisons with covariates, weights, an offset or no intercept")
  }
  terms <- .static(frame$term_labels)
  chosen <- .static(if (missing(which)) seq_along(terms) else if (is.character(which)) match(which, terms) else NA)
  if (length(chosen) == 0L || anyNA(chosen)) .lacks("a `which` that does not name terms")
  tables <- lapply(.one_by_one(chosen), function(k) .later(function() .tukey_table(x, .static(k), ordered, conf.level)))
  result <- .with_class(.with_names(tables, terms[chosen]), c("TukeyHSD", "multicomp"))
  attr(result, "orig.call") <- .refused_field("orig.call")
  structure(result, conf.level = conf.level, ordered = ordered)
}
