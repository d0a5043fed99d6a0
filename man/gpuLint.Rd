\name{gpuLint}
\alias{gpuLint}
\alias{print.gpuapply_lints}
\title{Find Misplaced Data Without Running Anything}
\description{
  Follows each variable's device through \code{gpuMatrix()}, \code{setDevice()}, \code{.device}, \code{.keep},
  assignments, lists, branches and loops, and reports mistakes. It needs no device.
}
\usage{
gpuLint(x)

\method{print}{gpuapply_lints}(x, ...)
}
\arguments{
  \item{x}{A function, or the paths of R files or of folders that hold them. For \code{print}, the findings.}
  \item{...}{Ignored.}
}
\details{
  Where a device cannot be known, as for a function's arguments, nothing is reported. Each file stands alone.
  Calls within \code{gpuize()} are not judged.

  Lines and columns are those of the file. For a function whose source R did not keep, they are those of
  \code{deparse(x)}.
}
\value{
  A data frame with the columns \code{file}, \code{line}, \code{column}, \code{code} and \code{message}, which prints as
  \code{file:line:column: message}. The codes are:
  \item{mixed_devices}{A call's operands, or its \code{.device}, are on different devices. The message has the line
    where each got its device.}
  \item{varying_device}{An operand's device depends on which branch was taken, or on the pass of a loop.}
  \item{repeated_upload}{An unchanged matrix is uploaded again on each pass of a loop.}
  \item{syntax_error, unreadable}{The file could not be checked.}
}
\examples{
gpuLint(function(x, weights) {
  x <- gpuMatrix(x, device = 1)
  weights <- gpuMatrix(weights, device = 2)
  gpuApply(x, 1, function(row) sum(row * weights))
})
}
