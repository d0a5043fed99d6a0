# A vector or matrix that is made before the loop, and that each turn overwrites in an inner loop and then reads.
#
# Each item has its own, and a mask with a mark for each cell: 0 for one that still holds what an earlier turn left, 1
# once it is written, and 2 for one that no turn writes. An item that reads a cell marked 0, or ends with one,
# has shown that the turns depend on each other. So has one whose buffer ends with another type, length or names than
# the rest.

mask_of <- function(name) added_name("mask", name)

signature_of <- function(name) bquote(4 * length(.(as.name(name))) + .(kind_code(as.name(name))))

prepare_buffers <- function(plan) {
  for (name in having_role(plan, "buffer")) {
    start <- plan$start[[name]]
    writes <- plan$assignments[plan$roots == name]
    is_plain <- name %in% names(plan$start) && typeof(start) %in% c(kind_names, "NULL") && !is.object(start)
    if (!is_plain || !all(vapply(writes, overwrites_cells, NA, plan))) turns_depend(name, writes[[1L]])
    guess <- guessed_mask(start, writes, plan)
    plan$constants[[as.character(added_name("blank", name))]] <-
      if (length(guess) == length(start)) guess else mask_like(start, 0L)
    plan$constants[as.character(added_name("names", name))] <- list(names(guess))
    plan$prologue <- c(
      plan$prologue, assignment(name, start_of(plan, name)), assignment(mask_of(name), added_name("blank", name)),
      assignment(added_name("seen", name), 0), assignment(added_name("kind", name), 2)
    )
  }
}

# Whether this writes cells that do not go by the turn. A chain's `x[i] <- x[i - 1] + e` is not worth a try.
overwrites_cells <- function(code, plan) {
  target <- code[[2L]]
  head_of(target) %in% subscripts && is.name(target[[2L]]) && is_harmless(target) && head_of(code) != "<<-" &&
    !mentions(target[-2L], c(names(plan$variables), root_of(target)))
}

# A guess, which the items check, at the cells that turns write: each inner loop's variable stands for all its values.
guessed_mask <- function(start, writes, plan) {
  guess <- list2env(list(.gpuize_mask = mask_like(start, 2L)), parent = plan$loop$env)
  tryCatch(condition = function(condition) mask_like(start, 0L), {
    for (code in writes) mark_written_cells(code, plan, guess)
    guess$.gpuize_mask
  })
}

mask_like <- function(start, mark) `attributes<-`(rep.int(mark, length(start)), attributes(start))

mark_written_cells <- function(code, plan, guess) {
  steady <- function(code) {
    unknown <- setdiff(c(names(plan$variables), having_role(plan, c("local", "counter"))), names(guess))
    if (is_harmless(code) && !mentions(code, unknown)) code else stop("it differs from turn to turn")
  }
  is_around <- function(inner) mentions(code[[2L]], root_of(inner[[2L]])) && is_one_of(code, assignments_in(inner))
  for (inner in Filter(is_around, calls_in(plan$body, "for"))) eval(assignment(inner[[2L]], steady(inner[[3L]])), guess)
  cells <- as.call(c(quote(`[`), quote(.gpuize_mask), lapply(as.list(code[[2L]])[-(1:2)], steady)))
  eval(call("<-", cells, 0L), guess)
}

assign_in_buffer <- function(code, plan, at) {
  name <- root_of(code[[2L]])
  if (at$is_used) turns_depend(name, code)
  code <- rewrite_parts(code, 3L, plan, as_value(at))
  code[[2L]] <- rewrite_parts(code[[2L]], seq_along(code[[2L]])[-(1:2)], plan, as_value(at))
  block(code, call("<-", `[[<-`(code[[2L]], 2L, mask_of(name)), 1L))
}

read_of_buffer <- function(code, plan, at) {
  name <- root_of(code)
  if (is_shape_of(code, name)) {
    guard_length(plan, name)
  } else if (is_steady_cell(code, plan, at)) {
    guard_cells(plan, name, as.call(c(quote(`[`), mask_of(name), as.list(code)[-(1:2)])))
    guard_length(plan, name, unless = length_is_moot(code, plan))
  } else {
    return(NULL)
  }
  code
}

# Code that says whether this read gives the same however far the buffer has grown, which `x[-1]` does not.
length_is_moot <- function(code, plan) {
  if (length(code) != 3L || is_blank(code[[3L]])) return(FALSE)
  index <- code[[3L]]
  has_names <- !is.null(plan$constants[[as.character(added_name("names", root_of(code)))]])
  if (has_names) call("is.character", index) else bquote(is.numeric(.(index)) && isTRUE(all(.(index) > 0)))
}

# Whether a guard before the statement can tell which cells this reads.
is_steady_cell <- function(code, plan, at) {
  unset <- c(setdiff(names(plan$roles), plan$set), roots_of(assignments_in(at$statement)))
  all(head_of(code) %in% subscripts, is.name(code[[2L]]), is_harmless(code), !at$is_lenient, is.null(at$is_retested),
      !mentions(code[-2L], unset))
}

guard_buffer <- function(plan, name) {
  guard_cells(plan, name, mask_of(name))
  guard_length(plan, name)
}

guard_cells <- function(plan, name, marks) {
  kind <- added_name("kind", name)
  plan$guards <- c(
    plan$guards, bquote(if (!isTRUE(all(.(marks) > 0L))) .gpuize_stale),
    bquote(.(kind) <- min(.(kind), .(kind_code(as.name(name)))))
  )
}

# Later turns would find it as long as it ends.
guard_length <- function(plan, name, unless = FALSE) {
  seen <- added_name("seen", name)
  plan$guards <- c(plan$guards, bquote(if (.(seen) == 0 && !.(unless)) .(seen) <- 1 + length(.(as.name(name)))))
}

finish_buffers <- function(plan) {
  for (name in having_role(plan, "buffer")) {
    buffer <- as.name(name)
    mask <- mask_of(name)
    seen <- added_name("seen", name)
    is_sound <- bquote(
      .(numbers_test(buffer)) & isTRUE(all(.(mask) > 0L)) &
        identical(names(.(buffer)), .(added_name("names", name))) &
        sum(.(mask) == 2L) == sum(.(added_name("blank", name)) == 2L) &
        .(added_name("kind", name)) >= .(kind_code(buffer)) & (.(seen) == 0 | .(seen) == 1 + length(.(buffer)))
    )
    plan$epilogue <- c(plan$epilogue, bquote(if (!.(is_sound)) .gpuize_stale))
    plan$always <- c(plan$always, name)
  }
}

# Whether a turn in R has left the buffer as those on the device do, whose signature is `form`.
is_usual_buffer <- function(name, form, plan) {
  env <- plan$loop$env
  constant <- function(kind) plan$constants[[as.character(added_name(kind, name))]]
  kept <- which(constant("blank") == 2L)
  identical(eval(signature_of(name), env), form) && identical(names(env[[name]]), constant("names")) &&
    identical(as.double(env[[name]][kept]), as.double(plan$start[[name]][kept]))
}
