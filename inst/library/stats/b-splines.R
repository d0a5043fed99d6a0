# Cubic B-splines (de Boor, A Practical Guide to Splines, 1978), and the symmetric matrices with four diagonals that
# they lead to. Such a `band` is a vector with four cells for each row, from the diagonal rightwards.

# The interval of the knots that holds x, counted from the first of positive length. Splines k to k + 3 live on it.
.knot_interval <- function(knots, x) max(.bisect(length(knots) - 7L, function(k) knots[[k + 3L]] <= x), 1L)

# The values at x of the four splines that live on interval k, or their derivatives.
.cubic_splines_at <- function(knots, k, x, deriv = 0L) {
  # The two parts that a spline of lower degree gives to its neighbours of the next.
  parts <- function(value, first, degree) {
    low <- knots[[k + first]]
    high <- knots[[k + first + degree]]
    share <- value / (high - low)
    if (deriv > 3L - degree) c(-degree * share, degree * share) else c((high - x) * share, (x - low) * share)
  }
  line <- parts(1, 3L, 1L)
  left <- parts(line[[1L]], 2L, 2L)
  right <- parts(line[[2L]], 3L, 2L)
  a <- parts(left[[1L]], 1L, 3L)
  b <- parts(left[[2L]] + right[[1L]], 2L, 3L)
  c <- parts(right[[2L]], 3L, 3L)
  c(a[[1L]], a[[2L]] + b[[1L]], b[[2L]] + c[[1L]], c[[2L]])
}

.spline_value <- function(knots, coefficients, x, deriv = 0L) {
  k <- .knot_interval(knots, x)
  splines <- .cubic_splines_at(knots, k, x, deriv)
  total <- 0
  for (a in 1:4) total <- total + coefficients[[k + a - 1L]] * splines[[a]]
  total
}

# The integrals of the products of the splines' second derivatives, which are lines on each interval. R takes 0.333 for
# a third here.
.curvature_band <- function(knots) {
  size <- length(knots) - 4L
  band <- numeric(4L * size)
  for (k in seq_len(size - 3L)) {
    start <- .cubic_splines_at(knots, k, knots[[k + 3L]], 2L)
    rise <- .cubic_splines_at(knots, k, knots[[k + 4L]], 2L) - start
    for (a in 1:4) {
      for (b in a:4) {
        at <- 4L * (k + a - 2L) + b - a + 1L
        product <- start[[a]] * start[[b]] + (start[[a]] * rise[[b]] + start[[b]] * rise[[a]]) * 0.5 +
          rise[[a]] * rise[[b]] * 0.333
        band[[at]] <- band[[at]] + (knots[[k + 4L]] - knots[[k + 3L]]) * product
      }
    }
  }
  band
}

# The solution of `(first + lambda * second) x = right`, and the band of the inverse (Hutchinson and de Hoog, Numerische
# Mathematik 47, 1985). The factors are U' D U. `doubt` is about the relative error that rounding leaves.
.band_solution <- function(first, second, lambda, right) {
  size <- length(right)
  factors <- numeric(4L * size)
  solution <- numeric(size)
  # What the rows so far take from the next three, and from their right sides.
  t11 <- t12 <- t13 <- t22 <- t23 <- t33 <- r1 <- r2 <- r3 <- 0
  is_definite <- TRUE
  for (i in seq_len(size)) {
    cell <- function(k) first[[4L * i - 4L + k]] + lambda * second[[4L * i - 4L + k]]
    pivot <- cell(1L) - t11
    is_definite <- is_definite & pivot > 0
    v1 <- cell(2L) - t12
    v2 <- cell(3L) - t13
    v3 <- cell(4L)
    inverse <- 1 / pivot
    u1 <- v1 * inverse
    u2 <- v2 * inverse
    u3 <- v3 * inverse
    t11 <- t22 + v1 * u1
    t12 <- t23 + v1 * u2
    t13 <- v1 * u3
    t22 <- t33 + v2 * u2
    t23 <- v2 * u3
    t33 <- v3 * u3
    side <- right[[i]] - r1
    r1 <- r2 + u1 * side
    r2 <- r3 + u2 * side
    r3 <- u3 * side
    solution[[i]] <- side * inverse
    factors[[4L * i - 3L]] <- inverse
    factors[[4L * i - 2L]] <- u1
    factors[[4L * i - 1L]] <- u2
    factors[[4L * i]] <- u3
  }
  # From the last row up, the inverse takes the place of the factors.
  s11 <- s12 <- s13 <- s22 <- s23 <- s33 <- x1 <- x2 <- x3 <- inflation <- 0
  for (back in seq_len(size)) {
    i <- size + 1L - back
    u1 <- factors[[4L * i - 2L]]
    u2 <- factors[[4L * i - 1L]]
    u3 <- factors[[4L * i]]
    found <- solution[[i]] - u3 * x3 - u2 * x2 - u1 * x1
    solution[[i]] <- found
    x3 <- x2
    x2 <- x1
    x1 <- found
    s01 <- -(u3 * s13 + u2 * s12 + u1 * s11)
    s02 <- -(u3 * s23 + u2 * s22 + u1 * s12)
    s03 <- -(u3 * s33 + u2 * s23 + u1 * s13)
    s33 <- s22
    s23 <- s12
    s22 <- s11
    s13 <- s02
    s12 <- s01
    s11 <- factors[[4L * i - 3L]] - (u3 * s03 + u2 * s02 + u1 * s01)
    inflation <- inflation + s11 * (first[[4L * i - 3L]] + lambda * second[[4L * i - 3L]])
    factors[[4L * i - 3L]] <- s11
    factors[[4L * i - 2L]] <- s01
    factors[[4L * i - 1L]] <- s02
    factors[[4L * i]] <- s03
  }
  list(solution = solution, inverse = factors, doubt = .pick(is_definite, 2^-52 * inflation, Inf))
}

# The splines of any order that live on the interval after knot `last`, at x, or their derivatives.
.splines_after <- function(knots, last, order, x, deriv) {
  values <- c(1, numeric(order - 1L))
  for (degree in seq_len(order - 1L)) {
    carried <- 0
    for (k in seq_len(degree)) {
      low <- knots[[last + k - degree]]
      high <- knots[[last + k]]
      share <- if (high > low) values[[k]] / (high - low) else 0
      is_derived <- degree >= order - deriv
      values[[k]] <- carried + share * if (is_derived) -degree else high - x
      carried <- share * if (is_derived) degree else x - low
    }
    values[[degree + 1L]] <- carried
  }
  values
}

class_entry(c(ns, bs, basis), pure_methods, of_package)

# The routine behind the package splines. Each column has the splines that are not 0 at one x.
.internal.C_spline_basis <- function(knots, ord, x, derivs) {
  order <- as.integer(ord)
  top <- length(knots) - order
  lasts <- pmin(findInterval(x, knots), top)
  is_usual <- x >= knots[[order]] & x <= knots[[top + 1L]] & derivs < order - (x == knots[[top + 1L]])
  if (!isTRUE(all(is_usual))) .left_to_r("a point is beyond the knots, or a derivative has a jump there")
  basis <- matrix(0, order, length(x))
  for (i in seq_along(x)) basis[, i] <- .splines_after(knots, lasts[[i]], order, x[[i]], .cycle(derivs, i))
  structure(basis, Offsets = lasts - order)
}
