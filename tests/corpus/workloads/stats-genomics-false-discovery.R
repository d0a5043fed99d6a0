# The false discovery proportion and power of the Benjamini-Hochberg procedure.
experiment <- function(m = 200, m1 = 30, effect = 3) {
  truth <- seq_len(m) <= m1
  p <- 2 * pnorm(-abs(rnorm(m, effect * truth)))
  called <- p.adjust(p, "BH") < 0.1
  c(fdp = sum(called & !truth) / max(1, sum(called)), power = mean(called[truth]))
}

same_as_base("false discoveries", replicate(50, experiment()), random = TRUE)
