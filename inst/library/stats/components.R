# Principal components.

class_entry(prcomp, pure_methods)

entry(prcomp, inexact, continuous, takes_numbers,
  example(prcomp(cbind(x, y))$sdev),
  probe(squares, prcomp(rbind(x, 1:3))$sdev)
)
prcomp <- function(x, retx = TRUE, center = TRUE, scale. = FALSE, ...) {
  if (...length() > 0L) .unsupported("prcomp() takes `retx`, `center` and `scale.`")
  x <- scale(x, center, scale.)
  given <- function(name) if (is.null(attr(x, name))) FALSE else attr(x, name)
  if (!isFALSE(scale.) && any(given("scaled:scale") == 0)) stop("cannot rescale a constant/zero column")
  parts <- svd(x, nu = 0L)
  rotation <- function() .with_dimnames(parts$v, colnames(x), paste0("PC", seq_along(parts$d)))
  .with_class(c(
    list(sdev = parts$d / sqrt(max(1L, nrow(x) - 1L)), rotation = .later(rotation)),
    list(center = given("scaled:center"), scale = given("scaled:scale")),
    if (.static(retx)) list(x = .later(function() x %*% rotation()))
  ), "prcomp")
}
