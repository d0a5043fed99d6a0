# Progress, which R shows afterwards.

entry(flush.console, example(flush.console()), probe(counts, flush.console()))
flush.console <- function() NULL

entry(setTxtProgressBar, prints, takes_any_class, probe(counts, if (x < 0L) setTxtProgressBar(NULL, x)))
setTxtProgressBar <- function(pb, value) {
  .afterwards(.step("setTxtProgressBar", pb, value))
  .unknown()
}
