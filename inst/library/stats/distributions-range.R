# The distribution of the studentized range, by the quadrature of Copenhaver and Holland (Journal of Statistical
# Computation and Simulation 30, 1988). It is good to about 1e-8, so the rule and its cuts are the same as R's.

# A Gauss-Legendre rule on `centre` give or take `half`, from its positive nodes.
.paired_nodes_sum <- function(f, centre, half, nodes, weights) {
  total <- 0
  k <- 0L
  while (k < 2L * length(nodes)) {
    node <- k %/% 2L + 1L
    total <- total + weights[[node]] * f(centre + half * .pick(k %% 2L == 0L, -1, 1) * nodes[[node]])
    k <- k + 1L
  }
  total * half
}

# The chance that the greatest of several ranges, each of `means` normal values, is below w.
.normal_range_chance <- function(w, ranges, means) {
  if (w >= 16) return(1)
  nodes <- c(
    0.981560634246719, 0.904117256370475, 0.769902674194304, 0.587317954286618,
    0.367831498998180, 0.125233408511470
  )
  weights <- c(
    0.047175336386512, 0.106939325995318, 0.160078328543346, 0.203167426723065,
    0.233492536538356, 0.249147045813403
  )
  power_above <- function(base, power, least) if (base >= exp(least / power)) base^power else 0
  height <- function(z) if (z^2 > 60) 0 else exp(-z^2 / 2) * power_above(pnorm(z) - pnorm(z - w), means - 1, -30)
  pieces <- if (w > 3) 2L else 3L
  half <- (8 - w / 2) / (2 * pieces)
  total <- power_above(2 * pnorm(w / 2) - 1, means, -50)
  for (piece in seq_len(pieces)) {
    centre <- w / 2 + (2 * piece - 1) * half
    total <- total + .paired_nodes_sum(height, centre, half, nodes, weights) * means * sqrt(2 / pi)
  }
  min(power_above(total, ranges, -30), 1)
}

.studentized_range_chance <- function(q, ranges, means, df) {
  if (df > 25000) return(.normal_range_chance(q, ranges, means))
  nodes <- c(
    0.989400934991650, 0.944575023073233, 0.865631202387832, 0.755404408355003,
    0.617876244402644, 0.458016777657227, 0.281603550779259, 0.095012509837638
  )
  weights <- c(
    0.027152459411754, 0.062253523938648, 0.095158511682493, 0.124628971255535,
    0.149595988816577, 0.169156519395002, 0.182603415044923, 0.189450610455068
  )
  half <- if (df <= 100) 1 else if (df <= 800) 0.5 else if (df <= 5000) 0.25 else 0.125
  log_scale <- df / 2 * log(df) - df * log(2) - lgamma(df / 2)
  height <- function(u) {
    log_density <- log_scale + (df / 2 - 1) * log(u) - u * df / 4
    if (log_density + log(half) < -30) 0 else exp(log_density) * .normal_range_chance(q * sqrt(u / 2), ranges, means)
  }
  total <- 0
  piece <- 1
  repeat {
    part <- .paired_nodes_sum(height, (2 * piece - 1) * half, half, nodes, weights)
    if (piece * half >= 1 && part <= 1e-16) break
    if (piece == 50) .left_to_r("the integral does not converge")
    total <- total + part
    piece <- piece + 1
  }
  min(total, 1)
}

entry(ptukey, pure, elementwise, inexact, continuous,
  example(ptukey(p, 3, 10)),
  probe(numbers, ptukey(x / 2, 4, x * 30))
)
ptukey <- function(q, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE) {
  sizes <- c(length(q), length(nmeans), length(df), length(nranges))
  if (min(sizes) == 0L) .left_to_r("an argument is empty")
  if (.any_given(list(attributes(nmeans), attributes(df), attributes(nranges))) && !.usually(length(q) == max(sizes))) {
    .lacks("attributes on other arguments than `q`")
  }
  chances <- .tabulate(max(sizes), function(i) {
    given <- as.double(c(.cycle(q, i), .cycle(nranges, i), .cycle(nmeans, i), .cycle(df, i)))
    if (anyNA(given)) return(given[[1L]] + given[[2L]] + given[[3L]] + given[[4L]])
    if (given[[1L]] <= 0) return(0)
    if (given[[2L]] < 1 || given[[3L]] < 2 || given[[4L]] < 2) .left_to_r("a parameter is not valid")
    if (given[[1L]] == Inf) 1 else .studentized_range_chance(given[[1L]], given[[2L]], given[[3L]], given[[4L]])
  })
  if (log.p) chances <- if (lower.tail) log(chances) else log1p(-chances)
  if (!log.p && !lower.tail) chances <- 0.5 - chances + 0.5
  if (is.null(attributes(q)) || .usually(length(q) == max(sizes))) .shaped_like(chances, q) else chances
}

# A first guess at a quantile (Lund and Lund, Applied Statistics 32, 1983, AS 190.2).
.studentized_range_guess <- function(p, means, df) {
  t <- qnorm(0.5 + p / 2)
  if (df < 120) t <- t + (t + t^3) / df / 4
  slope <- 0.8843 - 0.2368 * t + if (df < 120) (1.208 * t - 1.214) / df else 0
  t * (slope * log(means - 1) + 1.4142)
}

# R's own search stops about 1e-7 from the quantile.
entry(qtukey, pure, elementwise, solver,
  example(qtukey(0.5 + p / 2, 3, Inf)),
  device_probe(counts, round(qtukey(0.9 + x / 50, x + 1, 20), 4L))
)
qtukey <- function(p, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE) {
  given <- list(p, nmeans, df, nranges)
  if (log.p || .any_given(lapply(given, attributes))) .lacks("`log.p`, or attributes on the arguments")
  if (min(lengths(given)) == 0L) .left_to_r("an argument is empty")
  .tabulate(max(lengths(given)), function(i) {
    chance <- if (lower.tail) .cycle(p, i) else 1 - .cycle(p, i)
    means <- .cycle(nmeans, i)
    freedom <- .cycle(df, i)
    # Elsewhere R's own search may not converge.
    is_usual <- chance >= 0.5 && chance <= 0.9999 && means >= 2 && means <= 50 && freedom >= 3
    if (!isTRUE(is_usual && .cycle(nranges, i) == 1)) .left_to_r("a parameter is unusual")
    at <- .studentized_range_guess(chance, means, freedom)
    before <- excess_before <- NA_real_
    for (step in 1:30) {
      excess <- .studentized_range_chance(at, 1, means, freedom) - chance
      move <- if (step == 1L) sign(excess) / 100 else excess * (at - before) / (excess - excess_before)
      before <- at
      excess_before <- excess
      at <- at - move
      if (!isTRUE(abs(move) > 1e-7)) break
    }
    if (!isTRUE(abs(move) <= 1e-7)) .left_to_r("the search does not converge")
    at
  })
}
