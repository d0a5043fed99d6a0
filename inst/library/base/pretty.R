# Round numbers that cover a range, as ?pretty describes them. R's own code does the rest.

# The greatest of 1, 2, 5 and 10 times a power of ten whose distance from `cell` its bias makes up for.
.pretty_unit <- function(cell, biases) {
  powers <- .powers_of_ten(-30L, 30L)
  place <- findInterval(cell, powers)
  unit <- power <- powers[[place]]
  is_near_next <- cell > (1 - 1e-14) * powers[[place + 1L]] && 10 * power != powers[[place + 1L]]
  if (is_near_next) .left_to_r("the last bit of a unit rests on how a logarithm rounds")
  for (k in 1:3) {
    larger <- c(2, 5, 10)[[k]] * power
    if (larger - cell < biases[[.pick(k == 2L, 2L, 1L)]] * (cell - unit)) unit <- larger
  }
  unit
}

.internal.pretty <- function(low, high, n, fewest, shrink, biases, correction, bounds) {
  is_usual <- n >= 1 && high - low > 1e-6 * max(abs(low), abs(high)) && abs(log10((high - low) / n)) < 29
  if (!isTRUE(is_usual && correction == 0 && bounds && all(biases >= 0))) .left_to_r("a range is extreme")
  unit <- .pretty_unit((as.double(high) - low) / as.integer(n), biases)
  places <- c(low, high) / unit
  gaps <- abs(places - round(places))
  if (any(gaps > 1e-12 & gaps < 1e-6)) .left_to_r("an end is nearly a round number")
  first <- floor(places[[1L]] + 1e-9)
  last <- ceiling(places[[2L]] - 1e-9)
  if (last - first < fewest || fewest < 0 || fewest > n) .left_to_r("a range needs more intervals")
  list(l = min(first * unit, low), u = max(last * unit, high), n = as.integer(last - first))
}
