# Histograms, with no plot.

class_entry(histogram, pure_methods)

entry(hist, example(hist(x, 0:20, plot = FALSE)$counts), probe(numbers, graphics::hist(x, 0:10, plot = FALSE)$counts))
hist <- function(x, breaks, ..., include.lowest = TRUE, right = TRUE, plot = TRUE) {
  if (!missing(breaks)) force(breaks)
  if (.static(plot)) .unsupported("a device cannot plot; pass `plot = FALSE`")
  if (missing(breaks) || ...length() > 0L || !is.numeric(breaks) || !.usually(length(breaks) > 5L)) {
    .unsupported("hist() needs the breaks of five bins or more")
  }
  if (!is.numeric(x) || is.unsorted(breaks, strictly = TRUE)) .unsupported("hist() takes numbers, and rising breaks")
  values <- x[is.finite(x)]
  widths <- diff(as.double(breaks))
  # Each break moves by a little, so that a value that is on it but for rounding falls on the closed side.
  sides <- rep(if (right) 1 else -1, length(breaks))
  if (include.lowest) sides[if (right) 1L else length(breaks)] <- -sides[2L]
  bins <- findInterval(values, breaks + 1e-7 * median(widths) * sides, left.open = right)
  counts <- tabulate(bins, length(widths))
  if (sum(counts) < length(values)) stop("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
  .with_class(list(
    breaks = breaks, counts = counts, density = counts / (length(values) * widths),
    mids = 0.5 * (breaks[-1L] + breaks[-length(breaks)]), xname = .later_text(.code_of(x)),
    equidist = diff(range(widths)) < 1e-7 * diff(range(breaks))
  ), "histogram")
}
