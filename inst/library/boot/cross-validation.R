# K-fold cross-validation, with the adjustment of Davison and Hinkley (1997), equation 6.48.

# The number of folds nearest to K that leaves them of about one size.
.number_of_folds <- function(K, n) {
  if (length(K) != 1L || !isTRUE(K >= 2 && K <= n)) .left_to_r("the number of folds is out of range")
  fitting <- round(n / seq_len(n %/% 2L))
  folds <- if (round(K) %in% fitting) round(K) else fitting[[which.min(abs(fitting - round(K)))]]
  if (folds != K) warning("'K' has been set to ", folds)
  folds
}

entry(`boot::cv.glm`, inexact, continuous,
  probe(numbers,
    f(data.frame(x, response), glm(response ~ x))[2:3],
    f(data.frame(x, response), glm(response ~ x, poisson), function(y, fitted) max(abs(y - fitted)), 3L)[2:3]
  )
)
`boot::cv.glm` <- function(data, glmfit, cost = function(y, yhat) mean((y - yhat)^2), K = nrow(data)) {
  if (!is.data.frame(data)) .unsupported("cv.glm() takes a data frame")
  n <- nrow(data)
  K <- .number_of_folds(K, n)
  folds <- sample(rep(seq_len(K), ceiling(n / K)), n)
  if (!inherits(glmfit, "glm")) .unsupported("cv.glm() takes a fit from glm()")
  caller <- parent.frame()
  y <- glmfit$y
  loss <- function(y, predicted) {
    value <- cost(y, predicted)
    if (length(value) != 1L || !.is_number(value)) .left_to_r("a cost is not one number")
    as.double(value)
  }
  raw <- 0
  adjustment <- loss(y, fitted(glmfit))
  for (k in seq_len(K)) {
    is_out <- folds == k
    if (!any(is_out)) .left_to_r("a fold is empty")
    scope <- list2env(list(.training.rows = data[!is_out, , drop = FALSE]), parent = caller)
    fit <- .fitted_again(glmfit, changes = quote(list(data = .training.rows)), scope = scope)
    share <- sum(is_out) / n
    raw <- raw + share * loss(y[is_out], predict(fit, data[is_out, , drop = FALSE], type = "response"))
    adjustment <- adjustment - share * loss(y, predict(fit, data, type = "response"))
  }
  list(call = .refused_field("call"), K = K, delta = c(raw, raw + adjustment), seed = .refused_field("seed"))
}
