# What the benchmarks share.

seconds_of <- function(code) {
  start <- Sys.time()
  force(code)
  as.numeric(Sys.time() - start, units = "secs")
}

# The median time of `run()`, after one call that is not counted.
warm_seconds <- function(run, times = 5L) {
  run()
  median(vapply(seq_len(times), function(turn) seconds_of(run()), 0))
}

print_figures <- function(table) {
  is_figure <- vapply(table, is.numeric, NA)
  table[is_figure] <- lapply(table[is_figure], signif, 3)
  print(format(table, scientific = FALSE, drop0trailing = TRUE), row.names = FALSE, width = 160)
}
