# Kernel estimates of a density, by linear binning and a Fourier transform (Silverman, Applied Statistics 31, 1982), and
# rules for their bandwidth (Scott, Multivariate Density Estimation, 1992; Sheather and Jones, JRSS B 53, 1991).

class_entry(density, pure_methods)

entry(bw.nrd, pure, inexact, continuous, takes_numbers, options(OutDec), probe(numbers, bw.nrd(x)))
bw.nrd <- function(x) {
  if (length(x) < 2L) stop("need at least 2 data points")
  if (!is.numeric(x)) .left_to_r("the sample is not of numbers")
  1.06 * min(sd(x), IQR(x) / 1.34) * length(x)^-0.2
}

# How many pairs of values are 0, 1, ... bins apart.
.binned_pairs <- function(x, bins) {
  if (length(x) < 2L || !all(is.finite(x)) || max(x) == min(x) || bins < 2) .left_to_r("the values do not spread")
  width <- (max(x) - min(x)) * 1.01 / bins
  places <- trunc(x / width)
  if (max(abs(places)) > 2e9) .left_to_r("the values are far from zero")
  counts <- as.double(tabulate(places - min(places) + 1, bins))
  used <- which(counts > 0)
  pairs <- numeric(bins)
  for (a in seq_along(used)) {
    high <- used[[a]]
    pairs[[1L]] <- pairs[[1L]] + counts[[high]] * (counts[[high]] - 1) / 2
    for (b in seq_len(a - 1L)) {
      apart <- high - used[[b]] + 1L
      pairs[[apart]] <- pairs[[apart]] + counts[[high]] * counts[[used[[b]]]]
    }
  }
  list(counts = pairs, width = width)
}

# The sum over pairs of `term` at their squared distance in bandwidths.
.sum_over_pairs <- function(pairs, h, term) {
  total <- 0
  for (apart in seq_along(pairs$counts)) {
    square <- ((apart - 1L) * pairs$width / h)^2
    if (square >= 1000) break
    total <- total + pairs$counts[[apart]] * term(square)
  }
  total
}

.cross_validated_bandwidth <- function(x, nb, lower, upper, tol, score) {
  pairs <- .binned_pairs(as.double(x), nb)
  h <- optimize(function(h) score(pairs, h, length(x)), c(lower, upper), tol = tol)$minimum
  if (h < lower + tol || h > upper - tol) warning("minimum occurred at one end of the range")
  h
}

entry(c(bw.ucv, bw.bcv), pure, solver, inexact, takes_numbers,
  example(suppressWarnings(f(x))),
  probe(numbers, suppressWarnings(f(x)))
)
bw.ucv <- function(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, tol = 0.1 * lower) {
  hmax <- 1.144 * sd(x) * length(x)^-0.2
  .cross_validated_bandwidth(x, nb, lower, upper, tol, function(pairs, h, n) {
    (0.5 + .sum_over_pairs(pairs, h, function(s) exp(-s / 4) - sqrt(8) * exp(-s / 2)) / n) / (n * h * sqrt(pi))
  })
}

bw.bcv <- function(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, tol = 0.1 * lower) {
  hmax <- 1.144 * sd(x) * length(x)^-0.2
  .cross_validated_bandwidth(x, nb, lower, upper, tol, function(pairs, h, n) {
    (1 + .sum_over_pairs(pairs, h, function(s) exp(-s / 4) * (s^2 - 12 * s + 12)) / (32 * n)) / (2 * n * h * sqrt(pi))
  })
}

