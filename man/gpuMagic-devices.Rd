\name{gpuMagic-devices}
\alias{getDeviceList}
\alias{getDeviceInfo}
\alias{getCurDevice}
\alias{getDeviceIndex}
\alias{setDevice}
\alias{getJobStatus}
\alias{gpuMagic.getMemUsage}
\title{Devices, as gpuMagic Names Them}
\description{
  For programs written for the package gpuMagic. New code can use \code{\link{gpuDevices}} and the option
  \code{gpuapply.device}, which \code{setDevice} sets.
}
\usage{
getDeviceList()

getDeviceInfo(i)

getCurDevice()

getDeviceIndex()

setDevice(i)

getJobStatus(i = getDeviceIndex())

gpuMagic.getMemUsage()
}
\arguments{
  \item{i}{An index into \code{getDeviceList()}. \code{setDevice} and \code{getJobStatus} also take several.}
}
\value{
  \code{getDeviceList} gives a data frame with a row for each device, and \code{getDeviceInfo} a list that describes
  one. \code{getCurDevice} gives that list for the default device, or one for each if there are several, and
  \code{getDeviceIndex} their indices. \code{setDevice} gives \code{NULL}, invisibly.

  \code{getJobStatus} gives \code{"running"} until the work of \code{\link{.kernel}} has ended, and then
  \code{"complete"}. \code{gpuMagic.getMemUsage} gives a data frame with the bytes that each device has in
  \code{total}, and those \code{used} by \code{\link{gpuMatrix}} objects.
}
\examples{
getDeviceList()
getCurDevice()$deviceName
getJobStatus(getDeviceIndex())
gpuMagic.getMemUsage()
}
