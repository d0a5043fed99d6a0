# What gpuLint() knows of the package's functions: where each puts its value, and what is a mistake.

some_device <- list(kind = "host", devices = c(unknown = NA_integer_))

# Two numbers are different devices, and so are "gpu" and "cpu". A number may be either of those.
are_distinct <- function(devices) {
  devices <- unique(devices)
  sum(grepl("^[0-9]+$", devices)) > 1L || all(c("gpu", "cpu") %in% devices)
}

constant_fact <- function(value) {
  is_device <- (is.numeric(value) && value %in% seq_len(999L)) || identical(value, "gpu") || identical(value, "cpu")
  fact("host", constant = list(value), devices = if (is_device) structure(NA_integer_, names = value))
}

is_constant <- function(known, ...) {
  any(vapply(list(...), function(value) identical(known$constant, list(value)), NA))
}

is_automatic <- function(device) is.null(device) || is_constant(device, NULL, "auto")

# A gpuMatrix on the device that the argument `device` names.
resident_on <- function(device, code, flow) {
  if (is_automatic(device)) device <- flow$state[[current_device]]
  devices <- if (device$kind == "host" && !is.null(device$devices)) device$devices else some_device$devices
  devices[] <- attr(code, "place")[[1L]]
  fact("resident", devices = devices, cause = device$cause)
}

matrix_makers <- c("array", "as.matrix", "cbind", "crossprod", "diag", "matrix", "outer", "rbind", "scale")
vector_makers <- c(":", "as.numeric", "as.vector", "c", "integer", "numeric", "rep", "rnorm", "runif", "seq", "seq_len")

judge_call <- function(code, facts, flow) {
  head <- head_of(code)
  if (head %in% names(twins)) return(judge_twin(code, facts, flow))
  if (head %in% matrix_makers) return(fact("host", matrix = TRUE))
  if (head %in% vector_makers) return(fact("host"))
  switch(
    head,
    gpuMatrix = , gpuEmptMatrix = , upload = judge_upload(code, facts, flow),
    .kernel = judge_kernel(code, facts, flow),
    gpuFunction = if (identical(facts[1L][[1L]]$kind, "function")) c(facts[[1L]], compiled = TRUE) else unknown,
    setDevice = set_current_device(facts[1L][[1L]], flow),
    options = if ("gpuapply.device" %in% names(facts)) set_current_device(facts$gpuapply.device, flow) else unknown,
    download = , invisible = c(facts, list(unknown))[[1L]],
    list = fact("list", elements = facts, operands = labelled_operands(arguments_of(code), facts)),
    `$` = , `[[` = element_fact(facts[[1L]], facts[2L][[1L]]$constant[[1L]]),
    forget(changed_names(code, flow, "<<-"), flow)
  )
}

set_current_device <- function(device, flow) {
  is_known <- identical(device$kind, "host") && !is.null(device$devices)
  flow$state[[current_device]] <- if (is_known) device else some_device
  unknown
}

element_fact <- function(whole, index) {
  is_present <- !is.null(index) && index %in% c(seq_along(whole$elements), setdiff(names(whole$elements), ""))
  if (is_present && whole$kind == "list") whole$elements[[index]] else unknown
}

# The `code` and `facts` of a call's arguments, under the names of their formals. NULL if they do not match.
matched_arguments <- function(code, facts) {
  arguments <- arguments_of(code)
  numbered <- as.call(c(code[[1L]], structure(as.list(seq_along(arguments)), names = names(arguments))))
  matched <- tryCatch(match.call(topenv()[[head_of(code)]], numbered), error = function(condition) NULL)
  positions <- unlist(arguments_of(matched))
  # What `...` passes on could be any argument.
  if (is.null(matched) || any(vapply(arguments, identical, NA, quote(...)))) return(NULL)
  lapply(list(code = arguments, facts = facts), function(parts) structure(parts[positions], names = names(positions)))
}

judge_upload <- function(code, facts, flow) {
  given <- matched_arguments(code, facts)
  if (is.null(given)) return(unknown)
  data <- c(given$code[["data"]], given$code[["x"]])
  # A kernel may change the matrix, which the next upload then resets.
  upload <- if (!isTRUE(flow$loop$has_kernel)) repeated_upload(data[[1L]], given$code, given$facts[["device"]], flow)
  report(code, upload, flow)
  if (head_of(code) == "upload") c(facts, list(unknown))[[1L]] else resident_on(given$facts[["device"]], code, flow)
}

judge_kernel <- function(code, facts, flow) {
  given <- matched_arguments(code, facts)$facts
  check_operands(code, c(given[["parms"]]$operands, asked_device(given[[".device"]], code, flow)), flow)
  unknown
}

