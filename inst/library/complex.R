# Complex numbers within FUN. They are finite, and FUN returns their parts and not the numbers themselves.

.complex <- function(re, im) {
  if (!all(is.finite(re) & is.finite(im))) .unsupported("a complex number is not finite")
  .with_class(list(re = re, im = im, whole = .later(.returned_complex)), ".complex")
}

.returned_complex <- function() .unsupported("FUN cannot return complex numbers; return Re() and Im() of them")

.cartesian <- function(z) {
  if (!.stands_in(z)) {
    if (!.is_number(z)) stop("non-numeric argument")
    return(list(re = z + 0, im = .shaped_like(numeric(length(z)), z)))
  }
  if (.is_shared(z)) list(re = Re(z), im = Im(z)) else .parts(z)
}

complex <- function(length.out = 0L, real = 0, imaginary = 0, modulus = 1, argument = 0) {
  if (!missing(modulus) || !missing(argument)) {
    real <- modulus * cos(argument)
    imaginary <- modulus * sin(argument)
  }
  if (length(real) == 0L || length(imaginary) == 0L) .lacks("complex() of an empty part")
  given <- !missing(real) || !missing(imaginary) || !missing(modulus) || !missing(argument)
  n <- if (given) max(.as_extent(length.out), length(real), length(imaginary)) else .as_extent(length.out)
  .complex(.recycled_to(as.double(real), n), .recycled_to(as.double(imaginary), n))
}

Re <- function(z) .cartesian(z)$re

Im <- function(z) .cartesian(z)$im

Mod <- function(z) abs(z) + 0

Arg <- function(z) atan2(Im(z), Re(z))

Conj <- function(z) z + 0

Re..complex <- function(z) .cartesian(z)$re

Im..complex <- function(z) .cartesian(z)$im

Mod..complex <- function(z) {
  squares <- Re(z)^2 + Im(z)^2
  if (any(squares == Inf | (squares < 1e-300 & (Re(z) != 0 | Im(z) != 0)))) .lacks("an extreme modulus")
  sqrt(squares)
}

Arg..complex <- function(z) atan2(Im(z), Re(z))

Conj..complex <- function(z) .complex(Re(z), -Im(z))

length..complex <- function(x) length(Re(x))

`[..complex` <- function(x, ...) .complex(Re(x)[...], Im(x)[...])

`[[..complex` <- function(x, ...) .complex(Re(x)[[...]], Im(x)[[...]])

sum..complex <- function(x) .complex(sum(Re(x)), sum(Im(x)))

mean..complex <- function(x) .complex(mean(Re(x)), mean(Im(x)))

Math..complex <- function(x, ...) {
  switch(.Generic,
    abs = Mod(x),
    exp = .complex(exp(Re(x)) * cos(Im(x)), exp(Re(x)) * sin(Im(x))),
    log = if (...length() == 0L) .complex(log(Mod(x)), Arg(x)) else .lacks("a complex logarithm to a base"),
    .lacks("this function of a complex number")
  )
}

.complex_product <- function(a, b) .complex(Re(a) * Re(b) - Im(a) * Im(b), Re(a) * Im(b) + Im(a) * Re(b))

# Smith's division (1962).
.complex_quotient <- function(a, b) {
  flat <- abs(Re(b)) > abs(Im(b))
  ratio <- ifelse(flat, Im(b) / Re(b), Re(b) / Im(b))
  size <- ifelse(flat, Re(b), Im(b)) * (1 + ratio * ratio)
  along <- ifelse(flat, 1, ratio)
  across <- ifelse(flat, ratio, 1)
  .complex((Re(a) * along + Im(a) * across) / size, (Im(a) * along - Re(a) * across) / size)
}

.complex_power <- function(z, k) {
  if (.stands_in(k) || length(k) != 1L || !.is_shared(k) || !(.static(k) %in% 1:4)) {
    .lacks("a complex power other than 1 to 4")
  }
  square <- .complex_product(z, z)
  switch(.static(k), z, square, .complex_product(z, square), .complex_product(square, square))
}

Ops..complex <- function(e1, e2) {
  if (missing(e2)) return(if (.Generic == "-") .complex(-Re(e1), -Im(e1)) else .lacks("this complex operator"))
  switch(.Generic,
    "+" = .complex(Re(e1) + Re(e2), Im(e1) + Im(e2)),
    "-" = .complex(Re(e1) - Re(e2), Im(e1) - Im(e2)),
    "*" = .complex_product(e1, e2),
    "/" = .complex_quotient(e1, e2),
    "^" = .complex_power(e1, e2),
    .lacks("this complex operator")
  )
}

# Stockham's ordering of the fast transform, with a stage for each prime factor of the length.
.transform <- function(z, inverse) {
  if (!is.null(dim(Re(z)))) .lacks("the transform of an array")
  re <- .bare(Re(z))
  im <- .bare(Im(z))
  n <- length(re)
  cosines <- cospi(2 * (seq_len(n) - 1) / n)
  sines <- sinpi(2 * (seq_len(n) - 1) / n) * (if (inverse) 1 else -1)
  done <- 1L
  radix <- 2L
  while (done < n) {
    while ((n %/% done) %% radix != 0L) radix <- radix + 1L
    stride <- n %/% (done * radix)
    # Place `frequency * stride + offset` holds that frequency of every stride-th value from `offset` on.
    combined <- function(a, b, sign) {
      .tabulate(n, function(i) {
        frequency <- (i - 1L) %/% stride
        from <- frequency %% done * stride * radix + (i - 1L) %% stride + 1L
        total <- 0
        turn <- 0L
        for (q in seq_len(radix) - 1L) {
          total <- total + a[from + q * stride] * cosines[turn + 1L] + sign * b[from + q * stride] * sines[turn + 1L]
          turn <- (turn + frequency * stride) %% n
        }
        total
      })
    }
    next_re <- combined(re, im, -1)
    im <- combined(im, re, 1)
    re <- next_re
    done <- done * radix
  }
  .complex(.named(re, names(Re(z))), .named(im, names(Re(z))))
}

fft <- function(z, inverse = FALSE) .transform(z, inverse)

fft..complex <- function(z, inverse = FALSE) .transform(z, inverse)

is.complex <- function(x) FALSE

is.complex..complex <- function(x) TRUE
