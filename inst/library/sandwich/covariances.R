# Sandwich covariances of linear, generalised and robust fits, after Zeileis (2004, 2006) and Zeileis, Koell and Graham
# (2020).

# A fit's estimating functions are its `residuals` times the rows of `x`, and `inverse` undoes their summed slopes.
.estimating_parts <- function(fit) {
  if (!inherits(fit, "lm")) .unsupported("sandwich's functions take a fit from lm(), glm(), glm.nb() or rlm()")
  plain <- .plain_fit(fit)
  x <- plain$frame$x
  is_estimated <- !is.na(.bare(unclass(fit)$coefficients))
  if (!.usually(all(is_estimated))) x <- x[, is_estimated, drop = FALSE]
  if (inherits(fit, "rlm")) return(.robust_estimating_parts(fit, x))
  if (nrow(plain$qr$qr) != nrow(x)) .left_to_r("some rows of a sandwich have no weight")
  inverse <- .estimable(fit)$unscaled
  if (!inherits(fit, "glm")) return(list(x = x, residuals = plain$residuals * .lm_weights(fit), inverse = inverse))
  residuals <- .glm_residuals(fit, "working") * plain$working_weights
  is_fixed <- .static(.kind_of_glm(fit)$labels[1L] %in% c("poisson", "binomial", "negative.binomial"))
  dispersion <- if (is_fixed) 1 else sum(residuals^2) / sum(plain$working_weights)
  list(x = x, residuals = residuals / dispersion, inverse = inverse * dispersion)
}

.robust_estimating_parts <- function(fit, x) {
  plain <- .plain_fit(fit)
  if (!is.null(plain$frame$weights)) .lacks("a sandwich of a weighted robust fit")
  u <- plain$scaled_residuals
  slopes <- .decomposed(x * sqrt(abs(plain$psi(u, 1)) / unclass(fit)$s), 1e-7)
  if (slopes$rank < ncol(x)) .left_to_r("a sandwich has no bread")
  list(x = x, residuals = u * plain$psi(u), inverse = unname(.estimable(fit, slopes)$unscaled))
}

.between_bread <- function(parts, filling, is_wanted = TRUE) {
  if (.static(is_wanted)) return(parts$inverse %*% filling %*% parts$inverse)
  if (is.null(dimnames(parts$inverse))) .lacks("the meat of a robust fit")
  .shaped_like(filling / nrow(parts$x), parts$inverse)
}

.no_further_arguments <- function(count) if (count > 0L) .unsupported("this sandwich takes no further arguments")

entry(c(`sandwich::bread`, `sandwich::estfun`), inexact, continuous, probe(numbers, c(f(line(x))), c(f(curve(x)))))
`sandwich::bread` <- function(x, ...) .needs_a_model()
`sandwich::estfun` <- function(x, ...) .needs_a_model()

entry(c(bread.lm, estfun.lm), method, probe(numbers, c(sandwich::bread(line(x)), sandwich::estfun(line(x)))))
bread.lm <- function(x, ...) {
  parts <- .estimating_parts(x)
  parts$inverse * nrow(parts$x)
}
estfun.lm <- function(x, ...) {
  parts <- .estimating_parts(x)
  if (length(.padded(x, parts$residuals)) != nrow(parts$x)) .lacks("estfun() under na.exclude")
  rows <- .held_names(.plain_fit(x)$frame$by_row(parts$residuals))
  .with_dim(parts$x * parts$residuals, dim(parts$x), list(rows, colnames(parts$inverse)))
}

entry(c(bread.glm, estfun.glm), method, probe(numbers, c(sandwich::bread(curve(x)), sandwich::estfun(curve(x)))))
bread.glm <- function(x, ...) bread.lm(x)
estfun.glm <- function(x, ...) estfun.lm(x)

entry(`sandwich::sandwich`, inexact, continuous, probe(numbers, f(line(x)), f(curve(x), adjust = TRUE)))
`sandwich::sandwich` <- function(x, ..., adjust = FALSE) {
  .no_further_arguments(...length())
  parts <- .estimating_parts(x)
  .between_bread(parts, crossprod(parts$x * parts$residuals) * .sample_size_factor(parts, adjust))
}

.sample_size_factor <- function(parts, adjust) if (adjust) nrow(parts$x) / (nrow(parts$x) - ncol(parts$x)) else 1

# What multiplies each squared residual: MacKinnon and White (1985), and Cribari-Neto and others (2004, 2007, 2011).
.leverage_factors <- function(fit, type) {
  leverages <- .bare(.leverages(fit))
  if (any(leverages > 1 - 1e-6)) .left_to_r("a row has a leverage of 1")
  relative <- leverages * length(leverages) / unclass(fit)$rank
  switch(type,
    HC2 = 1 / (1 - leverages),
    HC3 = 1 / (1 - leverages)^2,
    HC4 = (1 - leverages)^-pmin(relative, 4),
    HC4m = (1 - leverages)^-(pmin(relative, 1) + pmin(relative, 1.5)),
    HC5 = (1 - leverages)^-(pmin(relative, max(4, 0.7 * relative)) / 2)
  )
}

entry(`sandwich::vcovHC`, inexact, continuous,
  probe(numbers, f(line(x)), f(line(x), "HC4"), f(line(x), "const"), f(curve(x), type = "HC1"))
)
`sandwich::vcovHC` <- function(x, type = c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"),
                               omega = NULL, sandwich = TRUE, ...) {
  .no_further_arguments(...length() + !is.null(omega))
  type <- match.arg(type)
  parts <- .estimating_parts(x)
  n <- nrow(parts$x)
  squares <- parts$residuals^2
  variances <- switch(type,
    const = rep(sum(squares) / (n - ncol(parts$x)), n),
    HC = , HC0 = squares,
    HC1 = squares * .sample_size_factor(parts, TRUE),
    squares * .leverage_factors(x, type)
  )
  .between_bread(parts, crossprod(parts$x * sqrt(variances)), sandwich)
}

