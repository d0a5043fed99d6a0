# Means, ranges and summaries.

class_entry(summaryDefault, pure_methods)

# The order in which R adds what trimming leaves.
.with_ends_in_place <- function(x, low, high) {
  for (turn in seq_len(1L + (high > low))) {
    x <- .partitioned(x, .pick(turn == 1L, low, high), .pick(turn == 1L, 1L, low + 1L))
  }
  x
}

.trimmed_mean <- function(x, trim) {
  n <- length(x)
  if (n == 0L) return(NaN)
  if (anyNA(x)) return(NA_real_)
  if (!.usually(trim < 0.5)) return(median(x))
  cut <- as.integer(floor(n * trim))
  middle <- cut + seq_len(n - 2L * cut)
  kept <- .sort(x)[middle]
  if (.mean_needs_order(kept)) kept <- .with_ends_in_place(x, cut + 1L, n - cut)[middle]
  .mean(kept)
}

entry(mean, pure, continuous,
  example(mean(x), mean(x, 0.2), mean(day)),
  probe(gappy, mean(x), mean(x, na.rm = TRUE), mean(x > 0, na.rm = TRUE)),
  probe(numbers, mean(x, trim = 0.2))
)
mean <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!.is_number(x)) {
    warning("argument is not numeric or logical: returning NA")
    return(NA_real_)
  }
  values <- .bare(x)
  if (isTRUE(na.rm)) values <- values[!is.na(values)]
  if (!is.numeric(trim) || length(trim) != 1L) stop("'trim' must be numeric of length one")
  if (trim > 0) .trimmed_mean(values, trim) else .mean(values)
}

entry(range, pure, continuous, internal_generic, in_summary, flattens,
  probe(gappy, range(x), range(x, na.rm = TRUE), range(x > 0, na.rm = TRUE)),
  probe(picks, range(days[x]))
)
range <- function(..., na.rm = FALSE, finite = FALSE) {
  values <- unlist(list(...), use.names = FALSE)
  if (finite) values <- values[if (is.character(values)) !is.na(values) else is.finite(values)]
  c(min(values, na.rm = na.rm), max(values, na.rm = na.rm))
}

.missing_count <- function(x) .named(sum(is.na(x)), .static(.label_of_missing_count()))

entry(summary, pure, continuous,
  example(summary(lm(y ~ x))$sigma),
  probe(numbers, summary(line(x))$sigma, summary(x, digits = 2L)),
  probe(gappy, summary(x[-3L]))
)
summary <- function(object, ..., digits, quantile.type = 7) {
  if (!is.numeric(object) || length(dim(object)) > 1L) .unsupported("summary() takes a vector of numbers, or a model")
  known <- .without_na(as.double(object))
  quartiles <- quantile(known, names = FALSE, type = quantile.type)
  values <- c(quartiles[1:3], .mean(known), quartiles[4:5])
  if (!missing(digits)) values <- signif(values, digits)
  names(values) <- c("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
  if (!.usually_complete(!anyNA(object))) values <- c(values, .missing_count(object))
  .with_class(values, c("summaryDefault", "table"))
}

# Which class a part keeps depends on the version of R, so R is asked.
`[.summaryDefault` <- function(x, ...) .with_class(unclass(x)[...], oldClass(summary(0)[1L]))
