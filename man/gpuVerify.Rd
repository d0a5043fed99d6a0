\name{gpuVerify}
\alias{gpuVerify}
\alias{print.gpuapply_verification}
\title{Check a Call Against Base R}
\description{
  Runs a call on the device, repeats a sample of its items in base R, and reports the largest difference and the
  estimated speed-up.
}
\usage{
gpuVerify(call, n = 100)

\method{print}{gpuapply_verification}(x, ...)
}
\arguments{
  \item{call}{A call of \code{\link{gpuApply}} or its kin, of \code{\link{gpuize}}, or of a function from
    \code{\link{gpuFunction}}; or anything that \code{gpuize} takes. Of several loops, the last is checked. Its
    \code{.fallback} and \code{.keep} are ignored.}
  \item{n}{How many items to repeat. They are evenly spaced, from the first to the last.}
  \item{x}{A report.}
  \item{...}{Ignored.}
}
\details{
  An item that draws random numbers is repeated on its own stream, so it is compared like any other.

  The speed-up is rough. It scales the sample's time up to all items, and leaves out both compiling and the work that
  base R's twin does around \code{FUN}. A short call that had to be compiled runs a second time, to be timed.
}
\value{
  A list of class \code{gpuapply_verification}, which prints as a report.
  \item{value}{The value of the call.}
  \item{device, items, replayed, compile_seconds}{As from \code{\link{gpuLastRun}}.}
  \item{checked}{The items that were repeated.}
  \item{largest_difference, largest_relative_difference}{The second is relative to the larger of the two numbers. Both
    are \code{Inf} if anything differs but the digits of finite doubles.}
  \item{worst_item}{The item with the largest relative difference, or \code{NA} if all are identical.}
  \item{seconds, base_seconds, speed_up}{The call's time, the estimate for base R, and their ratio.}
}
\examples{
x <- matrix(rnorm(1e5), 1e4)
gpuVerify(gpuApply(x, 1, function(row) log(sum(exp(row)))))
}
