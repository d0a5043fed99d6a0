# How lme4's search ends. Its messages and warnings depend on its very path, and that may turn on rounding errors. So
# every path that it could take is followed, and R decides where they disagree.

# A warning that rounding may or may not bring about. R evaluates the item, unless FUN suppresses warnings.
.may_warn <- function(number) {
  is_suppressed <- FALSE
  tryCatch(finally = if (!is_suppressed) .left_to_r("lme4 may warn"), {
    warning(number)
    is_suppressed <- TRUE
  })
}

# Paths part at ties. Each has a `share` of the interval from 0 to 1, in which any `place` spells out its choices.
# `shaking` has no whole root and seeds the noise, which has its sign.
.end_of_path <- function(search, place, shaking) {
  .in_order(search, place, shaking)
  share <- 1
  calls <- 0
  choose <- function(count) {
    passed <- floor(place * count)
    place <<- place * count - passed
    share <<- share / count
    passed + 1
  }
  shake <- function() {
    calls <<- calls + 1
    sign(shaking) * ((calls^2 * .quiet_sqrt(abs(shaking))) %% 1 - 0.5)
  }
  end <- search(choose, shake)
  list(end = end, share = share)
}

# `search(choose, shake)` gives `size` numbers. This gives those of its first path, and their range on any path. Errors
# also grow along a path, by less than its `drift` when values are shaken harder than rounding would. Runs come in
# pairs with opposite noise, so that one turns a close decision. A second pair follows if the last number drifts.
.ends_of_search <- function(search, size) {
  force(search)
  first <- earlier <- drift <- numeric(size)
  low <- rep(Inf, size)
  high <- -low
  covered <- 0
  runs <- turn <- 0L
  while (covered < 1 - 1e-9) {
    runs <- runs + 1L
    turn <- turn + 1L
    if (runs > 128L) .left_to_r("lme4's search has too many paths")
    path <- .end_of_path(search, covered + 1e-12, c(2, -2, 3, -3)[turn])
    low <- pmin(low, path$end)
    high <- pmax(high, path$end)
    if (runs == 2L) first <- (earlier + path$end) / 2
    apart <- abs(path$end - earlier) / 2 * (turn > 1L)
    drift <- pmax(drift, apart)
    earlier <- path$end
    if (turn == 4L || turn == 2L && isTRUE(apart[size] < 1e-8)) {
      covered <- covered + path$share
      turn <- 0L
    }
  }
  list(first = first, drift = drift, low = low - 2 * drift, high = high + 2 * drift)
}

# The size of the rounding errors in lme4's criterion, which grow where the response is large beside its residuals.
.criterion_rounding <- function(products, value) {
  response <- products$root[, ncol(products$root)]
  2^-52 * (abs(value) + sqrt(products$n * sum(response^2)) / abs(response[length(response)]))
}

# lme4 tries a variance that is all but 0 at 0, and searches again from one that is 0 if the way up is downhill.
.settled_on_edges <- function(criterion, theta, is_bounded, rounding) {
  .in_order(criterion, theta, is_bounded, rounding)
  for (i in seq_len(.rolled(length(theta)))) {
    if (!is_bounded[i] || theta[i] >= 1e-5) next
    tried <- c(theta[i], 1e-5 * (theta[i] == 0))
    values <- .tabulate(.rolled(2L), function(k) criterion(replace(theta, i, tried[k])))
    if (values[2L] < values[1L] + rounding && theta[i] == 0) .left_to_r("lme4 searches again")
    if (values[2L] < values[1L]) theta[i] <- 0
  }
  theta
}

# The gradient that lme4 holds against 0.002. It is NA if lme4 may find the model nearly unidentifiable.
.steepest_gradient <- function(local) {
  root <- .cholesky_root(local$hessian)
  inverse <- .upper_inverse(root)
  # The two traces bound the extreme eigenvalues.
  traces <- c(sum(.diagonal_of(local$hessian, FALSE)), sum(inverse^2))
  if (!.is_whole_root(root) || !(max(traces[1L], 100 * traces[2L], traces[1L] * traces[2L]) < 9e5)) return(NA_real_)
  max(pmin(abs(local$gradient), abs(.applied_to(inverse, local$gradient))))
}

