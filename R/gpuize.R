# gpuize() finds the loops in an expression, and evaluates it with a rewrite in the place of each (gpuize-sites.R).

gpuize <- function(expr, ...,
                   .device = getOption("gpuapply.device"), .seed = NULL,
                   .fallback = getOption("gpuapply.fallback", FALSE), .keep = FALSE,
                   .precision = getOption("gpuapply.precision", "double"), .future = FALSE) {
  if (...length() > 0L) stop_argument("An argument is unused. gpuize()'s own start with a dot, as in `.seed`.")
  given <- list(expr = substitute(expr), env = parent.frame())
  if (identical(given$expr, quote(.))) given <- c(piped_by_magrittr(sys.call()), given)
  own <- own_arguments()
  check_flag(own$.keep, ".keep")
  if (is_call_of(given$expr, "for")) return(invisible(run_loop(given$expr, given$env, own)))
  heads <- looping_heads(given$expr, given$env)
  if (length(heads) == 0L) stop_no_loop(given$expr)
  batch <- new_batch(own, has_several = length(heads) > 1L)
  # As a promise, so that return() and on.exit() act on the user's function.
  outcome <- do.call(withVisible, list(rewritten(given$expr, given$env, batch)), envir = given$env)
  if (batch$has_passed_over && batch$jobs == 0L) stop_no_loop(given$expr)
  if (outcome$visible) outcome$value else invisible(outcome$value)
}

stop_no_loop <- function(expr) {
  if (is_call_of(expr, c("while", "repeat"))) {
    stop_argument(c(
      sprintf("gpuize() takes no `%s` loop, unless it stands within a `for` loop.", head_of(expr)),
      "Write it as `for (step in 1:most)`, with `break` where it is to end."
    ))
  }
  stop_argument(c(
    sprintf("gpuize() found no loop in `%s`.", deparse(expr, 60L, nlines = 1L)),
    "It takes a `for` loop, or a call that applies a function to many items, such as lapply(), map() or boot().",
    "It does not look inside functions: put it around the loop itself. To compile one whole call, use gpuFunction()."
  ))
}

# `%>%` passes `.`, so the expression is read from the pipe's own call.
piped_by_magrittr <- function(call) {
  if (!isNamespaceLoaded("magrittr")) return(NULL)
  is_pipe <- function(frame) identical(sys.function(frame), magrittr::`%>%`)
  for (frame in rev(Filter(is_pipe, seq_len(sys.nframe())))) {
    pipe <- sys.call(frame)
    while (is_call_of(pipe, "%>%")) {
      called <- if (is.call(pipe[[3L]])) pipe[[3L]][[1L]] else pipe[[3L]]
      if (identical(called, call[[1L]])) return(list(expr = pipe[[2L]], env = sys.frame(sys.parents()[[frame]])))
      pipe <- pipe[[2L]]
    }
  }
}

# Finding the loops ----------------------------------------------------------------------------------------------------

rewrites_of <- function(package) {
  if (is.null(state$rewrites[[package]])) state$rewrites[[package]] <- as.list(table_of_rewrites(package))
  state$rewrites[[package]]
}

table_of_rewrites <- function(package) {
  switch(
    package,
    base = base_rewrites(), stats = stats_rewrites(), utils = list(combn = rewrite_combn),
    purrr = purrr_rewrites(), furrr = furrr_rewrites(), foreach = foreach_rewrites(),
    parallel = parallel_rewrites(), future.apply = future_apply_rewrites(), pbapply = pbapply_rewrites(),
    boot = boot_rewrites(), zoo = zoo_rewrites()
  )
}

# The `original` that the head of a call stands for, and its `rewrite`; or NULL.
looping_function <- function(head, env) {
  original <- function_called(head, env)
  if (is.null(original)) return(NULL)
  home <- if (is.primitive(original)) .BaseNamespaceEnv else topenv(environment(original))
  rewrites <- if (isNamespace(home)) rewrites_of(getNamespaceName(home))
  name <- Find(function(name) identical(home[[name]], original), names(rewrites))
  if (!is.null(name)) list(original = original, rewrite = rewrites[[name]])
}

function_called <- function(head, env) {
  if (is.name(head)) return(if (nzchar(head)) get0(as.character(head), env, mode = "function"))
  found <- if (is_call_of(head, c("::", ":::"))) attempt(head, baseenv())$value else head
  if (is.function(found)) found
}

