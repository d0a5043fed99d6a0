\name{gpuCache}
\alias{gpuCache}
\title{List or Clear the Cache}
\description{
  Compiled code is kept on disk, so that a new R process need not compile it again. The cache is bounded in size, and
  the option \code{gpuapply.cache_dir} moves it or turns it off: see \link{gpuapply-package}.
}
\usage{
gpuCache(clear = FALSE)
}
\arguments{
  \item{clear}{If \code{TRUE}, remove the files, forget the compiled code in memory, and free the devices' memory.}
}
\value{
  A data frame with each cached \code{file}, its \code{kind} (a \code{"plan"} of the compiler's, a \code{"program"} of a
  driver's, or a \code{"partial"} write), its size in \code{bytes}, and when it was \code{last_used}. With
  \code{clear = TRUE} these are the files that were removed, and the value is invisible.
}
\examples{
gpuCache()
}
