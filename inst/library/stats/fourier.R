# The discrete Fourier transform.

.transform <- function(z, inverse) {
  if (!is.null(dim(Re(z)))) .lacks("the transform of an array")
  re <- .bare(Re(z))
  im <- .bare(Im(z))
  turns <- 2 * (seq_len(length(re)) - 1) / length(re)
  parts <- .fourier_parts(re, im, cospi(turns), sinpi(turns) * (if (inverse) 1 else -1))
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
