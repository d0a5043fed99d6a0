# magrittr's pipe.

entry(`magrittr::%>%`, takes_any_class, forces_first_late, functional,
  probe(numbers, f(x, sum), f(x, c(1, .)), f(x, c(-.)), f(sample(x), c(runif(1L), .)))
)
`magrittr::%>%` <- function(lhs, rhs) {
  piped <- .piped_call(substitute(lhs), substitute(rhs))
  if (is.null(piped)) .lacks("a pipe that starts with a dot, or whose right side is no plain call")
  if (.static(.is_pipe(substitute(lhs)))) eval(piped, parent.frame()) else eval(piped[[1L]], parent.frame())(lhs)
}
