# Order statistics. Each reads few elements of .sort(), which the compiler then finds by selection.

entry(median, pure, continuous,
  probe(gappy, median(x), median(x, na.rm = TRUE), median(x > 0, na.rm = TRUE)),
  probe(wholes, median(x))
)
median <- function(x, na.rm = FALSE, ...) {
  if (is.null(x)) return(NULL)
  if (!.is_number(x)) .lacks("the median of other than numbers")
  if (!is.null(names(x)) && !.usually(length(x) > 0L)) return(x[NA_integer_])
  values <- if (na.rm) .without_na(.bare(x)) else .bare(x)
  n <- length(values)
  if (n == 0L || (!na.rm && anyNA(values))) return(.like(NA, values))
  half <- (n + 1L) %/% 2L
  sorted <- .sort(values)
  if (n %% 2L == 1L) return(.with_sign_of_zero(sorted[half], values, half))
  middle <- sorted[c(half, half + 1L)]
  # The mean of a value and its copy must count as a copy too.
  .pick(middle[1L] == middle[2L] & middle[1L] != 0, middle[1L], .mean(middle))
}

entry(mad, pure, continuous, probe(gappy, mad(x[-3L], na.rm = TRUE)), probe(numbers, mad(x, high = TRUE)))
mad <- function(x, center = median(x), constant = 1.4826, na.rm = FALSE, low = FALSE, high = FALSE) {
  .check_no_times(x, if (!missing(center)) center)
  if (!is.double(constant) && !is.double(x)) .lacks("a `constant` that is an integer")
  is_named <- !is.null(names(x))
  if (na.rm) x <- .without_na(.bare(x))
  if (is_named && length(x) == 0L) .left_to_r("no value is left, and R's result has a name")
  deviations <- as.double(abs(x - center))
  n <- length(deviations)
  if (!(low || high) || n %% 2L == 1L) return(constant * median(deviations))
  if (low && high) stop("'low' and 'high' cannot be both TRUE")
  if (n == 0L || anyNA(deviations)) .lacks("`low` or `high` with missing values or none")
  constant * .sort(deviations)[n %/% 2L + high]
}

# Where quantile p of n values lies, after Hyndman and Fan (1996): past order statistic `index`, by the share `weight`.
# An R that takes `fuzz` counts it as a share of the place, for every type.
.quantile_place <- function(p, n, type, fuzz) {
  is_share <- .static(.takes("quantile", "fuzz"))
  if (!is_share) fuzz <- 4 * 2^-52
  if (is_share && (fuzz < 0 || fuzz * n >= 1 || (type == 7L && fuzz != 0))) .lacks("so large a `fuzz` for this `type`")
  if (type == 7L) {
    place <- 1 + max(n - 1L, 0L) * p
    return(list(index = floor(place), weight = place - floor(place)))
  }
  if (type <= 3L) {
    place <- if (type == 3L) n * p - 0.5 else n * p
    index <- floor(if (is_share) place * (1 + fuzz) else place)
    is_past <- if (type == 3L) place != index | index %% 2 == 1 else place > index
    return(list(index = index, weight = if (type == 2L) (is_past + 1) / 2 else as.double(is_past)))
  }
  a <- c(0, 0.5, 0, 1, 1 / 3, 3 / 8)[type - 3L]
  b <- if (type == 4L) 1 else a
  place <- a + p * (n + 1 - a - b)
  index <- floor(if (is_share) place * (1 + fuzz) else place + fuzz)
  list(index = index, weight = (place - index) * (abs(place - index) >= fuzz))
}

# The neighbours, with each zero signed as by R's partial sort at the places that the `type` reads.
.signed_neighbours <- function(neighbours, values, places, place, type) {
  if (anyNA(places)) .left_to_r("0 and -0 are sorted unstably")
  read <- if (type == 7L) places[rep(place$weight > 0, each = 2L) | c(TRUE, FALSE)] else c(1L, places, length(values))
  .tabulate(length(places), function(k) {
    if (places[[k]] %in% read) .with_sign_of_zero(neighbours[[k]], values, places[[k]], read) else neighbours[[k]]
  })
}

# The names of an item's own quantiles, picked from those that R makes for each tenth of a percent.
.percentages <- function(probs, digits) {
  tenths <- round(probs * 1000)
  if (digits != 7 || length(probs) > 99L || !isTRUE(all(abs(probs * 1000 - tenths) <= 1e-9 * tenths))) {
    .lacks("names for such `probs` that differ by item; pass `names = FALSE`")
  }
  if (length(probs) > 0L) paste0(0:1000 / 10, "%")[tenths + 1]
}

