# A call of every supported function, for the tests that sweep them all. An entry's examples read these operands.

operands <- function(i) {
  x <- c(2.5, 1.25, 4, 3.5, 7, 5.5) * i
  y <- c(1, 3, 2, 6, 4.5, 5) + i
  m <- matrix(c(4, 1, 1, 3) * i, 2)
  g <- factor(c(1L, 2L, 1L, 2L, 1L, 2L), 1:2, c("a", "b"))
  list(
    x = x, y = y, m = m, g = g, n = i + 1L, p = i / 4, s = c("ab", "cd")[i], d = data.frame(x = x, y = y),
    day = as.Date("2020-02-28") + i
  )
}

# A function with no example gets the first of these that R takes without a word.
usual_arguments <- expression(
  f(x), f(x, y), f(m), f(n), f(p), f(p, n), f(p, p), f(n, p), f(p, n, n), f(n, n, p), f(p, n, p), f(n, n, n, n),
  f(p, n, n, n), f(m, m), f(g), f(s), f(s, s), f(day), f(x, g), f(x, sqrt), f(lm(y ~ x)), f(qr(m)),
  f(qr(m), m), f(y ~ x), f(y ~ g), f()
)

usual_call <- function(name) {
  for (call in usual_arguments) {
    call[[1L]] <- as.name(name)
    is_taken <- function(i) !is.null(tryCatch(list(eval(call, operands(i))), condition = function(condition) NULL))
    if (is_taken(1L) && is_taken(2L)) return(call)
  }
  stop("no call of ", name, "() is known")
}

calls_of <- function(entry) {
  examples <- unlist(lapply(cases_of(entry, "example"), function(example) as.list(example)[-1L]))
  if (is.null(examples)) list(usual_call(entry$name)) else lapply(examples, with_subject, entry)
}

# Methods are swept only by their examples, and so are R's syntax and conditions, the builtins that are not pure.
is_swept <- function(entry) {
  has_usual_call <- says(entry, "pure") || (!is.null(entry$file) && has_source(entry) && !says(entry, "method"))
  needs_own_input <- entry$facts$package == "methods" || entry$name == "setTxtProgressBar"
  exists(entry$name, as.environment("package:stats"), mode = "function") && has_usual_call && !needs_own_input ||
    length(cases_of(entry, "example")) > 0L
}

supported_calls <- function() {
  unlist(lapply(Filter(function(entry) has_source(entry) && is_swept(entry), unname(all_entries())), calls_of))
}

# Whether the entry of any function that `code` names has this trait or fact.
any_says <- function(code, word) any(vapply(entries_of(all.names(code, unique = TRUE)), says, NA, word))

expect_none <- function(faults) testthat::expect(length(faults) == 0L, paste(faults, collapse = "\n"))

# `code` for two items, each with operands of its own. `change` may alter the list of those.
sweeping_call <- function(code, change = identity) {
  used <- intersect(names(operands(1L)), all.names(code))
  takes <- lapply(used, function(name) bquote(.(as.name(name)) <- item[[.(name)]]))
  items <- lapply(1:2, function(i) change(operands(i)[used]))
  bquote(lapply(.(items), function(item) .(as.call(c(quote(`{`), takes, code)))))
}

# The fuzzer's verdict on a call in the interpreter, with room for the solvers' own errors.
sweep_verdict <- function(call) {
  want <- corpus$outcome_on_streams(call, globalenv())
  twin <- as.call(c(as.list(corpus$twin_of(call)), list(.seed = corpus$stream_seed, .device = interpreter())))
  got <- corpus$outcome_of(twin, globalenv())
  if (isTRUE(got$refused)) return("refused")
  is_same <- identical(got$error, want$error) && setequal(got$warnings, want$warnings) &&
    is.null(corpus$difference(got$value, want$value, 1e-6, 1e-7))
  if (!is_same) "differs" else if (is.null(got$error) && gpuLastRun()$replayed == 0) "same" else "replayed"
}
