# The profiled likelihood of a linear mixed model with one grouping factor, from each group's cross-products (Bates,
# Maechler, Bolker and Walker, Fitting Linear Mixed-Effects Models Using lme4, 2015, section 3). The parameters `theta`
# are cells of Lambda, the lower root of the random effects' covariance in units of the residual variance.


.quiet_sqrt <- function(x) .unchecked(sqrt(x))

# Cholesky's upper root of a matrix so small that these loops unroll.
.unrolled_root <- function(a) {
  for (j in seq_len(ncol(a))) {
    for (i in seq_len(j)) {
      rest <- a[i, j] - .running_total(i - 1L, function(k) a[k, i] * a[k, j])
      a[i, j] <- if (i == j) .quiet_sqrt(rest) else rest / a[i, i]
    }
  }
  a
}

.upper_half <- function(a) .grid(nrow(a), ncol(a), function(i, j) .pick(i <= j, a[i, j], 0))

.upper_inverse <- function(root) .substitute(root, .identity_columns(ncol(root), ncol(root)), upper = TRUE)

# The fixed effects' columns and the response are made orthonormal, so that nothing cancels later: they are a basis
# times `root`. `sums` has for each group q rows: its Z' times Z and the basis.
.mixed_products <- function(design, sizes) {
  response <- if (is.null(design$frame$offset)) design$y else design$y - design$frame$offset
  columns <- cbind(design$frame$x, response, deparse.level = 0L)
  z <- design$z
  if (!is.null(design$weights)) {
    columns <- columns * sqrt(design$weights)
    z <- z * sqrt(design$weights)
  }
  squares <- crossprod(columns)
  root <- .upper_half(.cholesky_root(.inexact(squares)))
  shares <- .tabulate(ncol(root), function(j) root[j, j] * abs(root[j, j]) / squares[j, j])
  if (!isTRUE(all(shares > 1e-11))) .left_to_r("the fixed effects are collinear, or fit perfectly")
  basis <- columns %*% .upper_inverse(root)
  q <- length(design$names)
  codes <- design$groups$codes
  both <- cbind(z, basis)
  sums <- matrix(0, q * design$groups$count, ncol(both))
  for (i in seq_along(codes)) {
    first <- (codes[i] - 1L) * q
    for (j in seq_len(ncol(both))) for (a in seq_len(q)) sums[first + a, j] <- sums[first + a, j] + z[i, a] * both[i, j]
  }
  cells <- .root_cells(sizes)
  rows <- .static(cells$rows)
  list(
    q = q, count = design$groups$count, n = length(codes), sums = sums, root = root, totals = crossprod(basis),
    rows = rows, columns = .static(cells$columns), units = (1 / sqrt(colMeans(z^2)))[rows],
    log_weights = if (is.null(design$weights)) 0 else sum(log(design$weights))
  )
}

.lambda_of <- function(products, theta) {
  lambda <- matrix(0, products$q, products$q)
  for (k in seq_along(products$rows)) lambda[products$rows[k], products$columns[k]] <- theta[k]
  lambda
}

# For L L' = Lambda' Z' Z Lambda + I in group g: the determinant of L, and the solution F of L F = Lambda'.
.group_factor <- function(products, lambda, g) {
  q <- products$q
  first <- (g - 1L) * q
  half <- .grid(q, q, function(i, j) .running_total(q, function(k) products$sums[first + i, k] * lambda[k, j]))
  root <- .unrolled_root(.grid(q, q, function(i, j) {
    (i == j) + .running_total(q, function(k) lambda[k, i] * half[k, j])
  }))
  solved <- t(lambda)
  determinant <- 1
  for (i in seq_len(q)) {
    determinant <- determinant * root[i, i]
    for (j in seq_len(q)) {
      solved[i, j] <- (solved[i, j] - .running_total(i - 1L, function(k) root[k, i] * solved[k, j])) / root[i, i]
    }
  }
  list(determinant = determinant, solved = solved)
}