judge_twin <- function(code, facts, flow) {
  given <- matched_arguments(code, facts)
  if (is.null(given)) return(unknown)
  is_code <- seq_along(given$code) %in% match(c("FUN", "expr"), names(given$code))
  is_data <- !is_code & !seq_along(given$code) %in% grep("^\\.", names(given$code))
  FUN <- given$code[is_code][1L][[1L]]
  operands <- c(labelled_operands(given$code[is_data], given$facts[is_data]), captured_operands(FUN, flow))
  device <- given$facts[[".device"]]
  sent <- if (isTRUE(given$facts[["X"]]$matrix)) given$code[["X"]]
  upload <- repeated_upload(sent, given$code[names(given$code) %in% ".device"], device, flow)
  check_operands(code, c(operands, asked_device(device, code, flow)), flow, otherwise = upload)

  keep <- given$facts[[".keep"]]
  if (is.null(keep) || is_constant(keep, FALSE)) return(fact("host"))
  if (is_constant(keep, TRUE)) kept_result(operands, device, code, flow) else unknown
}

# A call runs where it is told to, or else where its operands are, or else on the current device.
kept_result <- function(operands, device, code, flow) {
  kinds <- vapply(operands, `[[`, "", "kind")
  if (!is_automatic(device) || !any(kinds %in% c("resident", "unknown"))) return(resident_on(device, code, flow))
  if (!"resident" %in% kinds) return(resident_on(unknown, code, flow))
  operand <- operands[[match("resident", kinds)]]
  operand$devices[] <- attr(code, "place")[[1L]]
  operand
}

# Operands are facts, named for a message. A list gives its elements.
labelled_operands <- function(arguments, facts) {
  operands <- Map(function(argument, known) {
    if (known$kind == "list") known$operands else structure(list(known), names = label_of(argument))
  }, unname(arguments), unname(facts))
  unlist(operands, recursive = FALSE)
}

label_of <- function(code) {
  if (is.name(code)) return(paste0("`", as.character(code), "`"))
  if (head_of(code) == "$") return(sub("`$", paste0("$", code[[3L]], "`"), label_of(code[[2L]]), fixed = TRUE))
  if (nzchar(head_of(code))) paste0("the value of `", head_of(code), "()`") else "an argument"
}

# A name that nothing here defines, and R does, is no operand.
captured_operands <- function(code, flow) {
  names <- setdiff(reached_names(code, flow), ".function")
  names <- names[names %in% names(flow$state) | !vapply(names, exists, NA, asNamespace("stats"))]
  structure(lapply(names, fact_of, flow), names = sprintf("`%s`", names))
}

asked_device <- function(device, code, flow) {
  if (!is_automatic(device)) list(`the call` = resident_on(device, code, flow))
}

check_operands <- function(code, operands, flow, otherwise = NULL) {
  operands <- Filter(function(known) known$kind == "resident", operands)
  found <- c(varying_device(operands), mixed_devices(operands), otherwise)
  report(code, found, flow)
}

varying_device <- function(operands) {
  operands <- Filter(function(known) are_distinct(names(known$devices)), operands[names(operands) != "the call"])
  operands <- operands[!duplicated(names(operands))]
  messages <- vapply(seq_along(operands), function(k) {
    sprintf(
      "The device of %s depends on the %s: %s. Choose its device once, beforehand.", names(operands)[[k]],
      if (identical(operands[[k]]$cause, "turn")) "pass of the loop" else "branch",
      paste(describe_devices(operands[[k]]$devices), collapse = " or ")
    )
  }, "")
  structure(messages, names = rep("varying_device", length(messages)))
}

mixed_devices <- function(operands) {
  devices <- Filter(function(devices) length(devices) == 1L, lapply(operands, `[[`, "devices"))
  if (!are_distinct(vapply(devices, names, ""))) return(NULL)
  places <- unique(unlist(Map(sprintf, "%s is on %s", names(devices), lapply(devices, describe_devices))))
  c(mixed_devices = sprintf("Operands are on different devices: %s. Put them all on one.", toString(places)))
}

describe_devices <- function(devices) {
  devices <- devices[names(devices) != "unknown"]
  sprintf("%s %s (line %d)", ifelse(names(devices) %in% c("gpu", "cpu"), "the", "device"), names(devices), devices)
}

# Calls that give the same value whenever their arguments are the same.
steady_functions <- c(matrix_makers, "$", "[", "[[", "t", "as.numeric", "as.vector", "c", ":", "+", "-", "*", "/")

is_steady <- function(code, changed) {
  if (!is.call(code)) return(!is.name(code) || !as.character(code) %in% changed)
  head_of(code) %in% steady_functions && all(vapply(arguments_of(code), is_steady, NA, changed))
}

# `data` is sent by a call with these `arguments`.
repeated_upload <- function(data, arguments, device, flow) {
  loop <- flow$loop
  if (is.null(loop) || loop$branches > 0L || length(all.vars(data)) == 0L) return(NULL)
  is_moving <- is_automatic(device) && current_device %in% loop$changed
  if (is_moving || !all(vapply(c(data, arguments), is_steady, NA, loop$changed))) return(NULL)
  advice <- "Make its gpuMatrix once, before the loop."
  c(repeated_upload = paste(label_of(data), "is uploaded again on each pass of the loop, unchanged.", advice))
}

# `messages` are named by their codes. They replace what an earlier turn found for this call.
report <- function(code, messages, flow) {
  place <- attr(code, "place")
  found <- if (length(messages) > 0L) list(place = place, code = names(messages), message = unname(messages))
  flow$findings[[paste(toString(place), head_of(code))]] <- found
}
