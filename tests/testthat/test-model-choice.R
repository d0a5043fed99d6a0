local_interpreter()

# Each item has other noise in `z`, and so comes to another model.
cars_of <- function(x) transform(mtcars[c("mpg", "wt", "hp", "carb")], g = gl(2, 16), z = sin(1:32 * x))

test_that("step() comes to R's model, with its terms in R's order", {
  expect_same_as_base(lapply(1:4, function(x) {
    d <- cars_of(x)
    fit <- step(lm(z ~ g + hp, d, weights = wt), list(lower = ~1, upper = ~ . + carb + log(mpg)), trace = 0, k = 0.3)
    list(coef(fit), fit$assign, names(fit), predict(fit, d[1:2, ]))
  }))
})

test_that("stepwise selection says what it cannot do", {
  expect_refused(gpuSapply(1:2, function(x) coef(step(lm(z ~ hp, cars_of(x))))), "trace = 0")
  expect_refused(gpuSapply(1:2, function(x) coef(step(lm(z ~ hp * wt, cars_of(x)), trace = 0))), "interactions")
})

test_that("cv.glm() draws R's folds, and warns of their number", {
  skip_if_not_installed("boot")
  local_usual_seed()
  fit <- glm(dist ~ speed, data = cars[1:12, ])
  expect_same_as_base(lapply(c(2, 3, 5), function(K) boot::cv.glm(cars[1:12, ], fit, K = K)[2:3]), random = TRUE)
})

test_that("a model frame gives its response, terms and matrix to a fitter of the user's", {
  expect_same_as_base(lapply(1:2, function(x) {
    frame <- model.frame(log(mpg) ~ log(wt) + g, cars_of(x))
    list(model.response(frame), model.matrix(terms(frame), frame), model.matrix(~g, frame), model.weights(frame))
  }))
})

test_that("lm() fits several responses", {
  expect_same_as_base(lapply(1:2, function(x) {
    fit <- lm(cbind(mpg, z) ~ wt + g, cars_of(x))
    list(coef(fit), resid(fit), fitted(fit), names(fit))
  }))
  expect_refused(gpuSapply(1:2, function(x) hatvalues(lm(cbind(mpg, z) ~ wt, cars_of(x)))))
})

test_that("each item fits its own subset of the predictors", {
  predictors <- c("disp", "hp", "wt", "qsec")
  subsets <- unlist(lapply(1:4, function(size) combn(predictors, size, simplify = FALSE)), recursive = FALSE)
  expect_same_as_base(lapply(subsets, function(terms) {
    fit <- lm(reformulate(terms, "log(mpg)"), mtcars[1:25, ])
    list(coef(summary(fit)), predict(fit, mtcars[26:32, ]), rownames(anova(fit)))
  }))
  expect_same_as_base(apply(combn(predictors, 2L), 2L, function(terms) {
    AIC(lm(paste("mpg ~", paste(terms, collapse = " + ")), mtcars))
  }))
  expect_same_as_base(lapply(subsets, function(terms) {
    fit <- lm(log(mpg) ~ ., mtcars[1:25, c(terms, "mpg")])
    list(coef(fit), fitted(fit), predict(fit, mtcars[26:32, ]))
  }))
  expect_same_as_base(sapply(1:4, function(j) summary(lm(swiss[[j]] ~ ., swiss[-j]))$r.squared))
  odd <- list(c("hp", "wt"), c("wt", "hp"), "wt", c("hp", "hp"), c("hp", "mpg"), c("hp", "no_such"), c("hp", ""))
  expect_same_as_base(replay = TRUE, lapply(odd, function(terms) {
    text <- paste("mpg ~", paste(terms, collapse = "+"))
    tryCatch(coef(lm(as.formula(text), mtcars)), condition = function(condition) NULL)
  }))
  cars <- transform(mtcars, hp = factor(hp > 100))
  expect_same_as_base(or_refuse = TRUE, lapply(subsets, function(terms) coef(lm(reformulate(terms, "mpg"), cars))))
})
