local_usual_seed()

lint_bytes <- function(bytes) {
  path <- withr::local_tempfile(fileext = ".R")
  writeBin(bytes, path)
  gpuLint(path)
}

lint_text <- function(...) lint_bytes(charToRaw(paste(c(...), collapse = "\n")))

# Lines 1 and 2 put `a` and `b` on different devices.
two_devices <- c("a <- gpuMatrix(m, device = 1)", "b <- gpuMatrix(m, 'double', 2L)")

expect_found <- function(code, ...) {
  for (text in c(...)) expect_identical(lint_text(two_devices, text)$code, code, label = text)
}

expect_nothing <- function(...) expect_found(character(), ...)

test_that("a finding has its place, and the line where each operand got its device", {
  found <- lint_text(two_devices, "", "\ttotal <- sum(gpuApply(a, 1, function(row) row * b))")
  expect_s3_class(found, "data.frame")
  expect_named(found, c("file", "line", "column", "code", "message"))
  expect_identical(c(found$line, found$column), c(4L, 15L))
  expect_output(print(found), "\\.R:4:15: .*`a` is on device 1 \\(line 1\\), `b` is on device 2 \\(line 2\\)")
  expect_output(print(found[c("line", "code")]), "4 mixed_devices")
})

test_that("operands on different devices are found, however they reach the call", {
  expect_found(
    "mixed_devices",
    "gpuApply(a, 1, f, b)", "gpuSapply(FUN = f, w = b, X = a)", "gpuMapply(f, a, MoreArgs = list(w = b))",
    "gpuOuter(a, b)", "gpuReplicate(9, sum(a * b))", "gpuapply::gpuApply(a, 1, f, .device = 2)",
    "a |> gpuApply(1, \\(row) row * b)", "b |> gpuApply(a, 1, f, w = _)", "b -> z; y = z; gpuOuter(a, y)",
    "g <- function(r) r * b; f <- function(r) g(r); gpuApply(a, 1, f)", "f <- function() gpuOuter(a, b)",
    "both <- list(a, b); .kernel(src, 'k', both)", ".kernel(src, 'k', list(a), .device = 2)",
    "data <- list(x = a, w = b); gpuOuter(data$x, data[[2]])", "f <- gpuFunction(function(x) x + b); f(a)",
    "gpuOuter(a, gpuEmptMatrix(2, 2, device = 2))", "b[1, ] <- 0; b <- upload(b); gpuOuter(a, b)",
    "setDevice(2); z <- gpuMatrix(m); setDevice(1); gpuOuter(z, gpuMatrix(m))",
    "options(gpuapply.device = 2); gpuOuter(a, gpuMatrix(m))", "d <- 2; gpuOuter(a, gpuMatrix(m, device = d))",
    "z <- gpuApply(m, 1, f, .device = 2, .keep = TRUE); gpuOuter(a, z)",
    "z <- gpuApply(b, 1, f, .keep = TRUE); gpuOuter(a, z)",
    "setDevice(2); z <- gpuSapply(1:9, sqrt, .keep = TRUE); gpuOuter(a, z)",
    "gpuOuter(gpuMatrix(m, device = 'gpu'), gpuMatrix(m, device = 'cpu'))",
    "if (p) z <- b else z <- gpuMatrix(m, device = 2); gpuOuter(a, z)",
    "z <- a; for (i in 1:3) z <- b; gpuOuter(a, z)", "try(stop('no')); gpuOuter(a, b)", "{ ; 1; gpuOuter(a, b); }"
  )
})

test_that("a device that depends on the branch or the turn is found", {
  expect_found(
    "varying_device",
    "if (p) z <- a else z <- b; gpuOuter(z, 1)", "z <- if (p) a else b; gpuOuter(z, 1)",
    "if (p) a <- b; gpuOuter(a, 1)", "z <- switch(p, one = , uno = a, b); gpuOuter(z, 1)",
    "if (p) setDevice(1) else setDevice(2); z <- gpuMatrix(m); gpuOuter(z, 1)",
    "z <- a; repeat { gpuOuter(z, 1); if (p) { z <- b; next }; break }",
    "z <- a; while (p) { if (q) { z <- b; break } }; gpuOuter(z, 1)"
  )
  by_branch <- lint_text(two_devices, "if (p) a <- b", "gpuOuter(a, 1)")
  expect_match(by_branch$message, "`a` depends on the branch: device 2 \\(line 2\\) or device 1 \\(line 1\\)")
  # `b` takes three turns to reach `x`.
  by_turn <- lint_text(two_devices, "x <- y <- z <- a", "while (p) { gpuOuter(x, 1); x <- y; y <- z; z <- b }")
  expect_match(by_turn$message, "`x` depends on the pass")
})

