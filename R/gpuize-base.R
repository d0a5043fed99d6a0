# gpuize()'s rewrites for the packages base, stats and utils.

base_rewrites <- function() {
  list(
    lapply = chained(by_twin("gpuLapply"), "X", "FUN"), sapply = chained(by_twin("gpuSapply"), "X", "FUN"),
    vapply = chained(by_twin("gpuVapply"), "X", "FUN"),
    apply = by_twin("gpuApply"), mapply = by_twin("gpuMapply"), outer = by_twin("gpuOuter"),
    replicate = takes_code(by_twin("gpuReplicate")), Map = rewrite_map, tapply = rewrite_tapply, by = rewrite_by,
    eapply = recorded("FUN"), rapply = recorded("f"), Filter = recorded("f"), `for` = takes_code(rewrite_for)
  )
}

stats_rewrites <- function() list(aggregate = rewrite_aggregate, ave = rewrite_ave)

# The twin hands its job back by way of `.device`. A site may have a `relay(signal, items)`, which takes the items'
# conditions as the original would have, and gives NULL or a replacement for the value of each.
by_twin <- function(twin) {
  function(site) {
    check_names_for_twin(site$call, twin)
    site$can_keep <- !site$batch$has_several
    if (!is.null(site$relay)) site$holds <- "all"
    run <- function(job, FUN, items, own, item_call, template, in_base, cut) {
      site$reads_first_labels <- own$reads_first_labels
      results <- run_site_job(site, job, FUN, items, item_call, template, in_base, cut)
      if (!is.null(results$held)) {
        replacements <- site$relay(signaller(results$held), items)
        is_replaced <- !vapply(replacements, is.null, NA)
        results$values[is_replaced] <- replacements[is_replaced]
        results$has_failures <- any(is_replaced)
      }
      results
    }
    call_as(site, call("::", quote(gpuapply), as.name(twin)), .device = as_intercept(run), .keep = site$batch$own$.keep)
  }
}

# The original would pass such an argument to FUN.
check_names_for_twin <- function(call, twin) {
  taken <- intersect(names(call), grep("^[.][a-z]", names(formals(topenv()[[twin]])), value = TRUE))
  if (length(taken) > 0L) {
    stop_argument(sprintf("`%s` is one of gpuapply's own arguments. Give it to gpuize(), or rename it.", taken[[1L]]))
  }
}

rewrite_map <- function(site) {
  site$call <- renamed(match.call(Map, site$call), c(f = "FUN"))
  site$call <- as.call(c(as.list(site$call), SIMPLIFY = FALSE))
  by_twin("gpuMapply")(site)
}

# A loop within a call, as in `system.time(for ...)`.
rewrite_for <- function(site) {
  on.exit(advance_seed(site$batch))
  invisible(counted(site$batch, run_loop(site$call, site$env, site$batch$own)))
}

# Groups ---------------------------------------------------------------------------------------------------------------

rewrite_tapply <- function(site) {
  place <- argument_place("FUN", site$call, tapply)
  FUN <- if (!is.null(place) && !is.null(site$call[[place]])) function_given(site$call[[place]], site$env)
  if (is.null(FUN)) return(passed_over(site))
  site$call[[place]] <- FUN
  call_as(site, function(X, INDEX, FUN, ..., default = NA, simplify = TRUE) {
    cells <- tapply(X, INDEX, identity, simplify = FALSE)
    frame <- environment()
    run <- function(groups) run_over(site, FUN, list(groups), frame = frame, words = words_of_lapply)
    over_cells(cells, run, default, simplify)
  })
}

# The array that tapply() makes, where `cells` has each group or NULL, and `run(groups)` gives the results.
over_cells <- function(cells, run, default, simplify) {
  filled <- which(!vapply(cells, is.null, NA))
  values <- if (length(filled) > 0L) take_list(run(unname(c(cells)[filled])))
  places <- arrayInd(filled, dim(cells))
  index <- lapply(seq_along(dim(cells)), function(k) {
    structure(places[, k], levels = as.character(dimnames(cells)[[k]]), class = "factor")
  })
  names(index) <- names(dimnames(cells))
  tapply(seq_along(filled), index, function(k) values[[k]], default = default, simplify = simplify)
}

# R takes longer to cut the rows out of a data frame than a device takes for most FUNs, so the items do that.
rewrite_by <- function(site) {
  place <- argument_place("FUN", site$call, by)
  if (is.null(place)) return(passed_over(site))
  matched <- match.call(by, site$written)
  label <- call_with(function(data, INDICES, ...) substitute(INDICES), arguments_of(site$written), site)
  FUN <- function_given(site$call[[place]], site$env)
  original <- original_with(site, "FUN", site$call[-place])
  over_rows <- function(data, INDICES, ..., simplify = TRUE) {
    if (!identical(class(data), "data.frame") || inherits(INDICES, "formula")) return(NULL)
    if (!is.list(INDICES)) INDICES <- structure(list(INDICES), names = deparse(label)[[1L]])
    run <- function(rows) {
      job <- function(i) FUN(data[rows[[i]], , drop = FALSE], ...)
      environment(job)$in_r <- function(i) (function(x) FUN(data[x, , drop = FALSE], ...))(rows[[i]])
      run_site_job(site, job, FUN, length(rows), element_call, cut = cut_by(function(items) list(rows = rows[items])))
    }
    cells <- tapply(seq_len(nrow(data)), INDICES, identity, simplify = FALSE)
    structure(over_cells(cells, run, NA, simplify), call = `[[<-`(matched, 1L, quote(by.data.frame)), class = "by")
  }
  value <- with_same_arguments(original, over_rows)
  if (!is.null(value)) return(value)
  value <- record_and_feed(site, FUN, original)
  # Where the method has kept its call, that has `..1` and so on for the user's arguments.
  arguments <- arguments_of(site$written[-place])
  names(arguments) <- paste0("..", seq_along(arguments))
  attr(value, "call") <- do.call(substitute, list(attr(value, "call"), c(arguments, .FUN = matched$FUN)))
  value
}

