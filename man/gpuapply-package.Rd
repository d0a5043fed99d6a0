\name{gpuapply-package}
\alias{gpuapply-package}
\docType{package}
\title{Options and Conditions of gpuapply}
\description{
  gpuapply runs R's loops on a GPU, or on all the cores of a CPU. Start at \code{\link{gpuize}}.
}
\section{Options}{
  \describe{
    \item{\code{gpuapply.device}}{The default for \code{.device}.}
    \item{\code{gpuapply.fallback}}{The default for \code{.fallback}.}
    \item{\code{gpuapply.precision}}{The default for \code{.precision}.}
    \item{\code{gpuapply.memory}}{The most bytes that a call may hold on a device. Items go in chunks that fit.
      It also bounds the sum of a device's \code{\link{gpuMatrix}} objects.}
    \item{\code{gpuapply.threads}}{The most threads that the built-in engine uses. The default is one for each core,
      and at most two in package checks.}
    \item{\code{gpuapply.progress}}{Whether a long call shows a progress bar, which needs the package \pkg{cli}. The
      default is \code{interactive()}. The bar appears after two seconds, or \pkg{cli}'s option
      \code{cli.progress_show_after}. A call with too few items to split shows only the time that has passed.}
    \item{\code{gpuapply.cache_dir}}{The folder of the disk cache, or \code{FALSE} for none. The default is
      \code{tools::R_user_dir("gpuapply", "cache")}, and a temporary folder in tests and package checks.}
  }
}
\section{Conditions}{
  Errors and warnings from \code{FUN} are R's own. The package's errors inherit from \code{gpuapply_error}:
  \describe{
    \item{\code{gpuapply_unsupported}}{The call cannot run on a device. The field \code{diagnostics} has a
      \code{location}, a \code{reason} and a \code{hint} for each cause.}
    \item{\code{gpuapply_bad_argument}}{One of the package's own arguments or options is not valid.}
    \item{\code{gpuapply_no_device}}{No usable device fits \code{.device}.}
    \item{\code{gpuapply_out_of_memory}}{A shared value, or a single item, does not fit on the device, or the result
      does not fit in R's memory.}
    \item{\code{gpuapply_bad_format}}{A saved \code{\link{gpuMatrix}} is damaged, or of a later version.}
    \item{\code{gpuapply_forked}}{A forked process needs a driver that its parent has used.}
    \item{\code{gpuapply_worker_error}}{A worker of \code{.future = TRUE} failed. The field \code{items} has a range
      for each such worker.}
    \item{\code{gpuapply_driver_error}}{A call of the OpenCL driver failed.}
    \item{\code{gpuapply_build_error}}{The driver could not build a kernel. The field \code{log} has its output.}
    \item{\code{gpuapply_bug}}{The package broke one of its own rules.}
  }
  Its messages inherit from \code{gpuapply_notice}:
  \describe{
    \item{\code{gpuapply_fallback}}{The call runs in base R.}
    \item{\code{gpuapply_not_kept}}{The result is of a kind that \code{.keep} cannot leave on a device.}
    \item{\code{gpuapply_kernel}}{\code{\link{.kernel}} reports a launch, with \code{verbose = TRUE}.}
    \item{\code{gpuapply_heavy_replay}}{R had to evaluate many items.}
    \item{\code{gpuapply_unregistered_gpu}}{The machine has a GPU that OpenCL does not list. This is said once in a
      session, after a long call, and \code{\link{gpuSitrep}} has the cure.}
  }
}
\examples{
total <- 0
tryCatch(
  gpuSapply(1:3, function(i) total <<- total + i),
  gpuapply_error = function(e) writeLines(conditionMessage(e))
)
}
