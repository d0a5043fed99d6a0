\name{gpuApply}
\alias{gpuApply}
\alias{gpuLapply}
\alias{gpuSapply}
\alias{gpuVapply}
\alias{gpuMapply}
\alias{gpuReplicate}
\alias{gpuOuter}
\title{The Apply Family on a GPU}
\description{
  Twins of \code{\link{apply}}, \code{\link{lapply}}, \code{\link{sapply}}, \code{\link{vapply}},
  \code{\link{mapply}}, \code{\link{replicate}} and \code{\link{outer}}. They compile an ordinary R function and run
  it on a device, for many items at once. An item is one call of \code{FUN}: a row, an element, a replication or a cell.
}
\usage{
gpuApply(X, MARGIN, FUN, ..., simplify = TRUE,
         .device = getOption("gpuapply.device"), .seed = NULL,
         .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
         .precision = getOption("gpuapply.precision", "double"),
         .future = FALSE)

gpuLapply(X, FUN, ...,
          .device = getOption("gpuapply.device"), .seed = NULL,
          .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
          .precision = getOption("gpuapply.precision", "double"),
          .future = FALSE)

gpuSapply(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE,
          .device = getOption("gpuapply.device"), .seed = NULL,
          .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
          .precision = getOption("gpuapply.precision", "double"),
          .future = FALSE,
          loading = "auto", .macroParms = NULL, .options = NULL)

gpuVapply(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE,
          .device = getOption("gpuapply.device"), .seed = NULL,
          .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
          .precision = getOption("gpuapply.precision", "double"),
          .future = FALSE)

gpuMapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE,
          .device = getOption("gpuapply.device"), .seed = NULL,
          .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
          .precision = getOption("gpuapply.precision", "double"),
          .future = FALSE)

gpuReplicate(n, expr, simplify = "array", ...,
             .device = getOption("gpuapply.device"), .seed = NULL,
             .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
             .precision = getOption("gpuapply.precision", "double"),
             .future = FALSE)