# minqa's last steps from `start` can be so short that the criterion has the very same value at each, and then it warns
# of its "code 3". It does not where two parameters are off their bounds. Gives whether it is sure to be quiet.
.check_last_steps <- function(products, theta, local, start) {
  is_free <- products$rows != products$columns | theta > 1e-4
  bends <- .diagonal_of(local$hessian, FALSE)
  bend <- if (any(is_free)) sum(bends * is_free) else min(bends)
  is_quiet <- sum(is_free) > 1L || bend * (2e-7 * max(start, 1e-3))^2 / 2 > 2^-51 * abs(local$value)
  if (!is_quiet) .may_warn(bend)
  is_quiet
}

# Where the likelihood is all but flat, or very steep, lme4's search stops short, or its checks warn. `start` is given
# for a fit that is made again, which lme4 leaves to minqa.
.lmer_by_newton <- function(products, restricted, by_minqa, start = NULL) {
  minimum <- .newton_minimum(products, restricted, start)
  theta <- minimum$theta
  if (length(theta) == 1L) .check_one_maximum(products, restricted, theta)
  theta <- theta * (abs(theta) > 1e-7)
  least <- min(.diagonal_parameters(products, theta))
  bends <- .diagonal_of(minimum$hessian, FALSE)
  is_flat <- least == 0 && min(bends) < if (by_minqa) 0.01 else 0.5
  if (least > 0 && least < 0.005 || is_flat || max(bends) > 1e5 || max(abs(theta)) > 25) {
    .left_to_r("lme4's search may end elsewhere, or warn")
  }
  is_quiet <- !by_minqa || .check_last_steps(products, theta, minimum, if (is.null(start)) 1 else max(abs(start)))
  above <- if (least > 0) 1.001 * least else 4.9e-5 / max(min(bends), 0.5)
  list(theta = theta, error = 0, least = c(0.999 * least, above), is_quiet = is_quiet, bend = bends[1L])
}

# The settings are those that lme4 leaves to the packages nloptr and minqa. The latter goes on until rounding rules, so
# neither its late choices nor its trail show in its end.
.bobyqa_settings <- function(start, is_bounded, by_minqa) {
  n <- length(is_bounded)
  if (by_minqa) {
    list(steps = rep(0.2, n), count = n + 2L, finest = 1e-6, least_gain = 0, last_choice = 5e-4, may_stall = FALSE)
  } else {
    steps <- ifelse(is_bounded, 0.75 * start, 1)
    list(steps = steps, count = 2L * n + 1L, finest = 1e-4, least_gain = 1e-8, last_choice = 0, may_stall = TRUE)
  }
}