# The clusters as numbers from 1, for the rows of a fit.
.cluster_codes <- function(fit, cluster) {
  frame <- .plain_fit(fit)$frame
  n <- nrow(frame$x)
  if (is.null(cluster)) return(seq_len(n))
  if (inherits(cluster, "formula")) {
    if (.static(length(.formula_variables(cluster)$labels)) != 1L) .lacks("clusters in several dimensions")
    data <- .argument_again(frame, "data", NULL)
    # R looks for all of the model's variables again, and outside `data` it may not find them.
    if (is.null(frame$in_rows_kept) || !all(c(all.vars(frame$formula), all.vars(cluster)) %in% c(".", names(data)))) {
      .lacks("a formula of clusters, where `data` lacks a variable")
    }
    cluster <- frame$in_rows_kept(.variable(cluster, 1L, data))
  } else if (is.list(cluster)) {
    if (length(cluster) != 1L) .lacks("clusters in several dimensions")
    cluster <- cluster[[1L]]
  }
  values <- as.vector(unclass(cluster))
  if (length(values) != n || anyNA(values)) .left_to_r("the clusters do not match the rows")
  codes <- match(values, unique(values))
  if (is.factor(cluster) && max(codes) != nlevels(cluster)) attr(codes, "count") <- nlevels(cluster)
  codes
}

entry(`sandwich::vcovCL`, inexact, continuous,
  probe(numbers, f(line(x), cluster = c(1, 1, 2, 2, 3, 3, 4, 4)), f(curve(x), cluster = rep(1:4, 2L)))
)
`sandwich::vcovCL` <- function(x, cluster = NULL, type = NULL, sandwich = TRUE, fix = FALSE, ..., cadjust = TRUE) {
  .no_further_arguments(...length() + .static(fix))
  if (is.null(type)) type <- if (class(x)[1L] == "lm") "HC1" else "HC0"
  if (!.static(type %in% c("HC", "HC0", "HC1"))) .unsupported("vcovCL() has only the types \"HC0\" and \"HC1\"")
  parts <- .estimating_parts(x)
  codes <- .cluster_codes(x, cluster)
  count <- if (is.null(attr(codes, "count"))) max(codes) else attr(codes, "count")
  if (max(codes) < 2L) .left_to_r("there is one cluster")
  sums <- matrix(0, max(codes), ncol(parts$x))
  for (j in seq_len(ncol(sums))) {
    for (i in seq_along(codes)) sums[codes[[i]], j] <- sums[codes[[i]], j] + parts$x[i, j] * parts$residuals[[i]]
  }
  n <- nrow(parts$x)
  factor <- (if (cadjust) count / (count - 1) else 1) * (if (type == "HC1") (n - 1) / (n - ncol(sums)) else 1)
  .between_bread(parts, crossprod(sums) * factor, sandwich)
}

# Newey and West (1994) choose the lag from the autocovariances of the sum of the scores, but for the intercept's.
.automatic_lag <- function(scores, n, has_intercept, prewhite) {
  total <- as.vector(scores %*% (seq_len(ncol(scores)) > (has_intercept && ncol(scores) > 1L)))
  rows <- length(total)
  lags <- seq_len(floor((if (prewhite) 3 else 4) * (n / 100)^(2 / 9)))
  products <- .tabulate(length(lags), function(k) .dot(total[seq_len(rows - k)], total[k + seq_len(rows - k)]))
  floor(1.1447 * (n * (2 * sum(lags * products) / (.dot(total, total) + 2 * sum(products)))^2)^(1 / 3))
}

# Bartlett's weights (Newey and West, 1987), on scores that an autoregression has whitened (Andrews and Monahan, 1992).
entry(`sandwich::NeweyWest`, inexact, continuous, probe(numbers, f(line(x), lag = 2, prewhite = FALSE), f(line(x))))
`sandwich::NeweyWest` <- function(x, lag = NULL, order.by = NULL, prewhite = TRUE, adjust = FALSE, ...,
                                  sandwich = TRUE) {
  .no_further_arguments(...length() + !is.null(order.by))
  if (.static(prewhite > 1)) .unsupported("NeweyWest() whitens only by an autoregression of order 1")
  parts <- .estimating_parts(x)
  scores <- parts$x * parts$residuals
  n <- nrow(scores)
  colour <- diag(ncol(scores))
  if (.static(prewhite == 1)) {
    regression <- .least_squares(scores[-n, , drop = FALSE], scores[-1L, , drop = FALSE], 1e-4)
    if (regression$qr$rank < ncol(scores)) .left_to_r("the scores cannot be whitened")
    colour <- solve(colour - t(regression$coefficients))
    scores <- regression$residuals()
  }
  if (is.null(lag)) lag <- .automatic_lag(scores, n, .plain_fit(x)$frame$intercept, prewhite == 1)
  rows <- nrow(scores)
  if (!(lag >= 0 && lag < rows - 1L && lag == floor(lag))) .left_to_r("a lag is beyond the series")
  half <- crossprod(scores) / 2
  for (k in seq_len(lag)) {
    earlier <- seq_len(rows - k)
    half <- half + (1 - k / (lag + 1)) * crossprod(scores[earlier, , drop = FALSE], scores[earlier + k, , drop = FALSE])
  }
  .between_bread(parts, colour %*% (half + t(half)) %*% t(colour) * .sample_size_factor(parts, adjust), sandwich)
}
