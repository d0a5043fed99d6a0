# Nonlinear least squares (Bates and Watts, Nonlinear Regression Analysis and Its Applications, 1988, chapters 2 and 3).
# `model` gives a plain vector for a plain vector of parameters, and is to come near `target`.
# Differences have half of the digits, so the normal equations lose nothing that a QR decomposition would keep.

# Forward differences.
.model_slopes <- function(model, at, here) {
  moves <- .tabulate(length(at), function(j) 2^-26 * .pick(at[j] == 0, 1, abs(at[j])))
  slopes <- matrix(0, length(here), length(at))
  for (j in seq_along(at)) slopes[, j] <- (model(at + moves[j] * (seq_along(at) == j)) - here) / moves[j]
  slopes
}

# The rounding error of those differences, as a share of what sets each column apart from the others. It is large for a
# parameter near 0, whose move is short.
.noise_of_slopes <- function(at, here, unscaled) {
  shares <- .running_total(length(at), function(j) unscaled[j, j] / .pick(at[j] == 0, 1, at[j]^2))
  2^-26 * sqrt(abs(shares) * .dot(here, here) / length(here))
}

# How a search ends. R is sure to fail in the next three ways, and `unsure` is for an end that rests on rounding errors.
.search_end <- function(name) match(name, c("converged", "not finite", "singular", "too long", "unsure")) - 1L

# Gauss-Newton steps, halved until the squares fall, up to the test of relative offset. Each turn tries one point, and
# R fails if the slopes there are singular, whether or not the point is better. It takes differences too, unless the
# model `has_gradient`.
.gauss_newton <- function(model, target, start, control, has_gradient = FALSE) {
  at <- trial <- start
  increment <- 0 * start
  unscaled <- .grid(length(at), length(at), function(i, j) 0)
  squares <- offset <- Inf
  factor <- 0.5
  least_independence <- 1
  steps <- -1L
  end <- .search_end("unsure")
  floor <- (length(target) - length(at)) * control$scaleOffset^2
  rounding <- 1e-18 * .dot(target, target)
  repeat {
    fitted <- model(trial)
    residuals <- target - fitted
    reached <- .dot(residuals, residuals)
    if (!is.finite(reached)) {
      if (least_independence > 1e-8 && !all(is.finite(fitted))) end <- .search_end("not finite")
      break
    }
    slopes <- .model_slopes(model, trial, fitted)
    products <- .normal_matrix(slopes)
    if (!is.finite(.dot(products, products))) break
    swept <- .swept_inverse(products)
    noise <- .noise_of_slopes(trial, fitted, swept$inverse)
    if (!(swept$independence >= 1e-12 && noise < 0.1)) {
      if (steps < 0L && any(diag(products) == 0)) end <- .search_end("singular")
      break
    }
    if (reached <= squares) {
      steps <- steps + 1L
      at <- trial
      squares <- reached
      factor <- .pick(factor < 1, 2 * factor, 1)
      least_independence <- .pick(swept$independence < least_independence, swept$independence, least_independence)
      unscaled <- swept$inverse
      side <- .normal_side(slopes, residuals)
      increment <- .small_product(unscaled, side)
      explained <- abs(.dot(increment, side))
      if (steps >= control$maxiter) {
        if (least_independence > 1e-8 && offset > 2 * control$tol) end <- .search_end("too long")
        break
      }
      if (squares + floor <= rounding) break
      offset <- sqrt(explained / (floor + abs(squares - explained)))
      if (isTRUE(offset <= control$tol)) {
        # Where the noise is as large as the test, R meets it by luck.
        if (swept$independence < 1e-8 || !has_gradient && noise > control$tol) break
        if (offset > 0.9 * control$tol && steps + 1L >= control$maxiter) break
        end <- .search_end("converged")
        break
      }
    } else {
      factor <- factor / 2
      if (factor < control$minFactor) break
    }
    trial <- at + factor * increment
  }
  list(at = at, unscaled = unscaled, squares = squares, steps = steps, offset = offset, end = end)
}

# Variable projection (Golub and Pereyra, 1973), for a model that is linear in the `columns` of its other parameters.
.separable_fit <- function(columns, y, start) {
  projected <- function(at) {
    basis <- columns(at)
    .small_product(basis, .linear_part(basis, y))
  }
  found <- .gauss_newton(projected, y, start, list(maxiter = 35, tol = 1e-5, minFactor = 1 / 256, scaleOffset = 0))
  if (found$end != .search_end("converged")) .left_to_r("a self-starting model does not come by its start easily")
  list(nonlinear = found$at, linear = .linear_part(columns(found$at), y))
}