# Marks a rewrite whose arguments are code for the items, so that loops in them are not jobs of their own.
takes_code <- function(rewrite) structure(rewrite, takes_code = TRUE)

is_evaluated_call <- function(expr) is.call(expr) && !is_call_of(expr, c("function", "~", "quote", "expression"))

looping_heads <- function(expr, env) {
  if (!is_evaluated_call(expr)) return(list())
  head <- expr[[1L]]
  if (is_call_of(expr, "do.call") && length(expr) > 1L) head <- expr[[2L]]
  if (is_text(head)) head <- as.name(head)
  found <- looping_function(head, env)
  inner <- if (is.null(attr(found$rewrite, "takes_code"))) lapply(arguments_of(expr), looping_heads, env)
  c(if (!is.null(found)) list(head), unlist(inner, recursive = FALSE, use.names = FALSE))
}

# Putting the rewrites in their place ----------------------------------------------------------------------------------

# A function that is called around a loop may keep its arguments' text, as t.test() and boot.ci() do. So where it can,
# such a call stays as it is written, and is evaluated under a mask.
rewritten <- function(expr, env, batch) {
  heads <- looping_heads(expr, env)
  if (length(heads) == 0L) return(expr)
  expr <- without_pipe(expr, env)
  replacement <- replacement_for(expr[[1L]], env, batch)
  if (!is.null(replacement)) return(`[[<-`(expr, 1L, replacement))
  is_syntax <- is.primitive(function_called(expr[[1L]], env))
  if (is_syntax || needs_own_frame(expr)) return(with_rewritten_arguments(expr, env, batch))
  as.call(list(function() evaluate_masked(expr, heads, parent.frame(), batch)))
}

# The calls that make up the target of an assignment must keep their names.
with_rewritten_arguments <- function(call, env, batch, has_target = is_call_of(call, c(assigners, "<<-"))) {
  for (k in setdiff(which(vapply(call, is.call, NA)), 1L)) {
    part <- call[[k]]
    call[[k]] <- if (k == 2L && has_target) with_rewritten_arguments(part, env, batch, TRUE) else
      rewritten(part, env, batch)
  }
  call
}

# Under a mask, these would act on that.
needs_own_frame <- function(expr) {
  is_call_of(expr, c(assigners, "<<-", "for", "assign", "list2env", "%<>%", "return", "on.exit", removers)) ||
    (is_evaluated_call(expr) && any(vapply(arguments_of(expr), needs_own_frame, NA)))
}

# What to call in the place of `head`, or NULL where that is no looping function.
replacement_for <- function(head, env, batch) {
  found <- looping_function(head, env)
  if (is.null(found)) return(NULL)
  function(...) {
    env <- parent.frame()
    written <- match.call(function(...) NULL, `[[<-`(sys.call(), 1L, head), envir = env)
    passes_dots <- is_one_of(quote(...), arguments_of(sys.call()))
    dots <- if (passes_dots) arguments_of(match.call(function(...) NULL, quote(f(...)), envir = env))
    while (any(vapply(batch$masks, identical, NA, env))) env <- parent.env(env)
    # The expression itself may have given the name to another function since.
    if (!identical(unmasked(batch, function_called(head, env)), found$original)) return(eval(written, env))
    call <- if (is.null(attr(found$rewrite, "takes_code"))) with_rewritten_arguments(written, env, batch) else written
    on.exit(state$last_run <- batch$last_run)
    site <- list(original = found$original, written = written, call = call, env = env, batch = batch, dots = dots)
    found$rewrite(site)
  }
}

evaluate_masked <- function(expr, heads, env, batch) {
  mask <- new.env(parent = env)
  for (head in Filter(is.name, heads)) mask[[as.character(head)]] <- replacement_for(head, env, batch)
  if (any(vapply(heads, is.call, NA))) {
    mask$`::` <- mask$`:::` <- function(package, name) {
      replacement <- replacement_for(sys.call(), env, batch)
      if (is.null(replacement)) eval(sys.call(), baseenv()) else replacement
    }
  }
  batch$masks <- c(batch$masks, mask)
  on.exit(empty_mask(mask))
  eval(expr, mask)
}

empty_mask <- function(mask) {
  held <- as.list(mask, all.names = TRUE)
  rm(list = names(held), envir = mask)
  held
}

# FUN may have been made under a mask, and must see the originals.
unmasked <- function(batch, code) {
  masks <- batch$masks
  held <- lapply(masks, empty_mask)
  on.exit(Map(list2env, held, masks))
  code
}
