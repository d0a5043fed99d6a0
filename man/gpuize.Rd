\name{gpuize}
\alias{gpuize}
\title{Run Any Loop on a Device}
\description{
  Put \code{gpuize()} around a slow loop, or pipe the loop into it, and leave the code as it is. The loop's body is
  compiled, and runs on all the cores of the CPU or on a GPU. You get the value and the effects that R would give, or
  an error that says why the loop cannot run there.
}
\usage{
gpuize(expr, ...,
       .device = getOption("gpuapply.device"), .seed = NULL,
       .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
       .precision = getOption("gpuapply.precision", "double"),
       .future = FALSE)
}
\arguments{
  \item{expr}{A \code{for} loop, one of the calls listed below, or an expression that holds some.}
  \item{...}{Must be empty.}
  \item{.device, .seed, .fallback, .precision, .future}{As for \code{\link{gpuApply}}.}
  \item{.keep}{As for \code{\link{gpuApply}}, and only for a single call of \code{apply}, \code{sapply} or their kin.}
}
\section{Calls}{
  \tabular{ll}{
    base R \tab \code{lapply}, \code{sapply}, \code{vapply}, \code{mapply}, \code{Map}, \code{apply},
      \code{replicate}, \code{outer}, \code{tapply}, \code{by}, \code{aggregate}, \code{ave}, \code{combn},
      \code{eapply}, \code{rapply}, \code{Filter} \cr
    \pkg{purrr} \tab the families of \code{map}, \code{map2}, \code{imap}, \code{pmap} and \code{walk}; \code{map_at},
      \code{map_if}, \code{map_depth}, \code{modify}, \code{modify2}, \code{modify_at}, \code{modify_if}, \code{keep},
      \code{discard} \cr
    \pkg{foreach} \tab \code{\%do\%} and \code{\%dopar\%}, with \code{\%:\%}, \code{when}, iterators, \code{.combine}
      and \code{.errorhandling} \cr
    \pkg{parallel} \tab \code{mclapply}, \code{mcmapply}, \code{mcMap}, \code{parLapply}, \code{parSapply},
      \code{parApply}, \code{clusterApply}, \code{clusterMap} and their kin \cr
    \pkg{future.apply}, \pkg{pbapply} \tab their forms of base R's functions \cr
    \pkg{furrr} \tab its forms of the families of \pkg{purrr} \cr
    \pkg{boot} \tab \code{boot}, \code{tsboot} \cr
    \pkg{zoo} \tab \code{rollapply}, \code{rollapplyr}
  }
  Each call of your function is an \emph{item}. A function is known by what it is and not by its name, so
  \code{purrr::map} and a copy under another name count, and your own \code{map} does not.

  The call may be part of a larger one, as in \code{do.call(rbind, lapply(...))} or \code{boot(...)$t}, of a pipe, of an
  assignment, or of braces. R evaluates the rest as usual. Where there are several, each runs on the device. If an
  \code{lapply} or \code{map} feeds the next with values that a device cannot return, such as fitted models, the two run
  as one, unless both print; an error is then that of the first item to fail in either. \code{gpuize()} does not look inside the functions that \code{expr} calls, and it is an error if it finds no
  loop.

  The device takes the place of the original's workers, and no progress bar of the original's is shown. Your function
  reads the variables of this session, so a call on a cluster whose workers have other values for them is refused.
  Errors and warnings still reach you as they would from the original: \code{mclapply} returns its errors, and
  \pkg{purrr} names the index.

  Given \code{mean}, \code{max} or \code{median} by name, \code{rollapply} often has a method of its own with no loop.
  Where that could give another answer, it is left to do so, and no item runs.

  As in R, \code{\%do\%} leaves the last task's variables behind. R works out those that the body sets when you first
  read one, by running that task again, which \code{\link{gpuLastRun}} then counts as replayed. If tasks read each
  other's variables, they run as a \code{for} loop.
}
\section{Loops}{
  A \code{for} loop leaves every variable as the plain loop would: what it fills, its temporaries and its own variable.
  After an error they are as they were at that moment. A \emph{turn} is one pass through the loop's body. Turns run at
  the same time where they only
  \itemize{
    \item fill cells, rows or columns (\code{est[b, ] <- ...}), list elements, or parts of a data frame, also at a
      counter (\code{k <- k + 1; res[k, ] <- ...});
    \item append with \code{c}, \code{append}, \code{rbind}, \code{cbind}, \code{paste} or \code{union};
    \item add to a total, a count or a table of counts, multiply a product, or keep a maximum, a minimum or the best
      so far;
    \item read their own cell, row or column, or another column of the data frame that they fill;
    \item overwrite a vector or a column that was made before the loop, and then read it.
  }
  Any of these may stand under an \code{if} or in an inner loop, and \code{next} and \code{break} work. The results are
  put together in the loop's order, so a total has the plain loop's last digit. R runs each turn that fails,
  and at least the first that gives each warning. Most often it also runs the last turn again, as far as that sets
  temporaries. \code{\link{gpuLastRun}} counts all of these as replayed.

  With \code{.seed}, each turn of the outer loop is an item with its own stream, so put the longest loop outermost.
  Without it, nested loops with nothing between them share out the innermost turns.

  A loop whose turns depend on each other, such as a Markov chain, is compiled and runs as one item. Without
  \code{.seed} it draws from R's current generator, and so gives the plain loop's very numbers. If it warns or fails, R
  runs the whole loop.

  A loop is refused if its body uses \code{return}, \code{assign}, \code{eval}, \code{exists} or the like, calls a
  function that assigns in \code{parent.frame()}, or keeps whole fitted models. A body may end with \code{gc()} and, if it
  has no \code{next} or \code{break}, with \code{rm} of its own temporaries. Messages are sent once their turns have run,
  so a loop that sends any is refused within \code{tryCatch(message = )}, as is one that warns or sends messages to a
  handler which reads its variables. So is one that changes \code{x} before it first
  reads an argument whose default is made of \code{x}.
  A refused loop has changed nothing, and with \code{.fallback = TRUE} this process runs it.
}
\section{Random numbers}{
  Each item draws from a stream of its own, as described for \code{\link{gpuApply}}. So a result can be repeated with
  \code{.seed} or \code{\link{set.seed}}, on any device, but it is another sample than the plain loop would draw.
  Several loops under one \code{.seed} get different streams. In two more cases you get the original's very numbers:
  \itemize{
    \item \code{boot} and \code{tsboot} draw their resamples from R's generator, as they always do, and \code{.seed}
      acts on them as \code{set.seed} would.
    \item With \code{future.seed}, or the \code{seed} of \code{furrr_options}, items get the streams that those packages
      would give them, unless you give \code{.seed}.
  }
}
\value{
  The value of \code{expr}.
}
\seealso{
  \code{\link{gpuVerify}} to check a result against R, \code{\link{gpuLastRun}} for what a call cost,
  \link{gpuapply-supported} for what a loop may do, and \code{vignette("simulation-study")}.
}
\examples{
# How often does the t interval cover the mean of skewed data?
covered <- logical(2000)
gpuize(for (run in seq_along(covered)) {
  limits <- t.test(rexp(15))$conf.int
  covered[run] <- limits[1] < 1 && 1 < limits[2]
}, .seed = 1)
mean(covered)

tapply(ChickWeight$weight, ChickWeight$Diet, function(x) IQR(x) / median(x)) |> gpuize()

gpuize(do.call(rbind, by(iris, iris$Species, function(d) coef(lm(Petal.Width ~ Petal.Length, d)))))

if (requireNamespace("boot", quietly = TRUE)) {
  gpuize(boot::boot(cars, function(d, i) cor(d$speed[i], d$dist[i]), R = 2000))
}
}
