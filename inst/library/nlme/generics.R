# The generics that nlme defines, and lme4 exports too.

.needs_a_mixed_model <- function() .unsupported("this takes a fit that lme() or lmer() made inside FUN")

entry(c(`nlme::fixef`, `nlme::fixed.effects`), pure, inexact, continuous, probe(clusters, round(f(by_lme(x)), 3L)))
`nlme::fixef` <- function(object, ...) .needs_a_mixed_model()
`nlme::fixed.effects` <- function(object, ...) nlme::fixef(object, ...)

entry(c(`nlme::ranef`, `nlme::random.effects`), pure, inexact, continuous,
  probe(clusters, round(f(by_lme(x))[[1L]], 3L))
)
`nlme::ranef` <- function(object, ...) .needs_a_mixed_model()
`nlme::random.effects` <- function(object, ...) nlme::ranef(object, ...)

entry(`nlme::VarCorr`, pure, inexact, continuous, probe(clusters, round(as.numeric(f(by_lme(x))[, 2L]), 3L)))
`nlme::VarCorr` <- function(x, sigma = 1, ...) .needs_a_mixed_model()

entry(`nlme::getVarCov`, pure, inexact, continuous, probe(clusters, round(f(by_lme(x))[1L, 1L], 3L)))
`nlme::getVarCov` <- function(obj, ...) .needs_a_mixed_model()

entry(`nlme::intervals`, inexact, continuous, probe(clusters, round(f(by_lme(x), which = "fixed")$fixed[2L, ], 3L)))
`nlme::intervals` <- function(object, level = 0.95, ...) .needs_a_mixed_model()

.check_no_more <- function(count, what) {
  if (count > 0L) .unsupported(.static(paste0(what, "() of a mixed model is given an argument that it cannot take")))
}
