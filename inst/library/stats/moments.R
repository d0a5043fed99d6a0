# Weighted means and variances.

entry(weighted.mean, pure, continuous, takes_numbers,
  example(weighted.mean(x, y)),
  probe(numbers, weighted.mean(x, 8:1))
)
weighted.mean <- function(x, w, ..., na.rm = FALSE) {
  values <- as.double(x)
  if (missing(w)) return(sum(values, na.rm = na.rm) / if (na.rm) sum(!is.na(values)) else length(values))
  if (length(w) != length(x)) stop("'x' and 'w' must have the same length")
  if (!.is_number(w)) .lacks("weights other than numbers")
  weights <- as.double(w)
  if (na.rm) {
    weights <- weights[!is.na(values)]
    values <- values[!is.na(values)]
  }
  # A weight of zero silences even an infinite or missing value.
  terms <- .tabulate(length(values), function(i) {
    .pick(is.na(weights[i]), NA_real_, .pick(weights[i] == 0, 0, values[i] * weights[i]))
  })
  sum(terms) / sum(weights)
}

.sample_variance <- function(x, centre = .centre(as.double(x))) .comoment(x, x, centre, centre)

.variance <- function(x) {
  variance <- .sample_variance(x)
  if (length(x) < 2L || (is.na(variance) && anyNA(x))) NA_real_ else variance
}

entry(var, pure, continuous, forces_first_late, generic_for_objects,
  probe(gappy, var(x[-3L], na.rm = TRUE)),
  probe(numbers, var(x), var(x, response))
)
var <- function(x, y = NULL, na.rm = FALSE, use) {
  if (is.null(x) || is.factor(x)) stop("'x' must be numeric")
  if (!missing(use) || !is.null(y) || is.matrix(x) || is.list(x)) {
    cases <- if (!missing(use)) use else if (na.rm) "na.or.complete" else "everything"
    return(.associations(x, y, cases, "pearson", FALSE))
  }
  values <- as.double(x)
  .variance(if (na.rm) values[!is.na(values)] else values)
}

entry(sd, pure, continuous, takes_numbers, probe(numbers, sd(x)))
sd <- function(x, na.rm = FALSE) sqrt(var(as.double(x), na.rm = na.rm))

# total + term(1) + ... + term(n), rounded at each step, for where R does not use its extended precision.
.running_total <- function(n, term, total = 0) {
  for (i in seq_len(n)) total <- total + term(i)
  total
}
