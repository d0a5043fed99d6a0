# Functions that compile from R's own source. Their entries let R compute them once for shared values.

entry(xor, pure, elementwise, patterned)
entry(c(factorial, lfactorial), pure, elementwise, inexact)
entry(det, pure, inexact)

entry(c(union, intersect, setdiff, setequal, is.element, lower.tri, upper.tri, row.names), pure)
entry(inverse.rle, pure, example(inverse.rle(rle(x))))
entry(ordered, pure, example(ordered(n, 1:4)))
entry(`mode<-`, pure, example(`mode<-`(x, "logical")))