entry(bw.SJ, pure, solver, inexact, takes_numbers, options(OutDec, verbose),
  probe(numbers, bw.SJ(x), bw.SJ(x, method = "dpi"))
)
bw.SJ <- function(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, method = c("ste", "dpi"), tol = 0.1 * lower) {
  if (!is.numeric(x)) stop("invalid 'x'")
  widens <- missing(lower) || missing(upper)
  n <- as.double(length(x))
  pairs <- .binned_pairs(as.double(x), nb)
  roughness <- function(h, power, hermite) {
    total <- 2 * .sum_over_pairs(pairs, h, function(s) exp(-s / 2) * hermite(s)) + n * hermite(0)
    total / (n * (n - 1) * h^power * sqrt(2 * pi))
  }
  of_curvature <- function(h) roughness(h, 5, function(s) s * s - 6 * s + 3)
  best_given <- function(pilot) (1 / (2 * sqrt(pi) * n) / of_curvature(pilot))^0.2
  scale <- min(sd(x), IQR(x) / 1.349)
  of_third <- -roughness(1.23 * scale * n^(-1 / 9), 7, function(s) s * s * s - 15 * s * s + 45 * s - 15)
  if (!is.finite(of_third) || of_third <= 0) stop("sample is too sparse to find TD")
  if (match.arg(method) == "dpi") return(best_given((2.394 / (n * of_third))^(1 / 7)))
  hmax <- 1.144 * scale * n^-0.2
  factor <- 1.357 * (of_curvature(1.24 * scale * n^(-1 / 7)) / of_third)^(1 / 7)
  excess <- function(h) best_given(factor * h^(5 / 7)) - h
  if (lower >= upper) .left_to_r("the range of bandwidths is empty")
  ends <- c(lower, upper)
  tries <- 0L
  repeat {
    values <- .tabulate(2L, function(side) excess(ends[[side]]))
    if (anyNA(values)) .left_to_r("the sample is too sparse")
    if (values[[1L]] * values[[2L]] <= 0) break
    tries <- tries + 1L
    if (tries > 90L || !widens) .left_to_r("there is no solution in the range of bandwidths")
    ends <- if (tries %% 2L == 1L) ends * c(1, 1.2) else ends / c(1.2, 1)
  }
  lower <- ends[[1L]]
  uniroot(excess, ends, f.lower = values[[1L]], f.upper = values[[2L]], tol = tol)$root
}

.bandwidth_by_rule <- function(x, rule) {
  if (length(x) < 2L) stop("need at least 2 points to select a bandwidth automatically")
  switch(.static(tolower(rule)),
    nrd0 = bw.nrd0(x), nrd = bw.nrd(x), ucv = bw.ucv(x), bcv = bw.bcv(x), sj = , "sj-ste" = bw.SJ(x),
    "sj-dpi" = bw.SJ(x, method = "dpi"), stop("unknown bandwidth rule")
  )
}

# Half the support of each kernel, in standard deviations.
.kernel_reach <- function(kernel) {
  switch(kernel,
    gaussian = 2, rectangular = sqrt(3), triangular = sqrt(6), epanechnikov = sqrt(5), biweight = sqrt(7),
    cosine = 1 / sqrt(1 / 3 - 2 / pi^2), optcosine = 1 / sqrt(1 - 8 / pi^2)
  )
}

.kernel_height <- function(distance, kernel, bw) {
  if (kernel == "gaussian") return(exp(-0.5 * (distance / bw)^2) / (bw * sqrt(2 * pi)))
  reach <- bw * .kernel_reach(kernel)
  u <- distance / reach
  height <- switch(kernel,
    rectangular = 0.5, triangular = 1 - u, epanechnikov = 0.75 * (1 - u^2), biweight = 15 / 16 * (1 - u^2)^2,
    cosine = (1 + cospi(u)) / 2, optcosine = pi / 4 * cospi(u / 2)
  )
  .pick(distance < reach, height / reach, 0)
}

# Each value shares its weight between the two nearest of the n points from `low` on.
.binned_masses <- function(x, weights, low, step, n) {
  masses <- numeric(2L * n)
  for (i in seq_along(x)) {
    place <- (x[[i]] - low) / step
    if (place < -1 || place >= n) next
    below <- as.integer(floor(place))
    if (below >= 0L) masses[[below + 1L]] <- masses[[below + 1L]] + .cycle(weights, i) * (1 - (place - below))
    if (below < n - 1L) masses[[below + 2L]] <- masses[[below + 2L]] + .cycle(weights, i) * (place - below)
  }
  masses
}

# The circular convolution of two real vectors. It is half the imaginary part of that of `a + bi` with itself.
.circular_convolution <- function(a, b) {
  size <- length(a)
  turns <- 2 * (seq_len(size) - 1) / size
  z <- .fourier_parts(a, b, cospi(turns), -sinpi(turns))
  .fourier_parts(z[[1L]]^2 - z[[2L]]^2, 2 * z[[1L]] * z[[2L]], cospi(turns), sinpi(turns))[[2L]] / (2 * size)
}

