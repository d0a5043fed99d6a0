\name{gpuLastRun}
\alias{gpuLastRun}
\title{Report on the Last Call}
\description{
  Says where the last call of \code{\link{gpuApply}} or its kin ran, and what it cost. A refused call does not count.
  For \code{\link{gpuize}}, the counts and times are sums over the loops in its expression.
}
\usage{
gpuLastRun()
}
\value{
  \code{NULL} before the first call, and then a list:
  \item{device}{The name of each device used, or \code{NA} after a fallback or a call with no items.}
  \item{items}{The number of items.}
  \item{replayed}{How many of them R evaluated, for whatever reason.}
  \item{r_steps}{The code that R evaluated once for each item, while the device did the rest: printing, making text
    from doubles, or an \code{eigen} or \code{svd} whose signs reach the result. Most often there is none.}
  \item{cache}{\code{"memory"} or \code{"disk"}, where the compiled code was found, or else \code{"miss"}.}
  \item{compile_seconds}{The time spent compiling, and reading or writing the disk cache.}
  \item{transfer_seconds}{The time that the host spent moving data.}
  \item{bytes_sent}{The bytes copied to devices. A CPU device uses R's memory in place, and a large input of few
    different values may travel as a byte for each.}
  \item{kernel_seconds}{The time during which kernels ran. A build or a transfer that overlaps it counts only here.}
  \item{step_seconds}{The time that R spent on \code{r_steps}, and on the one call for all items that gives p-values
    their last digits.}
  \item{replay_seconds}{The time that R spent on replayed items.}
  \item{other_seconds}{The rest of the call's time, such as set-up and building the result.}
  \item{why}{The reason for \code{device}, in words.}
}
\examples{
roots <- gpuSapply(1:1000, sqrt)
str(gpuLastRun())
}
