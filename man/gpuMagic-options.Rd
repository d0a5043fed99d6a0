\name{gpuMagic-options}
\alias{gpuMagic.getOptions}
\alias{gpuMagic.setOptions}
\alias{gpuMagic.getAvailableType}
\alias{gpuSapply.getOption}
\alias{compileGPUCode}
\title{Options and Compilation, as gpuMagic Names Them}
\description{
  For programs written for the package gpuMagic.
}
\usage{
gpuMagic.getOptions(opt = "all")

gpuMagic.setOptions(...)

gpuMagic.getAvailableType()

gpuSapply.getOption()

compileGPUCode(X, FUN, ..., .macroParms = NULL, .options = gpuSapply.getOption())
}
\arguments{
  \item{opt}{\code{"all"}, or the names of options.}
  \item{...}{For \code{gpuMagic.setOptions}, options by name or one list of them. For \code{compileGPUCode}, further
    arguments of \code{\link{gpuSapply}}.}
  \item{X, FUN, .macroParms, .options}{As for \code{\link{gpuSapply}}.}
}
\details{
  \code{default.float} and \code{default.int} are the types that \code{\link{gpuMatrix}} and \code{\link{.kernel}}
  give to doubles and to other values. They do not change how \code{FUN} computes. \code{default.thread.num} is the
  largest work-group that \code{.kernel} picks. Other options are stored and have no effect.
}
\value{
  \code{gpuMagic.getOptions} gives a list of options, or the value of a single one, and \code{gpuMagic.setOptions}
  gives \code{NULL}, invisibly. \code{gpuMagic.getAvailableType} gives the names of the types.
  \code{gpuSapply.getOption} gives a list like that of \code{\link{kernel.getOption}}.

  \code{compileGPUCode} gives what \code{\link{gpuExplain}} does, with the OpenCL source as \code{gpu_code}.
}
\examples{
before <- gpuMagic.getOptions()
gpuMagic.setOptions(default.float = "float")
gpuMagic.getOptions("default.float")
gpuMagic.setOptions(before)

writeLines(compileGPUCode(1:10, function(i) i / 2)$gpu_code)
}
