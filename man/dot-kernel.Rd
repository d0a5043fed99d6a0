\name{.kernel}
\alias{.kernel}
\alias{kernel.getOption}
\title{Run Your Own OpenCL Kernel}
\description{
  Builds a kernel, keeps it for the session, and queues it. The call returns at once, and reading a result waits.
}
\usage{
.kernel(src, kernel, parms, .device = "auto",
        .globalThreadNum = length(parms[[1L]]), .options = kernel.getOption())

kernel.getOption()
}
\arguments{
  \item{src}{OpenCL C as text, or the path of a file that holds it.}
  \item{kernel}{The kernel's name.}
  \item{parms}{A list of \code{\link{gpuMatrix}} objects and R vectors, each passed as a pointer. The kernel may
    change a gpuMatrix, and gets a copy of a vector. A \code{local} parameter gets unset memory of its argument's
    size.}
  \item{.device}{One device. \code{"auto"} is that of the gpuMatrix objects, or else the default one.}
  \item{.globalThreadNum}{The number of work-items, in a range of one dimension.}
  \item{.options}{A list like that of \code{kernel.getOption()}. Fields that are not described here are ignored.}
}
\details{
  For the first argument these macros are defined, and likewise for the others: \code{auto1} is its element type,
  \code{gAuto1} and \code{lAuto1} are that type in global and in local memory, and \code{auto1_v4} is a vector of four.
  An argument named \code{x} also has \code{autox} and so on. \code{bool} is \code{char} in a kernel. On a device
  without \code{cl_khr_fp16}, use \code{vload_half} and \code{vstore_half} for \code{half}.

  A kernel changes a gpuMatrix in place, so after \code{y <- x} both variables show the change.

  Nothing checks a kernel's accesses, and nothing can stop it. A faulty one can crash R or keep the device busy.
}
\section{Options}{
  \code{verbose = TRUE} reports each launch. \code{kernelOption} is a list:
  \describe{
    \item{\code{localThreadNum}}{The size of a work-group, which must divide \code{.globalThreadNum}. \code{"auto"}
      is the largest such size up to \code{default.thread.num} of \code{\link{gpuMagic.getOptions}}.}
    \item{\code{localThreadNumMacro}}{If \code{TRUE}, the macro \code{cl_local_thread_num} is that size.}
    \item{\code{flag}}{Options for the driver's compiler.}
    \item{\code{autoType}}{If \code{FALSE}, the type macros are not defined.}
  }
}
\value{
  \code{.kernel} gives \code{NULL}, invisibly. \code{kernel.getOption} gives the default options.
}
\examples{
if (any(gpuDevices()$doubles & gpuDevices()$name != "built-in engine")) withAutoprint({
  source <- "kernel void scale(gAuto1 *x, gAuto2 *by) { x[get_global_id(0)] *= by[0]; }"
  x <- gpuMatrix(1:5, "float")
  .kernel(source, "scale", list(x, 10L))
  as.vector(x)
})
}
