\name{gpuapply-supported}
\alias{gpuapply-supported}
\title{The Functions that Run on a Device}
\description{
  \code{FUN} may call these functions, and any that are made of them in R code: yours, R's or a package's. Each takes
  the arguments that are documented for it, or the call is refused with the reason. Values may be vectors, matrices and
  arrays of numbers, logical values or strings, and lists, functions, factors, dates, times, time series and data
  frames.
}
\section{On any values}{
  \Sexpr[stage=install,results=rd]{gpuapply:::rd_on_any_values()}
}
\section{On values that are the same for all items}{
  \Sexpr[stage=install,results=rd]{gpuapply:::rd_on_shared_values()}
}
