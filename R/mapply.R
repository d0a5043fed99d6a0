gpuMapply <- function(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE,
                      .device = getOption("gpuapply.device"), .seed = NULL,
                      .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                      .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  FUN <- match.fun(FUN)
  dots <- list(...)
  sizes <- lengths(dots, use.names = FALSE)
  if (length(sizes) == 0L || any(sizes == 0L) || !(is.null(MoreArgs) || is.list(MoreArgs))) {
    return(without_items(mapply(FUN, ..., MoreArgs = MoreArgs, SIMPLIFY = SIMPLIFY, USE.NAMES = USE.NAMES)))
  }
  items <- max(sizes)
  call_at <- function(places, i) {
    arguments <- Map(function(k, at) call("[[", call("[[", quote(dots), k), at), places, (i - 1L) %% sizes + 1L)
    as.call(c(quote(FUN), structure(arguments, names = names(dots))))
  }
  item_call <- function(i) call_at(seq_along(dots) + 0, i + 0)
  delayedAssign("scope", scope_of_mapply(environment(item_call)))
  job <- mapply_job(FUN, dots, sizes, as.list(MoreArgs), scope)
  environment(job)$in_r <- function(i) eval(as.call(c(as.list(call_at(seq_along(dots), i)), MoreArgs)), scope)
  results <- run_job(job, FUN, items, own_arguments(), item_call, cut = cut_dots(environment(job), sizes))
  for (size in sizes[items %% sizes != 0]) {
    warning(gettext("longer argument not a multiple of length of shorter", domain = "R"), domain = NA)
  }
  # As mcmapply() does, where errors stand among the values.
  if (isTRUE(results$has_failures)) SIMPLIFY <- FALSE
  kept(simplified(results, if (USE.NAMES) mapply_labels(dots[[1L]], items), SIMPLIFY), .keep, results)
}

# Builds `function(i) FUN(a = dots1[[i]], dots2[[(i - 1L) %% .size2 + 1L]], w = more1)`, amid those variables.
# Given the `scope` of mapply(), any code among `more` is passed as code, and finds that.
mapply_job <- function(FUN, dots, sizes, more, scope) {
  is_code <- vapply(more, is_bare_code, NA) & !missing(scope)
  item <- if (any(is_code)) quote(.item) else quote(i)
  variables <- new.env(hash = FALSE, parent = if (any(is_code)) scope else topenv())
  variables$FUN <- FUN
  variable <- function(stem, k, value) {
    name <- paste0(stem, k)
    variables[[name]] <- value
    as.name(name)
  }
  for (k in seq_along(dots)) {
    index <- if (sizes[[k]] == max(sizes)) {
      item
    } else if (sizes[[k]] == 1L) {
      1L
    } else {
      bquote((.(item) - 1L) %% .(variable(".size", k, sizes[[k]])) + 1L)
    }
    dots[[k]] <- call("[[", variable("dots", k, as_elements(dots[[k]])), index)
  }
  for (k in which(!is_code)) {
    name <- variable("more", k, more[[k]])
    # cbind() and its kin would take a bare variable's name as a label.
    more[[k]] <- if (nzchar(names2(more)[[k]])) name else call("(", name)
  }
  function_of(as.character(item), as.call(c(quote(FUN), dots, more)), variables)
}

is_bare_code <- function(x) is.name(x) || (is.call(x) && !inherits(x, "formula"))

# Base R evaluates the code that it finds in MoreArgs among the variables of mapply(), which `frame` has too, and then
# those of base and of the workspace.
scope_of_mapply <- function(frame) {
  named <- unlist(lapply(Filter(is.language, frame$MoreArgs), all.names))
  in_base <- if (length(named) > 0L) mget(intersect(named, names(baseenv())), baseenv())
  list2env(c(in_base, mget(c("FUN", "dots", "MoreArgs", "SIMPLIFY", "USE.NAMES"), frame)), parent = globalenv())
}

# Something whose plain `[[` gives what that of x does.
as_elements <- function(x) {
  is_plain <- !is.object(x) || (is.atomic(x) && !has_foreign_methods(x, c("length", "[[")))
  if (is_plain) x else lapply(seq_along(x), function(k) x[[k]])
}

# An argument that is recycled begins where the shard's first item reads it.
cut_dots <- function(variables, sizes) {
  dots <- mget(paste0("dots", seq_along(sizes)), variables)
  cut_by(function(items) Map(function(one, size) one[(utils::head(items, size) - 1) %% size + 1], dots, sizes))
}

mapply_labels <- function(first, items) {
  labels <- names(first)
  if (is.null(labels) && is.character(first)) labels <- as.character(first)
  if (!is.null(labels)) length(labels) <- items
  labels
}
