# A device is sent the whole of each list that a job reads. A loop that reads `parts[[i]]` for only some of a long
# list's elements is given just those.

# The names of such lists.
picked_lists <- function(plan) {
  values <- plan$variables[[1L]]
  if (!has_own_index(plan)) return(NULL)
  is_picked <- function(seen) {
    is.list(seen$value) && identical(seen$env, plan$loop$env) && !is.object(seen$value) &&
      length(seen$value) > 2 * length(values) && isTRUE(all(values >= 1 & values <= length(seen$value)))
  }
  vapply(Filter(is_picked, plan$loop$watched), `[[`, "", "name")
}

# The code for `parts[[i]]`, or NULL for any other.
rewrite_pick <- function(code, plan, at) {
  name <- intersect(root_of(code), plan$picked)
  if (length(name) == 0L || at$is_quoted || at$is_lenient) return(NULL)
  if (!identical(code, call("[[", as.name(name), as.name(names(plan$variables))))) return(NULL)
  picks <- added_name("picks", name)
  plan$constants[[as.character(picks)]] <- get(name, plan$loop$env)[plan$variables[[1L]]]
  bquote(.(picks)[[.gpuize_turns$number[[.gpuize_item]]]])
}
