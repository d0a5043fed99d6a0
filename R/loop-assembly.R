# Carries out the statements that turns have logged. The sites of a variable are done at one stroke where that is sure
# to give the same (loop-strokes.R), and otherwise one event after another, as the loop would.

# With more events than this, compiling the statements repays its time.
fewest_compiled_events <- 20000

# The numbers of the sites, in sets that share no variable.
site_groups <- function(sites) {
  if (length(sites) == 1L) return(list(1L))
  groups <- list()
  for (number in seq_along(sites)) {
    is_joined <- vapply(groups, function(group) any(shared_by(sites[group]) %in% sites[[number]]$shared), NA)
    groups <- c(groups[!is_joined], list(sort(c(unlist(groups[is_joined]), number))))
  }
  groups
}

shared_by <- function(sites) unique(unlist(lapply(sites, `[[`, "shared")))

# Does the turns from `first` to `last`. If R would signal anything in one of them, it does none, and gives that turn.
# A trial changes nothing in either case.
carry_out <- function(plan, events, first, last, is_trial = FALSE) {
  env <- plan$loop$env
  scratch <- new.env(parent = env)
  scratch$.gpuize_invariants <- plan$invariants
  strokes <- amiss <- NULL
  for (group in plan$groups) {
    sites <- lapply(group, function(number) c(plan$sites[[number]], events[[number]], number = number))
    sites <- sites_between(sites, first, last)
    stroke <- stroke_for(sites, env)
    if (is.null(stroke)) amiss <- c(amiss, do_in_scratch(sites, scratch)) else strokes <- c(strokes, stroke)
  }
  if (!is.null(amiss)) return(min(amiss))
  if (is_trial) return(NULL)
  list2env(values_in(plan$shared, scratch), env)
  for (stroke in strokes) eval(stroke, env)
  NULL
}

# Here a site has its events too, and `values` are the columns of its holes.
sites_between <- function(sites, first, last) {
  sites <- lapply(sites, function(site) {
    before <- count_up_to(site$turn, first - 1)
    rows <- seq.int(before + 1L, length.out = count_up_to(site$turn, last) - before)
    site$turn <- column_part(site$turn, rows)
    site$tick <- if (!is.null(site$tick)) column_part(site$tick, rows)
    site$values <- lapply(site$values, column_part, rows)
    site
  })
  sites[lengths(lapply(sites, `[[`, "turn")) > 0L]
}

# The order in which the loop comes to the sites' events, taken end to end.
event_order <- function(sites) {
  if (length(sites) == 1L) return(seq_along(sites[[1L]]$turn))
  each <- function(part) unlist(lapply(sites, function(site) rep_len(part(site), length(site$turn))))
  order(
    each(function(site) site$turn), each(function(site) c(site$anchor, site$number)[[1L]]),
    each(function(site) if (is.null(site$tick)) 0L else site$tick)
  )
}

# A first turn often makes the variable, or a column of it, after which a stroke can do the rest.
do_in_scratch <- function(sites, scratch) {
  first <- min(vapply(sites, function(site) site$turn[[1L]], 0))
  amiss <- one_by_one(sites_between(sites, first, first), scratch)
  if (!is.null(amiss)) return(amiss)
  rest <- sites_between(sites, first + 1, Inf)
  stroke <- stroke_for(rest, scratch)
  if (is.null(stroke)) return(one_by_one(rest, scratch))
  eval(stroke, scratch)
  NULL
}

one_by_one <- function(sites, scratch) {
  counts <- vapply(sites, function(site) length(site$turn), 0L)
  order <- event_order(sites)
  scratch$.gpuize_sites <- rep.int(seq_along(sites), counts)[order]
  scratch$.gpuize_rows <- sequence(counts)[order]
  steps <- lapply(seq_along(sites), function(k) step_code(sites[[k]], k, scratch))
  code <- call("for", quote(.gpuize_event), seq_along(order), block(
    quote(.gpuize_row <- .gpuize_rows[[.gpuize_event]]),
    as.call(c(quote(switch), quote(.gpuize_sites[[.gpuize_event]]), steps)), shape_check(sites, scratch)
  ))
  if (length(order) >= fewest_compiled_events && requireNamespace("compiler", quietly = TRUE)) {
    code <- compiler::compile(code, scratch, list(suppressAll = TRUE))
  }
  turn_amiss <- function(condition) sites[[scratch$.gpuize_sites[[scratch$.gpuize_event]]]]$turn[[scratch$.gpuize_row]]
  tryCatch({
    eval(code, scratch)
    check_labels(sites, scratch)
  }, error = turn_amiss, warning = turn_amiss, message = turn_amiss)
}

# Turns have read these shapes as they were at the start. One that changes may change back, so each event is checked.
shape_check <- function(sites, scratch) {
  shapes <- Filter(function(code) is_shape_of(code, shared_by(sites)), scratch$.gpuize_invariants)
  if (length(shapes) == 0L) return(NULL)
  now <- as.call(c(list(list), shapes))
  bquote(if (!identical(.(now), .(eval(now, scratch)))) stop())
}

step_code <- function(site, number, scratch) {
  fetches <- lapply(names(site$values), function(hole) {
    column <- added_name("column", number, hole)
    values <- site$values[[hole]]
    assign(as.character(column), if (is.matrix(values)) column_as_list(values) else values, scratch)
    assignment(hole, bquote(.(column)[[.gpuize_row]]))
  })
  block(fetches, site$code)
}

# cbind() and rbind() may label what they add by the code of its argument, which the job does not have.
check_labels <- function(sites, scratch) {
  for (site in Filter(function(site) mentions(site$code, binders), sites)) {
    labels <- unlist(dimnames(eval(site$code[[2L]], scratch)))
    if (any(grepl(added_prefix, labels, fixed = TRUE, useBytes = TRUE))) turns_depend(site$shared[[1L]])
  }
}
