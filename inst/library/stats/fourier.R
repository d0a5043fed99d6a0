# The discrete Fourier transform.

# The n roots of 1. Many of them would take longer than the transform, so then each is a product from two short tables.
.unit_roots <- function(n) {
  # A rounded number has no error to follow, and following one through the transform would cost it its routine.
  rounded <- function(x) .unchecked(floor(x * 2^100) / 2^100)
  at <- function(steps) list(cosines = rounded(cospi(2 * steps / n)), sines = rounded(sinpi(2 * steps / n)))
  if (.ruled(n <= 4096L)) return(at(seq_len(n) - 1))
  fine <- at(0:255)
  coarse <- at(256 * (seq_len(n %/% 256L + 1L) - 1))
  product <- function(first, second) {
    cells <- .grid(256L, length(first), function(i, j) fine$cosines[[i]] * first[[j]] + fine$sines[[i]] * second[[j]])
    # Quarter turns keep their zeros, so that a real series has a real term at the highest frequency.
    .tabulate(n, function(k) .pick(abs(cells[[k]]) < 2^-40, 0, cells[[k]]))
  }
  .unchecked(list(cosines = product(coarse$cosines, -coarse$sines), sines = product(coarse$sines, coarse$cosines)))
}

.transform <- function(z, inverse) {
  if (!is.null(dim(Re(z)))) .lacks("the transform of an array")
  re <- .bare(Re(z))
  im <- .bare(Im(z))
  turns <- .unit_roots(length(re))
  parts <- .fourier_parts(re, im, turns$cosines, turns$sines * (if (inverse) 1 else -1))
  error <- .unchecked(.backward_error(re) + .backward_error(im))
  part <- function(k) .shaped_like(.off_by(parts[[k]], error), Re(z))
  .complex(part(1L), part(2L))
}

entry(fft, pure, inexact, example(Re(fft(x))), probe(numbers, Mod(fft(x, inverse = TRUE))))
fft <- function(z, inverse = FALSE) .transform(z, inverse)

fft..complex <- function(z, inverse = FALSE) .transform(z, inverse)

entry(mvfft, pure, inexact, example(Re(mvfft(m))), probe(squares, Mod(mvfft(x, inverse = TRUE))))
mvfft <- function(z, inverse = FALSE) .transform_columns(z, inverse)

mvfft..complex <- function(z, inverse = FALSE) .transform_columns(z, inverse)

.transform_columns <- function(z, inverse) {
  if (!is.matrix(Re(z))) .left_to_r("mvfft() is given no matrix")
  re <- im <- .shaped_like(numeric(length(Re(z))), Re(z))
  for (j in seq_len(ncol(re))) {
    column <- .transform(.complex(.bare(Re(z)[, j]), .bare(Im(z)[, j])), inverse)
    re[, j] <- Re(column)
    im[, j] <- Im(column)
  }
  .complex(re, im)
}
