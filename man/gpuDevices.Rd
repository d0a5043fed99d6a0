\name{gpuDevices}
\alias{gpuDevices}
\title{List the Devices}
\description{
  Lists the devices that OpenCL drivers offer, and last the built-in engine, which runs on the CPU with no driver.
}
\usage{
gpuDevices()
}
\value{
  A data frame with a row for each device.
  \item{index}{The number to give as \code{.device}.}
  \item{name, platform, driver}{The device's name, its platform's name and its driver's version.}
  \item{type}{\code{"gpu"}, \code{"cpu"} or \code{"other"}.}
  \item{compute_units, memory_bytes}{Its size.}
  \item{doubles}{Whether it has double precision.}
  \item{default}{Whether a \code{\link{gpuMatrix}} goes to it. If it is a GPU, a long call that names no device may too.}
}
\examples{
gpuDevices()
}
