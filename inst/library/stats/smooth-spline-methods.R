# What is read from a smoothing spline.

# Beyond the knots the spline goes on as a line.
entry(predict.smooth.spline.fit, method, probe(numbers, predict(smooth.spline(x, response, spar = 0.4)$fit, 0:10)))
predict.smooth.spline.fit <- function(object, x, deriv = 0, ...) {
  if (missing(x)) x <- seq.int(object$min, object$min + object$range, length.out = length(object$coef) - 4L)
  deriv <- .decided(deriv)
  if (identical(oldClass(x), "data.frame") && .static(length(x) == 1L)) {
    y <- x
    y[[1L]] <- predict.smooth.spline.fit(object, x[[1L]], deriv)$y
    return(list(x = x, y = y))
  }
  if (is.list(x) || !is.null(oldClass(x)) || !.is_number(x)) .lacks("a spline's values at other than plain numbers")
  if (anyNA(x) || !deriv %in% 0:3) .left_to_r("a point is missing, or `deriv` is not valid")
  values <- .tabulate(length(x), function(i) {
    scaled <- (x[[i]] - object$min) / object$range
    inside <- min(max(scaled, 0), 1)
    value <- .spline_value(object$knot, object$coef, inside, deriv)
    if (scaled == inside || deriv == 1) return(value)
    if (deriv == 0) value + .spline_value(object$knot, object$coef, inside, 1L) * (scaled - inside) else 0
  })
  list(x = x, y = .shaped_like(if (deriv > 0) values / object$range^deriv else values, x))
}

entry(predict.smooth.spline, method,
  probe(numbers, lapply(0:2, function(k) round(predict(smooth.spline(x, response, spar = 0.4), 0:10, k)$y, 6L)))
)
predict.smooth.spline <- function(object, x, deriv = 0, ...) {
  if (!missing(x)) return(predict.smooth.spline.fit(object$fit, x, deriv))
  if (.decided(deriv == 0)) list(x = object$x, y = object$y) else predict.smooth.spline.fit(object$fit, object$x, deriv)
}

entry(c(fitted.smooth.spline, residuals.smooth.spline, hatvalues.smooth.spline), method,
  probe(distinct, lapply(list(fitted, residuals, hatvalues), function(g) g(smooth.spline(x, response, spar = 0.4))))
)
fitted.smooth.spline <- function(object, ...) {
  if (is.null(object$data)) stop("need result of smooth.spline(keep.data = TRUE)")
  object$y[match(object$data$x, object$x)]
}

residuals.smooth.spline <- function(object, type = c("working", "response", "deviance", "pearson", "partial"), ...) {
  type <- match.arg(type)
  if (type == "partial") .lacks("partial residuals")
  # Where a search ends at interpolation by chance, this field is left to R, as the residuals must be.
  force(object$pen.crit)
  misses <- object$data$y - fitted.smooth.spline(object)
  if (type %in% c("deviance", "pearson")) misses * sqrt(object$data$w) else misses
}

hatvalues.smooth.spline <- function(model, ...) {
  if (is.null(model$data) || is.na(model$cv)) .left_to_r("the fit has no leverages")
  at <- match(model$data$x, model$x)
  if (anyNA(at) || any(model$w == 0)) .left_to_r("points are nearly tied, or have no weight")
  model$lev[at] * model$data$w / model$w[at]
}
