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
  item_call <- function(i) {
    arguments <- Map(function(k, at) bquote(dots[[.(k + 0)]][[.(at)]]), seq_along(dots), (i - 1) %% sizes + 1)
    as.call(c(quote(FUN), structure(arguments, names = names(dots))))
  }
  job <- mapply_job(FUN, dots, sizes, as.list(MoreArgs), environment())
  results <- run_job(job, FUN, items, own_arguments(), item_call, cut = cut_dots(environment(job), sizes))
  for (size in sizes[items %% sizes != 0]) {
    warning(gettext("longer argument not a multiple of length of shorter", domain = "R"), domain = NA)
  }
  kept(simplified(results, if (USE.NAMES) mapply_labels(dots[[1L]], items), SIMPLIFY), .keep, results)
}

# Builds `function(i) FUN(a = dots1[[i]], dots2[[(i - 1L) %% n2 + 1L]], w = more1)`, with those variables around it.
# Given gpuMapply()'s `frame`, it evaluates any code among `more`.
mapply_job <- function(FUN, dots, sizes, more, frame = NULL) {
  variables <- new.env(hash = FALSE, parent = topenv())
  variables$FUN <- FUN
  variable <- function(stem, k, value) {
    name <- paste0(stem, k)
    variables[[name]] <- value
    as.name(name)
  }
  for (k in seq_along(dots)) {
    index <- if (sizes[[k]] == max(sizes)) {
      quote(i)
    } else if (sizes[[k]] == 1L) {
      1L
    } else {
      call("+", call("%%", quote((i - 1L)), variable("n", k, sizes[[k]])), 1L)
    }
    dots[[k]] <- call("[[", variable("dots", k, as_elements(dots[[k]])), index)
  }
  for (k in seq_along(more)) {
    is_code <- is.name(more[[k]]) || (is.call(more[[k]]) && !inherits(more[[k]], "formula"))
    more[[k]] <- if (is_code && !is.null(frame)) {
      as.call(list(variable("more", k, evaluator_of(more[[k]], frame))))
    } else if (nzchar(names2(more)[[k]])) {
      variable("more", k, more[[k]])
    } else {
      # cbind() and its kin would take a bare variable's name as a label.
      call("(", variable("more", k, more[[k]]))
    }
  }
  eval(call("function", only_item, as.call(c(quote(FUN), dots, more))), variables)
}

# Base R evaluates the code that it finds in MoreArgs among the variables of mapply(), which `frame` has too, and then
# those of base and of the workspace.
evaluator_of <- function(code, frame) {
  in_base <- mget(intersect(all.names(code), names(baseenv())), baseenv())
  own <- mget(c("FUN", "dots", "MoreArgs", "SIMPLIFY", "USE.NAMES"), frame)
  as.function(list(code), list2env(c(in_base, own), parent = globalenv()))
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
