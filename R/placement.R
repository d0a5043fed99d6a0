# Naming a call's operands as the user wrote them, and refusing those that lie on different devices.

# The bridge knows a twin's arguments as its job does: `X`, `Y`, `..1`, or for gpuMapply() `dots1` and `more1`.
argument_label <- function(name) {
  is_twin <- function(frame) ".keep" %in% names(formals(sys.function(frame)))
  frame <- Position(is_twin, seq_len(sys.nframe()), right = TRUE)
  if (is.na(frame)) return(name)
  given <- match.call(sys.function(frame), sys.call(frame), FALSE, sys.frame(sys.parents()[[frame]]))
  place <- suppressWarnings(as.integer(sub("^(\\.\\.|dots|more)", "", name)))
  if (startsWith(name, "more")) return(sprintf("MoreArgs[[%d]]", place))
  written <- if (is.na(place)) as.list(given)[name] else as.list(given$...)[place]
  if (is.language(written[[1L]]) && !grepl("^\\.\\.[0-9]", deparse1(written[[1L]]))) {
    locate_code(written[[1L]], NULL)$text
  } else if (isTRUE(nzchar(names(written)) & !is.na(names(written)))) {
    names(written)
  } else {
    name
  }
}

# A refusal, for `variables` that are on `devices`. `wanted` is NULL, or what `.device` chose.
misplacement <- function(variables, devices, wanted) {
  places <- c(
    unique(sprintf("`%s` is on device %.0f", variables, devices)),
    if (!is.null(wanted)) paste("`.device` asks for device", paste(wanted, collapse = " and "))
  )
  fault <- refusal(
    paste("resident data must all be on the one device that runs the call, but", toString(places)),
    "copy a variable to another device with `gpuMatrix(x, device = )`"
  )
  structure(fault, class = "gpuapply_fault")
}
