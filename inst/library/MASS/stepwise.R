# Stepwise selection, which for lm() and glm() is that of step().

entry(`MASS::stepAIC`, inexact, continuous, options(na.action, contrasts),
  probe(numbers,
    coef(f(lm(response ~ x + halves + outcome), trace = FALSE)),
    coef(f(glm(response ~ 1, poisson), ~ halves + x + outcome, trace = FALSE, k = 0.5))
  )
)
`MASS::stepAIC` <- function(object, scope, scale = 0, direction = c("both", "backward", "forward"), trace = 1,
                            keep = NULL, steps = 1000, use.start = FALSE, k = 2, ...) {
  direction <- if (missing(direction) && missing(scope)) "backward" else match.arg(direction)
  .check_stepwise_arguments(trace, scale != 0 || !is.null(keep) || use.start || ...length() > 0L)
  .stepwise(object, if (!missing(scope)) scope, direction, steps, k, parent.frame())
}
