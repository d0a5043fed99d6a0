# Histograms, with no plot.

class_entry(histogram, pure_methods)

# Round breaks for a number of bins, or for the rule that gives one.
.suggested_breaks <- function(values, bins) {
  if (is.character(bins)) {
    bins <- switch(tolower(bins),
      sturges = grDevices::nclass.Sturges(values),
      scott = grDevices::nclass.scott(values),
      fd = ,
      "freedman-diaconis" = grDevices::nclass.FD(values),
      .lacks("this rule for the number of bins")
    )
  }
  if (length(values) == 0L || !isTRUE(bins >= 1 && bins <= 1e6)) .left_to_r("the number of bins is extreme")
  pretty(range(values), bins, min.n = 1)
}

entry(hist,
  example(hist(x, 0:20, plot = FALSE)$counts),
  probe(numbers, graphics::hist(x, 0:10, plot = FALSE)$counts, unclass(graphics::hist(x, plot = FALSE))[1:4]),
  probe(numbers, graphics::hist(x, 20, plot = FALSE)$mids, graphics::hist(x, c(0, 4, 10), plot = FALSE)$counts)
)
hist <- function(x, breaks = "Sturges", ..., include.lowest = TRUE, right = TRUE, plot = TRUE) {
  force(breaks)
  if (.static(plot)) .unsupported("a device cannot plot; pass `plot = FALSE`")
  if (!is.numeric(x) || ...length() > 0L || is.function(breaks)) .lacks("hist() of other than numbers and breaks")
  values <- x[is.finite(x)]
  if (!.usually(length(breaks) > 1L)) {
    if (!include.lowest) .left_to_r("`include.lowest` is ignored")
    breaks <- .suggested_breaks(values, breaks)
  }
  if (!is.numeric(breaks) || is.unsorted(breaks, strictly = TRUE)) .lacks("breaks that do not rise")
  widths <- diff(as.double(breaks))
  # Each break moves by a little, so that a value that is on it but for rounding falls on the closed side.
  sides <- rep(if (right) 1 else -1, length(breaks))
  if (include.lowest) sides[if (right) 1L else length(breaks)] <- -sides[if (right) 2L else 1L]
  bins_at <- function(scale) findInterval(values, breaks + 1e-7 * scale * sides, left.open = right)
  bins <- bins_at(median(widths))
  if (length(widths) < 5L) {
    # The scale is another here, and must not matter.
    scales <- range(widths, diff(range(values)))
    if (!isTRUE(all(bins_at(scales[[1L]]) == bins_at(scales[[2L]])))) .left_to_r("a value is nearly on a break")
  }
  counts <- tabulate(bins, length(widths))
  if (sum(counts) < length(values)) stop("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
  .with_class(list(
    breaks = breaks, counts = counts, density = counts / (length(values) * widths),
    mids = 0.5 * (breaks[-1L] + breaks[-length(breaks)]), xname = .later_text(.code_of(x)),
    equidist = diff(range(widths)) < 1e-7 * diff(range(breaks))
  ), "histogram")
}
