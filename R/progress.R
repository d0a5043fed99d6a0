# A progress bar for long calls. While a device works, the bridge calls `results$show_progress` many times a second.

with_progress <- function(results, code) {
  if (!isTRUE(getOption("gpuapply.progress", interactive()))) return(code)
  bar <- NULL
  # A call that ends before the first poll never loads cli.
  results$show_progress <- function(finished) {
    if (is.null(bar)) {
      if (!requireNamespace("cli", quietly = TRUE)) return()
      bar <<- cli::cli_progress_bar(
        total = results$items, format = progress_format, current = FALSE, auto_terminate = FALSE, .auto_close = FALSE
      )
    }
    cli::cli_progress_update(id = bar, set = finished)
  }
  on.exit(if (!is.null(bar)) cli::cli_progress_done(bar))
  code
}

progress_format <- "{cli::pb_spin} {cli::pb_bar} {cli::pb_percent} | {cli::pb_elapsed} | ETA: {cli::pb_eta}"
