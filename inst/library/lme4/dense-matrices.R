# The objects of package Matrix that vcov() of a fit gives. FUN may read numbers from one, but not return it.

class_entry(.Matrix, pure_methods, stand_in)

.as_dense_matrix <- function(x) {
  slots <- .later(function() .unsupported("FUN can return vcov() of lmer() only through as.matrix()"))
  .with_class(list(values = x, slots = slots), ".Matrix")
}

.dense_values <- function(x) if (.stands_in(x)) .parts(x)$values else x

.dense_if_matrix <- function(x) if (is.matrix(x)) .as_dense_matrix(x) else x

as.matrix..Matrix <- function(x, ...) .dense_values(x)
as.vector..Matrix <- function(x, mode = "any") as.vector(.dense_values(x), mode)
as.numeric..Matrix <- function(x, ...) as.vector(.dense_values(x))
as.double..Matrix <- function(x, ...) as.vector(.dense_values(x))
dim..Matrix <- function(x) dim(.dense_values(x))
dimnames..Matrix <- function(x) dimnames(.dense_values(x))
nrow..Matrix <- function(x) nrow(.dense_values(x))
ncol..Matrix <- function(x) ncol(.dense_values(x))
solve..Matrix <- function(a) .as_dense_matrix(solve(.dense_values(a)))
sqrt..Matrix <- function(x) .as_dense_matrix(sqrt(.dense_values(x)))

# R's own diag() does not know such a matrix.
diag..Matrix <- function(x) {
  if (!.static(.is_matrix_attached(.this_call()))) .unsupported("diag() of this matrix needs library(Matrix)")
  diag(.dense_values(x))
}

`[..Matrix` <- function(x, ...) .dense_if_matrix(.dense_values(x)[...])

Ops..Matrix <- function(e1, e2) {
  if (!.Generic %in% c("+", "-", "*", "/")) .lacks("this operator on a matrix of package Matrix")
  .as_dense_matrix(match.fun(.Generic)(.dense_values(e1), .dense_values(e2)))
}
