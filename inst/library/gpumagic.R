# What programs written for gpuMagic call inside FUN. subRef() is a builtin, which calls the first two.

.sub_elements <- function(variable, i, j) if (missing(i)) variable[, j, drop = FALSE] else variable[i]

.sub_matrix <- function(variable, i, j) variable[i, j, drop = FALSE]

t_nocpy <- function(x) t(x)

Matrix <- function(nrow = 1, ncol = 1, ...) matrix(0, nrow, ncol)

Scalar <- function(...) 0
