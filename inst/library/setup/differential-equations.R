# What the installed deSolve does.

# Its Runge-Kutta pairs may take `rtol` for `atol`, and the reverse. Then this large state needs few steps.
.rk_exchanges_tolerances <- function() {
  solution <- deSolve::rk(1e8, 0:1, function(t, y, parms) list(-y), NULL, rtol = 1e-12, atol = 1)
  attr(solution, "istate")[[2L]] < 4L
}
