# Risk measures of each fund's monthly returns.
returns <- ts(matrix(rnorm(96 * 12, 0.005, 0.04), 96, dimnames = list(NULL, paste0("fund", 1:12))), frequency = 12)

risk <- function(r) {
  wealth <- cumprod(1 + r)
  drawdown <- 1 - wealth / cummax(wealth)
  var95 <- quantile(r, 0.05)
  c(mdd = max(drawdown), trough = which.max(drawdown), VaR = var95, ES = mean(r[r <= var95]),
    rho = acf(r, lag.max = 1, plot = FALSE)$acf[2])
}

same_as_base("risk", apply(returns, 2, risk))
