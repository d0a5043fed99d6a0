# Tests, models and solvers as users call them, beside base R on a sample of the items.
#
#     Rscript bench/models.R

library(gpuapply)
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
source(file.path(here, "timing.R"))
source(file.path(here, "jobs.R"))
corpus <- new.env()
sys.source(file.path(here, "..", "tests", "corpus", "run.R"), corpus)

set.seed(1)
expression <- matrix(rnorm(2e5 * 20), ncol = 20)
treated <- rep(c(TRUE, FALSE), each = 10)
patients <- data.frame(dose = runif(200), age = rnorm(200, 50, 10))
patients$response <- 1 + 2 * patients$dose - 0.05 * patients$age + rnorm(200)
quotes <- jobs$implied_vol$data(1e6)

# Each job makes its call for the first `n` items, with base R's function or with its twin.
models <- list(
  t_test = list(items = 2e5, family = "apply", call = function(n, apply) {
    x <- if (n < nrow(expression)) expression[seq_len(n), ] else expression
    apply(x, 1, function(v) t.test(v[treated], v[!treated])$p.value)
  }),
  bootstrap_lm = list(items = 2e4, family = "sapply", call = function(n, sapply) {
    sapply(seq_len(n), function(i) coef(lm(response ~ dose + age, patients[sample(nrow(patients), replace = TRUE), ])))
  }),
  uniroot = list(items = 1e6, family = "sapply", call = function(n, sapply) {
    sapply(seq_len(n), function(i) {
      excess <- function(vol) call_price(quotes$strike[i], quotes$years[i], vol) - quotes$price[i]
      uniroot(excess, c(0.01, 2), tol = 1e-10)$root
    })
  })
)

run_model <- function(name) {
  model <- models[[name]]
  sampled <- 2000
  twin <- function(...) get(corpus$twins[[model$family]])(..., .seed = corpus$stream_seed)
  first_seconds <- seconds_of(got <- model$call(model$items, twin))
  stopifnot("items ran in R" = gpuLastRun()$replayed == 0)
  seconds <- warm_seconds(function() model$call(model$items, twin))
  kernel_seconds <- gpuLastRun()$kernel_seconds

  on_streams <- function(X, FUN) corpus$outcome_on_streams(quote(sapply(X, FUN)), environment())$value
  want <- model$call(sampled, if (name == "bootstrap_lm") on_streams else get(model$family))
  stopifnot("it differs from base R" = all.equal(got[seq_along(want)], as.vector(want), tolerance = 1e-8))
  base_seconds <- seconds_of(model$call(sampled, get(model$family))) * model$items / sampled
  data.frame(
    job = name, items = model$items, base_s = base_seconds, first_s = first_seconds, ms = 1e3 * seconds,
    kernel_ms = 1e3 * kernel_seconds, x_base = base_seconds / seconds
  )
}

invisible(gpuSapply(1:10, sqrt))
print_figures(do.call(rbind, lapply(names(models), run_model)))
cat("device:", gpuLastRun()$device, "\n")
