\name{gpuMatrix}
\alias{gpuMatrix}
\alias{gpuEmptMatrix}
\alias{upload}
\alias{download}
\alias{getSize}
\title{Data That Stays on a Device}
\description{
  \code{gpuMatrix} sends a vector, matrix or array to a device once, so that later calls need not. It serves as
  \code{X}, as a further argument, or as a variable that \code{FUN} reads.
}
\usage{
gpuMatrix(data, type = "auto", device = "auto")

gpuEmptMatrix(row = 1, col = 1, type = "auto", device = "auto")

upload(x)

download(x)

getSize(x)
}
\arguments{
  \item{data}{Numbers or logical values: a vector, matrix, array, data frame or gpuMatrix. Its dimensions and names
    are kept.}
  \item{type}{How the device stores the values. See \sQuote{Types}. \code{"auto"} is \code{"double"} for doubles and
    \code{"int"} for others, unless \code{\link{gpuMagic.setOptions}} says otherwise; for a gpuMatrix it is its own.}
  \item{device}{One device, given as for \code{.device} in \code{\link{gpuApply}}. \code{"auto"} is the default one.}
  \item{row, col}{The extents of a matrix of zeros.}
  \item{x}{A gpuMatrix.}
}
\details{
  A call with resident operands runs on their device. It is refused if they are on different devices, or if
  \code{.device} names another. \code{.keep = TRUE} makes the result of a call a gpuMatrix. \code{FUN} sees plain
  values, without the class.

  Outside the apply family a gpuMatrix acts as its values do: \code{[}, \code{as.matrix}, \code{as.vector} and
  arithmetic fetch them and give ordinary vectors.

  \code{x[i] <- value} edits a copy on the host, and leaves other variables with the same value as they are.
  \code{upload} sends the edits, as does any use on the device, and \code{download} discards them. Both wait for
  \code{\link{.kernel}} where they must.

  The garbage collector frees a gpuMatrix. One that was saved or sent to another process comes back with its values,
  type and attributes, and goes to the device of its first use.
}
\section{Types}{
  \tabular{lrlll}{
    \strong{Type} \tab \strong{Bytes} \tab \strong{Holds} \tab \strong{NA} \tab \strong{R sees}\cr
    \code{double} \tab 8 \tab any number \tab yes \tab double\cr
    \code{float} \tab 4 \tab about 7 digits, up to 3.4e38 \tab yes \tab double\cr
    \code{half} \tab 2 \tab about 3 digits, up to 65504 \tab yes \tab double\cr
    \code{int} \tab 4 \tab R's integers \tab yes \tab integer\cr
    \code{uint} \tab 4 \tab 0 to \eqn{2^{32} - 1}{2^32 - 1} \tab no \tab double\cr
    \code{long} \tab 8 \tab \eqn{-2^{63}}{-2^63} to \eqn{2^{63} - 1}{2^63 - 1} \tab no \tab double\cr
    \code{ulong} \tab 8 \tab 0 to \eqn{2^{64} - 1}{2^64 - 1} \tab no \tab double\cr
    \code{char}, \code{bool} \tab 1 \tab -128 to 127 \tab no \tab integer
  }
  \code{float} and \code{half} round. Any other value that the type cannot hold is an error. Logical data stays
  logical in \code{int}, \code{char} and \code{bool}. The type does not change how \code{FUN} computes, which is up to
  \code{.precision}.
}
\value{
  A gpuMatrix, which for \code{upload} and \code{download} is \code{x}. \code{getSize} gives its size in bytes.
}
\seealso{
  \code{\link{gpuLint}} finds operands on different devices without running anything.
}
\examples{
x <- gpuMatrix(matrix(runif(4000), 1000), "float")
x
spread <- gpuApply(x, 1, function(row) max(row) - min(row), .keep = TRUE)
gpuLastRun()$bytes_sent
spread[1:3]

x[1, ] <- 0
x <- upload(x)
getSize(x)
}
