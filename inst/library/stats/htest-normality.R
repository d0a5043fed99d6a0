# The test of normality of Shapiro and Wilk, by the approximations of Royston (1992).

# The weights of the order statistics. The outer one or two at each end are corrected, and the rest scaled to fit.
.shapiro_weights <- function(n) {
  scores <- qnorm((seq_len(n) - 0.375) / (n + 0.25))
  total <- sum(scores^2)
  last <- scores[n] / sqrt(total) + .polynomial(1 / sqrt(n), c(0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056))
  second <- scores[n - 1L] / sqrt(total) +
    .polynomial(1 / sqrt(n), c(0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633))
  both <- n > 5L
  scale <- sqrt((total - 2 * scores[n]^2 - 2 * both * scores[n - 1L]^2) / (1 - 2 * last^2 - 2 * both * second^2))
  .tabulate(n, function(i) {
    depth <- min(i, n + 1L - i)
    .pick(depth == 1L, last, .pick(depth == 2L && both, second, abs(scores[i]) / scale)) * sign(scores[i])
  })
}

.shapiro_p_value <- function(w, n) {
  if (n > 11L) {
    centre <- .polynomial(log(n), c(-1.5861, -0.31082, -0.083751, 0.0038915))
    return(pnorm(log(1 - w), centre, exp(.polynomial(log(n), c(-0.4803, -0.082676, 0.0030302))), lower.tail = FALSE))
  }
  room <- -2.273 + 0.459 * n - log(1 - w)
  if (room <= 0) .lacks("a sample this far from normal")
  centre <- .polynomial(n, c(0.544, -0.39978, 0.025054, -6.714e-4))
  pnorm(-log(room), centre, exp(.polynomial(n, c(1.3822, -0.77857, 0.062767, -0.0020322))), lower.tail = FALSE)
}

entry(shapiro.test, inexact, continuous, example(shapiro.test(x)$p.value), probe(distinct, shapiro.test(x)))
shapiro.test <- function(x) {
  if (!is.numeric(x)) stop("is.numeric(x) is not TRUE")
  sorted <- sort(as.double(x))
  n <- length(sorted)
  if (n < 3L || n > 5000L || sorted[1L] == sorted[n]) stop("the sample is too small, too large or constant")
  if (n == 3L || !all(is.finite(sorted))) .lacks("a sample of three, or with an infinite value")
  w <- min(cor(.shapiro_weights(n), sorted)^2, 1)
  .with_class(list(
    statistic = c(W = w), p.value = .shapiro_p_value(w, n), method = "Shapiro-Wilk normality test",
    data.name = .later_text(.code_of(x))
  ), "htest")
}
