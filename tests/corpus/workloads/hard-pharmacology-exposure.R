# Non-compartmental analysis of each subject's concentrations.
subjects <- split(as.data.frame(Theoph)[c("Time", "conc")], as.integer(Theoph$Subject))

exposure <- function(s) {
  auc <- sum(diff(s$Time) * (head(s$conc, -1) + tail(s$conc, -1)) / 2)
  terminal <- lm(log(conc) ~ Time, data = tail(s, 4))
  c(cmax = max(s$conc), tmax = s$Time[which.max(s$conc)], auc = auc, half_life = -log(2) / coef(terminal)[[2]],
    at_36 = exp(unname(predict(terminal, newdata = data.frame(Time = 36)))))
}

same_as_base("exposure", sapply(subjects, exposure))
