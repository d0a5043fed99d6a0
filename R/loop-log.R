# The job that a plan makes, and the log that its items return.
#
# An item's record has a slot for each operand of a site, for the flags, and for each buffer's signature. Regular
# numbers come back from a device far sooner than lists, so where all slots hold one number the record is a vector, led
# by a code for their types. A site in an inner loop has two slots, in which it piles up records of either form.

flags_in_slot <- 30L
most_packed_slots <- 30L

kind_code <- function(code) bquote(is.double(.(code)) + is.numeric(.(code)))

# Of text that R has yet to make, a device can only tell that it is text.
numbers_test <- function(code) bquote((!is.character(.(code)) && (is.numeric(.(code)) || is.logical(.(code)))))

# The test of whether these variables can be packed, and the code that packs them.
packing_of <- function(slots, is_bare) {
  is_number <- function(slot, is_bare) {
    attributes <- if (is_bare) bquote(attr(.(slot), "class")) else bquote(attributes(.(slot)))
    bquote(.(numbers_test(slot)) && length(.(slot)) == 1L && is.null(.(attributes)))
  }
  kinds <- Reduce(function(slot, rest) bquote(.(kind_code(slot)) + 3 * .(rest)), slots, 0, right = TRUE)
  tests <- Map(is_number, slots, is_bare)
  list(
    test = Reduce(function(all, test) call("&&", all, test), tests, length(slots) <= most_packed_slots),
    packed = as.call(c(quote(c), kinds, lapply(unname(slots), function(slot) call("as.double", slot))))
  )
}

event_code <- function(site, number) {
  slots <- c(quote(.gpuize_tick), unname(site$operands))
  packing <- packing_of(slots, c(TRUE, site$is_bare))
  numbers <- added_name("numbers", number)
  lists <- added_name("lists", number)
  bquote({
    .gpuize_tick <- .gpuize_tick + 1L
    if (.(packing$test)) .(numbers) <- c(.(numbers), .(packing$packed))
    else .(lists)[[length(.(lists)) + 1L]] <- list(..(slots))
  }, splice = TRUE)
}

# The flags that differ from turn to turn, by slot.
logged_flags <- function(plan) {
  keys <- setdiff(plan$flags, c(plan$always, vapply(plan$slices, `[[`, "", "key")))
  slots <- (seq_along(keys) - 1L) %/% flags_in_slot
  lapply(unique(slots), function(slot) keys[slots == slot])
}

# For each slot, by the name of its variable: its `first` value, or its `last`, and whether it `is_bare`.
slots_of <- function(plan) {
  slots <- list()
  for (number in seq_along(plan$sites)) {
    site <- plan$sites[[number]]
    if (is.null(site$anchor)) {
      slots[as.character(site$operands)] <- lapply(site$is_bare, function(is_bare) list(is_bare = is_bare))
    } else {
      slots[[as.character(added_name("numbers", number))]] <- list(first = quote(numeric()))
      slots[[as.character(added_name("lists", number))]] <- list(first = quote(list()))
    }
  }
  for (k in seq_along(plan$logged_flags)) {
    bits <- Reduce(function(key, rest) bquote(.(flag_of(key)) + 2L * .(rest)), plan$logged_flags[[k]], 0L, right = TRUE)
    slots[[as.character(added_name("flags", k))]] <- list(last = bits)
  }
  for (name in having_role(plan, "buffer")) {
    slots[[as.character(added_name("form", name))]] <- list(last = signature_of(name))
  }
  slots
}