# The root of the basis's cross-products once the random effects are taken out, and the log of all groups' |L|^2.
.penalised_root <- function(products, theta) {
  q <- products$q
  lambda <- .lambda_of(products, theta)
  width <- ncol(products$totals)
  explained <- matrix(0, q * products$count, width)
  log_determinant <- 0
  for (g in seq_len(products$count)) {
    own <- .group_factor(products, lambda, g)
    first <- (g - 1L) * q
    log_determinant <- log_determinant + 2 * log(abs(own$determinant))
    for (j in seq_len(width)) {
      for (a in seq_len(q)) {
        explained[first + a, j] <- .running_total(q, function(b) own$solved[a, b] * products$sums[first + b, q + j])
      }
    }
  }
  list(root = .cholesky_root(products$totals - crossprod(explained)), log_determinant = log_determinant)
}

# Minus twice the log-likelihood, restricted or not.
.mixed_criterion <- function(products, penalised, restricted) {
  last <- ncol(products$root)
  log_square <- function(j) 2 * log(abs(penalised$root[j, j] * products$root[j, j]))
  df <- products$n - restricted * (last - 1L)
  penalised$log_determinant - products$log_weights + restricted * .running_total(last - 1L, log_square) +
    df * (1 + log(2 * pi / df) + log_square(last))
}

.criterion_function <- function(products, restricted) {
  .in_order(products, restricted)
  function(theta) .mixed_criterion(products, .outlined(.penalised_root, products, theta), restricted)
}

# The value, gradient and Hessian of f by central differences, in units of `scales`.
.central_derivatives <- function(f, at, scales, step) {
  .in_order(f, at, scales, step)
  k <- length(at)
  ahead <- behind <- matrix(0, k, k)
  # A variable that only a loop sets would cost another profile of FUN. So it is with `root` and `local` below.
  value <- 0
  for (turn in seq_len(2L * k * k + 1L)) {
    i <- (turn - 1L) %% k + 1L
    j <- (turn - 1L) %/% k %% k + 1L
    side <- (turn <= k * k) - (turn > k * k & turn <= 2L * k * k)
    if (i > j) next
    value <- f(.tabulate(k, function(l) at[l] + (l == i | l == j) * side * step * scales[l]))
    if (side > 0L) ahead[i, j] <- value else if (side < 0L) behind[i, j] <- value
  }
  bend <- function(i, j) (ahead[min(i, j), max(i, j)] + behind[min(i, j), max(i, j)] - 2 * value) / step^2
  list(
    value = value, gradient = .tabulate(k, function(i) (ahead[i, i] - behind[i, i]) / (2 * step)),
    hessian = .grid(k, k, function(i, j) .pick(i == j, bend(i, i), (bend(i, j) - bend(i, i) - bend(j, j)) / 2))
  )
}

.is_whole_root <- function(root) isTRUE(all(.tabulate(ncol(root), function(j) root[j, j] > 0)))

# Newton's move, with the least `ridge` tried that makes it go downhill.
.newton_move <- function(local) {
  k <- length(local$gradient)
  ridge <- 0
  root <- matrix(0, k, k)
  repeat {
    root <- .cholesky_root(.grid(k, k, function(i, j) local$hessian[i, j] + (i == j) * ridge))
    if (.is_whole_root(root) || ridge > 1e12) break
    ridge <- 4 * ridge + 0.01
  }
  half <- .substitute(root, matrix(-local$gradient, k, 1L), upper = FALSE, transposed = TRUE)
  list(move = .bare(.substitute(root, half, upper = TRUE)), ridge = ridge)
}

# The criterion's minimum, and its Hessian there. It needs no bounds, as the sign of a column of Lambda changes nothing.
.newton_minimum <- function(products, restricted, start = NULL) {
  criterion <- .criterion_function(products, restricted)
  k <- length(products$rows)
  at <- best <- if (is.null(start)) products$units * (products$rows == products$columns) * 0.7 else start
  lowest <- Inf
  turns <- 0L
  local <- list(value = 0, gradient = numeric(k), hessian = matrix(0, k, k))
  repeat {
    scales <- abs(at) + 0.1 * products$units
    local <- .central_derivatives(criterion, at, scales, 1e-4)
    turns <- turns + 1L
    if (turns > 60L) break
    if (!isTRUE(local$value <= lowest + 1e-9)) {
      at <- (at + 2 * best) / 3
      next
    }
    best <- at
    lowest <- local$value
    newton <- .newton_move(local)
    reach <- max(abs(newton$move))
    at <- at + newton$move * scales * min(1, 0.7 / reach)
    if (isTRUE(reach < 1e-5 && newton$ridge == 0)) break
  }
  if (turns > 60L) .left_to_r("a mixed model's likelihood has no clear maximum")
  lambda <- .lambda_of(products, at)
  signs <- .tabulate(k, function(i) .pick(lambda[products$columns[i], products$columns[i]] < 0, -1, 1))
  list(
    theta = at * signs, value = local$value,
    hessian = .grid(k, k, function(i, j) local$hessian[i, j] * signs[i] * signs[j] / (scales[i] * scales[j]))
  )
}

