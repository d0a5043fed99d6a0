# Yield to maturity and duration of a book of bonds.
bonds <- data.frame(price = runif(50, 85, 112), coupon = round(runif(50, 1, 7), 2), years = sample(2:20, 50, TRUE))

analyse <- function(i) {
  with(bonds[i, ], {
    times <- seq(0.5, years, by = 0.5)
    flows <- c(rep(coupon / 2, length(times) - 1), 100 + coupon / 2)
    y <- uniroot(function(y) sum(flows / (1 + y / 2)^(2 * times)) - price, c(-0.2, 1), tol = 1e-10)$root
    data.frame(yield = y, duration = weighted.mean(times, flows / (1 + y / 2)^(2 * times)))
  })
}

same_as_base("yields", lapply(seq_len(nrow(bonds)), analyse), rel = 1e-7)
