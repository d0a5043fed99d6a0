# Complex numbers within FUN. They are finite, and FUN returns their parts and not the numbers themselves.

class_entry(.complex, pure_methods, stand_in)

.complex <- function(re, im) {
  if (!all(is.finite(re) & is.finite(im))) .unsupported("a complex number is not finite")
  .with_class(list(re = re, im = im), ".complex")
}

.returned_complex <- function(z) .unsupported("FUN cannot return complex numbers; return Re() and Im() of them")

.cartesian <- function(z) {
  if (!.stands_in(z)) {
    if (!.is_number(z)) stop("non-numeric argument")
    return(list(re = .shaped_like(.bare(z) + 0, z), im = .shaped_like(numeric(length(.bare(z))), z)))
  }
  if (.is_shared(z)) list(re = Re(z), im = Im(z)) else .parts(z)
}

entry(complex, pure, inexact,
  example(Re(complex(real = x, imaginary = y))),
  probe(numbers, Im(complex(real = x, imaginary = 2)))
)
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

.real_number <- function(z) if (.is_number(z)) .bare(z) else .left_to_r("it is given what is no number")

entry(Re, pure, internal_generic, in_complex, takes_any_class, probe(numbers, Re(fft(x))))
Re <- function(z) .cartesian(z)$re

entry(Im, pure, internal_generic, in_complex, takes_any_class, probe(numbers, Im(fft(x + 1:8 / 7)[2:4])))
Im <- function(z) .cartesian(z)$im

entry(Mod, pure, inexact, continuous, internal_generic, in_complex, takes_any_class, probe(numbers, Mod(fft(x))))
Mod <- function(z) .shaped_like(abs(.real_number(z)) + 0, z)

entry(Arg, pure, inexact, internal_generic, in_complex, takes_any_class, probe(numbers, Arg(fft(x)[2L])))
Arg <- function(z) atan2(Im(z), Re(z))

entry(Conj, pure, internal_generic, in_complex, takes_any_class, takes_numbers, probe(numbers, Im(Conj(fft(x)[2L]))))
Conj <- function(z) .shaped_like(.real_number(z) + 0, z)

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
  if (...length() > 0L) .lacks("a complex function with more arguments, such as a logarithm to a base")
  switch(.Generic,
    abs = Mod(x),
    exp = .complex(exp(Re(x)) * cos(Im(x)), exp(Re(x)) * sin(Im(x))),
    log = .complex(log(Mod(x)), Arg(x)),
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

entry(is.complex, pure, takes_any_class, calls_same_generics, probe(gappy, each_form))
is.complex <- function(x) FALSE

is.complex..complex <- function(x) TRUE