test_that("an unchanged matrix that is uploaded on each turn is found", {
  expect_found(
    "repeated_upload",
    "for (i in s) gpuOuter(gpuMatrix(m), i)", "while (p) z <- gpuMatrix(t(m), device = 2)", "repeat upload(a)",
    "for (i in s) { m <- f(i); for (j in s) z <- gpuMatrix(m) }",
    "x <- matrix(0, 9, 9); for (i in s) gpuApply(x, 1, f, i)"
  )
  expect_nothing(
    "for (i in s) { z <- gpuMatrix(m); m <- m + 1 }", "for (i in s) { m[i] <- 0; z <- gpuMatrix(m) }",
    "for (m in s) gpuMatrix(m)", "for (i in s) gpuMatrix(m[, i])", "for (i in s) gpuMatrix(rnorm(n))",
    "for (d in 1:2) gpuMatrix(m, device = d)", "for (d in 1:2) { setDevice(d); gpuMatrix(m) }",
    "for (i in s) if (is.null(z)) z <- gpuMatrix(m)", "for (i in s) { a[1] <- i; upload(a) }",
    "step <- function() m <<- m + 1; repeat { step(); gpuMatrix(m) }", "for (i in s) gpuApply(a, 1, f, i)",
    "for (i in s) { z <- gpuMatrix(m); .kernel(source, 'k', list(z)) }"
  )
})

test_that("nothing is said of what is right, or cannot be known", {
  expect_nothing(
    "gpuOuter(a, a)", "gpuOuter(a, as.matrix(b))", "b <- gpuMatrix(b, device = 1); gpuOuter(a, b)",
    "gpuOuter(a, gpuMatrix(m))", "gpuOuter(a, gpuMatrix(m, device = d))", "gpuOuter(a, gpuMatrix(m, device = 'gpu'))",
    "gpuOuter(a, gpuApply(b, 1, f))", "gpuOuter(a, gpuApply(b, 1, f, .keep = p))", "b <- f(b); gpuOuter(a, b)",
    "gpuApply(a, 1, function(b) b)", "gpuApply(a, 1, function(r) { b <- 1; r * b })", "gpuApply(a, 1, \\(r) r$b)",
    "f <- function(b) gpuOuter(a, b)", "f <- function() gpuOuter(a, b); b <- a", "quote(gpuOuter(a, b))",
    "z <- a; if (p) { z <- b; stop('no') }; gpuOuter(a, z)", "local(a <- b); gpuOuter(a, 1, .device = 1)",
    "setDevice(2); pick <- function() setDevice(1); pick(); gpuOuter(a, gpuMatrix(m))",
    "source('other.R'); gpuOuter(a, b)", "gpuOuter <- function(x, y) 0; gpuOuter(a, b)", "gpuOuter(a, b, ...)",
    "if (p) z <- a else z <- b; print(z)", "gpuApply(); gpuMatrix(); setDevice(); switch(); upload(); gpuFunction()",
    "gpuMatrix(m, no_such = 1); x[, ]; 'f'(1); NULL; `a b`$'c'; f(NULL = , 'x' = 2); -1; function() NULL"
  )
})

test_that("it is silent on the corpus, and on the package's library", {
  expect_identical(nrow(gpuLint(c(file.path("..", "corpus"), system.file("library", package = "gpuapply")))), 0L)
})

test_that("a function's findings have the places of its source, or else of its deparsed code", {
  text <- c("# First line.", "f <- function(m) gpuOuter(gpuMatrix(m, device = 1),", "  gpuMatrix(m, device = 2))")
  path <- withr::local_tempfile(fileext = ".R", lines = text)
  source(path, environment(), keep.source = TRUE)
  expect_identical(gpuLint(f), gpuLint(path))
  expect_output(print(gpuLint(utils::removeSource(f))), "^<function>:2:1: Operands")
  expect_identical(nrow(gpuLint(sum)), 0L)
})

test_that("CRLF, a BOM and latin1 change nothing", {
  text <- c(two_devices, "gr\u00f6\u00dfe <- '\u00e9'; gpuOuter(a, b) # \u00e9t\u00e9")
  encoded <- function(end, to) iconv(paste0(text, end, collapse = ""), "UTF-8", to, toRaw = TRUE)[[1L]]
  latin1 <- lint_bytes(encoded("\n", "latin1"))[-1L]
  expect_identical(c(latin1$line, latin1$column), c(3L, 15L))
  expect_identical(lint_bytes(encoded("\r", "latin1"))[-1L], latin1)
  expect_match(lint_bytes(encoded("\n", "UTF-16LE"))$message, "UTF-16")
  skip_if_not(l10n_info()[["UTF-8"]], "R parses such names only in a UTF-8 locale")
  expect_identical(lint_bytes(encoded("\r\n", "UTF-8"))[-1L], latin1)
  expect_identical(lint_bytes(c(as.raw(c(0xef, 0xbb, 0xbf)), encoded("\n", "UTF-8")))[-1L], latin1)
})

test_that("a file that cannot be checked is reported, and the rest of its folder is checked", {
  folder <- withr::local_tempdir()
  dir.create(file.path(folder, "inner"))
  writeLines(c("x <- 1", "y <- )"), file.path(folder, "a.R"))
  writeLines("'\\q'", file.path(folder, "b.R"))
  writeLines(paste(rep("x", 20000), collapse = " + "), file.path(folder, "c.R"))
  file.create(file.path(folder, "d.R"))
  writeLines(c(two_devices, "gpuOuter(a, b)"), file.path(folder, "inner", "e.r"))
  writeLines("not R )", file.path(folder, "notes.txt"))
  found <- gpuLint(folder)
  expect_identical(found$code, c("syntax_error", "syntax_error", "unreadable", "mixed_devices"))
  expect_identical(c(found$line[[1L]], found$column[[1L]]), c(2L, 6L))
  expect_error(gpuLint(file.path(folder, "absent.R")), "absent.R", class = "gpuapply_bad_argument")
  expect_error(gpuLint(1), class = "gpuapply_bad_argument")
})
