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
  expect_same_as_base(replay = TRUE, lapply(subsets, function(terms) coef(lm(reformulate(terms, "mpg"), cars))))
})

test_that("each item tests its own variable, however many there are", {
  wide <- as.data.frame(matrix(sin((1:1200)^2), 20L))
  wide$arm <- gl(2L, 10L)
  wide$site <- rep(c("a", "b"), 10L)
  expect_same_as_base(lapply(names(wide)[1:60], function(name) {
    formula <- as.formula(paste(name, "~ site"))
    list(t.test(reformulate("arm", name), wide), kruskal.test(formula, wide), summary(aov(formula, wide))[[1L]][1L, 5L])
  }))
  expect_same_as_base(lapply(c("arm", "site"), function(name) wilcox.test(as.formula(paste("V1 ~", name)), wide)))
  expect_same_as_base(lapply(list(mpg ~ am, wt ~ vs), function(formula) var.test(formula, mtcars, cyl > 4)$data.name))
})

test_that("each item pastes its own outcome and exposure into a formula", {
  pairs <- expand.grid(outcome = names(iris)[1:2], exposure = names(iris)[3:4], stringsAsFactors = FALSE)
  expect_same_as_base(mapply(pairs$outcome, pairs$exposure, SIMPLIFY = FALSE, FUN = function(outcome, exposure) {
    text <- paste0("log(", outcome, ") ~ ", exposure, " * Species")
    list(text, coef(summary(lm(text, iris))))
  }))
})

test_that("a string or a formula that a function needs for all items gets a call for each of its values", {
  fit <- lm(mpg ~ wt + hp, mtcars)
  expect_same_as_base(lapply(c("cyl", "gear"), function(name) {
    list(
      aggregate(as.formula(paste("mpg ~", name)), mtcars, mean), c(xtabs(as.formula(paste("~ am +", name)), mtcars)),
      coef(update(fit, paste(". ~ . +", name)))
    )
  }))
  expect_same_as_base(rel = 1e-7, sapply(c("logit", "probit"), function(way) AIC(glm(vs ~ wt, binomial(way), mtcars))))
  expect_same_as_base(sapply(c("single", "average"), function(method) hclust(dist(precip[1:9]^2), method)$height))
})

test_that("a frame whose column an item has replaced by name still serves a model", {
  fit <- lm(mpg ~ wt + hp, mtcars)
  expect_same_as_base(lapply(c("wt", "hp"), function(name) {
    cars <- mtcars
    cars[[name]] <- rev(cars[[name]])
    list(predict(fit, cars), coef(lm(mpg ~ wt + hp, cars)), cars)
  }))
})

test_that("step() runs though a few items break its assumptions one after another", {
  set.seed(1)
  outcomes <- matrix(rnorm(120), 40)
  dose <- runif(40, 1, 5)
  arm <- rep(0:1, 20)
  expect_same_as_base(apply(outcomes, 2, function(y) AIC(step(lm(y ~ dose + arm), trace = 0))))
})
