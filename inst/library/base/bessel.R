# Bessel functions of real order. K and Y come from an order within 1/2 of zero, by the series and the recurrence of
# Temme (Journal of Computational Physics 19, 1975, and 21, 1976), and rise from there by the usual recurrence.

# The sums of Temme's series for the orders mu and mu + 1, of K, or else of Y but for a factor -2 / pi.
.temme_series <- function(x, mu, of_k) {
  # The odd and the even part of 1 / gamma(1 + mu) (Abramowitz and Stegun, 6.1.34).
  odd <- .polynomial(mu^2, c(
    0.5772156649015329, -0.0420026350340952, -0.0421977345555443, 0.0072189432466631, -0.0002152416741150,
    -0.0000201348547808, 0.0000011330272320, 0.0000000061160951, -0.0000000011812746, 0.0000000000077823
  ))
  even <- .polynomial(mu^2, c(
    1, -0.6558780715202539, 0.1665386113822915, -0.0096219715278770, -0.0011651675918591, 0.0001280502823881,
    -0.0000012504934821, -0.0000002056338417, 0.0000000050020076, 0.0000000001043427, -0.0000000000036968
  ))
  log_scale <- log(2 / x)
  sigma <- mu * log_scale
  power <- exp(sigma)
  p <- power / (2 * (even + mu * odd))
  q <- 1 / (2 * power * (even - mu * odd))
  f <- (even * .pick(mu == 0, log_scale, sinh(sigma) / mu) - odd * (power + 1 / power) / 2) /
    (even^2 - (mu * odd)^2)
  twist <- if (of_k) 0 else .pick(mu == 0, 0, 2 * sinpi(mu / 2)^2 / mu)
  factor <- 1
  low <- high <- k <- 0
  while (abs(factor) > 1e-18) {
    low <- low + factor * (f + twist * q)
    high <- high + factor * (p - k * (f + twist * q))
    k <- k + 1
    f <- (k * f + p + q) / (k^2 - mu^2)
    p <- p / (k - mu)
    q <- q / (k + mu)
    factor <- factor * (if (of_k) 0.25 else -0.25) * x^2 / k
  }
  c(low, 2 * high / x)
}

# K(z) * exp(z) * sqrt(2 z / pi) for the orders mu and mu + 1, by Miller's backward recurrence. z may be complex.
.temme_recurrence <- function(z, mu, turns) {
  ratio <- total <- 0 * z
  n <- ceiling(turns)
  while (n > 0) {
    ratio <- 1 / (2 * (n + z) - ((n + 0.5)^2 - mu^2) * ratio)
    total <- ((n - 0.5)^2 - mu^2) / n * ratio * (1 + total)
    n <- n - 1
  }
  low <- 1 / (1 + total)
  list(low = low, high = low * (mu + 0.5 + z + (mu^2 - 0.25) * ratio) / z)
}

# From the values at the orders mu and mu + 1 to those `steps` higher. The sign is 1 for K, and -1 for J and Y.
.raised_orders <- function(pair, x, mu, steps, sign) {
  for (k in seq_len(steps)) pair <- c(pair[[2L]], 2 * (mu + k) / x * pair[[2L]] + sign * pair[[1L]])
  pair
}

# K * exp(x).
.scaled_bessel_k <- function(x, nu) {
  steps <- floor(nu + 0.5)
  mu <- nu - steps
  if (x <= 2) {
    pair <- .temme_series(x, mu, TRUE) * exp(x)
  } else {
    found <- .temme_recurrence(x, mu, 8 + 170 / x)
    pair <- c(found$low, found$high) * sqrt(pi / (2 * x))
  }
  .raised_orders(pair, x, mu, steps, 1)[[1L]]
}

# I * exp(-x), by Hankel's expansion where that is good, and else by the power series, whose terms are all positive.
.scaled_bessel_i <- function(x, nu) {
  is_far <- x > 22 + nu^2 / 2
  if (!is_far && x > 700) .left_to_r("a Bessel function has a huge argument and order")
  total <- term <- 1
  k <- 0
  while (abs(term) > 2e-17 * total) {
    k <- k + 1
    term <- term * .pick(is_far, (k - 0.5)^2 - nu^2, x^2 / 2) / (2 * k * .pick(is_far, x, k + nu))
    total <- total + term
  }
  if (is_far) total / sqrt(2 * pi * x) else total * exp(nu * log(x / 2) - lgamma(nu + 1) - x)
}