gpuOuter(X, Y, FUN = "*", ...,
         .device = getOption("gpuapply.device"), .seed = NULL,
         .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
         .precision = getOption("gpuapply.precision", "double"),
         .future = FALSE)
}
\arguments{
  \item{X, Y, MARGIN, FUN, FUN.VALUE, MoreArgs, simplify, SIMPLIFY, USE.NAMES, n, expr}{As in the base R twin.}
  \item{...}{As in the base R twin. \code{gpuReplicate} takes none.}
  \item{.device}{\code{NULL} for wherever the answer comes soonest, as under \sQuote{Where a call runs}; \code{"gpu"};
    \code{"cpu"} or \code{"built-in"} for the built-in engine; a regular expression for the name of a device or its platform; or one or more indices into
    \code{\link{gpuDevices}()}, or \code{"all"}, to share the items among those devices. Each takes more as it
    becomes free, and the result is that of one device. A call with a \code{\link{gpuMatrix}} runs on its device.}
  \item{.seed}{\code{NULL}, a number, \code{TRUE} for a number from R's generator, or a list with one
    \code{"L'Ecuyer-CMRG"} value of \code{\link{.Random.seed}} for each item. See \sQuote{Random numbers}.}
  \item{.fallback}{If \code{TRUE}, a call that would be refused runs in base R, with a notice. With
    \code{.future = TRUE}, the workers do that.}
  \item{.keep}{If \code{TRUE}, a result that is a vector, matrix or array of numbers stays on the device, as a
    \code{\link{gpuMatrix}}. Any other result comes with a notice.}
  \item{.precision}{\code{"double"} computes as R does. \code{"single"} keeps about 7 digits, for GPUs whose double
    precision is slow or missing. \code{"fast"} is single precision that may also fuse a product with a sum and use
    the device's own approximate functions. \code{NA} works in all three.}
  \item{.future}{If \code{TRUE}, the workers of the current \code{future::plan()} share the items. See \sQuote{Several
    machines}.}
  \item{loading}{A fixed share of the items for each device of \code{.device}. If \code{FUN} has an argument of this
    name, or has \code{...} in a call on one device, the value goes to \code{FUN} instead.}
  \item{.macroParms, .options}{Ignored. Programs written for the package gpuMagic give them.}
}
\details{
  The outcome is base R's: values, types, names, dimensions, missing values, errors, and each distinct warning at least
  once. Otherwise the call is refused with an error of class \code{gpuapply_unsupported}, which quotes the code and
  gives the reason and a way forward. \code{FUN} may read variables outside itself, but may not change them.

  An item that takes a rare path, such as \code{stop()} or an unsupported call in a branch, is \emph{replayed}: R
  evaluates it, so the message or value is R's own, and the call of its condition names the item. Replay is slow, and
  more than 100 replayed items that are also more than 1\% of all bring a notice.

  An argument in \code{...} is evaluated, before any item runs, only if some branch of \code{FUN} reads it. An item whose
  \code{\link{try}} prints an error is replayed, so pass \code{silent = TRUE} where many fail.

  \code{gpuOuter} has an item for each cell. Its \code{FUN} must work element by element, or be made by
  \code{\link{Vectorize}}.

  The first call with a function compiles it. Later calls reuse that work, also with other numbers and sizes.
}
\section{Where a call runs}{
  With no \code{.device}, a call starts at once on the built-in engine, which uses all the cores of the CPU. If it goes
  on for long, and a GPU would give the very same bits, the GPU's driver builds in the background and then takes items
  too. A GPU that rounds otherwise, as in a matrix product, takes the whole call if its sizes promise an answer three
  times sooner, with opening and building counted. So on one machine the same call gives the same bits, whatever the
  caches hold. \code{\link{gpuLastRun}} and \code{\link{gpuExplain}} give the reason.
}
\section{Random numbers}{
  The first item draws from the state after \code{set.seed(.seed, kind = "L'Ecuyer-CMRG")}, and each next item from
  \code{parallel::nextRNGStream()} of the one before. Without \code{.seed}, a call in which some item draws takes its seed
  from R's generator, so \code{\link{set.seed}} reproduces it; \code{.Random.seed} is otherwise left alone. Only the default
  \code{normal.kind} and \code{sample.kind} are supported.
}
\section{Several machines}{
  With \code{.future = TRUE}, each worker of the plan gets one run of the items, its own slice of the data, and one copy
  of the other values that \code{FUN} uses. Workers may be local processes, hosts reached by SSH or jobs of a scheduler,
  and each needs gpuapply and a device. Those on one host take different GPUs, unless \code{.device} names devices.

  Values, random numbers, warnings and the first error are those of a local run. Workers take on this session's locale
  and \code{TZ}, and the options and environment variables that \code{FUN} names. Replay happens in the calling
  process. If a worker fails, the call ends with an error of class
  \code{gpuapply_worker_error} that names its items. After that or an interrupt, the workers that share this host stop
  their work on the devices. \code{.keep} is not available.

  With \code{.fallback = TRUE} as well, the workers evaluate a refused call in R, each item on the stream that it would
  have had on a device. If \code{FUN} turns out to change a variable outside itself, the calling process evaluates the
  whole call instead.
}
\value{
  What the base R twin returns.
}
\seealso{
  \code{\link{gpuize}} for other loops, \code{\link{gpuExplain}}, \code{\link{gpuLastRun}}, and
  \link{gpuapply-package} for options and conditions.
}
\examples{
x <- matrix(rnorm(4000), 1000)
head(gpuApply(x, 1, function(row) max(row) - min(row)))

steps <- function(n) {
  count <- 0
  while (n > 1) {
    n <- if (n \%\% 2 == 0) n / 2 else 3 * n + 1
    count <- count + 1
  }
  count
}
gpuSapply(1:10, steps)

gpuReplicate(5, mean(runif(100)), .seed = 1)
}
