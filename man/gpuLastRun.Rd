\name{gpuLastRun}
\alias{gpuLastRun}
\title{Report on the Last Call}
\description{
  Says where the last call of \code{\link{gpuApply}} or its kin ran, and what it cost. A refused call does not count.
}
\usage{
gpuLastRun()
}
\value{
  \code{NULL} before the first call, and then a list:
  \item{device}{The name of each device used, or \code{NA} after a fallback or a call with no items.}
  \item{items}{The number of items.}
  \item{replayed}{How many of them R evaluated, for whatever reason.}
  \item{cache}{\code{"memory"} or \code{"disk"}, where the compiled code was found, or else \code{"miss"}.}
  \item{compile_seconds}{The time spent compiling, and reading or writing the disk cache.}
  \item{transfer_seconds}{The time that the host spent moving data.}
  \item{bytes_sent}{The bytes copied to devices. A CPU device uses R's memory in place.}
  \item{kernel_seconds}{The sum of all kernels' times, by the device's clock.}
}
\examples{
if (any(gpuDevices()$default)) {
  roots <- gpuSapply(1:1000, sqrt)
  str(gpuLastRun())
}
}
