# Bootstrap of the median of a Kaplan-Meier curve.
d <- data.frame(time = ceiling(rexp(60, 0.08)), status = rbinom(60, 1, 0.8))

km_median <- function(d) {
  d <- d[order(d$time), ]
  times <- unique(d$time[d$status == 1])
  at_risk <- sapply(times, function(t) sum(d$time >= t))
  deaths <- sapply(times, function(t) nrow(subset(d, time == t & status == 1)))
  surv <- cumprod(1 - deaths / at_risk)
  times[which(surv <= 0.5)[1]]
}

same_as_base("median survival", replicate(40, km_median(d[sample(nrow(d), replace = TRUE), ])), random = TRUE)
