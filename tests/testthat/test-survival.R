local_usual_seed()
skip_if_not_installed("survival")
withr::local_package("survival")

# Every other set is small, so that some have no events, separated arms or an aliased column. Times are tied, nearly
# tied or distinct.
survival_sets <- function(count = as.integer(Sys.getenv("FITTER_DATA_SETS", "40"))) {
  withr::with_seed(17, lapply(seq_len(count), function(i) {
    n <- if (i %% 2L == 0L) sample(8:25, 1L) else sample(60:120, 1L)
    arm <- sample(rep_len(0:1, n))
    age <- if (i %% 20L == 0L) 2 * arm else rnorm(n, 50, 10)
    event <- rexp(n, exp(rnorm(1L) * arm + 0.02 * (age - mean(age))))
    leaves <- rexp(n, sample(c(0.01, 0.5, 2), 1L))
    time <- pmin(event, leaves)
    if (i %% 3L > 0L) time <- ceiling(5 * time) / 5 * (1 + (i %% 3L - 1L) * 1e-10 * runif(n))
    if (i %% 7L == 0L) age[2L] <- NA
    data.frame(time, status = (event <= leaves) * (i %% 16L > 0L), arm, age, site = rep_len(1:3, n))
  }))
}

trial <- function(n = 60L) {
  arm <- rep(0:1, length.out = n)
  age <- rnorm(n, 60, 10)
  event <- rexp(n, exp(-0.5 * arm))
  leaves <- runif(n, 0.5, 3)
  data.frame(time = round(pmin(event, leaves), 1) + 0.1, status = event < leaves, arm, age, site = gl(3L, n / 3L))
}

test_that("Cox models agree on easy and hard data", {
  expect_same_as_base(lapply(survival_sets(), function(d) {
    fit <- coxph(Surv(time, status) ~ arm + age, d)
    list(coef(fit), fit$var, fit$loglik, fit$score, fit$iter, fit$n)
  }), rel = 1e-5, abs = 1e-9, replay = TRUE)
})

test_that("a Cox model's warnings reach FUN's handler with no replay", {
  sets <- survival_sets()
  estimate <- function(d) tryCatch(coxph(Surv(time, status) ~ arm, d)$loglik, warning = function(w) c(NA_real_, NA))
  expect_true(anyNA(sapply(sets, estimate)))
  expect_same_as_base(sapply(sets, estimate), replay = length(sets) > 40L)
})

test_that("log-rank tests agree on easy and hard data", {
  expect_same_as_base(lapply(survival_sets(), function(d) {
    test <- tryCatch(survdiff(Surv(time, status) ~ site + strata(arm), d, rho = 0.5), error = function(e) NULL)
    list(test$n, test$obs, test$exp, test$var, test$chisq)
  }), replay = TRUE)
})

test_that("survival curves agree on easy and hard data", {
  expect_same_as_base(lapply(survival_sets(), function(d) {
    curves <- survfit(Surv(time, status) ~ arm, d)
    at <- summary(curves, times = c(0.2, 1), extend = TRUE)
    list(at$table, at$surv, at$std.err, at$lower, at$n.risk, at$n.event, quantile(curves)$quantile)
  }))
})

test_that("survival curves take late entry, and have robust errors under weights that are not whole", {
  read <- function(curves) {
    at <- summary(curves, times = c(0.2, 1), extend = TRUE)
    list(names(curves), curves$std.err, curves$std.chaz, curves$lower, at$table, at$std.err, at$n.risk)
  }
  sets <- survival_sets()
  expect_same_as_base(lapply(sets, function(d) read(survfit(Surv(time, status) ~ arm, d, site / 1.3))), abs = 1e-9)
  expect_same_as_base(lapply(sets, function(d) read(survfit(Surv(time * site / 4, time, status) ~ arm, d))))
})