# FUN is the third argument of each method, whatever they call the first two.
rewrite_aggregate <- function(site) {
  call <- renamed(site$call, c(formula = "x", data = "by", nfrequency = "by"))
  place <- argument_place("FUN", call, function(x, by, FUN, ...) NULL)
  if (is.null(place)) return(passed_over(site))
  FUN <- function_given(site$call[[place]], site$env)
  data <- data_made_twice(call, site)
  if (!is.null(data)) names(site$call) <- replace(names2(site$call), data, "data")
  written <- c("subset", if (!is.null(data)) "data")
  original <- original_with(site, "FUN", site$call[-place], written)
  # The original may run twice, and that code must then draw the same.
  if (any(written %in% names(site$call)) && is.null(globalenv()$.Random.seed)) set.seed(NULL)
  record <- record_calls(original, further_arguments(site), stand_in = identity)
  if (length(record$calls) == 0L) return(original(FUN))
  results <- run_calls(site, FUN, record)
  value <- with_scalars_in_place(record$value, results)
  if (is.null(value)) fed(original, results) else value
}

# The place of a formula's data, if their code may draw: the original evaluates it twice. Otherwise NULL.
data_made_twice <- function(call, site) {
  places <- map_places(call, function(x, by, FUN, ...) NULL, "x", "by")
  code <- if (is_call_of(call[[c(places, 1L)[[1L]]]], "~")) call[[places[[2L]]]]
  if (!is_harmless(code) && length(looping_heads(site$written[[places[[2L]]]], site$env)) == 0L) places[[2L]]
}

# Where the last columns of `numbered` hold the items' numbers and each item gave one number: that data frame with those
# in their place. Otherwise NULL.
with_scalars_in_place <- function(numbered, results) {
  has_scalars <- is_plain_table(results) && results$width == 1 && is.null(c(results$kinds, results$attributes$dim))
  if (!has_scalars || !identical(class(numbered), "data.frame")) return(NULL)
  columns <- utils::tail(seq_along(numbered), results$items %/% nrow(numbered))
  if (any(vapply(numbered[columns], is.list, NA))) return(NULL)
  if (!identical(unlist(numbered[columns], use.names = FALSE), seq_len(results$items))) return(NULL)
  for (column in columns) numbered[[column]] <- results$values[numbered[[column]]]
  numbered
}

rewrite_ave <- function(site) {
  call_as(site, function(x, ..., FUN = mean) {
    FUN <- function_given(FUN, asNamespace("stats"))
    if (...length() == 0L) {
      x[] <- take_list(run_over(site, FUN, list(list(x))))[[1L]]
      return(x)
    }
    groups <- interaction(...)
    pieces <- split(x, groups)
    if (length(pieces) == 0L) return(x)
    `split<-`(x, groups, value = take_list(run_over(site, FUN, list(pieces), words = words_of_lapply)))
  })
}

# Combinations ---------------------------------------------------------------------------------------------------------

rewrite_combn <- function(site) {
  place <- argument_place("FUN", site$call, utils::combn)
  if (is.null(place) || is.null(site$call[[place]])) return(passed_over(site))
  FUN <- eval(site$call[[place]], site$env)
  original <- original_with(site, "FUN", site$call[-place])
  if (!is.function(FUN)) return(passed_over(site, original(FUN)))
  with_same_arguments(original, function(x, m, simplify = TRUE, ...) {
    if (is_count(x, 1)) x <- seq_len(x)
    if (!can_pick(x, m)) return(record_and_feed(site, FUN, original, stand_in = identity))
    picks <- combinations(length(x), m)
    job <- function(i) FUN(x[picks[, i]], ...)
    environment(job)$in_r <- function(i) (function(a) FUN(x[a], ...))(picks[, i])
    site$holds <- "first"
    results <- run_site_job(site, job, FUN, ncol(picks), element_call,
                            cut = cut_by(function(items) list(picks = picks[, items, drop = FALSE])))
    over_combinations(results, simplify, original)
  })
}

can_pick <- function(x, m) (is.vector(x) || identical(class(x), "data.frame")) && is_count(m, 1) && m <= length(x)

over_combinations <- function(results, simplify, original) {
  # A NULL shortens the original's list.
  has_empty <- is.list(results$values) && min(lengths(results$values)) == 0L
  if (isFALSE(simplify) && is.null(results$held) && !has_empty) return(take_list(results))
  if (!isTRUE(simplify) || !is_plain_table(results)) return(fed(original, results))
  # Two items show the shape that the original gives.
  first <- item_value(1, results)
  shape <- dim(utils::combn(2L, 1L, function(pick) first))
  `dim<-`(take_values(results), if (!is.null(shape)) replace(shape, length(shape), results$items))
}

# The columns of `combn(n, m)`, made a row at a time.
combinations <- function(n, m) {
  picks <- matrix(seq_len(n - m + 1), 1L)
  for (row in seq_len(m)[-1L]) {
    last <- picks[row - 1L, ]
    counts <- n - m + row - last
    picks <- rbind(picks[, rep.int(seq_along(last), counts), drop = FALSE], sequence(counts, last + 1L))
  }
  picks
}