.density_weights <- function(weights, x, subdensity) {
  if (length(weights) != length(x)) stop("'x' and 'weights' have unequal length")
  if (!all(is.finite(weights) & weights >= 0) || !all(is.finite(x))) .left_to_r("a weight or its value is not valid")
  if (abs(sum(weights) - 1) > 1e-8 && !subdensity) {
    if (abs(sum(weights) - 1) < 2e-8) .left_to_r("the weights very nearly sum to one")
    warning("sum(weights) != 1  -- will not get true density")
  }
  as.double(weights)
}

entry(density, inexact, continuous,
  example(density(x, n = 8)$y),
  probe(numbers,
    density(x, n = 20)[1:4], density(x, 0.5, 2, "epanechnikov", response / 37, n = 9, from = 2, to = 5)[1:4]
  )
)
density <- function(x, bw = "nrd0", adjust = 1,
                    kernel = c(
                      "gaussian", "epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine"
                    ),
                    weights = NULL, window = kernel, width, give.Rkern = FALSE, subdensity = FALSE,
                    warnWbw = var(weights) > 0, n = 512, from, to, cut = 3, ext = 4, old.coords = FALSE, na.rm = FALSE,
                    ...) {
  force(x)
  codes <- .code_of(x)
  if (...length() > 0L || .static(give.Rkern)) .unsupported("density() cannot take `give.Rkern` or further arguments")
  if (!missing(window) && missing(kernel)) kernel <- window
  kernel <- match.arg(kernel)
  if (!is.numeric(x)) stop("argument 'x' must be numeric")
  x <- as.double(x)
  if (!na.rm && anyNA(x)) stop("'x' contains missing values")
  count <- sum(!is.na(x))
  masses <- if (is.null(weights)) 1 / count else .density_weights(weights, x, subdensity)
  x <- .rows_kept(x, is.finite(x))
  if (length(x) == 0L || !isTRUE(n >= 2 && n %% 1 == 0)) .left_to_r("there are no values, or no grid")
  if (missing(bw) && !missing(width)) bw <- if (is.numeric(width)) width / (2 * .kernel_reach(kernel)) else width
  if (is.character(bw) && !is.null(weights) && .static(.takes("density", "warnWbw")) && warnWbw) {
    warning("Selecting bandwidth *not* using 'weights'")
  }
  bw <- adjust * (if (is.character(bw)) .bandwidth_by_rule(x, bw) else bw)
  if (length(bw) != 1L || !is.finite(bw) || bw <= 0) .left_to_r("the bandwidth is not positive")
  from <- if (missing(from)) min(x) - cut * bw else from
  to <- if (missing(to)) max(x) + cut * bw else to
  if (!isTRUE(is.finite(from + to + ext) && from <= to && ext > 0)) .left_to_r("the grid has no finite ends")
  points <- seq.int(from[[1L]], to[[1L]], length.out = n)
  has_choice <- .static(.takes("density", "old.coords"))
  heights <- function() {
    size <- as.integer(2^ceiling(log2(max(n, 512))))
    low <- from[[1L]] - ext * bw[[1L]]
    extent <- to[[1L]] + ext * bw[[1L]] - low
    step <- extent / (size - 1L)
    kernel_step <- if (has_choice && !old.coords) step else 2 * extent / (2L * size - 1L)
    half <- .tabulate(size + 1L, function(k) .kernel_height((k - 1L) * kernel_step, kernel, bw[[1L]]))
    binned <- .binned_masses(x, masses, low, step, size)
    # The two parts of one transform must be alike in size.
    balance <- sqrt(sum(binned^2) / sum(half^2))
    if (balance == 0) return(numeric(length(points)))
    shape <- .tabulate(2L * size, function(k) balance * half[[min(k, 2L * size + 2L - k)]])
    on_grid <- .circular_convolution(binned, shape)
    .off_by(error = 4e-16 * half[[1L]] * sum(binned), .tabulate(length(points), function(i) {
      place <- (points[[i]] - low) / step
      below <- as.integer(place) + 1L
      left <- max(on_grid[[below]], 0)
      (left + (max(on_grid[[below + 1L]], 0) - left) * (place - below + 1)) / balance
    }))
  }
  .with_class(c(
    list(x = points, y = heights(), bw = bw, n = count),
    if (has_choice) list(old.coords = old.coords),
    list(call = .refused_field("call"), data.name = .later_text(codes), has.na = FALSE)
  ), "density")
}
