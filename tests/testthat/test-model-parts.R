local_interpreter()

local_usual_seed()
plots <- data.frame(x = rnorm(24), soil = gl(3, 8, labels = c("a", "b", "c")), grade = ordered(rep(1:4, 6)))
yields <- replicate(2, plots$x + rnorm(24), simplify = FALSE)

test_that("ordered factors and other contrasts are coded as R codes them", {
  expect_same_as_base(lapply(yields, function(y) {
    fit <- lm(y ~ x * grade + soil, plots, contrasts = list(soil = "contr.helmert"))
    list(coef(fit), predict(fit, plots[1:2, ]), fit$contrasts, fit$xlevels)
  }))
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  expect_same_as_base(lapply(yields, function(y) coef(lm(y ~ soil + I(x > 0), plots))))
})

test_that("na.exclude keeps the places of incomplete rows, and na.fail fails", {
  gappy <- list(yields[[1]], replace(yields[[2]], c(3, 9), NA))
  expect_same_as_base(lapply(gappy, function(y) resid(lm(y ~ x, plots, na.action = na.exclude))))
  expect_same_as_base(lapply(gappy, function(y) coef(lm(y ~ x, plots, na.action = na.fail))), raises = TRUE)
})

test_that("a model matrix keeps the levels that its rows lack", {
  expect_same_as_base(lapply(1:3, function(i) model.matrix(x ~ ., plots[8L * i, ])))
})

test_that("fits that were made outside FUN are items, and their code is refused only where it is read", {
  fits <- lapply(1:12, function(k) lm(x ~ soil, transform(plots, x = x + rnorm(24))))
  expect_same_as_base(lapply(fits, function(fit) {
    list(vcov(fit), summary(fit)$r.squared, AIC(fit), predict(fit, data.frame(soil = "b")))
  }))
  expect_refused(gpuLapply(fits, function(fit) fit$terms), "a device lacks")
  curves <- lapply(1:12, function(k) glm(rpois(24, 3) ~ x, poisson, plots))
  expect_same_as_base(lapply(curves, function(fit) coef(summary(fit))))
})

test_that("items may differ in the columns that their formulas name", {
  cars <- transform(mtcars, cyl = factor(cyl))
  expect_same_as_base(lapply(names(cars)[-1], function(name) coef(lm(as.formula(paste("mpg ~", name)), cars))))
  expect_same_as_base(sapply(c("hp", "qsec", "disp"), function(name) {
    predict(lm(reformulate(c(name, "wt"), "mpg"), cars), cars[1, ])
  }))
  formulas <- lapply(names(mtcars)[-1], reformulate, "mpg")
  expect_same_as_base(sapply(formulas, function(formula) deviance(lm(formula, mtcars))))
  outside <- cars$mpg
  expect_refused(gpuLapply(names(cars), function(name) coef(lm(paste("outside ~", name), cars))), "columns of `data`")
  expect_same_as_base(lapply(c("cyl", "hp", "wt"), function(name) {
    outside <- rnorm(32)
    coef(lm(as.formula(paste("outside ~", name)), cars, weights = qsec))
  }), random = TRUE)
})

test_that("update() evaluates the call where it is called, and a changed formula where that was written", {
  z <- rnorm(24)
  outside <- lm(x ~ soil, plots)
  expect_same_as_base(lapply(yields, function(y) {
    z <- y^2
    inside <- lm(y ~ x, plots)
    plots$x <- rev(y)
    larger <- update(inside, . ~ . + z)
    list(coef(update(outside, . ~ . + z, data = plots)), coef(update(larger, weights = z)), inside$call)
  }))
})

test_that("tables of models have R's headings, and keep them where R does", {
  expect_same_as_base(lapply(yields, function(y) {
    less <- lm(y ~ x, plots)
    more <- lm(y ~ x + soil, plots)
    list(anova(less, more), anova(more)["x", ], anova(more)[2, 1:2], AIC(less, more), model.frame(more)$soil)
  }))
})
