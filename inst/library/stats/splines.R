# Cubic splines through given points (Forsythe, Malcolm and Moler, Computer Methods for Mathematical Computations,
# 1977), and monotone ones (Hyman, SIAM J. Sci. Stat. Comput. 4, 1983; Fritsch and Carlson, SINUM 17, 1980).

# The solution of a symmetric system with three diagonals.
.tridiagonal_solution <- function(diagonal, beside, right) {
  n <- length(diagonal)
  for (i in seq_len(n - 1L)) {
    share <- beside[[i]] / diagonal[[i]]
    diagonal[[i + 1L]] <- diagonal[[i + 1L]] - share * beside[[i]]
    right[[i + 1L]] <- right[[i + 1L]] - share * right[[i]]
  }
  right[[n]] <- right[[n]] / diagonal[[n]]
  for (i in rev(seq_len(n - 1L))) right[[i]] <- (right[[i]] - beside[[i]] * right[[i + 1L]]) / diagonal[[i]]
  right
}

# A sixth of the second derivative at each knot. At each end it is zero, or else the third derivative is that of the
# cubic through the last four points.
.spline_bends <- function(x, widths, rises, natural) {
  n <- length(x)
  if (n < 3L) return(numeric(n))
  turns <- diff(rises)
  diagonal <- 2 * (widths[-1L] + widths[-(n - 1L)])
  if (natural) return(c(0, .tridiagonal_solution(diagonal, widths[-1L], turns), 0))
  second <- function(i) turns[[i]] / (x[[i + 2L]] - x[[i]])
  third <- function(i) if (n == 3L) 0 else (second(i + 1L) - second(i)) / (x[[i + 3L]] - x[[i]])
  right <- c(widths[[1L]]^2 * third(1L), turns, -widths[[n - 1L]]^2 * third(n - 3L))
  .tridiagonal_solution(c(-widths[[1L]], diagonal, -widths[[n - 1L]]), widths, right)
}

# The cycle is cut at the first knot, whose share in the others is found apart.
.periodic_bends <- function(widths, rises) {
  m <- length(widths)
  if (m < 3L) .left_to_r("a periodic spline has fewer than four points")
  diagonal <- 2 * (widths[-1L] + widths[-m])
  plain <- .tridiagonal_solution(diagonal, widths[-1L], diff(rises))
  share <- .tridiagonal_solution(diagonal, widths[-1L], c(widths[[1L]], numeric(m - 3L), widths[[m]]))
  at_ends <- function(v) widths[[1L]] * v[[1L]] + widths[[m]] * v[[m - 1L]]
  first <- (rises[[1L]] - rises[[m]] - at_ends(plain)) / (2 * (widths[[1L]] + widths[[m]]) - at_ends(share))
  c(first, plain - first * share, first)
}

.hyman_slopes <- function(slopes, rises) {
  n <- length(slopes)
  .tabulate(n, function(i) {
    before <- rises[[max(i - 1L, 1L)]]
    after <- rises[[min(i, n - 1L)]]
    most <- 3 * min(abs(before), abs(after))
    if (.pick(before * after > 0, after, slopes[[i]]) >= 0) min(max(0, slopes[[i]]), most) else
      max(min(0, slopes[[i]]), -most)
  })
}

.fritsch_carlson_slopes <- function(rises) {
  slopes <- (c(rises[[1L]], rises) + c(rises, rises[[length(rises)]])) / 2
  for (i in seq_along(rises)) {
    alpha <- slopes[[i]] / rises[[i]]
    beta <- slopes[[i + 1L]] / rises[[i]]
    left <- 2 * alpha + beta - 3
    right <- alpha + 2 * beta - 3
    if (rises[[i]] == 0) {
      slopes[c(i, i + 1L)] <- 0
    } else if (left > 0 && right > 0 && alpha * (left + right) < left^2) {
      slopes[c(i, i + 1L)] <- 3 * rises[[i]] / sqrt(alpha^2 + beta^2) * c(alpha, beta)
    }
  }
  slopes
}

.spline_slopes <- function(x, y, method) {
  widths <- diff(x)
  rises <- diff(y) / widths
  if (method == "monoH.FC") return(.fritsch_carlson_slopes(rises))
  n <- length(x)
  bends <- if (method == "periodic") .periodic_bends(widths, rises) else
    .spline_bends(x, widths, rises, method == "natural")
  slopes <- .tabulate(n, function(i) {
    if (i < n) rises[[i]] - widths[[i]] * (bends[[i + 1L]] + 2 * bends[[i]]) else
      rises[[n - 1L]] + widths[[n - 1L]] * (bends[[n - 1L]] + 2 * bends[[n]])
  })
  if (method == "hyman") .hyman_slopes(slopes, rises) else slopes
}