.lmer_by_bobyqa <- function(products, restricted, by_minqa, checks_fit, has_usual_checks) {
  .in_order(products, restricted, by_minqa, checks_fit, has_usual_checks)
  start <- .identity_start(products)
  criterion <- .criterion_function(products, restricted)
  is_bounded <- products$rows == products$columns
  n <- length(is_bounded)
  search <- .bobyqa_settings(start, is_bounded, by_minqa)
  rounding <- .criterion_rounding(products, criterion(start))
  is_quiet <- TRUE
  ends <- .ends_of_search(size = n + 3L, function(choose, shake) {
    found <- .bobyqa(
      function(at) criterion(at * search$steps) + 20 * rounding * shake(),
      start / search$steps, ifelse(is_bounded, 0, -Inf), search, choose
    )
    theta <- .settled_on_edges(criterion, found$minimum * search$steps, is_bounded, rounding)
    least <- min(.diagonal_parameters(products, theta))
    steepest <- 0
    if (by_minqa || checks_fit && least >= 1e-4) {
      local <- .central_derivatives(criterion, theta, rep(1, n), 1e-4)
      if (by_minqa && !.check_last_steps(products, theta, local, 1)) is_quiet <<- FALSE
      if (checks_fit && least >= 1e-4) steepest <- .steepest_gradient(local)
    }
    c(theta, least, steepest, found$trail * !by_minqa)
  })
  own <- seq_len(n)
  theta <- ends$first[own]
  spread <- ends$high[own] - ends$low[own]
  is_steady <- max(ends$drift[own]) < 1e-5 && ends$drift[n + 3L] < 3e-4
  if (!isTRUE(is_steady)) .left_to_r("rounding errors rule lme4's search")
  # Only R has the text of this warning, so it evaluates the item unless FUN catches it and does not read it.
  surely_warns <- has_usual_checks && is_quiet && isTRUE(ends$low[n + 2L] > 0.00202)
  if (surely_warns) warning(ends$low[n + 2L])
  if (max(spread / pmax(abs(theta), 1)) > 2e-3) .left_to_r("lme4's search may end elsewhere")
  has_converged <- isTRUE(ends$high[n + 2L] < 0.00198)
  if (!has_converged && !surely_warns) .may_warn(ends$high[n + 2L])
  list(
    theta = theta, error = max(spread / (abs(theta) + 0.1 * products$units)),
    least = c(ends$low[n + 1L], ends$high[n + 1L]) + c(-1e-7, 1e-7), is_quiet = is_quiet && has_converged
  )
}

.identity_start <- function(products) as.double(products$rows == products$columns)

# A lone random intercept starts from the spread of the groups' means, and anything else from the identity.
.lmer_start <- function(design, products) {
  if (!.static(identical(design$names, "(Intercept)"))) return(.identity_start(products))
  centred <- design$y - mean(design$y)
  codes <- design$groups$codes
  between <- sum(.sums_in_bins(centred, codes, design$groups$count)^2 / tabulate(codes, design$groups$count))
  .quiet_sqrt(between / (sum(centred^2) - between))
}

.end_along_one_parameter <- function(products, restricted, start) {
  criterion <- .criterion_function(products, restricted)
  search <- .bobyqa_settings(start, TRUE, FALSE)
  .bobyqa(function(at) criterion(at * search$steps), start / search$steps, 0, search, function(count) 1)$minimum *
    search$steps
}

# Now and then a step of nloptr's gains next to nothing by chance, and it stops so far short that lme4 warns.
.stops_near <- function(found, design, products, restricted) {
  start <- .lmer_start(design, products)
  if (!isTRUE(start < 1e4 && (start > 1e-4 || found$theta == 0))) .left_to_r("lme4's search has no clear start")
  if (start <= 1e-4) return(TRUE)
  end <- .unhandled(suppressWarnings(.outlined(.end_along_one_parameter, products, restricted, start)))
  if (isTRUE((end < 1e-4) != (found$theta < 1e-4))) .left_to_r("lme4's search may end elsewhere")
  steepest <- abs(end - found$theta) * min(found$bend, .quiet_sqrt(abs(found$bend)))
  if (!isTRUE(steepest < 0.0018)) .may_warn(steepest)
  isTRUE(steepest < 0.0018)
}

# Gives `theta` with its relative `error`, the range of the `least` parameter on its diagonal, and whether lme4
# `is_quiet` about it. Along one parameter, lme4's search ends at the minimum itself, or close by.
.lmer_search <- function(design, products, restricted, settings) {
  by_minqa <- .static(!settings$is_default_optimizer)
  if (length(products$rows) == 1L) {
    found <- .lmer_by_newton(products, restricted, by_minqa)
    if (!by_minqa) found$is_quiet <- .stops_near(found, design, products, restricted)
    return(found)
  }
  checks_fit <- products$n <= settings$most_checked_rows
  .lmer_by_bobyqa(products, restricted, by_minqa, checks_fit, .static(settings$has_usual_checks))
}

.is_singular_end <- function(found, tol) {
  if (found$least[1L] < tol && found$least[2L] >= tol) .left_to_r("a fit is on the edge of being singular")
  found$least[2L] < tol
}
