# The curves of R's self-starting models.

# R adds the gradient where every parameter is written as a name. `codes` says how they were written.
.self_starting_value <- function(curve, parameters, codes) {
  value <- do.call(curve, parameters)
  if (!all(unlist(lapply(codes, is.character)))) return(value)
  attr(value, "gradient") <- .later(function() {
    if (any(lengths(parameters) != 1L)) .lacks("the gradient of a model whose parameters are vectors")
    slopes <- lapply(seq_along(parameters), function(j) {
      moved <- function(by) as.double(do.call(curve, `[[<-`(parameters, j, parameters[[j]] + by)))
      move <- 1e-4 * .pick(parameters[[j]] == 0, 1, abs(parameters[[j]]))
      (8 * (moved(move) - moved(-move)) - (moved(2 * move) - moved(-2 * move))) / (12 * move)
    })
    .inexact(matrix(unlist(slopes), ncol = length(parameters), dimnames = list(NULL, unlist(codes))))
  })
  value
}

entry(SSmicmen, example(SSmicmen(x, 2, 1)), probe(numbers, SSmicmen(x, 2, 1)))
SSmicmen <- function(input, Vm, K) {
  .self_starting_value(function(top, half) top * input / (half + input), list(Vm, K), .code_of(Vm, K))
}

entry(SSlogis, example(SSlogis(x, 2, 3, 1)), probe(numbers, SSlogis(x, 2, 3, 1.5)))
SSlogis <- function(input, Asym, xmid, scal) {
  curve <- function(top, middle, scale) top / (1 + exp((middle - input) / scale))
  .self_starting_value(curve, list(Asym, xmid, scal), .code_of(Asym, xmid, scal))
}

entry(SSfpl, example(SSfpl(x, 1, 2, 3, 1)), probe(numbers, SSfpl(x, 1, 2, 3, 1.5)))
SSfpl <- function(input, A, B, xmid, scal) {
  curve <- function(left, right, middle, scale) left + (right - left) / (1 + exp((middle - input) / scale))
  .self_starting_value(curve, list(A, B, xmid, scal), .code_of(A, B, xmid, scal))
}

entry(SSasymp, example(SSasymp(x, 3, 1, -1)), probe(numbers, SSasymp(x, 3, 1, -1)))
SSasymp <- function(input, Asym, R0, lrc) {
  curve <- function(limit, first, log_rate) limit + (first - limit) * exp(-exp(log_rate) * input)
  .self_starting_value(curve, list(Asym, R0, lrc), .code_of(Asym, R0, lrc))
}

entry(SSasympOff, example(SSasympOff(x, 3, -1, 0.5)), probe(numbers, SSasympOff(x, 3, -1, 0.5)))
SSasympOff <- function(input, Asym, lrc, c0) {
  curve <- function(limit, log_rate, root) limit * (1 - exp(-exp(log_rate) * (input - root)))
  .self_starting_value(curve, list(Asym, lrc, c0), .code_of(Asym, lrc, c0))
}

entry(SSasympOrig, example(SSasympOrig(x, 3, -1)), probe(numbers, SSasympOrig(x, 3, -1)))
SSasympOrig <- function(input, Asym, lrc) {
  curve <- function(limit, log_rate) limit * (1 - exp(-exp(log_rate) * input))
  .self_starting_value(curve, list(Asym, lrc), .code_of(Asym, lrc))
}

entry(SSgompertz, example(SSgompertz(x, 3, 2, 0.7)), probe(numbers, SSgompertz(x, 3, 2, 0.7)))
SSgompertz <- function(x, Asym, b2, b3) {
  curve <- function(limit, shift, ratio) limit * exp(-shift * ratio^x)
  .self_starting_value(curve, list(Asym, b2, b3), .code_of(Asym, b2, b3))
}

entry(SSweibull, example(SSweibull(x, 3, 2, -2, 1.5)), probe(numbers, SSweibull(x, 3, 2, -2, 1.5)))
SSweibull <- function(x, Asym, Drop, lrc, pwr) {
  curve <- function(limit, drop, log_rate, power) limit - drop * exp(-exp(log_rate) * x^power)
  .self_starting_value(curve, list(Asym, Drop, lrc, pwr), .code_of(Asym, Drop, lrc, pwr))
}

entry(SSbiexp, example(SSbiexp(x, 3, 0, 1, -2)), probe(numbers, SSbiexp(x, 3, 0, 1, -2)))
SSbiexp <- function(input, A1, lrc1, A2, lrc2) {
  curve <- function(a, log_fast, b, log_slow) a * exp(-exp(log_fast) * input) + b * exp(-exp(log_slow) * input)
  .self_starting_value(curve, list(A1, lrc1, A2, lrc2), .code_of(A1, lrc1, A2, lrc2))
}

entry(SSfol, inexact, example(SSfol(4, x, -2, 0.5, -3)), probe(numbers, SSfol(4, x, -2, 0.5, -3)))
SSfol <- function(Dose, input, lKe, lKa, lCl) {
  curve <- function(log_out, log_in, log_clearance) {
    .absorbed_share(input, exp(log_out), exp(log_in)) * Dose * exp(log_out) * exp(log_in) / exp(log_clearance)
  }
  .self_starting_value(curve, list(lKe, lKa, lCl), .code_of(lKe, lKa, lCl))
}

.absorbed_share <- function(time, out, into) (exp(-out * time) - exp(-into * time)) / (into - out)
