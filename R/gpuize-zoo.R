# gpuize()'s rewrites for zoo. rollapply() takes longer to cut out a window than a device takes for most FUNs. So for
# windows of one width the items cut them, and their values are put in place here. The original shows on the first few
# windows whether that is what it would do.

zoo_rewrites <- function() {
  lapply(c(rollapply = "center", rollapplyr = "right"), function(align) function(site) rewrite_rolling(site, align))
}

rewrite_rolling <- function(site, usual_align) {
  place <- argument_place("FUN", site$call, function(data, width, FUN, ...) NULL)
  if (is.null(place)) return(passed_over(site))
  FUN <- function_given(site$call[[place]], site$env)
  original <- original_with(site, "FUN", site$call[-place])
  with_same_arguments(original, function(data, width, ..., by = 1, by.column = TRUE, fill = if (na.pad) NA,
                                         na.pad = FALSE, partial = FALSE, align = usual_align, coredata = TRUE) {
    name <- call_with(function(data, width, FUN, ...) substitute(FUN), arguments_of(site$written), site)
    shortcut <- value_without_loop(original, deparse(name)[[1L]], data)
    if (!is.null(shortcut)) return(without_items(shortcut))
    how <- list(width = width, by = by, by.column = by.column, align = align)
    how$fill <- fill
    is_plain <- all(isFALSE(partial), isTRUE(coredata), isFALSE(na.pad), length(fill) <= 1L, !is.character(fill))
    trial <- if (is_plain && has_plain_windows(data, width, by)) trial_of(data, how)
    # `fill = "extend"` needs numbers to extend.
    if (is.null(trial)) return(record_and_feed(site, FUN, original, stand_in = identity))

    windows <- windows_of(data, how)
    site$holds <- "first"
    results <- run_site_job(site, window_job(FUN, windows, width, environment()), FUN, length(windows$starts),
                            element_call, cut = cut_by(function(items) list(starts = windows$starts[items])))
    over_windows(results, windows, trial, how, original)
  })
}

# Given some functions by `name`, the original may never call them, and then has other rounding, types or names. This is
# its value in that case, or NULL.
value_without_loop <- function(original, name, data) {
  is_bare <- is.double(data) && is.null(c(names(unclass(data)), dimnames(data)[[1L]]))
  if (name == "mean" || (name %in% c("max", "median") && !is_bare)) {
    callCC(function(leave) original(function(...) leave(NULL), name))
  }
}

has_plain_windows <- function(data, width, by) {
  is_known <- !is.object(data) || class(data)[[1L]] %in% c("zoo", "zooreg", "ts", "mts")
  all(is_known, is.numeric(data), length(dim(data)) <= 2L, length(data) > 0L, is_count(width, 1), is_count(by, 1)) &&
    width + 2 * by <= NROW(data)
}

# The first three windows, and the `original` on just those. NULL if it cuts them in another way.
trial_of <- function(data, how) {
  trial <- windows_of(first_rows(data, how$width + 2 * how$by), how)
  trial$original <- function(FUN) do.call(zoo::rollapply, c(list(trial$data, FUN = FUN), how))
  cut_here <- lapply(seq_along(trial$starts), window_job(list, trial, how$width, frame_of_dots()))
  if (identical(record_calls(trial$original)$calls, cut_here)) trial
}

over_windows <- function(results, windows, trial, how, original) {
  if (!is_plain_table(results) || !is.null(results$kinds)) return(fed(original, results))
  first <- item_value(1, results)
  tried <- rolled(rep(c(first), length(trial$starts)), names(first), trial, how)
  if (!identical(tried, trial$original(function(window) first))) return(fed(original, results))
  rolled(take_values(results), names(first), windows, how)
}

first_rows <- function(data, count) {
  if (stats::is.ts(data)) stats::window(data, end = stats::time(data)[[count]]) else utils::head(data, count)
}

# The `rows` where the windows start, and each item's place in `core`, where a matrix's columns may lie end to end.
windows_of <- function(data, how) {
  core <- zoo::coredata(data)
  rows <- as.integer(seq(1, NROW(core) - how$width + 1, by = how$by))
  series <- if (is.matrix(core) && isTRUE(how$by.column)) ncol(core)
  starts <- if (is.null(series)) rows else rows + rep((seq_len(series) - 1L) * nrow(core), each = length(rows))
  list(data = data, core = if (is.null(series)) core else c(core), rows = rows, series = series, starts = starts)
}

# `...` is that of `frame`.
window_job <- function(FUN, windows, width, frame) {
  window <- if (is.matrix(windows$core)) {
    quote(core[starts[[i]] + offsets, , drop = FALSE])
  } else {
    quote(core[starts[[i]] + offsets])
  }
  variables <- list(FUN = FUN, core = windows$core, starts = windows$starts, offsets = seq_len(width) - 1L)
  function_of("i", as.call(list(quote(FUN), window, as.name("..."))), list2env(variables, parent = frame))
}

# The items' `values`, end to end, as a series like the data. `labels` are the names of each one's.
rolled <- function(values, labels, windows, how) {
  data <- windows$data
  values <- if (is.null(windows$series)) {
    matrix(values, length(windows$rows), byrow = TRUE, dimnames = if (!is.null(labels)) list(NULL, labels))
  } else {
    columns <- if (length(values) == length(windows$starts)) list(NULL, colnames(data))
    matrix(values, length(windows$rows), dimnames = columns)
  }
  align <- match.arg(how$align, c("center", "left", "right"))
  rows <- windows$rows + switch(align, left = 0, center = (how$width - 1) %/% 2, right = how$width - 1)
  names <- if (!is.null(labels)) rep(labels[[1L]], length(rows))
  if (!is.null(how$fill)) {
    if (!is.null(names)) names <- replace(character(NROW(data)), rows, names)
    values <- `[<-`(matrix(how$fill, NROW(data), ncol(values), dimnames = dimnames(values)), rows, , values)
    rows <- seq_len(NROW(data))
  }
  if (is.null(windows$series) && ncol(values) == 1L) values <- structure(c(values), names = names)
  if (!is.object(data)) return(values)
  series <- zoo::as.zoo(data)
  series <- zoo::zoo(values, zoo::index(series)[rows], attr(series, "frequency"))
  if (stats::is.ts(data)) stats::as.ts(series) else series
}