# The function of points and of the order of a derivative. Each piece is the cubic with given ends and slopes.
.spline_through <- function(knots, method) {
  x <- knots$x
  y <- knots$y
  n <- length(x)
  if (n < 2L || !all(is.finite(x) & is.finite(y)) || is.unsorted(x, strictly = TRUE)) {
    .left_to_r("the points are too few, not finite or not in order")
  }
  if (method == "periodic" && y[[1L]] != y[[n]]) {
    warning("spline: first and last y values differ - using y[1] for both")
    y[[n]] <- y[[1L]]
  }
  if (method == "hyman" && is.unsorted(y) && is.unsorted(-y)) stop("'y' must be increasing or decreasing")
  slopes <- .spline_slopes(x, .inexact(y), method)
  at <- function(v, deriv) {
    if (!is.finite(v)) .left_to_r("a spline is asked for its value at no finite point")
    if (method == "periodic") v <- x[[1L]] + (v - x[[1L]]) %% (x[[n]] - x[[1L]])
    i <- min(max(.bisect(n, function(k) x[[k]] <= v), 1L), n - 1L)
    if (method %in% c("natural", "monoH.FC") && (v < x[[1L]] || v > x[[n]])) {
      end <- if (v < x[[1L]]) 1L else n
      return(if (deriv == 0) y[[end]] + slopes[[end]] * (v - x[[end]]) else if (deriv == 1) slopes[[end]] else 0)
    }
    # Which piece R takes at a knot depends on the point before.
    is_broken <- deriv == 3 || (deriv == 2 && method %in% c("hyman", "monoH.FC"))
    if (is_broken && (v == x[[i]] || v == x[[n]])) .left_to_r("a derivative is asked for where it jumps")
    width <- x[[i + 1L]] - x[[i]]
    rise <- (y[[i + 1L]] - y[[i]]) / width
    square <- (3 * rise - 2 * slopes[[i]] - slopes[[i + 1L]]) / width
    cube <- (slopes[[i]] + slopes[[i + 1L]] - 2 * rise) / width^2
    t <- v - x[[i]]
    if (deriv == 0) return(if (v == x[[n]]) y[[n]] else y[[i]] + t * (slopes[[i]] + t * (square + t * cube)))
    if (deriv == 1) return(slopes[[i]] + t * (2 * square + 3 * t * cube))
    if (deriv == 2) 2 * square + 6 * t * cube else 6 * cube
  }
  function(v, deriv) .tabulate(length(v), function(i) at(as.double(v[[i]]), deriv))
}

entry(spline, pure, inexact, continuous,
  example(spline(x, y, 4)$y),
  probe(numbers,
    spline(x), spline(1:8, x, xout = c(0, 2.5, 9), method = "natural"), spline(cumsum(x), method = "hyman")
  )
)
spline <- function(x, y = NULL, n = 3 * length(x), method = "fmm", xmin = min(x), xmax = max(x), xout, ties = mean) {
  method <- match.arg(method, c("periodic", "natural", "fmm", "hyman"))
  knots <- .given_knots(x, y, ties, missing(ties), TRUE)
  x <- knots$x
  through <- .spline_through(knots, method)
  points <- if (missing(xout)) seq.int(xmin, xmax, length.out = n) else xout
  if (length(points) == 0L) stop("'spline' requires n >= 1")
  list(x = as.double(points), y = through(points, 0L))
}

entry(splinefun, inexact, continuous,
  example(splinefun(x, y)(4)),
  probe(numbers, splinefun(x)(c(0, 2.5), 1L), splinefun(cumsum(x), method = "monoH.FC")(c(0, 2.5, 9)))
)
splinefun <- function(x, y = NULL, method = c("fmm", "periodic", "natural", "monoH.FC", "hyman"), ties = mean) {
  method <- match.arg(method)
  through <- .spline_through(.given_knots(x, y, ties, missing(ties), TRUE), method)
  function(x, deriv = 0L) {
    if (!deriv %in% 0:3) .left_to_r("`deriv` is not valid")
    if (method == "monoH.FC" && !is.null(attributes(x))) .lacks("a monotone spline at points with attributes")
    through(x, deriv)
  }
}
