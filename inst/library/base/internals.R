# R's internal functions, where its own source comes to them with an object that has no method.

.internal.mean <- function(x) mean(.bare(unclass(x)))

.internal.as.vector <- function(x, mode) as.vector(x, mode)

.internal.is.vector <- function(x, mode) is.vector(x, mode)

.internal.which.max <- function(x) which.max(unclass(x))

.internal.which.min <- function(x) which.min(unclass(x))
