\name{gpuSitrep}
\alias{gpuSitrep}
\alias{print.gpuapply_sitrep}
\title{Find Out Why a GPU Is Not Used}
\description{
  Reports on the OpenCL loader, platforms and devices, the device that long calls would use and why, and the disk cache. It
  runs a tiny kernel, and names the cure for a missing loader, a missing driver, and an NVIDIA driver that is not
  registered with OpenCL, as in most CUDA containers.
}
\usage{
gpuSitrep()

\method{print}{gpuapply_sitrep}(x, ...)
}
\arguments{
  \item{x}{A report.}
  \item{...}{Ignored.}
}
\details{
  A GPU that OpenCL does not list is found only on Linux, and only if it is NVIDIA's or AMD's.
}
\value{
  A list of class \code{gpuapply_sitrep}, which prints as a report.
  \item{loader}{Whether the OpenCL loader was found.}
  \item{platforms}{A data frame with each platform's \code{name}, and its \code{fault} or \code{NA}.}
  \item{devices}{As from \code{\link{gpuDevices}}.}
  \item{chosen, why}{The name of the device that ran the kernel, and the reason; or \code{NULL}.}
  \item{failure}{Why the kernel did not give R's answer, or \code{NULL}.}
  \item{cache}{The \code{folder} of the disk cache, and its \code{files} as from \code{\link{gpuCache}}.}
  \item{cures}{A list with the lines of each thing to do.}
}
\examples{
gpuSitrep()
}