# Groups of unequal sizes can give a variance two maxima, one of them at 0. Which one a search finds is its own affair.
.check_one_maximum <- function(products, restricted, theta) {
  criterion <- .criterion_function(products, restricted)
  previous <- NA_real_
  for (turn in seq_len(17L)) {
    at <- products$units[1L] * 2^(turn / 2 - 6) * (turn > 1L)
    value <- criterion(at)
    if (isTRUE(if (at < theta) value > previous else at > 1.5 * theta && value < previous)) {
      .left_to_r("a mixed model's likelihood has two maxima")
    }
    previous <- value
  }
}

# The estimates that go with `theta`, which has a relative `error`. `root` is that of the fixed effects' information, in
# units of the variance.
.mixed_model <- function(design, products, theta, restricted, error = 0) {
  # So that R decides a comparison which the original's search could turn.
  within <- function(x, size = abs(x)) .off_by(x, (1e-7 + error) * size)
  penalised <- .outlined(.penalised_root, products, theta)
  full <- .upper_half(penalised$root) %*% products$root
  p <- ncol(full) - 1L
  if (!isTRUE(all(.tabulate(p + 1L, function(j) penalised$root[j, j] > 1e-4)))) {
    .left_to_r("the random effects of a mixed model fit almost perfectly")
  }
  root <- .grid(p, p, function(i, j) full[i, j])
  effects <- .tabulate(p, function(i) full[i, p + 1L])
  inverse <- .upper_inverse(root)
  sigma <- full[p + 1L, p + 1L] / sqrt(products$n - restricted * p)
  products$sums <- .off_by(products$sums, 0)
  products$root <- .off_by(products$root, 0)
  list(
    design = design, products = products, theta = within(theta, abs(theta) + 0.1 * products$units),
    restricted = restricted, p = p, sigma = within(sigma),
    effects = within(effects, sigma), beta = within(as.vector(inverse %*% effects), sqrt(rowSums(inverse^2)) * sigma),
    inverse = within(inverse),
    criterion = function(restricted) within(.mixed_criterion(products, penalised, restricted), 1)
  )
}

.fixed_effects <- function(model) .with_names(model$beta, model$design$frame$names)

.fixed_covariance <- function(model) {
  .labelled_square(tcrossprod(model$inverse) * model$sigma^2, model$design$frame$names)
}

.fixed_errors <- function(model) sqrt(rowSums(model$inverse^2)) * model$sigma

.random_covariance <- function(model) tcrossprod(.lambda_of(model$products, model$theta)) * model$sigma^2

.mixed_parameter_count <- function(model) model$p + length(model$products$rows) + 1L

# Each group's effects vary about their modes by F' F times the residual variance.
.conditional_covariances <- function(model) {
  products <- model$products
  q <- products$q
  lambda <- .lambda_of(products, model$theta)
  covariances <- matrix(0, q * q, products$count)
  for (g in seq_len(products$count)) {
    solved <- .group_factor(products, lambda, g)$solved
    for (a in seq_len(q)) {
      for (b in seq_len(q)) {
        covariances[a + (b - 1L) * q, g] <- .running_total(q, function(k) solved[k, a] * solved[k, b])
      }
    }
  }
  covariances
}

# The conditional modes, with a row for each group.
.group_effects <- function(model) {
  products <- model$products
  q <- products$q
  unexplained <- as.vector(products$sums %*% c(numeric(q), products$root %*% c(-model$beta, 1)))
  covariances <- .conditional_covariances(model)
  .grid(products$count, q, function(g, a) {
    .running_total(q, function(b) covariances[a + (b - 1L) * q, g] * unexplained[(g - 1L) * q + b])
  })
}