entry(quantile, pure, continuous, options(OutDec),
  example(quantile(x, 0.333)),
  probe(gappy, quantile(x, na.rm = TRUE)),
  probe(wholes, quantile(x, 0.5, type = 1L), quantile(x, 0.1, type = 2L), quantile(x, x[[1L]] / 10)),
  probe(list(sqrt(1:20), sqrt(1:30), sqrt(1:50)),
    lapply(1:9, function(type) quantile(x, c(1:19 / 20, 1:9 * 0.1, 0.58), type = type, names = FALSE))
  )
)
quantile <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7, digits = 7,
                     fuzz = if (type == 7L) 0 else 4 * 2^-52, ...) {
  if (!is.null(x) && !.is_number(x) || inherits(x, "AsIs")) .lacks("quantiles of other than plain numbers")
  if (type != trunc(type)) .left_to_r("a `type` is fractional")
  type <- .decided(as.integer(type))
  if (type < 1L || type > 9L) .lacks("a `type` outside 1 to 9")
  values <- if (is.null(x)) numeric(0L) else .bare(x)
  if (na.rm) values <- .without_na(values) else if (anyNA(values)) stop("missing values and NaN's not allowed")
  if (any(probs < -100 * 2^-52 | probs > 1 + 100 * 2^-52, na.rm = TRUE)) stop("'probs' outside [0,1]")
  n <- length(values)
  place <- .quantile_place(pmax(0, pmin(1, as.double(probs))), n, type, fuzz)
  count <- length(probs)
  places <- as.integer(pmax(1, pmin(n, rep(place$index, each = 2L) + 0:1)))
  neighbours <- .sort(values)[places]
  if (is.double(values) && !.usually(!any(neighbours == 0, na.rm = TRUE)) && .has_both_zeros(values)) {
    neighbours <- .signed_neighbours(neighbours, values, places, place, type)
  }
  result <- .tabulate(count, function(k) {
    below <- neighbours[2L * k - 1L]
    above <- neighbours[2L * k]
    weight <- place$weight[k]
    nearest <- .pick(weight == 1, above, below)
    .pick(weight > 0 & weight < 1 & above != below, (1 - weight) * below + weight * above, nearest)
  })
  if (!is.double(values) && type != 7L && !.static(.quantiles_are_doubles())) {
    between <- place$weight > 0 & place$weight < 1 & neighbours[c(TRUE, FALSE)] != neighbours[c(FALSE, TRUE)]
    if (type == 1L || type == 3L || isFALSE(any(between))) result <- .like(result, values)
  }
  is_table <- inherits(x, "table") && length(dim(x)) == 1L && type == 7L
  if (is_table && !names) .lacks("`names = FALSE` for a table; take as.vector() of it")
  if (!names) return(result)
  if (is_table && .decided(count > 1L && n > 1L)) result <- .with_class(.with_dim(result, count), "table")
  if (!.is_shared(probs)) return(.with_names(result, .later(function() .percentages(probs, digits))))
  .named(result, attr(quantile(0, probs, digits = digits), "names"))
}

entry(fivenum, pure, continuous, probe(gappy, fivenum(x)))
fivenum <- function(x, na.rm = TRUE) {
  if (!.usually(length(x) > 0L && (.usually_complete(!anyNA(x)) || (na.rm && !all(is.na(x)))))) return(rep(NA, 5L))
  sorted <- sort(x)
  n <- length(sorted)
  hinge <- floor((n + 3) / 2) / 2
  depths <- c(1, hinge, (n + 1) / 2, n + 1 - hinge, n)
  0.5 * (sorted[floor(depths)] + sorted[ceiling(depths)])
}

entry(ecdf, takes_numbers, example(ecdf(x)(y)), probe(numbers, ecdf(x)(c(1, 4))))
ecdf <- function(x) {
  sorted <- sort(as.double(x))
  if (length(sorted) < 1L) stop("'x' must have 1 or more non-missing values")
  function(v) findInterval(v, sorted) / length(sorted)
}

entry(bw.nrd0, pure, inexact, takes_numbers, probe(numbers, bw.nrd0(x)))
bw.nrd0 <- function(x) {
  if (length(x) < 2L) stop("need at least 2 data points")
  spread <- sd(x)
  scale <- min(spread, IQR(x) / 1.34)
  if (scale == 0) scale <- if (spread != 0) spread else if (x[[1L]] != 0) abs(x[[1L]]) else 1
  0.9 * scale * length(x)^-0.2
}

entry(ppoints, pure, probe(numbers, ppoints(x)))
ppoints <- function(n, a = if (n <= 10) 3 / 8 else 1 / 2) {
  if (length(n) > 1L) n <- length(n)
  (seq_len(n) - a) / (n + 1 - 2 * a)
}
