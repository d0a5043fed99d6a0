# Stands in for the bridge, so that assembly and replay are tested on every form of result, and with no device.

local_bridge <- function(stand_in, frame = parent.frame()) {
  original <- asNamespace("gpuapply")$run_on_device
  utils::assignInNamespace("run_on_device", stand_in, "gpuapply")
  withr::defer(utils::assignInNamespace("run_on_device", original, "gpuapply"), frame)
}

# A device that stops the items in `stopped`, and gives the values of the others as regular results if they are.
local_mock_device <- function(regular = TRUE, stopped = integer(), frame = parent.frame()) {
  local_bridge(frame = frame, function(job, FUN, items, settings, results) {
    stopped <- stopped[stopped <= items]
    finished <- setdiff(seq_len(items), stopped)
    values <- vector("list", items)
    values[finished] <- lapply(finished, function(i) job(i))
    results$values <- values
    if (regular && length(finished) > 0) make_regular(results, finished)
    if (length(stopped) > 0) {
      site <- list(location = list(text = "rare(x)", file = "job.R", line = 7), reason = "it is rare", items = 1)
      results$replay <- list(items = as.double(stopped), sites = list(site), environments = list(environment(job)))
      if (!is.primitive(FUN)) results$replay$environments[[2]] <- environment(FUN)
    }
    NULL
  })
}

make_regular <- function(results, finished) {
  values <- results$values
  first <- values[[finished[1]]]
  values[-finished] <- list(first)
  kinds <- match(vapply(values, typeof, ""), c("logical", "integer", "double")) - 1L
  alike <- function(value) length(value) == length(first) && identical(attributes(value), attributes(first))
  if (anyNA(kinds) || !all(vapply(values, alike, NA))) return()
  results$values <- unlist(lapply(values, unclass), use.names = FALSE)
  results$width <- length(first)
  results$attributes <- attributes(first)
  # Integers stay untagged, so that both forms are tested.
  if (any(kinds != 1L) && !is.factor(first)) {
    results$kinds <- packed_kinds(kinds)
    storage.mode(results$values) <- "double"
  }
}

local_refusing_device <- function(frame = parent.frame()) {
  location <- list(text = "nchar(x)", file = "/home/job.R", line = 3)
  diagnostic <- list(location = location, reason = "nchar() works on text", hint = "count before the call")
  local_bridge(function(...) list(kind = "refused", diagnostics = list(diagnostic)), frame)
}

# The twin's value, error and warnings must be identical to base R's, however the results arrive.
expect_assembled <- function(call, env = parent.frame()) {
  call <- substitute(call)
  want <- corpus$outcome_of(call, env)
  differences <- NULL
  for (form in list(list(TRUE), list(FALSE), list(TRUE, 1), list(TRUE, 2), list(FALSE, 2))) {
    got <- local({
      do.call(local_mock_device, c(form, frame = environment()))
      corpus$outcome_of(corpus$twin_of(call), env)
    })
    if (!identical(got, want)) differences <- c(differences, paste(deparse1(form), "gives", deparse1(got)))
  }
  report <- c(deparse1(call), differences[1], paste("base R gives", deparse1(want)))
  testthat::expect(is.null(differences), paste(report, collapse = "\n"))
}
