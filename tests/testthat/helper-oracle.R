# Base R is the oracle, and the corpus's judge compares outcomes. ../corpus/README.md describes its arguments.

corpus <- new.env(parent = globalenv())
sys.source(file.path("..", "corpus", "run.R"), corpus)

# `call` is a call of apply(), sapply(), ... Its gpuapply twin must have the same outcome.
expect_same_as_base <- function(call, ...) {
  expect_agreement(substitute(call), parent.frame(), corpus_case(...))
}

corpus_case <- function(random = FALSE, replay = FALSE, raises = FALSE, or_refuse = FALSE, any_nan = FALSE,
                        prints = FALSE, r_steps = FALSE, rel = 1e-9, abs = 1e-12) {
  as.list(environment())
}

expect_agreement <- function(call, env, case, label = deparse(call, 120L, nlines = 1L)) {
  if (is.null(globalenv()$.Random.seed)) set.seed(1)
  # The corpus leaves open whether such a case runs, and these tests do not.
  if (case$or_refuse) return(testthat::expect_error(eval(corpus$twin_of(call), env), class = "gpuapply_unsupported"))
  why <- corpus$judge(call, env, case, base_only = FALSE)
  testthat::expect(is.null(why), paste0(label, "\n", why))
}

# For oracles that run too briefly to pay for R's own compiler.
local_no_jit <- function(frame = parent.frame()) {
  level <- compiler::enableJIT(0)
  withr::defer(compiler::enableJIT(level), frame)
}

# What `code` prints in a new R process that has this one's libraries.
in_new_process <- function(code) {
  script <- withr::local_tempfile(fileext = ".R")
  writeLines(deparse(substitute(code)), script)
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = NA)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, stderr = TRUE, timeout = 900)
}

# A test for each file of one tier of the corpus.
test_corpus <- function(tier) {
  for (path in list.files(file.path("..", "corpus"), paste0("^", tier, "-"), recursive = TRUE, full.names = TRUE)) {
    testthat::test_that(basename(path), {
      env <- new.env(parent = globalenv())
      env$same_as_base <- function(name, call, ...) {
        expect_agreement(substitute(call), parent.frame(), corpus_case(...), name)
      }
      set.seed(1, kind = "Mersenne-Twister")
      sys.source(path, env, keep.source = TRUE)
    })
  }
}