# The job for these turns. With `wanted` locals, the last turn adds them to its record, or gives them alone.
job_for <- function(plan, turns, start, wanted = NULL, is_logging = TRUE) {
  slots <- if (is_logging) plan$slots
  giving <- function(part) {
    codes <- NULL
    for (name in names(plan$slots)) {
      if (part %in% names(plan$slots[[name]])) codes <- c(codes, assignment(name, plan$slots[[name]][[part]]))
    }
    codes
  }
  variables <- lapply(seq_along(plan$variables), function(k) {
    assignment(names(plan$variables)[[k]], substitute(.gpuize_turns[[k]][[.gpuize_item]], list(k = k + 1L)))
  })
  code <- block(
    variables, lapply(c(lapply(plan$flags, flag_of), plan$operands), assignment, FALSE), giving("first"),
    quote(.gpuize_tick <- 0L), plan$prologue,
    list(if (has_jump(plan$body)) call("for", quote(.gpuize_once), 1L, plan$code) else plan$code),
    plan$epilogue, giving("last"), list(record_code(slots, locals_code(wanted, plan, is_logging)))
  )
  values <- c(list(turns), unname(plan$variables))
  if (length(turns) < plan$turns) values[-1L] <- lapply(values[-1L], `[`, turns)
  names(values) <- c("number", seq_along(plan$variables))
  job_in(plan$loop, code, start[plan$started], c(plan$constants, .gpuize_last = max(turns)), values)
}

# `turns` is a list of vectors with an element for each item.
job_in <- function(loop, code, start, constants, turns = NULL) {
  # Set-up may be given the job's own environment, which must then have no tripwire.
  outer <- new.env(parent = loop$env)
  makeActiveBinding(".gpuize_stale", tripwire(""), outer)
  holder <- list2env(constants, parent = outer)
  for (name in names(start)) assign(as.character(added_name("start", name)), start[[name]], holder)
  job_of_turns(function_of(c(".gpuize_item", ".gpuize_turns"), code, holder), turns)
}

job_of_turns <- function(FUN, turns) {
  force(FUN)
  if (is.null(turns)) function(i) sole_item(FUN(i)) else function(i) FUN(i, turns)
}

# A list with each local that the turn has set in a list of its own.
locals_code <- function(wanted, plan, is_for_last) {
  if (is.null(wanted)) return(NULL)
  held <- function(name) {
    value <- call("list", as.name(name))
    if (name %in% plan$always || !name %in% plan$flags) value else call("if", flag_of(name), value)
  }
  code <- as.call(c(quote(list), lapply(wanted, held)))
  if (is_for_last) bquote(if (.gpuize_turns$number[[.gpuize_item]] == .gpuize_last) .(code)) else code
}

record_code <- function(slots, locals) {
  variables <- lapply(names(slots), as.name)
  if (!is.null(locals)) return(as.call(c(quote(list), variables, locals)))
  if (length(slots) <= 1L) return(if (length(slots) == 1L) variables[[1L]] else FALSE)
  packing <- packing_of(variables, vapply(slots, function(slot) isTRUE(slot$is_bare), NA))
  call("if", packing$test, packing$packed, as.call(c(quote(list), variables)))
}

# A column holds a slot's values: a plain vector, a matrix with a column for each record, or a list.
column_part <- function(column, rows) {
  if (length(rows) == NCOL(column) && is.matrix(column)) return(column)
  if (is.matrix(column)) column[, rows, drop = FALSE] else if (length(rows) == length(column)) column else column[rows]
}

column_as_list <- function(column) {
  if (is.matrix(column)) lapply(seq_len(ncol(column)), function(k) column[, k]) else as.list(column)
}

# The columns of the items that a device has `finished`, by slot.
read_columns <- function(results, finished, slots, has_locals) {
  count <- length(slots) + has_locals
  columns <- if (length(finished) == 0L) {
    rep(list(logical()), count)
  } else if (count == 1L && !has_locals) {
    list(column_part(sole_column(results, isTRUE(slots[[1L]]$is_bare)), finished))
  } else if (count == 0L) {
    list()
  } else if (is.null(results$width)) {
    records <- column_part(results$values, finished)
    is_list <- lengths(records) == count
    record_columns(unlist(records[!is_list]), records[is_list], count, order(c(which(!is_list), which(is_list))))
  } else {
    record_columns(column_part(matrix(results$values, results$width), finished), NULL, count)
  }
  structure(columns, names = c(names(slots), if (has_locals) "locals"))
}

sole_column <- function(results, is_bare) {
  width <- max(results$width, 0)
  ignored <- if (is_bare) c("names", if (width > 1) c("dim", "dimnames"))
  is_plain <- all(width == 1 | (is_bare & width > 1), names(results$attributes) %in% ignored)
  if (!is_plain || (!is.null(results$kinds) && length(unique(item_kinds(results))) > 1L)) return(take_list(results))
  values <- take_values(results)
  if (width > 1) dim(values) <- c(width, results$items)
  values
}

