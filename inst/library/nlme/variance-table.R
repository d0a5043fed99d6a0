# VarCorr() of a fit of lme() is a matrix of text. FUN may pick cells from it and read them as numbers.

class_entry(.character, pure_methods, stand_in)

.as_number_text <- function(values) {
  text <- .later(function() .unsupported("VarCorr() of lme() is text, of which FUN can only take as.numeric()"))
  .with_class(list(values = values, text = text), ".character")
}

`[..character` <- function(x, ...) .as_number_text(.parts(x)$values[...])
`[[..character` <- function(x, ...) .as_number_text(.parts(x)$values[[...]])
dim..character <- function(x) dim(.parts(x)$values)
nrow..character <- function(x) nrow(.parts(x)$values)
dimnames..character <- function(x) dimnames(.parts(x)$values)

# NaN marks the cells that hold a name.
.read_number_text <- function(x) {
  values <- .bare(.parts(x)$values)
  if (any(is.nan(values))) warning("NAs introduced by coercion")
  replace(values, is.nan(values), NA)
}

as.numeric..character <- function(x, ...) .read_number_text(x)
as.double..character <- function(x, ...) .read_number_text(x)

entry(VarCorr.lme, method, probe(clusters, round(as.numeric(nlme::VarCorr(by_lme(x))["Residual", "Variance"]), 3L)))
VarCorr.lme <- function(x, ...) {
  .check_no_more(...length(), "VarCorr")
  model <- .lme_model(x)
  covariance <- .random_covariance(model)
  q <- model$products$q
  variances <- c(.diagonal_of(covariance, FALSE), model$sigma^2)
  spreads <- sqrt(variances)
  width <- if (.static(model$design$parts$is_diagonal)) 0L else q - 1L
  correlations <- .grid(q + 1L, width, function(i, j) {
    if (i == 1L) NaN else if (i > q || j >= i) NA_real_ else round(covariance[i, j] / (spreads[i] * spreads[j]), 3L)
  })
  labels <- list(c(model$design$names, "Residual"), c("Variance", "StdDev", "Corr", character(q))[seq_len(2L + width)])
  .as_number_text(.with_dim(c(variances, spreads, correlations), c(q + 1L, 2L + width), labels))
}
