\name{subRef}
\alias{subRef}
\alias{t_nocpy}
\alias{return_nocpy}
\alias{Matrix}
\alias{Scalar}
\title{What gpuMagic Programs Call Inside FUN}
\description{
  These work on a device and in plain R. New code has no need of them, since the compiler avoids copies by itself.
}
\usage{
subRef(variable, i, j)

t_nocpy(x)

Matrix(...)

Scalar(...)
}
\arguments{
  \item{variable, x}{A vector, matrix or data frame.}
  \item{i, j}{Indices, of which either may be missing.}
  \item{...}{For \code{Matrix}, the extents \code{nrow} and \code{ncol}, which are 1 by default. Any others are ignored.}
}
\details{
  \code{return_nocpy} is another name for \code{\link{return}}.

  Where \code{Matrix} masks the function of the package Matrix, it hands a call on to that one, unless the call is within
  a function and has gpuMagic's arguments.

  On a device, a function that replaces part of a variable which \code{subRef} made is refused: gpuMagic would change
  the original, and R does not.
}
\value{
  \code{subRef(A, i, j)} gives \code{A[i, j, drop = FALSE]}, and \code{subRef(A, i)}, with no further comma, gives
  \code{A[i]}. \code{t_nocpy} gives \code{t(x)}. \code{Matrix} gives a matrix of zeros, and \code{Scalar} gives 0.
}
\examples{
column_total <- function(j, A) {
  column <- subRef(A, , j)
  return_nocpy(sum(column))
}
A <- matrix(1:6, 2)
sapply(1:3, column_total, A)
gpuSapply(1:3, column_total, A)
}