# From packed records end to end, and a list of the others. `order` mixes the two as they came.
record_columns <- function(packed, lists, count, order = NULL) {
  if (length(lists) > 0L) {
    flat <- unlist(lists, recursive = FALSE, use.names = FALSE)
    listed <- lapply(seq_len(count), function(k) flat[seq.int(k, length(flat), count)])
    if (length(packed) == 0L) return(listed)
  }
  packed <- matrix(as.double(packed), count + 1L)
  codes <- packed[1L, ]
  if (all(codes == codes[1L])) codes <- codes[1L]
  unpacked <- lapply(seq_len(count), function(k) typed_column(packed[k + 1L, ], codes %/% 3^(k - 1L) %% 3))
  if (length(lists) == 0L) unpacked else Map(function(one, other) c(as.list(one), other)[order], unpacked, listed)
}

typed_column <- function(numbers, kinds) {
  if (length(numbers) == 0L) return(numbers)
  if (all(kinds == kinds[[1L]])) return(as.vector(numbers, kind_names[[kinds[[1L]] + 1L]]))
  column <- as.list(numbers)
  for (kind in 0:1) column[kinds == kind] <- as.list(as.vector(numbers[kinds == kind], kind_names[[kind + 1L]]))
  column
}

# Which of the records have this flag up.
flagged_rows <- function(plan, columns, key, count) {
  flags <- plan$logged_flags
  k <- Position(function(keys) key %in% keys, flags)
  if (is.na(k)) return(if (key %in% plan$always) seq_len(count) else integer())
  bits <- as.integer(unlist(columns[[as.character(added_name("flags", k))]]))
  which(bitwAnd(bits, 2L^(match(key, flags[[k]]) - 1L)) != 0L)
}

# Each time that a site was reached: the `turn`, the `tick` within it, and the `values` of each hole, as a column.
site_events <- function(number, plan, columns, turns) {
  site <- plan$sites[[number]]
  if (is.null(site$anchor)) {
    rows <- flagged_rows(plan, columns, as.character(number), length(turns))
    values <- lapply(columns[as.character(site$operands)], column_part, rows)
    events <- list(turn = column_part(turns, rows), values = values)
  } else {
    events <- piled_events(site, columns[as.character(lapply(c("numbers", "lists"), added_name, number))], turns)
  }
  names(events$values) <- names(site$operands)
  for (hole in setdiff(names(site$holes), names(site$operands))) {
    values <- plan$variables[[as.character(site$holes[[hole]])]]
    events$values[[hole]] <- if (is.null(site$anchor)) column_part(values, events$turn) else values[events$turn]
  }
  events
}

piled_events <- function(site, piles, turns) {
  count <- length(site$operands) + 1L
  turn <- c(rep.int(turns, lengths(piles[[1L]]) / (count + 1L)), rep.int(turns, lengths(piles[[2L]])))
  lists <- unlist(piles[[2L]], recursive = FALSE, use.names = FALSE)
  columns <- record_columns(unlist(piles[[1L]]), lists, count, seq_along(turn))
  tick <- as.integer(unlist(columns[[1L]]))
  if (length(lists) == 0L) return(list(turn = turn, tick = tick, values = columns[-1L]))
  order <- order(turn, tick)
  list(turn = turn[order], tick = tick[order], values = lapply(columns[-1L], `[`, order))
}

# A function may have kept the text of a rewritten argument, as hist() does. A site's first value shows that.
shows_added_names <- function(batch) {
  columns <- unlist(lapply(batch$events, `[[`, "values"), recursive = FALSE)
  firsts <- lapply(unname(columns[!vapply(columns, is.numeric, NA)]), `[`, 1L)
  kept <- c(firsts, batch$results$effects$steps[1L], batch$columns$locals[length(batch$turns)])
  length(kept) > 0L && length(grepRaw(added_prefix, serialize(kept, NULL, refhook = function(x) ""), fixed = TRUE)) > 0L
}
