# The solvers of deSolve.

skip_if_not_installed("deSolve")
local_usual_seed()
data_sets <- as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))
start <- c(prey = 10, hunters = 5)
rates <- quote(
  list(c(growth * prey - 0.1 * prey * hunters, 0.075 * prey * hunters - 1.5 * hunters), all = prey + hunters)
)
cycles <- eval(bquote(function(t, state, parms) with(as.list(c(state, parms)), .(rates))))
dosed <- function(t, y, uptake, loss) list(c(-uptake * y["gut"], uptake * y["gut"] - loss * y["blood"]))

test_that("fixed steps are deSolve's, and the result is read as a matrix or a data frame", {
  expect_same_as_base(lapply(c(0.8, 1.2), function(growth) {
    out <- deSolve::ode(start, c(0, 0.1, 0.3, 0.35, 1), cycles, c(growth = growth), method = "rk4")
    rough <- deSolve::euler(start, 0:20 / 10, cycles, list(growth = growth))
    list(as.data.frame(out), tail(out, 1), head(rough), rough[nrow(rough), -1], colMeans(rough), class(out))
  }))
})

test_that("a model that draws is called as often as deSolve calls it", {
  noisy <- function(t, y, parms) list(y * rnorm(1, 1, 0.1), luck = runif(1))
  for (method in c("iteration", "euler", "rk4")) {
    expect_same_as_base(random = TRUE, replicate(2, c(deSolve::ode(1, 0:4, noisy, NULL, method)[, -1], runif(1))))
  }
  expect_same_as_base(random = TRUE, replicate(2, deSolve::ode(1, 0:2, noisy, NULL, "euler", hini = 0.4)[, 2]))
})

test_that("events, further arguments and roots are taken", {
  doses <- data.frame(var = "gut", time = c(0, 12, 24), value = 100, method = "add")
  expect_same_as_base(rel = 1e-4, abs = 1e-5, sapply(1:3, function(uptake) {
    deSolve::ode(c(gut = 0, blood = 0), 0:48, dosed, uptake / 2, loss = 0.1, events = list(data = doses))[, "blood"]
  }))
  falling <- function(t, y, parms) list(c(y[2], -9.8))
  expect_same_as_base(rel = 1e-5, abs = 1e-5, lapply(c(10, 300), function(height) {
    out <- deSolve::ode(c(height, 0), 0:10 / 2, falling, NULL, rootfunc = function(t, y, parms) y[1])
    list(out[, ], attr(out, "troot"))
  }))
})

test_that("rk() solves, and data.frame() spreads a solution", {
  expect_same_as_base(rel = 1e-4, lapply(c(0.8, 1.2), function(growth) {
    data.frame(deSolve::rk(start, 0:4, cycles, c(growth = growth)), growth)
  }))
})

test_that("ode45 and ode23 take deSolve's steps", {
  tank <- function(t, y, k) list(c(sin(t)^2 - k * y[[1L]], y[[1L]] - y[[2L]]), total = sum(y))
  doubling <- list(func = function(t, y, k) 2 * y, time = 4)
  for (method in c("ode45", "ode23")) {
    solved <- function(k, ...) deSolve::ode(c(a = 1, b = 20), c(0:8, 10), tank, k, method, ...)[, ]
    expect_same_as_base(lapply(1:4 / 4, function(k) {
      list(solved(k), solved(k, rtol = 1e-3, atol = c(1e-5, 1e-4)), solved(k, events = doubling))
    }))
  }
  expect_same_as_base(lapply(1:4, function(k) deSolve::ode(1:2, 0:9, tank, k, "ode45", hmax = 0.3)[, ]))
  expect_same_as_base(or_refuse = TRUE, lapply(1:2, function(k) deSolve::rk(1:2, 2:0, tank, k)[, ]))
})

test_that("a model with kinks gets deSolve's numbers, however far they are from the solution", {
  inflow <- approxfun(0:10, sin(0:10)^2, rule = 2)
  expect_same_as_base(replay = TRUE, rel = 1e-5, abs = 1e-5, lapply(seq_len(data_sets) / data_sets, function(k) {
    level <- function(method) deSolve::ode(1, 0:10, function(t, y, k) list(inflow(t) - k * y), k, method)[, 2L]
    if (k > 0.5) level("ode23") else level("ode45")
  }))
})

test_that("a stiff problem is solved", {
  reactions <- function(t, y, k) {
    flows <- c(k * y[1], 3e7 * y[2]^2, 1e4 * y[2] * y[3])
    list(c(flows[3] - flows[1], flows[1] - flows[2] - flows[3], flows[2]))
  }
  expect_same_as_base(rel = 1e-5, sapply(c(0.03, 0.05), function(k) {
    deSolve::lsoda(c(1, 0, 0), c(0, 10^(0:5)), reactions, k, rtol = 1e-8, atol = c(1e-10, 1e-14, 1e-10))[, -1]
  }))
})

test_that("drawn problems, mild and stiff, are solved within deSolve's own error", {
  chain <- function(t, y, k) list(c(sin(t) + 1 - k[1] * y[1], k[1] * y[1] - k[2] * y[2] / (1 + y[2]) - 0.1 * y[2]))
  solved <- function(k, within = 1e-6) deSolve::ode(c(1, 0), 0:20, chain, k, rtol = within, atol = within)[, -1]
  rates <- replicate(data_sets, 10^runif(2, -1, c(5, 1)), simplify = FALSE)
  exact <- sapply(rates, solved, 1e-12)
  error <- function(found) apply(abs(found - exact) / (1 + abs(exact)), 2L, max)
  expect_true(all(error(gpuSapply(rates, solved)) < pmax(error(sapply(rates, solved)), 1e-6)))
  expect_identical(gpuLastRun()$replayed, 0)
})

test_that("a solution that blows up is left to deSolve", {
  explosive <- function(k) nrow(deSolve::ode(1, 0:3, function(t, y, k) list(k * y^2), k))
  utils::capture.output(expect_same_as_base(replay = TRUE, sapply(c(0.1, 0.2, 0.7), explosive)))
})

test_that("the counts of deSolve's own steps, and its other arguments, are refused", {
  solve <- function(growth, ...) deSolve::ode(start, 0:2, cycles, c(growth = growth), ...)
  expect_same_as_base(or_refuse = TRUE, lapply(1:2, function(growth) attr(solve(growth), "istate")))
  expect_same_as_base(or_refuse = TRUE, lapply(1:2, function(growth) solve(growth, lags = list(mxhist = 9))[, 2]))
})

test_that("a model whose calls leave a trace needs fixed steps", {
  count_calls <- function(rate, method) {
    calls <- 0
    note <- function() calls <<- calls + 1
    model <- function(t, y, parms) {
      if (t > 1) note()
      list(-rate * y)
    }
    deSolve::ode(1, 0:2, model, NULL, method)
    calls
  }
  expect_same_as_base(sapply(1:2, count_calls, "rk4"))
  expect_error(gpuSapply(1:2, count_calls, "lsoda"), "fixed steps", class = "gpuapply_unsupported")
  wasteful <- function(t, y, rate) list(0 * runif(1) - rate * y)
  expect_same_as_base(or_refuse = TRUE, sapply(1:2, function(rate) deSolve::ode(1, 0:2, wasteful, rate)[, 2]))
})