test_that("a Cox model takes `id` and splines, is updated, and drops terms", {
  expect_same_as_base(replicate(3L, simplify = FALSE, {
    d <- trial()
    fit <- coxph(Surv(time, status) ~ arm + splines::ns(age, 2), d)
    recurring <- update(fit, . ~ arm, id = rep(1:20, 3L))
    list(drop1(fit, test = "Chisq"), names(recurring), vcov(recurring), concordance(recurring)$var)
  }), random = TRUE, rel = 1e-6)
})

test_that("a weighted and stratified Cox model has a robust summary", {
  expect_same_as_base(replicate(4L, simplify = FALSE, {
    d <- trial()
    fit <- coxph(Surv(time, status) ~ arm + strata(site) + offset(age / 100), d, weights = age / 50)
    result <- summary(fit)
    list(result$coefficients, result$conf.int, result$waldtest, result$robscore, result$concordance, confint(fit))
  }), random = TRUE, rel = 1e-6)
})

test_that("a Cox model gives residuals, predictions and curves", {
  expect_same_as_base(replicate(4L, simplify = FALSE, {
    d <- trial()
    fit <- coxph(Surv(time, status) ~ age, d, ties = "breslow")
    new <- data.frame(age = c(50, 70))
    list(
      residuals(fit, "deviance"), residuals(fit, "dfbeta"), predict(fit, new, "risk"), AIC(fit), cox.zph(fit)$table,
      summary(survfit(fit, new), times = 1)$lower, basehaz(fit)$hazard, anova(fit)$Chisq
    )
  }), random = TRUE, rel = 1e-6, abs = 1e-9)
})

test_that("a Cox model takes intervals of time, and data that are drawn in the call", {
  expect_same_as_base(replicate(4L, {
    fit <- coxph(Surv(start, stop, event) ~ transplant, heart[sample(nrow(heart), replace = TRUE), ])
    c(coef(fit), fit$loglik, concordance(fit)$concordance)
  }), random = TRUE, rel = 1e-6)
})

test_that("each item may name its own covariate", {
  expect_same_as_base(sapply(c("age", "sex", "wt.loss"), function(name) {
    fit <- coxph(as.formula(paste("Surv(time, status) ~", name)), lung)
    c(coef(summary(fit))[1L, ], cox.zph(fit)$table[1L, ])
  }), rel = 1e-6)
})

test_that("R reads a Cox model whose data have changed", {
  expect_same_as_base(sapply(1:3, function(i) {
    d <- veteran[-i, c("time", "status", "age")]
    fit <- coxph(Surv(time, status) ~ age, d)
    d$age <- d$age + (i == 2L) * d$time
    residuals(fit, "score")[[1L]]
  }), rel = 1e-6, replay = TRUE)
})

test_that("what is not supported is refused", {
  fit <- function(i, ...) coxph(Surv(time, status) ~ I(age * i), veteran, ...)
  expect_error(gpuSapply(1:2, function(i) coef(fit(i, ties = "exact"))), "exact", class = "gpuapply_unsupported")
  expect_error(gpuLapply(1:2, function(i) fit(i)$terms), "terms", class = "gpuapply_unsupported")
})

test_that("R's functions do not take survival times for a bare matrix", {
  local_interpreter()
  times <- function(i) survival::Surv(c(3, 1, 2) * i, c(1, 0, 1))
  for (f in list(sort, factor)) expect_refused(gpuLapply(1:2, function(i) f(times(i))), "Surv")
  expect_same_as_base(lapply(1:2, function(i) order(survival::Surv(c(3, 1, 1, 2) * i, c(1, 0, 1, 1)))))
  expect_same_as_base(lapply(1:2, function(i) as.character(times(i))), r_steps = TRUE)
})

test_that("data that come through `...` are drawn once", {
  local_interpreter()
  trial <- data.frame(time = c(1:12, 1:12 + 0.5), arm = rep(0:1, 12))
  passing <- function(f, ...) f(...)
  expect_same_as_base(random = TRUE, lapply(1:2, function(i) {
    test <- passing(survival::survdiff, survival::Surv(time) ~ arm, trial[sample(24, 20), ])
    c(test$chisq, passing(aggregate, time ~ arm, trial[sample(24, 20), ], sum)$time, runif(1))
  }))
})