# J, or else Y, from the Hankel function, which is K on the imaginary axis. J may rise so only while it has zeros.
.hankel_part <- function(x, nu, of_j) {
  steps <- floor(nu + 0.5)
  mu <- nu - steps
  if (!of_j && x <= 4) {
    pair <- .temme_series(x, mu, FALSE) * (-2 / pi)
  } else {
    found <- .temme_recurrence(complex(real = 0, imaginary = -x), mu, 10 + 340 / x)
    phase <- complex(real = cos(x), imaginary = sin(x)) * sqrt(2 / (pi * x)) *
      complex(real = cospi(mu / 2 + 0.25), imaginary = -sinpi(mu / 2 + 0.25))
    low <- found$low * phase
    high <- found$high * phase
    pair <- if (of_j) c(Re(low), Im(high)) else c(Im(low), -Re(high))
  }
  .raised_orders(pair, x, mu, steps, -1)[[1L]]
}

.bessel_y <- function(x, nu) .hankel_part(x, nu, FALSE)

# Miller's backward recurrence, scaled by Neumann's series for (x / 2)^nu (Gautschi, SIAM Review 9, 1967).
.bessel_j <- function(x, nu) {
  if (x > 40 && x > nu) return(.hankel_part(x, nu, TRUE))
  k <- ceiling(x / 2 + 7 * x^(1 / 3) + 2)
  even <- 1
  odd <- total <- 0
  step <- 2 / x
  while (k > 0) {
    total <- (nu + 2 * k) * even + total * ((nu + k) / (k + 1))
    odd <- (nu + 2 * k) * step * even - odd
    even <- (nu + 2 * k - 1) * step * odd - even
    k <- k - 1
  }
  even / (even + total) * exp(nu * log(x / 2) - lgamma(nu + 1))
}

# R warns, in ways of its own, of arguments out of range and of results that leave that of doubles.
.bessel_values <- function(x, nu, at_zero, largest, value) {
  if (!.is_number(x) || !.is_number(nu)) stop("non-numeric argument to mathematical function")
  count <- if (length(x) == 0L || length(nu) == 0L) 0L else max(length(x), length(nu))
  values <- .tabulate(count, function(i) {
    at <- as.double(.cycle(x, i))
    order <- as.double(.cycle(nu, i))
    if (is.na(at) || is.na(order)) return(at + order)
    if (at == 0 && order >= 0 && order <= 1e4) return(at_zero(order))
    if (at < 1e-100 || at > largest || abs(order) > 1e4) .left_to_r("a Bessel function's argument is out of range")
    value(at, order)
  })
  if (is.null(attributes(nu))) {
    if (is.null(attributes(x)) || .usually(length(x) == count)) .shaped_like(values, x) else values
  } else {
    .shaped_like(values, if (.usually(length(x) == count)) x else nu)
  }
}

.in_bessel_range <- function(value) {
  if (!isTRUE(abs(value) > 1e-280 && abs(value) < 1e280)) .left_to_r("a Bessel function is huge or tiny")
  value
}

entry(c(besselI, besselK), pure, elementwise, inexact, continuous,
  example(f(x, p)),
  probe(numbers, f(x, 0), f(x * 9, 1.3, TRUE), f(x / 4, -0.3))
)
besselI <- function(x, nu, expon.scaled = FALSE) {
  .bessel_values(x, nu, function(nu) as.double(nu == 0), 1e5, function(x, nu) {
    scaled <- .in_bessel_range(.scaled_bessel_i(x, abs(nu)))
    if (nu < 0 && nu %% 1 != 0) scaled <- scaled - 2 / pi * sinpi(nu) * .scaled_bessel_k(x, -nu) * exp(-2 * x)
    if (expon.scaled) scaled else if (x > 709) Inf else scaled * exp(x)
  })
}

besselK <- function(x, nu, expon.scaled = FALSE) {
  .bessel_values(x, nu, function(nu) Inf, 1e8, function(x, nu) {
    scaled <- .in_bessel_range(.scaled_bessel_k(x, abs(nu)))
    if (expon.scaled) scaled else if (x > 705.342) 0 else scaled * exp(-x)
  })
}

entry(c(besselJ, besselY), pure, elementwise, inexact, continuous,
  example(f(x, p)),
  probe(numbers, f(x, 0), f(x * 3, 7.3), f(x / 4, -0.3))
)
besselJ <- function(x, nu) {
  .bessel_values(x, nu, function(nu) as.double(nu == 0), 1e4, function(x, nu) {
    value <- .in_bessel_range(.bessel_j(x, abs(nu)))
    if (nu >= 0) value else .in_bessel_range(value * cospi(nu) + .bessel_y(x, -nu) * sinpi(nu))
  })
}

besselY <- function(x, nu) {
  .bessel_values(x, nu, function(nu) -Inf, 1e4, function(x, nu) {
    value <- .in_bessel_range(.bessel_y(x, abs(nu)))
    if (nu >= 0) value else .in_bessel_range(value * cospi(nu) - .bessel_j(x, -nu) * sinpi(nu))
  })
}
