\name{gpuExplain}
\alias{gpuExplain}
\alias{print.gpuapply_explanation}
\title{Show How a Call Would Run}
\description{
  Compiles a call without running its items. The call's arguments and its set-up, the work that is the same for all
  items, are evaluated.
}
\usage{
gpuExplain(call)

\method{print}{gpuapply_explanation}(x, ...)
}
\arguments{
  \item{call}{A call of \code{\link{gpuApply}} or its kin, of \code{\link{gpuize}}, or of a function from
    \code{\link{gpuFunction}}; or anything that \code{gpuize} takes. Of several loops, the first is explained.}
  \item{x}{An explanation.}
  \item{...}{Ignored.}
}
\value{
  A list of class \code{gpuapply_explanation}. Printing it shows all but the code.
  \item{device, why, items}{Where the call would start, why there, and on how many items.}
  \item{variables}{Each variable's type and shape.}
  \item{rules}{What must hold for a later call to reuse the compiled code.}
  \item{checks}{The conditions on sizes that are checked before launch.}
  \item{setup}{What is computed once for all items.}
  \item{schedule}{How items are laid out on the device.}
  \item{replays}{The code that may send an item back to R.}
  \item{steps}{The stages in which items run again if they need R for one part, such as the signs of eigenvectors.
    Empty if no item can.}
  \item{source}{Its kernels in OpenCL C.}
  \item{array_ir, kernel_ir}{The compiler's intermediate code.}
}
\examples{
x <- matrix(runif(60), 10)
weights <- 1:6
gpuExplain(gpuApply(x, 1, function(row) sum(row * weights) / sum(weights)))
}
