# Makes a failing case smaller, one change at a time, for as long as `fails()` holds and time is left.

shrink <- function(case, fails, seconds) {
  deadline <- Sys.time() + seconds
  # Shrinks `code`, which `rebuild()` puts back into the whole case.
  visit <- function(code, rebuild) {
    tried <- 0L
    while (tried < length(candidates <- simpler(code)) && Sys.time() < deadline) {
      if (fails(rebuild(candidates[[tried + 1L]]))) code <- candidates[[tried + 1L]] else tried <- tried + 1L
    }
    for (at in open_parts(code)) {
      replaced <- function(part) `[<-`(code, at, list(part))
      code <- replaced(visit(code[[at]], function(part) rebuild(replaced(part))))
    }
    code
  }
  repeat {
    before <- case
    case <- visit(case, identity)
    if (identical(case, before)) return(case)
  }
}

head_of <- function(code) if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""

open_parts <- function(code) {
  if (!is.call(code)) return(if (is.list(code)) seq_along(code))
  parts <- switch(
    head_of(code), same_as_base = NULL, "function" = , "<-" = , "<<-" = 3L, "for" = 3:4, seq_along(code)[-1L]
  )
  Filter(function(at) !is_empty(code[[at]]), parts)
}

# What might stand in for `code`, boldest first.
simpler <- function(code) {
  if (!is.call(code)) return(fewer_elements(code))
  parts <- as.list(code)[open_parts(code)]
  switch(
    head_of(code),
    "{" = if (length(parts) == 1L) parts else lapply(rev(seq_along(code)[-1L]), function(at) code[-at]),
    same_as_base = , "function" = , "<-" = , "<<-" = list(),
    c(parts, quote(x), 1, TRUE)
  )
}

fewer_elements <- function(data) {
  halves <- function(count) if (count > 1L) unique(list(seq_len(count %/% 2L), -seq_len(count %/% 2L), -1L, -count))
  if (is.matrix(data)) {
    return(c(
      lapply(halves(nrow(data)), function(rows) data[rows, , drop = FALSE]),
      lapply(halves(ncol(data)), function(columns) data[, columns, drop = FALSE]),
      if (!is.null(dimnames(data))) list(unname(data))
    ))
  }
  if (is.name(data)) return(NULL)
  c(lapply(halves(length(data)), function(kept) data[kept]), if (!is.null(names(data))) list(unname(data)))
}
