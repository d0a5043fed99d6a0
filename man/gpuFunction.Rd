\name{gpuFunction}
\alias{gpuFunction}
\alias{print.gpuapply_function}
\title{Run One Large Computation on a Device}
\description{
  Makes a function that runs \code{f} on a device as a single item, whose vector operations are shared among the
  device's threads. It suits one big vectorised expression, or a loop over such expressions.
}
\usage{
gpuFunction(f, ...)
}
\arguments{
  \item{f}{An ordinary R function, or its name.}
  \item{...}{Defaults for \code{.device}, \code{.seed}, \code{.fallback}, \code{.keep} and \code{.precision}, which are as
    in \code{\link{gpuApply}}.}
}
\details{
  The same code compiles as for \code{\link{gpuApply}}, and the outcome is again base R's or a refusal. Nothing is
  compiled until the first call. Work on long vectors of numbers runs on the device, and R does the rest of what it can
  beforehand, such as comparing strings. If \code{f} meets \code{stop()} or warns, R runs the whole call again.

  Long sums and elementwise results are spread over the whole device, and \code{\link{gpuExplain}} shows how. A loop over
  single numbers gains nothing from that. Where the work splits into independent parts, \code{\link{gpuSapply}} is the
  better choice.
}
\value{
  A function that takes the arguments of \code{f}, and the five above.
}
\examples{
smooth <- gpuFunction(function(x, steps) {
  for (step in seq_len(steps)) x <- (c(x[-1], 0) + x + c(0, x[-length(x)])) / 3
  x
})
head(smooth(runif(1e4), 50))
}
